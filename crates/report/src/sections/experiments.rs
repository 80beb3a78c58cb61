//! What the tables and sheets of a design and of a batch have in common.

use jominy_table::{Sheet, Value};
use serde_json::json;

use crate::numbers::{MISSING, significant};
use crate::{Table, Words};

/// The sheet has them all.
const ROWS_SHOWN: usize = 100;

/// The inputs of some experiments, with the columns that differ between them set apart from those that do not.
pub(super) struct Inputs<'a> {
    sheet: &'a Sheet,
    differing: Vec<usize>,
    same: Vec<usize>,
}

impl<'a> Inputs<'a> {
    pub fn new(sheet: &'a Sheet) -> Self {
        let differs = |&column: &usize| {
            sheet.rows() == 1 || (1..sheet.rows()).any(|row| sheet.value(row, column) != sheet.value(0, column))
        };
        let (differing, same) = (0..sheet.headers().len()).partition(differs);
        Self { sheet, differing, same }
    }

    pub fn table<'b>(&self, ids: impl Iterator<Item = &'b String>) -> Table {
        let headers = self.differing.iter().map(|&column| self.sheet.headers()[column].as_str());
        let row = |(row, id): (usize, &String)| {
            [id.clone()]
                .into_iter()
                .chain(self.differing.iter().map(move |&column| cell(self.sheet.value(row, column))))
        };
        Table::new(["id"].into_iter().chain(headers)).rows(ids.take(ROWS_SHOWN).enumerate().map(row))
    }

    /// What the table leaves out: the columns that are the same throughout, and any rows past its end.
    pub fn common(&self, words: &Words) -> String {
        let setting =
            |&column: &usize| format!("{} = {}", self.sheet.headers()[column], cell(self.sheet.value(0, column)));
        let settings: Vec<String> = self.same.iter().map(setting).collect();
        let hidden = self.sheet.rows().saturating_sub(ROWS_SHOWN);
        let same = (!settings.is_empty()).then(|| words.fill("experiments.same", json!({ "settings": settings })));
        let more = (hidden > 0).then(|| words.fill("predict.more", json!({ "rows": hidden })));
        words.sentences(same.into_iter().chain(more))
    }
}

/// A setting is shown in full. Only a computed value, such as a ratio, is long enough to be cut.
pub(super) fn cell(value: Value) -> String {
    match value {
        Value::Blank => MISSING.into(),
        Value::Number(number) => {
            Some(number.to_string()).filter(|text| text.len() <= 10).unwrap_or_else(|| significant(number, 4))
        }
        Value::Text(text) => text,
    }
}

/// A pool's own `id` column stays, under another name where the ledger's ids must have that one.
pub(super) fn with_ids<'a>(inputs: &Sheet, ids: impl Iterator<Item = &'a String>, is_ledgered: bool) -> Sheet {
    let mut sheet = inputs.clone();
    if let Some(own) = inputs.headers().iter().position(|header| header.trim().eq_ignore_ascii_case("id")) {
        if !is_ledgered {
            return sheet;
        }
        sheet.remove_column(&inputs.headers()[own]);
        sheet.insert_column(own, "candidate", (0..inputs.rows()).map(|row| inputs.value(row, own)));
    }
    sheet.insert_column(0, "id", ids.map(|id| id.parse().map_or_else(|_| Value::Text(id.clone()), Value::Number)));
    sheet
}

pub(super) fn with_blank_results<'a>(mut sheet: Sheet, targets: impl Iterator<Item = &'a String>) -> Sheet {
    targets.for_each(|target| sheet.push_column(target, [Value::Blank; 0]));
    sheet
}
