//! Finds the column or variable that a name means.

use jominy_alloy::Element;
use jominy_table::{Column, Header, Table, is_unit, key, same_unit};

use super::Variable;
use crate::elements::element_named;
use crate::error::DataError;
use crate::vocabulary;

pub struct Entry<'a> {
    text: &'a str,
    name: &'a str,
    unit: Option<&'a str>,
    full: &'a str,
    alias: Option<&'a str>,
    letter: Option<String>,
    element: Option<Element>,
}

impl<'a> From<&'a Variable> for Entry<'a> {
    fn from(variable: &'a Variable) -> Self {
        let Variable { header, name, unit, element, .. } = variable;
        Self { text: header, name, unit: unit.as_deref(), full: header, alias: None, letter: None, element: *element }
    }
}

impl<'a> Entry<'a> {
    /// For what is neither a variable nor a column, such as a model's target.
    pub fn new(header: &'a str, name: &'a str, unit: Option<&'a str>) -> Self {
        Self { text: header, name, unit, full: header, alias: None, letter: None, element: None }
    }
}

impl<'a> From<&'a Column> for Entry<'a> {
    fn from(column: &'a Column) -> Self {
        let Header { text, name, unit, full, alias, .. } = &column.header;
        Self {
            text,
            name,
            unit: unit.as_deref(),
            full,
            alias: alias.as_deref(),
            letter: Some(column.letter()),
            element: None,
        }
    }
}

/// The entries that fit best. An exact header wins, then a name, then any case or spacing, and last a letter.
pub(crate) fn matches(given: &str, entries: &[Entry]) -> Vec<usize> {
    let wanted = key(given);
    let parsed = Header::parse(given);
    let element = Element::from_name(&parsed.name);
    let is_in_unit =
        |entry: &Entry| parsed.unit.as_deref().zip(entry.unit).is_none_or(|(one, other)| same_unit(one, other));
    let tests: [&dyn Fn(&Entry) -> bool; 8] = [
        &|entry| entry.text == given.trim(),
        &|entry| entry.name == given.trim(),
        &|entry| key(entry.text) == wanted,
        &|entry| key(entry.full) == wanted || key(entry.name) == wanted,
        &|entry| {
            key(entry.name) == key(&parsed.name)
                && is_in_unit(entry)
                && (parsed.alias.is_none() || entry.alias.is_none())
        },
        &|entry| {
            element.is_some() && entry.element.or_else(|| element_named(entry.name)) == element && is_in_unit(entry)
        },
        // `UTS` for `抗拉强度 (UTS)`, and `Ecorr` for `Ecorr avg.`
        &|entry| {
            let is_alias = entry.alias.iter().chain(&entry.unit).any(|alias| wanted.len() > 1 && key(alias) == wanted);
            is_alias || vocabulary::without_mean(entry.name).is_some_and(|name| key(&name) == key(&parsed.name))
        },
        &|entry| entry.letter.as_deref() == Some(given.trim()),
    ];
    let found = tests.iter().map(|test| (0..entries.len()).filter(|&index| test(&entries[index])).collect::<Vec<_>>());
    found.take_while(|_| !wanted.is_empty()).find(|found| !found.is_empty()).unwrap_or_default()
}

pub fn find(given: &str, entries: &[Entry]) -> Result<usize, DataError> {
    let name = given.to_owned();
    match &matches(given, entries)[..] {
        [index] => Ok(*index),
        [] => {
            let closest = jominy_base::closest(given, entries.iter().map(|entry| entry.text)).map(str::to_owned);
            Err(DataError::UnknownColumn {
                name,
                closest,
                known: entries.iter().map(|entry| entry.text.to_owned()).collect(),
            })
        }
        several => Err(DataError::AmbiguousColumn {
            name,
            known: several.iter().map(|&index| entries[index].text.to_owned()).collect(),
        }),
    }
}

pub(crate) fn entries(table: &Table) -> Vec<Entry<'_>> {
    table.columns.iter().map(Entry::from).collect()
}

/// The column of a table that a header, a name or a letter means.
pub fn column(table: &Table, given: &str) -> Result<usize, DataError> {
    find(given, &entries(table))
}

/// For each wanted header, the column of `table` that holds the same quantity. No column serves twice.
pub fn pair(wanted: &[Entry], table: &Table) -> Result<Vec<Option<usize>>, DataError> {
    let spelt = |entry: &Entry| {
        let element = entry.element.or_else(|| element_named(entry.name)).map(|element| element.symbol().to_owned());
        // `T (top)` is not `T (bottom)`.
        let Header { name, alias, .. } = Header::parse(entry.text);
        let name =
            format!("{}{}", if entry.name == entry.text { &name } else { entry.name }, alias.unwrap_or_default());
        [entry.text.to_owned(), name.clone(), key(entry.text), key(&name), element.unwrap_or_default()]
    };
    let (ours, theirs): (Vec<_>, Vec<_>) =
        (wanted.iter().map(spelt).collect(), entries(table).iter().map(spelt).collect());
    let mut found = vec![None; wanted.len()];
    let mut taken = vec![false; theirs.len()];
    let changed = |entry: &Entry, column: usize| {
        let (expected, found) = entry.unit.zip(table.columns[column].header.unit.as_deref())?;
        (!same_unit(expected, found)).then(|| (expected.to_owned(), found.to_owned()))
    };
    // Columns whose units agree pair up first, so that `T (K)` beside `T (°C)` is no changed unit.
    for (tier, strict) in [true, false].into_iter().flat_map(|strict| (0..5).map(move |tier| (tier, strict))) {
        for (index, entry) in wanted.iter().enumerate() {
            if found[index].is_some() || ours[index][tier].is_empty() {
                continue;
            }
            let alike = (0..theirs.len()).filter(|&column| !taken[column] && theirs[column][tier] == ours[index][tier]);
            let alike: Vec<usize> = alike.filter(|&column| !strict || changed(entry, column).is_none()).collect();
            let Some(&column) = alike.first() else { continue };
            if let Some((expected, unit)) = changed(entry, column) {
                if !is_unit(&expected) && !is_unit(&unit) {
                    continue;
                }
                let row = table.source.header_rows.last().copied().unwrap_or(1);
                let at = table.source.place.at(table.columns[column].index, row);
                return Err(DataError::UnitChanged { at, column: entry.name.into(), expected, found: unit });
            }
            if alike.len() > 1 {
                let known = alike.iter().map(|&column| table.columns[column].header.text.clone()).collect();
                return Err(DataError::AmbiguousColumn { name: entry.text.into(), known });
            }
            found[index] = Some(column);
            taken[column] = true;
        }
    }
    Ok(found)
}
