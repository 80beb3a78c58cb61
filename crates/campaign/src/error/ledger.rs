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
    NothingToRedo,
    NothingToRelabel,
    LedgerEmptied {
        path: String,
    },
    LedgerUnitDiffers {
        column: String,
        ledger: String,
        study: String,
    },
    LedgerCompositionDiffers {
        ledger: String,
        study: String,
    },
    /// `at` is the first of them.
    EntriesUnread {
        at: Option<Place>,
        entries: Vec<Mention>,
    },
    /// Such as `1,050`, typed where no other number tells the decimal mark.
    EntriesAmbiguous {
        entries: Vec<Mention>,
    },
    /// New results in rows whose status says that there are none.
    EntriesAgainstStatus {
        entries: Vec<Mention>,
    },
    StampOfAnother {
        at: Place,
        id: String,
    },
    /// The sheet is recorded only if the user agrees.
    RecordNeedsConsent {
        replaced: Vec<Mention>,
        surprising: Vec<Mention>,
        /// Filled columns that would be lost, and the targets that the sheet no longer has.
        unread: Vec<String>,
        lacking: Vec<String>,
    },
    ResultsInTheWay {
        path: String,
    },
}

/// One cell of one experiment, as a message names it.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(into = "String")]
#[schemars(with = "String")]
pub struct Mention {
    pub id: String,
    pub column: String,
    pub text: String,
}

impl Mention {
    pub(crate) fn new(id: &str, column: &str, text: impl ToString) -> Self {
        Self { id: id.into(), column: column.into(), text: text.to_string().chars().take(60).collect() }
    }
}

impl From<Mention> for String {
    fn from(Mention { id, column, text }: Mention) -> Self {
        format!("{id} {column}: {text}")
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum LedgerNotice {
    OwnExperiments { ids: Vec<String> },
    FarFromAim { id: String, column: String, before: f64, now: f64 },
    AsMadeKept { ids: Vec<String> },
    CorrectionsKept { entries: Vec<Mention> },
    ColumnsNotRecorded { columns: Vec<String> },
    EntriesNotRecorded { entries: Vec<Mention> },
    EntriesRecomputed { entries: Vec<Mention> },
    EntriesReadAs { entries: Vec<Mention> },
    ResultsSurprising { entries: Vec<Mention> },
    RoundsRestored { rounds: Vec<u32> },
}
