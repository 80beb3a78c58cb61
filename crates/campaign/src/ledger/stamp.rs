//! The `stamp` column, by which a sheet's row says which experiment it is and how much its writer knew.
//!
//! Every study has an `R1-01`, so the stamp holds a checksum of the plan behind the id. It is no random name, since
//! the same study must give the same sheet.

use super::{Experiment, Forecast};

pub const STAMP_HEADER: &str = "stamp";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp {
    plan: u32,
    /// The ledger's, when the sheet was written.
    pub revision: u64,
}

impl Stamp {
    /// Headers are left out, since they may be renamed.
    pub fn new(experiment: &Experiment, revision: u64) -> Self {
        let aimed: Vec<_> = experiment.aimed.values().collect();
        let predicted: Vec<&Forecast> = experiment.predicted.values().collect();
        let plan = serde_json::json!([experiment.id, aimed, predicted]).to_string();
        Self { plan: crc32fast::hash(plan.as_bytes()), revision }
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (plan, revision) = text.trim().strip_prefix('j')?.split_once("-r")?;
        Some(Self { plan: u32::from_str_radix(plan, 16).ok()?, revision: revision.parse().ok()? })
    }

    pub fn is_of(self, experiment: &Experiment) -> bool {
        self == Self::new(experiment, self.revision)
    }
}

/// It starts with a letter, so that no spreadsheet takes it for a number or a date.
impl std::fmt::Display for Stamp {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "j{:08x}-r{}", self.plan, self.revision)
    }
}
