//! `run`: the main job. It checks the data, validates one model, explains it and plans the next experiments.

use jominy_base::Progress;
use jominy_learn::Kind;
use serde::{Deserialize, Serialize};

use crate::{Error, Notice, Study, compare, explain, fit, inspect, status, suggest, window};

/// Above this many rows a tuned model costs more than the rest of the job, so only those that need no search are shown.
const MOST_ROWS_FOR_TUNED_RIVALS: usize = 400;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub next: suggest::Options,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub name: String,
    pub version: &'static str,
    pub seed: u64,
    /// None for a study whose rows are all in its ledger.
    pub data: Option<inspect::Outcome>,
    pub fit: fit::Outcome,
    pub comparison: compare::Outcome,
    pub explanation: explain::Outcome,
    pub next: Next,
    /// None without limits to stay within.
    pub window: Option<window::Outcome>,
    /// None until the study's ledger has a round.
    pub status: Option<status::Outcome>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Next {
    Suggested(Box<suggest::Outcome>),
    /// The last batch is not finished. Asking for the report again must not pile up planned work.
    Pending,
    /// Every allowed experiment has been made.
    Exhausted,
}

pub fn run(study: &Study, options: &Options, progress: &Progress) -> Result<Outcome, Error> {
    let table = study.read_table()?;
    let study = &Study { table: table.clone(), ..study.clone() };
    let history = study.history()?;
    let dataset = study.dataset()?;
    let mut fit = fit::Outcome::new(&dataset, study, progress)?;
    let pipeline = &*fit.pipeline;
    let mut notices = std::mem::take(&mut fit.notices);

    let is_waiting = history.waiting(&dataset).next().is_some();
    let mut next =
        match (!is_waiting).then(|| suggest::suggest_with(study, &dataset, pipeline, &options.next, progress)) {
            None => Next::Pending,
            Some(Err(Error::Suggest(suggest::SuggestError::NothingLeftToTry))) => Next::Exhausted,
            Some(batch) => Next::Suggested(Box::new(batch?)),
        };
    if let Next::Suggested(batch) = &mut next {
        notices.append(&mut batch.notices);
    }
    let find_window = || window::window_with(&study.spec, &dataset, pipeline, &window::Options::default(), progress);
    let mut window = window::is_wanted(&dataset).then(find_window).transpose()?;
    for notice in window.iter_mut().flat_map(|window| window.notices.drain(..)) {
        if !notices.contains(&notice) {
            notices.push(notice);
        }
    }
    let rivals: &[Kind] = match pipeline.rows.rows() <= MOST_ROWS_FOR_TUNED_RIVALS {
        true => &[Kind::Svr, Kind::Forest, Kind::Ridge],
        false => &[Kind::Forest, Kind::Ridge],
    };
    Ok(Outcome {
        name: study.name(),
        version: env!("CARGO_PKG_VERSION"),
        seed: study.spec.seed,
        data: table.map(|table| inspect::Outcome::new(&table, &study.spec)).transpose()?,
        comparison: compare::beside(pipeline, rivals, &dataset, study, progress)?,
        explanation: explain::explain(pipeline, &explain::Options::quick(), progress)?,
        status: (!history.rounds.is_empty())
            .then(|| status::status_with(study, Some(pipeline), progress))
            .transpose()?,
        next,
        window,
        fit,
        notices,
    })
}
