//! A fitted pipeline as the planner sees it: a belief about each lab row.

use jominy_base::{Matrix, Scale};
use jominy_data::Schema;
use jominy_data::dataset::Held;
use jominy_learn::Prediction;
use jominy_learn::gp::Posterior;
use jominy_model::Pipeline;
use jominy_plan::{Axis, Belief, Surrogate, Want, normal};
use jominy_table::Value;

/// Up to so many settings of the conditions are all tried: three ranges, crossed.
const MOST_CROSSED: usize = 27;
const SWEEPS: usize = 2;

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

/// The settings of the conditions at which an answer must hold: each level, or the ends and the middle of each range,
/// crossed.
#[derive(Clone, Debug)]
pub struct Scenarios<'a> {
    schema: &'a Schema,
    /// The conditions that have more than one setting.
    varied: Vec<(usize, Held)>,
}

impl<'a> Scenarios<'a> {
    pub fn new(schema: &'a Schema, conditions: &[(usize, Held)]) -> Self {
        Self { schema, varied: conditions.iter().copied().filter(|(_, held)| held.settings().len() > 1).collect() }
    }

    /// Each condition that varies, with its settings.
    pub fn axes(&self) -> Vec<(usize, Axis)> {
        let axis = |&(variable, held): &(usize, Held)| {
            let axis = if matches!(held, Held::Among(_)) { Axis::categories } else { Axis::levels };
            Some((variable, axis(&held.settings())?.on(self.schema.variables[variable].scale)))
        };
        self.varied.iter().filter_map(axis).collect()
    }

    /// The header and the levels of each category that varies.
    pub fn levels(&self) -> Vec<(String, Vec<Value>)> {
        let levels = |&(at, held): &(usize, Held)| {
            let variable = &self.schema.variables[at];
            (variable.header.clone(), held.settings().into_iter().map(|level| variable.value(level)).collect())
        };
        self.varied.iter().filter(|(_, held)| matches!(held, Held::Among(_))).map(levels).collect()
    }

    /// Each row at the setting whose result has the least merit, with that result. `judge` gives both for some rows.
    ///
    /// A few settings are all tried. Where there are more, one condition after another is moved to where it does most
    /// harm, twice over, so that the work grows only in proportion to the conditions.
    pub fn worst<T>(&self, rows: &Matrix, judge: impl Fn(&Matrix) -> Vec<(f64, T)>) -> (Matrix, Vec<T>) {
        let settings: Vec<Vec<f64>> = self.varied.iter().map(|(_, held)| held.settings()).collect();
        let mut worst = self.set(rows, |place, _| settings[place][0]);
        let mut found = judge(&worst);
        let mut keep_worse = |worst: &mut Matrix, others: Matrix| {
            for (row, other) in judge(&others).into_iter().enumerate() {
                if other.0 < found[row].0 {
                    found[row] = other;
                    worst.row_mut(row).copy_from_slice(others.row(row));
                }
            }
        };
        if combinations(&settings) <= MOST_CROSSED {
            for number in 1..combinations(&settings) {
                let setting = |place: usize| number / combinations(&settings[..place]) % settings[place].len();
                keep_worse(&mut worst, self.set(rows, |place, _| settings[place][setting(place)]));
            }
        } else {
            for moved in (0..settings.len()).cycle().take(SWEEPS * settings.len()) {
                let own = &settings[moved];
                let before = worst.clone();
                for shift in 1..own.len() {
                    let next = |value: f64| {
                        own[(own.iter().position(|&setting| setting == value).unwrap_or(0) + shift) % own.len()]
                    };
                    keep_worse(
                        &mut worst,
                        self.set(&before, |place, value| if place == moved { next(value) } else { value }),
                    );
                }
            }
        }
        (worst, found.into_iter().map(|(_, result)| result).collect())
    }

    /// Moves each condition that is at one of its settings to the first, so that one recipe is one row.
    pub fn centred(&self, rows: &Matrix) -> Matrix {
        self.set(rows, |place, value| {
            Some(self.varied[place].1).filter(|held| held.covers(value)).map_or(value, Held::middle)
        })
    }

    fn set(&self, rows: &Matrix, value: impl Fn(usize, f64) -> f64) -> Matrix {
        let mut rows = rows.clone();
        for row in 0..if self.varied.is_empty() { 0 } else { rows.rows() } {
            for (place, &(variable, _)) in self.varied.iter().enumerate() {
                rows[(row, variable)] = value(place, rows[(row, variable)]);
            }
            self.schema.complete(rows.row_mut(row));
        }
        rows
    }
}

fn combinations(settings: &[Vec<f64>]) -> usize {
    settings.iter().map(Vec::len).fold(1, usize::saturating_mul)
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
        self.scenarios
            .worst(rows, |rows| self.model.believe(rows).into_iter().map(|belief| (merit(belief), belief)).collect())
    }
}

impl Surrogate for Worst<'_> {
    fn believe(&self, rows: &Matrix) -> Vec<Belief> {
        if self.scenarios.varied.is_empty() { self.model.believe(rows) } else { self.cases(rows).1 }
    }

    fn correlation(&self, rows: &Matrix, others: &Matrix) -> Option<Matrix> {
        self.model.correlation(rows, others)
    }
}
