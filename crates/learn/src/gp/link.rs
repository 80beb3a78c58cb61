//! Bends the target, so that effects which multiply become effects which add.

use jominy_base::statistics::{deviation, mean, range};
use serde::{Deserialize, Serialize};

/// From the process's own scale to the target's. With f = centre + scale · latent, and h = f held within 0..1:
///
///   target = low + width · ((e^(bend·h) − 1) / (e^bend − 1) + (f − h) · slope)
///
/// The slope beyond either end is the curve's own there, but at most 2. A bend of 0 makes the link a straight line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub bend: f64,
    pub low: f64,
    pub width: f64,
    pub centre: f64,
    pub scale: f64,
}

/// Takes 0..1 to 0..1: a straight line at a bend of 0, and ever more like a logarithm above it.
pub(super) fn bent(bend: f64, share: f64) -> f64 {
    if bend == 0.0 { share } else { (bend.exp_m1() * share).ln_1p() / bend }
}

pub(super) fn unbent(bend: f64, value: f64) -> f64 {
    if bend == 0.0 { value } else { (bend * value).exp_m1() / bend.exp_m1() }
}

impl Link {
    pub(super) const IDENTITY: Self = Self { bend: 0.0, low: 0.0, width: 1.0, centre: 0.0, scale: 1.0 };

    /// The link that gives these targets latent values of mean 0 and deviation 1.
    pub(super) fn learn(targets: &[f64], bend: f64) -> Self {
        let (low, high) = range(targets.iter().copied());
        if high - low < 1e-9 {
            return Self { low, ..Self::IDENTITY };
        }
        let unscaled = Self { bend, low, width: high - low, ..Self::IDENTITY };
        let values = unscaled.latent(targets);
        Self { centre: mean(&values), scale: deviation(&values), ..unscaled }
    }

    /// Of targets within the range that the link was learnt on.
    pub(super) fn latent(&self, targets: &[f64]) -> Vec<f64> {
        targets.iter().map(|y| (bent(self.bend, (y - self.low) / self.width) - self.centre) / self.scale).collect()
    }

    pub fn target(&self, latent: f64) -> f64 {
        let value = self.centre + self.scale * latent;
        let held = value.clamp(0.0, 1.0);
        self.low + self.width * (unbent(self.bend, held) + (value - held) * self.curve_slope(held).min(2.0))
    }

    /// The target's change for a unit of the latent value.
    pub fn slope(&self, latent: f64) -> f64 {
        self.width * self.scale * self.curve_slope((self.centre + self.scale * latent).clamp(0.0, 1.0))
    }

    /// Σ ln `slope`, by which the likelihood of the latent values overstates that of the targets.
    pub(super) fn log_stretch(&self, latent: &[f64]) -> f64 {
        let at_zero = (self.width * self.scale * self.curve_slope(0.0)).ln();
        latent.iter().map(|latent| at_zero + self.bend * (self.centre + self.scale * latent)).sum()
    }

    fn curve_slope(&self, value: f64) -> f64 {
        if self.bend == 0.0 { 1.0 } else { self.bend * (self.bend * value).exp() / self.bend.exp_m1() }
    }
}
