//! The chance of a result of 1, learnt from results of 0 and 1.
//!
//!   chance = Σ weight × member's chance
//!
//! By default the members are two probit processes and two forests. Their weights are fixed: on a hundred rows of 0
//! and 1, held-out errors are too noisy to choose them. Any other learner regresses on the 0s and 1s, and its held-out
//! scores fit the curve that turns a score into a chance (Platt 1999).

use jominy_base::statistics::weighted_mean;
use jominy_base::{Matrix, Progress, Seed};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use crate::forest::Forest;
use crate::gp::{Gp, Hyperprior, Probit};
use crate::{Error, Estimate, Feature, Learner, Model, Prepared, Resampling, Sample, Settings, pick};

/// Of the rough process, the additive one, extra trees and a random forest. Chosen by the Brier score on 14 public
/// results cut into pass and fail, at 30 to 96 recipes; any near these does as well.
const WEIGHTS: [f64; 4] = [0.3, 0.3, 0.25, 0.15];
const TREES: usize = 200;
/// A forest's leaves grow so that a tree has no more than about this many.
const MOST_LEAVES: usize = 4000;
const NEWTON_STEPS: usize = 25;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chance {
    pub members: Vec<Member>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub weight: f64,
    pub model: Model,
    /// None for a forest, whose prediction is a share already.
    pub curve: Option<Curve>,
}

/// chance = Φ(offset + slope × score)
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    pub offset: f64,
    pub slope: f64,
}

impl Chance {
    /// The default model.
    pub(crate) fn blend(prepared: &Prepared, seed: Seed, progress: &Progress) -> Result<Self, Error> {
        let sample = &Sample::all(prepared.rows());
        // Descriptors are the last columns, so a model fitted without them can be handed the whole matrix.
        let own = prepared.features.iter().filter(|&&feature| feature != Feature::Descriptor).count();
        let plain = &prepared.narrowed(&Vec::from_iter(0..own));
        let process = |hyperprior: Hyperprior, prepared| {
            Gp::with(hyperprior.for_chances(), true).fit_probit(prepared, sample, seed, progress).map(Member::from)
        };
        let forest = |extra: bool, prepared: &Prepared| {
            let mtry = Some(prepared.x.cols().div_ceil(if extra { 2 } else { 3 }));
            let min_leaf = Some(prepared.rows().div_ceil(MOST_LEAVES) + usize::from(extra));
            let forest = Forest { extra, trees: TREES, mtry, min_leaf, ..Forest::random(&Settings::default()) };
            Ok(Member { weight: 1.0, model: Model::Trees(forest.fit(prepared, sample, seed, progress)?), curve: None })
        };
        let member = |(at, weight): (usize, f64)| {
            let member = match at {
                0 => process(Hyperprior::ROUGH, prepared),
                1 => process(Hyperprior::ADDITIVE, plain),
                2 => forest(true, prepared),
                _ => forest(false, plain),
            };
            Ok(Member { weight, ..member? })
        };
        Ok(Self { members: WEIGHTS.into_par_iter().enumerate().map(member).collect::<Result<_, Error>>()? })
    }

    /// `model` is what `learner` made of the 0s and 1s of these rows.
    pub(crate) fn of_scores(
        model: Model,
        learner: &Learner,
        prepared: &Prepared,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let (rows, scores): (Vec<usize>, _) = match prepared.can_be_split() {
            true => {
                let folds = Resampling::new(prepared, None, seed)?;
                (folds.tested().collect(), folds.predictions(learner, prepared, progress)?)
            }
            false => ((0..prepared.rows()).collect(), vec![0.0; prepared.rows()]),
        };
        let curve = Curve::learn(&scores, &pick(&prepared.y, &rows), &pick(&prepared.weights, &rows));
        Ok(Self { members: vec![Member { weight: 1.0, model, curve: Some(curve) }] })
    }

    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        let mut chances = vec![0.0; x.rows()];
        for member in &self.members {
            let scores = member.model.predict(x);
            chances.iter_mut().zip(scores).for_each(|(chance, score)| *chance += member.weight * member.chance(score));
        }
        chances
    }

    /// The spread is the doubt about the chance itself: the first member's own, and the members' disagreement.
    pub fn estimate(&self, x: &Matrix) -> Estimate {
        let Some((first, others)) = self.members.split_first() else { return Estimate::default() };
        let Estimate { mean: leading, spread } = first.model.estimate(x);
        let scores: Vec<Vec<f64>> =
            [leading].into_iter().chain(others.iter().map(|other| other.model.predict(x))).collect();
        let weights: Vec<f64> = self.members.iter().map(|member| member.weight).collect();
        let of_row = |row: usize| {
            let chances: Vec<f64> =
                self.members.iter().zip(&scores).map(|(member, scores)| member.chance(scores[row])).collect();
            let mean = weighted_mean(&chances, &weights);
            let discord =
                weighted_mean(&chances.iter().map(|chance| (chance - mean).powi(2)).collect::<Vec<_>>(), &weights);
            let own = (first.chance(scores[0][row] + spread[row]) - first.chance(scores[0][row] - spread[row])) / 2.0;
            (mean, (own * own + discord).sqrt())
        };
        let (mean, spread) = (0..x.rows()).map(of_row).unzip();
        Estimate { mean, spread }
    }
}

impl Member {
    fn chance(&self, score: f64) -> f64 {
        self.curve.map_or(score.clamp(0.0, 1.0), |curve| Normal::standard().cdf(curve.offset + curve.slope * score))
    }
}

impl From<Probit> for Member {
    fn from(Probit { process, offset, slope }: Probit) -> Self {
        Self { weight: 1.0, model: Model::Process(Box::new(process)), curve: Some(Curve { offset, slope }) }
    }
}

impl Curve {
    /// By Fisher scoring. Each result is first drawn toward a half as by Laplace's rule, so that rows which a score parts
    /// cleanly still give a finite slope.
    fn learn(scores: &[f64], results: &[f64], weights: &[f64]) -> Self {
        let normal = Normal::standard();
        let total: f64 = weights.iter().sum();
        let ones = total * weighted_mean(results, weights);
        let softened =
            |result: f64| if result > 0.5 { (ones + 1.0) / (ones + 2.0) } else { 1.0 / (total - ones + 2.0) };
        let mut curve = Self { offset: 0.0, slope: 0.0 };
        for _ in 0..NEWTON_STEPS {
            let mut gradient = [0.0; 2];
            let mut information = [1e-6, 0.0, 1e-6];
            for ((&score, &result), weight) in scores.iter().zip(results).zip(weights) {
                let z = (curve.offset + curve.slope * score).clamp(-5.0, 5.0);
                let chance = normal.cdf(z);
                let factor = weight * normal.pdf(z) / (chance * (1.0 - chance));
                for power in 0..3 {
                    information[power] += factor * normal.pdf(z) * score.powi(power as i32);
                }
                gradient[0] += factor * (softened(result) - chance);
                gradient[1] += factor * (softened(result) - chance) * score;
            }
            let determinant = information[0] * information[2] - information[1].powi(2);
            curve.offset += (information[2] * gradient[0] - information[1] * gradient[1]) / determinant;
            curve.slope += (information[0] * gradient[1] - information[1] * gradient[0]) / determinant;
        }
        // Held-out scores that run against the results show only that the model knows nothing.
        if curve.slope > 0.0 {
            curve
        } else {
            Self { offset: normal.inverse_cdf((ones + 1.0) / (total + 2.0)), slope: 0.0 }
        }
    }
}
