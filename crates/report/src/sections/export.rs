//! What was exported, how to call it, and how large it is.

use jominy_model::export::Outcome;
use jominy_study::Notice;
use serde_json::json;

use crate::numbers::significant;
use crate::{Describe, Fact, Section, Table, Words};

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let word = |key: &str| words.get(&format!("export.{key}"));
        let size = |key: &str, bytes: usize| {
            Fact::new(word(key), format!("{} kB", significant(bytes as f64 / 1000.0, 2)))
                .note(word(&format!("{key}_note")))
        };
        let files = json!({ "source": self.source_file.display().to_string(), "header": self.header_file.display().to_string() });
        let slots = self.inputs.iter().chain(&self.outputs).map(|slot| [slot.name.clone(), slot.column.clone()]);
        let section = Section::new(words.fill("export.title", json!({ "precision": self.precision })))
            .paragraph(words.fill(if self.saved { "export.saved" } else { "export.unsaved" }, files))
            .facts([size("tables", self.table_bytes), size("source", self.source_bytes)])
            .paragraph(&self.signature)
            .paragraph(self.interval_signature.clone().unwrap_or_else(|| word("no_intervals")))
            .table(Table::new([word("name"), word("column")]).rows(slots));
        vec![section]
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.iter().cloned().map(Notice::from).collect()
    }
}
