//! Designs for a quadratic response surface: central composite, and Box and Behnken's (Technometrics, 1960).
//!
//! Every run lies within the ranges. An input with two values, or a category, repeats the design at each of them.

use jominy_base::Matrix;

use super::{MOST_RUNS, Method, Request};
use crate::{Axis, Error, Space};

/// From this many factors on, half the corners still tell every pair's interaction apart.
const HALVED_FROM: usize = 5;
const MOST_FACTORS: usize = 10;

pub(super) struct Runs {
    pub rows: Matrix,
    /// Those of `rows` that are made again, once for each time, to show the pure error.
    pub repeats: Matrix,
}

pub(super) fn runs(space: &Space, request: &Request) -> Result<Runs, Error> {
    let (curved, crossed): (Vec<_>, Vec<_>) =
        space.axes().partition(|(_, axis)| !axis.is_category() && axis.count() > 2);
    let factors = curved.len();
    let is_composite = request.method == Method::CentralComposite;
    let fewest = if is_composite { 2 } else { 3 };
    if !(fewest..=MOST_FACTORS).contains(&factors) {
        return Err(Error::SurfaceFactors { found: factors, fewest, most: MOST_FACTORS });
    }
    let has_five_levels = curved.iter().all(|(_, axis)| axis.count() >= 5);
    let mut points = match request.levels {
        _ if !is_composite => box_behnken(factors),
        Some(3) => composite(factors, false),
        None | Some(5) => composite(factors, has_five_levels),
        Some(asked) => return Err(Error::CompositeLevels { asked }),
    };
    points.push(vec![0.0; factors]);
    let centres = match factors {
        2 => 5,
        3 | 4 if !is_composite => 3,
        _ => 6,
    };
    let copies: f64 = crossed.iter().map(|(_, axis)| axis.count() as f64).product();
    let needed = copies * points.len() as f64;
    if needed > MOST_RUNS as f64 {
        return Err(Error::TooManyRuns { runs: needed, most: MOST_RUNS });
    }
    if let Some(asked) = request.runs.filter(|&asked| asked < needed as usize) {
        return Err(Error::DesignNeedsMoreRuns { asked, needed: needed as usize });
    }
    let lay_out = |points: &[Vec<f64>]| {
        let run = |(copy, point): (usize, &Vec<f64>)| {
            let mut row = space.home().to_vec();
            curved.iter().zip(point).for_each(|((variable, axis), &coded)| row[*variable] = setting(axis, coded));
            crossed.iter().fold(copy, |rest, (variable, axis)| {
                row[*variable] = axis.value(rest % axis.count());
                rest / axis.count()
            });
            space.complete(&mut row);
            row
        };
        let each = (0..copies as usize).flat_map(|copy| points.iter().map(move |point| (copy, point)));
        Matrix::from_rows(space.home().len(), each.map(run))
    };
    Ok(Runs { rows: lay_out(&points), repeats: lay_out(&vec![vec![0.0; factors]; centres - 1]) })
}

/// −1 and +1 are the ends. On a coarse axis a level is kept off the ends and the centre, so that it stays a level.
fn setting(axis: &Axis, coded: f64) -> f64 {
    let (low, high) = axis.bounds();
    let at = |coded: f64| axis.snap(low + (high - low) * (coded + 1.0) / 2.0);
    let is_distinct = at(coded) != at(0.0) && at(coded).clamp(axis.value(1), axis.value(axis.count() - 2)) == at(coded);
    let by_place = |coded: f64| axis.value(((axis.count() - 1) as f64 * (coded + 1.0) / 2.0).round() as usize);
    match coded.abs() {
        1.0 => at(coded),
        0.0 if !axis.is_listed() => at(coded),
        0.0 => by_place(coded),
        _ if is_distinct && !axis.is_listed() => at(coded),
        _ => by_place(coded / coded.abs() / 2.0),
    }
}

/// Every choice of signs.
fn corners(factors: usize) -> impl Iterator<Item = Vec<f64>> {
    (0..1usize << factors)
        .map(move |bits| (0..factors).map(|at| if bits >> at & 1 == 1 { 1.0 } else { -1.0 }).collect())
}

/// The axial points are at the ends. The corners are there too, or drawn in by α = corners^¼, which makes it rotatable.
fn composite(factors: usize, is_rotatable: bool) -> Vec<Vec<f64>> {
    let is_kept = |corner: &Vec<f64>| factors < HALVED_FROM || corner.iter().product::<f64>() > 0.0;
    let mut points: Vec<Vec<f64>> = corners(factors).filter(is_kept).collect();
    let alpha = if is_rotatable { (points.len() as f64).powf(0.25) } else { 1.0 };
    points.iter_mut().flatten().for_each(|coded| *coded /= alpha);
    points.extend((0..factors).flat_map(|factor| moving(factors, vec![factor])));
    points
}

/// Pairs of factors move at a time. Six or seven factors move in threes, which takes fewer runs.
fn box_behnken(factors: usize) -> Vec<Vec<f64>> {
    let sets: Vec<Vec<usize>> = match factors {
        6 | 7 => (0..factors).map(|first| [0, 1, 3].map(|step| (first + step) % factors).into()).collect(),
        _ => (0..factors).flat_map(|second| (0..second).map(move |first| vec![first, second])).collect(),
    };
    sets.into_iter().flat_map(|set| moving(factors, set)).collect()
}

/// The points with these factors at their ends, and the others at the centre.
fn moving(factors: usize, set: Vec<usize>) -> impl Iterator<Item = Vec<f64>> {
    corners(set.len()).map(move |signs| {
        let mut point = vec![0.0; factors];
        set.iter().zip(signs).for_each(|(&factor, sign)| point[factor] = sign);
        point
    })
}
