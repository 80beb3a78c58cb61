//! Adds the ledger's measurements to the table's, so that each experiment counts once.

use std::collections::{HashMap, HashSet};

use jominy_data::dataset::Dataset;
use jominy_data::error::DataNotice;

use super::copy::{Likeness, Recorded};
use super::{Experiment, Specimen, State, lab_rows};
use crate::error::LedgerError;

/// `filters` are the study's; those that speak of inputs alone also hold for the ledger's rows.
pub(crate) fn merge(dataset: &mut Dataset, experiments: &[Experiment], filters: &[String]) -> Result<(), crate::Error> {
    let table_rows = dataset.rows.rows();
    let mut by_id: HashMap<String, Vec<usize>> = HashMap::new();
    (0..table_rows)
        .for_each(|row| dataset.origins[row].id.iter().for_each(|id| by_id.entry(id.clone()).or_default().push(row)));
    for failed in experiments.iter().filter(|each| each.report.state == State::Failed) {
        if let Some(&row) = by_id.get(&failed.id).into_iter().flatten().find(|&&row| dataset.has_result(row)) {
            return Err(LedgerError::FailedInLedger { id: failed.id.clone(), row: dataset.sheet_row(row) }.into());
        }
    }
    let known: HashSet<&str> = experiments.iter().map(|each| &*each.id).collect();
    let is_free = |row: &usize| dataset.origins[*row].id.as_deref().is_none_or(|id| !known.contains(id));
    let mut free: Vec<usize> = (0..table_rows).filter(is_free).collect();
    let waiting =
        experiments.iter().filter(|each| each.report.state == State::Pending && !by_id.contains_key(&each.id));
    let waiting: Vec<&Experiment> = waiting.collect();

    let measured = measured(dataset, experiments)?;
    let has_measurements = !measured.is_empty();
    let mut unmatched = match_by_id(dataset, measured, by_id)?;
    for likeness in Likeness::FROM_SUREST {
        match_copies(dataset, &mut unmatched, &mut free, likeness);
    }
    claim_results(dataset, &waiting, free.clone());
    match_copies(dataset, &mut unmatched, &mut free, Likeness::InputCorrected);

    let filters: Vec<_> = filters.iter().filter_map(|text| dataset.schema.expression(text).ok()).collect();
    for recorded in unmatched.iter().filter(|recorded| filters.iter().all(|filter| filter.holds(recorded.row()))) {
        dataset.push_row(recorded.row());
        recorded.fill(dataset, dataset.rows.rows() - 1);
    }
    let count = dataset.rows.rows() - table_rows;
    dataset.notices.extend((count > 0 && table_rows > 0).then(|| DataNotice::LedgerRowsAdded { count }.into()));
    if has_measurements {
        dataset.estimate_scatter();
    }
    Ok(())
}

/// Every specimen with a result. Widens the dataset by the levels and elements that only they have.
fn measured<'a>(dataset: &mut Dataset, experiments: &'a [Experiment]) -> Result<Vec<Recorded<'a>>, crate::Error> {
    let all = experiments.iter().flat_map(|each| (0..each.report.specimens.len()).map(move |count| (each, count)));
    let places: Vec<_> = all.filter(|(each, count)| !each.report.specimens[*count].results.is_empty()).collect();
    if places.is_empty() {
        return Ok(Vec::new());
    }
    let specimens: Vec<&Specimen> = places.iter().map(|(each, count)| &each.report.specimens[*count]).collect();
    let read = lab_rows(&dataset.schema, &specimens.iter().map(|specimen| &specimen.made).collect::<Vec<_>>())?;
    dataset.widen(read.schema);
    dataset.notices.extend(read.notices);
    for target in &mut dataset.word_targets {
        let results = specimens.iter().filter_map(|specimen| specimen.result(&target.header));
        let words: Vec<String> = results.map(|result| result.cell().to_string()).collect();
        words.iter().for_each(|word| _ = target.include_word(word));
    }
    dataset.notices.extend(unused_results(dataset, &specimens).map(Into::into));
    let rows = places.into_iter().zip(read.values.iter_rows());
    Ok(rows.map(|((experiment, count), row)| Recorded::new(dataset, experiment, count, row)).collect())
}

/// Gives back those that have no row under their id.
fn match_by_id<'a>(
    dataset: &mut Dataset,
    mut specimens: Vec<Recorded<'a>>,
    mut by_id: HashMap<String, Vec<usize>>,
) -> Result<Vec<Recorded<'a>>, LedgerError> {
    specimens.retain(|recorded| {
        let Some(rows) = by_id.get_mut(recorded.id()) else { return true };
        let found = rows.iter().position(|&row| recorded.difference(dataset, row).is_none());
        found.map(|at| recorded.fill(dataset, rows.remove(at))).is_none()
    });
    let disagreement = |recorded: &Recorded| recorded.difference(dataset, *by_id.get(recorded.id())?.first()?);
    specimens.iter().find_map(disagreement).map_or(Ok(specimens), Err)
}

/// Takes each specimen that has such a copy, and that copy, off their lists.
fn match_copies(dataset: &mut Dataset, specimens: &mut Vec<Recorded>, free: &mut Vec<usize>, likeness: Likeness) {
    specimens.retain(|recorded| {
        let found = free.iter().position(|&row| recorded.is_copied_in(dataset, row, likeness));
        found.map(|at| recorded.take_over(dataset, free.remove(at), likeness)).is_none()
    });
}

/// A row with a result and exactly the inputs of a waiting experiment is that experiment.
fn claim_results(dataset: &mut Dataset, waiting: &[&Experiment], mut free: Vec<usize>) {
    free.retain(|&row| dataset.has_result(row));
    let planned = waiting.iter().filter(|each| each.round.is_some() && !free.is_empty());
    let planned: Vec<_> = planned.filter(|each| super::copy::uses_all(dataset, each.inputs())).collect();
    // Inputs that cannot be read stop the commands that plan, and no others.
    let Ok(read) = lab_rows(&dataset.schema, &planned.iter().map(|each| each.inputs()).collect::<Vec<_>>()) else {
        return;
    };
    for (experiment, aimed) in planned.into_iter().zip(read.values.iter_rows()) {
        if let Some(at) = free.iter().position(|&row| super::copy::has_inputs(dataset, row, aimed)) {
            dataset.origins[free.remove(at)].id = Some(experiment.id.clone());
        }
    }
}

/// Said only where a target has nothing in the ledger, since its column may have been renamed.
fn unused_results(dataset: &Dataset, specimens: &[&Specimen]) -> Option<DataNotice> {
    let is_recorded = |header: &str| specimens.iter().any(|specimen| specimen.result(header).is_some());
    dataset.all_targets().find(|target| !is_recorded(&target.header))?;
    let mut columns = Vec::new();
    for specimen in specimens {
        let used: Vec<usize> = dataset.all_targets().filter_map(|target| specimen.place_of(&target.header)).collect();
        columns
            .extend(specimen.results.keys().zip(0..).filter(|(_, at)| !used.contains(at)).map(|(key, _)| key.clone()));
    }
    columns.sort();
    columns.dedup();
    (!columns.is_empty()).then_some(DataNotice::LedgerResultsUnused { columns })
}
