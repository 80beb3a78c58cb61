//! Respaces one input, so that a step among its small values can count for more than a step among its large ones.

use jominy_base::statistics::{deviation, mean};
use serde::{Deserialize, Serialize};

use super::link::{bent, unbent};

/// What a warped input spans over the training rows: about that of a standardised, evenly spread one.
pub(super) const SPAN: f64 = 3.5;

/// A part of the range may be stretched this many times. Without a limit, a cluster of trace amounts becomes a cliff.
const STEEPEST: f64 = 12.0;
/// A stray lies this many times further from the other values than they span.
const STRAY: f64 = 2.0;
/// A curve is drawn in this many straight pieces.
const PIECES: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spacing {
    Even,
    /// Bent toward a logarithm until the values are no longer skewed, as suits times and trace elements.
    Unskewed,
    /// By rank, which opens up clusters of nearly equal values.
    Ranked,
}

/// A broken line through (`knots`, `values`), level beyond its ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Warp {
    /// The column of the model's input that this reads.
    pub column: usize,
    /// At least two, rising.
    pub knots: Vec<f64>,
    pub values: Vec<f64>,
}

impl Warp {
    pub(super) fn identity(column: usize) -> Self {
        Self { column, knots: vec![-1e6, 0.0, 1e6], values: vec![-1e6, 0.0, 1e6] }
    }

    /// The training values come out centred on 0, and `span` wide. The line goes on for `margin` of their range.
    pub(super) fn learn(column: usize, mut seen: Vec<f64>, spacing: Spacing, span: f64, margin: f64) -> Self {
        seen.sort_unstable_by(f64::total_cmp);
        let low = seen[0];
        let width = seen[seen.len() - 1] - seen[0];
        if width <= 0.0 {
            return Self { column, knots: vec![0.0, 1.0], values: vec![0.0; 2] };
        }
        let shares: Vec<f64> = seen.iter().map(|x| (x - low) / width).collect();
        let (mut line, kept) = match spacing {
            Spacing::Even => without_strays(&shares),
            Spacing::Unskewed => (without_cliffs(&unskewed(&shares)), 1.0),
            Spacing::Ranked => (without_cliffs(&ranked(&shares)), 1.0),
        };
        line.insert(0, (-margin * kept, -margin));
        line.push((1.0 + margin * kept, 1.0 + margin));
        let (knots, values) = line.into_iter().map(|(share, value)| (low + width * share, span * value)).unzip();
        let mut warp = Self { column, knots, values };
        let centre = mean(&seen.iter().map(|&x| warp.apply(x)).collect::<Vec<_>>());
        warp.values.iter_mut().for_each(|value| *value -= centre);
        warp
    }

    #[inline]
    pub fn apply(&self, x: f64) -> f64 {
        let knots = &self.knots;
        let last = self.knots.len() - 1;
        let at = knots[1..last].partition_point(|&knot| knot < x);
        let share = ((x - knots[at]) / (knots[at + 1] - knots[at])).clamp(0.0, 1.0);
        self.values[at] + share * (self.values[at + 1] - self.values[at])
    }
}

/// A straight line, but that a few values far beyond the rest are drawn in, so that a typo cannot squeeze all the others
/// into a corner. Also gives the share of the range that is left.
fn without_strays(shares: &[f64]) -> (Vec<(f64, f64)>, f64) {
    let few = (1 + shares.len() / 16).min(shares.len() / 10);
    let [low, high] = [shares[few], shares[shares.len() - 1 - few]];
    let width = high - low;
    let [has_low, has_high] = [low, 1.0 - high].map(|beyond| width > 0.0 && beyond > STRAY * width);
    if !has_low && !has_high {
        return (vec![], 1.0);
    }
    // Half a width past the rest is left as it is, and all beyond that shrinks to another half.
    let half = width / 2.0;
    let start = if has_low { low - half } else { 0.0 };
    let end = if has_high { high + half } else { 1.0 };
    let below = f64::from(has_low) * half;
    let kept = below + end - start + f64::from(has_high) * half;
    let mut line = vec![(0.0, 0.0), (start, below / kept), (end, (below + end - start) / kept), (1.0, 1.0)];
    line.dedup_by(|next, last| next.0 == last.0);
    (line, kept)
}

