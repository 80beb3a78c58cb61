//! A model as a formula, and its fit to the rows that it was trained on.

use jominy_model::fit::Accuracy;
use serde_json::json;

use crate::figure::{Layer, Xy};
use crate::numbers::{amount, fixed, label, significant};
use crate::{Figure, Section, Table, Words};

/// A formula with more terms than this is only tabled.
const MOST_ON_A_LINE: usize = 12;

pub(super) fn add(section: Section, accuracy: &Accuracy, words: &Words) -> Section {
    let Some(equation) = &accuracy.equation else { return section };
    let unit = accuracy.unit.as_deref();
    let rival = accuracy.default_rmse.map(|default| {
        words.fill(
            "equation.rival",
            json!({ "own": amount(accuracy.metrics.rmse, unit), "default": amount(default, unit) }),
        )
    });
    let name = |term: &str| if term.is_empty() { words.get("analyze.surface.constant") } else { term.to_owned() };
    let rows = equation.terms.iter().map(|term| [name(&term.term), significant(term.coefficient, 7)]);
    let headers =
        [words.fill("equation.term", json!({ "response": equation.response })), words.get("equation.coefficient")];
    let has_levels = equation.terms.iter().any(|term| term.term.contains(" = "));
    let units = words.fill("equation.units", json!({ "headers": equation.headers }));
    section
        .heading(words.get("equation.heading"))
        .paragraph(if equation.terms.len() <= MOST_ON_A_LINE { &equation.text } else { "" })
        .paragraph(rival.unwrap_or_default())
        .table(Table::new(headers).rows(rows))
        .note(words.sentences([units].into_iter().chain(has_levels.then(|| words.get("equation.levels")))))
}

pub(super) fn training_parity(accuracy: &Accuracy, words: &Words) -> Figure {
    let training = &accuracy.training;
    let axis = |key| words.fill(key, json!({ "target": label(&accuracy.name, accuracy.unit.as_deref()) }));
    let chart = Xy::new(axis("fit.figure.measured"), axis("training.axis"))
        .layer(Layer::diagonal())
        .layer(Layer::points(&training.measured, &training.fitted));
    let fields = json!({ "training": fixed(training.metrics.r2, 3), "unseen": fixed(accuracy.metrics.r2, 3) });
    Figure::new(format!("training-fit-{}", accuracy.name), words.get("training.title"), chart)
        .caption(words.fill("training.caption", fields))
}
