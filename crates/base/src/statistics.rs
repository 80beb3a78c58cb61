//! Summaries of one or two lists of numbers. Each is NaN for an empty list.

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

pub fn weighted_mean(values: &[f64], weights: &[f64]) -> f64 {
    values.iter().zip(weights).map(|(value, weight)| value * weight).sum::<f64>() / weights.iter().sum::<f64>()
}

pub fn root_mean_square(values: impl Iterator<Item = f64> + Clone) -> f64 {
    // Dividing by the largest keeps the squares of huge and tiny magnitudes in range.
    let largest = values.clone().fold(f64::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + (value / largest).powi(2), count + 1.0));
    largest * f64::sqrt(sum / count)
}

/// The population standard deviation.
pub fn deviation(values: &[f64]) -> f64 {
    let mean = mean(values);
    root_mean_square(values.iter().map(|value| value - mean))
}

pub fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::NAN, f64::NAN), |(low, high), value| (low.min(value), high.max(value)))
}

/// Interpolates between the two nearest values, as NumPy does by default.
pub fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let position = share * last as f64;
    let below = sorted[position.floor() as usize];
    let above = sorted[position.ceil() as usize];
    below + position.fract() * (above - below)
}

pub fn median(values: &[f64]) -> f64 {
    quantile(values, 0.5)
}

/// The places at which both lists have a number.
pub fn known_pairs<'a>(a: &'a [f64], b: &'a [f64]) -> impl Iterator<Item = (f64, f64)> + Clone + 'a {
    a.iter().copied().zip(b.iter().copied()).filter(|(a, b)| a.is_finite() && b.is_finite())
}

/// Pearson's r over the [`known_pairs`]; 0 where either list is constant there.
pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let pairs = known_pairs(a, b);
    let count = pairs.clone().count() as f64;
    let mean_a = pairs.clone().map(|(a, _)| a).sum::<f64>() / count;
    let mean_b = pairs.clone().map(|(_, b)| b).sum::<f64>() / count;
    let sd_a = root_mean_square(pairs.clone().map(|(a, _)| a - mean_a));
    let sd_b = root_mean_square(pairs.clone().map(|(_, b)| b - mean_b));
    if sd_a == 0.0 || sd_b == 0.0 {
        return 0.0;
    }
    pairs.map(|(a, b)| (a - mean_a) / sd_a * ((b - mean_b) / sd_b)).sum::<f64>() / count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_correlation_passes_over_blanks() {
        let r = correlation(&[1.0, 2.0, f64::NAN, 3.0, 9.0], &[1.0, 3.0, 50.0, 2.0, f64::NAN]);
        assert!((r - 0.5).abs() < 1e-12, "{r}");
        assert_eq!(correlation(&[1.0, 1.0], &[1.0, 2.0]), 0.0);
    }
}
