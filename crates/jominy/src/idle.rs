//! A flag either acts or is refused. Keys of a study file are never refused so, since one file serves every command.

use jominy_learn::Procedure;
use jominy_study::{Need, RequestError};
use jominy_table::Table;

const SPACE: &[&str] = &["range", "constraint"];
const TARGETS: &[&str] = &["target", "maximize", "minimize", "aim", "require"];
const READING: &[&str] = &["sheet", "stack-sheets", "header-rows", "encoding", "decimal"];
const OTHERS: &[&str] = &["also", "also-sheet", "also-column"];
const SEARCH: &[&str] = &["optimizer", "population", "iterations"];

/// Whether a command has no use for a flag of a group that it shares with others. Its help leaves such a flag out.
pub fn is_foreign(command: &str, flag: &str) -> bool {
    let groups: &[&[&str]] = match command {
        "inspect" => &[SPACE, &["figures", "seed"]],
        "analyze" => &[OTHERS, &["seed"]],
        "design" => &[OTHERS],
        "fit" => &[SPACE],
        "compare" | "tune" | "select" => &[SPACE, &["at"]],
        "descriptors" => &[SPACE, TARGETS, OTHERS, &["at", "condition", "group", "scale", "figures", "seed"]],
        "predict" => &[&["seed"]],
        "record" => &[&["fill-down", "figures", "seed"]],
        "export" => &[&["figures", "seed"]],
        "init" => &[&["figures"]],
        "backtest" => &[&["cv"]],
        "serve" => &[&["json", "report", "tables", "figures", "force", "yes", "seed"]],
        _ => &[],
    };
    groups.iter().any(|group| group.contains(&flag))
}

/// The long names of the flags on one command line.
#[derive(Default)]
pub struct Typed(pub Vec<String>);

impl Typed {
    pub fn has(&self, flag: &str) -> bool {
        self.0.iter().any(|typed| typed == flag)
    }

    /// Refuses the first of `flags` that was typed, unless it `acts`.
    pub fn need(&self, flags: &[&str], acts: bool, needs: Need) -> Result<(), RequestError> {
        match flags.iter().find(|flag| !acts && self.has(flag)) {
            Some(flag) => Err(RequestError::FlagIdle { flag: (*flag).into(), needs }),
            None => Ok(()),
        }
    }

    pub fn check_command(&self, command: &str) -> Result<(), RequestError> {
        self.0.iter().try_for_each(|flag| self.need(&[flag], !is_foreign(command, flag), Need::OtherCommand))
    }

    /// `files` are the tables that were read from files by these flags.
    pub fn check_reading(&self, files: &[&Table]) -> Result<(), RequestError> {
        let is_workbook = |table: &&Table| table.source.place.sheet.is_some();
        self.need(READING, !files.is_empty(), Need::File)?;
        self.need(&["sheet", "stack-sheets"], files.iter().any(is_workbook), Need::Workbook)?;
        self.need(&["encoding"], !files.iter().all(is_workbook), Need::TextFile)
    }

    /// `procedures` are all that the command will fit.
    pub fn check_model(&self, procedures: &[Procedure]) -> Result<(), RequestError> {
        let any = |test: fn(&Procedure) -> bool| procedures.iter().any(test);
        self.need(SEARCH, any(Procedure::searches), Need::Search)?;
        self.need(&["inner-cv"], any(|each| each.searches_settings() || each.judge().is_some()), Need::Search)?;
        self.need(&["keep-composition"], any(|each| !each.selection.steps.is_empty()), Need::Steps)
    }

    /// For `tune` and `select`, which fit no final model unless they are nested.
    pub fn check_search(&self, is_nested: bool) -> Result<(), RequestError> {
        self.need(&["bootstrap", "error-input", "also"], is_nested, Need::Nested)?;
        self.need(&["cv"], !self.has("inner-cv"), Need::OneScheme)
    }

    /// For `select`, whose only search and folds are those of its walks unless it is nested.
    pub fn check_selection(&self, procedure: &Procedure, is_nested: bool) -> Result<(), RequestError> {
        let acts = procedure.judge().is_some() || is_nested;
        self.need(&[SEARCH, &["model", "set", "cv", "inner-cv"]].concat(), acts, Need::Nested)
    }
}
