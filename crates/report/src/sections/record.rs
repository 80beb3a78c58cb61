//! What a recorded sheet changed, or what an undo took back.

use jominy_campaign::ledger::{Change, State};
use jominy_campaign::record::{Edit, Outcome, Update};
use jominy_data::spec::Level;
use jominy_study::Notice;
use serde_json::json;

use crate::numbers::{MISSING, number};
use crate::{Describe, Section, Table, Tone, Words};

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let next = words.fill(if self.pending > 0 { "record.pending" } else { "record.none_pending" }, json!(self));
        if let Some(change) = &self.undone {
            let said = words.fill("record.undone", json!({ "change": describe_change(change, words) }));
            return vec![Section::new(words.get("record.undo_title")).verdict(Tone::Neutral, said).paragraph(next)];
        }
        let corrected = self.updated.iter().filter(|update| is_correction(update)).count();
        let fields = json!({ "count": self.updated.len(), "unchanged": self.unchanged, "corrected": corrected });
        let (tone, verdict) = match (self.updated.len(), corrected) {
            (0, _) => (Tone::Neutral, words.fill("record.nothing_new", fields)),
            (_, 0) => (Tone::Good, words.fill("record.recorded", fields)),
            _ => (
                Tone::Caution,
                words.sentences(["record.recorded", "record.corrected"].map(|key| words.fill(key, fields.clone()))),
            ),
        };
        let edits = |edits: &[Edit]| edits.iter().map(edit).collect::<Vec<_>>().join("; ");
        let row = |update: &Update| {
            let state = words.fill("record.state", json!({ "state": update.state }));
            [update.id.clone(), state, edits(&update.results), edits(&update.inputs)]
        };
        let headers = ["id", "state_header", "results", "as_made"].map(|key| words.get(&format!("record.{key}")));
        let table = Table::new(headers).rows(self.updated.iter().map(row));
        vec![Section::new(words.get("record.title")).verdict(tone, verdict).table(table).paragraph(next)]
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.clone()
    }
}

fn is_correction(update: &Update) -> bool {
    let is_withdrawn = update.state_before == State::Measured && update.state != State::Measured;
    is_withdrawn || update.results.iter().any(|edit| edit.before.is_some())
}

fn edit(edit: &Edit) -> String {
    let before = edit.before.as_ref().map(|before| format!("{} → ", cell(Some(before))));
    format!("{}: {}{}", edit.column, before.unwrap_or_default(), cell(edit.now.as_ref()))
}

pub(super) fn cell(level: Option<&Level>) -> String {
    match level {
        Some(Level::Number(value)) => number(*value),
        Some(Level::Text(text)) => text.clone(),
        None => MISSING.into(),
    }
}

pub(super) fn describe_change(change: &Change, words: &Words) -> String {
    let fields = json!(change);
    words.fill(&format!("ledger_change.{}", fields["action"].as_str().unwrap_or_default()), fields.clone())
}
