//! Spaces and a model for the tests.

use jominy_base::expr::{Comparison, Name};
use jominy_base::{Expr, Matrix};
use jominy_plan::{Axis, Belief, Constraint, Dimension, Error, Space, Surrogate};

/// Parses a text over variables named `x0`, `x1` and so on.
pub fn expr(text: &str) -> Expr {
    let names: Vec<Name> = (0..32).map(|variable| Name::from(format!("x{variable}").as_str())).collect();
    Expr::parse(text, &names).unwrap()
}

pub fn steps(low: f64, high: f64, step: f64) -> Dimension {
    Dimension::Chosen(Axis::steps(low, high, step).unwrap())
}

pub fn space(dimensions: Vec<Dimension>, texts: &[&str]) -> Result<Space, Error> {
    Space::new(dimensions, texts.iter().map(|&text| Constraint::new(text, expr(text))).collect())
}

pub fn cube(inputs: usize, step: f64) -> Space {
    space(vec![steps(0.0, 1.0, step); inputs], &[]).unwrap()
}

pub fn mixture(parts: Vec<Dimension>) -> Space {
    let all: Vec<usize> = (0..parts.len()).collect();
    Space::new(parts, vec![Constraint::total("total", &all, Comparison::Equal, 100.0)]).unwrap()
}

/// A known mean, with the same doubt everywhere, shared between rows up to about `reach` apart.
pub struct Known<F> {
    pub mean: F,
    pub sd: f64,
    pub reach: f64,
}

impl<F: Fn(&[f64]) -> f64 + Sync> Surrogate for Known<F> {
    fn believe(&self, rows: &Matrix) -> Vec<Belief> {
        rows.iter_rows().map(|row| Belief { mean: (self.mean)(row), sd: self.sd, noise: 0.1 * self.sd }).collect()
    }

    fn correlation(&self, rows: &Matrix, others: &Matrix) -> Option<Matrix> {
        let squared = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| ((a - b) / self.reach).powi(2)).sum::<f64>();
        Some(Matrix::from_fn(rows.rows(), others.rows(), |a, b| (-squared(rows.row(a), others.row(b))).exp()))
    }
}
