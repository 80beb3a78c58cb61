//! The values open to one input. Every axis is discrete, so what is checked is what is printed.

use jominy_base::{Generator, Scale};
use rand::RngExt;

use super::rounding::round_values;

/// A balance takes whatever the other parts leave, to this many decimals.
const BALANCE_DECIMALS: i32 = 9;
const MOST_STEPS: f64 = 1e15;

#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    values: Values,
    /// Zero is open as well, apart from `values`.
    zero: bool,
    /// On which draws are even and distances are measured.
    scale: Scale,
}

#[derive(Clone, Debug, PartialEq)]
enum Values {
    /// `whole` is the power of ten that makes every value whole.
    Steps {
        low: f64,
        step: f64,
        count: usize,
        whole: f64,
    },
    /// A range, at the values that a shop would set.
    Round(Vec<f64>),
    Levels(Vec<f64>),
    Categories(Vec<f64>),
}

impl Axis {
    fn of(values: Values) -> Self {
        Self { values, zero: false, scale: Scale::Linear }
    }

    /// From `low` in steps, up to `high` at most. None unless the ends are in order and the step is positive.
    pub fn steps(low: f64, high: f64, step: f64) -> Option<Self> {
        let intervals = (high - low) / step;
        let whole = 10f64.powi(decimals(low, 0).max(decimals(step, 0)));
        (step > 0.0 && step.is_finite() && (0.0..MOST_STEPS).contains(&intervals)).then(|| {
            let count = (intervals + 1e-6).floor() as usize + 1;
            Self::of(Values::Steps { low, step, count, whole })
        })
    }

    /// A range with no stated step. It gets at least so many decimals, enough to print its ends, and 40 steps.
    pub fn range(low: f64, high: f64, least_decimals: i32) -> Option<Self> {
        let fine = if high > low { -((high - low) / 40.0 * (1.0 + 1e-9)).log10().floor() as i32 } else { 0 };
        // Only a range of over 10,000 whole numbers is walked in tens or more.
        let coarsest = ((3.0 - (high - low).log10() - 1e-9).ceil().min(0.0)) as i32;
        let ends = decimals(low, coarsest).max(decimals(high, coarsest));
        Self::steps(low, high, 10f64.powi(-fine.max(least_decimals).max(ends)))
    }

    /// The round values from `low` to `high`, and `ends` with them. None where that leaves no value.
    ///
    /// `printed` is the unit of the last digit that is written down. Whole numbers stay whole.
    pub fn round([low, high]: [f64; 2], ends: &[f64], printed: f64, scale: Scale) -> Option<Self> {
        let scale = reaching(scale, low, (high - low) / 1e3);
        let values = [&round_values(low, high, printed, scale), ends].concat();
        Some(Self::of(Values::Round(distinct(&values)?)).on(scale))
    }

    /// For the part that makes up a total. Its step is so fine that it is the one solved for.
    pub fn balance(low: f64, high: f64) -> Option<Self> {
        let scale = 10f64.powi(BALANCE_DECIMALS);
        Self::steps((low * scale).round() / scale, high + 0.5 / scale, 1.0 / scale)
    }

    /// None for an empty list.
    pub fn levels(values: &[f64]) -> Option<Self> {
        Some(Self::of(Values::Levels(distinct(values)?)))
    }

    /// Values with no order, each as far from any other.
    pub fn categories(values: &[f64]) -> Option<Self> {
        Some(Self::of(Values::Categories(distinct(values)?)))
    }

    /// The same values, spaced on another scale.
    pub fn on(self, scale: Scale) -> Self {
        let scale = reaching(scale, self.bounds().0, self.value(1.min(self.count() - 1)));
        Self { scale, ..self }
    }

    pub fn scale(&self) -> Scale {
        self.scale
    }

    /// How far along the axis a value lies, on its scale: 0 at the lowest and 1 at the highest.
    pub fn share(&self, value: f64) -> f64 {
        let [low, high] = <[f64; 2]>::from(self.bounds()).map(|end| self.scale.apply(end));
        (self.scale.apply(value) - low) / (high - low)
    }

    /// The reverse of [`Self::share`]. The value need not be an open one.
    pub fn along(&self, share: f64) -> f64 {
        between(self.scale, self.bounds(), share)
    }

    /// Opens zero too. Leaving an addition out is a choice of its own, so random draws make it half the time.
    pub fn or_zero(mut self) -> Self {
        if self.zero || self.is_category() {
            return self;
        }
        let starts_at_zero = self.inner(0) == 0.0 && self.inner_len() > 1;
        if starts_at_zero {
            let second = self.inner(1);
            match &mut self.values {
                Values::Steps { low, count, .. } => (*low, *count) = (second, *count - 1),
                Values::Round(list) | Values::Levels(list) | Values::Categories(list) => drop(list.remove(0)),
            }
        }
        self.zero = !self.contains(0.0);
        let scale = self.scale;
        self.on(scale)
    }

