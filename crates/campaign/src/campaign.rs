//! What planning starts from.

use std::collections::HashMap;

use jominy_base::Matrix;
use jominy_data::{Dataset, Spec};
use jominy_model::Pipeline;
use jominy_plan::design::MOST_RUNS;

use crate::error::SuggestError;
use crate::ledger::{Experiment, History, Ledger, NewRound};

/// A study at one moment: what is wanted, what has been measured, and what the ledger holds.
#[derive(Clone, Copy)]
pub struct Campaign<'a> {
    pub spec: &'a Spec,
    /// With the ledger's measurements.
    pub dataset: &'a Dataset,
    pub history: &'a History,
    /// None for a bare table.
    pub ledger: Option<&'a Ledger>,
}

impl<'a> Campaign<'a> {
    /// For each of the dataset's rows, the experiment that it came from.
    pub(crate) fn experiments(self) -> Vec<Option<&'a Experiment>> {
        let by_id: HashMap<&str, &Experiment> = self.history.experiments.iter().map(|each| (&*each.id, each)).collect();
        self.dataset.origins.iter().map(|origin| by_id.get(origin.id.as_deref()?).copied()).collect()
    }

    /// These lab rows as the next round, where there is a ledger to issue it in.
    pub(crate) fn round(self, strategy: &str, rows: &Matrix, model: Option<&Pipeline>) -> Option<NewRound> {
        self.ledger.map(|_| NewRound::new(self.history, strategy, &self.dataset.schema, rows, model))
    }
}

/// The ledger's ids, or plain numbers where there is no ledger.
pub(crate) fn ids(round: Option<&NewRound>, count: usize) -> Vec<String> {
    round.map_or_else(|| (1..=count).map(|number| number.to_string()).collect(), NewRound::ids)
}

pub(crate) fn check_count(asked: usize) -> Result<(), SuggestError> {
    if (1..=MOST_RUNS).contains(&asked) { Ok(()) } else { Err(SuggestError::BatchSize { asked, most: MOST_RUNS }) }
}
