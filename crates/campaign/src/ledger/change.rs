//! The ledger's changes: which of them stand, and which an undo or a redo would be about.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// From a column's earlier header to its later one.
pub type Renames = IndexMap<String, String>;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Change {
    pub revision: u64,
    /// In UTC, as `2026-03-01T09:30:00Z`.
    pub time: String,
    pub action: Action,
    /// The sheet that was written or read.
    pub source: Option<String>,
    pub undoes: Option<u64>,
    pub redoes: Option<u64>,
    pub round: Option<u32>,
    pub experiments: u32,
    pub undone: bool,
    /// The revision in the recorded sheet's stamp.
    #[serde(skip)]
    pub(crate) based_on: Option<u64>,
    /// The composition's unit at the time.
    #[serde(skip)]
    pub(crate) unit: Option<String>,
    #[serde(skip)]
    pub(crate) renames: Renames,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Issue,
    #[default]
    Record,
    Undo,
    Redo,
    /// Earlier numbers keep their values under other headers or another unit.
    Relabel,
}

pub(super) fn mark_undone(changes: &mut [Change]) {
    for at in 0..changes.len() {
        let Change { undoes, redoes, .. } = changes[at];
        if let Some(place) = undoes.or(redoes).and_then(|revision| place(changes, revision)) {
            changes[place].undone = undoes.is_some();
        }
    }
}

pub(super) fn place(changes: &[Change], revision: u64) -> Option<usize> {
    changes.binary_search_by_key(&revision, |change| change.revision).ok()
}

/// What was last made or brought back, and still stands.
pub(super) fn next_undo(changes: &[Change]) -> Option<&Change> {
    let made = changes.iter().rev().filter(|change| change.action != Action::Undo);
    let made = made.filter_map(|change| place(changes, change.redoes.unwrap_or(change.revision)));
    made.map(|at| &changes[at]).find(|change| !change.undone)
}

/// What was last taken back. A round can always return; anything else only while nothing has been built on its absence.
pub(super) fn next_redo(changes: &[Change]) -> Option<&Change> {
    let mut is_overtaken = false;
    for change in changes.iter().rev() {
        is_overtaken |= matches!(change.action, Action::Record | Action::Relabel) && !change.undone;
        let taken_back = change.undoes.and_then(|revision| place(changes, revision)).map(|at| &changes[at]);
        if let Some(found) = taken_back.filter(|found| found.undone && (found.action == Action::Issue || !is_overtaken))
        {
            return Some(found);
        }
    }
    None
}

/// Today's name for a header that was written at this revision.
pub(super) fn renamed(changes: &[Change], revision: u64, header: &str) -> String {
    let later = changes[changes.partition_point(|change| change.revision <= revision)..].iter();
    let standing = later.filter(|change| !change.undone);
    standing.fold(header, |header, change| change.renames.get(header).map_or(header, String::as_str)).to_owned()
}
