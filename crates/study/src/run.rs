//! `run`: the main job. It checks the data, validates one model, explains it and plans the next experiments.

use jominy_base::Progress;
use jominy_campaign::error::SuggestError;
use jominy_campaign::ledger::{NewRound, today};
use jominy_campaign::{analyze, status, suggest, window};
use jominy_data::error::DataError;
use jominy_data::inspect;
use jominy_model::{compare, explain, fit};
use serde::{Deserialize, Serialize};

use crate::{Error, Notice, Planned, Study};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub next: suggest::Options,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub name: String,
    pub version: &'static str,
    pub date: Option<String>,
    pub seed: u64,
    /// None for a study whose rows are all in its ledger.
    pub data: Option<inspect::Outcome>,
    pub fit: fit::Outcome,
    /// None unless the rows make a designed experiment.
    pub analysis: Option<analyze::Outcome>,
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
    /// Every column is a condition of the test.
    NoChoice,
    /// The user's own rows are of one recipe, and no range is declared.
    NoRanges,
}

impl Planned for Outcome {
    fn round(&self) -> Option<&NewRound> {
        if let Next::Suggested(batch) = &self.next { batch.round() } else { None }
    }
}

impl Study {
    /// Each part is what its own command gives.
    pub fn run(&self, options: &Options, progress: &Progress) -> Result<Outcome, Error> {
        let study = self.for_strategy(options.next.strategy);
        let mut fit = study.fit(progress)?;
        let dataset = study.dataset()?;
        let mut next = study.next(&options.next, progress)?;
        let find_window = || study.window(&window::Options::default(), progress);
        let has_window =
            window::is_wanted(dataset) && dataset.check_choice().is_ok() && !matches!(next, Next::NoRanges);
        let mut window = has_window.then(find_window).transpose()?;

        let mut notices: Vec<Notice> = fit.notices.drain(..).map(Notice::from).collect();
        let of_batch = if let Next::Suggested(batch) = &mut next { Some(&mut batch.notices) } else { None };
        for notice in
            of_batch.into_iter().chain(window.as_mut().map(|window| &mut window.notices)).flat_map(std::mem::take)
        {
            if !notices.contains(&notice) {
                notices.push(notice);
            }
        }
        let analysis = analyze::if_designed(study.spec(), dataset)?;
        let mut explanation = explain::explain(&fit.pipeline, &explain::Options::quick(), progress)?;
        for (target, analysed) in explanation.targets.iter_mut().flat_map(|target| {
            let analysed = analysis.iter().flat_map(|all| &all.targets).find(|own| own.target == target.target)?;
            Some((target, analysed))
        }) {
            target.pairs.retain(|pair| !analysed.confounds(&pair.inputs));
        }
        Ok(Outcome {
            name: study.name(),
            version: env!("CARGO_PKG_VERSION"),
            date: today(),
            seed: study.spec().seed,
            data: study.table()?.map(|_| study.inspect()).transpose()?,
            comparison: compare::beside(study.spec(), study.measured()?, &fit.pipeline, progress)?,
            explanation,
            analysis,
            status: (!study.history()?.rounds.is_empty()).then(|| study.status(progress)).transpose()?,
            next,
            window,
            fit,
            notices,
        })
    }

    fn next(&self, options: &suggest::Options, progress: &Progress) -> Result<Next, Error> {
        if self.history()?.waiting(self.dataset()?).next().is_some() {
            return Ok(Next::Pending);
        }
        if options.candidates.is_none() && self.dataset()?.check_choice().is_err() {
            return Ok(Next::NoChoice);
        }
        match self.suggest(options, progress) {
            Err(error) if error == SuggestError::NothingLeftToTry.into() => Ok(Next::Exhausted),
            Err(error) if error == DataError::OwnRowsSpanNothing.into() => Ok(Next::NoRanges),
            batch => Ok(Next::Suggested(Box::new(batch?))),
        }
    }
}
