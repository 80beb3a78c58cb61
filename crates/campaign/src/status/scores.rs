//! Each round's saved model against the measurements that came after it, at the inputs as they were made.

use jominy_base::statistics::{mean, root_mean_square};
use jominy_data::dataset::is_same_name;
use jominy_learn::Metrics;
use serde::Serialize;

use crate::Error;
use crate::best::Standings;
use crate::ledger::{self, Forecast, History, Ledger};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    pub id: String,
    pub round: u32,
    pub measured: f64,
    pub predicted: Forecast,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Score {
    pub round: u32,
    pub count: usize,
    pub rmse: f64,
    /// The mean of predicted less measured.
    pub bias: f64,
    /// How many measurements fell inside their 90% interval.
    pub inside: usize,
    pub metrics: Metrics,
}

/// Adds a round's points to each target's. A result that is only a bound is left out.
pub(super) fn add_points(
    points: &mut [Vec<Point>],
    standings: &Standings,
    ledger: &Ledger,
    history: &History,
    round: u32,
) -> Result<(), Error> {
    let dataset = standings.dataset;
    let rows: Vec<usize> = (0..dataset.rows.rows()).filter(|&row| standings.round_of(row) == round).collect();
    if rows.is_empty() {
        return Ok(());
    }
    let Some(model) = ledger.model(round)? else { return Ok(()) };
    let mut made = ledger::inputs_of(&dataset.schema.sheet(&dataset.rows.select_rows(&rows)));
    // The round's model may use an input that the study has dropped since.
    for (made, experiment) in made.iter_mut().zip(rows.iter().filter_map(|&row| standings.experiments[row])) {
        let dropped =
            experiment.inputs().iter().filter(|(header, _)| !made.keys().any(|known| is_same_name(known, header)));
        let dropped: Vec<_> = dropped.map(|(header, cell)| (header.clone(), cell.clone())).collect();
        made.extend(dropped);
        // It also knows a renamed column by its old header.
        for old in model.schema.variables.iter().map(|variable| &variable.header) {
            if let Some(cell) = made.shift_remove(&history.renamed(round, old)) {
                made.insert(old.clone(), cell);
            }
        }
    }
    let made = ledger::lab_rows(&model.schema, &made.iter().collect::<Vec<_>>())?;
    let predictions = model.predict_under(&made.schema, &made.values);
    for (target, points) in dataset.targets.iter().zip(points) {
        let mut headers = model.targets.iter().map(|known| history.renamed(round, &known.header));
        let Some(at) = headers.position(|known| is_same_name(&known, &target.header)) else {
            continue;
        };
        let exact = rows.iter().zip(&predictions[at]).filter(|&(&row, _)| target.observations[row].value().is_some());
        points.extend(exact.map(|(&row, &prediction)| Point {
            id: dataset.origins[row].id.clone().unwrap_or_default(),
            round,
            measured: target.observations[row].number(),
            predicted: prediction.into(),
        }));
    }
    Ok(())
}

pub(super) fn by_round(points: &[Point]) -> Vec<Score> {
    let score = |points: &[Point]| {
        let errors: Vec<f64> = points.iter().map(|point| point.predicted.mean - point.measured).collect();
        let is_inside = |point: &&Point| (point.predicted.low..=point.predicted.high).contains(&point.measured);
        let (measured, predicted): (Vec<f64>, Vec<f64>) =
            points.iter().map(|point| (point.measured, point.predicted.mean)).unzip();
        Score {
            metrics: Metrics::new(&measured, &predicted),
            round: points[0].round,
            count: points.len(),
            rmse: root_mean_square(errors.iter().copied()),
            bias: mean(&errors),
            inside: points.iter().filter(is_inside).count(),
        }
    };
    points.chunk_by(|one, other| one.round == other.round).map(score).collect()
}
