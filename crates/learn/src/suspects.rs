//! Measurements that the other rows do not bear out.

use jominy_base::statistics::{mean, quantile, range};
use serde::{Deserialize, Serialize};

use crate::calibration::{Calibration, student};
use crate::{HeldOut, Validation};

/// More surprises than this are the shape of the errors, and no list of rows to check.
const MOST_SUSPECTS: usize = 10;

/// A measurement far from what the other rows predict of it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    pub row: usize,
    pub measured: f64,
    pub predicted: f64,
    /// How many usual errors apart the two are.
    pub deviations: f64,
    /// Whether it is the highest or lowest measurement of all, which few models can reach from the rest.
    pub extreme: bool,
    /// Whether its decimal point has slipped, so that it was left out.
    pub slipped: bool,
}

impl Validation {
    /// Slips, and then the most surprising first. `target_sd` is on the scale.
    /// A table with nothing wrong and normal errors gets one about once in twenty.
    pub fn suspects(&self, target_sd: f64) -> Vec<Suspect> {
        let mut slips = self.slips.clone();
        slips.sort_by_key(|held| held.row);
        slips.dedup_by_key(|held| held.row);
        let slip = |HeldOut { row, measured, predicted, .. }| Suspect {
            row,
            measured,
            predicted,
            deviations: f64::INFINITY,
            extreme: false,
            slipped: true,
        };
        let in_unit = |found: Suspect| {
            let measured =
                self.held_out.iter().find(|held| held.row == found.row).map_or(f64::NAN, |held| held.measured);
            Suspect { measured, predicted: self.scale.undo(found.predicted), ..found }
        };
        let surprises = self.on_scale().surprises(&Calibration::new(self), target_sd);
        slips.into_iter().map(slip).chain(surprises.into_iter().map(in_unit)).collect()
    }

    fn surprises(&self, calibration: &Calibration, target_sd: f64) -> Vec<Suspect> {
        let (lowest, highest) = range(self.held_out.iter().map(|row| row.measured));
        let judge = |repeats: &Vec<&HeldOut>| {
            let over_repeats =
                |of: &dyn Fn(&HeldOut) -> f64| mean(&repeats.iter().map(|row| of(row)).collect::<Vec<_>>());
            let HeldOut { row, measured, .. } = *repeats[0];
            let score = over_repeats(&|row| row.error() / calibration.sd(row.predicted, row.spread, row.distance));
            let extreme = measured == lowest || measured == highest;
            Suspect {
                row,
                measured,
                predicted: over_repeats(&|row| row.predicted),
                deviations: score.abs(),
                extreme,
                slipped: false,
            }
        };
        let mut rows: Vec<Suspect> = self.grouped_by(|row| row.row).iter().map(judge).collect();
        // The usual error is read from a percentile, which the suspects themselves cannot inflate.
        let usual = quantile(&rows.iter().map(|row| row.deviations).collect::<Vec<_>>(), 0.8) / 1.2816;
        let limit = student(1.0 - 0.025 / rows.len() as f64, 0.6 * rows.len() as f64);
        rows.iter_mut().for_each(|row| row.deviations /= usual.max(1e-3));
        rows.retain(|row| row.deviations > limit && (row.predicted - row.measured).abs() > 0.1 * target_sd);
        rows.sort_by(|a, b| b.deviations.total_cmp(&a.deviations));
        rows.truncate(MOST_SUSPECTS);
        rows
    }
}
