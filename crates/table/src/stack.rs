//! Sheets of one layout as one table, with each row's sheet in a last column.

use crate::cells::Cells;
use crate::error::LISTED;
use crate::source::Stacked;
use crate::{Column, Error, Header, Kind, MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Notice, Table, key, same_unit};

fn is_named(column: &Column) -> bool {
    !column.header.full.is_empty()
}

/// For each of `columns`, the one of `known` with its header, or failing that the only one with its name.
fn by_name(known: &[Column], columns: &[Column]) -> Vec<Option<usize>> {
    let headers: Vec<String> = known.iter().map(|column| key(&column.header.text)).collect();
    let names: Vec<String> = known.iter().map(|column| key(&column.header.name)).collect();
    let same_header = |column: &Column| {
        let header = key(&column.header.text);
        headers.iter().position(|known| is_named(column) && *known == header)
    };
    let mut places: Vec<Option<usize>> = columns.iter().map(same_header).collect();
    for (at, column) in columns.iter().enumerate().filter(|(_, column)| is_named(column)) {
        let name = key(&column.header.name);
        let alike: Vec<usize> = (0..known.len()).filter(|&place| names[place] == name).collect();
        if let ([place], None) = (&alike[..], places[at])
            && !places.contains(&Some(*place))
        {
            places[at] = Some(*place);
        }
    }
    places
}

/// Whether `other` has most of the headers of `first`.
pub(crate) fn shares_layout(first: &Table, other: &Table) -> bool {
    match first.columns.iter().filter(|column| is_named(column)).count() {
        0 => other.source.header_rows.is_empty() && other.columns.len() == first.columns.len(),
        named => 2 * by_name(&first.columns, &other.columns).iter().flatten().count() > named,
    }
}

/// Columns that no name pairs are paired by their place, if one lacks a header or both hold labels. Two names over
/// numbers are two quantities.
fn pair(known: &[Column], columns: &[Column]) -> Vec<Option<usize>> {
    let mut places = by_name(known, columns);
    for (at, column) in columns.iter().enumerate() {
        let is_same = |other: &Column| {
            let are_labels = other.kind != Kind::Number && column.kind != Kind::Number;
            let are_alike = are_labels && key_without_digits(other) == key_without_digits(column);
            other.index == column.index && (!is_named(other) || !is_named(column) || are_alike)
        };
        let place = known.iter().position(is_same).filter(|place| !places.contains(&Some(*place)));
        places[at] = places[at].or(place);
    }
    places
}

/// The corner of a sheet often repeats its condition: `Ra 5000`, `Ra 7000`.
fn key_without_digits(column: &Column) -> String {
    key(&column.header.text).replace(|c: char| c.is_ascii_digit(), "")
}

/// Row 17 of the second sheet becomes row 2017, so that one number still names one row.
pub(crate) fn stack(tables: Vec<Table>) -> Result<Table, Error> {
    let source = tables[0].source.clone();
    let last_row = tables.iter().filter_map(|table| table.sheet_rows.last()).fold(999, |last, &row| last.max(row));
    let stride = 10u64.pow(last_row.ilog10() + 1);
    let rows: usize = tables.iter().map(Table::rows).sum();
    if rows > MAX_ROWS || stride * (tables.len() as u64 + 1) > u64::from(u32::MAX) {
        return Err(Error::TooManyRows { at: source.place, limit: MAX_ROWS });
    }
    let mut whole = Table { source, columns: Vec::new(), sheet_rows: Vec::new(), notices: Vec::new() };
    let mut names = Vec::new();
    for (table, position) in tables.iter().zip(1..) {
        let offset = (stride * position) as u32;
        let columns = append_columns(&mut whole, table)?;
        if whole.columns.len() > MAX_COLUMNS || rows * whole.columns.len() > MAX_CELLS {
            return Err(Error::TooManyCells { at: table.source.place.clone(), limit: MAX_CELLS });
        }
        let sheet = table.source.place.sheet.as_deref().unwrap_or_default();
        names.extend(std::iter::repeat_n(sheet, table.rows()));
        whole.source.stacked.push(Stacked { sheet: sheet.into(), offset, columns });
        whole.sheet_rows.extend(table.sheet_rows.iter().map(|row| offset + row));
        table.notices.iter().for_each(|notice| gather(&mut whole.notices, notice.clone(), sheet, offset));
    }
    tell(&mut whole);
    let is_taken = whole.columns.iter().any(|column| key(&column.header.text) == "sheet");
    let header = Header::parse(if is_taken { "worksheet" } else { "sheet" });
    whole.columns.push(Column::new(next_index(&whole), header, Cells::from_iter(names)));
    for column in &mut whole.columns {
        column.pad(rows);
        column.classify();
    }
    whole.settle_scales();
    whole.name_columns_apart();
    Ok(whole)
}

