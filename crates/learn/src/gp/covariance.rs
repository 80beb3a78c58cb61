//! How alike the process expects two experiments to turn out.

use jominy_base::Matrix;
use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use crate::vector::{LANES, exp};

pub(super) type Lanes = [f64; LANES];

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

/// Warped rows, laid out so that one vector holds one input of eight rows.
#[derive(Clone, Debug, Default)]
pub(super) struct Packed {
    pub inputs: usize,
    pub blocks: usize,
    pub values: Vec<Lanes>,
}

impl Packed {
    pub fn new(points: &Matrix) -> Self {
        let inputs = points.cols();
        let blocks = points.rows().div_ceil(LANES);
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
    pub(super) fn at(self, squared: &Lanes) -> (Lanes, Lanes) {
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
        (values, slopes)
    }
}

impl Covariance {
    pub fn variance(&self, point: &[f64]) -> f64 {
        let trends: f64 = self.slopes.iter().zip(point).map(|(slope, a)| slope * a * a).sum();
        self.constant + self.signal + self.roughness + trends
    }

    /// Between `point` and one block: r², the rough term's exponent, and the terms that are sums over the inputs.
    #[inline(always)]
    pub(super) fn sums(&self, point: &[f64], block: &[Lanes]) -> [Lanes; 3] {
        let inputs = point.len();
        let rates = &self.rates[..inputs];
        let rough_rates = &self.rough_rates[..inputs];
        let additive = &self.additive[..inputs];
        let slopes = &self.slopes[..inputs];
        let mut squared = [0.0; LANES];
        let mut apart = [0.0; LANES];
        let mut rest = [self.constant; LANES];
        for (input, (a, b)) in point.iter().zip(block).enumerate() {
            for lane in 0..LANES {
                let gap = (a - b[lane]).abs();
                squared[lane] += (gap * rates[input]).powi(2);
                apart[lane] += gap * rough_rates[input];
                rest[lane] += slopes[input] * a * b[lane] - gap * additive[input];
            }
        }
        [squared, apart, rest]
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
        let [squared, apart, mut sum] = covariance.sums(point, others.block(block));
        let (smooth, _) = covariance.shape.at(&squared);
        for lane in 0..LANES {
            sum[lane] += covariance.signal * smooth[lane];
        }
        if covariance.roughness > 0.0 {
            for lane in 0..LANES {
                sum[lane] += covariance.roughness * exp(-apart[lane]);
            }
        }
        *out = sum;
    }
}
