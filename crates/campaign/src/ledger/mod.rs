//! What was suggested, what was predicted for it at that moment, and what came of it.
//!
//! Inputs and results are kept under the user's own headers, so the ledger outlives changes to the table and the study
//! file.

mod change;
mod copy;
mod experiment;
mod load;
mod merge;
mod sheet;
mod stamp;
mod store;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use jominy_base::Matrix;
use jominy_data::dataset::Dataset;
use jominy_data::schema::Schema;
use jominy_data::spec::TableSpec;
use jominy_data::{Observation, dataset};
use jominy_model::Pipeline;
use jominy_table::{Sheet, Table};
use serde::Serialize;

use crate::error::LedgerError;

pub use change::{Action, Change, Renames};
pub(crate) use copy::results_near;
pub use experiment::{Experiment, Forecast, Inputs, Measurement, Report, Specimen, State};
pub(crate) use experiment::{Version, complete, inputs_of, lab_rows, sheet_of, value_of};
pub(crate) use merge::merge;
pub use sheet::Line;
pub use stamp::STAMP_HEADER;
pub(crate) use stamp::Stamp;
pub(crate) use store::Store;
pub use store::today;

/// The ledger at one moment, without what has been undone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct History {
    /// Rises with every change; 0 before the first.
    pub revision: u64,
    pub rounds: Vec<Round>,
    pub experiments: Vec<Experiment>,
    /// Those of undone rounds, whose sheets may be in the lab all the same.
    pub(crate) withdrawn: Vec<Experiment>,
    /// The columns that were already filled when some round's sheet was written.
    pub(crate) prefilled: HashSet<String>,
    /// All of them, the undone too.
    pub changes: Vec<Change>,
    /// An undone round keeps its number, so that an id on a printed sheet never comes to mean something else.
    rounds_ever: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Round {
    pub round: u32,
    pub strategy: String,
    pub time: String,
}

/// A round that has its ids, and is not in the ledger until it is issued.
#[derive(Clone, Debug, PartialEq)]
pub struct NewRound {
    pub round: u32,
    /// The revision that it was planned on.
    revision: u64,
    strategy: String,
    unit: Option<String>,
    model: Option<Vec<u8>>,
    experiments: Vec<Experiment>,
}

/// A round's sheet, ready to be written.
#[derive(Clone, Debug)]
pub struct SheetFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub force: bool,
    /// The headers of its columns that are not left for the lab to fill.
    pub prefilled: Vec<String>,
}

/// A ledger's file, which need not exist yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Ledger {
    pub path: PathBuf,
}

impl Ledger {
    /// `study.ledger` beside `study.toml`.
    pub fn beside(study_file: &Path) -> Self {
        Self { path: study_file.with_extension("ledger") }
    }

    pub fn history(&self) -> Result<History, LedgerError> {
        Ok(Store::open(&self.path)?.map(|store| store.history()).transpose()?.unwrap_or_default())
    }

    /// The model that a round was planned with, if it had one.
    pub(crate) fn model(&self, round: u32) -> Result<Option<Pipeline>, crate::Error> {
        let bytes = Store::open(&self.path)?.map(|store| store.model(round)).transpose()?.flatten();
        Ok(bytes.map(|bytes| Pipeline::from_bytes(&self.path.display().to_string(), &bytes)).transpose()?)
    }

    /// Commits the round and writes its sheet: both or neither, even if the process dies in between.
    pub fn issue(&self, round: &NewRound, sheet: Option<&SheetFile>) -> Result<(), crate::Error> {
        self.lock(Some(round.revision))?.0.add_round(round, sheet)
    }

    /// Takes the ledger for writing. With `seen`, it must still be at that revision.
    pub(crate) fn lock(&self, seen: Option<u64>) -> Result<(Store, History), LedgerError> {
        let store = Store::lock(&self.path)?;
        let history = store.history()?;
        if seen.is_some_and(|seen| seen != history.revision) {
            Err(LedgerError::LedgerChanged)
        } else {
            Ok((store, history))
        }
    }
}

impl History {
    pub fn next_round(&self) -> u32 {
        self.rounds_ever + 1
    }

    pub fn next_undo(&self) -> Option<&Change> {
        change::next_undo(&self.changes)
    }

    pub fn next_redo(&self) -> Option<&Change> {
        change::next_redo(&self.changes)
    }

    /// Whether anything was planned or recorded under this header.
    pub fn has_column(&self, header: &str) -> bool {
        self.headers().iter().any(|known| dataset::is_same_name(known, header))
    }

    pub(crate) fn headers(&self) -> IndexSet<&String> {
        let all = self.experiments.iter().chain(&self.withdrawn).flat_map(|each| {
            let recorded = each.report.specimens.iter().flat_map(|it| it.made.keys().chain(it.results.keys()));
            each.aimed.keys().chain(each.predicted.keys()).chain(recorded)
        });
        all.collect()
    }

    /// Today's name for a column of a round.
    pub(crate) fn renamed(&self, round: u32, header: &str) -> String {
        let issued = self.changes.iter().find(|change| change.round == Some(round));
        change::renamed(&self.changes, issued.map_or(0, |change| change.revision), header)
    }

    /// Refuses a study whose composition is in another unit than the ledger's. Headers tell all other units.
    pub(crate) fn check_unit(&self, schema: &Schema) -> Result<(), LedgerError> {
        let standing = self.changes.iter().rev().filter(|change| !change.undone);
        match standing.filter_map(|change| change.unit.clone()).next().zip(unit_of(schema)) {
            Some((ledger, study)) if ledger != study => Err(LedgerError::LedgerCompositionDiffers { ledger, study }),
            _ => Ok(()),
        }
    }

