//! Near-duplicates: specimens of one melt whose inputs were each measured, and so differ a little.
//!
//! They err together as repeats do, and a model that has seen one predicts the others unfairly well. They show in the
//! shortest tree that links all recipes: many of its links are far shorter than all the others, with none between.

use jominy_base::Matrix;
use jominy_base::caps::Cap;
use jominy_base::statistics::{deviation, median};

use crate::data::renumber;
use crate::reach::Extent;
use crate::{Data, pick};

/// Distances are the largest gap in any input, as a share of its range. No link within a set is longer than this, and
/// no set spans more than `WIDEST`.
const LONGEST: f64 = 0.1;
const WIDEST: f64 = 0.2;
/// At least this share of the links lie within sets.
const LEAST_SHARE: f64 = 0.2;
/// The shortest link between sets is this many times the longest within one, and the usual ones differ by `APART`.
const BREAK: f64 = 1.5;
const APART: f64 = 5.0;
const FEWEST_SETS: usize = 4;
/// A change of more than this in one input alone was meant, as the stress levels of a fatigue curve are.
const SLIGHTEST_STEP: f64 = 0.01;
/// Results that differ more within sets show that the small changes matter, or else leave little to give away.
const MOST_SCATTER: f64 = 0.25;
/// So many recipes are looked at first, since most tables have no near-duplicate at all.
const GLANCE: usize = 48;

#[derive(Clone, Copy)]
struct Link {
    from: usize,
    to: usize,
    length: f64,
}

impl Data {
    /// Numbers the rows so that near-duplicates share a number. None where the table shows no such sets.
    pub fn near_duplicates(&self) -> Option<Vec<usize>> {
        let recipes = self.recipes();
        let firsts = self.first_of_each_recipe();
        if firsts.len() <= FEWEST_SETS || firsts.len() > Cap::LinkedRecipes.most() {
            return None;
        }
        let extents = Extent::of_varying(self);
        let points = Matrix::from_fn(firsts.len(), extents.len(), |at, i| extents[i].share(self.x.row(firsts[at])));
        // Along one input alone, chance makes such sets.
        if extents.len() < 2 || !has_close_pairs(&points) {
            return None;
        }
        let links = shortest_tree(&points);
        let longest = longest_within(&links)?;
        let short: Vec<&Link> = links.iter().filter(|link| link.length <= longest).collect();
        let changes =
            |link: &Link| points.row(link.from).iter().zip(points.row(link.to)).filter(|(a, b)| a != b).count();
        if 2 * short.iter().filter(|link| changes(link) == 1 && link.length > SLIGHTEST_STEP).count() > short.len() {
            return None;
        }
        let mut sets: Vec<usize> = (0..points.rows()).collect();
        // Each link joins a new recipe to one that is in the tree already.
        short.iter().for_each(|link| sets[link.to] = sets[link.from]);
        // A fine sweep of one input is a chain of short links too, but no set.
        let is_compact = (0..points.rows()).all(|at| distance(points.row(at), points.row(sets[at])) <= WIDEST);
        let sets = renumber(pick(&sets, &recipes).into_iter());
        (is_compact && scatter_within(&sets, &self.y) <= MOST_SCATTER).then_some(sets)
    }
}

