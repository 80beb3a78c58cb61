//! Solves linear equations, such as a total, for one variable each. Chance alone would almost never meet them.

use super::{Axis, Constraint, Dimension};

/// Coefficients below this share of an equation's largest are rounding left by elimination.
const NEGLIGIBLE: f64 = 1e-12;

/// `variable = constant + Σ coefficient × other variable`, none of which is itself solved.
#[derive(Clone, Debug)]
pub(super) struct Solved {
    pub variable: usize,
    axis: Axis,
    constant: f64,
    terms: Vec<(usize, f64)>,
}

impl Solved {
    pub fn value(&self, row: &[f64]) -> f64 {
        let sum: f64 = self.terms.iter().map(|&(variable, coefficient)| coefficient * row[variable]).sum();
        self.axis.snap(self.constant + sum)
    }
}

/// Gauss-Jordan elimination. Each equation is solved for its most finely stepped variable, the one likeliest to have
/// a value that fits, and among equals for the widest.
pub(super) fn solve(dimensions: &[Dimension], constraints: &[Constraint]) -> Vec<Solved> {
    let mut equations: Vec<Vec<f64>> =
        constraints.iter().flat_map(|constraint| constraint.equations(dimensions)).collect();
    let mut pivots = vec![];
    for current in 0..equations.len() {
        let Some((variable, axis)) = pivot(&equations[current], dimensions) else { continue };
        let equation: Vec<f64> = equations[current].iter().map(|term| term / equations[current][variable]).collect();
        for other in &mut equations {
            let factor = other[variable];
            for (term, own) in other.iter_mut().zip(&equation) {
                let left = *term - factor * own;
                *term = if left.abs() <= NEGLIGIBLE * term.abs() { 0.0 } else { left };
            }
        }
        equations[current] = equation;
        pivots.push((current, variable, axis));
    }
    let solved = |(equation, variable, axis): (usize, usize, &Axis)| {
        let equation = &equations[equation];
        let others = (0..dimensions.len()).filter(|&other| other != variable && equation[other] != 0.0);
        let terms = others.map(|other| (other, -equation[other])).collect();
        Solved { variable, axis: axis.clone(), constant: -equation[dimensions.len()], terms }
    };
    pivots.into_iter().map(solved).collect()
}

fn pivot<'a>(equation: &[f64], dimensions: &'a [Dimension]) -> Option<(usize, &'a Axis)> {
    let open = dimensions.iter().enumerate().filter_map(|(variable, dimension)| match dimension {
        Dimension::Chosen(axis) if axis.count() > 1 && equation[variable] != 0.0 => Some((variable, axis)),
        _ => None,
    });
    let grain = |(variable, axis): &(usize, &Axis)| axis.step() * equation[*variable].abs();
    open.min_by(|a, b| grain(a).total_cmp(&grain(b)).then(b.1.count().cmp(&a.1.count())))
}
