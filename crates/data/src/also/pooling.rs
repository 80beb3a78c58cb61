//! The start of a campaign, when the user's rows are too few to tell an error. The other tables' rows then stand in for
//! them, and validation holds out whole sources, since to that model the user's lab is a new source.

use jominy_base::Matrix;
use jominy_base::statistics::{deviation, mean, range};

use super::Aligned;
use crate::dataset::{FEWEST_ROWS, Groups, Origin, Source, Target};
use crate::error::DataError;
use crate::{Dataset, Observation};

/// A table that names no sources is halved so many times, and each region stands for one.
const HALVINGS: usize = 3;
/// Results that are all so many times beyond the other table's are on another scale.
const APART: f64 = 2.0;

impl Dataset {
    /// The user's rows as group 0, and the other tables' beneath.
    pub(super) fn pooled_with(&self, others: &[Aligned]) -> Self {
        let mut pooled = Self { properties: Vec::new(), order: None, ..self.clone() };
        let mut ids = vec![0; self.rows.rows()];
        for aligned in others {
            let first = ids.iter().max().map_or(1, |last| last + 1);
            let ours = |row: usize, at: usize| match self.schema.variables[at].levels().len() {
                levels if levels > 0 && aligned.rows[(row, at)] >= levels as f64 => f64::NAN,
                _ => aligned.rows[(row, at)],
            };
            let rows = Matrix::from_fn(aligned.rows.rows(), self.schema.variables.len(), ours);
            ids.extend(aligned.groups.clone().unwrap_or_else(|| regions(&rows)).into_iter().map(|id| first + id));
            rows.iter_rows().for_each(|row| pooled.rows.push_row(row));
            pooled.origins.resize(ids.len(), Origin { source: Source::Other, id: None });
            for target in pooled.all_targets_mut() {
                let lent =
                    aligned.targets.iter().find(|lent| lent.is_in_our_unit && lent.target.header == target.header);
                target.observations.extend(lent.iter().flat_map(|lent| &lent.target.observations));
                target.observations.resize(ids.len(), Observation::Missing);
            }
        }
        let names = vec![String::new(); ids.iter().max().map_or(0, |last| last + 1)];
        pooled.groups = Some(Groups { header: "source".into(), ids, names });
        pooled
    }

    /// So few rows cannot learn a slope, so the other table's results must be in their unit and of their size.
    pub(super) fn check_can_stand_in(&self, other: &Aligned) -> Result<(), DataError> {
        let span = |target: &Target| range(target.numbers().into_iter().map(f64::abs));
        for lent in &other.targets {
            let Some(ours) = self.targets.iter().find(|ours| ours.header == lent.target.header) else { continue };
            let ((our_least, our_most), (least, most)) = (span(ours), span(&lent.target));
            let is_apart =
                our_least <= our_most && least <= most && (our_least > APART * most || APART * our_most < least);
            if is_apart || !lent.is_in_our_unit {
                return Err(DataError::OtherOnAnotherScale {
                    table: other.matching.table.clone(),
                    target: ours.header.clone(),
                    needed: FEWEST_ROWS,
                });
            }
        }
        Ok(())
    }

    /// Whether some rows are another table's.
    pub fn is_pooled(&self) -> bool {
        self.origins.last().is_some_and(|last| last.source == Source::Other)
    }
}

/// Numbers the rows so that near ones share a number. Each cut is at the mean of the input that is most spread out.
fn regions(rows: &Matrix) -> Vec<usize> {
    let spans: Vec<f64> = (0..rows.cols()).map(|at| range(rows.column(at))).map(|(low, high)| high - low).collect();
    let mut regions = vec![0; rows.rows()];
    for halving in 0..HALVINGS {
        for region in 0..1 << halving {
            let members: Vec<usize> = (0..rows.rows()).filter(|&row| regions[row] == region).collect();
            let cuts = (0..rows.cols()).filter_map(|at| {
                let values: Vec<f64> =
                    members.iter().map(|&row| rows[(row, at)]).filter(|value| !value.is_nan()).collect();
                (values.len() > 1 && spans[at] > 0.0).then(|| (deviation(&values) / spans[at], at, mean(&values)))
            });
            let Some((_, at, middle)) = cuts.max_by(|a, b| a.0.total_cmp(&b.0)) else { continue };
            members.into_iter().filter(|&row| rows[(row, at)] > middle).for_each(|row| regions[row] += 1 << halving);
        }
    }
    regions
}
