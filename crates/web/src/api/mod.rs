//! What the page can ask for: `POST /api/<action>`, with JSON or a file as the body, and JSON as the answer.

mod analysis;
mod cells;
mod entries;
mod experiments;
mod formula;
mod model;
mod numbers;
mod profiler;
mod replacement;
mod results;
mod settings;
mod studies;
mod view;

use std::sync::{Arc, MutexGuard, PoisonError};

use axum::body::Bytes;
use jominy_report::{Describe, Language, Section, Words, html};
use jominy_table::{ReadOptions, Table};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::App;
use crate::fault::{Fault, Refusal};
use crate::folder::Folder;
use crate::jobs::Job;

const UPLOAD_LIMIT_MB: usize = 50;
const JSON_LIMIT_MB: usize = 2;

type Answer = Result<Value, Fault>;

/// From the address.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Parameters {
    pub token: String,
    lang: String,
    study: String,
    /// Of the file that is sent or asked for.
    name: String,
    /// Of what the request changes, as the page last saw it: the study file or the ledger.
    revision: String,
    /// The request's JSON, where its body is a file.
    options: Option<String>,
}

pub struct Call {
    pub app: Arc<App>,
    pub parameters: Parameters,
    pub words: Words,
    pub body: Bytes,
}

impl Parameters {
    pub fn words(&self, app: &App) -> Words {
        Words::in_app(Language::parse(&self.lang).unwrap_or(app.language))
    }
}

impl Call {
    fn json<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        serde_json::from_slice(&self.body).map_err(|error| malformed(&error))
    }

    /// The JSON of a request that may send a file.
    fn options<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        match &self.parameters.options {
            None if !self.has_file() => self.json(),
            options => serde_json::from_str(options.as_deref().unwrap_or("{}")).map_err(|error| malformed(&error)),
        }
    }

    fn has_file(&self) -> bool {
        !self.parameters.name.is_empty()
    }

    /// The file that is sent.
    fn table(&self, options: &ReadOptions) -> Result<Table, Fault> {
        let options = ReadOptions { language: self.app.library.language, ..options.clone() };
        Ok(Table::from_bytes(&self.parameters.name, &self.body, &options)?)
    }

    fn folder(&self) -> Result<Folder, Fault> {
        self.app.library.find(&self.parameters.study)
    }

    fn editing(&self) -> MutexGuard<'_, ()> {
        self.app.editing.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn job(&self) -> Result<Arc<Job>, Fault> {
        let id = self.json::<Value>()?["id"].as_u64().unwrap_or(0);
        Ok(self.app.jobs.find(&self.parameters.study, id).ok_or(Refusal::NothingThere { name: id.to_string() })?)
    }

    /// For a part of the page that shows either a result or why there is none.
    fn shown(&self, sections: Result<Vec<Section>, Fault>) -> Answer {
        Ok(match sections {
            Ok(sections) => json!({ "html": html::fragment(&sections, &self.words) }),
            Err(fault) => json!({ "problem": fault.message(&self.words) }),
        })
    }
}

fn malformed(error: &impl ToString) -> Fault {
    Refusal::MalformedRequest { reason: error.to_string() }.into()
}

pub fn limit_mb(action: &str) -> usize {
    if matches!(action, "create" | "also" | "replace" | "record-file" | "suggest" | "predict") {
        UPLOAD_LIMIT_MB
    } else {
        JSON_LIMIT_MB
    }
}

