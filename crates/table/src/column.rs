//! One column of a table's body: its header, its kind and what each cell means.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jominy_alloy::{Element, Formula, Unit};
use serde::Serialize;

use crate::cell::{self, Cell, Form, Reading};
use crate::cells::{Cells, Slot, Value};
use crate::header::Header;
use crate::number::{Decimal, Evidence};
use crate::stored::{Stored, as_typed};
use crate::unit::same_unit;
use crate::{duration, raised};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Numbers, or nothing at all.
    Number,
    Category,
    /// Compositions such as `Ti-6Al-4V`.
    Formula,
    /// Prose, dates, or a different word in nearly every row.
    Text,
}

#[derive(Clone, Debug)]
pub struct Column {
    /// The sheet's column, from 0.
    pub index: u32,
    pub header: Header,
    pub kind: Kind,
    /// Shared with any sheet that hands the column back.
    pub(crate) cells: Arc<Cells>,
    /// The meaning of each distinct text.
    pub(crate) readings: Vec<Reading>,
}

impl Column {
    /// Reads every text with a decimal point. [`Self::settle`] must follow.
    pub(crate) fn new(index: u32, header: Header, cells: Cells) -> Self {
        let readings = readings(&cells, Decimal::Point);
        Self { index, header, kind: Kind::Number, cells: cells.into(), readings }
    }

    pub fn letter(&self) -> String {
        crate::letter(self.index)
    }

    pub fn rows(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn cell(&self, row: usize) -> Cell {
        self.meaning(self.cells.get(row))
    }

    pub fn cells(&self) -> impl ExactSizeIterator<Item = Cell> + Clone {
        self.cells.iter().map(|slot| self.meaning(slot))
    }

    /// Each row's number, or NaN.
    pub fn numbers(&self) -> impl ExactSizeIterator<Item = f64> + Clone {
        self.cells().map(|cell| cell.number().unwrap_or(f64::NAN))
    }

    /// The cell as a person sees it; empty for a blank.
    pub fn text(&self, row: usize) -> Cow<'_, str> {
        self.cells.text(row)
    }

    pub fn value(&self, row: usize) -> Value {
        self.cells.value(row)
    }

    /// The distinct texts, and for each row the index of its own. Blank and missing cells have none.
    pub fn distinct(&self) -> (Vec<String>, Vec<Option<usize>>) {
        let mut texts = Vec::new();
        let mut indices = HashMap::new();
        let rows = self.cells.iter().enumerate().map(|(row, slot)| {
            let identity = match slot {
                Slot::Number(number) => (true, (number + 0.0).to_bits()),
                Slot::Text(index) if !self.meaning(slot).is_absent() => (false, index as u64),
                _ => return None,
            };
            Some(*indices.entry(identity).or_insert_with(|| {
                texts.push(self.text(row).into_owned());
                texts.len() - 1
            }))
        });
        let rows = rows.collect();
        (texts, rows)
    }

    /// Copies the cell above into each blank of the rows that `is_open` allows, and gives the rows so filled.
    pub fn fill_down(&mut self, is_open: impl Fn(usize) -> bool) -> Vec<usize> {
        let mut filled = Vec::new();
        for row in 1..self.rows() {
            if self.cells.get(row) == Slot::Blank && self.cells.get(row - 1) != Slot::Blank && is_open(row) {
                let above = self.cells.get(row - 1);
                Arc::make_mut(&mut self.cells).set(row, above);
                filled.push(row);
            }
        }
        filled
    }

    /// Empties cells whose numbers only stand for no value.
    pub fn mark_missing(&mut self, rows: &[usize]) {
        let cells = Arc::make_mut(&mut self.cells);
        rows.iter().for_each(|&row| cells.set(row, Slot::Blank));
    }

