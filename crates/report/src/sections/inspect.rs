//! How a table was read: its layout, each column's role, and what is odd in it.

use jominy_data::inspect::{ColumnSummary, Outcome, Values};
use jominy_study::Notice;
use serde_json::json;

use crate::{Describe, Section, Table, Words};

/// The characters that a list of levels may take in its cell.
const WIDTH: usize = 32;

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let headers = ["letter", "name", "unit", "role", "reason", "filled", "values"];
        let table = Table::new(headers.map(|key| words.get(&format!("inspect.{key}"))));
        let read = Section::new(words.get("inspect.title"))
            .paragraph(layout(self, words))
            .table(table.rows(self.columns.iter().map(|column| row(column, words))))
            .paragraph(
                self.composition
                    .as_ref()
                    .map_or(String::new(), |parts| words.fill("inspect.composition", json!(parts))),
            )
            .note(words.get("inspect.overrule"));
        let odd = Section::new(words.get("inspect.odd")).notices(&self.oddities, words);
        let odd = if self.oddities.is_empty() { odd.paragraph(words.get("inspect.nothing_odd")) } else { odd };
        [read].into_iter().chain(super::repertoire::section(&self.repertoire, words)).chain([odd]).collect()
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.iter().cloned().map(Notice::from).collect()
    }
}

fn layout(outcome: &Outcome, words: &Words) -> String {
    let Outcome { source, rows, used_rows, span: [first, last], .. } = outcome;
    let used = (used_rows != rows).then_some(used_rows);
    let summary = json!({ "at": source.place, "rows": rows, "columns": outcome.columns.len(), "used": used });
    let header = json!({ "rows": source.header_rows, "first": first, "last": last });
    let text = source.delimiter.map(|delimiter| {
        let delimiter = match delimiter {
            ',' => "comma",
            ';' => "semicolon",
            '|' => "bar",
            _ => "tab",
        };
        words.fill("inspect.text", json!({ "encoding": source.encoding, "delimiter": delimiter }))
    });
    let header = (!source.header_rows.is_empty()).then(|| words.fill("inspect.header", header));
    words.sentences([words.fill("inspect.summary", summary)].into_iter().chain(header).chain(text))
}

fn row(column: &ColumnSummary, words: &Words) -> [String; 7] {
    let word =
        |topic: &str, code: serde_json::Value| words.get(&format!("{topic}.{}", code.as_str().unwrap_or_default()));
    let role = match column.rival {
        Some(rival) => words.fill("roles.in_doubt", json!({ "role": column.role, "rival": rival })),
        None => word("column_role", json!(column.role)),
    };
    let values = match &column.values {
        Values::Numbers { min: Some(low), max: Some(high), .. } if low == high => crate::numbers::number(*low),
        Values::Numbers { min: Some(low), max: Some(high), .. } => {
            words.fill("inspect.range", json!({ "low": low, "high": high }))
        }
        Values::Numbers { .. } => String::new(),
        Values::Texts { distinct, levels } => match levels.join(", ") {
            all if all.chars().count() <= WIDTH && levels.len() == *distinct => all,
            all => words.fill(
                "inspect.levels",
                json!({ "count": distinct, "some": all.chars().take(WIDTH / 2).collect::<String>() }),
            ),
        },
    };
    [
        column.letter.clone(),
        if column.unit.is_none() || column.label.contains(": ") { column.label.clone() } else { column.name.clone() },
        column.unit.clone().unwrap_or_default(),
        role,
        word("column_reason", json!(column.reason)),
        column.filled.to_string(),
        values,
    ]
}
