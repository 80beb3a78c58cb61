//! Which rows count, once their blanks have been understood.

use std::borrow::Cow;

use jominy_table::{Cell, Column, Table};

use super::inputs::Inputs;
use super::roles::{self, Use};
use super::{blanks, exclusion, targets};
use crate::error::{DataError, DataNotice};
use crate::schema::codes;
use crate::schema::values::{self, Tally};
use crate::{Error, Spec};

/// The table after the study's words, `--fill-down`, `--exclude` and `--where`.
pub(crate) fn prepare<'a>(table: &'a Table, spec: &Spec, tally: &mut Tally) -> Result<Cow<'a, Table>, Error> {
    // Rows are known by their cells as written, before any is filled in.
    let mut is_kept = exclusion::kept(table, &spec.table.exclude, &mut tally.others)?;
    let mut table = values::with_words(table, &spec.table.words)?;
    let judge = |table: &Table| roles::judge(table, spec, &targets::wanted(table, spec)?);
    // Sources are carried down first, since the row that names one may be left out.
    let has_blanks = |column: &Column| column.cells().any(|cell| cell == Cell::Blank);
    if table.columns.iter().any(has_blanks) {
        let roles = judge(&table)?;
        let source = roles.iter().position(|role| role.role == Use::Group);
        if let Some(source) = source.filter(|&source| has_blanks(&table.columns[source])) {
            blanks::fill_sources(table.to_mut(), source, tally);
        }
        if spec.table.fill_down {
            blanks::fill_down(table.to_mut(), &roles, tally);
        }
    }
    // Only now, so that a code for no value is never taken for "as above".
    for column in 0..table.columns.len() {
        if codes::is_unsigned(&table.columns[column]) {
            codes::clear(&mut table, column, tally);
        }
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
