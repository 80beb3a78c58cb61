//! The search for a process's most probable settings. It runs over the prior's standard scores, where the prior's own
//! cost is ½|z|² and steps are well scaled.

use jominy_base::Matrix;
use jominy_base::statistics::deviation;

use super::covariance::{Covariance, Shape};
use super::descent::minimum;
use super::likelihood;
use super::link::Link;
use super::observations::Observations;
use super::offsets::Offsets;
use super::pairs::Packed;
use super::prior::{ADDITIVE, BEND, NOISE, OFFSETS, Prior, RATE, ROUGH_RATE, ROUGHNESS, SIGNAL, SLOPE, of_input};
use crate::vector::dot;

/// A step that gains less log probability than this, or than this for each row, is the last.
const LEAST_GAIN: f64 = 0.01;
const LEAST_GAIN_A_ROW: f64 = 1.5e-4;
/// About what one row adds to the cost's curvature along a setting. These took the fewest steps on seven tables of 50
/// to 1,100 rows, a quarter fewer than none.
const SHARED_CURVATURES: [(usize, f64); 5] =
    [(SIGNAL, 0.02), (ROUGHNESS, 0.05), (NOISE, 0.15), (BEND, 0.1), (OFFSETS, 0.02)];
/// The same over all inputs together.
const INPUT_CURVATURES: [(usize, f64); 4] = [(RATE, 0.12), (ROUGH_RATE, 0.05), (ADDITIVE, 0.01), (SLOPE, 0.005)];
const OWN_NOISE_CURVATURE: f64 = 0.5;
/// Keeps the covariance matrix positive definite when the data are exact.
const LEAST_NOISE: f64 = 1e-7;
/// A random walk's covariance, `WALK` − gap, is valid for gaps up to twice this: more than any warp spans.
const WALK: f64 = 4.0;
const MOST_BEND: f64 = 8.0;

#[derive(Clone)]
pub(super) struct Tuned {
    pub covariance: Covariance,
    pub link: Link,
    pub noise: f64,
    /// The variance of a group's offset.
    pub offsets: f64,
    /// One for each observation.
    pub noises: Vec<f64>,
}

pub(super) struct Tuning<'a> {
    pub prior: Prior,
    pub shape: Shape,
    /// The textbook process has no constant term, and takes the target as it is scaled.
    pub textbook: bool,
    pub seen: &'a Observations,
    pub points: Matrix,
    pub packed: Packed,
}

