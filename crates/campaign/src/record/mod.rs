//! `record`: takes a filled sheet into the ledger, all of it or none, and takes a change back.

mod sheet;

use jominy_base::statistics::range;
use jominy_data::dataset::Dataset;
use jominy_data::schema::is_close;
use jominy_data::spec::Level;
use jominy_table::Table;
use serde::{Deserialize, Serialize};

use crate::error::{LedgerError, LedgerNotice};
use crate::ledger::{self, Action, Change, Experiment, History, Inputs, Ledger, Report, Specimen, State};
use crate::{Error, Notice};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The ledger's revision when the sheet was shown. If it has changed since, nothing is recorded.
    pub revision: Option<u64>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Outcome {
    pub revision: u64,
    /// The experiments that the sheet changed.
    pub updated: Vec<Update>,
    /// How many more it told nothing new about.
    pub unchanged: usize,
    /// How many experiments of the whole study still wait for a result.
    pub pending: usize,
    /// The change that an undo took back.
    pub undone: Option<Change>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Update {
    pub id: String,
    pub state: State,
    pub state_before: State,
    pub results: Vec<Edit>,
    /// Inputs that differ from what was aimed at, or recorded before.
    pub inputs: Vec<Edit>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Edit {
    pub column: String,
    pub before: Option<Level>,
    pub now: Option<Level>,
}

/// `dataset` is the study's table alone: where it and the ledger disagree, recording is one way to settle it.
pub fn record(ledger: &Ledger, dataset: &Dataset, table: &Table, options: &Options) -> Result<Outcome, Error> {
    let (store, mut history) = ledger.lock(options.revision)?;
    let (entries, mut notices) = sheet::read(table, dataset, &history)?;
    let mut changed = Vec::new();
    let mut updated = Vec::new();
    let mut kept = Vec::new();
    for (before, entry) in &entries {
        let report = revised(before, entry, &mut kept);
        if report != before.report {
            updated.push(Update::between(before, &report));
            changed.push(Experiment { report, ..before.clone() });
        }
    }
    ledger::merge(&mut dataset.clone(), &changed, &[])?;
    if !changed.is_empty() {
        let file = std::path::Path::new(&table.source.place.file).file_name().unwrap_or_default();
        store.add_reports(&file.to_string_lossy(), &changed)?;
        history = store.history()?;
    }
    let own = changed.iter().filter(|each| each.round.is_none()).map(|each| each.id.clone()).collect::<Vec<_>>();
    notices.extend((!own.is_empty()).then(|| LedgerNotice::OwnExperiments { ids: own }.into()));
    notices.extend((!kept.is_empty()).then(|| LedgerNotice::AsMadeKept { ids: kept }.into()));
    notices.extend(far_from_aim(&updated, &history, dataset).map(Notice::from));
    Ok(Outcome { unchanged: entries.len() - updated.len(), updated, notices, ..Outcome::of(&history, dataset) })
}

/// Takes back the latest round or recorded sheet that still stands.
pub fn undo(ledger: &Ledger, dataset: &Dataset, options: &Options) -> Result<Outcome, Error> {
    let (store, history) = ledger.lock(options.revision)?;
    let latest = history.changes.into_iter().rfind(|change| change.action != Action::Undo && !change.undone);
    let latest = latest.ok_or(LedgerError::NothingToUndo)?;
    store.undo(latest.revision)?;
    Ok(Outcome { undone: Some(Change { undone: true, ..latest }), ..Outcome::of(&store.history()?, dataset) })
}

impl Outcome {
    fn of(history: &History, dataset: &Dataset) -> Self {
        Self { revision: history.revision, pending: history.waiting(dataset).count(), ..Self::default() }
    }
}

/// The first input that moved by more than half of all that the study has seen of it: a slipped decimal point, a
/// sheet sorted by one column only, or another study's sheet.
fn far_from_aim(updated: &[Update], history: &History, dataset: &Dataset) -> Option<LedgerNotice> {
    let number = |cell: &Option<Level>| if let Some(Level::Number(number)) = cell { Some(*number) } else { None };
    let mut edits = updated.iter().flat_map(|update| update.inputs.iter().map(move |edit| (update, edit)));
    edits.find_map(|(update, Edit { column, before, now })| {
        let before = number(before)?;
        let now = number(now)?;
        let aimed = history.experiments.iter().filter_map(|each| number(each.aimed.get(column)?));
        let in_table = dataset.schema.find(column).into_iter().flat_map(|at| dataset.rows.column(at));
        let (low, high) = range(aimed.chain(in_table));
        let allowed = if high > low { high - low } else { before.abs() } / 2.0;
        let notice = || LedgerNotice::FarFromAim { id: update.id.clone(), column: column.clone(), before, now };
        ((now - before).abs() > allowed).then(notice)
    })
}

/// What was known, with a sheet's rows laid over it. A blank cell never erases anything.
fn revised(before: &Experiment, entry: &Report, kept: &mut Vec<String>) -> Report {
    let mut specimens = before.report.specimens.clone();
    for (count, new) in entry.specimens.iter().enumerate() {
        let Some(known) = specimens.get_mut(count) else {
            specimens.push(new.clone());
            continue;
        };
        if lay_over(known, new, &before.aimed) && !kept.contains(&before.id) {
            kept.push(before.id.clone());
        }
    }
    let state = if entry.state == State::Pending { before.report.state } else { entry.state };
    if state != State::Measured {
        specimens.truncate(1);
        specimens.iter_mut().for_each(|specimen| specimen.results.clear());
    }
    let is_as_planned = |specimen: &Specimen| specimen.results.is_empty() && specimen.made == before.aimed;
    specimens.truncate(specimens.iter().rposition(|specimen| !is_as_planned(specimen)).map_or(0, |last| last + 1));
    Report { state, specimens }
}

/// Tells whether an as-made value was kept although the row shows the aimed one.
///
/// A second copy of the sheet, such as the one that went to the tensile lab, still holds the aimed inputs. Only a row
/// that repeats the earlier results is known to follow on from them, and may set an input back.
fn lay_over(known: &mut Specimen, new: &Specimen, aimed: &Inputs) -> bool {
    let follows_on = !known.results.is_empty() && known.results.keys().all(|header| new.result(header).is_some());
    let mut kept = false;
    for (header, cell) in &new.made {
        let known = known.made.entry(header.clone()).or_default();
        if cell.is_none() || sheet::is_same(known, cell) {
            continue;
        }
        if known.is_some() && !follows_on && aimed.get(header) == Some(cell) {
            kept = true;
        } else {
            known.clone_from(cell);
        }
    }
    for (header, result) in &new.results {
        match known.place_of(header).map(|at| &mut known.results[at]) {
            Some(known) if is_close(known.value, result.value) && known.bound == result.bound => {
                known.readings = if result.readings.has_scatter() { result.readings } else { known.readings };
            }
            Some(known) => *known = *result,
            None => _ = known.results.insert(header.clone(), *result),
        }
    }
    kept && !new.results.is_empty()
}

impl Update {
    fn between(before: &Experiment, report: &Report) -> Self {
        let mut results = Vec::new();
        let mut inputs = Vec::new();
        let planned = Specimen { made: before.aimed.clone(), ..Specimen::default() };
        for (count, new) in report.specimens.iter().enumerate() {
            let old = before.report.specimens.get(count).unwrap_or(&planned);
            results.extend(new.results.iter().map(|(column, result)| Edit {
                column: column.clone(),
                before: old.result(column).map(|result| result.cell()),
                now: Some(result.cell()),
            }));
            inputs.extend(new.made.iter().filter_map(|(column, now)| {
                Some(Edit { column: column.clone(), before: old.made.get(column)?.clone(), now: now.clone() })
            }));
        }
        results.retain(|edit| edit.before != edit.now);
        inputs.retain(|edit| edit.before != edit.now);
        Self { id: before.id.clone(), state: report.state, state_before: before.report.state, results, inputs }
    }
}
