//! What other tables and other properties were worth to a target.

use jominy_model::fit::Accuracy;
use jominy_model::loans::{LEAST_CHANGE, Lesson};
use jominy_model::predict::Predicted;
use serde_json::json;

use crate::numbers::amount;
use crate::{Section, Table, Words};

/// A sentence for each, and one for all together.
pub(super) fn verdicts(accuracy: &Accuracy, words: &Words) -> Vec<String> {
    let verdict = |name: String, ratio: f64| {
        let key = match ratio - 1.0 {
            change if change <= -LEAST_CHANGE => "borrowing.helped",
            change if change >= LEAST_CHANGE => "borrowing.harm",
            _ => "borrowing.no_help",
        };
        words.fill(key, json!({ "name": name, "gain": 1.0 - ratio, "loss": ratio - 1.0 }))
    };
    let of_one = |Lesson { name, is_table, ratio, .. }: &Lesson| {
        let property = || words.fill("borrowing.property", json!({ "name": name }));
        verdict(if *is_table { name.clone() } else { property() }, *ratio)
    };
    let of_all = ratio_of_all(accuracy).map(|ratio| verdict(words.get("borrowing.all"), ratio));
    accuracy.lessons.iter().map(of_one).chain(of_all).collect()
}

/// None unless there are several.
fn ratio_of_all(accuracy: &Accuracy) -> Option<f64> {
    Some(accuracy.lessons.first()?.among_several?.ratio_of_all)
}

pub(super) fn add(section: Section, accuracy: &Accuracy, words: &Words) -> Section {
    let Some(first) = accuracy.lessons.first() else { return section };
    let of_all = ratio_of_all(accuracy);
    // `ratio` is to the error with nothing borrowed.
    let error = |rmse: f64, ratio: f64| match accuracy.factors {
        Some(factors) => super::fit::factor(factors.error.powf(ratio / of_all.unwrap_or(first.ratio)), words),
        None => amount(rmse, accuracy.unit.as_deref()),
    };
    let row = |name: String, rows: usize, with: String| [name, rows.to_string(), error(first.rmse_without, 1.0), with];
    let of_one = |lesson: &Lesson| {
        let rmse = lesson.among_several.map_or(accuracy.metrics.rmse, |among| among.rmse_with);
        row(lesson.name.clone(), lesson.rows, error(rmse, lesson.ratio))
    };
    let rows = accuracy.lessons.iter().map(|lesson| lesson.rows).sum();
    let together = of_all.map(|ratio| row(words.get("borrowing.all"), rows, error(accuracy.metrics.rmse, ratio)));
    let headers = ["lent", "rows", "without", "with"].map(|key| words.get(&format!("borrowing.{key}")));
    let has_property = accuracy.lessons.iter().any(|lesson| !lesson.is_table);
    let notes = [Some("method"), of_all.and(Some("each_alone")), has_property.then_some("in_training")];
    let notes = notes.into_iter().flatten().map(|key| words.get(&format!("borrowing.{key}")));
    section
        .table(Table::new(headers).rows(accuracy.lessons.iter().map(of_one).chain(together)))
        .note(words.sentences(notes))
}

/// For a target that was to be predicted from measured properties too.
pub(super) fn using(target: &Predicted, words: &Words) -> Option<String> {
    let using = target.using.as_ref()?;
    let mut fields = json!(using);
    fields["target"] = json!(target.name);
    fields["rmse"] = json!(amount(using.rmse, target.unit.as_deref()));
    fields["rmse_without"] = json!(amount(using.rmse_without, target.unit.as_deref()));
    let key = match using.rows {
        _ if !using.helped => "borrowing.using_no_help",
        0 => "borrowing.using_no_rows",
        _ => "borrowing.using",
    };
    Some(words.fill(key, fields))
}
