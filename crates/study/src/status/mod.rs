//! `status`: where a campaign stands, how well each round was predicted, and whether to go on.

mod advice;
mod best;
mod scores;

use std::collections::{HashMap, HashSet};

use jominy_base::Progress;
use jominy_table::{Sheet, Value};
use serde::Serialize;

pub use advice::Advice;
pub use best::Best;
pub use scores::{Point, Score};

use crate::dataset::{Dataset, Scatter};
use crate::ledger::{self, Change, Experiment, History, Round, Specimen, State};
use crate::spec::{Level, ModelSpec, TargetSpec};
use crate::{Error, Notice, Pipeline, Spec, Study};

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
    pub targets: Vec<TargetStatus>,
    /// Whether any target would gain from more experiments. None where no target has a goal and a result.
    pub go_on: Option<bool>,
    pub changes: Vec<Change>,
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Step {
    pub round: u32,
    pub experiments: usize,
    pub best: Option<f64>,
}

/// The dataset, and what the ledger knows of its rows.
struct Campaign<'a> {
    dataset: &'a Dataset,
    /// For each row, the experiment that it came from.
    experiments: Vec<Option<&'a Experiment>>,
}

impl Campaign<'_> {
    fn round_of(&self, row: usize) -> u32 {
        self.experiments[row].and_then(|experiment| experiment.round).unwrap_or(0)
    }
}

pub fn status(study: &Study, progress: &Progress) -> Result<Outcome, Error> {
    status_with(study, None, progress)
}

/// `fitted` is today's model, where the caller has it already.
pub fn status_with(study: &Study, fitted: Option<&Pipeline>, progress: &Progress) -> Result<Outcome, Error> {
    let mut dataset = study.table_dataset(None)?;
    let store = study.read_ledger()?;
    let history = store.as_ref().map(ledger::Store::history).transpose()?.unwrap_or_default();
    let saved =
        |round: &Round| Ok((round.round, store.as_ref().map(|store| store.model(round.round)).transpose()?.flatten()));
    let models: Vec<(u32, Option<Vec<u8>>)> = history.rounds.iter().map(saved).collect::<Result<_, Error>>()?;
    drop(store);
    study.add_ledger(&mut dataset, &history)?;
    if dataset.targets.is_empty() && dataset.rows.rows() > 0 {
        // Without a target, every row would count as unmeasured.
        dataset.check()?;
    }

    let by_id: HashMap<&str, &Experiment> = history.experiments.iter().map(|each| (&*each.id, each)).collect();
    let experiments = dataset.ids.iter().map(|id| by_id.get(id.as_deref()?).copied()).collect();
    let campaign = Campaign { dataset: &dataset, experiments };
    let targets = targets(study, &campaign, &models, fitted, progress)?;
    let done: Vec<usize> = (0..dataset.rows.rows()).filter(|&row| dataset.has_result(row)).collect();
    let done_ids: HashSet<&str> = done.iter().filter_map(|&row| Some(&*campaign.experiments[row]?.id)).collect();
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
        study: study.name(),
        measured: done_ids.len() + done.iter().filter(|&&row| campaign.experiments[row].is_none()).count(),
        pending: count(None, State::Pending),
        failed: count(None, State::Failed),
        skipped: count(None, State::Skipped),
        revision: history.revision,
        rounds: history.rounds.iter().map(round_status).collect(),
        pending_ids: history.waiting(&dataset).map(|each| each.id.clone()).collect(),
        go_on: targets.iter().filter_map(|target| Some(target.advice?.goes_on())).max(),
        targets,
        changes: history.changes.clone(),
        notices: dataset.notices.clone(),
        sheet: sheet(&history, &dataset),
    })
}

fn targets(
    study: &Study,
    campaign: &Campaign,
    models: &[(u32, Option<Vec<u8>>)],
    fitted: Option<&Pipeline>,
    progress: &Progress,
) -> Result<Vec<TargetStatus>, Error> {
    let dataset = campaign.dataset;
    let mut points = vec![Vec::new(); dataset.targets.len()];
    for (round, model) in models.iter().filter_map(|(round, model)| Some((*round, model.as_ref()?))) {
        let name = study.ledger_path().unwrap_or_default().display().to_string();
        scores::add_points(&mut points, campaign, round, || Pipeline::from_bytes(&name, model))?;
    }
    let has_wishes = dataset.targets.iter().any(|target| best::merit(&target.spec, 0.0).is_some());
    let model = (fitted.is_none() && has_wishes && dataset.check().is_ok())
        .then(|| todays_model(dataset, &study.spec, progress));
    let contest = best::Contest::new(campaign, &study.spec, model.transpose()?.as_ref().or(fitted))?;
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

/// A look at the campaign should be quick, and rating rows that it has seen does not need the whole default blend.
fn todays_model(dataset: &Dataset, spec: &Spec, progress: &Progress) -> Result<Pipeline, Error> {
    const MOST_ROWS_FOR_GP: usize = 2_000;
    let mut spec = spec.clone();
    if spec.model == ModelSpec::default() && dataset.rows.rows() <= MOST_ROWS_FOR_GP {
        spec.model.name = Some("gp".into());
    }
    Pipeline::fit(dataset, &spec, progress)
}

/// Every experiment of the ledger, in the form that `record` takes back.
pub fn sheet(history: &History, dataset: &Dataset) -> Sheet {
    let mut rows: Vec<(&Experiment, Option<&Specimen>)> = Vec::new();
    for each in &history.experiments {
        rows.extend((0..each.report.specimens.len().max(1)).map(|count| (each, each.report.specimens.get(count))));
    }
    let inputs: Vec<_> =
        rows.iter().map(|(each, specimen)| specimen.map_or(&each.aimed, |specimen| &specimen.made)).collect();
    let mut sheet = ledger::sheet_of(&inputs);
    sheet.insert_column(0, "id", rows.iter().map(|(each, _)| each.id.clone()));
    for header in dataset.targets.iter().map(|target| &target.header) {
        let result = |(_, specimen): &(_, Option<&Specimen>)| Some(specimen.as_ref()?.result(header)?.cell());
        sheet.push_column(header, rows.iter().map(result).map(|cell: Option<Level>| ledger::value_of(cell.as_ref())));
        let predicted =
            rows.iter().map(|(each, _)| each.predicted.get(header).map_or(f64::NAN, |forecast| forecast.mean));
        sheet.push_column(format!("{header}_pred"), predicted);
    }
    let word = |state: State| match state {
        State::Failed => Value::Text("failed".into()),
        State::Skipped => Value::Text("skipped".into()),
        State::Pending | State::Measured => Value::Blank,
    };
    if dataset.schema.find("status").is_err() {
        sheet.push_column("status", rows.iter().map(|(each, _)| word(each.report.state)));
    }
    sheet
}
