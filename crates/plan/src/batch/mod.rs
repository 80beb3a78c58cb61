//! Picks a batch one experiment at a time, each in view of those before it, of pending work and of failed runs.

mod fantasy;
mod judge;
mod setting;
mod shortlist;
mod strategy;

use jominy_base::{Cancelled, Matrix, Progress, Seed};

use fantasy::Beliefs;
use judge::{Judge, MOST_AHEAD, Span};
use setting::Setting;
use shortlist::Shortlist;
pub use strategy::{Rule, Strategy};

use crate::search::best_first;
use crate::{Belief, Distance, Effort, Seen, Sense, Space, Surrogate};

/// How many of the best measured rows the search starts beside.
const STARTS: usize = 16;
/// Before each of the first picks, the best few rows of the shortlist are climbed a little further.
const POLISH: Effort = Effort { samples: 0, rounds: 5, parents: 3, children: 48 };

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Want {
    Best(Sense),
    /// From a lower to an upper limit; either may be infinite.
    Within(f64, f64),
    /// Only to be predicted well.
    Known,
}

/// One thing wanted of one property. A property with both an objective and limits makes two goals.
#[derive(Clone)]
pub struct Goal<'a> {
    pub model: &'a dyn Surrogate,
    pub want: Want,
    /// For each measured row, on the model's scale; NaN where this property was not measured.
    pub measured: Vec<f64>,
    /// The standard deviation of a measurement, where replicates tell it.
    pub error: Option<f64>,
}

/// What is wanted, and what has been tried. No measured, pending or failed row is picked again.
#[derive(Clone)]
pub struct Brief<'a> {
    pub goals: Vec<Goal<'a>>,
    pub measured: &'a Matrix,
    pub pending: &'a Matrix,
    pub failed: &'a Matrix,
}

#[derive(Clone, Copy)]
pub enum Candidates<'a> {
    Space(&'a Space),
    /// Rows to pick from unchanged. All picks agree on the `shared` variables.
    Pool {
        rows: &'a Matrix,
        distance: &'a Distance,
        shared: &'a [usize],
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pick {
    pub row: Vec<f64>,
    /// Its place in the pool, where it came from one.
    pub place: Option<usize>,
    pub rule: Rule,
}

impl Goal<'_> {
    fn merit(&self, value: f64) -> Option<f64> {
        match self.want {
            Want::Best(sense) => Some(sense.merit(value)),
            _ => None,
        }
    }

    fn log_chance(&self, belief: Belief) -> f64 {
        match self.want {
            Want::Within(low, high) => belief.log_chance_within(low, high),
            _ => 0.0,
        }
    }
}

/// One pick for each rule, or fewer where the candidates run out.
pub fn choose(
    brief: &Brief,
    candidates: Candidates,
    rules: &[Rule],
    seed: Seed,
    progress: &Progress,
) -> Result<Vec<Pick>, Cancelled> {
    let planned = Matrix::from_rows(brief.measured.cols(), brief.failed.iter_rows().chain(brief.pending.iter_rows()));
    let mut batch = Batch {
        setting: &Setting::new(brief, candidates, seed),
        beliefs: Beliefs::new(&brief.goals, &planned),
        planned,
        taken: Seen::of(&[brief.measured, brief.pending, brief.failed]),
        picks: vec![],
    };
    match candidates {
        Candidates::Pool { rows, shared, .. } => batch.pick_among(rows.clone(), shared, rules, progress)?,
        Candidates::Space(space) if space.shared().is_empty() => batch.pick_within(space, rules, progress)?,
        Candidates::Space(space) => {
            let (first, rest) = rules.split_at(rules.len().min(1));
            batch.pick_within(space, first, progress)?;
            if let Some(first) = batch.picks.first() {
                batch.pick_within(&space.beside(&first.row), rest, progress)?;
            }
        }
    }
    Ok(batch.picks)
}

struct Batch<'a> {
    setting: &'a Setting<'a>,
    /// Failed runs, pending work and the picks so far, in that order.
    planned: Matrix,
    beliefs: Beliefs,
    taken: Seen,
    picks: Vec<Pick>,
}

