//! One quick Gaussian process, to ask what the other rows say of a row.

use jominy_base::{Matrix, Progress, Seed};

use crate::gp::{Gp, Hyperprior, Process};
use crate::{Data, Error, Estimate, Feature, Prepared, Preprocessing, Sample, Scaling};

/// Works in the units of the data that it was fitted to.
pub(super) struct Pilot {
    preprocessing: Preprocessing,
    process: Process,
}

impl Pilot {
    pub fn fit(gp: &Gp, data: &Data, seed: Seed, progress: &Progress) -> Result<Self, Error> {
        let (preprocessing, prepared) = prepare(data);
        let process = gp.fit(&prepared, &Sample::all(data.rows()), seed, progress)?;
        Ok(Self { preprocessing, process })
    }

    /// `x` has the columns that [`inputs`] gives. The spread is that of a new measurement.
    pub fn expect(&self, x: &Matrix) -> Estimate {
        let Estimate { mean, spread } = self.process.estimate(&self.preprocessing.apply(x));
        let target = self.preprocessing.target;
        Estimate {
            mean: mean.into_iter().map(|mean| target.undo(mean)).collect(),
            spread: spread.into_iter().map(|spread| target.width * spread.hypot(self.process.noise_sd())).collect(),
        }
    }
}

/// The columns but the descriptors, and last the run order where results drift with it.
pub(super) fn inputs(data: &Data) -> (Matrix, Vec<Feature>) {
    let own: Vec<usize> = (0..data.x.cols()).filter(|&column| data.features[column] != Feature::Descriptor).collect();
    let mut features = crate::pick(&data.features, &own);
    features.extend(data.runs.as_ref().map(|_| Feature::Number));
    let value = |row: usize, at: usize| match (own.get(at), &data.runs) {
        (Some(&column), _) => data.x[(row, column)],
        (None, runs) => runs.as_ref().map_or(0.0, |runs| runs[row]),
    };
    (Matrix::from_fn(data.rows(), features.len(), value), features)
}

fn prepare(data: &Data) -> (Preprocessing, Prepared) {
    let (x, features) = inputs(data);
    let data = Data { x, features, ..data.clone() };
    let preprocessing = Preprocessing::learn(&data, Scaling::Standard);
    let prepared = preprocessing.prepare(&data);
    (preprocessing, prepared)
}

/// The root mean square error of predicting each recipe from the others.
pub(super) fn left_out_error(data: &Data, seed: Seed, progress: &Progress) -> Result<f64, Error> {
    let (preprocessing, prepared) = prepare(data);
    Ok(preprocessing.target.width * Gp::with(Hyperprior::PLAIN, true).left_out_error(&prepared, seed, progress)?)
}

/// The target, with each bound replaced by the value to be expected beyond it.
pub(super) fn filled(data: &Data, seed: Seed, progress: &Progress) -> Result<Vec<f64>, Error> {
    let (preprocessing, prepared) = prepare(data);
    let mut values = data.y.clone();
    for (row, expected) in Gp::with(Hyperprior::PILOT, true).beyond_bounds(&prepared, seed, progress)? {
        values[row] = preprocessing.target.undo(expected);
    }
    Ok(values)
}
