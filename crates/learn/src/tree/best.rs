//! The best split of every node of a level, by a few long passes over each column.
//!
//! A column's list holds the rows of the open nodes, node after node, each node's in rising order of value. Moving
//! every left-going row ahead of every right-going one keeps that true for the next level. No pass knows where a node
//! ends, so the tiny nodes that fill a deep tree cost no loop and no mispredicted branch for each column.

use jominy_base::Generator;
use multiversion::multiversion;

use super::columns::{Entry, between, row_of};
use super::grower::{Open, Sapling, Scorer, Sums, favour, push_if, unpack};
use super::sides::{LEFT, OUT, RIGHT, Sides};
use super::{Columns, LANES};

#[derive(Default)]
pub(super) struct Scratch {
    lists: Vec<Vec<Entry>>,
    spare: Vec<Entry>,
    sides: Sides,
    running: Vec<Sums>,
    places: Places,
    /// The lists, as they were drawn for this level.
    order: Vec<usize>,
    open: Vec<Open>,
    children: [Vec<Open>; 2],
}

/// What is known at each place in the lists, about a cut just after it.
#[derive(Default)]
struct Places {
    /// G and H of all nodes before this place's node.
    before: [Vec<i32>; 2],
    /// G and H of its node. H is zero where a cut would leave a side too few rows.
    node: [Vec<i32>; 2],
    score: Vec<u32>,
    /// The list with that best score.
    winner: Vec<u32>,
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
pub(super) fn grow(
    scratch: &mut Scratch,
    sapling: &mut Sapling,
    columns: &Columns,
    features: &[usize],
    root: Open,
    rng: &mut Generator,
) {
    scratch.begin(sapling, features.len(), root);
    let sorted = columns.sorted();
    assert_eq!(columns.row_count(), sapling.sums.len());
    let mut earlier = 0;
    let mut lefts = root.rows as usize;
    while !scratch.open.is_empty() {
        let drawn = sapling.rules.draw(&mut scratch.order, rng);
        let len = scratch.places.describe(&scratch.open, sapling.rules.leaf_rows);
        scratch.sides.settle();
        let mut is_wanted = true;
        for (rank, &list) in scratch.order.iter().enumerate() {
            let from = if sapling.depth == 0 { &sorted[features[list]] } else { &scratch.lists[list][..earlier] };
            // SAFETY: `from` holds each row of the last level once, and `sides` has `lefts` of them going left and
            // `len - lefts` going right. `begin` made every list two vectors longer than all the rows.
            unsafe { scratch.sides.partition(from, lefts, &mut scratch.spare) };
            std::mem::swap(&mut scratch.spare, &mut scratch.lists[list]);
            if rank == drawn {
                is_wanted = scratch.places.leaves_a_node_uncut(&scratch.open);
            }
            if is_wanted {
                let entries = &scratch.lists[list];
                // SAFETY: entries name prepared rows, and `sums` has one value for each, as checked above.
                unsafe { accumulate(&entries[..len], &sapling.sums, &mut scratch.running) };
                scratch.places.score(entries, &scratch.running, len, sapling.scorer, list as u32, rank < drawn);
            }
        }
        earlier = len;
        lefts = scratch.split_level(sapling, columns, features);
        sapling.depth += 1;
    }
}

impl Scratch {
    #[inline(always)]
    fn begin(&mut self, sapling: &Sapling, lists: usize, root: Open) {
        let room = sapling.sums.len() + 2 * LANES;
        self.lists.resize_with(lists, || vec![0; room]);
        self.spare.resize(room, 0);
        self.running.resize(room, 0);
        let Places { before, node, score, winner } = &mut self.places;
        before.iter_mut().chain(node).for_each(|values| values.resize(room, 0));
        [score, winner].into_iter().for_each(|values| values.resize(room, 0));
        self.sides.of_row.clear();
        self.sides.of_row.extend(sapling.sums.iter().map(|&sums| if sums == 0 { OUT } else { LEFT }));
        self.order.clear();
        self.order.extend(0..lists);
        self.open.clear();
        self.open.push(root);
    }

