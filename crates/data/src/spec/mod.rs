//! What the user wants. Flags, the study file, Python and the web app all build this one type.
//!
//! The doc comments here become the descriptions in the study file's JSON schema.

mod model;
mod other;

use std::path::PathBuf;

use indexmap::IndexMap;
use jominy_alloy::Unit;
use jominy_base::{Scale, Seed};
use jominy_plan::{Sense, Want};
pub use model::ModelSpec;
pub use other::OtherSpec;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::Observation;
use crate::error::DataError;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    /// The table of experiments, relative to the study file. Optional until there is data.
    pub data: Option<PathBuf>,
    /// Other people's tables, such as one from the literature. They inform the model, and are never taken for ours.
    pub also: Vec<OtherSpec>,
    /// What every suggested experiment must satisfy, such as "Fe + Mn <= 0.7".
    pub constraints: Vec<String>,
    /// The combinations of steps that can be carried out, such as [["hardening", "tempering"], []]. By default, the table's.
    pub routes: Vec<Vec<String>>,
    /// Fixes every random draw, so that results repeat.
    pub seed: u64,
    pub table: TableSpec,
    pub composition: CompositionSpec,
    /// Columns that are inputs whatever their name suggests, and the values open to each.
    pub inputs: IndexMap<String, InputSpec>,
    /// Optional steps, each with the values that its inputs have where it is left out, such as { TT = 30, Tt = 0 }.
    pub steps: IndexMap<String, IndexMap<String, f64>>,
    /// Kinds of alloy that proposals keep to, each with its test, such as "Cr >= 11 and Fe > 50". By default, the table's.
    pub families: IndexMap<String, String>,
    /// Inputs that affect the result but are not ours to choose, and the value that the answer must hold at.
    pub conditions: IndexMap<String, ConditionSpec>,
    /// Columns computed from others, such as "Mg / Si".
    pub derived: IndexMap<String, String>,
    /// Columns that vary in equal ratios, or in equal steps, whatever their values suggest.
    pub scales: IndexMap<String, ScaleName>,
    /// The price of a unit of weight of each element or ingredient, or of a unit of any other input. They give `cost`.
    pub prices: IndexMap<String, f64>,
    /// The properties to model, and what is wanted of each.
    pub targets: IndexMap<String, TargetSpec>,
    pub model: ModelSpec,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ScaleName {
    Linear,
    Log,
}

/// How to read the table, and which of its rows and columns count.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TableSpec {
    /// The sheet's name. By default, the first that holds a table.
    pub sheet: Option<String>,
    /// Whether all sheets with that sheet's layout are read as one table, with their names in a column `sheet`.
    pub stack_sheets: bool,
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
    /// Rows to leave out.
    pub exclude: Vec<Exclusion>,
    /// The inputs are these columns and no others. Conditions then count only where they are stated.
    pub only_input: Vec<String>,
    /// Columns that belong to the test. Each is held at its commonest value, unless `conditions` gives one.
    pub condition: Vec<String>,
    /// Columns that are measured results, and so no inputs, without being targets.
    pub result: Vec<String>,
    /// Columns to leave out.
    pub ignore: Vec<String>,
    /// The column of heats or sources, which validation never splits.
    pub group: Option<String>,
    /// What a word in a number column stands for, such as Transpassive = ">1200".
    pub words: IndexMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Exclusion {
    /// Whatever stands in the sheet's row of this number.
    Row(u32),
    Sample(Identity),
}

/// What tells a row from the others, wherever sorting or insertion moves it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    /// Where it stood. This only chooses among rows that are alike.
    pub row: u32,
    /// Its id or, without one, its settings and results, by header.
    pub cells: IndexMap<String, Level>,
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
    #[serde(deserialize_with = "unit")]
    #[schemars(with = "Option<String>")]
    pub unit: Option<Unit>,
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
    /// Stretches of the range that are not allowed, each between two values that are.
    pub gaps: Option<Vec<[f64; 2]>>,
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
    /// The answer must hold at each of these levels.
    Each(Vec<Level>),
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
    /// Makes it a result of words, such as ["cracked", "sound"]. A table's own words need not be listed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<String>,
    /// The words that are within specification.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub is: Vec<String>,
    /// The words that are not.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub is_not: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    #[serde(alias = "maximise")]
    Maximize,
    #[serde(alias = "minimise")]
    Minimize,
}

impl Spec {
    pub fn seed(&self) -> Seed {
        Seed::new(self.seed)
    }
}

impl TargetSpec {
    /// None where there is nothing to maximise, minimise or aim at.
    pub fn sense(&self) -> Option<Sense> {
        let of_goal = |goal| if goal == Goal::Maximize { Sense::Maximize } else { Sense::Minimize };
        self.goal.map(of_goal).or(self.aim.map(Sense::Aim))
    }

    /// Its objective and then its limits, as far as it has them.
    pub fn wants(&self) -> Vec<Want> {
        let (low, high) = self.limits();
        let limits = self.has_limits().then_some(Want::Within(low, high));
        self.sense().map(Want::Best).into_iter().chain(limits).collect()
    }

    /// The lowest and highest value within specification; infinite where there is no limit.
    pub fn limits(&self) -> (f64, f64) {
        let around = self.aim.zip(self.within).map(|(aim, within)| (aim - within, aim + within));
        let (low, high) = around.unwrap_or((f64::NEG_INFINITY, f64::INFINITY));
        (self.at_least.map_or(low, |limit| limit.max(low)), self.at_most.map_or(high, |limit| limit.min(high)))
    }

    /// The same wishes for a belief that is held on this scale.
    pub fn on(&self, scale: Scale) -> Self {
        // A limit of zero or less stays a limit, far below every value.
        let apply = |value: f64| scale.apply(if scale == Scale::Log { value.max(f64::MIN_POSITIVE) } else { value });
        let (low, high) = self.limits();
        let [at_least, at_most] = [low, high].map(|limit| limit.is_finite().then(|| apply(limit)));
        Self { aim: self.aim.map(apply), within: None, at_least, at_most, ..self.clone() }
    }

    pub fn has_limits(&self) -> bool {
        self.limits() != (f64::NEG_INFINITY, f64::INFINITY)
    }

    /// A blank meets no limit, and a bound only those that it is sure to.
    pub fn is_met_by(&self, seen: Observation) -> bool {
        let (low, high) = self.limits();
        seen.is_within(low, high)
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

/// In any spelling that a header may have.
pub fn parse_unit(text: &str) -> Result<Unit, DataError> {
    Unit::parse(text).ok_or_else(|| DataError::UnknownCompositionUnit { given: text.into() })
}

fn unit<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Unit>, D::Error> {
    Option::<String>::deserialize(deserializer)?
        .as_deref()
        .map(parse_unit)
        .transpose()
        .map_err(serde::de::Error::custom)
}
