//! The values that a property cannot pass, such as no elongation or full density.

use jominy_base::statistics::{deviation, range};
use jominy_learn::Prediction;
use serde::{Deserialize, Serialize};

/// A measurement within this many standard deviations of a bound presses against it.
const NEAR: f64 = 0.25;
/// A quantity that is free to cross would hardly have so many measurements there, and none beyond.
const FEWEST_NEAR: usize = 3;
const LEAST_SHARE_NEAR: f64 = 0.15;

/// Units whose zero is a convention, and the starts of words for quantities that take either sign.
const SIGNED_UNITS: [&str; 7] = ["V", "mV", "°C", "℃", "°F", "°", "dB"];
const SIGNED: &[&str] = &[
    "potential",
    "epit",
    "ecorr",
    "ocp",
    "residual",
    "error",
    "deviation",
    "change",
    "delta",
    "δ",
    "offset",
    "log",
    "lg",
    "ln",
    "enthalpy",
    "misfit",
    "电位",
    "残余",
    "偏差",
    "误差",
    "变化",
    "对数",
    "焓",
    "错配",
];
/// Percentages that can pass 100.
const UNCAPPED: &[&str] =
    &["el", "strain", "iacs", "conductivity", "efficiency", "延伸", "伸长", "应变", "导电", "系数"];

/// Infinite where nothing shows a bound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub low: f64,
    pub high: f64,
}

fn mentions(header: &str, starts: &[&str]) -> bool {
    let header = header.to_lowercase();
    let is_there = |start: &&str| match start.is_ascii() {
        true => header.split(|letter: char| !letter.is_ascii_alphabetic()).any(|word| word.starts_with(start)),
        false => header.contains(start),
    };
    starts.iter().any(is_there)
}

impl Bounds {
    /// As [`Self::shown_by`], and wherever no measurement crosses a bound that the quantity's name and unit do not lift.
    pub fn possible(values: &[f64], header: &str, unit: Option<&str>) -> Self {
        let shown = Self::shown_by(values, unit);
        let (least, most) = range(values.iter().copied());
        let is_signed = mentions(header, SIGNED) || unit.is_some_and(|unit| SIGNED_UNITS.contains(&unit));
        let is_share = unit == Some("%") && !is_signed && !mentions(header, UNCAPPED);
        Self {
            low: if least >= 0.0 && !is_signed { 0.0 } else { shown.low },
            high: if most <= 100.0 && is_share { 100.0 } else { shown.high },
        }
    }

    /// Zero, and 100 for a percentage, each only if the measurements crowd against it and none crosses it.
    pub fn shown_by(values: &[f64], unit: Option<&str>) -> Self {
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
    fn an_amount_stays_above_zero_and_a_potential_need_not() {
        let ends = |header, unit| {
            Some(Bounds::possible(&[4.0, 9.0, 30.0, 61.0], header, unit)).map(|found| [found.low, found.high])
        };
        assert_eq!(ends("elongation (%)", Some("%")), Some([0.0, f64::INFINITY]));
        assert_eq!(ends("reduction of area (%)", Some("%")), Some([0.0, 100.0]));
        for (header, unit) in [("Epit, mV (SCE)", None), ("残余应力", Some("MPa")), ("DBTT (°C)", Some("°C"))] {
            assert_eq!(ends(header, unit), Some([f64::NEG_INFINITY, f64::INFINITY]), "{header}");
        }
    }

    #[test]
    fn only_measurements_that_crowd_against_a_bound_show_it() {
        let porosity = [0.0, 0.02, 0.1, 0.0, 0.9, 2.5, 4.0, 1.2];
        let ends = |values: [f64; 8], unit| Some(Bounds::shown_by(&values, unit)).map(|found| [found.low, found.high]);
        let open = [f64::NEG_INFINITY, f64::INFINITY];
        assert_eq!(ends(porosity, Some("%")), Some([0.0, open[1]]));
        assert_eq!(ends(porosity.map(|value| 100.0 - value), Some("%")), Some([open[0], 100.0]));
        assert_eq!(ends(porosity.map(|value| 100.0 - value), Some("HV")), Some(open));
        assert_eq!(ends(porosity.map(|value| value - 0.01), None), Some(open));
        assert_eq!(ends([20.0, 150.0, 240.0, 300.0, 410.0, 520.0, 660.0, 800.0], Some("mV")), Some(open));
    }
}
