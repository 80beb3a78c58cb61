//! `suggest`: the next batch of experiments, each with its predictions and a reason.

pub(crate) mod adviser;
mod first;
mod guide;
mod outcome;
pub(crate) mod pool;
mod steering;
mod surface;

use std::sync::Arc;

use jominy_base::{Matrix, Progress};
use jominy_data::{Dataset, Spec};
use jominy_model::Pipeline;
use jominy_plan::{Candidates, Rule, Seen};
use jominy_table::Table;
use serde::Deserialize;

use adviser::Adviser;
use pool::Pool;

use crate::campaign::{Campaign, check_count};
use crate::demands::Demands;
use crate::error::{SuggestError, SuggestNotice};
use crate::restraint::restrain;
use crate::space::{Grain, Open};
use crate::word_limits::WordLimit;
use crate::{Error, Notice, precedent};

pub use jominy_plan::Strategy;

pub use first::First;
pub use outcome::{Experiment, Outcome, Reason};

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub count: usize,
    pub strategy: Strategy,
    /// Rows to pick from, unchanged. Without them, the study's space is searched.
    #[serde(skip)]
    pub candidates: Option<Arc<Table>>,
}

impl Default for Options {
    fn default() -> Self {
        Self { count: 8, strategy: Strategy::Auto, candidates: None }
    }
}

/// Where the picks come from. It is opened before a model is fitted, so that a refusal comes at once.
pub struct Choice<'a> {
    source: Source<'a>,
    notices: Vec<Notice>,
}

enum Source<'a> {
    Space(Box<Open>),
    Pool(Pool, &'a Table),
}

impl<'a> Choice<'a> {
    /// Anything in the study's space.
    pub fn of_space(Campaign { spec, dataset, history, .. }: Campaign, count: usize) -> Result<Self, Error> {
        check_count(count)?;
        let untried = count + history.pending(dataset)?.rows() + history.failed(dataset)?.rows();
        let open = Open::new(dataset, spec, Grain::Levels { untried })?;
        Ok(Self { source: Source::Space(Box::new(open)), notices: Vec::new() })
    }

    /// The rows of a table, unchanged. Widens `dataset` by the levels and elements that only they have.
    pub fn of_pool(table: &'a Table, spec: &Spec, dataset: &mut Dataset, count: usize) -> Result<Self, Error> {
        check_count(count)?;
        let mut notices = Vec::new();
        Ok(Self { source: Source::Pool(Pool::read(table, dataset, spec, &mut notices)?, table), notices })
    }
}

/// The batch is a function of the campaign and its seed alone. The caller issues its `round`.
pub fn suggest(
    campaign: Campaign,
    pipeline: &Pipeline,
    choice: &Choice,
    options: &Options,
    progress: &Progress,
) -> Result<Outcome, Error> {
    let Campaign { spec, dataset, history, .. } = campaign;
    let demands = Demands::new(campaign, pipeline)?;
    let pending = &history.pending(dataset)?;
    let failed = &history.failed(dataset)?;
    let word_limits = &demands.word_limits.iter().map(WordLimit::wary).collect::<Vec<_>>();
    let adviser = Adviser { pipeline, spec, strategy: options.strategy, pending, failed, word_limits };
    let candidates = match &choice.source {
        Source::Space(open) => Candidates::Space(&open.space),
        Source::Pool(pool, _) => pool.candidates(),
    };
    let seed = spec.seed().label("suggest").index(history.next_round() as usize);
    let (picks, mut advice) = adviser.pick(candidates, options.count, seed, progress)?;
    match picks.len() {
        0 => return Err(SuggestError::NothingLeftToTry.into()),
        found if found < options.count => advice.push(SuggestNotice::FewerThanAsked { found, asked: options.count }),
        _ => {}
    }
    let waiting = history.waiting(dataset).count();
    if waiting + failed.rows() > 0 {
        advice.push(SuggestNotice::PlannedAround { pending: waiting, failed: failed.rows() });
    }

    let mut picked = Matrix::from_rows(dataset.rows.cols(), picks.iter().map(|pick| &pick.row));
    let mut notices = [dataset.notices_as(), demands.standings.notices(), choice.notices.clone()].concat();
    let (rows, inputs) = match &choice.source {
        Source::Space(open) => {
            if options.strategy == Strategy::Auto
                && picks.iter().all(|pick| !matches!(pick.rule, Rule::Gap | Rule::Doubt))
            {
                let tried = [&dataset.rows, pending, failed].map(|rows| demands.scenarios.centred(rows));
                restrain(&demands, spec, open, &mut picked, &Seen::of(&tried.each_ref()))?;
            }
            notices.extend(open.notices(dataset, &picked));
            let rows = outcome::at_hardest_conditions(&demands, &open.space, &picked);
            let inputs = dataset.schema.sheet(&rows);
            (rows, inputs)
        }
        Source::Pool(pool, table) => {
            let places: Vec<usize> = picks.iter().filter_map(|pick| Some(pool.places[pick.place?])).collect();
            (picked, table.select_rows(&places).sheet())
        }
    };
    let round = campaign.round(options.strategy.name(), &rows, Some(pipeline));
    notices.extend(advice.into_iter().map(Notice::from));
    let mut outcome = Outcome { notices, ..Outcome::new(&demands, options.strategy, &picks, &rows, inputs, round) };
    for (experiment, found) in outcome.experiments.iter_mut().zip(precedent::trace(&demands, spec, &rows, progress)?) {
        experiment.recipe.precedent = Some(found);
    }
    Ok(outcome)
}
