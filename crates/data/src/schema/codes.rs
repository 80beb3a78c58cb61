//! Numbers that mean a blank.

use std::borrow::Cow;

use jominy_table::{Column, Kind, Table};

use super::values::Tally;
use crate::error::DataNotice;

/// What loggers and statistics packages write where there is no value.
const CODES: [f64; 7] = [-99.0, -99.9, -999.0, -999.9, -9999.0, -99999.0, -999999.0];

/// Whether a column's own numbers show that it cannot be negative: some are positive, and none is negative but a code.
pub(crate) fn is_unsigned(column: &Column) -> bool {
    column.numbers().any(|number| number > 0.0) && !has_negative_values(column)
}

fn has_negative_values(column: &Column) -> bool {
    column.numbers().any(|number| number < 0.0 && !CODES.contains(&number))
}

/// Makes a blank of each code in a column whose quantity cannot be negative, unless other cells show that it can.
pub(crate) fn clear(table: &mut Cow<Table>, column: usize, tally: &mut Tally) {
    let cells = &table.columns[column];
    let rows: Vec<usize> =
        cells.numbers().enumerate().filter(|(_, number)| CODES.contains(number)).map(|(row, _)| row).collect();
    if rows.is_empty() || cells.kind != Kind::Number || has_negative_values(cells) {
        return;
    }
    rows.iter().for_each(|&row| tally.count(DataNotice::CodesAsMissing, table, row, column));
    table.to_mut().columns[column].mark_missing(&rows);
}
