//! Finds one row that meets every constraint or, failing that, the constraints that clash.

use jominy_base::{Generator, Matrix, Seed};
use rand::RngExt;
use rayon::prelude::*;

use super::Space;

const RESTARTS: usize = 12;
const STEPS_A_VARIABLE: usize = 1_000;

impl Space {
    /// Exact for a space that can be listed; a larger one is annealed from several starts.
    pub(super) fn find_home(&self) -> Option<Vec<f64>> {
        let mut rng = Seed::default().label("home").rng();
        let annealed = (0..RESTARTS).find_map(|_| self.anneal(self.draw(&mut rng), STEPS_A_VARIABLE, &mut rng));
        annealed.or_else(|| self.list()?.iter_rows().next().map(<[f64]>::to_vec))
    }

    pub(super) fn find_home_from(&self, rows: &Matrix) -> Option<Vec<f64>> {
        let mut rng = Seed::default().label("home").rng();
        let mut some = rows.iter_rows().step_by(rows.rows().div_ceil(RESTARTS).max(1));
        let mended = some.find_map(|row| self.mend(row, &mut rng));
        mended.or_else(|| self.anneal(self.draw(&mut rng), STEPS_A_VARIABLE, &mut rng).filter(|row| self.admits(row)))
    }

    /// An allowed row for each of `rows` that has one close by.
    pub(super) fn mend_each(&self, rows: &Matrix) -> Vec<Vec<f64>> {
        let mend = |row: usize| self.mend(rows.row(row), &mut Seed::default().label("near").index(row).rng());
        (0..rows.rows()).into_par_iter().filter_map(mend).collect()
    }

    /// An allowed row close to any row, if a short search finds one.
    pub fn mend(&self, row: &[f64], rng: &mut Generator) -> Option<Vec<f64>> {
        if !self.branches.is_empty() {
            return self.mend_in_a_branch(row, rng);
        }
        let mut snapped = row.to_vec();
        self.snap(&mut snapped);
        self.anneal(snapped, STEPS_A_VARIABLE / 20, rng).filter(|row| self.admits(row))
    }

    /// Drops each constraint in turn for good if the rest still clash, which leaves a set with none to spare.
    pub(super) fn clash(&self) -> Vec<String> {
        let mut needed = self.constraints.clone();
        for place in (0..needed.len()).rev() {
            let mut rest = needed.clone();
            rest.remove(place);
            if Self::unchecked(self.dimensions.clone(), rest.clone()).find_home().is_none() {
                needed = rest;
            }
        }
        needed.iter().map(|constraint| constraint.text().to_owned()).collect()
    }

    /// Lowers the total breach until none is left. A worse row is taken at times, ever more rarely.
    fn anneal(&self, mut row: Vec<f64>, steps_a_variable: usize, rng: &mut Generator) -> Option<Vec<f64>> {
        let breach = |row: &[f64]| self.constraints.iter().map(|constraint| constraint.breach(row)).sum::<f64>();
        let steps = steps_a_variable * self.free.len();
        let mut next = row.clone();
        let mut current = breach(&row);
        for step in 0..steps {
            if current == 0.0 {
                break;
            }
            next.copy_from_slice(&row);
            if self.change(&mut next, rng).is_some() {
                let proposed = breach(&next);
                let warmth = 0.05 * (1.0 - step as f64 / steps as f64).powi(3);
                if proposed <= current * (1.0 - warmth * (1.0 - rng.random::<f64>()).ln()) {
                    std::mem::swap(&mut row, &mut next);
                    current = proposed;
                }
            }
        }
        (current == 0.0).then_some(row)
    }
}
