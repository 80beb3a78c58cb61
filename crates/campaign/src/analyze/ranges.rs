//! Range analysis, of the results and of their signal-to-noise ratios, and the means at pairs of levels.

use jominy_base::Matrix;
use jominy_base::statistics::{mean, range, root_mean_square};
use jominy_learn::pick;
use jominy_plan::Sense;
use serde::Serialize;

use super::layout::Layout;

#[derive(Clone, Debug, Serialize)]
pub struct Ranges {
    pub factors: Vec<FactorRange>,
    /// The factors' headers, the widest range first.
    pub order: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct FactorRange {
    pub factor: String,
    pub levels: Vec<Level>,
    /// R: the highest mean less the lowest.
    pub range: f64,
    /// 1 for the widest range.
    pub rank: usize,
    /// A place among `levels`. None without a goal, and for an aim, which no one factor settles.
    pub best: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Level {
    pub level: String,
    pub count: usize,
    /// K
    pub sum: f64,
    /// k
    pub mean: f64,
}

/// Taguchi's ratios, in decibels. Higher is better for each.
#[derive(Clone, Debug, Serialize)]
pub struct SignalToNoise {
    pub kind: Quality,
    pub runs: Vec<Ratio>,
    #[serde(flatten)]
    pub ranges: Ranges,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Quality {
    /// −10 log₁₀ mean(1/y²)
    Larger,
    /// −10 log₁₀ mean(y²)
    Smaller,
    /// 10 log₁₀ (ȳ²/s²)
    Nominal,
}

/// Of one combination of levels, over its repeats.
#[derive(Clone, Debug, Serialize)]
pub struct Ratio {
    pub levels: Vec<String>,
    pub mean: f64,
    pub ratio: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Interaction {
    /// Places among the factors.
    pub factors: [usize; 2],
    /// A list for each level of the first.
    pub means: Vec<Vec<f64>>,
    /// The root mean square of what the two factors' own means leave of those.
    pub strength: f64,
}

impl Ranges {
    /// Of `values`, each of which belongs to one of the layout's `rows`.
    pub fn new(layout: &Layout, rows: &[usize], values: &[f64], sense: Option<Sense>) -> Self {
        let sense = sense.filter(|sense| !matches!(sense, Sense::Aim(_)));
        let of_factor = |factor: usize| {
            let level = |(level, label): (usize, &String)| {
                let own = rows.iter().zip(values).filter(|(row, _)| layout.level(**row, factor) == level);
                let own: Vec<f64> = own.map(|(_, &value)| value).collect();
                Level { level: label.clone(), count: own.len(), sum: own.iter().sum(), mean: mean(&own) }
            };
            let levels: Vec<Level> = layout.factors[factor].labels.iter().enumerate().map(level).collect();
            let means = || levels.iter().map(|level| level.mean);
            let (low, high) = range(means());
            let best = sense.and_then(|sense| sense.best(means())).and_then(|best| means().position(|k| k == best));
            FactorRange { factor: layout.factors[factor].header.clone(), levels, range: high - low, rank: 0, best }
        };
        let mut factors: Vec<FactorRange> = layout.chosen().map(of_factor).collect();
        let mut order: Vec<usize> = layout.chosen().collect();
        order.sort_by(|&a, &b| factors[b].range.total_cmp(&factors[a].range));
        order.iter().zip(1..).for_each(|(&factor, rank)| factors[factor].rank = rank);
        Self { order: order.iter().map(|&factor| factors[factor].factor.clone()).collect(), factors }
    }
}

impl SignalToNoise {
    /// None where some run has no ratio: a result below zero, or an aim without scatter.
    pub fn new(layout: &Layout, sense: Sense) -> Option<Self> {
        let kind = match sense {
            Sense::Maximize => Quality::Larger,
            Sense::Minimize => Quality::Smaller,
            Sense::Aim(_) => Quality::Nominal,
        };
        let runs = layout.runs(layout.chosen().len());
        let of_run = |run: &Vec<usize>| Ratio {
            levels: layout.chosen().map(|at| layout.factors[at].labels[layout.level(run[0], at)].clone()).collect(),
            mean: mean(&pick(&layout.results, run)),
            ratio: ratio(layout, run, kind),
        };
        let ratios: Vec<Ratio> = runs.iter().map(of_run).collect();
        let values: Vec<f64> = ratios.iter().map(|run| run.ratio).collect();
        let firsts: Vec<usize> = runs.iter().map(|run| run[0]).collect();
        let is_sound = values.iter().all(|value| value.is_finite()) && layout.results.iter().all(|&value| value >= 0.0);
        is_sound.then(|| Self {
            kind,
            runs: ratios,
            ranges: Ranges::new(layout, &firsts, &values, Some(Sense::Maximize)),
        })
    }
}

/// Readings that were averaged into a row count one by one. Their mean and scatter give two of the ratios exactly,
/// and the mean of 1/y² by Taguchi's series (1 + 3σ²/ȳ²)/ȳ².
fn ratio(layout: &Layout, run: &[usize], kind: Quality) -> f64 {
    let sum = |of_row: &dyn Fn(f64, f64) -> f64| -> f64 {
        let weighted = |&row: &usize| {
            let (count, squares) = layout.readings[row].count_and_squares();
            count * of_row(layout.results[row], squares / count)
        };
        run.iter().map(weighted).sum()
    };
    let count = sum(&|_, _| 1.0);
    let centre = sum(&|value, _| value) / count;
    let loss = match kind {
        Quality::Larger => sum(&|value, variance| (1.0 + 3.0 * variance / value.powi(2)) / value.powi(2)) / count,
        Quality::Smaller => sum(&|value, variance| value.powi(2) + variance) / count,
        Quality::Nominal => {
            sum(&|value, variance| (value - centre).powi(2) + variance) / (count - 1.0) / centre.powi(2)
        }
    };
    -10.0 * loss.log10()
}

impl Interaction {
    pub fn new(layout: &Layout, factors: [usize; 2]) -> Self {
        let means = |cells: &Vec<Vec<usize>>| cells.iter().map(|rows| mean(&pick(&layout.results, rows))).collect();
        let means: Vec<Vec<f64>> = layout.cells(factors).iter().map(means).collect();
        let centred = |values: &[f64]| values.iter().map(|value| value - mean(values)).collect::<Vec<_>>();
        let across = Matrix::from_rows(means[0].len(), means.iter().map(|row| centred(row))).transposed();
        let left: Vec<f64> = across.iter_rows().flat_map(centred).collect();
        Self { factors, means, strength: root_mean_square(left.into_iter()) }
    }
}
