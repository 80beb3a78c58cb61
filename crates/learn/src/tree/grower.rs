//! Grows one tree after another, for forests and boosting alike.
//!
//! With G the sum of weight × target and H the sum of weights, a leaf's value is G / (H + λ) and a split gains
//!
//!   G_L² / (H_L + λ) + G_R² / (H_R + λ) − G² / (H + λ).
//!
//! G and H are kept as 31-bit integers in one word. One addition then serves both, and a sum does not depend on its
//! order, so two columns that part the rows alike tie exactly.

use jominy_base::Generator;
use multiversion::multiversion;
use rand::seq::SliceRandom;

use super::{Columns, Node, Tree, best, binned, random, sparse};
use crate::Prepared;
use crate::vector::dot;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cuts {
    /// The best threshold of each column.
    Best,
    /// The best of at most 256 thresholds for each column. It tries all columns, and limits leaves by weight alone.
    Binned,
    /// The same thresholds as `Best`, within the limits of `Binned`, for columns that have few values.
    Sparse,
    /// One random threshold for each column.
    Random,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rules {
    pub cuts: Cuts,
    /// Columns drawn for each split; the rest count only where none of these can split. With None, all are tried and
    /// ties go to the first.
    pub tried: Option<usize>,
    pub max_depth: usize,
    /// Distinct rows that a leaf needs.
    pub leaf_rows: usize,
    /// Distinct rows that a node needs to be split.
    pub split_rows: usize,
    /// A leaf must weigh more than this.
    pub leaf_weight_over: f64,
    pub min_gain: f64,
    pub l2: f64,
    /// Multiplies every leaf's value.
    pub shrinkage: f64,
}

/// G in the high half, H in the low half.
pub(super) type Sums = i64;

#[inline(always)]
pub(super) fn unpack(sums: Sums) -> (i32, i32) {
    ((sums >> 32) as i32, sums as i32)
}

#[inline(always)]
pub(super) fn pack(g: i32, h: i32) -> Sums {
    i64::from(g) << 32 | i64::from(h as u32)
}

/// Pushes without a branch, which the sizes of tiny nodes would keep mispredicting.
#[inline(always)]
pub(super) fn push_if<T: Copy>(list: &mut Vec<T>, item: T, wanted: bool) {
    list.push(item);
    list.truncate(list.len() - usize::from(!wanted));
}

/// Fills `to` with left-going rows from the front and the rest from the back. Gives the number that go left.
#[inline(always)]
pub(super) fn part(rows: &[u32], to: &mut [u32], goes_left: impl Fn(usize) -> bool) -> usize {
    let mut left = 0;
    let mut right = to.len();
    for &row in rows {
        let goes_left = goes_left(row as usize);
        right -= usize::from(!goes_left);
        to[std::hint::select_unpredictable(goes_left, left, right)] = row;
        left += usize::from(goes_left);
    }
    left
}

/// A node that may still be split.
#[derive(Clone, Copy, Debug)]
pub(super) struct Open {
    pub node: u32,
    pub rows: u32,
    pub sums: Sums,
}

/// Ranks the splits of one node.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scorer {
    l2: f32,
    least_weight: i32,
}

/// The tree so far.
pub(super) struct Sapling {
    pub rules: Rules,
    pub scorer: Scorer,
    /// Of each row; zero for one that is not drawn.
    pub sums: Vec<Sums>,
    nodes: Vec<Node>,
    /// Of the nodes being split.
    pub depth: usize,
    grown_depth: usize,
    g_unit: f64,
    h_unit: f64,
    gains: Vec<f64>,
}

pub(crate) struct Grower<'a> {
    columns: &'a Columns,
    weights: &'a [f64],
    sapling: Sapling,
    masses: Vec<f64>,
    sizes: Vec<f64>,
    best: best::Scratch,
    binned: binned::Scratch,
    random: random::Scratch,
    sparse: sparse::Scratch,
}

/// H is scaled by this in single precision, so that the square in a score stays in range.
const H_SCALE: f32 = 1.0 / (1 << 30) as f32;

