//! Rounds of experiments: issuing them, recording their results, and scoring them.

use std::collections::HashMap;

use jominy_base::Progress;
use jominy_campaign::ledger::{self, Action, History};
use jominy_campaign::{design, record, status, suggest};
use jominy_report::{Describe, Words, files, numbers};
use jominy_study::{Error, Planned, Study};
use jominy_table::{Format, ReadOptions, Sheet, Table};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Answer, Call, described, in_each_language, malformed};
use crate::fault::Fault;
use crate::folder::Folder;

#[derive(Deserialize)]
struct Batch {
    count: usize,
    /// Of the study file.
    revision: String,
}

#[derive(Deserialize)]
struct Typed {
    headers: Vec<String>,
    rows: Vec<Vec<String>>,
}

pub fn round_file(round: u32) -> String {
    format!("round-{round}.xlsx")
}

/// Plans a round in the background, and then puts it in the ledger and its sheet in the folder.
fn issue<T: Describe + Planned>(
    call: &Call,
    kind: &'static str,
    plan: impl Fn(&Study, usize, &Progress) -> Result<T, Error> + Send + 'static,
) -> Answer {
    let folder = call.folder()?;
    let words = call.words;
    let Batch { count, revision } = call.json()?;
    let study = folder.study_at(&revision)?.cached_in(call.app.fits.clone());
    let job = call.app.jobs.start(&call.parameters.study, kind, move |progress| {
        let with_sheet = |study: &Study| {
            let outcome = plan(study, count, progress)?;
            let path = folder.path.join(round_file(study.history()?.next_round()));
            // A file of that name is the user's, and may hold results. The ledger's own download serves in its place.
            let is_free = path.symlink_metadata().is_err();
            let sheet = if is_free { files::sheet(&outcome, path, false, &words)? } else { None };
            Ok((outcome, sheet))
        };
        Ok(in_each_language(&study.issue(with_sheet, progress)?))
    })?;
    Ok(job.view(&words))
}

pub fn suggest(call: &Call) -> Answer {
    issue(call, "suggest", |study, count, progress| {
        study.suggest(&suggest::Options { count, ..Default::default() }, progress)
    })
}

pub fn design(call: &Call) -> Answer {
    issue(call, "design", |study, count, progress| {
        study.design(&design::Options { count: Some(count), ..Default::default() }, progress)
    })
}

pub fn workbook(folder: &Folder) -> Result<Vec<u8>, Fault> {
    let study = folder.study()?;
    Ok(status::sheet(study.history()?, study.dataset()?).to_bytes(Format::Xlsx)?)
}

/// Every experiment, as rows to type into.
pub fn ledger(call: &Call) -> Answer {
    let folder = call.folder()?;
    let study = folder.study()?;
    let history = study.history()?;
    // Where the table and the ledger disagree, this page is one place to settle it.
    let dataset = study.table_dataset(None)?;
    let sheet = status::sheet(history, &dataset);
    let results: Vec<&String> = dataset.targets.iter().map(|target| &target.header).collect();
    let status = sheet.headers().last().filter(|last| *last == "status");
    let inputs =
        sheet.headers().iter().skip(1).take_while(|header| !results.contains(header) && Some(*header) != status);
    let has_sheet = |round: &u32| folder.file(round_file(*round)).is_ok_and(|path| path.is_file());
    let waiting: Vec<&str> = history.waiting(&dataset).map(|each| each.id.as_str()).collect();
    Ok(json!({
        "revision": history.revision,
        "results": results,
        "inputs": inputs.collect::<Vec<_>>(),
        "status": status,
        "rows": rows(&sheet, history, &waiting, &call.words),
        "sheets": history.rounds.iter().map(|round| round.round).filter(has_sheet).collect::<Vec<_>>(),
        "undo": undo_question(history, &call.words),
    }))
}

fn rows(sheet: &Sheet, history: &History, waiting: &[&str], words: &Words) -> Vec<Value> {
    let text = |value| match value {
        jominy_table::Value::Blank => String::new(),
        jominy_table::Value::Number(number) => number.to_string(),
        jominy_table::Value::Text(text) => text,
    };
    let predicted = |(header, forecast): (&String, &ledger::Forecast)| {
        let value = numbers::plus_minus(forecast.mean, (forecast.high - forecast.low) / 2.0);
        (header.clone(), words.fill("web.results.predicted", json!({ "value": value })).into())
    };
    let forecasts: HashMap<&str, Map<_, _>> =
        history.experiments.iter().map(|each| (&*each.id, each.predicted.iter().map(predicted).collect())).collect();
    let mut specimens = HashMap::new();
    let row = |row: usize| {
        let id = text(sheet.value(row, 0));
        let specimen: &mut usize = specimens.entry(id.clone()).or_default();
        *specimen += 1;
        let cells: Map<_, _> =
            sheet.headers().iter().cloned().zip(sheet.row(row).into_iter().map(|v| text(v).into())).collect();
        let pending = waiting.contains(&&*id);
        json!({ "key": format!("{id}/{specimen}"), "cells": cells, "predicted": forecasts.get(&*id), "pending": pending, "id": id })
    };
    (0..sheet.rows()).map(row).collect()
}

fn undo_question(history: &History, words: &Words) -> Option<String> {
    let latest = history.changes.iter().rfind(|change| change.action != Action::Undo && !change.undone)?;
    let key = if latest.action == Action::Issue { "web.results.undo_round" } else { "web.results.undo_results" };
    Some(words.fill(key, json!({ "count": latest.experiments })))
}

/// The ledger's revision is required, so that no tab changes results that it has not seen.
fn seen(call: &Call) -> Result<(Study, record::Options), Fault> {
    let revision = call.parameters.revision.parse::<u64>().map_err(|error| malformed(&error))?;
    Ok((call.folder()?.study()?, record::Options { revision: Some(revision) }))
}

fn take_in(call: &Call, table: &Table) -> Answer {
    let (study, options) = seen(call)?;
    Ok(in_each_language(&study.record(table, &options)?))
}

pub fn record(call: &Call) -> Answer {
    let Typed { headers, rows } = call.json()?;
    let cell = |text: String| if text.trim().is_empty() { jominy_table::Value::Blank } else { text.into() };
    let sheet = Sheet::from_rows(headers, rows.into_iter().map(|row| row.into_iter().map(cell).collect()));
    take_in(call, &sheet.to_table(&call.words.get("web.results.typed"))?)
}

pub fn record_file(call: &Call) -> Answer {
    take_in(call, &Table::from_bytes(&call.parameters.name, &call.body, &ReadOptions::default())?)
}

pub fn undo(call: &Call) -> Answer {
    let (study, options) = seen(call)?;
    Ok(in_each_language(&study.undo(&options)?))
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
