//! What a table's own rows say about the values open to an input that nobody declared.

use jominy_base::statistics::{median, range};
use jominy_data::schema::{Kind, Variable, to_digits};
use jominy_plan::Axis;

/// An input with no more values than this, each used three times on average, was set at levels on purpose.
const MOST_LEVELS: usize = 8;

/// How finely an input is set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Setting {
    /// At the table's own values.
    Levels,
    /// As a shop would.
    Round,
    Step(f64),
}

/// Whether someone would set this number, rather than measure or compute it.
fn is_round(value: f64) -> bool {
    value == value.round() || value == to_digits(value, 3)
}

pub(super) fn has_levels(values: &[f64]) -> bool {
    let is_few = |axis: Axis| (2..=MOST_LEVELS.min(values.len() / 3)).contains(&axis.count());
    Axis::levels(values).is_some_and(is_few) && values.iter().all(|&value| is_round(value))
}

/// The most decimals worth setting in a range this wide: they cut it into 100 to 1,000 steps.
pub(super) fn finest(width: f64) -> i32 {
    if width > 0.0 { (2.0 - width.log10() - 1e-9).ceil() as i32 } else { 0 }
}

/// As the table prints them.
pub(super) fn decimals(variable: &Variable) -> i32 {
    match variable.kind {
        Kind::Number { decimals } => decimals.into(),
        Kind::Category { .. } => 0,
    }
}

/// The last digit that the table prints, as far as it is worth setting.
pub(super) fn printed_step(variable: &Variable, values: &[f64]) -> f64 {
    let (low, high) = range(values.iter().copied());
    let printed = decimals(variable);
    let finest = finest(high - low);
    // Whole numbers stay whole up to 10,000 steps, and no range is left with less than one.
    10f64.powi(-if high > low { printed.clamp(finest - 2, finest.max((finest + 1).min(0))) } else { printed })
}

/// The power of ten that cuts the values' range into 20 to 200 steps, or the printed one if that is coarser.
pub(super) fn round_step(variable: &Variable, values: &[f64]) -> f64 {
    let (low, high) = range(values.iter().copied());
    let step = if high > low { 10f64.powi(((high - low) / 20.0).log10().floor() as i32) } else { 0.0 };
    step.max(printed_step(variable, values))
}

/// None for an input that is blank throughout.
pub(super) fn axis(variable: &Variable, values: &[f64], setting: Setting) -> Option<Axis> {
    if !variable.levels().is_empty() {
        return Axis::categories(values);
    }
    let (lowest, high) = range(values.iter().copied());
    // What is often left out is either absent or present in an amount that has been used.
    let zeros = values.iter().filter(|&&value| value == 0.0).count();
    let is_optional = lowest == 0.0 && zeros >= (values.len() / 10).max(2);
    let low = if is_optional { range(values.iter().copied().filter(|&value| value > 0.0)).0 } else { lowest };
    let axis = match setting {
        _ if values.is_empty() || lowest == high => return Axis::levels(values),
        Setting::Levels => return Some(Axis::levels(values)?.on(variable.scale)),
        Setting::Round => {
            let ends: Vec<f64> = [low, high].into_iter().filter(|&end| is_round(end)).collect();
            Axis::round([low, high], &ends, 10f64.powi(-decimals(variable)), variable.scale)
                .or_else(|| Axis::levels(&[to_digits(high, 3)]))
        }
        Setting::Step(step) => Axis::steps((low / step - 1e-9).ceil() * step, high + 1e-9 * step, step)
            .or_else(|| Axis::levels(&[(median(&[low, high]) / step).round() * step])),
    }?;
    Some(if is_optional { axis.or_zero() } else { axis }.on(variable.scale))
}
