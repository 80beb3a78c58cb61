//! When each row was run, where a column says so.

use std::collections::HashMap;

use jominy_table::Table;

use super::{ColumnRole, Dataset, Use};
use crate::vocabulary;

#[derive(Clone, Debug, PartialEq)]
pub struct RunOrder {
    pub header: String,
    /// By the number of a row in the sheet.
    runs: HashMap<u32, f64>,
}

impl RunOrder {
    /// The column must have a number or a date in every row.
    pub(super) fn read(table: &Table, columns: &[ColumnRole]) -> Option<Self> {
        let unused = table.columns.iter().zip(columns).filter(|(_, role)| role.role == Use::Ignored);
        unused.map(|(column, _)| column).filter(|column| tells_order(&column.header.name)).find_map(|column| {
            let run = |row: usize| column.cell(row).number().or_else(|| day(&column.text(row)));
            let runs = (0..table.rows()).map(|row| Some((table.sheet_rows[row], run(row)?)));
            Some(Self { header: column.header.text.clone(), runs: runs.collect::<Option<_>>()? })
        })
    }
}

/// A serial number may have been given after sorting, and a design's standard order is not the order of its runs.
fn tells_order(name: &str) -> bool {
    let name = vocabulary::words(name).concat();
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    has(&["run", "order", "sequence", "date", "顺序", "次序", "验号", "验序号", "日期"])
        && !has(&["std", "standard", "标准"])
}

/// Of a date with the year first, in days of about the right length.
fn day(text: &str) -> Option<f64> {
    let mut parts = text.split(|letter: char| !letter.is_ascii_digit()).filter_map(|part| part.parse::<f64>().ok());
    let year = parts.next().filter(|&year| year > 1900.0)?;
    Some((12.0 * year + parts.next()?) * 31.0 + parts.next()?)
}

impl Dataset {
    /// A number for each row that rises with the time of its run. The ledger's rows follow the table's.
    pub fn run_order(&self) -> Option<Vec<f64>> {
        let runs = &self.order.as_ref()?.runs;
        let mut latest = runs.values().copied().fold(f64::NEG_INFINITY, f64::max);
        let run = |row: usize| {
            runs.get(&self.sheet_row(row)).copied().unwrap_or_else(|| {
                latest += 1.0;
                latest
            })
        };
        Some((0..self.rows.rows()).map(run).collect())
    }
}
