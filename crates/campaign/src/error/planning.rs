//! Why experiments cannot be planned, and what to know of those that are.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum DemandError {
    NothingToOptimize,
    NoRequirement,
    BadChance { given: String },
    ModelOfOtherColumns,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum SpaceError {
    /// Neither the spec nor the table gives it any value.
    InputWithoutValues {
        name: String,
    },
    RangeOfCategory {
        name: String,
    },
    WordAmongNumbers {
        name: String,
        word: String,
    },
    NegativeAmount {
        name: String,
        value: f64,
    },
    StepTooFine {
        name: String,
    },
    ConstraintIsNoTest {
        text: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum SpaceNotice {
    /// No range was declared for these, so they keep near to the table's rows.
    KeptNearData { inputs: Vec<String> },
    /// What only a few odd rows have had, such as `Mo > 7`.
    LeftClosed { limits: Vec<String>, more: Option<usize> },
    /// Too little that is allowed and untried lies near the table's rows.
    FarFromData,
    /// An input stays between `from` and `to` times a formula of others.
    InputTied { input: String, formula: String, from: f64, to: f64 },
    /// The table has no column for some of an alloy.
    PartsFallShort { total: f64 },
    /// Too few combinations of the table's own levels are left untried.
    BetweenLevels { inputs: Vec<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum DesignError {
    DesignReplicates { asked: usize, most: usize },
    DesignLevels { asked: usize },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum DesignNotice {
    DesignRunsMoved {
        runs: usize,
    },
    /// The method comes in fixed sizes, or the space holds no more.
    DesignSmaller {
        found: usize,
        asked: usize,
    },
    DesignHoldsShared {
        inputs: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum SuggestError {
    BatchSize { asked: usize, most: usize },
    NoCandidateAllowed { rows: usize },
    NothingLeftToTry,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum SuggestNotice {
    CandidatesRuledOut {
        rows: usize,
    },
    FewerThanAsked {
        found: usize,
        asked: usize,
    },
    NoGoalSet,
    SlipsLeftOut {
        target: String,
        values: Vec<f64>,
    },
    /// The batch only explores.
    NoSkillExploring {
        targets: Vec<String>,
    },
    /// The batch leans toward exploring.
    NoSkillYet {
        targets: Vec<String>,
    },
    /// The batch follows the models all the same.
    NoSkillFollowed {
        targets: Vec<String>,
    },
    /// A backtest fitted this model in each round, in place of the default one.
    ReplayedWith {
        model: &'static str,
    },
    PlannedAround {
        pending: usize,
        failed: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum BacktestError {
    BacktestNeedsGoal,
    BacktestSizes {
        fewest_start: usize,
        most_repeats: usize,
    },
    BacktestTableTooSmall {
        found: usize,
        needed: usize,
    },
    BacktestNothingMeetsLimits,
    /// A start must have no row that is already sought.
    BacktestMostMeetLimits {
        others: usize,
        start: usize,
    },
}
