//! What an exported workbook holds and how to use it. The workbook's second sheet says the same.

use jominy_model::export::workbook::{Input, Outcome};
use serde_json::json;

use crate::numbers::{number, significant};
use crate::{Describe, Section, Table, Tone, Words};

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let file = self.file.as_ref().and_then(|file| file.file_name()).map(|name| name.to_string_lossy());
        let stand_in = self.stand_in.as_ref().map(|stand_in| words.fill("export.workbook.stand_in", json!(stand_in)));
        let input = |input: &Input| {
            let range = input.range.map(|[low, high]| format!("{} – {}", number(low), number(high)));
            [input.header.clone(), range.unwrap_or_else(|| words.list(&input.levels))]
        };
        let errors =
            self.outputs.iter().filter_map(|output| Some([output.header.clone(), significant(output.rmse?, 3)]));
        let section = Section::new(words.fill("export.workbook.title", json!({ "model": self.model })))
            .verdict(Tone::Caution, stand_in.unwrap_or_default())
            .paragraph(words.fill(
                if file.is_some() { "export.workbook.use" } else { "export.workbook.unsaved" },
                json!({ "file": file }),
            ))
            .table(
                Table::new([words.get("export.workbook.input"), words.get("export.workbook.range")])
                    .rows(self.inputs.iter().map(input)),
            )
            .table(Table::new([words.get("export.workbook.output"), words.get("export.workbook.error")]).rows(errors));
        vec![section]
    }
}
