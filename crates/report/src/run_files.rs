//! A run as a folder: its reports, its tables, its model and its figures. All are made before any is written.

use std::path::Path;

use jominy_campaign::ledger::NewRound;
use jominy_study::run::Outcome;
use jominy_study::{Error, Notice, Planned};
use rayon::prelude::*;

use crate::{Describe, Words, figure, files, workbook};

pub struct RunFiles {
    pub outcome: Outcome,
    files: Vec<(String, Vec<u8>)>,
}

impl Planned for RunFiles {
    fn round(&self) -> Option<&NewRound> {
        self.outcome.round()
    }
}

impl RunFiles {
    pub const MODEL: &str = "model.jominy";
    pub const TABLES: &str = "tables.xlsx";
    pub const FIGURES: &str = "figures";

    /// `reports` gives each report's name and language, and `words` the figures' language.
    pub fn new(outcome: Outcome, reports: &[(String, Words)], words: &Words) -> Self {
        let report = |(name, words): &(String, Words)| (name.clone(), files::page(&outcome, words).into_bytes());
        let sections = outcome.sections(words);
        let (reports, figures): (Vec<_>, _) =
            rayon::join(|| reports.par_iter().map(report).collect(), || figure::files(&sections, words));
        let figures = figures.into_iter().map(|(name, bytes)| (format!("{}/{name}", Self::FIGURES), bytes));
        let model = (Self::MODEL.into(), outcome.fit.pipeline.to_bytes());
        let tables = (Self::TABLES.into(), workbook::tables(&sections, words));
        Self { files: figures.chain([model, tables]).chain(reports).collect(), outcome }
    }

    /// Within the folder.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|(name, _)| name.as_str())
    }

    /// Refuses a folder in which `write` would find something in its way.
    pub fn check_free(&self, folder: &Path, force: bool) -> Result<(), Error> {
        let mut written = self.names().filter(|name| !is_passed_over(folder, name, force));
        written.try_for_each(|name| files::check_free(&folder.join(name), force))
    }

    /// Gives a notice of the files that were passed over.
    pub fn write(&self, folder: &Path, force: bool) -> Result<Option<Notice>, Error> {
        if force {
            remove_figures(&folder.join(Self::FIGURES));
        }
        let (held, free): (Vec<_>, Vec<_>) =
            self.files.iter().partition(|(name, _)| is_passed_over(folder, name, force));
        files::write_all(folder, free, force)?;
        let files: Vec<String> = held.into_iter().map(|(name, _)| name.clone()).collect();
        Ok((!files.is_empty()).then(|| jominy_table::Notice::FilesNotReplaced { files }.into()))
    }
}

/// A file that is open in Excel must not cost the run. The model is never left, since it would go on predicting.
fn is_passed_over(folder: &Path, name: &str, force: bool) -> bool {
    force && name != RunFiles::MODEL && jominy_table::is_in_use(&folder.join(name))
}

/// Clears away an earlier run's figures, which would pass for the new one's. A figure is known by having these three
/// forms, so files that the user put here stay.
fn remove_figures(folder: &Path) {
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let forms = ["svg", "png", "csv"].map(|extension| entry.path().with_extension(extension));
        if forms.iter().all(|form| form.is_file()) {
            forms.iter().chain([&entry.path().with_extension("pdf")]).for_each(|form| _ = std::fs::remove_file(form));
        }
    }
}
