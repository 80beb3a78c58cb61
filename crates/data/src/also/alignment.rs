//! Another table's rows as our lab rows.

use jominy_base::Matrix;
use jominy_table::{Header, key};

use super::copies::Copies;
use super::units::Conversion;
use super::{Other, amounts, matching};
use crate::dataset::Target;
use crate::error::Matching;
use crate::schema::{Kind, Role, Schema, Variable};
use crate::{Dataset, Observation, Scale};

/// An element that fewer of their rows lack than this share is in every such alloy, and so in ours though unreported.
const SOMETIMES_ABSENT: f64 = 0.05;

#[derive(Debug, PartialEq)]
pub struct Aligned {
    pub other: Other,
    /// Ours, with the levels and variables that only they have appended.
    pub schema: Schema,
    pub rows: Matrix,
    /// For each appended variable, its value in our rows: zero for an addition, and otherwise unknown.
    pub in_ours: Vec<f64>,
    /// A number for the source of each row.
    pub groups: Option<Vec<usize>>,
    pub targets: Vec<LentTarget>,
    pub matching: Matching,
}

/// Their measurements of one of our targets, under our header. Copies of our rows are blanked.
#[derive(Debug, PartialEq)]
pub struct LentTarget {
    pub target: Target,
    /// If not, as for Rockwell beside Vickers, only their trend is of use.
    pub is_in_our_unit: bool,
}

fn header(text: &str, unit: &Option<String>) -> Header {
    Header { unit: unit.clone(), ..Header::parse(text) }
}

fn headers(variables: &[Variable]) -> Vec<Header> {
    let named = |variable: &Variable| {
        header(variable.element.map_or(&variable.header, |element| element.symbol()), &variable.unit)
    };
    variables.iter().map(named).collect()
}

impl Other {
    pub(crate) fn aligned_to(&self, own: &Dataset) -> Aligned {
        let (theirs, their_rows, units) = amounts::converted(&self.dataset, &own.schema);
        let mut matching = Matching {
            table: self.name.clone(),
            composition: units.map(|[from, to]| format!("{from} → {to}")),
            ..Matching::default()
        };
        let found = matching::pair(&headers(&own.schema.variables), &headers(&theirs.variables), &self.wish.columns);
        let has_elements = theirs.variables.iter().any(|variable| variable.element.is_some());
        let rows = their_rows.rows();
        let mut schema = own.schema.clone();
        let mut columns = Vec::new();
        let mut shared = Vec::new();
        for (at, (ours, found)) in schema.variables.iter_mut().zip(&found).enumerate() {
            let values = found.and_then(|found| translated(ours, &theirs.variables[found], their_rows.column(found)));
            match (found.map(|found| &theirs.variables[found]), &values) {
                (Some(theirs), Some(_)) => {
                    shared.push(at);
                    matching.note_pair(
                        ours.element.is_some() && theirs.element == ours.element,
                        &ours.header,
                        &theirs.header,
                    );
                }
                (Some(theirs), None) => matching.unconverted.push(theirs.header.clone()),
                (None, _) if ours.is_given() => matching.only_ours.push(ours.header.clone()),
                (None, _) => {}
            }
            let is_not_added = ours.element.is_some() && has_elements && found.is_none();
            columns.push(values.unwrap_or_else(|| vec![if is_not_added { 0.0 } else { f64::NAN }; rows]));
        }
        matching.inputs = shared.len();

        let mut in_ours = Vec::new();
        for (at, variable) in theirs.variables.iter().enumerate() {
            if !found.contains(&Some(at)) && self.is_further_input(variable, &own.schema) {
                columns.push(their_rows.column(at).collect());
                in_ours.push(append(&mut schema, variable, &columns[columns.len() - 1]));
                matching.only_theirs.push(variable.header.clone());
            }
        }
        let mut rows = Matrix::from_fn(rows, columns.len(), |row, at| columns[at][row]);
        let unlisted_bulk = amounts::bulk(own).filter(|&bulk| found[bulk].is_none() && has_elements);
        if let Some((whole, bulk)) = schema.composition.as_ref().zip(unlisted_bulk) {
            (0..rows.rows()).for_each(|row| rows[(row, bulk)] = whole.rest(rows.row(row), bulk).max(0.0));
        }
        schema.derive(&mut rows);
        let targets = self.lent_targets(own, &rows, &shared, &mut matching);
        let groups = self.dataset.groups.as_ref().map(|groups| groups.ids.clone());
        Aligned { other: self.clone(), schema, rows, in_ours, groups, targets, matching }
    }

