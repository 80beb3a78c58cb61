//! The derivatives of Σ weightsₐᵦ k(a, b) over a lower triangle, split as in [`super::pairs`] into terms of one row
//! alone and terms of both.

use jominy_base::Matrix;
use multiversion::multiversion;

use super::covariance::Covariance;
use super::pairs::{Packed, TILE, Terms, Tile, ZERO};
use crate::lanes::{Lanes, block_by_block};
use crate::vector::LANES;

/// Inputs whose heights and sums stay in the cache together.
const INPUTS_AT_ONCE: usize = 128;

/// `terms` were kept row by row. Each number is the derivative by the same number of the covariance, but 0 for the jagged
/// terms of one that has none.
pub(super) fn differentiate(
    covariance: &Covariance,
    points: &Matrix,
    packed: &Packed,
    mut terms: Vec<Terms>,
    weights: &Matrix,
) -> Covariance {
    let inputs = points.cols();
    let is_jagged = covariance.is_jagged();
    let (signal, margins) = weigh(&mut terms, weights);
    let [constant, _, roughness] = [0, 1, 2].map(|term| margins.iter().map(|sums| sums[term]).sum::<f64>() / 2.0);
    let mut alone = vec![[0.0; 3]; inputs];
    for (point, [plain, fall, rough]) in points.iter_rows().zip(margins) {
        for (input, height) in packed.heights_of(point, 0..inputs) {
            alone[input][0] += plain * height;
            alone[input][1] += fall * height * height;
            alone[input][2] += rough * height;
        }
    }
    let [products, overlaps] = of_both(points, packed, &terms, is_jagged);
    let by_rate = |at: usize| covariance.signal * covariance.rates[at] * (alone[at][1] - 2.0 * products[at][1].sum());
    let by_gap = |overlap: Lanes, alone: f64| if is_jagged { 2.0 * overlap.sum() - alone } else { 0.0 };
    let by_slope = |(at, origin): (usize, &f64)| products[at][0].sum() + origin * (alone[at][0] + origin * constant);
    Covariance {
        constant,
        signal,
        shape: covariance.shape,
        rates: (0..inputs).map(by_rate).collect(),
        roughness,
        rough_rates: (0..inputs).map(|at| covariance.roughness * by_gap(overlaps[at][1], alone[at][2])).collect(),
        additive: (0..inputs).map(|at| by_gap(overlaps[at][0], alone[at][0])).collect(),
        slopes: packed.origin.iter().enumerate().map(by_slope).collect(),
    }
}

/// Turns the terms into the weight alone, times the fall, and times the rough term. Gives the weighted sum of the smooth
/// term, and for each point the sums of those three over its row and its column.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn weigh(terms: &mut [Terms], weights: &Matrix) -> (f64, Vec<[f64; 3]>) {
    let mut signal = ZERO;
    let mut margins = Vec::with_capacity(weights.rows());
    let mut down = vec![[ZERO; 3]; weights.cols() / LANES];
    let mut terms = terms.iter_mut();
    for (row, weights) in weights.iter_rows().enumerate() {
        let mut across = [ZERO; 3];
        for ((&weights, down), terms) in weights.as_chunks().0[..=row / LANES].iter().zip(&mut down).zip(&mut terms) {
            let weights = Lanes(weights);
            signal = signal + weights * terms[0];
            *terms = [weights, weights * terms[1], weights * terms[2]];
            for term in 0..3 {
                block_by_block();
                across[term] = across[term] + terms[term];
                down[term] = down[term] + terms[term];
            }
        }
        margins.push(across.map(Lanes::sum));
    }
    for (row, sums) in margins.iter_mut().enumerate() {
        (0..3).for_each(|term| sums[term] += down[row / LANES][term].0[row % LANES]);
    }
    (signal.sum(), margins)
}

/// For each input: uv summed with the weight alone and with the fall; and min(u, v), alone and with the rough term.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn of_both(points: &Matrix, packed: &Packed, weighed: &[Terms], is_jagged: bool) -> [Vec<[Lanes; 2]>; 2] {
    let mut products = vec![[ZERO; 2]; points.cols()];
    let mut overlaps = products.clone();
    let mut heights = Vec::new();
    for first in (0..points.cols()).step_by(INPUTS_AT_ONCE) {
        let mut start = 0;
        for (row, point) in points.iter_rows().enumerate() {
            heights.clear();
            heights.extend(packed.heights_of(point, first..points.cols().min(first + INPUTS_AT_ONCE)));
            let blocks = &weighed[start..=start + row / LANES];
            start += blocks.len();
            for (tile, blocks) in blocks.chunks(TILE).enumerate() {
                let tile = packed.tile(tile);
                sum_over_pairs(&heights, tile, blocks, 1, &mut products, |u, v| u * v);
                if is_jagged {
                    sum_over_pairs(&heights, tile, blocks, 2, &mut overlaps, Lanes::min);
                }
            }
        }
    }
    [products, overlaps]
}

/// Adds to each input's two sums its `measure` of every pair, times the pair's weight and times one weighed `term`.
#[inline(always)]
fn sum_over_pairs(
    row: &[(usize, f64)],
    tile: &[Tile],
    weighed: &[Terms],
    term: usize,
    sums: &mut [[Lanes; 2]],
    measure: impl Fn(Lanes, Lanes) -> Lanes,
) {
    let mut factors = [[ZERO; 2]; TILE];
    factors.iter_mut().zip(weighed).for_each(|(factors, terms)| *factors = [terms[0], terms[term]]);
    for &(input, height) in row {
        let [mut first, mut second] = sums[input];
        for block in 0..TILE {
            block_by_block();
            let measure = measure(Lanes::splat(height), tile[input][block]);
            first = first + factors[block][0] * measure;
            second = second + factors[block][1] * measure;
        }
        sums[input] = [first, second];
    }
}
