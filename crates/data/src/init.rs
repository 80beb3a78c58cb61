//! `init`: a study file that spells out what was made of a table, or a template.

use std::path::{Component, Path, PathBuf};

use indexmap::IndexMap;
use jominy_base::caps::Cap;
use jominy_table::{Column, Table, Value};
use serde::Serialize;

use crate::dataset::{Dataset, Held, Identities, Reason, Use, is_same_name};
use crate::error::{DataNotice, StudyFileError};
use crate::question::{self, Stakes};
use crate::schema::{Kind, Role, Variable, lookup, tidy};
use crate::spec::{ConditionSpec, InputSpec, Level, TargetSpec};
use crate::{Error, Notice, Spec, study_file};

const TEMPLATE: &str = r#"
constraints = ["1.37 < Mg / Si < 1.72"]
composition = { unit = "wt%", balance = "Al" }
targets = { "hardness (HV)" = { goal = "maximize" } }

[inputs]
Si = { range = [0.4, 0.8], step = 0.01 }
Mg = { range = [0.8, 1.2], step = 0.01 }
Cr = { range = [0.04, 0.35], step = 0.01, or_zero = true }
"ageing (h)" = { values = [2, 4, 8] }
quench = { values = ["water", "air"] }
"#;

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// Where the file is to go.
    pub path: PathBuf,
    pub spec: Spec,
    /// What the table shows of each input. It is offered and not declared, since a declared range is open from corner
    /// to corner, while an undeclared input keeps near the table's rows and to any total that they share.
    pub observed: IndexMap<String, InputSpec>,
    /// Whether the inputs are examples, and not a table's.
    pub is_template: bool,
    pub notices: Vec<Notice>,
}

/// `path` is where the file will be written, and `data` the table's file, if it has one.
pub fn init(told: &Spec, table: Option<&Table>, data: Option<&Path>, path: &Path) -> Result<Outcome, Error> {
    if !study_file::is_named_as_one(path) {
        return Err(StudyFileError::StudyMisnamed { path: path.display().to_string() }.into());
    }
    let is_template = table.is_none() && told.inputs.is_empty();
    let mut spec = if is_template { template(told)? } else { told.clone() };
    let mut observed = IndexMap::new();
    let mut notices = Vec::new();
    if let Some(table) = table {
        let dataset = Dataset::new(table, told, None)?;
        notices = dataset.notices.clone();
        spec.data = data.map(|data| relative(data, path));
        Identities::new(table, told).remember(&mut spec.table.exclude);
        for guess in question::doubts(&dataset.columns, Stakes::Proposals) {
            spec.assign(&guess.column, guess.role);
        }
        spell_out_letters(&mut spec, table, &dataset);
        observed = list_inputs(&mut spec, &dataset);
        spell_out_the_rest(&mut spec, &dataset);
        if spec.targets.is_empty() {
            spec.targets = likely_targets(table, told, &dataset, &mut notices);
        }
        spec.table.group = dataset.groups.map(|groups| groups.header);
    }
    spec.also.iter_mut().for_each(|other| other.data = relative(&other.data, path));
    study_file::check(&spec)?;

    Ok(Outcome { path: path.into(), spec, observed, is_template, notices })
}

/// The properties that have enough measurements to be modelled.
fn likely_targets(
    table: &Table,
    spec: &Spec,
    dataset: &Dataset,
    notices: &mut Vec<Notice>,
) -> IndexMap<String, TargetSpec> {
    let can_be_fitted = |header: &String| {
        let alone = Spec { targets: [(header.clone(), TargetSpec::default())].into(), ..spec.clone() };
        Dataset::new(table, &alone, None).is_ok_and(|dataset| dataset.check().is_ok())
    };
    let properties =
        dataset.columns.iter().filter(|column| column.role == Use::Property && column.reason != Reason::Reading);
    let capped = Cap::ListedTargets.on(properties.clone().count());
    notices.extend(capped.map(|capped| DataNotice::TargetsNotListed { count: capped.of, listed: capped.used }.into()));
    let headers = properties.take(Cap::ListedTargets.most()).map(|column| column.header.clone());
    headers.filter(can_be_fitted).map(|header| (header, TargetSpec::default())).collect()
}

