//! Predictions for a table's rows.

use jominy_study::Notice;
use jominy_study::learn::Prediction;
use jominy_study::predict::Outcome;
use jominy_table::Sheet;
use serde_json::json;

use crate::numbers::{interval, rounded};
use crate::{Describe, Section, Table, Tone, Words};

/// The sheet has them all.
const ROWS_SHOWN: usize = 20;

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let outside = self.outside.iter().filter(|&&outside| outside).count();
        let headers = self.targets.iter().flat_map(|target| [target.target.clone(), words.get("predict.interval")]);
        let headers = [words.get("predict.row")].into_iter().chain(headers).chain([words.get("predict.outside")]);
        let row = |row: usize| {
            let found = self.targets.iter().map(move |target| target.predictions[row]);
            let cells = found.flat_map(|found| [rounded(found.mean, found.sd), interval(found.low, found.high)]);
            let flag = if self.outside[row] { words.get("answer.yes") } else { String::new() };
            [self.sheet_rows[row].to_string()].into_iter().chain(cells).chain([flag])
        };
        let mut section = Section::new(words.fill("predict.title", json!({ "rows": self.rows })));
        if outside > 0 {
            section = section.verdict(Tone::Caution, words.fill("predict.beyond", json!({ "rows": outside })));
        }
        section = section.table(Table::new(headers).rows((0..self.rows.min(ROWS_SHOWN)).map(row)));
        if self.rows > ROWS_SHOWN {
            section = section.note(words.fill("predict.more", json!({ "rows": self.rows - ROWS_SHOWN })));
        }
        vec![section]
    }

    fn sheet(&self, _: &Words) -> Option<Sheet> {
        let mut sheet = self.given.clone();
        for target in &self.targets {
            let mut push = |suffix: &str, part: fn(&Prediction) -> f64| {
                sheet.push_column(format!("{}_{suffix}", target.target), target.predictions.iter().map(part));
            };
            push("pred", |found| found.mean);
            push("sd", |found| found.sd);
            push("low", |found| found.low);
            push("high", |found| found.high);
        }
        self.computed.iter().for_each(|(name, values)| sheet.push_column(name, values.iter().copied()));
        sheet.push_column("outside", self.outside.iter().map(|&outside| f64::from(outside)));
        Some(sheet)
    }

    fn notices(&self) -> &[Notice] {
        &self.notices
    }
}
