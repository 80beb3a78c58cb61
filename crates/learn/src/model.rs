//! The list of fitted models. Each is immutable, and works on scaled inputs and a scaled target.

use jominy_base::Matrix;
use serde::{Deserialize, Serialize};

use crate::bag::Bag;
use crate::blend::Blend;
use crate::chain::Chain;
use crate::chance::Chance;
use crate::equation::Formula;
use crate::gp::Process;
use crate::kernel::Expansion;
use crate::mlp::Network;
use crate::ridge::Linear;
use crate::tree::Ensemble;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Model {
    Blend(Blend),
    Process(Box<Process>),

    Linear(Linear),
    Formula(Formula),
    Trees(Ensemble),
    Network(Network),
    Kernel(Expansion),
    Bag(Bag),
    Chain(Box<Chain>),
    Chance(Chance),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Estimate {
    pub mean: Vec<f64>,
    /// The model's own doubt about its mean, as a standard deviation, before any calibration. Zero where it has none.
    pub spread: Vec<f64>,
}

impl Model {
    /// Runs on the calling thread; [`crate::Fitted`] hands blocks of rows to the others.
    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        match self {
            Self::Blend(blend) => blend.predict(x),
            Self::Process(process) => process.predict(x),
            Self::Linear(linear) => linear.predict(x),
            Self::Formula(formula) => formula.predict(x),
            Self::Trees(trees) => trees.predict(x),
            Self::Network(network) => network.predict(x),
            Self::Kernel(expansion) => expansion.predict(x),
            Self::Bag(bag) => bag.estimate(x).mean,
            Self::Chain(chain) => chain.predict(x),
            Self::Chance(chance) => chance.predict(x),
        }
    }

    /// See [`crate::Fitted::predict_variations`].
    pub(crate) fn predict_variations(&self, x: &Matrix) -> Vec<f64> {
        match self {
            Self::Blend(blend) => blend.predict_variations(x),
            Self::Process(process) => process.predict_variations(x),
            _ => self.predict(x),
        }
    }

    pub fn estimate(&self, x: &Matrix) -> Estimate {
        match self {
            Self::Trees(trees) => trees.estimate(x),
            Self::Blend(blend) => blend.estimate(x),
            Self::Process(process) => process.estimate(x),
            Self::Kernel(expansion) => expansion.estimate(x),
            Self::Bag(bag) => bag.estimate(x),
            Self::Chain(chain) => chain.estimate(x),
            Self::Chance(chance) => chance.estimate(x),
            _ => Estimate { mean: self.predict(x), spread: vec![0.0; x.rows()] },
        }
    }

    /// The Gaussian process that this model is, or that a blend lends.
    pub fn process(&self) -> Option<&Process> {
        match self {
            Self::Blend(blend) => blend.members.first()?.model.process(),
            Self::Chance(chance) => chance.members.first()?.model.process(),
            Self::Process(process) => Some(process),
            _ => None,
        }
    }
}
