//! `backtest`: replays campaigns on a finished table, to show how soon each strategy would have found its best rows.

mod replay;

use jominy_base::Progress;
use jominy_base::statistics::{deviation, mean, root_mean_square};
use jominy_data::dataset::FEWEST_ROWS;
use jominy_data::spec::ModelSpec;
use jominy_data::{Dataset, Spec};
use jominy_plan::Strategy;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use replay::{Finished, Step};

use crate::campaign::check_count;
use crate::error::BacktestError;
use crate::{Error, Notice};

const MOST_REPEATS: usize = 1_000;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// By default `auto`, `ei`, `explore` and `random`.
    pub strategies: Vec<Strategy>,
    /// How many experiments a campaign starts with, none of them among the best.
    pub start: usize,
    /// Experiments in each round.
    pub count: usize,
    /// Fewer are run where the table has too few rows.
    pub rounds: usize,
    /// Campaigns for each strategy. All strategies meet the same starts.
    pub repeats: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// Distinct experiments in the table, and how many of them count as the best.
    pub recipes: usize,
    pub best: usize,
    pub sought: Sought,
    pub start: usize,
    pub count: usize,
    pub repeats: usize,
    /// The first measured target with a goal, which `best_so_far` and `rmse` are about.
    pub target: String,
    pub measurement_error: Option<f64>,
    /// The best strategy first.
    pub results: Vec<Replayed>,
    /// The strategies that the best one leads by less than two standard errors, start for start.
    pub too_close_to_call: Vec<Strategy>,
    pub notices: Vec<Notice>,
}

/// Which rows count as the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Sought {
    /// The best 5% by the one objective, among those that meet the limits.
    Top,
    /// Likewise by several objectives, taking whole fronts.
    Fronts,
    /// All that meet the limits.
    WithinLimits,
}

#[derive(Clone, Debug, Serialize)]
pub struct Replayed {
    pub strategy: Strategy,
    /// The share of the best found, averaged over the rounds, so that finding them early counts.
    pub score: Average,
    /// Each campaign's own score.
    pub scores: Vec<f64>,
    pub rounds: Vec<Round>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Round {
    /// Made so far, the start included.
    pub experiments: usize,
    pub found: Average,
    /// The best value of `target` so far, among rows that meet the limits.
    pub best_so_far: Average,
    /// Of this round's predictions against its measurements.
    pub rmse: f64,
}

/// Over the campaigns.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Average {
    pub mean: f64,
    pub standard_error: f64,
}

impl Default for Options {
    fn default() -> Self {
        Self { strategies: vec![], start: FEWEST_ROWS, count: 4, rounds: 10, repeats: 12 }
    }
}

impl Options {
    /// Those that are replayed.
    pub fn strategies(&self) -> Vec<Strategy> {
        let usual = [Strategy::Auto, Strategy::Ei, Strategy::Explore, Strategy::Random];
        let named = if self.strategies.is_empty() { &usual } else { &self.strategies[..] };
        Strategy::ALL.into_iter().filter(|known| named.contains(known)).collect()
    }
}

/// `model` gives the one that a strategy fits in each round.
pub fn backtest(
    spec: &Spec,
    dataset: &Dataset,
    model: impl Fn(Strategy) -> ModelSpec,
    options: &Options,
    progress: &Progress,
) -> Result<Outcome, Error> {
    check_count(options.count)?;
    let fewest_start = if dataset.others.is_empty() { FEWEST_ROWS } else { 0 };
    if options.start < fewest_start || options.rounds == 0 || !(1..=MOST_REPEATS).contains(&options.repeats) {
        return Err(BacktestError::BacktestSizes { fewest_start, most_repeats: MOST_REPEATS }.into());
    }

    let finished = Finished::new(dataset, spec, options)?;
    let rounds = options.rounds.min((finished.recipes() - options.start) / options.count);
    let strategies = options.strategies();
    let stage = progress.stage("replaying", strategies.len() * options.repeats * rounds);
    let replay = |&strategy: &Strategy| {
        let learning = &Spec { model: model(strategy), ..spec.clone() };
        let campaign =
            |repeat| finished.campaign(strategy, learning, rounds, spec.seed().label("backtest").index(repeat), &stage);
        let campaigns: Vec<Vec<Step>> =
            (0..options.repeats).into_par_iter().map(campaign).collect::<Result<_, Error>>()?;
        Ok(Replayed::new(strategy, &campaigns, options))
    };
    let mut results: Vec<Replayed> = strategies.iter().map(replay).collect::<Result<_, Error>>()?;
    results.sort_by(|a, b| b.score.mean.total_cmp(&a.score.mean));
    let close = results[1..].iter().filter(|other| !results[0].clearly_beats(other));
    let target = &dataset.targets[finished.target];
    Ok(Outcome {
        recipes: finished.recipes(),
        best: finished.best.len(),
        sought: finished.sought,
        start: options.start,
        count: options.count,
        repeats: options.repeats,
        target: target.header.clone(),
        measurement_error: target.measurement_error(),
        too_close_to_call: close.map(|result| result.strategy).collect(),
        results,
        notices: dataset.notices_as(),
    })
}

impl Replayed {
    fn new(strategy: Strategy, campaigns: &[Vec<Step>], options: &Options) -> Self {
        let round = |round: usize| {
            let steps = campaigns.iter().map(move |steps| &steps[round]);
            Round {
                experiments: options.start + (round + 1) * options.count,
                found: Average::of(steps.clone().map(|step| step.found)),
                best_so_far: Average::of(steps.clone().map(|step| step.best_so_far)),
                rmse: root_mean_square(steps.flat_map(|step| step.errors.iter().copied())),
            }
        };
        let score = |steps: &Vec<Step>| steps.iter().map(|step| step.found).sum::<f64>() / steps.len() as f64;
        let scores = campaigns.iter().map(score).collect::<Vec<_>>();
        let rounds = (0..campaigns[0].len()).map(round).collect();
        Self { strategy, score: Average::of(scores.iter().copied()), scores, rounds }
    }

    fn clearly_beats(&self, other: &Self) -> bool {
        let lead = Average::of(self.scores.iter().zip(&other.scores).map(|(own, other)| own - other));
        lead.mean > 2.0 * lead.standard_error
    }
}

impl Average {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
        Self { mean: mean(&values), standard_error: deviation(&values) / (values.len() as f64 - 1.0).sqrt() }
    }
}