    pub fn count(&self) -> usize {
        self.inner_len() + usize::from(self.zero)
    }

    /// The values in rising order, after zero where that is open apart.
    pub fn value(&self, index: usize) -> f64 {
        index.checked_sub(self.zero.into()).map_or(0.0, |index| self.inner(index))
    }

    /// The lowest and highest value.
    pub fn bounds(&self) -> (f64, f64) {
        let low = self.inner(0);
        let high = self.inner(self.inner_len() - 1);
        if self.zero { (low.min(0.0), high.max(0.0)) } else { (low, high) }
    }

    /// The indices of the first and last value from `low` to `high`, if there is any.
    pub fn within(&self, low: f64, high: f64) -> Option<[usize; 2]> {
        let count_while = |holds: &dyn Fn(f64) -> bool| {
            let mut passed = 0;
            let mut failed = self.count();
            while passed < failed {
                let middle = passed.midpoint(failed);
                if holds(self.value(middle)) { passed = middle + 1 } else { failed = middle }
            }
            passed
        };
        let first = count_while(&|value| value < low);
        let end = count_while(&|value| value <= high);
        (first < end).then(|| [first, end - 1])
    }

    pub fn is_balance(&self) -> bool {
        matches!(self.values, Values::Steps { step, .. } if step == 1.0 / 10f64.powi(BALANCE_DECIMALS))
    }

    pub fn is_category(&self) -> bool {
        matches!(self.values, Values::Categories(_))
    }

    /// Whether the values were listed one by one.
    pub fn is_listed(&self) -> bool {
        matches!(self.values, Values::Levels(_) | Values::Categories(_))
    }

    /// The mean gap between neighbouring values.
    pub fn step(&self) -> f64 {
        match &self.values {
            // Absent, or present in one amount. As the finest step of all, it would be made to take up a total.
            _ if self.zero && self.inner_len() == 1 => self.inner(0).abs(),
            Values::Steps { step, .. } => *step,
            Values::Round(list) | Values::Levels(list) | Values::Categories(list) => {
                (list[list.len() - 1] - list[0]) / (list.len() - 1).max(1) as f64
            }
        }
    }

    /// The unit of the last digit that any of its values needs.
    pub fn last_digit(&self) -> f64 {
        match &self.values {
            Values::Steps { whole, .. } => 1.0 / whole,
            _ => 10f64.powi(-(0..self.count()).map(|index| decimals(self.value(index), 0)).max().unwrap_or(0)),
        }
    }

    /// The open value nearest to `value`.
    pub fn snap(&self, value: f64) -> f64 {
        let nearest = self.inner(self.place(value));
        if self.zero && value.abs() < (value - nearest).abs() { 0.0 } else { nearest }
    }

    pub fn contains(&self, value: f64) -> bool {
        (self.snap(value) - value).abs() <= 1e-12 * value.abs()
    }

    /// The value a share of the way along; uniform shares give random draws.
    pub fn at(&self, share: f64) -> f64 {
        let share = if self.zero { 2.0 * share - 1.0 } else { share };
        let count = self.inner_len();
        if share < 0.0 {
            0.0
        } else if self.is_even() {
            self.inner(((share * count as f64) as usize).min(count - 1))
        } else {
            self.inner(self.place(between(self.scale, (self.inner(0), self.inner(count - 1)), share)))
        }
    }

    /// Whether each value stands for as much of the axis as any other.
    pub(crate) fn is_even(&self) -> bool {
        self.is_listed() || matches!(self.values, Values::Steps { .. }) && self.scale == Scale::Linear
    }

    pub(crate) fn draw(&self, rng: &mut Generator) -> f64 {
        self.at(rng.random())
    }

    /// How much likelier a draw is to give `value` than one value of the range.
    pub(crate) fn weight(&self, value: f64) -> f64 {
        if self.zero && value == 0.0 { self.inner_len() as f64 } else { 1.0 }
    }

    /// The value some steps away. None past an end, and from a zero that stands apart.
    pub(crate) fn shift(&self, value: f64, steps: isize) -> Option<f64> {
        let place = self.place(value).checked_add_signed(steps).filter(|&place| place < self.inner_len())?;
        (!self.zero || value != 0.0).then(|| self.inner(place))
    }

