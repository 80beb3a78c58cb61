//! The latest run of a study: making it, keeping it in the study's folder, and using its model.

use std::sync::Arc;

use jominy_base::Progress;
use jominy_model::Pipeline;
use jominy_report::{Language, RunFiles, Words};
use jominy_study::{Study, run};
use jominy_table::write_atomically;
use serde::Deserialize;
use serde_json::json;

use super::{Answer, Call, described};
use crate::App;
use crate::fault::{Fault, Refusal};
use crate::folder::{Folder, digest};

pub const MODEL_FILE: &str = "latest-run/model.jominy";
const RUN: &str = "latest-run";
/// Written last, so that a run cut short while it was being kept counts as out of date.
const FINGERPRINT_FILE: &str = "latest-run/.fingerprint";

#[derive(Deserialize)]
struct Run {
    /// Of the study file.
    revision: String,
}

fn report_name(language: Language) -> String {
    format!("report-{}.html", language.code())
}

pub fn report_file(language: Language) -> String {
    format!("{RUN}/{}", report_name(language))
}

/// Whether the latest run's report still describes the study. None before the first run.
pub fn freshness(folder: &Folder, study: &Study) -> Option<&'static str> {
    folder.file(MODEL_FILE).ok().filter(|path| path.is_file())?;
    let now = study.fingerprint().ok().map(|print| print.to_string().into_bytes());
    Some(if now.is_some() && folder.read(FINGERPRINT_FILE).ok() == now { "fresh" } else { "stale" })
}

pub fn run(call: &Call) -> Answer {
    let folder = call.folder()?;
    let words = call.words;
    let study = folder.study_at(&call.json::<Run>()?.revision)?.cached_in(call.app.fits.clone());
    study.check_roles(jominy_data::question::Stakes::Proposals)?;
    let job = call.app.jobs.start(&call.parameters.study, "run", move |progress| {
        let mut outcome = study.run(&run::Options::default(), progress)?;
        // Goals are tried out by running, so a run commits to no round.
        if let run::Next::Suggested(batch) = &mut outcome.next {
            batch.drop_round();
        }
        progress.stage("writing", 1).inner().check()?;
        let reports = Language::ALL.map(|language| (report_name(language), Words::in_app(language)));
        keep(&folder, &RunFiles::new(outcome, &reports, &words), study.fingerprint()?)?;
        Ok(json!({}))
    })?;
    Ok(job.view(&words))
}

fn keep(folder: &Folder, made: &RunFiles, fingerprint: u64) -> Result<(), Fault> {
    made.names().chain([RunFiles::FIGURES]).try_for_each(|name| folder.file(format!("{RUN}/{name}")).map(drop))?;
    write_atomically(&folder.file(FINGERPRINT_FILE)?, &[], true)?;
    made.write(&folder.file(RUN)?, true)?;
    Ok(write_atomically(&folder.file(FINGERPRINT_FILE)?, fingerprint.to_string().as_bytes(), true)?)
}

/// The latest run's model, and what tells it from any other.
pub fn model(app: &App, folder: &Folder) -> Result<(Arc<Pipeline>, String), Fault> {
    let path = folder.file(MODEL_FILE)?;
    let written = path.metadata().and_then(|file| file.modified()).map_err(|_| Refusal::NotRunYet)?;
    let key = digest((&path, written));
    Ok((app.model.get(key.clone(), || Pipeline::load(&path))?, key))
}

/// By the latest run's model, under today's limits.
pub fn window(call: &Call) -> Answer {
    let folder = call.folder()?;
    let options = call.json()?;
    let sections = || {
        let study = folder.study()?.answering_by(model(&call.app, &folder)?.0);
        let find = |progress: &Progress| study.window(&options, progress);
        Ok(described(&call.app.jobs.errand(&folder.name, "window", find)?, &call.words))
    };
    call.shown(sections())
}