impl Batch<'_> {
    fn pick_among(
        &mut self,
        rows: Matrix,
        shared: &[usize],
        rules: &[Rule],
        progress: &Progress,
    ) -> Result<(), Cancelled> {
        let stage = progress.stage("choosing", rules.len());
        let beliefs = Beliefs::new(&self.setting.brief.goals, &rows);
        let mut shortlist = Shortlist::new(rows, beliefs);
        let mut span = Span::default();
        for (turn, &rule) in rules.iter().enumerate() {
            if turn == 0 || rules[turn - 1] != rule {
                span = shortlist.span(self.setting, rule);
                if let Rule::Promise { beta } = rule {
                    span.bar = shortlist.bar(self.setting, beta, &self.taken);
                }
            }
            let judge = Judge::new(self.setting, rule, (&self.planned, &self.beliefs), &span);
            let agrees =
                |row: &[f64], first: &Pick| shared.iter().all(|&variable| row[variable] == first.row[variable]);
            let open = |row: &[f64]| self.picks.first().is_none_or(|first| agrees(row, first));
            let Some(&place) = shortlist.best(&judge, rule, 1, &self.taken, open).first() else { break };
            self.push(Pick { row: shortlist.rows.row(place).to_vec(), place: Some(place), rule });
            stage.step()?;
        }
        Ok(())
    }

    fn pick_within(&mut self, space: &Space, rules: &[Rule], progress: &Progress) -> Result<(), Cancelled> {
        if let Some(rows) = space.list() {
            self.pick_among(rows, &[], rules, progress)?;
            self.picks.iter_mut().for_each(|pick| pick.place = None);
            return Ok(());
        }
        let stage = progress.stage("choosing", rules.len());
        let effort = Effort::default();
        let seed = self.setting.seed;
        let starts = if rules.iter().any(|rule| rule.climbs()) { self.starts() } else { Matrix::default() };
        let first = space.starting_rows(&starts, effort.samples.max(8 * rules.len()), seed.index(self.picks.len()));
        let mut shortlist = Shortlist::new(first.clone(), self.setting.memory.believe(&first));
        for (turn, &rule) in rules.iter().enumerate() {
            let judge =
                Judge::new(self.setting, rule, (&self.planned, &self.beliefs), &shortlist.span(self.setting, rule));
            let score = |rows: &Matrix| judge.score(rows);
            let seed = seed.label("turn").index(self.picks.len());
            if rule.climbs() && (turn == 0 || rules[turn - 1] != rule) {
                let found = space.refine(&score, first.clone(), effort, seed.label("wide"), stage.inner())?;
                let beliefs = self.setting.memory.believe(&found.rows);
                shortlist = Shortlist::new(found.rows, beliefs);
            }
            let is_polished = rule.climbs() && self.picks.len() < MOST_AHEAD;
            let places = shortlist.best(&judge, rule, if is_polished { 32 } else { 1 }, &self.taken, |_| true);
            let mut best = shortlist.rows.select_rows(&places);
            if is_polished && !places.is_empty() {
                best = space.refine(&score, best, POLISH, seed, stage.inner())?.rows;
            }
            let Some(row) = best.iter_rows().find(|row| !self.taken.contains(row)) else { break };
            self.push(Pick { row: row.to_vec(), place: None, rule });
            stage.step()?;
        }
        Ok(())
    }

    /// The measured rows that look best.
    fn starts(&self) -> Matrix {
        let measured = self.setting.brief.measured;
        let nothing = Matrix::zeros(0, self.planned.cols());
        let beliefs = self.beliefs.select(&[]);
        let judge = Judge::new(self.setting, Rule::Mean, (&nothing, &beliefs), &Span::default());
        let order = best_first(&judge.ceiling(measured, &self.setting.at_measured));
        measured.select_rows(&order[..order.len().min(STARTS)])
    }

    fn push(&mut self, pick: Pick) {
        self.planned.push_row(&pick.row);
        self.beliefs.extend(&Beliefs::new(&self.setting.brief.goals, &Matrix::from_rows(pick.row.len(), [&pick.row])));
        self.taken.insert(&pick.row);
        self.picks.push(pick);
    }
}
