//! A condition on a row, and how far a row is from meeting it.

use jominy_base::Expr;
use jominy_base::expr::{Comparison, Function, Operator};

use super::Dimension;

/// Even a tie breaks a strict comparison by this much.
const LEAST_BREACH: f64 = 1e-9;

#[derive(Clone, Debug)]
pub struct Constraint {
    text: String,
    expr: Expr,
}

impl Constraint {
    /// `text` names the constraint where it clashes.
    pub fn new(text: impl Into<String>, expr: Expr) -> Self {
        Self { text: text.into(), expr }
    }

    /// Compares the sum of some variables with a total.
    pub fn total(text: impl Into<String>, parts: &[usize], comparison: Comparison, total: f64) -> Self {
        let sum = Expr::sum(parts.iter().copied().map(Expr::Variable));
        Self::new(text, Expr::compare(comparison, sum, Expr::Number(total)))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn expr(&self) -> &Expr {
        &self.expr
    }

    pub fn holds(&self, row: &[f64]) -> bool {
        self.expr.holds(row)
    }

    /// Zero where it holds, and larger the further off the row is.
    pub(super) fn breach(&self, row: &[f64]) -> f64 {
        breach(&self.expr, row)
    }

    /// The variables inside a `nonzero(..)`.
    pub fn counted(&self) -> Vec<usize> {
        counted(&self.expr)
    }

    /// Its linear equations, ratios multiplied out. Each is a coefficient for every variable and then a constant,
    /// which sum to zero.
    pub(super) fn equations(&self, dimensions: &[Dimension]) -> Vec<Vec<f64>> {
        let equation = |part: &Expr| {
            let Expr::Compare(Comparison::Equal, left, right) = part else { return None };
            let (a, b) = fraction(left);
            let (c, d) = fraction(right);
            let across = |top, bottom| Expr::binary(Operator::Multiply, top, bottom).linear();
            let difference = across(a, d)?.plus(-1.0, &across(c, b)?);
            let mut dense = vec![0.0; dimensions.len()];
            difference.terms.iter().for_each(|&(variable, weight)| dense[variable] = weight);
            dense.push(difference.constant);
            Some(dense)
        };
        in_chosen(&self.expr, dimensions, dimensions.len()).conjuncts().into_iter().filter_map(equation).collect()
    }
}

/// The expression over chosen variables alone. `depth` ends a circle of definitions.
fn in_chosen(expr: &Expr, dimensions: &[Dimension], depth: usize) -> Expr {
    expr.substitute(&|variable| match dimensions.get(variable) {
        Some(Dimension::Chosen(_)) => Expr::Variable(variable),
        Some(Dimension::Fixed(value)) => Expr::Number(*value),
        Some(Dimension::Derived(definition)) if depth > 0 => in_chosen(definition, dimensions, depth - 1),
        _ => Expr::Number(f64::NAN),
    })
}

fn fraction(expr: &Expr) -> (Expr, Expr) {
    match expr {
        Expr::Binary(Operator::Divide, top, bottom) => (*top.clone(), *bottom.clone()),
        _ => (expr.clone(), Expr::Number(1.0)),
    }
}

fn breach(expr: &Expr, row: &[f64]) -> f64 {
    match expr {
        Expr::Binary(Operator::And, left, right) => breach(left, row) + breach(right, row),
        Expr::Binary(Operator::Or, left, right) => breach(left, row).min(breach(right, row)),
        Expr::Compare(comparison, left, right) => {
            let a = left.eval(row);
            let b = right.eval(row);
            let scale = match (&**left, &**right) {
                (Expr::Number(limit), _) | (_, Expr::Number(limit)) if *limit != 0.0 => limit.abs(),
                _ => 1.0,
            };
            // `min` also stands in for the NaN of a blank.
            if comparison.apply(a, b) == 1.0 { 0.0 } else { LEAST_BREACH + ((a - b).abs() / scale).ln_1p().min(50.0) }
        }
        _ => f64::from(!expr.holds(row)),
    }
}

fn counted(expr: &Expr) -> Vec<usize> {
    match expr {
        Expr::Call(Function::Nonzero, _) => expr.variables(),
        Expr::Binary(_, left, right) | Expr::Compare(_, left, right) => [counted(left), counted(right)].concat(),
        Expr::Not(inner) | Expr::Negate(inner) => counted(inner),
        _ => vec![],
    }
}
