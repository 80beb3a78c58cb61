//! From a table and its columns' roles to a schema and its lab rows.

use jominy_alloy::Element;
use jominy_base::{Expr, Matrix};
use jominy_table::{Cell, Table};

use super::composition::{self, Survey};
use super::roles::{ColumnRole, Reason, Use, holds_codes};
use super::{declared, derived, run_outs};
use crate::Observation;
use crate::error::DataError;
use crate::schema::read::{Sources, tally_blanks};
use crate::schema::values::{self, Tally};
use crate::schema::{Kind, Role, Schema, Variable, formulas, lookup};
use crate::spec::Level;
use crate::{Error, Spec};

pub(crate) struct Inputs {
    pub schema: Schema,
    pub rows: Matrix,
    pub sources: Sources,
}

impl Inputs {
    pub fn read(table: &Table, spec: &Spec, roles: &mut [ColumnRole], tally: &mut Tally) -> Result<Self, Error> {
        let mut schema = Schema { words: spec.table.words.clone(), ..Schema::default() };
        let formula = roles.iter().position(|role| role.reason == Reason::Formula);
        let mut sources = Sources { columns: Vec::new(), formula };
        for (column, role) in roles.iter().enumerate().filter(|(_, role)| role.is_variable()) {
            if Some(column) == formula {
                schema.composition = Some(composition::of_formulas(table, column, &spec.composition)?);
                formulas::read(&mut schema, table, column, &mut Tally::default());
                // The study file may open elements that no row has yet.
                let declared = spec.inputs.keys().filter(|name| !roles.iter().any(|role| role.header == **name));
                declared
                    .filter_map(|name| Element::from_symbol(name))
                    .for_each(|element| _ = formulas::include(&mut schema, element));
                sources.columns.resize(schema.variables.len(), None);
            } else {
                schema.variables.push(variable(table, column, role, spec));
                sources.columns.push(Some(column));
            }
        }
        name_apart(&mut schema);
        let mut rows = schema.gather(table, &sources, tally);
        for (index, variable) in schema.variables.iter_mut().enumerate() {
            if let Kind::Number { decimals } = &mut variable.kind {
                let is_column = sources.columns[index].is_some();
                *decimals = if is_column { values::decimals(rows.column(index)) } else { trace_decimals(&rows, index) };
            }
        }
        if formula.is_none() {
            Survey { table, roles, sources: &sources, rows: &rows, spec: &spec.composition }
                .apply(&mut schema, &mut tally.others)?;
        }
        schema.settle(table, &sources, &mut rows, tally);
        composition::choose_balance(&mut schema, &rows, &spec.composition)?;
        finest_for_balance(&mut schema);
        let is_told = |index: usize| sources.columns[index].is_some_and(|column| roles[column].reason == Reason::Told);
        tally.others.extend(derived::find(&mut schema, &rows, |index| !is_told(index)));

        let mut inputs = Self { schema, rows, sources };
        inputs.add_derived(table, spec)?;
        inputs.schema.derive(&mut inputs.rows);
        declared::apply(&mut inputs.schema, spec, |name| lookup::column(table, name).is_ok())?;
        tally_blanks(table, &inputs.sources, &inputs.rows, tally);
        // What adds up to a whole with other inputs is one too.
        let parts =
            inputs.schema.composition.iter().filter(|whole| whole.total.is_some()).flat_map(|whole| &whole.parts);
        parts.filter_map(|&part| inputs.sources.columns[part]).for_each(|column| roles[column].rival = None);
        for (variable, column) in inputs.schema.variables.iter().zip(&inputs.sources.columns) {
            match (column, &variable.role) {
                (Some(column), Role::Balance) => roles[*column].set(Use::Input, Reason::Balance),
                (Some(column), Role::Derived(_)) => roles[*column].set(Use::Input, Reason::Derived),
                _ => {}
            }
        }
        Ok(inputs)
    }

    /// The user's own derived inputs. One that is also a target is left to the targets.
    fn add_derived(&mut self, table: &Table, spec: &Spec) -> Result<(), Error> {
        for (name, text) in spec.derived.iter().filter(|(name, _)| !declared::is_target(spec, name)) {
            let (expr, others) = self.expression(table, text)?;
            if let Some(column) =
                expr.variables().iter().find_map(|index| others.get(index.checked_sub(self.schema.variables.len())?))
            {
                return Err(DataError::DerivedFromNonInput {
                    name: name.clone(),
                    column: table.columns[*column].header.text.clone(),
                }
                .into());
            }
            let decimals =
                values::decimals(self.rows.iter_rows().map(|row| expr.eval(row)).filter(|value| value.is_finite()));
            if declared::define(&mut self.schema, name, expr, decimals) == self.rows.cols() {
                self.rows = Matrix::from_rows(
                    self.rows.cols() + 1,
                    self.rows.iter_rows().map(|row| [row, &[f64::NAN]].concat()),
                );
                self.sources.columns.push(None);
            }
            self.schema.derive(&mut self.rows);
        }
        Ok(())
    }

