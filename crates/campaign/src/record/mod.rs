//! `record`: takes a filled sheet into the ledger, all of it or none.
//!
//! Every filled cell is recorded, or named as not recorded. What would replace a recorded value, or looks like a slip,
//! needs the user's consent.

mod columns;
mod doubts;
mod reversal;
mod revision;
mod sheet;
mod typed;
mod unrecorded;

use jominy_data::dataset::Dataset;
use jominy_table::Table;
use serde::{Deserialize, Serialize};

use crate::error::{LedgerError, LedgerNotice};
use crate::ledger::{self, Action, Change, Experiment, History, Ledger, Store};
use crate::{Error, Notice};
use revision::{Remarks, revised};
use sheet::Contents;

pub use columns::{read_sheet, state_words};
pub use reversal::{redo, relabel, rename, undo};
pub use revision::{Edit, Update};
pub use typed::{Typed, enter};
pub use unrecorded::check_replaceable;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The ledger's revision when the sheet was shown. If it has changed since, nothing is recorded.
    pub revision: Option<u64>,
    /// The user has agreed to whatever would be asked.
    pub yes: bool,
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
    /// Those that have some of their results, and not all.
    pub incomplete_ids: Vec<String>,
    /// The change that an undo took back.
    pub undone: Option<Change>,
    /// The change that a redo brought back.
    pub redone: Option<Change>,
    pub relabelled: bool,
    pub notices: Vec<Notice>,
}

/// `dataset` is the study's table alone: where it and the ledger disagree, recording is one way to settle it.
pub fn record(ledger: &Ledger, dataset: &Dataset, table: &Table, options: &Options) -> Result<Outcome, Error> {
    let (store, history) = ledger.lock(options.revision)?;
    let contents = sheet::read(table, dataset, &history)?;
    take_in(&store, &history, dataset, contents, options)
}

fn take_in(
    store: &Store,
    history: &History,
    dataset: &Dataset,
    contents: Contents,
    options: &Options,
) -> Result<Outcome, Error> {
    history.check_unit(&dataset.schema)?;
    let mut remarks = Remarks::default();
    let mut changed = Vec::new();
    let mut updated = Vec::new();
    for entry in &contents.entries {
        let report = revised(entry, dataset, &mut remarks)?;
        if report != entry.before.report {
            updated.push(Update::between(&entry.before, &report, dataset));
            changed.push(Experiment { report, ..entry.before.clone() });
        }
    }
    remarks.check()?;
    ledger::merge(&mut dataset.clone(), &changed, &[])?;

    let surprising = doubts::surprising(&updated, &changed, history, dataset);
    // The page shows each recorded value beside the box that replaces it.
    let replaced = if contents.is_on_screen { Vec::new() } else { updated.iter().flat_map(Update::replaced).collect() };
    let (unread, lacking) = contents.lost.clone().unwrap_or_default();
    if !(options.yes || replaced.is_empty() && surprising.is_empty() && unread.is_empty()) {
        return Err(LedgerError::RecordNeedsConsent { replaced, surprising, unread, lacking }.into());
    }

    let mut changes = restorations(history, &changed);
    let rounds: Vec<u32> = changes.iter().filter_map(|change| change.round).collect();
    let ids: Vec<String> = changed.iter().filter(|each| each.round.is_none()).map(|each| each.id.clone()).collect();
    let own = [
        (!rounds.is_empty()).then_some(LedgerNotice::RoundsRestored { rounds }),
        (!surprising.is_empty()).then_some(LedgerNotice::ResultsSurprising { entries: surprising }),
        (!ids.is_empty()).then_some(LedgerNotice::OwnExperiments { ids }),
        doubts::far_from_aim(&updated, history, dataset),
    ];
    if !changed.is_empty() {
        let based_on = contents.entries.iter().filter_map(|entry| entry.based_on).min();
        let unit = ledger::unit_of(&dataset.schema);
        changes.push(Change { source: Some(contents.source), based_on, unit, ..Change::default() });
        store.add(&changes, &changed)?;
    }
    let own = own.into_iter().flatten().chain(remarks.notices()).map(Notice::from);
    let notices = contents.notices.into_iter().chain(own).collect();
    let unchanged = contents.entries.len() - updated.len();
    Ok(Outcome { unchanged, updated, notices, ..Outcome::of(&store.history()?, dataset) })
}

/// An undone round comes back when results arrive for it.
fn restorations(history: &History, changed: &[Experiment]) -> Vec<Change> {
    let is_needed = |issue: &&Change| issue.round.is_some() && changed.iter().any(|each| each.round == issue.round);
    let undone = history.changes.iter().filter(|change| change.undone).filter(is_needed);
    let redo = |issue: &Change| Change {
        action: Action::Redo,
        redoes: Some(issue.revision),
        round: issue.round,
        ..Change::default()
    };
    undone.map(redo).collect()
}

impl Outcome {
    fn of(history: &History, dataset: &Dataset) -> Self {
        let dataset = &history.tentatively_in(dataset);
        Self {
            revision: history.revision,
            pending: history.waiting(dataset).count(),
            incomplete_ids: history.incomplete(dataset).map(|each| each.id.clone()).collect(),
            ..Self::default()
        }
    }
}