    /// Gives a word, in any case or spacing, the meaning of another cell.
    pub fn define(&mut self, word: &str, meaning: Cell) {
        let word = crate::key(word);
        let mut found = false;
        for (text, reading) in self.cells.texts().iter().zip(&mut self.readings) {
            if crate::key(text) == word {
                reading.cell = meaning;
                found = true;
            }
        }
        if found && self.holds_numbers() {
            self.kind = Kind::Number;
        }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        let cells = self.cells.select(rows);
        let mut readings = vec![Reading::from(Cell::Word); cells.texts().len()];
        for (slot, &row) in cells.iter().zip(rows) {
            if let (Slot::Text(new), Slot::Text(old)) = (slot, self.cells.get(row)) {
                readings[new].clone_from(&self.readings[old]);
            }
        }
        Self { index: self.index, header: self.header.clone(), kind: self.kind, cells: cells.into(), readings }
    }

    pub(crate) fn pad(&mut self, rows: usize) {
        Arc::make_mut(&mut self.cells).pad(rows);
    }

    /// Adds the rows of another sheet, as they were read there. [`Self::classify`] must follow.
    pub(crate) fn append(&mut self, other: &Self) {
        let moved = Arc::make_mut(&mut self.cells).append(&other.cells);
        for (slot, reading) in moved.into_iter().zip(&other.readings) {
            if slot == Slot::Text(self.readings.len()) {
                self.readings.push(reading.clone());
            }
        }
    }

    /// Says what a distinct text stands for.
    pub(crate) fn store(&mut self, index: usize, stored: Stored) {
        Arc::make_mut(&mut self.cells).store(index, stored);
        self.readings[index] = stored.into();
    }

    pub(crate) fn set_stored(&mut self, row: usize, stored: Stored) {
        let cells = Arc::make_mut(&mut self.cells);
        let slot = cells.intern(&stored.text(), Some(stored));
        cells.set(row, slot);
        self.readings.resize(cells.texts().len(), stored.into());
    }

    pub(crate) fn rows_stored(&self, test: fn(Stored) -> bool) -> Vec<usize> {
        let passes = |index: usize| self.cells.stored(index).is_some_and(test);
        let rows = if (0..self.readings.len()).any(passes) { self.rows() } else { 0 };
        (0..rows).filter(|&row| matches!(self.cells.get(row), Slot::Text(index) if passes(index))).collect()
    }

    #[inline]
    fn meaning(&self, slot: Slot) -> Cell {
        match slot {
            Slot::Blank => Cell::Blank,
            Slot::Number(number) => Cell::Number(number, Form::Plain),
            Slot::Text(index) => self.readings[index].cell,
        }
    }

    pub(crate) fn evidence(&self) -> Evidence {
        let mut evidence = Evidence::default();
        self.readings.iter().for_each(|reading| evidence.see(reading.proves));
        evidence
    }

    /// The first row with a number such as `1,234`, whose value depends on the decimal mark.
    pub(crate) fn first_ambiguous(&self) -> Option<usize> {
        self.readings.iter().any(|reading| reading.ambiguous).then_some(())?;
        self.cells.iter().position(|slot| matches!(slot, Slot::Text(index) if self.readings[index].ambiguous))
    }

    /// The first row with a number such as `30,6`.
    pub(crate) fn first_decimal_comma(&self) -> Option<usize> {
        let has_comma = |reading: &Reading| reading.proves == Some(Decimal::Comma);
        self.readings.iter().any(has_comma).then_some(())?;
        self.cells.iter().position(|slot| matches!(slot, Slot::Text(index) if has_comma(&self.readings[index])))
    }

    /// The mark under which ambiguous numbers are of the size of the column's others: `1,050` beside `980`.
    pub(crate) fn mark_by_size(&self) -> Option<Decimal> {
        let row = self.first_ambiguous()?;
        let is_ambiguous = |slot| matches!(slot, Slot::Text(index) if self.readings[index].ambiguous);
        let others =
            self.cells.iter().filter(|&slot| !is_ambiguous(slot)).filter_map(|slot| self.meaning(slot).number());
        let largest = others.map(f64::abs).reduce(f64::max).filter(|&largest| largest > 0.0)?;
        let distance = |mark| Some((cell::read(&self.text(row), mark).cell.number()?.abs() / largest).log10().abs());
        let point = distance(Decimal::Point)?;
        let comma = distance(Decimal::Comma)?;
        ((point - comma).abs() > 1.0).then_some(if point < comma { Decimal::Point } else { Decimal::Comma })
    }

