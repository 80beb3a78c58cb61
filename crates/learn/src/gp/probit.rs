//! A Gaussian process behind results of 0 and 1: the result is 1 where the process, plus noise, is above zero.
//!
//! Expectation propagation (Rasmussen and Williams 2006, section 3.6) stands a normal pseudo-measurement in for each
//! result. Given those, the settings are learnt as for any other process, and the two steps take turns.

use jominy_base::caps::Cap;
use jominy_base::statistics::weighted_mean;
use jominy_base::{Matrix, Progress, Seed};
use statrs::distribution::{Continuous, ContinuousCDF, Normal};

use super::covariance::Covariance;
use super::factor::Whitener;
use super::likelihood::gram;
use super::pairs::Packed;
use super::prior::{NOISE, OFFSETS, Prior};
use super::process::{Cache, warp};
use super::tuning::Tuning;
use super::{Gp, Link, Observations, Process, factors};
use crate::{Error, Prepared, Sample, pick};

/// The noise's variance. It only sets the latent unit, so that the usual prior on the signal suits it.
const LATENT_NOISE: f64 = 0.08;
const TURNS: usize = 2;
const SWEEPS: usize = 5;
/// All sites move at once, so each goes only part of the way.
const DAMPING: f64 = 0.7;
const LEAST_PRECISION: f64 = 1e-4;

/// The chance of a 1 is Φ(offset + slope × the process's mean).
pub(crate) struct Probit {
    pub process: Process,
    pub offset: f64,
    pub slope: f64,
}

/// A pseudo-measurement for each row: its value in `y`, and its precision in `weights`.
struct Sites {
    seen: Observations,
    /// 1 or −1.
    signs: Vec<f64>,
    counts: Vec<f64>,
    /// The process's prior mean, from the share of ones.
    level: f64,
}

/// What all the other rows say of one.
struct Cavity {
    mean: f64,
    variance: f64,
}

impl Gp {
    pub(crate) fn fit_probit(
        &self,
        prepared: &Prepared,
        sample: &Sample,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Probit, Error> {
        let mut all = Sites::new(prepared, sample);
        let warps = self.warps(&prepared.features, &all.seen);
        let mut few = all.subset(&all.seen.at_most(Cap::ProcessTuningRecipes.most(), seed.label("tune")));
        let points = warp(&warps, &few.seen.x);
        let mut prior = Prior::new(&self.hyperprior, &factors(&prepared.features, &warps), few.seen.len());
        prior.fix(NOISE, 1.0);
        prior.fix(OFFSETS, 0.0);
        let places: Vec<usize> = (0..few.seen.len()).collect();
        let tune = |seen: &Observations| {
            let packed = Packed::new(&points);
            let tuning = Tuning {
                prior: prior.clone(),
                shape: self.hyperprior.shape,
                textbook: true,
                seen,
                packed,
                points: points.clone(),
            };
            let mut covariance = tuning.most_probable(seen, &places).covariance;
            covariance.constant += LATENT_NOISE;
            covariance
        };
        let mut covariance = tune(&few.seen);
        for _ in 1..TURNS {
            progress.check()?;
            few.settle(&covariance, &points)?;
            covariance = tune(&few.seen);
        }

        let is_whole = few.seen.len() == all.seen.len();
        all =
            if is_whole { few } else { all.subset(&all.seen.at_most(Cap::ProcessPoints.most(), seed.label("points"))) };
        let points = warp(&warps, &all.seen.x);
        all.settle(&covariance, &points)?;
        let (weights, cavities) = all.solve(&covariance, &points)?;
        // One allowance for the process's own doubt serves every row, so that a chance needs only its mean.
        let doubt = weighted_mean(&cavities.iter().map(|cavity| cavity.variance).collect::<Vec<_>>(), &all.counts);
        let slope = (LATENT_NOISE + doubt).sqrt().recip();
        let noises = all.noises();
        let process = Process {
            offsets: Default::default(),
            warps,
            covariance,
            points,
            weights,
            link: Link::IDENTITY,
            noise: LATENT_NOISE,
            noises,
            cache: Cache::default(),
        };
        Ok(Probit { process, offset: slope * all.level, slope })
    }
}

impl Sites {
    /// Replicates keep a site each, since they may differ. At first each is what a flat process would make of it.
    fn new(prepared: &Prepared, sample: &Sample) -> Self {
        let counts = sample.weights(&prepared.weights).into_iter().collect::<Vec<f64>>();
        let signs: Vec<f64> = sample.rows.iter().map(|&row| if prepared.y[row] > 0.5 { 1.0 } else { -1.0 }).collect();
        let total: f64 = counts.iter().sum();
        let ones = total * (1.0 + weighted_mean(&signs, &counts)) / 2.0;
        let level = Normal::standard().inverse_cdf((ones + 1.0) / (total + 2.0));
        let (weights, y): (_, Vec<f64>) = signs
            .iter()
            .zip(&counts)
            .map(|(&sign, &count)| site(sign, count, level, &Cavity { mean: 0.0, variance: 0.5 }))
            .unzip();
        let rows = sample.rows.iter().map(|&row| vec![row]).collect();
        Self {
            seen: Observations {
                x: prepared.x.select_rows(&sample.rows),
                doubts: vec![0.0; y.len()],
                y,
                weights,
                rows,
                floor: 0.0,
                groups: Vec::new(),
            },
            signs,
            counts,
            level,
        }
    }

