//! The profiler's numbers, worded and ready to draw.

use jominy_base::Progress;
use jominy_base::statistics::range;
use jominy_campaign::profile::{Input, Options, Outcome, Response, WordChance};
use jominy_data::schema::Role;
use jominy_data::{Dataset, study_file};
use jominy_learn::{Prediction, Skill};
use jominy_model::Pipeline;
use jominy_model::pipeline::TargetModel;
use jominy_report::{Words, caps, figure, numbers};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Answer, Call, formula, results};
use crate::fault::Fault;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Request {
    row: Vec<Option<f64>>,
    moves: Vec<(usize, f64)>,
    locked: Vec<usize>,
    /// Replaces the row's composition.
    formula: Option<String>,
}

pub fn profile(call: &Call) -> Answer {
    let folder = call.folder()?;
    let words = &call.words;
    let study = folder.study()?;
    let (pipeline, model) = results::model(&call.app, &folder)?;
    let key = model + &study_file::to_toml(study.spec());
    let study = call.app.profiled.get(key, || Ok::<_, Fault>(study.answering_by(pipeline.clone())))?;
    let Request { row, moves, locked, formula } = call.json()?;
    let row = formula.map(|text| formula::row_with(&pipeline, &row, &text)).transpose()?.unwrap_or(row);
    let found = study.profile(&Options { row, moves, locked }, &Progress::new())?;
    let inputs: Vec<Value> = found.inputs.iter().map(|each| input(each, &pipeline, &found.row)).collect();
    let responses = || found.targets.iter().map(|response| (&pipeline.targets[response.target], response));
    let targets: Vec<Value> =
        responses().map(|pair| target(pair, words)).chain(found.word_chances.iter().map(word_chance)).collect();
    let measured = responses().filter_map(|(model, response)| limits(&model.name, response.limits));
    let computed = study.dataset()?.computed.iter().filter_map(|each| limits(&each.name, each.spec.limits().into()));
    let of_words = study.dataset()?.word_targets.iter().filter_map(|each| each.spec.limit_on_words(&each.name));
    let of_words = of_words.chain(pipeline.making.iter().filter_map(|model| model.spec.limit_on_words(&model.name)));
    let limits: Vec<String> = measured.chain(of_words).chain(computed).collect();
    let variables = pipeline.schema.variables.iter();
    Ok(json!({
        "row": found.row,
        "columns": variables.map(|variable| (&variable.header, variable.levels())).collect::<Vec<_>>(),
        "takes_formula": formula::is_offered(&pipeline),
        "inputs": inputs,
        "targets": targets,
        "chance": found.chance.map(numbers::percent),
        "specification": words.list(limits),
        "followers": followers(study.dataset()?, &found, words),
        "warnings": warnings(&pipeline, &found, words),
    }))
}

fn is_beyond(input: &Input, row: &[f64]) -> bool {
    let value = row[input.variable];
    let is_in_gap = input.gaps.iter().any(|&[from, to]| from + 1e-9 < value && value < to - 1e-9);
    is_in_gap || !(input.observed[0] - 1e-9..=input.observed[1] + 1e-9).contains(&value)
}

fn input(input: &Input, pipeline: &Pipeline, row: &[f64]) -> Value {
    let variable = &pipeline.schema.variables[input.variable];
    let mut entry = json!(input);
    entry["header"] = json!(variable.header);
    entry["levels"] = json!(variable.levels());
    entry["ends"] = json!(input.range.map(numbers::number));
    entry["value"] = json!(row[input.variable]);
    entry["beyond"] = json!(is_beyond(input, row));
    entry
}

/// The axis spans the measurements and the limits, so that it holds still while sliders move.
fn target((model, response): (&TargetModel, &Response), words: &Words) -> Value {
    let found = response.prediction;
    let [at_least, at_most] = response.limits;
    let (low, high) = range(model.measured.values.iter().copied().chain([at_least, at_most]).filter(|v| v.is_finite()));
    let ends = [low - 0.15 * (high - low), high + 0.2 * (high - low)];
    let point = |found: Prediction| json!({ "mean": found.mean, "low": found.low, "high": found.high });
    let curve = |curve: &Vec<Option<Prediction>>| curve.iter().map(|found| found.map(point)).collect::<Vec<_>>();
    json!({
        "header": model.header,
        "prediction": point(found),
        "text": numbers::rounded(found.mean, (found.high - found.low) / 2.0),
        "interval": words.fill("web.profiler.interval", json!({ "range": numbers::interval(found.low, found.high) })),
        "chance": response.chance.map(|chance| words.fill("web.profiler.own_chance", json!({ "chance": chance }))),
        "limits": [at_least, at_most],
        "range": ends,
        "ticks": figure::ticks(ends, 6),
        "curves": response.curves.iter().map(curve).collect::<Vec<_>>(),
    })
}

