//! Adds the ledger's measurements to the table's, so that each experiment counts once.

use std::collections::{HashMap, HashSet};

use jominy_data::dataset::Dataset;
use jominy_data::error::DataNotice;
use jominy_data::schema::is_close;
use jominy_table::Value;

use super::{Experiment, Measurement, Specimen, State, lab_rows};
use crate::error::LedgerError;

/// A measured specimen in the dataset's terms.
struct Recorded<'a> {
    id: &'a str,
    row: &'a [f64],
    /// One for each target.
    results: Vec<Option<Measurement>>,
}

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
    let specimens = experiments.iter().flat_map(|each| each.report.specimens.iter().map(|made| (&*each.id, made)));
    let specimens: Vec<(&str, &Specimen)> = specimens.filter(|(_, specimen)| !specimen.results.is_empty()).collect();
    if specimens.is_empty() {
        return Ok(());
    }
    let read = lab_rows(&dataset.schema, &specimens.iter().map(|(_, specimen)| &specimen.made).collect::<Vec<_>>())?;
    dataset.widen(read.schema);
    dataset.notices.extend(read.notices);
    dataset.notices.extend(unused_results(dataset, &specimens).map(Into::into));

    let mut unmatched = Vec::new();
    for (&(id, specimen), row) in specimens.iter().zip(read.values.iter_rows()) {
        let results = dataset.targets.iter().map(|target| specimen.result(&target.header)).collect();
        let recorded = Recorded { id, row, results };
        let rows = by_id.entry(id.into()).or_default();
        match rows.iter().position(|&row| recorded.difference(dataset, row).is_none()) {
            Some(at) => recorded.fill(dataset, rows.remove(at)),
            None => unmatched.push(recorded),
        }
    }
    let known: HashSet<&str> = experiments.iter().map(|each| &*each.id).collect();
    let filters: Vec<_> = filters.iter().filter_map(|text| dataset.schema.expression(text).ok()).collect();
    for recorded in unmatched {
        if let Some(error) = by_id[recorded.id].first().and_then(|&row| recorded.difference(dataset, row)) {
            return Err(error.into());
        }
        let is_free = |row: usize| dataset.origins[row].id.as_deref().is_none_or(|id| !known.contains(id));
        match (0..table_rows).find(|&row| recorded.is_copied_in(dataset, row) && is_free(row)) {
            Some(row) => recorded.fill(dataset, row),
            None if filters.iter().all(|filter| filter.holds(recorded.row)) => {
                dataset.push_row(recorded.row);
                recorded.fill(dataset, dataset.rows.rows() - 1);
            }
            None => {}
        }
    }
    let count = dataset.rows.rows() - table_rows;
    dataset.notices.extend((count > 0 && table_rows > 0).then(|| DataNotice::LedgerRowsAdded { count }.into()));
    dataset.estimate_scatter();
    Ok(())
}

/// Said only where a target has nothing in the ledger, since its column may have been renamed.
fn unused_results(dataset: &Dataset, specimens: &[(&str, &Specimen)]) -> Option<DataNotice> {
    let is_recorded = |header: &str| specimens.iter().any(|(_, specimen)| specimen.result(header).is_some());
    dataset.targets.iter().find(|target| !is_recorded(&target.header))?;
    let mut columns = Vec::new();
    for (_, specimen) in specimens {
        let used: Vec<usize> = dataset.targets.iter().filter_map(|target| specimen.place_of(&target.header)).collect();
        columns
            .extend(specimen.results.keys().zip(0..).filter(|(_, at)| !used.contains(at)).map(|(key, _)| key.clone()));
    }
    columns.sort();
    columns.dedup();
    (!columns.is_empty()).then_some(DataNotice::LedgerResultsUnused { columns })
}

impl Recorded<'_> {
    /// The first result or chosen input that a table row gives otherwise. A blank on either side is no difference.
    fn difference(&self, dataset: &Dataset, row: usize) -> Option<LedgerError> {
        let disagree = |column: &str, table: String, ledger: String| LedgerError::TableDisagrees {
            id: self.id.into(),
            column: column.into(),
            row: dataset.sheet_row(row),
            table,
            ledger,
        };
        for (target, result) in dataset.targets.iter().zip(&self.results) {
            let value = target.observations[row].number();
            if let Some(result) = result.filter(|result| !value.is_nan() && !agrees(value, result)) {
                return Some(disagree(&target.header, value.to_string(), result.cell().to_string()));
            }
        }
        let mut inputs = dataset.schema.variables.iter().zip(dataset.rows.row(row).iter().zip(self.row));
        let (variable, (table, ledger)) = inputs.find(|(variable, (table, ledger))| {
            let is_chosen = variable.is_given();
            is_chosen && !table.is_nan() && !ledger.is_nan() && !is_close(**table, **ledger)
        })?;
        let text =
            |number: f64| if let Value::Text(level) = variable.value(number) { level } else { number.to_string() };
        Some(disagree(&variable.header, text(*table), text(*ledger)))
    }

    fn is_copied_in(&self, dataset: &Dataset, row: usize) -> bool {
        let mut results = dataset.targets.iter().zip(&self.results);
        results.any(|(target, result)| result.is_some_and(|result| agrees(target.observations[row].number(), &result)))
            && self.difference(dataset, row).is_none()
    }

    /// Gives a row what it lacks.
    fn fill(&self, dataset: &mut Dataset, row: usize) {
        dataset.origins[row].id = Some(self.id.into());
        for (slot, value) in dataset.rows.row_mut(row).iter_mut().zip(self.row).filter(|(slot, _)| slot.is_nan()) {
            *slot = *value;
        }
        for (target, result) in dataset.targets.iter_mut().zip(&self.results) {
            let seen = &mut target.observations[row];
            if let Some(result) = result.filter(|result| !seen.has_number() || result.readings.has_scatter()) {
                *seen = result.into();
            }
        }
    }
}

/// A mean of readings may have been rounded on its way into the table.
fn agrees(typed: f64, result: &Measurement) -> bool {
    let decimals = || typed.to_string().split_once('.').map_or(0, |(_, digits)| digits.len() as i32);
    let is_rounded = || (typed - result.value).abs() <= 0.500_001 * 0.1_f64.powi(decimals());
    is_close(typed, result.value) || result.readings.is_mean() && is_rounded()
}
