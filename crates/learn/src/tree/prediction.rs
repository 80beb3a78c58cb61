//! One tree's leaf values for many rows, without a branch that depends on the data.

use multiversion::multiversion;

use super::columns::TILE;
use super::{LANES, Node, Rows, Tree};

/// Trying every split on a vector of rows beats walking down for trees with no more splits than this.
const MOST_SPLITS_TO_SWEEP: usize = 160;

impl Tree {
    /// Writes each row's leaf value to `out`.
    pub(crate) fn predict(&self, rows: &Rows, out: &mut [f32]) {
        assert!(self.width as usize <= rows.stride(), "a tree needs the columns that it was grown on");
        if self.nodes.len() / 2 <= MOST_SPLITS_TO_SWEEP && out.len() >= TILE / 2 {
            sweep(self, rows, out);
        } else {
            self.walk_together(rows, out);
        }
    }

    fn walk_together(&self, rows: &Rows, out: &mut [f32]) {
        if self.nodes.len() < out.len() * LANES {
            // Reading the tree in order brings it into the cache far faster than the walks would.
            std::hint::black_box(self.nodes.iter().step_by(4).fold(0, |bits, node| bits | node.left));
        }
        for (out, block) in out.chunks_mut(LANES).zip(rows.values().chunks_exact(LANES * rows.stride())) {
            if out.len() < LANES / 4 {
                let pairs = out.iter_mut().zip(block.chunks(rows.stride()));
                pairs.for_each(|(out, row)| *out = self.walk(|feature| row[feature]));
                continue;
            }
            // The rows' walks are independent, so the processor overlaps their waits for memory.
            let mut at = [0u32; LANES];
            for _ in 0..self.depth {
                let mut moved = 0;
                for lane in 0..LANES {
                    // SAFETY: links stay inside `nodes`, as the grower makes them and loading checks.
                    let node = unsafe { self.nodes.get_unchecked(at[lane] as usize) };
                    // SAFETY: the block holds LANES rows, and every feature is below `width`, checked above.
                    let value = unsafe { *block.get_unchecked(lane * rows.stride() + node.feature as usize) };
                    moved |= node.left ^ at[lane];
                    at[lane] = node.left + u32::from(value > node.threshold);
                }
                if moved == 0 {
                    break;
                }
            }
            out.iter_mut().zip(at).for_each(|(out, at)| *out = self.nodes[at as usize].value);
        }
    }
}

/// Each split in turn moves on the rows that stand at it. Children follow their parents, so all end in leaves.
#[multiversion(targets("x86_64+avx512f+avx512bw+avx512dq+avx512vl", "x86_64+avx2"))]
fn sweep(tree: &Tree, rows: &Rows, out: &mut [f32]) {
    let mut splits = [0u16; 2 * MOST_SPLITS_TO_SWEEP + 2];
    let mut count = 0;
    for (at, node) in tree.nodes.iter().enumerate() {
        splits[count] = at as u16;
        count += usize::from(!node.is_leaf());
    }
    for (out, tile) in out.chunks_mut(TILE).zip(rows.tiles()) {
        let mut at = [0u32; TILE];
        for &split in &splits[..count] {
            let Node { feature, threshold, left, .. } = tree.nodes[usize::from(split)];
            let values = &tile[feature as usize];
            for lane in 0..TILE {
                let child = if values[lane] > threshold { left + 1 } else { left };
                at[lane] = if at[lane] == u32::from(split) { child } else { at[lane] };
            }
        }
        out.iter_mut().zip(&at).for_each(|(out, &at)| *out = tree.nodes[at as usize].value);
    }
}
