//! A study as the page shows it: its spec, what that makes of the table, and what is wrong with it.

use jominy_base::statistics::{mean, range};
use jominy_campaign::space::{self, Grain};
use jominy_data::dataset::{self, Held, Reason, Use};
use jominy_data::inspect::{self, ColumnSummary, Values};
use jominy_data::schema::Role;
use jominy_data::spec::parse_unit;
use jominy_data::{Dataset, Spec};
use jominy_learn::Kind;
use jominy_report::{Words, numbers};
use jominy_study::Study;
use jominy_table::{ReadOptions, Table};
use serde_json::{Map, Value, json};

use super::{Call, results};
use crate::fault::{Fault, Refusal};
use crate::folder::Folder;

/// What may stand between a name and its number.
const GAPS: [char; 4] = [' ', '_', '-', '#'];

pub fn view(call: &Call, folder: &Folder, study: &Study, revision: &str, refused: Option<Fault>) -> Value {
    let words = &call.words;
    let spec = study.spec();
    let known = study.table().ok().flatten();
    let inspection = known.map(|_| study.inspect());
    let dataset = study.dataset();
    let reading_problem = study.table().err().or_else(|| inspection.clone()?.err());

    // While a formula is half typed, the page still needs its columns and inputs.
    let plain = study.under(without_formulas(spec));
    let inspection = inspection.and_then(|found| found.or_else(|_| plain.inspect()).ok());
    let shape = dataset.clone().or_else(|_| plain.dataset()).ok();
    let is_empty = spec.data.is_none() && spec.inputs.is_empty();
    let problem = dataset.and_then(|dataset| {
        dataset
            .pooled
            .as_deref()
            .unwrap_or(dataset)
            .all_targets()
            .filter(|_| spec.data.is_some())
            .try_for_each(dataset::Target::check)?;
        Ok(space::whole(dataset, spec, Grain::Round).map(drop)?)
    });
    let impossible = shape.and_then(|shape| impossible_amount(shape, spec)).map(Fault::from);
    let message = |fault: Option<Fault>| fault.map(|fault| fault.message(words));
    json!({
        "title": folder.title(),
        "path": folder.path.display().to_string(),
        "revision": revision,
        "spec": study.spec_remembering_rows(),
        "saved": refused.is_none(),
        "problem": message(refused.or(impossible).or(problem.err().filter(|_| !is_empty).map(Fault::from))),
        "reading_problem": message(reading_problem.map(Fault::from)),
        "constraints": shape.map_or_else(Map::new, |shape| faulty_constraints(shape, spec, words)),
        "file": spec.data.as_ref().map(|data| data.display().to_string()),
        "sheet": known.and_then(|table| table.source.place.sheet.as_ref()),
        "sheets": known.map_or_else(|| sheets(study), |table| table.source.sheets.clone()),
        "summary": inspection.as_ref().map(|found| summary(found, words)),
        "notices": inspection.as_ref().map_or_else(Vec::new, |found| notices(found, words)),
        "columns": inspection.as_ref().map_or(&[][..], |found| &found.columns),
        "reasons": inspection.as_ref().map_or_else(Map::new, |found| reasons(found, words)),
        "aliases": aliases(spec, known, shape),
        "properties": properties(spec, inspection.as_ref(), shape, words),
        "variables": shape.map_or_else(Vec::new, variables),
        "balance": inspection.as_ref().and_then(|found| found.composition.as_ref()?.balance.as_ref()),
        "models": Kind::ALL.map(Kind::name),
        "ready": study.measured().is_ok(),
        "report": results::freshness(folder, study),
        "job": call.app.jobs.running(&folder.name).map(|job| job.view(words)),
    })
}

