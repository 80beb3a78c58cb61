//! Which settings did a search choose, and what is its score worth?

use jominy_learn::search::Axis as Range;
use jominy_learn::{Kind, Settings, Skill, Value};
use jominy_model::tune::{Nested, Outcome, Tuned};
use jominy_study::Notice;
use jominy_table::Sheet;
use serde_json::json;

use super::fit::scheme;
use crate::figure::{Axis, Colour, Layer, Xy};
use crate::numbers::{self, fixed, label, number};
use crate::{Describe, Fact, Figure, Section, Table, Tone, Words, caps};

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        self.targets.iter().map(|tuned| section(self.model, tuned, words)).collect()
    }

    /// Every setting that was tried.
    fn sheet(&self, _: &Words) -> Option<Sheet> {
        let trials = || self.targets.iter().flat_map(|tuned| tuned.trials.iter().map(move |trial| (tuned, trial)));
        let mut sheet = Sheet::new();
        sheet.push_column("target", trials().map(|(tuned, _)| tuned.target.clone()));
        sheet.push_column("iteration", trials().map(|(_, trial)| (trial.generation + 1) as f64));
        for name in self.best.0.keys() {
            let cell = |settings: &Settings| match settings.word(name) {
                Some(word) => jominy_table::Value::from(word.to_owned()),
                None => settings.real(name).unwrap_or(f64::NAN).into(),
            };
            sheet.push_column(name, trials().map(|(_, trial)| cell(&trial.settings)));
        }
        sheet.push_column("search_rmse", trials().map(|(_, trial)| trial.score.unwrap_or(f64::NAN)));
        Some(sheet)
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.iter().cloned().map(Notice::from).collect()
    }
}

fn section(model: Kind, tuned: &Tuned, words: &Words) -> Section {
    let unit = tuned.unit.as_deref();
    let searched = |name: &String| match tuned.axes.iter().find(|(axis, _)| axis == name).map(|(_, range)| range) {
        None => words.get("tune.fixed"),
        Some(Range::Real { low, high, .. }) => format!("{} – {}", number(*low), number(*high)),
        Some(Range::Integer { low, high }) => format!("{low} – {high}"),
        Some(Range::Among(values)) => values.iter().map(Value::to_string).collect::<Vec<_>>().join(", "),
    };
    let rows = tuned.best.0.iter().map(|(name, value)| [name.clone(), value.to_string(), searched(name)]);
    let headers = ["setting", "best", "searched"].map(|key| words.get(&format!("tune.column.{key}")));
    let flags: String = tuned.best.0.iter().map(|(name, value)| format!(" --set {name}={value}")).collect();
    let edge = (!tuned.at_edge.is_empty()).then(|| words.fill("tune.at_edge", json!({ "names": tuned.at_edge })));
    let method = json!({
        "optimizer": tuned.optimizer,
        "evaluations": tuned.evaluations,
        "rows": tuned.scored_rows,
        "scheme": scheme(tuned.cv, words),
        "failures": (tuned.failures > 0).then_some(tuned.failures),
    });
    let section = Section::new(words.fill("tune.title", json!({ "model": model, "target": tuned.name })));
    scores(section, Some(tuned.search_rmse), tuned.nested.as_ref(), unit, words)
        .table(Table::new(headers).rows(rows))
        .paragraph(words.fill("tune.use", json!({ "flags": format!("--model {}{flags}", model.name()) })))
        .paragraph(edge.unwrap_or_default())
        .figure(convergence(tuned, words))
        .note(words.sentences([words.fill("tune.method", method), nested_method(tuned.nested.as_ref(), words)]))
        .note(caps::said(&tuned.caps, words))
}

/// A search's own score and the nested one, each named for what it is.
pub(super) fn scores(
    section: Section,
    own: Option<f64>,
    nested: Option<&Nested>,
    unit: Option<&str>,
    words: &Words,
) -> Section {
    let amount = |value| numbers::amount(value, unit);
    let fact = |key: &str, value| {
        Fact::new(words.get(&format!("tune.fact.{key}")), value).note(words.get(&format!("tune.fact.{key}_note")))
    };
    let own_fact = own.map(|own| fact("own", amount(own)));
    let Some(nested) = nested else {
        let key = if own.is_some() { "tune.verdict.own" } else { "tune.verdict.unscored" };
        return section.verdict(Tone::Neutral, words.fill(key, json!({ "own": own.map(amount) }))).facts(own_fact);
    };
    let (tone, key) = match nested.skill {
        Skill::None => (Tone::Bad, "tune.verdict.none"),
        Skill::Weak => (Tone::Caution, "tune.verdict.nested"),
        Skill::Fair | Skill::Good => (Tone::Good, "tune.verdict.nested"),
    };
    let error = amount(nested.metrics.rmse);
    let fields = json!({ "error": error, "baseline": amount(nested.baseline.rmse), "own": own.map(amount) });
    let facts = [fact("nested", error), fact("r2", fixed(nested.metrics.r2, 2))];
    section.verdict(tone, words.fill(key, fields)).facts(facts.into_iter().chain(own_fact))
}

pub(super) fn nested_method(nested: Option<&Nested>, words: &Words) -> String {
    let method = |nested: &Nested| words.fill("tune.nested_method", json!({ "scheme": scheme(nested.cv, words) }));
    nested.map(method).unwrap_or_default()
}

pub(super) fn nested_line(nested: Option<&Nested>, words: &Words) -> Option<Layer> {
    nested
        .map(|nested| Layer::horizontal(nested.metrics.rmse).label(words.get("tune.fact.nested")).colour(Colour::Alert))
}

fn convergence(tuned: &Tuned, words: &Words) -> Figure {
    let iterations = || (1..=tuned.history.len()).map(|iteration| iteration as f64);
    let draw = |key: &str, values: Vec<f64>| {
        let layer =
            if values.len() > 1 { Layer::line(iterations(), values) } else { Layer::points(iterations(), values) };
        layer.label(words.get(key))
    };
    let chart = Xy::new(words.get("tune.figure.iteration"), Axis::new(label("RMSE", tuned.unit.as_deref())))
        .layer(draw("tune.figure.best", tuned.history.iter().map(|generation| generation.best).collect()))
        .layer(draw("tune.figure.median", tuned.history.iter().map(|generation| generation.median).collect()))
        .layers(nested_line(tuned.nested.as_ref(), words));
    Figure::new(format!("convergence-{}", tuned.name), words.get("tune.figure.title"), chart)
        .caption(words.get("tune.figure.caption"))
}