/// The variance of the results' ranks within sets, as a share of their whole variance.
fn scatter_within(sets: &[usize], results: &[f64]) -> f64 {
    let mut sorted = results.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let rank =
        |value: &f64| sorted.partition_point(|other| other < value) + sorted.partition_point(|other| other <= value);
    let ranks: Vec<f64> = results.iter().map(|value| rank(value) as f64).collect();
    let mut members = vec![Vec::new(); results.len()];
    sets.iter().zip(&ranks).for_each(|(&set, &rank)| members[set].push(rank));
    members.retain(|set| !set.is_empty());
    let squares: f64 = members.iter().map(|set| set.len() as f64 * deviation(set).powi(2)).sum();
    squares / (results.len() - members.len()) as f64 / deviation(&ranks).powi(2)
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

fn has_close_pairs(points: &Matrix) -> bool {
    let is_close = |a: usize, b: usize| points.row(a).iter().zip(points.row(b)).all(|(a, b)| (a - b).abs() <= LONGEST);
    let glanced = (0..points.rows()).step_by(points.rows().div_ceil(GLANCE));
    let close = glanced.clone().filter(|&a| (0..points.rows()).any(|b| a != b && is_close(a, b))).count();
    close as f64 >= LEAST_SHARE * glanced.count() as f64
}

/// Prim's algorithm. The links come in the order in which the tree grew.
fn shortest_tree(points: &Matrix) -> Vec<Link> {
    let mut open: Vec<Link> = (1..points.rows()).map(|to| Link { from: 0, to, length: f64::INFINITY }).collect();
    let mut tree = Vec::with_capacity(open.len());
    let mut newest = 0;
    while !open.is_empty() {
        for link in &mut open {
            let [from, to] = [newest, link.to].map(|at| points.row(at));
            // Most pairs are ruled out by their first few inputs.
            if from.iter().zip(to).all(|(a, b)| (a - b).abs() < link.length) {
                *link = Link { from: newest, to: link.to, length: distance(from, to) };
            }
        }
        let shortest = (0..open.len()).min_by(|&a, &b| open[a].length.total_cmp(&open[b].length)).unwrap_or(0);
        newest = open[shortest].to;
        tree.push(open.swap_remove(shortest));
    }
    tree
}

/// The length at which the links break most clearly into short and long ones, if they do.
fn longest_within(links: &[Link]) -> Option<f64> {
    let mut lengths: Vec<f64> = links.iter().map(|link| link.length).collect();
    lengths.sort_unstable_by(f64::total_cmp);
    let jump = |short: usize| lengths[short] / lengths[short - 1];
    let counts = (LEAST_SHARE * lengths.len() as f64).ceil() as usize..=lengths.len() + 1 - FEWEST_SETS;
    let short = counts.filter(|&short| lengths[short - 1] <= LONGEST).max_by(|&a, &b| jump(a).total_cmp(&jump(b)))?;
    let is_clear = jump(short) >= BREAK && median(&lengths[short..]) >= APART * median(&lengths[..short]);
    is_clear.then_some(lengths[short - 1])
}

#[cfg(test)]
mod tests {
    use jominy_base::Seed;
    use rand::RngExt;

    use super::*;

    fn sets(x: Matrix) -> Option<Vec<usize>> {
        let y = x.iter_rows().map(|row| row.iter().sum()).collect();
        Data::new(x, y).near_duplicates()
    }

    #[test]
    fn specimens_of_one_melt_are_found_and_scattered_rows_or_a_sweep_are_not() {
        let mut alarms = 0;
        for seed in 0..100 {
            let mut rng = Seed::new(seed).rng();
            let melts = Matrix::from_fn(12, 4, |_, _| rng.random());
            let specimens = Matrix::from_fn(36, 4, |row, col| melts[(row % 12, col)] + 0.02 * rng.random::<f64>());
            let found = sets(specimens).unwrap();
            assert!((0..36).all(|row| found[row] == found[row % 12]) && found.contains(&10), "{seed}");
            let inputs = 1 + seed as usize % 4;
            alarms += usize::from(sets(Matrix::from_fn(12 + seed as usize, inputs, |_, _| rng.random())).is_some());
        }
        assert!(alarms <= 2, "{alarms}");
        let curves =
            Matrix::from_fn(40, 2, |row, col| (row / 4 * (col + 3) % 10) as f64 + [0.3 * (row % 4) as f64, 0.0][col]);
        assert_eq!(sets(curves), None);
        assert_eq!(sets(Matrix::from_fn(150, 2, |row, col| [row % 30, row / 30][col] as f64)), None);
    }
}
