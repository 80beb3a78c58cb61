//! What a window may span: the study's space, cut to the table's own ranges.

use jominy_base::Expr;
use jominy_base::expr::Operator;
use jominy_base::statistics::{deviation, range};
use jominy_data::schema::Role;
use jominy_data::spec::InputSpec;
use jominy_data::{Dataset, Spec};
use jominy_plan::window::Ratio;
use jominy_plan::{Axis, Constraint, Dimension, Space};

use crate::Error;
use crate::space::{self, Grain, declarations};

/// With no step declared, a side may be this much finer than the table prints, or a narrow one would round to nothing.
const FINER: f64 = 100.0;
/// So many rows of a branch are tried for one that is left once it is cut.
const STARTS: usize = 8;
/// Whole numbers with fewer steps than this are counts, which stay whole.
const MOST_COUNTED: usize = 20;

pub(super) fn space(dataset: &Dataset, spec: &Spec) -> Result<Space, Error> {
    let whole = space::whole(dataset, spec, Grain::Fine)?;
    let branches = whole.branches().iter().filter_map(|branch| cut(dataset, spec, branch)).collect();
    // Constraints that hold only beyond the data are met there, and the window is then refused for its distance.
    Ok(whole.divided(branches).unwrap_or(whole))
}

fn cut(dataset: &Dataset, spec: &Spec, branch: &Space) -> Option<Space> {
    let dimension = |(variable, input): (usize, &InputSpec)| {
        let axis = branch.axis(variable).filter(|axis| !axis.is_category() && !axis.is_balance());
        let changed = axis
            .and_then(|axis| Some(within_data(axis, input, range(dataset.rows.column(variable)))?.on(axis.scale())));
        changed.map_or_else(|| branch.dimensions()[variable].clone(), Dimension::Chosen)
    };
    let dimensions = declarations(dataset, spec).iter().enumerate().map(dimension).collect();
    // Beside a balance, an addition that was absent may have a little room too, unless the user counts them.
    let has_rest = dataset.schema.has_rest();
    let is_kept = |test: &&Constraint| {
        !has_rest || test.counted().is_empty() || spec.constraints.iter().any(|own| own == test.text())
    };
    let constraints = branch.constraints().iter().filter(is_kept).cloned().collect();
    Space::from_rows(dimensions, constraints, &branch.sample(STARTS, spec.seed()))
}

/// None where the axis has no value between `low` and `high`.
fn within_data(axis: &Axis, input: &InputSpec, (low, high): (f64, f64)) -> Option<Axis> {
    let ends = axis.within(low, high)?;
    if axis.is_listed() {
        return Axis::levels(&(ends[0]..=ends[1]).map(|index| axis.value(index)).collect::<Vec<_>>());
    }
    let is_declared = input.step.is_some() || input.or_zero;
    let has_gap = is_declared && ends[0] < ends[1] && axis.value(ends[0] + 1) - axis.value(ends[0]) > 1.5 * axis.step();
    let is_count = axis.step() >= 1.0 && ends[1] - ends[0] < MOST_COUNTED;
    let step = if input.step.is_some() || is_count { axis.step() } else { axis.step() / FINER };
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
        let step = 10f64.powi((high - low).log10().floor() as i32 - 3);
        Some(Ratio { variable, top, bottom, axis: Axis::steps((low / step).ceil() * step, high, step)? })
    };
    (0..dataset.schema.variables.len()).filter_map(ratio).collect()
}

/// How far each variable usually strays: as far as the table's rows do.
pub(super) fn slips(dataset: &Dataset) -> Vec<f64> {
    let known = |variable: usize| dataset.rows.column(variable).filter(|value| !value.is_nan()).collect::<Vec<_>>();
    (0..dataset.rows.cols()).map(|variable| deviation(&known(variable))).collect()
}
