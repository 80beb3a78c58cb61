//! D-optimal designs: the runs that pin down a polynomial's coefficients best, by maximising det(XᵀX).
//!
//! With M = XᵀX for the other runs, adding a run with terms f multiplies the determinant by 1 + fᵀM⁻¹f. Each run in
//! turn is taken out and replaced by the allowed row that makes this largest.

use jominy_base::{Cancelled, Matrix, Progress, Seed};
use rand::RngExt;
use serde::Serialize;

use super::{candidates, filling};
use crate::{Error, Seen, Space};

/// Keeps M invertible while runs are few, and where constraints tie terms together.
const RIDGE: f64 = 1e-4;
const PASSES: usize = 5;
const MOST_TERMS: usize = 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Terms {
    Linear,
    /// With the square of each number that has three values or more.
    Squares,
    /// With the product of each pair too.
    Quadratic,
}

impl Terms {
    /// The richest model that so many runs can fit.
    pub(super) fn afforded(space: &Space, runs: usize) -> Result<Self, Error> {
        let count = |terms: Self| terms.of(space, space.home()).len();
        let richer = [Self::Quadratic, Self::Squares].into_iter().find(|&terms| count(terms) <= runs.min(MOST_TERMS));
        let needed = count(Self::Linear);
        richer.or((needed <= runs).then_some(Self::Linear)).ok_or(Error::DesignNeedsMoreRuns { asked: runs, needed })
    }

    /// Numbers run from -1 to 1, and a category has a term for each level but its first.
    fn of(self, space: &Space, row: &[f64]) -> Vec<f64> {
        let mut terms = vec![1.0];
        let mut owners = vec![];
        let mut squares = vec![];
        for (variable, axis) in space.axes() {
            if axis.is_category() {
                terms.extend((1..axis.count()).map(|level| f64::from(row[variable] == axis.value(level))));
            } else {
                let scaled = if row[variable].is_nan() { 0.0 } else { 2.0 * axis.share(row[variable]) - 1.0 };
                terms.push(scaled);
                squares.extend((axis.count() > 2 && self != Self::Linear).then_some(scaled * scaled));
            }
            owners.resize(terms.len() - 1, variable);
        }
        if self == Self::Quadratic {
            for a in 0..owners.len() {
                squares.extend((0..a).filter(|&b| owners[a] != owners[b]).map(|b| terms[a + 1] * terms[b + 1]));
            }
        }
        terms.append(&mut squares);
        terms
    }
}

/// M⁻¹, kept up to date by the Sherman-Morrison formula.
struct Inverse(Matrix);

impl Inverse {
    fn new(terms: usize) -> Self {
        Self(Matrix::from_fn(terms, terms, |a, b| f64::from(a == b) / RIDGE))
    }

    fn times(&self, terms: &[f64]) -> Vec<f64> {
        // M⁻¹ is symmetric, and summing whole rows lets the compiler use vector instructions.
        let mut product = vec![0.0; terms.len()];
        for (row, term) in self.0.iter_rows().zip(terms) {
            product.iter_mut().zip(row).for_each(|(sum, value)| *sum += term * value);
        }
        product
    }

    fn leverage(&self, terms: &[f64]) -> f64 {
        self.times(terms).iter().zip(terms).map(|(a, b)| a * b).sum()
    }

    /// Adds a run, or with a `sign` of -1 takes one out.
    fn update(&mut self, terms: &[f64], sign: f64) {
        let product = self.times(terms);
        let divisor = 1.0 + sign * self.leverage(terms);
        for (row, own) in product.iter().enumerate() {
            self.0
                .row_mut(row)
                .iter_mut()
                .zip(&product)
                .for_each(|(value, other)| *value -= sign * own * other / divisor);
        }
    }
}

pub(super) fn d_optimal(
    space: &Space,
    runs: usize,
    existing: &Matrix,
    terms: Terms,
    seed: Seed,
    progress: &Progress,
) -> Result<Matrix, Cancelled> {
    let pool = candidates(space, runs, seed);
    let mut rng = seed.label("d-optimal").rng();
    let mut rows = filling::maximin(space, runs, existing, seed, progress)?;
    let tries = (40 * space.free().len()).min(100_000 / runs.max(1));
    for _ in 0..PASSES {
        // Built afresh in each pass, so that rounding does not pile up.
        let mut inverse = Inverse::new(terms.of(space, space.home()).len());
        rows.iter_rows().chain(existing.iter_rows()).for_each(|row| inverse.update(&terms.of(space, row), 1.0));
        for run in 0..rows.rows() {
            progress.check()?;
            let own = rows.row(run).to_vec();
            let taken = Seen::of(&[&rows, existing]);
            inverse.update(&terms.of(space, &own), -1.0);
            let gain = |row: &[f64]| {
                if row != own && taken.contains(row) { 0.0 } else { inverse.leverage(&terms.of(space, row)) }
            };
            let rivals = (0..tries / 4).map(|_| pool.row(rng.random_range(0..pool.rows())));
            let start = rivals.chain([&own[..]]).map(|row| (gain(row), row)).max_by(|a, b| a.0.total_cmp(&b.0));
            let best = space.climb(start.map_or(&own, |(_, row)| row), gain, tries, &mut rng);
            inverse.update(&terms.of(space, &best), 1.0);
            rows.row_mut(run).copy_from_slice(&best);
        }
    }
    Ok(rows)
}
