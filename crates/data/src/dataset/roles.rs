//! Gives each column of a table its role: as the user says, or else as its header and cells suggest.

use std::collections::HashMap;

use jominy_alloy::Element;
use jominy_table::{Cell, Column, Kind, Table, is_unit};
use serde::Serialize;

use super::clues::{by_itself, by_name, measured_elsewhere};
use super::declared;
use super::targets::Wanted;
use crate::elements::{element_columns, element_named};
use crate::error::DataError;
use crate::schema::lookup;
use crate::{Spec, vocabulary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Use {
    Input,
    Condition,
    Property,
    Group,
    Ignored,
}

/// Why a column has its role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// Nothing marks it as anything but an input.
    Unmarked,
    Told,
    Target,
    Name,
    Element,
    Formula,
    Balance,
    Derived,
    Reading,
    Deviation,
    Identifier,
    Note,
    Output,
    FreeText,
    Empty,
    Sparse,
    NoHeader,
    RepeatsElements,
    FewGroups,
    SecondGroup,
    InPool,
    NotInPool,
}

/// What was made of one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnRole {
    pub letter: String,
    pub header: String,
    pub role: Use,
    pub reason: Reason,
    pub element: Option<Element>,
}

impl ColumnRole {
    pub fn is_variable(&self) -> bool {
        matches!(self.role, Use::Input | Use::Condition)
    }

    pub(crate) fn set(&mut self, role: Use, reason: Reason) {
        self.role = role;
        self.reason = reason;
    }

    pub(super) fn is_told(&self) -> bool {
        matches!(self.reason, Reason::Told | Reason::Target)
    }
}

/// Validation by groups needs this many.
const FEWEST_GROUPS: usize = 3;

pub(crate) fn judge(table: &Table, spec: &Spec, wanted: &[Wanted]) -> Result<Vec<ColumnRole>, DataError> {
    let mut roles: Vec<ColumnRole> = (0..table.columns.len()).map(|column| by_itself(table, column)).collect();
    by_neighbours(table, &mut roles);
    for wanted in wanted {
        let elsewhere = wanted.column.map(|column| measured_elsewhere(table, column)).unwrap_or_default();
        elsewhere.into_iter().for_each(|column| roles[column].set(Use::Property, Reason::Name));
        wanted.readings.iter().for_each(|&column| roles[column].set(Use::Property, Reason::Reading));
        wanted.run_out.iter().for_each(|&column| roles[column].set(Use::Property, Reason::Name));
        wanted.deviation.iter().for_each(|&column| roles[column].set(Use::Ignored, Reason::Deviation));
    }
    wanted
        .iter()
        .filter_map(|wanted| wanted.column)
        .for_each(|column| roles[column].set(Use::Property, Reason::Target));
    for name in spec.derived.keys().filter(|name| declared::is_target(spec, name)) {
        let pasted = roles.iter_mut().filter(|role| declared::is_same_name(&role.header, name));
        pasted.for_each(|role| role.set(Use::Ignored, Reason::Derived));
    }
    as_told(table, spec, &mut roles)?;

    let elements =
        element_columns(table, |column| roles[column].reason != Reason::Target && roles[column].role != Use::Property);
    for (column, element) in elements {
        let role = &mut roles[column];
        role.element = Some(element);
        if !role.is_told() && role.reason != Reason::Empty {
            role.set(Use::Input, Reason::Element);
        }
    }
    choose_formula(table, &mut roles, spec.model.descriptors == Some(true));
    if roles.iter().any(|role| role.element.is_some() || role.reason == Reason::Formula) {
        drop_echoes_of_composition(table, &mut roles);
    } else {
        keep_telling_labels(table, &mut roles);
    }
    choose_group(table, &mut roles);
    Ok(roles)
}

