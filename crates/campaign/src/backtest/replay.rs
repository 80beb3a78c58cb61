//! One campaign on a finished table. Each round fits a pipeline to the rows revealed so far and to nothing else.

use jominy_base::statistics::mean;
use jominy_base::{Matrix, Seed, Stage};
use jominy_data::dataset::{Groups, Target};
use jominy_data::spec::TargetSpec;
use jominy_data::{Dataset, Observation, Spec};
use jominy_learn::{Data, pick};
use jominy_model::Pipeline;
use jominy_plan::front::non_dominated;
use jominy_plan::{Brief, Rule, Strategy, choose};
use rand::seq::SliceRandom;

use super::{Options, Sought};
use crate::Error;
use crate::error::BacktestError;
use crate::suggest::adviser::Adviser;
use crate::suggest::pool::{Pool, open_rows};

const BEST_SHARE: f64 = 0.05;

/// A table's recipes: its distinct, allowed rows that have every target, with replicates averaged.
pub(super) struct Finished<'a> {
    dataset: &'a Dataset,
    spec: &'a Spec,
    options: &'a Options,
    /// The dataset's rows of each recipe. Picking a recipe reveals them all.
    members: Vec<Vec<usize>>,
    pool: Pool,
    /// Each recipe's value of `target`, and whether it meets every limit.
    values: Vec<f64>,
    meets: Vec<bool>,
    pub target: usize,
    pub best: Vec<usize>,
    pub sought: Sought,
}

/// A campaign after one round.
pub(super) struct Step {
    pub found: f64,
    pub best_so_far: f64,
    /// Of this round's predictions.
    pub errors: Vec<f64>,
}

impl<'a> Finished<'a> {
    pub fn new(dataset: &'a Dataset, spec: &'a Spec, options: &'a Options) -> Result<Self, Error> {
        let target = dataset.targets.iter().position(|target| !target.spec.wants().is_empty());
        let target = target.ok_or(BacktestError::BacktestNeedsGoal)?;
        let members = recipes(dataset, spec)?;
        let needed = options.start.saturating_add(2 * options.count);
        if members.len() < needed {
            return Err(BacktestError::BacktestTableTooSmall { found: members.len(), needed }.into());
        }
        let rows = dataset.rows.select_rows(&members.iter().map(|rows| rows[0]).collect::<Vec<_>>());
        let averaged = |target: &Target| {
            let numbers = target.numbers();
            members.iter().map(|rows| mean(&pick(&numbers, rows))).collect::<Vec<_>>()
        };
        let measured = dataset.targets.iter().map(|target| (&target.spec, averaged(target)));
        let computed = dataset
            .computed
            .iter()
            .map(|computed| (&computed.spec, rows.iter_rows().map(|row| computed.expr.eval(row)).collect()));
        let columns: Vec<(&TargetSpec, Vec<f64>)> = measured.chain(computed).collect();
        let meets =
            |recipe: usize| columns.iter().all(|(spec, values)| spec.is_met_by(Observation::exact(values[recipe])));
        let meets: Vec<bool> = (0..members.len()).map(meets).collect();
        let (sought, best) = best(&columns, &meets);
        match members.len() - best.len() {
            _ if best.is_empty() => return Err(BacktestError::BacktestNothingMeetsLimits.into()),
            others if others < options.start => {
                return Err(BacktestError::BacktestMostMeetLimits { others, start: options.start }.into());
            }
            _ => {}
        }
        let pool = Pool::new(rows, (0..members.len()).collect(), dataset, spec);
        let values = columns[target].1.clone();
        Ok(Self { dataset, spec, options, members, pool, values, meets, target, best, sought })
    }

    pub fn recipes(&self) -> usize {
        self.members.len()
    }

    /// `learning` is the spec with the model to fit.
    pub fn campaign(
        &self,
        strategy: Strategy,
        learning: &Spec,
        rounds: usize,
        seed: Seed,
        stage: &Stage,
    ) -> Result<Vec<Step>, Error> {
        let mut done: Vec<usize> =
            (0..self.recipes()).filter(|recipe| self.best.binary_search(recipe).is_err()).collect();
        done.shuffle(&mut seed.label("start").rng());
        done.truncate(self.options.start);
        let step = |round: usize| {
            let (picked, errors) = self.round(strategy, learning, &done, seed.index(round), stage)?;
            done.extend(picked);
            stage.step()?;
            let found = done.iter().filter(|recipe| self.best.binary_search(recipe).is_ok()).count();
            Ok(Step { found: found as f64 / self.best.len() as f64, best_so_far: self.best_among(&done), errors })
        };
        (0..rounds).map(step).collect()
    }

