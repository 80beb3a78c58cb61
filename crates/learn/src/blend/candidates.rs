//! The models that a blend tries.

use serde::{Deserialize, Serialize};

use crate::boost::Boost;
use crate::forest::Forest;
use crate::gp::{Gp, Hyperprior};
use crate::{Learner, Prepared, Settings};

const TREES: usize = 200;
/// A forest's leaves grow so that a tree has no more than about this many, which bounds the saved model's size.
const MOST_LEAVES: usize = 4000;
/// With fewer rows, boosting adds nothing to the others.
const ROWS_FOR_BOOSTING: usize = 400;

/// What a member takes the surface to be like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum View {
    Smooth,
    Additive,
    Rough,
    Ranked,
    ExtraTrees,
    Boosted,
}

#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    pub prepared: &'a Prepared,
    pub view: View,
    pub descriptors: bool,
    /// Its weight before any error is seen, relative to the others'.
    pub prior: f64,
}

/// The smooth process comes first, and those with descriptors last.
pub(super) fn candidates<'a>(plain: &'a Prepared, described: Option<&'a Prepared>) -> Vec<Candidate<'a>> {
    use View::*;
    let mut without = vec![(Smooth, 1.0), (Additive, 1.0), (Rough, 1.0), (Ranked, 1.0), (ExtraTrees, 1.3)];
    without.extend((plain.rows() >= ROWS_FOR_BOOSTING).then_some((Boosted, 0.8)));
    let with = [(Smooth, 0.9), (ExtraTrees, 1.5)];
    let candidate = |prepared, descriptors| move |(view, prior)| Candidate { prepared, view, descriptors, prior };
    let further = described.into_iter().flat_map(|prepared| with.map(candidate(prepared, true)));
    without.into_iter().map(candidate(plain, false)).chain(further).collect()
}

impl Candidate<'_> {
    pub fn learner(self) -> Learner {
        // A process takes descriptors in place of the elements: with both, it is too like the others to add much.
        let process = |hyperprior| Learner::Gp(Gp::with(hyperprior, !self.descriptors));
        let rows = self.prepared.rows();
        let defaults = Settings::default();
        match self.view {
            View::Smooth => process(Hyperprior::SMOOTH),
            View::Additive => process(Hyperprior::ADDITIVE),
            View::Rough => process(Hyperprior::ROUGH),
            View::Ranked => process(Hyperprior::RANKED),
            View::ExtraTrees => Learner::Forest(Forest {
                trees: TREES,
                // Trying few inputs shares a step among those that mark it alike, so that none gets a cliff of its own.
                mtry: Some(self.prepared.x.cols().div_ceil(if self.descriptors { 2 } else { 3 })),
                min_leaf: Some(rows.div_ceil(MOST_LEAVES)),
                ..Forest::extra(&defaults)
            }),
            View::Boosted => Learner::Boost(Boost {
                trees: if rows < 3000 { 300 } else { 800 },
                learning_rate: 0.06,
                max_depth: if rows < 3000 { 5 } else { 6 },
                subsample: 0.7,
                colsample: 0.7,
                l2: 3.0,
                ..Boost::new(&defaults)
            }),
        }
    }
}
