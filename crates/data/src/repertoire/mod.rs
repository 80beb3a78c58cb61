//! What a table shows can be made: its optional steps, the routes that combine them, and its families of alloys.
//!
//! A [`Branch`] is one family by one route. A proposal keeps to the values of one branch, so that it neither takes half
//! a step nor gives a steel what only another kind of alloy has had.

mod declared;
mod families;
mod following;
pub mod steps;
mod summary;
mod support;
mod ties;

use indexmap::IndexMap;

pub use families::Family;
pub use steps::Step;
pub use summary::{Gap, Share, StepSummary, Summary, TieSummary};
use support::{MANY_WITNESSES, Witnesses, gap};
pub use ties::Tie;

use crate::schema::Role;
use crate::{Dataset, Error, Spec};

/// A branch needs one recipe in this many of the table's, and never more than so many.
const RARE: usize = 20;
const MOST_NEEDED: usize = 8;
/// So many times more, where they all come from one source among many.
const OF_ONE_SOURCE: usize = 3;
/// The smallest branches beyond this many stay closed.
const MOST_BRANCHES: usize = 48;

#[derive(Clone, Debug)]
pub struct Repertoire {
    pub steps: Vec<Step>,
    /// Whether each step is taken, for each route. Without steps there is one.
    pub routes: Vec<Vec<bool>>,
    pub families: Vec<Family>,
    /// The categories that the composition determines.
    pub labels: Vec<usize>,
    pub ties: Vec<Tie>,
    /// Those that enough rows stand behind, the largest first.
    pub branches: Vec<Branch>,
}

#[derive(Clone, Debug)]
pub struct Branch {
    pub family: usize,
    pub route: usize,
    pub rows: Vec<usize>,
    /// For each variable, the values of those rows, less blanks, odd ones and those that mean a step was left out.
    pub values: Vec<Vec<f64>>,
    /// The free numbers whose values fall into two clusters, each with the stretch between them.
    pub gaps: Vec<(usize, [f64; 2])>,
}

impl Repertoire {
    pub fn new(dataset: &Dataset, spec: &Spec) -> Result<Self, Error> {
        let mut steps = declared::steps(&dataset.schema, spec)?;
        steps.extend(steps::find(&dataset.schema, &dataset.rows, &steps));
        let routes = declared::routes(&steps, spec)?.unwrap_or_else(|| routes(dataset, &steps));
        let alloys = families::alloys(dataset);
        let labels = families::labels(dataset, &alloys);
        let families = match declared::families(dataset, spec, &alloys, &labels)? {
            declared if declared.is_empty() => families::find(dataset, &alloys, &labels),
            declared => declared,
        };
        let mut repertoire = Self { steps, routes, families, labels, ties: ties::find(dataset), branches: Vec::new() };
        repertoire.branches = repertoire.branches(dataset, !spec.routes.is_empty());
        Ok(repertoire)
    }

    /// One branch of all rows for each route, with no gaps, for where the study asks for what no family has.
    pub fn without_families(&self, dataset: &Dataset) -> Self {
        let all: Vec<usize> = (0..dataset.rows.rows()).collect();
        let families = vec![Family { rows: all.clone(), ..Family::default() }];
        let plain = Self { families, labels: Vec::new(), ..self.clone() };
        let branches = (0..self.routes.len()).map(|route| {
            let rows = Some(self.taking(dataset, &all, route)).filter(|rows| !rows.is_empty());
            Branch { gaps: Vec::new(), ..plain.branch(dataset, 0, route, rows.unwrap_or_else(|| all.clone()), None) }
        });
        Self { branches: branches.collect(), ..plain }
    }

    /// The value that a variable has by a route which leaves out its step.
    pub fn left_out(&self, route: usize, variable: usize) -> Option<f64> {
        let skipped = self.steps.iter().zip(&self.routes[route]).filter(|(_, is_taken)| !**is_taken);
        skipped.filter_map(|(step, _)| step.off(variable)).next()
    }

    /// Those of `rows` that went by a route.
    fn taking(&self, dataset: &Dataset, rows: &[usize], route: usize) -> Vec<usize> {
        let taken = |row: usize| self.steps.iter().map(move |step| step.is_taken(dataset.rows.row(row)));
        rows.iter().copied().filter(|&row| taken(row).eq(self.routes[route].iter().copied())).collect()
    }

