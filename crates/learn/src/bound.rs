//! A result that is known only to lie beyond a limit, and what a normal belief then expects of it.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use serde::{Deserialize, Serialize};
use statrs::function::erf::{erfc, erfc_inv};

/// A limit further out than this many deviations counts as this far, so that its tail's chance stays a normal number.
const FURTHEST: f64 = 8.0;

/// On which side of a number the truth lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bound {
    Above,
    Below,
}

/// A normal distribution, cut off at a limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tail {
    limit: f64,
    /// The deviation, negative where the tail runs downward.
    step: f64,
    /// How many steps the limit lies beyond the mean.
    z: f64,
}

impl Bound {
    pub fn sign(self) -> char {
        match self {
            Self::Above => '>',
            Self::Below => '<',
        }
    }

    /// How far a value lies past the limit, on the side of the truth.
    pub fn excess(self, value: f64, limit: f64) -> f64 {
        if self == Self::Above { value - limit } else { limit - value }
    }

    pub(crate) fn tail(self, limit: f64, mean: f64, sd: f64) -> Tail {
        let sd = sd.max(1e-300);
        Tail { limit, step: self.excess(sd, 0.0), z: (-self.excess(mean, limit) / sd).min(FURTHEST) }
    }
}

impl Tail {
    fn chance(self) -> f64 {
        0.5 * erfc(self.z * FRAC_1_SQRT_2)
    }

    /// The inverse Mills ratio.
    fn hazard(self) -> f64 {
        (-0.5 * self.z * self.z).exp() / TAU.sqrt() / self.chance()
    }

    pub fn mean(self) -> f64 {
        self.limit + self.step * (self.hazard() - self.z)
    }

    /// How far past the limit a value lies on average, counting nothing for one short of it.
    pub fn expected_excess(self) -> f64 {
        self.chance() * self.step.abs() * (self.hazard() - self.z)
    }

    /// The share of the variance that the cut takes away.
    pub fn narrowing(self) -> f64 {
        self.hazard() * (self.hazard() - self.z)
    }

    /// The value that this share of the tail lies beyond.
    pub fn quantile(self, share: f64) -> f64 {
        self.limit + self.step * (erfc_inv(2.0 * share * self.chance()) / FRAC_1_SQRT_2 - self.z)
    }
}

#[cfg(test)]
mod tests {
    use jominy_base::statistics::{deviation, mean};

    use super::*;

    #[test]
    fn a_tails_moments_are_those_of_its_quantiles() {
        for (bound, limit) in [(Bound::Above, 11.0), (Bound::Above, 2.0), (Bound::Below, 3.0), (Bound::Below, -90.0)] {
            let tail = bound.tail(limit, 10.0, 2.0);
            let values: Vec<f64> = (0..20_000).map(|at| tail.quantile((f64::from(at) + 0.5) / 20_000.0)).collect();
            assert!(values.iter().all(|&value| bound.excess(value, limit) > 0.0));
            assert!((mean(&values) - tail.mean()).abs() < 1e-3, "{tail:?}");
            assert!((deviation(&values).powi(2) / 4.0 - (1.0 - tail.narrowing())).abs() < 1e-3, "{tail:?}");
        }
        assert!((Bound::Above.tail(0.0, 0.0, 1.0).mean() - (4.0 / TAU).sqrt()).abs() < 1e-9);
    }
}