/// A range or a value that is less than none of the whole, or more than all of it.
fn impossible_amount(dataset: &Dataset, spec: &Spec) -> Option<Refusal> {
    let schema = &dataset.schema;
    spec.inputs.iter().find_map(|(name, input)| {
        let at = schema.find(name).ok()?;
        let whole = schema.composition.as_ref().filter(|whole| whole.parts.contains(&at));
        let is_share = schema.variables[at].unit.as_deref().is_some_and(|unit| unit != "%" && parse_unit(unit).is_ok());
        let total = whole.and_then(|whole| whole.total).or(is_share.then_some(100.0))?;
        let listed = input.values.iter().flatten().filter_map(|level| level.to_string().parse().ok());
        let value = input.range.into_iter().flatten().chain(listed).find(|value| !(0.0..=total).contains(value))?;
        Some(Refusal::AmountImpossible { name: name.clone(), value, total })
    })
}

/// The spec's roles alone, without what is typed freely.
pub fn without_formulas(spec: &Spec) -> Spec {
    let mut plain = Spec { derived: Default::default(), composition: Default::default(), ..spec.clone() };
    plain.targets.retain(|name, _| !spec.derived.contains_key(name));
    plain.table.filters.clear();
    plain.also.clear();
    plain
}

/// Those of a workbook whose chosen sheet cannot be read.
fn sheets(study: &Study) -> Vec<String> {
    let table = study.data_path().and_then(|path| Table::read(&path, &ReadOptions::default()).ok());
    table.map_or_else(Vec::new, |table| table.source.sheets)
}

fn summary(found: &inspect::Outcome, words: &Words) -> String {
    let used = (found.used_rows != found.rows).then_some(found.used_rows);
    let size = words.fill("web.data.size", json!({ "rows": found.rows, "columns": found.columns.len(), "used": used }));
    let composition = found.composition.iter().map(|parts| words.fill("inspect.composition", json!(parts)));
    words.sentences([size].into_iter().chain(composition))
}

/// The wording of each reason that a doubtful column has.
fn reasons(found: &inspect::Outcome, words: &Words) -> Map<String, Value> {
    let worded = |column: &ColumnSummary| {
        let code = json!(column.reason);
        (code.as_str().unwrap_or_default().to_owned(), words.fill("web.data.why", json!({ "reason": code })).into())
    };
    found.columns.iter().filter(|column| column.doubtful).map(worded).collect()
}

fn notices(found: &inspect::Outcome, words: &Words) -> Vec<jominy_report::Message> {
    let oddities = found.oddities.iter().map(|oddity| words.notice(oddity));
    oddities.chain(found.notices.iter().map(|notice| words.notice(notice))).collect()
}

fn faulty_constraints(dataset: &Dataset, spec: &Spec, words: &Words) -> Map<String, Value> {
    let fault = |text: &String| {
        let error =
            space::declared_constraints(dataset, &Spec { constraints: vec![text.clone()], ..spec.clone() }).err()?;
        Some((text.clone(), json!(Fault::from(error).message(words))))
    };
    spec.constraints.iter().filter_map(fault).collect()
}

/// The header that each name in the spec stands for, since a file may say `hardness` for `Hardness (HV)`.
fn aliases(spec: &Spec, table: Option<&Table>, dataset: Option<&Dataset>) -> Map<String, Value> {
    let column = |name: &str| Some(table?.columns[dataset::column(table?, name).ok()?].header.text.clone());
    let variable = |name: &str| Some(dataset?.schema.variables[dataset?.schema.find(name).ok()?].header.clone());
    let inputs = spec.inputs.keys().chain(spec.conditions.keys()).map(|name| (name, variable(name).or(column(name))));
    let told = &spec.table;
    let listed = [&told.only_input, &told.condition, &told.result, &told.ignore].into_iter().flatten();
    let others = spec.targets.keys().chain(listed).chain(&spec.table.group).map(|name| (name, column(name)));
    inputs.chain(others).filter_map(|(name, header)| Some((name.clone(), header?.into()))).collect()
}

