//! Every error of the crates below, and those of a front end.

use jominy_data::error::Guesses;
use jominy_data::question::Doubt;
use schemars::JsonSchema;
use serde::Serialize;

jominy_base::gather! {
    /// Why a job stopped.
    Error over Campaign(jominy_campaign::Error) {
        Request(RequestError),
    }
}

jominy_base::errors!(Error, RequestError);

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum RequestError {
    /// The flag would change nothing. `needs` picks the hint.
    FlagIdle {
        flag: String,
        needs: Need,
    },
    /// Nobody could be asked. `yes` is how to take the guesses.
    RolesInDoubt {
        #[serde(flatten)]
        guesses: Box<Guesses>,
        doubts: Vec<Doubt>,
        yes: &'static str,
        /// The study file that would keep the answers.
        file: Option<String>,
    },
    PortUnavailable {
        port: u16,
        cause: String,
    },
}

/// What a flag lacks to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Need {
    OtherCommand,
    File,
    Workbook,
    TextFile,
    Table,
    Composition,
    Search,
    Steps,
    Nested,
    OneScheme,
    OtherTable,
    Trees,
    Levels,
    Limit,
    Number,
    Shap,
    Dependence,
    Design,
}
