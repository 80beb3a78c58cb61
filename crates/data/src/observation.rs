//! What is known of one property of one specimen.

pub use jominy_learn::Bound;
use jominy_learn::Readings;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Observation {
    #[default]
    Missing,
    /// A number, and what its readings or its `±` tell of its error.
    Value(f64, Readings),
    /// Known only to lie above this, as the life of a run-out does.
    Above(f64),
    Below(f64),
    /// A place among the target's words.
    Word(usize),
}

impl Observation {
    /// Anything but a finite number is missing.
    pub fn new(number: f64, bound: Option<Bound>, readings: Readings) -> Self {
        match bound {
            _ if !number.is_finite() => Self::Missing,
            None => Self::Value(number, readings),
            Some(Bound::Above) => Self::Above(number),
            Some(Bound::Below) => Self::Below(number),
        }
    }

    pub fn exact(number: f64) -> Self {
        Self::new(number, None, Readings::default())
    }

    /// Of several readings of one specimen. If any is a bound, so is their mean. Without numbers, the first word stands.
    pub fn mean(readings: impl Iterator<Item = Self> + Clone) -> Self {
        let known = readings.clone().filter(|reading| reading.has_number());
        let (mean, scatter) = Readings::of(known.clone().map(Self::number));
        match known.clone().next() {
            None => readings.clone().find(|reading| *reading != Self::Missing).unwrap_or_default(),
            Some(only) if !scatter.is_mean() => only,
            _ => Self::new(mean, known.clone().find_map(Self::bound), scatter),
        }
    }

    /// The value, or the limit of a bound; otherwise NaN.
    pub fn number(self) -> f64 {
        match self {
            Self::Value(number, _) | Self::Above(number) | Self::Below(number) => number,
            Self::Missing | Self::Word(_) => f64::NAN,
        }
    }

    pub fn has_number(self) -> bool {
        !self.number().is_nan()
    }

    /// None for a bound too.
    pub fn value(self) -> Option<f64> {
        if let Self::Value(value, _) = self { Some(value) } else { None }
    }

    pub fn bound(self) -> Option<Bound> {
        match self {
            Self::Above(_) => Some(Bound::Above),
            Self::Below(_) => Some(Bound::Below),
            _ => None,
        }
    }

    pub fn readings(self) -> Readings {
        if let Self::Value(_, readings) = self { readings } else { Readings::default() }
    }

    /// Whether the truth surely lies between these limits, either of which may be infinite.
    pub fn is_within(self, low: f64, high: f64) -> bool {
        let (least, most) = match self {
            Self::Value(value, _) => (value, value),
            Self::Above(limit) => (limit, f64::INFINITY),
            Self::Below(limit) => (f64::NEG_INFINITY, limit),
            Self::Missing | Self::Word(_) => (f64::NEG_INFINITY, f64::INFINITY),
        };
        low <= least && most <= high
    }
}