    /// A column whose role is in doubt may be a result. Our base metal follows from the other elements.
    fn is_further_input(&self, variable: &Variable, ours: &Schema) -> bool {
        let is_in_doubt =
            self.dataset.columns.iter().any(|column| column.header == variable.header && column.rival.is_some());
        let is_our_base =
            variable.element.is_some() && ours.composition.as_ref().and_then(|whole| whole.base) == variable.element;
        !is_in_doubt && !is_our_base && !matches!(variable.role, Role::Derived(_))
    }

    fn lent_targets(&self, own: &Dataset, rows: &Matrix, shared: &[usize], matching: &mut Matching) -> Vec<LentTarget> {
        let theirs = &self.dataset.targets;
        let [our_headers, their_headers] = [&own.targets, theirs]
            .map(|targets| Vec::from_iter(targets.iter().map(|target| header(&target.header, &target.unit))));
        let mut is_copy = vec![false; rows.rows()];
        let mut lent = Vec::new();
        for (ours, found) in own.targets.iter().zip(matching::pair(&our_headers, &their_headers, &self.wish.columns)) {
            let Some(theirs) = found.map(|found| &theirs[found]) else {
                matching.only_ours.push(ours.header.clone());
                continue;
            };
            matching.note_pair(false, &ours.header, &theirs.header);
            let conversion = Conversion::between(theirs.unit.as_deref(), ours.unit.as_deref());
            matching.unconverted.extend(conversion.is_none().then(|| theirs.header.clone()));
            let converted = conversion.unwrap_or(Conversion::NONE);
            let copies = Copies::new(own, ours, shared, theirs, converted);
            let observe = |(row, &seen): (usize, &Observation)| {
                let seen = converted.observed(seen);
                let is_ours = copies.has(rows.row(row), seen.number());
                is_copy[row] |= is_ours;
                if is_ours { Observation::Missing } else { seen }
            };
            let observations = theirs.observations.iter().enumerate().map(observe).collect();
            let target = Target { observations, ..Target::new(&ours.header, Default::default()) };
            lent.push(LentTarget { target, is_in_our_unit: conversion.is_some() });
        }
        matching.words = own.word_targets.iter().map(|target| target.header.clone()).collect();
        matching.rows = (0..rows.rows()).filter(|&row| lent.iter().any(|lent| lent.target.has_value(row))).count();
        matching.copies = Some(is_copy.into_iter().filter(|&is_copy| is_copy).count()).filter(|&copies| copies > 0);
        lent
    }
}

impl Aligned {
    /// Their measurements of the target that we call so.
    pub fn target(&self, header: &str) -> Option<&LentTarget> {
        self.targets.iter().find(|lent| lent.target.header == header)
    }
}

impl Matching {
    /// Only what is called otherwise is listed.
    fn note_pair(&mut self, is_plain: bool, ours: &str, theirs: &str) {
        self.pairs.extend((!is_plain && key(ours) != key(theirs)).then(|| format!("{theirs} → {ours}")));
    }
}

/// Their values as our variable's, which gains the levels that only they have. None where the units cannot be converted.
fn translated(ours: &mut Variable, theirs: &Variable, values: impl Iterator<Item = f64>) -> Option<Vec<f64>> {
    let text = |value: f64| theirs.levels().get(value as usize).cloned().unwrap_or_else(|| value.to_string());
    if let Kind::Category { levels } = &mut ours.kind {
        let mut level = |value: f64| {
            let text = text(value);
            let place = levels.iter().position(|known| key(known) == key(&text)).unwrap_or(levels.len());
            levels.extend((place == levels.len()).then_some(text));
            place as f64
        };
        return Some(values.map(|value| if value.is_nan() { value } else { level(value) }).collect());
    }
    let conversion = Conversion::between(theirs.unit.as_deref(), ours.unit.as_deref())?;
    let number = |value: f64| match theirs.levels().is_empty() || value.is_nan() {
        true => value,
        false => jominy_table::Cell::parse(&text(value)).number().unwrap_or(f64::NAN),
    };
    // Our scale may have no place for their zero.
    let has_place = |value: &f64| ours.scale != Scale::Log || *value > 0.0;
    Some(values.map(|value| Some(conversion.apply(number(value))).filter(has_place).unwrap_or(f64::NAN)).collect())
}

/// Appends one of their variables to our schema, and gives its value in our rows.
fn append(schema: &mut Schema, variable: &Variable, values: &[f64]) -> f64 {
    let has_elements = schema.variables.iter().any(|variable| variable.element.is_some());
    let whole = schema.composition.as_mut().filter(|_| has_elements && variable.element.is_some());
    let is_addition = whole.is_some_and(|whole| {
        whole.parts.push(schema.variables.len());
        let absent = values.iter().filter(|&&amount| amount == 0.0).count();
        whole.formula.is_some() || absent as f64 >= SOMETIMES_ABSENT * values.len() as f64
    });
    schema.variables.push(Variable { role: Role::Condition, ..variable.clone() });
    if is_addition { 0.0 } else { f64::NAN }
}
