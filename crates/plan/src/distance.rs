//! How unlike two experiments are, and whether they are the same one.

use std::collections::HashSet;

use jominy_base::statistics::range;
use jominy_base::{Matrix, Scale};
use multiversion::multiversion;

use crate::Dimension;

/// Euclidean, with each number as a share of its range on its scale, and each unlike category counted as one whole
/// range. A blank differs from nothing.
#[derive(Clone, Debug, Default)]
pub struct Distance {
    /// Each variable with its scale, and one over its range on that.
    numbers: Vec<(usize, Scale, f64)>,
    categories: Vec<usize>,
}

impl Distance {
    /// Scales `numbers` by the ranges that they span in `tables`.
    pub fn over_rows(tables: &[&Matrix], numbers: &[(usize, Scale)], categories: &[usize]) -> Self {
        let weigh = |&(variable, scale): &(usize, Scale)| {
            let values = tables.iter().flat_map(|table| table.column(variable)).map(|value| scale.apply(value));
            let (low, high) = range(values.filter(|value| value.is_finite()));
            (high > low).then(|| (variable, scale, 1.0 / (high - low)))
        };
        Self { numbers: numbers.iter().filter_map(weigh).collect(), categories: categories.to_vec() }
    }

    pub(crate) fn over_dimensions(dimensions: &[Dimension]) -> Self {
        let mut distance = Self::default();
        for (variable, dimension) in dimensions.iter().enumerate() {
            match dimension {
                Dimension::Chosen(axis) if axis.is_category() => distance.categories.push(variable),
                Dimension::Chosen(axis) if axis.count() > 1 => {
                    let [low, high] = <[f64; 2]>::from(axis.bounds()).map(|end| axis.scale().apply(end));
                    distance.numbers.push((variable, axis.scale(), 1.0 / (high - low)));
                }
                _ => {}
            }
        }
        distance
    }

    pub fn between(&self, a: &[f64], b: &[f64]) -> f64 {
        self.squared(a, b).sqrt()
    }

    /// To the nearest of `rows`; infinite where there is none.
    pub fn to_nearest(&self, row: &[f64], rows: &Matrix) -> f64 {
        rows.iter_rows().map(|other| self.squared(row, other)).fold(f64::INFINITY, f64::min).sqrt()
    }

    pub fn is_within(&self, row: &[f64], rows: &Matrix, radius: f64) -> bool {
        let limit = radius * radius;
        // Most rows are ruled out by their first few variables.
        let close = |other: &[f64]| {
            self.terms(row, other).try_fold(0.0, |sum, term| Some(sum + term).filter(|&sum| sum <= limit))
        };
        rows.iter_rows().any(|other| close(other).is_some())
    }

    /// Each number in ranges, and then each category.
    fn place(&self, row: &[f64]) -> impl Iterator<Item = f64> {
        let numbers = self.numbers.iter().map(|&(variable, scale, weight)| scale.apply(row[variable]) * weight);
        numbers.chain(self.categories.iter().map(|&variable| row[variable]))
    }

    fn squared(&self, a: &[f64], b: &[f64]) -> f64 {
        self.terms(a, b).sum()
    }

    fn terms(&self, a: &[f64], b: &[f64]) -> impl Iterator<Item = f64> {
        // `max` turns the NaN of a blank into zero.
        let term = |&(variable, scale, weight): &(usize, Scale, f64)| {
            ((scale.apply(a[variable]) - scale.apply(b[variable])) * weight).powi(2).max(0.0)
        };
        let numbers = self.numbers.iter().map(term);
        numbers.chain(self.categories.iter().map(|&variable| f64::from((a[variable] - b[variable]).abs() > 0.5)))
    }
}

/// Rows that many others are measured against, scaled once and kept variable by variable.
pub(crate) struct Neighbours<'a> {
    distance: &'a Distance,
    places: Matrix,
}