    /// An expression over the variables, then the table's other columns, which it also gives.
    pub fn expression(&self, table: &Table, text: &str) -> Result<(Expr, Vec<usize>), Error> {
        let others: Vec<usize> =
            (0..table.columns.len()).filter(|column| !self.sources.columns.contains(&Some(*column))).collect();
        let name = |&column: &usize| {
            let cells = &table.columns[column];
            let levels =
                if cells.kind == jominy_table::Kind::Number { Vec::new() } else { other_levels(table, column).0 };
            Variable::of(&cells.header, Kind::Category { levels }).spellings()
        };
        Ok((self.schema.expression_with(text, others.iter().map(name).collect())?, others))
    }

    /// The value in each row of an expression from [`Self::expression`]. A bound counts as its limit.
    pub fn evaluate(&self, table: &Table, expr: &Expr, others: &[usize]) -> Vec<f64> {
        self.in_each_row(table, expr, others, |_, row| expr.eval(row))
    }

    /// The same as a result, which is a bound where a result that it is made from is one.
    pub fn observe(&self, table: &Table, expr: &Expr, others: &[usize]) -> Vec<Observation> {
        let sides = |index: usize| Some((index, run_outs::sides(table, others[index.checked_sub(self.rows.cols())?])));
        let sides: Vec<_> = expr.variables().into_iter().filter_map(sides).collect();
        self.in_each_row(table, expr, others, |at, row| {
            run_outs::derived(expr, row, sides.iter().filter_map(|(index, sides)| Some((*index, sides[at]?))))
        })
    }

    /// Gives `work` each row's number, and its values of all that the expression may name.
    fn in_each_row<T>(
        &self,
        table: &Table,
        expr: &Expr,
        others: &[usize],
        work: impl Fn(usize, &[f64]) -> T,
    ) -> Vec<T> {
        let limit = |cell: Cell| match cell {
            Cell::Number(value, _) | Cell::Below(value) | Cell::Above(value) => value,
            _ => f64::NAN,
        };
        let values = |index: usize| match index.checked_sub(self.rows.cols()).map(|other| others[other]) {
            None => self.rows.column(index).collect(),
            Some(column) if table.columns[column].kind == jominy_table::Kind::Number => {
                table.columns[column].cells().map(limit).collect()
            }
            Some(column) => other_levels(table, column).1,
        };
        let used: Vec<(usize, Vec<f64>)> = expr.variables().into_iter().map(|index| (index, values(index))).collect();
        let mut row = vec![f64::NAN; self.rows.cols() + others.len()];
        let value = |at: usize| {
            used.iter().for_each(|(index, values)| row[*index] = values[at]);
            work(at, &row)
        };
        (0..table.rows()).map(value).collect()
    }
}

/// `T (top)` and `T (bottom)` cannot both be called `T`.
fn name_apart(schema: &mut Schema) {
    let names: Vec<String> = schema.variables.iter().map(|variable| variable.name.clone()).collect();
    for variable in
        schema.variables.iter_mut().filter(|variable| names.iter().filter(|&name| *name == variable.name).count() > 1)
    {
        variable.name.clone_from(&variable.header);
    }
}

fn other_levels(table: &Table, column: usize) -> (Vec<String>, Vec<f64>) {
    let mut levels = Vec::new();
    let values = values::levels(table, column, &mut levels, &mut Tally::default());
    (levels, values)
}

fn variable(table: &Table, column: usize, role: &ColumnRole, spec: &Spec) -> Variable {
    let cells = &table.columns[column];
    let told = (role.reason == Reason::Told)
        .then(|| spec.inputs.iter().find(|(name, _)| lookup::column(table, name) == Ok(column)))
        .flatten();
    let has_words = told
        .and_then(|(_, input)| input.values.as_ref())
        .is_some_and(|values| values.iter().any(|value| matches!(value, Level::Text(_))));
    let is_category = has_words || cells.kind != jominy_table::Kind::Number || holds_codes(cells);
    let kind = if is_category { Kind::Category { levels: Vec::new() } } else { Kind::Number { decimals: 0 } };
    Variable {
        role: if role.role == Use::Condition { Role::Condition } else { Role::Free },
        element: role.element.filter(|_| !is_category),
        ..Variable::of(&cells.header, kind)
    }
}

/// Two digits of an element's usual amount, since formulas on another scale have no printed precision.
fn trace_decimals(rows: &Matrix, index: usize) -> u8 {
    let mut amounts: Vec<f64> = rows.column(index).filter(|&amount| amount > 0.0).collect();
    amounts.sort_by(f64::total_cmp);
    amounts.get(amounts.len() / 2).map_or(1, |usual| (1.0 - usual.log10().floor()).clamp(1.0, 8.0) as u8)
}

/// The balance needs every decimal that the other parts have, and rescaled ratios are now percentages.
pub(crate) fn finest_for_balance(schema: &mut Schema) {
    let Some(composition) = &schema.composition else { return };
    let decimals = |part: usize| if let Kind::Number { decimals } = schema.variables[part].kind { decimals } else { 0 };
    let finest = composition.parts.iter().map(|&part| decimals(part)).max().unwrap_or(0);
    for &part in &composition.parts {
        let variable = &mut schema.variables[part];
        if variable.role == Role::Balance {
            variable.kind = Kind::Number { decimals: finest };
        } else if composition.rescaled {
            variable.kind = Kind::Number { decimals: 1 };
        }
    }
}
