//! Lives that are only bounds: those that a run-out column marks, and whatever is computed from a bound.

use jominy_base::Expr;
use jominy_table::{Cell, Column, Header, Table};

use crate::observation::Bound;
use crate::{Observation, vocabulary};

/// What a test that was stopped is called, in a header or a cell, as words run together.
const STOPPED: [&str; 9] =
    ["runout", "censored", "suspended", "unbroken", "survived", "未断", "未失效", "越出", "溢出"];
/// Cells that say yes under such a header. Anything else there says no.
const YES: [&str; 13] = [">", "≥", ">=", "+", "*", "x", "y", "yes", "true", "1", "ro", "是", "√"];
/// What the test measures until it stops.
const LIVES: [&str; 16] = [
    "life",
    "lifetime",
    "cycle",
    "cycles",
    "reversals",
    "n",
    "nf",
    "lgn",
    "logn",
    "lgnf",
    "lognf",
    "time",
    "tr",
    "寿",
    "周",
    "次",
];

fn says_stopped(text: &str) -> bool {
    let text = vocabulary::words(text).concat();
    STOPPED.iter().any(|word| text.contains(word)) && !text.starts_with("no") && !text.starts_with("uncensored")
}

fn is_life(header: &Header) -> bool {
    // `LgN` splits at its capital.
    let words = vocabulary::words(&header.name);
    words.iter().chain([&words.concat()]).any(|word| LIVES.contains(&word.as_str()))
        || header.unit.as_deref().is_some_and(|unit| ["cycles", "h", "次"].contains(&unit))
}

fn marks(column: &Column) -> impl Fn(usize) -> bool {
    let is_named = says_stopped(&column.header.name);
    move |row| match column.cell(row) {
        Cell::Number(value, _) => is_named && value == 1.0,
        _ => {
            says_stopped(&column.text(row))
                || is_named && YES.contains(&column.text(row).trim().to_lowercase().as_str())
        }
    }
}

/// The column that says which of this column's lives were cut short.
pub(super) fn column_for(table: &Table, life: usize) -> Option<usize> {
    let marks_some = |&other: &usize| {
        let column = &table.columns[other];
        let may_mark = column.kind != jominy_table::Kind::Number || says_stopped(&column.header.name);
        other != life && may_mark && (0..table.rows()).any(marks(column))
    };
    is_life(&table.columns[life].header).then(|| (0..table.columns.len()).find(marks_some))?
}

/// A life in a row that `marker` marks is at least what is written.
pub(super) fn stopped(table: &Table, marker: Option<usize>, row: usize, seen: Observation) -> Observation {
    match (seen, marker) {
        (Observation::Value(life, _), Some(marker)) if marks(&table.columns[marker])(row) => Observation::Above(life),
        _ => seen,
    }
}

/// For each row, the side on which the truth lies where the column gives only a bound.
pub(super) fn sides(table: &Table, column: usize) -> Vec<Option<Bound>> {
    let marker = column_for(table, column);
    let side = |row: usize| match table.columns[column].cell(row) {
        Cell::Above(_) => Some(Bound::Above),
        Cell::Below(_) => Some(Bound::Below),
        Cell::Number(value, _) => stopped(table, marker, row, Observation::exact(value)).bound(),
        _ => None,
    };
    (0..table.rows()).map(side).collect()
}

/// What is known of a formula at a row of which some values are bounds. It is a bound itself where all of those push it
/// one way, and unknown where they push both ways.
pub(super) fn derived(expr: &Expr, row: &[f64], bounds: impl Iterator<Item = (usize, Bound)>) -> Observation {
    let value = expr.eval(row);
    let mut pushes = Vec::new();
    for (variable, bound) in bounds {
        for share in [0.01, 0.5] {
            let mut moved = row.to_vec();
            let step = share * if row[variable] == 0.0 { 1.0 } else { row[variable].abs() };
            moved[variable] += bound.excess(step, 0.0);
            pushes.push(expr.eval(&moved) - value);
        }
    }
    match (pushes.iter().any(|&push| push > 0.0), pushes.iter().any(|&push| push < 0.0)) {
        (true, true) => Observation::Missing,
        (true, false) => Observation::new(value, Some(Bound::Above), Default::default()),
        (false, true) => Observation::new(value, Some(Bound::Below), Default::default()),
        (false, false) => Observation::exact(value),
    }
}
