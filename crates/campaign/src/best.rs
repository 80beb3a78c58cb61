//! The best experiment so far. Every command that names one finds it here.

use std::collections::BTreeSet;

use jominy_base::Matrix;
use jominy_data::Dataset;
use jominy_data::dataset::{Held, Target};
use jominy_data::observation::{Bound, Observation};
use jominy_data::spec::{Goal, TargetSpec};
use jominy_learn::HeldOut;
use jominy_model::Pipeline;

use crate::error::SuggestNotice;
use crate::ledger::{self, Experiment, Inputs};
use crate::space::Allowed;
use crate::{Campaign, Error, Notice};

/// The dataset's rows, and which of them are in the running.
pub(crate) struct Standings<'a> {
    pub dataset: &'a Dataset,
    /// For each row, the experiment that it came from.
    pub experiments: Vec<Option<&'a Experiment>>,
    /// A planned experiment is judged by its aim: a melt that came out just past a limit is still in the running.
    recipes: Matrix,
    /// The rows within today's ranges and constraints.
    pub allowed: Vec<usize>,
    /// For each target, the rows whose result the model left out as a slip of the decimal point.
    slips: Vec<Vec<usize>>,
}

/// Higher is better. None where nothing is wanted of the target.
pub(crate) fn merit(spec: &TargetSpec, value: f64) -> Option<f64> {
    let (low, high) = spec.limits();
    let margin = Some((value - low).min(high - value)).filter(|margin| margin.is_finite());
    spec.sense().map(|sense| sense.merit(value)).or(margin)
}

/// What meets its limits comes first. A bound is worth its limit, and wins a tie, only if it points the wanted way.
fn rank(spec: &TargetSpec, seen: Observation) -> Option<(bool, bool, f64, bool)> {
    let merit = merit(spec, seen.number()).filter(|merit| !merit.is_nan())?;
    Some((spec.is_met_by(seen), is_telling(spec, seen), merit, seen.bound().is_some()))
}

/// Whether the truth is at least as good as the number: `<130` is no 130 to someone who wants more.
pub(crate) fn is_telling(spec: &TargetSpec, seen: Observation) -> bool {
    match (seen.bound(), spec.goal) {
        (None, _) | (Some(Bound::Above), Some(Goal::Maximize)) | (Some(Bound::Below), Some(Goal::Minimize)) => true,
        _ => spec.sense().is_none() && spec.is_met_by(seen),
    }
}

/// A slip counts only while its row still holds the value that the model saw.
fn slips(target: &Target, pipeline: &Pipeline) -> Vec<usize> {
    let Some(model) = pipeline.targets.iter().find(|model| model.header == target.header) else { return Vec::new() };
    let rows = target.measured_rows();
    let row_of =
        |slip: &HeldOut| rows.get(slip.row).copied().filter(|&row| target.observations[row].number() == slip.measured);
    model.predictor.validation.slips.iter().filter_map(row_of).collect::<BTreeSet<_>>().into_iter().collect()
}

impl<'a> Standings<'a> {
    pub fn new(campaign: Campaign<'a>, model: Option<&Pipeline>) -> Result<Self, Error> {
        let dataset = campaign.dataset;
        let experiments = campaign.experiments();
        let aims = experiments.iter().enumerate().filter_map(|(row, each)| Some((row, &each.as_ref()?.aimed)));
        let (rows, aims): (Vec<usize>, Vec<&Inputs>) = aims.filter(|(_, aimed)| !aimed.is_empty()).unzip();
        let mut recipes = dataset.rows.clone();
        for (row, aimed) in rows.into_iter().zip(ledger::lab_rows(&dataset.schema, &aims)?.values.iter_rows()) {
            recipes.row_mut(row).copy_from_slice(&aimed[..dataset.rows.cols()]);
        }
        let declared = Allowed::new(dataset, campaign.spec)?;
        let allowed = (0..recipes.rows()).filter(|&row| declared.holds(recipes.row(row))).collect();
        let slips = |target| model.map_or_else(Vec::new, |model| slips(target, model));
        Ok(Self { dataset, experiments, recipes, allowed, slips: dataset.targets.iter().map(slips).collect() })
    }

    pub fn notices(&self) -> Vec<Notice> {
        let notice = |(target, rows): (&Target, &Vec<usize>)| {
            let values = rows.iter().map(|&row| target.observations[row].number()).collect();
            (!rows.is_empty()).then(|| SuggestNotice::SlipsLeftOut { target: target.name.clone(), values }.into())
        };
        self.dataset.targets.iter().zip(&self.slips).filter_map(notice).collect()
    }

    /// 0 for a row that no round planned.
    pub fn round_of(&self, row: usize) -> u32 {
        self.experiments[row].and_then(|experiment| experiment.round).unwrap_or(0)
    }

    pub fn is_held(&self, row: usize, conditions: &[(usize, Held)]) -> bool {
        conditions.iter().all(|&(at, held)| held.covers(self.recipes[(row, at)]))
    }

    /// The best row up to a round, among those tested under these conditions. Otherwise the mildest test would win.
    pub fn best_measured(&self, target: usize, conditions: &[(usize, Held)], round: u32) -> Option<usize> {
        let counts = |&row: &usize| self.round_of(row) <= round && self.is_held(row, conditions);
        let rows = self.allowed.iter().copied().filter(counts);
        self.winner(target, rows, |target, row| self.dataset.targets[target].observations[row])
    }

    /// Only rows that meet the other targets' limits can win.
    pub fn winner(
        &self,
        target: usize,
        rows: impl Iterator<Item = usize>,
        seen: impl Fn(usize, usize) -> Observation,
    ) -> Option<usize> {
        let targets = &self.dataset.targets;
        let meets_others = |&row: &usize| {
            (0..targets.len()).all(|at| at == target || targets[at].spec.is_met_by(seen(at, row)))
                && self.dataset.word_targets.iter().all(|target| target.allows_row(row))
        };
        let ranked = rows
            .filter(|row| !self.slips[target].contains(row))
            .filter(meets_others)
            .filter_map(|row| Some((row, rank(&targets[target].spec, seen(target, row))?)));
        ranked.reduce(|best, other| if other.1 >= best.1 { other } else { best }).map(|(row, _)| row)
    }
}
