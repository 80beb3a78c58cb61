//! The member that other properties give together.

use std::sync::Arc;

use jominy_base::statistics::root_mean_square;

use super::joint::Joint;
use super::loan::Lender;
use super::slopes::{Belief, Rows};
use super::{Borrower, FLATTERY, Member};
use crate::{Error, Fitted};

/// Its weight before any error is seen, beside 1 for the learner alone.
const PRIOR: f64 = 4.0;

/// A row's reading on the lender's scale, where it has one.
fn reading(lender: &Lender, readings: &[f64], row: usize) -> Option<f64> {
    readings.get(row).map(|&reading| lender.fitted.scale().apply(reading)).filter(|read| read.is_finite())
}

impl Borrower<'_> {
    /// A row's own reading is a truer hint than the lender's prediction, though a new row will have only that.
    pub(super) fn with_properties(&self, properties: &[(Lender, &[f64])]) -> Result<Member, Error> {
        let lenders: Vec<&Lender> = properties.iter().map(|(lender, _)| lender).collect();
        let predicted: Vec<Vec<f64>> =
            lenders.iter().map(|lender| lender.fitted.predict_on_scale(&self.data.x)).collect();
        let mut hints = predicted.clone();
        for (hints, (lender, readings)) in hints.iter_mut().zip(properties) {
            hints
                .iter_mut()
                .enumerate()
                .for_each(|(row, hint)| *hint = reading(lender, readings, row).unwrap_or(*hint));
        }
        // Each property either bears on the target or does not.
        let belief = |set: usize| {
            let deviation = |(at, lender): (usize, &&Lender)| (set >> at & 1) as f64 * self.usual_slope(lender);
            Belief {
                chance: 1.0,
                means: vec![0.0; lenders.len()],
                deviations: lenders.iter().enumerate().map(deviation).collect(),
            }
        };
        let rows = Rows::new(self.data, &hints, self.seed);
        let beliefs = Vec::from_iter((0..1 << lenders.len()).map(belief));
        let slopes = rows.weigh(&rows.plain_covariances(self.data), &beliefs).slopes;
        let mut member = self.following(&lenders, &hints, &slopes)?;
        for (at, (lender, readings)) in properties.iter().enumerate() {
            let taught = self.taught(lender, readings, &predicted[at], &rows).into_iter().flatten();
            member.terms.extend(taught.map(|(factor, term)| (slopes[at] * factor, term)));
        }
        let missed = |row: usize| (0..slopes.len()).map(|at| slopes[at] * (predicted[at][row] - hints[at][row])).sum();
        let lent_error = FLATTERY * root_mean_square((0..self.data.rows()).map(missed));
        let trust = lenders.iter().map(|lender| lender.trust).fold(0.0, f64::max);
        Ok(Member { error: member.error.hypot(lent_error), prior: PRIOR * trust, ..member })
    }

    /// A lender is fitted without the user's recipes, so that folds can share it. This is what their readings add to it.
    fn taught(
        &self,
        lender: &Lender,
        readings: &[f64],
        predicted: &[f64],
        rows: &Rows,
    ) -> Option<Vec<(f64, Arc<Fitted>)>> {
        let gap = |&row: &usize| Some((row, reading(lender, readings, row)? - predicted[row]));
        let (read, gaps): (Vec<usize>, Vec<f64>) = rows.places.iter().filter_map(gap).unzip();
        (!read.is_empty()).then(|| Joint::new(&lender.fitted, &self.data.x.select_rows(&read)))??.taught(&gaps)
    }
}
