//! Why no experiments could be chosen. Each code and field is worded in the report crate's translation table.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Error {
    /// No row within the ranges meets all of these, and dropping any one of them would leave some that do.
    ConstraintsClash {
        constraints: Vec<String>,
    },
    NothingToVary,
    /// The smallest design of this kind is larger than was asked for.
    DesignNeedsMoreRuns {
        asked: usize,
        needed: usize,
    },
    NoOrthogonalArray {
        levels: Vec<usize>,
    },
    /// Counts the numbers that have three values or more.
    SurfaceFactors {
        found: usize,
        fewest: usize,
        most: usize,
    },
    CompositeLevels {
        asked: usize,
    },
    TooManyRuns {
        runs: f64,
        most: usize,
    },
    /// Every combination of the design's levels breaks a constraint.
    NoFactorialRun,
    UnknownDesign {
        name: String,
        known: Vec<String>,
    },
    UnknownStrategy {
        name: String,
        known: Vec<String>,
    },
}

jominy_base::errors!(Error);
