//! The best of many candidates, without scoring them all again after each pick.
//!
//! A pick can only lower the others' scores, so an old score is a ceiling: once the highest one is fresh, it wins.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use jominy_base::Matrix;

use super::judge::{Judge, Setting, Span};
use super::outlook::Beliefs;
use super::{Rule, Want};
use crate::Seen;
use crate::front::non_dominated;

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
    pub fn new(setting: &Setting, rows: Matrix) -> Self {
        Self { beliefs: Beliefs::new(&setting.brief.goals, &rows), rows, rule: None, heap: BinaryHeap::new(), turn: 0 }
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
        let (mut best, mut stale, mut at_once) = (vec![], vec![], FIRST_RESCORED);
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
