//! Filling blanks, dropping columns and scaling, all learnt from training rows alone.

use std::ops::Range;
use std::str::FromStr;

use jominy_base::statistics::{median, range, root_mean_square, weighted_mean};
use jominy_base::{Matrix, Scale};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Data, Error, Prepared};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Scaling {
    /// Mean 0 and standard deviation 1.
    #[default]
    Standard,
    /// From 0 to 1.
    MinMax,
}

impl FromStr for Scaling {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "standard" => Ok(Self::Standard),
            "min-max" => Ok(Self::MinMax),
            _ => Err(Error::BadSetting {
                name: "scaling".into(),
                value: name.into(),
                allowed: "standard, min-max".into(),
            }),
        }
    }
}

/// `scaled = (value - centre) / width`
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Affine {
    pub centre: f64,
    pub width: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preprocessing {
    /// The columns that the model sees. `fills` and `scales` run along this list.
    pub columns: Vec<usize>,
    /// What a blank counts as: the training median.
    pub fills: Vec<f64>,
    pub scales: Vec<Affine>,
    pub target: Affine,
    /// What the target was taken onto, before `target`.
    #[serde(default)]
    pub target_scale: Scale,
}

impl Affine {
    fn learn(values: &[f64], weights: &[f64], scaling: Scaling) -> Self {
        let (centre, width) = match scaling {
            Scaling::Standard => {
                let (mean, mean_weight) = (weighted_mean(values, weights), jominy_base::statistics::mean(weights));
                let gaps = values.iter().zip(weights).map(|(value, w)| (value - mean) * (w / mean_weight).sqrt());
                (mean, root_mean_square(gaps))
            }
            Scaling::MinMax => {
                let (low, high) = range(values.iter().copied());
                (low, high - low)
            }
        };
        Self { centre, width: if width > 0.0 && varies(values) { width } else { 1.0 } }
    }

    #[inline]
    pub fn apply(self, value: f64) -> f64 {
        (value - self.centre) / self.width
    }

    #[inline]
    pub fn undo(self, scaled: f64) -> f64 {
        self.centre + scaled * self.width
    }
}

/// Whether values differ by more than the rounding of whatever computed them.
pub(crate) fn varies(values: &[f64]) -> bool {
    let (low, high) = range(values.iter().copied());
    high - low > 1e-12 * low.abs().max(high.abs())
}

impl Preprocessing {
    /// Keeps the columns that vary among these rows.
    pub fn learn(data: &Data, scaling: Scaling) -> Self {
        let target = Affine::learn(&data.y, &data.weights, scaling);
        let mut learnt = Self { columns: vec![], fills: vec![], scales: vec![], target, target_scale: Scale::Linear };
        for column in 0..data.x.cols() {
            let known: Vec<f64> = data.x.column(column).filter(|value| !value.is_nan()).collect();
            if varies(&known) {
                let fill = median(&known);
                let filled: Vec<f64> = data.x.column(column).map(|value| or(value, fill)).collect();
                learnt.columns.push(column);
                learnt.fills.push(fill);
                learnt.scales.push(Affine::learn(&filled, &data.weights, scaling));
            }
        }
        learnt
    }

    /// Narrows to some of the kept columns, given by their place among them.
    pub fn keep(&self, places: &[usize]) -> Self {
        use crate::data::pick;
        Self {
            columns: pick(&self.columns, places),
            fills: pick(&self.fills, places),
            scales: pick(&self.scales, places),
            target: self.target,
            target_scale: self.target_scale,
        }
    }

    /// What one step of the scaled target is worth in the caller's unit, at its centre.
    pub fn unit(&self) -> f64 {
        self.target.width * self.target_scale.slope(self.target_scale.undo(self.target.centre))
    }

    pub fn apply(&self, x: &Matrix) -> Matrix {
        self.apply_to(x, 0..x.rows())
    }

    pub(crate) fn apply_to(&self, x: &Matrix, rows: Range<usize>) -> Matrix {
        let mut values = Vec::with_capacity(rows.len() * self.columns.len());
        for row in rows.clone().map(|row| x.row(row)) {
            let steps = self.columns.iter().zip(&self.fills).zip(&self.scales);
            values.extend(steps.map(|((&column, &fill), scale)| scale.apply(or(row[column], fill))));
        }
        Matrix::new(rows.len(), self.columns.len(), values)
    }

    pub fn prepare(&self, data: &Data) -> Prepared {
        Prepared::new(self, data)
    }
}

#[inline]
fn or(value: f64, fill: f64) -> f64 {
    if value.is_nan() { fill } else { value }
}