/// Roles that depend on what else the table holds.
fn by_neighbours(table: &Table, roles: &mut [ColumnRole]) {
    let has_condition = roles.iter().any(|role| role.role == Use::Condition);
    let predicted: Vec<&str> =
        table.columns.iter().filter_map(|column| column.header.text.strip_suffix("_pred")).collect();
    for (column, role) in table.columns.iter().zip(roles.iter_mut()) {
        let header = &column.header;
        if predicted.iter().any(|target| header.text.strip_prefix(target).is_some_and(|suffix| suffix.starts_with('_')))
        {
            role.set(Use::Ignored, Reason::Output);
        } else if predicted.contains(&&*header.text) {
            role.set(Use::Property, Reason::Name);
        } else if role.role != Use::Input {
            continue;
        } else if has_condition
            && vocabulary::section(header, &["condition among others", "setting"]) == Some("condition among others")
        {
            role.set(Use::Condition, Reason::Name);
        } else if vocabulary::without(&header.name, "deviation").is_some_and(|rest| rest.is_empty())
            && header.name != "Se"
        {
            role.set(Use::Ignored, Reason::Deviation);
        } else if vocabulary::without(&header.name, "mean").is_some_and(|rest| rest.is_empty()) {
            role.set(Use::Property, Reason::Name);
        }
    }
    let is_result =
        |roles: &[ColumnRole], column: usize| roles.get(column).is_some_and(|role| role.role == Use::Property);
    for (index, column) in table.columns.iter().enumerate().skip(1) {
        // Results are written side by side, so an unknown name between two of them is one too.
        if roles[index].role == Use::Input && column.kind == Kind::Number && is_result(roles, index - 1) {
            let is_between = is_result(roles, index + 1)
                && by_name(column).is_none()
                && element_named(&column.header.name).is_none();
            if is_between || vocabulary::mentions(&column.header.name, "property among others") {
                roles[index].set(Use::Property, Reason::Name);
            }
        }
    }
    for set in super::numbered::sets(table).iter().filter(|set| set.stem.is_empty() && set.columns.len() >= 3) {
        set.columns.iter().for_each(|&column| roles[column].set(Use::Property, Reason::Reading));
    }
}

fn as_told(table: &Table, spec: &Spec, roles: &mut [ColumnRole]) -> Result<(), DataError> {
    let entries = lookup::entries(table);
    let inputs = spec.inputs.keys().map(|name| (name, Use::Input));
    let conditions = spec.conditions.keys().map(|name| (name, Use::Condition));
    let others = spec
        .table
        .ignore
        .iter()
        .map(|name| (name, Use::Ignored))
        .chain(spec.table.group.iter().map(|name| (name, Use::Group)));
    for (name, role) in inputs.chain(conditions).chain(others) {
        let column = match lookup::find(name, &entries) {
            // It may be an element of a formula, which is looked for once the formulas have been read.
            Err(DataError::UnknownColumn { .. }) if matches!(role, Use::Input | Use::Condition) => continue,
            found => found?,
        };
        // In a table of formulas, `C` is carbon and not the third column.
        let is_by_letter =
            table.columns[column].letter() == *name && !table.columns[column].header.name.eq_ignore_ascii_case(name);
        if is_by_letter
            && role != Use::Ignored
            && Element::from_symbol(name).is_some()
            && table.columns.iter().any(|column| column.kind == Kind::Formula)
        {
            continue;
        }
        let known = &mut roles[column];
        // The study file's inputs are a list of limits, which a later flag may overrule.
        if known.is_told() && known.role != role && known.role != Use::Input {
            let word = |role: Use| format!("{role:?}").to_lowercase();
            return Err(DataError::TwoRoles { column: known.header.clone(), roles: [word(known.role), word(role)] });
        }
        known.set(role, Reason::Told);
    }
    Ok(())
}

