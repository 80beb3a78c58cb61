//! The start of a campaign, when the user's rows of a target are too few to tell an error. The other tables' rows then
//! stand in for them, and validation holds out whole sources, since to that model the user's lab is a new source.

use jominy_base::Matrix;
use jominy_base::statistics::{deviation, mean, range};

use super::Aligned;
use crate::dataset::{FEWEST_ROWS, Origin, Source, Target};
use crate::error::{DataError, DataNotice};
use crate::{Dataset, Error, Observation};

/// A table that names no sources is halved so many times, and each region stands for one.
const HALVINGS: usize = 3;
/// Results that are all so many times beyond the other table's are on another scale.
const APART: f64 = 2.0;

fn is_scarce(target: &Target) -> bool {
    !target.is_words() && target.measured_rows().len() < FEWEST_ROWS
}

impl Dataset {
    /// Lets the other tables stand in for each target that has too few rows. The rest keep to the user's own.
    pub fn pool_scarce_targets(&mut self) -> Result<(), Error> {
        let scarce: Vec<&Target> = self.targets.iter().filter(|target| is_scarce(target)).collect();
        let fewest = scarce.iter().map(|target| target.measured_rows().len()).min();
        let Some(found) = fewest.filter(|_| !self.others.is_empty()) else { return Ok(()) };
        for other in &self.others {
            scarce.iter().try_for_each(|target| other.check_can_stand_in(target))?;
        }
        let targets = scarce.iter().map(|target| target.header.clone()).collect();
        let tables = self.others.iter().map(|aligned| aligned.other.name.clone()).collect();
        self.notices.push(DataNotice::FewOwnRows { targets, found, needed: FEWEST_ROWS, tables }.into());
        self.pooled = Some(self.with_others_beneath().into());
        Ok(())
    }

    pub(crate) fn with_others_beneath(&self) -> Self {
        let mut pooled = self.clone();
        let mut first_source = 1;
        for aligned in &self.others {
            let ours = |row: usize, at: usize| match self.schema.variables[at].levels().len() {
                levels if levels > 0 && aligned.rows[(row, at)] >= levels as f64 => f64::NAN,
                _ => aligned.rows[(row, at)],
            };
            let rows = Matrix::from_fn(aligned.rows.rows(), self.schema.variables.len(), ours);
            let sources = aligned.groups.clone().unwrap_or_else(|| regions(&rows));
            rows.iter_rows().for_each(|row| pooled.rows.push_row(row));
            let origin = |source: &usize| Origin { source: Source::Other(first_source + source), id: None };
            pooled.origins.extend(sources.iter().map(origin));
            first_source += sources.iter().max().map_or(0, |last| last + 1);
            for (target, own) in pooled.targets.iter_mut().zip(&self.targets) {
                let lent = aligned.target(&own.header).filter(|_| is_scarce(own));
                target.observations.extend(lent.iter().flat_map(|lent| &lent.target.observations));
                target.observations.resize(pooled.origins.len(), Observation::Missing);
            }
        }
        let rows = pooled.origins.len();
        for unshared in pooled.word_targets.iter_mut().chain(&mut pooled.properties) {
            unshared.observations.resize(rows, Observation::Missing);
        }
        if let Some(groups) = &mut pooled.groups {
            groups.ids.resize(rows, groups.names.len());
            groups.names.push(String::new());
        }
        pooled
    }

    /// Where other tables stand in for a target, a number for the source of each of its measured rows. The user's is 0.
    pub fn sources(&self, target: &Target) -> Option<Vec<usize>> {
        let source = |row: usize| if let Source::Other(source) = self.origins[row].source { source } else { 0 };
        let sources: Vec<usize> = target.measured_rows().into_iter().map(source).collect();
        sources.iter().any(|&source| source > 0).then_some(sources)
    }
}

impl Aligned {
    /// So few rows cannot learn a slope, so the other table's results must be in their unit and of their size.
    fn check_can_stand_in(&self, ours: &Target) -> Result<(), DataError> {
        let Some(lent) = self.target(&ours.header) else { return Ok(()) };
        let span = |target: &Target| range(target.numbers().into_iter().map(f64::abs));
        let ((our_least, our_most), (least, most)) = (span(ours), span(&lent.target));
        let is_apart = our_least <= our_most && least <= most && (our_least > APART * most || APART * our_most < least);
        if is_apart || !lent.is_in_our_unit {
            let table = self.other.name.clone();
            return Err(DataError::OtherOnAnotherScale { table, target: ours.header.clone(), needed: FEWEST_ROWS });
        }
        Ok(())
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
