//! What a command needs around it: the files that its arguments name, and somewhere to put its results.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use jominy_base::Progress;
use jominy_data::question::{Doubt, Stakes};
use jominy_data::spec::ModelSpec;
use jominy_data::study_file;
use jominy_model::Pipeline;
use jominy_report::{Describe, Words, figure, files, workbook};
use jominy_study::{Error, Need, Planned, Study};
use jominy_table::{Format, ReadOptions, Table};
use serde::Serialize;

use crate::arguments::General;
use crate::claims::{Access, Claims};
use crate::flags::{Data, Flags, Reading};
use crate::idle::Typed;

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
    /// What the user said when asked about roles.
    pub answers: Vec<Doubt>,
    /// Whether the user agreed to the question about a sheet to record.
    pub agrees: bool,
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
    /// Whether to take the best guess wherever there would be a question.
    pub yes: bool,
    command: String,
    pub typed: Typed,
    general: General,
    given: Given,
    claims: Claims,
}

impl Context {
    pub fn new(
        command: String,
        words: Words,
        general: General,
        typed: Typed,
        given: Given,
        progress: Progress,
    ) -> Self {
        let yes = general.yes
            || given.agrees
            || std::env::var_os("JOMINY_YES").is_some_and(|value| !value.is_empty() && value != "0");
        Self { command, words, progress, yes, force: general.force, typed, general, given, claims: Claims::default() }
    }

    /// The study that `data` names, with its flags and any others laid over it.
    pub fn study(&self, data: &Data, flags: &impl Flags) -> Result<Study, Error> {
        let study = self.overruled(self.open(&data.path)?, &(&data.roles, flags))?;
        self.check_flags(&study, None)?;
        self.with_roles_settled(study)
    }

    /// Refuses a study with a doubt that bears on this command, unless it has been answered or `--yes` waives it.
    pub fn with_roles_settled(&self, study: Study) -> Result<Study, Error> {
        if !self.given.answers.is_empty() {
            return study.answered(&self.given.answers);
        }
        let lacks_target = study.spec().targets.is_empty();
        let stakes = match &*self.command {
            "inspect" | "descriptors" => None,
            "init" | "design" => Some(Stakes::Proposals),
            // The other commands first ask for a target, which is evidence too.
            _ if lacks_target => None,
            "fit" | "compare" | "tune" | "select" | "status" | "analyze" => Some(Stakes::Errors),
            _ => Some(Stakes::Proposals),
        };
        study.check_word_limits()?;
        stakes.filter(|_| !self.yes).map(|stakes| study.check_roles(stakes)).transpose()?;
        Ok(study)
    }

    /// As [`Self::study`], for a command that fits the study's own model.
    pub fn learning(&self, data: &Data, flags: &impl Flags) -> Result<Study, Error> {
        let study = self.study(data, flags)?;
        self.check_models([study.spec().model.clone()])?;
        Ok(study)
    }

    /// The study that a path names, as it stands.
    pub fn open(&self, path: &Path) -> Result<Study, Error> {
        let given = self.given.tables.get(path).cloned().map(Study::of_table);
        let study = given.map_or_else(|| Study::open(path), Ok)?.read_in(self.words.language.code());
        let data = study.data_path();
        for file in [study.file(), data.as_deref(), study.ledger().map(|ledger| &*ledger.path)].into_iter().flatten() {
            self.claims.claim(file, Access::Read)?;
        }
        Ok(study)
    }

    pub fn overruled(&self, study: Study, flags: &impl Flags) -> Result<Study, Error> {
        let mut spec = study.spec().clone();
        spec.seed = self.general.seed.unwrap_or(spec.seed);
        flags.apply(&mut spec)?;
        study_file::check(&spec)?;
        // A flag's path starts where the command was typed, and the study file's own beside that file.
        for typed in spec.also[study.spec().also.len()..].iter_mut().filter(|other| self.is_file(&other.data)) {
            typed.data = std::path::absolute(&typed.data).unwrap_or_else(|_| typed.data.clone());
        }
        self.typed.need(&["also-column"], !spec.also.is_empty(), Need::OtherTable)?;
        for other in spec.also.iter().filter(|other| self.is_file(&other.data)) {
            self.claims.claim(&study.path_of(&other.data), Access::Read)?;
        }
        let study = study.under(spec).beside(self.given.tables.clone());
        Ok(if self.typed.has("exclude") { study.under(study.spec_remembering_rows()) } else { study })
    }

