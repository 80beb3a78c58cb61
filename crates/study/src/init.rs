//! `init`: a study file that spells out what was made of a table, or a template.

use std::path::{Component, Path, PathBuf};

use jominy_table::Value;
use serde::Serialize;

use crate::dataset::{Dataset, Held, Use};
use crate::schema::{Kind, Role, Variable};
use crate::spec::{ConditionSpec, InputSpec, Level, TargetSpec};
use crate::{Error, Notice, Spec, Study, study_file};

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
    /// Whether the inputs are examples, and not a table's.
    pub is_template: bool,
    pub notices: Vec<Notice>,
}

/// `path` is where the file will be written, which its `data` is relative to.
pub fn init(study: &Study, path: &Path) -> Result<Outcome, Error> {
    let Some(table) = study.read_table()? else {
        let spec = if study.spec.inputs.is_empty() { template(&study.spec)? } else { study.spec.clone() };
        return Ok(Outcome { path: path.into(), is_template: study.spec.inputs.is_empty(), spec, notices: Vec::new() });
    };
    let dataset = Dataset::new(&table, &study.spec, None)?;
    let mut spec = Spec { data: study.data_path().map(|data| relative(&data, path)), ..study.spec.clone() };
    spell_out_inputs(&mut spec, &dataset);
    if spec.targets.is_empty() {
        let properties = dataset.columns.iter().filter(|column| column.role == Use::Property);
        let is_fit = |header: &String| {
            let alone = Spec { targets: [(header.clone(), TargetSpec::default())].into(), ..study.spec.clone() };
            Dataset::new(&table, &alone, None)
                .is_ok_and(|dataset| dataset.targets.iter().all(|target| target.check().is_ok()))
        };
        let fit = properties.filter(|column| column.reason != crate::dataset::Reason::Reading).take(MOST_TARGETS);
        spec.targets =
            fit.map(|column| column.header.clone()).filter(is_fit).map(|name| (name, TargetSpec::default())).collect();
    }
    spec.table.group = dataset.groups.map(|groups| groups.header);
    Ok(Outcome { path: path.into(), spec, is_template: false, notices: dataset.notices })
}

/// Each target is a model to fit, so a wide table's properties are not all taken up unasked.
const MOST_TARGETS: usize = 8;

fn template(told: &Spec) -> Result<Spec, Error> {
    let example = study_file::parse(TEMPLATE, "template")?;
    let targets = if told.targets.is_empty() { example.targets.clone() } else { told.targets.clone() };
    Ok(Spec { targets, seed: told.seed, ..example })
}

/// What the user has said already stands.
fn spell_out_inputs(spec: &mut Spec, dataset: &Dataset) {
    let schema = &dataset.schema;
    let composition = schema.composition.as_ref();
    let in_formula = |at: usize| composition.is_some_and(|whole| whole.formula.is_some() && whole.parts.contains(&at));
    let is_named = |names: Vec<&String>, at: usize| names.into_iter().position(|name| schema.find(name) == Ok(at));
    for (at, variable) in schema.variables.iter().enumerate().filter(|(at, _)| !in_formula(*at)) {
        if variable.role == Role::Free {
            let place = is_named(spec.inputs.keys().collect(), at);
            let place =
                place.unwrap_or_else(|| spec.inputs.insert_full(variable.header.clone(), InputSpec::default()).0);
            if spec.inputs[place] == InputSpec::default() {
                spec.inputs[place] = observed(variable, dataset.rows.column(at));
            }
        }
    }
    for &(at, held) in &dataset.conditions {
        if let (None, Held::At(value)) = (is_named(spec.conditions.keys().collect(), at), held) {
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
            let scale = 10_f64.powi((*decimals).into());
            let (low, high) = (values.clone().fold(f64::NAN, f64::min), values.fold(f64::NAN, f64::max));
            let [low, high] = [low, high].map(|end| (end * scale).round() / scale);
            InputSpec {
                range: (low <= high).then_some([low, high]),
                step: (low < high).then_some(1.0 / scale),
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
    let (from, to) = (folder(study_file), folder(table).join(table.file_name().unwrap_or_default()));
    let shared = from.components().zip(to.components()).take_while(|(one, other)| one == other).count();
    if shared < 2 || from.components().any(|part| part == Component::ParentDir) {
        return to;
    }
    from.components().skip(shared).map(|_| Component::ParentDir).chain(to.components().skip(shared)).collect()
}
