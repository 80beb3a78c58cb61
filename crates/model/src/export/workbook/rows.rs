//! From the cells that the user fills to the columns that the models see, and the flag for recipes beyond the data.

use std::collections::BTreeSet;

use jominy_alloy::descriptors::{Statistic, Term};
use jominy_base::Matrix;
use jominy_data::schema::amounts::SLACK;
use jominy_data::schema::{Role, Schema};
use jominy_learn::reach::{Extent, Reach, TOLERANCE};

use super::cells::{BLANK, Cells, Span, cell, expression, number, on_scale};
use super::models::filled;
use crate::Pipeline;
use crate::features::{Alloy, Source};

/// The variables that get a column in front, in the table's order. The balance is among them, as a formula.
pub(super) fn shown(schema: &Schema) -> Vec<usize> {
    (0..schema.variables.len()).filter(|&at| !matches!(schema.variables[at].role, Role::Derived(_))).collect()
}

/// What the other parts leave of the total, for the balance's own cell.
pub(super) fn rest(schema: &Schema, balance: usize) -> Option<String> {
    let composition = schema.composition.as_ref()?;
    let shown = shown(schema);
    let others =
        (0..shown.len()).filter(|&column| shown[column] != balance && composition.parts.contains(&shown[column]));
    let others: Vec<String> = others.map(cell).collect();
    Some(format!("ROUND({}-SUM(0,{}),10)", number(composition.total.unwrap_or(100.0)), others.join(",")))
}

pub(super) struct LabRow {
    /// A cell for each variable. A level that training never saw is −1.
    pub values: Vec<String>,
    /// For each category, its column and the range that lists its levels.
    pub lists: Vec<(usize, String)>,
}

impl Cells {
    pub fn lab_row(&mut self, schema: &Schema) -> LabRow {
        let composition = schema.composition.clone().unwrap_or_default();
        let mut values = vec![String::new(); schema.variables.len()];
        let mut lists = Vec::new();
        for (column, at) in shown(schema).into_iter().enumerate() {
            let variable = &schema.variables[at];
            let given = cell(column);
            let levels = variable.levels();
            let is_optional =
                composition.optional.contains(&at) || composition.formula.is_some() && composition.parts.contains(&at);
            let value = if variable.role == Role::Balance {
                let slack = number(-SLACK * composition.total.unwrap_or(100.0));
                format!("IF({given}<{slack},{BLANK},MAX({given},0))")
            } else if levels.is_empty() {
                format!("IF({given}=\"\",{},{given}*1)", if is_optional { "0" } else { BLANK })
            } else {
                let list = self.texts(levels);
                let places = self.column(&(1..=levels.len()).map(|place| place as f64).collect::<Vec<_>>());
                lists.push((column, list.clone()));
                format!("IF({given}=\"\",{BLANK},SUMPRODUCT(MAX(({list}=TRIM({given}))*{places}))-1)")
            };
            values[at] = self.step(value);
        }
        for (at, variable) in schema.variables.iter().enumerate() {
            if let Role::Derived(expr) = &variable.role {
                values[at] = self.step(format!("IFERROR({},{BLANK})", expression(expr, &values)));
            }
        }
        LabRow { values, lists }
    }

    /// A formula for each column. Descriptors that no model reads are left blank.
    pub fn columns(&mut self, Pipeline { schema, features, targets, .. }: &Pipeline, row: &[String]) -> Vec<String> {
        let column = |source: &Source| match *source {
            Source::Number { variable } => on_scale(schema.variables[variable].scale, &row[variable]),
            Source::Level { variable, level } => format!("IFERROR(1*({}={level}),0)", row[variable]),
            Source::Foreign(at) => features.foreign[at].otherwise.map_or_else(|| BLANK.into(), number),
        };
        let mut columns: Vec<String> = features.sources.iter().map(column).collect();
        let read = targets.iter().flat_map(|target| target.predictor.fitted.columns());
        let wanted: BTreeSet<usize> = read.filter_map(|column| column.checked_sub(columns.len())).collect();
        if let Some(alloy) = features.alloy.as_ref().filter(|_| !wanted.is_empty()) {
            columns.extend(self.descriptors(alloy, &wanted, row));
        }
        columns
    }

