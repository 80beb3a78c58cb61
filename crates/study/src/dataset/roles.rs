//! Gives each column of a table its role: as the user says, or else as its header and cells suggest.

use jominy_alloy::Element;
use jominy_table::{Cell, Column, Header, Kind, Table, is_unit};
use serde::Serialize;

use super::elements::element_columns;
use super::targets::Wanted;
use super::{DataError, DataNotice, declared, vocabulary};
use crate::Spec;
use crate::schema::lookup;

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
        (self.role, self.reason) = (role, reason);
    }

    fn is_told(&self) -> bool {
        matches!(self.reason, Reason::Told | Reason::Target)
    }
}

/// Validation by groups needs this many.
const FEWEST_GROUPS: usize = 3;

pub(crate) fn judge(table: &Table, spec: &Spec, wanted: &[Wanted]) -> Result<Vec<ColumnRole>, DataError> {
    let mut roles: Vec<ColumnRole> = (0..table.columns.len()).map(|column| by_itself(table, column)).collect();
    by_neighbours(table, &mut roles);
    for wanted in wanted {
        wanted.readings.iter().for_each(|&column| roles[column].set(Use::Property, Reason::Reading));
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
    keep_telling_labels(table, &mut roles);
    choose_group(table, &mut roles);
    Ok(roles)
}

fn by_itself(table: &Table, index: usize) -> ColumnRole {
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

fn by_name(column: &Column) -> Option<(Use, Reason)> {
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
    for set in
        super::replicates::numbered_sets(table).iter().filter(|set| set.stem.is_empty() && set.columns.len() >= 3)
    {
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

/// Without a composition, a sample's name that recurs under different settings is all that says which material it is.
fn keep_telling_labels(table: &Table, roles: &mut [ColumnRole]) {
    if roles.iter().any(|role| role.element.is_some() || role.reason == Reason::Formula) {
        return;
    }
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

/// With a pool of candidates, the inputs are its columns. Conditions and elements need not be among them.
pub(crate) fn by_pool(table: &Table, pool: &Table, roles: &mut [ColumnRole]) -> Result<Option<DataNotice>, DataError> {
    let paired = lookup::pair(&lookup::entries(table), pool)?;
    let is_filled = |column: usize| pool.columns[column].cells().any(|cell| !cell.is_absent());
    let pooled = judge(pool, &Spec::default(), &[])?;
    let is_composition = |role: &ColumnRole| role.element.is_some() || role.reason == Reason::Formula;
    let has_composition = pooled.iter().any(is_composition);
    for (role, column) in roles.iter_mut().zip(&paired).filter(|(role, _)| !role.is_told()) {
        let can_be_input = role.role == Use::Property && role.reason == Reason::Name
            || matches!(role.reason, Reason::Sparse | Reason::FreeText);
        match column.filter(|&column| is_filled(column)) {
            Some(column) if can_be_input && pooled[column].reason != Reason::FreeText => {
                role.set(Use::Input, Reason::InPool)
            }
            // Eight rows that happen to go 1, 2, 3 are no row numbers if the pool's do not.
            Some(column) if role.reason == Reason::Identifier && pooled[column].role == Use::Input => {
                role.set(Use::Input, Reason::InPool)
            }
            None if role.role == Use::Input && !(has_composition && is_composition(role)) => {
                role.set(Use::Ignored, Reason::NotInPool)
            }
            _ => {}
        }
    }
    let unused = pooled
        .iter()
        .enumerate()
        .filter(|(column, role)| role.is_variable() && !is_composition(role) && !paired.contains(&Some(*column)));
    let columns: Vec<String> = unused.map(|(_, role)| role.header.clone()).collect();
    Ok((!columns.is_empty()).then_some(DataNotice::PoolColumnsUnused { columns }))
}
