//! Training rows after preprocessing, with the work that every inner fold, trial and bootstrap on them shares.

use std::sync::OnceLock;

use jominy_base::statistics::mean;
use jominy_base::{Matrix, Scale, Seed};
use rand::seq::index;

use crate::data::{pick, recipes_of, renumber};
use crate::kernel::Points;
use crate::lanes::Padded;
use crate::tree::Columns;
use crate::{Affine, Bound, Data, Feature, Preprocessing};

/// Past this, reading a distance from memory is no faster than computing it.
const MOST_ROWS_WITH_DISTANCES: usize = 1000;

pub struct Prepared {
    /// Scaled, with no blank and no constant column. There may be no column at all.
    pub x: Matrix,
    /// Scaled by `target`.
    pub y: Vec<f64>,
    distances: OnceLock<Vec<Padded>>,
    pub features: Vec<Feature>,
    /// How each column of `x` was scaled, for learners that need the values as given.
    pub scales: Vec<Affine>,
    pub target: Affine,
    /// What each column, and the target, had been taken onto before that.
    pub input_scales: Vec<Scale>,
    pub target_scale: Scale,
    /// See [`Preprocessing::unit`].
    pub unit: f64,
    /// The caller's weights, lowered where a row's measurement error is large.
    pub weights: Vec<f64>,
    tree_columns: OnceLock<Columns>,
    recipes: OnceLock<Vec<usize>>,
    /// The standard error of each measurement, on the scale of `y`.
    pub errors: Option<Vec<f64>>,
    /// For inner folds; see [`Data::blocks`]. Rows of a single group are parted as if they had none.
    pub blocks: Vec<usize>,
    /// None unless there are several, and some row shares its group.
    pub groups: Option<Vec<usize>>,
    pub bounds: Vec<Option<Bound>>,
}

impl Prepared {
    pub(crate) fn new(preprocessing: &Preprocessing, data: &Data) -> Self {
        let target = preprocessing.target;
        let errors: Option<Vec<f64>> = data.errors().map(|errors| errors.iter().map(|e| e / target.width).collect());
        let mut weights = data.weights.clone();
        if let Some(errors) = &errors {
            weights.iter_mut().zip(precisions(errors)).for_each(|(weight, precision)| *weight *= precision);
        }
        Self {
            x: preprocessing.apply(&data.x),
            y: data.y.iter().map(|&value| target.apply(value)).collect(),
            distances: OnceLock::new(),
            features: pick(&data.features, &preprocessing.columns),
            scales: preprocessing.scales.clone(),
            input_scales: preprocessing
                .columns
                .iter()
                .map(|&at| data.input_scales.get(at).copied().unwrap_or_default())
                .collect(),
            target_scale: preprocessing.target_scale,
            target,
            weights,
            tree_columns: OnceLock::new(),
            recipes: OnceLock::new(),
            errors,
            blocks: Some(data.blocks()).filter(|blocks| blocks.contains(&1)).unwrap_or_else(|| data.recipes()),
            groups: data.telling_groups().map(Vec::from),
            bounds: data.bounds.clone(),
            unit: preprocessing.unit(),
        }
    }

    pub(crate) fn tree_columns(&self) -> &Columns {
        self.tree_columns.get_or_init(|| Columns::new(&self.x))
    }

    /// Numbers the rows so that those with equal `x` share a number.
    pub(crate) fn recipes(&self) -> &[usize] {
        self.recipes.get_or_init(|| recipes_of(&self.x))
    }

    /// The same rows with only some of the columns.
    pub(crate) fn narrowed(&self, columns: &[usize]) -> Self {
        self.part(&(0..self.rows()).collect::<Vec<_>>(), columns)
    }

    /// `x` is this one's with one more column, on a like scale. It goes with the descriptors, if there are any.
    pub(crate) fn widened(&self, x: Matrix) -> Self {
        let mut wider = Self { x, ..self.narrowed(&Vec::from_iter(0..self.x.cols())) };
        let described = self.features.contains(&Feature::Descriptor);
        wider.features.push(if described { Feature::Descriptor } else { Feature::Number });
        wider.scales.push(Affine { centre: 0.0, width: 1.0 });
        wider.input_scales.push(Scale::Linear);
        wider
    }

    /// Some rows and columns, scaled as they are here.
    pub(crate) fn part(&self, rows: &[usize], columns: &[usize]) -> Self {
        Self {
            x: Matrix::from_fn(rows.len(), columns.len(), |row, col| self.x[(rows[row], columns[col])]),
            y: pick(&self.y, rows),
            distances: OnceLock::new(),
            features: pick(&self.features, columns),
            scales: pick(&self.scales, columns),
            target: self.target,
            input_scales: pick(&self.input_scales, columns),
            target_scale: self.target_scale,
            weights: pick(&self.weights, rows),
            tree_columns: OnceLock::new(),
            recipes: OnceLock::new(),
            errors: self.errors.as_ref().map(|errors| pick(errors, rows)),
            blocks: renumber(rows.iter().map(|&row| self.blocks[row])),
            groups: self.groups.as_ref().map(|groups| pick(groups, rows)),
            bounds: pick(&self.bounds, rows),
            unit: self.unit,
        }
    }

    /// A random draw of `most` rows, where there are more. A search ranks its options about as well on those.
    pub(crate) fn thinned(&self, most: usize, seed: Seed) -> Option<Self> {
        let rows = (self.rows() > most).then(|| index::sample(&mut seed.label("rows").rng(), self.rows(), most))?;
        Some(self.part(&rows.into_vec(), &(0..self.x.cols()).collect::<Vec<_>>()))
    }

    pub(crate) fn can_be_split(&self) -> bool {
        self.blocks.iter().any(|&block| block > 0)
    }

    /// Gets the distances in O(n²) from rows that differ from these by having, or lacking, one column.
    pub(crate) fn take_distances(&self, neighbour: &Self, column: impl ExactSizeIterator<Item = f64>) {
        let Some(theirs) = neighbour.distances() else { return };
        let column = Padded::new(column);
        let sign = if self.x.cols() > neighbour.x.cols() { 1.0 } else { -1.0 };
        let mut distances = theirs.to_vec();
        for (row, own) in distances.iter_mut().zip(column.values()) {
            for (distance, other) in row.values_mut().iter_mut().zip(column.values()) {
                *distance = (*distance + sign * (own - other) * (own - other)).max(0.0);
            }
        }
        self.distances.get_or_init(|| distances);
    }

    /// The squared distance between every two rows, unless there are too many.
    pub(crate) fn distances(&self) -> Option<&[Padded]> {
        let measure = || {
            let points = Points::new(&self.x);
            self.x.iter_rows().map(|row| points.squared_distances(row)).collect()
        };
        (self.rows() <= MOST_ROWS_WITH_DISTANCES).then(|| &self.distances.get_or_init(measure)[..])
    }

    pub fn rows(&self) -> usize {
        self.y.len()
    }
}

/// Weights that average 1. A model misses even an exact measurement, so each variance gains the mean variance; that
/// keeps one lucky set of replicates from taking over the fit.
fn precisions(errors: &[f64]) -> Vec<f64> {
    let variances: Vec<f64> = errors.iter().map(|error| error * error).collect();
    let typical = mean(&variances).max(f64::MIN_POSITIVE);
    let raw: Vec<f64> = variances.iter().map(|variance| typical / (variance + typical)).collect();
    let average = mean(&raw);
    raw.iter().map(|weight| weight / average).collect()
}
