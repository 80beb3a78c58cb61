//! The values that a shop would set: 885 °C and not 882.381, yet a feed of 0.114 where the range is 0.08 to 0.16.

use jominy_base::Scale;

/// A step is no more than this share of the range, on its scale.
const OF_RANGE: f64 = 1.0 / 25.0;
/// Nor is it more than this share of the value, so that a range from 0.01 to 9 has room among its small amounts.
const OF_VALUE: f64 = 0.2;
/// That never makes it more than so many times finer.
const MOST_REFINED: f64 = 20.0;

/// Multiples of 1, 2 or 5 times a power of ten. `printed` is the unit of the last digit that is written down.
pub(super) fn round_values(low: f64, high: f64, printed: f64, scale: Scale) -> Vec<f64> {
    let stride = OF_RANGE * (scale.apply(high) - scale.apply(low));
    let step = |value: f64| {
        let even = scale.undo(scale.apply(value) + stride) - value;
        let fine = if low < 0.0 { even } else { (OF_VALUE * value).max(printed).max(even / MOST_REFINED) };
        round_step(even.min(fine).max(if printed >= 1.0 { 1.0 } else { 0.0 }))
    };
    let mut values = Vec::new();
    // A range too narrow for the digits of its values has nothing between its ends.
    if high - low > 1e-9 * high.abs().max(low.abs()) {
        let mut value = tidy((low / step(low) - 1e-6).ceil() * step(low));
        while value <= high {
            values.push(value);
            value = tidy(((value / step(value) + 1e-3).floor() + 1.0) * step(value));
        }
    }
    values
}

/// The largest of 1, 2 or 5 times a power of ten that is at most `most`.
fn round_step(most: f64) -> f64 {
    let most = most * (1.0 + 1e-9);
    let power = 10f64.powf(most.log10().floor());
    [5.0, 2.0].map(|times| times * power).into_iter().find(|&step| step <= most).unwrap_or(power)
}

/// Drops the last bits, which the multiplication leaves behind.
fn tidy(value: f64) -> f64 {
    format!("{value:.13e}").parse().unwrap_or(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_as_fine_as_their_range_calls_for() {
        let starts = |low, high, printed, scale| round_values(low, high, printed, scale)[..3].to_vec();
        assert_eq!(starts(782.381, 1003.333, 0.001, Scale::Linear), [785.0, 790.0, 795.0]);
        assert_eq!(starts(0.08, 0.16, 0.01, Scale::Linear), [0.08, 0.082, 0.084]);
        assert_eq!(starts(-20.0, 80.0, 1.0, Scale::Linear), [-20.0, -18.0, -16.0]);
        assert_eq!(round_values(1.0, 4.0, 1.0, Scale::Linear), [1.0, 2.0, 3.0, 4.0]);
        let hours = round_values(0.25, 128.0, 0.01, Scale::Log);
        assert!(hours.windows(2).all(|pair| (1.05..1.3).contains(&(pair[1] / pair[0]))), "{hours:?}");
    }
}
