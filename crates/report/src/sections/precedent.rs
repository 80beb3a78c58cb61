//! What stands behind each proposal: the nearest measured rows, what it changes, and whose word it rests on.

use indexmap::IndexMap;
use jominy_campaign::demands::Recipe;
use jominy_campaign::precedent::{Difference, Measurement, Neighbour, Precedent, Support};
use serde_json::json;

use super::experiments::cell;
use super::recipes::measurement;
use crate::numbers::number;
use crate::{Section, Table, Words};

const MOST_DIFFERENCES: usize = 3;

/// Adds a table of the recipes that have a precedent, and the cautions on them.
pub(super) fn table(section: Section, ids: &[String], recipes: &[&Recipe], words: &Words) -> Section {
    let traced: Vec<(&String, &Precedent)> =
        ids.iter().zip(recipes).filter_map(|(id, recipe)| Some((id, recipe.precedent.as_ref()?))).collect();
    let Some(first) = recipes.first().filter(|_| !traced.is_empty()) else { return section };
    let targets: Vec<&String> = first.predictions.keys().collect();
    let row = |&(id, precedent): &(&String, &Precedent)| {
        let nearest: Vec<String> = precedent.nearest.iter().map(|each| neighbour(each, &targets)).collect();
        [id.clone(), nearest.join(", "), differences(precedent, words)]
    };
    let headers = ["id".to_owned(), words.get("precedent.nearest"), words.get("precedent.differs")];
    let mut cautions: IndexMap<String, Vec<&String>> = IndexMap::new();
    for (id, precedent) in &traced {
        precedent.rests_on.iter().for_each(|found| cautions.entry(support(found, words)).or_default().push(id));
    }
    let caution = |(support, ids)| words.fill("precedent.rests", json!({ "ids": ids, "support": support }));
    section.table(Table::new(headers).rows(traced.iter().map(row))).list(cautions.into_iter().map(caution))
}

/// The change that gains most or, for a recipe that is there to explore or where none gains, the largest.
pub(super) fn reason(precedent: &Precedent, explores: bool, words: &Words) -> Option<String> {
    match precedent.lever.as_ref().filter(|_| !explores) {
        Some(lever) => {
            let effect = format!("{}{}", if lever.effect > 0.0 { "+" } else { "" }, number(lever.effect));
            Some(words.fill("precedent.lever", json!({ "change": change(&lever.change), "effect": effect })))
        }
        None => {
            let first = precedent.differences.first()?;
            let key = if first.is_condition { "precedent.retests" } else { "precedent.tries" };
            Some(words.fill(key, json!({ "change": change(first) })))
        }
    }
}

/// All of it in one cell, for a sheet.
pub(super) fn in_full(recipe: &Recipe, words: &Words) -> Option<String> {
    let precedent = recipe.precedent.as_ref()?;
    let fields = json!({
        "nearest": neighbour(precedent.nearest.first()?, &recipe.predictions.keys().collect::<Vec<_>>()),
        "differences": differences(precedent, words),
        "support": precedent.rests_on.as_ref().map(|found| support(found, words)),
    });
    Some(words.fill("precedent.in_full", fields))
}

/// `#17 (1250)`: a row with its results.
fn neighbour(neighbour: &Neighbour, targets: &[&String]) -> String {
    let name = neighbour.row.map(|row| format!("#{row}")).or(neighbour.id.clone()).unwrap_or_default();
    let shown = |found: &Measurement| measurement(found.value, found.bound);
    let results: Vec<String> = targets
        .iter()
        .map(|&target| neighbour.results.get(target).map_or("–".into(), shown))
        .chain(neighbour.words.iter().cloned())
        .collect();
    format!("{name} ({})", results.join("; "))
}

fn differences(precedent: &Precedent, words: &Words) -> String {
    let changes: Vec<String> = precedent.differences.iter().take(MOST_DIFFERENCES).map(change).collect();
    let more = precedent.differences.len().checked_sub(MOST_DIFFERENCES).filter(|&more| more > 0);
    words.fill("precedent.differences", json!({ "changes": changes.join(", "), "more": more }))
}

fn change(Difference { input, from, to, .. }: &Difference) -> String {
    format!("{input} {} → {}", cell(from.clone()), cell(to.clone()))
}

fn support(support: &Support, words: &Words) -> String {
    let key = match support {
        Support { source: Some(_), .. } => "precedent.one_source",
        Support { rows, .. } if rows.is_empty() => "precedent.few_recorded",
        _ => "precedent.few_rows",
    };
    let rows = words.fill(key, json!({ "source": support.source, "count": support.rows.len(), "rows": support.rows }));
    words.fill("precedent.support", json!({ "rows": rows, "addition": support.addition }))
}