    fn inner_len(&self) -> usize {
        match &self.values {
            Values::Steps { count, .. } => *count,
            Values::Round(list) | Values::Levels(list) | Values::Categories(list) => list.len(),
        }
    }

    fn inner(&self, place: usize) -> f64 {
        match &self.values {
            // Adding zero turns -0 into 0.
            Values::Steps { low, step, whole, .. } => ((low + place as f64 * step) * whole).round() / whole + 0.0,
            Values::Round(list) | Values::Levels(list) | Values::Categories(list) => list[place],
        }
    }

    fn place(&self, value: f64) -> usize {
        match &self.values {
            Values::Steps { low, step, count, .. } => (((value - low) / step + 0.5) as usize).min(count - 1),
            Values::Round(list) | Values::Levels(list) | Values::Categories(list) => {
                let above = list.partition_point(|&level| level < value).min(list.len() - 1);
                above - usize::from(above > 0 && value - list[above - 1] < list[above] - value)
            }
        }
    }
}

/// A scale that has a place for `lowest`. A logarithm gets one for zero, with equal steps below `knee`.
fn reaching(scale: Scale, lowest: f64, knee: f64) -> Scale {
    match scale {
        Scale::Log if lowest == 0.0 && knee > 0.0 => Scale::LogWithZero { knee },
        Scale::Log if lowest <= 0.0 => Scale::Linear,
        _ => scale,
    }
}

/// The ends themselves are exact, which a logarithm and its inverse would not leave them.
fn between(scale: Scale, (low, high): (f64, f64), share: f64) -> f64 {
    match share {
        0.0 => low,
        1.0 => high,
        _ => scale.undo(scale.apply(low) * (1.0 - share) + scale.apply(high) * share),
    }
}

/// The fewest decimals, from `least`, that print `value`, and no more than leave it twelve digits.
fn decimals(value: f64, least: i32) -> i32 {
    let prints = |places: &i32| {
        let scaled = value * 10f64.powi(*places);
        (scaled - scaled.round()).abs() <= 1e-12 * scaled.abs()
    };
    (least..f64::MAX_10_EXP).find(prints).unwrap_or(f64::MAX_10_EXP)
}

fn distinct(values: &[f64]) -> Option<Vec<f64>> {
    let mut list: Vec<f64> = values.iter().filter(|value| value.is_finite()).map(|value| value + 0.0).collect();
    list.sort_unstable_by(f64::total_cmp);
    list.dedup();
    (!list.is_empty()).then_some(list)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(axis: &Axis) -> Vec<String> {
        (0..axis.count()).map(|index| axis.value(index).to_string()).collect()
    }

    #[test]
    fn steps_print_as_typed_and_reach_their_end() {
        assert_eq!(printed(&Axis::steps(0.4, 0.8, 0.1).unwrap()), ["0.4", "0.5", "0.6", "0.7", "0.8"]);
        assert_eq!(printed(&Axis::steps(0.04, 0.35, 0.1).unwrap().or_zero()), ["0", "0.04", "0.14", "0.24", "0.34"]);
        assert_eq!(printed(&Axis::steps(0.0, 0.2, 0.1).unwrap().or_zero()), ["0", "0.1", "0.2"]);
        assert_eq!(Axis::levels(&[0.078]).unwrap().or_zero().step(), 0.078);
    }

    #[test]
    fn a_range_keeps_both_its_ends() {
        for (low, high) in [(0.4, 0.8), (120.0, 200.0), (0.0, 1e-5), (0.0125, 3.0), (-5.0, 5.0), (2.0, 2.0), (1e5, 3e6)]
        {
            let axis = Axis::range(low, high, 0).unwrap();
            assert_eq!(axis.bounds(), (low, high));
            assert!(low == high || axis.count() > 40);
        }
    }

    #[test]
    fn draws_are_even_on_the_scale() {
        let hours = Axis::round([0.25, 128.0], &[0.25, 128.0], 0.01, Scale::Log).unwrap();
        assert_eq!([0.0, 1.0 / 3.0, 2.0 / 3.0, 1.0].map(|share| hours.at(share)), [0.25, 2.0, 16.0, 128.0]);
        assert!((hours.share(2.0) - 1.0 / 3.0).abs() < 1e-12);
        assert_eq!(hours.or_zero().share(0.0), 0.0);
    }

    #[test]
    fn nonsense_is_no_axis() {
        for (low, high, step) in
            [(1.0, 0.0, 0.1), (0.0, 1.0, 0.0), (1.0, 0.0, -0.1), (0.0, f64::NAN, 0.1), (0.0, 1.0, 1e-300)]
        {
            assert_eq!(Axis::steps(low, high, step), None);
        }
    }
}
