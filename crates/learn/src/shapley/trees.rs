//! Exact values for trees, a leaf at a time.
//!
//! A row *fails* a player on a leaf's path where one of that player's splits sends it the other way. A mixed row
//! reaches the leaf only if it takes the row's failures A from the background, and the background's failures B from
//! the row. Where the two share no player, each of B gains the leaf's value times the chance that it comes after the
//! rest of B and before all of A; and each of A loses likewise. Rows that fail alike are played together.

use jominy_base::{Cancelled, Matrix, Progress};
use multiversion::multiversion;
use rayon::prelude::*;

use super::game::chance_of_order;
use super::structure::{Owners, sum_in_order};
use crate::lanes::{Lanes, add_scaled, block_by_block};
use crate::tree::{Ensemble, Tree};
use crate::vector::LANES;

/// Failures are bits of one word, and the descent recurses.
const MOST_ON_A_PATH: usize = 64;
const DEEPEST: usize = 1000;
const TREES_A_TASK: usize = 8;

/// The state of a walk down one tree. A *slot* is a player's place among those met on the path.
struct Descent<'a> {
    /// A row for each column.
    columns: &'a Matrix,
    owners: &'a Owners,
    /// The player in each slot.
    path: Vec<usize>,
    /// For each row, what it has won in each slot since that slot was opened.
    won: Vec<Lanes>,
    /// Blocks of slots in a row of `won`.
    width: usize,
    groups: Groups,
    /// `chances[(a, b)]` is `chance_of_order(b - 1, a)`, or 0 where b is.
    chances: &'a Matrix,
    values: &'a mut Matrix,
}

/// Rows gathered by their failures at one leaf. The lists are kept from leaf to leaf.
#[derive(Default)]
struct Groups {
    /// An open-addressed table of each group's number plus one.
    table: Vec<u32>,
    failures: Vec<u64>,
    sizes: Vec<f64>,
    of_row: Vec<u32>,
    /// For each group, 1 in each failed slot.
    failed: Vec<Lanes>,
    shares: Vec<Lanes>,
    partners: Vec<u32>,
}

/// Roughly the nanoseconds that [`shapley`] takes; infinite where it cannot be used.
pub(super) fn work(ensemble: &Ensemble, rows: usize, players: usize) -> f64 {
    let tree = |tree: &Tree| {
        let slots = tree.depth().min(players);
        let leaves = tree.nodes().len() as f64 / 2.0;
        let groups = (rows as f64 / 2.0).min(1.6f64.powi(slots as i32));
        let is_possible = slots <= MOST_ON_A_PATH && tree.depth() <= DEEPEST;
        if is_possible { leaves * (6.0 * rows as f64 + groups * groups) } else { f64::INFINITY }
    };
    ensemble.trees.iter().map(tree).sum()
}

pub(super) fn shapley(
    ensemble: &Ensemble,
    x: &Matrix,
    owners: &Owners,
    progress: &Progress,
) -> Result<Matrix, Cancelled> {
    let slots = ensemble.trees.iter().map(Tree::depth).max().unwrap_or(0).min(owners.players).max(1);
    let chances = Matrix::from_fn(slots + 1, slots + 1, |a, b| b.checked_sub(1).map_or(0.0, |b| chance_of_order(b, a)));
    let columns = x.transposed();
    let width = slots.div_ceil(LANES);
    let scale = ensemble.weight() / x.rows() as f64;
    let stage = progress.stage("explaining", ensemble.trees.len());
    sum_in_order(ensemble.trees.par_chunks(TREES_A_TASK), x.rows(), owners.players, |trees, values| {
        let won = vec![Lanes::splat(0.0); x.rows() * width];
        let groups = Groups::default();
        let mut descent =
            Descent { columns: &columns, owners, path: vec![], won, width, groups, chances: &chances, values };
        trees.iter().try_for_each(|tree| {
            descent.visit(tree, 0, scale, &mut vec![0; x.rows() * (tree.depth() + 1)]);
            stage.step()
        })
    })
}

impl Descent<'_> {
    /// `failures` starts with each row's at this node; the rest is room for the levels below.
    fn visit(&mut self, tree: &Tree, at: usize, scale: f64, failures: &mut [u64]) {
        let node = tree.nodes()[at];
        let (here, below) = failures.split_at_mut(self.columns.cols());
        if node.is_leaf() {
            self.groups.gather(here);
            return play(&mut self.groups, scale * f64::from(node.value), self.chances, self.width, &mut self.won);
        }
        let player = self.owners.of_column[node.feature as usize];
        let slots = self.path.len();
        let slot = self.path.iter().position(|&met| met == player).unwrap_or(slots);
        self.path.extend((slot == slots).then_some(player));
        for right in [false, true] {
            for ((child, parent), &value) in below.iter_mut().zip(&*here).zip(self.columns.row(node.feature as usize)) {
                *child = parent | u64::from(node.goes_right(value) != right) << slot;
            }
            self.visit(tree, node.left as usize + usize::from(right), scale, below);
        }
        if slot == slots {
            self.path.pop();
            for (row, won) in self.won.chunks_exact_mut(self.width).enumerate() {
                self.values[(row, player)] += std::mem::take(&mut won[slot / LANES].0[slot % LANES]);
            }
        }
    }
}

impl Groups {
    fn gather(&mut self, failures: &[u64]) {
        let size = (4 * failures.len()).next_power_of_two();
        self.table.clear();
        self.table.resize(size, 0);
        self.of_row.resize(failures.len(), 0);
        self.failures.clear();
        self.sizes.clear();
        for (&failed, group) in failures.iter().zip(&mut self.of_row) {
            let mut place = (failed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - size.ilog2())) as usize;
            while self.table[place] != 0 && self.failures[self.table[place] as usize - 1] != failed {
                place = (place + 1) & (size - 1);
            }
            if self.table[place] == 0 {
                self.failures.push(failed);
                self.sizes.push(0.0);
                self.table[place] = self.failures.len() as u32;
            }
            *group = self.table[place] - 1;
            self.sizes[*group as usize] += 1.0;
        }
    }
}

/// Plays every two groups for one leaf's value, and pays each row.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+popcnt", "x86_64+avx2+fma+popcnt"))]
fn play(groups: &mut Groups, value: f64, chances: &Matrix, width: usize, won: &mut [Lanes]) {
    let Groups { failures, sizes, of_row, failed, shares, partners, .. } = groups;
    failed.clear();
    for bits in failures.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(width)) {
        block_by_block();
        failed.push(Lanes::from_fn(|lane| if bits & (1 << lane) != 0 { 1.0 } else { 0.0 }));
    }
    shares.clear();
    shares.resize(failed.len(), Lanes::splat(0.0));
    partners.resize(failures.len(), 0);
    for (group, (&ours, shares)) in failures.iter().zip(shares.chunks_exact_mut(width)).enumerate() {
        let mut count = 0;
        let mut lost = 0.0;
        for (other, &theirs) in failures.iter().enumerate() {
            partners[count] = other as u32;
            count += usize::from(ours & theirs == 0);
        }
        for other in partners[..count].iter().map(|&other| other as usize) {
            let a = ours.count_ones() as usize;
            let b = failures[other].count_ones() as usize;
            add_scaled(shares, sizes[other] * chances[(a, b)], &failed[other * width..]);
            lost += sizes[other] * chances[(b, a)];
        }
        add_scaled(shares, -lost, &failed[group * width..]);
    }
    for (won, &group) in won.chunks_exact_mut(width).zip(of_row.iter()) {
        add_scaled(won, value, &shares[group as usize * width..]);
    }
}
