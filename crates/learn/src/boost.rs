//! Gradient boosting on squared error, with XGBoost's objective (Chen and Guestrin, 2016) and the meanings of its
//! settings.

use jominy_base::statistics::weighted_mean;
use jominy_base::{Generator, Matrix, Progress, Seed};
use rand::Rng;
use rand::seq::SliceRandom;

use crate::data::pick;
use crate::ridge::Linear;
use crate::tree::{Cuts, Ensemble, Grower, Rules};
use crate::vector::{add_scaled, dot};
use crate::{Domain, Error, Model, Parameter, Prepared, Request, Requests, Sample, Settings, Value};

/// Up to here every threshold is tried. Beyond it they are binned, unless the trees are deep for their rows.
const MOST_ROWS_FOR_EXACT_CUTS: usize = 1500;

#[derive(Clone, Debug, PartialEq)]
pub struct Boost {
    /// Whether a round moves the slopes of one linear model, where it would otherwise add a tree.
    pub linear: bool,
    /// The number of rounds.
    pub trees: usize,
    pub learning_rate: f64,
    pub max_depth: usize,
    /// The chance that a tree sees a row.
    pub subsample: f64,
    /// The share of the columns that a tree sees, rounded down.
    pub colsample: f64,
    /// In the square of the target's own unit.
    pub min_split_gain: f64,
    pub l2: f64,
    /// The rows that a leaf needs, by their weight.
    pub min_leaf: usize,
}

impl Boost {
    pub const PARAMETERS: &[Parameter] = &[
        Parameter { name: "booster", domain: Domain::Choice(&["tree", "linear", "least-squares"]) },
        Parameter { name: "trees", domain: Domain::Integer { low: 1, high: 20_000 } },
        Parameter { name: "learning_rate", domain: Domain::Real { low: 1e-4, high: 1.0, log: false } },
        Parameter { name: "max_depth", domain: Domain::Integer { low: 1, high: 64 } },
        Parameter { name: "subsample", domain: Domain::Real { low: 0.01, high: 1.0, log: false } },
        Parameter { name: "colsample", domain: Domain::Real { low: 0.01, high: 1.0, log: false } },
        Parameter { name: "min_split_gain", domain: Domain::Real { low: 0.0, high: 1e30, log: false } },
        Parameter { name: "l2", domain: Domain::Real { low: 0.0, high: 1e6, log: true } },
        Parameter { name: "min_leaf", domain: Domain::Integer { low: 1, high: 100_000 } },
    ];

    /// The defaults are XGBoost's, and for `least-squares` those of Friedman's boosting in scikit-learn.
    pub fn new(settings: &Settings) -> Self {
        let (linear, learning_rate, max_depth, l2) = match settings.word("booster") {
            Some("linear") => (true, 0.5, 1, 0.0),
            Some("least-squares") => (false, 0.1, 3, 0.0),
            _ => (false, 0.3, 6, 1.0),
        };
        Self {
            linear,
            trees: settings.count("trees").unwrap_or(100),
            learning_rate: settings.real("learning_rate").unwrap_or(learning_rate),
            max_depth: settings.count("max_depth").unwrap_or(max_depth),
            subsample: settings.real("subsample").unwrap_or(1.0),
            colsample: settings.real("colsample").unwrap_or(1.0),
            min_split_gain: settings.real("min_split_gain").unwrap_or(0.0),
            l2: settings.real("l2").unwrap_or(l2),
            min_leaf: settings.count("min_leaf").unwrap_or(1),
        }
    }

    pub fn default_search() -> Requests {
        let among = |values: &[i64]| Request::Among(values.iter().copied().map(Value::Integer).collect());
        let fixed = |value| Request::Fixed(Value::Real(value));
        Requests::from([
            ("max_depth".into(), among(&[2, 4, 6])),
            ("trees".into(), among(&[100, 400])),
            ("learning_rate".into(), fixed(0.05)),
            ("subsample".into(), fixed(0.7)),
            ("colsample".into(), fixed(0.8)),
        ])
    }

    pub fn fit(&self, prepared: &Prepared, sample: &Sample, seed: Seed, progress: &Progress) -> Result<Model, Error> {
        if self.linear {
            self.fit_linear(prepared, sample, progress, |_| ()).map(Model::Linear)
        } else {
            self.fit_trees(prepared, sample, seed, progress).map(Model::Trees)
        }
    }

