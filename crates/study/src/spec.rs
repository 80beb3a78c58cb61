//! What the user wants. Flags, the study file, Python and the web app all build this one type.
//!
//! The doc comments here become the descriptions in the study file's JSON schema.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    /// The table of experiments, relative to the study file. Optional until there is data.
    pub data: Option<PathBuf>,
    /// What every suggested experiment must satisfy, such as "Fe + Mn <= 0.7".
    pub constraints: Vec<String>,
    /// Fixes every random draw, so that results repeat.
    pub seed: u64,
    pub table: TableSpec,
    pub composition: CompositionSpec,
    /// Columns that are inputs whatever their name suggests, and the values open to each.
    pub inputs: IndexMap<String, InputSpec>,
    /// Inputs that affect the result but are not ours to choose, and the value that the answer must hold at.
    pub conditions: IndexMap<String, ConditionSpec>,
    /// Columns computed from others, such as "Mg / Si".
    pub derived: IndexMap<String, String>,
    /// The properties to model, and what is wanted of each.
    pub targets: IndexMap<String, TargetSpec>,
    pub model: ModelSpec,
}

/// How to read the table, and which of its rows and columns count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TableSpec {
    /// The sheet's name. By default, the first that holds a table.
    pub sheet: Option<String>,
    /// How many rows the header takes.
    pub header_rows: Option<usize>,
    /// A text file's encoding, such as "gbk".
    pub encoding: Option<String>,
    /// The decimal mark, where the table's numbers do not tell what 1,234 means.
    pub decimal: Option<DecimalMark>,
    /// Whether a blank input means "as above".
    pub fill_down: bool,
    /// Only rows that satisfy all of these are used.
    #[serde(rename = "where")]
    pub filters: Vec<String>,
    /// Sheet rows to leave out.
    pub exclude: Vec<u32>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// The column of heats or sources, which validation never splits.
    pub group: Option<String>,
    /// What a word in a number column stands for, such as Transpassive = ">1200".
    pub words: IndexMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CompositionSpec {
    /// "wt%" or "at%".
    pub unit: Option<String>,
    /// The element or column that makes up the rest.
    pub balance: Option<String>,
    /// What the parts add up to, where that is fixed. 100 by default where there is a balance.
    pub total: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InputSpec {
    /// Lowest and highest value. By default, the table's own.
    pub range: Option<[f64; 2]>,
    /// The finest change that can be made.
    pub step: Option<f64>,
    /// The only values allowed.
    pub values: Option<Vec<Level>>,
    /// Zero is allowed as well as the range.
    pub or_zero: bool,
    /// How closely the input can be held, either way.
    pub tolerance: Option<f64>,
    /// All experiments of a batch share one value, as in one furnace load.
    pub same_in_batch: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Level {
    Number(f64),
    Text(String),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum ConditionSpec {
    At(Level),
    /// The answer must hold over this whole range.
    Over([f64; 2]),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TargetSpec {
    pub goal: Option<Goal>,
    /// The value to come closest to.
    pub aim: Option<f64>,
    /// How far from `aim` is still within specification.
    pub within: Option<f64>,
    pub at_least: Option<f64>,
    pub at_most: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    #[serde(alias = "maximise")]
    Maximize,
    #[serde(alias = "minimise")]
    Minimize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSpec {
    /// auto, gp, svr, forest, extra-trees, boost, mlp, pls, pls-mlp or ridge.
    pub name: Option<String>,
    /// A value fixes a setting; "LOW..HIGH" or "a,b" searches it. With nothing set, the model is tuned.
    pub set: IndexMap<String, Level>,
    /// How many bootstrap samples to bag.
    pub bootstrap: usize,
    pub scaling: jominy_learn::Scaling,
    /// The validation scheme: "5", "10x100", "loo" or "holdout:0.2".
    pub cv: Option<String>,
    /// grid, random, pso, de or ga.
    pub optimizer: Option<String>,
    pub population: Option<usize>,
    /// The first population counts as one.
    pub iterations: Option<usize>,
    /// The folds that score settings and features inside each validation fold. By default they suit the rows.
    pub inner_cv: Option<String>,
    /// Feature selection steps, run inside every fold: constant, mi, mic, importance, correlation, forward, backward.
    pub select: Vec<String>,
    /// Whether the elements skip feature selection and are always kept.
    pub keep_composition: bool,
    /// Whether the model is given alloy descriptors. By default `auto` is, and uses them where they help.
    pub descriptors: Option<bool>,
    /// Adds each row's predicted measurement error as an input.
    pub error_input: bool,
}

impl TargetSpec {
    /// The lowest and highest value within specification; infinite where there is no limit.
    pub fn limits(&self) -> (f64, f64) {
        let around = self.aim.zip(self.within).map(|(aim, within)| (aim - within, aim + within));
        let (low, high) = around.unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
        (self.at_least.map_or(low, |limit| limit.max(low)), self.at_most.map_or(high, |limit| limit.min(high)))
    }

    pub fn has_limits(&self) -> bool {
        self.limits() != (f64::NEG_INFINITY, f64::INFINITY)
    }

    /// A blank meets no limit.
    pub fn allows(&self, value: f64) -> bool {
        let (low, high) = self.limits();
        (low..=high).contains(&value) || !self.has_limits()
    }
}

impl std::fmt::Display for Level {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}