impl Scorer {
    /// Orders splits as their gains do, with the top bit clear; 0 where a side is too light.
    ///
    /// With a = H_L + λ and b = H_R + λ, the gain rises with (G_L b − G_R a)² / (a b), which needs one division and
    /// loses no digits to a large mean.
    #[inline(always)]
    pub fn score(self, (g_left, h_left): (i32, i32), (g, h): (i32, i32)) -> u32 {
        let g_right = g.wrapping_sub(g_left);
        let h_right = h.wrapping_sub(h_left);
        let a = h_left as f32 * H_SCALE + self.l2;
        let b = h_right as f32 * H_SCALE + self.l2;
        let contrast = g_left as f32 * b - g_right as f32 * a;
        let score = (contrast * contrast / (a * b)).to_bits() | 1;
        if h_left.min(h_right) >= self.least_weight { score } else { 0 }
    }
}

/// Lifts the score of a column that was drawn above that of any other.
#[inline(always)]
pub(super) fn favour(score: u32, drawn: bool) -> u32 {
    if drawn & (score != 0) { score | 1 << 31 } else { score }
}

impl Rules {
    /// Orders the columns for one level, and gives how many of the first are drawn.
    ///
    /// A level's nodes share the draw. A row's path meets one node a level, so its prediction is distributed just as
    /// if each node drew for itself.
    pub(super) fn draw<T>(&self, columns: &mut [T], rng: &mut Generator) -> usize {
        if self.tried.is_some() {
            columns.shuffle(rng);
        }
        self.tried.unwrap_or(usize::MAX).min(columns.len())
    }
}

impl Sapling {
    #[inline(always)]
    fn real(&self, sums: Sums) -> (f64, f64) {
        let (g, h) = unpack(sums);
        (f64::from(g) * self.g_unit, f64::from(h) * self.h_unit)
    }

    #[inline(always)]
    fn add_leaf(&mut self, rows: u32, sums: Sums) -> Open {
        let (g, h) = self.real(sums);
        let at = self.nodes.len();
        self.nodes.push(Node::leaf(at, (self.rules.shrinkage * g / (h + self.rules.l2)) as f32));
        Open { node: at as u32, rows, sums }
    }

    /// The rows that this tree drew.
    #[inline(always)]
    pub fn list_rows(&self, rows: &mut Vec<u32>) {
        rows.resize(self.sums.len(), 0);
        let mut drawn = 0;
        for (row, &sums) in self.sums.iter().enumerate() {
            rows[drawn] = row as u32;
            drawn += usize::from(sums != 0);
        }
        rows.truncate(drawn);
    }

    /// Whether a child of the present level could be split in turn.
    #[inline(always)]
    pub fn stays_open(&self, rows: u32) -> bool {
        (rows as usize >= self.rules.split_rows) & (self.depth + 1 < self.rules.max_depth)
    }

    /// Splits a node if that gains enough, and gives its children.
    #[inline(always)]
    pub fn split(&mut self, open: Open, feature: usize, threshold: f32, left: (u32, Sums)) -> Option<[Open; 2]> {
        let (g, h) = self.real(open.sums);
        let (g_left, h_left) = self.real(left.1);
        let l2 = self.rules.l2;
        let unsplit = g * g / (h + l2);
        let gain = g_left * g_left / (h_left + l2) + (g - g_left).powi(2) / (h - h_left + l2) - unsplit;
        // What rounding alone could gain in a node whose targets are all equal.
        let rounding = (f64::from(open.rows) * self.g_unit).powi(2) / h + 1e-13 * unsplit;
        if gain <= rounding || gain < self.rules.min_gain {
            return None;
        }
        self.gains[feature] += gain;
        self.grown_depth = self.grown_depth.max(self.depth + 1);
        let first = self.nodes.len() as u32;
        self.nodes[open.node as usize] = Node { feature: feature as u32, threshold, left: first, value: 0.0 };
        Some([self.add_leaf(left.0, left.1), self.add_leaf(open.rows - left.0, open.sums - left.1)])
    }
}

