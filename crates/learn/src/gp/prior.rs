//! What is believed of a process's settings before any data, and the search for the most probable ones.

use std::convert::Infallible;

use basin::{CostFunction, Executor, FirstOrderState, Gradient, Lbfgs};
use jominy_base::Matrix;

use super::covariance::{Covariance, Shape};
use super::likelihood;
use super::observations::Observations;
use crate::vector::dot;

const MOST_STEPS: u64 = 50;
/// Keeps the covariance matrix positive definite when the data are exact.
const LEAST_NOISE: f64 = 1e-7;

/// A positive setting whose logarithm is normal. A deviation of 0 fixes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Belief {
    pub centre: f64,
    pub sd: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Prior {
    pub shape: Shape,
    pub constant: f64,
    pub signal: Belief,
    pub noise: Belief,
    pub linear: Belief,
    /// The length scale common to all inputs, and how far each input's own may stray from it, in logs.
    pub length: Belief,
    pub length_scatter: f64,
}

impl Belief {
    pub fn fixed(value: f64) -> Self {
        Self { centre: value.ln(), sd: 0.0 }
    }

    fn at(self, score: f64) -> f64 {
        (self.centre + self.sd * score).exp()
    }
}

/// The search runs over standard scores of the beliefs, where the prior's cost is ½|z|² and steps are well scaled.
struct Search<'a> {
    prior: &'a Prior,
    points: &'a Matrix,
    seen: &'a Observations,
}

impl Prior {
    /// The covariance and the noise variance.
    pub fn most_probable(&self, points: &Matrix, seen: &Observations) -> (Covariance, f64) {
        let (search, start) = (|| Search { prior: self, points, seen }, vec![0.0; 4 + points.cols()]);
        let solver = Lbfgs::new().with_absolute_gradient_infinity_tolerance(0.02);
        let found = Executor::new(search(), solver, FirstOrderState::new(start.clone())).max_iter(MOST_STEPS).run();
        search().settings(found.as_ref().map_or(&start, |found| found.param()))
    }
}

impl Search<'_> {
    fn settings(&self, scores: &[f64]) -> (Covariance, f64) {
        let (prior, inputs) = (self.prior, self.points.cols());
        let length = prior.length.at(scores[3]);
        let covariance = Covariance {
            constant: prior.constant,
            signal: prior.signal.at(scores[0]),
            shape: prior.shape,
            rates: scores[4..].iter().map(|score| (-prior.length_scatter * score).exp() / length).collect(),
            slopes: vec![prior.linear.at(scores[2]) / inputs as f64; inputs],
        };
        (covariance, LEAST_NOISE + self.seen.floor + prior.noise.at(scores[1]))
    }
}

impl CostFunction for Search<'_> {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = Infallible;

    fn cost(&self, scores: &Vec<f64>) -> Result<f64, Infallible> {
        Ok(self.cost_and_gradient(scores)?.0)
    }
}

impl Gradient for Search<'_> {
    type Gradient = Vec<f64>;

    fn gradient(&self, scores: &Vec<f64>) -> Result<Vec<f64>, Infallible> {
        Ok(self.cost_and_gradient(scores)?.1)
    }

    fn cost_and_gradient(&self, scores: &Vec<f64>) -> Result<(f64, Vec<f64>), Infallible> {
        let (prior, (covariance, noise)) = (self.prior, self.settings(scores));
        let Some((cost, by)) = likelihood::cost(&covariance, noise, self.points, self.seen) else {
            return Ok((1e10, scores.clone()));
        };
        let mut gradient = vec![
            prior.signal.sd * by.signal,
            prior.noise.sd * by.noise * prior.noise.at(scores[1]) / noise,
            prior.linear.sd * by.slopes.iter().sum::<f64>(),
            -prior.length.sd * by.rates.iter().sum::<f64>(),
        ];
        gradient.extend(by.rates.iter().map(|by| -prior.length_scatter * by));
        gradient.iter_mut().zip(scores).for_each(|(slope, score)| *slope += score);
        Ok((cost + 0.5 * dot(scores, scores), gradient))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gp::Gp;
    use crate::{Data, Preprocessing, Sample, Scaling, Settings};

    #[test]
    fn the_gradient_matches_finite_differences() {
        // The last rows repeat the first ones' inputs, so that replicates take part.
        let x = Matrix::from_fn(21, 3, |row, col| ((row % 19 * (col + 2)) as f64).sin());
        let mut data = Data::new(x, (0..21).map(|row| f64::from(row).cos()).collect());
        data.errors = Some((0..21).map(|row| 0.05 + 0.01 * f64::from(row)).collect());
        let prepared = Preprocessing::learn(&data, Scaling::Standard).prepare(&data);
        let seen = Observations::new(&prepared, &Sample::all(21));
        for shape in [Shape::Rbf, Shape::Matern] {
            let prior = Prior { shape, ..Gp::new(&Settings::default()).prior(3) };
            let search = Search { prior: &prior, points: &seen.x, seen: &seen };
            let scores: Vec<f64> = (0..7).map(|at| 0.7 * f64::from(at * 5).sin()).collect();
            for (at, slope) in search.gradient(&scores).unwrap().into_iter().enumerate() {
                let moved = |by: f64| {
                    let mut scores = scores.clone();
                    scores[at] += by;
                    search.cost(&scores).unwrap()
                };
                let measured = (moved(1e-5) - moved(-1e-5)) / 2e-5;
                assert!((slope - measured).abs() < 1e-5, "{shape:?} {at}: {slope} against {measured}");
            }
        }
    }
}
