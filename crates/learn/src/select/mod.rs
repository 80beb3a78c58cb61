//! The feature selection funnel: cheap filters first, then walks that score subsets with the model itself.
//!
//! A column here is a place among the columns of the [`Prepared`] rows, from which constant ones are already gone.

mod dependence;
mod filters;
mod walk;

use std::str::FromStr;

use jominy_base::{Matrix, Progress, Seed};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use self::dependence::{mic, mutual_information};
pub use self::filters::ALIKE;
use self::walk::Judge;
pub use self::walk::{Stop, Walk};
use crate::data::pick;
use crate::{Error, Feature, Kind, Prepared, Procedure, Resampling, Scheme, Settings};

/// In the order in which they run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    Constant,
    Mi,
    Mic,
    Importance,
    Correlation,
    Forward,
    Backward,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub steps: Vec<Step>,
    /// Whether the elements' amounts skip the funnel and are always kept.
    pub keep_composition: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Funnel {
    /// Those that skipped the funnel.
    pub kept: Vec<usize>,
    /// What each step left of the rest. Both walks start from what the last filter left.
    pub survivors: Vec<(Step, Vec<usize>)>,
    pub groups: Option<Groups>,
    pub walks: Vec<Walk>,
    pub scoring: Option<Scoring>,
    /// In rising order, with `kept`.
    pub selected: Vec<usize>,
}

/// The columns that reached the correlation step.
#[derive(Clone, Debug, PartialEq)]
pub struct Groups {
    pub columns: Vec<usize>,
    pub correlations: Matrix,
    /// The column that stands for each of `columns`.
    pub leaders: Vec<usize>,
}

/// How the walks scored a subset.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Scoring {
    pub model: Kind,
    pub settings: Settings,
    /// How many settings were tried to find those.
    pub evaluations: usize,
    pub scheme: Scheme,
    /// The chosen subset's RMSE. It is the best of many tries on the same folds, and so too good to quote as accuracy.
    pub search_rmse: f64,
}

impl Step {
    pub const ALL: [Self; 7] = {
        use Step::*;
        [Constant, Mi, Mic, Importance, Correlation, Forward, Backward]
    };

    pub fn name(self) -> &'static str {
        ["constant", "mi", "mic", "importance", "correlation", "forward", "backward"][self as usize]
    }
}

impl FromStr for Step {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|step| step.name().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            Error::UnknownStep { name: name.into(), known: Self::ALL.map(|step| step.name().into()).into() }
        })
    }
}

impl Groups {
    /// The leader of a column's group, unless it leads itself.
    pub fn stand_in(&self, column: usize) -> Option<usize> {
        self.columns.binary_search(&column).ok().map(|at| self.leaders[at]).filter(|&leader| leader != column)
    }

    /// The columns group by group, each group's leader first, and their correlations in that order.
    pub fn arranged(&self) -> (Vec<usize>, Matrix) {
        let mut order: Vec<usize> = (0..self.columns.len()).collect();
        order.sort_by_key(|&at| (self.leaders[at], self.leaders[at] != self.columns[at]));
        (pick(&self.columns, &order), self.correlations.select_rows(&order).select_columns(&order))
    }
}

impl Funnel {
    /// The filter that stopped a column, or else the walk that won without it. None for a selected column.
    pub fn dropped_by(&self, column: usize) -> Option<Step> {
        let lost = |walk: &Walk| walk.best().is_none_or(|best| best.columns != self.selected);
        let decided = |step: Step| !self.walks.iter().any(|walk| walk.step == step && lost(walk));
        let dropped = self.survivors.iter().find(|(step, left)| decided(*step) && !left.contains(&column));
        dropped.map(|&(step, _)| step).filter(|_| !self.kept.contains(&column))
    }

