//! A table's rows as lab rows. Training tables, pools, rows to predict and filled sheets all come through here.

use jominy_alloy::Unit;
use jominy_base::Matrix;
use jominy_table::{Cell, Table};

use super::values::{self, Tally};
use super::{Kind, Schema, Variable, amounts, codes, formulas, lookup};
use crate::elements::element_columns;
use crate::error::{DataError, DataNotice};
use crate::{Error, Notice};

#[derive(Clone, Debug, PartialEq)]
pub struct Rows {
    /// The schema that read them, with unseen levels and elements appended.
    pub schema: Schema,
    pub values: Matrix,
    pub notices: Vec<Notice>,
}

/// Where in a table each variable is.
pub(crate) struct Sources {
    pub columns: Vec<Option<usize>>,
    /// The column that holds every element at once.
    pub formula: Option<usize>,
}

impl Schema {
    /// Columns are matched by name, whatever their order, case or spacing. Those that are no variable are passed over.
    pub fn read(&self, table: &Table) -> Result<Rows, Error> {
        let mut table = values::with_words(table, &self.words)?;
        let mut schema = self.clone();
        let mut tally = Tally::default();
        let sources = schema.locate(&table)?;
        for column in self.unsigned.iter().filter_map(|&variable| *sources.columns.get(variable)?) {
            codes::clear(&mut table, column, &mut tally);
        }
        let table = &*table;
        for (variable, column) in schema.variables.iter().zip(&sources.columns) {
            column.map(|column| check_numbers(variable, table, column)).transpose()?;
        }
        let mut values = schema.gather(table, &sources, &mut tally);
        schema.settle(table, &sources, &mut values, &mut tally);
        schema.stand_in(table, &sources, &mut values, &mut tally)?;
        schema.derive(&mut values);
        tally_blanks(table, &sources, &values, &mut tally);
        for (old, new) in self.variables.iter().zip(&schema.variables).filter(|(old, new)| old.kind != new.kind) {
            tally.others.push(DataNotice::UnseenLevels {
                column: old.header.clone(),
                levels: new.levels()[old.levels().len()..].to_vec(),
            });
        }
        let elements: Vec<String> =
            schema.variables[self.variables.len()..].iter().map(|variable| variable.name.clone()).collect();
        tally.others.extend((!elements.is_empty()).then_some(DataNotice::UnseenElements { elements }));
        let notices = table.notices.iter().cloned().map(Notice::from).chain(tally.notices()).collect();
        Ok(Rows { schema, values, notices })
    }

    /// A composition may come as one column or as many, whichever form training had.
    fn locate(&mut self, table: &Table) -> Result<Sources, DataError> {
        let entries: Vec<_> = self.variables.iter().map(lookup::Entry::from).collect();
        let mut columns = lookup::pair(&entries, table)?;
        let has_elements = self.variables.iter().any(|variable| variable.element.is_some());
        let Some(composition) = self.composition.clone().filter(|_| has_elements) else {
            return Ok(Sources { columns, formula: None });
        };
        let named = composition.formula.as_ref().map(|header| Variable::new(header, Kind::Number { decimals: 0 }));
        let named = lookup::pair(&Vec::from_iter(named.iter().map(lookup::Entry::from)), table)?.pop().flatten();
        let is_spare = |column: &usize| !columns.contains(&Some(*column));
        let any = (0..table.columns.len())
            .filter(is_spare)
            .find(|&column| table.columns[column].kind == jominy_table::Kind::Formula);
        let formula = named.or(any.filter(|_| composition.parts.iter().all(|&part| columns[part].is_none())));
        if formula.is_some() {
            composition.parts.iter().for_each(|&part| columns[part] = None);
            return Ok(Sources { columns, formula });
        }
        for (column, element) in element_columns(table, |_| true) {
            let is_new = self.variables.iter().all(|variable| variable.element != Some(element))
                && composition.base != Some(element);
            let unit = table.columns[column].header.unit.as_deref().and_then(Unit::parse);
            let is_used = table.columns[column].cells().any(|cell| cell.number().is_some_and(|amount| amount > 0.0));
            if is_new && is_used && !columns.contains(&Some(column)) && !composition.left_out.contains(&element) {
                let index = formulas::include(self, element);
                self.variables[index].header.clone_from(&table.columns[column].header.text);
                self.variables[index].unit = unit.or(composition.unit).map(|unit| unit.to_string());
                columns.push(Some(column));
            }
        }
        Ok(Sources { columns, formula })
    }

