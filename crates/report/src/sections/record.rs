//! What a recorded sheet changed, or what an undo took back.

use jominy_campaign::error::LedgerNotice;
use jominy_campaign::ledger::Change;
use jominy_campaign::record::{Edit, Outcome, Update};
use jominy_data::spec::Level;
use jominy_study::Notice;
use serde_json::json;

use crate::numbers::{MISSING, number};
use crate::{Describe, Section, Table, Tone, Words};

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let next = what_is_left(self, words);
        let reversal = [("undone", &self.undone), ("redone", &self.redone)];
        if let Some((key, Some(change))) = reversal.into_iter().find(|(_, change)| change.is_some()) {
            let said = words.fill(&format!("record.{key}"), json!({ "change": describe_change(change, words) }));
            let title = words.get(&format!("record.{key}_title"));
            return vec![Section::new(title).verdict(Tone::Neutral, said).paragraph(next)];
        }
        if self.relabelled {
            return vec![
                Section::new(words.get("record.title")).verdict(Tone::Neutral, words.get("record.relabelled")),
            ];
        }
        let corrected = self.updated.iter().filter(|update| update.replaced().next().is_some()).count();
        let fields = json!({ "count": self.updated.len(), "unchanged": self.unchanged, "corrected": corrected });
        let (tone, verdict) = match (self.updated.len(), corrected) {
            (0, _) => (Tone::Neutral, words.fill("record.nothing_new", fields)),
            (_, 0) if self.notices.iter().any(is_warning) => (Tone::Caution, words.fill("record.recorded", fields)),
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

fn is_warning(notice: &Notice) -> bool {
    use LedgerNotice::{ColumnsNotRecorded, CorrectionsKept, EntriesNotRecorded, FarFromAim};
    let Notice::Ledger(notice) = notice else { return false };
    matches!(notice, ColumnsNotRecorded { .. } | EntriesNotRecorded { .. } | CorrectionsKept { .. } | FarFromAim { .. })
}

fn what_is_left(outcome: &Outcome, words: &Words) -> String {
    let fields = json!({ "pending": outcome.pending, "ids": outcome.incomplete_ids });
    let pending = (outcome.pending > 0).then(|| words.fill("record.pending", fields.clone()));
    let incomplete = (!outcome.incomplete_ids.is_empty()).then(|| words.fill("record.incomplete", fields));
    let left = words.sentences(pending.into_iter().chain(incomplete));
    if left.is_empty() { words.get("record.none_pending") } else { left }
}

fn edit(edit: &Edit) -> String {
    let before = edit.before.as_ref().map(|before| format!("{before} → "));
    format!("{}: {}{}", edit.column, before.unwrap_or_default(), whole(edit.now.as_ref()))
}

/// With every digit that was recorded.
fn whole(level: Option<&Level>) -> String {
    level.map_or_else(|| MISSING.into(), Level::to_string)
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
