//! Spaces that keep near to a table's rows, and what they leave closed.

use std::sync::Arc;

use jominy_base::Matrix;
use jominy_base::statistics::range;
use jominy_data::repertoire::{Branch, Repertoire};
use jominy_data::schema::to_digits;
use jominy_data::{Dataset, Spec};
use jominy_plan::{IsNear, Space};

use super::layout::Layout;
use super::{Nearness, Open, branches, names};
use crate::Error;
use crate::error::SpaceNotice;

/// Samples set out from at most this many rows, shared among the branches.
const MOST_ANCHORS: usize = 1_000;
/// The conditions count toward nearness where this share of the rows is still near once it is moved to them.
const NEAR_THE_CONDITIONS: f64 = 0.25;

/// Makes spaces around the table's rows.
pub(super) struct Nearby<'a> {
    layout: &'a Layout<'a>,
    pub all: Space,
    /// The inputs that have no declared values, and more than one in the table.
    pub varying: Vec<usize>,
    /// None where there is no such input.
    nearness: Option<Nearness>,
}

impl<'a> Nearby<'a> {
    pub fn new(layout: &'a Layout, spec: &Spec, all: Space) -> Result<Self, Error> {
        let mut varying = layout.loose.clone();
        varying.retain(|&at| all.axis(at).is_some_and(|axis| axis.count() > 1));
        let nearness = (!varying.is_empty()).then(|| nearness(layout, spec)).transpose()?;
        Ok(Self { layout, all, varying, nearness })
    }

    /// Up to so many times as far from the rows as is usual. None where the study allows nothing there.
    pub fn open(&self, repertoire: &Repertoire, times: f64) -> Option<Open> {
        let dataset = self.layout.dataset;
        let branches = branches(self.layout, repertoire);
        let Some(nearness) = self.nearness.as_ref().map(|nearness| nearness.widened(times)) else {
            let space = self.all.divided(branches.into_iter().map(|(space, _)| space).collect())?;
            return Some(Open { space, loose: Vec::new(), notices: Vec::new(), closed: Vec::new() });
        };
        let is_near: IsNear = Arc::new(move |row| nearness.admits(row));
        let near = |(space, branch): (Space, &Branch)| {
            Some((space.near(&anchors(dataset, branch), is_near.clone())?, closed(self.layout, repertoire, branch)))
        };
        let (spaces, closed) = branches.into_iter().filter_map(near).unzip();
        let kept = SpaceNotice::KeptNearData { inputs: names(dataset, &self.varying) };
        let notices = vec![if times > 2.0 { SpaceNotice::FarFromData } else { kept }];
        Some(Open { space: self.all.divided(spaces)?, loose: self.varying.clone(), notices, closed })
    }
}

/// Near in every input that the study has not opened. Where it holds a condition at which little was measured, no
/// recipe is near, and the condition is left out too.
fn nearness(layout: &Layout, spec: &Spec) -> Result<Nearness, Error> {
    let dataset = layout.dataset;
    let has_wanted = dataset.all_targets().any(|target| target.spec.asks_anything());
    let targets = dataset.all_targets().filter(|target| target.spec.asks_anything() || !has_wanted);
    let mut nearness = Nearness::new(dataset, spec, targets)?.tightened().ignoring(&layout.opened());
    let held = dataset.rows.iter_rows().step_by(dataset.rows.rows().div_ceil(MOST_ANCHORS)).map(|row| {
        let mut row = row.to_vec();
        dataset.conditions.iter().for_each(|(at, held)| row[*at] = held.middle());
        dataset.schema.complete(&mut row);
        row
    });
    let cover = nearness.cover(&Matrix::from_rows(dataset.rows.cols(), held));
    if (cover.iter().filter(|&&cover| cover >= 0.0).count() as f64) < NEAR_THE_CONDITIONS * cover.len() as f64 {
        nearness = nearness.ignoring(&dataset.conditions.iter().map(|(at, _)| *at).collect::<Vec<_>>());
    }
    Ok(nearness)
}

/// Some of a branch's rows, with a middling value of its own for each blank.
fn anchors(dataset: &Dataset, branch: &Branch) -> Matrix {
    let middling = |values: &Vec<f64>| {
        let mut sorted = values.clone();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted.get(sorted.len() / 2).copied().unwrap_or(f64::NAN)
    };
    let fills: Vec<f64> = branch.values.iter().map(middling).collect();
    let rows: Vec<usize> = branch.rows.iter().copied().step_by(dataset.rows.rows().div_ceil(MOST_ANCHORS)).collect();
    Matrix::from_fn(rows.len(), fills.len(), |row, at| {
        Some(dataset.rows[(rows[row], at)]).filter(|value| !value.is_nan()).unwrap_or(fills[at])
    })
}

/// Such as `Mo > 7`: what the branch's odd rows have had, the furthest from the rest first.
fn closed(layout: &Layout, repertoire: &Repertoire, branch: &Branch) -> Vec<String> {
    let dataset = layout.dataset;
    let mut limits: Vec<(f64, String)> = Vec::new();
    for &at in &layout.loose {
        let name = &dataset.schema.variables[at].name;
        let off = repertoire.steps.iter().find_map(|step| step.off(at));
        let had = branch.rows.iter().map(|&row| dataset.rows[(row, at)]).filter(|&value| Some(value) != off);
        let (lowest, highest) = range(had);
        let (low, high) = range(branch.values[at].iter().copied());
        let share = |closed: f64| closed / (highest - lowest);
        if repertoire.left_out(branch.route, at).is_none() {
            limits.extend((highest > high).then(|| (share(highest - high), format!("{name} > {}", written(high)))));
            limits.extend((lowest < low).then(|| (share(low - lowest), format!("{name} < {}", written(low)))));
        }
    }
    limits.sort_by(|a, b| b.0.total_cmp(&a.0));
    limits.into_iter().map(|(_, limit)| limit).collect()
}

/// To four digits, with an exponent where it would be long.
fn written(value: f64) -> String {
    format!("{:?}", to_digits(value, 4)).trim_end_matches(".0").to_owned()
}
