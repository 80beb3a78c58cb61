//! What holds for a whole batch: the bar that the measurements set, and how far picks keep from other experiments.

use jominy_base::statistics::{deviation, mean};
use jominy_base::{Matrix, Seed};

use super::fantasy::{Beliefs, Memory};
use super::{Brief, Candidates, Goal, Want};
use crate::distance::Neighbours;
use crate::{Belief, Dimension, Distance, Space};

/// In a space, closer experiments than this are replicates in all but name: so much of a range for each free input, up
/// to four of them.
const APART_AN_INPUT: f64 = 0.025;
/// Outweighs any score, yet leaves the order among rows that all incur it.
const FORBIDDEN: f64 = -1e9;

pub(super) struct Setting<'a> {
    pub brief: &'a Brief<'a>,
    pub at_measured: Beliefs,
    pub memory: Memory<'a>,
    /// The standard deviation of each goal's measurements.
    pub scatters: Vec<f64>,
    pub seed: Seed,
    distance: &'a Distance,
    /// Where they can, picks keep this far from planned rows and half as far from `alike`. Zero for a pool.
    apart: f64,
    /// The measured rows that were tested under the space's conditions.
    alike: Neighbours<'a>,
    measured: Neighbours<'a>,
}

impl<'a> Setting<'a> {
    pub fn new(brief: &'a Brief<'a>, candidates: Candidates<'a>, seed: Seed) -> Self {
        let (distance, apart, alike) = match candidates {
            Candidates::Space(space) => {
                (space.distance(), APART_AN_INPUT * space.free().len().min(4) as f64, alike(space, brief.measured))
            }
            Candidates::Pool { distance, .. } => (distance, 0.0, Matrix::default()),
        };
        let scatters = brief.goals.iter().map(|goal| scatter(&goal.measured)).collect();
        Self {
            brief,
            at_measured: Beliefs::new(&brief.goals, brief.measured),
            memory: Memory::new(&brief.goals),
            scatters,
            seed,
            distance,
            apart,
            alike: Neighbours::new(distance, &alike),
            measured: Neighbours::new(distance, brief.measured),
        }
    }

    /// The objectives' predicted merits, or None for a row that likely misses a limit.
    pub fn merits(&self, beliefs: &[Belief]) -> Option<Vec<f64>> {
        let pairs = || self.brief.goals.iter().zip(beliefs);
        let log_chance: f64 = pairs().map(|(goal, &belief)| goal.log_chance(belief)).sum();
        (log_chance >= 0.5f64.ln()).then(|| pairs().filter_map(|(goal, belief)| goal.merit(belief.mean)).collect())
    }

    /// The objectives' measured merits, or None for a row that missed a limit.
    pub fn measured_merits(&self, row: usize) -> Option<Vec<f64>> {
        let goals = &self.brief.goals;
        let missed =
            |goal: &Goal| matches!(goal.want, Want::Within(low, high) if !(low..=high).contains(&goal.measured[row]));
        (!goals.iter().any(missed)).then(|| goals.iter().filter_map(|goal| goal.merit(goal.measured[row])).collect())
    }

    /// A little worse than the worst measurement of each objective.
    pub fn reference(&self) -> Vec<f64> {
        let worst = |(goal, scatter): (&Goal, &f64)| {
            goal.merit(0.0)?;
            let worst = goal.measured.iter().filter_map(|&value| goal.merit(value)).fold(f64::NAN, f64::min);
            Some(if worst.is_finite() { worst - 0.4 * scatter } else { 0.0 })
        };
        self.brief.goals.iter().zip(&self.scatters).filter_map(worst).collect()
    }

    /// Where rows can lie arbitrarily close, a noisy pick that left much doubt around it would draw the next one there.
    pub fn sharpened(&self, belief: Belief) -> Belief {
        if self.apart > 0.0 { Belief { noise: belief.noise.min(0.5 * belief.sd), ..belief } } else { belief }
    }

    /// The places of the planned rows that are among the `each` nearest to any of `rows`.
    pub fn beside(&self, rows: &Matrix, planned: &Matrix, each: usize) -> Vec<usize> {
        let mut places = Vec::new();
        for row in rows.iter_rows() {
            let mut gaps: Vec<(f64, usize)> =
                planned.iter_rows().map(|other| self.distance.between(row, other)).zip(0..).collect();
            gaps.select_nth_unstable_by(each, |a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            places.extend(gaps[..each].iter().map(|(_, place)| place));
        }
        places.sort_unstable();
        places.dedup();
        places
    }

    /// How far a row is from every measured and planned one.
    pub fn gap(&self, row: &[f64], planned: &Matrix) -> f64 {
        self.measured.to_nearest(row).min(self.distance.to_nearest(row, planned)).clamp(1e-9, 1e9)
    }

    /// What a row loses by lying beside another experiment, or nearer to a failed run than to any that worked.
    pub fn crowding(&self, row: &[f64], planned: &Matrix) -> f64 {
        let Self { brief, distance, .. } = self;
        let mut loss = 0.0;
        let is_beside = self.apart > 0.0 && distance.is_within(row, planned, self.apart);
        let to_planned = if is_beside { distance.to_nearest(row, planned) } else { f64::INFINITY };
        for (gap, apart) in [(to_planned, self.apart), (self.alike.to_nearest(row), self.apart / 2.0)] {
            if apart > 0.0 && gap <= apart {
                loss += FORBIDDEN * (2.0 - gap / apart);
            }
        }
        if brief.failed.rows() > 0 {
            let worked = self.measured.to_nearest(row).clamp(1e-9, 1.0);
            let clearance = (distance.to_nearest(row, brief.failed) / worked).clamp(1e-9, 1.0);
            loss += if clearance < 0.5 { FORBIDDEN * (1.0 - clearance) } else { 8.0 * clearance.ln() };
        }
        loss
    }
}

/// A row with a blank input is like no other.
fn alike(space: &Space, measured: &Matrix) -> Matrix {
    let matches = |(dimension, value): (&Dimension, &f64)| match dimension {
        // Distances leave out an axis of one value.
        Dimension::Chosen(axis) if axis.count() == 1 => axis.contains(*value),
        Dimension::Chosen(_) => !value.is_nan(),
        Dimension::Fixed(fixed) => value == fixed,
        Dimension::Derived(_) => true,
    };
    Matrix::from_rows(
        measured.cols(),
        measured.iter_rows().filter(|row| space.dimensions().iter().zip(*row).all(matches)),
    )
}

/// The standard deviation of the values that are there, or a stand-in where they do not vary.
fn scatter(values: &[f64]) -> f64 {
    let known: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
    let level = mean(&known).abs();
    [deviation(&known), level].into_iter().find(|&size| size > 1e-12 * level).unwrap_or(1.0)
}
