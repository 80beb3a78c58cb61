//! The splits of extremely randomised trees (Geurts, Ernst and Wehenkel, 2006): each column gets one threshold,
//! drawn evenly between its least and greatest value in the node, and the best of these wins.
//!
//! Nothing is sorted. A vector holds 16 columns of one row, so even a node of two rows fills it.

use jominy_base::Generator;
use multiversion::multiversion;
use rand::Rng;

use super::grower::{Open, Sapling, Sums, favour, pack, part, push_if, unpack};
use super::{Columns, LANES};

#[derive(Default)]
pub(super) struct Scratch {
    /// The rows of each node lie together. Levels take turns in the two lists.
    rows: [Vec<u32>; 2],
    /// Each column's place in a level's draw.
    places: Vec<u32>,
    /// With the place of each node's first row.
    open: Vec<(Open, usize)>,
    next: Vec<(Open, usize)>,
    cuts: Vec<Cut>,
}

#[derive(Clone, Copy, Default)]
struct Cut {
    score: u32,
    feature: u32,
    threshold: f32,
    left: Sums,
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
pub(super) fn grow(scratch: &mut Scratch, sapling: &mut Sapling, columns: &Columns, root: Open, rng: &mut Generator) {
    let Scratch { rows: [rows, parted], places, open, next, cuts } = scratch;
    sapling.list_rows(rows);
    parted.resize(rows.len(), 0);
    places.clear();
    places.extend(0..columns.rows.stride() as u32);
    open.clear();
    open.push((root, 0));
    let tried = sapling.rules.tried.unwrap_or(columns.count);
    while !open.is_empty() {
        if tried < columns.count {
            sapling.rules.draw(&mut places[..columns.count], rng);
        }
        // All cuts come before any parting, so that one node's arithmetic overlaps the next one's.
        cuts.clear();
        for &(node, start) in open.iter() {
            let rows = &rows[start..start + node.rows as usize];
            cuts.push(best_cut(sapling, columns, rows, node.sums, places, tried as u32, rng.next_u32()));
        }
        next.clear();
        for (&(node, start), cut) in open.iter().zip(cuts.iter()).filter(|(_, cut)| cut.score != 0) {
            let within = start..start + node.rows as usize;
            let goes_left = |row| columns.rows.get(row, cut.feature as usize) <= cut.threshold;
            let lefts = part(&rows[within.clone()], &mut parted[within], goes_left);
            let left = (lefts as u32, cut.left);
            let Some([left, right]) = sapling.split(node, cut.feature as usize, cut.threshold, left) else { continue };
            push_if(next, (left, start), sapling.stays_open(left.rows));
            push_if(next, (right, start + lefts), sapling.stays_open(right.rows));
        }
        std::mem::swap(rows, parted);
        std::mem::swap(open, next);
        sapling.depth += 1;
    }
}

#[inline(always)]
fn best_cut(
    sapling: &Sapling,
    columns: &Columns,
    rows: &[u32],
    sums: Sums,
    places: &[u32],
    tried: u32,
    random: u32,
) -> Cut {
    let vectors = columns.rows.values().as_chunks::<LANES>().0;
    let per_row = columns.rows.stride() / LANES;
    let least_rows = sapling.rules.leaf_rows as u32;
    let mut best = Cut::default();
    for (block, places) in places.as_chunks::<LANES>().0.iter().enumerate() {
        let values = |row: u32| vectors[row as usize * per_row + block];
        let noise: [u32; LANES] = std::array::from_fn(|lane| hash(random, (block * LANES + lane) as u32));
        let thresholds = thresholds(rows, values, &noise);
        let mut g = [0; LANES];
        let mut h = [0; LANES];
        let mut lefts = [0; LANES];
        for &row in rows {
            let values = values(row);
            let (row_g, row_h) = unpack(sapling.sums[row as usize]);
            for lane in 0..LANES {
                let left = -i32::from(values[lane] <= thresholds[lane]);
                g[lane] += row_g & left;
                h[lane] += row_h & left;
                lefts[lane] -= left;
            }
        }
        let mut top = 0;
        for lane in 0..LANES {
            let score = sapling.scorer.score((g[lane], h[lane]), unpack(sums));
            let enough = (lefts[lane] as u32).min(rows.len() as u32 - lefts[lane] as u32) >= least_rows;
            // The last bits name the lane, and those above them break ties at random.
            let keyed = score & !0xfff | noise[lane] << 4 & 0xff0 | 0x1000 | lane as u32;
            top = top.max(favour(if enough & (score != 0) { keyed } else { 0 }, places[lane] < tried));
        }
        let lane = top as usize % LANES;
        let feature = (block * LANES + lane) as u32;
        let left = pack(g[lane], h[lane]);
        let cut = Cut { score: top, feature, threshold: thresholds[lane], left };
        best = std::hint::select_unpredictable(top > best.score, cut, best);
    }
    best
}

#[inline(always)]
fn thresholds(rows: &[u32], values: impl Fn(u32) -> [f32; LANES], noise: &[u32; LANES]) -> [f32; LANES] {
    let mut low = [f32::MAX; LANES];
    let mut high = [f32::MIN; LANES];
    for &row in rows {
        let values = values(row);
        for lane in 0..LANES {
            low[lane] = if values[lane] < low[lane] { values[lane] } else { low[lane] };
            high[lane] = if values[lane] > high[lane] { values[lane] } else { high[lane] };
        }
    }
    std::array::from_fn(|lane| {
        let share = (noise[lane] >> 8) as i32 as f32 / (1 << 24) as f32;
        let threshold = low[lane] + share * (high[lane] - low[lane]);
        if threshold < high[lane] { threshold } else { low[lane] }
    })
}

/// MurmurHash3's finaliser: one random word becomes a word for each column, in vector instructions.
#[inline(always)]
fn hash(random: u32, column: u32) -> u32 {
    let mut word = random.wrapping_add(column.wrapping_mul(0x9e37_79b9));
    word = (word ^ word >> 16).wrapping_mul(0x85eb_ca6b);
    word = (word ^ word >> 13).wrapping_mul(0xc2b2_ae35);
    word ^ word >> 16
}
