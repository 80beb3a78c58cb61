//! Which rows one fit sees, and how often. A fold and a bootstrap are both a sample.

use jominy_base::Seed;
use rand::RngExt;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sample {
    /// Distinct, in rising order.
    pub rows: Vec<usize>,
    /// How often each of `rows` is drawn; never zero.
    pub counts: Vec<u32>,
}

impl Sample {
    pub fn all(rows: usize) -> Self {
        Self::once((0..rows).collect())
    }

    pub fn once(rows: Vec<usize>) -> Self {
        Self { counts: vec![1; rows.len()], rows }
    }

    /// From a count for every row, zeros included.
    pub fn from_counts(counts: &[u32]) -> Self {
        let mut drawn = (Vec::with_capacity(counts.len()), Vec::with_capacity(counts.len()));
        drawn.extend(counts.iter().copied().enumerate().filter(|&(_, count)| count > 0));
        Self { rows: drawn.0, counts: drawn.1 }
    }

    /// As many draws as there are rows, with replacement.
    pub fn bootstrap(rows: usize, seed: Seed) -> Self {
        let mut rng = seed.rng();
        let mut counts = vec![0; rows];
        (0..rows).for_each(|_| counts[rng.random_range(0..rows)] += 1);
        Self::from_counts(&counts)
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// Count times weight for each of `rows`, given the weight of every row.
    pub fn weights(&self, of_every_row: &[f64]) -> Vec<f64> {
        self.rows.iter().zip(&self.counts).map(|(&row, &count)| f64::from(count) * of_every_row[row]).collect()
    }
}
