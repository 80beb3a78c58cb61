//! The standard error of each measurement, from repeated readings of one specimen.
//!
//! A variance from a few readings is itself noisy, so each is drawn toward the pooled one:
//!
//!   s̃² = (ν s² + ν₀ s²_pooled) / (ν + ν₀)
//!
//! Pooling is learning, so rows keep their raw readings, and each fold pools those of its own training rows.

use serde::{Deserialize, Serialize};

/// ν₀: the pooled variance counts as this many degrees of freedom.
const PRIOR: f64 = 4.0;
/// A `±` does not say how many readings stand behind it. Five is usual.
const STATED: f64 = 4.0;
/// Fewer degrees of freedom than this tell nothing.
const FEWEST: f64 = 3.0;

/// What one row tells of the scatter behind its value. Ledgers and model files store these fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Readings {
    squares: f64,
    freedom: f64,
    /// How many readings the value is the mean of.
    count: f64,
}

impl Readings {
    /// For hashing.
    pub fn to_bits(self) -> [u64; 3] {
        [self.squares, self.freedom, self.count].map(f64::to_bits)
    }

    /// The mean, which is NaN for no values, and the scatter about it.
    pub fn of(values: impl Iterator<Item = f64> + Clone) -> (f64, Self) {
        let count = values.clone().count() as f64;
        let mean = values.clone().sum::<f64>() / count;
        let squares = values.map(|value| (value - mean).powi(2)).sum();
        (mean, Self { squares, freedom: (count - 1.0).max(0.0), count })
    }

    /// A stated error is taken as the value's own.
    pub fn stated(error: f64) -> Self {
        Self { squares: STATED * error * error, freedom: STATED, count: 1.0 }
    }

    /// As if each reading were divided by this.
    pub fn divided(self, by: f64) -> Self {
        Self { squares: self.squares / (by * by), ..self }
    }

    /// The error that was stated, as in `95.3 ± 2.1`.
    pub fn stated_error(self) -> Option<f64> {
        (self.has_scatter() && !self.is_mean()).then(|| (self.squares / self.freedom).sqrt())
    }

    pub fn has_scatter(self) -> bool {
        self.freedom > 0.0
    }

    pub fn is_mean(self) -> bool {
        self.count > 1.0
    }

    /// How many readings there are, and their sum of squares about their mean. A lone value is one reading.
    pub fn count_and_squares(self) -> (f64, f64) {
        if self.is_mean() { (self.count, self.squares) } else { (1.0, 0.0) }
    }

    /// The variance of one reading. None where these tell too little of it.
    pub fn pooled(all: &[Self]) -> Option<f64> {
        let (squares, freedom) =
            all.iter().fold((0.0, 0.0), |(squares, freedom), one| (squares + one.squares, freedom + one.freedom));
        (freedom >= FEWEST && squares > 0.0).then(|| squares / freedom)
    }

    /// The standard error of the row's value.
    pub fn error(self, pooled: f64) -> f64 {
        ((self.squares + PRIOR * pooled) / (self.freedom + PRIOR) / self.count.max(1.0)).sqrt()
    }

    /// Each row's standard error. None unless a quarter of the rows have scatter: a few say too little of the rest.
    pub fn errors(all: &[Self]) -> Option<Vec<f64>> {
        let pooled = Self::pooled(all)?;
        let are_enough = 4 * all.iter().filter(|own| own.has_scatter()).count() >= all.len();
        are_enough.then(|| all.iter().map(|own| own.error(pooled)).collect())
    }
}