    /// Splits each open node at its best place and opens its children. Gives the number of rows that go left.
    #[inline(always)]
    fn split_level(&mut self, sapling: &mut Sapling, columns: &Columns, features: &[usize]) -> usize {
        let sides = &mut self.sides.of_row[..sapling.sums.len()];
        let mut end = 0;
        for &open in &self.open {
            let start = end;
            end += open.rows as usize;
            let (score, last_left) = first_highest(&self.places.score[start..], end - start);
            let list = self.places.winner[start + last_left] as usize;
            let entries = &self.lists[list][start..end];
            let rows = [last_left as u32 + 1, open.rows - last_left as u32 - 1];
            let goes = [u8::from(sapling.stays_open(rows[0])) * LEFT, u8::from(sapling.stays_open(rows[1])) * RIGHT];
            let (lower, upper) = entries.split_at(last_left + 1);
            let mut left = 0;
            for &entry in lower {
                sides[row_of(entry)] = goes[0];
                left += sapling.sums[row_of(entry)];
            }
            upper.iter().for_each(|&entry| sides[row_of(entry)] = goes[1]);
            let children = if score == 0 {
                None
            } else {
                let value = |at: usize| columns.rows.get(row_of(entries[at]), features[list]);
                sapling.split(open, features[list], between(value(last_left), value(last_left + 1)), (rows[0], left))
            };
            let Some([left, right]) = children else {
                entries.iter().for_each(|&entry| sides[row_of(entry)] = OUT);
                continue;
            };
            push_if(&mut self.children[0], left, goes[0] != OUT);
            push_if(&mut self.children[1], right, goes[1] != OUT);
        }
        let lefts = self.children[0].iter().map(|open| open.rows as usize).sum();
        self.open.clear();
        self.children.iter_mut().for_each(|kept| self.open.append(kept));
        lefts
    }
}

impl Places {
    /// Gives the number of places in use.
    #[inline(always)]
    fn describe(&mut self, open: &[Open], leaf_rows: usize) -> usize {
        let mut end = 0;
        let mut earlier = 0;
        for open in open {
            let first = end;
            let before = unpack(earlier);
            let node = unpack(open.sums);
            end += open.rows as usize;
            earlier += open.sums;
            // Whole vectors are written; the next node overwrites what spills over.
            let mut at = first;
            while at < end {
                self.before[0][at..at + LANES].fill(before.0);
                self.before[1][at..at + LANES].fill(before.1);
                self.node[0][at..at + LANES].fill(node.0);
                self.node[1][at..at + LANES].fill(node.1);
                at += LANES;
            }
            if leaf_rows > 1 {
                self.node[1][first..first + leaf_rows - 1].fill(0);
                self.node[1][end - leaf_rows..end].fill(0);
            }
        }
        self.score[..end].fill(0);
        self.winner[..end].fill(0);
        end
    }

    #[inline(always)]
    fn leaves_a_node_uncut(&self, open: &[Open]) -> bool {
        let mut end = 0;
        open.iter().any(|open| {
            end += open.rows as usize;
            self.score[end - open.rows as usize..end].iter().all(|&score| score == 0)
        })
    }

    /// Keeps one list's score at each place where it beats those before it.
    #[inline(always)]
    fn score(&mut self, entries: &[Entry], running: &[Sums], len: usize, scorer: Scorer, list: u32, drawn: bool) {
        let len = len.next_multiple_of(LANES);
        let here = &entries[..len];
        let next = &entries[1..][..len];
        let running = &running[..len];
        let g_before = &self.before[0][..len];
        let h_before = &self.before[1][..len];
        let g = &self.node[0][..len];
        let h = &self.node[1][..len];
        let scores = &mut self.score[..len];
        let winners = &mut self.winner[..len];
        for at in 0..len {
            let (g_so_far, h_so_far) = unpack(running[at]);
            let left = (g_so_far.wrapping_sub(g_before[at]), h_so_far.wrapping_sub(h_before[at]));
            let score = favour(scorer.score(left, (g[at], h[at])), drawn);
            let score = if (here[at] ^ next[at]) >> 32 == 0 { 0 } else { score };
            winners[at] = if score > scores[at] { list } else { winners[at] };
            scores[at] = scores[at].max(score);
        }
    }
}

/// The highest of the first `len` scores, and its first place.
#[inline(always)]
fn first_highest(scores: &[u32], len: usize) -> (u32, usize) {
    let key = |(&score, at): (&u32, u32)| u64::from(score) << 32 | u64::from(!at);
    let best = scores[..len].iter().zip(0..len as u32).map(key).fold(0, u64::max);
    ((best >> 32) as u32, !(best as u32) as usize)
}

/// # Safety
/// `sums` covers every entry's row.
#[inline(always)]
unsafe fn accumulate(list: &[Entry], sums: &[Sums], running: &mut [Sums]) {
    let mut total = 0;
    for (running, &entry) in running.iter_mut().zip(list) {
        // SAFETY: as the caller promises.
        total += unsafe { sums.get_unchecked(row_of(entry)) };
        *running = total;
    }
}
