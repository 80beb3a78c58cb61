//! Another table's numbers in our unit.

use jominy_table::same_unit;

use crate::Observation;
use crate::schema::tidy;

/// Units of one kind, each with its size and its zero in the first.
const KINDS: [&[(&str, f64, f64)]; 11] = [
    &[("°C", 1.0, 0.0), ("K", 1.0, -273.15), ("°F", 5.0 / 9.0, -160.0 / 9.0)],
    &[
        ("MPa", 1.0, 0.0),
        ("GPa", 1e3, 0.0),
        ("kPa", 1e-3, 0.0),
        ("Pa", 1e-6, 0.0),
        ("bar", 0.1, 0.0),
        ("ksi", 6.894_757, 0.0),
        ("psi", 6.894_757e-3, 0.0),
    ],
    &[("s", 1.0, 0.0), ("ms", 1e-3, 0.0), ("min", 60.0, 0.0), ("h", 3_600.0, 0.0), ("d", 86_400.0, 0.0)],
    &[("mm", 1.0, 0.0), ("nm", 1e-6, 0.0), ("μm", 1e-3, 0.0), ("cm", 10.0, 0.0), ("m", 1e3, 0.0), ("in", 25.4, 0.0)],
    &[
        ("mm/s", 1.0, 0.0),
        ("mm/min", 1.0 / 60.0, 0.0),
        ("cm/min", 1.0 / 6.0, 0.0),
        ("m/min", 50.0 / 3.0, 0.0),
        ("m/s", 1e3, 0.0),
    ],
    &[("W", 1.0, 0.0), ("kW", 1e3, 0.0)],
    &[("J", 1.0, 0.0), ("kJ", 1e3, 0.0)],
    &[("N", 1.0, 0.0), ("kN", 1e3, 0.0), ("kgf", 9.806_65, 0.0)],
    &[("V", 1.0, 0.0), ("mV", 1e-3, 0.0), ("kV", 1e3, 0.0)],
    &[("A", 1.0, 0.0), ("mA", 1e-3, 0.0), ("kA", 1e3, 0.0)],
    &[("%", 1.0, 0.0), ("ppm", 1e-4, 0.0)],
];

/// ours = `factor` × theirs + `shift`
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Conversion {
    factor: f64,
    shift: f64,
}

impl Conversion {
    pub const NONE: Self = Self { factor: 1.0, shift: 0.0 };

    /// None where the two cannot be converted. A column that states no unit is taken to be in the other's.
    pub fn between(theirs: Option<&str>, ours: Option<&str>) -> Option<Self> {
        let Some((theirs, ours)) = theirs.zip(ours).filter(|(theirs, ours)| !same_unit(theirs, ours)) else {
            return Some(Self::NONE);
        };
        KINDS.iter().find_map(|kind| {
            let find = |unit: &str| kind.iter().find(|(known, ..)| same_unit(known, unit));
            let ((from, size, zero), (to, our_size, our_zero)) = find(theirs).zip(find(ours))?;
            // Two kinds of percent are no matter of size.
            (from != to).then(|| Self { factor: size / our_size, shift: (zero - our_zero) / our_size })
        })
    }

    pub fn apply(self, value: f64) -> f64 {
        if self == Self::NONE { value } else { tidy(self.factor * value + self.shift) }
    }

    pub fn observed(self, seen: Observation) -> Observation {
        Observation::new(self.apply(seen.number()), seen.bound(), seen.readings().divided(1.0 / self.factor))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_points_convert_and_unlike_units_do_not() {
        let converted = |value, from, to| Some(Conversion::between(Some(from), Some(to))?.apply(value));
        assert_eq!(converted(212.0, "°F", "K"), Some(373.15));
        assert_eq!(converted(473.15, "K", "℃"), Some(200.0));
        assert_eq!(converted(1.2, "GPa", "N/mm2"), Some(1200.0));
        assert_eq!(converted(90.0, "min", "小时"), Some(1.5));
        assert_eq!(converted(1.2, "m/min", "mm/s"), Some(20.0));
        assert_eq!([converted(1.0, "HRC", "HV"), converted(1.0, "at%", "wt%")], [None; 2]);
    }
}