    /// Adds the measurements to a dataset of `table`. An experiment whose copy there is left out by `exclude` or `where`
    /// does not come back by the ledger.
    pub fn add_to(&self, dataset: &mut Dataset, table: Option<&Table>, spec: &TableSpec) -> Result<(), crate::Error> {
        self.check_unit(&dataset.schema)?;
        let mut experiments = self.experiments.clone();
        let selects = !(experiments.is_empty() || spec.exclude.is_empty() && spec.filters.is_empty());
        if let Some(table) = table.filter(|_| selects) {
            let mut left_out: HashSet<String> = dataset::ids(table).into_iter().flatten().collect();
            dataset.origins.iter().filter_map(|origin| origin.id.as_ref()).for_each(|id| _ = left_out.remove(id));
            experiments.retain(|experiment| !left_out.contains(&experiment.id));
        }
        merge(dataset, &experiments, &spec.filters)
    }

    /// A dataset of the table alone with the measurements added, or as it is where the two disagree. For the places
    /// that must stay open so that the disagreement can be settled.
    pub fn tentatively_in(&self, dataset: &Dataset) -> Dataset {
        let mut merged = dataset.clone();
        merge(&mut merged, &self.experiments, &[]).map_or_else(|_| dataset.clone(), |()| merged)
    }

    /// The experiments that have no result yet, in the ledger or under their id in the table.
    pub fn waiting<'a>(&'a self, dataset: &Dataset) -> impl Iterator<Item = &'a Experiment> {
        let done = (0..dataset.origins.len()).filter(|&row| dataset.has_result(row));
        let done: HashSet<&str> = done.filter_map(|row| dataset.origins[row].id.as_deref()).collect();
        self.experiments.iter().filter(move |each| each.report.state == State::Pending && !done.contains(&*each.id))
    }

    /// The experiments that have some of their results, and not all.
    pub fn incomplete<'a>(&'a self, dataset: &Dataset) -> impl Iterator<Item = &'a Experiment> {
        let lacks = |row: usize| dataset.all_targets().any(|target| target.observations[row] == Observation::Missing);
        let rows = (0..dataset.origins.len()).filter(|&row| dataset.has_result(row) && lacks(row));
        let ids: HashSet<&str> = rows.filter_map(|row| dataset.origins[row].id.as_deref()).collect();
        self.experiments.iter().filter(move |each| ids.contains(&*each.id))
    }

    /// What a new batch must not offer again, as lab rows: [`Self::waiting`], and what the user chose to skip.
    pub fn pending(&self, dataset: &Dataset) -> Result<Matrix, crate::Error> {
        let skipped = self.experiments.iter().filter(|each| each.report.state == State::Skipped);
        known_rows(&dataset.schema, self.waiting(dataset).chain(skipped))
    }

    /// The runs that failed, as lab rows.
    pub fn failed(&self, dataset: &Dataset) -> Result<Matrix, crate::Error> {
        known_rows(&dataset.schema, self.experiments.iter().filter(|each| each.report.state == State::Failed))
    }
}

pub(crate) fn unit_of(schema: &Schema) -> Option<String> {
    Some(schema.composition.as_ref()?.unit?.to_string())
}

/// Leaves out rows with an element or a level that the schema does not have.
fn known_rows<'a>(schema: &Schema, experiments: impl Iterator<Item = &'a Experiment>) -> Result<Matrix, crate::Error> {
    let rows = lab_rows(schema, &experiments.map(Experiment::inputs).collect::<Vec<_>>())?.values;
    let width = schema.variables.len();
    let is_known = |row: &&[f64]| {
        let mut levels = schema.variables.iter().map(|variable| variable.levels().len()).zip(*row);
        row[width..].iter().all(|amount| *amount == 0.0)
            && !levels.any(|(count, level)| count > 0 && *level >= count as f64)
    };
    Ok(Matrix::from_rows(width, rows.iter_rows().filter(is_known).map(|row| &row[..width])))
}

impl NewRound {
    /// `rows` are complete lab rows of `schema`, which is the model's or one that `Schema::read` widened from it.
    pub fn new(history: &History, strategy: &str, schema: &Schema, rows: &Matrix, model: Option<&Pipeline>) -> Self {
        let round = history.next_round();
        let forecasts = model.map(|model| model.targets.iter().zip(model.predict_under(schema, rows)));
        let forecasts: Vec<_> = forecasts.into_iter().flatten().collect();
        let experiment = |(row, aimed): (usize, Inputs)| Experiment {
            round: Some(round),
            aimed,
            predicted: forecasts.iter().map(|(target, all)| (target.header.clone(), all[row].into())).collect(),
            ..Experiment::unplanned(format!("R{round}-{:02}", row + 1))
        };
        let experiments = inputs_of(&schema.sheet(rows)).into_iter().enumerate().map(experiment).collect();
        Self {
            round,
            revision: history.revision,
            strategy: strategy.into(),
            unit: unit_of(schema),
            model: model.map(Pipeline::to_bytes),
            experiments,
        }
    }

    /// Adds the stamps to the round's sheet.
    pub fn stamp(&self, sheet: &mut Sheet) {
        let stamps = self.experiments.iter().map(|each| Stamp::new(each, self.revision + 1).to_string());
        sheet.push_column(STAMP_HEADER, stamps);
    }

    pub fn ids(&self) -> Vec<String> {
        self.experiments.iter().map(|experiment| experiment.id.clone()).collect()
    }
}

/// Whether an id has the form of those that rounds give out.
pub(crate) fn is_round_id(id: &str) -> bool {
    let parts = id.strip_prefix(['R', 'r']).and_then(|rest| rest.split_once('-'));
    parts.is_some_and(|(round, run)| round.parse::<u32>().is_ok() && run.parse::<u32>().is_ok())
}