/// Drawn as a target that runs from 0 to 100%.
fn word_chance(WordChance { name, chance, curves }: &WordChance) -> Value {
    let point = |chance: f64| json!({ "mean": chance, "low": chance, "high": chance });
    let curve = |curve: &Vec<Option<f64>>| curve.iter().map(|chance| chance.map(point)).collect::<Vec<_>>();
    json!({
        "header": name,
        "prediction": point(*chance),
        "text": numbers::percent(*chance),
        "limits": [],
        "range": [0, 1],
        "ticks": ([0.0, 0.5, 1.0].map(|share| (share, format!("{}%", 100.0 * share)))),
        "curves": curves.iter().map(curve).collect::<Vec<_>>(),
    })
}

fn limits(name: &str, [low, high]: [f64; 2]) -> Option<String> {
    let from = numbers::number(low);
    let to = numbers::number(high);
    match (low.is_finite(), high.is_finite()) {
        (true, true) => Some(format!("{from} ≤ {name} ≤ {to}")),
        (true, false) => Some(format!("{name} ≥ {from}")),
        (false, true) => Some(format!("{name} ≤ {to}")),
        (false, false) => None,
    }
}

/// What follows from the sliders: the balance, derived inputs, labels and computed targets.
fn followers(dataset: &Dataset, Outcome { row, labels, .. }: &Outcome, words: &Words) -> Vec<Value> {
    let entry =
        |header: &str, value: f64, note| json!({ "header": header, "text": numbers::number(value), "note": note });
    let variables = dataset.schema.variables.iter().zip(row).filter_map(|(variable, &value)| match variable.role {
        Role::Balance => Some(entry(&variable.header, value, Some(words.get("web.profiler.balance")))),
        Role::Derived(_) => Some(entry(&variable.header, value, None)),
        Role::Free | Role::Condition => None,
    });
    let label = |&at: &usize| {
        let variable = &dataset.schema.variables[at];
        json!({ "header": variable.header, "text": variable.value(row[at]), "note": words.get("repertoire.label") })
    };
    variables
        .chain(labels.iter().map(label))
        .chain(dataset.computed.iter().map(|each| entry(&each.name, each.expr.eval(row), None)))
        .collect()
}

fn warnings(pipeline: &Pipeline, found: &Outcome, words: &Words) -> Vec<String> {
    let beyond = found.inputs.iter().filter(|input| is_beyond(input, &found.row));
    let names: Vec<&str> = beyond.map(|input| pipeline.schema.variables[input.variable].name.as_str()).collect();
    let outside = match names.is_empty() {
        false => Some(words.fill("web.profiler.beyond", json!({ "names": names }))),
        true => found.targets.iter().any(|target| target.prediction.outside).then(|| words.get("web.profiler.far")),
    };
    let broken = found.broken.iter().map(|text| words.fill("web.profiler.broken", json!({ "text": text })));
    let models = found.targets.iter().map(|response| &pipeline.targets[response.target]);
    // A new recipe is made in a known lab, so skill within groups is enough.
    let skill = |model: &TargetModel| model.predictor.in_known_groups().skill();
    let unskilled = models.filter(|model| skill(model) == Skill::None);
    let unskilled: Vec<&str> = unskilled.map(|model| &*model.name).collect();
    (!unskilled.is_empty())
        .then(|| words.fill("web.profiler.no_skill", json!({ "names": unskilled })))
        .into_iter()
        .chain(outside)
        .chain((!found.has_route).then(|| words.get("repertoire.no_route")))
        .chain(broken)
        .chain(found.capped.map(|capped| caps::said([&capped], words)))
        .collect()
}
