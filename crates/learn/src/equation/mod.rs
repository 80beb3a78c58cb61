//! A short formula in the inputs' own units: y, or ln y, as a constant plus a few terms.
//!
//! Each term is one input, its logarithm, or a product or ratio of two. `choice` picks them.

mod choice;

use jominy_base::{Matrix, Scale};
use serde::{Deserialize, Serialize};

use crate::{Affine, Domain, Parameter, Settings};

#[derive(Clone, Debug, PartialEq)]
pub struct Equation {
    /// The constant counts as one.
    most_terms: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Formula {
    /// One for each of the model's columns.
    pub inputs: Vec<Input>,
    pub constant: f64,
    pub terms: Vec<(f64, Term)>,
    /// Where given, the sum is the logarithm of the target, and goes no higher than this.
    pub log_ceiling: Option<f64>,
    /// From the target to the scale on which models work.
    pub target: Affine,
}

/// The way back from a scaled column to the user's own number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    pub affine: Affine,
    pub scale: Scale,
    /// Under a logarithm or as a divisor it counts as at least this, which lies far below every training row.
    pub floor: f64,
}

/// A product of one or two factors.
pub type Term = Vec<Factor>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Factor {
    pub form: Form,
    pub input: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Plain,
    Log,
    Inverse,
}

impl Equation {
    pub const PARAMETERS: &[Parameter] = &[Parameter { name: "terms", domain: Domain::Integer { low: 2, high: 30 } }];

    pub fn new(settings: &Settings) -> Self {
        Self { most_terms: settings.count("terms").unwrap_or(8) }
    }
}

impl Input {
    fn value(self, scaled: f64) -> f64 {
        self.scale.undo(self.affine.undo(scaled))
    }

    fn in_form(self, value: f64, form: Form) -> f64 {
        match form {
            Form::Plain => value,
            Form::Log => value.max(self.floor).ln(),
            Form::Inverse => value.max(self.floor).recip(),
        }
    }
}

impl Formula {
    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        let predict = |row: &[f64]| {
            let sum = self.constant + self.terms.iter().map(|(size, term)| size * self.product(term, row)).sum::<f64>();
            self.target.apply(self.log_ceiling.map_or(sum, |ceiling| sum.min(ceiling).exp()))
        };
        x.iter_rows().map(predict).collect()
    }

    /// A term without its coefficient, at one scaled row.
    pub fn product(&self, term: &[Factor], row: &[f64]) -> f64 {
        let factor =
            |&Factor { form, input }: &Factor| self.inputs[input].in_form(self.inputs[input].value(row[input]), form);
        term.iter().map(factor).product()
    }
}
