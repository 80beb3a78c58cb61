//! Uses of the model besides a run: predicting another table, and comparing it with its rivals.

use jominy_data::question::Stakes;
use jominy_model::{compare, predict};
use jominy_report::{Describe, files};
use jominy_table::ReadOptions;
use serde::Deserialize;

use super::{Answer, Call, described, in_each_language, results};

pub const PREDICTIONS_FILE: &str = "latest-run/predictions.xlsx";

#[derive(Deserialize)]
struct Comparison {
    /// Of the study file.
    revision: String,
}

/// By the latest run's model. The sheet is kept beside that, to be downloaded.
pub fn predict(call: &Call) -> Answer {
    let folder = call.folder()?;
    let (pipeline, _) = results::model(&call.app, &folder)?;
    let outcome = predict::predict(&pipeline, &call.table(&ReadOptions::default())?, &predict::Options::default())?;
    outcome.sheet(&call.words).unwrap_or_default().save(&folder.file(PREDICTIONS_FILE)?, true)?;
    Ok(in_each_language(|words| files::with_notices(&outcome, words)))
}

pub fn compare(call: &Call) -> Answer {
    let study = call.folder()?.study_at(&call.json::<Comparison>()?.revision)?;
    study.check_roles(Stakes::Errors)?;
    let job = call.app.jobs.start(&call.parameters.study, "compare", move |progress| {
        let outcome = study.compare(&compare::Options::default(), progress)?;
        Ok(in_each_language(|words| described(&outcome, words)))
    })?;
    Ok(job.view(&call.words))
}
