//! Kernels, the matrix of one over training rows, and a model that is a weighted sum of one.

use std::sync::OnceLock;

use jominy_base::Matrix;
use jominy_base::statistics::mean;
use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use crate::algebra::{product, view};
use crate::lanes::{Lanes, Padded, block_by_block};
use crate::vector::{LANES, dot, exp};
use crate::{Estimate, Prepared};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kernel {
    /// exp(−gamma |a − b|²)
    Rbf { gamma: f64 },
    /// (gamma a·b + 1)^degree
    Polynomial { gamma: f64, degree: u32 },
    /// a·b
    Linear,
}

/// `offset + Σ coefficients[i] · kernel(x, vectors[i])`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expansion {
    pub kernel: Kernel,
    /// The support vectors, one a row.
    pub vectors: Matrix,
    pub coefficients: Vec<f64>,
    pub offset: f64,
    /// For a bag, R such that RᵀR is the covariance of its members' coefficients, the offset last.
    pub scatter: Option<Matrix>,
}

/// Points stored so that one instruction reads the same coordinate of several.
pub(crate) struct Points {
    count: usize,
    dimensions: usize,
    blocks: Vec<Lanes>,
}

/// The kernel between every two training rows. A row is computed when first asked for.
pub(crate) struct Gram<'a> {
    pub kernel: Kernel,
    pub x: &'a Matrix,
    distances: Option<&'a [Padded]>,
    points: OnceLock<Points>,
    rows: Vec<OnceLock<Padded>>,
}

impl Kernel {
    /// The plain definition, for one pair.
    pub fn between(self, a: &[f64], b: &[f64]) -> f64 {
        match self {
            Self::Rbf { gamma } => exp(-gamma * a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>()),
            Self::Polynomial { gamma, degree } => (gamma * dot(a, b) + 1.0).powi(degree as i32),
            Self::Linear => dot(a, b),
        }
    }

    fn row(self, points: &Points, point: &[f64], out: &mut Padded) {
        measure(points, point, matches!(self, Self::Rbf { .. }), &mut out.0);
        shape(self, &mut out.0);
    }
}

impl Points {
    pub fn new(x: &Matrix) -> Self {
        let block = |at: usize| {
            let first = at / x.cols() * LANES;
            let col = at % x.cols();
            Lanes::from_fn(|lane| if first + lane < x.rows() { x[(first + lane, col)] } else { 0.0 })
        };
        let blocks = (0..x.rows().div_ceil(LANES) * x.cols()).map(block).collect();
        Self { count: x.rows(), dimensions: x.cols(), blocks }
    }

    pub fn squared_distances(&self, point: &[f64]) -> Padded {
        let mut distances = Padded::filled(self.count, 0.0);
        measure(self, point, true, &mut distances.0);
        distances
    }
}

/// Squared distances from `point`, or else dot products with it.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn measure(points: &Points, point: &[f64], distances: bool, out: &mut [Lanes]) {
    for (at, out) in out.iter_mut().enumerate() {
        let mut sum = Lanes::splat(0.0);
        for (&theirs, &ours) in points.blocks[at * points.dimensions..][..points.dimensions].iter().zip(point) {
            block_by_block();
            let gap = theirs - Lanes::splat(ours);
            sum = sum + if distances { gap * gap } else { theirs * Lanes::splat(ours) };
        }
        *out = sum;
    }
}

/// Turns what [`measure`] gave into kernel values.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn shape(kernel: Kernel, values: &mut [Lanes]) {
    match kernel {
        Kernel::Rbf { gamma } => {
            for block in values {
                block_by_block();
                // Products of anything smaller would be subnormal numbers, which are slow.
                *block = (Lanes::splat(-gamma) * *block).max(Lanes::splat(-100.0));
                for value in &mut block.0 {
                    *value = exp(*value);
                }
            }
        }
        Kernel::Polynomial { gamma, degree } => {
            for block in values {
                let base = Lanes::splat(gamma) * *block + Lanes::splat(1.0);
                *block = base;
                for _ in 1..degree {
                    *block = *block * base;
                }
            }
        }
        Kernel::Linear => {}
    }
}

