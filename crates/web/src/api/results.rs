//! The latest run of a study: making it, keeping it in the study's folder, and using its model.

use std::fs;
use std::sync::Arc;

use jominy_base::Progress;
use jominy_report::{Describe, Language, Words, figure, files};
use jominy_study::window::window_with;
use jominy_study::{Dataset, Pipeline, Spec, run, study_file};
use jominy_table::write_atomically;
use serde::Deserialize;
use serde_json::json;

use super::{Answer, Call, described};
use crate::App;
use crate::fault::{Fault, Refusal};
use crate::folder::{Folder, cannot_write, digest};

pub const MODEL_FILE: &str = "latest-run/model.jominy";
const FIGURES: &str = "latest-run/figures";
/// Written last, so that a run cut short while it was being kept counts as out of date.
const FINGERPRINT_FILE: &str = "latest-run/.fingerprint";

#[derive(Deserialize)]
struct Run {
    /// Of the study file.
    revision: String,
}

pub fn report_file(language: Language) -> String {
    format!("latest-run/report-{}.html", language.code())
}

/// Changes whenever a run's results would.
pub fn fingerprint(spec: &Spec, dataset: &Dataset) -> String {
    let measured = dataset.targets.iter().flat_map(|target| &target.values);
    let numbers: Vec<u64> = dataset.rows.iter_rows().flatten().chain(measured).map(|value| value.to_bits()).collect();
    let marks: Vec<_> =
        dataset.targets.iter().map(|target| (&target.censored, json!(target.readings).to_string())).collect();
    let groups = dataset.groups.as_ref().map(|groups| &groups.ids);
    digest((study_file::to_toml(spec), json!(dataset.schema).to_string(), numbers, marks, groups))
}

/// None before the first run.
pub fn freshness(folder: &Folder, spec: &Spec, dataset: Option<&Dataset>) -> Option<&'static str> {
    folder.file(MODEL_FILE).ok().filter(|path| path.is_file())?;
    let now = dataset.map(|dataset| fingerprint(spec, dataset).into_bytes());
    Some(if now.is_some() && folder.read(FINGERPRINT_FILE).ok() == now { "fresh" } else { "stale" })
}

pub fn run(call: &Call) -> Answer {
    let folder = call.folder()?;
    let words = call.words;
    let study = folder.study_at(&call.json::<Run>()?.revision)?;
    let job = call.app.jobs.start(&call.parameters.study, "run", move |progress| {
        let fingerprint = fingerprint(&study.spec, &study.dataset()?);
        let mut outcome = run::run(&study, &run::Options::default(), progress)?;
        // Goals are tried out by running, so a run commits to no round, and its batch must not borrow a round's ids.
        if let run::Next::Suggested(batch) = &mut outcome.next {
            batch.round = None;
            batch.experiments.iter_mut().zip(1u32..).for_each(|(each, number)| each.id = number.to_string());
        }
        progress.stage("writing", 1).inner().check()?;
        keep(&folder, &outcome, &outcome.fit.pipeline, &fingerprint, &words)?;
        Ok(json!({}))
    })?;
    Ok(job.view(&words))
}

/// Everything is made before anything is replaced.
fn keep(
    folder: &Folder,
    outcome: &dyn Describe,
    model: &Pipeline,
    fingerprint: &str,
    words: &Words,
) -> Result<(), Fault> {
    let report = |language| (report_file(language), files::page(outcome, &Words::in_app(language)).into_bytes());
    let figures = figure::files(&outcome.sections(words), words);
    let mut made: Vec<_> = figures.into_iter().map(|(name, bytes)| (format!("{FIGURES}/{name}"), bytes)).collect();
    made.extend(Language::ALL.map(report));
    made.extend([(MODEL_FILE.into(), model.to_bytes()), (FINGERPRINT_FILE.into(), fingerprint.into())]);

    let earlier = folder.file(FIGURES)?;
    if earlier.is_dir() {
        fs::remove_dir_all(&earlier).map_err(|error| cannot_write(&earlier, &error))?;
    }
    write_atomically(&folder.file(FINGERPRINT_FILE)?, &[], true)?;
    made.iter().try_for_each(|(name, bytes)| Ok(write_atomically(&folder.file(name)?, bytes, true)?))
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
        let study = folder.study()?;
        let (pipeline, _) = model(&call.app, &folder)?;
        let find = |progress: &Progress| window_with(&study.spec, &study.dataset()?, &pipeline, &options, progress);
        Ok(described(&call.app.jobs.errand(&folder.name, "window", find)?, &call.words))
    };
    call.shown(sections())
}
