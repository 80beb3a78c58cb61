//! Scores rows by one rule, given what is measured and what is already planned.
//!
//! A planned row is believed to turn out as predicted: it raises the bar, and lowers the doubt around it. Scores are
//! logarithms, so that the chance of meeting the limits and of not failing are added on.

use jominy_base::{Matrix, Seed};
use rayon::prelude::*;

use super::outlook::{Ahead, Beliefs};
use super::{Brief, Goal, Rule, Want};
use crate::front::Front;
use crate::{Belief, Distance};

/// Rows scored on one thread at a time.
const BLOCK: usize = 2_048;
/// A bound is blurred by this share of its goal's scatter, so that it can be weighed against a chance.
const BLUR: f64 = 0.25;
/// The deviation less the measurement error is at least this share of the deviation.
const LEAST_DOUBT: f64 = 0.1;
/// Outweighs any score, yet leaves the order among rows that all incur it.
const FORBIDDEN: f64 = -1e9;

/// What holds for a whole batch.
pub(super) struct Setting<'a> {
    pub brief: &'a Brief<'a>,
    pub distance: &'a Distance,
    /// Picks keep this far from each other, from pending work and from failed runs, where they can.
    pub apart: f64,
    pub at_measured: Beliefs,
    /// The standard deviation of each goal's measurements.
    pub scatters: Vec<f64>,
    pub seed: Seed,
}

/// What the candidates' predictions span.
#[derive(Clone, Debug, Default)]
pub(super) struct Span {
    /// The merits of the candidates that no other beats and that likely meet the limits.
    pub best: Matrix,
    /// The lowest and highest prediction for the first goal.
    pub range: (f64, f64),
}

pub(super) struct Judge<'a> {
    setting: &'a Setting<'a>,
    rule: Rule,
    /// Failed runs, pending work and the picks so far.
    planned: &'a Matrix,
    ahead: Vec<Option<Ahead>>,
    front: Front,
    range: (f64, f64),
}

impl<'a> Setting<'a> {
    pub fn new(brief: &'a Brief<'a>, distance: &'a Distance, apart: f64, seed: Seed) -> Self {
        let scatters = brief.goals.iter().map(|goal| scatter(&goal.measured)).collect();
        Self { brief, distance, apart, at_measured: Beliefs::new(&brief.goals, brief.measured), scatters, seed }
    }

    /// The objectives' predicted merits, or None for a row that likely misses a limit.
    pub fn merits(&self, beliefs: &[Belief]) -> Option<Vec<f64>> {
        let pairs = || self.brief.goals.iter().zip(beliefs);
        let log_chance: f64 = pairs().map(|(goal, &belief)| goal.log_chance(belief)).sum();
        (log_chance >= 0.5f64.ln()).then(|| pairs().filter_map(|(goal, belief)| goal.merit(belief.mean)).collect())
    }

    /// The objectives' measured merits, or None for a row that missed a limit.
    fn measured_merits(&self, row: usize) -> Option<Vec<f64>> {
        let goals = &self.brief.goals;
        let missed =
            |goal: &Goal| matches!(goal.want, Want::Within(low, high) if !(low..=high).contains(&goal.measured[row]));
        (!goals.iter().any(missed)).then(|| goals.iter().filter_map(|goal| goal.merit(goal.measured[row])).collect())
    }

    /// A little worse than the worst measurement of each objective.
    fn reference(&self) -> Vec<f64> {
        let worst = |(goal, scatter): (&Goal, &f64)| {
            goal.merit(0.0)?;
            let worst = goal.measured.iter().filter_map(|&value| goal.merit(value)).fold(f64::NAN, f64::min);
            Some(if worst.is_finite() { worst - 0.4 * scatter } else { 0.0 })
        };
        self.brief.goals.iter().zip(&self.scatters).filter_map(worst).collect()
    }
}

