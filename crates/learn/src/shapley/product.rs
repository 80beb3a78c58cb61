//! Exact values for a weighted sum of Gaussian kernels, each of which is a product over the players.
//!
//! With aⱼ the row's factor for player j and bⱼ the background's, Owen's (1972) integral gives
//!
//!   φᵢ = (aᵢ − bᵢ) ∫₀¹ Πⱼ≠ᵢ (bⱼ + t (aⱼ − bⱼ)) dt
//!
//! The integrand is a polynomial, so Gauss-Legendre quadrature on half as many nodes as players is exact.

use std::f64::consts::PI;

use jominy_base::{Cancelled, Matrix, Progress};
use multiversion::multiversion;
use rayon::prelude::*;

use super::structure::{Owners, sum_in_order};
use crate::lanes::{Lanes, block_by_block};
use crate::vector::{LANES, exp};

/// Σₛ weightsₛ exp(−Σⱼ ratesⱼ (xⱼ − centresₛⱼ)²)
pub(super) struct Gaussians<'a> {
    pub centres: &'a Matrix,
    pub weights: Vec<f64>,
    pub rates: Vec<f64>,
}

impl Gaussians<'_> {
    /// Roughly the nanoseconds that [`Self::shapley`] takes.
    pub fn work(&self, rows: usize, players: usize) -> f64 {
        (rows as f64).powi(2) / 2.0 * (self.weights.len().div_ceil(LANES) * players * players.div_ceil(2)) as f64
    }

    pub fn shapley(&self, x: &Matrix, owners: &Owners, progress: &Progress) -> Result<Matrix, Cancelled> {
        let nodes = gauss_legendre(owners.players.div_ceil(2));
        let blocks = self.weights.len().div_ceil(LANES);
        let stage = progress.stage("explaining", blocks);
        sum_in_order((0..blocks).into_par_iter(), x.rows(), owners.players, |block, values| {
            let weights = Lanes::from_fn(|lane| self.weights.get(block * LANES + lane).copied().unwrap_or(0.0));
            let sums = over_pairs(&self.factors(block, x, owners), owners.players, &nodes);
            for (value, sum) in values.values_mut().iter_mut().zip(sums) {
                *value += (sum * weights).0.iter().sum::<f64>() / x.rows() as f64;
            }
            stage.step()
        })
    }

    /// For each row and player, its factor in one block of kernels.
    fn factors(&self, block: usize, x: &Matrix, owners: &Owners) -> Vec<Lanes> {
        let mut factors = vec![Lanes::splat(0.0); x.rows() * owners.players];
        for (column, (&player, &rate)) in owners.of_column.iter().zip(&self.rates).enumerate() {
            let centre = |lane: usize| self.centres[((block * LANES + lane).min(self.centres.rows() - 1), column)];
            let centres = Lanes::from_fn(centre);
            for (row, value) in x.column(column).enumerate() {
                let gap = centres - Lanes::splat(value);
                let exponent = &mut factors[row * owners.players + player];
                *exponent = *exponent - Lanes::splat(rate) * gap * gap;
            }
        }
        // Smaller factors count for nothing, and their products would be slow subnormal numbers.
        factors.into_iter().map(|exponent| Lanes::from_fn(|lane| exp(exponent.0[lane].max(-60.0)))).collect()
    }
}

/// For each row and player, the sum of φ over every background.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn over_pairs(factors: &[Lanes], players: usize, nodes: &[(f64, f64)]) -> Vec<Lanes> {
    let zero = Lanes::splat(0.0);
    let mut sums = vec![zero; factors.len()];
    let mut running = vec![zero; nodes.len()];
    // For each player and node, the product over the players before it.
    let mut before = vec![zero; players * nodes.len()];
    for (row, ours) in factors.chunks_exact(players).enumerate() {
        for (other, theirs) in factors.chunks_exact(players).enumerate().take(row) {
            running.iter_mut().zip(nodes).for_each(|(product, &(_, weight))| *product = Lanes::splat(weight));
            for ((&a, &b), before) in ours.iter().zip(theirs).zip(before.chunks_exact_mut(nodes.len())) {
                for ((product, before), &(t, _)) in running.iter_mut().zip(before).zip(nodes) {
                    block_by_block();
                    *before = *product;
                    *product = *product * (b + Lanes::splat(t) * (a - b));
                }
            }
            running.fill(Lanes::splat(1.0));
            for player in (0..players).rev() {
                let b = theirs[player];
                let gap = ours[player] - theirs[player];
                let mut integral = zero;
                for ((after, &before), &(t, _)) in running.iter_mut().zip(&before[player * nodes.len()..]).zip(nodes) {
                    block_by_block();
                    integral = integral + before * *after;
                    *after = *after * (b + Lanes::splat(t) * gap);
                }
                sums[row * players + player] = sums[row * players + player] + gap * integral;
                sums[other * players + player] = sums[other * players + player] - gap * integral;
            }
        }
    }
    sums
}

/// Nodes and weights on 0..1, by Newton's method on the Legendre polynomial.
fn gauss_legendre(count: usize) -> Vec<(f64, f64)> {
    let order = count as f64;
    let legendre = |x: f64| {
        let next = |(value, last): (f64, f64), k: f64| (((2.0 * k - 1.0) * x * value - (k - 1.0) * last) / k, value);
        let (value, last) = (1..=count).map(|k| k as f64).fold((1.0, 0.0), next);
        (value, order * (x * value - last) / (x * x - 1.0))
    };
    let node = |at: usize| {
        let guess = (PI * (at as f64 + 0.75) / (order + 0.5)).cos();
        let x = (0..8).fold(guess, |x, _| x - legendre(x).0 / legendre(x).1);
        ((1.0 + x) / 2.0, 1.0 / ((1.0 - x * x) * legendre(x).1.powi(2)))
    };
    (0..count).map(node).collect()
}
