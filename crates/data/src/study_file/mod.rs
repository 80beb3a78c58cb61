//! The study file: a [`Spec`] as TOML, read with errors that point at the line.

mod answers;
mod check;
#[cfg(test)]
mod tests;
mod write;

use std::path::Path;

use serde::Deserialize;
use serde_json::json;
use toml::de::{DeTable, DeValue, Deserializer};

use crate::error::{Line, StudyFileError};
use crate::spec::Spec;

pub use answers::keep_answers;
pub use check::check;
pub use write::{to_commented_toml, to_toml};

/// Raised only by a change that would make an older release misread a file. A file without one is format 1.
pub const FORMAT: u32 = 1;
pub const MAX_BYTES: u64 = 1_000_000;

/// Any other file is taken for a table.
pub fn is_named_as_one(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}

/// `data` is left as written: relative to the file's folder.
pub fn read(path: &Path) -> Result<Spec, crate::Error> {
    let file = path.display().to_string();
    let unreadable = |error| jominy_table::Error::unreadable(path, &error);
    let at = |line| Line { file: file.clone(), line };
    if path.metadata().map_err(unreadable)?.len() > MAX_BYTES {
        return Err(StudyFileError::StudyTooLarge { at: at(None) }.into());
    }
    let bytes = std::fs::read(path).map_err(unreadable)?;
    let not_text = |error: std::str::Utf8Error| StudyFileError::StudyNotUtf8 {
        at: at(Some(line_of(&bytes, error.valid_up_to()))),
    };
    Ok(parse(str::from_utf8(&bytes).map_err(not_text)?, &file)?)
}

/// Reads and checks the text. `file` is its name in errors.
pub fn parse(text: &str, file: &str) -> Result<Spec, StudyFileError> {
    let at = |offset: Option<usize>| Line { file: file.into(), line: offset.map(|at| line_of(text.as_bytes(), at)) };
    let offset = |error: &toml::de::Error| error.span().map(|span| span.start);
    let mut document = DeTable::parse(text).map_err(|error| {
        let at = at(offset(&error));
        let line = at.line.and_then(|line| text.lines().nth(line - 1)).unwrap_or_default();
        StudyFileError::StudySyntax { at, text: line.trim().chars().take(80).collect(), cause: error.message().into() }
    })?;
    let entries = entries(document.get_ref(), &[]);
    if let Some(format) = document.get_mut().remove("format") {
        let at = at(Some(format.span().start));
        match format.get_ref().as_integer().and_then(|number| number.as_str().parse::<u32>().ok()) {
            Some(1..=FORMAT) => {}
            Some(newer @ 1..) => return Err(StudyFileError::StudyTooNew { at, format: newer.to_string() }),
            _ => return Err(bad_value(at, &["format"])),
        }
    }
    let line_of_key = |path: &[&str]| at(entries.iter().find(|entry| entry.path == path).map(|entry| entry.start));
    if let Some(entry) = entries.iter().find(|entry| entry.is_pair_of_other_length()) {
        return Err(bad_value(at(Some(entry.start)), &entry.path));
    }
    let spec = Spec::deserialize(Deserializer::from(document)).map_err(|error| {
        let before = entries.iter().filter(|entry| Some(entry.start) <= offset(&error));
        let path = before.max_by_key(|entry| entry.start).map_or(&[][..], |entry| &entry.path);
        misfit(at(offset(&error)), path, error.message())
    })?;
    check::at_lines(&spec, &line_of_key)?;
    Ok(spec)
}

/// The JSON schema by which an editor can check and complete a study file.
pub fn json_schema() -> serde_json::Value {
    let mut schema = schemars::schema_for!(Spec).to_value();
    schema["title"] = json!("jominy study file");
    schema["properties"]["format"] = json!({ "description": "The version of this file format.", "type": "integer", "minimum": 1, "maximum": FORMAT });
    schema
}

/// A key, and the keys that it stands under.
struct Entry {
    path: Vec<String>,
    start: usize,
    array_length: Option<usize>,
}

impl Entry {
    /// The TOML reader would take the first two of a longer list in silence.
    fn is_pair_of_other_length(&self) -> bool {
        let is_pair = match &self.path[..] {
            [section, _, key] => section == "inputs" && key == "range",
            [section, _] => section == "conditions",
            _ => false,
        };
        is_pair && self.array_length.is_some_and(|length| length != 2)
    }
}

fn entries(table: &DeTable, above: &[String]) -> Vec<Entry> {
    let mut all = Vec::new();
    for (key, value) in table {
        let path = [above, &[key.get_ref().to_string()]].concat();
        if let DeValue::Table(inner) = value.get_ref() {
            all.extend(entries(inner, &path));
        }
        all.push(Entry {
            path,
            start: key.span().start,
            array_length: value.get_ref().as_array().map(|list| list.len()),
        });
    }
    all
}

/// Rewords serde's complaint about the key at `path`.
fn misfit(at: Line, path: &[String], message: &str) -> StudyFileError {
    let key = path.last().cloned().unwrap_or_default();
    match (path, message.strip_prefix("unknown field").and_then(|rest| rest.rsplit_once(", expected"))) {
        ([section, _], _) if ["data", "constraints", "seed", "format"].contains(&&*key) => {
            StudyFileError::StudyMisplacedKey { at, key, section: section.clone() }
        }
        (_, Some((_, expected))) => {
            let known: Vec<String> = expected.split('`').skip(1).step_by(2).map(String::from).collect();
            let closest = jominy_base::closest(&key, known.iter().map(String::as_str)).map(String::from);
            StudyFileError::StudyUnknownKey { at, key, closest, known }
        }
        _ => bad_value(at, path),
    }
}

fn bad_value(at: Line, path: &[impl AsRef<str>]) -> StudyFileError {
    let path: Vec<&str> = path.iter().map(AsRef::as_ref).collect();
    let form = match path[..] {
        ["inputs" | "targets", _, key, ..] | ["table" | "composition" | "model", key, ..] | [key, ..] => key,
        [] => "format",
    };
    StudyFileError::StudyBadValue { at, key: path.join("."), form: form.into() }
}

fn line_of(bytes: &[u8], offset: usize) -> usize {
    bytes.iter().take(offset).filter(|byte| **byte == b'\n').count() + 1
}
