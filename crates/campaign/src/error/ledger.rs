//! What can go wrong with the ledger and with a filled sheet, and what the user should know of them.

use jominy_table::Place;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum LedgerError {
    NeedsStudyFile,
    LedgerChanged,
    LedgerBusy {
        path: String,
    },
    LedgerTooNew {
        path: String,
    },
    LedgerDamaged {
        path: String,
        cause: String,
    },
    LedgerUnavailable {
        path: String,
        cause: String,
    },
    /// `row` is the table's.
    TableDisagrees {
        id: String,
        column: String,
        row: u32,
        table: String,
        ledger: String,
    },
    FailedInLedger {
        id: String,
        row: u32,
    },
    SheetHasNoIds {
        at: Place,
    },
    SheetHasNoResults {
        at: Place,
        targets: Vec<String>,
    },
    RowHasNoId {
        at: Place,
    },
    UnknownId {
        at: Place,
        id: String,
    },
    UnknownStatus {
        at: Place,
        text: String,
    },
    NothingToUndo,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum LedgerNotice {
    OwnExperiments { ids: Vec<String> },
    FarFromAim { id: String, column: String, before: f64, now: f64 },
    AsMadeKept { ids: Vec<String> },
}
