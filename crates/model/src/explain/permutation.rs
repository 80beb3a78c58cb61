//! Held-out permutation importance: how much worse unseen rows are predicted once one input is shuffled.

use jominy_base::caps::{Cap, Capped};
use jominy_base::statistics::{deviation, mean, root_mean_square};
use jominy_base::{Matrix, Progress};
use jominy_learn::{Fitted, Scheme, Split};
use rand::RngExt;
use rayon::prelude::*;
use serde::Serialize;

use super::players::{Input, Players, evenly};
use crate::Error;

const FOLDS: usize = 5;
/// For each player in each fold, about this many shuffled rows are predicted.
const DRAWS: usize = 400;
const ROWS_AT_ONCE: usize = 1024;

#[derive(Clone, Debug, Serialize)]
pub struct Loss {
    #[serde(flatten)]
    pub input: Input,
    /// The rise in held-out RMSE, as a mean over the folds or their parts.
    pub rise: f64,
    /// Its standard error.
    pub error: f64,
}

/// The whole procedure is fitted again in each fold, until `enough` recipes or groups have been held out. Where that
/// takes fewer folds than all, their held-out rows are scored in parts, so that as many rises tell the standard error.
pub(super) fn losses(players: &Players, enough: usize, progress: &Progress) -> Result<(Vec<Loss>, Vec<Capped>), Error> {
    let pipeline = players.subject.pipeline;
    let measured = &players.subject.target.measured;
    let seed = players.subject.seed("permutation");
    let data = pipeline.data(measured);
    let rows = players.select(&measured.rows);
    // One group alone cannot be held out.
    let blocks = Some(data.blocks()).filter(|blocks| blocks.contains(&1)).unwrap_or_else(|| data.recipes());
    let mut splits = Scheme::folds(FOLDS).splits(&blocks, seed)?;
    let count = blocks.iter().max().map_or(1, |last| last + 1);
    let folds = (FOLDS * enough).div_ceil(count).clamp(1, FOLDS);
    splits.truncate(folds);
    let parts = FOLDS.div_ceil(folds);
    let stage = progress.stage("shuffling", splits.len());
    let fold = |(fold, Split { train, test }): (usize, &Split)| {
        let fitted = pipeline.procedure.fit(&data.subset(train), seed.index(fold), stage.inner())?;
        let mut rng = seed.label("donors").index(fold).rng();
        let mut rises = vec![];
        for part in 0..parts {
            let is_scored = |&row: &usize| blocks[row] % parts == part && data.bounds[row].is_none();
            let test: Vec<usize> = test.iter().copied().filter(is_scored).collect();
            let draws = DRAWS / parts;
            let test = evenly(&test, draws).repeat((draws / test.len().max(1)).max(1));
            let drawn: Vec<[usize; 2]> = test.iter().map(|&row| [row, rng.random_range(0..rows.rows())]).collect();
            rises.extend((!test.is_empty()).then(|| rises_in_error(players, &fitted, (&rows, &data.y), &drawn)));
        }
        stage.step()?;
        Ok(rises)
    };
    let folds: Vec<Vec<Vec<f64>>> = splits.par_iter().enumerate().map(fold).collect::<Result<_, Error>>()?;
    let loss = |(player, input): (usize, &Input)| {
        let rises: Vec<f64> = folds.iter().flatten().map(|rises| rises[player]).collect();
        let error = deviation(&rises) / (rises.len() as f64 - 1.0).max(1.0).sqrt();
        Loss { input: input.clone(), rise: mean(&rises), error }
    };
    let mut losses: Vec<Loss> = players.inputs.iter().enumerate().map(loss).collect();
    losses.sort_by(|a, b| b.rise.total_cmp(&a.rise));
    let used = splits.iter().map(|split| split.test.len()).sum();
    let capped = (used < data.rows()).then_some(Capped { cap: Cap::ShuffledRows, used, of: data.rows() });
    Ok((losses, capped.into_iter().collect()))
}

/// For each player, when each of the `drawn` rows takes it from a donor.
fn rises_in_error(players: &Players, fitted: &Fitted, (rows, y): (&Matrix, &[f64]), drawn: &[[usize; 2]]) -> Vec<f64> {
    let width = 1 + players.columns.len();
    let misses = |drawn: &[[usize; 2]]| {
        let mut mixed = Matrix::from_rows(rows.cols(), drawn.iter().flat_map(|&[row, _]| vec![rows.row(row); width]));
        for (draw, &[_, donor]) in drawn.iter().enumerate() {
            for (player, columns) in players.columns.iter().enumerate() {
                columns.iter().for_each(|&column| mixed[(draw * width + 1 + player, column)] = rows[(donor, column)]);
            }
        }
        let predictions = players.predict(fitted, mixed).into_iter().enumerate();
        predictions.map(|(at, predicted)| predicted - y[drawn[at / width][0]]).collect::<Vec<f64>>()
    };
    let misses =
        Matrix::new(drawn.len(), width, drawn.par_chunks(ROWS_AT_ONCE.div_ceil(width)).flat_map(misses).collect());
    let usual = root_mean_square(misses.column(0));
    (1..misses.cols()).map(|shuffled| root_mean_square(misses.column(shuffled)) - usual).collect()
}
