//! One target's measurements as a model keeps them, and as the learners get them.

use jominy_base::Matrix;
use jominy_data::{Dataset, Schema};
use jominy_learn::{Data, Readings, pick};
use serde::{Deserialize, Serialize};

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
    pub censored: Vec<bool>,
}

impl Measured {
    pub(crate) fn of(dataset: &Dataset, target: usize) -> Result<Self, Error> {
        let target = &dataset.targets[target];
        target.check()?;
        let rows = target.measured_rows();
        let seen = pick(&target.observations, &rows);
        let readings: Vec<Readings> = seen.iter().map(|seen| seen.readings()).collect();
        Ok(Self {
            values: seen.iter().map(|seen| seen.number()).collect(),
            weights: vec![1.0; rows.len()],
            readings: Some(readings).filter(|all| all.iter().any(|own| own.has_scatter())),
            censored: seen.iter().map(|seen| seen.bound().is_some()).collect(),
            rows,
        })
    }

    pub(crate) fn data(&self, features: &Features, schema: &Schema, rows: &Matrix, groups: Option<&[usize]>) -> Data {
        Data {
            features: features.kinds(schema),
            weights: self.weights.clone(),
            readings: self.readings.clone(),
            groups: groups.map(|groups| pick(groups, &self.rows)),
            censored: self.censored.clone(),
            ..Data::new(features.encode(schema, &rows.select_rows(&self.rows)), self.values.clone())
        }
    }
}

/// What one of a dataset's targets is learnt from.
pub(crate) fn training(dataset: &Dataset, target: usize, features: &Features) -> Result<Data, Error> {
    let groups = dataset.groups.as_ref().map(|groups| &groups.ids[..]);
    Ok(Measured::of(dataset, target)?.data(features, &dataset.schema, &dataset.rows, groups))
}
