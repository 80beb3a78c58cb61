//! Held-out permutation importance: how much worse unseen rows are predicted once one input is shuffled.

use jominy_base::statistics::{deviation, mean, root_mean_square};
use jominy_base::{Matrix, Progress};
use jominy_learn::{Scheme, Split};
use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;

use super::players::{Input, Players, evenly};
use crate::Error;

const FOLDS: usize = 5;
/// For each player in each fold, about this many shuffled rows are predicted.
const DRAWS: usize = 400;

#[derive(Clone, Debug, Serialize)]
pub struct Loss {
    #[serde(flatten)]
    pub input: Input,
    /// The rise in held-out RMSE, as a mean over the folds.
    pub rise: f64,
    /// Its standard error.
    pub error: f64,
}

/// The whole procedure is fitted again in each fold.
pub(super) fn losses(players: &Players, progress: &Progress) -> Result<Vec<Loss>, Error> {
    let pipeline = players.subject.pipeline;
    let measured = &players.subject.target.measured;
    let seed = players.subject.seed("permutation");
    let data = pipeline.data(measured);
    let rows = players.select(&measured.rows);
    let splits = Scheme::folds(FOLDS).splits(&data.blocks(), seed).or_else(|_| {
        // One group alone cannot be held out.
        Scheme::folds(FOLDS).splits(&data.recipes(), seed)
    })?;
    let stage = progress.stage("shuffling", splits.len());
    let fold = |(fold, Split { train, test }): (usize, &Split)| {
        let fitted = pipeline.procedure.fit(&data.subset(train), seed.index(fold), stage.inner())?;
        let test: Vec<usize> = test.iter().copied().filter(|&row| data.bounds[row].is_none()).collect();
        let test = evenly(&test, DRAWS).repeat((DRAWS / test.len().max(1)).max(1));
        let mut rng = seed.label("donors").index(fold).rng();
        let donors: Vec<usize> = test.iter().map(|_| rng.random_range(0..rows.rows())).collect();
        let error_with = |shuffled: &[usize]| {
            let source = |at: usize, column| if shuffled.contains(&column) { donors[at] } else { test[at] };
            let mixed = Matrix::from_fn(test.len(), rows.cols(), |at, column| rows[(source(at, column), column)]);
            let misses = fitted.predict(&players.encode(mixed)).into_iter().zip(&test).map(|(y, &row)| y - data.y[row]);
            root_mean_square(misses)
        };
        let usual = error_with(&[]);
        let rises: Vec<f64> = players.columns.iter().map(|columns| error_with(columns) - usual).collect();
        stage.step()?;
        Ok((!test.is_empty()).then_some(rises))
    };
    let folds: Vec<Option<Vec<f64>>> = splits.par_iter().enumerate().map(fold).collect::<Result<_, Error>>()?;
    let loss = |(player, input): (usize, &Input)| {
        let rises: Vec<f64> = folds.iter().flatten().map(|rises| rises[player]).collect();
        let error = deviation(&rises) / (rises.len() as f64 - 1.0).max(1.0).sqrt();
        Loss { input: input.clone(), rise: mean(&rises), error }
    };
    let mut losses: Vec<Loss> = players.inputs.iter().enumerate().map(loss).collect();
    losses.sort_by(|a, b| b.rise.total_cmp(&a.rise));
    Ok(losses)
}
