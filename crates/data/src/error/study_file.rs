//! Why a study file, or a phrase typed in its place, cannot be read.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Line {
    pub file: String,
    pub line: Option<usize>,
}

/// `name` is the input, condition or target at fault. `at` is empty for a spec that came from no file.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum StudyFileError {
    StudyMisnamed {
        path: String,
    },
    StudyNotUtf8 {
        at: Line,
    },
    StudyTooLarge {
        at: Line,
    },
    StudyTooNew {
        at: Line,
        format: String,
    },
    StudySyntax {
        at: Line,
        text: String,
        cause: String,
    },
    StudyUnknownKey {
        at: Line,
        key: String,
        closest: Option<String>,
        known: Vec<String>,
    },
    StudyMisplacedKey {
        at: Line,
        key: String,
        section: String,
    },
    /// `form` picks the example in the hint.
    StudyBadValue {
        at: Line,
        key: String,
        form: String,
    },
    StudyRangeReversed {
        at: Line,
        name: String,
        low: f64,
        high: f64,
    },
    StudyNotPositive {
        at: Line,
        name: String,
        key: String,
    },
    StudyStepTooLarge {
        at: Line,
        name: String,
        step: f64,
        width: f64,
    },
    StudyKeysClash {
        at: Line,
        name: String,
        key: String,
        other: String,
    },
    StudyWithinNeedsAim {
        at: Line,
        name: String,
    },
    StudyLimitsClash {
        at: Line,
        name: String,
    },
    StudyTwoRoles {
        at: Line,
        name: String,
        sections: [String; 2],
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum NotationError {
    BadNotation { text: String, example: &'static str },
    FlagsClash { name: String, flags: [&'static str; 2] },
    TwoWordsWanted { name: String, first: String, second: String },
}