    fn descriptors(&mut self, alloy: &Alloy, wanted: &BTreeSet<usize>, row: &[String]) -> Vec<String> {
        let descriptors = &alloy.descriptors;
        let mut amounts: Vec<String> = alloy.variables.iter().map(|&variable| row[variable].clone()).collect();
        amounts.extend(alloy.base_total.map(|total| format!("({}-SUM({}))", number(total), amounts.join(","))));
        let moles = amounts
            .iter()
            .zip(descriptors.elements())
            .map(|(amount, &element)| format!("IF({amount}<0,{BLANK},{amount}*{})", number(alloy.unit.moles(element))));
        let moles = self.span(moles.collect());
        let fractions = self.span((0..moles.len).map(|at| format!("{}/SUM({moles})", moles.at(at))).collect());
        let mut terms = vec![String::new(); descriptors.terms().len()];
        for at in wanted.iter().flat_map(|&at| descriptors.formulas()[at].variables()).collect::<BTreeSet<_>>() {
            let formula = self.statistic(&descriptors.terms()[at], fractions);
            terms[at] = self.step(formula);
        }
        let descriptor = |(at, formula)| {
            if wanted.contains(&at) {
                self.step(format!("IFERROR({},{BLANK})", expression(formula, &terms)))
            } else {
                BLANK.into()
            }
        };
        descriptors.formulas().iter().enumerate().map(descriptor).collect()
    }

    /// `c` holds the mole fractions.
    fn statistic(&mut self, Term { statistic, values, .. }: &Term, c: Span) -> String {
        let v = match statistic {
            Statistic::Entropy => String::new(),
            Statistic::Pairs => {
                self.matrix(Matrix::from_fn(
                    c.len,
                    c.len,
                    |row, col| if col < row { values[row * c.len + col] } else { 0.0 },
                ))
            }
            _ => self.row(values),
        };
        let mean = format!("SUMPRODUCT({c},{v})");
        match statistic {
            Statistic::Mean => mean,
            Statistic::Variance => format!("SUMPRODUCT({c},({v}-{mean})^2)"),
            Statistic::Min => format!("SUMPRODUCT(MIN({v}+({c}=0)*1E+300))"),
            Statistic::Max => format!("SUMPRODUCT(MAX({v}-({c}=0)*1E+300))"),
            Statistic::Misfit => {
                let misfits = format!("2*{c}*({v}-{mean})/({v}+{mean})");
                format!("SUMPRODUCT({misfits}/(1+ABS({misfits})/2))")
            }
            Statistic::Pairs => format!("SUMPRODUCT(MMULT({c},{v}),{c})"),
            Statistic::Entropy => format!("0-SUMPRODUCT({c},LN({c}+({c}=0)))"),
        }
    }

    /// The cell that tells whether the columns `x` lie beyond one target's training rows.
    pub fn reach(&mut self, Reach { extents, constants, points, limit }: &Reach, x: &[String]) -> String {
        let changed = |&Extent { column, fill, .. }: &Extent| {
            format!("ABS({}-{})>{}", filled(&x[column], fill), number(fill), number(1e-9 * fill.abs()))
        };
        let mut tests: Vec<String> = constants.iter().map(changed).collect();
        if !extents.is_empty() {
            let share = |&Extent { column, low, high, fill }: &Extent| {
                format!("({}-{})/{}", filled(&x[column], fill), number(low), number(high - low))
            };
            let shares = self.span(extents.iter().map(share).collect());
            let rows = self.matrix(points.transposed());
            let ones = self.column(&vec![1.0; shares.len]);
            tests.push(format!("OR(MIN({shares})<{},MAX({shares})>{})", number(-TOLERANCE), number(1.0 + TOLERANCE)));
            tests.push(format!("SQRT(SUMPRODUCT(MIN(MMULT(({rows}-{shares})^2,{ones}))))>{}", number(*limit)));
        }
        let tests = self.span(tests.iter().map(|test| format!("1*({test})")).chain(["0".into()]).collect());
        format!("SUM({tests})>0")
    }
}
