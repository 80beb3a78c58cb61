//! The covariance of one row with many, at a cost that grows only with the inputs that the row has.
//!
//! With u and v two rows' heights above each input's least value,
//!
//!   (u − v)² = u² + v² − 2uv        |u − v| = u + v − 2 min(u, v)
//!
//! so only the last terms need work for each pair, and they vanish where u is 0: at every level of a category but the
//! row's own, and at every element that an alloy lacks.

use std::ops::Range;

use jominy_base::Matrix;
use jominy_base::statistics::range;
use multiversion::multiversion;

use super::covariance::Covariance;
use crate::lanes::{Lanes, block_by_block};
use crate::vector::{LANES, exp};

/// Blocks of rows whose sums stay in registers together.
pub(super) const TILE: usize = 4;
pub(super) type Tile = [Lanes; TILE];
pub(super) const ZERO: Lanes = Lanes([0.0; LANES]);

/// Warped rows as heights above `origin`, laid out so that one vector holds one input of eight rows.
#[derive(Clone, Debug, Default)]
pub(super) struct Packed {
    pub blocks: usize,
    pub origin: Vec<f64>,
    heights: Vec<Tile>,
}

/// One covariance, from any row to some packed ones.
pub(super) struct Pairs<'a> {
    covariance: &'a Covariance,
    others: &'a Packed,
    /// For each block: r², the rough term's exponent, and the terms that are sums over the inputs, all from the origin.
    from_origin: Vec<[Tile; 3]>,
    is_jagged: bool,
    row: Vec<Height>,
    terms: Vec<Terms>,
}

/// An input at which a row is not at the origin.
struct Height {
    input: usize,
    height: f64,
    /// What v adds to r² and to the trends.
    by_other: [f64; 2],
    /// What min(u, v) adds to the rough term's exponent and to the walks.
    by_overlap: [f64; 2],
}

/// What the gradient needs of one block of pairs: the smooth term, twice its derivative by r², and the rough term.
pub(super) type Terms = [Lanes; 3];

impl Packed {
    pub fn new(points: &Matrix) -> Self {
        let inputs = points.cols();
        let blocks = points.rows().div_ceil(LANES);
        let origin: Vec<f64> = (0..inputs).map(|input| range(points.column(input)).0).collect();
        let mut heights = vec![[ZERO; TILE]; inputs * blocks.div_ceil(TILE)];
        for (row, point) in points.iter_rows().enumerate() {
            let block = row / LANES;
            for (input, value) in point.iter().enumerate() {
                heights[block / TILE * inputs + input][block % TILE].0[row % LANES] = value - origin[input];
            }
        }
        Self { blocks, origin, heights }
    }

    #[inline(always)]
    pub fn tile(&self, tile: usize) -> &[Tile] {
        &self.heights[tile * self.origin.len()..][..self.origin.len()]
    }

    /// Each of `inputs` at which `point` is not at the origin, with its height.
    #[inline(always)]
    pub fn heights_of(&self, point: &[f64], inputs: Range<usize>) -> impl Iterator<Item = (usize, f64)> {
        let heights =
            point[inputs.clone()].iter().zip(&self.origin[inputs.clone()]).map(|(value, origin)| value - origin);
        inputs.zip(heights).filter(|&(_, height)| height != 0.0)
    }
}

impl<'a> Pairs<'a> {
    pub fn new(covariance: &'a Covariance, others: &'a Packed) -> Self {
        let from_origin = from_origin(covariance, others);
        Self {
            covariance,
            others,
            from_origin,
            is_jagged: covariance.is_jagged(),
            row: Vec::new(),
            terms: vec![[ZERO; 3]; others.blocks],
        }
    }

    /// The covariance of `point` with the first `out.len()` blocks. `kept` gains the terms of each.
    pub fn fill(&mut self, point: &[f64], out: &mut [[f64; LANES]], kept: Option<&mut Vec<Terms>>) {
        let Covariance { rates, rough_rates, additive, slopes, .. } = self.covariance;
        let mut own = [0.0; 3];
        self.row.clear();
        for (input, height) in self.others.heights_of(point, 0..point.len()) {
            let steepness = rates[input] * rates[input];
            own[0] += steepness * height * height;
            own[1] += rough_rates[input] * height;
            own[2] += (slopes[input] * self.others.origin[input] - additive[input]) * height;
            let by_other = [-2.0 * steepness * height, slopes[input] * height];
            let by_overlap = [-2.0 * rough_rates[input], 2.0 * additive[input]];
            self.row.push(Height { input, height, by_other, by_overlap });
        }
        fill(self, own, out);
        if let Some(kept) = kept {
            kept.extend_from_slice(&self.terms[..out.len()]);
        }
    }

