//! A newer table in place of the study's own. Nothing changes until every setting has a column in it, or is dropped.

use indexmap::IndexMap;
use jominy_campaign::ledger::Renames;
use jominy_data::error::DataError;
use jominy_data::schema::lookup;
use jominy_data::{Dataset, Spec, study_file};
use jominy_study::Study;
use jominy_table::{Column, Header, ReadOptions, Table, same_unit};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Call, studies};
use crate::fault::Fault;
use crate::mentions::{self, Mentions};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Choices {
    sheet: Option<String>,
    /// From a header that is gone to the one that takes its settings, or to None, which drops them. Absent until the
    /// user has answered.
    moves: Option<IndexMap<String, Option<String>>>,
}

/// Without a file, it mends the settings of the table that the study has. The earlier table stays in the folder.
pub fn replace(call: &Call) -> Answer {
    let folder = call.folder()?;
    let choices: Choices = call.options()?;
    let upload = call.has_file().then(|| studies::upload(call)).transpose()?;
    let _editing = call.editing();
    let before = folder.study_at(&call.parameters.revision)?;
    let mut spec = before.spec_remembering_rows();
    let read = |options: &ReadOptions| match (upload, before.data_path()) {
        (None, Some(path)) => {
            Ok(Table::read(&path, &ReadOptions { language: call.app.library.language, ..options.clone() })?)
        }
        _ => call.table(options),
    };

    let sheets = read(&ReadOptions::default()).map_or_else(|_| Vec::new(), |table| table.source.sheets);
    let lost_sheet = spec.table.sheet.clone().filter(|sheet| !sheets.contains(sheet));
    spec.table.sheet = choices.sheet.clone().or(spec.table.sheet.filter(|_| lost_sheet.is_none()));
    // A table that needs other reading options is let in, for the data page to mend.
    let new = read(&spec.table.read_options()).ok();
    let old = before.table().ok().flatten();
    let gone = new.as_ref().map_or_else(Vec::new, |new| gone(&spec, old, new));
    let added = new.as_ref().map_or_else(Vec::new, |new| added(old.filter(|_| upload.is_some()), new));
    let mentions = Mentions::new(&spec, old);
    let history = before.history()?;
    let is_used = |header: &&String| mentions.has(header) || history.has_column(header);
    let stranded: Vec<&String> = gone.iter().filter(is_used).collect();
    let stray = |header: &&String| json!({ "header": header, "guess": guess(header, &added, gone.len()), "formulas": mentions.formulas(header) });
    let mut changes = json!({
        "rows": [old.map(Table::rows), new.as_ref().map(Table::rows)],
        "gone": gone,
        "added": added,
        "lost_sheet": lost_sheet,
        "sheet": new.as_ref().and_then(|new| new.source.place.sheet.as_ref()),
        "sheets": sheets,
        "stranded": stranded.iter().map(stray).collect::<Vec<Value>>(),
    });
    let lacks_sheet = lost_sheet.is_some() && sheets.len() > 1 && choices.moves.is_none();
    let mut moves = choices.moves.unwrap_or_default();
    if lacks_sheet || stranded.iter().any(|header| !moves.contains_key(*header)) {
        return Ok(changes);
    }

    moves.retain(|header, _| stranded.contains(&header));
    let mut spec = mentions.moved(&moves, new.as_ref())?;
    study_file::check(&spec)?;
    if let Some((name, bytes)) = upload {
        spec.data = Some(folder.add_table(name, bytes)?);
    }
    folder.save(before.spec(), &spec)?;
    rename_in_ledger(&before, moves)?;
    changes["done"] = true.into();
    Ok(changes)
}

/// The headers that the new table lacks: those of the old one, or a name that already stops the study.
fn gone(spec: &Spec, old: Option<&Table>, new: &Table) -> Vec<String> {
    let columns = old.iter().flat_map(|old| &old.columns).filter(|column| mentions::successor(column, new).is_none());
    let unknown = match Dataset::new(old.unwrap_or(new), spec, None) {
        Err(jominy_data::Error::Data(DataError::UnknownColumn { name, .. })) => Some(name),
        _ => None,
    };
    let unknown = unknown.filter(|name| lookup::column(new, name).is_err());
    columns.map(|column| column.header.text.clone()).chain(unknown).collect()
}

fn added(old: Option<&Table>, new: &Table) -> Vec<String> {
    let is_new = |column: &&Column| old.is_none_or(|old| mentions::successor(column, old).is_none());
    new.columns.iter().filter(is_new).map(|column| column.header.text.clone()).collect()
}

/// Only among those in the same unit, since a setting's numbers are not converted.
fn guess<'a>(header: &str, added: &'a [String], gone: usize) -> Option<&'a str> {
    let alike = || added.iter().map(|new| &**new).filter(|new| keeps_unit(header, new));
    let name = Header::parse(header).name;
    let only = alike().next().filter(|_| added.len() == 1 && gone == 1);
    only.or_else(|| alike().find(|new| new.starts_with(&name))).or_else(|| jominy_base::closest(header, alike()))
}

fn keeps_unit(old: &str, new: &str) -> bool {
    Header::parse(old).unit.zip(Header::parse(new).unit).is_none_or(|(old, new)| same_unit(&old, &new))
}

/// A column whose unit has changed keeps its header there, so that the ledger says what differs.
fn rename_in_ledger(study: &Study, moves: IndexMap<String, Option<String>>) -> Result<(), Fault> {
    let history = study.history()?;
    let moved = moves.into_iter().filter_map(|(old, new)| Some((old, new?)));
    let renames: Renames = moved.filter(|(old, new)| history.has_column(old) && keeps_unit(old, new)).collect();
    if !renames.is_empty() {
        study.rename_columns(&renames)?;
    }
    Ok(())
}
