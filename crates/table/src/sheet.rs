//! A table to be written: one row of headers over columns of values.

use std::path::Path;
use std::sync::Arc;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::cells::{Cells, Entry, Value};
use crate::{Error, Format, Table, atomic, write};

/// Columns may differ in length: the shorter end in blanks. Serialises as `{ headers, rows }`.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    headers: Vec<String>,
    pub(crate) columns: Vec<Arc<Cells>>,
}

impl Sheet {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn from_rows(headers: Vec<String>, rows: impl IntoIterator<Item = Vec<Value>>) -> Self {
        let mut sheet = Self { columns: headers.iter().map(|_| Arc::default()).collect(), headers };
        rows.into_iter().for_each(|row| sheet.push_row(row));
        sheet
    }

    pub(crate) fn from_cells(columns: impl Iterator<Item = (String, Arc<Cells>)>) -> Self {
        let (headers, columns) = columns.unzip();
        Self { headers, columns }
    }

    pub fn headers(&self) -> &[String] {
        &self.headers
    }

    pub fn rows(&self) -> usize {
        self.columns.iter().map(|cells| cells.len()).max().unwrap_or(0)
    }

    pub fn value(&self, row: usize, column: usize) -> Value {
        self.columns[column].value(row)
    }

    /// As [`Self::value`], but a date or a duration keeps its type.
    pub fn entry(&self, row: usize, column: usize) -> Entry {
        self.columns[column].entry(row)
    }

    /// Each value with its header.
    pub fn named_row(&self, row: usize) -> impl Iterator<Item = (String, Value)> {
        self.headers().iter().cloned().zip(self.row(row))
    }

    pub fn row(&self, row: usize) -> Vec<Value> {
        self.columns.iter().map(|cells| cells.value(row)).collect()
    }

    /// Takes numbers (NaN is blank), texts or values. A column that already has this header is replaced.
    pub fn push_column<V: Into<Value>>(&mut self, header: impl Into<String>, values: impl IntoIterator<Item = V>) {
        self.insert_column(self.columns.len(), header, values);
    }

    /// A result beside the user's own columns. One of theirs with this header stays, and the result's then ends in
    /// `_computed`. What an earlier prediction left is brought up to date.
    pub fn add_result<V: Into<Value>>(&mut self, header: impl Into<String>, values: impl IntoIterator<Item = V>) {
        let header = header.into();
        match self.headers.iter().position(|known| *known == header) {
            None => self.push_column(header, values),
            Some(at) if self.is_earlier_result(at) => self.columns[at] = Arc::new(values.into_iter().collect()),
            Some(_) => self.add_result(header + "_computed", values),
        }
    }

    /// Predictions stand to the right of the user's columns, and start with `Y_pred` and `Y_sd`.
    fn is_earlier_result(&self, at: usize) -> bool {
        let starts_results = |pair: &[String]| {
            pair[0].strip_suffix("_pred").is_some_and(|target| pair[1].starts_with(&format!("{target}_sd")))
        };
        self.headers[at].ends_with("_pred")
            || self.headers[at].ends_with("_computed")
            || self.headers[..=at].windows(2).any(starts_results)
    }

    pub fn insert_column<V: Into<Value>>(
        &mut self,
        at: usize,
        header: impl Into<String>,
        values: impl IntoIterator<Item = V>,
    ) {
        let header = header.into();
        self.remove_column(&header);
        let at = at.min(self.columns.len());
        self.headers.insert(at, header);
        self.columns.insert(at, Arc::new(values.into_iter().collect()));
    }

    pub fn remove_column(&mut self, header: &str) {
        if let Some(at) = self.headers.iter().position(|known| known == header) {
            self.headers.remove(at);
            self.columns.remove(at);
        }
    }

    /// Values past the last header are dropped.
    pub fn push_row(&mut self, values: Vec<Value>) {
        let rows = self.rows();
        for (cells, value) in self.columns.iter_mut().map(Arc::make_mut).zip(values) {
            cells.pad(rows);
            cells.push(value);
        }
    }

    pub fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            headers: self.headers.clone(),
            columns: self.columns.iter().map(|cells| cells.select(rows).into()).collect(),
        }
    }

    /// The sheet as if it had been written and read again.
    pub fn to_table(&self, name: &str) -> Result<Table, Error> {
        let column = |(header, cells): (&String, &Arc<Cells>)| {
            (header.clone(), (0..self.rows()).map(|row| cells.entry(row)).collect::<Vec<_>>())
        };
        Table::from_columns(name, self.headers.iter().zip(&self.columns).map(column).collect())
    }

    pub fn to_bytes(&self, format: Format) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        write::check(self, format)?;
        write::sheet(self, format, &mut bytes)
            .map_err(|error| Error::CannotWrite { path: format!("{format:?}"), cause: error.to_string() })?;
        Ok(bytes)
    }

    /// Writes atomically, in the format that the name asks for.
    pub fn save(&self, path: &Path, force: bool) -> Result<(), Error> {
        let format = Format::of(path)?;
        write::check(self, format)?;
        atomic::stream(path, force, |file| write::sheet(self, format, file))
    }
}

impl PartialEq for Sheet {
    fn eq(&self, other: &Self) -> bool {
        self.headers == other.headers
            && self.rows() == other.rows()
            && (0..self.rows()).all(|row| self.row(row) == other.row(row))
    }
}

impl Serialize for Sheet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut sheet = serializer.serialize_struct("Sheet", 2)?;
        sheet.serialize_field("headers", &self.headers)?;
        sheet.serialize_field("rows", &(0..self.rows()).map(|row| self.row(row)).collect::<Vec<_>>())?;
        sheet.end()
    }
}
