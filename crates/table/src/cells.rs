//! One column's raw cells, at eight bytes each: a number is itself, and a text is an index hidden in a NaN.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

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
    indices: HashMap<Arc<str>, usize>,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn texts(&self) -> &[Arc<str>] {
        &self.texts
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

    pub fn intern(&mut self, text: &str) -> Slot {
        if let Some(&index) = self.indices.get(text) {
            return Slot::Text(index);
        }
        let text = Arc::<str>::from(text);
        self.indices.insert(text.clone(), self.texts.len());
        self.texts.push(text);
        Slot::Text(self.texts.len() - 1)
    }

    pub fn push(&mut self, value: Value) {
        let slot = match value {
            Value::Number(number) if number.is_finite() => Slot::Number(number),
            Value::Number(number) if number.is_infinite() => self.intern(&number.to_string()),
            Value::Text(text) if !text.is_empty() => self.intern(&text),
            _ => Slot::Blank,
        };
        self.slots.push(slot.pack());
    }

    pub fn value(&self, row: usize) -> Value {
        match self.get(row) {
            Slot::Blank => Value::Blank,
            Slot::Number(number) => Value::Number(number),
            Slot::Text(index) => Value::Text(self.texts[index].to_string()),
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

    pub fn append(&mut self, other: &Self) {
        let moved: Vec<Slot> = other.texts.iter().map(|text| self.intern(text)).collect();
        self.slots
            .extend(other.iter().map(|slot| if let Slot::Text(index) = slot { moved[index] } else { slot }.pack()));
    }

    /// Some rows, with only the texts that they use.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self::with_texts(rows.iter().map(|&row| self.get(row).pack()).collect(), &self.texts)
    }

    /// As [`Self::select`] for rising rows, in the memory that the cells already have.
    pub fn keep(mut self, rows: &[usize]) -> Self {
        self.pad(rows.last().map_or(0, |last| last + 1));
        rows.iter().enumerate().for_each(|(new, &old)| self.slots[new] = self.slots[old]);
        self.slots.truncate(rows.len());
        Self::with_texts(self.slots, &self.texts)
    }

    fn with_texts(mut slots: Vec<u64>, texts: &[Arc<str>]) -> Self {
        let mut cells = Self::default();
        let mut moved = vec![None; texts.len()];
        for bits in &mut slots {
            if let Slot::Text(index) = Slot::unpack(*bits) {
                *bits = moved[index].get_or_insert_with(|| cells.intern(&texts[index])).pack();
            }
        }
        Self { slots, ..cells }
    }
}

impl<V: Into<Value>> FromIterator<V> for Cells {
    fn from_iter<I: IntoIterator<Item = V>>(values: I) -> Self {
        let values = values.into_iter();
        let mut cells = Self::default();
        cells.reserve(values.size_hint().0);
        values.for_each(|value| cells.push(value.into()));
        cells
    }
}
