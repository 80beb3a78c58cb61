//! What a column's own header and cells say of its role.

use jominy_table::{Column, Header, Kind, Table, is_unit};

use super::roles::{ColumnRole, Reason, Use};
use crate::vocabulary;

pub(super) fn by_itself(table: &Table, index: usize) -> ColumnRole {
    let column = &table.columns[index];
    let filled = column.cells().filter(|cell| !cell.is_absent()).count();
    let (role, reason) = match by_name(column) {
        Some((Use::Property, reason)) => (Use::Property, reason),
        _ if filled == 0 => (Use::Ignored, Reason::Empty),
        Some(found @ (Use::Ignored | Use::Group, _)) => found,
        _ if column.header.name.is_empty() && cites(column) => (Use::Group, Reason::Name),
        _ if is_unnamed(column)
            && !table.source.header_rows.is_empty()
            && (column.kind == Kind::Number || 2 * filled < column.rows()) =>
        {
            (Use::Ignored, Reason::NoHeader)
        }
        _ if 10 * filled < column.rows() && filled < 100 => (Use::Ignored, Reason::Sparse),
        _ if is_free_text(column) => (Use::Ignored, Reason::FreeText),
        None if index == 0 && counts_rows(table) => (Use::Ignored, Reason::Identifier),
        found => found.unwrap_or((Use::Input, Reason::Unmarked)),
    };
    ColumnRole { letter: column.letter(), header: column.header.text.clone(), role, reason, element: None }
}

fn is_unnamed(column: &Column) -> bool {
    let name = &column.header.name;
    name.is_empty() || name.starts_with('(') && is_unit(name)
}

const SECTIONS: [&str; 8] = ["output", "identifier", "group", "condition", "property", "note", "label", "setting"];

pub(super) fn by_name(column: &Column) -> Option<(Use, Reason)> {
    let header = &column.header;
    let by_alias = || vocabulary::section(&Header::parse(header.alias.as_deref()?), &["property", "condition"]);
    let by_unit = || vocabulary::mentions(header.unit.as_deref()?, "property unit").then_some("property");
    // `ID (mm)` and `NO2` are measured, and no labels.
    let is_measure = || {
        let has_fraction = column.numbers().any(|number| number.fract().abs() > 0.0);
        column.kind == Kind::Number
            && (header.unit.is_some() || has_fraction && header.name.ends_with(|c: char| c.is_ascii_digit()))
    };
    let own =
        vocabulary::section(header, &SECTIONS).filter(|own| !matches!(*own, "identifier" | "label") || !is_measure());
    let own = own.or_else(by_alias).or_else(by_unit);
    let title = header.group.as_deref().map(Header::parse);
    let title =
        title.and_then(|title| vocabulary::section(&title, &["property title", "condition title", "setting title"]));
    Some(match (own, title) {
        (Some("output"), _) => (Use::Ignored, Reason::Output),
        (Some("identifier"), _) => (Use::Ignored, Reason::Identifier),
        (Some("note"), _) => (Use::Ignored, Reason::Note),
        (Some("group"), _) => (Use::Group, Reason::Name),
        (Some("label"), _) if labels_rows(column) => (Use::Ignored, Reason::Identifier),
        (Some("label"), _) if vocabulary::mentions(&header.name, "property") => (Use::Property, Reason::Name),
        (Some("condition"), Some("setting title")) if !header.name.to_lowercase().contains("test") => {
            (Use::Input, Reason::Unmarked)
        }
        (Some("condition"), _) => (Use::Condition, Reason::Name),
        (Some("property"), Some("setting title")) => (Use::Input, Reason::Unmarked),
        (Some("property"), _) if vocabulary::mentions(&header.name, "given") && !is_worn(header) => {
            (Use::Input, Reason::Unmarked)
        }
        (Some("property"), _) | (None, Some("property title")) => (Use::Property, Reason::Name),
        (_, Some("condition title")) => (Use::Condition, Reason::Name),
        (Some(_), _) => (Use::Input, Reason::Unmarked),
        (None, _) => return None,
    })
}

/// A tool's hardness is given, but its life is measured.
fn is_worn(header: &Header) -> bool {
    let name = header.name.to_lowercase();
    ["life", "wear", "寿命", "磨损"].iter().any(|word| name.contains(word))
}

fn labels_rows(column: &Column) -> bool {
    let (texts, rows) = column.distinct();
    let filled = rows.iter().flatten().count();
    let is_grade = vocabulary::mentions(&column.header.name, "category");
    2 * texts.len() > filled && (!is_grade || texts.len() >= 8)
        || !is_grade && texts.len() >= 6 && 12 * texts.len() >= filled
}

/// Too long or too varied to be the levels of a category.
fn is_free_text(column: &Column) -> bool {
    if matches!(column.kind, Kind::Number | Kind::Formula) {
        return false;
    }
    let (texts, _) = column.distinct();
    let length = texts.iter().map(|text| text.len()).sum::<usize>() / texts.len().max(1);
    // Among a first few experiments, every alloy or treatment may well be different.
    let is_named = || vocabulary::section(&column.header, &["category", "setting"]).is_some();
    let is_short_list = texts.len() <= 20 && length <= 40 && is_named();
    column.kind == Kind::Text && !is_short_list
        || length > 40 && texts.len() > 6
        || length > 12 && texts.len() > 50
        || texts.len() > 200
}

/// Links, DOIs, or `Author, 2019`.
fn cites(column: &Column) -> bool {
    let is_year = |word: &str| word.parse::<u16>().is_ok_and(|year| (1900..2100).contains(&year));
    let is_citation = |text: &&String| {
        text.contains("doi")
            || text.starts_with("http")
            || text.starts_with(char::is_alphabetic) && text.split([' ', ',', '(', ')']).any(is_year)
    };
    let texts = if column.kind == Kind::Number { Vec::new() } else { column.distinct().0 };
    3 * texts.iter().filter(is_citation).count() > texts.len()
}

/// Whether the first column goes 1, 2, 3 down the table, with other columns left to be its inputs.
fn counts_rows(table: &Table) -> bool {
    let column = &table.columns[0];
    let first = column.cell(0).number().filter(|first| [0.0, 1.0].contains(first));
    let counts = |first: f64| column.numbers().zip(0..).all(|(number, row)| number == first + f64::from(row));
    table.columns.len() > 2 && table.rows() >= 10 && column.header.unit.is_none() && first.is_some_and(counts)
}

/// The columns that hold a target's own quantity at other places: `Position B4` and `Position C6` for `Position A5`.
pub(super) fn measured_elsewhere(table: &Table, target: usize) -> Vec<usize> {
    let quantity = |column: &Column| {
        let (stem, place) = column.header.name.rsplit_once([' ', '_'])?;
        let is_place = place.len() == 1 || place.contains(|c: char| c.is_ascii_digit());
        let (count, sum) = column
            .numbers()
            .filter(|number| !number.is_nan())
            .fold((0.0, 0.0), |(count, sum), number| (count + 1.0, sum + number));
        (is_place && stem.len() > 2).then(|| ((stem.to_owned(), column.header.unit.clone()), sum / count))
    };
    let Some((own, mean)) = quantity(&table.columns[target]) else { return Vec::new() };
    let is_alike = |&column: &usize| {
        quantity(&table.columns[column]).is_some_and(|(name, other)| name == own && (other / mean - 1.0).abs() < 0.25)
    };
    let alike: Vec<usize> = (0..table.columns.len()).filter(|&column| column != target).filter(is_alike).collect();
    if alike.len() >= 2 { alike } else { Vec::new() }
}
