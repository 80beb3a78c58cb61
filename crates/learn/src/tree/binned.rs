//! The best split among at most 256 thresholds a column, from histograms, for shallow trees on many rows.
//!
//! Only the smaller child of a split is counted: the larger one's histogram is its parent's less that.

use multiversion::multiversion;
use rayon::prelude::*;

use super::Columns;
use super::columns::{BINS, BLOCK, Bins};
use super::grower::{Open, Sapling, Scorer, Sums, part, unpack};

/// From this many rows, a node's blocks of columns are counted on several threads.
const PARALLEL_ROWS: usize = 16_384;

/// For each block of columns, each bin and each column of the block.
type Histogram = Vec<[[Sums; BLOCK]; BINS]>;

#[derive(Default)]
pub(super) struct Scratch {
    rows: [Vec<u32>; 2],
    spare: Vec<Histogram>,
    /// All ones for a column that this tree may use.
    open_columns: Vec<[u32; BLOCK]>,
}

struct Search<'a> {
    sapling: &'a mut Sapling,
    bins: &'a Bins,
    spare: &'a mut Vec<Histogram>,
    open_columns: &'a [[u32; BLOCK]],
}

pub(super) fn grow(scratch: &mut Scratch, sapling: &mut Sapling, columns: &Columns, features: &[usize], root: Open) {
    let Scratch { rows: [rows, parted], spare, open_columns } = scratch;
    let bins = columns.bins();
    sapling.list_rows(rows);
    parted.resize(rows.len(), 0);
    open_columns.clear();
    open_columns.resize(bins.blocks.len(), [0; BLOCK]);
    features.iter().for_each(|&feature| open_columns[feature / BLOCK][feature % BLOCK] = u32::MAX);
    let mut search = Search { sapling, bins, spare, open_columns };
    let histogram = search.count(rows);
    search.descend(root, 0, histogram, rows, parted);
}

impl Search<'_> {
    fn count(&mut self, rows: &[u32]) -> Histogram {
        let mut histogram = self.spare.pop().unwrap_or_else(|| vec![[[0; BLOCK]; BINS]; self.bins.blocks.len()]);
        let sums = &self.sapling.sums;
        let count_block = |(totals, bins): (&mut [[Sums; BLOCK]; BINS], &Vec<[u8; BLOCK]>)| {
            totals.fill([0; BLOCK]);
            for &row in rows {
                let bins = &bins[row as usize];
                let sums = sums[row as usize];
                (0..BLOCK).for_each(|lane| totals[usize::from(bins[lane])][lane] += sums);
            }
        };
        if rows.len() < PARALLEL_ROWS {
            histogram.iter_mut().zip(&self.bins.blocks).for_each(count_block);
        } else {
            histogram.par_iter_mut().zip(&self.bins.blocks).for_each(count_block);
        }
        histogram
    }

    /// Grows all that lies below `node`. `parted` is as long as its `rows`, and free to be written.
    fn descend(&mut self, node: Open, depth: usize, mut histogram: Histogram, rows: &mut [u32], parted: &mut [u32]) {
        self.sapling.depth = depth;
        let Some([left, right]) = self.split(node, &histogram, rows, parted) else {
            return self.spare.push(histogram);
        };
        let parted = parted.split_at_mut(left.rows as usize);
        let rows = rows.split_at_mut(left.rows as usize);
        let mut children = [(left, parted.0, rows.0), (right, parted.1, rows.1)];
        children.sort_by_key(|(child, ..)| child.rows);
        let smaller = self.count(children[0].1);
        subtract(histogram.as_flattened_mut().as_flattened_mut(), smaller.as_flattened().as_flattened());
        for ((child, rows, parted), histogram) in children.into_iter().zip([smaller, histogram]) {
            self.descend(child, depth + 1, histogram, rows, parted);
        }
    }

    /// Splits a node at its best bin, and gives its children if they may be split in turn.
    fn split(&mut self, node: Open, histogram: &Histogram, rows: &[u32], parted: &mut [u32]) -> Option<[Open; 2]> {
        let (feature, bin) = best_bin(histogram, self.open_columns, self.sapling.scorer, node.sums)?;
        let block = feature / BLOCK;
        let lane = feature % BLOCK;
        let goes_on = self.sapling.stays_open(node.rows);
        let bins = &self.bins.blocks[block];
        let left = histogram[block][..=bin].iter().map(|sums| sums[lane]).sum();
        let lefts = if goes_on { part(rows, parted, |row| usize::from(bins[row][lane]) <= bin) } else { 0 };
        let threshold = self.bins.thresholds[feature][bin];
        self.sapling.split(node, feature, threshold, (lefts as u32, left)).filter(|_| goes_on)
    }
}

/// The column, and the last bin that goes left.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn best_bin(
    histogram: &Histogram,
    open_columns: &[[u32; BLOCK]],
    scorer: Scorer,
    sums: Sums,
) -> Option<(usize, usize)> {
    let mut best = None;
    let mut best_score = 0;
    let mut running = [[0; BLOCK]; BINS];
    let mut scores = [[0; BLOCK]; BINS];
    for (block, (totals, open)) in histogram.iter().zip(open_columns).enumerate() {
        let mut so_far = [0; BLOCK];
        for (running, totals) in running.iter_mut().zip(totals) {
            so_far = std::array::from_fn(|lane| so_far[lane] + totals[lane]);
            *running = so_far;
        }
        for (score, &left) in scores.as_flattened_mut().iter_mut().zip(running.as_flattened()) {
            *score = scorer.score(unpack(left), unpack(sums));
        }
        let highest = scores.iter().fold([0; BLOCK], |high, scores| std::array::from_fn(|l| scores[l].max(high[l])));
        for lane in 0..BLOCK {
            if highest[lane] & open[lane] > best_score {
                best_score = highest[lane];
                best =
                    scores.iter().position(|scores| scores[lane] == best_score).map(|bin| (block * BLOCK + lane, bin));
            }
        }
    }
    best
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
pub(super) fn subtract(whole: &mut [Sums], part: &[Sums]) {
    whole.iter_mut().zip(part).for_each(|(whole, part)| *whole -= part);
}
