//! Settles the parts of a composition in each row: `Bal.`, blanks and scale.

use jominy_base::Matrix;
use jominy_table::{Cell, Table};

use super::values::Tally;
use super::{Composition, Schema};
use crate::error::DataNotice;

/// A row within this share of its total is complete. Rounding eight parts to whole percents can miss by two.
pub const SLACK: f64 = 0.025;
/// A full composition that adds up to less than this is in ratios or fractions, and not in percent.
pub(crate) const RATIOS: f64 = 25.0;

pub(crate) fn sum(row: &[f64], parts: &[usize]) -> f64 {
    parts.iter().map(|&part| row[part]).filter(|amount| !amount.is_nan()).sum()
}

/// `columns` gives each variable's column in `table`, where it has one.
pub(crate) fn settle(schema: &Schema, table: &Table, columns: &[Option<usize>], rows: &mut Matrix, tally: &mut Tally) {
    let Some(composition @ Composition { parts, .. }) = &schema.composition else { return };
    let balance = schema.balance();
    for row in 0..rows.rows() {
        let amounts = rows.row_mut(row);
        let cell = |part: usize| columns[part].map(|column| table.columns[column].cell(row));
        let Some(first) = parts.iter().find_map(|&part| columns[part].filter(|_| !amounts[part].is_nan())) else {
            // A pure metal is `Bal.` and nothing else. Otherwise the row has no composition at all.
            if let Some(&pure) = parts.iter().find(|&&part| cell(part) == Some(Cell::Balance)) {
                let is_added = |&part: &usize| part == pure || composition.optional.contains(&part);
                if parts.iter().all(is_added) {
                    parts.iter().for_each(|&part| amounts[part] = 0.0);
                    amounts[pure] = composition.total.unwrap_or(100.0);
                }
            }
            continue;
        };
        let marked = parts.iter().copied().find(|&part| cell(part) == Some(Cell::Balance));
        let rest = marked.or(balance.filter(|&part| cell(part).is_none_or(|cell| cell.is_absent())));
        let given = sum(amounts, parts);
        let total = composition.total.unwrap_or(100.0);
        let is_ratio =
            composition.rescaled && rest.is_none() && given > 0.0 && given < RATIOS.min(total * (1.0 - SLACK));
        let is_whole = rest.is_none() && (is_ratio || (given - total).abs() <= total * SLACK && given >= total * 0.985);
        let has_rest = rest.is_some() || composition.base.is_some();
        for &part in parts.iter().filter(|&&part| Some(part) != rest) {
            let is_left_blank = || match (cell(part), columns[part]) {
                (Some(Cell::Missing), Some(column)) => !table.columns[column].text(row).contains(char::is_alphabetic),
                (cell, _) => cell == Some(Cell::Blank),
            };
            let is_zero = || {
                is_whole && cell(part) != Some(Cell::Word)
                    || has_rest && composition.optional.contains(&part) && is_left_blank()
            };
            let is_unreported = |&[base, residual]: &[usize; 2]| {
                residual == part
                    && cell(part).is_some_and(Cell::is_absent)
                    && (rest == Some(base) || amounts[base] > given / 2.0)
            };
            if amounts[part].is_nan() && is_zero() && !composition.residual.iter().any(is_unreported) {
                amounts[part] = 0.0;
                columns[part].inspect(|&column| tally.count(DataNotice::BlanksAsZero, table, row, column));
            }
        }
        if is_ratio {
            parts.iter().for_each(|&part| amounts[part] *= total / given);
            tally.count(DataNotice::RowsRescaled, table, row, first);
        }
        if let Some(rest) = rest {
            amounts[rest] = composition.rest(amounts, rest);
            if amounts[rest] < -total * SLACK {
                amounts[rest] = f64::NAN;
                tally.count(DataNotice::NoRoomForBalance, table, row, columns[rest].unwrap_or(first));
            }
            amounts[rest] = amounts[rest].clamp(0.0, f64::INFINITY);
        }
    }
}
