//! Keeps a new sheet from being written over one that holds the only copy of some results.

use std::path::Path;

use jominy_data::dataset::{Dataset, Target};

use jominy_table::{ReadOptions, Table, key};

use super::columns::{Columns, Results, read_sheet, state_named};
use crate::error::LedgerError;
use crate::ledger::{History, Measurement};

/// Refuses a filled sheet with an entry that neither the study's table nor its ledger has. Any other file may go.
pub fn check_replaceable(path: &Path, dataset: &Dataset, history: &History) -> Result<(), LedgerError> {
    let Ok(table) = read_sheet(&ReadOptions::default(), |options| Table::read(path, options)) else { return Ok(()) };
    // The sheet's own targets, since the study's may have changed since.
    let predicted = table.columns.iter().filter_map(|column| column.header.text.strip_suffix("_pred"));
    let is_numbers = |header: &&str| dataset.word_targets.iter().all(|target| target.header != *header);
    let predicted: Vec<Target> =
        predicted.filter(is_numbers).map(|header| Target::new(header, Default::default())).collect();
    let targets = if predicted.is_empty() { &dataset.targets } else { &predicted };
    let targets = targets.iter().chain(&dataset.word_targets);
    let Ok(columns) = Columns::new(&table, dataset, targets) else { return Ok(()) };
    let is_unrecorded = |row: usize| {
        let id = key(&table.columns[columns.id].text(row));
        let experiment = history.experiments.iter().find(|each| key(&each.id) == id);
        let reports = || experiment.into_iter().flat_map(|each| &each.versions).map(|version| &version.report);
        let is_new_word = |&column: &usize| match state_named(&table.columns[column].text(row)) {
            Some(_) => reports().next().is_none(),
            None => Some(column) != columns.status && !table.columns[column].cell(row).is_absent(),
        };
        let is_new = |Results { target, columns }: &Results| {
            let Some(result) = Measurement::of(target, row) else {
                return columns.iter().any(is_new_word);
            };
            let specimens = reports().flat_map(|report| &report.specimens);
            let recorded = specimens.filter_map(|specimen| specimen.result(&target.header).cloned());
            // Another experiment's equal result is no copy of this one's.
            let is_its = |&row: &usize| dataset.origins[row].id.as_ref().is_some_and(|own| key(own) == id);
            let rows = || (0..dataset.origins.len()).filter(|row| experiment.is_none() || is_its(row));
            let known = dataset.all_targets().filter(|known| known.header == target.header);
            let in_table = known.flat_map(|known| rows().filter_map(|row| Measurement::of(known, row)));
            !recorded.chain(in_table).any(|known| known.says_the_same(&result))
        };
        columns.results.iter().any(is_new) || columns.status.iter().any(is_new_word)
    };
    if (0..table.rows()).any(is_unrecorded) {
        return Err(LedgerError::ResultsInTheWay { path: path.display().to_string() });
    }
    Ok(())
}
