//! Scores rows by one rule, given what is measured and what is already planned.
//!
//! A planned row is believed to turn out as predicted: it raises the bar, and lowers the doubt around it. Scores are
//! logarithms, so that the chance of meeting the limits and of not failing are added on.

use jominy_base::Matrix;
use rayon::prelude::*;

use super::fantasy::{Beliefs, Fantasy};
use super::setting::Setting;
use super::{Goal, Rule, Want};
use crate::Belief;
use crate::front::Front;
use crate::normal::log_cdf;

/// Rows scored on one thread at a time.
const BLOCK: usize = 2_048;
/// A bound is blurred by this share of its goal's scatter, so that it can be weighed against a chance.
const BLUR: f64 = 0.25;
/// The deviation less the measurement error is at least this share of the deviation.
const LEAST_DOUBT: f64 = 0.1;

/// The work of allowing for planned rows grows with their cube. Beyond so many, rows are scored a few at a time, in view
/// of only the planned rows nearest to each.
pub(super) const MOST_AHEAD: usize = 64;
const FEW_ROWS: usize = 16;
const NEAREST_AHEAD: usize = 4;

/// What the candidates' predictions span.
#[derive(Clone, Debug, Default)]
pub(super) struct Span {
    /// The merits of the candidates that no other beats and that likely meet the limits.
    pub best: Matrix,
    /// The lowest and highest prediction for the first goal.
    pub range: (f64, f64),
    /// The merit that only the best few listed candidates are expected to pass.
    pub bar: Option<f64>,
}

pub(super) struct Judge<'a> {
    setting: &'a Setting<'a>,
    rule: Rule,
    /// Failed runs, pending work and the picks so far.
    planned: &'a Matrix,
    beliefs: &'a Beliefs,
    /// For each goal. None where too many rows are planned to see them all at once.
    fantasies: Option<Vec<Option<Fantasy>>>,
    front: Front,
    range: (f64, f64),
    bar: Option<f64>,
}

impl<'a> Judge<'a> {
    /// `beliefs` are those of the planned rows.
    pub fn new(
        setting: &'a Setting<'a>,
        rule: Rule,
        (planned, beliefs): (&'a Matrix, &'a Beliefs),
        span: &Span,
    ) -> Self {
        let brief = setting.brief;
        let reference = setting.reference();
        let done = (0..brief.measured.rows()).filter_map(|row| match rule {
            Rule::GainOnMeasured => setting.measured_merits(row),
            _ => setting.merits(setting.at_measured.row(row)),
        });
        let coming = (brief.failed.rows()..planned.rows()).filter_map(|row| setting.merits(beliefs.row(row)));
        let mut reached = Matrix::from_rows(reference.len(), done.chain(coming));
        if rule == Rule::GainOnPredicted {
            span.best.iter_rows().for_each(|row| reached.push_row(row));
        }
        let front = Front::over(&reached, &reference);
        let is_whole = planned.rows() <= MOST_AHEAD || !rule.climbs();
        let fantasies = is_whole.then(|| fantasies(setting, rule, planned, beliefs));
        Self { setting, rule, planned, beliefs, fantasies, front, range: span.range, bar: span.bar }
    }

    pub fn score(&self, rows: &Matrix) -> Vec<f64> {
        self.score_believed(rows, &self.setting.memory.believe(rows))
    }

    pub fn score_believed(&self, rows: &Matrix, beliefs: &Beliefs) -> Vec<f64> {
        if let Some(fantasies) = &self.fantasies {
            return self.score_each(rows, beliefs, &self.kept(rows, self.planned, fantasies));
        }
        let places: Vec<usize> = (0..rows.rows()).collect();
        let score = |few: &[usize]| {
            let rows = rows.select_rows(few);
            let nearest = self.setting.beside(&rows, self.planned, NEAREST_AHEAD);
            let ahead = self.planned.select_rows(&nearest);
            let fantasies = fantasies(self.setting, self.rule, &ahead, &self.beliefs.select(&nearest));
            self.score_each(&rows, &beliefs.select(few), &self.kept(&rows, &ahead, &fantasies))
        };
        places.par_chunks(FEW_ROWS).map(score).collect::<Vec<_>>().concat()
    }

    /// For each goal, the share of each row's doubt that is left once the rows `ahead` are measured.
    fn kept(&self, rows: &Matrix, ahead: &Matrix, fantasies: &[Option<Fantasy>]) -> Vec<Option<Vec<f64>>> {
        let kept = |(goal, fantasy): (&Goal, &Option<Fantasy>)| {
            Some(fantasy.as_ref()?.kept(goal.model.correlation(rows, ahead)?))
        };
        self.setting.brief.goals.iter().zip(fantasies).map(kept).collect()
    }

