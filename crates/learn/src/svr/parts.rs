//! Solves the dual of many rows a part at a time, as SVMlight does. Steps within a part stay in the processor's cache,
//! and memory is bounded however many rows there are.
//!
//! Each round solves for the least settled rows with the rest held, and then passes what changed on to all rows.

use jominy_base::{Matrix, Progress};
use rayon::prelude::*;

use super::dual::{Dual, MOST_ROWS_CACHED, TOLERANCE, make_feasible, refresh, standing};
use crate::Error;
use crate::kernel::{Expansion, Gram};

const SMALLEST_PART: usize = 256;
const ROWS_A_THREAD: usize = 512;

impl Dual<'_> {
    /// Gives the gap and the offset.
    pub(super) fn solve_in_parts(&mut self, progress: &Progress) -> Result<(f64, f64), Error> {
        make_feasible(self);
        self.residuals.clone_from(&self.y);
        self.pass_on((0..self.rows).map(|row| (row, self.state.beta[row])).collect());
        let (mut gap, mut offset) = standing(self);
        let mut size = SMALLEST_PART;
        let mut mark = gap;
        let mut moved = 0;
        for _ in 0..400 + self.rows / 5 {
            if gap <= TOLERANCE {
                break;
            }
            let rows = self.least_settled(size, offset);
            let changes = self.solve_part(&rows, (gap / 10.0).max(TOLERANCE / 2.0), progress)?;
            self.pass_on(changes);
            (gap, offset) = standing(self);
            moved += size;
            // Small parts do while a pass over the coefficients in play halves the gap. Else they need solving together.
            let inside = self.inside();
            if gap <= mark / 2.0 {
                mark = gap;
                moved = 0;
            } else if moved > 2 * (inside + size) {
                size = (2 * size).min(inside + inside / 4 + SMALLEST_PART).min(MOST_ROWS_CACHED);
                moved = 0;
            }
        }
        Ok((gap, offset))
    }

    /// Gives the change in each row's coefficient.
    fn solve_part(&mut self, rows: &[usize], tolerance: f64, progress: &Progress) -> Result<Vec<(usize, f64)>, Error> {
        let x = self.gram.x.select_rows(rows);
        let gram = Gram::of_rows(self.gram.kernel, &x);
        let mut part = Dual::new(&gram, &vec![0.0; rows.len()], self.state.epsilon);
        for (at, &row) in rows.iter().enumerate() {
            (part.state.bounds[at], part.state.beta[at]) = (self.state.bounds[row], self.state.beta[row]);
            part.total += self.state.beta[row];
        }
        // The part's target is what gives it the residuals that its rows have in the whole.
        refresh(&mut part);
        rows.iter().enumerate().for_each(|(at, &row)| part.y[at] = self.residuals[row] - part.residuals[at]);
        let (gap, offset) = part.approach(tolerance, progress)?;
        part.accept(gap - tolerance, offset)?;
        let take = |(at, &row): (usize, &usize)| {
            let before = self.state.beta[row];
            self.state.set(row, part.state.beta[at]);
            (row, self.state.beta[row] - before)
        };
        Ok(rows.iter().enumerate().map(take).collect())
    }

    fn pass_on(&mut self, changes: Vec<(usize, f64)>) {
        let (rows, coefficients): (Vec<usize>, Vec<f64>) =
            changes.into_iter().filter(|&(_, change)| change != 0.0).unzip();
        let kernel = self.gram.kernel;
        let x = self.gram.x;
        let change = Expansion { kernel, vectors: x.select_rows(&rows), coefficients, offset: 0.0, scatter: None };
        let blocks = self.residuals.values_mut()[..self.rows].par_chunks_mut(ROWS_A_THREAD).enumerate();
        blocks.for_each(|(block, residuals)| {
            let rows = Matrix::from_rows(x.cols(), (0..residuals.len()).map(|at| x.row(block * ROWS_A_THREAD + at)));
            residuals.iter_mut().zip(change.predict(&rows)).for_each(|(residual, change)| *residual -= change);
        });
    }
}
