//! Where the training rows lie, and how far a new row is from them.

use jominy_base::Matrix;
use jominy_base::caps::Cap;
use jominy_base::statistics::{median, quantile, range};
use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use crate::preprocessing::varies;
use crate::vector::LANES;
use crate::{Data, Feature};

/// A value may pass its training range by this share of the range and still count as inside.
pub const TOLERANCE: f64 = 0.05;
/// A row is outside when it is this many times further from the data than 95 in 100 recipes are from the next.
const LONELY: f64 = 1.5;
/// However dense the table, a row this near to it, in ranges, is inside.
pub const LEAST_LIMIT: f64 = 0.15;

/// The range of one input. Descriptors have none: they follow from the composition.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub column: usize,
    pub low: f64,
    pub high: f64,
    /// What a blank counts as.
    pub fill: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    /// The inputs that vary. Each counts from 0 to 1 over its range.
    pub extents: Vec<Extent>,
    /// The inputs that had one value. Nothing is known of any other.
    pub constants: Vec<Extent>,
    /// A row for each of `extents` and a column for each kept recipe, the last repeated to fill whole vectors.
    pub points: Matrix,
    /// The distance from the nearest point beyond which a row is outside.
    pub limit: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Remoteness {
    /// To the nearest training row, in ranges.
    pub distance: f64,
    /// The mean over the inputs of the squared distance beyond their ranges, in ranges.
    pub overshoot: f64,
    pub outside: bool,
}

impl Extent {
    /// Of the inputs that vary, and of those that have one value.
    fn of_inputs(data: &Data) -> (Vec<Self>, Vec<Self>) {
        let mut extents = vec![];
        let mut constants = vec![];
        for column in (0..data.x.cols()).filter(|&column| data.features[column] != Feature::Descriptor) {
            let known: Vec<f64> = data.x.column(column).filter(|value| !value.is_nan()).collect();
            if !known.is_empty() {
                let (low, high) = range(known.iter().copied());
                let list = if varies(&known) { &mut extents } else { &mut constants };
                list.push(Extent { column, low, high, fill: median(&known) });
            }
        }
        (extents, constants)
    }

    pub(crate) fn of_varying(data: &Data) -> Vec<Self> {
        Self::of_inputs(data).0
    }

    #[inline]
    pub fn share(&self, row: &[f64]) -> f64 {
        let value = row[self.column];
        (if value.is_nan() { self.fill } else { value } - self.low) / (self.high - self.low)
    }
}

impl Reach {
    pub fn new(data: &Data) -> Self {
        let (reach, count) = Self::unlimited(data);
        let points = &reach.points;
        let gaps: Vec<f64> =
            (0..count).map(|at| nearest(points, &points.column(at).collect::<Vec<_>>(), 0.0)).collect();
        Self { limit: (LONELY * quantile(&gaps, 0.95)).clamp(LEAST_LIMIT, f64::MAX), ..reach }
    }

    /// From each row of `x` to the nearest of `data`, in ranges.
    pub(crate) fn distances(data: &Data, x: &Matrix) -> Vec<f64> {
        Self::unlimited(data).0.measure(x).iter().map(|far| far.distance).collect()
    }

    /// With the number of recipes kept. The limit would take every pair of them.
    fn unlimited(data: &Data) -> (Self, usize) {
        let (extents, constants) = Extent::of_inputs(data);
        let firsts = data.first_of_each_recipe();
        let count = firsts.len().min(Cap::ReachRecipes.most());
        let kept = |at: usize| data.x.row(firsts[at.min(count - 1) * firsts.len() / count]);
        let points = Matrix::from_fn(extents.len(), count.next_multiple_of(LANES), |i, at| extents[i].share(kept(at)));
        (Self { extents, constants, points, limit: f64::MAX }, count)
    }

    /// `x` is in the caller's units.
    pub fn measure(&self, x: &Matrix) -> Vec<Remoteness> {
        let mut shares = vec![0.0; self.extents.len()];
        let measure = |row: &[f64]| {
            shares
                .iter_mut()
                .zip(&self.extents)
                .for_each(|(share, extent)| *share = extent.share(row).clamp(-1e6, 1e6));
            let beyond = shares.iter().map(|share| (share - share.clamp(0.0, 1.0)).abs());
            // A change in an input that never varied counts as one whole range.
            let changed = self.constants.iter().filter(|c| (row[c.column] - c.fill).abs() > 1e-9 * c.fill.abs());
            let changed = changed.count() as f64;
            let inputs = self.extents.len().max(1) as f64;
            let gap = if self.extents.is_empty() { 0.0 } else { nearest(&self.points, &shares, -1.0) };
            Remoteness {
                distance: (gap * gap + changed).sqrt(),
                overshoot: (beyond.clone().map(|by| by * by).sum::<f64>() + changed) / inputs,
                outside: changed > 0.0 || gap > self.limit || beyond.fold(0.0, f64::max) > TOLERANCE,
            }
        };
        x.iter_rows().map(measure).collect()
    }
}

/// The least distance from `point` to a column of `points`, among those whose square is above `above`.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn nearest(points: &Matrix, point: &[f64], above: f64) -> f64 {
    let blocks = points.cols() / LANES;
    let values = points.values().as_chunks::<LANES>().0;
    let mut least = [f64::INFINITY; LANES];
    for block in 0..blocks {
        let mut squared = [0.0; LANES];
        for (input, a) in point.iter().enumerate() {
            let b = &values[input * blocks + block];
            for lane in 0..LANES {
                squared[lane] += (a - b[lane]) * (a - b[lane]);
            }
        }
        for lane in 0..LANES {
            least[lane] =
                if squared[lane] > above && squared[lane] < least[lane] { squared[lane] } else { least[lane] };
        }
    }
    least.into_iter().fold(f64::INFINITY, f64::min).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_outside_beyond_a_range_in_a_hole_or_off_a_constant() {
        let along_the_diagonal = Matrix::from_fn(21, 3, |row, col| if col == 2 { 7.0 } else { row as f64 });
        let reach = Reach::new(&Data::new(along_the_diagonal, vec![0.0; 21]));
        let rows = [[3.5, 3.5, 7.0], [10.0, f64::NAN, f64::NAN], [21.2, 20.0, 7.0], [2.0, 18.0, 7.0], [3.0, 3.0, 8.0]];
        let found = reach.measure(&Matrix::from_rows(3, rows));
        assert_eq!(found.iter().map(|row| row.outside).collect::<Vec<_>>(), [false, false, true, true, true]);
        assert!((found[3].distance - 0.4 * 2f64.sqrt()).abs() < 1e-12);
    }
}
