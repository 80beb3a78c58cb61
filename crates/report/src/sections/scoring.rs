//! How a model's predictions of a table fared against that table's own measurements.

use jominy_model::predict::Predicted;
use jominy_model::scoring::Score;
use serde_json::json;

use super::fit::metric_cells;
use super::predict::cells;
use crate::figure::{Layer, Xy};
use crate::numbers::{amount, fixed, label, number, percent, rounded};
use crate::{Figure, Section, Table, Tone, Words};

/// With more rows than this, the table is folded away and the figure has no bars.
const FEW: usize = 40;
/// An error this many times the expected one is worth a warning.
const MUCH_WORSE: f64 = 1.5;

pub(super) fn section(target: &Predicted, score: &Score, sheet_rows: &[u32], words: &Words) -> Section {
    let unit = target.unit.as_deref();
    let fields = json!({
        "target": target.name,
        "rows": score.rows,
        "error": amount(score.metrics.rmse, unit),
        "expected": amount(score.expected_rmse, unit),
        "coverage": score.coverage,
        "bare": (score.without_inputs > 0).then_some(score.without_inputs),
        "trained_on": (score.trained_on > 0).then_some(score.trained_on),
    });
    let is_sound = score.trained_on == 0 && score.metrics.rmse <= MUCH_WORSE * score.expected_rmse;
    let metrics = metric_cells(&score.metrics).map(|(name, cell)| [words.get(&format!("metric.{name}")), cell]);
    let metrics = Table::new([words.get("scoring.metric"), target.target.clone()])
        .rows(metrics)
        .row([words.get("scoring.coverage"), percent(score.coverage)]);
    let section = Section::new(words.fill("scoring.title", json!({ "target": target.name })))
        .verdict(if is_sound { Tone::Neutral } else { Tone::Caution }, words.fill("scoring.verdict", fields))
        .table(metrics)
        .figure(parity(target, score, words));
    let by_row = row_by_row(target, score, sheet_rows, words);
    if score.rows <= FEW {
        section.table(by_row)
    } else {
        section.detail(Section::new(words.get("scoring.by_row")).table(by_row))
    }
}

fn row_by_row(target: &Predicted, score: &Score, sheet_rows: &[u32], words: &Words) -> Table {
    let headers = [
        "predict.row",
        "scoring.measured",
        "scoring.predicted",
        "predict.interval",
        "scoring.error",
        "scoring.percent",
    ];
    let row = |row: usize| {
        let found = &target.predictions[row];
        let errors = [rounded(score.errors[row], found.sd), fixed(score.percent_errors[row], 1)];
        [sheet_rows[row].to_string(), number(score.measured[row])].into_iter().chain(cells(found)).chain(errors)
    };
    let scored = (0..score.measured.len()).filter(|&row| !score.measured[row].is_nan());
    Table::new(headers.map(|key| words.get(key))).rows(scored.map(row))
}

fn parity(target: &Predicted, score: &Score, words: &Words) -> Figure {
    let axis = |key| words.fill(key, json!({ "target": label(&target.name, target.unit.as_deref()) }));
    let found = || target.predictions.iter().zip(&score.measured).filter(|(_, measured)| !measured.is_nan());
    let mut points = Layer::points(found().map(|(_, measured)| measured), found().map(|(found, _)| found.mean));
    if score.rows <= FEW {
        points = points.error_bars(found().map(|(found, _)| found.low), found().map(|(found, _)| found.high));
    }
    let chart = Xy::new(axis("fit.figure.measured"), axis("scoring.axis")).layer(Layer::diagonal()).layer(points);
    Figure::new(format!("scored-{}", target.name), words.get("scoring.figure"), chart)
        .caption(words.get("scoring.caption"))
}
