//! Random rows of a space, in memory that does not grow with its size.

use jominy_base::{Generator, Matrix, Seed};
use rand::RngExt;
use rayon::prelude::*;

use super::Space;

/// Fixed, so that results do not depend on the thread count.
const WALKS: usize = 8;
/// Drawing and discarding is used while it keeps one row in this many.
const MOST_DRAWS_A_ROW: usize = 40;

impl Space {
    /// Allowed rows, repeats possible. Each is as likely as any other, except that a zero that stands apart weighs as
    /// much as its whole range, and that a space near some rows is sampled around each of them alike. So
    /// is each branch.
    pub fn sample(&self, count: usize, seed: Seed) -> Matrix {
        if !self.branches.is_empty() {
            return self.sample_branches(count, seed);
        }
        let share = count.div_ceil(WALKS);
        let part = |walk: usize| {
            let mut rng = seed.index(walk).rng();
            match &self.near {
                Some(near) => self.around(&near.rows, share, &mut rng),
                None => self.sift(share, &mut rng).unwrap_or_else(|| self.walk(share, &mut rng)),
            }
        };
        let parts: Vec<Vec<Vec<f64>>> = (0..WALKS).into_par_iter().map(part).collect();
        Matrix::from_rows(self.home.len(), (0..count).map(|row| &parts[row % WALKS][row / WALKS]))
    }

    /// A completed row, whatever the constraints say of it.
    pub(super) fn draw(&self, rng: &mut Generator) -> Vec<f64> {
        let mut row = self.home.clone();
        self.axes().for_each(|(variable, axis)| row[variable] = axis.draw(rng));
        self.complete(&mut row);
        row
    }

    /// Independent draws, less those that break a constraint. None where too few pass.
    fn sift(&self, count: usize, rng: &mut Generator) -> Option<Vec<Vec<f64>>> {
        let solved = &self.varying[self.free.len()..];
        let heaviest = self.weight(solved, &vec![0.0; self.home.len()]);
        let mut rows = vec![];
        let mut draws = 0;
        while rows.len() < count {
            draws += 1;
            if draws > MOST_DRAWS_A_ROW * (rows.len() + 5) {
                return None;
            }
            let row = self.draw(rng);
            if self.admits(&row) && rng.random::<f64>() * heaviest < self.weight(solved, &row) {
                rows.push(row);
            }
        }
        Some(rows)
    }

    /// A Metropolis walk, which never leaves the space however thin it is.
    fn walk(&self, count: usize, rng: &mut Generator) -> Vec<Vec<f64>> {
        let mut row = self.home.clone();
        let variables = self.free.len();
        self.wander(&mut row, 400 * variables, rng);
        let next = |_| {
            self.wander(&mut row, 8 * variables, rng);
            row.clone()
        };
        (0..count).map(next).collect()
    }

    /// Short walks, from each of some rows or from part of the way between two.
    fn around(&self, rows: &Matrix, count: usize, rng: &mut Generator) -> Vec<Vec<f64>> {
        let one = |_| {
            let [from, to] = [(); 2].map(|()| rows.row(rng.random_range(0..rows.rows())));
            let way = rng.random::<f64>().powi(2) / 2.0;
            let mut between = from.to_vec();
            for (variable, _) in self.axes().filter(|(_, axis)| !axis.is_category()) {
                between[variable] += way * (to[variable] - from[variable]);
            }
            self.snap(&mut between);
            let start = if self.admits(&between) { Some(between) } else { self.mend(from, rng) };
            let mut row = start.unwrap_or_else(|| self.home.clone());
            self.wander(&mut row, rng.random_range(1..=self.free.len() + 4), rng);
            row
        };
        (0..count).map(one).collect()
    }

    fn wander(&self, row: &mut Vec<f64>, steps: usize, rng: &mut Generator) {
        let mut next = row.clone();
        let mut weight = self.weight(&self.varying, row);
        for _ in 0..steps {
            next.copy_from_slice(row);
            let Some(odds) = self.change(&mut next, rng) else { continue };
            let proposed = self.weight(&self.varying, &next);
            if rng.random::<f64>() * weight < odds * proposed && self.admits(&next) {
                std::mem::swap(row, &mut next);
                weight = proposed;
            }
        }
    }

    fn weight(&self, variables: &[usize], row: &[f64]) -> f64 {
        variables.iter().filter_map(|&variable| Some(self.axis(variable)?.weight(row[variable]))).product()
    }
}