/// A letter means another column as soon as one is inserted, so the file names the header.
fn spell_out_letters(spec: &mut Spec, table: &Table, dataset: &Dataset) {
    let header = |name: &String| {
        let column = lookup::column(table, name).ok().map(|column| &table.columns[column]);
        let is_letter = |column: &&Column| column.letter() == *name && !column.header.name.eq_ignore_ascii_case(name);
        column.filter(is_letter).map_or_else(|| name.clone(), |column| column.header.text.clone())
    };
    // In a table of formulas, `C` is carbon.
    let variable = |name: &String| if dataset.schema.find(name).is_ok() { name.clone() } else { header(name) };
    let target = |name: &String| {
        let is_own =
            dataset.all_targets().any(|target| is_same_name(&target.header, name)) || spec.derived.contains_key(name);
        if is_own { name.clone() } else { header(name) }
    };
    spec.targets = spec.targets.iter().map(|(name, wish)| (target(name), wish.clone())).collect();
    spec.inputs = spec.inputs.iter().map(|(name, input)| (variable(name), input.clone())).collect();
    spec.conditions = spec.conditions.iter().map(|(name, held)| (variable(name), held.clone())).collect();
    let table = &mut spec.table;
    for names in [&mut table.only_input, &mut table.condition, &mut table.result, &mut table.ignore] {
        *names = names.iter().map(header).collect();
    }
}

fn template(told: &Spec) -> Result<Spec, Error> {
    let example = study_file::parse(TEMPLATE, "template")?;
    let targets = if told.targets.is_empty() { example.targets.clone() } else { told.targets.clone() };
    Ok(Spec { targets, seed: told.seed, ..example })
}

/// Gives what the table shows of those that the user has said nothing about.
fn list_inputs(spec: &mut Spec, dataset: &Dataset) -> IndexMap<String, InputSpec> {
    let schema = &dataset.schema;
    let mut offered = IndexMap::new();
    let formula = schema.composition.as_ref().filter(|composition| composition.formula.is_some());
    for (at, variable) in schema.variables.iter().enumerate() {
        if variable.role != Role::Free || formula.is_some_and(|composition| composition.parts.contains(&at)) {
            continue;
        }
        let name = spec.inputs.keys().find(|name| schema.find(name) == Ok(at)).unwrap_or(&variable.header).clone();
        if *spec.inputs.entry(name.clone()).or_default() == InputSpec::default() {
            offered.insert(name, observed(variable, dataset.rows.column(at)));
        }
    }
    offered
}

/// The conditions and the composition. What the user has said already stands.
fn spell_out_the_rest(spec: &mut Spec, dataset: &Dataset) {
    let schema = &dataset.schema;
    let composition = dataset.schema.composition.as_ref();
    for &(at, held) in &dataset.conditions {
        if let Held::At(value) = held
            && !spec.conditions.keys().any(|name| schema.find(name) == Ok(at))
        {
            let variable = &schema.variables[at];
            let level =
                if let Value::Text(text) = variable.value(value) { Level::Text(text) } else { Level::Number(value) };
            spec.conditions.insert(variable.header.clone(), ConditionSpec::At(level));
        }
    }
    if let Some(composition) = composition.filter(|composition| composition.formula.is_none()) {
        let balance = schema.balance().map(|at| schema.variables[at].name.clone());
        spec.composition.unit = spec.composition.unit.or(composition.unit);
        spec.composition.balance = spec.composition.balance.take().or(balance).or(composition.base.map(String::from));
    }
}

fn observed(variable: &Variable, values: impl Iterator<Item = f64> + Clone) -> InputSpec {
    match &variable.kind {
        Kind::Category { levels } => {
            InputSpec { values: Some(levels.iter().cloned().map(Level::Text).collect()), ..InputSpec::default() }
        }
        Kind::Number { decimals } => {
            let low = values.clone().fold(f64::NAN, f64::min);
            let high = values.fold(f64::NAN, f64::max);
            // A huge range, such as a dislocation density's, gets up to a million steps.
            let scale = 10_f64.powf(f64::from(*decimals).min((5.0 - (high - low).log10()).ceil()));
            let low = tidy(tidy(low * scale).floor() / scale);
            let high = tidy(tidy(high * scale).ceil() / scale);
            InputSpec {
                range: (low <= high).then_some([low, high]),
                step: (low < high).then_some(tidy(1.0 / scale)),
                ..InputSpec::default()
            }
        }
    }
}

/// The way from the study file's folder to the table, so that the two can be moved together.
fn relative(table: &Path, study_file: &Path) -> PathBuf {
    let folder = |path: &Path| jominy_table::real_path(&path.with_file_name("."));
    let from = folder(study_file);
    let to = folder(table).join(table.file_name().unwrap_or_default());
    let shared = from.components().zip(to.components()).take_while(|(one, other)| one == other).count();
    let shares_a_folder = from.components().take(shared).any(|part| matches!(part, Component::Normal(_)));
    if !shares_a_folder || from.components().any(|part| part == Component::ParentDir) {
        return to;
    }
    let steps = from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared));
    // Every system reads `/`, and only Windows `\`.
    steps.map(Component::as_os_str).collect::<Vec<_>>().join("/".as_ref()).into()
}
