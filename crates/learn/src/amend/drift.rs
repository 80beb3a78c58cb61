//! How results move with the run order, once that is known to matter.

use jominy_base::statistics::range;
use jominy_base::{Matrix, Progress, Seed};

use super::{Pilot, pilot};
use crate::gp::{Gp, Hyperprior, Warp};
use crate::{Data, Error};

/// The drift is drawn in this many straight pieces, each averaged over this many rows.
const PIECES: usize = 16;
const ROWS: usize = 16;

/// Against the run order, how far results stood from where they stand at the last run.
#[derive(Clone, Debug, PartialEq)]
pub struct Drift(Warp);

impl Drift {
    /// The order is one more input to a process in which each acts by a trend and a random walk. None without one.
    pub(super) fn learn(data: &Data, seed: Seed, progress: &Progress) -> Result<Option<Self>, Error> {
        let Some(runs) = &data.runs else { return Ok(None) };
        let (first, last) = range(runs.iter().copied());
        if first >= last {
            return Ok(None);
        }
        let pilot = Pilot::fit(&Gp::with(Hyperprior::DRIFTING, true), data, seed, progress)?;
        let some: Vec<usize> = (0..data.rows()).step_by(data.rows().div_ceil(ROWS)).collect();
        let x = pilot::inputs(data).0.select_rows(&some);
        let level = |&run: &f64| {
            let then =
                Matrix::from_fn(x.rows(), x.cols(), |row, at| if at + 1 < x.cols() { x[(row, at)] } else { run });
            jominy_base::statistics::mean(&pilot.expect(&then).mean)
        };
        let knots: Vec<f64> = (0..=PIECES).map(|piece| first + (last - first) * piece as f64 / PIECES as f64).collect();
        let now = level(&last);
        let values = knots.iter().map(|run| level(run) - now).collect();
        Ok(Some(Self(Warp { column: 0, knots, values })))
    }

    /// On the target's scale.
    pub fn offset(&self, data: &Data, row: usize) -> f64 {
        data.runs.as_ref().map_or(0.0, |runs| self.0.apply(runs[row]))
    }

    /// From the first run to the last, on the target's scale.
    pub fn change(&self) -> f64 {
        -self.0.values[0]
    }
}
