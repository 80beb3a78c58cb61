//! The Cholesky factor of a matrix whose rows come and go. Each costs O(n²), where factoring afresh costs O(n³).

use multiversion::multiversion;

use crate::lanes::{Lanes, Padded, add_scaled, block_by_block};
use crate::vector::{LANES, dot};

/// U, where UᵀU is the matrix.
#[derive(Default)]
pub(super) struct Factor {
    diagonal: Vec<f64>,
    /// Zero up to and on the diagonal, so that every loop runs over whole blocks.
    rows: Vec<Padded>,
}

impl Factor {
    /// Adds a last row and column. False, with nothing added, if the matrix would be singular.
    pub fn push(&mut self, column: Padded, diagonal: f64) -> bool {
        let at = self.rows.len();
        let column = self.forward(column);
        let rest = diagonal - dot(&column, &column);
        if rest > 0.0 {
            for (row, value) in self.rows.iter_mut().zip(column) {
                row.0.resize(at / LANES + 1, Lanes::splat(0.0));
                row[at] = value;
            }
            self.rows.push(Padded::filled(at + 1, 0.0));
            self.diagonal.push(rest.sqrt());
        }
        rest > 0.0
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

    /// U⁻ᵀ `values`, the first half of solving.
    pub fn forward(&self, values: Padded) -> Vec<f64> {
        forward(self, values)
    }

    /// U⁻¹ `values`, the second half.
    pub fn backward(&self, values: &[f64]) -> Padded {
        backward(self, values)
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn forward(factor: &Factor, mut rest: Padded) -> Vec<f64> {
    let mut solution = vec![0.0; factor.rows.len()];
    for (at, (row, diagonal)) in factor.rows.iter().zip(&factor.diagonal).enumerate() {
        // The next row waits for this product, but not for the division.
        solution[at] = rest[at] * diagonal.recip();
        add_scaled(&mut rest.0[at / LANES..], -solution[at], &row.0[at / LANES..]);
    }
    solution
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
        for row in 0..60 {
            assert!(factor.push(Padded::new(kept.iter().map(|&other| cell(row, other))), 1.0));
            kept.push(row);
            if row % 3 == 2 {
                let at = row * 7 % kept.len();
                factor.remove(at);
                kept.remove(at);
            }
        }
        assert!(!factor.push(Padded::new(kept.iter().map(|&other| cell(kept[0], other))), 0.9));
        let right: Vec<f64> = kept.iter().map(|&row| (row as f64).sin()).collect();
        let afresh = Cholesky::new(&Matrix::from_fn(40, 40, |a, b| cell(kept[a], kept[b]))).unwrap().solve(&right);
        let found = factor.backward(&factor.forward(Padded::new(right.into_iter())));
        assert!(found.values().iter().zip(afresh).all(|(found, afresh)| (found - afresh).abs() < 1e-10));
    }
}
