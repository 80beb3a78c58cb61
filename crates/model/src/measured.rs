//! One target's measurements as a model keeps them, and as the learners get them.

use jominy_base::statistics::median;
use jominy_base::{Matrix, Scale};
use jominy_data::dataset::Target;
use jominy_data::{Dataset, Schema};
use jominy_learn::{Bound, Data, Readings, Sequence, Validation, pick};
use serde::{Deserialize, Serialize};

use crate::loans::Lent;
use crate::{Error, Features};

/// Without the rows that lack the target. Model files store these fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    /// Which lab row each belongs to.
    pub rows: Vec<usize>,
    pub values: Vec<f64>,
    /// A weight of 2 counts as the row twice.
    pub weights: Vec<f64>,
    /// None where no row has any scatter.
    pub readings: Option<Vec<Readings>>,
    /// Read through [`Self::bounds`].
    #[serde(default)]
    bounds: Vec<Option<Bound>>,
    /// The first model format kept which values are bounds, but not their sides.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    censored: Vec<bool>,
    /// With none, the values choose.
    #[serde(default = "linear")]
    pub scale: Option<Scale>,
    /// What the order of the runs showed.
    #[serde(default)]
    pub sequence: Option<Sequence>,
    #[serde(default)]
    pub loans: Vec<Lent>,
    /// How many other properties could have been among those.
    #[serde(default)]
    pub properties_offered: usize,
    /// Where other tables stand in for the user's few rows, the source of each row. The user's own are of source 0.
    #[serde(default)]
    pub sources: Option<Vec<usize>>,
}

fn linear() -> Option<Scale> {
    Some(Scale::Linear)
}

impl Measured {
    /// Exact values, one for each lab row.
    pub(crate) fn exact(values: Vec<f64>, weights: Vec<f64>, scale: Option<Scale>) -> Self {
        let rows = (0..values.len()).collect();
        let bounds = vec![None; values.len()];
        Self {
            rows,
            values,
            weights,
            readings: None,
            bounds,
            censored: Vec::new(),
            scale,
            sequence: None,
            loans: Vec::new(),
            properties_offered: 0,
            sources: None,
        }
    }

    pub(crate) fn of(dataset: &Dataset, target: usize) -> Result<Self, Error> {
        let target = &dataset.targets[target];
        target.check()?;
        if let sources @ Some(_) = dataset.sources(target) {
            return Ok(Self { sources, ..Self::alone(target) });
        }
        let (properties, properties_offered) = Lent::properties(dataset, target);
        let loans = [Lent::tables(dataset, target), properties].concat();
        Ok(Self { loans, properties_offered, ..Self::alone(target) })
    }

    pub(crate) fn alone(target: &Target) -> Self {
        let rows = target.measured_rows();
        let seen = pick(&target.observations, &rows);
        let readings: Vec<Readings> = seen.iter().map(|seen| seen.readings()).collect();
        Self {
            values: seen.iter().map(|seen| seen.number()).collect(),
            weights: vec![1.0; rows.len()],
            readings: Some(readings).filter(|all| all.iter().any(|own| own.has_scatter())),
            bounds: seen.iter().map(|seen| seen.bound()).collect(),
            censored: Vec::new(),
            scale: target.scale,
            sequence: None,
            loans: Vec::new(),
            properties_offered: 0,
            sources: None,
            rows,
        }
    }

    /// The places of the rows that are the user's own.
    pub fn own(&self) -> Vec<usize> {
        (0..self.rows.len()).filter(|&at| self.sources.as_ref().is_none_or(|sources| sources[at] == 0)).collect()
    }

    /// Where a value is only a limit, the side on which the truth lies.
    pub fn bounds(&self) -> Vec<Option<Bound>> {
        if self.censored.is_empty() {
            return self.bounds.clone();
        }
        let middle = median(&self.values);
        let side = |value: f64| if value < middle { Bound::Below } else { Bound::Above };
        self.censored.iter().zip(&self.values).map(|(is_bound, &value)| is_bound.then(|| side(value))).collect()
    }

    /// Without named groups, batches in the run order or sets of near-duplicates take their place.
    pub(crate) fn data(&self, features: &Features, schema: &Schema, rows: &Matrix, groups: Option<&[usize]>) -> Data {
        let groups = self.sources.clone().or_else(|| Some(pick(groups?, &self.rows)));
        let mut data = Data {
            features: features.kinds(schema),
            input_scales: features.scales(schema),
            weights: self.weights.clone(),
            readings: self.readings.clone(),
            are_groups_named: groups.is_some(),
            bounds: self.bounds(),
            scale: self.scale,
            runs: self.sequence.as_ref().and_then(|sequence| sequence.drift.clone()),
            loans: self.loans.iter().map(|lent| lent.loan(features, schema)).collect(),
            ..Data::new(features.encode(schema, &rows.select_rows(&self.rows)), self.values.clone())
        };
        data.groups = match (groups, &self.sequence) {
            (Some(groups), _) => Some(groups),
            (None, Some(sequence)) => Some(sequence.batches.clone()),
            (None, None) => data.near_duplicates(),
        };
        data
    }
}

/// What one of a dataset's targets is learnt from.
pub(crate) fn training(dataset: &Dataset, target: usize, features: &Features) -> Result<Data, Error> {
    training_in(dataset, target, features, None)
}

/// The same, allowing for what the order of the runs showed.
pub(crate) fn training_in(
    dataset: &Dataset,
    target: usize,
    features: &Features,
    sequence: Option<&Sequence>,
) -> Result<Data, Error> {
    let groups = dataset.groups.as_ref().map(|groups| &groups.ids[..]);
    let measured = Measured { sequence: sequence.cloned(), ..Measured::of(dataset, target)? };
    Ok(measured.data(features, &dataset.schema, &dataset.rows, groups))
}

/// Batches or drift in the held-out errors of a target whose rows have no groups yet.
pub(crate) fn sequence_in(dataset: &Dataset, target: usize, data: &Data, validation: &Validation) -> Option<Sequence> {
    let runs = dataset.run_order().map(|runs| pick(&runs, &dataset.targets[target].measured_rows()));
    data.groups.is_none().then(|| Sequence::find(data, validation, runs.as_deref()))?
}
