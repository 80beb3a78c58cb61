//! The one measure of "near the data". It is the one that marks a prediction as outside, so what it admits is not marked.

use jominy_base::Matrix;
use jominy_base::statistics::quantile;
use jominy_data::dataset::Target;
use jominy_data::{Dataset, Schema, Spec};
use jominy_learn::Data;
use jominy_learn::reach::{Extent, LEAST_LIMIT, Reach, TOLERANCE};
use jominy_model::features::Features;

use crate::Error;

/// The share of the gaps between recipes that count as usual, judged from so many of them.
const USUAL_GAPS: f64 = 0.8;
const MOST_GAPS: usize = 200;

#[derive(Clone)]
pub(crate) struct Nearness {
    pub(super) schema: Schema,
    pub(super) features: Features,
    /// One for each target that counts.
    pub(super) reaches: Vec<Reach>,
}

impl Nearness {
    /// To the rows at which each of `targets` was measured.
    pub fn new<'a>(dataset: &Dataset, spec: &Spec, targets: impl Iterator<Item = &'a Target>) -> Result<Self, Error> {
        // Descriptors follow from the composition, and so have no say in it.
        let features = Features { alloy: None, ..Features::new(&dataset.schema, spec)? };
        let reach = |target: &Target| {
            let x = features.encode(&dataset.schema, &dataset.rows.select_rows(&target.measured_rows()));
            let unread = vec![0.0; x.rows()];
            Reach::new(&Data::new(x, unread))
        };
        let reaches = targets.filter(|target| !target.measured_rows().is_empty()).map(reach).collect();
        Ok(Self { schema: dataset.schema.clone(), features, reaches })
    }

    /// Only as far from the rows as most of them are from each other. The edge of the data is no place to aim for.
    pub fn tightened(mut self) -> Self {
        for reach in &mut self.reaches {
            let points = reach.points.transposed();
            let to_next = |own: &[f64]| {
                let gaps = points.iter_rows().map(|other| squared_gap(own, other));
                gaps.filter(|&gap| gap > 0.0).fold(f64::MAX, f64::min).sqrt()
            };
            let gaps: Vec<f64> =
                points.iter_rows().step_by(points.rows().div_ceil(MOST_GAPS).max(1)).map(to_next).collect();
            reach.limit = reach.limit.min((1.001 * quantile(&gaps, USUAL_GAPS)).max(LEAST_LIMIT));
        }
        self
    }

    /// The same, however far a row lies in these variables.
    pub fn ignoring(&self, variables: &[usize]) -> Self {
        let counts = |extent: &Extent| {
            self.features.sources[extent.column].variable().is_none_or(|variable| !variables.contains(&variable))
        };
        let narrowed = |reach: &Reach| {
            let kept: Vec<usize> = (0..reach.extents.len()).filter(|&at| counts(&reach.extents[at])).collect();
            let mut narrowed = reach.clone();
            narrowed.points = reach.points.select_rows(&kept);
            narrowed.extents.retain(counts);
            narrowed.constants.retain(counts);
            narrowed
        };
        Self { reaches: self.reaches.iter().map(narrowed).collect(), ..self.clone() }
    }

    /// For each row: 1 on a measured row, 0 where it stops counting as near, and below that outside.
    pub fn cover(&self, rows: &Matrix) -> Vec<f64> {
        let x = self.features.encode(&self.schema, rows);
        let mut cover = vec![1.0f64; rows.rows()];
        for reach in &self.reaches {
            for ((cover, far), row) in cover.iter_mut().zip(reach.measure(&x)).zip(x.iter_rows()) {
                // A window is steered by slopes, so this falls evenly across the margin beyond each range too.
                let inside = reach.extents.iter().map(|extent| 0.5 - (extent.share(row) - 0.5).abs());
                let room = (1.0 - far.distance / reach.limit).min(1.0 + inside.fold(0.5, f64::min) / TOLERANCE);
                *cover = cover.min(if far.outside { room.min(-1e-9) } else { room });
            }
        }
        cover
    }

    /// Where rows lie by the first target's measure, in which the distance between them is Euclidean.
    pub fn places(&self, rows: &Matrix) -> Matrix {
        let x = self.features.encode(&self.schema, rows);
        let extents = self.reaches.first().map_or(&[][..], |reach| &reach.extents);
        Matrix::from_fn(x.rows(), extents.len(), |row, at| extents[at].share(x.row(row)))
    }

    /// The numbers of some `places`, from the nearest to `row` to the furthest.
    pub fn nearest_first(&self, row: &[f64], places: &Matrix) -> Vec<usize> {
        let place = self.places(&Matrix::from_rows(row.len(), [row]));
        let gaps: Vec<f64> = places.iter_rows().map(|other| squared_gap(place.row(0), other)).collect();
        let mut order: Vec<usize> = (0..gaps.len()).collect();
        order.sort_by(|&a, &b| gaps[a].total_cmp(&gaps[b]));
        order
    }
}

pub(crate) fn squared_gap(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}