    fn subset(&self, places: &[usize]) -> Self {
        Self {
            seen: self.seen.subset(places),
            signs: pick(&self.signs, places),
            counts: pick(&self.counts, places),
            level: self.level,
        }
    }

    fn noises(&self) -> Vec<f64> {
        self.seen.weights.iter().map(|precision| precision.recip()).collect()
    }

    /// The process's weights, and each row's cavity.
    fn solve(&self, covariance: &Covariance, points: &Matrix) -> Result<(Vec<f64>, Vec<Cavity>), Error> {
        let noises = self.noises();
        let whitener = Whitener::new(&gram(covariance, points, &Packed::new(points), &noises));
        let whitener = whitener.ok_or_else(super::unsolvable)?;
        let weights = whitener.solve(&self.seen.y);
        let cavity = |(at, precision): (usize, f64)| Cavity {
            mean: self.seen.y[at] - weights[at] / precision,
            variance: (precision.recip() - noises[at]).max(1e-9),
        };
        let cavities = whitener.precisions().into_iter().enumerate().map(cavity).collect();
        Ok((weights, cavities))
    }

    fn settle(&mut self, covariance: &Covariance, points: &Matrix) -> Result<(), Error> {
        for _ in 0..SWEEPS {
            for (at, cavity) in self.solve(covariance, points)?.1.iter().enumerate() {
                let (precision, value) = site(self.signs[at], self.counts[at], self.level, cavity);
                let kept = (1.0 - DAMPING) * self.seen.weights[at];
                self.seen.weights[at] = kept + DAMPING * precision;
                self.seen.y[at] = (kept * self.seen.y[at] + DAMPING * precision * value) / self.seen.weights[at];
            }
        }
        Ok(())
    }
}

/// The precision and value of the measurement that would move the cavity's two moments as the result does.
fn site(sign: f64, count: f64, level: f64, cavity: &Cavity) -> (f64, f64) {
    let normal = Normal::standard();
    let width = (LATENT_NOISE + cavity.variance).sqrt();
    let z = (sign * (level + cavity.mean) / width).clamp(-8.0, 8.0);
    let pull = normal.pdf(z) / normal.cdf(z);
    let curvature = pull * (z + pull) / (width * width);
    let precision = curvature / (1.0 - cavity.variance * curvature);
    ((count * precision).max(LEAST_PRECISION), cavity.mean + sign * width / (z + pull))
}
