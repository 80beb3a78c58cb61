//! Turns results as they were written down into the values that a learner should fit.
//!
//! Each step learns from the training rows alone, through a pilot Gaussian process, and so serves every learner. A
//! plain table needs no pilot and comes through unchanged.

mod drift;
mod pilot;
mod scale;
mod slips;

use std::borrow::Cow;

pub use drift::Drift;
use jominy_base::{Progress, Scale, Seed};
use pilot::Pilot;
pub(crate) use scale::may_go_in_logs;

use crate::{Data, Error};

/// How a target's numbers are to be read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Screening {
    pub scale: Scale,
    /// The rows whose decimal point has slipped, each with the value that the other rows expect of it.
    pub slips: Vec<(usize, f64)>,
}

pub struct Amended<'a> {
    /// Its target is on `scale`. Slips are replaced, bounds filled in, and every value is as of the last run.
    pub data: Cow<'a, Data>,
    pub scale: Scale,
    pub drift: Option<Drift>,
}

impl Screening {
    pub fn new(data: &Data, seed: Seed, progress: &Progress) -> Result<Self, Error> {
        let seed = seed.label("screening");
        let scale = match data.scale {
            Some(scale) => scale,
            None => scale::choose(data, seed, progress)?,
        };
        // Among values that span decades, one more or less is no sign of a slip, and does little harm.
        let slips = if scale == Scale::Linear { slips::find(data, seed, progress)? } else { Vec::new() };
        Ok(Self { scale, slips })
    }

    pub fn is_slip(&self, row: usize) -> bool {
        self.slips.iter().any(|&(slip, _)| slip == row)
    }
}

impl<'a> Amended<'a> {
    pub fn new(data: &'a Data, seed: Seed, progress: &Progress) -> Result<Self, Error> {
        let Screening { scale, slips } = Screening::new(data, seed, progress)?;
        let mut data = if scale == Scale::Linear { Cow::Borrowed(data) } else { Cow::Owned(data.on(scale)) };
        for (row, expected) in slips {
            data.to_mut().y[row] = expected;
        }
        if data.bounds.iter().any(Option::is_some) {
            data.to_mut().y = pilot::filled(&data, seed.label("bounds"), progress)?;
        }
        let drift = Drift::learn(&data, seed.label("drift"), progress)?;
        if let Some(drift) = &drift {
            let levelled = (0..data.rows()).map(|row| data.y[row] - drift.offset(&data, row)).collect();
            data.to_mut().y = levelled;
        }
        Ok(Self { data, scale, drift })
    }
}
