//! One column's raw cells, at eight bytes each: a number is itself, and a text is an index hidden in a NaN.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Stored;

/// A cell as it is stored, before any interpretation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    #[default]
    Blank,
    Number(f64),
    Text(String),
}

/// NaN is a blank.
impl From<f64> for Value {
    fn from(number: f64) -> Self {
        if number.is_nan() { Self::Blank } else { Self::Number(number) }
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        if text.is_empty() { Self::Blank } else { Self::Text(text) }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Blank, Into::into)
    }
}

/// A cell of a data frame, whose dates and durations keep their type.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Value(Value),
    Stored(Stored),
}

impl From<Value> for Entry {
    fn from(value: Value) -> Self {
        Self::Value(value)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Slot {
    Blank,
    Number(f64),
    /// An index into the column's distinct texts.
    Text(usize),
}

const BLANK: u64 = 0x7ff8_0000_0000_0000;

impl Slot {
    #[inline]
    fn pack(self) -> u64 {
        match self {
            Self::Blank => BLANK,
            Self::Number(number) => number.to_bits(),
            Self::Text(index) => BLANK + 1 + index as u64,
        }
    }

    #[inline]
    fn unpack(bits: u64) -> Self {
        match f64::from_bits(bits) {
            number if !number.is_nan() => Self::Number(number),
            _ if bits == BLANK => Self::Blank,
            _ => Self::Text((bits - BLANK - 1) as usize),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Cells {
    slots: Vec<u64>,
    texts: Vec<Arc<str>>,
    /// For each text, the value that it only shows.
    stored: Vec<Option<Stored>>,
    indices: HashMap<Arc<str>, usize>,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn texts(&self) -> &[Arc<str>] {
        &self.texts
    }

    pub fn stored(&self, index: usize) -> Option<Stored> {
        self.stored[index]
    }

    pub fn store(&mut self, index: usize, stored: Stored) {
        self.stored[index] = Some(stored);
    }

    /// Rows past the end are blank.
    #[inline]
    pub fn get(&self, row: usize) -> Slot {
        self.slots.get(row).map_or(Slot::Blank, |&bits| Slot::unpack(bits))
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Slot> + Clone {
        self.slots.iter().map(|&bits| Slot::unpack(bits))
    }

    #[inline]
    pub fn set(&mut self, row: usize, slot: Slot) {
        if row == self.slots.len() {
            self.slots.push(slot.pack());
        } else {
            self.pad(row + 1);
            self.slots[row] = slot.pack();
        }
    }

    pub fn pad(&mut self, rows: usize) {
        self.slots.resize(rows.max(self.slots.len()), BLANK);
    }

    pub fn reserve(&mut self, rows: usize) {
        self.slots.reserve(rows);
    }

    pub fn intern(&mut self, text: &str, stored: Option<Stored>) -> Slot {
        if let Some(&index) = self.indices.get(text).filter(|&&index| self.stored[index] == stored) {
            return Slot::Text(index);
        }
        let text = Arc::<str>::from(text);
        self.indices.insert(text.clone(), self.texts.len());
        self.texts.push(text);
        self.stored.push(stored);
        Slot::Text(self.texts.len() - 1)
    }

    pub fn of_entries(entries: impl Iterator<Item = Entry>) -> Self {
        let mut cells = Self::default();
        cells.reserve(entries.size_hint().0);
        for entry in entries {
            match entry {
                Entry::Value(value) => cells.push(value),
                Entry::Stored(stored) => {
                    let slot = cells.intern(&stored.text(), Some(stored));
                    cells.slots.push(slot.pack());
                }
            }
        }
        cells
    }

    pub fn entry(&self, row: usize) -> Entry {
        let stored = if let Slot::Text(index) = self.get(row) { self.stored[index] } else { None };
        stored.map_or_else(|| self.value(row).into(), Entry::Stored)
    }

    pub fn push(&mut self, value: Value) {
        let slot = match value {
            Value::Number(number) if number.is_finite() => Slot::Number(number),
            Value::Number(number) if number.is_infinite() => self.intern(&number.to_string(), None),
            Value::Text(text) if !text.is_empty() => self.intern(&text, None),
            _ => Slot::Blank,
        };
        self.slots.push(slot.pack());
    }

    /// A percentage or a duration is the number that it counts as.
    pub fn value(&self, row: usize) -> Value {
        match self.get(row) {
            Slot::Blank => Value::Blank,
            Slot::Number(number) => Value::Number(number),
            Slot::Text(index) => match self.stored[index].and_then(Stored::number) {
                Some(number) => Value::Number(number),
                None => Value::Text(self.texts[index].to_string()),
            },
        }
    }

    /// The cell as a person sees it; empty for a blank.
    pub fn text(&self, row: usize) -> Cow<'_, str> {
        match self.get(row) {
            Slot::Blank => "".into(),
            Slot::Number(number) => number.to_string().into(),
            Slot::Text(index) => (*self.texts[index]).into(),
        }
    }

    /// Gives the slot that each of the other's texts now has.
    pub fn append(&mut self, other: &Self) -> Vec<Slot> {
        let moved: Vec<Slot> =
            other.texts.iter().zip(&other.stored).map(|(text, stored)| self.intern(text, *stored)).collect();
        self.slots
            .extend(other.iter().map(|slot| if let Slot::Text(index) = slot { moved[index] } else { slot }.pack()));
        moved
    }

    /// Some rows, with only the texts that they use.
    pub fn select(&self, rows: &[usize]) -> Self {
        self.with_slots(rows.iter().map(|&row| self.get(row).pack()).collect())
    }

    /// As [`Self::select`] for rising rows, in the memory that the cells already have.
    pub fn keep(mut self, rows: &[usize]) -> Self {
        self.pad(rows.last().map_or(0, |last| last + 1));
        rows.iter().enumerate().for_each(|(new, &old)| self.slots[new] = self.slots[old]);
        self.slots.truncate(rows.len());
        let slots = std::mem::take(&mut self.slots);
        self.with_slots(slots)
    }

    fn with_slots(&self, mut slots: Vec<u64>) -> Self {
        let mut cells = Self::default();
        let mut moved = vec![None; self.texts.len()];
        for bits in &mut slots {
            if let Slot::Text(index) = Slot::unpack(*bits) {
                *bits = moved[index].get_or_insert_with(|| cells.intern(&self.texts[index], self.stored[index])).pack();
            }
        }
        Self { slots, ..cells }
    }
}

impl<V: Into<Value>> FromIterator<V> for Cells {
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Self {
        Self::of_entries(values.into_iter().map(|value| Entry::Value(value.into())))
    }
}
