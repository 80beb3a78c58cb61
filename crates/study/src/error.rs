//! Every error of the crates below, and those of a front end.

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
    Trees,
    Levels,
    Limit,
    Number,
    Shap,
    Dependence,
}
