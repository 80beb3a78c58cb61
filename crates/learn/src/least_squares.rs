//! Ordinary least squares, and the classical tests and intervals on it.
//!
//! Columns are admitted one at a time by Gram-Schmidt, and not factored at once, because callers need to know which
//! column repeats which earlier ones, and to try many candidates against one basis.

use jominy_base::Matrix;
use statrs::distribution::{ContinuousCDF, FisherSnedecor};

use crate::algebra::Cholesky;
use crate::vector::{add_scaled, dot};

/// A column with less than this share of its length outside the basis adds nothing to it.
const DEPENDENT: f64 = 1e-7;

/// The columns so far, as X = QR.
#[derive(Clone, Debug, Default)]
pub struct Basis {
    directions: Vec<Vec<f64>>,
    /// Column j of R, down to its diagonal.
    triangle: Vec<Vec<f64>>,
}

#[derive(Clone, Debug)]
pub struct Regression {
    pub coefficients: Vec<f64>,
    pub residuals: Vec<f64>,
    pub leverages: Vec<f64>,
    /// (XᵀX)⁻¹
    inverse: Matrix,
}

impl Basis {
    /// Without the columns that repeat earlier ones.
    pub fn of(columns: impl IntoIterator<Item = impl AsRef<[f64]>>) -> Self {
        let mut basis = Self::default();
        columns.into_iter().for_each(|column| _ = basis.admit(column.as_ref()));
        basis
    }

    pub fn rank(&self) -> usize {
        self.directions.len()
    }

    pub fn directions(&self) -> &[Vec<f64>] {
        &self.directions
    }

    /// Whether the column added a direction.
    pub fn admit(&mut self, column: &[f64]) -> bool {
        let (mut along, mut rest) = self.split(column);
        let length = dot(&rest, &rest).sqrt();
        let is_new = length > DEPENDENT * dot(column, column).sqrt();
        if is_new {
            rest.iter_mut().for_each(|value| *value /= length);
            along.push(length);
            self.directions.push(rest);
            self.triangle.push(along);
        }
        is_new
    }

    /// What the admitted columns leave of `values`.
    pub fn residuals(&self, values: &[f64]) -> Vec<f64> {
        self.split(values).1
    }

    /// One for each admitted column.
    pub fn coefficients(&self, values: &[f64]) -> Vec<f64> {
        self.back_substituted(self.split(values).0)
    }

    /// The diagonal of the hat matrix.
    pub fn leverages(&self, rows: usize) -> Vec<f64> {
        (0..rows).map(|row| self.directions.iter().map(|direction| direction[row].powi(2)).sum()).collect()
    }

    pub fn regress(&self, values: &[f64]) -> Regression {
        let rank = self.rank();
        let unit = |at: usize| self.back_substituted((0..rank).map(|other| f64::from(other == at)).collect());
        let root = Matrix::from_rows(rank, (0..rank).map(unit)).transposed();
        Regression {
            coefficients: self.coefficients(values),
            residuals: self.residuals(values),
            leverages: self.leverages(values.len()),
            inverse: Matrix::from_fn(rank, rank, |row, col| dot(root.row(row), root.row(col))),
        }
    }

    /// The lengths along each direction, and the rest. A second pass takes out what rounding left in the first.
    fn split(&self, values: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let mut rest = values.to_vec();
        let mut along = vec![0.0; self.rank()];
        for _ in 0..2 {
            for (direction, total) in self.directions.iter().zip(&mut along) {
                let length = dot(direction, &rest);
                add_scaled(&mut rest, -length, direction);
                *total += length;
            }
        }
        (along, rest)
    }

    fn back_substituted(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (at, column) in self.triangle.iter().enumerate().rev() {
            values[at] /= column[at];
            let solved = values[at];
            add_scaled(&mut values[..at], -solved, &column[..at]);
        }
        values
    }
}

impl Regression {
    pub fn error_freedom(&self) -> usize {
        self.residuals.len() - self.coefficients.len()
    }

    pub fn error_squares(&self) -> f64 {
        dot(&self.residuals, &self.residuals)
    }

    /// NaN where the model leaves no freedom for error.
    pub fn error_variance(&self) -> f64 {
        if self.error_freedom() == 0 { f64::NAN } else { self.error_squares() / self.error_freedom() as f64 }
    }

    /// By how much the error's sum of squares would grow without these columns.
    pub fn adjusted_squares(&self, columns: std::ops::Range<usize>) -> f64 {
        let first = columns.start;
        let block = Matrix::from_fn(columns.len(), columns.len(), |row, col| self.inverse[(first + row, first + col)]);
        let own = &self.coefficients[columns];
        Cholesky::new(&block).map_or(f64::NAN, |factor| dot(own, &factor.solve(own)))
    }

    /// The variance of `weights · coefficients`, in units of the error's.
    pub fn relative_variance(&self, weights: &[f64]) -> f64 {
        self.inverse.iter_rows().zip(weights).map(|(row, weight)| weight * dot(row, weights)).sum()
    }

    /// How many standard errors on each side make an interval of this chance.
    pub fn deviations(&self, chance: f64) -> f64 {
        crate::calibration::student(0.5 + chance / 2.0, self.error_freedom() as f64)
    }

    /// The sum of squared leave-one-out errors. NaN where some row alone settles a coefficient.
    pub fn press(&self) -> f64 {
        let left_out = |(residual, leverage): (&f64, &f64)| {
            if *leverage < 1.0 - 1e-9 { (residual / (1.0 - leverage)).powi(2) } else { f64::NAN }
        };
        self.residuals.iter().zip(&self.leverages).map(left_out).sum()
    }
}

/// The chance of a ratio of mean squares this large, where the two share one variance.
pub fn f_test(ratio: f64, freedom: usize, error_freedom: usize) -> f64 {
    let curve = FisherSnedecor::new(freedom as f64, error_freedom as f64).ok().filter(|_| ratio.is_finite());
    curve.map_or(f64::NAN, |curve| curve.sf(ratio))
}
