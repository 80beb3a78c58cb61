//! A study's constraints: those it states, its composition's total, and those that every row of its table keeps.

use jominy_base::expr::{Comparison, Function, Name, Operator};
use jominy_base::statistics::range;
use jominy_base::{Expr, Matrix};
use jominy_data::dataset::FEWEST_ROWS;
use jominy_data::schema::{Role, tidy};
use jominy_data::{Dataset, Spec};
use jominy_plan::Constraint;

use super::{declarations, names};
use crate::Error;
use crate::error::SpaceError;

/// The spec's constraints, which may name computed targets, its gaps, and its limits on computed targets and derived inputs.
pub fn declared(dataset: &Dataset, spec: &Spec) -> Result<Vec<Constraint>, Error> {
    let inputs = dataset.schema.variables.len();
    let computed: Vec<Name> = dataset.computed.iter().map(|computed| Name::from(computed.name.as_str())).collect();
    let spelt_out =
        |at: usize| at.checked_sub(inputs).map_or(Expr::Variable(at), |at| dataset.computed[at].expr.clone());
    let mut constraints = vec![];
    for text in &spec.constraints {
        let expr = dataset.schema.expression_with(text, computed.clone())?;
        if !expr.is_condition() {
            return Err(SpaceError::ConstraintIsNoTest { text: text.clone() }.into());
        }
        constraints.push(Constraint::new(text, expr.substitute(&spelt_out)));
    }
    for computed in &dataset.computed {
        constraints.extend(limits(&computed.name, &computed.expr, computed.spec.limits()));
    }
    for (at, (variable, input)) in dataset.schema.variables.iter().zip(declarations(dataset, spec)).enumerate() {
        if let (Role::Derived(_), Some([low, high])) = (&variable.role, input.range) {
            constraints.extend(limits(&variable.name, &Expr::Variable(at), (low, high)));
        }
        let name = &variable.name;
        let gap = |&[from, to]: &[f64; 2]| {
            Constraint::new(format!("{name} <= {from} or {name} >= {to}"), outside(at, [from, to]))
        };
        constraints.extend(input.gaps.iter().flatten().map(gap));
    }
    Ok(constraints)
}

/// That a variable does not lie between two values.
pub(super) fn outside(variable: usize, [from, to]: [f64; 2]) -> Expr {
    let side = |comparison, edge| Expr::compare(comparison, Expr::Variable(variable), Expr::Number(edge));
    Expr::binary(Operator::Or, side(Comparison::AtMost, from), side(Comparison::AtLeast, to))
}

fn limits(name: &str, expr: &Expr, (low, high): (f64, f64)) -> impl Iterator<Item = Constraint> {
    let ends = [(Comparison::AtLeast, ">=", low), (Comparison::AtMost, "<=", high)];
    ends.into_iter().filter(|(_, _, limit)| limit.is_finite()).map(move |(comparison, sign, limit)| {
        Constraint::new(format!("{name} {sign} {limit}"), Expr::compare(comparison, expr.clone(), Expr::Number(limit)))
    })
}

/// The parts make up the total, or leave room in it for a base that has no variable.
pub(super) fn composition(dataset: &Dataset) -> Option<Constraint> {
    let composition = dataset.schema.composition.as_ref()?;
    let comparison = if composition.base.is_some() { Comparison::AtMost } else { Comparison::Equal };
    Some(total(dataset, &composition.parts, comparison, composition.total?))
}

pub(super) fn total(dataset: &Dataset, parts: &[usize], comparison: Comparison, total: f64) -> Constraint {
    let sign = if comparison == Comparison::Equal { "=" } else { "<=" };
    Constraint::total(format!("{} {sign} {total}", names(dataset, parts).join(" + ")), parts, comparison, total)
}

/// No more of the undeclared parts at once than any of `rows` has had.
pub(super) fn most_additions(dataset: &Dataset, rows: &Matrix, undeclared: &[usize]) -> Option<Constraint> {
    let parts: &[usize] =
        &undeclared.iter().copied().filter(|at| dataset.schema.parts().contains(at)).collect::<Vec<_>>();
    let most = rows.iter_rows().map(|row| parts.iter().filter(|&&part| row[part] != 0.0).count()).max()?;
    let count = Expr::Call(Function::Nonzero, parts.iter().map(|&part| Expr::Variable(part)).collect());
    let text = format!("nonzero({}) <= {most}", names(dataset, parts).join(", "));
    (most < parts.len())
        .then(|| Constraint::new(text, Expr::compare(Comparison::AtMost, count, Expr::Number(most as f64))))
}

/// Runs of neighbouring undeclared inputs that each vary, yet add up to one number in every row.
pub(super) fn fixed_sums(dataset: &Dataset, undeclared: &[usize]) -> Vec<Constraint> {
    let has_total = composition(dataset).is_some();
    let variables = undeclared.iter().filter(|at| !has_total || !dataset.schema.parts().contains(at));
    let is_constant = |(low, high): (f64, f64)| high - low <= 1e-9 * high.abs();
    let varying: Vec<usize> = variables.copied().filter(|&at| !is_constant(range(dataset.rows.column(at)))).collect();
    let mut sums = vec![];
    let mut start = 0;
    while start < varying.len() && dataset.rows.rows() >= FEWEST_ROWS {
        let fixed_sum = |end: usize| {
            let mut sums =
                dataset.rows.iter_rows().map(|row| varying[start..end].iter().map(|&at| row[at]).sum::<f64>());
            let first = sums.next()?;
            sums.all(|sum| (sum - first).abs() <= 1e-9 * first.abs()).then_some((end, tidy(first)))
        };
        let found = (start + 2..=varying.len()).find_map(fixed_sum);
        sums.extend(found.map(|(end, sum)| total(dataset, &varying[start..end], Comparison::Equal, sum)));
        start = found.map_or(start + 1, |(end, _)| end);
    }
    sums
}
