//! Why a request was not carried out.

use axum::http::StatusCode;
use jominy_campaign::error::LedgerError;
use jominy_report::{Message, Words};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Fault {
    Study(Box<jominy_study::Error>),
    Web(Refusal),
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum Refusal {
    WrongToken,
    ForeignRequest,
    NothingThere { name: String },
    MalformedRequest { reason: String },
    UploadTooLarge { limit_mb: usize },
    OutsideFolder { path: String },
    EditedElsewhere,
    JobUnderWay,
    NotRunYet,
    JobCrashed,
    NotOneNumber { text: String },
    CommaInDoubt { text: String },
    AmountImpossible { name: String, value: f64, total: f64 },
    NoFormula { text: String },
    ElementsNotInData { elements: Vec<String> },
}

impl<E: Into<jominy_study::Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::Study(Box::new(error.into()))
    }
}

impl From<Refusal> for Fault {
    fn from(refusal: Refusal) -> Self {
        Self::Web(refusal)
    }
}

impl Fault {
    pub fn status(&self) -> StatusCode {
        match self {
            Self::Web(Refusal::WrongToken | Refusal::ForeignRequest | Refusal::OutsideFolder { .. }) => {
                StatusCode::FORBIDDEN
            }
            Self::Web(Refusal::NothingThere { .. }) => StatusCode::NOT_FOUND,
            Self::Web(Refusal::MalformedRequest { .. }) => StatusCode::BAD_REQUEST,
            Self::Web(Refusal::UploadTooLarge { .. }) => StatusCode::PAYLOAD_TOO_LARGE,
            Self::Web(Refusal::EditedElsewhere | Refusal::JobUnderWay | Refusal::NotRunYet) => StatusCode::CONFLICT,
            Self::Web(Refusal::JobCrashed) => StatusCode::INTERNAL_SERVER_ERROR,
            Self::Web(_) | Self::Study(_) => StatusCode::UNPROCESSABLE_ENTITY,
        }
    }

    /// The id and the header of each entry that it is about, for the page to mark.
    pub fn entries(&self) -> Vec<[&str; 2]> {
        use LedgerError::{EntriesAgainstStatus, EntriesAmbiguous, EntriesUnread, RecordNeedsConsent};
        let Self::Study(error) = self else { return Vec::new() };
        let jominy_study::Error::Campaign(jominy_campaign::Error::Ledger(error)) = &**error else { return Vec::new() };
        let (EntriesUnread { entries, .. }
        | EntriesAmbiguous { entries }
        | EntriesAgainstStatus { entries }
        | RecordNeedsConsent { surprising: entries, .. }) = error
        else {
            return Vec::new();
        };
        entries.iter().map(|entry| [&*entry.id, &*entry.column]).collect()
    }

    pub fn message(&self, words: &Words) -> Message {
        words.error(self)
    }
}