    /// Fixes the decimal mark, the unit and the kind.
    pub(crate) fn settle(&mut self, decimal: Decimal) {
        if decimal == Decimal::Comma {
            self.readings = readings(&self.cells, decimal);
        }
        self.read_minimums(decimal);
        self.read_footnotes_on_ten();
        self.classify();
    }

    pub(crate) fn classify(&mut self) {
        self.kind = Kind::Number;
        if self.readings.is_empty() {
            return;
        }
        let unit = self.refuse_other_units();
        duration::settle(self, unit.as_deref());
        if !self.holds_numbers() {
            self.kind = self.kind_of_words();
            return;
        }
        let has_unit =
            self.cells.iter().filter(|&slot| matches!(slot, Slot::Text(index) if self.readings[index].unit.is_some()));
        let is_usual = 2 * has_unit.count() > self.cells().filter(|cell| cell.is_quantity()).count();
        self.header.unit = self.header.unit.take().or(unit.filter(|_| is_usual));
        for (text, reading) in self.cells.texts().iter().zip(&mut self.readings) {
            if cell::says_nothing(text) {
                reading.cell = Cell::Missing;
            }
        }
        for index in 0..self.readings.len() {
            if let Reading { cell: Cell::Number(number, Form::WithUnit), unit: Some(unit), .. } = &self.readings[index]
                && unit == "%"
                && self.cells.stored(index).is_none()
            {
                self.store(index, Stored::Share(as_typed(number / 100.0)));
            }
        }
        // `2,411.5` is handed back as a number, so that it means the same in any file. `007` stays a code.
        for row in 0..self.rows() {
            if let (Slot::Text(index), Cell::Number(number, Form::Plain)) = (self.cells.get(row), self.cell(row))
                && !self.cells.texts()[index].bytes().all(|byte| byte.is_ascii_alphanumeric())
            {
                Arc::make_mut(&mut self.cells).set(row, Slot::Number(number));
            }
        }
    }

    /// `0.5 min` is a limit under an element or a unit that is not of time, and beside `3 max`.
    fn read_minimums(&mut self, decimal: Decimal) {
        let texts = self.cells.texts();
        let says = |word: &str| texts.iter().any(|text| text.to_ascii_lowercase().contains(word));
        let holds_no_times = || match self.header.unit.as_deref() {
            Some(unit) if crate::is_unit(unit) || Unit::parse(unit).is_some() => {
                crate::unit::seconds_in(unit).is_none()
            }
            _ => Element::from_name(self.header.name.trim_end_matches("含量")).is_some() || says("max"),
        };
        if !says("min") || !holds_no_times() {
            return;
        }
        for (text, reading) in texts.iter().zip(&mut self.readings) {
            if let Some(minimum) = cell::minimum(text, decimal) {
                *reading = minimum;
            }
        }
    }

    /// `10²` among 8, 12 and 15 is a ten with a footnote.
    fn read_footnotes_on_ten(&mut self) {
        let is_raised = |marks: &str| !marks.is_empty() && marks.chars().all(|c| raised::RAISED.contains(c));
        let is_power: Vec<bool> =
            self.cells.texts().iter().map(|text| text.strip_prefix("10").is_some_and(is_raised)).collect();
        if !is_power.contains(&true) {
            return;
        }
        let others = self.cells.iter().filter(|&slot| !matches!(slot, Slot::Text(index) if is_power[index]));
        let others: Vec<f64> = others.filter_map(|slot| self.meaning(slot).number()).collect();
        if others.len() >= 3 && others.iter().all(|other| (2.0..50.0).contains(other)) {
            let powers = self.readings.iter_mut().zip(is_power).filter(|(_, is_power)| *is_power);
            powers.for_each(|(reading, _)| reading.cell = Cell::Number(10.0, Form::WithNote));
        }
    }