    fn branches(&self, dataset: &Dataset, are_routes_declared: bool) -> Vec<Branch> {
        let witnesses = Witnesses::new(dataset);
        let recipes = Witnesses::recipes(dataset);
        let all: Vec<usize> = (0..dataset.rows.rows()).collect();
        let needed = (recipes.count(&all) / RARE).clamp(1, MOST_NEEDED);
        let is_backed = |rows: &[usize]| {
            let is_one_papers = witnesses.are_sources && witnesses.count(rows) < 2;
            recipes.count(rows) >= if is_one_papers { OF_ONE_SOURCE * needed } else { needed }
        };
        let mut found = Vec::new();
        for (place, family) in self.families.iter().enumerate() {
            for route in 0..self.routes.len() {
                let rows = self.taking(dataset, &family.rows, route);
                // A route that the study declares is open, whether or not the table has been that way.
                let is_wanted = are_routes_declared || all.is_empty();
                let is_open = family.declared.is_some() || all.is_empty() || is_backed(&family.rows);
                if is_backed(&rows) || family.declared.is_some() && !rows.is_empty() {
                    found.push((place, route, rows, true));
                } else if is_open && (is_wanted || family.rows.is_empty()) {
                    found.push((place, route, family.rows.clone(), true));
                } else if !rows.is_empty() {
                    found.push((place, route, rows, false));
                }
            }
        }
        // Where the odd rows are most of the table, they are not odd.
        let backed: usize = found.iter().filter(|branch| branch.3).map(|branch| branch.2.len()).sum();
        found.retain(|branch| branch.3 || 2 * backed < all.len());
        found.sort_by_key(|branch| std::cmp::Reverse(branch.2.len()));
        let branch = |(family, route, rows, _): (usize, usize, Vec<usize>, bool)| {
            let is_trimmed = self.families[family].declared.is_none() && rows.len() >= MANY_WITNESSES;
            self.branch(dataset, family, route, rows, is_trimmed.then_some(&witnesses))
        };
        found.into_iter().take(MOST_BRANCHES).map(branch).collect()
    }

    /// With `witnesses`, the values that too few of them stand behind are left out.
    fn branch(
        &self,
        dataset: &Dataset,
        family: usize,
        route: usize,
        rows: Vec<usize>,
        witnesses: Option<&Witnesses>,
    ) -> Branch {
        let variables = &dataset.schema.variables;
        let is_trimmed = |at: usize| variables[at].role == Role::Free && variables[at].levels().is_empty();
        let limits = |at: usize| Some(witnesses.filter(|_| is_trimmed(at))?.limits(dataset, &rows, at));
        let mut limits: Vec<Option<(f64, f64)>> = (0..variables.len()).map(limits).collect();
        let is_odd =
            |value: f64, limits: Option<(f64, f64)>| limits.is_some_and(|(low, high)| value < low || value > high);
        let has_odd =
            |&&row: &&usize| dataset.rows.row(row).iter().zip(&limits).any(|(&value, &own)| is_odd(value, own));
        // So it is where each row tries something of its own, as in a screening of additions.
        if 2 * rows.iter().filter(has_odd).count() > rows.len() {
            limits.fill(None);
        }
        let residuals = dataset.schema.composition.iter().flat_map(|composition| &composition.residual);
        let base = self.families[family].base;
        let values = |variable: usize| {
            if let Some(off) = self.left_out(route, variable) {
                return vec![off];
            }
            let off = self.steps.iter().find_map(|step| step.off(variable));
            // The odd zero for a steel's carbon is an amount that nobody reported, and no recipe.
            let is_residual = base.is_some_and(|base| residuals.clone().any(|pair| *pair == [base, variable]));
            let is_set = |value: &f64| !value.is_nan() && Some(*value) != off && !(is_residual && *value == 0.0);
            let own = rows.iter().map(|&row| dataset.rows[(row, variable)]).filter(is_set);
            let own: Vec<f64> = own.filter(|&value| !is_odd(value, limits[variable])).collect();
            let others = || dataset.rows.column(variable).filter(is_set).collect();
            match (own.is_empty(), off) {
                (false, _) => own,
                // What none of its rows reports is no reason to try all that other kinds of alloy have had.
                (true, None) if !rows.is_empty() => usual(others(), variables[variable].levels().is_empty()),
                (true, _) => others(),
            }
        };
        let values: Vec<Vec<f64>> = (0..variables.len()).map(values).collect();
        let gaps = (0..variables.len())
            .filter(|&at| is_trimmed(at))
            .filter_map(|at| Some((at, gap(&values[at], variables[at].scale)?)));
        Branch { family, route, gaps: gaps.collect(), values, rows }
    }
}

/// The middle one of some numbers, or the commonest of some levels. Nothing, of none.
fn usual(mut values: Vec<f64>, are_numbers: bool) -> Vec<f64> {
    values.sort_unstable_by(f64::total_cmp);
    let commonest = || values.chunk_by(|a, b| a == b).max_by_key(|alike| alike.len()).map(|alike| &alike[0]);
    Vec::from_iter(if are_numbers { values.get(values.len() / 2) } else { commonest() }.copied())
}

/// The combinations of steps that the table has, the commonest first. A table with no rows is open to all.
fn routes(dataset: &Dataset, steps: &[Step]) -> Vec<Vec<bool>> {
    let mut counts: IndexMap<Vec<bool>, usize> = IndexMap::new();
    for row in dataset.rows.iter_rows() {
        *counts.entry(steps.iter().map(|step| step.is_taken(row)).collect()).or_default() += 1;
    }
    counts.sort_by(|_, a, _, b| b.cmp(a));
    if counts.is_empty() {
        let route = |skipped: usize| (0..steps.len()).map(|step| step >= 16 || skipped >> step & 1 == 0).collect();
        return (0..(1 << steps.len().min(16)).min(MOST_BRANCHES)).map(route).collect();
    }
    counts.into_keys().collect()
}