impl<'a> Judge<'a> {
    pub fn new(setting: &'a Setting<'a>, rule: Rule, planned: &'a Matrix, span: &Span) -> Self {
        let (brief, reference) = (setting.brief, setting.reference());
        let beliefs = Beliefs::new(&brief.goals, planned);
        let ahead = |(place, goal): (usize, &Goal)| {
            let beliefs = (0..planned.rows()).map(|row| beliefs.row(row)[place]);
            rule.climbs().then(|| Ahead::new(goal.model, planned, beliefs))?
        };
        let done = (0..brief.measured.rows()).filter_map(|row| match rule {
            Rule::GainOnMeasured => setting.measured_merits(row),
            _ => setting.merits(setting.at_measured.row(row)),
        });
        let coming = (brief.failed.rows()..planned.rows()).filter_map(|row| setting.merits(beliefs.row(row)));
        let mut reached = Matrix::from_rows(reference.len(), done.chain(coming));
        if rule == Rule::GainOnPredicted {
            span.best.iter_rows().for_each(|row| reached.push_row(row));
        }
        let front = if reference.is_empty() { Front::new(&[]) } else { Front::over(&reached, &reference) };
        let ahead = brief.goals.iter().enumerate().map(ahead).collect();
        Self { setting, rule, planned, ahead, front, range: span.range }
    }

    pub fn score(&self, rows: &Matrix) -> Vec<f64> {
        self.score_believed(rows, &Beliefs::new(&self.setting.brief.goals, rows))
    }

    pub fn score_believed(&self, rows: &Matrix, beliefs: &Beliefs) -> Vec<f64> {
        let kept = |(goal, ahead): (&Goal, &Option<Ahead>)| {
            Some(ahead.as_ref()?.kept(goal.model.correlation(rows, self.planned)?))
        };
        self.score_each(rows, beliefs, &self.setting.brief.goals.iter().zip(&self.ahead).map(kept).collect::<Vec<_>>())
    }

    /// At least the score, as planned rows only lower it, and far cheaper.
    pub fn ceiling(&self, rows: &Matrix, beliefs: &Beliefs) -> Vec<f64> {
        self.score_each(rows, beliefs, &vec![None; self.ahead.len()])
    }

    fn score_each(&self, rows: &Matrix, beliefs: &Beliefs, kept: &[Option<Vec<f64>>]) -> Vec<f64> {
        let mut scores = vec![0.0; rows.rows()];
        scores.par_chunks_mut(BLOCK).enumerate().for_each(|(block, scores)| {
            let (mut shares, mut merits) = (vec![], vec![]);
            for (row, score) in (block * BLOCK..).zip(scores) {
                shares.clear();
                shares.extend(kept.iter().map(|kept| kept.as_ref().map_or(1.0, |kept| kept[row])));
                let worth = self.worth(row, rows.row(row), beliefs.row(row), &shares, &mut merits);
                // `max` turns a NaN into the lowest score.
                *score = worth.max(10.0 * FORBIDDEN) + self.crowding(rows.row(row));
            }
        });
        scores
    }

