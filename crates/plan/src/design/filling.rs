//! Designs that fill the space: Latin hypercube, Sobol and maximin.

use jominy_base::{Cancelled, Generator, Matrix, Progress, Seed};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::candidates;
use crate::{Seen, Space};

const SWAPS: usize = 4_000;
/// The Sobol generator has this many points.
const SOBOL_POINTS: u32 = 1 << 16;
const MAXIMIN_PASSES: usize = 3;

/// Each input takes one value from each of `runs` equal parts of its range. Values are then swapped between runs
/// wherever that breaks fewer constraints, or else moves the runs apart.
pub(super) fn latin(space: &Space, runs: usize, rng: &mut Generator) -> Matrix {
    let mut rows = Matrix::from_rows(space.home().len(), vec![space.home(); runs]);
    for (variable, axis) in space.axes() {
        let mut parts: Vec<usize> = (0..runs).collect();
        parts.shuffle(rng);
        (0..runs).for_each(|run| rows[(run, variable)] = axis.at((parts[run] as f64 + 0.5) / runs as f64));
    }
    (0..runs).for_each(|run| space.complete(rows.row_mut(run)));
    // Summed inverse powers of distance are ruled by the closest pairs (Morris and Mitchell).
    let fault = |rows: &Matrix, pair: [usize; 2]| {
        let others = |run| (0..runs).filter(move |&other| other != run).map(move |other| (run, other));
        let crowding = |(a, b)| (space.distance().between(rows.row(a), rows.row(b)) + 1e-6).powi(-10);
        let broken = pair.iter().filter(|&&run| !space.allows(rows.row(run))).count();
        (broken, pair.into_iter().flat_map(others).map(crowding).sum::<f64>())
    };
    let swap = |rows: &mut Matrix, [a, b]: [usize; 2], variable: usize| {
        (rows[(a, variable)], rows[(b, variable)]) = (rows[(b, variable)], rows[(a, variable)]);
        [a, b].into_iter().for_each(|run| space.complete(rows.row_mut(run)));
    };
    for _ in 0..if runs > 1 { SWAPS } else { 0 } {
        let pair = [(); 2].map(|()| rng.random_range(0..runs));
        let variable = space.free()[rng.random_range(0..space.free().len())];
        let before = fault(&rows, pair);
        swap(&mut rows, pair, variable);
        if fault(&rows, pair) > before {
            swap(&mut rows, pair, variable);
        }
    }
    rows
}

/// The first allowed and distinct points of a scrambled Sobol sequence. Where it has too few, as in a thin space,
/// its first points are given as they are.
pub(super) fn sobol(space: &Space, runs: usize, seed: Seed) -> Matrix {
    let point = |index: u32| {
        let mut row = space.home().to_vec();
        for ((variable, axis), dimension) in space.axes().zip(0..) {
            let set = dimension / sobol_burley::NUM_DIMENSIONS;
            let within = dimension % sobol_burley::NUM_DIMENSIONS;
            row[variable] =
                axis.at(sobol_burley::sample(index, within, seed.index(set as usize).value() as u32).into());
        }
        space.complete(&mut row);
        row
    };
    let mut seen = Seen::default();
    let allowed = (0..SOBOL_POINTS).map(point).filter(|row| space.allows(row) && seen.insert(row));
    let rows = Matrix::from_rows(space.home().len(), allowed.take(runs));
    if rows.rows() == runs { rows } else { Matrix::from_rows(rows.cols(), (0..runs as u32).map(point)) }
}

/// Like [`maximin`], among few enough random rows that the runs are not all driven into corners.
pub(super) fn spread(space: &Space, runs: usize, existing: &Matrix, seed: Seed) -> Matrix {
    let few = furthest(space, &space.starting_rows(&Matrix::default(), 8 * runs, seed), runs, existing);
    if few.rows() == runs { few } else { furthest(space, &candidates(space, runs, seed), runs, existing) }
}

/// Each run in turn is the row of `pool` that is furthest from those before it and from `existing`.
fn furthest(space: &Space, pool: &Matrix, runs: usize, existing: &Matrix) -> Matrix {
    let mut gaps: Vec<f64> = pool.iter_rows().map(|row| space.distance().to_nearest(row, existing)).collect();
    let mut rows = Matrix::zeros(0, pool.cols());
    while rows.rows() < runs {
        let open = (0..gaps.len()).filter(|&row| gaps[row] > 0.0);
        let Some(widest) = open.max_by(|&a, &b| gaps[a].total_cmp(&gaps[b])).map(|row| pool.row(row)) else { break };
        rows.push_row(widest);
        gaps.iter_mut()
            .zip(pool.iter_rows())
            .for_each(|(gap, row)| *gap = gap.min(space.distance().between(row, widest)));
    }
    rows
}

/// Runs as far as can be from each other and from `existing`: the furthest candidates, nudged further apart.
pub(super) fn maximin(
    space: &Space,
    runs: usize,
    existing: &Matrix,
    seed: Seed,
    progress: &Progress,
) -> Result<Matrix, Cancelled> {
    let distance = space.distance();
    let mut rng = seed.label("maximin").rng();
    let mut rows = furthest(space, &candidates(space, runs, seed), runs, existing);
    let tries = (20_000 / runs.max(1)).clamp(10, 100);
    for run in (0..MAXIMIN_PASSES).flat_map(|_| 0..rows.rows()).collect::<Vec<_>>() {
        progress.check()?;
        let rest = rows.iter_rows().enumerate().filter(|&(other, _)| other != run).map(|(_, row)| row);
        let others = Matrix::from_rows(rows.cols(), rest.chain(existing.iter_rows()));
        let better = space.climb(rows.row(run), |row| distance.to_nearest(row, &others), tries, &mut rng);
        rows.row_mut(run).copy_from_slice(&better);
    }
    Ok(rows)
}
