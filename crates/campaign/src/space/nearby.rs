//! Spaces that keep near to a table's rows, and what they leave closed.

use std::cell::LazyCell;
use std::sync::Arc;

use jominy_base::Matrix;
use jominy_base::statistics::range;
use jominy_data::repertoire::{Branch, Repertoire, TieSummary};
use jominy_data::schema::to_digits;
use jominy_data::{Dataset, Spec};
use jominy_plan::{IsNear, Seen, Space};

use super::layout::Layout;
use super::surroundings::Surroundings;
use super::{Nearness, Open, branches, names};
use crate::Error;
use crate::error::SpaceNotice;

/// Samples set out from at most this many rows, shared among the branches.
const MOST_ANCHORS: usize = 1_000;
/// The conditions count toward nearness where this share of the rows is still near once it is moved to them.
const NEAR_THE_CONDITIONS: f64 = 0.25;
/// With fewer, proposals keep near to the conditions only if so many recipes still lie within the data there.
const FEWEST_AT_THE_CONDITIONS: usize = 2;
/// Where too little is near, so many times as far is tried.
const WIDENINGS: [f64; 3] = [1.0, 2.0, 4.0];

/// Makes spaces around the table's rows.
pub(super) struct Nearby<'a> {
    layout: &'a Layout<'a>,
    pub all: Space,
    /// The inputs that have no declared values, and more than one in the table.
    pub varying: Vec<usize>,
    /// Ever wider, each with whether it is far from the data. Empty where no input is loose.
    tests: Vec<(IsNear, bool)>,
}

impl<'a> Nearby<'a> {
    pub fn new(layout: &'a Layout, spec: &Spec, all: Space) -> Result<Self, Error> {
        let mut varying = layout.loose.clone();
        varying.retain(|&at| all.axis(at).is_some_and(|axis| axis.count() > 1));
        let tests = if varying.is_empty() { Vec::new() } else { tests(layout, spec)? };
        Ok(Self { layout, all, varying, tests })
    }

    /// None where the study allows nothing there.
    pub fn nearest(&self, repertoire: &Repertoire) -> Option<Open> {
        self.open(repertoire, branches(self.layout, repertoire), self.tests.first())
    }

    /// Each is made only when it is asked for.
    pub fn ever_wider(&self, repertoire: &Repertoire) -> impl Iterator<Item = Open> {
        let made = LazyCell::new(|| branches(self.layout, repertoire));
        (0..self.tests.len().max(1)).filter_map(move |at| self.open(repertoire, made.clone(), self.tests.get(at)))
    }

    fn open(
        &self,
        repertoire: &Repertoire,
        branches: Vec<(Space, &Branch)>,
        test: Option<&(IsNear, bool)>,
    ) -> Option<Open> {
        let dataset = self.layout.dataset;
        let Some((is_near, is_far)) = test else {
            let space = self.all.divided(branches.into_iter().map(|(space, _)| space).collect())?;
            return Some(Open { space, loose: Vec::new(), notices: Vec::new(), closed: Vec::new() });
        };
        let near = |(space, branch): (Space, &Branch)| {
            Some((space.near(&anchors(dataset, branch), is_near.clone())?, closed(self.layout, repertoire, branch)))
        };
        let (spaces, closed) = branches.into_iter().filter_map(near).unzip();
        let kept = SpaceNotice::KeptNearData { inputs: names(dataset, &self.varying) };
        let tied = self.layout.ties(repertoire).map(|tie| {
            let TieSummary { input, formula, from, to } = tie.summary(&dataset.schema);
            SpaceNotice::InputTied { input, formula, from, to }
        });
        let notices = tied.chain([if *is_far { SpaceNotice::FarFromData } else { kept }]).collect();
        Some(Open { space: self.all.divided(spaces)?, loose: self.varying.clone(), notices, closed })
    }
}

/// Near in every input that the study has not opened. Where it holds a condition at which little was measured, few
/// recipes are near. They then need only be near in the other inputs and, if some can be, not outside the data.
fn tests(layout: &Layout, spec: &Spec) -> Result<Vec<(IsNear, bool)>, Error> {
    let dataset = layout.dataset;
    let has_wanted = dataset.all_targets().any(|target| target.spec.asks_anything());
    let targets = dataset.all_targets().filter(|target| target.spec.asks_anything() || !has_wanted);
    let whole = Nearness::new(dataset, spec, targets)?;
    let inside = whole.ignoring(&layout.opened());
    let mut near = whole.tightened().ignoring(&layout.opened());
    let held = dataset.rows.iter_rows().step_by(dataset.rows.rows().div_ceil(MOST_ANCHORS)).map(|row| {
        let mut row = row.to_vec();
        dataset.conditions.iter().for_each(|(at, held)| row[*at] = held.middle());
        dataset.schema.complete(&mut row);
        row
    });
    let held = Matrix::from_rows(dataset.rows.cols(), held);
    let admitted = |nearness: &Nearness| {
        let covered = held.iter_rows().zip(nearness.cover(&held));
        covered.filter(|(_, cover)| *cover >= 0.0).map(|(row, _)| row).collect::<Vec<_>>()
    };
    let is_seldom_held = (admitted(&near).len() as f64) < NEAR_THE_CONDITIONS * held.rows() as f64;
    if is_seldom_held {
        near = near.ignoring(&dataset.conditions.iter().map(|(at, _)| *at).collect::<Vec<_>>());
    }
    let near = Arc::new(Surroundings::new(&near).keeping_company());
    let mut tests: Vec<(IsNear, bool)> = Vec::new();
    let mut seen = Seen::default();
    if is_seldom_held
        && admitted(&inside).into_iter().filter(|row| seen.insert(row)).count() >= FEWEST_AT_THE_CONDITIONS
    {
        let inside = Surroundings::new(&inside);
        let near = near.clone();
        tests.push((Arc::new(move |row| near.admit(row, 1.0) && inside.admit(row, 1.0)), false));
    }
    for times in WIDENINGS {
        let near = near.clone();
        tests.push((Arc::new(move |row| near.admit(row, times)), times > 2.0));
    }
    Ok(tests)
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
