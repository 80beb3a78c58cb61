//! Trees over the user's rows and another table's together. Near the other table's rows they follow its steps, and
//! unlike a model of that table alone they never reach beyond what was measured.

use jominy_base::caps::Cap;
use jominy_base::statistics::root_mean_square;
use jominy_base::{Matrix, Progress, Scale, Seed};
use rayon::prelude::*;

use crate::forest::Forest;
use crate::reach::Reach;
use crate::tree::Ensemble;
use crate::{Data, Error, Feature, Fitted, Model, Preprocessing, Sample, Scaling, Scheme, Settings, Split, pick};

/// Each fold's trees lack some of the user's rows and are judged on those. Together they are the forest.
const FOLDS: usize = 6;
const TREES: usize = 20;

/// The forest, and its held-out error on the user's rows. None where those cannot be parted. `own` is on `scale`.
pub(super) fn fit(
    own: &Data,
    other: &Data,
    scale: Scale,
    seed: Seed,
    progress: &Progress,
) -> Result<Option<(Fitted, f64)>, Error> {
    let Ok(splits) = Scheme::folds(FOLDS).splits(&own.blocks(), seed) else { return Ok(None) };
    let both = stacked(own, other, scale);
    let every = Preprocessing::learn(&both, Scaling::Standard);
    // The other members read the descriptors, and trees without them differ more usefully.
    let is_input = |&at: &usize| own.features[every.columns[at]] != Feature::Descriptor;
    let preprocessing = every.keep(&Vec::from_iter((0..every.columns.len()).filter(is_input)));
    let prepared = preprocessing.prepare(&both);
    let forest = Forest { trees: TREES, ..Forest::extra(&Settings::default()) };
    let grow = |(fold, Split { train, test }): (usize, &Split)| {
        let sample = Sample::once(train.iter().copied().chain(own.rows()..both.rows()).collect());
        let trees = forest.fit(&prepared, &sample, seed.index(fold), progress)?;
        let predicted = trees.predict(&prepared.x.select_rows(test));
        Ok((trees.trees, predicted.iter().zip(test).map(|(predicted, &row)| predicted - prepared.y[row]).collect()))
    };
    let (trees, errors): (Vec<Vec<_>>, Vec<Vec<f64>>) =
        splits.par_iter().enumerate().map(grow).collect::<Result<_, Error>>()?;
    let error = preprocessing.target.width * root_mean_square(errors.concat().into_iter());
    let trees = Ensemble { offset: 0.0, averaged: true, trees: trees.concat(), gains: Vec::new() };
    Ok(Some((Fitted::new(preprocessing, Model::Trees(trees)), error)))
}

/// The user's rows, and then the nearest of the other table's exact ones.
fn stacked(own: &Data, other: &Data, scale: Scale) -> Data {
    let is_exact = |&row: &usize| other.bounds[row].is_none() && scale.apply(other.y[row]).is_finite();
    let mut rows: Vec<usize> = (0..other.rows()).filter(is_exact).collect();
    if rows.len() > Cap::PooledRows.most() {
        let remoteness = Reach::new(own).measure(&other.x);
        rows.sort_by(|&a, &b| remoteness[a].distance.total_cmp(&remoteness[b].distance));
        rows.truncate(Cap::PooledRows.most());
    }
    let x = Matrix::from_rows(own.x.cols(), own.x.iter_rows().chain(rows.iter().map(|&row| other.x.row(row))));
    let lent = pick(&other.y, &rows).into_iter().map(|value| scale.apply(value));
    Data::new(x, own.y.iter().copied().chain(lent).collect())
}
