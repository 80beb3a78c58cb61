//! The experiments open to a study: what its spec declares and, for the rest, what its table has done so far.
//!
//! The table's rules give way to the study's one at a time: first nearness, then its families and gaps, and last its routes.

mod allowed;
mod constraints;
mod declared;
mod layout;
mod nearness;
mod observed;

use std::sync::Arc;

use jominy_base::Matrix;
use jominy_base::statistics::range;
use jominy_data::repertoire::{Branch, Repertoire};
use jominy_data::schema::to_digits;
use jominy_data::{Dataset, Spec};
use jominy_plan::{IsNear, Seen, Space};
use rayon::prelude::*;

use crate::error::SpaceNotice;
use crate::{Error, Notice};

pub(crate) use allowed::Allowed;
pub use constraints::declared as declared_constraints;
pub use declared::{declarations, shared};
use layout::Layout;
pub(crate) use nearness::{Nearness, squared_gap};

/// Samples set out from at most this many rows, shared among the branches.
const MOST_ANCHORS: usize = 1_000;
/// The conditions count toward nearness where this share of the rows is still near once it is moved to them.
const NEAR_THE_CONDITIONS: f64 = 0.25;
/// Where nothing is near, so many times as far is tried.
const WIDENINGS: [f64; 3] = [1.0, 2.0, 4.0];
const MOST_CLOSED_NAMED: usize = 6;

/// Which values an undeclared input may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    /// The table's levels, where it has only a few and they leave so many rows that it does not have. Otherwise round.
    Levels { untried: usize },
    /// As a shop would set them.
    Round,
    /// At the printed precision, for the ends of a window.
    Fine,
}

/// The recipes that may be proposed.
#[derive(Clone, Debug)]
pub struct Open {
    /// Over the dataset's lab rows, with each condition at the middle of what it is held at.
    pub space: Space,
    /// The inputs that keep near to the table's rows.
    pub(crate) loose: Vec<usize>,
    notices: Vec<SpaceNotice>,
    /// For each of the space's branches, the limits on what only odd rows of it have had.
    closed: Vec<Vec<String>>,
}

/// Every recipe of the table's families and routes, however far from its rows.
pub fn whole(dataset: &Dataset, spec: &Spec, grain: Grain) -> Result<Space, Error> {
    let layout = Layout::new(dataset, spec, grain)?;
    Ok(whole_of(&layout, layout.whole()?, &Repertoire::new(dataset, spec)?))
}

fn whole_of(layout: &Layout, all: Space, repertoire: &Repertoire) -> Space {
    let divided = |repertoire: &Repertoire| {
        all.divided(branches(layout, repertoire).into_iter().map(|(space, _)| space).collect())
    };
    divided(repertoire).or_else(|| divided(&repertoire.without_families(layout.dataset))).unwrap_or(all)
}

/// Those that the study leaves open. Where it states a part of the composition, those that have had it, if any has.
fn branches<'a>(layout: &Layout, repertoire: &'a Repertoire) -> Vec<(Space, &'a Branch)> {
    let open = |branch: &'a Branch| Some((layout.branch(repertoire, branch)?, branch));
    let mut open: Vec<(Space, &Branch)> = repertoire.branches.par_iter().filter_map(open).collect();
    if open.iter().any(|(_, branch)| layout.suits(branch)) {
        open.retain(|(_, branch)| layout.suits(branch));
    }
    open
}

impl Open {
    pub fn new(dataset: &Dataset, spec: &Spec, grain: Grain) -> Result<Self, Error> {
        let repertoire = Repertoire::new(dataset, spec)?;
        let Grain::Levels { untried } = grain else { return Self::at(dataset, spec, &repertoire, grain) };
        let done = Seen::of(&[&dataset.rows]);
        let has_room = |open: &Self| {
            open.space.list().is_none_or(|rows| rows.iter_rows().filter(|row| !done.contains(row)).count() >= untried)
        };
        let on_levels = match Self::at(dataset, spec, &repertoire, grain) {
            Ok(open) if has_room(&open) => return Ok(open),
            other => other.ok(),
        };
        let mut open = Self::at(dataset, spec, &repertoire, Grain::Round)?;
        if !has_room(&open) {
            open = Self::at(dataset, spec, &repertoire.without_families(dataset), Grain::Round)?;
        }
        let is_refined = |&at: &usize| {
            let is_listed = |space: &Space| space.axis(at).is_some_and(|axis| axis.is_listed());
            !is_listed(&open.space) && on_levels.as_ref().is_some_and(|levels| is_listed(&levels.space))
        };
        let refined: Vec<usize> = (0..dataset.rows.cols()).filter(is_refined).collect();
        if !refined.is_empty() {
            open.notices.push(SpaceNotice::BetweenLevels { inputs: names(dataset, &refined) });
        }
        Ok(open)
    }

