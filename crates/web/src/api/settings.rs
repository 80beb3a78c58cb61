//! Saving the settings as they are edited.

use indexmap::IndexMap;
use jominy_data::error::StudyFileError;
use jominy_data::spec::OtherSpec;
use jominy_data::{Spec, study_file};
use serde::Deserialize;
use serde_json::json;

use super::{Answer, Call, studies, view};
use crate::fault::Fault;

#[derive(Deserialize)]
struct Edit {
    spec: Spec,
    revision: String,
}

/// An entry that the file could not hold is shown like any other and is not saved. All else is.
pub fn save(call: &Call) -> Answer {
    let folder = call.folder()?;
    let Edit { mut spec, revision } = call.json()?;
    let editing = call.editing();
    let before = folder.study_at(&revision)?;
    // The page never chooses a path.
    spec.data.clone_from(&before.spec().data);
    spec.also.retain(|other| before.spec().also.iter().any(|known| known.data == other.data));
    spec.constraints.retain(|text| !text.trim().is_empty());
    spec.derived.retain(|_, text| !text.trim().is_empty());
    let mut sound = spec.clone();
    let mut earlier = before.spec().clone();
    let refusals = [
        sift(&mut sound, &mut earlier, |spec| &mut spec.targets),
        sift(&mut sound, &mut earlier, |spec| &mut spec.inputs),
        sift(&mut sound, &mut earlier, |spec| &mut spec.conditions),
    ];
    let saved = study_file::check(&sound).map_err(Fault::from).and_then(|()| folder.save(before.spec(), &sound));
    let refused = saved.err().or(refusals.into_iter().flatten().next().map(Fault::from));
    let revision = folder.revision()?;
    drop(editing);
    Ok(view::view(call, &folder, &before.under(spec), &revision, refused))
}

/// Keeps an uploaded table beside the study's own, as one to learn from.
pub fn add_other(call: &Call) -> Answer {
    let folder = call.folder()?;
    let (name, bytes) = studies::upload(call)?;
    let _editing = call.editing();
    let before = folder.study_at(&call.parameters.revision)?;
    let mut spec = before.spec().clone();
    spec.also.push(OtherSpec { data: folder.add_table(name, bytes)?, ..OtherSpec::default() });
    folder.save(before.spec(), &spec)?;
    Ok(json!({}))
}

/// Puts each faulty entry of one section back as it was, and gives the first fault.
fn sift<T: Clone>(
    spec: &mut Spec,
    earlier: &mut Spec,
    section: fn(&mut Spec) -> &mut IndexMap<String, T>,
) -> Option<StudyFileError> {
    let mut first = None;
    section(spec).retain(|name, entry| {
        let mut alone = Spec::default();
        section(&mut alone).insert(name.clone(), entry.clone());
        let Err(fault) = study_file::check(&alone) else { return true };
        first.get_or_insert(fault);
        section(earlier).get(name).map(|earlier| entry.clone_from(earlier)).is_some()
    });
    first
}