    pub fn run(procedure: &Procedure, prepared: &Prepared, seed: Seed, progress: &Progress) -> Result<Self, Error> {
        let seed = seed.label("selection");
        let Selection { steps, keep_composition } = &procedure.selection;
        let always = |&column: &usize| *keep_composition && prepared.features[column] == Feature::Element;
        let (kept, mut open): (Vec<usize>, Vec<usize>) = (0..prepared.x.cols()).partition(always);
        let mut funnel = Self { kept, survivors: vec![(Step::Constant, open.clone())], ..Self::default() };
        let asked = Step::ALL.into_iter().filter(|step| *step != Step::Constant && steps.contains(step));
        let (filters, walks): (Vec<Step>, Vec<Step>) = asked.partition(|&step| step < Step::Forward);
        let stage = progress.stage("filtering", filters.len());
        for step in filters {
            if !open.is_empty() {
                open = funnel.filter(step, &prepared.narrowed(&open), &open, seed.label(step.name()), stage.inner())?;
            }
            funnel.survivors.push((step, open.clone()));
            stage.step()?;
        }
        funnel.selected = [&funnel.kept[..], &open].concat();
        funnel.selected.sort_unstable();
        let fewer = prepared.thinned(procedure.search.most_rows(), seed);
        let prepared = fewer.as_ref().unwrap_or(prepared);
        if !open.is_empty() && prepared.can_be_split() {
            funnel.walk(procedure, &walks, prepared, &open, seed, progress)?;
        }
        Ok(funnel)
    }

    /// A filter never leaves nothing: if no column has merit, the best stays.
    fn filter(
        &mut self,
        step: Step,
        shown: &Prepared,
        columns: &[usize],
        seed: Seed,
        progress: &Progress,
    ) -> Result<Vec<usize>, Error> {
        let merits = match step {
            Step::Mi => filters::information(shown, seed, progress)?,
            Step::Mic => filters::mic_over_chance(shown, seed, progress)?,
            Step::Importance => filters::importance_over_mean(shown, seed, progress)?,
            _ => {
                let correlations = filters::correlations(shown);
                let leaders = pick(columns, &filters::leaders(shown, &correlations, seed, progress)?);
                let leads = columns.iter().zip(&leaders).map(|(column, leader)| f64::from(column == leader)).collect();
                self.groups = Some(Groups { columns: columns.to_vec(), correlations, leaders });
                leads
            }
        };
        let best = merits.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let survivors = columns.iter().zip(merits).filter(|&(_, merit)| merit > 0.0 || merit == best);
        Ok(survivors.map(|(&column, _)| column).collect())
    }

    /// Settings are searched once, on all the columns still open, and then held for every subset.
    fn walk(
        &mut self,
        procedure: &Procedure,
        steps: &[Step],
        prepared: &Prepared,
        open: &[usize],
        seed: Seed,
        progress: &Progress,
    ) -> Result<(), Error> {
        let Some(judge) = procedure.judge() else { return Ok(()) };
        let model = judge.kind;
        let (settings, tuning) = judge.tune(&prepared.narrowed(&self.selected), seed, progress)?;
        let repeated =
            (model == Kind::Svr && prepared.rows() <= 100).then_some(Scheme::Folds { folds: 10, repeats: 5 });
        let resampling = Resampling::new(prepared, procedure.search.scheme.or(repeated), seed.label("walks"))?;
        let judge = Judge { prepared, learner: model.learner(&settings), resampling };
        for &step in steps {
            let walk = judge.walk(step, &self.kept, open, progress)?;
            let best = walk.best().iter().flat_map(|stop| stop.columns.clone()).collect::<Vec<_>>();
            self.survivors.push((step, best.into_iter().filter(|column| open.contains(column)).collect()));
            self.walks.push(walk);
        }
        let best = self.walks.iter().filter_map(Walk::best).min_by(|a, b| a.rank(b));
        let best =
            best.filter(|stop| stop.score.is_finite()).ok_or(Error::Unsolvable { model: model.name().into() })?;
        let evaluations = tuning.map_or(0, |(tuning, _)| tuning.trials.len());
        self.scoring =
            Some(Scoring { model, settings, evaluations, scheme: judge.resampling.scheme, search_rmse: best.score });
        self.selected = best.columns.clone();
        Ok(())
    }
}
