//! The rows to learn from, as the caller gives them.

use std::collections::HashMap;

use jominy_base::{Matrix, Scale};
use serde::{Deserialize, Serialize};

use crate::{Bound, Loan, Readings};

/// What a column of the input matrix stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Feature {
    Number,
    /// 1 where the row has this level of a category, else 0. Levels of one category share its number.
    Level {
        category: usize,
    },
    /// The amount of one element in a composition.
    Element,
    /// Computed from the composition. A learner may do without these.
    Descriptor,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Data {
    /// NaN marks a blank.
    pub x: Matrix,
    pub y: Vec<f64>,
    pub features: Vec<Feature>,
    /// What each column of `x` has been taken onto, for a learner that needs the user's own numbers. Any
    /// further columns are as they were given.
    pub input_scales: Vec<Scale>,
    /// A weight of 2 counts as the row twice.
    pub weights: Vec<f64>,
    /// What each row tells of the scatter behind its value.
    pub readings: Option<Vec<Readings>>,
    /// The heat or source of each row. A group is never split across folds.
    pub groups: Option<Vec<usize>>,
    /// Whether a new row can be said to be of a known group. It cannot where groups were found from the data.
    pub are_groups_named: bool,
    /// Where a row's value is only a limit, the side on which the truth lies.
    pub bounds: Vec<Option<Bound>>,
    /// The scale on which the target is learnt. With none, the rows choose it.
    pub scale: Option<Scale>,
    /// When each row was run, given only where results drift with that. Predictions are then for the last run.
    pub runs: Option<Vec<f64>>,
    /// Other tables and other properties to learn from. None of their rows is ever scored.
    pub loans: Vec<Loan>,
}

impl Data {
    /// Plain numeric rows of equal weight.
    pub fn new(x: Matrix, y: Vec<f64>) -> Self {
        assert_eq!(x.rows(), y.len(), "each row needs a target value");
        let features = vec![Feature::Number; x.cols()];
        let weights = vec![1.0; y.len()];
        let bounds = vec![None; y.len()];
        Self {
            input_scales: Vec::new(),
            x,
            y,
            features,
            weights,
            readings: None,
            groups: None,
            are_groups_named: true,
            bounds,
            scale: Some(Scale::Linear),
            runs: None,
            loans: Vec::new(),
        }
    }

    pub fn rows(&self) -> usize {
        self.y.len()
    }

    /// The standard error of each measurement, in the target's unit, as these rows alone tell it.
    pub fn errors(&self) -> Option<Vec<f64>> {
        Readings::errors(self.readings.as_ref()?)
    }

    /// A copy of some rows. An outer fold trains on one, so held-out rows are out of its reach.
    pub fn subset(&self, rows: &[usize]) -> Self {
        Self {
            x: self.x.select_rows(rows),
            y: pick(&self.y, rows),
            features: self.features.clone(),
            input_scales: self.input_scales.clone(),
            weights: pick(&self.weights, rows),
            readings: self.readings.as_ref().map(|readings| pick(readings, rows)),
            groups: self.groups.as_ref().map(|groups| pick(groups, rows)),
            bounds: pick(&self.bounds, rows),
            are_groups_named: self.are_groups_named,
            scale: self.scale,
            runs: self.runs.as_ref().map(|runs| pick(runs, rows)),
            loans: self.loans.iter().map(|loan| loan.for_rows(rows)).collect(),
        }
    }

    /// The same rows, with the target and its scatter taken onto a scale.
    pub fn on(&self, scale: Scale) -> Self {
        let scaled = |(readings, &value): (&Readings, &f64)| readings.divided(scale.slope(value));
        Self {
            y: self.y.iter().map(|&value| scale.apply(value)).collect(),
            readings: self.readings.as_ref().map(|readings| readings.iter().zip(&self.y).map(scaled).collect()),
            scale: Some(Scale::Linear),
            ..self.clone()
        }
    }

    /// The same rows with other values, which are exact and to be taken as they are.
    pub fn with_plain_target(self, y: Vec<f64>) -> Self {
        Self {
            bounds: vec![None; y.len()],
            y,
            readings: None,
            scale: Some(Scale::Linear),
            runs: None,
            loans: Vec::new(),
            ..self
        }
    }

    /// None unless there are several, and some row shares its group.
    pub(crate) fn telling_groups(&self) -> Option<&[usize]> {
        let count = |groups: &[usize]| renumber(groups.iter()).into_iter().max().map_or(0, |last| last + 1);
        self.groups.as_deref().filter(|groups| (2..groups.len()).contains(&count(groups)))
    }

    pub(crate) fn first_of_each_recipe(&self) -> Vec<usize> {
        let mut firsts = vec![];
        for (row, recipe) in self.recipes().into_iter().enumerate() {
            if recipe == firsts.len() {
                firsts.push(row);
            }
        }
        firsts
    }

    /// Numbers the rows from 0 so that those with equal inputs share a number.
    pub fn recipes(&self) -> Vec<usize> {
        recipes_of(&self.x)
    }

    /// Numbers the rows from 0 so that those that must stay on one side of a split share a number: rows with equal
    /// inputs, and rows of one group.
    pub fn blocks(&self) -> Vec<usize> {
        let recipes = self.recipes();
        let Some(groups) = &self.groups else { return recipes };
        let mut parent: Vec<usize> = (0..self.rows()).collect();
        let mut first_of_group = HashMap::new();
        for (&recipe, group) in recipes.iter().zip(groups) {
            let first = *first_of_group.entry(group).or_insert(recipe);
            let a = root(&mut parent, first);
            let b = root(&mut parent, recipe);
            parent[b] = a;
        }
        renumber(recipes.iter().map(|&recipe| root(&mut parent, recipe)))
    }
}

pub(crate) fn recipes_of(x: &Matrix) -> Vec<usize> {
    // Adding zero makes -0 and 0 one value; every blank is one value too.
    let bits = |value: &f64| if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() };
    renumber(x.iter_rows().map(|row| row.iter().map(bits).collect::<Vec<_>>()))
}

/// The values at these places, in that order.
pub fn pick<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

pub(crate) fn renumber<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    keys.map(|key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    })
    .collect()
}

fn root(parent: &mut [usize], mut node: usize) -> usize {
    while parent[node] != node {
        parent[node] = parent[parent[node]];
        node = parent[node];
    }
    node
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recipe_shared_by_two_groups_joins_them() {
        let mut data = Data::new(Matrix::new(5, 1, vec![1.0, 2.0, 2.0, 3.0, 4.0]), vec![0.0; 5]);
        assert_eq!(data.blocks(), [0, 1, 1, 2, 3]);
        data.groups = Some(vec![7, 7, 8, 8, 9]);
        assert_eq!(data.blocks(), [0, 0, 0, 0, 1]);
    }
}
