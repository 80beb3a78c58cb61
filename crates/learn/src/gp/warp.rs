//! Bends one input, so that a step among its small values can count for more than a step among its large ones.

use serde::{Deserialize, Serialize};

/// What a warped input spans over the training rows: about that of a standardised, evenly spread one.
pub(super) const SPAN: f64 = 3.5;

/// With u = (x − low) / width, held within 0..1:
///
///   warped = scale · (ln(1 + (e^bend − 1) u) / bend + overshoot − centre)
///
/// A bend of 0 is a straight line and a large one a logarithm. The overshoot is how far u was beyond 0..1, up to
/// `margin`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warp {
    /// The column of the model's input that this reads.
    pub column: usize,
    pub low: f64,
    pub width: f64,
    pub bend: f64,
    pub margin: f64,
    pub centre: f64,
    pub scale: f64,
}

impl Warp {
    /// Below this size a bend counts as 0.
    pub const STRAIGHT: f64 = 1e-6;

    pub(super) fn identity(column: usize) -> Self {
        Self { column, low: 0.0, width: 1.0, bend: 0.0, margin: 1e100, centre: 0.0, scale: 1.0 }
    }

    pub fn apply(&self, x: f64) -> f64 {
        let u = (x - self.low) / self.width;
        let held = u.clamp(0.0, 1.0);
        self.scale * (self.curve(held) + (u - held).clamp(-self.margin, self.margin) - self.centre)
    }

    fn curve(&self, u: f64) -> f64 {
        if self.bend.abs() < Self::STRAIGHT { u } else { (self.bend.exp_m1() * u).ln_1p() / self.bend }
    }
}
