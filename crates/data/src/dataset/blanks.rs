//! Blanks that mean "as above".

use jominy_table::{Cell, Column, Table};

use super::roles::{ColumnRole, Reason, Use};
use crate::error::DataNotice;
use crate::schema::values::Tally;

/// For each row, whether it is blank under a source that is named once, at the top of its rows.
///
/// A blank under a name that is written on row after row is no such thing, unless nearly all others are written
/// once: there the source is unknown.
fn under_a_source(column: &Column) -> Vec<bool> {
    let is_blank: Vec<bool> = column.cells().map(|cell| cell == Cell::Blank).collect();
    let mut is_under = vec![false; is_blank.len()];
    let is_repeat = |row: usize| row > 0 && column.value(row) == column.value(row - 1);
    let named = || (0..is_blank.len()).filter(|&row| !is_blank[row]);
    let is_the_habit = 10 * named().filter(|&row| is_repeat(row)).count() <= named().count();
    let mut start = 0;
    let mut longest = 0;
    for run in is_blank.chunk_by(|one, other| one == other) {
        let is_named_once = run[0] && start > 0 && (is_the_habit || !is_repeat(start - 1));
        // Names that simply stop do not claim the rest of the table.
        let is_abandoned = start + run.len() == is_blank.len() && run.len() > start && run.len() > 3 * longest;
        if is_named_once && !is_abandoned {
            is_under[start..start + run.len()].fill(true);
            longest = longest.max(run.len());
        }
        start += run.len();
    }
    is_under
}

pub(super) fn fill_sources(table: &mut Table, column: usize, tally: &mut Tally) {
    let is_under = under_a_source(&table.columns[column]);
    let filled = table.columns[column].fill_down(|row| is_under[row]);
    filled.into_iter().for_each(|row| tally.count(DataNotice::SourcesCarriedDown, table, row, column));
}

/// The cells that `--fill-down` fills, as rows for each column. Results are never filled in, and nothing is carried
/// from one source to the next. A composition is filled in only as a whole, since a blank part may be a zero.
fn dittos(table: &Table, roles: &[ColumnRole]) -> Vec<(usize, Vec<usize>)> {
    let elements: Vec<&Column> =
        table.columns.iter().zip(roles).filter(|(_, role)| role.element.is_some()).map(|(cells, _)| cells).collect();
    let is_bare = |row: usize| elements.iter().all(|cells| cells.cell(row) == Cell::Blank);
    let source = roles.iter().position(|role| role.role == Use::Group).map(|column| &table.columns[column]);
    let is_new_source = |row: usize| {
        source.is_some_and(|source| source.cell(row) != Cell::Blank && source.value(row) != source.value(row - 1))
    };
    let rows_of = |column: usize| {
        let mut rows = Vec::new();
        let mut has_value = false;
        for (row, cell) in table.columns[column].cells().enumerate() {
            let is_ditto = cell == Cell::Blank
                && has_value
                && !is_new_source(row)
                && (roles[column].element.is_none() || is_bare(row));
            rows.extend(is_ditto.then_some(row));
            has_value = is_ditto || cell != Cell::Blank;
        }
        (column, rows)
    };
    let is_filled_in = |&column: &usize| {
        let role = &roles[column];
        role.is_variable() || role.role == Use::Group || role.is_label() || role.reason == Reason::Sparse
    };
    (0..roles.len()).filter(is_filled_in).map(rows_of).collect()
}

pub(super) fn fill_down(table: &mut Table, roles: &[ColumnRole], tally: &mut Tally) {
    for (column, rows) in dittos(table, roles) {
        table.columns[column].fill_down(|row| rows.binary_search(&row).is_ok());
        rows.into_iter().for_each(|row| tally.count(DataNotice::FilledDown, table, row, column));
    }
}

/// Whether a column is written once at the top of each block of rows: often blank, and never the same twice running.
fn is_written_once(cells: &Column) -> bool {
    let rows = cells.rows();
    let is_blank = |row: usize| cells.cell(row) == Cell::Blank;
    let blanks = (0..rows).filter(|&row| is_blank(row)).count();
    let repeats = || (1..rows).filter(|&row| !is_blank(row) && cells.value(row) == cells.value(row - 1)).count();
    let is_closing = || (1..rows).rfind(|&row| !is_blank(row)).is_some_and(|last| 2 * last >= rows);
    5 * blanks >= 2 * rows && rows > 0 && !is_blank(0) && is_closing() && 20 * repeats() <= rows - blanks
}

/// Where an input is written once for each block, or most of a row's inputs stop at once, counts the very cells that
/// `--fill-down` would fill.
pub(super) fn note_dittos(table: &Table, roles: &[ColumnRole], tally: &mut Tally) {
    let inputs = table.columns.iter().zip(roles).filter(|(_, role)| role.is_variable() && role.element.is_none());
    let inputs: Vec<&Column> = inputs.map(|(cells, _)| cells).collect();
    let stop_at_once = |row: usize| {
        let left = inputs.iter().filter(|cells| cells.cell(row) != Cell::Blank).count();
        let has_stopped = |cells: &&&Column| cells.cell(row) == Cell::Blank && cells.cell(row - 1) != Cell::Blank;
        inputs.iter().filter(has_stopped).count() >= 3 * left + 2
    };
    let has_blanks = inputs.iter().any(|cells| cells.cells().any(|cell| cell == Cell::Blank));
    if has_blanks && (inputs.iter().any(|cells| is_written_once(cells)) || (1..table.rows()).any(stop_at_once)) {
        for (column, rows) in dittos(table, roles) {
            rows.into_iter().for_each(|row| tally.count(DataNotice::BlanksLookAsAbove, table, row, column));
        }
    }
}
