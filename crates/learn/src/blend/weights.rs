//! How much each member of a blend counts, from its errors on held-out rows.
//!
//!   minimise  (n/2) ln(wᵀCw) − PRIOR_ROWS · Σ priorⱼ ln wⱼ    over weights that are positive and sum to 1
//!
//! C holds the mean products of the members' errors, so wᵀCw is the blend's mean squared error. Few rows cannot tell
//! members apart, and the second term then keeps the weights near the prior ones.

use jominy_base::Matrix;

use crate::vector::dot;

/// Held-out errors rank like members badly: on real tables of 24 to 250 rows, 45 erred less than 4, 10 or 20.
const PRIOR_ROWS: f64 = 45.0;
/// The evidence against a member is clear once it errs this many times as much as the best. Its prior then falls with
/// the sixth power of that ratio.
const CLEARLY_WORSE: f64 = 1.6;
const SWEEPS: usize = 20;

/// `errors` has a list for each member; `rows` is how many independent errors a list is worth.
pub(super) fn weights(errors: &[Vec<f64>], prior: &[f64], rows: f64) -> Vec<f64> {
    let products = Matrix::from_fn(errors.len(), errors.len(), |a, b| dot(&errors[a], &errors[b]));
    let least = (0..errors.len()).map(|at| products[(at, at)]).fold(f64::INFINITY, f64::min);
    let standing = |at: usize| (CLEARLY_WORSE.powi(2) * least / products[(at, at)]).min(1.0).powi(3).max(1e-9);
    let prior = shares(prior.iter().enumerate().map(|(at, prior)| prior * standing(at)).collect());
    let mut weights = prior.clone();
    let pairs = (0..errors.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    // Weight moves between two members at a time, to where the slope of the cost is 0.
    for (a, b) in std::iter::repeat_n(pairs, SWEEPS).flatten() {
        let pulls: Vec<f64> = products.iter_rows().map(|row| dot(row, &weights)).collect();
        let squared = dot(&pulls, &weights);
        let lean = pulls[a] - pulls[b];
        let apart = products[(a, a)] + products[(b, b)] - 2.0 * products[(a, b)];
        let mut low = -weights[a];
        let mut high = weights[b];
        for _ in 0..30 {
            let moved = (low + high) / 2.0;
            let by_errors = (lean + moved * apart) / (squared + moved * (2.0 * lean + moved * apart)).max(1e-30);
            let by_prior = prior[b] / (weights[b] - moved) - prior[a] / (weights[a] + moved);
            *(if rows * by_errors + PRIOR_ROWS * by_prior > 0.0 { &mut high } else { &mut low }) = moved;
        }
        weights[a] += (low + high) / 2.0;
        weights[b] -= (low + high) / 2.0;
    }
    weights
}

pub(crate) fn shares(mut parts: Vec<f64>) -> Vec<f64> {
    let whole: f64 = parts.iter().sum();
    parts.iter_mut().for_each(|part| *part /= whole);
    parts
}

#[cfg(test)]
mod tests {
    #[test]
    fn many_rows_weigh_independent_errors_by_their_precision_and_few_keep_the_prior_unless_the_case_is_clear() {
        let weight = |worse: f64, rows| {
            let errors = [vec![1.0, 1.0, -1.0, -1.0], vec![worse, -worse, worse, -worse]];
            super::weights(&errors, &[1.0, 3.0], rows)[0]
        };
        assert!((weight(2.0, 1e6) - 0.8).abs() < 1e-3);
        assert!((weight(1.5, 0.1) - 0.25).abs() < 1e-2);
        assert!(weight(6.0, 10.0) > 0.98);
    }
}
