//! Ridge regression: minimises Σ wᵢ (yᵢ − b − xᵢ·β)² + alpha |β|².

use jominy_base::Matrix;
use jominy_base::statistics::weighted_mean;
use serde::{Deserialize, Serialize};

use crate::algebra::{Cholesky, product, view};
use crate::data::pick;
use crate::vector::dot;
use crate::{Domain, Error, Parameter, Prepared, Request, Requests, Sample, Settings};

#[derive(Clone, Debug, PartialEq)]
pub struct Ridge {
    alpha: f64,
}

/// `offset + x·slopes`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    pub offset: f64,
    pub slopes: Vec<f64>,
}

impl Ridge {
    pub const PARAMETERS: &[Parameter] =
        &[Parameter { name: "alpha", domain: Domain::Real { low: 1e-9, high: 1e9, log: true } }];

    pub fn new(settings: &Settings) -> Self {
        Self { alpha: settings.real("alpha").unwrap_or(1.0) }
    }

    pub fn default_search() -> Requests {
        Requests::from([("alpha".into(), Request::Range(1e-3, 1e3))])
    }

    pub fn fit(&self, prepared: &Prepared, sample: &Sample) -> Result<Linear, Error> {
        let x = prepared.x.select_rows(&sample.rows);
        let y = pick(&prepared.y, &sample.rows);
        let weights = sample.weights(&prepared.weights);
        let centres: Vec<f64> = x.transposed().iter_rows().map(|column| weighted_mean(column, &weights)).collect();
        let mean = weighted_mean(&y, &weights);
        let x = Matrix::from_fn(x.rows(), x.cols(), |row, col| (x[(row, col)] - centres[col]) * weights[row].sqrt());
        let y = Matrix::from_fn(y.len(), 1, |row, _| (y[row] - mean) * weights[row].sqrt());
        let x = view(&x);
        let y = view(&y);
        // With more columns than rows the dual problem is the smaller one.
        let slopes = if x.ncols() <= x.nrows() {
            self.solve(product(x.transpose(), x), &product(x.transpose(), y))?
        } else {
            let dual = self.solve(product(x, x.transpose()), &Matrix::from_fn(y.nrows(), 1, |row, _| y[(row, 0)]))?;
            product(x.transpose(), view(&dual))
        };
        Ok(Linear { offset: mean - dot(slopes.values(), &centres), slopes: slopes.into_values() })
    }

    fn solve(&self, mut gram: Matrix, right: &Matrix) -> Result<Matrix, Error> {
        (0..gram.rows()).for_each(|at| gram[(at, at)] += self.alpha);
        let factor = Cholesky::new(&gram).ok_or_else(|| Error::Unsolvable { model: "ridge".into() })?;
        Ok(Matrix::new(right.rows(), 1, factor.solve(right.values())))
    }
}

impl Linear {
    pub fn predict(&self, x: &Matrix) -> Vec<f64> {
        x.iter_rows().map(|row| self.offset + dot(row, &self.slopes)).collect()
    }
}
