//! The `auto` model: Gaussian processes of different outlooks and extra trees, weighted by their held-out errors.

mod trial;
mod weights;

use jominy_base::{Matrix, Progress, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use trial::Trial;
use weights::{shares, weights};

use crate::forest::Forest;
use crate::gp::{Gp, Outlook};
use crate::vector::add_scaled;
use crate::{Error, Estimate, Feature, Learner, Model, Prepared, Sample, Settings};

/// A member that would count for less is not worth its time.
const LEAST_WEIGHT: f64 = 0.03;

/// Predicts Σ weight × member. The first member is a Gaussian process, kept for its doubt even at a weight of 0:
///
///   spread² = that member's spread² + Σ weight × (member − blend)²
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Blend {
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub view: View,
    /// Whether it reads the descriptor columns.
    pub descriptors: bool,
    pub weight: f64,
    pub model: Model,
}

/// What a member takes the surface to be like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum View {
    Smooth,
    Additive,
    Rough,
    Ranked,
    ExtraTrees,
}

#[derive(Clone, Copy)]
struct Candidate<'a> {
    /// With or without the descriptors.
    prepared: &'a Prepared,
    view: View,
    descriptors: bool,
    /// Its weight before any error is seen, relative to the others'.
    prior: f64,
}

/// Those with descriptors come last.
fn candidates<'a>(plain: &'a Prepared, described: Option<&'a Prepared>) -> Vec<Candidate<'a>> {
    use View::*;
    let without = [(Smooth, 1.0), (Additive, 1.0), (Rough, 1.0), (Ranked, 0.6), (ExtraTrees, 0.9)];
    let with = [(Smooth, 0.5), (ExtraTrees, 0.5)];
    let candidate = |prepared, descriptors| move |(view, prior)| Candidate { prepared, view, descriptors, prior };
    let further = described.into_iter().flat_map(|prepared| with.map(candidate(prepared, true)));
    without.map(candidate(plain, false)).into_iter().chain(further).collect()
}

impl Candidate<'_> {
    fn learner(self) -> Learner {
        let process = |outlook| Learner::Gp(Gp::with(outlook));
        match self.view {
            View::Smooth => process(Outlook::SMOOTH),
            View::Additive => process(Outlook::ADDITIVE),
            View::Rough => process(Outlook::ROUGH),
            View::Ranked => process(Outlook::RANKED),
            View::ExtraTrees => {
                let mtry = Some(self.prepared.x.cols().div_ceil(2));
                let extra = Forest::extra(&Settings::default());
                Learner::Forest(Forest { trees: 200, mtry, ..extra })
            }
        }
    }
}

impl Blend {
    pub fn fit(prepared: &Prepared, sample: &Sample, seed: Seed, progress: &Progress) -> Result<Self, Error> {
        // Descriptors are the last columns, so a model fitted without them can be handed the whole matrix.
        let own = prepared.features.iter().rposition(|&feature| feature != Feature::Descriptor).map(|last| last + 1);
        let plain = own.filter(|&own| own < prepared.x.cols()).map(|own| prepared.narrowed(&Vec::from_iter(0..own)));
        let candidates = candidates(plain.as_ref().unwrap_or(prepared), plain.is_some().then_some(prepared));
        let mut weights = match Trial::new(prepared, sample, seed.label("trial")) {
            Some(trial) => weigh(&candidates, &trial, progress)?,
            None => shares(candidates.iter().map(|c| if c.descriptors { 0.0 } else { c.prior }).collect()),
        };
        weights.iter_mut().filter(|weight| **weight < LEAST_WEIGHT).for_each(|weight| *weight = 0.0);
        let fit = |(at, (candidate, weight)): (usize, (Candidate, f64))| {
            let model = candidate.learner().fit(candidate.prepared, sample, seed.index(at), progress)?;
            Ok(Member { view: candidate.view, descriptors: candidate.descriptors, weight, model })
        };
        let weighted = candidates.into_par_iter().zip(shares(weights)).enumerate();
        let kept = weighted.filter(|&(at, (_, weight))| at == 0 || weight > 0.0);
        Ok(Self { members: kept.map(fit).collect::<Result<_, Error>>()? })
    }

    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        let mut mean = vec![0.0; x.rows()];
        for member in self.members.iter().filter(|member| member.weight > 0.0) {
            add_scaled(&mut mean, member.weight, &member.model.predict(x));
        }
        mean
    }

    pub fn estimate(&self, x: &Matrix) -> Estimate {
        let Some((first, others)) = self.members.split_first() else { return Estimate::default() };
        let Estimate { mean: leading, spread } = first.model.estimate(x);
        let each: Vec<Vec<f64>> =
            [leading].into_iter().chain(others.iter().map(|other| other.model.predict(x))).collect();
        let estimate = |row: usize| {
            let parts = || self.members.iter().zip(&each).map(|(member, values)| (member.weight, values[row]));
            let mean: f64 = parts().map(|(weight, value)| weight * value).sum();
            let discord: f64 = parts().map(|(weight, value)| weight * (value - mean).powi(2)).sum();
            (mean, (spread[row].powi(2) + discord).sqrt())
        };
        let (mean, spread) = (0..x.rows()).map(estimate).unzip();
        Estimate { mean, spread }
    }
}

/// Candidates with descriptors count only if the held-out error is lower with them than without.
fn weigh(candidates: &[Candidate], trial: &Trial, progress: &Progress) -> Result<Vec<f64>, Error> {
    let try_out = |candidate: &Candidate| trial.errors(&candidate.learner(), candidate.prepared, progress);
    let errors: Vec<Vec<f64>> = candidates.par_iter().map(try_out).collect::<Result<_, Error>>()?;
    let errors: Vec<&[f64]> = errors.iter().map(Vec::as_slice).collect();
    let prior: Vec<f64> = candidates.iter().map(|candidate| candidate.prior).collect();
    let among_first = |count: usize| {
        let mut weights = weights(&errors[..count], &prior[..count], trial.independent_rows());
        weights.resize(candidates.len(), 0.0);
        let mut blended = vec![0.0; errors[0].len()];
        weights.iter().zip(&errors).for_each(|(&weight, errors)| add_scaled(&mut blended, weight, errors));
        (crate::vector::dot(&blended, &blended), weights)
    };
    let (without, with) = (among_first(candidates.partition_point(|c| !c.descriptors)), among_first(candidates.len()));
    Ok(if with.0 < without.0 { with.1 } else { without.1 })
}
