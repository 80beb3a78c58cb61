//! A column in which only some cells are shown as percentages. Its 0.18 among 17% and 19% has lost its format.

use std::sync::Arc;

use crate::Column;
use crate::cells::Slot;
use crate::stored::Stored;

/// How many powers of ten nearer to the column's other values a cell must come, to be taken on their scale.
const MARGIN: f64 = 0.5;

/// Brings the cells of the rarer kind to the scale of the others. Gives the rows that were changed, or if there are
/// none, those that would fit on either scale.
pub(crate) fn one_scale(column: &mut Column) -> Vec<usize> {
    let shares = column.rows_stored(|stored| matches!(stored, Stored::Share(_)));
    if shares.is_empty() {
        return Vec::new();
    }
    let bare: Vec<usize> = (0..column.rows()).filter(|&row| matches!(column.cells.get(row), Slot::Number(_))).collect();
    let is_usual = shares.len() >= bare.len();
    let (usual, rare, factor) = if is_usual { (shares, bare, 2.0) } else { (bare, shares, -2.0) };
    let size = |column: &Column, row: usize| column.cell(row).number().filter(|n| *n != 0.0).map(|n| n.abs().log10());
    let sizes = usual.iter().filter_map(|&row| size(column, row));
    let Some((low, high)) = sizes.clone().reduce(f64::min).zip(sizes.reduce(f64::max)) else { return Vec::new() };
    let distance = |size: f64| (size - size.clamp(low, high)).abs();
    let mut changed = Vec::new();
    let mut doubtful = Vec::new();
    for row in rare {
        let Some(size) = size(column, row) else { continue };
        if distance(size + factor) + MARGIN < distance(size) {
            switch_format(column, row);
            changed.push(row);
        } else if distance(size + factor) <= distance(size) {
            doubtful.push(row);
        }
    }
    if changed.is_empty() { doubtful } else { changed }
}

/// The stored number stays the same, so the cell is handed back with its value.
fn switch_format(column: &mut Column, row: usize) {
    match column.cells.get(row) {
        Slot::Number(share) => column.set_stored(row, Stored::Share(share)),
        Slot::Text(index) => {
            if let Some(Stored::Share(share)) = column.cells.stored(index) {
                Arc::make_mut(&mut column.cells).set(row, Slot::Number(share));
            }
        }
        Slot::Blank => {}
    }
}