    /// `kept` is the share of each goal's doubt that planned rows leave. `merits` is scratch space.
    fn worth(&self, place: usize, row: &[f64], beliefs: &[Belief], kept: &[f64], merits: &mut Vec<Belief>) -> f64 {
        let Setting { brief, scatters, seed, .. } = self.setting;
        match self.rule {
            Rule::Random => {
                return (seed.index(self.planned.rows()).index(place).value() as f64 / u64::MAX as f64).ln();
            }
            Rule::Gap => return self.gap(row).ln(),
            Rule::Band { band, bands } => {
                let (low, high) = self.range;
                let position = (beliefs[0].mean - low) / (high - low).max(f64::MIN_POSITIVE) * bands as f64;
                let outside = (position - band as f64 - 0.5).abs() - 0.5;
                return if outside > 0.0 { -100.0 * (1.0 + outside) } else { self.gap(row).ln() };
            }
            Rule::Doubt => {
                let doubt = |goal: usize| (beliefs[goal].sd * kept[goal] / scatters[goal]).powi(2);
                return (0..beliefs.len()).map(doubt).sum::<f64>().max(1e-300).ln();
            }
            _ => {}
        }
        merits.clear();
        merits.extend((0..beliefs.len()).filter_map(|goal| self.merit(goal, beliefs[goal], kept[goal])));
        let gain = match self.rule {
            Rule::Chance => self.front.log_chance_of_gain(merits),
            _ => self.front.log_expected_gain(merits),
        };
        // A row like a planned one would meet or miss the limits with it, so it is worth less as a second try.
        let steered =
            brief.goals.iter().zip(beliefs).any(|(goal, belief)| goal.merit(0.0).is_some() && belief.sd > 0.0);
        let limit = |goal: usize| {
            let (log_chance, limited) =
                (brief.goals[goal].log_chance(beliefs[goal]), matches!(brief.goals[goal].want, Want::Within(..)));
            let at_stake = if steered { -log_chance.exp_m1() } else { 1.0 };
            if limited { log_chance + 2.0 * at_stake * kept[goal].ln() } else { 0.0 }
        };
        gain + (0..beliefs.len()).map(limit).sum::<f64>()
    }

    /// The belief about one objective's merit, as this rule sees it.
    fn merit(&self, place: usize, belief: Belief, kept: f64) -> Option<Belief> {
        let (goal, scatter) = (&self.setting.brief.goals[place], self.setting.scatters[place]);
        let Want::Best(sense) = goal.want else { return None };
        let sd = match self.rule {
            Rule::GainOnMeasured | Rule::GainOnPredicted => {
                let whole = belief.total_sd();
                (whole - goal.error.unwrap_or(belief.noise)).max(LEAST_DOUBT * whole)
            }
            _ => belief.sd,
        };
        let merit = sense.merit_of(Belief { sd, ..belief });
        let sd = (merit.sd * kept).max(1e-3 * scatter);
        Some(match self.rule {
            Rule::Bound { deviations } => Belief { mean: merit.mean + deviations * sd, sd: BLUR * scatter, ..merit },
            Rule::Mean => Belief { sd: BLUR * scatter, ..merit },
            // Without a margin, the likeliest gain is a tiny one next to the best row.
            Rule::Chance => Belief { mean: merit.mean - 0.05 * scatter, sd, ..merit },
            _ => Belief { sd, ..merit },
        })
    }

    fn gap(&self, row: &[f64]) -> f64 {
        let Setting { brief, distance, .. } = self.setting;
        distance.to_nearest(row, brief.measured).min(distance.to_nearest(row, self.planned)).clamp(1e-9, 1e9)
    }

    /// What a row loses by lying beside a planned one, or nearer to a failed run than to any that worked.
    fn crowding(&self, row: &[f64]) -> f64 {
        let Setting { brief, distance, apart, .. } = self.setting;
        let mut loss = 0.0;
        if *apart > 0.0 && distance.is_within(row, self.planned, *apart) {
            loss += FORBIDDEN * (2.0 - distance.to_nearest(row, self.planned) / apart);
        }
        if brief.failed.rows() > 0 {
            let worked = distance.to_nearest(row, brief.measured).clamp(1e-9, 1.0);
            loss += 8.0 * (distance.to_nearest(row, brief.failed) / worked).clamp(1e-9, 1.0).ln();
        }
        loss
    }
}

/// The standard deviation of the values that are there, or a stand-in where they do not vary.
fn scatter(values: &[f64]) -> f64 {
    let known = || values.iter().filter(|value| value.is_finite());
    let mean = known().sum::<f64>() / known().count() as f64;
    let deviation = (known().map(|value| (value - mean).powi(2)).sum::<f64>() / known().count() as f64).sqrt();
    [deviation, mean.abs()].into_iter().find(|&size| size > 1e-12 * mean.abs()).unwrap_or(1.0)
}
