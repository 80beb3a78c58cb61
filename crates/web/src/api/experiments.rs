//! Rounds of experiments: issuing them, handing out their sheets, and scoring them.

use std::sync::Arc;

use jominy_base::Progress;
use jominy_campaign::suggest::Strategy;
use jominy_campaign::{design, suggest};
use jominy_report::{Describe, files};
use jominy_study::{Error, Planned, Study};
use jominy_table::Format;
use serde::Deserialize;

use super::{Answer, Call, described, in_each_language};
use crate::fault::{Fault, Refusal};
use crate::folder::Folder;

#[derive(Deserialize)]
struct Batch {
    count: usize,
    #[serde(default)]
    strategy: Strategy,
    #[serde(default)]
    method: design::Method,
    /// Of the study file.
    revision: String,
}

pub fn round_file(round: u32) -> String {
    format!("round-{round}.xlsx")
}

/// Plans a round in the background, and then puts it in the ledger and its sheet in the folder.
fn issue<T: Describe + Planned>(
    call: &Call,
    kind: &'static str,
    revision: &str,
    plan: impl Fn(&Study, &Progress) -> Result<T, Error> + Send + 'static,
) -> Answer {
    let folder = call.folder()?;
    let words = call.words;
    let study = folder.study_at(revision)?.cached_in(call.app.fits.clone());
    // A list of candidates says which columns are inputs.
    if !call.has_file() {
        study.check_roles(jominy_data::question::Stakes::Proposals)?;
    }
    // No other page tells how a list of candidates was read.
    let describe = if call.has_file() { files::with_notices } else { described };
    let job = call.app.jobs.start(&call.parameters.study, kind, move |progress| {
        let with_sheet = |study: &Study| {
            let outcome = plan(study, progress)?;
            let path = folder.path.join(round_file(study.history()?.next_round()));
            // A file of that name is the user's, and may hold results. The ledger's own download serves in its place.
            let is_free = path.symlink_metadata().is_err();
            let sheet = if is_free { files::sheet(&outcome, path, false, &words)? } else { None };
            Ok((outcome, sheet))
        };
        let outcome = study.issue(with_sheet, progress)?;
        Ok(in_each_language(|words| describe(&outcome, words)))
    })?;
    Ok(job.view(&words))
}

/// From among the rows of the file that is sent, if there is one.
pub fn suggest(call: &Call) -> Answer {
    let Batch { count, strategy, revision, .. } = call.options()?;
    let candidates = call.has_file().then(|| call.table(&Default::default()).map(Arc::new)).transpose()?;
    let options = suggest::Options { count, strategy, candidates };
    issue(call, "suggest", &revision, move |study, progress| study.suggest(&options, progress))
}

pub fn design(call: &Call) -> Answer {
    let Batch { count, method, revision, .. } = call.json()?;
    let options = design::Options { count: Some(count), method, ..Default::default() };
    issue(call, "design", &revision, move |study, progress| study.design(&options, progress))
}

/// The sheet that was written with the round or, if that is gone, the round's rows of the ledger.
pub fn round_sheet(folder: &Folder, round: u32) -> Result<Vec<u8>, Fault> {
    let study = folder.study()?;
    let history = study.history()?;
    let name = round_file(round);
    let issue = history.changes.iter().find(|change| change.round == Some(round));
    let issue = issue.ok_or_else(|| Refusal::NothingThere { name: name.clone() })?;
    if issue.source.as_ref() == Some(&name) && folder.file(&name)?.is_file() {
        return folder.read(&name);
    }
    let dataset = study.table_dataset(None)?;
    let mut lines = history.lines(&dataset);
    lines.retain(|line| line.experiment.round == Some(round));
    Ok(history.sheet_of(&lines, &dataset).to_bytes(Format::Xlsx)?)
}

pub fn workbook(folder: &Folder) -> Result<Vec<u8>, Fault> {
    let study = folder.study()?;
    Ok(study.history()?.sheet(&study.table_dataset(None)?).to_bytes(Format::Xlsx)?)
}

pub fn rounds(call: &Call) -> Answer {
    let folder = call.folder()?;
    let sections = || {
        let study = folder.study()?.cached_in(call.app.fits.clone());
        let key = format!("{} {} {}", folder.name, study.history()?.revision, study.fingerprint()?);
        let score = || call.app.jobs.errand(&folder.name, "rounds", |progress| study.status(progress));
        Ok(described(&*call.app.rounds.get(key, score)?, &call.words))
    };
    call.shown(sections())
}
