//! A result as files: one offline page, a folder of figures, and a round's sheet.

use std::path::{Path, PathBuf};

use jominy_campaign::ledger::SheetFile;
use jominy_model::error::ExportError;
use jominy_study::{Error, Planned};
use jominy_table::{Format, Value, write_atomically};
use serde_json::json;

use crate::{Describe, Section, Words, html, workbook};

/// The whole result, and then its notices.
pub fn with_notices(outcome: &dyn Describe, words: &Words) -> Vec<Section> {
    let mut sections = outcome.sections(words);
    let notices = outcome.notices();
    if !notices.is_empty() {
        sections.push(Section::new(words.get("page.notices")).notices(&notices, words));
    }
    sections
}

/// Notices of steps that lose nothing and guess nothing. A page folds them away.
const ROUTINE: &[&str] = &[
    "balance_found",
    "columns_left_out",
    "decimal_commas",
    "derived_found",
    "deviation_column",
    "errors_read",
    "filled_down",
    "formulas_converted",
    "group_found",
    "header_repeated",
    "ledger_rows_added",
    "levels_merged",
    "log_inputs",
    "merged_cells_filled",
    "note_rows_skipped",
    "other_sheets",
    "properties_left_out",
    "reading_columns",
    "reading_rows_averaged",
    "summary_rows_skipped",
    "target_blanks",
    "title_rows_skipped",
];

pub fn page(outcome: &dyn Describe, words: &Words) -> String {
    let mut sections = outcome.sections(words);
    let (routine, weighty): (Vec<_>, Vec<_>) =
        outcome.notices().into_iter().partition(|notice| ROUTINE.contains(&words.notice(notice).code.as_str()));
    let folded = Section::new(words.fill("first.routine", json!({ "count": routine.len() }))).notices(&routine, words);
    let notices = Section::new(words.get("page.notices")).notices(&weighty, words).detail(folded);
    sections.extend(Some(notices).filter(|notices| !notices.blocks.is_empty()));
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

/// A model's workbook, whose second sheet says how to use it.
pub fn exported(outcome: &jominy_model::export::workbook::Outcome, words: &Words) -> Result<Vec<u8>, Error> {
    let about = workbook::about(&outcome.sections(words), words).map_err(|_| ExportError::TooLargeForWorkbook)?;
    Ok(outcome.to_bytes(about)?)
}

/// Refuses a file that exists before the work is done, and not only after it.
pub fn check_free(path: &Path, force: bool) -> Result<(), Error> {
    let name = path.display().to_string();
    if path.is_dir() {
        Err(jominy_table::Error::FolderInTheWay { path: name }.into())
    } else if !force && path.exists() {
        Err(jominy_table::Error::FileExists { path: name }.into())
    } else if jominy_table::is_in_use(path) {
        Err(jominy_table::Error::FileInUse { path: name }.into())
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
pub fn write_all<'a>(
    folder: &Path,
    files: impl IntoIterator<Item = &'a (String, Vec<u8>)> + Clone,
    force: bool,
) -> Result<(), Error> {
    files.clone().into_iter().try_for_each(|(name, _)| check_free(&folder.join(name), force))?;
    Ok(files.into_iter().try_for_each(|(name, bytes)| write_atomically(&folder.join(name), bytes, force))?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_that_exists_is_free_only_by_force() {
        let file = &std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.toml");
        assert_eq!([false, true].map(|force| super::check_free(file, force).is_ok()), [false, true]);
    }

    #[test]
    fn every_routine_notice_exists() {
        let is_unknown = |code: &&&str| crate::Words::default().find(&format!("notice.{code}")).is_none();
        assert_eq!(super::ROUTINE.iter().find(is_unknown), None);
    }
}
