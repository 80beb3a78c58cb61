//! From values to positions along an axis, and the ticks that mark it.

use super::Axis;
use crate::numbers;

#[derive(Clone)]
pub struct Scale<'a> {
    pub axis: &'a Axis,
    /// The values at the two ends, as logarithms on a log axis.
    ends: [f64; 2],
    /// Whether every value is a whole number, as rounds are, so that ticks between them would mislead.
    whole: bool,
    pub pixels: [f64; 2],
}

pub struct Tick {
    pub value: f64,
    pub label: String,
}

/// The least and greatest of the finite values.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

/// The least of 1, 2, 5, 10, 20… that is at least `rough`.
pub fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    power * [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= rough * (1.0 - 1e-9)).unwrap_or(10.0)
}

/// Round values between two ends and their labels, for a chart that is drawn elsewhere.
pub fn ticks(ends: [f64; 2], most: usize) -> Vec<(f64, String)> {
    Scale::new(&Axis::default(), &ends, 0.0).numbered(most).into_iter().map(|tick| (tick.value, tick.label)).collect()
}

impl<'a> Scale<'a> {
    /// Reaches every value, with `margin` of the span to spare at each end.
    pub fn new(axis: &'a Axis, values: &[f64], margin: f64) -> Self {
        let values = || values.iter().chain(&axis.including).copied();
        let whole = values().all(|value| !value.is_finite() || value.fract() == 0.0) && margin > 0.0 && !axis.percent;
        let [low, high] = extent(values().map(|value| axis.position(value))).unwrap_or([0.0, 1.0]);
        let spare = if high - low > 1e-12 * high.abs().max(1e-280) {
            margin * (high - low)
        } else if whole || low == 0.0 {
            1.0
        } else {
            0.1 * low.abs()
        };
        let ends = match axis.categories.len() {
            0 => [low - spare, high + spare],
            count => [-0.5, count as f64 - 0.5],
        };
        Self { axis, ends, whole, pixels: [0.0, 1.0] }
    }

    /// Lets bars rise from the axis itself.
    pub fn grounded(mut self, values: &[f64]) -> Self {
        if !self.axis.log && extent(values.iter().copied()).is_some_and(|[low, _]| low == 0.0) {
            self.ends[0] = 0.0;
        }
        self
    }

    /// How far along the axis, from 0 to 1; NaN for a value that it cannot show.
    pub fn share(&self, value: f64) -> f64 {
        let value = self.axis.position(value);
        if value.is_finite() { (value - self.ends[0]) / (self.ends[1] - self.ends[0]) } else { f64::NAN }
    }

    /// NaN for a value off the axis.
    pub fn at(&self, value: f64) -> f64 {
        if (-1e-6..=1.0 + 1e-6).contains(&self.share(value)) { self.clamped(value) } else { f64::NAN }
    }

    /// The nearest position on the axis.
    pub fn clamped(&self, value: f64) -> f64 {
        let share = match self.share(value) {
            share if share.is_nan() && !value.is_nan() => f64::from(value > 0.0),
            share => share.clamp(0.0, 1.0),
        };
        self.pixels[0] + share * (self.pixels[1] - self.pixels[0])
    }

    /// As many ticks as fit in `length` pixels, when their labels each need `room`.
    pub fn ticks(&self, length: f64, room: impl Fn(&[Tick]) -> f64) -> Vec<Tick> {
        let fits = |ticks: &Vec<Tick>| {
            let gap = |pair: &[Tick]| (self.share(pair[1].value) - self.share(pair[0].value)) * length;
            let room = room(ticks);
            ticks.windows(2).all(|pair| gap(pair) >= room)
        };
        if self.axis.categories.is_empty() {
            (1..=9).rev().map(|most| self.numbered(most)).find(fits).unwrap_or_default()
        } else {
            let named = |(index, name): (usize, &String)| Tick { value: index as f64, label: name.clone() };
            let every = |stride| self.axis.categories.iter().enumerate().step_by(stride).map(named).collect();
            (1..=self.axis.categories.len()).map(every).find(fits).unwrap_or_default()
        }
    }

    fn numbered(&self, most: usize) -> Vec<Tick> {
        let [low, high] = if self.axis.log { self.ends.map(|end| 10f64.powf(end)) } else { self.ends };
        let decades = self.ends[1] - self.ends[0];
        if self.axis.log && decades > 1.0 {
            let multiples: &[f64] = if 3.0 * decades <= most as f64 { &[1.0, 2.0, 5.0] } else { &[1.0] };
            let stride = (decades / most as f64).ceil() as i32;
            let powers = (self.ends[0].floor() as i32..=self.ends[1] as i32).filter(|power| power % stride == 0);
            let values = powers.flat_map(|power| multiples.iter().map(move |multiple| multiple * 10f64.powi(power)));
            let tick =
                |value| Tick { value, label: if value < 1e6 { numbers::number(value) } else { format!("{value:e}") } };
            // Zero takes the place of the first round value.
            let zero = (self.axis.knee > 0.0).then_some(0.0);
            let least = low.max(self.axis.knee / 2.0 * 10f64.powf(0.7 * f64::from(stride)));
            return zero.into_iter().chain(values.filter(|value| (least..=high).contains(value))).map(tick).collect();
        }
        let step = round_step((high - low) / most as f64).max(if self.whole { 1.0 } else { 0.0 });
        let first = (low / step - 1e-9).ceil();
        let values = (0..=most).map(|index| (first + index as f64) * step).filter(|&value| value <= high + 1e-9 * step);
        values.map(|value| Tick { value, label: self.label(value, step) }).collect()
    }

    /// With as many digits as tell values `step` apart.
    pub fn label(&self, value: f64, step: f64) -> String {
        let (factor, sign) = if self.axis.percent { (100.0, "%") } else { (1.0, "") };
        let value = value * factor;
        let power = ((step * factor).log10() + 1e-9).floor();
        let text = if (-6.0..9.0).contains(&power) {
            numbers::fixed(value, (-power).max(0.0) as usize)
        } else {
            numbers::significant(value, (value.abs().log10() - power + 1.0).clamp(1.0, 15.0) as usize)
        };
        text.replace('-', "−") + sign
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, values: &[f64]) -> String {
        let ticks = Scale::new(&axis, values, 0.04).ticks(300.0, |_| 40.0);
        ticks.into_iter().map(|tick| tick.label).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_and_suit_the_axis() {
        assert_eq!(labels(Axis::default(), &[-0.21, 0.33]), "−0.2 −0.1 0.0 0.1 0.2 0.3");
        assert_eq!(labels(Axis::default(), &[1.0, 2.0, 3.0]), "1 2 3");
        assert_eq!(labels(Axis::default().percent(), &[0.0, 1.0]), "0% 20% 40% 60% 80% 100%");
        assert_eq!(labels(Axis::default().log(), &[0.0, 0.01, 100.0]), "0.01 0.1 1 10 100");
        assert_eq!(labels(Axis::default(), &[7.0, f64::NAN]), "6 7 8");
        assert_eq!(labels(Axis::default().log_with_zero(0.25), &[0.0, 0.5, 1000.0]), "0 1 10 100 1000");
        assert_eq!(labels(Axis::default().log(), &[1e4, 1e7]), "10000 100000 1e6 1e7");
    }
}
