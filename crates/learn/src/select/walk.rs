//! Sequential selection: adding or dropping the best column, one at a time, all the way.

use jominy_base::Progress;
use rayon::prelude::*;

use super::Step;
use crate::{Error, Learner, Prepared, Resampling};

#[derive(Clone, Debug, PartialEq)]
pub struct Walk {
    pub step: Step,
    pub stops: Vec<Stop>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stop {
    /// The column that was added or dropped to get here. None at the start of a backward walk.
    pub moved: Option<usize>,
    /// In rising order, with those that are always kept.
    pub columns: Vec<usize>,
    /// Infinite where the learner failed.
    pub score: f64,
}

pub(super) struct Judge<'a> {
    pub prepared: &'a Prepared,
    pub learner: Learner,
    pub resampling: Resampling,
}

impl Walk {
    /// Of equal scores, the fewest columns win.
    pub fn best(&self) -> Option<&Stop> {
        self.stops.iter().min_by(|a, b| a.rank(b))
    }
}

impl Stop {
    pub(super) fn rank(&self, other: &Self) -> std::cmp::Ordering {
        self.score.total_cmp(&other.score).then(self.columns.len().cmp(&other.columns.len()))
    }
}

impl Judge<'_> {
    pub fn walk(&self, step: Step, kept: &[usize], open: &[usize], progress: &Progress) -> Result<Walk, Error> {
        let forward = step == Step::Forward;
        let stage = progress.stage(if forward { "adding" } else { "dropping" }, open.len() * (open.len() + 1) / 2);
        let mut columns = kept.to_vec();
        let mut open = open.to_vec();
        let mut stops = vec![];
        if !forward {
            columns.extend(&open);
            columns.sort_unstable();
        }
        if !columns.is_empty() {
            let score = self.score(&self.prepared.narrowed(&columns), stage.inner())?;
            stops.push(Stop { moved: None, columns: columns.clone(), score });
        }
        while !open.is_empty() && (forward || columns.len() > 1) {
            let here = self.prepared.narrowed(&columns);
            let try_moving = |&column: &usize| {
                let mut next = columns.clone();
                match next.binary_search(&column) {
                    Ok(at) => drop(next.remove(at)),
                    Err(at) => next.insert(at, column),
                }
                let there = self.prepared.narrowed(&next);
                if let Learner::Svr(_) = self.learner {
                    there.take_distances(&here, self.prepared.x.column(column));
                }
                let score = self.score(&there, stage.inner())?;
                stage.step()?;
                Ok(Stop { moved: Some(column), columns: next, score })
            };
            let options: Vec<Stop> = open.par_iter().with_max_len(1).map(try_moving).collect::<Result<_, Error>>()?;
            let Some(best) = options.into_iter().min_by(Stop::rank) else { break };
            open.retain(|&column| Some(column) != best.moved);
            columns.clone_from(&best.columns);
            stops.push(best);
        }
        Ok(Walk { step, stops })
    }

    fn score(&self, prepared: &Prepared, progress: &Progress) -> Result<f64, Error> {
        match self.resampling.score(&self.learner, prepared, progress) {
            Err(Error::Cancelled) => Err(Error::Cancelled),
            outcome => Ok(outcome.ok().filter(|score| score.is_finite()).unwrap_or(f64::INFINITY)),
        }
    }
}
