//! Whether a target is learnt in logarithms.
//!
//! Box and Cox's (1964) test, on the errors of rows that were left out: the scale under which those are likelier wins.
//! The wider the span, the less evidence the logarithm needs.

use jominy_base::statistics::{mean, quantile, range};
use jominy_base::{Progress, Scale, Seed};

use super::pilot::left_out_error;
use crate::{Data, Error};

/// The middle four fifths of the values must span this many decades. A few typos cannot make them.
const FEWEST_DECADES: f64 = 1.0;
/// At that span the logarithm must gain this log likelihood a row. It falls to nothing a decade further.
const GAIN: f64 = 0.5;
const FEWEST_ROWS: usize = 6;

/// Whether these values, or some fold of them, could be found to need logarithms.
pub(crate) fn may_go_in_logs(values: &[f64]) -> bool {
    let (low, high) = range(values.iter().copied());
    low > 0.0 && (high / low).log10() >= FEWEST_DECADES
}

pub(super) fn choose(data: &Data, seed: Seed, progress: &Progress) -> Result<Scale, Error> {
    let decades = (quantile(&data.y, 0.9) / quantile(&data.y, 0.1)).log10();
    if data.y.iter().any(|&value| value <= 0.0) || decades < FEWEST_DECADES {
        return Ok(Scale::Linear);
    }
    let exact: Vec<usize> = (0..data.rows()).filter(|&row| data.bounds[row].is_none()).collect();
    // Bounds hide part of the span, so what is left need not prove as much.
    let hidden = 1.0 - exact.len() as f64 / data.rows() as f64;
    let needed = GAIN * (FEWEST_DECADES + 1.0 - decades - 2.0 * hidden).max(-1.0);
    let gain = if exact.len() < FEWEST_ROWS { 0.0 } else { gain(&data.subset(&exact), seed, progress)? };
    Ok(if gain > needed { Scale::Log } else { Scale::Linear })
}

fn gain(data: &Data, seed: Seed, progress: &Progress) -> Result<f64, Error> {
    let logarithms = data.on(Scale::Log);
    let linear = left_out_error(data, seed, progress)?;
    let logarithmic = left_out_error(&logarithms, seed, progress)?;
    Ok((linear / logarithmic).ln() - mean(&logarithms.y))
}
