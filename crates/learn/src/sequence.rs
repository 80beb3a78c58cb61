//! What the order of the runs shows in the held-out errors: batches that nobody named, or drift.
//!
//! Where neighbouring runs are alike in their inputs, as in a sorted table or one gathered from papers, their errors are
//! alike for that reason alone, and nothing is sought.

use std::collections::BTreeMap;

use jominy_base::statistics::{correlation, mean, median};
use serde::{Deserialize, Serialize};

use crate::reach::Extent;
use crate::vector::dot;
use crate::{Data, HeldOut, Validation};

const FEWEST_RUNS: usize = 16;
/// In standard errors. A trend passes this in 1.2% of plain tables, and a likeness of neighbours, which counts one
/// way only, in fewer.
const SURE: f64 = 2.5;
/// However many the runs, a pattern must explain this share of the errors' variance.
const LEAST_SHARE: f64 = 0.1;
/// Errors are held to this many of their median sizes, so that one wild row makes no pattern.
const WILDEST: f64 = 4.0;
/// A further batch must lower the squared error by this many variances, times ln(runs).
const PENALTY: f64 = 1.5;
const LONGEST_BATCH: usize = 2000;
/// Drifting runs are held out in this many stretches.
const STRETCHES: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sequence {
    /// For each row, a number that it shares with the neighbouring runs that are held out with it.
    pub batches: Vec<usize>,
    /// The rows at which batches start. Empty where the level wanders instead.
    pub starts: Vec<usize>,
    /// Each row's place in the stated order, where results drift with it.
    pub drift: Option<Vec<f64>>,
}

impl Sequence {
    /// `runs` is the stated order. Without one the rows' own stands in, which is too weak a ground to move predictions
    /// on: a drift then only widens the error.
    pub fn find(data: &Data, validation: &Validation, runs: Option<&[f64]>) -> Option<Self> {
        let order: Vec<f64> = runs.map_or_else(|| (0..data.rows()).map(|row| row as f64).collect(), Vec::from);
        let rows = in_order(&validation.on_scale(), &order);
        if rows.len() < FEWEST_RUNS || is_confounded(data, &rows) {
            return None;
        }
        let errors = tamed(rows.iter().map(HeldOut::error).collect());
        let count = errors.len() as f64;
        let trend = trend(&errors);
        let has_trend = trend.abs() * count.sqrt() > SURE && trend * trend > LEAST_SHARE;
        let likeness = likeness(&errors);
        if !has_trend && (likeness * count.sqrt() <= SURE || likeness <= LEAST_SHARE) {
            return None;
        }
        let starts = Some(batch_starts(&errors)).filter(|starts| !wanders(&errors, starts)).unwrap_or_default();
        let stretches = || (0..STRETCHES).map(|stretch| stretch * rows.len() / STRETCHES).collect();
        let cuts = if starts.is_empty() { stretches() } else { starts.clone() };
        let first_runs: Vec<f64> = cuts[1..].iter().map(|&cut| order[rows[cut].row]).collect();
        Some(Self {
            batches: order.iter().map(|run| first_runs.partition_point(|first| first <= run)).collect(),
            drift: (starts.is_empty() && runs.is_some()).then_some(order),
            starts: starts.into_iter().map(|start| rows[start].row).collect(),
        })
    }
}

/// Each row once, and one of the repeats that were run together.
fn in_order(validation: &Validation, order: &[f64]) -> Vec<HeldOut> {
    let once: BTreeMap<usize, HeldOut> = validation.held_out.iter().map(|held| (held.row, *held)).collect();
    let mut rows: Vec<HeldOut> = once.into_values().collect();
    rows.sort_by(|a, b| order[a.row].total_cmp(&order[b.row]));
    rows.dedup_by_key(|held| held.block);
    rows
}

/// Whether the order follows the inputs, what they predict, or the result itself.
fn is_confounded(data: &Data, rows: &[HeldOut]) -> bool {
    let root = (rows.len() as f64).sqrt();
    let along = |extent: &Extent| rows.iter().map(|held| extent.share(data.x.row(held.row))).collect::<Vec<f64>>();
    let inputs: Vec<f64> = Extent::of_varying(data).iter().map(|extent| root * likeness(&along(extent))).collect();
    let predicted: Vec<f64> = rows.iter().map(|held| held.predicted - held.baseline).collect();
    let rises = rows.windows(2).filter(|pair| pair[0].measured < pair[1].measured).count();
    let falls = rows.windows(2).filter(|pair| pair[0].measured > pair[1].measured).count();
    inputs.iter().any(|&likeness| likeness > SURE + 0.5)
        || inputs.iter().sum::<f64>() > (SURE + 0.5) * (inputs.len() as f64).sqrt()
        || root * likeness(&predicted).max(trend(&predicted).abs()) > SURE + 0.5
        || 8 * rises.min(falls) < rises + falls
}

fn tamed(mut errors: Vec<f64>) -> Vec<f64> {
    let middle = median(&errors);
    let most = WILDEST * median(&errors.iter().map(|error| (error - middle).abs()).collect::<Vec<_>>());
    errors.iter_mut().for_each(|error| *error = (*error - middle).clamp(-most, most));
    errors
}

/// The correlation with the place in the order.
fn trend(values: &[f64]) -> f64 {
    correlation(values, &(0..values.len()).map(|at| at as f64).collect::<Vec<_>>())
}

/// The correlation of each value with the next.
fn likeness(values: &[f64]) -> f64 {
    correlation(&values[1..], &values[..values.len() - 1])
}

/// Where the errors' level changes, by optimal partitioning (Jackson et al. 2005). The first start is 0.
fn batch_starts(errors: &[f64]) -> Vec<usize> {
    let steps: Vec<f64> = errors.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let penalty = PENALTY * (errors.len() as f64).ln() * dot(&steps, &steps) / (2.0 * steps.len() as f64);
    // For the errors before each place: the least cost, and where its last batch starts.
    let mut best = vec![(0.0, 0)];
    for end in 1..=errors.len() {
        let mut sum = 0.0;
        let costs = (end.saturating_sub(LONGEST_BATCH)..end).rev().map(|start| {
            sum += errors[start];
            (best[start].0 + penalty - sum * sum / (end - start) as f64, start)
        });
        let least = costs.min_by(|a, b| a.0.total_cmp(&b.0));
        best.extend(least);
    }
    let earlier = |&start: &usize| (start > 0).then(|| best[start].1);
    let mut starts: Vec<usize> = std::iter::successors(earlier(&errors.len()), earlier).collect();
    starts.reverse();
    starts
}

/// Whether each level stays near the one before, as in a drift or a single step, instead of being drawn afresh.
fn wanders(errors: &[f64], starts: &[usize]) -> bool {
    let ends = starts[1..].iter().copied().chain([errors.len()]);
    let levels: Vec<f64> = starts.iter().zip(ends).map(|(&start, end)| mean(&errors[start..end])).collect();
    levels.len() <= 3 || likeness(&levels) > 0.5
}
