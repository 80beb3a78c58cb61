//! A result as files: one offline page, and a folder of figures.

use std::path::Path;

use jominy_study::Error;
use jominy_table::write_atomically;

use crate::{Describe, Section, Words, html};

/// The whole result, and then its notices.
pub fn with_notices(outcome: &dyn Describe, words: &Words) -> Vec<Section> {
    let mut sections = outcome.sections(words);
    if !outcome.notices().is_empty() {
        sections.push(Section::new(words.get("page.notices")).notices(outcome.notices(), words));
    }
    sections
}

pub fn page(outcome: &dyn Describe, words: &Words) -> String {
    let sections = with_notices(outcome, words);
    let first = sections.first().map(|section| section.title.clone()).unwrap_or_default();
    let (title, subtitle) = outcome.heading(words).unwrap_or((first, String::new()));
    html::page(&title, &subtitle, &sections, words)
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

/// Clears away an earlier run's figures, which would pass for the new one's. A figure is known by having all three
/// forms, so files that the user put here stay.
pub fn remove_figures(folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let forms = ["svg", "png", "csv"].map(|extension| entry.path().with_extension(extension));
        if forms.iter().all(|form| form.is_file()) {
            forms.iter().for_each(|form| _ = std::fs::remove_file(form));
        }
    }
}
