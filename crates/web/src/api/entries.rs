//! The ledger as rows to type into, and the changes that the page makes to it.

use std::collections::HashSet;

use indexmap::IndexSet;
use jominy_base::Matrix;
use jominy_campaign::ledger::{Action, Change, Experiment, Forecast, Line, State};
use jominy_campaign::record::{self, Typed};
use jominy_campaign::suggest::Strategy;
use jominy_data::Dataset;
use jominy_report::{Words, files, numbers};
use jominy_study::{Error, Study};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Answer, Call, in_each_language, malformed};
use crate::fault::Fault;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    rows: Vec<Typed>,
    /// The user has seen the question, and agrees.
    yes: bool,
}

pub fn ledger(call: &Call) -> Answer {
    let words = &call.words;
    let study = call.folder()?.study()?;
    let history = study.history()?;
    // Where the table and the ledger disagree, this page is one place to settle it.
    let dataset = &history.tentatively_in(&study.table_dataset(None)?);
    let lines = history.lines(dataset);
    let waiting: HashSet<&str> = history.waiting(dataset).map(|each| &*each.id).collect();
    let incomplete: HashSet<&str> = history.incomplete(dataset).map(|each| &*each.id).collect();
    let state = |each: &Experiment| match each.report.state {
        State::Failed => "failed",
        State::Skipped => "skipped",
        _ if waiting.contains(&*each.id) => "waiting",
        _ if incomplete.contains(&*each.id) => "incomplete",
        State::Pending => "in_table",
        State::Measured => "measured",
    };
    let of_targets = dataset.word_targets.iter().flat_map(|target| &target.words);
    Ok(json!({
        "revision": history.revision,
        "results": dataset.all_targets().map(|target| &target.header).collect::<Vec<_>>(),
        "inputs": inputs(&lines, dataset),
        "rows": lines.iter().map(|line| row(line, state(line.experiment), dataset, words)).collect::<Vec<_>>(),
        "rounds": history.rounds.iter().map(|round| round.round).collect::<Vec<_>>(),
        "strategies": Strategy::ALL.map(Strategy::name),
        "state_words": record::state_words().map(String::from).chain(dataset.schema.words.keys().chain(of_targets).cloned()).collect::<Vec<_>>(),
        "undo": history.next_undo().map(|change| question("undo", change, words)),
        "redo": history.next_redo().map(|change| question("redo", change, words)),
        "problem": study.dataset().err().map(|error| Fault::from(error).message(words)),
    }))
}

/// Those of the ledger, and then any that the study has gained since.
fn inputs(lines: &[Line], dataset: &Dataset) -> Vec<Value> {
    let schema = &dataset.schema;
    let mut headers: IndexSet<&String> = lines.iter().flat_map(|line| line.inputs.keys()).collect();
    let recorded: Vec<usize> = headers.iter().filter_map(|header| schema.find(header).ok()).collect();
    let todays = schema.sheet(&Matrix::zeros(0, schema.variables.len()));
    headers
        .extend(todays.headers().iter().filter(|header| !schema.find(header).is_ok_and(|at| recorded.contains(&at))));
    let is_part = |at: usize| schema.composition.as_ref().is_some_and(|whole| whole.parts.contains(&at));
    let entry = |header: &String| {
        let found = schema.find(header).ok();
        let computed = found.is_some_and(|at| !schema.variables[at].is_given());
        let needed = !computed && found.map_or_else(|| todays.headers().contains(header), |at| !is_part(at));
        json!({ "header": header, "computed": computed, "needed": needed })
    };
    headers.into_iter().map(entry).collect()
}

fn row(line: &Line, state: &str, dataset: &Dataset, words: &Words) -> Value {
    let Experiment { id, round, predicted, .. } = line.experiment;
    let inputs = line.inputs.iter().filter_map(|(header, cell)| Some((header, cell.as_ref()?.to_string())));
    let results = dataset.all_targets().map(|target| &target.header);
    let results = results.filter_map(|header| Some((header, line.result(header)?.to_string())));
    let cells: Map<_, _> = inputs.chain(results).map(|(header, text)| (header.clone(), text.into())).collect();
    let forecast = |(header, forecast): (&String, &Forecast)| {
        let value = numbers::plus_minus(forecast.mean, (forecast.high - forecast.low) / 2.0);
        (header.clone(), words.fill("web.results.predicted", json!({ "value": value })).into())
    };
    let predicted: Map<_, _> = predicted.iter().map(forecast).collect();
    json!({ "id": id, "specimen": line.count, "round": round, "state": state, "cells": cells, "predicted": predicted })
}

fn question(verb: &str, change: &Change, words: &Words) -> String {
    let what = match change.action {
        Action::Issue => "round",
        Action::Relabel => "labels",
        Action::Record | Action::Undo | Action::Redo => "results",
    };
    words.fill(&format!("web.results.{verb}_{what}"), json!({ "count": change.experiments }))
}

/// The ledger's revision is required, so that no tab changes results that it has not seen.
fn change(
    call: &Call,
    make: impl FnOnce(&Study, &[Typed], &record::Options) -> Result<record::Outcome, Error>,
) -> Answer {
    let revision = call.parameters.revision.parse::<u64>().map_err(|error| malformed(&error))?;
    let Request { rows, yes } = call.options()?;
    let outcome = make(&call.folder()?.study()?, &rows, &record::Options { revision: Some(revision), yes })?;
    Ok(in_each_language(|words| files::with_notices(&outcome, words)))
}

pub fn record(call: &Call) -> Answer {
    change(call, |study, rows, options| study.enter(rows, &call.words.get("web.results.typed"), options))
}

pub fn record_file(call: &Call) -> Answer {
    let table = record::read_sheet(&Default::default(), |options| call.table(options))?;
    change(call, |study, _, options| study.record(&table, options))
}

pub fn undo(call: &Call) -> Answer {
    change(call, |study, _, options| study.undo(options))
}

pub fn redo(call: &Call) -> Answer {
    change(call, |study, _, options| study.redo(options))
}

pub fn relabel(call: &Call) -> Answer {
    change(call, |study, _, options| study.relabel(options))
}
