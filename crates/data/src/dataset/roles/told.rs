//! The roles that the user has stated, which overrule all evidence.

use jominy_alloy::Element;
use jominy_table::{Kind, Table};

use super::{ColumnRole, Reason, Use};
use crate::Spec;
use crate::dataset::declared;
use crate::error::DataError;
use crate::schema::lookup;

pub(super) fn apply(table: &Table, spec: &Spec, roles: &mut [ColumnRole]) -> Result<(), DataError> {
    for name in spec.derived.keys().filter(|name| declared::is_target(spec, name)) {
        let pasted = roles.iter_mut().filter(|role| declared::is_same_name(&role.header, name));
        pasted.for_each(|role| role.set(Use::Ignored, Reason::Derived));
    }
    let entries = lookup::entries(table);
    let told = &spec.table;
    let statements: [(Vec<&String>, Use); 5] = [
        (spec.inputs.keys().chain(&told.only_input).collect(), Use::Input),
        (spec.conditions.keys().chain(&told.condition).collect(), Use::Condition),
        (told.result.iter().collect(), Use::Property),
        (told.ignore.iter().collect(), Use::Ignored),
        (told.group.iter().collect(), Use::Group),
    ];
    for (name, role) in statements.iter().flat_map(|(names, role)| names.iter().map(move |&name| (name, *role))) {
        // It may be an element of a formula, which is looked for once the formulas have been read.
        let may_be_element = role.is_variable() && !told.only_input.contains(name);
        let column = match lookup::find(name, &entries) {
            Err(DataError::UnknownColumn { .. }) if may_be_element => continue,
            found => found?,
        };
        if role != Use::Ignored && is_element_and_no_letter(table, column, name) {
            continue;
        }
        let known = &mut roles[column];
        // The study file's inputs are a list of limits, which a later flag may overrule.
        if known.is_told() && known.role != role && known.role != Use::Input {
            let word = |role: Use| format!("{role:?}").to_lowercase();
            return Err(DataError::TwoRoles { column: known.header.clone(), roles: [word(known.role), word(role)] });
        }
        if known.reason != Reason::Target {
            known.set(role, Reason::Told);
        }
        known.element = known.element.filter(|_| role != Use::Property);
    }
    Ok(())
}

/// In a table of formulas, `C` is carbon and not the third column.
fn is_element_and_no_letter(table: &Table, column: usize, name: &str) -> bool {
    let column = &table.columns[column];
    let is_by_letter = column.letter() == name && !column.header.name.eq_ignore_ascii_case(name);
    let has_formulas = || table.columns.iter().any(|column| column.kind == Kind::Formula);
    is_by_letter && Element::from_symbol(name).is_some() && has_formulas()
}

/// With `--only-input`, a model is given those columns and the stated conditions, and nothing is left in doubt.
pub(super) fn keep_only_listed(table: &Table, spec: &Spec, roles: &mut [ColumnRole]) -> Result<(), DataError> {
    if spec.table.only_input.is_empty() {
        return Ok(());
    }
    let listed: Vec<usize> =
        spec.table.only_input.iter().map(|name| lookup::column(table, name)).collect::<Result<_, _>>()?;
    for (column, role) in roles.iter_mut().enumerate() {
        let is_stated = listed.contains(&column) || role.role == Use::Condition && role.is_told();
        if role.is_variable() && !is_stated {
            role.set(Use::Ignored, Reason::NotListed);
        }
        role.rival = None;
    }
    Ok(())
}
