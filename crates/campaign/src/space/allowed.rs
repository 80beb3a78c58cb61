//! Whether a recipe that exists already, in the table or in a pool, keeps to what the study declares.

use jominy_data::schema::is_close;
use jominy_data::spec::InputSpec;
use jominy_data::{Dataset, Spec};
use jominy_plan::{Axis, Constraint};

use super::declared::declared_axis;
use super::{constraints, declarations};
use crate::Error;

pub(crate) struct Allowed {
    constraints: Vec<Constraint>,
    /// Each variable that has a range or values.
    inputs: Vec<(usize, InputSpec, Axis)>,
}

impl Allowed {
    pub fn new(dataset: &Dataset, spec: &Spec) -> Result<Self, Error> {
        let mut inputs = Vec::new();
        for (variable, input) in declarations(dataset, spec).into_iter().enumerate() {
            inputs.extend(declared_axis(dataset, variable, &input, false)?.map(|axis| (variable, input, axis)));
        }
        Ok(Self { constraints: constraints::declared(dataset, spec)?, inputs })
    }

    /// Steps are not asked of it: an old alloy between two of today's steps can still be made again.
    pub fn holds(&self, row: &[f64]) -> bool {
        let is_within = |(variable, input, axis): &(usize, InputSpec, Axis)| match (row[*variable], input.range) {
            (0.0, _) if input.or_zero => true,
            (value, Some([low, high])) if input.values.is_none() => is_close(value.clamp(low, high), value),
            (value, _) => axis.contains(value),
        };
        self.inputs.iter().all(is_within) && self.constraints.iter().all(|constraint| constraint.holds(row))
    }
}
