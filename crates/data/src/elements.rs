//! Which columns hold the amounts of elements. A lone `V`, `P` or `F` among process settings does not.

use jominy_alloy::{Element, Unit};
use jominy_table::{Header, Kind, Table, plain};

use super::vocabulary;

/// Symbols that in a lab's table nearly always mean something else: roughness, pascals, a number.
const UNLIKELY: [&str; 16] =
    ["Ra", "Pa", "Ac", "At", "Ar", "Rn", "Fr", "Po", "Np", "Pu", "Tc", "Pm", "He", "Ne", "Kr", "Xe"];

/// The element in `Cr`, `铬`, `w(Cr)`, `Cr content`, `wt% Cr` or `Cr含量`.
pub(crate) fn element_named(name: &str) -> Option<Element> {
    named_with(name, Element::from_name)
}

fn named_with(name: &str, element: fn(&str) -> Option<Element>) -> Option<Element> {
    let element = |name: &str| element(name).filter(|element| !UNLIKELY.contains(&element.symbol()));
    if name.len() > 40 {
        return None;
    }
    element(name).or_else(|| {
        let name = ["含量", "质量分数", "原子分数"].iter().fold(plain(name), |name, word| name.replace(word, " "));
        let is_filler = |word: &&str| {
            Element::from_symbol(word).is_none()
                && vocabulary::without(word, "amount").is_some_and(|rest| rest.is_empty())
        };
        let mut words =
            name.split([' ', '_', '(', ')', '%', '.', ',']).filter(|word| !word.is_empty() && !is_filler(word));
        let first = element(words.next()?)?;
        let second = words.next();
        (second.is_none_or(|second| element(second) == Some(first)) && words.next().is_none()).then_some(first)
    })
}

/// wt% or at%, from a header's unit, its name or the title above it.
pub(crate) fn stated_unit(header: &Header) -> Option<Unit> {
    let is_mass_fraction = header.text.starts_with(['w', 'ω'])
        && plain(&header.text).contains(['(', '_'])
        && header.name.chars().nth(1) != Some('t');
    let own = header.unit.as_deref().and_then(Unit::parse).or_else(|| unit_within(&header.full));
    own.or(is_mass_fraction.then_some(Unit::Weight))
}

/// wt% or at% anywhere in a text, unless it names both.
pub(crate) fn unit_within(text: &str) -> Option<Unit> {
    let text = plain(text).to_lowercase().replace([' ', '.', '-'], "");
    let has = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
    let weight = has(&[
        "wt%",
        "%wt",
        "_wt",
        "mass%",
        "weight%",
        "weightpercent",
        "massfraction",
        "gew%",
        "质量分数",
        "质量百分",
        "重量百分",
    ]);
    let atomic = has(&[
        "at%",
        "_at",
        "mol%",
        "atomic%",
        "atomicpercent",
        "molefraction",
        "molarratio",
        "原子分数",
        "原子百分",
        "原子比",
        "摩尔",
    ]);
    (weight != atomic).then_some(if weight { Unit::Weight } else { Unit::Atomic })
}

/// A header's element, and whether the header alone makes that sure.
pub(crate) fn element_of(header: &Header, any_case: bool) -> Option<(Element, bool)> {
    let find = if any_case { Element::from_any_case } else { Element::from_name };
    let unit = header.unit.as_deref().or(header.alias.as_deref());
    let is_share = |unit: &str| {
        (unit.contains('%') || unit == "pct") && !unit.contains("vol")
            || Unit::parse(unit).is_some()
            || vocabulary::mentions(unit, "amount") && unit.len() > 3
            || header.unit.is_none() && header.name.len() > 1
    };
    let element = match named_with(&header.name, find) {
        Some(element) if unit.is_none_or(|unit| is_share(unit) || Element::from_name(unit) == Some(element)) => element,
        // `w(Cr)` looks like a name and a unit.
        _ if unit.is_some_and(|unit| Element::from_symbol(unit).is_some())
            && header.text.starts_with(['w', 'x', 'ω']) =>
        {
            named_with(&header.text, find)?
        }
        _ => return None,
    };
    Some((element, unit.is_some() || header.name.len() > 1))
}

/// The element columns among those that `is_open` allows, in order.
pub(crate) fn element_columns(table: &Table, is_open: impl Fn(usize) -> bool) -> Vec<(usize, Element)> {
    let is_amount = |column: usize| {
        let cells = &table.columns[column];
        // A few values may be typos.
        let strays = || {
            cells.numbers().take(1000).filter(|&amount| !(0.0..=100.5).contains(&amount) && !amount.is_nan()).count()
        };
        cells.kind == Kind::Number && is_open(column) && 10 * strays() <= cells.rows().min(1000)
    };
    let candidates = |any_case: bool| -> Vec<Option<(Element, bool)>> {
        let element = |column: usize| element_of(&table.columns[column].header, any_case).filter(|_| is_amount(column));
        (0..table.columns.len()).map(element).collect()
    };
    let is_stated = |column: usize| stated_unit(&table.columns[column].header).is_some();
    among(&candidates(false), || candidates(true), is_stated)
}

/// Keeps the candidates that are sure or stand beside a sure one. `SI`, `MN` and `cr` count where three stand together.
pub(crate) fn among(
    exact: &[Option<(Element, bool)>],
    any_case: impl Fn() -> Vec<Option<(Element, bool)>>,
    is_stated: impl Fn(usize) -> bool,
) -> Vec<(usize, Element)> {
    let runs = |candidates: &[Option<(Element, bool)>], sure: usize, length: usize| {
        let indexed: Vec<_> = candidates.iter().copied().enumerate().collect();
        let runs = indexed.split(|(_, candidate)| candidate.is_none());
        let runs = runs.filter(|run| {
            run.len() >= length && run.iter().filter(|(_, found)| found.is_some_and(|found| found.1)).count() >= sure
        });
        runs.flatten().filter_map(|&(column, found)| Some((column, found?.0))).collect::<Vec<_>>()
    };
    let loose = runs(&any_case(), 2, 3);
    let mut found = runs(exact, 1, 1);
    found.extend(loose);
    found.sort_unstable();
    found.dedup_by_key(|(column, _)| *column);
    let mut seen = Vec::new();
    found.retain(|(_, element)| {
        let is_new = !seen.contains(element);
        seen.push(*element);
        is_new
    });
    if found.len() == 1 && !is_stated(found[0].0) { Vec::new() } else { found }
}