/// One column of formulas gives the composition, unless element columns do. A few coatings or grades stay a category,
/// unless descriptors are wanted.
fn choose_formula(table: &Table, roles: &mut [ColumnRole], is_wanted: bool) {
    let has_elements = roles.iter().filter(|role| role.element.is_some() && role.is_variable()).count() > 1;
    let is_named = |column: usize| vocabulary::mentions(&table.columns[column].header.name, "composition");
    let is_open = |role: &ColumnRole| role.role == Use::Input || role.reason == Reason::Identifier;
    let formulas =
        (0..roles.len()).filter(|&column| table.columns[column].kind == Kind::Formula && is_open(&roles[column]));
    let formulas =
        formulas.filter(|&column| is_wanted || is_named(column) || table.columns[column].distinct().0.len() >= 6);
    match formulas.min_by_key(|&column| !is_named(column)) {
        Some(column) if has_elements && !roles[column].is_told() => {
            roles[column].set(Use::Ignored, Reason::RepeatsElements)
        }
        Some(column) if !has_elements => {
            roles.iter_mut().for_each(|role| role.element = None);
            roles[column].set(Use::Input, Reason::Formula);
        }
        _ => {}
    }
}

/// A grade's name or a carbon equivalent cannot be chosen apart from the composition that it stands for.
fn drop_echoes_of_composition(table: &Table, roles: &mut [ColumnRole]) {
    let is_part = |role: &ColumnRole| role.is_variable() && (role.element.is_some() || role.reason == Reason::Formula);
    let parts: Vec<&Column> =
        table.columns.iter().zip(&*roles).filter(|(_, role)| is_part(role)).map(|(column, _)| column).collect();
    for (column, role) in table.columns.iter().zip(roles).filter(|(_, role)| role.reason == Reason::Unmarked) {
        if vocabulary::mentions(&column.header.name, "of composition") {
            // It may still tell apart rows whose composition is the same, as when only some elements are listed.
            let mut seen = HashMap::new();
            let tells_apart = |&row: &usize| {
                let composition: Vec<_> = parts.iter().map(|part| part.text(row)).collect();
                *seen.entry(composition).or_insert_with(|| column.text(row)) != column.text(row)
            };
            if 10 * (0..table.rows()).filter(tells_apart).count() <= table.rows() {
                role.set(Use::Ignored, Reason::RepeatsElements);
            }
        }
    }
}

/// Without a composition, a sample's name that recurs under different settings is all that says which material it is.
fn keep_telling_labels(table: &Table, roles: &mut [ColumnRole]) {
    let inputs: Vec<&Column> =
        table.columns.iter().zip(&*roles).filter(|(_, role)| role.is_variable()).map(|(column, _)| column).collect();
    for (column, role) in table.columns.iter().zip(roles).filter(|(_, role)| role.reason == Reason::Identifier) {
        if vocabulary::section(&column.header, &["identifier", "label"]) != Some("label") {
            continue;
        }
        let (texts, labels) = column.distinct();
        let mut first = vec![None; texts.len()];
        let differs = |&(row, label): &(usize, usize)| {
            let first = *first[label].get_or_insert(row);
            inputs.iter().any(|input| input.value(row) != input.value(first))
        };
        let differing =
            labels.iter().enumerate().filter_map(|(row, label)| Some((row, (*label)?))).filter(differs).count();
        if 2 * differing >= table.rows() && texts.len() <= 60 {
            role.set(Use::Input, Reason::Unmarked);
        }
    }
}

fn choose_group(table: &Table, roles: &mut [ColumnRole]) {
    let mut has_group = roles.iter().any(|role| role.role == Use::Group && role.is_told());
    for (column, role) in table.columns.iter().zip(roles).filter(|(_, role)| role.role == Use::Group && !role.is_told())
    {
        let groups = column.distinct().0.len();
        let is_measure = column.cells().any(|cell| matches!(cell, Cell::Number(value, _) if value.fract() != 0.0));
        if column.kind == Kind::Number && (is_measure || column.header.unit.as_deref().is_some_and(is_unit)) {
            role.set(Use::Input, Reason::Unmarked);
        } else if groups == column.rows() {
            role.set(Use::Ignored, Reason::Identifier);
        } else if groups < FEWEST_GROUPS {
            role.set(Use::Ignored, Reason::FewGroups);
        } else if std::mem::replace(&mut has_group, true) {
            role.set(Use::Ignored, Reason::SecondGroup);
        }
    }
}
