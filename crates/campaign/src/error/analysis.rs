//! Why a table cannot be analysed as an experiment.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum AnalysisError {
    NothingToAnalyze { target: String, rows: usize },
    TooLargeToAnalyze { rows: usize, factors: usize },
    TooManyLevels { input: String, most: usize },
    UnknownTerm { name: String, known: Vec<String> },
    EveryTermPooled,
}
