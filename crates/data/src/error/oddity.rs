//! What a careful reader would query in a table.

use jominy_table::Place;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Oddity {
    LikelyTypo { at: Place, row: u32, column: String, value: f64, low: f64, high: f64, probably: Option<f64> },
    TwoScales { at: Place, column: String, count: usize, value: f64, low: f64, high: f64 },
    TotalsMiss { count: usize, total: f64, rows: Vec<u32>, sums: Vec<f64> },
    ConstantColumns { columns: Vec<String> },
    TwinColumns { column: String, other: String },
    CopiedRows { count: usize, rows: Vec<u32> },
    GivesTargetAway { column: String, target: String, correlation: f64 },
}
