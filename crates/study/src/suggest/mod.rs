//! `suggest`: the next batch of experiments, each with its predictions and a reason.

pub(crate) mod adviser;
mod guide;
mod outcome;
pub(crate) mod pool;

use std::sync::Arc;

use jominy_base::{Matrix, Progress};
use jominy_plan::Candidates;
pub use jominy_plan::Strategy;
use jominy_plan::design::MOST_RUNS;
use jominy_table::Table;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use adviser::{Adviser, with_model};
pub use outcome::{Experiment, Outcome, Reason};
use pool::Pool;

use crate::demands::Demands;
use crate::ledger::{History, NewRound};
use crate::space::{Grain, Open};
use crate::{Dataset, Error, Notice, Pipeline, Study};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub count: usize,
    pub strategy: Strategy,
    /// Rows to pick from, unchanged. Without them, the study's space is searched.
    #[serde(skip)]
    pub candidates: Option<Arc<Table>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum SuggestError {
    BatchSize { asked: usize, most: usize },
    NoCandidateAllowed { rows: usize },
    NothingLeftToTry,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum SuggestNotice {
    CandidatesRuledOut {
        rows: usize,
    },
    FewerThanAsked {
        found: usize,
        asked: usize,
    },
    NoGoalSet,
    /// The batch only explores.
    NoSkillExploring {
        targets: Vec<String>,
    },
    /// The batch leans toward exploring.
    NoSkillYet {
        targets: Vec<String>,
    },
    /// The batch follows the models all the same.
    NoSkillFollowed {
        targets: Vec<String>,
    },
    PlannedAround {
        pending: usize,
        failed: usize,
    },
}

impl Default for Options {
    fn default() -> Self {
        Self { count: 8, strategy: Strategy::Auto, candidates: None }
    }
}

/// Where the picks come from.
enum Source<'a> {
    Space(Box<Open>),
    Pool(Pool, &'a Table),
}

/// Reads the ledger and never writes it: the caller issues `round`.
pub fn suggest(study: &Study, options: &Options, progress: &Progress) -> Result<Outcome, Error> {
    check_count(options.count)?;
    // The ledger is read first, so that a result recorded from here on counts as a change to it.
    let history = study.history()?;
    let mut dataset = study.dataset_for(options.candidates.as_deref())?;
    dataset.check()?;
    let mut notices = dataset.notices.clone();
    let source = match options.candidates.as_deref() {
        Some(table) => Source::Pool(Pool::read(table, &mut dataset, &study.spec, &mut notices)?, table),
        None => Source::open(study, &dataset, &history, options)?,
    };
    let pipeline = Pipeline::fit(&dataset, &with_model(&study.spec, options.strategy)?, progress)?;
    let mut outcome = source.batch(study, &dataset, &history, &pipeline, options, progress)?;
    outcome.notices.splice(0..0, notices);
    Ok(outcome)
}

/// The same within the study's space, for a pipeline that is fitted to `dataset` already. `options.candidates` is not
/// read, and the dataset's own notices are left to the caller.
pub fn suggest_with(
    study: &Study,
    dataset: &Dataset,
    pipeline: &Pipeline,
    options: &Options,
    progress: &Progress,
) -> Result<Outcome, Error> {
    check_count(options.count)?;
    let history = study.history()?;
    Source::open(study, dataset, &history, options)?.batch(study, dataset, &history, pipeline, options, progress)
}

pub(crate) fn check_count(asked: usize) -> Result<(), SuggestError> {
    if (1..=MOST_RUNS).contains(&asked) { Ok(()) } else { Err(SuggestError::BatchSize { asked, most: MOST_RUNS }) }
}

impl Source<'_> {
    fn open(study: &Study, dataset: &Dataset, history: &History, options: &Options) -> Result<Self, Error> {
        let untried = options.count + history.pending(dataset)?.rows() + history.failed(dataset)?.rows();
        Ok(Self::Space(Box::new(Open::new(dataset, &study.spec, Grain::Levels { untried })?)))
    }

    fn batch(
        &self,
        study: &Study,
        dataset: &Dataset,
        history: &History,
        pipeline: &Pipeline,
        options: &Options,
        progress: &Progress,
    ) -> Result<Outcome, Error> {
        let demands = Demands::new(dataset, pipeline)?;
        let pending = &history.pending(dataset)?;
        let failed = &history.failed(dataset)?;
        let adviser = Adviser { pipeline, spec: &study.spec, strategy: options.strategy, pending, failed };
        let (candidates, mut notices): (_, Vec<Notice>) = match self {
            Self::Space(open) => (Candidates::Space(&open.space), open.notices.clone()),
            Self::Pool(pool, _) => (pool.candidates(), vec![]),
        };
        let seed = study.seed().label("suggest").index(history.next_round() as usize);
        let (picks, mut advice) = adviser.pick(candidates, options.count, seed, progress)?;
        match picks.len() {
            0 => return Err(SuggestError::NothingLeftToTry.into()),
            found if found < options.count => {
                advice.push(SuggestNotice::FewerThanAsked { found, asked: options.count })
            }
            _ => {}
        }
        if pending.rows() + failed.rows() > 0 {
            advice.push(SuggestNotice::PlannedAround { pending: pending.rows(), failed: failed.rows() });
        }
        notices.extend(advice.into_iter().map(Notice::from));

        let picked = Matrix::from_rows(dataset.rows.cols(), picks.iter().map(|pick| &pick.row));
        let (rows, inputs) = match self {
            Self::Space(open) => {
                let rows = outcome::at_hardest_conditions(pipeline, &open.space, &picked);
                let inputs = dataset.schema.sheet(&rows);
                (rows, inputs)
            }
            Self::Pool(pool, table) => {
                let places: Vec<usize> = picks.iter().filter_map(|pick| Some(pool.places[pick.place?])).collect();
                (picked, table.select_rows(&places).sheet())
            }
        };
        let round = study
            .file
            .as_ref()
            .map(|_| NewRound::new(history, options.strategy.name(), &dataset.schema, &rows, Some(pipeline)));
        Ok(Outcome { notices, ..Outcome::new(&demands, options.strategy, &picks, &rows, inputs, round) })
    }
}
