//! What a table's own rows say about the values open to an input that nobody declared.

use jominy_base::Matrix;
use jominy_base::statistics::{median, quantile, range};
use jominy_data::Dataset;
use jominy_data::schema::Kind;
use jominy_plan::{Axis, Distance, Seen, Space};

/// An input with no more values than this, each used three times on average, was set at levels on purpose.
const MOST_LEVELS: usize = 8;
/// Nearness is judged from at most this many rows, and the usual gap between them from this many.
const MOST_ANCHORS: usize = 1_500;
const MOST_GAPS: usize = 200;
/// However dense the table, a suggestion may be this far from its rows, in ranges.
const LEAST_RADIUS: f64 = 0.15;

fn values(dataset: &Dataset, variable: usize) -> Vec<f64> {
    dataset.rows.column(variable).filter(|value| !value.is_nan()).collect()
}

/// The parts that must add up to a total with no balance to take up the slack.
fn bound_parts(dataset: &Dataset) -> &[usize] {
    let composition = dataset.schema.composition.as_ref();
    let bound = composition.filter(|composition| composition.total.is_some() && composition.base.is_none());
    bound.filter(|_| dataset.schema.balance().is_none()).map_or(&[], |composition| &composition.parts)
}

pub(super) fn has_levels(dataset: &Dataset, variable: usize) -> bool {
    let values = values(dataset, variable);
    let is_few = |axis: Axis| (2..=MOST_LEVELS.min(values.len() / 3)).contains(&axis.count());
    !bound_parts(dataset).contains(&variable) && Axis::levels(&values).is_some_and(is_few)
}

/// The most decimals worth setting in a range this wide: they cut it into 100 to 1,000 steps.
pub(super) fn finest(width: f64) -> i32 {
    if width > 0.0 { (2.0 - width.log10() - 1e-9).ceil() as i32 } else { 0 }
}

/// As the table prints them; none where it has no rows.
pub(super) fn decimals(dataset: &Dataset, variable: usize) -> i32 {
    match dataset.schema.variables[variable].kind {
        Kind::Number { decimals } if dataset.rows.rows() > 0 => decimals.into(),
        _ => 0,
    }
}

/// Parts that must meet a total share one step, or the finer ones could only move in the others' steps.
fn usual_step(dataset: &Dataset, variable: usize) -> f64 {
    let own = |&variable: &usize| {
        let (low, high) = range(dataset.rows.column(variable));
        let printed = decimals(dataset, variable);
        let finest = finest(high - low);
        // Whole numbers stay whole up to 10,000 steps, and no range is left with less than one.
        if high > low { printed.clamp(finest - 2, finest.max((finest + 1).min(0))) } else { printed }
    };
    let parts = bound_parts(dataset);
    let common = parts.iter().map(own).max().filter(|_| parts.contains(&variable));
    10f64.powi(-common.unwrap_or_else(|| own(&variable)))
}

/// None for an input that is blank throughout.
pub(super) fn axis(dataset: &Dataset, variable: usize, step: Option<f64>, keeps_levels: bool) -> Option<Axis> {
    let values = values(dataset, variable);
    if matches!(dataset.schema.variables[variable].kind, Kind::Category { .. }) {
        return Axis::categories(&values);
    }
    let (lowest, high) = range(values.iter().copied());
    if values.is_empty() || lowest == high || (keeps_levels && step.is_none()) {
        return Axis::levels(&values);
    }
    // What is often left out is either absent or present in an amount that has been used.
    let zeros = values.iter().filter(|&&value| value == 0.0).count();
    let is_optional = lowest == 0.0 && zeros >= (values.len() / 10).max(2);
    let low = if is_optional { range(values.iter().copied().filter(|&value| value > 0.0)).0 } else { lowest };
    let step = step.unwrap_or_else(|| usual_step(dataset, variable));
    let first = (low / step - 1e-9).ceil() * step;
    let axis = Axis::steps(first, high + 1e-9 * step, step)
        .or_else(|| Axis::levels(&[(median(&[low, high]) / step).round() * step]))?;
    Some(if is_optional { axis.or_zero() } else { axis })
}

/// The balance keeps to what the table has had, unless another part was given a range of its own.
pub(super) fn balance(dataset: &Dataset, variable: usize, undeclared: &[usize]) -> [f64; 2] {
    let (low, high) = range(dataset.rows.column(variable));
    let composition = dataset.schema.composition.as_ref();
    let mut others = composition.iter().flat_map(|composition| &composition.parts).filter(|&&part| part != variable);
    if high > low && others.all(|part| undeclared.contains(part)) {
        [low.max(0.0), high]
    } else {
        [0.0, composition.and_then(|composition| composition.total).unwrap_or(100.0)]
    }
}

/// The part of `space` that is, in these variables, as near to the table's rows as nine in ten of those are to
/// each other.
pub(super) fn near(space: &Space, dataset: &Dataset, variables: &[usize]) -> Option<Space> {
    let distance = Distance::over_rows(&[&dataset.rows], variables, &[]);
    let mut seen = Seen::default();
    let is_new = |row: &&[f64]| {
        let settings: Vec<f64> = variables.iter().map(|&variable| row[variable]).collect();
        settings.iter().any(|value| !value.is_nan()) && seen.insert(&settings)
    };
    let distinct: Vec<&[f64]> = dataset.rows.iter_rows().filter(is_new).collect();
    let anchors =
        Matrix::from_rows(dataset.rows.cols(), distinct.iter().step_by(distinct.len().div_ceil(MOST_ANCHORS).max(1)));
    let gap = |own: usize| {
        let others = (0..anchors.rows()).filter(|&other| other != own);
        others.map(|other| distance.between(anchors.row(own), anchors.row(other))).fold(f64::MAX, f64::min)
    };
    let gaps: Vec<f64> = (0..anchors.rows()).step_by(anchors.rows().div_ceil(MOST_GAPS).max(1)).map(gap).collect();
    space.near(anchors, distance.clone(), quantile(&gaps, 0.9).max(LEAST_RADIUS))
}
