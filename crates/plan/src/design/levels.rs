//! Designs on a few levels of each input: orthogonal arrays and the full factorial.

use jominy_base::Matrix;

use super::orthogonal::{SIZES, array};
use super::{MOST_RUNS, Request};
use crate::{Axis, Error, Space};

/// The most levels that a range is given unasked.
const MOST_LEVELS: usize = 5;
/// The most combinations that are walked through to find those that the constraints allow.
const MOST_COMBINATIONS: f64 = 1e6;

/// The largest array within the runs asked for, or with none asked for the smallest. Its rows may break constraints.
pub(super) fn orthogonal(space: &Space, request: &Request) -> Result<Matrix, Error> {
    let options = match (request.levels, request.runs) {
        (Some(levels), _) => vec![levels],
        (None, Some(_)) => (2..=MOST_LEVELS).rev().collect(),
        (None, None) => vec![3, 2],
    };
    let fit = |runs: usize, per_range: usize, exact: bool| {
        let levels = levels(space, per_range);
        let counts: Vec<usize> = levels.iter().map(Vec::len).collect();
        // A larger array than the full factorial would only repeat it.
        (runs == SIZES[0] || runs as f64 <= combinations(&levels)).then_some(())?;
        array(runs, &counts, exact).map(|columns| lay_out(space, &levels, &columns))
    };
    let of_size =
        |runs| [true, false].iter().find_map(|&exact| options.iter().find_map(|&levels| fit(runs, levels, exact)));
    let smallest = || {
        let with = |&levels: &usize| {
            SIZES.iter().find_map(|&runs| fit(runs, levels, true).or_else(|| fit(runs, levels, false)))
        };
        options.iter().filter_map(with).collect::<Vec<_>>()
    };
    let none = || {
        let fewest = levels(space, options.last().copied().unwrap_or(2));
        Error::NoOrthogonalArray { levels: fewest.iter().map(Vec::len).collect() }
    };
    let Some(asked) = request.runs else {
        return smallest().into_iter().next().map_or_else(|| factorial_instead(space, request).ok_or_else(none), Ok);
    };
    let array = SIZES.iter().rev().filter(|&&runs| runs <= asked).find_map(|&runs| of_size(runs));
    array.or_else(|| factorial_instead(space, request)).ok_or_else(|| match smallest().iter().map(Matrix::rows).min() {
        Some(needed) => Error::DesignNeedsMoreRuns { asked, needed },
        None => none(),
    })
}

/// A full factorial is orthogonal too, and may be smaller than any array that fits.
fn factorial_instead(space: &Space, request: &Request) -> Option<Matrix> {
    let most = request.runs.unwrap_or(usize::MAX).min(SIZES[SIZES.len() - 1]);
    (combinations(&levels(space, request.levels.unwrap_or(2))) <= most as f64)
        .then(|| factorial(space, request).ok())?
}

/// Every allowed combination, of as many levels as the runs asked for permit.
pub(super) fn factorial(space: &Space, request: &Request) -> Result<Matrix, Error> {
    let within =
        |&per_range: &usize| request.runs.is_some_and(|runs| combinations(&levels(space, per_range)) <= runs as f64);
    let levels =
        levels(space, request.levels.or((2..=request.runs.unwrap_or(2)).take_while(within).last()).unwrap_or(2));
    if combinations(&levels) > MOST_COMBINATIONS {
        return Err(Error::TooManyRuns { runs: combinations(&levels), most: MOST_RUNS });
    }
    let rows = space.cross(&levels);
    match (rows.rows(), request.runs) {
        (0, _) => Err(Error::NoFactorialRun),
        (runs, _) if runs > MOST_RUNS => Err(Error::TooManyRuns { runs: runs as f64, most: MOST_RUNS }),
        (needed, Some(asked)) if needed > asked => Err(Error::DesignNeedsMoreRuns { asked, needed }),
        _ => Ok(rows),
    }
}

/// Listed values are all used, and a range gives ones evenly spaced on its scale, with both its ends.
fn levels(space: &Space, per_range: usize) -> Vec<Vec<f64>> {
    let of_axis = |(_, axis): (usize, &Axis)| {
        let count = if axis.is_listed() { axis.count() } else { per_range.clamp(2, MOST_RUNS).min(axis.count()) };
        let gap = (axis.count() - 1) as f64 / (count - 1) as f64;
        let by_place = (0..count).map(|level| axis.value((level as f64 * gap).round() as usize));
        let by_scale: Vec<f64> =
            (0..count).map(|level| axis.snap(axis.along(level as f64 / (count - 1) as f64))).collect();
        if axis.is_even() || !by_scale.is_sorted_by(|a, b| a < b) { by_place.collect() } else { by_scale }
    };
    space.axes().map(of_axis).collect()
}

fn combinations(levels: &[Vec<f64>]) -> f64 {
    levels.iter().map(|levels| levels.len() as f64).product()
}

fn lay_out(space: &Space, levels: &[Vec<f64>], columns: &[Vec<usize>]) -> Matrix {
    let run = |run: usize| {
        let mut row = space.home().to_vec();
        for (factor, &variable) in space.free().iter().enumerate() {
            row[variable] = levels[factor][columns[factor][run]];
        }
        space.complete(&mut row);
        row
    };
    Matrix::from_rows(space.home().len(), (0..columns[0].len()).map(run))
}
