//! A result as files: one offline page, a folder of figures, and a round's sheet.

use std::path::{Path, PathBuf};

use jominy_campaign::ledger::SheetFile;
use jominy_study::{Error, Planned};
use jominy_table::{Format, Value, write_atomically};

use crate::{Describe, Section, Words, html};

/// The whole result, and then its notices.
pub fn with_notices(outcome: &dyn Describe, words: &Words) -> Vec<Section> {
    let mut sections = outcome.sections(words);
    let notices = outcome.notices();
    if !notices.is_empty() {
        sections.push(Section::new(words.get("page.notices")).notices(&notices, words));
    }
    sections
}

pub fn page(outcome: &dyn Describe, words: &Words) -> String {
    let sections = with_notices(outcome, words);
    let first = sections.first().map(|section| section.title.clone()).unwrap_or_default();
    let (title, subtitle) = outcome.heading(words).unwrap_or((first, String::new()));
    html::page(&title, &subtitle, &sections, words)
}

/// The result's sheet, in the format that the path names. None where it has none.
pub fn sheet(
    outcome: &(impl Describe + Planned),
    path: PathBuf,
    force: bool,
    words: &Words,
) -> Result<Option<SheetFile>, Error> {
    let Some(mut sheet) = outcome.sheet(words) else { return Ok(None) };
    outcome.round().inspect(|round| round.stamp(&mut sheet));
    let is_filled = |&column: &usize| (0..sheet.rows()).any(|row| sheet.value(row, column) != Value::Blank);
    let prefilled =
        (0..sheet.headers().len()).filter(is_filled).map(|column| sheet.headers()[column].clone()).collect();
    Ok(Some(SheetFile { bytes: sheet.to_bytes(Format::of(&path)?)?, path, force, prefilled }))
}

/// Refuses a file that exists before the work is done, and not only after it.
pub fn check_free(path: &Path, force: bool) -> Result<(), Error> {
    let name = path.display().to_string();
    if path.is_dir() {
        Err(jominy_table::Error::FolderInTheWay { path: name }.into())
    } else if !force && path.exists() {
        Err(jominy_table::Error::FileExists { path: name }.into())
    } else {
        path.parent().map_or(Ok(()), check_folder)
    }
}

/// Refuses a folder that cannot be made, because a file has its name or that of one above it.
pub fn check_folder(folder: &Path) -> Result<(), Error> {
    let file = folder.ancestors().find(|above| above.is_file());
    file.map_or(Ok(()), |file| Err(jominy_table::Error::FileInTheWay { path: file.display().to_string() }.into()))
}

/// Writes nothing if any of the files is in the way.
pub fn write_all(folder: &Path, files: &[(String, Vec<u8>)], force: bool) -> Result<(), Error> {
    files.iter().try_for_each(|(name, _)| check_free(&folder.join(name), force))?;
    Ok(files.iter().try_for_each(|(name, bytes)| write_atomically(&folder.join(name), bytes, force))?)
}