impl Tuning<'_> {
    /// The settings, as they apply to `all` observations. `places` tells where among those the ones seen here are.
    pub fn most_probable(&self, all: &Observations, places: &[usize]) -> Tuned {
        let least_gain = LEAST_GAIN.max(LEAST_GAIN_A_ROW * self.seen.len() as f64);
        let settings = self.prior.settings(&minimum(&|scores| self.cost(scores), &self.curvatures(), least_gain));
        let mut tuned = self.tuned(&settings);
        let mut noises: Vec<f64> = all.weights.iter().map(|weight| tuned.noise / weight).collect();
        places.iter().zip(&tuned.noises).for_each(|(&place, &noise)| noises[place] = noise);
        tuned.link = self.link(&all.y, settings[BEND]);
        tuned.noises = noises;
        tuned
    }

    /// A guess for each score.
    fn curvatures(&self) -> Vec<f64> {
        let rows = self.seen.len() as f64;
        let inputs = self.prior.inputs;
        let mut of_settings = vec![OWN_NOISE_CURVATURE; of_input(inputs, self.seen.len())];
        SHARED_CURVATURES.iter().for_each(|&(setting, curve)| of_settings[setting] = curve * rows);
        for (setting, curve) in INPUT_CURVATURES {
            (0..inputs).for_each(|input| of_settings[of_input(input, setting)] = curve * rows / inputs as f64);
        }
        self.prior.curvatures(&of_settings)
    }

    fn link(&self, targets: &[f64], bend: f64) -> Link {
        if self.textbook { Link::IDENTITY } else { Link::learn(targets, bend.clamp(-MOST_BEND, MOST_BEND)) }
    }

    fn tuned(&self, settings: &[f64]) -> Tuned {
        let inputs = self.prior.inputs;
        let each = |setting| (0..inputs).map(|input| settings[of_input(input, setting)].exp()).collect::<Vec<_>>();
        let additive = each(ADDITIVE);
        let covariance = Covariance {
            constant: f64::from(!self.textbook) + WALK * additive.iter().sum::<f64>(),
            signal: settings[SIGNAL].exp(),
            shape: self.shape,
            rates: each(RATE),
            roughness: settings[ROUGHNESS].exp(),
            rough_rates: each(ROUGH_RATE),
            additive,
            slopes: each(SLOPE),
        };
        let variance = deviation(&self.seen.y).powi(2).max(1e-6);
        let floor = LEAST_NOISE + self.seen.floor / variance;
        let noise = |at: usize| {
            let own = (settings[NOISE] + settings[of_input(inputs, at)]).exp();
            (floor + own) / self.seen.weights[at] + self.seen.doubts[at] / variance
        };
        let noises = (0..self.seen.len()).map(noise).collect();
        Tuned {
            covariance,
            link: self.link(&self.seen.y, settings[BEND]),
            noise: floor + settings[NOISE].exp(),
            offsets: settings[OFFSETS].exp(),
            noises,
        }
    }

    /// The likelihood's cost, and its gradient by the settings.
    fn likelihood(&self, settings: &[f64]) -> Option<(f64, Vec<f64>)> {
        let Tuned { covariance, link, noises, offsets, .. } = self.tuned(settings);
        let seen = self.seen;
        let latent = link.latent(&seen.y);
        let offsets = Offsets { variance: offsets, groups: seen.groups.clone() };
        let cost = likelihood::cost(&covariance, &noises, &offsets, &self.points, &self.packed, &latent)?;
        let by = &cost.by_covariance;
        let mut gradient = vec![0.0; settings.len()];
        gradient[OFFSETS] = cost.by_offsets * offsets.variance;
        gradient[SIGNAL] = by.signal * covariance.signal;
        gradient[ROUGHNESS] = by.roughness * covariance.roughness;
        for at in 0..self.prior.inputs {
            gradient[of_input(at, RATE)] = by.rates[at] * covariance.rates[at];
            gradient[of_input(at, ROUGH_RATE)] = by.rough_rates[at] * covariance.rough_rates[at];
            gradient[of_input(at, ADDITIVE)] = (by.additive[at] + WALK * by.constant) * covariance.additive[at];
            gradient[of_input(at, SLOPE)] = by.slopes[at] * covariance.slopes[at];
        }
        for row in 0..seen.len() {
            let at = of_input(self.prior.inputs, row);
            gradient[at] = cost.by_noises[row] * (settings[NOISE] + settings[at]).exp() / seen.weights[row];
            gradient[NOISE] += gradient[at];
        }
        // The bend reaches the cost only through the targets, so a central difference costs next to nothing.
        let bent = |step: f64| {
            let link = self.link(&seen.y, settings[BEND] + step);
            let latent = link.latent(&seen.y);
            dot(&cost.by_targets, &latent) + link.log_stretch(&latent)
        };
        gradient[BEND] = (bent(1e-4) - bent(-1e-4)) / 2e-4;
        Some((cost.value + link.log_stretch(&latent), gradient)).filter(|(cost, _)| cost.is_finite())
    }

    /// With the prior's, and its gradient by the scores.
    fn cost(&self, scores: &[f64]) -> (f64, Vec<f64>) {
        let prior = 0.5 * dot(scores, scores);
        // Settings that defeat the arithmetic get a high cost that falls toward the prior's centre.
        let Some((cost, by_settings)) = self.likelihood(&self.prior.settings(scores)) else {
            return (1e6 + prior, scores.to_vec());
        };
        (cost + prior, self.prior.by_scores(&by_settings).zip(scores).map(|(slope, score)| slope + score).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gp::Hyperprior;
    use crate::{Data, Preprocessing, Sample, Scaling};

    #[test]
    fn the_gradient_matches_finite_differences() {
        // The last rows repeat the first ones' inputs, so that replicates take part.
        let x = Matrix::from_fn(43, 3, |row, col| ((row % 41 * (col + 2)) as f64).sin().max(0.5 * col as f64 - 1.0));
        let mut data = Data::new(x, (0..43).map(|row| f64::from(row).cos()).collect());
        data.readings = Some((0..43).map(|row| crate::Readings::stated(0.05 + 0.01 * f64::from(row))).collect());
        data.groups = Some((0..43).map(|row| row % 41 / 4).collect());
        let prepared = Preprocessing::learn(&data, Scaling::Standard).prepare(&data);
        let seen = Observations::new(&prepared, &Sample::all(43));
        for shape in [Shape::Rbf, Shape::Matern] {
            let every_term = Hyperprior { additive: -1.0, bend: 1.0, ..Hyperprior::ROUGH };
            let prior = Prior::new(&every_term, &[vec![0], vec![1, 2]], seen.len());
            let points = seen.x.clone();
            let tuning = &Tuning { prior, shape, textbook: false, seen: &seen, packed: Packed::new(&points), points };
            let scores: Vec<f64> = (0..tuning.curvatures().len()).map(|at| 0.7 * (5.0 * at as f64).sin()).collect();
            for (at, slope) in tuning.cost(&scores).1.into_iter().enumerate() {
                let moved = |by: f64| {
                    let mut scores = scores.clone();
                    scores[at] += by;
                    tuning.cost(&scores).0
                };
                let measured = (moved(1e-5) - moved(-1e-5)) / 2e-5;
                assert!((slope - measured).abs() < 1e-5, "{shape:?} {at}: {slope} against {measured}");
            }
        }
    }
}
