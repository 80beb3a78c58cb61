//! Trade-offs between goals. Points are rows of goal values, and higher is better in every column.

use jominy_base::Matrix;

use crate::Belief;
use crate::normal::{log_between, log_difference, log_improvement, log_sum};

/// Once the open region is cut into this many cells, further points are ignored. Four goals reach it at about a
/// hundred points.
const MOST_CELLS: usize = 2_000;

/// The rows that no other matches in every goal and beats in one, best first by the first goal. Of equal rows the
/// first is kept, and a row with a blank is left out.
pub fn non_dominated(points: &Matrix) -> Vec<usize> {
    let mut order: Vec<usize> = (0..points.rows()).filter(|&row| !points.row(row).iter().any(|v| v.is_nan())).collect();
    order.sort_by(|&a, &b| points.row(b).partial_cmp(points.row(a)).unwrap_or(std::cmp::Ordering::Equal));
    let mut front: Vec<usize> = vec![];
    for row in order {
        let covers = |&kept: &usize| points.row(kept).iter().zip(points.row(row)).all(|(kept, own)| kept >= own);
        if !front.iter().rev().any(covers) {
            front.push(row);
        }
    }
    front
}

/// The volume between `reference` and the points.
pub fn hypervolume(points: &Matrix, reference: &[f64]) -> f64 {
    let mut front = Front::new(reference);
    non_dominated(points).into_iter().map(|row| front.add(points.row(row))).sum()
}

/// The region above a reference point that no point has reached yet, as disjoint cells. With one goal it is the
/// values above the best, so one formula gives both expected improvement and expected hypervolume improvement.
#[derive(Clone, Debug)]
pub struct Front {
    /// Each cell's lower and upper edge in each goal.
    cells: Vec<Vec<(f64, f64)>>,
}

impl Front {
    pub fn new(reference: &[f64]) -> Self {
        Self { cells: vec![reference.iter().map(|&low| (low, f64::INFINITY)).collect()] }
    }

    pub fn over(points: &Matrix, reference: &[f64]) -> Self {
        let mut front = Self::new(reference);
        for row in non_dominated(points) {
            if front.cells.len() < MOST_CELLS {
                front.add(points.row(row));
            }
        }
        front
    }

    /// Cuts out what `point` dominates, and gives the volume of that.
    pub fn add(&mut self, point: &[f64]) -> f64 {
        let mut gain = 0.0;
        for mut cell in std::mem::take(&mut self.cells) {
            if !cell.iter().zip(point).all(|(&(low, _), &value)| value > low) {
                self.cells.push(cell);
                continue;
            }
            for (goal, &value) in point.iter().enumerate() {
                if value < cell[goal].1 {
                    let mut above = cell.clone();
                    above[goal].0 = value;
                    cell[goal].1 = value;
                    self.cells.push(above);
                }
            }
            gain += cell.iter().map(|(low, high)| high - low).product::<f64>();
        }
        gain
    }

    /// ln of the volume that a point is expected to add, its goals taken as independent.
    pub fn log_expected_gain(&self, point: &[Belief]) -> f64 {
        self.log_total(point, |low, high| log_difference(log_improvement(-low), log_improvement(-high)))
            + point.iter().map(|belief| belief.sd.ln()).sum::<f64>()
    }

    /// ln of the chance that a point adds any volume.
    pub fn log_chance_of_gain(&self, point: &[Belief]) -> f64 {
        self.log_total(point, log_between)
    }

    /// Sums over cells a product over goals, whose factors see a cell's edges in deviations from the mean.
    fn log_total(&self, point: &[Belief], log_factor: impl Fn(f64, f64) -> f64) -> f64 {
        let factor = |(&(low, high), belief): (&(f64, f64), &Belief)| {
            log_factor((low - belief.mean) / belief.sd, (high - belief.mean) / belief.sd)
        };
        self.cells.iter().map(|cell| cell.iter().zip(point).map(factor).sum()).fold(f64::NEG_INFINITY, log_sum)
    }
}

#[cfg(test)]
mod tests {
    use jominy_base::Seed;
    use rand::RngExt;

    use super::*;
    use crate::normal::quantile;

    fn cloud(rows: usize, goals: usize, seed: u64) -> Matrix {
        let mut rng = Seed::new(seed).rng();
        Matrix::from_fn(rows, goals, |_, _| rng.random())
    }

    #[test]
    fn hypervolume_is_the_share_of_the_cube_that_is_dominated() {
        for goals in 1..=4 {
            let points = cloud(12, goals, 1);
            let probes = cloud(100_000, goals, 2);
            let dominated = |probe: &&[f64]| points.iter_rows().any(|row| row.iter().zip(*probe).all(|(a, b)| a > b));
            let share = probes.iter_rows().filter(dominated).count() as f64 / 100_000.0;
            assert!((hypervolume(&points, &vec![0.0; goals]) - share).abs() < 0.006, "{goals}");
        }
    }

    #[test]
    fn expected_gain_and_its_chance_match_simulation() {
        let front = Front::over(&cloud(10, 3, 3), &[0.0; 3]);
        let point = [0.6, 0.7, 0.5].map(|mean| Belief { mean, sd: 0.2, noise: 0.0 });
        let gain = |shares: &[f64]| {
            let drawn: Vec<f64> =
                point.iter().zip(shares).map(|(at, &share)| at.mean + at.sd * quantile(share)).collect();
            front.clone().add(&drawn)
        };
        let gains: Vec<f64> = cloud(40_000, 3, 4).iter_rows().map(gain).collect();
        let mean = gains.iter().sum::<f64>() / 4e4;
        let chance = gains.iter().filter(|&&gain| gain > 0.0).count() as f64 / 4e4;
        assert!((front.log_expected_gain(&point).exp() / mean - 1.0).abs() < 0.04);
        assert!((front.log_chance_of_gain(&point).exp() - chance).abs() < 0.01);
    }

    #[test]
    fn the_front_drops_dominated_equal_and_blank_rows() {
        let points = Matrix::new(5, 2, vec![1.0, 3.0, 2.0, 2.0, 2.0, 1.0, 1.0, 3.0, 9.0, f64::NAN]);
        assert_eq!(non_dominated(&points), [1, 0]);
    }
}
