//! A sheet's raw cells. Only rows and columns that hold something take room, so a stray far cell costs nothing.

use crate::cells::{Cells, Slot};
use crate::number::{Decimal, Evidence};
use crate::{Error, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Place, Stored};

/// Sheet rows count from 1 and columns from 0. Both ends are included.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Merge {
    pub rows: (u32, u32),
    pub columns: (u32, u32),
}

#[derive(Debug, Default)]
pub(crate) struct Grid {
    /// The sheet's number of each stored row, rising.
    pub rows: Vec<u32>,
    /// Indexed by sheet column.
    pub columns: Vec<Cells>,
    pub merges: Vec<Merge>,
    /// The sheet rows and columns of formulas that have no saved value.
    pub unsaved: Vec<(u32, usize)>,
    /// How many fields each row of a text file has.
    pub fields: Vec<u16>,
    /// The decimal marks seen in cells that were stored as numbers.
    pub evidence: Evidence,
    /// The mark that the file's form suggests, where its cells do not tell.
    pub likely: Option<Decimal>,
    pub used_columns: usize,
}

/// Excel's own limit.
const LAST_COLUMN: usize = 16_383;

pub(crate) fn is_ink(c: char) -> bool {
    !c.is_whitespace() && !matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

impl Grid {
    /// The cells of a column, and the index in them of a sheet row. Rows must come in order.
    #[inline]
    fn open(&mut self, row: u32, column: usize, at: &Place) -> Result<(&mut Cells, usize), Error> {
        if self.rows.last() != Some(&row) {
            if self.rows.last() > Some(&row) {
                return Err(Error::DamagedFile { at: at.clone(), cause: "its rows are out of order".into() });
            }
            self.rows.push(row);
            self.check_size(at)?;
        }
        if self.columns.get(column).is_none_or(|cells| cells.len() == 0) {
            self.used_columns = if column > LAST_COLUMN { usize::MAX } else { self.used_columns + 1 };
            self.check_size(at)?;
            self.columns.resize_with(self.columns.len().max(column + 1), Cells::default);
        }
        Ok((&mut self.columns[column], self.rows.len() - 1))
    }

    #[inline]
    pub fn put_number(&mut self, row: u32, column: usize, number: f64, at: &Place) -> Result<(), Error> {
        let (cells, index) = self.open(row, column, at)?;
        cells.set(index, Slot::Number(number));
        Ok(())
    }

    pub fn put_text(&mut self, row: u32, column: usize, text: &str, at: &Place) -> Result<(), Error> {
        let text = text.trim_matches(|c| !is_ink(c));
        if !text.is_empty() {
            let (cells, index) = self.open(row, column, at)?;
            let slot = cells.intern(text, None);
            cells.set(index, slot);
        }
        Ok(())
    }

    pub fn put_stored(&mut self, row: u32, column: usize, stored: Stored, at: &Place) -> Result<(), Error> {
        let (cells, index) = self.open(row, column, at)?;
        let slot = cells.intern(&stored.text(), Some(stored));
        cells.set(index, slot);
        Ok(())
    }

    /// Gives a cell that has been put another text.
    pub fn replace(&mut self, row: u32, column: usize, text: &str) {
        if let Some(index) = self.rows.binary_search(&row).ok().filter(|&index| !self.is_blank(index, column)) {
            let cells = &mut self.columns[column];
            let slot = cells.intern(text.trim(), None);
            cells.set(index, slot);
        }
    }

    fn check_size(&self, at: &Place) -> Result<(), Error> {
        if self.used_columns > MAX_COLUMNS {
            Err(Error::TooManyColumns { at: at.clone(), limit: MAX_COLUMNS })
        } else if self.rows.len() > MAX_ROWS + 100 {
            Err(Error::TooManyRows { at: at.clone(), limit: MAX_ROWS })
        } else if self.rows.len() * self.used_columns > MAX_CELLS {
            Err(Error::TooManyCells { at: at.clone(), limit: MAX_CELLS })
        } else {
            Ok(())
        }
    }

    /// Adds the rows of the next piece of a text file, which follow sheet row `offset`.
    pub fn append(&mut self, other: Self, offset: u32, at: &Place) -> Result<(), Error> {
        let rows = self.rows.len();
        self.rows.extend(other.rows.iter().map(|row| row + offset));
        self.used_columns = self.used_columns.max(other.used_columns);
        self.check_size(at)?;
        self.columns.resize_with(self.columns.len().max(other.columns.len()), Cells::default);
        for (cells, more) in self.columns.iter_mut().zip(&other.columns).filter(|(_, more)| more.len() > 0) {
            cells.pad(rows);
            cells.append(more);
        }
        self.fields.extend(other.fields);
        self.evidence.add(other.evidence);
        Ok(())
    }

    /// The sheet columns that hold anything.
    pub fn used(&self) -> Vec<usize> {
        (0..self.columns.len()).filter(|&column| self.columns[column].len() > 0).collect()
    }

    pub fn is_blank(&self, row: usize, column: usize) -> bool {
        self.columns.get(column).is_none_or(|cells| cells.get(row) == Slot::Blank)
    }

    /// Whether blank rows come just before a stored row.
    pub fn follows_gap(&self, row: usize) -> bool {
        row > 0 && self.rows[row] > self.rows[row - 1] + 1
    }
}
