//! A feed-forward network with one linear output, and the gradient of its squared error by back-propagation.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use jominy_base::{Generator, Matrix};
use multiversion::multiversion;
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::algebra::{product, view};
use crate::vector::exp;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activation {
    Tanh,
    Logistic,
    Relu,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Network {
    /// The number of inputs, of units in each hidden layer, and 1 for the output.
    pub sizes: Vec<usize>,
    /// Of every hidden layer.
    pub activation: Activation,
    /// Layer by layer: the weights from the first input to each unit, those from the next, and last the biases.
    pub parameters: Vec<f64>,
}

/// Where one layer lies among the parameters.
#[derive(Clone, Copy)]
pub(super) struct Layer {
    pub inputs: usize,
    pub units: usize,
    start: usize,
}

/// Some training rows, with each one's share of the weight of all rows in the step.
pub(super) struct Batch {
    pub x: Matrix,
    pub y: Vec<f64>,
    pub shares: Vec<f64>,
}

impl Layer {
    pub fn weights(self) -> std::ops::Range<usize> {
        self.start..self.start + self.inputs * self.units
    }

    pub fn biases(self) -> std::ops::Range<usize> {
        self.weights().end..self.weights().end + self.units
    }

    fn matrix(self, parameters: &[f64]) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&parameters[self.weights()], self.inputs, self.units)
    }
}

impl Network {
    /// Starts evenly within the bounds of Glorot and Bengio (2010).
    pub(super) fn random(sizes: Vec<usize>, activation: Activation, rng: &mut Generator) -> Self {
        let mut parameters = vec![];
        for pair in sizes.windows(2) {
            let bound = (6.0 / (pair[0] + pair[1]) as f64).sqrt();
            parameters.extend((0..(pair[0] + 1) * pair[1]).map(|_| rng.random_range(-bound..bound)));
        }
        Self { sizes, activation, parameters }
    }

    pub(super) fn layers(&self) -> Vec<Layer> {
        let mut end = 0;
        let layer = |pair: &[usize]| {
            let layer = Layer { inputs: pair[0], units: pair[1], start: end };
            end = layer.biases().end;
            layer
        };
        self.sizes.windows(2).map(layer).collect()
    }

    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        self.forward(&self.layers(), &self.parameters, x).pop().unwrap_or_default().into_values()
    }

    /// What each layer puts out.
    fn forward(&self, layers: &[Layer], parameters: &[f64], x: &Matrix) -> Vec<Matrix> {
        let mut outputs: Vec<Matrix> = Vec::with_capacity(layers.len());
        for layer in layers {
            let mut output = product(view(outputs.last().unwrap_or(x)), layer.matrix(parameters));
            let is_hidden = outputs.len() + 1 < layers.len();
            activate(output.values_mut(), &parameters[layer.biases()], is_hidden.then_some(self.activation));
            outputs.push(output);
        }
        outputs
    }

    /// Gives ½ Σ share × error² at `parameters`, and adds its gradient to `gradient`.
    pub(super) fn back_propagate(&self, parameters: &[f64], batch: &Batch, gradient: &mut [f64]) -> f64 {
        let layers = self.layers();
        let mut outputs = self.forward(&layers, parameters, &batch.x);
        let mut blame = outputs.pop().unwrap_or_default();
        let mut loss = 0.0;
        for ((blame, y), share) in blame.values_mut().iter_mut().zip(&batch.y).zip(&batch.shares) {
            loss += 0.5 * share * (*blame - y).powi(2);
            *blame = share * (*blame - y);
        }
        for layer in layers.iter().rev() {
            let input = outputs.pop();
            let by_weight = MatMut::from_row_major_slice_mut(&mut gradient[layer.weights()], layer.inputs, layer.units);
            let seen = view(input.as_ref().unwrap_or(&batch.x)).transpose();
            matmul(by_weight, Accum::Add, seen, view(&blame), 1.0, Par::Seq);
            add_rows(&mut gradient[layer.biases()], blame.values());
            if let Some(input) = input {
                blame = product(view(&blame), layer.matrix(parameters).transpose());
                scale_by_slope(blame.values_mut(), input.values(), self.activation);
            }
        }
        loss
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn activate(values: &mut [f64], biases: &[f64], activation: Option<Activation>) {
    for row in values.chunks_exact_mut(biases.len()) {
        row.iter_mut().zip(biases).for_each(|(value, bias)| *value += bias);
    }
    match activation {
        Some(Activation::Tanh) => values.iter_mut().for_each(|value| *value = 1.0 - 2.0 / (1.0 + exp(2.0 * *value))),
        Some(Activation::Logistic) => values.iter_mut().for_each(|value| *value = 1.0 / (1.0 + exp(-*value))),
        Some(Activation::Relu) => values.iter_mut().for_each(|value| *value = value.max(0.0)),
        None => {}
    }
}

/// Each activation's slope follows from its output.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn scale_by_slope(blame: &mut [f64], outputs: &[f64], activation: Activation) {
    let pairs = blame.iter_mut().zip(outputs);
    match activation {
        Activation::Tanh => pairs.for_each(|(blame, output)| *blame *= 1.0 - output * output),
        Activation::Logistic => pairs.for_each(|(blame, output)| *blame *= output * (1.0 - output)),
        Activation::Relu => pairs.for_each(|(blame, &output)| *blame *= f64::from(output > 0.0)),
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2"))]
fn add_rows(sums: &mut [f64], rows: &[f64]) {
    for row in rows.chunks_exact(sums.len()) {
        sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += value);
    }
}
