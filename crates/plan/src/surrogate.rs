//! What planning needs of a model, and what is wanted of the property that it predicts.

use jominy_base::{Expr, Matrix};

use crate::normal::{cdf, density, log_between};

/// A normal belief about a property at one row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Belief {
    pub mean: f64,
    /// The doubt about the mean, which experiments can remove.
    pub sd: f64,
    /// The scatter of one measurement about the true value, which they cannot.
    pub noise: f64,
}

/// One property as a function of lab rows.
pub trait Surrogate: Sync {
    fn believe(&self, rows: &Matrix) -> Vec<Belief>;

    /// How the doubt at each of `rows` correlates with the doubt at each of `others`, so how much measuring one tells
    /// of the other. None for a property that is known exactly.
    fn correlation(&self, rows: &Matrix, others: &Matrix) -> Option<Matrix>;
}

/// A computed property, such as cost.
impl Surrogate for Expr {
    fn believe(&self, rows: &Matrix) -> Vec<Belief> {
        rows.iter_rows().map(|row| Belief { mean: self.eval(row), sd: 0.0, noise: 0.0 }).collect()
    }

    fn correlation(&self, _: &Matrix, _: &Matrix) -> Option<Matrix> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sense {
    Maximize,
    Minimize,
    Aim(f64),
}

impl Sense {
    /// Turns a value so that higher is better.
    pub fn merit(self, value: f64) -> f64 {
        match self {
            Self::Maximize => value,
            Self::Minimize => -value,
            Self::Aim(aim) => -(value - aim).abs(),
        }
    }

    /// None where there is no value.
    pub fn best(self, values: impl Iterator<Item = f64>) -> Option<f64> {
        values.max_by(|&a, &b| self.merit(a).total_cmp(&self.merit(b)))
    }

    /// The belief about [`Self::merit`]. The miss from an aim is a folded normal, taken here by its two moments.
    pub fn merit_of(self, belief: Belief) -> Belief {
        match self {
            Self::Aim(aim) if belief.sd > 0.0 => {
                let z = (belief.mean - aim).abs() / belief.sd;
                let excess = 2.0 * (density(z) - z * cdf(-z));
                let variance = 1.0 - excess * (2.0 * z + excess);
                Belief { mean: -belief.sd * (z + excess), sd: belief.sd * variance.sqrt(), ..belief }
            }
            _ => Belief { mean: self.merit(belief.mean), ..belief },
        }
    }
}

impl Belief {
    /// The standard deviation of a new measurement.
    pub fn total_sd(self) -> f64 {
        self.sd.hypot(self.noise)
    }

    /// ln of the chance that a new measurement lies from `low` to `high`; either may be infinite.
    pub fn log_chance_within(self, low: f64, high: f64) -> f64 {
        match self.total_sd() {
            0.0 => f64::from((low..=high).contains(&self.mean)).ln(),
            sd => log_between((low - self.mean) / sd, (high - self.mean) / sd),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_miss_from_an_aim_is_half_normal_on_it_and_plain_far_from_it() {
        let at = |mean| Sense::Aim(10.0).merit_of(Belief { mean, sd: 2.0, noise: 0.0 });
        assert!((at(10.0).mean + 1.5958).abs() < 1e-4 && (at(10.0).sd - 1.2056).abs() < 1e-4);
        assert!((at(-30.0).mean + 40.0).abs() < 1e-9 && (at(-30.0).sd - 2.0).abs() < 1e-9);
    }
}