/// The targets, and the columns that could be.
fn properties(spec: &Spec, found: Option<&inspect::Outcome>, dataset: Option<&Dataset>, words: &Words) -> Vec<Value> {
    let entry = |header: &str, count: usize, span: Option<[f64; 3]>| {
        let measured = span.map(|[low, high, _]| json!({ "low": low, "high": high, "count": count }));
        let middle = span.and_then(|[.., middle]| numbers::significant(middle, 2).parse::<f64>().ok());
        json!({ "header": header, "measured": measured.map(|m| words.fill("web.goals.span", m)), "middle": middle })
    };
    let is_offered = |column: &&ColumnSummary| match column.role {
        Use::Property => column.reason != Reason::Reading,
        role => role == Use::Ignored && column.reason == Reason::Told,
    };
    let offer = |column: &ColumnSummary| match column.values {
        Values::Numbers { count, mean, min, max } => {
            Some(entry(&column.label, count, min.zip(max).zip(mean).map(|((min, max), mean)| [min, max, mean])))
        }
        Values::Texts { .. } => (column.role == Use::Property).then(|| entry(&column.label, 0, None)),
    };
    let columns = found.map_or(&[][..], |found| &found.columns);
    let offered: Vec<&ColumnSummary> = columns.iter().filter(is_offered).collect();
    let mut entries = Vec::new();
    for column in &offered {
        match readings_stem(column, &offered) {
            Some(stem) if column.name == format!("{stem}1") => {
                entries.push(entry(stem.trim_end_matches(GAPS), 0, None))
            }
            Some(_) => {}
            None => entries.extend(offer(column)),
        }
    }

    let is_column = |name: &str| columns.iter().any(|column| column.label == name || column.letter == name);
    let targets = dataset.map_or(&[][..], |dataset| &dataset.targets);
    for name in spec.targets.keys().filter(|name| !is_column(name)) {
        let target = targets.iter().find(|t| [&t.header, &t.name].iter().any(|own| own.eq_ignore_ascii_case(name)));
        if !target.is_some_and(|target| is_column(&target.header)) {
            let values: Vec<f64> = target.iter().flat_map(|t| t.numbers()).filter(|v| !v.is_nan()).collect();
            let (low, high) = range(values.iter().copied());
            entries.push(entry(name, values.len(), (!values.is_empty()).then(|| [low, high, mean(&values)])));
        }
    }
    for target in dataset.iter().flat_map(|dataset| &dataset.word_targets) {
        let is_its = |entry: &&mut Value| {
            entry["header"].as_str().is_some_and(|header| dataset::is_same_name(header, &target.header))
        };
        for entry in entries.iter_mut().filter(is_its) {
            entry["words"] = json!(target.words);
            entry["allowed"] = json!(target.spec.allowed_words(&target.words));
            entry["measured"] = json!(words.list(target.words.clone()));
        }
    }
    entries
}

/// `HV` for one of the readings `HV1`, `HV2`…, which are offered as one property.
fn readings_stem<'a>(column: &'a ColumnSummary, offered: &[&ColumnSummary]) -> Option<&'a str> {
    let stem = column.name.trim_end_matches(|c: char| c.is_ascii_digit());
    let has = |number| offered.iter().any(|other| other.name == format!("{stem}{number}"));
    (column.reason != Reason::Target && stem != column.name && !stem.is_empty() && has(1) && has(2)).then_some(stem)
}

fn variables(dataset: &Dataset) -> Vec<Value> {
    let entry = |(index, variable): (usize, &jominy_data::schema::Variable)| {
        let (low, high) = range(dataset.rows.column(index).filter(|value| !value.is_nan()));
        let held = dataset.conditions.iter().find(|(at, _)| *at == index).map(|(_, held)| match *held {
            Held::At(value) => json!(variable.value(value)),
            Held::Over(low, high) => json!([low, high]),
            Held::Among(_) => held.settings().into_iter().map(|level| json!(variable.value(level))).collect(),
        });
        let role = match variable.role {
            Role::Free => "free",
            Role::Condition => "condition",
            Role::Balance => "balance",
            Role::Derived(_) => "derived",
        };
        let is_number = variable.levels().is_empty() && low <= high;
        let observed = is_number.then(|| [low, high].map(|end| format!("{end:.5e}").parse().unwrap_or(end)));
        json!({ "header": variable.header, "role": role, "levels": variable.levels(), "observed": observed, "held": held })
    };
    dataset.schema.variables.iter().enumerate().map(entry).collect()
}