    /// At least the score, as planned rows only lower it, and far cheaper.
    pub fn ceiling(&self, rows: &Matrix, beliefs: &Beliefs) -> Vec<f64> {
        self.score_each(rows, beliefs, &vec![None; self.setting.brief.goals.len()])
    }

    fn score_each(&self, rows: &Matrix, beliefs: &Beliefs, kept: &[Option<Vec<f64>>]) -> Vec<f64> {
        let mut scores = vec![0.0; rows.rows()];
        scores.par_chunks_mut(BLOCK).enumerate().for_each(|(block, scores)| {
            let mut shares = vec![];
            let mut merits = vec![];
            for (row, score) in (block * BLOCK..).zip(scores) {
                shares.clear();
                shares.extend(kept.iter().map(|kept| kept.as_ref().map_or(1.0, |kept| kept[row])));
                let worth = self.worth(row, rows.row(row), beliefs.row(row), &shares, &mut merits);
                // `max` turns a NaN into the lowest score.
                *score = worth.max(-1e8) + self.setting.crowding(rows.row(row), self.planned);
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
            Rule::Gap => return self.setting.gap(row, self.planned).ln(),
            Rule::Band { band, bands } => {
                let (low, high) = self.range;
                let position = (beliefs[0].mean - low) / (high - low).max(f64::MIN_POSITIVE) * bands as f64;
                let outside = (position - band as f64 - 0.5).abs() - 0.5;
                return if outside > 0.0 { -100.0 * (1.0 + outside) } else { self.setting.gap(row, self.planned).ln() };
            }
            Rule::Doubt => {
                let doubt = |goal: usize| (beliefs[goal].sd * kept[goal] / scatters[goal]).powi(2);
                return (0..beliefs.len()).map(doubt).sum::<f64>().max(1e-300).ln();
            }
            _ => {}
        }
        merits.clear();
        merits.extend((0..beliefs.len()).filter_map(|goal| self.merit(goal, beliefs[goal], kept[goal])));
        let gain = match (self.rule, self.bar) {
            (_, Some(bar)) => log_cdf((merits[0].mean - bar) / merits[0].total_sd()),
            (Rule::Chance, _) => self.front.log_chance_of_gain(merits),
            _ => self.front.log_expected_gain(merits),
        };
        // A row like a planned one would meet or miss the limits with it, so it is worth less as a second try.
        let steered =
            brief.goals.iter().zip(beliefs).any(|(goal, belief)| goal.merit(0.0).is_some() && belief.sd > 0.0);
        let limit = |goal: usize| {
            let log_chance = brief.goals[goal].log_chance(beliefs[goal]);
            let limited = matches!(brief.goals[goal].want, Want::Within(..));
            let at_stake = if steered { -log_chance.exp_m1() } else { 1.0 };
            if limited { log_chance + 2.0 * at_stake * kept[goal].ln() } else { 0.0 }
        };
        gain + (0..beliefs.len()).map(limit).sum::<f64>()
    }

    /// The belief about one objective's merit, as this rule sees it.
    fn merit(&self, place: usize, belief: Belief, kept: f64) -> Option<Belief> {
        let goal = &self.setting.brief.goals[place];
        let scatter = self.setting.scatters[place];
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
            // Less doubt must not favour a row that is above the bar, or the batch would gather round its first pick.
            _ if self.bar.is_some_and(|bar| merit.mean > bar) => Belief { sd: merit.sd.max(sd), ..merit },
            _ if self.bar.is_some() => Belief { sd, ..merit },
            Rule::Bound { deviations } | Rule::Promise { beta: deviations } => {
                Belief { mean: merit.mean + deviations * sd, sd: BLUR * scatter, ..merit }
            }
            Rule::Mean => Belief { sd: BLUR * scatter, ..merit },
            // Without a margin, the likeliest gain is a tiny one next to the best row.
            Rule::Chance => Belief { mean: merit.mean - 0.05 * scatter, sd, ..merit },
            _ => Belief { sd, ..merit },
        })
    }
}

fn fantasies(setting: &Setting, rule: Rule, ahead: &Matrix, beliefs: &Beliefs) -> Vec<Option<Fantasy>> {
    let fantasy = |(place, goal): (usize, &Goal)| {
        let beliefs = (0..ahead.rows()).map(|row| setting.sharpened(beliefs.row(row)[place]));
        rule.climbs().then(|| Fantasy::new(goal.model, ahead, beliefs))?
    };
    setting.brief.goals.iter().enumerate().map(fantasy).collect()
}
