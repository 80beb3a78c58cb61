//! How alike the process expects two experiments to turn out.

use jominy_base::Matrix;
use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use crate::vector::{LANES, exp};

pub(super) type Lanes = [f64; LANES];

/// How the joint term falls with the gaps gⱼ = rateⱼ (aⱼ − bⱼ), where r² = Σ gⱼ².
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    /// exp(−r²/2)
    Rbf,
    /// Matérn 5/2: (1 + s + s²/3) exp(−s), with s = √5 r.
    Matern,
}

/// k(a, b) = constant + signal · shape(a, b) + Σⱼ slopesⱼ aⱼ bⱼ, over warped inputs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Covariance {
    pub constant: f64,
    pub signal: f64,
    pub shape: Shape,
    /// One over each input's length scale.
    pub rates: Vec<f64>,
    pub slopes: Vec<f64>,
}

/// Warped rows, laid out so that one vector holds one input of eight rows.
#[derive(Clone, Debug, Default)]
pub(super) struct Packed {
    pub inputs: usize,
    pub blocks: usize,
    pub values: Vec<Lanes>,
}

impl Packed {
    pub fn new(points: &Matrix) -> Self {
        let (inputs, blocks) = (points.cols(), points.rows().div_ceil(LANES));
        let mut values = vec![[0.0; LANES]; inputs * blocks];
        for (row, point) in points.iter_rows().enumerate() {
            for (input, &value) in point.iter().enumerate() {
                values[row / LANES * inputs + input][row % LANES] = value;
            }
        }
        Self { inputs, blocks, values }
    }

    #[inline(always)]
    pub fn block(&self, block: usize) -> &[Lanes] {
        &self.values[block * self.inputs..][..self.inputs]
    }
}

impl Shape {
    /// The correlation, and twice its derivative by r².
    #[inline(always)]
    pub(super) fn at(self, squared: f64) -> (f64, f64) {
        match self {
            Self::Rbf => {
                let value = exp(-0.5 * squared);
                (value, -value)
            }
            Self::Matern => {
                let s = (5.0 * squared).sqrt();
                let decay = exp(-s);
                ((1.0 + s + s * s / 3.0) * decay, -5.0 / 3.0 * (1.0 + s) * decay)
            }
        }
    }
}

impl Covariance {
    pub fn variance(&self, point: &[f64]) -> f64 {
        self.constant + self.signal + self.slopes.iter().zip(point).map(|(slope, a)| slope * a * a).sum::<f64>()
    }

    /// The covariance of `point` with the first `out.len()` blocks of `others`.
    pub(super) fn fill(&self, point: &[f64], others: &Packed, out: &mut [Lanes]) {
        fill(self, point, others, out);
    }

    /// A row for each of `points`, padded to whole blocks.
    pub(super) fn between(&self, points: &Matrix, others: &Packed) -> Matrix {
        let mut out = Matrix::zeros(points.rows(), others.blocks * LANES);
        for (row, point) in points.iter_rows().enumerate() {
            self.fill(point, others, out.row_mut(row).as_chunks_mut().0);
        }
        out
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn fill(covariance: &Covariance, point: &[f64], others: &Packed, out: &mut [Lanes]) {
    for (block, out) in out.iter_mut().enumerate() {
        let (mut squared, mut linear) = ([0.0; LANES], [covariance.constant; LANES]);
        for (((b, a), rate), slope) in
            others.block(block).iter().zip(point).zip(&covariance.rates).zip(&covariance.slopes)
        {
            for lane in 0..LANES {
                let gap = (a - b[lane]) * rate;
                squared[lane] += gap * gap;
                linear[lane] += slope * a * b[lane];
            }
        }
        for lane in 0..LANES {
            out[lane] = linear[lane] + covariance.signal * covariance.shape.at(squared[lane]).0;
        }
    }
}
