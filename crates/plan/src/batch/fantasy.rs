//! What the models believe of some rows, and how much of their doubt will be left once other rows are measured.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use faer::{Mat, MatRef, Par, Side};
use jominy_base::Matrix;

use super::Goal;
use crate::distance::fingerprint;
use crate::{Belief, Surrogate};

/// Keeps the factorisation sound when two planned rows are all but the same.
const JITTER: f64 = 1e-6;

/// A belief for each row and goal.
#[derive(Clone, Debug)]
pub(super) struct Beliefs {
    goals: usize,
    values: Vec<Belief>,
}

impl Beliefs {
    pub fn new(goals: &[Goal], rows: &Matrix) -> Self {
        let believe = |goal: &Goal| if rows.rows() == 0 { vec![] } else { goal.model.believe(rows) };
        let columns: Vec<Vec<Belief>> = goals.iter().map(believe).collect();
        let values = (0..rows.rows()).flat_map(|row| columns.iter().map(move |column| column[row])).collect();
        Self { goals: goals.len(), values }
    }

    pub fn row(&self, row: usize) -> &[Belief] {
        &self.values[row * self.goals..][..self.goals]
    }

    pub fn extend(&mut self, more: &Self) {
        self.values.extend(&more.values);
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        Self { goals: self.goals, values: rows.iter().flat_map(|&row| self.row(row)).copied().collect() }
    }
}

/// Asks the models about each row only once. A search meets the same rows again with every change of rule.
pub(super) struct Memory<'a> {
    goals: &'a [Goal<'a>],
    /// Each row's place, by its fingerprint, among the beliefs so far.
    known: Mutex<(HashMap<u64, usize>, Beliefs)>,
}

impl<'a> Memory<'a> {
    pub fn new(goals: &'a [Goal<'a>]) -> Self {
        Self { goals, known: Mutex::new((HashMap::new(), Beliefs { goals: goals.len(), values: Vec::new() })) }
    }

    pub fn believe(&self, rows: &Matrix) -> Beliefs {
        let (places, beliefs) = &mut *self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let mut new = Matrix::zeros(0, rows.cols());
        let mut place = |row: &[f64]| {
            let next = places.len();
            *places.entry(fingerprint(row)).or_insert_with(|| {
                new.push_row(row);
                next
            })
        };
        let wanted: Vec<usize> = rows.iter_rows().map(&mut place).collect();
        beliefs.extend(&Beliefs::new(self.goals, &new));
        beliefs.select(&wanted)
    }
}

/// Rows that will be measured, as one model sees them. With c the correlations of a row with these, C their own and
/// N their noise over their doubt, the share of its variance that a row keeps is 1 − cᵀ (C + N)⁻¹ c.
pub(super) struct Fantasy {
    /// The Cholesky factor of C + N.
    lower: Mat<f64>,
}

impl Fantasy {
    /// None where measuring these rows would teach the model nothing.
    pub fn new(model: &dyn Surrogate, rows: &Matrix, beliefs: impl Iterator<Item = Belief>) -> Option<Self> {
        let mut correlation = (rows.rows() > 0).then(|| model.correlation(rows, rows))??;
        for (row, belief) in beliefs.enumerate() {
            correlation[(row, row)] = 1.0 + JITTER + (belief.noise / belief.sd).powi(2).min(1e6);
        }
        let square = MatRef::from_row_major_slice(correlation.values(), rows.rows(), rows.rows());
        Some(Self { lower: square.llt(Side::Lower).ok()?.L().to_owned() })
    }

    /// The share of its deviation that each row keeps, given its correlations with the rows ahead.
    pub fn kept(&self, mut correlation: Matrix) -> Vec<f64> {
        let rows = correlation.rows();
        let ahead = correlation.cols();
        let columns = faer::MatMut::from_column_major_slice_mut(correlation.values_mut(), ahead, rows);
        faer::linalg::triangular_solve::solve_lower_triangular_in_place(self.lower.as_ref(), columns, Par::Seq);
        let kept =
            |whitened: &[f64]| (1.0 - whitened.iter().map(|value| value * value).sum::<f64>()).max(JITTER).sqrt();
        correlation.iter_rows().map(kept).collect()
    }
}