    /// Each variable's own cells. Levels and elements that the schema lacks are appended to it.
    pub(crate) fn gather(&mut self, table: &Table, sources: &Sources, tally: &mut Tally) -> Matrix {
        let parts = sources.formula.map(|column| formulas::read(self, table, column, tally));
        let mut rows =
            Matrix::new(table.rows(), self.variables.len(), vec![f64::NAN; table.rows() * self.variables.len()]);
        let mut fill = |index: usize, values: Vec<f64>| {
            let width = rows.cols();
            rows.values_mut().iter_mut().skip(index).step_by(width).zip(values).for_each(|(slot, value)| *slot = value);
        };
        parts.into_iter().flatten().for_each(|(index, values)| fill(index, values));
        for (index, (variable, column)) in self.variables.iter_mut().zip(&sources.columns).enumerate() {
            match (column, &mut variable.kind) {
                (Some(column), Kind::Number { .. }) => fill(index, values::numbers(table, *column, tally)),
                (Some(column), Kind::Category { levels }) => fill(index, values::levels(table, *column, levels, tally)),
                (None, _) => {}
            }
        }
        rows
    }

    pub(crate) fn settle(&self, table: &Table, sources: &Sources, rows: &mut Matrix, tally: &mut Tally) {
        if sources.formula.is_none() {
            amounts::settle(self, table, &sources.columns, rows, tally);
        }
    }

    /// Gives absent conditions their held value, and refuses a table that lacks anything else.
    fn stand_in(
        &self,
        table: &Table,
        sources: &Sources,
        rows: &mut Matrix,
        tally: &mut Tally,
    ) -> Result<(), DataError> {
        let parts = self.composition.as_ref().map_or(&[][..], |composition| &composition.parts);
        let formula = self.composition.as_ref().and_then(|composition| composition.formula.as_ref());
        let mut missing = Vec::new();
        for (index, variable) in self.variables.iter().enumerate() {
            let is_part = parts.contains(&index);
            let is_settled =
                is_part && (sources.formula.is_some() || rows.column(index).all(|amount| !amount.is_nan()));
            if sources.columns.get(index).is_some_and(Option::is_some) || is_settled || !variable.is_given() {
                continue;
            }
            match self.held.iter().find(|(held, _)| *held == index) {
                Some(&(_, value)) => {
                    (0..rows.rows()).for_each(|row| rows[(row, index)] = value);
                    let value = variable.levels().get(value as usize).cloned().unwrap_or_else(|| value.to_string());
                    tally.others.push(DataNotice::ConditionAssumed { column: variable.header.clone(), value });
                }
                None => missing.push(formula.filter(|_| is_part).unwrap_or(&variable.header).clone()),
            }
        }
        missing.dedup();
        let known = table.columns.iter().map(|column| column.header.text.clone()).collect();
        if missing.is_empty() {
            Ok(())
        } else {
            Err(DataError::MissingColumns { at: table.source.place.clone(), missing, known })
        }
    }
}

/// A stray word is a blank, but a column of nothing else is a mistake.
pub(crate) fn check_numbers(variable: &Variable, table: &Table, column: usize) -> Result<(), DataError> {
    let cells = &table.columns[column];
    let needs_number = matches!(variable.kind, Kind::Number { .. }) && cells.kind != jominy_table::Kind::Number;
    match needs_number.then(|| cells.cells().position(|cell| cell == Cell::Word)).flatten() {
        Some(row) => Err(DataError::NeedsNumber {
            at: table.place(row, column),
            column: variable.header.clone(),
            text: cells.text(row).chars().take(60).collect(),
        }),
        None => Ok(()),
    }
}

pub(crate) fn tally_blanks(table: &Table, sources: &Sources, rows: &Matrix, tally: &mut Tally) {
    if !rows.values().iter().any(|value| value.is_nan()) {
        return;
    }
    for (index, column) in sources.columns.iter().enumerate().filter_map(|(index, column)| Some((index, (*column)?))) {
        let is_blank = |&row: &usize| rows[(row, index)].is_nan() && table.columns[column].cell(row) != Cell::Word;
        (0..rows.rows()).filter(is_blank).for_each(|row| tally.count(DataNotice::BlanksImputed, table, row, column));
    }
}
