//! What a column's relation to a target or to the composition says.

use std::collections::HashMap;

use jominy_table::{Column, Table};

use super::evidence::{Evidence, weight};
use super::values::Profile;
use super::{Reason, Use};

/// With fewer different values, a relation may hold by chance.
const FEWEST: usize = 8;

pub(super) fn weigh_against_targets<'a>(
    column: &Profile,
    is_named_as_set: bool,
    targets: impl Iterator<Item = &'a Profile> + Clone,
    evidence: &mut Evidence,
) {
    let is_blank_alike = |target: &Profile| {
        let is_alike = column.rows.iter().zip(&target.rows).all(|(own, other)| own.is_none() == other.is_none());
        is_alike && target.filled + 2 <= target.rows.len()
    };
    if targets.clone().any(is_blank_alike) {
        evidence.add(Use::Property, Reason::BlankWithTarget, weight::BLANK_WITH_TARGET);
    }
    if let Some(weight) = targets.filter_map(|target| weight_as_copy(column, target)).reduce(f64::max) {
        // A result may follow one setting alone, so against such a name this only raises the question.
        let most = if is_named_as_set { weight::SETTING_NAME } else { weight };
        evidence.add(Use::Property, Reason::TargetAgain, weight.min(most));
    }
}

/// A column that rises or falls with a target in every row is that target again: surely so if it is the target in
/// another unit, its logarithm or its inverse.
fn weight_as_copy(column: &Profile, target: &Profile) -> Option<f64> {
    let pairs = column.numbers.iter().copied().zip(target.numbers.iter().copied());
    let mut pairs: Vec<(f64, f64)> = pairs.filter(|(own, other)| own.is_finite() && other.is_finite()).collect();
    pairs.sort_by(|one, other| one.0.total_cmp(&other.0));
    let steps = || pairs.windows(2).filter(|pair| pair[0].0 != pair[1].0).map(|pair| pair[1].1 - pair[0].1);
    let rising = steps().filter(|&step| step > 0.0).count();
    let falling = steps().filter(|&step| step < 0.0).count();
    let against = rising.min(falling);
    if rising + falling + 1 < FEWEST || 10 * against > rising + falling || column.has_levels() {
        return None;
    }
    let scales: [fn(f64) -> f64; 3] = [|value| value, f64::ln, f64::recip];
    let is_rescaled = scales.iter().any(|scale| {
        is_straight(pairs.iter().map(|&(own, other)| (scale(own), other)).collect())
            || is_straight(pairs.iter().map(|&(own, other)| (own, scale(other))).collect())
    });
    let is_ranked_alike = 50 * against <= rising + falling;
    is_rescaled.then_some(weight::TARGET_RESCALED).or(is_ranked_alike.then_some(weight::RANKED_AS_TARGET))
}

/// Whether points in order lie on the line through their quartiles, but for rounding and a few slips of the hand.
fn is_straight(points: Vec<(f64, f64)>) -> bool {
    let (low, high) = (points[points.len() / 4], points[3 * points.len() / 4]);
    let along = |value: f64, low: f64, high: f64| (value - low) / (high - low);
    let is_on_line = |point: &&(f64, f64)| {
        let share = along(point.0, low.0, high.0);
        (share - along(point.1, low.1, high.1)).abs() < 0.01 * share.abs().max(1.0)
    };
    10 * points.iter().filter(is_on_line).count() >= 9 * points.len()
}

/// Which rows have the same composition.
pub(super) struct Alloys {
    /// For each row, the first with its composition.
    first: Vec<usize>,
    count: usize,
}

impl Alloys {
    pub fn new(parts: &[&Profile]) -> Self {
        let rows = parts.first().map_or(0, |part| part.rows.len());
        let mut seen = HashMap::new();
        let first =
            |row: usize| *seen.entry(parts.iter().map(|part| part.rows[row]).collect::<Vec<_>>()).or_insert(row);
        let first = (0..rows).map(first).collect();
        Self { first, count: seen.len() }
    }

    /// The rows in which a column differs from an earlier row of the same composition.
    fn exceptions(&self, column: &Profile) -> usize {
        (0..self.first.len()).filter(|&row| column.rows[row] != column.rows[self.first[row]]).count()
    }

    /// Whether a column tells apart few rows that the composition does not.
    pub fn settle(&self, column: &Profile) -> bool {
        10 * self.exceptions(column) <= self.first.len()
    }

    /// A number that is new with nearly every alloy, and the same whenever an alloy recurs, is computed from it.
    pub fn weigh(&self, column: &Profile, evidence: &mut Evidence) {
        let repeats = self.first.len() - self.count;
        let is_new_with_each = column.distinct >= FEWEST && 2 * column.distinct > self.count;
        if !column.numbers.is_empty()
            && is_new_with_each
            && repeats >= FEWEST
            && 20 * self.exceptions(column) <= repeats
        {
            evidence.add(Use::Ignored, Reason::RepeatsElements, weight::FOLLOWS_COMPOSITION);
        }
    }
}

/// The columns that hold a target's own quantity at other places: `Position B4` and `Position C6` for `Position A5`.
pub(super) fn measured_elsewhere(table: &Table, target: usize) -> Vec<usize> {
    let quantity = |column: &Column| {
        let (stem, place) = column.header.name.rsplit_once([' ', '_'])?;
        let is_place = place.len() == 1 || place.contains(|c: char| c.is_ascii_digit());
        let (count, sum) = column
            .numbers()
            .filter(|number| !number.is_nan())
            .fold((0.0, 0.0), |(count, sum), number| (count + 1.0, sum + number));
        (is_place && stem.len() > 2).then(|| ((stem.to_owned(), column.header.unit.clone()), sum / count))
    };
    let Some((own, mean)) = quantity(&table.columns[target]) else { return Vec::new() };
    let is_alike = |&column: &usize| {
        quantity(&table.columns[column]).is_some_and(|(name, other)| name == own && (other / mean - 1.0).abs() < 0.25)
    };
    let alike: Vec<usize> = (0..table.columns.len()).filter(|&column| column != target).filter(is_alike).collect();
    if alike.len() >= 2 { alike } else { Vec::new() }
}
