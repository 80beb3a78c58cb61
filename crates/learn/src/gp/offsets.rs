//! The offset that the rows of one heat, build or paper share, as a random effect.

use jominy_base::Matrix;
use serde::{Deserialize, Serialize};

/// Adds `variance` to the covariance of any two training rows of one group. A new row is taken to be of a new group,
/// so it shares no offset with them, and predictions need no term for this.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offsets {
    pub variance: f64,
    /// One for each training row; empty where there are no groups.
    pub groups: Vec<usize>,
}

impl Offsets {
    /// The pairs of rows in one group, on and below the diagonal.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        let mates = move |row: usize| (0..=row).filter(move |&other| self.groups[other] == self.groups[row]);
        (0..self.groups.len()).flat_map(move |row| mates(row).map(move |other| (row, other)))
    }

    pub(super) fn add_to(&self, gram: &mut Matrix) {
        self.pairs().for_each(|pair| gram[pair] += self.variance);
    }

    /// The derivative by `variance`, from those by each covariance.
    pub(super) fn differentiate(&self, by_pairs: &Matrix) -> f64 {
        self.pairs().map(|pair| by_pairs[pair]).sum()
    }
}
