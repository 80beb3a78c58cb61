//! Takes a model apart into terms whose Shapley values are known exactly: slopes, trees and Gaussian kernels.

use jominy_base::statistics::mean;
use jominy_base::{Cancelled, Matrix, Progress};
use rayon::prelude::*;

use super::product::Gaussians;
use super::{Method, Shapley, trees};
use crate::gp::{Covariance, Process, Shape};
use crate::kernel::{Expansion, Kernel};
use crate::tree::Ensemble;
use crate::vector::add_scaled;
use crate::{Fitted, Model};

/// Tasks are summed in this many fixed shares, so that results do not depend on the thread count.
const SHARES: usize = 32;

#[derive(Clone)]
pub(super) struct Owners {
    pub players: usize,
    /// The one player that each of a term's columns depends on.
    pub of_column: Vec<usize>,
}

struct Term<'a> {
    weight: f64,
    /// A process reads the columns through its warps.
    warped_by: Option<&'a Process>,
    form: Form<'a>,
}

enum Form<'a> {
    Slopes(Vec<f64>),
    Trees(&'a Ensemble),
    Gaussians(Gaussians<'a>),
}

impl Fitted {
    /// `owners` gives the one player that each column of `x` depends on, if there is just one. The answer is None
    /// where the model reads a column that has none, has no exact form, or would take over `work` nanoseconds.
    pub fn exact_shapley(
        &self,
        x: &Matrix,
        owners: &[Option<usize>],
        players: usize,
        work: f64,
        progress: &Progress,
    ) -> Result<Option<Shapley>, Cancelled> {
        let of_column: Option<Vec<usize>> = self.preprocessing.columns.iter().map(|&column| owners[column]).collect();
        let (Some(of_column), Some(terms)) = (of_column, terms(&self.model, self.preprocessing.target.width)) else {
            return Ok(None);
        };
        // Terms add up on the scale of the model, and shares must in the unit of the target.
        let is_bent = self.preprocessing.target_scale.is_log();
        if is_bent
            || self.borrowed.is_some()
            || players == 0
            || terms.iter().map(|term| term.work(x.rows(), players)).sum::<f64>() > work
        {
            return Ok(None);
        }
        let x = self.preprocessing.apply(x);
        let owners = Owners { players, of_column };
        let mut values = Matrix::zeros(x.rows(), players);
        for term in terms {
            add_scaled(values.values_mut(), term.weight, term.shapley(&x, &owners, progress)?.values());
        }
        Ok(Some(Shapley::without_error(values, Method::Exact)))
    }
}

fn terms(model: &Model, weight: f64) -> Option<Vec<Term<'_>>> {
    let only = |form| Some(vec![Term { weight, warped_by: None, form }]);
    match model {
        Model::Linear(linear) => only(Form::Slopes(linear.slopes.clone())),
        Model::Trees(ensemble) => only(Form::Trees(ensemble)),
        Model::Kernel(Expansion { kernel, vectors, coefficients, .. }) => match *kernel {
            Kernel::Rbf { gamma } => {
                let weights = coefficients.clone();
                let rates = vec![gamma; vectors.cols()];
                only(Form::Gaussians(Gaussians { centres: vectors, weights, rates }))
            }
            Kernel::Linear => only(Form::Slopes(weighted_sum(vectors, coefficients))),
            Kernel::Polynomial { .. } => None,
        },
        Model::Process(process) => process_terms(process, weight),
        Model::Bag(bag) => {
            let members = bag.members.iter().map(|member| terms(member, weight / bag.members.len() as f64));
            Some(members.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
        }
        _ => None,
    }
}

fn process_terms(process: &Process, weight: f64) -> Option<Vec<Term<'_>>> {
    let Covariance { constant: _, signal, shape, rates, roughness, rough_rates: _, additive, slopes } =
        &process.covariance;
    if *shape != Shape::Rbf || process.link.bend != 0.0 || *roughness > 0.0 || additive.iter().any(|&rate| rate > 0.0) {
        return None;
    }
    let weight = weight * process.link.slope(0.0);
    let joint = Gaussians {
        centres: &process.points,
        weights: process.weights.iter().map(|weight| signal * weight).collect(),
        rates: rates.iter().map(|rate| rate * rate / 2.0).collect(),
    };
    let sums = weighted_sum(&process.points, &process.weights);
    let slopes = sums.iter().zip(slopes).map(|(sum, slope)| sum * slope).collect();
    let forms = [Form::Gaussians(joint), Form::Slopes(slopes)];
    Some(forms.map(|form| Term { weight, warped_by: Some(process), form }).into())
}

fn weighted_sum(rows: &Matrix, weights: &[f64]) -> Vec<f64> {
    let mut sum = vec![0.0; rows.cols()];
    rows.iter_rows().zip(weights).for_each(|(row, &weight)| add_scaled(&mut sum, weight, row));
    sum
}

impl Term<'_> {
    fn work(&self, rows: usize, players: usize) -> f64 {
        match &self.form {
            Form::Slopes(_) => 0.0,
            Form::Trees(ensemble) => trees::work(ensemble, rows, players),
            Form::Gaussians(gaussians) => gaussians.work(rows, players),
        }
    }

    fn shapley(&self, x: &Matrix, owners: &Owners, progress: &Progress) -> Result<Matrix, Cancelled> {
        let warped = self.warped_by.map(|process| {
            let of_column = owners.of_column[..process.warps.len()].to_vec();
            (process.warp(x), Owners { players: owners.players, of_column })
        });
        let (x, owners) = warped.as_ref().map_or((x, owners), |(x, owners)| (x, owners));
        match &self.form {
            Form::Slopes(slopes) => Ok(additive(x, owners, |column, value| slopes[column] * value)),
            Form::Trees(ensemble) => trees::shapley(ensemble, x, owners, progress),
            Form::Gaussians(gaussians) => gaussians.shapley(x, owners, progress),
        }
    }
}

/// For a sum of one `effect` of each column: the effect less its mean.
fn additive(x: &Matrix, owners: &Owners, effect: impl Fn(usize, f64) -> f64) -> Matrix {
    let mut values = Matrix::zeros(x.rows(), owners.players);
    for (column, &player) in owners.of_column.iter().enumerate() {
        let effects: Vec<f64> = x.column(column).map(|value| effect(column, value)).collect();
        let usual = mean(&effects);
        effects.iter().enumerate().for_each(|(row, effect)| values[(row, player)] += effect - usual);
    }
    values
}

/// Has each task add to a matrix of values, in parallel.
pub(super) fn sum_in_order<T: Send>(
    tasks: impl IndexedParallelIterator<Item = T>,
    rows: usize,
    players: usize,
    add: impl Fn(T, &mut Matrix) -> Result<(), Cancelled> + Sync,
) -> Result<Matrix, Cancelled> {
    let share = |tasks: Vec<T>| {
        let mut values = Matrix::zeros(rows, players);
        tasks.into_iter().try_for_each(|task| add(task, &mut values)).map(|()| values)
    };
    let size = tasks.len().div_ceil(SHARES).max(1);
    let (shares, mut sum) =
        (tasks.chunks(size).map(share).collect::<Result<Vec<_>, _>>()?, Matrix::zeros(rows, players));
    shares.iter().for_each(|share| add_scaled(sum.values_mut(), 1.0, share.values()));
    Ok(sum)
}
