//! Uses of the model besides a run: predicting another table, and comparing it with its rivals.

use jominy_base::Progress;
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
    #[serde(default)]
    variants: Vec<String>,
    #[serde(default)]
    test: Vec<u32>,
}

/// How a table that is laid out differently is to be read.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Layout {
    sheet: Option<String>,
    columns: Vec<(String, String)>,
    unknown: Vec<String>,
    fill_down: bool,
    using: Vec<String>,
}

/// By the latest run's model. The sheet is kept beside that, to be downloaded.
pub fn predict(call: &Call) -> Answer {
    let folder = call.folder()?;
    let (pipeline, _) = results::model(&call.app, &folder)?;
    let Layout { sheet, columns, unknown, fill_down, using } = call.options()?;
    let table = call.table(&ReadOptions { sheet, ..ReadOptions::default() })?;
    let options = predict::Options { columns, unknown, fill_down, using };
    let outcome = predict::predict(&pipeline, &table, &options, &Progress::default())?;
    outcome.sheet(&call.words).unwrap_or_default().save(&folder.file(PREDICTIONS_FILE)?, true)?;
    Ok(in_each_language(|words| files::with_notices(&outcome, words)))
}

pub fn compare(call: &Call) -> Answer {
    let Comparison { revision, variants, test } = call.json()?;
    let study = call.folder()?.study_at(&revision)?;
    let options = compare::Options { variants, test, ..compare::Options::default() };
    study.check_roles(Stakes::Errors)?;
    let job = call.app.jobs.start(&call.parameters.study, "compare", move |progress| {
        let outcome = study.compare(&options, progress)?;
        Ok(in_each_language(|words| described(&outcome, words)))
    })?;
    Ok(job.view(&call.words))
}
