//! What goes into a paper or onto the shop floor: the classical tables, an equation, campaigns side by side, and exports.

use std::io::{Cursor, Write};

use jominy_base::Progress;
use jominy_campaign::analyze;
use jominy_data::Spec;
use jominy_data::question::Stakes;
use jominy_data::spec::ModelSpec;
use jominy_learn::Kind;
use jominy_model::export::{self, workbook};
use jominy_report::{Describe, RunFiles, files};
use jominy_study::{Error, Study};
use serde::Deserialize;

use super::results::{self, RUN};
use super::{Answer, Call, described, in_each_language};
use crate::fault::{Fault, Refusal};
use crate::folder::Folder;

#[derive(Deserialize)]
struct Request<T> {
    /// Of the study file.
    revision: String,
    options: T,
}

/// Works in the background. The result is kept in both languages.
fn start<T: Describe>(
    call: &Call,
    revision: &str,
    work: impl FnOnce(&Study, &Progress) -> Result<T, Error> + Send + 'static,
) -> Answer {
    let study = call.folder()?.study_at(revision)?.cached_in(call.app.fits.clone());
    study.check_roles(Stakes::Errors)?;
    let job = call.app.jobs.start(&call.parameters.study, "analysis", move |progress| {
        let outcome = work(&study, progress)?;
        Ok(in_each_language(|words| described(&outcome, words)))
    })?;
    Ok(job.view(&call.words))
}

pub fn analyze(call: &Call) -> Answer {
    let Request::<analyze::Options> { revision, options } = call.json()?;
    start(call, &revision, move |study, _| study.analyze(&options))
}

/// Whichever model the study itself uses.
pub fn equation(call: &Call) -> Answer {
    let Request::<Kind> { revision, options: kind } = call.json()?;
    start(call, &revision, move |study, progress| {
        let model = ModelSpec { name: Some(kind), cv: study.spec().model.cv, ..ModelSpec::default() };
        study.under(Spec { model, ..study.spec().clone() }).fit(progress)
    })
}

/// Lays the studies of these names over this one.
pub fn campaigns(call: &Call) -> Answer {
    let Request::<Vec<String>> { revision, options: names } = call.json()?;
    let other = |name: &String| Ok((name.clone(), call.app.library.find(name)?.study()?));
    let others: Vec<(String, Study)> = names.iter().map(other).collect::<Result<_, Fault>>()?;
    let name = call.parameters.study.clone();
    start(call, &revision, move |study, progress| study.status_beside(name, &others, progress))
}

/// What the latest run's model would be as a workbook, and what a stand-in would cost.
pub fn offer(call: &Call) -> Answer {
    let Request::<()> { revision, .. } = call.json()?;
    let (model, _) = results::model(&call.app, &call.folder()?)?;
    let file = workbook_name(&call.folder()?);
    start(call, &revision, move |_, progress| Ok(workbook::export(&model, Some(file.into()), true, progress)?))
}

fn workbook_name(folder: &Folder) -> String {
    format!("{}-formulas.xlsx", folder.title())
}

pub fn formulas(call: &Call, folder: &Folder) -> Result<Vec<u8>, Fault> {
    let (model, _) = results::model(&call.app, folder)?;
    let export = |progress: &Progress| workbook::export(&model, Some(workbook_name(folder).into()), true, progress);
    Ok(files::exported(&call.app.jobs.errand(&folder.name, "formulas", export)?, &call.words)?)
}

pub fn c_source(call: &Call, folder: &Folder, intervals: bool) -> Result<Vec<u8>, Fault> {
    let (model, _) = results::model(&call.app, folder)?;
    let found = export::export(&model, &export::Options { intervals, ..export::Options::default() })?;
    zipped([("model.c".into(), found.source.into_bytes()), ("model.h".into(), found.header.into_bytes())])
}

pub fn tables(folder: &Folder) -> Result<Vec<u8>, Fault> {
    folder.read(&format!("{RUN}/{}", RunFiles::TABLES))
}

pub fn figures(folder: &Folder) -> Result<Vec<u8>, Fault> {
    let within = format!("{RUN}/{}", RunFiles::FIGURES);
    let entries = std::fs::read_dir(folder.file(&within)?).map_err(|_| Refusal::NotRunYet)?;
    let names = entries
        .flatten()
        .filter(|entry| entry.path().is_file())
        .filter_map(|entry| entry.file_name().into_string().ok());
    let read = |name: String| folder.read(&format!("{within}/{name}")).map(|bytes| (name, bytes));
    zipped(names.map(read).collect::<Result<Vec<_>, Fault>>()?)
}

fn zipped(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Result<Vec<u8>, Fault> {
    let write = || -> zip::result::ZipResult<Vec<u8>> {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, bytes) in files {
            archive.start_file(name, zip::write::SimpleFileOptions::default())?;
            archive.write_all(&bytes)?;
        }
        Ok(archive.finish()?.into_inner())
    };
    write().map_err(|_| Refusal::JobCrashed.into())
}
