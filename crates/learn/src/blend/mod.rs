//! The `auto` model: Gaussian processes of different priors and trees, weighted by their held-out errors.

mod candidates;
pub mod consensus;
mod trial;
mod weights;

pub use candidates::View;
use jominy_base::statistics::root_mean_square;
use jominy_base::{Matrix, Progress, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use candidates::{Candidate, candidates};
use consensus::{LEAST_TOLERANCE, consensus, discord, vote, weighted_sum};
use trial::Trial;
use weights::{shares, weights};

use crate::{Error, Estimate, Feature, Model, Prepared, Sample};

/// A member that would count for less is not worth its time.
const LEAST_WEIGHT: f64 = 0.03;
/// A member's vote fades beyond this share of the blend's held-out RMSE.
const TOLERANCE: f64 = 0.5;

/// Predicts the [`consensus`] of its members. The first is a Gaussian process, kept for its doubt even at weight 0:
///
///   spread² = that member's spread² + Σ weight × (member − consensus)²
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blend {
    pub members: Vec<Member>,
    pub tolerance: f64,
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
        let Weighing { mut weights, rmse } = match Trial::new(prepared, sample, seed.label("trial")) {
            Some(trial) => weigh(&candidates, &trial, progress)?,
            None => Weighing {
                weights: shares(candidates.iter().map(|c| if c.descriptors { 0.0 } else { c.prior }).collect()),
                rmse: 1.0,
            },
        };
        weights.iter_mut().filter(|weight| **weight < LEAST_WEIGHT).for_each(|weight| *weight = 0.0);
        let fit = |(at, (candidate, weight)): (usize, (Candidate, f64))| {
            let model = candidate.learner().fit(candidate.prepared, sample, seed.index(at), progress)?;
            Ok(Member { view: candidate.view, descriptors: candidate.descriptors, weight, model })
        };
        let weighted = candidates.into_par_iter().zip(shares(weights)).enumerate();
        let kept = weighted.filter(|&(at, (_, weight))| at == 0 || weight > 0.0);
        let members = kept.map(fit).collect::<Result<_, Error>>()?;
        Ok(Self { members, tolerance: (TOLERANCE * rmse).max(LEAST_TOLERANCE) })
    }

    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        let voters = self.members.iter().filter(|member| member.weight > 0.0);
        let (votes, weights): (Vec<_>, Vec<_>) = voters.map(|member| (vote(&member.model, x), member.weight)).unzip();
        consensus(&votes, &weights, &vec![self.tolerance; x.rows()])
    }

    pub fn estimate(&self, x: &Matrix) -> Estimate {
        let Some((first, others)) = self.members.split_first() else { return Estimate::default() };
        let Estimate { mean: leading, spread } = first.model.estimate(x);
        let votes: Vec<_> = [leading].into_iter().chain(others.iter().map(|other| vote(&other.model, x))).collect();
        let weights: Vec<f64> = self.members.iter().map(|member| member.weight).collect();
        let mean = consensus(&votes, &weights, &vec![self.tolerance; x.rows()]);
        let spread = discord(&votes, &weights, &mean).iter().zip(spread).map(|(a, b)| (a * a + b * b).sqrt()).collect();
        Estimate { mean, spread }
    }
}

/// Candidates with descriptors count only if the held-out error is lower with them than without.
fn weigh(candidates: &[Candidate], trial: &Trial, progress: &Progress) -> Result<Weighing, Error> {
    let try_out = |candidate: &Candidate| trial.errors(&candidate.learner(), candidate.prepared, progress);
    let errors: Vec<Vec<f64>> = candidates.par_iter().map(try_out).collect::<Result<_, Error>>()?;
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
