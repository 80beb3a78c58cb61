//! Why learning could not go on. Each code and field is worded in the report crate's translation table.

use jominy_base::Cancelled;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Error {
    Cancelled,
    /// Rows with equal inputs, or of one group, count as one.
    TooFewToValidate {
        found: usize,
        needed: usize,
    },
    /// Censored rows are not scored.
    TooFewScored {
        found: usize,
        needed: usize,
    },
    UnknownModel {
        name: String,
        known: Vec<String>,
    },
    UnknownSetting {
        name: String,
        model: String,
        known: Vec<String>,
    },
    BadSetting {
        name: String,
        value: String,
        allowed: String,
    },
    UnknownOptimizer {
        name: String,
        known: Vec<String>,
    },
    UnknownStep {
        name: String,
        known: Vec<String>,
    },
    SearchTooSmall {
        population: usize,
    },
    SearchTooLarge {
        most: usize,
    },
    NoSettingWorked,
    NoMeasurementErrors,
    TooManyFolds {
        folds: usize,
        rows: usize,
        most: usize,
    },
    BagTooLarge {
        members: usize,
        most: usize,
        limit_mb: usize,
    },
    BadScheme {
        text: String,
    },
    /// The numbers defeated a solver at these settings.
    Unsolvable {
        model: String,
    },
}

jominy_base::errors!(Error);

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}
