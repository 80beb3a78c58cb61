//! Limits on several properties, and the chance that one new part meets them all.

use jominy_base::Matrix;

use crate::normal::{cdf, quantile};
use crate::{Belief, Surrogate};

/// Points in the integral over correlated errors.
const POINTS: u32 = 64;
/// Beyond this many deviations from a limit, chances round to 0 or 1 and the distance itself is used.
const SURE: f64 = 5.0;

#[derive(Clone, Copy)]
pub struct Requirement<'a> {
    pub model: &'a dyn Surrogate,
    /// Either may be infinite.
    pub low: f64,
    pub high: f64,
}

pub struct Specification<'a> {
    pub requirements: Vec<Requirement<'a>>,
    /// The Cholesky factor of the correlations between the properties' errors.
    factor: Matrix,
    /// Evenly spread shares, a column for each requirement.
    points: Matrix,
}

impl Requirement<'_> {
    /// 1 where the lower limit is the nearer, and −1 where the upper is.
    pub fn safer_way(&self, mean: f64) -> f64 {
        if mean - self.low < self.high - mean { 1.0 } else { -1.0 }
    }

    pub fn chance(&self, belief: Belief) -> f64 {
        belief.log_chance_within(self.low, self.high).exp()
    }

    /// How many deviations lie between the mean and the nearer limit.
    pub fn clearance(&self, belief: Belief) -> f64 {
        (belief.mean - self.low).min(self.high - belief.mean) / belief.total_sd().max(1e-150)
    }
}

impl<'a> Specification<'a> {
    pub fn new(requirements: Vec<Requirement<'a>>, correlations: &Matrix) -> Self {
        let share = |point: usize, column: usize| {
            let set = column as u32 / sobol_burley::NUM_DIMENSIONS;
            let sobol = sobol_burley::sample(point as u32, column as u32 % sobol_burley::NUM_DIMENSIONS, set);
            ((f64::from(sobol) * f64::from(POINTS)).floor() + 0.5) / f64::from(POINTS)
        };
        let points = Matrix::from_fn(POINTS as usize, requirements.len(), share);
        Self { requirements, factor: lower_root(correlations), points }
    }

    /// For each row, a belief for each requirement.
    pub fn believe(&self, rows: &Matrix) -> Vec<Vec<Belief>> {
        let columns: Vec<Vec<Belief>> = self.requirements.iter().map(|wanted| wanted.model.believe(rows)).collect();
        (0..rows.rows()).map(|row| columns.iter().map(|column| column[row]).collect()).collect()
    }

    /// Of meeting every requirement at once.
    pub fn chance(&self, beliefs: &[Belief]) -> f64 {
        let chances = self.requirements.iter().zip(beliefs).map(|(wanted, &belief)| wanted.chance(belief));
        let (product, doubtful) =
            chances.fold((1.0, 0), |(product, count), chance| (product * chance, count + u32::from(chance < 0.9999)));
        if doubtful < 2 || product == 0.0 { product } else { self.correlated_chance(beliefs) }
    }

    /// The chance as a normal deviate, which goes on rising and falling where the chance itself is flat.
    pub fn margin(&self, beliefs: &[Belief]) -> f64 {
        let clearances = self.requirements.iter().zip(beliefs).map(|(wanted, &belief)| wanted.clearance(belief));
        let least = clearances.fold(f64::INFINITY, f64::min);
        if least.abs() > SURE { least } else { quantile(self.chance(beliefs).clamp(1e-300, 1.0)).min(least) }
    }

    /// The requirement that is nearest to failing.
    pub fn weakest(&self, beliefs: &[Belief]) -> usize {
        let clearance = |at: usize| self.requirements[at].clearance(beliefs[at]);
        (0..beliefs.len()).min_by(|&a, &b| clearance(a).total_cmp(&clearance(b))).unwrap_or(0)
    }

    /// Genz (1992): each error in turn is drawn within its limits, given those before it.
    fn correlated_chance(&self, beliefs: &[Belief]) -> f64 {
        let mut drawn = vec![0.0; beliefs.len()];
        let at_point = |shares: &[f64]| {
            let mut chance = 1.0;
            for (at, (wanted, belief)) in self.requirements.iter().zip(beliefs).enumerate() {
                let given: f64 = self.factor.row(at)[..at].iter().zip(&drawn).map(|(weight, z)| weight * z).sum();
                let deviations = |limit: f64| (limit - belief.mean) / belief.total_sd().max(1e-150);
                let below = |limit| cdf((deviations(limit) - given) / self.factor[(at, at)].max(1e-9));
                let low = below(wanted.low);
                let high = below(wanted.high);
                chance *= high - low;
                drawn[at] = quantile((low + shares[at] * (high - low)).clamp(1e-15, 1.0 - 1e-15));
            }
            chance
        };
        self.points.iter_rows().map(at_point).sum::<f64>() / f64::from(POINTS)
    }
}

/// A Cholesky factor that allows for rows which follow from earlier ones, as a library's does not.
pub(crate) fn lower_root(correlations: &Matrix) -> Matrix {
    let mut root = Matrix::zeros(correlations.rows(), correlations.rows());
    for row in 0..root.rows() {
        for col in 0..=row {
            let known: f64 = root.row(row)[..col].iter().zip(root.row(col)).map(|(a, b)| a * b).sum();
            let left = correlations[(row, col)] - known;
            root[(row, col)] = match root[(col, col)] {
                _ if col == row => left.max(0.0).sqrt(),
                pivot if pivot > 1e-3 => left / pivot,
                _ => 0.0,
            };
        }
    }
    root
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use jominy_base::{Expr, Seed};
    use rand::RngExt;
    use rand_distr::StandardNormal;

    use super::*;

    fn chance(limits: &[(f64, f64)], correlation: f64) -> f64 {
        let model = Expr::Number(0.0);
        let count = limits.len();
        let requirements = limits.iter().map(|&(low, high)| Requirement { model: &model, low, high }).collect();
        let correlations = Matrix::from_fn(count, count, |a, b| if a == b { 1.0 } else { correlation });
        Specification::new(requirements, &correlations).chance(&vec![Belief { mean: 0.0, sd: 0.6, noise: 0.8 }; count])
    }

    #[test]
    fn two_correlated_errors_follow_sheppards_formula() {
        for correlation in [-0.9f64, -0.3, 0.0, 0.5, 0.95] {
            let expected = 0.25 + correlation.asin() / TAU;
            assert!((chance(&[(0.0, f64::INFINITY); 2], correlation) - expected).abs() < 0.002, "{correlation}");
        }
    }

    #[test]
    fn three_correlated_errors_match_simulation() {
        let limits = [(-1.6, f64::INFINITY), (-2.0, 2.2), (f64::NEG_INFINITY, 1.8)];
        let mut rng = Seed::new(1).rng();
        let passes = |_: &u32| {
            let mut draw = || rng.sample::<f64, _>(StandardNormal);
            let shared = 0.8 * draw();
            limits.iter().all(|&(low, high)| (low..high).contains(&(shared + 0.6 * draw())))
        };
        let share = (0..200_000).filter(passes).count() as f64 / 2e5;
        assert!((chance(&limits, 0.64) - share).abs() < 0.004, "{} {share}", chance(&limits, 0.64));
    }
}
