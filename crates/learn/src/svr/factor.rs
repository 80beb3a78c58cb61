//! The Cholesky factor of a matrix whose rows come and go. Each costs O(n²), where factoring afresh costs O(n³).

use std::array::from_fn;

use multiversion::multiversion;

use crate::lanes::{Lanes, Padded, block_by_block};
use crate::vector::{LANES, dot};

/// U, where UᵀU is the matrix.
#[derive(Default)]
pub(super) struct Factor {
    diagonal: Vec<f64>,
    /// Zero up to and on the diagonal, so that every loop runs over whole blocks.
    rows: Vec<Padded>,
}

impl Factor {
    /// Adds last rows and columns. `cell(new, at)` is the matrix at one of them and any row so far, itself included.
    /// False, with only some added, if the matrix would be singular.
    pub fn extend(&mut self, count: usize, cell: impl Fn(usize, usize) -> f64) -> bool {
        let end = self.rows.len() + count;
        while self.rows.len() < end {
            let is_added = if self.rows.len() + 4 <= end { self.push::<4>(&cell) } else { self.push::<1>(&cell) };
            if !is_added {
                return false;
            }
        }
        true
    }

    fn push<const N: usize>(&mut self, cell: impl Fn(usize, usize) -> f64) -> bool {
        let first = self.rows.len();
        let mut columns = self.forward::<N>(from_fn(|new| Padded::new((0..first).map(|at| cell(first + new, at)))));
        let mut diagonal = [0.0; N];
        for new in 0..N {
            for earlier in 0..new {
                let rest = cell(first + new, first + earlier) - dot(&columns[earlier], &columns[new]);
                columns[new].push(rest / diagonal[earlier]);
            }
            diagonal[new] = (cell(first + new, first + new) - dot(&columns[new], &columns[new])).sqrt();
        }
        if !diagonal.iter().all(|&pivot| pivot > 0.0) {
            return false;
        }
        self.diagonal.extend(diagonal);
        self.rows.resize_with(first + N, || Padded(Vec::with_capacity(2 * (first + N).div_ceil(LANES))));
        for (at, row) in self.rows.iter_mut().enumerate() {
            row.0.resize((first + N).div_ceil(LANES), Lanes::splat(0.0));
            (0..N).for_each(|new| row[first + new] = columns[new].get(at).copied().unwrap_or(0.0));
        }
        true
    }

    /// Takes out one row and its column.
    pub fn remove(&mut self, at: usize) {
        let size = self.rows.len();
        for (index, row) in self.rows.iter_mut().enumerate() {
            let first = at.max(index);
            row.values_mut().copy_within(first + 1..size, first);
            row[size - 1] = 0.0;
        }
        self.diagonal.remove(at);
        let removed = self.rows.remove(at);
        absorb(self, at, removed);
    }

    /// U⁻ᵀ `values`, the first half of solving. Each row waits for the last, so several lists cost little more than one.
    pub fn forward<const N: usize>(&self, values: [Padded; N]) -> [Vec<f64>; N] {
        forward(self, values)
    }

    /// U⁻¹ `values`, the second half.
    pub fn backward(&self, values: &[f64]) -> Padded {
        backward(self, values)
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn forward<const N: usize>(factor: &Factor, mut rests: [Padded; N]) -> [Vec<f64>; N] {
    let size = factor.rows.len();
    let mut solutions = from_fn(|_| Vec::with_capacity(size + N));
    for (at, (row, diagonal)) in factor.rows.iter().zip(&factor.diagonal).enumerate() {
        let row = &row.0[at / LANES..size.div_ceil(LANES)];
        let solved: [f64; N] = from_fn(|list| rests[list][at] * diagonal.recip());
        let mut rests = rests.each_mut().map(|rest| &mut rest.0[at / LANES..][..row.len()]);
        for (block, &row) in row.iter().enumerate() {
            for (rest, &solved) in rests.iter_mut().zip(&solved) {
                block_by_block();
                rest[block] = rest[block] - Lanes::splat(solved) * row;
            }
        }
        solutions.iter_mut().zip(solved).for_each(|(solution, solved)| solution.push(solved));
    }
    solutions
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn backward(factor: &Factor, values: &[f64]) -> Padded {
    let mut solution = Padded::filled(values.len(), 0.0);
    for (at, row) in factor.rows.iter().enumerate().rev() {
        let first = at / LANES * LANES;
        solution[at] = (values[at] - dot(&solution.values()[first..], &row.values()[first..])) / factor.diagonal[at];
    }
    solution
}

/// Rotates a further row, which is zero before `first`, into the triangle.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn absorb(factor: &mut Factor, first: usize, mut further: Padded) {
    for (at, (row, diagonal)) in factor.rows.iter_mut().zip(&mut factor.diagonal).enumerate().skip(first) {
        let leading = further[at];
        let length = (*diagonal * *diagonal + leading * leading).sqrt();
        let cosine = Lanes::splat(*diagonal / length);
        let sine = Lanes::splat(leading / length);
        *diagonal = length;
        further[at] = 0.0;
        for (kept, spent) in row.0[at / LANES..].iter_mut().zip(&mut further.0[at / LANES..]) {
            block_by_block();
            (*kept, *spent) = (cosine * *kept + sine * *spent, cosine * *spent - sine * *kept);
        }
    }
}

#[cfg(test)]
mod tests {
    use jominy_base::Matrix;

    use super::{Factor, Padded};
    use crate::algebra::Cholesky;

    #[test]
    fn rows_that_came_and_went_leave_the_factor_of_the_rest() {
        let cell = |a: usize, b: usize| (-(a.abs_diff(b) as f64) / 9.0).exp();
        let mut factor = Factor::default();
        let mut kept = vec![];
        for first in (0..60).step_by(6) {
            kept.extend(first..first + 6);
            assert!(factor.extend(6, |a, b| cell(kept[a], kept[b])));
            for at in [first * 7 % kept.len(), first / 3] {
                factor.remove(at);
                kept.remove(at);
            }
        }
        assert!(!factor.extend(1, |_, at| kept.get(at).map_or(0.9, |&other| cell(kept[0], other))));
        let right: Vec<f64> = kept.iter().map(|&row| (row as f64).sin()).collect();
        let afresh = Cholesky::new(&Matrix::from_fn(40, 40, |a, b| cell(kept[a], kept[b]))).unwrap().solve(&right);
        let found = factor.backward(&factor.forward([Padded::new(right.into_iter())])[0]);
        assert!(found.values().iter().zip(afresh).all(|(found, afresh)| (found - afresh).abs() < 1e-10));
    }
}
