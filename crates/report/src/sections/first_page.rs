//! What opens a report: the one recipe to make next, with its prediction, the goal and the conditions.

use jominy_campaign::demands::Demand;
use jominy_campaign::suggest::{First, Outcome as Batch};
use jominy_data::dataset::Held;
use jominy_data::spec::{Goal, TargetSpec};
use jominy_model::Pipeline;
use jominy_table::Value;
use serde_json::json;

use super::experiments::cell;
use super::recipes::{best_measured, limits};
use super::{precedent, word_targets};
use crate::numbers::{interval, number, percent, rounded, with_unit};
use crate::{Fact, Section, Table, Tone, Words};

/// More settings than this do not fit across a page.
const MOST_ABREAST: usize = 9;

/// One sentence that names the first experiment and says why, or says that none can be named.
fn choice(batch: &Batch, words: &Words) -> (Tone, String) {
    let count = batch.experiments.len();
    match batch.first() {
        Some(First { place, why }) => {
            let experiment = &batch.experiments[place];
            let fields = json!({ "id": experiment.id, "count": count, "why": why, "chance": experiment.recipe.chance });
            (Tone::Neutral, words.fill("first.make", fields))
        }
        None if batch.targets.iter().all(|demand| !demand.spec.asks_anything()) => {
            (Tone::Neutral, words.fill("first.no_goal", json!({ "count": count })))
        }
        None => (Tone::Caution, words.fill("first.no_skill", json!({ "count": count }))),
    }
}

/// The same with its predictions, for a batch's own section.
pub(super) fn verdict(batch: &Batch, words: &Words) -> (Tone, String) {
    let (tone, choice) = choice(batch, words);
    let predicted = |demand: &Demand| {
        let Some(First { place, .. }) = batch.first() else {
            return Some(
                words.fill("first.best_so_far", json!({ "target": demand.name, "best": best_measured(demand)? })),
            );
        };
        let found = batch.experiments[place].recipe.predictions.get(&demand.target)?;
        let fields = json!({
            "target": demand.name,
            "predicted": with_unit(rounded(found.mean, found.sd), demand.unit.as_deref()),
            "range": interval(found.low, found.high),
            "best": best_measured(demand),
        });
        Some(words.fill("suggest.best", fields))
    };
    (tone, words.sentences([choice].into_iter().chain(batch.targets.iter().filter_map(predicted))))
}

pub(super) fn recipe(section: Section, batch: &Batch, pipeline: &Pipeline, words: &Words) -> Section {
    let (tone, verdict) = choice(batch, words);
    let section = section.verdict(tone, verdict);
    let Some(First { place, .. }) = batch.first() else { return section };
    let recipe = &batch.experiments[place].recipe;
    let variables = &pipeline.schema.variables;
    let is_held = |header: &str| pipeline.conditions.iter().any(|(at, _)| variables[*at].header == header);
    let is_absent = |header: &str, value: &Value| {
        *value == Value::Number(0.0) && variables.iter().any(|own| own.header == header && own.element.is_some())
    };
    let settings = recipe.inputs.iter().filter(|(header, value)| !is_held(header) && !is_absent(header, value));
    let settings: Vec<(&String, &Value)> = settings.collect();
    let rows = settings.len().div_ceil(MOST_ABREAST).max(1);
    let table = |part: &[(&String, &Value)]| {
        Table::new(part.iter().map(|(header, _)| *header))
            .row(part.iter().map(|(_, value)| cell((*value).clone())))
            .mark(0)
    };
    let predicted = |demand: &Demand| {
        let found = recipe.predictions.get(&demand.target)?;
        let note = json!({ "range": interval(found.low, found.high), "best": best_measured(demand) });
        let label = words.fill("first.predicted", json!({ "target": demand.name }));
        let value = with_unit(rounded(found.mean, found.sd), demand.unit.as_deref());
        Some(Fact::new(label, value).note(words.fill("first.predicted_note", note)))
    };
    let of_words = recipe.words.iter().map(|(header, found)| Fact::new(header, word_targets::cell(found)));
    let computed = recipe.computed.iter().map(|(name, &value)| Fact::new(name, number(value)));
    let chance = recipe.chance.map(|chance| Fact::new(words.get("suggest.chance"), percent(chance)));
    let why = recipe.precedent.as_ref().and_then(|found| precedent::reason(found, false, words));
    let why = why.map(|why| words.fill("first.precedent", json!({ "why": why })));
    let outside = recipe.outside.then(|| words.get("first.outside"));
    settings
        .chunks(settings.len().div_ceil(rows).max(1))
        .map(table)
        .fold(section, Section::table)
        .facts(batch.targets.iter().filter_map(predicted).chain(of_words).chain(computed).chain(chance))
        .paragraph(words.sentences(why.into_iter().chain(outside)))
}

/// What was asked for, and under which conditions.
pub(super) fn brief(pipeline: &Pipeline, words: &Words) -> String {
    let wishes = |name: &str, unit: Option<&str>, spec: &TargetSpec| {
        let fields = json!({ "target": name, "aim": spec.aim.map(|aim| with_unit(number(aim), unit)) });
        let goal = match spec.goal {
            Some(Goal::Maximize) => Some(words.fill("first.maximize", fields)),
            Some(Goal::Minimize) => Some(words.fill("first.minimize", fields)),
            None => spec.aim.map(|_| words.fill("first.aim", fields)),
        };
        goal.into_iter().chain(limits(name, unit, spec))
    };
    let modelled =
        pipeline.targets.iter().flat_map(|target| wishes(&target.name, target.unit.as_deref(), &target.spec));
    let of_words = pipeline.word_targets.iter().flat_map(|model| wishes(&model.name, None, &model.spec));
    let computed = pipeline.computed.iter().flat_map(|computed| wishes(&computed.name, None, &computed.spec));
    let held = pipeline.conditions.iter().map(|&(at, held)| {
        let variable = &pipeline.schema.variables[at];
        match held {
            Held::Over(low, high) => format!("{} = {} – {}", variable.header, number(low), number(high)),
            _ => {
                let settings: Vec<String> =
                    held.settings().into_iter().map(|value| cell(variable.value(value))).collect();
                format!("{} = {}", variable.header, settings.join(" / "))
            }
        }
    });
    let fields = json!({ "goals": modelled.chain(of_words).chain(computed).collect::<Vec<_>>().join(&words.get("first.semicolon")), "held": held.collect::<Vec<_>>() });
    words.fill("first.brief", fields).trim().to_owned()
}
