//! Three ways to minimise a network's cost, ½ (Σ wᵢ errorᵢ² + l2 |weights|²) / Σ wᵢ. Biases go unpenalised.

use basin::{CostFunction, Executor, FirstOrderState, Gradient, Lbfgs};
use jominy_base::{Cancelled, Generator, Matrix, Progress};
use rand::seq::SliceRandom;

use super::network::{Batch, Network};
use super::{Mlp, Solver};
use crate::data::pick;
use crate::vector::{add_scaled, dot};

/// Rows passed through the network at a time, so that the layers' outputs stay in the cache.
const BLOCK: usize = 256;

pub(super) struct Examples {
    pub x: Matrix,
    pub y: Vec<f64>,
    pub weights: Vec<f64>,
}

/// The cost on some of the rows.
struct Cost<'a> {
    network: &'a Network,
    batches: Vec<Batch>,
    penalty: f64,
    progress: &'a Progress,
}

impl Mlp {
    /// Gives the parameters that training reaches from those of `network`.
    pub(super) fn train(
        &self,
        network: &Network,
        examples: &Examples,
        rng: &mut Generator,
        progress: &Progress,
    ) -> Result<Vec<f64>, Cancelled> {
        let penalty = self.l2 / examples.weights.iter().sum::<f64>();
        let cost = |rows: &[usize]| Cost { network, batches: examples.batches(rows), penalty, progress };
        let mut rows = Vec::from_iter(0..examples.y.len());
        let mut parameters = network.parameters.clone();
        if self.solver == Solver::Lbfgs {
            let solver = Lbfgs::new().with_absolute_gradient_infinity_tolerance(1e-5);
            let search = Executor::new(cost(&rows), solver, FirstOrderState::new(parameters));
            return Ok(search.max_iter(self.epochs as u64).run()?.param().clone());
        }
        let mut pace = Pace { velocity: vec![0.0; parameters.len()], variance: vec![0.0; parameters.len()], steps: 0 };
        for _ in 0..self.epochs {
            rows.shuffle(rng);
            for rows in rows.chunks(self.batch) {
                let gradient = cost(rows).cost_and_gradient(&parameters)?.1;
                if self.solver == Solver::Adam {
                    pace.adam(&mut parameters, &gradient, self.learning_rate);
                } else {
                    pace.momentum(&mut parameters, &gradient, self.learning_rate, self.momentum);
                }
            }
        }
        Ok(parameters)
    }
}

impl Examples {
    fn batches(&self, rows: &[usize]) -> Vec<Batch> {
        let total = rows.iter().map(|&row| self.weights[row]).sum::<f64>().max(f64::MIN_POSITIVE);
        let batch = |rows: &[usize]| Batch {
            x: self.x.select_rows(rows),
            y: pick(&self.y, rows),
            shares: rows.iter().map(|&row| self.weights[row] / total).collect(),
        };
        rows.chunks(BLOCK).map(batch).collect()
    }
}

/// What a stochastic solver remembers of its earlier steps.
struct Pace {
    velocity: Vec<f64>,
    variance: Vec<f64>,
    steps: i32,
}

impl Pace {
    fn momentum(&mut self, parameters: &mut [f64], gradient: &[f64], rate: f64, momentum: f64) {
        for ((parameter, velocity), slope) in parameters.iter_mut().zip(&mut self.velocity).zip(gradient) {
            *velocity = momentum * *velocity - rate * slope;
            *parameter += *velocity;
        }
    }

    /// With the constants of Kingma and Ba (2015).
    fn adam(&mut self, parameters: &mut [f64], gradient: &[f64], rate: f64) {
        self.steps = self.steps.saturating_add(1);
        let rate = rate * (1.0 - 0.999f64.powi(self.steps)).sqrt() / (1.0 - 0.9f64.powi(self.steps));
        let moments = self.velocity.iter_mut().zip(&mut self.variance);
        for ((parameter, (velocity, variance)), slope) in parameters.iter_mut().zip(moments).zip(gradient) {
            *velocity = 0.9 * *velocity + 0.1 * slope;
            *variance = 0.999 * *variance + 0.001 * slope * slope;
            *parameter -= rate * *velocity / (variance.sqrt() + 1e-8);
        }
    }
}

impl CostFunction for Cost<'_> {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = Cancelled;

    fn cost(&self, parameters: &Vec<f64>) -> Result<f64, Cancelled> {
        Ok(self.cost_and_gradient(parameters)?.0)
    }
}

impl Gradient for Cost<'_> {
    type Gradient = Vec<f64>;

    fn gradient(&self, parameters: &Vec<f64>) -> Result<Vec<f64>, Cancelled> {
        Ok(self.cost_and_gradient(parameters)?.1)
    }

    fn cost_and_gradient(&self, parameters: &Vec<f64>) -> Result<(f64, Vec<f64>), Cancelled> {
        let mut cost = 0.0;
        let mut gradient = vec![0.0; parameters.len()];
        for batch in &self.batches {
            self.progress.check()?;
            cost += self.network.back_propagate(parameters, batch, &mut gradient);
        }
        for layer in self.network.layers() {
            let weights = &parameters[layer.weights()];
            cost += 0.5 * self.penalty * dot(weights, weights);
            add_scaled(&mut gradient[layer.weights()], self.penalty, weights);
        }
        Ok((cost, gradient))
    }
}

#[cfg(test)]
mod tests {
    use jominy_base::Seed;

    use super::*;
    use crate::mlp::Activation::{Logistic, Relu, Tanh};

    #[test]
    fn the_gradient_matches_finite_differences() {
        let x = Matrix::from_fn(300, 3, |row, col| ((row * 7 + col * 3) as f64).sin());
        let (y, weights) = (0..300).map(|row| (f64::from(row).cos(), 1.0 + f64::from(row % 3))).unzip();
        let examples = Examples { x, y, weights };
        let progress = Progress::new();
        for activation in [Tanh, Logistic, Relu] {
            let network = Network::random(vec![3, 5, 4, 1], activation, &mut Seed::new(1).rng());
            let batches = examples.batches(&Vec::from_iter(0..300));
            let cost = Cost { network: &network, batches, penalty: 0.1, progress: &progress };
            for (at, slope) in cost.gradient(&network.parameters).unwrap().into_iter().enumerate() {
                let moved = |step: f64| {
                    let mut parameters = network.parameters.clone();
                    parameters[at] += step;
                    cost.cost(&parameters).unwrap()
                };
                assert!(((moved(1e-6) - moved(-1e-6)) / 2e-6 - slope).abs() < 1e-7, "{activation:?}, parameter {at}");
            }
        }
    }
}
