//! The lender's Gaussian processes go on learning from the user's rows.
//!
//! A dozen rows cannot tell which inputs matter, and the lender's covariance already says. Its posterior covariance
//! corrects it most where it was least sure; its prior covariance carries a difference between the labs.

use std::sync::Arc;

use jominy_base::Matrix;
use jominy_base::statistics::mean;

use super::slopes::Finding;
use crate::algebra::Cholesky;
use crate::gp::{Further, Process};
use crate::vector::{add_scaled, dot};
use crate::{Affine, Fitted, Model, Preprocessing};

/// The prior covariance's shares that are tried. The posterior one has the rest.
const PRIOR_SHARES: [f64; 2] = [0.1, 0.6];

pub(super) struct Joint<'a> {
    lender: &'a Fitted,
    /// Each of its processes over the user's rows, and how much its latent covariance counts.
    processes: Vec<(f64, Further<'a>)>,
    /// The prior and the posterior one, summed over those.
    pub covariances: [Matrix; 2],
}

impl<'a> Joint<'a> {
    /// Over the user's rows `x`. None for a lender with no process.
    pub fn new(lender: &'a Fitted, x: &Matrix) -> Option<Self> {
        let x = lender.preprocessing.apply(x);
        let weighed = |(weight, process): (f64, &'a Process)| {
            (weight * process.link.slope(0.0).powi(2), Further::new(process, &x))
        };
        let processes: Vec<_> = processes(&lender.model).into_iter().map(weighed).collect();
        let mut covariances = [(); 2].map(|()| Matrix::zeros(x.rows(), x.rows()));
        for (weight, further) in &processes {
            for (sum, part) in covariances.iter_mut().zip(further.covariances()) {
                add_scaled(sum.values_mut(), *weight, part.values());
            }
        }
        (!processes.is_empty()).then_some(Self { lender, processes, covariances })
    }

    pub fn mixtures() -> Vec<Vec<f64>> {
        PRIOR_SHARES.iter().map(|&share| vec![share, 1.0 - share]).collect()
    }

    /// What to add to the hints at `finding`'s slopes. `finding` is over `covariances`.
    pub fn terms(&self, finding: &Finding) -> Vec<(f64, Arc<Fitted>)> {
        let duals = [0, 1].map(|kernel| finding.duals(kernel));
        let at_rows = |(covariance, duals): (&Matrix, &Vec<f64>)| {
            mean(&covariance.iter_rows().map(|row| dot(row, duals)).collect::<Vec<_>>())
        };
        let offset = finding.offset() - self.covariances.iter().zip(&duals).map(at_rows).sum::<f64>();
        self.corrections([&duals[0], &duals[1]], offset)
    }

    /// What to add to the lender itself, where the rows are more of its own kind, and it missed them by `gaps`.
    pub fn taught(&self, gaps: &[f64]) -> Option<Vec<(f64, Arc<Fitted>)>> {
        let noise: f64 = self.processes.iter().map(|(weight, further)| weight * further.process.noise).sum();
        let measured = |a: usize, b: usize| self.covariances[1][(a, b)] + noise * f64::from(a == b);
        let duals = Cholesky::new(&Matrix::from_fn(gaps.len(), gaps.len(), measured))?.solve(gaps);
        Some(self.corrections([&vec![0.0; gaps.len()], &duals], 0.0))
    }

    fn corrections(&self, duals: [&[f64]; 2], offset: f64) -> Vec<(f64, Arc<Fitted>)> {
        let term = |(weight, further): &(f64, Further)| {
            let target = Affine { centre: offset / self.processes.len() as f64, width: *weight };
            let model = Model::Process(further.correction(duals).into());
            (1.0, Fitted::new(Preprocessing { target, ..self.lender.preprocessing.clone() }, model).into())
        };
        self.processes.iter().map(term).collect()
    }
}

/// Those that count in a model, with their weights, or else the one that it keeps for its doubt.
fn processes(model: &Model) -> Vec<(f64, &Process)> {
    let members = if let Model::Blend(blend) = model { &blend.members[..] } else { &[] };
    let counted = members.iter().filter(|member| member.weight > 0.0);
    let mut processes: Vec<_> = counted.filter_map(|member| Some((member.weight, member.model.process()?))).collect();
    if processes.is_empty() {
        processes.extend(model.process().map(|process| (1.0, process)));
    }
    processes
}
