//! Which columns say what the material is: the elements, a formula, or failing those a name.

use jominy_table::Kind;

use super::names::Noun;
use super::relations::Alloys;
use super::values::Profile;
use super::weighing::Columns;
use super::{ColumnRole, Reason, Use};

/// No category has more levels.
const MOST_MATERIALS: usize = 60;

pub(super) fn settle(columns: &Columns, roles: &mut [ColumnRole], wants_descriptors: bool) {
    choose_formula(columns, roles, wants_descriptors);
    drop_apparatus(columns, roles);
    let is_part = |role: &ColumnRole| role.is_variable() && (role.element.is_some() || role.reason == Reason::Formula);
    let parts = profiles(columns, roles, is_part);
    if parts.is_empty() {
        keep_telling_labels(columns, roles);
    } else {
        drop_echoes(columns, &Alloys::new(&parts), roles);
    }
}

fn profiles<'a>(columns: &'a Columns, roles: &[ColumnRole], test: impl Fn(&ColumnRole) -> bool) -> Vec<&'a Profile> {
    columns.profiles.iter().zip(roles).filter(|(_, role)| test(role)).map(|(profile, _)| profile).collect()
}

/// One column of formulas gives the composition, unless element columns do. A few coatings or grades stay a category,
/// unless descriptors are wanted.
fn choose_formula(columns: &Columns, roles: &mut [ColumnRole], is_wanted: bool) {
    let has_elements = roles.iter().filter(|role| role.element.is_some() && role.is_variable()).count() > 1;
    let is_named = |column: usize| columns.names[column].has("composition");
    let is_open = |&column: &usize| {
        let is_formula = columns.table.columns[column].kind == Kind::Formula;
        let is_many = is_wanted || is_named(column) || columns.profiles[column].distinct >= 6;
        is_formula && is_many && (roles[column].role == Use::Input || roles[column].is_label())
    };
    match (0..roles.len()).filter(is_open).min_by_key(|&column| !is_named(column)) {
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

/// In rows from many labs, the machine or the powder's maker tells whose they are. It is no choice, though a lab that
/// has one of them may want it held.
fn drop_apparatus(columns: &Columns, roles: &mut [ColumnRole]) {
    let described = || columns.names.iter().zip(&columns.profiles);
    if !described().any(|(name, profile)| profile.cites() || name.has("source")) {
        return;
    }
    for (role, (name, profile)) in roles.iter_mut().zip(described()) {
        let is_apparatus = name.has("apparatus") && name.is_of_a_thing() && profile.numbers.is_empty();
        if is_apparatus && role.role == Use::Input && !role.is_told() && profile.distinct > 1 {
            role.set(Use::Ignored, Reason::SecondGroup);
            role.rival = Some(Use::Condition);
        }
    }
}

/// A grade's name or a carbon equivalent cannot be chosen apart from the composition that it stands for. It may
/// still tell apart rows whose composition is the same, as when only some elements are listed.
fn drop_echoes(columns: &Columns, alloys: &Alloys, roles: &mut [ColumnRole]) {
    for (column, role) in roles.iter_mut().enumerate() {
        let is_guessed = !role.is_told() && role.element.is_none() && role.reason != Reason::Formula;
        let is_open = is_guessed && (role.is_variable() || role.rival.is_some());
        let name = &columns.names[column];
        // The hardness that an alloy starts with is no more a choice than its name is.
        let may_follow = name.has("of composition") || name.has("property") && name.has("given");
        if is_open && may_follow && alloys.settle(&columns.profiles[column]) {
            role.set(Use::Ignored, Reason::RepeatsElements);
        }
    }
}

/// Without a composition, a label that recurs under different settings is all that says which material a row is of.
/// A name is a level to choose. A number stands for a specimen or a curve, whose rows belong together.
fn keep_telling_labels(columns: &Columns, roles: &mut [ColumnRole]) {
    let inputs = profiles(columns, roles, ColumnRole::is_variable);
    let has_material = roles.iter().zip(&columns.names).any(|(role, name)| role.is_variable() && name.has("category"));
    for (column, role) in roles.iter_mut().enumerate().filter(|(_, role)| role.reason == Reason::Identifier) {
        let label = &columns.profiles[column];
        let mut first = vec![None; label.distinct];
        let differs = |&(row, label): &(usize, usize)| {
            let first = *first[label].get_or_insert(row);
            inputs.iter().any(|input| input.rows[row] != input.rows[first])
        };
        let labelled = label.rows.iter().enumerate().filter_map(|(row, label)| Some((row, (*label)?)));
        let is_telling = 2 * labelled.filter(differs).count() >= label.rows.len();
        if columns.names[column].noun != Some(Noun::Label) || !is_telling {
            continue;
        }
        if label.numbers.is_empty() && label.distinct <= MOST_MATERIALS && !has_material {
            role.set(Use::Input, Reason::NamesMaterial);
            role.rival = Some(Use::Group);
        } else if label.runs_in_blocks() {
            role.set(Use::Group, Reason::Blocks);
        }
    }
}
