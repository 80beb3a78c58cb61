//! An input column's cells as the numbers of lab rows, with every liberty counted.

use std::borrow::Cow;
use std::collections::HashMap;

use indexmap::IndexMap;
use jominy_table::{Cell, Form, Table, key};

use crate::error::{Cases, DataError, DataNotice};

pub(crate) type Liberty = fn(Cases) -> DataNotice;

/// Gathers the cells that were read in one way into one notice.
#[derive(Default)]
pub(crate) struct Tally {
    kinds: Vec<(std::mem::Discriminant<DataNotice>, Liberty, Cases)>,
    pub others: Vec<DataNotice>,
}

/// How many columns, cells and texts a notice lists.
const LISTED: usize = 3;

impl Tally {
    pub fn count(&mut self, liberty: Liberty, table: &Table, row: usize, column: usize) {
        let kind = std::mem::discriminant(&liberty(Cases::default()));
        let index = self.kinds.iter().position(|known| known.0 == kind).unwrap_or_else(|| {
            self.kinds.push((kind, liberty, Cases::default()));
            self.kinds.len() - 1
        });
        let cases = &mut self.kinds[index].2;
        let cells = &table.columns[column];
        cases.count += 1;
        if cases.columns.last() != Some(&cells.header.text) && !cases.columns.contains(&cells.header.text) {
            cases.columns.push(cells.header.text.clone());
        }
        if cases.cells.len() < LISTED {
            cases.cells.push(table.address(row, column));
        }
        if cases.texts.len() < LISTED && cells.cell(row) != Cell::Blank {
            let text: String = cells.text(row).chars().take(40).collect();
            if !cases.texts.contains(&text) {
                cases.texts.push(text);
            }
        }
    }

    /// Counts a number that was not written plainly. An error is no liberty in a target, which uses it.
    pub fn count_form(&mut self, form: Form, table: &Table, row: usize, column: usize) {
        let liberty: Liberty = match form {
            Form::Plain | Form::WithUnit => return,
            Form::WithError(_) | Form::WithNote => DataNotice::NotesDropped,
            Form::Range => DataNotice::RangeMiddles,
            Form::RoomTemperature => DataNotice::RoomTemperature,
        };
        self.count(liberty, table, row, column);
    }

    pub fn notices(self) -> impl Iterator<Item = crate::Notice> {
        let counted = self.kinds.into_iter().map(|(_, liberty, mut cases)| {
            cases.more = cases.columns.len().checked_sub(LISTED + 1).map(|more| more + 1);
            cases.columns.truncate(LISTED);
            liberty(cases)
        });
        self.others.into_iter().chain(counted).map(Into::into)
    }
}

/// The table with the study file's meanings given to its words.
pub fn with_words<'a>(table: &'a Table, words: &IndexMap<String, String>) -> Result<Cow<'a, Table>, DataError> {
    let mut table = Cow::Borrowed(table);
    for (word, meaning) in words {
        let cell = Cell::parse(meaning);
        if cell == Cell::Word {
            return Err(DataError::BadWordMeaning { word: word.clone(), meaning: meaning.clone() });
        }
        table.to_mut().columns.iter_mut().for_each(|column| column.define(word, cell));
    }
    Ok(table)
}

/// A number input. `Bal.` is left blank here, for the composition to fill in.
pub(crate) fn numbers(table: &Table, column: usize, tally: &mut Tally) -> Vec<f64> {
    let read = |(row, cell): (usize, Cell)| {
        let (value, liberty): (f64, Liberty) = match cell {
            Cell::Number(value, Form::Plain) => return value,
            Cell::Number(value, form) => {
                tally.count_form(form, table, row, column);
                return value;
            }
            Cell::Blank | Cell::Missing | Cell::Balance => return f64::NAN,
            Cell::Below(limit) if limit > 0.0 => (limit / 2.0, DataNotice::BoundsHalved),
            Cell::Below(limit) | Cell::Above(limit) => (limit, DataNotice::BoundsAtLimit),
            Cell::Word => (f64::NAN, DataNotice::WordsInInput),
        };
        tally.count(liberty, table, row, column);
        value
    };
    table.columns[column].cells().enumerate().map(read).collect()
}

/// A category input. Spellings that differ only in case, spacing or a closing stop are one level, and new levels are appended.
pub(crate) fn levels(table: &Table, column: usize, levels: &mut Vec<String>, tally: &mut Tally) -> Vec<f64> {
    let (texts, rows) = table.columns[column].distinct();
    let key = |text: &str| key(text).trim_end_matches(['.', ',', ';']).to_owned();
    let mut known: HashMap<String, usize> = levels.iter().map(|level| key(level)).zip(0..).collect();
    let declared = levels.clone();
    let mut index = |text: &String| {
        declared.iter().position(|level| level == text).unwrap_or_else(|| {
            *known.entry(key(text)).or_insert_with(|| {
                levels.push(text.clone());
                levels.len() - 1
            })
        })
    };
    let indices: Vec<usize> = texts.iter().map(&mut index).collect();
    let read = |(row, text): (usize, Option<usize>)| {
        let Some(text) = text else { return f64::NAN };
        if levels[indices[text]] != texts[text] {
            tally.count(DataNotice::LevelsMerged, table, row, column);
        }
        indices[text] as f64
    };
    rows.into_iter().enumerate().map(read).collect()
}

/// The decimals that the values were written with. Computed values get four digits across their range.
pub(crate) fn decimals(values: impl Iterator<Item = f64>) -> u8 {
    let values: Vec<f64> = values.filter(|value| !value.is_nan()).take(2000).collect();
    let (low, high) = values.iter().fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
    let size = if high > low { high - low } else { high.abs() };
    let digits = |count: f64| if size > 0.0 { (count - 1.0 - size.log10().floor()).max(0.0) as u8 } else { 0 };
    let fits = |&decimals: &u8| {
        let scaled = values.iter().map(|value| value * 10f64.powi(decimals.into()));
        let misfits = scaled.filter(|scaled| (scaled - scaled.round()).abs() > 1e-9 * scaled.abs()).count();
        // Zeros fit any precision, so they must not outvote the few rows that have an addition.
        20 * misfits <= values.iter().filter(|value| **value != 0.0).count().saturating_sub(20)
    };
    (0..=digits(6.0)).find(fits).unwrap_or(digits(4.0))
}
