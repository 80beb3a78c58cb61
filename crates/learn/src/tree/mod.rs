//! Regression trees: flat and public, with their growing and their predicting.
//!
//! Trees see their inputs rounded to single precision, as scikit-learn's and XGBoost's do. That also keeps them from
//! splitting between values that differ only by the rounding of whatever computed them.

mod best;
mod binned;
mod columns;
mod ensemble;
mod grower;
mod prediction;
mod random;
mod sides;
mod sparse;
#[cfg(test)]
mod tests;

pub(crate) use columns::{Columns, Rows};
pub use ensemble::Ensemble;
pub(crate) use grower::{Cuts, Grower, Rules};
use serde::{Deserialize, Serialize};

/// Single-precision values in the widest vector register.
const LANES: usize = 16;

/// A split sends a row to `left`, or to `left + 1` where [`Node::goes_right`]. A leaf sends every row to itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    pub feature: u32,
    /// Infinite in a leaf.
    pub threshold: f32,
    pub left: u32,
    /// Zero in a split.
    pub value: f32,
}

/// The root comes first, and children come after their parent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Tree {
    nodes: Vec<Node>,
    depth: u32,
    /// One more than the highest feature that a node reads.
    width: u32,
}

impl Node {
    fn leaf(at: usize, value: f32) -> Self {
        Self { feature: 0, threshold: f32::INFINITY, left: at as u32, value }
    }

    #[inline]
    pub fn is_leaf(&self) -> bool {
        self.threshold == f32::INFINITY
    }

    #[inline]
    pub fn goes_right(&self, value: f64) -> bool {
        value as f32 > self.threshold
    }
}

impl Tree {
    fn new(nodes: Vec<Node>, depth: u32) -> Self {
        let width = nodes.iter().map(|node| node.feature).max().unwrap_or(0).saturating_add(1);
        Self { nodes, depth, width }
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The most splits on a path from the root.
    pub fn depth(&self) -> usize {
        self.depth as usize
    }

    /// The value of the leaf that one row reaches, given the row's value of each feature.
    #[inline]
    pub(crate) fn walk(&self, value_of: impl Fn(usize) -> f32) -> f32 {
        let mut node = &self.nodes[0];
        while !node.is_leaf() {
            node = &self.nodes[node.left as usize + usize::from(value_of(node.feature as usize) > node.threshold)];
        }
        node.value
    }
}

/// A tree as it is saved.
#[derive(Serialize, Deserialize)]
struct Stored {
    /// For each node, how far on its left child lies; 0 for a leaf.
    steps: Vec<u32>,
    /// For each node, its threshold or its value.
    numbers: Vec<f32>,
    /// For each split.
    features: Vec<u32>,
}

impl From<Tree> for Stored {
    fn from(Tree { nodes, .. }: Tree) -> Self {
        Self {
            steps: nodes.iter().zip(0..).map(|(node, at)| node.left - at).collect(),
            numbers: nodes.iter().map(|node| if node.is_leaf() { node.value } else { node.threshold }).collect(),
            features: nodes.iter().filter(|node| !node.is_leaf()).map(|node| node.feature).collect(),
        }
    }
}

impl TryFrom<Stored> for Tree {
    type Error = &'static str;

    fn try_from(Stored { steps, numbers, features }: Stored) -> Result<Self, Self::Error> {
        const DAMAGED: &str = "a tree is damaged";
        if steps.is_empty() || steps.len() != numbers.len() || numbers.iter().any(|number| !number.is_finite()) {
            return Err(DAMAGED);
        }
        let mut features = features.into_iter();
        let mut depths = vec![0; steps.len()];
        let mut nodes = Vec::with_capacity(steps.len());
        for (at, (step, number)) in steps.into_iter().zip(numbers).enumerate() {
            nodes.push(if step == 0 {
                Node::leaf(at, number)
            } else {
                let left = at + step as usize;
                let depth = depths[at] + 1;
                depths.get_mut(left..left + 2).ok_or(DAMAGED)?.fill(depth);
                Node { feature: features.next().ok_or(DAMAGED)?, threshold: number, left: left as u32, value: 0.0 }
            });
        }
        Ok(Self::new(nodes, depths.into_iter().max().unwrap_or(0)))
    }
}
