//! The latest run of a study: making it, keeping it in the study's folder, and using its model.

use std::sync::Arc;

use jominy_campaign::window;
use jominy_model::Pipeline;
use jominy_report::{Describe, Language, RunFiles, Words, files};
use jominy_study::{Notice, Study, run};
use jominy_table::{Format, write_atomically};
use serde::Deserialize;
use serde_json::json;

use super::{Answer, Call, described};
use crate::App;
use crate::fault::{Fault, Refusal};
use crate::folder::{Folder, digest};

pub const MODEL_FILE: &str = "latest-run/model.jominy";
pub const RUN: &str = "latest-run";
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
        let made = RunFiles::new(outcome, &reports, &words);
        progress.check()?;
        let notice = keep(&folder, &made, study.fingerprint()?)?;
        Ok(json!({ "notice": notice.map(|notice| words.notice(&notice)) }))
    })?;
    Ok(job.view(&words))
}

fn keep(folder: &Folder, made: &RunFiles, fingerprint: u64) -> Result<Option<Notice>, Fault> {
    made.names().chain([RunFiles::FIGURES]).try_for_each(|name| folder.file(format!("{RUN}/{name}")).map(drop))?;
    write_atomically(&folder.file(FINGERPRINT_FILE)?, &[], true)?;
    let notice = made.write(&folder.file(RUN)?, true)?;
    write_atomically(&folder.file(FINGERPRINT_FILE)?, fingerprint.to_string().as_bytes(), true)?;
    Ok(notice)
}

/// The latest run's model, and what tells it from any other.
pub fn model(app: &App, folder: &Folder) -> Result<(Arc<Pipeline>, String), Fault> {
    let path = folder.file(MODEL_FILE)?;
    let written = path.metadata().and_then(|file| file.modified()).map_err(|_| Refusal::NotRunYet)?;
    let key = digest((&path, written));
    Ok((app.model.get(key.clone(), || Pipeline::load(&path))?, key))
}

/// By the latest run's model, under today's limits. A later errand of the same `kind` cancels it.
fn find_window(call: &Call, kind: &'static str) -> Result<window::Outcome, Fault> {
    let folder = call.folder()?;
    let options = call.parameters.options.as_deref().map_or(&call.body[..], str::as_bytes);
    let options = serde_json::from_slice(options).map_err(|error| super::malformed(&error))?;
    let study = folder.study()?.answering_by(model(&call.app, &folder)?.0);
    Ok(call.app.jobs.errand(&folder.name, kind, |progress| study.window(&options, progress))?)
}

pub fn window(call: &Call) -> Answer {
    call.shown(find_window(call, "window").map(|found| described(&found, &call.words)))
}

pub fn window_page(call: &Call) -> Result<Vec<u8>, Fault> {
    Ok(files::page(&find_window(call, "window page")?, &call.words).into_bytes())
}

/// The runs that would confirm it.
pub fn window_sheet(call: &Call) -> Result<Vec<u8>, Fault> {
    Ok(find_window(call, "window sheet")?.sheet(&call.words).unwrap_or_default().to_bytes(Format::Xlsx)?)
}
