//! `design`: first experiments, spread over the study's space before there is a model.

use indexmap::IndexMap;
use jominy_base::{Matrix, Progress};
use jominy_plan::design::{Design, Request};
use jominy_table::{Sheet, Value};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::campaign::{Campaign, check_count, ids};
use crate::error::{DesignError, DesignNotice, SuggestError};
use crate::ledger::NewRound;
use crate::space::{self, Grain};
use crate::{Error, Notice};
pub use jominy_plan::design::{Method, Terms};

const MOST_REPLICATES: usize = 20;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The most distinct experiments. By default, as many as the method needs or four for each free input.
    pub count: Option<usize>,
    pub method: Method,
    /// How many levels each range gets in an orthogonal or factorial design.
    pub levels: Option<usize>,
    /// How many times each experiment is made; once by default.
    pub replicates: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// Never `auto`.
    pub method: Method,
    /// How many distinct experiments there are.
    pub distinct: usize,
    pub replicates: usize,
    /// Further runs at the centre of a response surface.
    pub centre_repeats: usize,
    pub terms: Option<Terms>,
    /// In the order in which to run them.
    pub experiments: Vec<Experiment>,
    /// The headers of the results to measure.
    pub targets: Vec<String>,
    pub notices: Vec<Notice>,
    /// The experiments' inputs as the user's own columns.
    #[serde(skip)]
    pub inputs: Sheet,
    /// The header and values of each free number, for a picture of the design.
    #[serde(skip)]
    pub free: Vec<(String, Vec<f64>)>,
    /// For the caller to issue; None for a bare table, which has no ledger.
    #[serde(skip)]
    pub round: Option<NewRound>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Experiment {
    pub id: String,
    pub inputs: IndexMap<String, Value>,
}

/// Reads the ledger and never writes it: the caller issues `round`.
pub fn design(campaign: Campaign, options: &Options, progress: &Progress) -> Result<Outcome, Error> {
    let replicates = options.check()?;
    let Campaign { spec, dataset, history, .. } = campaign;
    let pending = history.pending(dataset)?;
    let failed = history.failed(dataset)?;
    let existing = [&dataset.rows, &pending, &failed].into_iter().flat_map(Matrix::iter_rows);
    let existing = Matrix::from_rows(dataset.rows.cols(), existing);
    // A design exists to cover its ranges, so it does not keep near to the rows that there are.
    let is_on_levels = matches!(
        options.method,
        Method::Orthogonal | Method::Factorial | Method::CentralComposite | Method::BoxBehnken
    );
    // Levels must be evenly spaced, which rounding could spoil.
    let space = space::whole(dataset, spec, if is_on_levels { Grain::Fine } else { Grain::Round })?;
    let request = Request { method: options.method, runs: options.count, levels: options.levels, existing };
    let seed = spec.seed().label("design").index(history.next_round() as usize);
    let design = Design::new::<Error>(&space, &request, seed, progress)?;
    let distinct = design.rows.rows();
    if distinct == 0 {
        return Err(SuggestError::NothingLeftToTry.into());
    }
    let mut order: Vec<usize> = [(0..distinct).collect(), design.repeats.clone()].concat().repeat(replicates);
    order.shuffle(&mut seed.label("order").rng());
    let rows = design.rows.select_rows(&order);
    let variables = &dataset.schema.variables;

    let asked = options.count.unwrap_or(design.size);
    let shared = space.shared().iter();
    let shared: Vec<String> = shared.map(|&variable| variables[variable].name.clone()).collect();
    let own = [
        (design.moved > 0).then_some(DesignNotice::DesignRunsMoved { runs: design.moved }),
        (distinct < asked).then_some(DesignNotice::DesignSmaller { found: distinct, asked }),
        (!shared.is_empty()).then_some(DesignNotice::DesignHoldsShared { inputs: shared }),
    ];
    let round = campaign.round(design.method.name(), &rows, None);
    let inputs = dataset.schema.sheet(&rows);
    let experiment = |(row, id)| Experiment { id, inputs: inputs.named_row(row).collect() };
    let is_drawn = |&&variable: &&usize| variables[variable].levels().is_empty() && !space.shared().contains(&variable);
    let free = space.free().iter().filter(is_drawn);
    Ok(Outcome {
        method: design.method,
        distinct,
        replicates,
        centre_repeats: design.repeats.len() * replicates,
        terms: design.terms,
        experiments: ids(round.as_ref(), rows.rows()).into_iter().enumerate().map(experiment).collect(),
        targets: dataset.all_targets().map(|target| target.header.clone()).collect(),
        notices: dataset.notices_as().into_iter().chain(own.into_iter().flatten().map(Notice::from)).collect(),
        free: free
            .map(|&variable| (variables[variable].header.clone(), design.rows.column(variable).collect()))
            .collect(),
        inputs,
        round,
    })
}

impl Options {
    /// Gives the number of replicates.
    fn check(&self) -> Result<usize, Error> {
        self.count.map(check_count).transpose()?;
        match (self.replicates.unwrap_or(1), self.levels) {
            (_, Some(asked @ ..2)) => Err(DesignError::DesignLevels { asked }.into()),
            (replicates @ 1..=MOST_REPLICATES, _) => Ok(replicates),
            (asked, _) => Err(DesignError::DesignReplicates { asked, most: MOST_REPLICATES }.into()),
        }
    }
}
