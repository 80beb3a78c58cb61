//! The back-propagation network, alone or on the scores of partial least squares (PLS-BPNN).

mod network;
mod training;

use jominy_base::{Matrix, Progress, Seed};
pub use network::{Activation, Network};
use training::Examples;

use crate::algebra::{product, view};
use crate::data::pick;
use crate::pls::{Components, Pls};
use crate::{Domain, Error, Parameter, Prepared, Request, Requests, Sample, Settings, Value};

/// L-BFGS keeps twenty copies of the parameters.
const MOST_PARAMETERS: usize = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solver {
    Lbfgs,
    Adam,
    Sgd,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mlp {
    /// Where given, the network sees these components' scores in place of the inputs.
    pub pls: Option<Pls>,
    /// The units in each hidden layer.
    pub layers: Vec<usize>,
    pub activation: Activation,
    pub solver: Solver,
    pub l2: f64,
    /// Passes over the rows, or steps of L-BFGS.
    pub epochs: usize,
    pub learning_rate: f64,
    pub momentum: f64,
    /// Rows a step, for Adam and SGD.
    pub batch: usize,
}

impl Mlp {
    pub const PARAMETERS_ON_PLS: &[Parameter] = &[
        Pls::COMPONENTS,
        Parameter { name: "layers", domain: Domain::Layers },
        Parameter { name: "activation", domain: Domain::Choice(&["tanh", "logistic", "relu"]) },
        Parameter { name: "solver", domain: Domain::Choice(&["lbfgs", "adam", "sgd"]) },
        Parameter { name: "l2", domain: Domain::Real { low: 0.0, high: 1e6, log: true } },
        Parameter { name: "epochs", domain: Domain::Integer { low: 1, high: 100_000 } },
        Parameter { name: "learning_rate", domain: Domain::Real { low: 1e-6, high: 1.0, log: true } },
        Parameter { name: "momentum", domain: Domain::Real { low: 0.0, high: 0.999, log: false } },
        Parameter { name: "batch", domain: Domain::Integer { low: 1, high: 100_000 } },
    ];
    pub const PARAMETERS: &[Parameter] = Self::PARAMETERS_ON_PLS.split_at(1).1;

    pub fn new(settings: &Settings) -> Self {
        let solver = match settings.word("solver") {
            Some("adam") => Solver::Adam,
            Some("sgd") => Solver::Sgd,
            _ => Solver::Lbfgs,
        };
        let activation = match settings.word("activation") {
            Some("logistic") => Activation::Logistic,
            Some("relu") => Activation::Relu,
            _ => Activation::Tanh,
        };
        Self {
            pls: None,
            layers: settings.word("layers").unwrap_or("16").split('-').filter_map(|units| units.parse().ok()).collect(),
            activation,
            solver,
            l2: settings.real("l2").unwrap_or(0.3),
            epochs: settings.count("epochs").unwrap_or(200),
            learning_rate: settings.real("learning_rate").unwrap_or(if solver == Solver::Adam { 0.003 } else { 0.01 }),
            momentum: settings.real("momentum").unwrap_or(0.9),
            batch: settings.count("batch").unwrap_or(32),
        }
    }

    pub fn on_pls(settings: &Settings) -> Self {
        Self { pls: Some(Pls::new(settings)), ..Self::new(settings) }
    }

    pub fn default_search() -> Requests {
        Requests::from([("l2".into(), Request::Among([0.03, 0.3, 3.0].map(Value::Real).into()))])
    }

    pub fn default_search_on_pls(prepared: &Prepared) -> Requests {
        let most = prepared.x.cols().min(prepared.rows() / 2).max(1) as i64;
        let mut counts = [2, 4, 8].map(|count| Value::Integer(most.min(count))).to_vec();
        counts.dedup();
        let l2 = Request::Among([0.1, 1.0].map(Value::Real).into());
        Requests::from([("components".into(), Request::Among(counts)), ("l2".into(), l2)])
    }

    pub fn fit(&self, prepared: &Prepared, sample: &Sample, seed: Seed, progress: &Progress) -> Result<Network, Error> {
        let components = self.pls.as_ref().map(|pls| pls.extract(prepared, sample));
        let x = prepared.x.select_rows(&sample.rows);
        let x = components.as_ref().map(|components| scores(components, &x)).unwrap_or(x);
        let y = pick(&prepared.y, &sample.rows);
        let weights = sample.weights(&prepared.weights);
        let mut rng = seed.rng();
        let mut network = Network::random(self.sizes(x.cols())?, self.activation, &mut rng);
        network.parameters = self.train(&network, &Examples { x, y, weights }, &mut rng, progress)?;
        // A step size that is too large throws the weights far out long before they overflow.
        if !network.parameters.iter().all(|parameter| parameter.abs() < 1e6) {
            return Err(Error::Unsolvable { model: if self.pls.is_some() { "pls-mlp" } else { "mlp" }.into() });
        }
        Ok(components.map(|components| absorb(&components, &network)).unwrap_or(network))
    }

    fn sizes(&self, inputs: usize) -> Result<Vec<usize>, Error> {
        let sizes = [&[inputs], &self.layers[..], &[1]].concat();
        if sizes.windows(2).map(|pair| (pair[0] + 1) * pair[1]).sum::<usize>() > MOST_PARAMETERS {
            let value = self.layers.iter().map(usize::to_string).collect::<Vec<_>>().join("-");
            return Err(Error::BadSetting { name: "layers".into(), value, allowed: Domain::Layers.to_string() });
        }
        Ok(sizes)
    }
}

fn scores(components: &Components, x: &Matrix) -> Matrix {
    let centred = Matrix::from_fn(x.rows(), x.cols(), |row, col| x[(row, col)] - components.centres[col]);
    product(view(&centred), view(&components.directions).transpose())
}

/// Scores are linear in the inputs, so they fold into the first layer and leave a plain network.
fn absorb(components: &Components, network: &Network) -> Network {
    let first = network.layers()[0];
    let inputs = components.centres.len();
    let by_score = Matrix::new(first.inputs, first.units, network.parameters[first.weights()].to_vec());
    let by_input = product(view(&components.directions).transpose(), view(&by_score));
    let at_centre = product(view(&Matrix::new(1, inputs, components.centres.clone())), view(&by_input));
    let mut parameters = by_input.into_values();
    parameters.extend(network.parameters[first.biases()].iter().zip(at_centre.values()).map(|(bias, at)| bias - at));
    parameters.extend(&network.parameters[first.biases().end..]);
    Network { sizes: [&[inputs], &network.sizes[1..]].concat(), activation: network.activation, parameters }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[derive(Deserialize)]
    struct Oracle {
        x: Vec<Vec<f64>>,
        y: Vec<f64>,
        start: Vec<f64>,
        /// By solver and activation.
        trained: Vec<(String, String, Vec<f64>)>,
    }

    #[test]
    fn each_solver_ends_where_scikit_learn_does_from_the_same_start() {
        let oracle: Oracle = serde_json::from_str(include_str!("../../tests/oracles/network.json")).unwrap();
        let examples = Examples { x: Matrix::from_rows(3, &oracle.x), weights: vec![1.0; oracle.y.len()], y: oracle.y };
        for (solver, activation, expected) in oracle.trained {
            let words = [("solver", &solver), ("activation", &activation)];
            let settings = Settings(words.map(|(name, word)| (name.into(), Value::Word(word.clone()))).into());
            // L-BFGS takes another path, so it is compared where both have settled.
            let (epochs, tolerance) = if solver == "lbfgs" { (2000, 2e-3) } else { (40, 1e-7) };
            let mlp = Mlp { l2: 0.5, learning_rate: 0.02, batch: 100, epochs, ..Mlp::new(&settings) };
            let mut network =
                Network { sizes: vec![3, 4, 2, 1], activation: mlp.activation, parameters: oracle.start.clone() };
            network.parameters = mlp.train(&network, &examples, &mut Seed::new(0).rng(), &Progress::new()).unwrap();
            for (found, expected) in network.predict(&examples.x).into_iter().zip(expected) {
                assert!((found - expected).abs() < tolerance, "{solver}, {activation}: {found} against {expected}");
            }
        }
    }

    #[test]
    fn folding_the_scores_into_the_first_layer_changes_no_prediction() {
        let x = Matrix::from_fn(30, 5, |row, col| ((row * row + col * row) as f64).sin());
        let data = crate::Data::new(x, (0..30).map(f64::from).collect());
        let prepared = crate::Preprocessing::learn(&data, crate::Scaling::MinMax).prepare(&data);
        let components = Pls { components: 3 }.extract(&prepared, &Sample::all(30));
        let network = Network::random(vec![3, 4, 1], Activation::Tanh, &mut Seed::new(0).rng());
        let direct = network.predict(&scores(&components, &prepared.x));
        let folded = absorb(&components, &network).predict(&prepared.x);
        assert!(direct.iter().zip(folded).all(|(direct, folded)| (direct - folded).abs() < 1e-12));
    }
}