    /// `30 min` in a column of hours is no number of that column. Gives the unit that its cells may carry.
    fn refuse_other_units(&mut self) -> Option<String> {
        let units = || self.readings.iter().filter_map(|reading| reading.unit.as_deref());
        let commonest = units().take(50).max_by_key(|unit| units().take(50).filter(|other| other == unit).count())?;
        let stated = self.header.unit.as_deref().filter(|unit| crate::is_unit(unit));
        let unit = stated.unwrap_or(commonest).to_owned();
        for reading in &mut self.readings {
            if reading.unit.as_deref().is_some_and(|own| !same_unit(own, &unit)) {
                reading.cell = Cell::Word;
            }
        }
        Some(unit)
    }

    /// Mostly numbers, or many different numbers beside one or two words such as `no failure`.
    pub(crate) fn holds_numbers(&self) -> bool {
        let is_word = |index: usize| match self.readings[index].cell {
            Cell::Word => !cell::says_nothing(&self.cells.texts()[index]),
            // `1-2` is as likely a specimen's name as a range.
            Cell::Number(_, Form::Range) => true,
            _ => false,
        };
        let is_word: Vec<bool> = (0..self.readings.len()).map(is_word).collect();
        let words = self.cells.iter().filter(|&slot| matches!(slot, Slot::Text(index) if is_word[index])).count();
        let is_counted = |cell: &Cell| cell.is_quantity() && !matches!(cell, Cell::Number(_, Form::Range));
        let quantities = self.cells().filter(is_counted).count();
        let varied =
            || self.cells().filter_map(Cell::number).take(1000).map(f64::to_bits).collect::<HashSet<_>>().len();
        let kinds_of_word = is_word.iter().filter(|&&is_word| is_word).count();
        let only_ranges = self.header.unit.is_some() && !self.cells().any(|cell| cell == Cell::Word);
        quantities >= 2 * words || only_ranges || (kinds_of_word <= 2 && varied() >= 6)
    }

    pub(crate) fn holds_dates(&self) -> bool {
        self.cells.texts().first().is_some_and(|text| is_date(text))
    }

    fn kind_of_words(&self) -> Kind {
        let texts = self.cells.texts().iter().zip(&self.readings).filter(|(_, reading)| !reading.cell.is_absent());
        let texts: Vec<&str> = texts.map(|(text, _)| &**text).collect();
        let sample = || texts.iter().step_by(texts.len() / 200 + 1);
        let most = |test: &dyn Fn(&str) -> bool| 3 * sample().filter(|text| test(text)).count() > 2 * sample().count();
        let filled = self.cells().filter(|cell| !cell.is_absent()).count();
        if most(&is_alloy) {
            Kind::Formula
        } else if most(&is_date)
            || sample().map(|text| text.chars().count()).sum::<usize>() > 60 * sample().count()
            || (filled >= 8 && 10 * texts.len() > 8 * filled)
        {
            Kind::Text
        } else {
            Kind::Category
        }
    }
}

fn readings(cells: &Cells, decimal: Decimal) -> Vec<Reading> {
    let texts = cells.texts().iter().enumerate();
    texts.map(|(index, text)| cells.stored(index).map_or_else(|| cell::read(text, decimal), Reading::from)).collect()
}

/// Abbreviations such as `WC`, `HIP` and `SPS` spell elements too, so a formula needs more than capitals.
fn is_alloy(text: &str) -> bool {
    text.contains(|c: char| c.is_lowercase())
        && Formula::parse(text)
            .is_some_and(|formula| formula.amounts.len() + usize::from(formula.balance.is_some()) >= 2)
}

fn is_date(text: &str) -> bool {
    let parts: Vec<&str> = text.split(['-', '/', '.', ' ', 'T', '年', '月', '日']).take(3).collect();
    parts.len() == 3
        && parts.iter().all(|part| part.parse::<u16>().is_ok())
        && parts.iter().any(|part| part.len() == 4 && (part.starts_with("19") || part.starts_with("20")))
}