    /// A row for each of `points`, padded to whole blocks.
    pub fn between(mut self, points: &Matrix) -> Matrix {
        let mut out = Matrix::zeros(points.rows(), self.others.blocks * LANES);
        for (row, point) in points.iter_rows().enumerate() {
            self.fill(point, out.row_mut(row).as_chunks_mut().0, None);
        }
        out
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn from_origin(covariance: &Covariance, others: &Packed) -> Vec<[Tile; 3]> {
    let Covariance { rates, rough_rates, additive, slopes, .. } = covariance;
    let trends: f64 = slopes.iter().zip(&others.origin).map(|(slope, origin)| slope * origin * origin).sum();
    let mut tiles = vec![
        [[ZERO; TILE], [ZERO; TILE], [Lanes::splat(covariance.constant + trends); TILE]];
        others.blocks.div_ceil(TILE)
    ];
    for (tile, sums) in tiles.iter_mut().enumerate() {
        let [mut squared, mut apart, mut rest] = *sums;
        for (input, heights) in others.tile(tile).iter().enumerate() {
            let steepness = Lanes::splat(rates[input] * rates[input]);
            let rough_rate = Lanes::splat(rough_rates[input]);
            let rise = Lanes::splat(slopes[input] * others.origin[input] - additive[input]);
            for block in 0..TILE {
                block_by_block();
                squared[block] = squared[block] + steepness * heights[block] * heights[block];
                apart[block] = apart[block] + rough_rate * heights[block];
                rest[block] = rest[block] + rise * heights[block];
            }
        }
        *sums = [squared, apart, rest];
    }
    tiles
}

/// Each step is a pass of its own over the row, so that the long chains of one block's arithmetic overlap the next's.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn fill(pairs: &mut Pairs, own: [f64; 3], out: &mut [[f64; LANES]]) {
    let Pairs { covariance, others, from_origin, is_jagged, row, terms } = pairs;
    let jagged = if *is_jagged { &row[..] } else { &[] };
    for (tile, (out, theirs)) in out.chunks_mut(TILE).zip(from_origin).enumerate() {
        let heights = others.tile(tile);
        let [squared, trends] = sum_over_inputs(row, heights, |at, heights| (at.by_other, heights));
        let [apart, walks] =
            sum_over_inputs(jagged, heights, |at, heights| (at.by_overlap, heights.min(Lanes::splat(at.height))));
        for (block, out) in out.iter_mut().enumerate() {
            block_by_block();
            let [smooth, _, rough] = &mut terms[tile * TILE + block];
            *smooth = (Lanes::splat(own[0]) + theirs[0][block] + squared[block]).max(ZERO);
            *rough = Lanes::splat(own[1]) + theirs[1][block] + apart[block];
            *out = (Lanes::splat(own[2]) + theirs[2][block] + trends[block] + walks[block]).0;
        }
    }
    let terms = &mut terms[..out.len()];
    for [smooth, fall, _] in terms.iter_mut() {
        block_by_block();
        (*smooth, *fall) = covariance.shape.at(*smooth);
    }
    for (out, [smooth, _, rough]) in out.iter_mut().zip(terms) {
        block_by_block();
        if covariance.roughness > 0.0 {
            for lane in 0..LANES {
                rough.0[lane] = exp(-rough.0[lane]);
            }
        }
        *out =
            (Lanes(*out) + Lanes::splat(covariance.signal) * *smooth + Lanes::splat(covariance.roughness) * *rough).0;
    }
}

/// Two sums of one measure, for each pair. `term` gives an input's two factors and that measure.
#[inline(always)]
fn sum_over_inputs(row: &[Height], tile: &[Tile], term: impl Fn(&Height, Lanes) -> ([f64; 2], Lanes)) -> [Tile; 2] {
    let mut sums = [[ZERO; TILE]; 2];
    for at in row {
        block_by_block();
        let heights = &tile[at.input];
        for block in 0..TILE {
            block_by_block();
            let ([first, second], measure) = term(at, heights[block]);
            sums[0][block] = sums[0][block] + Lanes::splat(first) * measure;
            sums[1][block] = sums[1][block] + Lanes::splat(second) * measure;
        }
    }
    std::hint::black_box(sums)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gp::Shape;

    fn by_definition(covariance: &Covariance, a: &[f64], b: &[f64]) -> f64 {
        let sum =
            |term: &dyn Fn(usize, f64) -> f64| (0..a.len()).map(|at| term(at, (a[at] - b[at]).abs())).sum::<f64>();
        let s = (5.0 * sum(&|at, gap| (covariance.rates[at] * gap).powi(2))).sqrt();
        covariance.constant
            + covariance.signal * (1.0 + s + s * s / 3.0) * (-s).exp()
            + covariance.roughness * (-sum(&|at, gap| covariance.rough_rates[at] * gap)).exp()
            + sum(&|at, gap| covariance.slopes[at] * a[at] * b[at] - covariance.additive[at] * gap)
    }

    #[test]
    fn covariances_match_their_definition_at_below_and_above_the_origin() {
        let wave = |row: usize, input: usize| ((row * (input + 2)) as f64).sin();
        // Most values of the later inputs are the least, as those of a category's levels are.
        let points = Matrix::from_fn(43, 4, |row, input| wave(row, input).max(0.5 * input as f64 - 1.0));
        let new = Matrix::from_fn(50, 4, |row, at| if row < 43 { points[(row, at)] } else { 2.0 * wave(row, at) });
        for (roughness, walk) in [(0.0, 0.0), (0.7, 0.0), (0.0, 0.2), (0.7, 0.2)] {
            let covariance = Covariance {
                constant: 3.0,
                signal: 1.3,
                shape: Shape::Matern,
                rates: vec![0.3, 1.1, 0.7, 2.0],
                roughness,
                rough_rates: vec![0.5, 0.1, 0.9, 0.4],
                additive: vec![0.0, walk, 2.0 * walk, walk],
                slopes: vec![0.2, 0.4, 0.1, 0.3],
            };
            let found = Pairs::new(&covariance, &Packed::new(&points)).between(&new);
            for (a, b) in (0..new.rows()).flat_map(|a| (0..points.rows()).map(move |b| (a, b))) {
                let expected = by_definition(&covariance, new.row(a), points.row(b));
                assert!((found[(a, b)] - expected).abs() < 1e-12, "{a} {b}: {} against {expected}", found[(a, b)]);
            }
        }
    }
}
