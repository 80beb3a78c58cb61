//! Partial least squares for one target, by NIPALS (Wold, Sjöström and Eriksson, 2001), with row weights.

use jominy_base::Matrix;
use jominy_base::statistics::weighted_mean;

use crate::data::pick;
use crate::ridge::Linear;
use crate::vector::{add_scaled, dot};
use crate::{Domain, Parameter, Prepared, Request, Requests, Sample, Settings, Value};

const MOST_SEARCHED: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Pls {
    /// Fewer are used where the inputs run out of directions, or the target is fitted exactly.
    pub components: usize,
}

/// A row's score on a component is `(x − centres) · direction`. Scores are uncorrelated, with variance 1.
pub(crate) struct Components {
    pub centres: Vec<f64>,
    /// One row for each component.
    pub directions: Matrix,
    mean: f64,
    /// Of the target on each score.
    slopes: Vec<f64>,
}

impl Pls {
    pub const COMPONENTS: Parameter = Parameter { name: "components", domain: Domain::Integer { low: 1, high: 1000 } };
    pub const PARAMETERS: &[Parameter] = &[Self::COMPONENTS];

    pub fn new(settings: &Settings) -> Self {
        Self { components: settings.count("components").unwrap_or(2) }
    }

    pub fn default_search(prepared: &Prepared) -> Requests {
        let most = prepared.x.cols().min(prepared.rows() / 2).clamp(1, MOST_SEARCHED);
        Requests::from([("components".into(), Request::Among((1..=most as i64).map(Value::Integer).collect()))])
    }

    pub fn fit(&self, prepared: &Prepared, sample: &Sample) -> Linear {
        let Components { centres, directions, mean, slopes: by_score } = self.extract(prepared, sample);
        let mut slopes = vec![0.0; centres.len()];
        directions.iter_rows().zip(by_score).for_each(|(direction, slope)| add_scaled(&mut slopes, slope, direction));
        Linear { offset: mean - dot(&slopes, &centres), slopes }
    }

    pub(crate) fn extract(&self, prepared: &Prepared, sample: &Sample) -> Components {
        let weights = sample.weights(&prepared.weights);
        let total: f64 = weights.iter().sum();
        // Rows are multiplied by the root of their share of the weight, so that plain dot products are covariances.
        let standardise = |values: &mut [f64]| {
            let centre = weighted_mean(values, &weights);
            values.iter_mut().zip(&weights).for_each(|(value, w)| *value = (*value - centre) * (w / total).sqrt());
            centre
        };
        let mut columns = prepared.x.select_rows(&sample.rows).transposed();
        let mut y = pick(&prepared.y, &sample.rows);
        let inputs = columns.rows();
        let centres = (0..inputs).map(|col| standardise(columns.row_mut(col))).collect();
        let mean = standardise(&mut y);
        let mut directions = Matrix::zeros(0, inputs);
        let mut loadings = Matrix::zeros(0, inputs);
        let mut slopes = vec![];
        let least_covariance = 1e-10 * (dot(columns.values(), columns.values()) * dot(&y, &y)).sqrt();
        for _ in 0..self.components.min(inputs) {
            let covariances: Vec<f64> = columns.iter_rows().map(|column| dot(column, &y)).collect();
            if dot(&covariances, &covariances).sqrt() <= least_covariance {
                break;
            }
            let mut scores = vec![0.0; y.len()];
            columns.iter_rows().zip(&covariances).for_each(|(column, &share)| add_scaled(&mut scores, share, column));
            // The same scores, as a direction among the inputs before any component was taken out of them.
            let mut direction = covariances.clone();
            for (earlier, loading) in directions.iter_rows().zip(loadings.iter_rows()) {
                add_scaled(&mut direction, -dot(loading, &covariances), earlier);
            }
            let size = dot(&scores, &scores).sqrt();
            scores.iter_mut().chain(&mut direction).for_each(|value| *value /= size);
            let take_out = |values: &mut [f64]| {
                let loading = dot(values, &scores);
                add_scaled(values, -loading, &scores);
                loading
            };
            loadings.push_row(&(0..inputs).map(|col| take_out(columns.row_mut(col))).collect::<Vec<_>>());
            slopes.push(take_out(&mut y));
            directions.push_row(&direction);
        }
        Components { centres, directions, mean, slopes }
    }
}