    /// Fits, and hands `visit` the predictions for `x` after each round.
    pub fn each_round(
        &self,
        prepared: &Prepared,
        sample: &Sample,
        seed: Seed,
        progress: &Progress,
        x: &Matrix,
        mut visit: impl FnMut(&[f64]),
    ) -> Result<(), Error> {
        if self.linear {
            return self.fit_linear(prepared, sample, progress, |linear| visit(&linear.predict(x))).map(drop);
        }
        let ensemble = self.fit_trees(prepared, sample, seed, progress)?;
        let mut sums = vec![ensemble.offset; x.rows()];
        ensemble.each_tree(x, |values| {
            sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += f64::from(value));
            visit(&sums);
        });
        Ok(())
    }

    pub fn fit_trees(
        &self,
        prepared: &Prepared,
        sample: &Sample,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Ensemble, Error> {
        let offset = weighted_mean(&pick(&prepared.y, &sample.rows), &sample.weights(&prepared.weights));
        let mut residuals: Vec<f64> = prepared.y.iter().map(|y| y - offset).collect();
        let mut grower = Grower::new(prepared, self.rules(prepared));
        let mut rng = seed.rng();
        let mut sampled = vec![0; prepared.rows()];
        sample.rows.iter().zip(&sample.counts).for_each(|(&row, &count)| sampled[row] = count);
        let mut noise = vec![[0; 2]; prepared.rows().next_multiple_of(4)];
        let mut counts = vec![0; prepared.rows()];
        let mut values = vec![0.0; prepared.rows()];
        let mut features: Vec<usize> = (0..prepared.x.cols()).collect();
        let mut trees = Vec::with_capacity(self.trees);
        for _ in 0..self.trees {
            progress.check()?;
            self.draw_rows(&sampled, &mut noise, &mut counts, &mut rng);
            let tree = grower.grow(&counts, &residuals, self.draw_columns(&mut features, &mut rng), &mut rng);
            tree.predict(&prepared.tree_columns().rows, &mut values);
            residuals.iter_mut().zip(&values).for_each(|(residual, &value)| *residual -= f64::from(value));
            trees.push(tree);
        }
        Ok(Ensemble { offset, averaged: false, trees, gains: grower.into_gains() })
    }

    fn rules(&self, prepared: &Prepared) -> Rules {
        let is_shallow = self.max_depth + 3 <= prepared.rows().max(1).ilog2() as usize;
        let cuts = if is_shallow && prepared.rows() > MOST_ROWS_FOR_EXACT_CUTS {
            Cuts::Binned
        } else if prepared.tree_columns().has_few_values(self.max_depth) {
            Cuts::Sparse
        } else {
            Cuts::Best
        };
        Rules {
            cuts,
            tried: None,
            max_depth: self.max_depth,
            leaf_rows: 1,
            split_rows: 2,
            leaf_weight_over: self.min_leaf.saturating_sub(1) as f64,
            min_gain: self.min_split_gain / prepared.unit / prepared.unit,
            l2: self.l2,
            shrinkage: self.learning_rate,
        }
    }

    /// `noise` has two bytes for each row, in whole words.
    fn draw_rows(&self, sampled: &[u32], noise: &mut [[u8; 2]], counts: &mut [u32], rng: &mut Generator) {
        let chance = (self.subsample * 65536.0) as i32;
        rng.fill_bytes(noise.as_flattened_mut());
        for ((count, &sampled), &noise) in counts.iter_mut().zip(sampled).zip(&*noise) {
            *count = if i32::from(u16::from_le_bytes(noise)) < chance { sampled } else { 0 };
        }
    }

    fn draw_columns<'a>(&self, features: &'a mut [usize], rng: &mut Generator) -> &'a [usize] {
        let count = ((self.colsample * features.len() as f64 + 1e-9) as usize).max(1);
        if count >= features.len() { features } else { features.partial_shuffle(rng, count).0 }
    }

    /// Each round is one cycle of damped coordinate descent on Σ wᵢ rᵢ² + l2 Σ wᵢ |β|².
    fn fit_linear(
        &self,
        prepared: &Prepared,
        sample: &Sample,
        progress: &Progress,
        mut visit: impl FnMut(&Linear),
    ) -> Result<Linear, Error> {
        let columns = prepared.x.select_rows(&sample.rows).transposed();
        let weights = sample.weights(&prepared.weights);
        let weighted = Matrix::from_fn(columns.rows(), columns.cols(), |col, row| columns[(col, row)] * weights[row]);
        let penalty = self.l2 * weights.iter().sum::<f64>();
        let curvatures: Vec<f64> = (0..columns.rows()).map(|col| dot(weighted.row(col), columns.row(col))).collect();
        let mut residuals = pick(&prepared.y, &sample.rows);
        let mut linear = Linear { offset: weighted_mean(&residuals, &weights), slopes: vec![0.0; columns.rows()] };
        residuals.iter_mut().for_each(|residual| *residual -= linear.offset);
        for _ in 0..self.trees {
            progress.check()?;
            let shift = self.learning_rate * weighted_mean(&residuals, &weights);
            linear.offset += shift;
            residuals.iter_mut().for_each(|residual| *residual -= shift);
            for (col, slope) in linear.slopes.iter_mut().enumerate().filter(|&(col, _)| curvatures[col] > 0.0) {
                let pull = dot(weighted.row(col), &residuals) - penalty * *slope;
                let step = self.learning_rate * pull / (curvatures[col] + penalty);
                *slope += step;
                add_scaled(&mut residuals, -step, columns.row(col));
            }
            visit(&linear);
        }
        Ok(linear)
    }
}