impl<'a> Grower<'a> {
    pub fn new(prepared: &'a Prepared, mut rules: Rules) -> Self {
        let columns = prepared.tree_columns();
        let rows = prepared.rows();
        rules.split_rows = rules.split_rows.max(2 * rules.leaf_rows);
        let sapling = Sapling {
            rules,
            scorer: Scorer::default(),
            sums: vec![0; rows],
            nodes: vec![],
            depth: 0,
            grown_depth: 0,
            g_unit: 1.0,
            h_unit: 1.0,
            gains: vec![0.0; columns.count],
        };
        let masses = vec![0.0; rows];
        let sizes = vec![0.0; rows];
        let (best, binned, random, sparse) = Default::default();
        Self { columns, weights: &prepared.weights, sapling, masses, sizes, best, binned, random, sparse }
    }

    /// `counts` and `targets` run along all prepared rows. Random cuts use every column, whatever `features` lists.
    pub fn grow(&mut self, counts: &[u32], targets: &[f64], features: &[usize], rng: &mut Generator) -> Tree {
        let (rows, sums) = load(self, counts, targets);
        let sapling = &mut self.sapling;
        sapling.depth = 0;
        sapling.grown_depth = 0;
        sapling.nodes.clear();
        if rows == 0 {
            return Tree::new(vec![Node::leaf(0, 0.0)], 0);
        }
        let root = sapling.add_leaf(rows, sums);
        if rows as usize >= sapling.rules.split_rows && !features.is_empty() {
            match sapling.rules.cuts {
                Cuts::Best => best::grow(&mut self.best, sapling, self.columns, features, root, rng),
                Cuts::Binned => binned::grow(&mut self.binned, sapling, self.columns, features, root),
                Cuts::Sparse => sparse::grow(&mut self.sparse, sapling, self.columns, features, root),
                Cuts::Random => random::grow(&mut self.random, sapling, self.columns, root, rng),
            }
        }
        Tree::new(sapling.nodes.clone(), sapling.grown_depth as u32)
    }

    /// For each column, the gain of its splits in all trees so far.
    pub fn into_gains(self) -> Vec<f64> {
        self.sapling.gains
    }
}

/// Turns each drawn row into integers, and gives the count and the sums of those rows.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn load(grower: &mut Grower, counts: &[u32], targets: &[f64]) -> (u32, Sums) {
    let Grower { weights, sapling, masses, sizes, .. } = grower;
    masses.iter_mut().zip(counts.iter().zip(*weights)).for_each(|(mass, (&count, w))| *mass = f64::from(count) * w);
    sizes.fill(1.0);
    let h_unit = unit(dot(masses, sizes));
    sizes.iter_mut().zip(targets).for_each(|(size, target)| *size = target.abs());
    let g_unit = unit(dot(masses, sizes));
    let per_g = 1.0 / g_unit;
    let per_h = 1.0 / h_unit;
    let mut rows = 0;
    let mut total = 0;
    for ((sums, &count), (&weight, target)) in sapling.sums.iter_mut().zip(counts).zip(weights.iter().zip(targets)) {
        // Rounding before the count multiplies makes a row drawn twice equal two such rows.
        let g = round(weight * target * per_g);
        let h = round(weight * per_h);
        let count = if h > 0 { count as i32 } else { 0 };
        *sums = pack(g.wrapping_mul(count), h.wrapping_mul(count));
        rows += u32::from(count > 0);
        total += *sums;
    }
    sapling.g_unit = g_unit;
    sapling.h_unit = h_unit;
    sapling.scorer = Scorer {
        l2: (sapling.rules.l2 * per_h).min(1e17) as f32 * H_SCALE,
        least_weight: (sapling.rules.leaf_weight_over * per_h + 1.0) as i32,
    };
    (rows, total)
}

/// The power of two in which `total` counts just under 2³⁰.
#[inline(always)]
fn unit(total: f64) -> f64 {
    const EXPONENT: u64 = 0x7ff << 52;
    // Totals are often powers of two themselves; the margin keeps their last digit from choosing the unit.
    f64::from_bits((total * 1.01).max(1e-100).to_bits() & EXPONENT) / f64::from(1 << 29)
}

/// Adding 1.5 × 2⁵² leaves the nearest whole number in the low bits; unlike a cast, it vectorises.
#[inline(always)]
fn round(value: f64) -> i32 {
    (value + 6_755_399_441_055_744.0).to_bits() as i32
}
