//! The model that steers among listed candidates, and in a table of many rows. None of its numbers is printed.
//!
//! It learns from a blend of the measurements and their ranks, so that a few wild values cannot bend it while a clear
//! winner still stands out.

use jominy_base::statistics::{deviation, mean};
use jominy_base::{Matrix, Progress, Seed};
use jominy_learn::gp::{Posterior, Process};
use jominy_learn::{Affine, Fitted, Kind, Procedure};
use jominy_model::Pipeline;
use jominy_plan::{Belief, Sense, Surrogate, normal};

use crate::Error;
use crate::surrogate::correlation;

const TREES: &str = "64";
/// The trees' share of the mean. They follow steps and plateaus that a smooth process rounds off.
const TREE_SHARE: f64 = 0.4;
/// How much of the trees' disagreement is added to the doubt. Unlike the process's, it grows where results vary most.
const TREE_DOUBT: f64 = 0.5;

/// A Gaussian process together with extra trees. Higher is better on its scale.
pub(super) struct Guide<'a> {
    pipeline: &'a Pipeline,
    process: Fitted,
    trees: Fitted,
    /// The target's own model, for what it borrowed, and the straight line that takes its scale to scores.
    validated: &'a Fitted,
    to_score: Affine,
    /// For each of the pipeline's rows; NaN where the target was not measured.
    pub measured: Vec<f64>,
}

impl<'a> Guide<'a> {
    pub fn fit(
        pipeline: &'a Pipeline,
        target: usize,
        sense: Sense,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let known = &pipeline.targets[target].measured;
        let scores =
            scores(&pipeline.targets[target].learnt().iter().map(|&value| sense.merit(value)).collect::<Vec<_>>());
        let mut measured = vec![f64::NAN; pipeline.rows.rows()];
        known.rows.iter().zip(&scores).for_each(|(&row, &score)| measured[row] = score);
        let validated = &pipeline.targets[target].predictor.fitted;
        let learnt = pipeline.targets[target].learnt();
        let width = sense.merit(deviation(learnt) / deviation(&scores));
        let to_score = Affine { centre: mean(learnt) - width * mean(&scores), width };
        let data = pipeline.data(known).with_plain_target(scores);
        let forest = Procedure::new(Kind::ExtraTrees).set("trees", TREES)?;
        let (process, trees) =
            rayon::join(|| Procedure::new(Kind::Gp).fit(&data, seed, progress), || forest.fit(&data, seed, progress));
        Ok(Self { pipeline, process: process?, trees: trees?, validated, to_score, measured })
    }
}

impl Surrogate for Guide<'_> {
    fn believe(&self, rows: &Matrix) -> Vec<Belief> {
        let x = self.pipeline.encode(rows);
        let smooth = self.process.estimate(&x);
        let trees = self.trees.estimate(&x);
        let mut means: Vec<f64> =
            smooth.mean.iter().zip(&trees.mean).map(|(smooth, trees)| smooth + TREE_SHARE * (trees - smooth)).collect();
        if self.validated.borrowed.is_some() {
            means.iter_mut().for_each(|mean| *mean = self.to_score.undo(*mean));
            self.validated.lend_to(&mut means, &x);
            means.iter_mut().for_each(|mean| *mean = self.to_score.apply(*mean));
        }
        let noise =
            self.process.model.process().map_or(0.0, Process::noise_sd) * self.process.preprocessing.target.width;
        let belief =
            |row: usize| Belief { mean: means[row], sd: smooth.spread[row] + TREE_DOUBT * trees.spread[row], noise };
        (0..rows.rows()).map(belief).collect()
    }

    fn correlation(&self, rows: &Matrix, others: &Matrix) -> Option<Matrix> {
        let process = self.process.model.process()?;
        let preprocessing = &self.process.preprocessing;
        Some(correlation(rows, others, |both| {
            Posterior::new(process, &preprocessing.apply(&self.pipeline.encode(both)))
        }))
    }
}

/// Blends each value's standard score with what its rank would make it in a normal distribution, and in an exponential
/// one. The last stretches the good end, so that little is spent on telling bad rows apart.
fn scores(values: &[f64]) -> Vec<f64> {
    let centre = mean(values);
    let width = deviation(values);
    let score =
        |(value, share): (&f64, f64)| 0.5 * ((value - centre) / width + normal::quantile(share)) - (1.0 - share).ln();
    values.iter().zip(ranks(values)).map(score).collect()
}

/// Each value's rank as a share, strictly between 0 and 1.
pub(super) fn ranks(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let rank =
        |value: &f64| sorted.partition_point(|other| other < value) + sorted.partition_point(|other| other <= value);
    values.iter().map(|value| rank(value) as f64 / 2.0 / values.len() as f64).collect()
}
