//! What a table shows can be made: its optional steps, routes, gaps and families.

use jominy_data::repertoire::{Share, StepSummary, Summary};
use serde_json::json;

use crate::numbers::exact;
use crate::{Section, Table, Words};

const MOST_CLOSED_NAMED: usize = 3;

/// None for a table that has nothing of the kind.
pub(super) fn section(summary: &Summary, words: &Words) -> Option<Section> {
    let step = |step: &StepSummary| {
        let settings: Vec<String> =
            step.left_out.iter().map(|(input, off)| format!("{input} = {}", exact(*off))).collect();
        words.fill("repertoire.step", json!({ "name": step.name, "settings": settings }))
    };
    let gaps = summary.gaps.iter().map(|gap| words.fill("repertoire.gap", json!(gap)));
    let ties = summary.ties.iter().map(|tie| words.fill("repertoire.tie", json!(tie)));
    let labels = (!summary.labels.is_empty()).then(|| words.fill("repertoire.labels", json!(summary)));
    let mut section = Section::new(words.get("repertoire.title"))
        .list(summary.steps.iter().map(step).chain(gaps).chain(ties).chain(labels));
    for (key, shares) in [("repertoire.route", &summary.routes), ("repertoire.family", &summary.families)] {
        let name =
            |share: &Share| if share.name.is_empty() { words.get("repertoire.no_step") } else { share.name.clone() };
        let (open, closed): (Vec<&Share>, Vec<&Share>) = shares.iter().partition(|share| share.open);
        if !open.is_empty() {
            let rows = open.into_iter().map(|share| [name(share), share.rows.to_string()]);
            section = section.table(Table::new([words.get(key), words.get("repertoire.rows")]).rows(rows));
        }
        if !closed.is_empty() {
            let rows: usize = closed.iter().map(|share| share.rows).sum();
            let names: Vec<String> = closed.iter().copied().take(MOST_CLOSED_NAMED).map(name).collect();
            let fields = json!({ "count": closed.len(), "rows": rows, "names": names });
            section = section.paragraph(words.fill("repertoire.closed", fields));
        }
    }
    (*summary != Summary::default()).then(|| section.note(words.get("repertoire.overrule")))
}
