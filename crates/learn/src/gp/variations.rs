//! A process's predictions for rows that each differ from the one before in a few inputs, as those that explain it do.
//!
//! The covariance rests on three sums over the inputs, so a row costs only its changes and not all of its inputs.

use jominy_base::Matrix;
use multiversion::multiversion;

use super::{Covariance, Process};
use crate::lanes::{Lanes, block_by_block};
use crate::vector::{LANES, exp};

/// Blocks of points that go through the rows together, so that their long chains of arithmetic overlap.
const TILE: usize = 4;

/// One warped input's move between two rows.
struct Change {
    input: usize,
    from: f64,
    to: f64,
}

/// The rows as moves, the first from zero.
struct Route {
    changes: Vec<Change>,
    /// For each row, how many of `changes` lead to it from the one before.
    counts: Vec<usize>,
}

impl Process {
    /// What [`Self::predict`] gives, but for rounding.
    pub(crate) fn predict_variations(&self, x: &Matrix) -> Vec<f64> {
        let route = self.route(x);
        if route.changes.len() > x.rows() * self.warps.len() / 2 {
            return self.predict(x);
        }
        follow(self, &route).into_iter().map(|sums| self.link.target(sums.0.iter().sum())).collect()
    }

    fn route(&self, x: &Matrix) -> Route {
        let mut route = Route { changes: vec![], counts: vec![] };
        let mut given = vec![f64::NAN; self.warps.len()];
        let mut warped = vec![0.0; self.warps.len()];
        for row in x.iter_rows() {
            let earlier = route.changes.len();
            for (input, warp) in self.warps.iter().enumerate() {
                if row[warp.column] != given[input] {
                    given[input] = row[warp.column];
                    let to = warp.apply(given[input]);
                    route.changes.push(Change { input, from: std::mem::replace(&mut warped[input], to), to });
                }
            }
            route.counts.push(route.changes.len() - earlier);
        }
        route
    }
}

/// Each row's latent mean, as a sum still to be taken over the lanes.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn follow(process: &Process, route: &Route) -> Vec<Lanes> {
    let Process { covariance, points, weights, .. } = process;
    let zero = Lanes::splat(0.0);
    let Covariance { rates, rough_rates, additive, slopes, .. } = covariance;
    let rates =
        Vec::from_iter((0..points.cols()).map(|at| [rates[at].powi(2), rough_rates[at], additive[at], slopes[at]]));
    let mut means = vec![zero; route.counts.len()];
    let mut tile = vec![[zero; TILE]; points.cols()];
    for first in (0..points.rows()).step_by(TILE * LANES) {
        let mut tile_weights = [zero; TILE];
        for (at, point) in (first..points.rows()).take(TILE * LANES).enumerate() {
            tile_weights[at / LANES].0[at % LANES] = weights[point];
            tile.iter_mut().zip(points.row(point)).for_each(|(lanes, &value)| lanes[at / LANES].0[at % LANES] = value);
        }
        let mut sums = [Sums { squared: zero, apart: zero, rest: Lanes::splat(covariance.constant) }; TILE];
        for (input, values) in tile.iter().enumerate() {
            for block in 0..TILE {
                sums[block].shift(rates[input], [zero, abs(values[block])], zero);
            }
        }
        let mut changes = route.changes.iter();
        for (mean, &count) in means.iter_mut().zip(&route.counts) {
            for &Change { input, from, to } in changes.by_ref().take(count) {
                let rates = rates[input];
                for (sums, &values) in sums.iter_mut().zip(&tile[input]) {
                    let gaps = [abs(values - Lanes::splat(from)), abs(values - Lanes::splat(to))];
                    sums.shift(rates, gaps, Lanes::splat(to - from) * values);
                }
            }
            for block in 0..TILE {
                *mean = *mean + tile_weights[block] * sums[block].covariance(covariance);
            }
        }
    }
    means
}

/// Between a row and eight points: r², the rough term's exponent, and the terms that are sums over the inputs.
#[derive(Clone, Copy)]
struct Sums {
    squared: Lanes,
    apart: Lanes,
    rest: Lanes,
}

impl Sums {
    /// One input's gaps have changed, and its products with the points have risen by `rise`.
    #[inline(always)]
    fn shift(&mut self, rates: [f64; 4], [before, after]: [Lanes; 2], rise: Lanes) {
        block_by_block();
        let [steepness, roughness, walk, slope] = rates;
        let widening = after - before;
        self.squared = self.squared + Lanes::splat(steepness) * widening * (after + before);
        self.apart = self.apart + Lanes::splat(roughness) * widening;
        self.rest = self.rest + Lanes::splat(slope) * rise - Lanes::splat(walk) * widening;
    }

    #[inline(always)]
    fn covariance(&self, covariance: &Covariance) -> Lanes {
        block_by_block();
        let (smooth, _) = covariance.shape.at(self.squared.max(Lanes::splat(0.0)));
        let mut sum = self.rest + Lanes::splat(covariance.signal) * smooth;
        if covariance.roughness > 0.0 {
            for lane in 0..LANES {
                sum.0[lane] += covariance.roughness * exp(-self.apart.0[lane]);
            }
        }
        sum
    }
}

#[inline(always)]
fn abs(values: Lanes) -> Lanes {
    Lanes::from_fn(|lane| values.0[lane].abs())
}
