//! `status`: where a campaign stands, how well each round was predicted, and whether to go on.

mod advice;
mod contest;
mod scores;

use std::collections::HashSet;

use jominy_data::dataset::{Dataset, Scatter};
use jominy_data::spec::TargetSpec;
use jominy_model::Pipeline;
use jominy_table::Sheet;
use serde::Serialize;

use crate::best::{Standings, merit};
use crate::ledger::{Change, Experiment, Round, State};
use crate::{Campaign, Error, Notice};

pub use advice::Advice;
pub use contest::{Best, Step};
pub use scores::{Point, Score};

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub study: String,
    /// Experiments with a result, in the table or the ledger. One that is in both counts once.
    pub measured: usize,
    pub pending: usize,
    pub failed: usize,
    pub skipped: usize,
    pub revision: u64,
    pub rounds: Vec<RoundStatus>,
    pub pending_ids: Vec<String>,
    /// Those that have some of their results, and not all.
    pub incomplete_ids: Vec<String>,
    pub targets: Vec<TargetStatus>,
    /// Whether any target would gain from more experiments. None where no target has a goal and a result.
    pub go_on: Option<bool>,
    pub changes: Vec<Change>,
    /// Other campaigns, to lay over this one.
    pub beside: Vec<Outcome>,
    pub notices: Vec<Notice>,
    /// Every experiment of the ledger, in the form that `record` takes back.
    #[serde(skip)]
    pub sheet: Sheet,
}

#[derive(Clone, Debug, Serialize)]
pub struct RoundStatus {
    #[serde(flatten)]
    pub round: Round,
    pub measured: usize,
    pub pending: usize,
    pub failed: usize,
    pub skipped: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct TargetStatus {
    pub target: String,
    pub name: String,
    pub unit: Option<String>,
    pub spec: TargetSpec,
    pub scatter: Option<Scatter>,
    /// The error that no model can beat, where replicates tell it.
    pub measurement_error: Option<f64>,
    pub points: Vec<Point>,
    pub scores: Vec<Score>,
    /// The best measurement so far, after each round with results. Round 0 is what no round planned.
    pub progress: Vec<Step>,
    pub best_measured: Option<Best>,
    /// Of the recipes already made, the one that today's model rates highest. Luck in one measurement sways it less.
    pub best_predicted: Option<Best>,
    pub advice: Option<Advice>,
}

/// Whether a model has anything to add: some target has a wish, and all can be fitted.
pub fn wants_model(dataset: &Dataset) -> bool {
    dataset.targets.iter().any(|target| merit(&target.spec, 0.0).is_some()) && dataset.check().is_ok()
}

/// `name` is the study's, and `model` today's.
pub fn status(name: String, campaign: Campaign, model: Option<&Pipeline>) -> Result<Outcome, Error> {
    let Campaign { dataset, history, .. } = campaign;
    if dataset.all_targets().next().is_none() && dataset.rows.rows() > 0 {
        // Without a target, every row would count as unmeasured.
        dataset.check()?;
    }
    let standings = Standings::new(campaign, model)?;
    let targets = targets(campaign, &standings, model)?;
    let done: Vec<usize> = (0..dataset.rows.rows()).filter(|&row| dataset.has_result(row)).collect();
    let done_ids: HashSet<&str> = done.iter().filter_map(|&row| Some(&*standings.experiments[row]?.id)).collect();
    let state = |each: &Experiment| if done_ids.contains(&*each.id) { State::Measured } else { each.report.state };
    let count = |round: Option<u32>, wanted: State| {
        history
            .experiments
            .iter()
            .filter(|each| state(each) == wanted && (round.is_none() || each.round == round))
            .count()
    };
    let round_status = |round: &Round| {
        let [measured, pending, failed, skipped] = [State::Measured, State::Pending, State::Failed, State::Skipped]
            .map(|state| count(Some(round.round), state));
        RoundStatus { round: round.clone(), measured, pending, failed, skipped }
    };
    Ok(Outcome {
        study: name,
        beside: Vec::new(),
        measured: done_ids.len() + done.iter().filter(|&&row| standings.experiments[row].is_none()).count(),
        pending: count(None, State::Pending),
        failed: count(None, State::Failed),
        skipped: count(None, State::Skipped),
        revision: history.revision,
        rounds: history.rounds.iter().map(round_status).collect(),
        pending_ids: history.waiting(dataset).map(|each| each.id.clone()).collect(),
        incomplete_ids: history.incomplete(dataset).map(|each| each.id.clone()).collect(),
        go_on: targets.iter().filter_map(|target| Some(target.advice?.goes_on())).max(),
        targets,
        changes: history.changes.clone(),
        notices: [dataset.notices_as(), standings.notices()].concat(),
        sheet: history.sheet(dataset),
    })
}

fn targets(campaign: Campaign, standings: &Standings, model: Option<&Pipeline>) -> Result<Vec<TargetStatus>, Error> {
    let dataset = campaign.dataset;
    let mut points = vec![Vec::new(); dataset.targets.len()];
    if let Some(ledger) = campaign.ledger {
        for round in &campaign.history.rounds {
            scores::add_points(&mut points, standings, ledger, campaign.history, round.round)?;
        }
    }
    let contest = contest::Contest::new(standings, model);
    let status = |(at, points): (usize, Vec<Point>)| {
        let target = &dataset.targets[at];
        let measurement_error = target.measurement_error();
        let scores = scores::by_round(&points);
        let progress = contest.progress(at);
        TargetStatus {
            target: target.header.clone(),
            name: target.name.clone(),
            unit: target.unit.clone(),
            spec: target.spec.clone(),
            scatter: target.scatter,
            measurement_error,
            best_measured: contest.best_measured(at),
            best_predicted: contest.best_predicted(at),
            advice: Advice::new(&target.spec, &progress, &scores, measurement_error),
            points,
            scores,
            progress,
        }
    };
    Ok(points.into_iter().enumerate().map(status).collect())
}
