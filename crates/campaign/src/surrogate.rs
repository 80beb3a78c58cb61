//! A fitted pipeline as the planner sees it: a belief about each lab row.

use jominy_base::{Matrix, Scale};
use jominy_data::Schema;
use jominy_data::dataset::Held;
use jominy_learn::Prediction;
use jominy_learn::gp::Posterior;
use jominy_model::Pipeline;
use jominy_plan::{Belief, Surrogate, Want, normal};

/// One target's calibrated model, on the target's scale. What is wanted of it must be taken onto that scale too.
#[derive(Clone, Copy)]
pub struct Calibrated<'a> {
    pub pipeline: &'a Pipeline,
    pub target: usize,
}

impl Calibrated<'_> {
    pub fn scale(&self) -> Scale {
        self.pipeline.targets[self.target].scale()
    }
}

impl Surrogate for Calibrated<'_> {
    fn believe(&self, rows: &Matrix) -> Vec<Belief> {
        self.pipeline.targets[self.target]
            .predictor
            .predict_on_scale(&self.pipeline.encode(rows))
            .iter()
            .map(belief)
            .collect()
    }

    fn correlation(&self, rows: &Matrix, others: &Matrix) -> Option<Matrix> {
        let predictor = &self.pipeline.targets[self.target].predictor;
        Some(correlation(rows, others, |both| predictor.posterior(&self.pipeline.encode(both))))
    }
}

/// Of a prediction on the scale: the normal belief with the same 90% interval, so that chances share the interval's allowance for few rows.
pub fn belief(prediction: &Prediction) -> Belief {
    let whole = (prediction.high - prediction.low) / 2.0 / normal::quantile(0.95);
    let reducible = (prediction.sd_of_mean / prediction.sd).min(1.0);
    Belief { mean: prediction.mean, sd: whole * reducible, noise: whole * (1.0 - reducible * reducible).sqrt() }
}

/// `posterior` is given `rows` and then `others`, as one matrix.
pub(crate) fn correlation(rows: &Matrix, others: &Matrix, posterior: impl FnOnce(&Matrix) -> Posterior) -> Matrix {
    let posterior = posterior(&Matrix::from_rows(rows.cols(), rows.iter_rows().chain(others.iter_rows())));
    let columns: Vec<Vec<f64>> = (0..others.rows()).map(|other| posterior.correlations(rows.rows() + other)).collect();
    Matrix::from_fn(rows.rows(), others.rows(), |row, other| columns[other][row])
}

/// The settings of the conditions at which an answer must hold: the ends and the middle of each range, crossed.
#[derive(Clone, Debug)]
pub struct Scenarios<'a> {
    schema: &'a Schema,
    ranges: Vec<(usize, f64, f64)>,
}

impl<'a> Scenarios<'a> {
    pub fn new(schema: &'a Schema, conditions: &[(usize, Held)]) -> Self {
        let range = |&(variable, held): &(usize, Held)| match held {
            Held::Over(low, high) if low < high => Some((variable, low, high)),
            _ => None,
        };
        Self { schema, ranges: conditions.iter().filter_map(range).collect() }
    }

    /// The rows under each setting. With no condition held over a range, just the rows.
    pub fn of(&self, rows: &Matrix) -> impl Iterator<Item = Matrix> {
        (0..3usize.saturating_pow(self.ranges.len() as u32)).map(move |setting| {
            let third = |place: usize| setting / 3usize.pow(place as u32) % 3;
            self.set(rows, |place, _, low, high| [low.midpoint(high), low, high][third(place)])
        })
    }

    /// Moves each condition that is within its range to the middle, so that one recipe is one row.
    pub fn centred(&self, rows: &Matrix) -> Matrix {
        self.set(rows, |_, value, low, high| if (low..=high).contains(&value) { low.midpoint(high) } else { value })
    }

    fn set(&self, rows: &Matrix, value: impl Fn(usize, f64, f64, f64) -> f64) -> Matrix {
        let mut rows = rows.clone();
        for row in 0..if self.ranges.is_empty() { 0 } else { rows.rows() } {
            for (place, &(variable, low, high)) in self.ranges.iter().enumerate() {
                rows[(row, variable)] = value(place, rows[(row, variable)], low, high);
            }
            self.schema.complete(rows.row_mut(row));
        }
        rows
    }
}

/// A model at whichever setting of the conditions suits a goal least.
pub struct Worst<'a> {
    pub model: &'a dyn Surrogate,
    pub want: Want,
    pub scenarios: &'a Scenarios<'a>,
}

impl Worst<'_> {
    /// Each row at its worst setting, and the belief there.
    pub fn cases(&self, rows: &Matrix) -> (Matrix, Vec<Belief>) {
        let merit = |belief: Belief| match self.want {
            Want::Best(sense) => sense.merit(belief.mean),
            Want::Within(low, high) => belief.log_chance_within(low, high),
            Want::Known => -belief.sd,
        };
        let keep_worse = |(mut rows, mut beliefs): (Matrix, Vec<Belief>),
                          (other_rows, others): (Matrix, Vec<Belief>)| {
            for row in 0..rows.rows() {
                if merit(others[row]) < merit(beliefs[row]) {
                    beliefs[row] = others[row];
                    rows.row_mut(row).copy_from_slice(other_rows.row(row));
                }
            }
            (rows, beliefs)
        };
        let cases = self.scenarios.of(rows).map(|rows| (self.model.believe(&rows), rows));
        cases.map(|(beliefs, rows)| (rows, beliefs)).reduce(keep_worse).unwrap_or_default()
    }
}

impl Surrogate for Worst<'_> {
    fn believe(&self, rows: &Matrix) -> Vec<Belief> {
        if self.scenarios.ranges.is_empty() { self.model.believe(rows) } else { self.cases(rows).1 }
    }

    fn correlation(&self, rows: &Matrix, others: &Matrix) -> Option<Matrix> {
        self.model.correlation(rows, others)
    }
}
