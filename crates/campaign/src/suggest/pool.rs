//! A table of candidates, narrowed to the rows that the study allows.

use jominy_base::Matrix;
use jominy_data::schema::{Kind, Role};
use jominy_data::{Dataset, Spec};
use jominy_plan::{Candidates, Distance};
use jominy_table::Table;

use crate::error::{SuggestError, SuggestNotice};
use crate::space::{Allowed, shared};
use crate::{Error, Notice};

pub(crate) struct Pool {
    /// As lab rows.
    pub rows: Matrix,
    /// Each row's place in the table.
    pub places: Vec<usize>,
    distance: Distance,
    shared: Vec<usize>,
}

impl Pool {
    /// Widens `dataset` by the levels and elements that only the pool has.
    pub(super) fn read(
        table: &Table,
        dataset: &mut Dataset,
        spec: &Spec,
        notices: &mut Vec<Notice>,
    ) -> Result<Self, Error> {
        let read = dataset.schema.read(table)?;
        notices.extend(read.notices.into_iter().map(Notice::from));
        dataset.widen(read.schema);
        let places = open_rows(&read.values, dataset, spec)?;
        match read.values.rows() - places.len() {
            0 => Ok(Self::new(read.values, places, dataset, spec)),
            rows if places.is_empty() => Err(SuggestError::NoCandidateAllowed { rows }.into()),
            rows => {
                notices.push(SuggestNotice::CandidatesRuledOut { rows }.into());
                Ok(Self::new(read.values.select_rows(&places), places, dataset, spec))
            }
        }
    }

    pub fn new(rows: Matrix, places: Vec<usize>, dataset: &Dataset, spec: &Spec) -> Self {
        let variables = &dataset.schema.variables;
        let chosen = (0..variables.len()).filter(|&at| variables[at].role == Role::Free);
        let (numbers, categories): (Vec<_>, Vec<_>) =
            chosen.partition(|&at| matches!(variables[at].kind, Kind::Number { .. }));
        let numbers: Vec<_> = numbers.into_iter().map(|at| (at, variables[at].scale)).collect();
        let distance = Distance::over_rows(&[&rows, &dataset.rows], &numbers, &categories);
        Self { rows, places, distance, shared: shared(dataset, spec) }
    }

    pub fn candidates(&self) -> Candidates<'_> {
        Candidates::Pool { rows: &self.rows, distance: &self.distance, shared: &self.shared }
    }
}

/// The rows that keep to every constraint, declared range and stated condition.
pub(crate) fn open_rows(rows: &Matrix, dataset: &Dataset, spec: &Spec) -> Result<Vec<usize>, Error> {
    let allowed = Allowed::new(dataset, spec)?;
    let stated: Vec<usize> = spec.conditions.keys().filter_map(|name| dataset.schema.find(name).ok()).collect();
    let conditions: Vec<_> = dataset.conditions.iter().filter(|(variable, _)| stated.contains(variable)).collect();
    let is_open = |row: &[f64]| {
        allowed.holds(row)
            && conditions.iter().all(|&&(variable, held)| held.covers(row[variable]))
            && row.iter().any(|value| !value.is_nan())
    };
    Ok((0..rows.rows()).filter(|&row| is_open(rows.row(row))).collect())
}