fn next_index(table: &Table) -> u32 {
    table.columns.last().map_or(0, |column| column.index + 1)
}

/// Gives each column's place in `whole`, with its place on its own sheet.
fn append_columns(whole: &mut Table, table: &Table) -> Result<Vec<(u32, u32)>, Error> {
    let rows = whole.rows();
    let mut places = Vec::new();
    for (column, place) in table.columns.iter().zip(pair(&whole.columns, &table.columns)) {
        let place = place.unwrap_or_else(|| {
            let index = column.index.max(next_index(whole));
            whole.columns.push(Column { kind: column.kind, ..Column::new(index, Header::default(), Cells::default()) });
            whole.columns.len() - 1
        });
        let known = &mut whole.columns[place];
        if let Some((expected, found)) = known.header.unit.clone().zip(column.header.unit.clone())
            && !same_unit(&expected, &found)
        {
            let at = table.source.at(column.index, table.source.header_rows.last().copied().unwrap_or(1));
            return Err(Error::SheetUnitDiffers { at, column: column.header.name.clone(), found, expected });
        }
        if !is_named(known) {
            known.header = column.header.clone();
        }
        known.header.unit = known.header.unit.take().or_else(|| column.header.unit.clone());
        known.pad(rows);
        known.append(column);
        places.push((known.index, column.index));
    }
    Ok(places)
}

fn tell(whole: &mut Table) {
    let stacked = &whole.source.stacked;
    let sheets = stacked.iter().map(|part| part.sheet.clone()).collect();
    let last = &stacked[stacked.len() - 1];
    whole
        .notices
        .insert(0, Notice::SheetsStacked { sheets, last: last.sheet.clone(), row: (last.offset + 2).to_string() });
    for column in whole.columns.iter().filter(|column| is_named(column)) {
        let lacking = stacked.iter().filter(|part| part.columns.iter().all(|place| place.0 != column.index));
        let sheets: Vec<String> = lacking.map(|part| part.sheet.clone()).collect();
        let column = column.header.text.clone();
        whole.notices.extend((!sheets.is_empty()).then_some(Notice::SheetsLackColumn { column, sheets }));
    }
}

/// Adds one sheet's notice in the whole table's numbers, and to an earlier one of its kind if that lists rows.
fn gather(notices: &mut Vec<Notice>, mut notice: Notice, sheet: &str, offset: u32) {
    let kind = std::mem::discriminant(&notice);
    match &mut notice {
        Notice::RowsBelowSkipped { row, .. } => *row += offset,
        Notice::MergedCellsFilled { cells, .. } => cells.iter_mut().for_each(|cell| *cell = format!("{sheet}!{cell}")),
        // It is given for the whole column.
        Notice::TimesRead { .. } => return,
        _ => {}
    }
    if let Some((count, rows)) = listed_rows(&mut notice) {
        rows.iter_mut().for_each(|row| *row = row.saturating_add(offset));
        let earlier = notices.iter_mut().find(|earlier| std::mem::discriminant(&**earlier) == kind);
        if let Some((total, listed)) = earlier.and_then(listed_rows) {
            *total += *count;
            listed.append(rows);
            return listed.truncate(LISTED);
        }
    }
    if !notices.contains(&notice) {
        notices.push(notice);
    }
}

fn listed_rows(notice: &mut Notice) -> Option<(&mut usize, &mut Vec<u32>)> {
    match notice {
        Notice::TitleRowsSkipped { count, rows }
        | Notice::NoteRowsSkipped { count, rows }
        | Notice::SummaryRowsSkipped { count, rows }
        | Notice::HeaderRepeated { count, rows } => Some((count, rows)),
        _ => None,
    }
}