/// `shares` rise from 0 to 1, as does the line.
fn unskewed(shares: &[f64]) -> Vec<(f64, f64)> {
    let some: Vec<f64> = shares.iter().copied().step_by(shares.len().div_ceil(400)).collect();
    let cost = |bend: f64| {
        let values: Vec<f64> = some.iter().map(|&share| bent(bend, share)).collect();
        let centre = mean(&values);
        let sd = deviation(&values).max(1e-9);
        let skew = values.iter().map(|value| ((value - centre) / sd).powi(3)).sum::<f64>() / values.len() as f64;
        // The second term keeps a few rows' chance skew from bending the line.
        skew * skew + 0.02 * bend * bend
    };
    let bends = (-2..=8).map(|bend| (cost(bend.into()), f64::from(bend)));
    let bend = bends.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(0.0, |best| best.1);
    let pieces = if bend == 0.0 { 1 } else { PIECES };
    (0..=pieces).map(|at| at as f64 / pieces as f64).map(|value| (unbent(bend, value), value)).collect()
}

fn ranked(shares: &[f64]) -> Vec<(f64, f64)> {
    let rank =
        |x: f64| (shares.partition_point(|&other| other < x) + shares.partition_point(|&other| other <= x)) as f64;
    let mut knots: Vec<f64> = (0..=PIECES).map(|at| shares[at * (shares.len() - 1) / PIECES]).collect();
    // Values that differ only by rounding are one value.
    knots.dedup_by(|next, kept| *next - *kept < 1e-9);
    let first = rank(knots[0]);
    let last = rank(knots[knots.len() - 1]);
    knots.into_iter().map(|knot| (knot, (rank(knot) - first) / (last - first))).collect()
}

/// The same line with no piece steeper than `STEEPEST`. What those give up is spread evenly.
fn without_cliffs(line: &[(f64, f64)]) -> Vec<(f64, f64)> {
    let mut climbed = vec![0.0];
    for pair in line.windows(2) {
        let step = (pair[1].1 - pair[0].1).min(STEEPEST * (pair[1].0 - pair[0].0));
        climbed.push(climbed[climbed.len() - 1] + step);
    }
    let spare = 1.0 - climbed[climbed.len() - 1];
    line.iter().zip(climbed).map(|(&(knot, _), climbed)| (knot, climbed + spare * knot)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const MARGIN: f64 = 0.6;

    #[test]
    fn a_cluster_of_traces_is_opened_without_becoming_a_cliff() {
        let silicon: Vec<f64> = (0..100)
            .map(|row| if row < 80 { 0.01 + 0.0005 * f64::from(row) } else { f64::from(row - 79) / 4.0 })
            .collect();
        for spacing in [Spacing::Unskewed, Spacing::Ranked] {
            let warp = Warp::learn(0, silicon.clone(), spacing, 1.0, MARGIN);
            assert!((0.05..0.12).contains(&(warp.apply(0.05) - warp.apply(0.01))), "{spacing:?}");
        }
    }

    #[test]
    fn a_value_with_a_digit_too_many_leaves_the_others_half_the_span() {
        let typed: Vec<f64> = (0..20).map(|step| 400.0 + 10.0 * f64::from(step)).chain([5500.0]).collect();
        let warp = Warp::learn(0, typed, Spacing::Even, 1.0, MARGIN);
        assert!((0.45..0.6).contains(&(warp.apply(590.0) - warp.apply(400.0))));
        assert!((warp.apply(400.0) - warp.apply(350.0) - (warp.apply(450.0) - warp.apply(400.0))).abs() < 1e-9);
    }

    #[test]
    fn ages_that_double_come_out_more_evenly_spaced_unless_left_alone() {
        let ages: Vec<f64> = (0..9).map(|step| 2f64.powi(step)).collect();
        for (spacing, middle) in [(Spacing::Even, 15.0 / 255.0), (Spacing::Unskewed, 0.37), (Spacing::Ranked, 0.45)] {
            let warp = Warp::learn(0, ages.clone(), spacing, 1.0, MARGIN);
            let from_first = |age: f64| warp.apply(age) - warp.apply(1.0);
            assert!((from_first(16.0) - middle).abs() < 0.06, "{spacing:?}: {}", from_first(16.0));
            assert!((from_first(256.0) - 1.0).abs() < 1e-12 && (from_first(1e9) - 1.0 - MARGIN).abs() < 1e-12);
        }
    }
}
