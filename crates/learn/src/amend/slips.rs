//! Finds values whose decimal point has slipped.
//!
//! A wild value may be a discovery or a failure, so being wild is not enough. It must lie beyond nearly all the others,
//! be far from what they predict, and fit their prediction once its decimal point is moved.

use jominy_base::{Progress, Seed};

use super::{Pilot, pilot};
use crate::gp::{Gp, Hyperprior};
use crate::reach::Extent;
use crate::{Data, Error};

/// A suspect's size is this many times beyond those of the rest.
const FENCE: f64 = 1.5;
/// In deviations of the pilot's prediction: how far off a slip is, and how near it comes when put right.
const FAR: f64 = 4.0;
const NEAR: f64 = 3.5;
/// A prediction whose deviation is over this share of its size cannot tell a factor of ten, unless the miss is huge.
const VAGUE: f64 = 0.5;
const HUGE: f64 = 15.0;
/// Nor can one that is still this many decades off when the point is moved.
const TENFOLD: f64 = 0.3;
const FEWEST_ROWS: usize = 8;
const NEIGHBOURS: usize = 3;
/// It predicts from all rows, but rough settings can tell a factor of ten, and every fold of every learner pays for them.
const PILOT: Gp = Gp::with(Hyperprior::PLAIN, true).tuned_on(128);

/// Each slip's row, and the value that the other rows expect of it.
pub(super) fn find(data: &Data, seed: Seed, progress: &Progress) -> Result<Vec<(usize, f64)>, Error> {
    let suspects = beyond_the_rest(data);
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    let rest: Vec<usize> = (0..data.rows()).filter(|row| !suspects.contains(row)).collect();
    let pilot = Pilot::fit(&PILOT, &data.subset(&rest), seed, progress)?;
    let expected = pilot.expect(&pilot::inputs(data).0.select_rows(&suspects));
    let judged = suspects.iter().zip(expected.mean.into_iter().zip(expected.spread));
    let slipped = judged.filter(|&(&row, (mean, sd))| has_slipped(data.y[row], mean, sd));
    let mut slips: Vec<(usize, f64)> = slipped.map(|(&row, (mean, _))| (row, mean)).collect();
    if !slips.is_empty() {
        let extents = Extent::of_varying(data);
        slips.retain(|&(row, expected)| !is_borne_out(data, &extents, row, expected));
    }
    Ok(slips)
}

fn beyond_the_rest(data: &Data) -> Vec<usize> {
    if data.rows() < FEWEST_ROWS {
        return Vec::new();
    }
    let mut sizes: Vec<f64> = data.y.iter().map(|value| value.abs()).collect();
    sizes.sort_unstable_by(f64::total_cmp);
    let few = (2 + data.rows() / 16).min(data.rows() / 5);
    let usual = sizes[few] / FENCE..=sizes[data.rows() - 1 - few] * FENCE;
    let is_beyond =
        |&row: &usize| data.bounds[row].is_none() && data.y[row] != 0.0 && !usual.contains(&data.y[row].abs());
    (0..data.rows()).filter(is_beyond).collect()
}

fn has_slipped(value: f64, expected: f64, sd: f64) -> bool {
    let places = (value / expected).log10().round();
    let miss = (value - expected).abs() / sd;
    let is_tenfold = ((value / expected).log10() - places).abs() < TENFOLD;
    let is_telling = is_tenfold && sd < VAGUE * expected.abs() || miss > HUGE;
    places.abs() >= 1.0 && miss > FAR && is_telling && (value / 10f64.powf(places) - expected).abs() < NEAR * sd
}

/// Whether a near row agrees with the value rather than with what was expected. Real failures come in
/// neighbourhoods, so any neighbour bears out a low value. A high one takes a repeat of the same recipe.
fn is_borne_out(data: &Data, extents: &[Extent], row: usize, expected: f64) -> bool {
    let distance = |other: usize| -> f64 {
        let gaps = extents.iter().map(|extent| extent.share(data.x.row(row)) - extent.share(data.x.row(other)));
        gaps.map(|gap| gap * gap).sum()
    };
    let mut others: Vec<_> =
        (0..data.rows()).filter(|&other| other != row).map(|other| (distance(other), other)).collect();
    others.sort_by(|a, b| a.0.total_cmp(&b.0));
    others.into_iter().take(NEIGHBOURS).any(|(distance, other)| {
        let agrees = (data.y[other] - data.y[row]).abs() < (data.y[other] - expected).abs();
        agrees && (distance == 0.0 || data.y[row].abs() < expected.abs())
    })
}
