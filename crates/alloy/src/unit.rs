//! Weight and atomic percent, and the way from one to the other.

use serde::{Deserialize, Serialize};

use crate::Element;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub enum Unit {
    #[serde(rename = "wt%")]
    Weight,
    #[serde(rename = "at%")]
    Atomic,
}

impl Unit {
    /// Reads `wt%`, `wt.%`, `mass %`, `at%`, `mol%`, `质量分数` and the like. A bare `%` tells nothing.
    pub fn parse(text: &str) -> Option<Self> {
        let letters: String = text.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase).collect();
        let stem = ["percent", "pct", "fraction", "分数", "百分比", "百分数"]
            .iter()
            .find_map(|ending| letters.strip_suffix(ending))
            .unwrap_or(&letters);
        match stem {
            "wt" | "weight" | "mass" | "gew" | "质量" | "重量" => Some(Self::Weight),
            "at" | "atom" | "atomic" | "mol" | "mole" | "molar" | "原子" | "摩尔" => Some(Self::Atomic),
            _ => None,
        }
    }

    /// How many moles one of this unit holds, up to a factor that all elements share.
    pub fn moles(self, element: Element) -> f64 {
        match self {
            Self::Weight => 1.0 / element.atomic_weight(),
            Self::Atomic => 1.0,
        }
    }

    /// Turns a whole composition in this unit, on any scale, into fractions in `unit` that add up to one.
    /// One with a blank or a negative amount, or with nothing in it, becomes all blank.
    pub fn convert(self, unit: Self, elements: &[Element], amounts: &mut [f64]) {
        for (amount, &element) in amounts.iter_mut().zip(elements) {
            *amount = if *amount < 0.0 { f64::NAN } else { *amount * self.moles(element) / unit.moles(element) };
        }
        let total: f64 = amounts.iter().sum();
        amounts.iter_mut().for_each(|amount| *amount /= total);
    }
}

impl std::fmt::Display for Unit {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(match self {
            Self::Weight => "wt%",
            Self::Atomic => "at%",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ti_6al_4v_converts_both_ways() {
        let elements = ["Ti", "Al", "V"].map(|symbol| Element::from_symbol(symbol).unwrap());
        let mut amounts = [90.0, 6.0, 4.0];
        // 90 / 47.867, 6 / 26.9815 and 4 / 50.9415 mol, over their sum.
        Unit::Weight.convert(Unit::Atomic, &elements, &mut amounts);
        assert!(amounts.iter().zip([0.86204, 0.10196, 0.03600]).all(|(a, b)| (a - b).abs() < 1e-5), "{amounts:?}");
        Unit::Atomic.convert(Unit::Weight, &elements, &mut amounts);
        assert!(amounts.iter().zip([0.9, 0.06, 0.04]).all(|(a, b)| (a - b).abs() < 1e-14), "{amounts:?}");
    }

    #[test]
    fn units_are_read_as_people_write_them() {
        assert_eq!(["wt.%", "Mass %", "质量分数，%"].map(Unit::parse), [Some(Unit::Weight); 3]);
        assert_eq!(["at%", "mole fraction"].map(Unit::parse), [Some(Unit::Atomic); 2]);
        assert_eq!(["%", "W"].map(Unit::parse), [None; 2]);
    }
}
