//! Which rows count, and what blanks that mean "as above" stand for.

use std::borrow::Cow;

use jominy_table::{Cell, Table};

use super::inputs::Inputs;
use super::roles::{self, ColumnRole, Reason, Use};
use super::{exclusion, targets};
use crate::error::{DataError, DataNotice};
use crate::schema::values::{self, Tally};
use crate::{Error, Spec};

/// The table after the study's words, `--fill-down`, `--exclude` and `--where`.
pub(crate) fn prepare<'a>(table: &'a Table, spec: &Spec, tally: &mut Tally) -> Result<Cow<'a, Table>, Error> {
    // Rows are known by their cells as written, before any is filled in.
    let mut is_kept = exclusion::kept(table, &spec.table.exclude, &mut tally.others)?;
    let mut table = values::with_words(table, &spec.table.words)?;
    let judge = |table: &Table| roles::judge(table, spec, &targets::wanted(table, spec)?);
    if spec.table.fill_down {
        let roles = judge(&table)?;
        fill_down(table.to_mut(), &roles, tally);
    }
    if !is_kept.contains(&false) && spec.table.filters.is_empty() {
        return Ok(table);
    }
    if !spec.table.filters.is_empty() {
        // Read once in full, so that a filter can name the elements of a formula and derived inputs.
        let inputs = Inputs::read(&table, spec, &mut judge(&table)?, &mut Tally::default())?;
        for text in &spec.table.filters {
            let (expr, others) = inputs.expression(&table, text)?;
            if !expr.is_condition() {
                return Err(DataError::FilterIsNoCondition { text: text.clone() }.into());
            }
            is_kept
                .iter_mut()
                .zip(inputs.evaluate(&table, &expr, &others))
                .for_each(|(is_kept, value)| *is_kept &= value == 1.0);
        }
    }
    let kept: Vec<usize> = (0..table.rows()).filter(|&row| is_kept[row]).collect();
    if kept.is_empty() {
        return Err(DataError::NoRowsLeft { filters: spec.table.filters.clone() }.into());
    }
    tally.others.push(DataNotice::RowsLeftOut { count: table.rows() - kept.len(), kept: kept.len() });
    Ok(Cow::Owned(table.select_rows(&kept)))
}

/// Results are never filled in. A composition is filled in only as a whole, since a blank part may be a zero.
fn fill_down(table: &mut Table, roles: &[ColumnRole], tally: &mut Tally) {
    let elements: Vec<usize> = (0..roles.len()).filter(|&column| roles[column].element.is_some()).collect();
    let is_bare = |row: usize| elements.iter().all(|&column| table.columns[column].cell(row) == Cell::Blank);
    let is_bare: Vec<bool> = (0..table.rows()).map(is_bare).collect();
    for (column, role) in roles.iter().enumerate() {
        if role.is_variable() || role.role == Use::Group || matches!(role.reason, Reason::Identifier | Reason::Sparse) {
            let filled = table.columns[column].fill_down(|row| role.element.is_none() || is_bare[row]);
            filled.into_iter().for_each(|row| tally.count(DataNotice::FilledDown, table, row, column));
        }
    }
}

/// Whether a column is written once at the top of each block of rows: often blank, and never the same twice running.
pub(crate) fn is_written_once(table: &Table, column: usize) -> bool {
    let cells = &table.columns[column];
    let is_blank = |row: usize| cells.cell(row) == Cell::Blank;
    let blanks = (0..table.rows()).filter(|&row| is_blank(row)).count();
    let repeats =
        || (1..table.rows()).filter(|&row| !is_blank(row) && cells.value(row) == cells.value(row - 1)).count();
    let is_closing = || (1..table.rows()).rfind(|&row| !is_blank(row)).is_some_and(|last| 2 * last >= table.rows());
    5 * blanks >= 2 * table.rows()
        && table.rows() > 0
        && !is_blank(0)
        && is_closing()
        && 20 * repeats() <= table.rows() - blanks
}

/// Counts the blanks that probably mean "as above": in such a column, or where most of a row's inputs stop at once.
pub(crate) fn note_ditto_blanks(table: &Table, roles: &[ColumnRole], tally: &mut Tally) {
    let is_blank = |row: usize, column: usize| table.columns[column].cell(row) == Cell::Blank;
    let inputs: Vec<usize> =
        (0..roles.len()).filter(|&column| roles[column].is_variable() && roles[column].element.is_none()).collect();
    let gappy: Vec<usize> = inputs
        .iter()
        .copied()
        .filter(|&column| table.columns[column].cells().any(|cell| cell == Cell::Blank))
        .collect();
    let once: Vec<usize> = gappy.iter().copied().filter(|&column| is_written_once(table, column)).collect();
    for row in (1..table.rows()).filter(|_| !gappy.is_empty()) {
        let stopped: Vec<usize> =
            gappy.iter().copied().filter(|&column| is_blank(row, column) && !is_blank(row - 1, column)).collect();
        let left = inputs.iter().filter(|&&column| !is_blank(row, column)).count();
        let columns = if stopped.len() >= 3 * left + 2 { &stopped } else { &once };
        columns
            .iter()
            .filter(|&&column| is_blank(row, column))
            .for_each(|&column| tally.count(DataNotice::BlanksLookAsAbove, table, row, column));
    }
}
