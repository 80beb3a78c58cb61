//! The steps, routes and families that a study file states.

use indexmap::IndexMap;

use super::families::{self, Alloy};
use super::{Family, Step};
use crate::error::DataError;
use crate::schema::Schema;
use crate::{Dataset, Error, Spec};

pub(super) fn steps(schema: &Schema, spec: &Spec) -> Result<Vec<Step>, Error> {
    let mut steps: Vec<Step> = Vec::new();
    for (name, given) in spec.steps.iter().filter(|(_, given)| !given.is_empty()) {
        let mut settings = Vec::new();
        for (input, &off) in given {
            let variable = schema.find(input)?;
            let own = &schema.variables[variable];
            let is_taken = steps.iter().any(|step| step.off(variable).is_some());
            if !own.is_given() || !own.levels().is_empty() || !off.is_finite() || is_taken {
                return Err(DataError::BadStepInput { step: name.clone(), column: own.header.clone() }.into());
            }
            settings.push((variable, off));
        }
        // A time of zero tells more surely than a room temperature does.
        settings.sort_by_key(|(_, off)| *off != 0.0);
        steps.push(Step { name: name.clone(), settings, is_declared: true });
    }
    Ok(steps)
}

/// None where the study lists none.
pub(super) fn routes(steps: &[Step], spec: &Spec) -> Result<Option<Vec<Vec<bool>>>, DataError> {
    let known: Vec<String> = steps.iter().map(|step| step.name.clone()).collect();
    if let Some(name) = spec.routes.iter().flatten().find(|name| !known.contains(name)) {
        return Err(DataError::UnknownRouteStep { name: name.clone(), known });
    }
    let route = |taken: &Vec<String>| known.iter().map(|name| taken.contains(name)).collect();
    Ok((!spec.routes.is_empty()).then(|| spec.routes.iter().map(route).collect()))
}

/// A family whose rows differ in a label comes once for each level.
pub(super) fn families(
    dataset: &Dataset,
    spec: &Spec,
    alloys: &[Alloy],
    labels: &[usize],
) -> Result<Vec<Family>, Error> {
    let mut found = Vec::new();
    for (name, text) in &spec.families {
        let test = dataset.schema.expression(text)?;
        if !test.is_condition() {
            return Err(DataError::FamilyIsNoTest { name: name.clone() }.into());
        }
        let mut kinds: IndexMap<Vec<u64>, Vec<usize>> = IndexMap::new();
        for (place, row) in dataset.rows.iter_rows().enumerate().filter(|(_, row)| test.holds(row)) {
            kinds.entry(labels.iter().map(|&label| row[label].to_bits()).collect()).or_default().push(place);
        }
        if kinds.is_empty() {
            kinds.insert(Vec::new(), Vec::new());
        }
        found.extend(kinds.into_iter().map(|(levels, rows)| Family {
            declared: Some((name.clone(), test.clone())),
            base: families::shared_base(dataset, alloys, &rows),
            labels: labels.iter().copied().zip(levels.into_iter().map(f64::from_bits)).collect(),
            rows,
        }));
    }
    Ok(found)
}
