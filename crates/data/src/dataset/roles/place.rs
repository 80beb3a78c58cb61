//! What a column's neighbours say. A table mostly runs from inputs through conditions to results.
//!
//! The columns are a chain in which each change of part has a cost. What the other columns make of one is the score of
//! the best reading of the whole table with that column in each role, its own evidence apart (max-marginals, by the
//! Viterbi recursion from both ends). So a run of columns can outweigh one misleading name within it.

use std::array::from_fn;

use super::evidence::Evidence;
use super::{Reason, Use};

/// The parts of a table: results before any setting, inputs, conditions, a first result, and further results.
const PARTS: [Use; 5] = [Use::Property, Use::Input, Use::Condition, Use::Property, Use::Property];
type Scores = [f64; PARTS.len()];

const NEVER: f64 = f64::INFINITY;
/// The cost of going from each part to each, on the scale of the weights.
const STEP: [Scores; PARTS.len()] = [
    [1.0, 0.0, 1.5, NEVER, NEVER],
    [NEVER, 0.0, 1.5, 1.5, NEVER],
    [NEVER, 3.5, 0.0, 1.5, NEVER],
    [NEVER, 2.5, 4.0, NEVER, 0.0],
    [NEVER, 4.0, 5.5, NEVER, 0.0],
];
const START: Scores = [1.5, 0.0, 1.5, NEVER, NEVER];
/// Something must have been set.
const END: Scores = [6.0, 0.0, 0.0, 0.0, 0.0];

/// Only a lead beyond this tells the neighbours whether they were set or measured.
const WEAK: f64 = 1.5;

/// What a column's own evidence holds against each part.
#[derive(Clone, Copy)]
pub(super) struct Link(Scores);

impl Link {
    /// `reluctance` is added against a condition. With none, the column has no view on input or condition.
    pub fn new(evidence: &Evidence, reluctance: Option<f64>) -> Self {
        // Values that recur or vary are alike from column to column, and must not add up.
        let total = |role: Use| evidence.total_without(role, &[Reason::Levels, Reason::Varied]);
        let [input, condition, result] = [Use::Input, Use::Condition, Use::Property].map(total);
        let as_set = input.max(condition);
        let mut lead_as_set = as_set - result;
        // A name that the values contradict is no landmark, either way: a current may be logged among the settings.
        if as_set - evidence.total_without(Use::Property, &[Reason::Varied, Reason::ManyDigits]) > WEAK {
            lead_as_set = (as_set - evidence.total(Use::Property)).max(0.0);
        }
        let lead_as_input = reluctance.map_or((input - condition).min(0.0), |against| input - condition + against);
        let against = |role: Use| match role {
            Use::Input => (-lead_as_set - WEAK).max(0.0) + (-lead_as_input).max(0.0),
            Use::Condition => (-lead_as_set - WEAK).max(0.0) + lead_as_input.max(0.0),
            _ => (lead_as_set - WEAK).max(0.0),
        };
        Self(PARTS.map(against))
    }
}

/// How much the other columns favour one role over another for a column.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// A result over a setting of either kind.
    pub result: f64,
    /// A condition over an input.
    pub condition: f64,
}

impl Place {
    /// Where the inputs end, which is where a test's conditions are written.
    pub fn ends_the_inputs(self) -> bool {
        self.condition >= -STEP[1][2]
    }
}

/// The place of each column. One without a link says nothing of its neighbours.
pub(super) fn places(links: &[Option<Link>]) -> Vec<Place> {
    let before = sweep(links.iter(), START, |from, to| STEP[from][to]);
    let after = sweep(links.iter().rev(), END, |to, from| STEP[from][to]);
    let place = |(before, after): (&Scores, &Scores)| {
        let cost = |role: Use| least(|part| if PARTS[part] == role { before[part] + after[part] } else { NEVER });
        let as_setting = cost(Use::Input).min(cost(Use::Condition));
        Place { result: as_setting - cost(Use::Property), condition: cost(Use::Input) - cost(Use::Condition) }
    };
    before.iter().zip(after.iter().rev()).map(place).collect()
}

/// For each column, the least cost of reaching each part of it from one end.
fn sweep<'a>(
    links: impl Iterator<Item = &'a Option<Link>>,
    mut costs: Scores,
    step: impl Fn(usize, usize) -> f64,
) -> Vec<Scores> {
    let reach = |link: &Option<Link>| {
        let reached = costs;
        if let Some(Link(own)) = link {
            costs = from_fn(|next| least(|part| reached[part] + own[part] + step(part, next)));
        }
        reached
    };
    links.map(reach).collect()
}

fn least(cost: impl Fn(usize) -> f64) -> f64 {
    (0..PARTS.len()).map(cost).fold(NEVER, f64::min)
}