    /// The recipes picked, and the errors of their predictions.
    fn round(
        &self,
        strategy: Strategy,
        learning: &Spec,
        done: &[usize],
        seed: Seed,
        stage: &Stage,
    ) -> Result<(Vec<usize>, Vec<f64>), Error> {
        let known = revealed(
            self.dataset,
            &done.iter().flat_map(|&recipe| &self.members[recipe]).copied().collect::<Vec<_>>(),
        )?;
        let count = self.options.count;
        let none = &Matrix::zeros(0, known.rows.cols());
        let candidates = self.pool.candidates();
        // Until its results differ, a campaign has nothing to learn from and can only spread out.
        let Ok(learnt_from) = known.to_learn_from() else {
            let brief = Brief { goals: vec![], measured: &known.rows, pending: none, failed: none };
            let rule = if strategy == Strategy::Random { Rule::Random } else { Rule::Gap };
            let picks = choose(&brief, candidates, &vec![rule; count], seed, stage.inner())?;
            return Ok((picks.iter().filter_map(|pick| pick.place).collect(), vec![]));
        };
        let pipeline = &Pipeline::fit(learnt_from, learning, stage.inner())?;
        let adviser = Adviser { word_limits: &[], pipeline, spec: self.spec, strategy, pending: none, failed: none };
        let picked: Vec<usize> =
            adviser.pick(candidates, count, seed, stage.inner())?.0.iter().filter_map(|pick| pick.place).collect();
        let predicted = pipeline.targets[self.target]
            .predictor
            .fitted
            .predict(&pipeline.encode(&self.pool.rows.select_rows(&picked)));
        let errors = picked.iter().zip(predicted).map(|(&recipe, predicted)| predicted - self.values[recipe]).collect();
        Ok((picked, errors))
    }

    /// NaN where the target has no objective, or no recipe meets the limits.
    fn best_among(&self, done: &[usize]) -> f64 {
        let Some(sense) = self.dataset.targets[self.target].spec.sense() else { return f64::NAN };
        let values = done.iter().filter(|&&recipe| self.meets[recipe]).map(|&recipe| self.values[recipe]);
        sense.best(values).unwrap_or(f64::NAN)
    }
}

fn recipes(dataset: &Dataset, spec: &Spec) -> Result<Vec<Vec<usize>>, Error> {
    let mut rows = open_rows(&dataset.rows, dataset, spec)?;
    rows.retain(|&row| dataset.targets.iter().all(|target| target.observations[row].has_number()));
    let mut members: Vec<Vec<usize>> = vec![];
    for (&row, recipe) in rows.iter().zip(Data::new(dataset.rows.select_rows(&rows), vec![0.0; rows.len()]).recipes()) {
        members.resize_with(members.len().max(recipe + 1), Vec::new);
        members[recipe].push(row);
    }
    Ok(members)
}

/// The recipes that a campaign is after, in rising order.
fn best(columns: &[(&TargetSpec, Vec<f64>)], meets: &[bool]) -> (Sought, Vec<usize>) {
    let objectives: Vec<_> = columns.iter().filter_map(|(spec, values)| Some((spec.sense()?, values))).collect();
    let (mut rest, mut best): (Vec<usize>, _) = ((0..meets.len()).filter(|&recipe| meets[recipe]).collect(), vec![]);
    if objectives.is_empty() {
        return (Sought::WithinLimits, rest);
    }
    while (best.len() as f64) < BEST_SHARE * meets.len() as f64 {
        let merit = |row: usize, goal: usize| objectives[goal].0.merit(objectives[goal].1[rest[row]]);
        let front = pick(&rest, &non_dominated(&Matrix::from_fn(rest.len(), objectives.len(), merit)));
        if front.is_empty() {
            break;
        }
        rest.retain(|recipe| !front.contains(recipe));
        best.extend(front);
    }
    best.sort_unstable();
    (if objectives.len() == 1 { Sought::Top } else { Sought::Fronts }, best)
}

fn revealed(dataset: &Dataset, rows: &[usize]) -> Result<Dataset, Error> {
    let target = |target: &Target| Target {
        observations: pick(&target.observations, rows),
        ..Target::new(&target.header, target.spec.clone())
    };
    let mut known = Dataset {
        schema: dataset.schema.clone(),
        rows: dataset.rows.select_rows(rows),
        origins: rows.iter().map(|&row| dataset.origins[row].clone()).collect(),
        targets: dataset.targets.iter().map(target).collect(),
        computed: dataset.computed.clone(),
        others: dataset.others.clone(),
        groups: dataset.groups.as_ref().map(|groups| Groups { ids: pick(&groups.ids, rows), ..groups.clone() }),
        // The table's rows stand at the conditions that they were measured at.
        ..Dataset::default()
    };
    known.estimate_scatter();
    known.pool_scarce_targets()?;
    Ok(known)
}
