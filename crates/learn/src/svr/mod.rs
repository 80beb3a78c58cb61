//! Epsilon support vector regression. One kernel matrix serves all the folds or bootstraps of one setting.

mod dual;
mod factor;
mod newton;
mod parts;
mod tableau;

use jominy_base::Progress;
use rayon::prelude::*;

use self::dual::{Dual, FEW_ROWS};
use self::tableau::Tableau;

use crate::kernel::{Expansion, Gram, Kernel};
use crate::{Domain, Error, Parameter, Prepared, Request, Requests, Sample, Settings, Split};

#[derive(Clone, Debug, PartialEq)]
pub struct Svr {
    kernel: Family,
    cost: f64,
    /// By default, one over the number of columns.
    gamma: Option<f64>,
    epsilon: f64,
    degree: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Family {
    Rbf,
    Polynomial,
    Linear,
}

impl Svr {
    pub const PARAMETERS: &[Parameter] = &[
        Parameter { name: "kernel", domain: Domain::Choice(&["rbf", "poly", "polynomial", "linear"]) },
        Parameter { name: "C", domain: Domain::Real { low: 1e-6, high: 1e7, log: true } },
        Parameter { name: "gamma", domain: Domain::Real { low: 1e-9, high: 1e6, log: true } },
        Parameter { name: "epsilon", domain: Domain::Real { low: 0.0, high: 100.0, log: true } },
        Parameter { name: "degree", domain: Domain::Integer { low: 1, high: 10 } },
    ];

    pub fn new(settings: &Settings) -> Self {
        Self {
            kernel: match settings.word("kernel") {
                Some("poly" | "polynomial") => Family::Polynomial,
                Some("linear") => Family::Linear,
                _ => Family::Rbf,
            },
            cost: settings.real("C").unwrap_or(1.0),
            gamma: settings.real("gamma"),
            epsilon: settings.real("epsilon").unwrap_or(0.1),
            degree: settings.count("degree").map_or(3, |degree| degree as u32),
        }
    }

    pub fn default_search(prepared: &Prepared) -> Requests {
        // The mean squared distance between two rows is twice the columns' summed variance, however they are scaled.
        let variance = |col| jominy_base::statistics::deviation(&prepared.x.column(col).collect::<Vec<_>>()).powi(2);
        let typical = 1.0 / (0..prepared.x.cols()).map(variance).sum::<f64>().max(1e-3);
        // The cost is paid for every row, so many rows need less of it; and with much of it they are slow to solve.
        let dearest = (300_000.0 / prepared.rows() as f64).min(300.0);
        Requests::from([
            ("C".into(), Request::Range(0.3, dearest.max(3.0))),
            ("gamma".into(), Request::Range(0.01 * typical, 4.0 * typical)),
            ("epsilon".into(), Request::Range(0.02, 0.4)),
        ])
    }

    pub fn fit(&self, prepared: &Prepared, sample: &Sample, progress: &Progress) -> Result<Expansion, Error> {
        self.fit_bag(prepared, 1, |_| sample.clone(), progress)
    }

    /// The mean of fits to `members` samples, as one expansion.
    pub(crate) fn fit_bag(
        &self,
        prepared: &Prepared,
        members: usize,
        sample: impl Fn(usize) -> Sample + Sync,
        progress: &Progress,
    ) -> Result<Expansion, Error> {
        let kernel = self.kernel(prepared);
        let gram = Gram::of_rows(kernel, &prepared.x);
        let fit = |dual: &mut Dual, member| {
            let sample = sample(member);
            self.bound(dual, sample.rows.iter().copied().zip(sample.weights(&prepared.weights)));
            dual.forget();
            let offset = dual.solve(progress)?;
            Ok(dual.state.beta.values()[..dual.rows].iter().copied().chain([offset]).collect())
        };
        let start = || Dual::new(&gram, &prepared.y, self.epsilon);
        let members: Vec<Vec<f64>> = (0..members).into_par_iter().map_init(start, fit).collect::<Result<_, Error>>()?;
        Ok(Expansion::new(kernel, &prepared.x, &members))
    }

    /// Predictions for each split's test rows, one split after another. Each starts from an earlier solution.
    pub(crate) fn held_out(
        &self,
        prepared: &Prepared,
        splits: &[Split],
        progress: &Progress,
    ) -> Result<Vec<f64>, Error> {
        if let [Split { train, test }] = splits {
            // With no other split to share the kernel, the test rows would only lengthen every step.
            let rows = prepared.part(train, &Vec::from_iter(0..prepared.x.cols()));
            return Ok(self.fit(&rows, &Sample::all(train.len()), progress)?.predict(&prepared.x.select_rows(test)));
        }
        let gram = Gram::new(self.kernel(prepared), prepared);
        let mut dual = Dual::new(&gram, &prepared.y, self.epsilon);
        self.bound(&mut dual, prepared.weights.iter().copied().enumerate());
        // Taking rows out of a tableau costs O(n²) a row, so with many rows it pays only where few leave.
        let few_leave = splits.iter().all(|split| split.test.len() * dual.rows <= 16 * FEW_ROWS);
        let pivoting = dual.rows <= FEW_ROWS || (few_leave && dual.rows <= 400);
        let mut tableaus = pivoting.then(|| {
            let mut solved = Tableau::new(&dual, (0..dual.rows).collect());
            solved.solve();
            (solved.clone(), solved)
        });
        let bounds = dual.state.bounds.clone();
        let mut predictions = Vec::with_capacity(splits.len() * splits[0].test.len());
        for Split { test, .. } in splits {
            dual.state.bounds.clone_from(&bounds);
            test.iter().for_each(|&row| dual.state.bounds[row] = 0.0);
            if let Some((tableau, solved)) = &mut tableaus {
                tableau.solve_from(solved, test);
                tableau.write(&mut dual.state.beta);
            }
            let offset = dual.solve(progress)?;
            predictions.extend(test.iter().map(|&row| prepared.y[row] - dual.residuals[row] + offset));
        }
        Ok(predictions)
    }

    fn bound(&self, dual: &mut Dual, weights: impl Iterator<Item = (usize, f64)>) {
        dual.state.bounds.values_mut().fill(0.0);
        weights.for_each(|(row, weight)| dual.state.bounds[row] = self.cost * weight);
    }

    fn kernel(&self, prepared: &Prepared) -> Kernel {
        let gamma = self.gamma.unwrap_or(1.0 / prepared.x.cols().max(1) as f64);
        match self.kernel {
            Family::Rbf => Kernel::Rbf { gamma },
            Family::Polynomial => Kernel::Polynomial { gamma, degree: self.degree },
            Family::Linear => Kernel::Linear,
        }
    }
}
