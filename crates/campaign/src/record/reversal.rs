//! Changes to the ledger that bring no results: undo, redo, and new labels for the numbers that it has.

use jominy_data::dataset::{Dataset, is_same_name};
use jominy_table::{Header, key, same_unit};

use super::{Options, Outcome};
use crate::Error;
use crate::error::LedgerError;
use crate::ledger::{self, Action, Change, Ledger, Renames};

/// Takes back the latest change that still stands.
pub fn undo(ledger: &Ledger, dataset: &Dataset, options: &Options) -> Result<Outcome, Error> {
    let (store, history) = ledger.lock(options.revision)?;
    let latest = history.next_undo().ok_or(LedgerError::NothingToUndo)?;
    store.add(&[Change { action: Action::Undo, undoes: Some(latest.revision), ..Change::default() }], &[])?;
    Ok(Outcome { undone: Some(Change { undone: true, ..latest.clone() }), ..Outcome::of(&store.history()?, dataset) })
}

/// Brings back what was last undone.
pub fn redo(ledger: &Ledger, dataset: &Dataset, options: &Options) -> Result<Outcome, Error> {
    let (store, history) = ledger.lock(options.revision)?;
    let latest = history.next_redo().ok_or(LedgerError::NothingToRedo)?;
    store.add(&[Change { action: Action::Redo, redoes: Some(latest.revision), ..Change::default() }], &[])?;
    Ok(Outcome { redone: Some(Change { undone: false, ..latest.clone() }), ..Outcome::of(&store.history()?, dataset) })
}

/// Declares that the ledger's numbers, unchanged, are in the study's units.
pub fn relabel(ledger: &Ledger, dataset: &Dataset, options: &Options) -> Result<Outcome, Error> {
    let (store, history) = ledger.lock(options.revision)?;
    let renamed = |old: &String| Some((old.clone(), in_other_unit(old, dataset)?));
    let renames: Renames = history.headers().into_iter().filter_map(renamed).collect();
    if renames.is_empty() && history.check_unit(&dataset.schema).is_ok() {
        return Err(LedgerError::NothingToRelabel.into());
    }
    let unit = ledger::unit_of(&dataset.schema);
    store.add(&[Change { action: Action::Relabel, renames, unit, ..Change::default() }], &[])?;
    Ok(Outcome { relabelled: true, ..Outcome::of(&store.history()?, dataset) })
}

/// Follows the table, whose columns have got new headers.
pub fn rename(ledger: &Ledger, renames: &Renames) -> Result<(), Error> {
    let (store, history) = ledger.lock(None)?;
    let renamed =
        |known: &String| Some((known.clone(), renames.iter().find(|(old, _)| is_same_name(old, known))?.1.clone()));
    let renames = history.headers().into_iter().filter_map(renamed).collect();
    Ok(store.add(&[Change { action: Action::Relabel, renames, ..Change::default() }], &[])?)
}

/// The study's header that differs from this one only in its unit.
fn in_other_unit(old: &str, dataset: &Dataset) -> Option<String> {
    let inputs = dataset.schema.variables.iter().map(|variable| &variable.header);
    let todays = inputs.chain(dataset.all_targets().map(|target| &target.header)).map(|text| Header::parse(text));
    let old = Header::parse(old);
    let unit = old.unit?;
    let alike: Vec<Header> = todays.filter(|today| key(&today.name) == key(&old.name)).collect();
    match &alike[..] {
        [only] if !same_unit(only.unit.as_ref()?, &unit) => Some(only.text.clone()),
        _ => None,
    }
}
