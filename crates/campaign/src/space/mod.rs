//! The experiments open to a study: what its spec declares and, for the rest, what its table has done so far.
//!
//! The table's rules give way to the study's one at a time: first nearness, then its families and gaps, and last its routes.

mod allowed;
mod constraints;
mod declared;
mod layout;
mod nearby;
mod nearness;
mod observed;
mod surroundings;

use jominy_base::Matrix;
use jominy_base::statistics::range;
use jominy_data::error::DataError;
use jominy_data::repertoire::{Branch, Repertoire};
use jominy_data::schema::to_digits;
use jominy_data::{Dataset, Spec};
use jominy_plan::{Seen, Space};
use rayon::prelude::*;

use crate::error::SpaceNotice;
use crate::{Error, Notice};

pub(crate) use allowed::Allowed;
pub use constraints::declared as declared_constraints;
pub use declared::{declarations, shared};
use layout::{Layout, NEAR_TOTAL, sum_of_parts};
use nearby::Nearby;
pub(crate) use nearness::{Nearness, squared_gap};

/// A space with fewer recipes than this leaves nothing to choose.
const FEWEST_RECIPES: usize = 2;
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

/// Another table can stand in for the user's results, but never for their ranges.
fn check_ranges_known(dataset: &Dataset, spec: &Spec) -> Result<(), Error> {
    let is_one_recipe =
        || whole(dataset, spec, Grain::Round).is_ok_and(|all| all.list().is_some_and(|it| it.rows() < FEWEST_RECIPES));
    if dataset.pooled.is_some() && is_one_recipe() { Err(DataError::OwnRowsSpanNothing.into()) } else { Ok(()) }
}

impl Open {
    pub fn new(dataset: &Dataset, spec: &Spec, grain: Grain) -> Result<Self, Error> {
        let repertoire = Repertoire::new(dataset, spec)?;
        check_ranges_known(dataset, spec)?;
        let (untried, done) = match grain {
            Grain::Levels { untried } => (untried, Seen::of(&[&dataset.rows])),
            Grain::Round | Grain::Fine => (FEWEST_RECIPES, Seen::default()),
        };
        let has_room = |open: &Self| {
            let sample = || open.space.starting_rows(&Matrix::default(), 8 * untried + 64, spec.seed());
            let rows = open.space.list().unwrap_or_else(sample);
            rows.iter_rows().filter(|row| !done.contains(row)).count() >= untried
        };
        let Grain::Levels { .. } = grain else {
            return Self::within(&Layout::new(dataset, spec, grain)?, spec, &repertoire, &has_room);
        };
        let layout = Layout::new(dataset, spec, grain)?;
        let on_levels =
            layout.whole().ok().map(|all| Ok::<_, Error>(Nearby::new(&layout, spec, all)?.nearest(&repertoire)));
        let on_levels = match on_levels.transpose()?.flatten() {
            Some(open) if has_room(&open) => return Ok(open),
            other => other,
        };
        let mut open = Self::within(&Layout::new(dataset, spec, Grain::Round)?, spec, &repertoire, &has_room)?;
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

    /// The narrowest space that has room or, where none has, the widest.
    fn within(
        layout: &Layout,
        spec: &Spec,
        repertoire: &Repertoire,
        has_room: &dyn Fn(&Self) -> bool,
    ) -> Result<Self, Error> {
        let nearby = Nearby::new(layout, spec, layout.whole()?)?;
        let without_families = repertoire.without_families(layout.dataset);
        let mut widest = None;
        for open in nearby.ever_wider(repertoire).chain(nearby.ever_wider(&without_families)) {
            if has_room(&open) {
                return Ok(open);
            }
            widest = Some(open);
        }
        Ok(widest.unwrap_or_else(|| Self {
            space: whole_of(layout, nearby.all, repertoire),
            loose: Vec::new(),
            notices: Vec::from_iter((!nearby.varying.is_empty()).then_some(SpaceNotice::FarFromData)),
            closed: Vec::new(),
        }))
    }

    /// What the user should know of the space, and what was left closed in the branches that `proposed` rows lie in.
    pub fn notices(&self, dataset: &Dataset, proposed: &Matrix) -> Vec<Notice> {
        let mut limits: Vec<String> = Vec::new();
        for (branch, closed) in self.space.branches().iter().zip(&self.closed) {
            if proposed.iter_rows().any(|row| branch.allows(row)) {
                limits.extend(closed.iter().filter(|limit| !limits.contains(limit)).cloned().collect::<Vec<_>>());
            }
        }
        let more = limits.len().checked_sub(MOST_CLOSED_NAMED).filter(|&more| more > 0);
        limits.truncate(MOST_CLOSED_NAMED);
        let closed = (!limits.is_empty()).then_some(SpaceNotice::LeftClosed { limits, more });
        self.notices.iter().cloned().chain(closed).chain(falling_short(dataset, proposed)).map(Notice::from).collect()
    }
}

/// Where a proposal has a base element, and yet does not make a whole alloy.
fn falling_short(dataset: &Dataset, proposed: &Matrix) -> Option<SpaceNotice> {
    let parts = &dataset.schema.composition.as_ref().filter(|composition| composition.total.is_none())?.parts;
    let with_base = proposed.iter_rows().filter(|row| parts.iter().any(|&part| row[part] > 50.0));
    let total = range(with_base.map(|row| sum_of_parts(parts, row))).0;
    let is_of_elements = parts.iter().all(|&part| dataset.schema.variables[part].element.is_some());
    (is_of_elements && total < 100.0 - NEAR_TOTAL).then(|| SpaceNotice::PartsFallShort { total: to_digits(total, 3) })
}

fn names(dataset: &Dataset, variables: &[usize]) -> Vec<String> {
    variables.iter().map(|&variable| dataset.schema.variables[variable].name.clone()).collect()
}