impl<'a> Gram<'a> {
    /// For one of many kernels on the same rows, which then share their distances.
    pub fn new(kernel: Kernel, prepared: &'a Prepared) -> Self {
        let distances = matches!(kernel, Kernel::Rbf { .. }).then(|| prepared.distances()).flatten();
        Self { distances, ..Self::of_rows(kernel, &prepared.x) }
    }

    pub fn of_rows(kernel: Kernel, x: &'a Matrix) -> Self {
        Self { kernel, x, distances: None, points: OnceLock::new(), rows: vec![OnceLock::new(); x.rows()] }
    }

    pub fn diagonal(&self) -> Padded {
        Padded::new(self.x.iter_rows().map(|row| self.kernel.between(row, row)))
    }

    #[inline(always)]
    pub fn row(&self, row: usize) -> &Padded {
        self.rows[row].get_or_init(|| self.compute(row))
    }

    fn compute(&self, row: usize) -> Padded {
        if let Some(distances) = self.distances {
            let mut values = distances[row].clone();
            shape(self.kernel, &mut values.0);
            return values;
        }
        let mut values = Padded::filled(self.x.rows(), 0.0);
        self.kernel.row(self.points.get_or_init(|| Points::new(self.x)), self.x.row(row), &mut values);
        values
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn weighted_sum(weights: &Padded, values: &Padded) -> f64 {
    let mut sums = Lanes::splat(0.0);
    for (&weights, &values) in weights.0.iter().zip(&values.0) {
        block_by_block();
        sums = sums + weights * values;
    }
    std::hint::black_box(sums).0.iter().sum()
}

impl Expansion {
    /// The mean of some members, each a coefficient for every row of `x` and then an offset.
    pub(crate) fn new(kernel: Kernel, x: &Matrix, members: &[Vec<f64>]) -> Self {
        let mut used: Vec<usize> = (0..x.rows()).filter(|&row| members.iter().any(|m| m[row] != 0.0)).collect();
        let vectors = x.select_rows(&used);
        used.push(x.rows());
        let mut terms = Matrix::from_fn(used.len(), members.len(), |term, member| members[member][used[term]]);
        let mut coefficients: Vec<f64> = terms.iter_rows().map(mean).collect();
        let scatter = (members.len() > 1).then(|| {
            let root = (members.len() as f64).sqrt();
            for (term, mean) in coefficients.iter().enumerate() {
                terms.row_mut(term).iter_mut().for_each(|value| *value = (*value - mean) / root);
            }
            crate::algebra::square_root_of_gram(terms.transposed())
        });
        let offset = coefficients.pop().unwrap_or(0.0);
        Self { kernel, vectors, coefficients, offset, scatter }
    }

    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        self.predict_and_see(x, |_| {})
    }

    /// The spread is that of a bag's members: |R k|.
    pub fn estimate(&self, x: &Matrix) -> Estimate {
        let Some(scatter) = &self.scatter else {
            return Estimate { mean: self.predict(x), spread: vec![0.0; x.rows()] };
        };
        let mut terms = Vec::with_capacity(x.rows() * scatter.cols());
        let mean = self.predict_and_see(x, |kernels| {
            terms.extend_from_slice(kernels);
            terms.push(1.0);
        });
        let deviations = product(view(&Matrix::new(x.rows(), scatter.cols(), terms)), view(scatter).transpose());
        Estimate { mean, spread: deviations.iter_rows().map(|row| dot(row, row).sqrt()).collect() }
    }

    fn predict_and_see(&self, x: &Matrix, mut see: impl FnMut(&[f64])) -> Vec<f64> {
        let points = Points::new(&self.vectors);
        let mut kernels = Padded::filled(self.vectors.rows(), 0.0);
        let coefficients = Padded::new(self.coefficients.iter().copied());
        let predict = |row| {
            self.kernel.row(&points, row, &mut kernels);
            see(&kernels.values()[..points.count]);
            self.offset + weighted_sum(&coefficients, &kernels)
        };
        x.iter_rows().map(predict).collect()
    }
}
