//! Listing, starting, renaming and removing studies.

use jominy_data::{Spec, study_file};
use jominy_table::{ReadOptions, Table};
use serde_json::{Value, json};

use super::{Answer, Call, view};
use crate::fault::{Fault, Refusal};
use crate::folder::{Folder, check_table, split_name};

macro_rules! example {
    ($name:literal, $spec:literal) => {
        ($name, $spec, include_str!(concat!("../../../../examples/data/", $name, ".csv")))
    };
}

/// Each one's name, the start of its study file, and its table.
const EXAMPLES: [(&str, &str, &str); 3] = [
    example!("steels", r#"targets."yield strength (MPa)" = { goal = "maximize", at_least = 1800 }"#),
    example!("concrete", r#"targets."compressive strength (MPa)" = { goal = "maximize", at_least = 40 }"#),
    example!("alloys", r#"targets."hardness (HV)" = { goal = "maximize" }"#),
];

pub fn list(call: &Call) -> Answer {
    let entry = |folder: Folder| {
        let targets =
            folder.study().ok().map(|study| study.spec().targets.clone()).filter(|targets| !targets.is_empty());
        let targets = targets.map(|targets| call.words.list(targets.keys()));
        json!({ "name": folder.name, "title": folder.title(), "targets": targets, "movable": folder.is_movable() })
    };
    let studies: Vec<Value> = call.app.library.studies().into_iter().map(entry).collect();
    let folder = call.app.library.root.display().to_string();
    Ok(json!({ "folder": folder, "studies": studies, "examples": EXAMPLES.map(|(name, ..)| name) }))
}

fn start(call: &Call, name: &str, spec: Spec, table: Option<(&str, &[u8])>) -> Answer {
    let _editing = call.editing();
    Ok(json!({ "study": call.app.library.create(name, spec, table)?.name }))
}

pub fn upload(call: &Call) -> Result<(&str, &[u8]), Fault> {
    check_table(Table::from_bytes(&call.parameters.name, &call.body, &ReadOptions::default()))?;
    Ok((&call.parameters.name, &call.body))
}

pub fn create(call: &Call) -> Answer {
    start(call, split_name(&call.parameters.name).0, Spec::default(), Some(upload(call)?))
}

pub fn example(call: &Call) -> Answer {
    let name = call.parameters.name.clone();
    let (name, spec, table) =
        EXAMPLES.into_iter().find(|known| known.0 == name).ok_or(Refusal::NothingThere { name })?;
    start(call, name, study_file::parse(spec, name)?, Some((&format!("{name}.csv"), table.as_bytes())))
}

pub fn blank(call: &Call) -> Answer {
    start(call, &call.parameters.name, Spec::default(), None)
}

pub fn open(call: &Call) -> Answer {
    let folder = call.folder()?;
    let revision = folder.revision()?;
    Ok(view::view(call, &folder, &folder.study()?, &revision, None))
}

pub fn rename(call: &Call) -> Answer {
    let _editing = call.editing();
    Ok(json!({ "study": call.app.library.rename(&idle(call)?, &call.parameters.name)? }))
}

pub fn remove(call: &Call) -> Answer {
    let _editing = call.editing();
    call.app.library.remove(&idle(call)?)?;
    Ok(json!({}))
}

/// A job would go on writing where the folder was.
fn idle(call: &Call) -> Result<Folder, Fault> {
    let folder = call.folder()?;
    if call.app.jobs.running(&folder.name).is_some() { Err(Refusal::JobUnderWay.into()) } else { Ok(folder) }
}
