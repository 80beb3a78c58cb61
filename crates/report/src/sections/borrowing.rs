//! What other tables and other properties were worth to a target.

use jominy_model::fit::Accuracy;
use jominy_model::loans::Lesson;
use jominy_model::predict::Predicted;
use serde_json::json;

use crate::numbers::amount;
use crate::{Section, Table, Words};

/// A smaller change in the error is within what a few rows' luck makes.
const LEAST_CHANGE: f64 = 0.03;

/// A sentence for each.
pub(super) fn verdicts(accuracy: &Accuracy, words: &Words) -> Vec<String> {
    let verdict = |Lesson { name, is_table, ratio, .. }: &Lesson| {
        let name = if *is_table { name.clone() } else { words.fill("borrowing.property", json!({ "name": name })) };
        let key = match ratio - 1.0 {
            change if change <= -LEAST_CHANGE => "borrowing.helped",
            change if change >= LEAST_CHANGE => "borrowing.harm",
            _ => "borrowing.no_help",
        };
        words.fill(key, json!({ "name": name, "gain": 1.0 - ratio, "loss": ratio - 1.0 }))
    };
    accuracy.lessons.iter().map(verdict).collect()
}

pub(super) fn add(section: Section, accuracy: &Accuracy, words: &Words) -> Section {
    if accuracy.lessons.is_empty() {
        return section;
    }
    let error = |rmse: f64, factor: Option<f64>| {
        factor.map_or_else(|| amount(rmse, accuracy.unit.as_deref()), |factor| super::fit::factor(factor, words))
    };
    let row = |lesson: &Lesson| {
        let factor = accuracy.factors.map(|factors| factors.error);
        let without = error(lesson.rmse_without, factor.map(|factor| factor.powf(1.0 / lesson.ratio)));
        [lesson.name.clone(), lesson.rows.to_string(), without, error(accuracy.metrics.rmse, factor)]
    };
    let headers = ["lent", "rows", "without", "with"].map(|key| words.get(&format!("borrowing.{key}")));
    section.table(Table::new(headers).rows(accuracy.lessons.iter().map(row))).note(words.get("borrowing.method"))
}

/// For a target that was predicted from measured properties too.
pub(super) fn using(target: &Predicted, words: &Words) -> Option<String> {
    let using = target.using.as_ref()?;
    let mut fields = json!(using);
    fields["target"] = json!(target.name);
    fields["rmse"] = json!(amount(using.rmse, target.unit.as_deref()));
    fields["rmse_without"] = json!(amount(using.rmse_without, target.unit.as_deref()));
    Some(words.fill("borrowing.using", fields))
}
