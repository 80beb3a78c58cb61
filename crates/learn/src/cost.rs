//! Roughly what a model costs to run, so that work can be budgeted without a clock and results still repeat.

use crate::{Fitted, Model};

impl Fitted {
    pub fn cost(&self) -> f64 {
        self.parts().map(|(_, part)| part.model.cost()).sum()
    }
}

impl Model {
    /// About the memory that it takes.
    pub(crate) fn bytes(&self) -> usize {
        match self {
            Self::Blend(blend) => blend.members.iter().map(|member| member.model.bytes()).sum(),
            Self::Trees(ensemble) => ensemble.trees.iter().map(|tree| size_of_val(tree.nodes())).sum(),
            // With the factor of its covariance, and the equations of any inducing points.
            Self::Process(process) => {
                let squares = if process.recipes() > process.points.rows() { 3 } else { 1 };
                size_of::<f64>() * process.points.rows() * (squares * process.points.rows() + 2 * process.points.cols())
            }
            Self::Network(network) => size_of_val(&network.parameters[..]),
            _ => size_of::<Self>(),
        }
    }

    /// About the nanoseconds that one core takes to predict one row.
    pub fn cost(&self) -> f64 {
        let kernels = |points: &jominy_base::Matrix| points.rows() as f64 * (2.0 + 0.15 * points.cols() as f64);
        match self {
            Self::Blend(blend) => blend.members.iter().map(|member| member.model.cost()).sum(),
            Self::Chance(chance) => chance.members.iter().map(|member| member.model.cost()).sum(),
            Self::Process(process) => 2.0 * kernels(&process.points),
            Self::Chain(chain) => 2.0 * kernels(&chain.errors.points) + chain.model.cost(),
            Self::Kernel(expansion) => kernels(&expansion.vectors),
            Self::Linear(linear) => linear.slopes.len() as f64,
            Self::Trees(ensemble) => ensemble.trees.iter().map(|tree| 1.0 + tree.depth() as f64).sum(),
            Self::Formula(formula) => 30.0 * formula.terms.len() as f64,
            Self::Network(_) => 1000.0,
            Self::Bag(bag) => bag.members.iter().map(Self::cost).sum(),
        }
    }
}
