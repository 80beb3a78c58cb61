//! Rows that their label marks as no experiment: totals and means, a specification, or a range analysis.

use crate::cells::Slot;
use crate::header::{Header, key};
use crate::layout::Layout;
use crate::{Cell, Form};

const SUMMARIES: &str = "total|totals|grandtotal|subtotal|sum|mean|average|avg|ave|median|std|stdev|stddev|std.dev|sd|\
    standarddeviation|min|max|minimum|maximum|count|合计|总计|小计|总和|平均|平均值|均值|中位数|标准差|标准偏差|最大值|最小值|\
    合計|總計|summe|gesamt|mittelwert|standardabweichung";

const LIMITS: &str = "spec|specs|specification|standard|requirement|required|limits|target|nominal|soll|标准|标准值|要求|\
    技术要求|规定值|国标";
/// Under an orthogonal array, the sums by level start with one of these and end with the range.
const FIRST_LEVEL: &str = "k1|均值1|t1|i|ij|k1j";
const RANGE: &str = "r|rj|range|delta|极差|极差r";

fn listed(list: &str, text: &str) -> bool {
    text.len() < 40 && {
        let word = key(&Header::parse(text).name);
        list.split('|').any(|known| known == word.trim_end_matches([':', '.']))
    }
}

/// The stored rows from `first` on that are so labelled, rising. A label is a row's first cell.
pub(crate) fn rows(layout: &Layout, first: usize) -> Vec<usize> {
    let end = layout.grid.rows.len();
    let label = |row: usize| layout.filled(row).next().map(|column| layout.text(row, column)).unwrap_or_default();
    let mut rows: Vec<usize> = layout.used.iter().take(4).flat_map(|&column| totals(layout, first, column)).collect();
    let tail = first.max(end.saturating_sub(24))..end;
    let ends = (first..end).take(3).chain(tail.clone());
    rows.extend(ends.filter(|&row| listed(LIMITS, &label(row)) && holds_limits(layout, row)));
    if let Some(range) = tail.clone().rfind(|&row| listed(RANGE, &label(row))) {
        rows.extend(tail.skip_while(|&row| row == first || row >= range || !listed(FIRST_LEVEL, &label(row))));
    }
    rows.sort_unstable();
    rows
}

fn holds_limits(layout: &Layout, row: usize) -> bool {
    let is_limit = |cell: Cell| matches!(cell, Cell::Below(_) | Cell::Above(_) | Cell::Number(_, Form::Range));
    2 * layout.filled(row).filter(|&column| is_limit(layout.cell(row, column))).count() > layout.profile(row).numbers
}

fn totals(layout: &Layout, first: usize, column: usize) -> Vec<usize> {
    let cells = &layout.grid.columns[column];
    let is_total = |text: &str| !text.contains(|c: char| c.is_ascii_digit()) && listed(SUMMARIES, text);
    let labels: Vec<bool> = cells.texts().iter().map(|text| is_total(text)).collect();
    if !labels.contains(&true) {
        return Vec::new();
    }
    let found = (first..cells.len()).filter(|&row| matches!(cells.get(row), Slot::Text(index) if labels[index]));
    let found: Vec<usize> = found.filter(|&row| layout.filled(row).next() == Some(column)).collect();
    // `min` and `max` may be the levels of a setting, but then they are common and not all at the end.
    let is_at_end = found.first().is_some_and(|&top| top + found.len() == cells.len() && top > first + 1);
    if is_at_end || 3 * found.len() <= cells.len().saturating_sub(first) { found } else { Vec::new() }
}
