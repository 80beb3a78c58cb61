//! Why a table cannot serve as data, and the liberties taken with its cells and columns.

use jominy_table::Place;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum DataError {
    UnknownColumn {
        name: String,
        closest: Option<String>,
        known: Vec<String>,
    },
    TableSideways {
        at: Place,
        name: String,
    },
    AmbiguousColumn {
        name: String,
        known: Vec<String>,
    },
    MissingColumns {
        at: Place,
        missing: Vec<String>,
        known: Vec<String>,
    },
    UnitChanged {
        at: Place,
        column: String,
        expected: String,
        found: String,
    },
    NeedsNumber {
        at: Place,
        column: String,
        text: String,
    },
    TwoRoles {
        column: String,
        roles: [String; 2],
    },
    NoInputs {
        at: Place,
        known: Vec<String>,
    },
    NoInputsDeclared,
    OnlyConditions {
        columns: Vec<String>,
    },
    NoTargetNamed {
        properties: Vec<String>,
    },
    NoData,
    OtherLacksTarget {
        table: String,
        targets: Vec<String>,
        known: Vec<String>,
    },
    OtherOnAnotherScale {
        table: String,
        target: String,
        needed: usize,
    },
    OtherLacksInputs {
        table: String,
    },

    /// `bare` counts the rows that were left out for having no inputs.
    TooFewMeasured {
        target: String,
        found: usize,
        needed: usize,
        bare: Option<usize>,
    },
    TooManyMeasured {
        found: usize,
        limit: usize,
    },
    NoLogScale {
        column: String,
    },
    ConstantTarget {
        target: String,
        value: f64,
    },
    TooManyWords {
        target: String,
        found: usize,
        limit: usize,
    },
    OnlyOneWord {
        target: String,
        word: String,
    },
    UnknownWord {
        target: String,
        word: String,
        closest: Option<String>,
        known: Vec<String>,
    },
    NoWordAllowed {
        target: String,
        known: Vec<String>,
    },
    NumberWishOfWords {
        target: String,
        word: String,
    },
    WordLimitOnInput {
        column: String,
    },
    OwnRowsSpanNothing,
    NeedsNumberTarget {
        targets: Vec<String>,
    },
    NoRowsLeft {
        filters: Vec<String>,
    },
    NoSuchRow {
        row: u32,
        first: u32,
        last: u32,
    },
    /// It is a category, follows from other inputs, or belongs to another step.
    BadStepInput {
        step: String,
        column: String,
    },
    UnknownRouteStep {
        name: String,
        known: Vec<String>,
    },
    FamilyIsNoTest {
        name: String,
    },
    TooManyLevelsToHold {
        column: String,
        most: usize,
    },
    PriceOfCategory {
        column: String,
    },
    FilterIsNoCondition {
        text: String,
    },
    DerivedFromNonInput {
        name: String,
        column: String,
    },
    UnknownConditionLevel {
        column: String,
        value: String,
        known: Vec<String>,
    },
    BadConditionValue {
        column: String,
        value: String,
    },
    ConditionWithoutValue {
        column: String,
    },
    UnknownCompositionUnit {
        given: String,
    },
    CompositionUnitClash {
        column: String,
        stated: String,
        given: String,
    },
    MixedCompositionUnits {
        weight: String,
        atomic: String,
    },
    BadBalance {
        name: String,
    },
    BadTotal {
        total: f64,
    },
    BadWordMeaning {
        word: String,
        meaning: String,
    },
}

/// How another table's columns were matched with the user's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Matching {
    pub table: String,
    /// Those that it lends.
    pub rows: usize,
    /// How many inputs both have.
    pub inputs: usize,
    /// `theirs → ours`, for those that are called otherwise.
    pub pairs: Vec<String>,
    /// `at% → wt%`, or the reverse.
    pub composition: Option<String>,
    /// Theirs that are in a unit which cannot be converted to ours.
    pub unconverted: Vec<String>,
    pub only_ours: Vec<String>,
    pub only_theirs: Vec<String>,
    /// Our targets of words, which borrow nothing.
    pub words: Vec<String>,
    /// How many of its rows are the user's own again.
    pub copies: Option<usize>,
}

/// The columns whose roles are in doubt, by the best guess for each.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Guesses {
    pub count: usize,
    pub inputs: Vec<String>,
    pub conditions: Vec<String>,
    pub results: Vec<String>,
    pub groups: Vec<String>,
    pub ignored: Vec<String>,
    /// What states them.
    pub flags: String,
}

/// The cells that were all read in one way. The lists hold the first few.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(inline)]
pub struct Cases {
    pub count: usize,
    pub columns: Vec<String>,
    /// How many columns there are besides those.
    pub more: Option<usize>,
    pub cells: Vec<String>,
    pub texts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum DataNotice {
    BoundsHalved(Cases),
    BoundsAtLimit(Cases),
    NotesDropped(Cases),
    RangeMiddles(Cases),
    RoomTemperature(Cases),
    WordsInInput(Cases),
    LevelsMerged(Cases),
    BlanksImputed(Cases),
    BlanksAsZero(Cases),
    BlanksLookAsAbove(Cases),
    FilledDown(Cases),
    SourcesCarriedDown(Cases),
    CodesAsMissing(Cases),
    RolesGuessed(Guesses),
    RowsRescaled(Cases),
    NoRoomForBalance(Cases),
    NotAFormula(Cases),
    FormulasConverted(Cases),
    BaseAssumed(Cases),
    TargetBounds(Cases),
    WordsInTarget(Cases),
    TargetBlanks(Cases),
    ErrorsRead(Cases),
    RowsLeftOut { count: usize, kept: usize },
    ExcludedRowGone { row: u32, cells: Vec<String> },
    ExcludedByNumber { rows: Vec<u32> },
    TargetsNotListed { count: usize, listed: usize },
    RowsWithoutInputs { count: usize, rows: Vec<u32> },
    OtherTable(Matching),
    FewOwnRows { targets: Vec<String>, found: usize, needed: usize, tables: Vec<String> },
    PropertiesLeftOut { columns: Vec<String> },
    ColumnsLeftOut { columns: Vec<String> },
    PoolColumnsUnused { columns: Vec<String> },
    Unpriced { columns: Vec<String> },
    ConditionsHeld { settings: Vec<String> },
    ConditionAssumed { column: String, value: String },
    OneGroup { column: String },
    GroupFound { column: String, groups: usize },
    RunOutColumn { target: String, column: String },
    LogInputs { columns: Vec<String> },
    DerivedFound { column: String, formula: String },
    BalanceFound { element: String },
    UnitTakenAsAtomic,
    CompositionUnitUnknown,
    CompositionBaseUnknown,
    ReadingColumns { target: String, columns: Vec<String> },
    DeviationColumn { target: String, column: String },
    ReadingRowsAveraged { column: String, rows: usize, specimens: usize },
    LedgerExists { path: String },
    LedgerRowsAdded { count: usize },
    LedgerCopyDiffers { id: String, column: String, row: u32, table: String, ledger: String, used: String },
    LedgerLacksInputs { columns: Vec<String> },
    LedgerResultsUnused { columns: Vec<String> },
    UnseenLevels { column: String, levels: Vec<String> },
    UnseenElements { elements: Vec<String> },
}

impl DataError {
    /// For a job that has no use for these targets of words.
    pub fn needs_number_target<'a>(headers: impl Iterator<Item = &'a String>) -> Self {
        Self::NeedsNumberTarget { targets: headers.cloned().collect() }
    }
}