    fn at(dataset: &Dataset, spec: &Spec, repertoire: &Repertoire, grain: Grain) -> Result<Self, Error> {
        let layout = Layout::new(dataset, spec, grain)?;
        let all = layout.whole()?;
        let mut varying = layout.loose.clone();
        varying.retain(|&at| all.axis(at).is_some_and(|axis| axis.count() > 1));
        if varying.is_empty() {
            return Ok(Self {
                space: whole_of(&layout, all, repertoire),
                loose: Vec::new(),
                notices: Vec::new(),
                closed: Vec::new(),
            });
        }
        let nearness = nearness(&layout, spec)?;
        let near = |repertoire: &Repertoire, times: f64| {
            let nearness = nearness.widened(times);
            let is_near: IsNear = Arc::new(move |row| nearness.admits(row));
            let near = |(space, branch): (Space, &Branch)| {
                Some((space.near(&anchors(dataset, branch), is_near.clone())?, closed(&layout, repertoire, branch)))
            };
            let (spaces, closed) = branches(&layout, repertoire).into_iter().filter_map(near).unzip();
            let kept = SpaceNotice::KeptNearData { inputs: names(dataset, &varying) };
            let notices = vec![if times > 2.0 { SpaceNotice::FarFromData } else { kept }];
            Some(Self { space: all.divided(spaces)?, loose: varying.clone(), notices, closed })
        };
        let near = |repertoire: &Repertoire| WIDENINGS.into_iter().find_map(|times| near(repertoire, times));
        Ok(near(repertoire).or_else(|| near(&repertoire.without_families(dataset))).unwrap_or_else(|| Self {
            space: whole_of(&layout, all.clone(), repertoire),
            loose: Vec::new(),
            notices: vec![SpaceNotice::FarFromData],
            closed: Vec::new(),
        }))
    }

    /// What the user should know of the space, and what was left closed in the branches that `proposed` rows lie in.
    pub fn notices(&self, proposed: &Matrix) -> Vec<Notice> {
        let mut limits: Vec<String> = Vec::new();
        for (branch, closed) in self.space.branches().iter().zip(&self.closed) {
            if proposed.iter_rows().any(|row| branch.allows(row)) {
                limits.extend(closed.iter().filter(|limit| !limits.contains(limit)).cloned().collect::<Vec<_>>());
            }
        }
        let more = limits.len().checked_sub(MOST_CLOSED_NAMED).filter(|&more| more > 0);
        limits.truncate(MOST_CLOSED_NAMED);
        let closed = (!limits.is_empty()).then_some(SpaceNotice::LeftClosed { limits, more });
        self.notices.iter().cloned().chain(closed).map(Notice::from).collect()
    }
}

/// Near in every input that the study has not opened. Where it holds a condition at which little was measured, no
/// recipe is near, and the condition is left out too.
fn nearness(layout: &Layout, spec: &Spec) -> Result<Nearness, Error> {
    let dataset = layout.dataset;
    let is_wanted = |target: &usize| !dataset.targets[*target].spec.wants().is_empty();
    let has_wanted = (0..dataset.targets.len()).any(|target| is_wanted(&target));
    let targets = (0..dataset.targets.len()).filter(|target| is_wanted(target) || !has_wanted);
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

fn names(dataset: &Dataset, variables: &[usize]) -> Vec<String> {
    variables.iter().map(|&variable| dataset.schema.variables[variable].name.clone()).collect()
}
