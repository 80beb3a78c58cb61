//! Measurement error, from repeated readings of one specimen and from specimens made again.

use std::collections::HashMap;

use jominy_base::Matrix;
use jominy_base::statistics::root_mean_square;
use jominy_learn::Readings;
use serde::{Deserialize, Serialize};

use super::Target;
use crate::Observation;

/// The pooled scatter of a target's measurements, as standard deviations in its unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scatter {
    /// Between readings of one specimen, such as indents.
    pub readings: Option<f64>,
    /// The usual standard error of one specimen's mean of those readings.
    pub of_mean: Option<f64>,
    /// Between specimens made again with the same inputs.
    pub specimens: Option<f64>,
    /// The degrees of freedom behind `specimens`.
    pub repeats: usize,
}

impl Scatter {
    /// The error that no model can beat. Remade specimens tell it best, since they scatter more than readings do.
    pub fn floor(&self) -> f64 {
        self.specimens.unwrap_or(0.0).max(self.of_mean.unwrap_or(0.0))
    }
}

/// The scatter that a target's measurements show. It is reported, and weighs no row: the learners pool their own
/// inside each fold. `recipes` lists the sets of rows that have equal inputs.
pub(crate) fn scatter(target: &Target, recipes: &[Vec<usize>]) -> Option<Scatter> {
    let readings: Vec<Readings> = target.observations.iter().map(|seen| seen.readings()).collect();
    let within = Readings::pooled(&readings);
    let of_mean = within.map(|pooled| {
        let exact = target.observations.iter().filter(|seen| seen.value().is_some());
        root_mean_square(exact.map(|seen| seen.readings().error(pooled))).max(0.0)
    });
    let remade = |rows: &Vec<usize>| {
        let values: Vec<f64> = rows.iter().filter_map(|&row| target.observations[row].value()).collect();
        // The very same value twice is more likely one result copied than a repeat.
        let is_copy = values.windows(2).all(|pair| pair[0] == pair[1]);
        (!is_copy).then(|| (values.len() - 1, Readings::of(values.into_iter()).1))
    };
    let (repeats, remade): (Vec<usize>, Vec<Readings>) = recipes.iter().filter_map(remade).unzip();
    let between = Readings::pooled(&remade);
    within.or(between).map(|_| Scatter {
        readings: within.map(f64::sqrt),
        of_mean,
        specimens: between.map(f64::sqrt),
        repeats: repeats.iter().sum(),
    })
}

/// The sets of two or more rows with equal inputs. Rows with a blank are not known to be equal.
pub(crate) fn recipes(rows: &Matrix) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> =
        (0..rows.rows()).filter(|&row| rows.row(row).iter().all(|value| !value.is_nan())).collect();
    order.sort_by(|&one, &other| rows.row(one).partial_cmp(rows.row(other)).unwrap_or(std::cmp::Ordering::Equal));
    order
        .chunk_by(|&one, &other| rows.row(one) == rows.row(other))
        .filter(|set| set.len() > 1)
        .map(<[usize]>::to_vec)
        .collect()
}

/// The rows of each specimen, if a column labels most rows as repeated readings: one label, and the same inputs.
pub(crate) fn specimens(labels: &[Option<usize>], rows: &Matrix) -> Option<Vec<Vec<usize>>> {
    let mut specimens = Vec::<Vec<usize>>::new();
    let mut known = HashMap::new();
    for (row, label) in labels.iter().enumerate() {
        let new = specimens.len();
        let specimen = label.map_or(new, |label| *known.entry(label).or_insert(new));
        specimens.resize_with(new.max(specimen + 1), Vec::new);
        specimens[specimen].push(row);
    }
    let is_same = |one: usize, other: usize| {
        rows.row(one).iter().zip(rows.row(other)).all(|(a, b)| a == b || a.is_nan() && b.is_nan())
    };
    let is_one_recipe = |specimen: &Vec<usize>| specimen.iter().all(|&row| is_same(row, specimen[0]));
    (3 * specimens.len() <= 2 * labels.len() && specimens.len() > 1 && specimens.iter().all(is_one_recipe))
        .then_some(specimens)
}

/// Makes each specimen's rows into one, whose value is their mean.
pub(crate) fn average(target: &mut Target, specimens: &[Vec<usize>]) {
    let mean = |rows: &Vec<usize>| Observation::mean(rows.iter().map(|&row| target.observations[row]));
    target.observations = specimens.iter().map(mean).collect();
}