pub fn answer(action: &str, call: &Call) -> Answer {
    let quick = |work: fn(&Call) -> Answer| call.app.quick.install(|| work(call));
    match action {
        "words" => Ok(words(&call.words)),
        "studies" => studies::list(call),
        "create" => studies::create(call),
        "example" => studies::example(call),
        "blank" => studies::blank(call),
        "open" => studies::open(call),
        "rename" => studies::rename(call),
        "remove" => studies::remove(call),
        "read" => numbers::read(call),
        "also" => settings::add_other(call),
        "save" => settings::save(call),
        "replace" => replacement::replace(call),
        "cells" => cells::page(call),
        "run" => results::run(call),
        "window" => results::window(call),
        "predict" => model::predict(call),
        "compare" => model::compare(call),
        "profile" => quick(profiler::profile),
        "suggest" => experiments::suggest(call),
        "design" => experiments::design(call),
        "ledger" => entries::ledger(call),
        "record" => entries::record(call),
        "record-file" => entries::record_file(call),
        "undo" => entries::undo(call),
        "redo" => entries::redo(call),
        "relabel" => entries::relabel(call),
        "rounds" => experiments::rounds(call),
        "analyze" => analysis::analyze(call),
        "equation" => analysis::equation(call),
        "campaigns" => analysis::campaigns(call),
        "offer" => analysis::offer(call),
        "job" => Ok(call.job()?.view(&call.words)),
        "cancel" => call.job().map(|job| job.cancel()).map(|()| json!({})),
        _ => Err(Refusal::NothingThere { name: action.to_owned() }.into()),
    }
}

/// A file's name and bytes. The request only picks from those listed here, and names no path.
pub fn download(call: &Call) -> Result<(String, Vec<u8>), Fault> {
    let folder = call.folder()?;
    let name = call.parameters.name.as_str();
    let (extension, bytes) = match (name, name.strip_prefix("round-").and_then(|round| round.parse().ok())) {
        ("report", _) => ("html", folder.read(&results::report_file(call.words.language))?),
        ("model", _) => ("jominy", folder.read(results::MODEL_FILE)?),
        ("predictions", _) => ("xlsx", folder.read(model::PREDICTIONS_FILE)?),
        ("window", _) => ("html", results::window_page(call)?),
        ("window-runs", _) => ("xlsx", results::window_sheet(call)?),
        ("tables", _) => ("xlsx", analysis::tables(&folder)?),
        ("figures", _) => ("zip", analysis::figures(&folder)?),
        ("formulas", _) => ("xlsx", analysis::formulas(call, &folder)?),
        ("c" | "c-intervals", _) => ("zip", analysis::c_source(call, &folder, name != "c")?),
        ("experiments", _) => ("xlsx", experiments::workbook(&folder)?),
        (_, Some(round)) => ("xlsx", experiments::round_sheet(&folder, round)?),
        _ => return Err(Refusal::NothingThere { name: name.to_owned() }.into()),
    };
    Ok((format!("{}-{name}.{extension}", folder.title()), bytes))
}

fn words(words: &Words) -> Value {
    let own = words.phrases().filter_map(|(key, phrase)| Some((key.strip_prefix("web.")?.to_owned(), phrase.into())));
    json!({
        "language": words.language,
        "tag": words.language.tag(),
        "words": own.collect::<Map<_, _>>(),
        "upload_limit": UPLOAD_LIMIT_MB * 1_000_000,
        "too_large": Fault::from(Refusal::UploadTooLarge { limit_mb: UPLOAD_LIMIT_MB }).message(words),
    })
}

/// A result's sections, and then its notices, but for those about the table, which the data page shows.
fn described(outcome: &dyn Describe, words: &Words) -> Vec<Section> {
    let notices = outcome.notices();
    let own = notices.iter().filter(|notice| !notice.is_about_reading());
    let notices = Section::new(words.get("page.notices")).list(own.map(|n| words.notice(n).sentence(words)));
    outcome.sections(words).into_iter().chain(Some(notices).filter(|section| !section.blocks.is_empty())).collect()
}

/// For a result that cannot be asked for again when the page changes its language.
fn in_each_language(sections: impl Fn(&Words) -> Vec<Section>) -> Value {
    let page = |words: Words| (words.language.tag().to_owned(), html::fragment(&sections(&words), &words).into());
    json!({ "html": Language::ALL.map(Words::in_app).map(page).into_iter().collect::<Map<_, _>>() })
}
