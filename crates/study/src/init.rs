//! `init`: a study file that spells out what was made of a table, or a template.

use std::path::{Component, Path, PathBuf};

use indexmap::IndexMap;
use jominy_table::{Table, Value};
use serde::Serialize;

use crate::dataset::{Dataset, Held, Reason, Use};
use crate::schema::{Kind, Role, Variable, tidy};
use crate::spec::{ConditionSpec, InputSpec, Level, TargetSpec};
use crate::{Error, Notice, Spec, Study, ledger, study_file};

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

/// Each target is a model to fit, so a wide table's properties are not all taken up unasked.
const MOST_TARGETS: usize = 8;

/// `path` is where the file will be written, which its `data` is relative to.
pub fn init(study: &Study, path: &Path) -> Result<Outcome, Error> {
    if !crate::study_file::is_named_as_one(path) {
        return Err(crate::study_file::Error::StudyMisnamed { path: path.display().to_string() }.into());
    }
    let table = study.read_table()?;
    let is_template = table.is_none() && study.spec.inputs.is_empty();
    let mut spec = if is_template { template(&study.spec)? } else { study.spec.clone() };
    let mut observed = IndexMap::new();
    let mut notices = Vec::new();
    if let Some(table) = table {
        let dataset = Dataset::new(&table, &study.spec, None)?;
        spec.data = study.data_path().map(|data| relative(&data, path));
        observed = list_inputs(&mut spec, &dataset);
        spell_out_the_rest(&mut spec, &dataset);
        if spec.targets.is_empty() {
            spec.targets =
                likely_targets(&table, &study.spec, &dataset).map(|name| (name, TargetSpec::default())).collect();
        }
        spec.table.group = dataset.groups.map(|groups| groups.header);
        notices = dataset.notices;
    }
    study_file::check(&spec)?;
    let ledger = Study { file: Some(path.into()), ..Study::default() }.ledger_path().filter(|ledger| ledger.exists());
    notices.extend(ledger.map(|path| ledger::Notice::LedgerExists { path: path.display().to_string() }.into()));
    Ok(Outcome { path: path.into(), spec, observed, is_template, notices })
}

/// The properties that have enough measurements to be modelled.
fn likely_targets(table: &Table, spec: &Spec, dataset: &Dataset) -> impl Iterator<Item = String> {
    let can_be_fitted = |header: &String| {
        let alone = Spec { targets: [(header.clone(), TargetSpec::default())].into(), ..spec.clone() };
        Dataset::new(table, &alone, None).is_ok_and(|dataset| dataset.check().is_ok())
    };
    let properties =
        dataset.columns.iter().filter(|column| column.role == Use::Property && column.reason != Reason::Reading);
    properties.take(MOST_TARGETS).map(|column| column.header.clone()).filter(can_be_fitted)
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
        spec.composition.unit = spec.composition.unit.take().or(composition.unit.map(|unit| unit.to_string()));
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
    let whole =
        |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into());
    let folder = |path: &Path| whole(&path.with_file_name("."));
    let from = folder(study_file);
    let to = folder(table).join(table.file_name().unwrap_or_default());
    let shared = from.components().zip(to.components()).take_while(|(one, other)| one == other).count();
    if shared < 2 || from.components().any(|part| part == Component::ParentDir) {
        return to;
    }
    from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared)).collect()
}