impl<'a> Neighbours<'a> {
    pub fn new(distance: &'a Distance, rows: &Matrix) -> Self {
        let variables = distance.numbers.len() + distance.categories.len();
        let places = rows.iter_rows().flat_map(|row| distance.place(row)).collect();
        Self { distance, places: Matrix::new(rows.rows(), variables, places).transposed() }
    }

    /// As [`Distance::to_nearest`].
    pub fn to_nearest(&self, row: &[f64]) -> f64 {
        least_square(&self.places, &Vec::from_iter(self.distance.place(row)), self.distance.numbers.len()).sqrt()
    }
}

/// After the first `numbers` come categories, whose levels are whole numbers.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn least_square(places: &Matrix, place: &[f64], numbers: usize) -> f64 {
    let mut squares = vec![0.0; places.cols()];
    for (variable, own) in place.iter().enumerate() {
        let most = if variable < numbers { f64::INFINITY } else { 1.0 };
        for (square, other) in squares.iter_mut().zip(places.row(variable)) {
            *square += (own - other).powi(2).max(0.0).min(most);
        }
    }
    squares.into_iter().fold(f64::INFINITY, f64::min)
}

/// A set of rows, in which values that agree to about eleven digits are the same.
#[derive(Clone, Debug, Default)]
pub struct Seen(HashSet<u64>);

impl Seen {
    pub fn of(tables: &[&Matrix]) -> Self {
        Self(tables.iter().flat_map(|table| table.iter_rows()).map(fingerprint).collect())
    }

    /// Whether the row is new.
    pub fn insert(&mut self, row: &[f64]) -> bool {
        self.0.insert(fingerprint(row))
    }

    pub fn contains(&self, row: &[f64]) -> bool {
        self.0.contains(&fingerprint(row))
    }
}

pub(crate) fn fingerprint(row: &[f64]) -> u64 {
    const DROPPED_BITS: u32 = 16;
    row.iter().fold(0, |hash: u64, value| {
        let bits = if value.is_finite() { (value + 0.0).to_bits() + (1 << (DROPPED_BITS - 1)) } else { u64::MAX };
        let mixed = (hash.rotate_left(23) ^ (bits >> DROPPED_BITS)).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        mixed ^ (mixed >> 29)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_makes_no_new_row_but_order_does() {
        let seen = Seen::of(&[&Matrix::new(1, 3, vec![0.3, 0.0, f64::NAN])]);
        assert!(seen.contains(&[0.1 + 0.2, -0.0, f64::NAN]));
        assert!(!seen.contains(&[0.0, 0.3, f64::NAN]) && !seen.contains(&[0.300_000_1, 0.0, f64::NAN]));
    }

    #[test]
    fn neighbours_are_as_near_as_they_are_row_by_row() {
        let value = |row: usize, at: usize| if row % 7 == at { f64::NAN } else { (1 + row * (at + 2) % 11) as f64 };
        let all = Matrix::from_fn(40, 3, value);
        let distance = Distance::over_rows(&[&all], &[(0, Scale::Linear), (2, Scale::Log)], &[1]);
        for known in [vec![], vec![3, 4, 5], Vec::from_iter(0..9)] {
            let known = all.select_rows(&known);
            let neighbours = Neighbours::new(&distance, &known);
            for row in all.iter_rows() {
                let [found, expected] = [neighbours.to_nearest(row), distance.to_nearest(row, &known)];
                assert!(found == expected || (found - expected).abs() < 1e-12, "{found} against {expected}");
            }
        }
    }

    #[test]
    fn ranges_categories_and_blanks_count_as_stated() {
        let rows = Matrix::new(2, 3, vec![0.0, 0.0, 1.0, 200.0, 3.0, f64::NAN]);
        let distance = Distance::over_rows(&[&rows], &[(0, Scale::Linear), (2, Scale::Linear)], &[1]);
        assert_eq!(distance.between(rows.row(0), rows.row(1)), 2f64.sqrt());
        assert!(
            distance.is_within(&[20.0, 0.0, 1.0], &rows, 0.11) && !distance.is_within(&[20.0, 0.0, 1.0], &rows, 0.09)
        );
    }
}
