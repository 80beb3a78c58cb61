//! What a window may span: the study's space, cut to the table's own ranges.

use jominy_base::Expr;
use jominy_base::expr::Operator;
use jominy_learn::statistics::range;
use jominy_plan::window::Ratio;
use jominy_plan::{Axis, Dimension, Space};

use crate::schema::Role;
use crate::space::{Grain, Open, declarations};
use crate::spec::InputSpec;
use crate::{Dataset, Error, Spec};

/// An input printed in fewer steps than this gets a further decimal, or rounding inward would cost much of its side.
const FEWEST_STEPS: usize = 30;

pub(super) fn space(dataset: &Dataset, spec: &Spec) -> Result<Space, Error> {
    let (whole, declared) = (Open::new(dataset, spec, Grain::Between)?.whole, declarations(dataset, spec));
    let dimension = |(variable, input): (usize, &InputSpec)| {
        let axis = whole.axis(variable).filter(|axis| !axis.is_category());
        let changed = axis.and_then(|axis| match dataset.schema.variables[variable].role {
            // The corners of a box push a balance past what any one row had.
            Role::Balance => {
                Axis::balance(0.0, dataset.schema.composition.as_ref()?.total?).filter(|_| input.range.is_none())
            }
            _ => within_data(axis, input, range(dataset.rows.column(variable))),
        });
        changed.map_or_else(|| whole.dimensions()[variable].clone(), Dimension::Chosen)
    };
    let dimensions = declared.iter().enumerate().map(dimension).collect();
    // Constraints that hold only beyond the data are met there, and the window is then refused for its distance.
    Ok(Space::new(dimensions, whole.constraints().to_vec()).unwrap_or(whole))
}

/// None where the axis has no value between `low` and `high`.
fn within_data(axis: &Axis, input: &InputSpec, (low, high): (f64, f64)) -> Option<Axis> {
    let ends = axis.within(low, high)?;
    if axis.is_listed() {
        return Axis::levels(&(ends[0]..=ends[1]).map(|index| axis.value(index)).collect::<Vec<_>>());
    }
    let has_gap = ends[0] < ends[1] && axis.value(ends[0] + 1) - axis.value(ends[0]) > 1.5 * axis.step();
    let is_coarse = input.step.is_none() && axis.step() < 1.0 && ends[1] - ends[0] < FEWEST_STEPS;
    let step = if is_coarse { axis.step() / 10.0 } else { axis.step() };
    let cut = Axis::steps(axis.value(ends[0] + usize::from(has_gap)), axis.value(ends[1]), step)?;
    Some(if has_gap { cut.or_zero() } else { cut })
}

/// The derived variables that are one input over another, each over the values that the table has had.
pub(super) fn ratios(dataset: &Dataset) -> Vec<Ratio> {
    let ratio = |variable: usize| {
        let Role::Derived(Expr::Binary(Operator::Divide, top, bottom)) = &dataset.schema.variables[variable].role
        else {
            return None;
        };
        let (&Expr::Variable(top), &Expr::Variable(bottom)) = (&**top, &**bottom) else { return None };
        let (low, high) = Some(range(dataset.rows.column(variable))).filter(|(low, high)| low < high)?;
        let step = 10f64.powi((high - low).log10().floor() as i32 - 2);
        Some(Ratio { variable, top, bottom, axis: Axis::steps((low / step).ceil() * step, high, step)? })
    };
    (0..dataset.schema.variables.len()).filter_map(ratio).collect()
}
