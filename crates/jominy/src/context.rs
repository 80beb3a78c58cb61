//! What a command needs around it: the files that its arguments name, and somewhere to put its results.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use jominy_base::Progress;
use jominy_report::{Describe, Words, figure, files};
use jominy_study::ledger::{self, NewRound, SheetFile};
use jominy_study::{Error, Pipeline, Spec, Study, study_file};
use jominy_table::{Format, Table};
use serde::Serialize;

use crate::arguments::General;
use crate::claims::{Access, Claims};
use crate::flags::{Data, Flags};

/// A command's result, whichever command it was.
pub trait Outcome: Describe + Send + Sync + std::any::Any {
    fn json(&self) -> String;
}

impl<T: Describe + Serialize + Send + Sync + 'static> Outcome for T {
    fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("an outcome's maps have text keys")
    }
}

/// Tables and models in memory, each under the name that stands for it among the arguments.
#[derive(Default)]
pub struct Given {
    pub tables: HashMap<PathBuf, Arc<Table>>,
    pub models: HashMap<PathBuf, Arc<Pipeline>>,
}

/// Where a command's table goes. Without it, the terminal shows the result.
#[derive(Args)]
pub struct Output {
    #[arg(short, long, value_name = "FILE", help_heading = "arguments")]
    pub output: Option<PathBuf>,
}

pub struct Context {
    pub words: Words,
    pub progress: Progress,
    pub force: bool,
    general: General,
    given: Given,
    claims: Claims,
}

impl Context {
    pub fn new(words: Words, general: General, given: Given, progress: Progress) -> Self {
        Self { words, progress, force: general.force, general, given, claims: Claims::default() }
    }

    /// The study that `data` names, with its flags and any others laid over it.
    pub fn study(&self, data: &Data, flags: &impl Flags) -> Result<Study, Error> {
        let mut study = self.open(&data.path)?;
        data.roles.apply(&mut study.spec)?;
        flags.apply(&mut study.spec)?;
        study_file::check(&study.spec)?;
        Ok(study)
    }

    /// The study that a path names, as it stands but for `--seed`.
    pub fn open(&self, path: &Path) -> Result<Study, Error> {
        let mut study = self
            .given
            .tables
            .get(path)
            .map_or_else(|| Study::open(path), |table| Ok(Study::of_table(table.clone())))?;
        for file in [study.file.clone(), study.data_path(), study.ledger_path()].iter().flatten() {
            self.claims.claim(file, Access::Read)?;
        }
        study.spec.seed = self.general.seed.unwrap_or(study.spec.seed);
        Ok(study)
    }

    /// A table that is no study's own, such as rows to predict. `reading` may be `&()`.
    pub fn table(&self, path: &Path, reading: &impl Flags) -> Result<Arc<Table>, Error> {
        if let Some(table) = self.given.tables.get(path) {
            return Ok(table.clone());
        }
        self.claims.claim(path, Access::Read)?;
        let mut spec = Spec::default();
        reading.apply(&mut spec)?;
        Ok(Arc::new(Table::read(path, &spec.table.read_options())?))
    }

    pub fn pipeline(&self, path: &Path) -> Result<Arc<Pipeline>, Error> {
        if let Some(pipeline) = self.given.models.get(path) {
            return Ok(pipeline.clone());
        }
        self.claims.claim(path, Access::Read)?;
        Pipeline::load(path).map(Arc::new)
    }

    pub fn seed(&self) -> Option<u64> {
        self.general.seed
    }

    /// Reserves an output, once, before the work is done. Not even `--force` frees a file that the command reads.
    pub fn check_free(&self, path: &Path) -> Result<(), Error> {
        self.claims.claim(path, Access::Write)?;
        files::check_free(path, self.force)
    }

    /// Does the work, and writes its sheet where `-o` says.
    pub fn with_sheet<T: Describe>(
        &self,
        output: &Output,
        work: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Some(path) = &output.output else { return work() };
        Format::of(path)?;
        self.check_free(path)?;
        let outcome = work()?;
        self.progress.check()?;
        outcome.sheet(&self.words).unwrap_or_default().save(path, self.force)?;
        Ok(outcome)
    }

    /// As [`Self::with_sheet`], for work that plans a round. Where the study has a ledger and `-o` is given, the round is
    /// entered and its sheet written together. Without `-o` it is only shown.
    pub fn with_round<T: Describe>(
        &self,
        study: &Study,
        output: &Output,
        work: impl Fn() -> Result<T, Error>,
        round: impl Fn(&T) -> &Option<NewRound>,
    ) -> Result<T, Error> {
        let (Some(path), Some(_)) = (&output.output, &study.file) else { return self.with_sheet(output, work) };
        let format = Format::of(path)?;
        self.check_free(path)?;
        ledger::retrying(|| {
            let outcome = work()?;
            self.progress.check()?;
            let bytes = &outcome.sheet(&self.words).unwrap_or_default().to_bytes(format)?;
            let sheet = Some(SheetFile { path, bytes, force: self.force });
            round(&outcome).iter().try_for_each(|round| ledger::issue(study, round, sheet))?;
            Ok(outcome)
        })
    }

    /// Does the work, and writes what `--report` and `--figures` ask for.
    pub fn with_report(
        &self,
        work: impl FnOnce() -> Result<Box<dyn Outcome>, Error>,
    ) -> Result<Box<dyn Outcome>, Error> {
        let General { report, figures, .. } = &self.general;
        report.iter().try_for_each(|path| self.check_free(path))?;
        figures.iter().try_for_each(|folder| files::check_folder(folder))?;
        let outcome = work()?;
        if let Some(path) = report {
            jominy_table::write_atomically(path, files::page(&*outcome, &self.words).as_bytes(), self.force)?;
        }
        if let Some(folder) = figures {
            files::write_all(folder, &figure::files(&outcome.sections(&self.words), &self.words), self.force)?;
        }
        Ok(outcome)
    }
}
