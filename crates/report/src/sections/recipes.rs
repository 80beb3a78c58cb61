//! What the recipes of `optimize` and the confirmation runs of `window` have in common.

use jominy_study::demands::{Demand, Recipe, Recipes};
use jominy_study::learn::{Prediction, Skill};
use jominy_table::{Sheet, Value};
use serde_json::json;

use super::experiments::{Inputs, with_blank_results, with_ids};
use crate::numbers::{interval, number, percent, rounded, with_unit};
use crate::{Section, Table, Words};

pub(super) fn ids(found: &Recipes) -> Vec<String> {
    (1..=found.recipes.len()).map(|id| id.to_string()).collect()
}

/// The inputs, then the predictions. `remarks` gives each recipe's last cell, unless it is empty.
pub(super) fn tables(section: Section, found: &Recipes, remarks: &[String], words: &Words) -> Section {
    let Some(first) = found.recipes.first() else { return section };
    let (inputs, ids) = (Inputs::new(&found.inputs), ids(found));
    let targets = first.predictions.keys().flat_map(|target| [target.clone(), words.get("predict.interval")]);
    let headers = ["id".to_owned()].into_iter().chain(targets).chain(first.computed.keys().cloned());
    let headers =
        headers.chain(first.chance.map(|_| words.get("suggest.chance"))).chain(remarks.first().map(|_| String::new()));
    let row = |(at, recipe): (usize, &Recipe)| {
        let mut cells = vec![ids[at].clone() + if recipe.outside { " *" } else { "" }];
        cells.extend(
            recipe
                .predictions
                .values()
                .flat_map(|found| [rounded(found.mean, found.sd), interval(found.low, found.high)]),
        );
        cells.extend(recipe.computed.values().map(|&value| number(value)).chain(recipe.chance.map(percent)));
        cells.into_iter().chain(remarks.get(at).cloned())
    };
    let outside = found.recipes.iter().filter(|recipe| recipe.outside).count();
    section
        .table(inputs.table(ids.iter()))
        .paragraph(inputs.common(words))
        .table(Table::new(headers).rows(found.recipes.iter().enumerate().map(row)))
        .note(if outside > 0 { words.fill("suggest.outside_note", json!({ "rows": outside })) } else { String::new() })
}

/// With blank columns for the results, so that it can be filled in and added to the table.
pub(super) fn sheet(found: &Recipes) -> Sheet {
    let Some(first) = found.recipes.first() else { return Sheet::new() };
    let mut sheet = with_blank_results(with_ids(&found.inputs, ids(found).iter(), false), first.predictions.keys());
    let as_shown = |text: String| Value::from(text.parse::<f64>().ok());
    for target in first.predictions.keys() {
        let mut push = |suffix: &str, part: fn(&Prediction) -> f64| {
            let predicted = found.recipes.iter().map(|recipe| &recipe.predictions[target]);
            sheet.push_column(
                format!("{target}_{suffix}"),
                predicted.map(|found| as_shown(rounded(part(found), found.sd))),
            );
        };
        push("pred", |found| found.mean);
        push("sd", |found| found.sd);
        push("low", |found| found.low);
        push("high", |found| found.high);
    }
    for name in first.computed.keys() {
        sheet.push_column(name, found.recipes.iter().map(|recipe| as_shown(format!("{:.9e}", recipe.computed[name]))));
    }
    if first.chance.is_some() {
        sheet.push_column(
            "chance",
            found.recipes.iter().map(|recipe| recipe.chance.map(|chance| (chance * 1e3).round() / 1e3)),
        );
    }
    sheet.push_column("outside", found.recipes.iter().map(|recipe| f64::from(recipe.outside)));
    sheet
}

/// `hardness ≥ 95 HV`, for each modelled target that has limits.
pub(super) fn requirements(targets: &[Demand]) -> Vec<String> {
    let limits = |demand: &Demand| {
        let (name, (low, high)) = (&demand.name, demand.spec.limits());
        let shown = |value: f64| with_unit(number(value), demand.unit.as_deref());
        match (low.is_finite(), high.is_finite()) {
            (true, true) => Some(format!("{} ≤ {name} ≤ {}", number(low), shown(high))),
            (true, false) => Some(format!("{name} ≥ {}", shown(low))),
            (false, true) => Some(format!("{name} ≤ {}", shown(high))),
            (false, false) => None,
        }
    };
    targets.iter().filter(|demand| demand.skill.is_some()).filter_map(limits).collect()
}

/// A warning, where something is asked of a target whose model shows no skill.
pub(super) fn without_skill(targets: &[Demand], words: &Words) -> Option<String> {
    let blind = targets.iter().filter(|demand| demand.skill == Some(Skill::None) && !demand.spec.wants().is_empty());
    let names: Vec<&String> = blind.map(|demand| &demand.name).collect();
    (!names.is_empty()).then(|| words.fill("optimize.no_skill", json!({ "targets": names })))
}
