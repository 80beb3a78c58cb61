//! Our own rows again in another table, which may have printed them with fewer digits or in another unit.
//!
//! A copy that stayed would tell validation the answer, while a near twin that is dropped costs little. So a row counts
//! as a copy wherever rounding could explain the difference.

use jominy_base::statistics::range;

use super::units::Conversion;
use crate::Dataset;
use crate::dataset::Target;
use crate::schema::{Kind, values};

/// What rounding may do to a result, as a share of its size.
const RESULT_SLACK: f64 = 0.005;
/// The same for an input, as a share of its size or of our range.
const INPUT_SLACK: f64 = 0.03;
/// Papers give an element to one decimal of a percent, and sometimes leave a trace out.
const ELEMENT_SLACK: f64 = 0.000_6;

pub(super) struct Copies<'a> {
    /// Each of our measured rows, with its result.
    ours: Vec<(&'a [f64], f64)>,
    /// Each shared variable, and how far apart two values of it may lie whatever their size. None for a category.
    inputs: Vec<(usize, Option<f64>)>,
    /// Half of the coarser table's last digit.
    result: f64,
}

fn last_digit(decimals: u8) -> f64 {
    0.1f64.powi(decimals.into())
}

impl<'a> Copies<'a> {
    pub fn new(own: &'a Dataset, ours: &Target, shared: &[usize], theirs: &Target, conversion: Conversion) -> Self {
        let total = own.schema.composition.as_ref().and_then(|whole| whole.total).unwrap_or(100.0);
        let slack = |at: usize| {
            let variable = &own.schema.variables[at];
            let (low, high) = range(own.rows.column(at));
            let of_range = if variable.scale.is_log() { 0.0 } else { INPUT_SLACK * (high - low) };
            let of_element = variable.element.map_or(0.0, |_| ELEMENT_SLACK * total);
            matches!(variable.kind, Kind::Number { .. }).then(|| of_range.max(of_element))
        };
        let digit = |target: &Target| last_digit(values::decimals(target.numbers().into_iter()));
        let theirs = conversion.apply(digit(theirs)) - conversion.apply(0.0);
        Self {
            ours: ours
                .measured_rows()
                .into_iter()
                .map(|row| (own.rows.row(row), ours.observations[row].number()))
                .collect(),
            inputs: shared.iter().map(|&at| (at, slack(at))).collect(),
            result: 0.501 * digit(ours).max(theirs),
        }
    }

    /// `row` and `result` are in our units. A blank on either side tells no difference.
    pub fn has(&self, row: &[f64], result: f64) -> bool {
        self.ours.iter().any(|&(ours, our_result)| {
            let differs = |&(at, slack): &(usize, Option<f64>)| {
                (ours[at] - row[at]).abs() > slack.map_or(0.0, |slack| slack.max(INPUT_SLACK * ours[at].abs()))
            };
            (our_result - result).abs() <= self.result.max(RESULT_SLACK * result.abs())
                && !self.inputs.iter().any(differs)
        })
    }
}
