//! The best of many candidates, without scoring them all again after each pick.
//!
//! A pick can only lower the others' scores, so an old score is a ceiling: once the highest one is fresh, it wins.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use jominy_base::Matrix;

use super::fantasy::Beliefs;
use super::judge::{Judge, Span};
use super::setting::Setting;
use super::{Goal, Rule, Want};
use crate::Seen;
use crate::front::non_dominated;
use crate::normal::cdf;

/// The best few of a list: this share of it, and no more than this many.
const BEST_SHARE: f64 = 0.04;
const MOST_BEST: f64 = 24.0;
/// The bar is set from this many of the most hopeful rows.
const MOST_CONTENDERS: usize = 2_000;
const FIRST_RESCORED: usize = 32;
const MOST_RESCORED: usize = 2_048;

pub(super) struct Shortlist {
    pub rows: Matrix,
    beliefs: Beliefs,
    /// The rule that `heap` was scored by.
    rule: Option<Rule>,
    heap: BinaryHeap<Entry>,
    turn: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    score: Score,
    row: Reverse<usize>,
    scored_in: usize,
}

#[derive(PartialEq)]
struct Score(f64);

impl Eq for Score {}

impl Ord for Score {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Score {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Shortlist {
    pub fn new(rows: Matrix, beliefs: Beliefs) -> Self {
        Self { beliefs, rows, rule: None, heap: BinaryHeap::new(), turn: 0 }
    }

    /// Only what `rule` needs is worked out.
    pub fn span(&self, setting: &Setting, rule: Rule) -> Span {
        let rows = || (0..self.rows.rows()).map(|row| self.beliefs.row(row));
        match rule {
            Rule::Band { .. } => {
                let widen = |(low, high): (f64, f64), mean: f64| (low.min(mean), high.max(mean));
                Span { range: rows().map(|row| row[0].mean).fold((f64::NAN, f64::NAN), widen), ..Span::default() }
            }
            Rule::GainOnPredicted => {
                let objectives = setting.brief.goals.iter().filter(|goal| matches!(goal.want, Want::Best(_))).count();
                let merits = Matrix::from_rows(objectives, rows().filter_map(|row| setting.merits(row)));
                Span { best: merits.select_rows(&non_dominated(&merits)), ..Span::default() }
            }
            _ => Span::default(),
        }
    }

    /// The merit that the best few of the untried rows are expected to pass. None unless there is one objective, and
    /// doubt about it.
    pub fn bar(&self, setting: &Setting, beta: f64, taken: &Seen) -> Option<f64> {
        let goals = &setting.brief.goals;
        let objective =
            |(place, goal): (usize, &Goal)| if let Want::Best(sense) = goal.want { Some((place, sense)) } else { None };
        let [(place, sense)] = goals.iter().enumerate().filter_map(objective).collect::<Vec<_>>()[..] else {
            return None;
        };
        let contender = |row: usize| {
            let beliefs = self.beliefs.row(row);
            let merit = sense.merit_of(self.beliefs.row(row)[place]);
            let chance = goals.iter().zip(beliefs).map(|(goal, &belief)| goal.log_chance(belief)).sum::<f64>().exp();
            (merit.sd > 0.0 && !taken.contains(self.rows.row(row))).then(|| (merit.mean, merit.total_sd(), chance))
        };
        let mut rows: Vec<(f64, f64, f64)> = (0..self.rows.rows()).filter_map(contender).collect();
        let few = (BEST_SHARE * rows.iter().map(|row| row.2).sum::<f64>()).min(MOST_BEST) / beta;
        if rows.len() > MOST_CONTENDERS {
            let hope = |&(mean, sd, chance): &(f64, f64, f64)| mean + sd * (2.0 + chance.ln());
            rows.select_nth_unstable_by(MOST_CONTENDERS, |a, b| hope(b).total_cmp(&hope(a)));
            rows.truncate(MOST_CONTENDERS);
        }
        let ends = rows.iter().map(|&(mean, sd, _)| (mean - 5.0 * sd, mean + 5.0 * sd));
        let (mut low, mut high) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        for _ in 0..14 {
            let bar = low.midpoint(high);
            let passing: f64 = rows.iter().map(|&(mean, sd, chance)| chance * cdf((mean - bar) / sd)).sum();
            *(if passing > few { &mut low } else { &mut high }) = bar;
        }
        Some(low)
    }

    /// The places of the best `count` rows at most, among those that are `open` and not `taken`.
    pub fn best(
        &mut self,
        judge: &Judge,
        rule: Rule,
        count: usize,
        taken: &Seen,
        open: impl Fn(&[f64]) -> bool,
    ) -> Vec<usize> {
        self.turn += 1;
        if self.rule != Some(rule) || rule == Rule::Random {
            let scored_in = if rule.climbs() { 0 } else { self.turn };
            let entry = |(score, row)| Entry { score: Score(score), row: Reverse(row), scored_in };
            self.heap = judge.ceiling(&self.rows, &self.beliefs).into_iter().zip(0..).map(entry).collect();
            self.rule = Some(rule);
        }
        let mut best = vec![];
        let mut stale = vec![];
        let mut at_once = FIRST_RESCORED;
        while best.len() < count {
            let top = self.heap.pop();
            let row = top.as_ref().map(|top| self.rows.row(top.row.0));
            match top {
                Some(_) if row.is_some_and(|row| taken.contains(row) || !open(row)) => {}
                Some(top) if top.scored_in == self.turn && stale.is_empty() => best.push(top),
                Some(top) if top.scored_in != self.turn && stale.len() < at_once => stale.push(top.row.0),
                None if stale.is_empty() => break,
                top => {
                    self.heap.extend(top);
                    self.rescore(judge, &std::mem::take(&mut stale));
                    at_once = (2 * at_once).min(MOST_RESCORED);
                }
            }
        }
        let places = best.iter().map(|entry| entry.row.0).collect();
        self.heap.extend(best);
        places
    }

    fn rescore(&mut self, judge: &Judge, rows: &[usize]) {
        let scores = judge.score_believed(&self.rows.select_rows(rows), &self.beliefs.select(rows));
        let entry = |(score, &row)| Entry { score: Score(score), row: Reverse(row), scored_in: self.turn };
        self.heap.extend(scores.into_iter().zip(rows).map(entry));
    }
}
