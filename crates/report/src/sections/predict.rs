//! Predictions for a table's rows.

use jominy_learn::Prediction;
use jominy_model::predict::Outcome;
use jominy_study::Notice;
use jominy_table::Sheet;
use serde_json::json;

use super::{borrowing, scoring, word_targets};
use crate::numbers::{interval, rounded};
use crate::{Describe, Section, Table, Tone, Words};

/// The sheet has them all.
const ROWS_SHOWN: usize = 20;

type Part = fn(&Prediction) -> f64;

/// A target's columns in a sheet: what each adds to its header, and what it holds.
pub(super) const PARTS: [(&str, Part); 4] =
    [("pred", |found| found.mean), ("sd", |found| found.sd), ("low", |found| found.low), ("high", |found| found.high)];

/// A prediction and its interval, as a table shows them.
pub(super) fn cells(found: &Prediction) -> [String; 2] {
    [rounded(found.mean, found.sd), interval(found.low, found.high)]
}

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let outside = self.outside.iter().filter(|&&outside| outside).count();
        let headers = self.targets.iter().flat_map(|target| [target.target.clone(), words.get("predict.interval")]);
        let headers = headers.chain(self.word_targets.iter().map(|target| target.target.clone()));
        let headers = [words.get("predict.row")].into_iter().chain(headers).chain([words.get("predict.outside")]);
        let row = |row: usize| {
            let found = self.targets.iter().flat_map(move |target| cells(&target.predictions[row]));
            let found =
                found.chain(self.word_targets.iter().map(move |target| word_targets::cell(&target.predictions[row])));
            let flag = if self.outside[row] { words.get("answer.yes") } else { String::new() };
            [self.sheet_rows[row].to_string()].into_iter().chain(found).chain([flag])
        };
        let mut section = Section::new(words.fill("predict.title", json!({ "rows": self.rows })));
        if outside > 0 {
            section = section.verdict(Tone::Caution, words.fill("predict.beyond", json!({ "rows": outside })));
        }
        section = section.table(Table::new(headers).rows((0..self.rows.min(ROWS_SHOWN)).map(row)));
        if self.rows > ROWS_SHOWN {
            section = section.note(words.fill("predict.more", json!({ "rows": self.rows - ROWS_SHOWN })));
        }
        let mut scores = Vec::new();
        for target in &self.targets {
            section = borrowing::using(target, words).into_iter().fold(section, Section::note);
            scores.extend(target.score.iter().map(|score| scoring::section(target, score, &self.sheet_rows, words)));
            if let Some(error) = &target.unscored {
                let unscored = words.fill("scoring.unscored", json!({ "target": target.target }));
                section = section.note(words.sentences([unscored, words.error(error).sentence(words)]));
            }
        }
        [vec![section], scores].concat()
    }

    fn sheet(&self, _: &Words) -> Option<Sheet> {
        let mut sheet = self.given.clone();
        for target in &self.targets {
            for (suffix, part) in PARTS {
                sheet.add_result(format!("{}_{suffix}", target.target), target.predictions.iter().map(part));
            }
        }
        for target in &self.word_targets {
            word_targets::push_columns(&mut sheet, &target.target, target.predictions.iter());
        }
        self.computed.iter().for_each(|(name, values)| sheet.add_result(name, values.iter().copied()));
        sheet.add_result("outside", self.outside.iter().map(|&outside| f64::from(outside)));
        for (target, score) in self.targets.iter().filter_map(|target| Some((&target.target, target.score.as_ref()?))) {
            sheet.add_result(format!("{target}_pred_error"), score.errors.iter().copied());
            sheet.add_result(format!("{target}_pred_error_percent"), score.percent_errors.iter().copied());
        }
        Some(sheet)
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.iter().cloned().map(Notice::from).collect()
    }
}
