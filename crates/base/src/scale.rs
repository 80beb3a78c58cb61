//! The scale on which a quantity varies: in equal steps, or in equal ratios.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    #[default]
    Linear,
    Log,
    /// Equal ratios above `knee` and equal steps below it, for a quantity that can be zero, such as an ageing time.
    LogWithZero {
        knee: f64,
    },
}

impl Scale {
    /// From the user's unit to where equal steps matter equally.
    pub fn apply(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            // Zero and all below it lie under every value, as a lower limit there does.
            Self::Log if value <= 0.0 => f64::NEG_INFINITY,
            Self::Log => value.ln(),
            Self::LogWithZero { knee } => (value / knee).asinh(),
        }
    }

    pub fn undo(self, scaled: f64) -> f64 {
        match self {
            Self::Linear => scaled,
            Self::Log => scaled.exp(),
            Self::LogWithZero { knee } => knee * scaled.sinh(),
        }
    }

    /// What one step on the scale is worth in the user's unit, at this value of the user's.
    pub fn slope(self, value: f64) -> f64 {
        match self {
            Self::Linear => 1.0,
            Self::Log => value,
            Self::LogWithZero { knee } => value.hypot(knee),
        }
    }

    pub fn is_log(self) -> bool {
        self != Self::Linear
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doublings_are_equal_steps_and_zero_has_a_place() {
        let with_zero = Scale::LogWithZero { knee: 0.01 };
        for scale in [Scale::Log, with_zero] {
            let [short, middle, long] = [2.0, 4.0, 8.0].map(|hours| scale.apply(hours));
            assert!((long - middle - (middle - short)).abs() < 1e-4, "{scale:?}");
            assert!((scale.undo(long) - 8.0).abs() < 1e-12, "{scale:?}");
            assert!(((scale.undo(long + 1e-6) - 8.0) / 1e-6 - scale.slope(8.0)).abs() < 1e-4, "{scale:?}");
        }
        assert_eq!(with_zero.apply(0.0), 0.0);
    }
}
