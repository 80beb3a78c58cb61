//! The `auto` model: Gaussian processes of different priors and trees, weighted by their held-out errors.

mod candidates;
pub mod consensus;
mod trial;
mod weights;

pub use candidates::View;
use jominy_base::statistics::{range, root_mean_square};
use jominy_base::{Matrix, Progress, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use candidates::{Candidate, candidates};
use consensus::{LEAST_TOLERANCE, consensus, discord, vote, weighted_sum};
use trial::Trial;
pub(crate) use weights::shares;
use weights::weights;

use crate::{Error, Estimate, Feature, Learner, Model, Prepared, Sample};

/// A member that would count for less is not worth its time.
const LEAST_WEIGHT: f64 = 0.03;
/// A member's vote fades beyond this share of the blend's held-out RMSE.
const TOLERANCE: f64 = 0.5;
/// In natural logarithms. A consensus of 1.2, 2 and 100 times the highest result gives 1.15, 1.4 and 2.3 times.
const BRAKING_LENGTH: f64 = 0.3;

/// Predicts the [`consensus`] of its members. The first is a Gaussian process, kept for its doubt even at weight 0:
///
///   spread² = that member's spread² + Σ weight × (member − consensus)²
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blend {
    pub members: Vec<Member>,
    pub tolerance: f64,
    #[serde(default)]
    pub brake: Option<Brake>,
}

/// For a target in logarithms, where a trend that is followed past the data soars. Above `top`, the highest result:
///
///   prediction = top + length · ln(1 + (consensus − top) / length)
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Brake {
    pub top: f64,
    pub length: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub view: View,
    /// Whether it reads the descriptor columns.
    pub descriptors: bool,
    pub weight: f64,
    pub model: Model,
}

/// A weight for each candidate, and the held-out error of their weighted mean.
struct Weighing {
    weights: Vec<f64>,
    rmse: f64,
}

impl Blend {
    pub fn fit(prepared: &Prepared, sample: &Sample, seed: Seed, progress: &Progress) -> Result<Self, Error> {
        // Descriptors are the last columns, so a model fitted without them can be handed the whole matrix.
        let own = prepared.features.iter().rposition(|&feature| feature != Feature::Descriptor).map(|last| last + 1);
        let plain = own.filter(|&own| own < prepared.x.cols()).map(|own| prepared.narrowed(&Vec::from_iter(0..own)));
        let candidates = candidates(plain.as_ref().unwrap_or(prepared), plain.is_some().then_some(prepared));
        let fit = |at: usize| candidates[at].learner().fit(candidates[at].prepared, sample, seed.index(at), progress);
        // A process tells its own held-out errors, so it is fitted once and first. Trees wait until they are known to count.
        let is_process = |at: usize| matches!(candidates[at].learner(), Learner::Gp(_));
        let processes = (0..candidates.len()).into_par_iter().map(|at| is_process(at).then(|| fit(at)).transpose());
        let processes: Vec<Option<Model>> = processes.collect::<Result<_, Error>>()?;
        let Weighing { mut weights, rmse } = match Trial::new(prepared, sample, seed.label("trial")) {
            Some(trial) => weigh(&candidates, &processes, &trial, progress)?,
            None => Weighing {
                weights: shares(candidates.iter().map(|c| if c.descriptors { 0.0 } else { c.prior }).collect()),
                rmse: 1.0,
            },
        };
        weights.iter_mut().filter(|weight| **weight < LEAST_WEIGHT).for_each(|weight| *weight = 0.0);
        let member = |(at, (process, weight)): (usize, (Option<Model>, f64))| {
            let Candidate { view, descriptors, .. } = candidates[at];
            Ok(Member { view, descriptors, weight, model: process.map_or_else(|| fit(at), Ok)? })
        };
        let weighted = processes.into_par_iter().zip(shares(weights)).enumerate();
        let kept = weighted.filter(|&(at, (_, weight))| at == 0 || weight > 0.0);
        let members = kept.map(member).collect::<Result<_, Error>>()?;
        let top = range(sample.rows.iter().map(|&row| prepared.y[row])).1;
        let brake =
            prepared.target_scale.is_log().then_some(Brake { top, length: BRAKING_LENGTH / prepared.target.width });
        Ok(Self { members, tolerance: (TOLERANCE * rmse).max(LEAST_TOLERANCE), brake })
    }

    /// The error that its members were weighed by.
    pub(crate) fn inner_error(&self) -> f64 {
        self.tolerance / TOLERANCE
    }

    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        self.predict_from(x, |model| vote(model, x))
    }

    pub(crate) fn predict_variations(&self, x: &Matrix) -> Vec<f64> {
        self.predict_from(x, |model| match model {
            Model::Process(process) => process.predict_variations(x),
            _ => vote(model, x),
        })
    }

    fn predict_from(&self, x: &Matrix, vote: impl Fn(&Model) -> Vec<f64>) -> Vec<f64> {
        let voters = self.members.iter().filter(|member| member.weight > 0.0);
        let (votes, weights): (Vec<_>, Vec<_>) = voters.map(|member| (vote(&member.model), member.weight)).unzip();
        self.braked(consensus(&votes, &weights, &vec![self.tolerance; x.rows()]))
    }

    pub fn estimate(&self, x: &Matrix) -> Estimate {
        let Some((first, others)) = self.members.split_first() else { return Estimate::default() };
        let Estimate { mean: leading, spread } = first.model.estimate(x);
        let votes: Vec<_> = [leading].into_iter().chain(others.iter().map(|other| vote(&other.model, x))).collect();
        let weights: Vec<f64> = self.members.iter().map(|member| member.weight).collect();
        let mean = consensus(&votes, &weights, &vec![self.tolerance; x.rows()]);
        let spread = discord(&votes, &weights, &mean).iter().zip(spread).map(|(a, b)| (a * a + b * b).sqrt()).collect();
        Estimate { mean: self.braked(mean), spread }
    }

    fn braked(&self, mut predictions: Vec<f64>) -> Vec<f64> {
        if let Some(Brake { top, length }) = self.brake {
            let above = predictions.iter_mut().filter(|prediction| **prediction > top);
            above.for_each(|prediction| *prediction = top + length * ((*prediction - top) / length).ln_1p());
        }
        predictions
    }
}

/// Candidates with descriptors count only if the held-out error is lower with them than without.
fn weigh(
    candidates: &[Candidate],
    processes: &[Option<Model>],
    trial: &Trial,
    progress: &Progress,
) -> Result<Weighing, Error> {
    let try_out = |(candidate, process): (&Candidate, &Option<Model>)| {
        let own = process.as_ref().and_then(|model| trial.errors_of(model.process()?, candidate.prepared));
        own.map_or_else(|| trial.errors(&candidate.learner(), candidate.prepared, progress), Ok)
    };
    let errors: Vec<Vec<f64>> = candidates.par_iter().zip(processes).map(try_out).collect::<Result<_, Error>>()?;
    let prior: Vec<f64> = candidates.iter().map(|candidate| candidate.prior).collect();
    let among_first = |count: usize| {
        let mut weights = weights(&errors[..count], &prior[..count], trial.independent_rows());
        weights.resize(candidates.len(), 0.0);
        Weighing { rmse: root_mean_square(weighted_sum(&errors, &weights, errors[0].len()).into_iter()), weights }
    };
    let without = among_first(candidates.partition_point(|c| !c.descriptors));
    let with = among_first(candidates.len());
    Ok(if with.rmse < without.rmse { with } else { without })
}
