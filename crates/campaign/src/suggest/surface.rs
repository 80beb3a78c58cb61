//! The model that steers a young campaign, and a trade-off between goals. None of its numbers is printed.
//!
//! With a few dozen rows in a wide space, what counts is an honest doubt far from them. A Gaussian process on the
//! measurements themselves has that; one on their ranks, or one blended with trees, settles on the first hill it finds.

use jominy_base::statistics::{deviation, mean};
use jominy_base::{Matrix, Progress, Seed};
use jominy_learn::gp::{Gp, Posterior, Process};
use jominy_learn::{Fitted, Preprocessing, Sample, Scaling};
use jominy_model::Pipeline;
use jominy_model::pipeline::TargetModel;
use jominy_plan::{Axis, Belief, Sense, Space, Surrogate};

use crate::Error;
use crate::surrogate::correlation;

/// Before any row says otherwise, results are expected to be this many deviations better in the middle of the space than
/// at a usual distance from it. Otherwise the doubt, which is largest in the corners, sends whole rounds there. Chosen
/// on the simulated labs of `docs/figures.md`, where anything from 0.25 to 0.5 does about as well.
const DOME: f64 = 0.4;
const DOME_SAMPLES: usize = 256;
/// In deviations of the other results.
const MOST_LEAD: f64 = 4.0;

pub(super) struct Surface<'a> {
    pipeline: &'a Pipeline,
    preprocessing: Preprocessing,
    process: Process,
    dome: Dome,
    /// The target's own model, for what it borrowed.
    validated: &'a Fitted,
}

/// A prior mean that falls away from the middle of a space. Flat by default.
#[derive(Default)]
struct Dome {
    /// Each number that varies, with its axis and how far along that its mean lies.
    middle: Vec<(usize, Axis, f64)>,
    /// What a squared distance of 1 from the middle adds to the target.
    slope: f64,
}

impl<'a> Surface<'a> {
    pub fn fit(
        pipeline: &'a Pipeline,
        target: usize,
        sense: Sense,
        space: Option<&Space>,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let known = &pipeline.targets[target].measured;
        let mut values = hopeful(&pipeline.targets[target], sense);
        let fall = -sense.merit(DOME * deviation(&values));
        let dome = space.map(|space| Dome::new(space, fall, seed)).unwrap_or_default();
        values.iter_mut().zip(&known.rows).for_each(|(value, &row)| *value -= dome.at(pipeline.rows.row(row)));
        let data = pipeline.data(known).with_plain_target(values);
        let preprocessing = Preprocessing::learn(&data, Scaling::default());
        let process = Gp::SEARCHING.fit(&preprocessing.prepare(&data), &Sample::all(data.rows()), seed, progress)?;
        Ok(Self { pipeline, preprocessing, process, dome, validated: &pipeline.targets[target].predictor.fitted })
    }

    fn encode(&self, rows: &Matrix) -> Matrix {
        self.preprocessing.apply(&self.pipeline.encode(rows))
    }
}

/// The values as the model learnt them, but for a good one that it took for a slip of the pen. Among few rows that may
/// be the first sight of a peak, so it counts, though for no more than would leave the rest legible.
fn hopeful(target: &TargetModel, sense: Sense) -> Vec<f64> {
    let learnt = target.learnt();
    let lead = MOST_LEAD * deviation(learnt);
    let most = learnt.iter().map(|&value| sense.merit(value)).fold(f64::MIN, f64::max) + lead;
    let hope = |(&learnt, &measured): (&f64, &f64)| {
        let merit = sense.merit(target.scale().apply(measured));
        if merit > sense.merit(learnt) + lead { sense.merit(merit.min(most)) } else { learnt }
    };
    learnt.iter().zip(&target.measured.values).map(hope).collect()
}

impl Surrogate for Surface<'_> {
    fn believe(&self, rows: &Matrix) -> Vec<Belief> {
        let x = self.pipeline.encode(rows);
        let estimate = self.process.estimate(&self.preprocessing.apply(&x));
        let target = self.preprocessing.target;
        let own = |(&mean, row): (&f64, &[f64])| target.undo(mean) + self.dome.at(row);
        let mut means: Vec<f64> = estimate.mean.iter().zip(rows.iter_rows()).map(own).collect();
        self.validated.lend_to(&mut means, &x);
        let belief = |row: usize| Belief {
            mean: means[row],
            sd: estimate.spread[row] * target.width,
            noise: self.process.noise_sd() * target.width,
        };
        (0..rows.rows()).map(belief).collect()
    }

    fn correlation(&self, rows: &Matrix, others: &Matrix) -> Option<Matrix> {
        Some(correlation(rows, others, |both| Posterior::new(&self.process, &self.encode(both))))
    }
}

impl Dome {
    /// `fall` is the change from the middle to a usual row.
    fn new(space: &Space, fall: f64, seed: Seed) -> Self {
        let sample = space.sample(DOME_SAMPLES, seed.label("dome"));
        let middle = (0..sample.cols()).filter_map(|variable| {
            let axis = space.axis(variable).filter(|axis| !axis.is_category() && axis.count() > 2)?;
            let shares: Vec<f64> = sample.column(variable).map(|value| axis.share(value)).collect();
            Some((variable, axis.clone(), mean(&shares)))
        });
        let unit = Self { middle: middle.collect(), slope: 1.0 };
        let usual = mean(&sample.iter_rows().map(|row| unit.at(row)).collect::<Vec<_>>());
        Self { slope: if usual > 1e-6 { fall / usual } else { 0.0 }, ..unit }
    }

    /// A row beyond the space counts as at its edge, and a blank as in the middle.
    fn at(&self, row: &[f64]) -> f64 {
        let squared = |(variable, axis, middle): &(usize, Axis, f64)| {
            (axis.share(row[*variable]).clamp(0.0, 1.0) - middle).powi(2).max(0.0)
        };
        self.slope * self.middle.iter().map(squared).sum::<f64>()
    }
}
