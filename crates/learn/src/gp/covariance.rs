//! How alike the process expects two experiments to turn out.

use serde::{Deserialize, Serialize};

use crate::lanes::Lanes;
use crate::vector::{LANES, exp};

/// How the smooth term falls with the gaps gⱼ = rateⱼ (aⱼ − bⱼ), where r² = Σ gⱼ².
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// exp(−r²/2)
    Rbf,
    /// Matérn 5/2: (1 + s + s²/3) exp(−s), with s = √5 r.
    Matern,
}

/// Over warped inputs, with gaps dⱼ = |aⱼ − bⱼ|:
///
///   k(a, b) = constant + signal · shape + roughness · exp(−Σ rough_ratesⱼ dⱼ) − Σ additiveⱼ dⱼ + Σ slopesⱼ aⱼ bⱼ
///
/// The terms stand for a smooth surface, a jagged one, a random walk along each input alone, and straight trends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Covariance {
    pub constant: f64,
    pub signal: f64,
    pub shape: Shape,
    /// One over each input's length scale.
    pub rates: Vec<f64>,
    pub roughness: f64,
    pub rough_rates: Vec<f64>,
    pub additive: Vec<f64>,
    pub slopes: Vec<f64>,
}

impl Shape {
    /// The correlation, and twice its derivative by r².
    #[inline(always)]
    pub(super) fn at(self, Lanes(squared): Lanes) -> (Lanes, Lanes) {
        let mut values = [0.0; LANES];
        let mut slopes = [0.0; LANES];
        if self == Self::Rbf {
            for lane in 0..LANES {
                values[lane] = exp(-0.5 * squared[lane]);
                slopes[lane] = -values[lane];
            }
        } else {
            for lane in 0..LANES {
                let s = (5.0 * squared[lane]).sqrt();
                let decay = exp(-s);
                values[lane] = (1.0 + s + 5.0 / 3.0 * squared[lane]) * decay;
                slopes[lane] = -5.0 / 3.0 * (1.0 + s) * decay;
            }
        }
        (Lanes(values), Lanes(slopes))
    }
}

impl Covariance {
    pub fn variance(&self, point: &[f64]) -> f64 {
        let trends: f64 = self.slopes.iter().zip(point).map(|(slope, a)| slope * a * a).sum();
        self.constant + self.signal + self.roughness + trends
    }

    /// Whether any term follows the gaps themselves, and not their squares.
    pub(super) fn is_jagged(&self) -> bool {
        self.roughness > 0.0 || self.additive.iter().any(|&walk| walk > 0.0)
    }
}
