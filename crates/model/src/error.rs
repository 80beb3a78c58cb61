//! Why a model cannot be made or used, and what to know of one that is.

use jominy_base::gather;
use jominy_learn::Kind;
use schemars::JsonSchema;
use serde::Serialize;

gather! {
    /// Why a job stopped.
    Error over Data(jominy_data::Error) {
        Features(FeatureError),
        ModelFile(ModelFileError),
        Explain(ExplainError),
        Export(ExportError),
        Compare(CompareError),
        Tune(TuneError),
    }
}

gather! {
    /// What the user should know about a result. Notices travel with it.
    Notice over Data(jominy_data::Notice) {
        Features(FeatureNotice),
        Export(ExportNotice),
        Fit(FitNotice),
        Select(SelectNotice),
        Descriptor(DescriptorNotice),
    }
}

jominy_base::errors!(Error, FeatureError, ModelFileError, ExplainError, ExportError, CompareError, TuneError);

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum FeatureError {
    DescriptorsNeedComposition,
    EquationCannotBorrow,
    PropertyNotKept { name: String, known: Vec<String> },
    TooFewWithReadings { target: String, properties: Vec<String>, found: usize, needed: usize },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum FeatureNotice {
    UnheadedInputsBlank { columns: Vec<String> },
    DescriptorsLeftOut { elements: Vec<String>, count: usize, of: usize },
    DescriptorsFilledIn { element: String, properties: Vec<&'static str> },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ModelFileError {
    NotAModel { path: String },
    DamagedModelFile { path: String },
    NewerModel { path: String, version: u32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ExplainError {
    NoDescriptorsInModel,
    RowNotInModel { row: u32, target: String },
    NotAFreeInput { name: String, known: Vec<String> },
    BadRatio { text: String },
    MapNeedsTwoInputs,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ExportError {
    ExportFileName {
        name: String,
    },
    WorkbookFileName {
        name: String,
    },
    /// `model` is the best that has formulas. The errors are one for each target.
    ModelHasNoFormulas {
        saved: Kind,
        model: Kind,
        saved_rmse: Vec<f64>,
        rmse: Vec<f64>,
    },
    TooLargeForWorkbook,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum CompareError {
    BadVariant { text: String },
    VariantNameTaken { name: String },
    NoSuchTestRow { row: u32 },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ExportNotice {
    FloatLosesDigits { target: String, error: f64 },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum TuneError {
    /// The model learns its own settings, or has none.
    ModelNeedsNoSearch {
        model: Kind,
    },
    EverySettingFixed,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum FitNotice {
    SearchUnused { model: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum SelectNotice {
    FiltersCostAccuracy { target: String, chosen: f64, all: f64 },
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum DescriptorNotice {
    ElementLacksProperties { element: String, properties: Vec<&'static str>, descriptors: usize, rows: usize },
    RowsWithoutComposition { count: usize, rows: Vec<u32> },
}
