//! Which of an input's values several rows or sources stand behind, and where they leave a gap.

use std::collections::HashMap;

use jominy_base::Scale;
use jominy_base::statistics::range;

use crate::Dataset;

/// With fewer witnesses than this, each of them counts.
pub(super) const MANY_WITNESSES: usize = 10;
/// A limit is set by a tenth of the witnesses: at least two, and no more than this.
const MOST_NEEDED: usize = 5;
/// How far a value may lie beyond that limit, as a share of the span within the limits. Papers differ most in their
/// compositions, and the star points of a designed experiment lie half a span out.
const SLACK_BETWEEN_SOURCES: f64 = 0.25;
const SLACK: f64 = 0.5;
/// A gap takes this share of the range, and is so many times as wide as any other.
const LEAST_GAP: f64 = 0.4;
const GAP_LEAD: f64 = 4.0;
/// Fewer values than this are the levels of a design, and what lies between them is what it was made to tell.
const FEWEST_VALUES: usize = 4;

/// Who vouches for each row: its source where the table has many, and otherwise its recipe.
pub(super) struct Witnesses {
    ids: Vec<usize>,
    pub are_sources: bool,
}

impl Witnesses {
    pub fn new(dataset: &Dataset) -> Self {
        match dataset.groups.as_ref().filter(|groups| groups.names.len() >= MANY_WITNESSES) {
            Some(groups) => Self { ids: groups.ids.clone(), are_sources: true },
            None => Self::recipes(dataset),
        }
    }

    pub fn recipes(dataset: &Dataset) -> Self {
        let mut known: HashMap<Vec<u64>, usize> = HashMap::new();
        let id = |row: &[f64]| {
            let next = known.len();
            *known.entry(row.iter().map(|value| value.to_bits()).collect()).or_insert(next)
        };
        Self { ids: dataset.rows.iter_rows().map(id).collect(), are_sources: false }
    }

    pub fn count(&self, rows: &[usize]) -> usize {
        let mut ids: Vec<usize> = rows.iter().map(|&row| self.ids[row]).collect();
        ids.sort_unstable();
        ids.dedup();
        ids.len()
    }

    /// The lowest and highest value of a variable that is not odd among `rows`.
    pub fn limits(&self, dataset: &Dataset, rows: &[usize], variable: usize) -> (f64, f64) {
        let scale = dataset.schema.variables[variable].scale;
        let values = || rows.iter().map(|&row| dataset.rows[(row, variable)]);
        let mut spans: HashMap<usize, (f64, f64)> = HashMap::new();
        for (&row, value) in rows.iter().zip(values()).filter(|(_, value)| !value.is_nan()) {
            let span = spans.entry(self.ids[row]).or_insert((value, value));
            *span = (span.0.min(value), span.1.max(value));
        }
        if spans.len() < MANY_WITNESSES {
            return range(values());
        }
        let is_part = dataset.schema.parts().contains(&variable);
        let lows = spans.values().map(|span| -span.0);
        // Those who left an addition out have no say in how much of it is usual.
        let highs = spans.values().map(|span| span.1).filter(|&high| !is_part || high > 0.0);
        let [low, high] = [-vouched(lows), vouched(highs)].map(|limit| scale.apply(limit));
        let is_of_sources = is_part && self.are_sources;
        if high <= low && !is_of_sources {
            return range(values());
        }
        let slack = (high - low).abs() * if is_of_sources { SLACK_BETWEEN_SOURCES } else { SLACK } * (1.0 + 1e-9);
        range(values().filter(|&value| (low.min(high) - slack..=low.max(high) + slack).contains(&scale.apply(value))))
    }
}

/// The highest value that enough of these reach; zero where there are not that many.
fn vouched(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_unstable_by(|a, b| b.total_cmp(a));
    values.get(values.len().div_ceil(10).clamp(2, MOST_NEEDED) - 1).copied().unwrap_or(0.0)
}

/// The empty stretch between two clusters of values, if there is one. Zero is left to stand apart by itself.
pub(super) fn gap(values: &[f64], scale: Scale) -> Option<[f64; 2]> {
    let mut values: Vec<f64> = values.iter().copied().filter(|&value| value != 0.0).collect();
    values.sort_unstable_by(f64::total_cmp);
    values.dedup();
    let mut stretches: Vec<(f64, [f64; 2])> =
        values.windows(2).map(|ends| (scale.apply(ends[1]) - scale.apply(ends[0]), [ends[0], ends[1]])).collect();
    stretches.sort_by(|a, b| b.0.total_cmp(&a.0));
    let whole: f64 = stretches.iter().map(|(width, _)| width).sum();
    let [(widest, ends), (next, _), ..] = stretches[..] else { return None };
    (values.len() >= FEWEST_VALUES && widest >= (LEAST_GAP * whole).max(GAP_LEAD * next)).then_some(ends)
}