    /// Refuses flags that have nothing to act on in the study's table, or in a pool that is read with it.
    pub fn check_flags(&self, study: &Study, pool: Option<&Table>) -> Result<(), Error> {
        let own = study.data_path().map(|_| study.table()).transpose()?.flatten();
        self.typed.need(&["sheet", "stack-sheets", "header-rows"], own.is_some(), Need::File)?;
        self.typed.need(
            &["sheet", "stack-sheets"],
            own.is_some_and(|own| own.source.place.sheet.is_some()),
            Need::Workbook,
        )?;
        self.typed.check_reading(&Vec::from_iter(own.into_iter().chain(pool)))?;
        self.typed.need(&["fill-down", "exclude"], study.table()?.is_some(), Need::Table)?;
        let about_elements = ["unit", "keep-composition"];
        if about_elements.iter().any(|flag| self.typed.has(flag))
            && let Ok(dataset) = study.dataset()
        {
            let has_elements = dataset.schema.variables.iter().any(|variable| variable.element.is_some());
            self.typed.need(&about_elements, has_elements, Need::Composition)?;
        }
        Ok(())
    }

    /// Refuses flags that none of the models to be fitted has a use for.
    pub fn check_models(&self, models: impl IntoIterator<Item = ModelSpec>) -> Result<(), Error> {
        let procedures: Vec<_> = models.into_iter().map(|model| model.procedure()).collect::<Result<_, _>>()?;
        Ok(self.typed.check_model(&procedures)?)
    }

    /// The one table of a command that has no other, such as rows to predict.
    pub fn sole_table(&self, path: &Path, reading: &Reading) -> Result<Arc<Table>, Error> {
        let table = self.table(path, &reading.options())?;
        self.typed.check_reading(Some(&*table).filter(|_| self.is_file(path)).as_slice())?;
        Ok(table)
    }

    /// A table that is no study's own.
    pub fn table(&self, path: &Path, options: &ReadOptions) -> Result<Arc<Table>, Error> {
        if let Some(table) = self.given.tables.get(path) {
            return Ok(table.clone());
        }
        self.claims.claim(path, Access::Read)?;
        let options = ReadOptions { language: self.words.language.code(), ..options.clone() };
        Ok(Arc::new(Table::read(path, &options)?))
    }

    pub fn is_file(&self, path: &Path) -> bool {
        !self.given.tables.contains_key(path)
    }

    pub fn pipeline(&self, path: &Path) -> Result<Arc<Pipeline>, Error> {
        if let Some(pipeline) = self.given.models.get(path) {
            return Ok(pipeline.clone());
        }
        self.claims.claim(path, Access::Read)?;
        Ok(Arc::new(Pipeline::load(path)?))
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

    /// As [`Self::with_sheet`], for work that plans a round. Without `-o` the round is only shown, and not issued.
    pub fn with_round<T: Describe + Planned>(
        &self,
        study: &Study,
        output: &Output,
        work: impl Fn(&Study) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Some(path) = &output.output else { return work(study) };
        Format::of(path)?;
        self.check_free(path)?;
        let plan = |study: &Study| {
            let outcome = work(study)?;
            let sheet = files::sheet(&outcome, path.clone(), self.force, &self.words)?;
            Ok((outcome, sheet))
        };
        study.issue(plan, &self.progress)
    }

    /// Does the work, and writes what `--report`, `--tables` and `--figures` ask for.
    pub fn with_report(
        &self,
        work: impl FnOnce() -> Result<Box<dyn Outcome>, Error>,
    ) -> Result<Box<dyn Outcome>, Error> {
        let General { report, tables, figures, .. } = &self.general;
        report.iter().chain(tables).try_for_each(|path| self.check_free(path))?;
        figures.iter().try_for_each(|folder| files::check_folder(folder))?;
        let outcome = work()?;
        if let Some(path) = report {
            jominy_table::write_atomically(path, files::page(&*outcome, &self.words).as_bytes(), self.force)?;
        }
        if let Some(path) = tables {
            let bytes = workbook::tables(&outcome.sections(&self.words), &self.words);
            jominy_table::write_atomically(path, &bytes, self.force)?;
        }
        if let Some(folder) = figures {
            files::write_all(folder, &figure::files(&outcome.sections(&self.words), &self.words), self.force)?;
        }
        Ok(outcome)
    }
}
