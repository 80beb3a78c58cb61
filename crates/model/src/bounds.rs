//! The values that a property cannot pass, such as no porosity or full density, where its measurements show them.

use jominy_base::statistics::deviation;
use jominy_learn::Prediction;

/// A measurement within this many standard deviations of a bound presses against it.
const NEAR: f64 = 0.25;
/// A quantity that is free to cross would hardly have so many measurements there, and none beyond.
const FEWEST_NEAR: usize = 3;
const LEAST_SHARE_NEAR: f64 = 0.15;

/// Infinite where nothing shows a bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
}

impl Bounds {
    /// Zero, and 100 for a percentage, each only if the measurements crowd against it and none crosses it.
    pub fn of(values: &[f64], unit: Option<&str>) -> Self {
        let reach = NEAR * deviation(values);
        let holds = |inside: fn(f64) -> f64| {
            let near = values.iter().filter(|&&value| inside(value) <= reach).count();
            values.iter().all(|&value| inside(value) >= 0.0)
                && near >= FEWEST_NEAR
                && near as f64 >= LEAST_SHARE_NEAR * values.len() as f64
        };
        Self {
            low: if holds(|value| value) { 0.0 } else { f64::NEG_INFINITY },
            high: if unit == Some("%") && holds(|value| 100.0 - value) { 100.0 } else { f64::INFINITY },
        }
    }

    /// No measurement lies in what is cut off an interval, so it holds no fewer than before.
    pub fn keep(self, found: Prediction) -> Prediction {
        let [mean, low, high] = [found.mean, found.low, found.high].map(|value| value.clamp(self.low, self.high));
        // An interval that lay wholly beyond a bound must not shrink to a certainty.
        let below = found.mean - found.low;
        let above = found.high - found.mean;
        let low = if found.mean > self.high { (mean - below).max(self.low) } else { low };
        let high = if found.mean < self.low { (mean + above).min(self.high) } else { high };
        Prediction { mean, low, high, ..found }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_measurements_that_crowd_against_a_bound_show_it() {
        let porosity = [0.0, 0.02, 0.1, 0.0, 0.9, 2.5, 4.0, 1.2];
        let ends = |values: [f64; 8], unit| Some(Bounds::of(&values, unit)).map(|found| [found.low, found.high]);
        let open = [f64::NEG_INFINITY, f64::INFINITY];
        assert_eq!(ends(porosity, Some("%")), Some([0.0, open[1]]));
        assert_eq!(ends(porosity.map(|value| 100.0 - value), Some("%")), Some([open[0], 100.0]));
        assert_eq!(ends(porosity.map(|value| 100.0 - value), Some("HV")), Some(open));
        assert_eq!(ends(porosity.map(|value| value - 0.01), None), Some(open));
        assert_eq!(ends([20.0, 150.0, 240.0, 300.0, 410.0, 520.0, 660.0, 800.0], Some("mV")), Some(open));
    }
}
