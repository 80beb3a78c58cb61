//! Adds the answers about roles to a study file, and leaves its owner's comments and layout as they are.

use std::path::Path;

use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, value};

use crate::dataset::Use;
use crate::question::{Doubt, flag};

pub fn keep_answers(path: &Path, answers: &[Doubt]) -> Result<(), crate::Error> {
    let text = std::fs::read_to_string(path).map_err(|error| jominy_table::Error::unreadable(path, &error))?;
    let file = path.display().to_string();
    super::parse(&text, &file)?;
    let text = with_answers(&text, answers);
    super::parse(&text, &file)?;
    Ok(jominy_table::write_atomically(path, text.as_bytes(), true)?)
}

/// `text` is a valid study file.
fn with_answers(text: &str, answers: &[Doubt]) -> String {
    let mut document: DocumentMut = text.parse().expect("the text was just read as TOML");
    for Doubt { column, role, .. } in answers {
        let section = if *role == Use::Input { "inputs" } else { "table" };
        let section = document.entry(section).or_insert_with(|| Item::Table(Table::new()));
        match role {
            Use::Input => section[column] = value(InlineTable::new()),
            Use::Group => section["group"] = value(column),
            _ => {
                let list = section[flag(*role)].or_insert(value(Array::new()));
                list.as_array_mut().expect("a valid study file has a list here").push(column);
            }
        }
    }
    document.to_string()
}
