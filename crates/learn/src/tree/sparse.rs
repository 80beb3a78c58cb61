//! The best split of a node from a histogram of every distinct value, for shallow trees on columns that have few.
//!
//! A column's least value is never counted, so the other levels of a category and absent elements cost a row nothing.

use multiversion::multiversion;

use super::Columns;
use super::columns::{between, row_of};
use super::grower::{Open, Sapling, Scorer, Sums, part, unpack};

/// A bin for each value of each column but its least. A column's bins lie together, from its greatest value down.
pub(super) struct Values {
    values: Vec<f32>,
    /// For each column, its bins and its least value.
    columns: Vec<(std::ops::Range<usize>, f32)>,
    /// The bins of each row.
    rows: Vec<Vec<u32>>,
}

#[derive(Default)]
pub(super) struct Scratch {
    rows: [Vec<u32>; 2],
    spare: Vec<Vec<Sums>>,
    cuts: Cuts,
}

/// For a cut below each bin of the columns that are tried.
#[derive(Default)]
struct Cuts {
    lefts: Vec<Sums>,
    scores: Vec<u32>,
}

struct Search<'a> {
    sapling: &'a mut Sapling,
    columns: &'a Columns,
    features: &'a [usize],
    spare: &'a mut Vec<Vec<Sums>>,
    cuts: &'a mut Cuts,
}

impl Values {
    pub(super) fn new(columns: &Columns) -> Self {
        let mut found = Self { values: vec![], columns: vec![], rows: vec![vec![]; columns.row_count()] };
        for (column, sorted) in columns.sorted().iter().enumerate() {
            let value = |entry| columns.rows.get(row_of(entry), column);
            let first = found.values.len();
            for run in sorted.chunk_by(|&a, &b| value(a) == value(b)).rev() {
                if value(run[0]) > value(sorted[0]) {
                    run.iter().for_each(|&entry| found.rows[row_of(entry)].push(found.values.len() as u32));
                    found.values.push(value(run[0]));
                }
            }
            found.columns.push((first..found.values.len(), value(sorted[0])));
        }
        found
    }
}

impl Columns {
    /// Whether going through every value for each node is less work than going through every row for each level.
    pub fn has_few_values(&self, depth: usize) -> bool {
        self.values().values.len() as f64 * (depth as f64).exp2() <= (depth * self.row_count() * self.count) as f64
    }
}

pub(super) fn grow(scratch: &mut Scratch, sapling: &mut Sapling, columns: &Columns, features: &[usize], root: Open) {
    let Scratch { rows: [rows, parted], spare, cuts } = scratch;
    sapling.list_rows(rows);
    parted.resize(rows.len(), 0);
    let tried = features.iter().map(|&feature| columns.values().columns[feature].0.len()).sum();
    cuts.lefts.resize(tried, 0);
    cuts.scores.resize(tried, 0);
    let mut search = Search { sapling, columns, features, spare, cuts };
    let histogram = search.count(rows);
    search.descend(root, 0, histogram, rows, parted);
}

impl Search<'_> {
    fn count(&mut self, rows: &[u32]) -> Vec<Sums> {
        let values = self.columns.values();
        let mut histogram = self.spare.pop().unwrap_or_default();
        histogram.clear();
        histogram.resize(values.values.len(), 0);
        for &row in rows {
            let sums = self.sapling.sums[row as usize];
            values.rows[row as usize].iter().for_each(|&bin| histogram[bin as usize] += sums);
        }
        histogram
    }

    /// Grows all that lies below `node`. `parted` is as long as its `rows`, and free to be written.
    fn descend(&mut self, node: Open, depth: usize, mut histogram: Vec<Sums>, rows: &mut [u32], parted: &mut [u32]) {
        self.sapling.depth = depth;
        let Some([left, right]) = self.split(node, &histogram, rows, parted) else {
            return self.spare.push(histogram);
        };
        let parted = parted.split_at_mut(left.rows as usize);
        let rows = rows.split_at_mut(left.rows as usize);
        let mut children = [(left, parted.0, rows.0), (right, parted.1, rows.1)];
        children.sort_by_key(|(child, ..)| child.rows);
        let smaller = self.count(children[0].1);
        super::binned::subtract(&mut histogram, &smaller);
        for ((child, rows, parted), histogram) in children.into_iter().zip([smaller, histogram]) {
            self.descend(child, depth + 1, histogram, rows, parted);
        }
    }

    /// Splits a node at its best cut, and gives its children if they may be split in turn.
    fn split(&mut self, node: Open, histogram: &[Sums], rows: &[u32], parted: &mut [u32]) -> Option<[Open; 2]> {
        let Values { values, columns, .. } = self.columns.values();
        let mut lefts = self.cuts.lefts.iter_mut();
        for &feature in self.features {
            let mut left = node.sums;
            for (sums, slot) in histogram[columns[feature].0.clone()].iter().zip(&mut lefts) {
                left -= sums;
                *slot = left;
            }
        }
        let best = best_cut(self.cuts, self.sapling.scorer, node.sums)?;
        let (feature, bin) = self.bin_of(best)?;
        let (bins, least) = &columns[feature];
        let below = (bin + 1..bins.end).find(|&bin| histogram[bin] != 0).map_or(*least, |bin| values[bin]);
        let threshold = between(below, values[bin]);
        let goes_on = self.sapling.stays_open(node.rows);
        let goes_left = |row| self.columns.rows.get(row, feature) <= threshold;
        let lefts = if goes_on { part(rows, parted, goes_left) } else { 0 };
        self.sapling.split(node, feature, threshold, (lefts as u32, self.cuts.lefts[best])).filter(|_| goes_on)
    }

    /// The column and the bin of one of the cuts.
    fn bin_of(&self, mut cut: usize) -> Option<(usize, usize)> {
        for &feature in self.features {
            let bins = &self.columns.values().columns[feature].0;
            if cut < bins.len() {
                return Some((feature, bins.start + cut));
            }
            cut -= bins.len();
        }
        None
    }
}

/// The first of the best, whose bin is therefore not empty.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn best_cut(cuts: &mut Cuts, scorer: Scorer, sums: Sums) -> Option<usize> {
    let mut best = 0;
    for (score, &left) in cuts.scores.iter_mut().zip(&cuts.lefts) {
        *score = scorer.score(unpack(left), unpack(sums));
        best = best.max(*score);
    }
    let first = cuts.scores.iter().zip(0u32..).map(|(&score, at)| if score == best { at } else { u32::MAX }).min();
    first.filter(|_| best > 0).map(|at| at as usize)
}
