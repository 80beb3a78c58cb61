//! L-BFGS from the origin, on coordinates scaled so that the cost curves about equally along each.

use std::convert::Infallible;

use basin::{CostFunction, Executor, FirstOrderState, Gradient, Lbfgs};

const MOST_STEPS: u64 = 40;
/// Steps that the search remembers. Each costs next to nothing beside an evaluation.
const MEMORY: usize = 30;

/// Gives its gradient too.
type Cost<'a> = &'a dyn Fn(&[f64]) -> (f64, Vec<f64>);

struct Scaled<'a> {
    cost: Cost<'a>,
    /// What a step of 1 moves each coordinate by.
    units: Vec<f64>,
    at_origin: (f64, Vec<f64>),
}

/// `curvatures` are guesses of the cost's second derivatives, which change only the path taken.
/// A step that gains less than `least_gain` is the last.
pub(super) fn minimum(cost: Cost, curvatures: &[f64], least_gain: f64) -> Vec<f64> {
    let origin = vec![0.0; curvatures.len()];
    let at_origin = cost(&origin);
    // The first step moves no coordinate by more than 1. From a wild one the line search may not find its way back.
    let longest = at_origin.1.iter().zip(curvatures).map(|(slope, curve)| slope.abs() / curve).fold(1.0, f64::max);
    let scaled =
        Scaled { cost, units: curvatures.iter().map(|curve| (longest * curve).powf(-0.5)).collect(), at_origin };
    let solver = Lbfgs::new()
        .with_m_capacity(MEMORY)
        .with_absolute_gradient_infinity_tolerance(1e-3)
        .with_absolute_cost_change_tolerance(least_gain);
    let found = Executor::new(&scaled, solver, FirstOrderState::new(origin.clone())).max_iter(MOST_STEPS).run();
    found.map_or(origin, |found| scaled.times_units(found.param()))
}

impl Scaled<'_> {
    fn times_units(&self, values: &[f64]) -> Vec<f64> {
        values.iter().zip(&self.units).map(|(value, unit)| value * unit).collect()
    }
}

impl CostFunction for &Scaled<'_> {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = Infallible;

    fn cost(&self, steps: &Vec<f64>) -> Result<f64, Infallible> {
        Ok(self.cost_and_gradient(steps)?.0)
    }
}

impl Gradient for &Scaled<'_> {
    type Gradient = Vec<f64>;

    fn gradient(&self, steps: &Vec<f64>) -> Result<Vec<f64>, Infallible> {
        Ok(self.cost_and_gradient(steps)?.1)
    }

    fn cost_and_gradient(&self, steps: &Vec<f64>) -> Result<(f64, Vec<f64>), Infallible> {
        let has_moved = steps.iter().any(|&step| step != 0.0);
        let (cost, gradient) = if has_moved { (self.cost)(&self.times_units(steps)) } else { self.at_origin.clone() };
        Ok((cost, self.times_units(&gradient)))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_steep_start_beside_a_wall_still_ends_at_the_minimum() {
        // As a likelihood does, this soars on one side.
        let cost = |at: &[f64]| {
            let wall = (3.0 * (at[0] - 1.0)).min(300.0).exp();
            (100.0 * (wall - 3.0 * at[0]) + (at[1] + 2.0).powi(2), vec![300.0 * (wall - 1.0), 2.0 * (at[1] + 2.0)])
        };
        let found = super::minimum(&cost, &[5.0, 1.0], 1e-6);
        assert!((found[0] - 1.0).abs() < 0.01 && (found[1] + 2.0).abs() < 0.01, "{found:?}");
    }
}
