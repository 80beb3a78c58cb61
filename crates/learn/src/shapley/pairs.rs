//! Which pairs of rows are played, and each row's values from their results.
//!
//! The values are those whose differences best match the pairs' shares, by least squares. Over every pair that is the
//! definition's mean. Over a sample it is still exact for an additive model, and still adds up to the predictions,
//! because each pair's shares add up to the gap between its two.

use jominy_base::statistics::root_mean_square;
use jominy_base::{Matrix, Seed};
use rand::seq::{SliceRandom, index};
use rayon::prelude::*;

use crate::vector::{add_scaled, dot};

const MOST_ITERATIONS: usize = 1000;

pub(super) fn every(rows: usize) -> Vec<[usize; 2]> {
    (0..rows).flat_map(|row| (row + 1..rows).map(move |other| [row, other])).collect()
}

/// Pairs in which each row comes twice a round, and all are linked.
pub(super) fn some(rows: usize, rounds: usize, seed: Seed) -> Vec<[usize; 2]> {
    let possible = (rows - 1) / 2;
    if rounds >= possible {
        return every(rows).repeat((rounds / possible.max(1)).max(1));
    }
    let mut rng = seed.rng();
    let mut ring = (0..rows).collect::<Vec<_>>();
    // A few strides along one ring would leave most rows far apart, and errors would add up along the way.
    if rounds * rounds < rows {
        let round = |_| {
            ring.shuffle(&mut rng);
            Vec::from_iter((0..rows).map(|at| [ring[at], ring[(at + 1) % rows]]))
        };
        return (0..rounds).flat_map(round).collect();
    }
    ring.shuffle(&mut rng);
    let strides = index::sample(&mut rng, possible - 1, rounds - 1).into_iter().map(|stride| stride + 2);
    let ring = &ring;
    strides.chain([1]).flat_map(|stride| (0..rows).map(move |at| [ring[at], ring[(at + stride) % rows]])).collect()
}

/// `shares` has a row for each pair. The values of each player have a mean of zero.
pub(super) fn balance(rows: usize, pairs: &[[usize; 2]], shares: &Matrix) -> Matrix {
    let player = |player| solve(pairs, net(rows, pairs, shares.column(player)));
    let columns: Vec<Vec<f64>> = (0..shares.cols()).into_par_iter().map(player).collect();
    Matrix::from_rows(rows, columns).transposed()
}

/// From what the values leave unmatched of the shares. Where each row meets m others at random, that is (m − 2) / m of
/// a share's variance, and a value has (m − 1) / (m (m − 2)) of it.
pub(super) fn errors(values: &Matrix, pairs: &[[usize; 2]], shares: &Matrix) -> Vec<f64> {
    let meetings = (2.0 * pairs.len() as f64 / values.rows() as f64).max(3.0);
    let error = |player| {
        let misses = pairs.iter().zip(shares.column(player));
        root_mean_square(misses.map(|(&[a, b], share)| share - values[(a, player)] + values[(b, player)]))
    };
    (0..values.cols()).map(|player| error(player) * (meetings - 1.0).sqrt() / (meetings - 2.0)).collect()
}

/// What each row wins over its pairs, less what it loses.
fn net(rows: usize, pairs: &[[usize; 2]], shares: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut net = vec![0.0; rows];
    for (&[row, background], share) in pairs.iter().zip(shares) {
        net[row] += share;
        net[background] -= share;
    }
    net
}

/// Conjugate gradients on the Laplacian of the pairs.
fn solve(pairs: &[[usize; 2]], mut residual: Vec<f64>) -> Vec<f64> {
    // In units of its own size, so that the squares of huge and tiny magnitudes stay in range.
    let unit = root_mean_square(residual.iter().copied()).max(f64::MIN_POSITIVE);
    residual.iter_mut().for_each(|rest| *rest /= unit);
    let mut values = vec![0.0; residual.len()];
    let mut direction = residual.clone();
    let mut squared = dot(&residual, &residual);
    let enough = 1e-26 * squared;
    for _ in 0..MOST_ITERATIONS {
        let change = net(values.len(), pairs, pairs.iter().map(|&[a, b]| direction[a] - direction[b]));
        let curvature = dot(&direction, &change);
        if squared <= enough || curvature <= 1e-12 * dot(&direction, &direction) {
            break;
        }
        add_scaled(&mut values, squared / curvature, &direction);
        add_scaled(&mut residual, -squared / curvature, &change);
        let before = std::mem::replace(&mut squared, dot(&residual, &residual));
        direction.iter_mut().zip(&residual).for_each(|(step, rest)| *step = rest + squared / before * *step);
    }
    values.iter().map(|value| value * unit).collect()
}
