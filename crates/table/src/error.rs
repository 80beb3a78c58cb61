//! Why a file could not be read or written, and the liberties taken with its layout.

use std::io;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where in the user's files something is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Place {
    pub file: String,
    pub sheet: Option<String>,
    /// An address such as `D17`.
    pub cell: Option<String>,
}

impl Place {
    pub fn file(file: impl Into<String>) -> Self {
        Self { file: file.into(), sheet: None, cell: None }
    }

    /// The cell of this sheet in a column counted from 0 and a row counted from 1.
    pub fn at(&self, column: u32, row: u32) -> Self {
        Self { cell: Some(format!("{}{row}", letter(column))), ..self.clone() }
    }
}

/// A spreadsheet's name for a column counted from 0: `A`, `Z`, `AA`.
pub fn letter(column: u32) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", letter(column / 26 - 1)) }
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Error {
    NoSuchFile { path: String },
    CannotRead { path: String, cause: String },
    CannotWrite { path: String, cause: String },
    FileExists { path: String },
    FileInUse { path: String },
    FolderInTheWay { path: String },
    FileInTheWay { path: String },
    OutputIsInput { path: String },
    WrittenTwice { path: String },
    UnknownSheetFormat { path: String },
    TooLargeForExcel { rows: usize },
    EmptyFile { at: Place },
    NoRows { at: Place },
    NotATable { at: Place },
    MarkupFile { at: Place, format: String },
    FormulaNotSaved { at: Place, count: usize },
    SheetUnitDiffers { at: Place, column: String, found: String, expected: String },
    DamagedFile { at: Place, cause: String },
    PasswordProtected { at: Place },
    FileTooLarge { at: Place, limit_mb: u64 },
    TooManyColumns { at: Place, limit: usize },
    TooManyRows { at: Place, limit: usize },
    TooManyCells { at: Place, limit: usize },
    UnknownSheet { at: Place, name: String, known: Vec<String> },
    UnknownEncoding { name: String },
    WrongEncoding { at: Place, encoding: String },

    UnclosedQuote { at: Place },
    RowTooLong { at: Place, found: usize, expected: usize },
    UnequalColumns { column: String, found: usize, expected: usize },
}

jominy_base::errors!(Error);

/// Rows are the sheet's own numbers. Lists hold the first few cases, and `count` counts them all.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Notice {
    OtherSheets { sheet: String, others: Vec<String> },
    SheetsStacked { sheets: Vec<String>, last: String, row: String },
    SheetsNotStacked { sheets: Vec<String>, model: String },
    SheetsLackColumn { column: String, sheets: Vec<String> },
    NoHeader,
    FilesNotReplaced { files: Vec<String> },
    TitleRowsSkipped { count: usize, rows: Vec<u32> },
    NoteRowsSkipped { count: usize, rows: Vec<u32> },
    SummaryRowsSkipped { count: usize, rows: Vec<u32> },
    HeaderRepeated { count: usize, rows: Vec<u32> },
    RowsBelowSkipped { count: usize, row: u32 },
    ShortRows { count: usize, rows: Vec<u32> },
    MergedCellsFilled { count: usize, cells: Vec<String> },
    SameHeader { header: String, letters: Vec<String> },
    DecimalCommas,
    PercentagesMixed { column: String, count: usize, cells: Vec<String>, read_as: f64 },
    TimesRead { column: String, text: String, read_as: f64, unit: String },
    AmbiguousNumber { at: Place, column: String, text: String, read_as: String },
}

/// How many cases a notice lists.
pub(crate) const LISTED: usize = 6;

impl Error {
    pub fn unreadable(path: &Path, error: &io::Error) -> Self {
        let path = path.display().to_string();
        match error.kind() {
            io::ErrorKind::NotFound => Self::NoSuchFile { path },
            _ => Self::CannotRead { path, cause: error.to_string() },
        }
    }
}
