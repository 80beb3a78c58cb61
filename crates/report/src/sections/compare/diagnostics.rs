//! A look inside the forests and boosting: error by their main settings, and the inputs that they lean on.

use jominy_learn::diagnostics::{Diagnosis, Errors};
use jominy_model::compare::{InputImportance, Score};
use serde_json::json;

use super::View;
use crate::figure::{Axis, Bars, Layer, Xy};
use crate::numbers::{fixed, percent, significant};
use crate::{Figure, Section, Table};

const MOST_INPUTS_SHOWN: usize = 15;

/// Adds a folded part for each model that was diagnosed.
pub(super) fn add(section: Section, view: &View) -> Section {
    let details =
        view.models().into_iter().filter_map(|score| Some(detail(view, score, score.extras.diagnosis.as_ref()?)));
    let details: Vec<Section> = details.collect();
    let pointer = if details.is_empty() { String::new() } else { view.word("inside.pointer") };
    details.into_iter().fold(section, Section::detail).note(pointer)
}

fn detail(view: &View, score: &Score, diagnosis: &Diagnosis) -> Section {
    let own = |figure: Figure| Figure { name: format!("{}-{}", score.model, figure.name), ..figure };
    let curve = |key: &str, points: &[Errors]| {
        let lines = view.both_sides(
            points.iter().map(|e| e.at as f64).collect(),
            points.iter().map(|e| (e.training, e.validation)),
        );
        let chart = Xy::new(view.word(&format!("{key}.axis")), view.rmse_label()).layers(lines);
        own(view.figure(key, (points.len() > 1).then(|| (String::new(), chart))))
    };
    let section = Section::new(view.words.fill("compare.inside.title", json!({ "model": score.model })));
    let section = match diagnosis {
        Diagnosis::Forest { out_of_bag, by_mtry } => {
            let line = Layer::line((1..=out_of_bag.len()).map(|trees| trees as f64), out_of_bag);
            let chart = Xy::new(Axis::new(view.word("out_of_bag.axis")).log(), view.rmse_label()).layer(line);
            let by_trees = view.figure("out_of_bag", (out_of_bag.len() > 1).then(|| (String::new(), chart)));
            section.figure(own(by_trees)).figure(curve("mtry", by_mtry))
        }
        Diagnosis::Boost { by_round } => section.figure(curve("rounds", by_round)),
    };
    let inputs = &score.extras.importance[..score.extras.importance.len().min(MOST_INPUTS_SHOWN)];
    section.figure(own(importance(view, inputs))).table(importance_table(view, inputs)).note(view.word("inside.note"))
}

fn importance(view: &View, inputs: &[InputImportance]) -> Figure {
    let bars = |axis: Axis, values: Vec<f64>| {
        (!values.is_empty())
            .then(|| (String::new(), Bars::new(axis, inputs.iter().map(|input| &input.input)).series("", values)))
    };
    let gains = inputs.iter().map(|input| input.importance.gain).collect();
    let z_scores = inputs.iter().filter_map(|input| Some(input.importance.permutation?.z_score)).collect();
    let panels = [
        bars(Axis::new(view.word("importance.gain")).percent(), gains),
        bars(view.word("importance.z_score").into(), z_scores),
    ];
    view.figure("importance", panels.into_iter().flatten())
}

fn importance_table(view: &View, inputs: &[InputImportance]) -> Table {
    let shuffled = inputs.iter().any(|input| input.importance.permutation.is_some());
    let headers = ["input", "gain", "rise", "z_score"].map(|key| view.word(&format!("importance.{key}")));
    let row = |InputImportance { input, importance }: &InputImportance| {
        let shuffled = importance.permutation.map(|found| [significant(found.rise, 3), fixed(found.z_score, 1)]);
        [input.clone(), percent(importance.gain)].into_iter().chain(shuffled.into_iter().flatten())
    };
    Table::new(&headers[..if shuffled { 4 } else { 2 }]).rows(inputs.iter().map(row))
}
