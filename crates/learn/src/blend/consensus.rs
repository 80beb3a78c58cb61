//! A weighted mean that a few stray votes cannot drag far.

use jominy_base::Matrix;
use multiversion::multiversion;

use crate::Model;
use crate::vector::add_scaled;

pub const ROUNDS: usize = 4;
/// A tree's vote fades beyond this share of the standard deviation over the trees.
pub const TREE_TOLERANCE: f64 = 0.7;
/// No tolerance is smaller, so that votes which all agree need no special case.
pub const LEAST_TOLERANCE: f64 = 1e-6;

/// `votes` has a list for each voter, with a value for each row. Starting from the weighted mean, each round divides
/// a vote's weight by √(1 + (gap / tolerance)²): the mean where the votes agree, and nearer the median where not.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
pub(super) fn consensus(votes: &[Vec<f64>], weights: &[f64], tolerances: &[f64]) -> Vec<f64> {
    let rows = tolerances.len();
    let mut centres = weighted_sum(votes, weights, rows);
    for _ in 0..ROUNDS {
        let mut sums = vec![0.0; rows];
        let mut totals = vec![0.0; rows];
        for (votes, weight) in votes.iter().zip(weights) {
            let votes = &votes[..rows];
            for row in 0..rows {
                let faded = weight / (tolerances[row].powi(2) + (votes[row] - centres[row]).powi(2)).sqrt();
                sums[row] += faded * votes[row];
                totals[row] += faded;
            }
        }
        centres = sums.iter().zip(totals).map(|(sum, total)| sum / total).collect();
    }
    centres
}

pub(super) fn weighted_sum(votes: &[Vec<f64>], weights: &[f64], rows: usize) -> Vec<f64> {
    let mut sums = vec![0.0; rows];
    votes.iter().zip(weights).for_each(|(votes, &weight)| add_scaled(&mut sums, weight, votes));
    sums
}

/// The weighted root mean square of the votes' gaps from `centres`.
pub(super) fn discord(votes: &[Vec<f64>], weights: &[f64], centres: &[f64]) -> Vec<f64> {
    let mut squares = vec![0.0; centres.len()];
    for (votes, weight) in votes.iter().zip(weights) {
        squares
            .iter_mut()
            .zip(votes)
            .zip(centres)
            .for_each(|((sum, vote), centre)| *sum += weight * (vote - centre).powi(2));
    }
    squares.into_iter().map(f64::sqrt).collect()
}

/// What one member of a blend says: a forest the consensus of its trees, and any other model its prediction.
pub(super) fn vote(model: &Model, x: &Matrix) -> Vec<f64> {
    let Model::Trees(forest @ crate::tree::Ensemble { averaged: true, .. }) = model else { return model.predict(x) };
    let mut votes = vec![];
    let weights = vec![forest.weight(); forest.trees.len()];
    forest.each_tree(x, |values| votes.push(values.iter().map(|&value| forest.offset + f64::from(value)).collect()));
    let sds = discord(&votes, &weights, &weighted_sum(&votes, &weights, x.rows()));
    consensus(&votes, &weights, &sds.iter().map(|sd| (TREE_TOLERANCE * sd).max(LEAST_TOLERANCE)).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    #[test]
    fn near_votes_are_averaged_and_a_far_one_is_outvoted() {
        let votes = [vec![1.0, 1.0], vec![1.01, 1.01], vec![1.05, 50.0]];
        let found = super::consensus(&votes, &[1.0 / 3.0; 3], &[1.0; 2]);
        assert!((found[0] - 1.02).abs() < 1e-4 && found[1] < 3.0, "{found:?}");
    }
}
