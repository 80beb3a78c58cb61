//! The element table: properties of the pure elements, and mixing enthalpies of their pairs.
//!
//! `scripts/element_table.py` makes its files. They are read on first use.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::Element;

#[derive(Debug)]
pub struct Property {
    pub name: &'static str,
    /// Empty for a pure number.
    pub unit: &'static str,
    pub source: &'static str,
    values: Vec<f64>,
}

static PROPERTIES: LazyLock<Vec<Property>> = LazyLock::new(|| {
    let rows = include_str!("../data/properties.csv").lines().skip(1).map(|line| line.split(','));
    rows.map(|mut cells| {
        let [name, unit, source] = [(); 3].map(|()| cells.next().unwrap_or_default());
        Property { name, unit, source, values: numbers(cells) }
    })
    .collect()
});

/// A row for each element, with a value for each lighter one.
static PAIR_ENTHALPIES: LazyLock<Vec<Vec<f64>>> = LazyLock::new(|| {
    include_str!("../data/pair_enthalpies.csv").lines().skip(1).map(|line| numbers(line.split(',').skip(1))).collect()
});

/// Values that were later mended: the last edition that had each, its property or its pair's partner, and its element.
static SUPERSEDED: LazyLock<Vec<(Edition, &str, &str, f64)>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let [edition, name, element, value] = line.split(',').collect::<Vec<_>>()[..] else { return None };
        Some((Edition(edition.parse().ok()?), name, element, value.parse().unwrap_or(f64::NAN)))
    };
    include_str!("../data/superseded.csv").lines().filter_map(row).collect()
});

/// The element table as it once stood. A model keeps the edition that it was fitted on, and so its predictions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Edition(u32);

impl Edition {
    pub const LATEST: Self = Self(1);

    pub fn value(self, property: &Property, element: Element) -> f64 {
        self.superseded(property.name, element).unwrap_or_else(|| property.of(element))
    }

    pub fn pair_enthalpy(self, a: Element, b: Element) -> f64 {
        self.superseded(a.max(b).symbol(), a.min(b)).unwrap_or_else(|| pair_enthalpy(a, b))
    }

    fn superseded(self, name: &str, element: Element) -> Option<f64> {
        let held = SUPERSEDED.iter().filter(|row| row.0 >= self && row.1 == name && row.2 == element.symbol());
        held.min_by_key(|row| row.0).map(|row| row.3)
    }
}

fn numbers<'a>(cells: impl Iterator<Item = &'a str>) -> Vec<f64> {
    cells.map(|cell| cell.parse().unwrap_or(f64::NAN)).collect()
}

impl Property {
    pub fn all() -> &'static [Self] {
        &PROPERTIES
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        PROPERTIES.iter().find(|property| property.name == name)
    }

    /// NaN where no source gives a value.
    pub fn of(&self, element: Element) -> f64 {
        self.values[element.index()]
    }
}

/// Miedema's mixing enthalpy of the equiatomic liquid in kJ/mol (Takeuchi and Inoue, 2005), or NaN.
pub fn pair_enthalpy(a: Element, b: Element) -> f64 {
    if a == b { 0.0 } else { PAIR_ENTHALPIES[a.max(b).index()][a.min(b).index()] }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_whole_and_agrees_with_the_elements() {
        assert!(Property::all().len() >= 58);
        for property in Property::all() {
            assert!(property.values.len() == Element::COUNT && !property.source.is_empty(), "{}", property.name);
        }
        let weight = Property::named("atomic_weight").unwrap();
        assert!(Element::all().all(|element| (weight.of(element) - element.atomic_weight()).abs() < 1e-4));
        let pairs = Element::all().flat_map(|a| Element::all().filter(move |b| *b < a).map(move |b| (a, b)));
        assert_eq!(pairs.filter(|&(a, b)| pair_enthalpy(b, a).is_finite()).count(), 2628);
    }

    #[test]
    fn the_first_edition_has_the_old_value_of_a_mended_element_and_of_no_other() {
        let shear = Property::named("shear_modulus").unwrap();
        let value = |edition: Edition, symbol: &str| edition.value(shear, Element::from_symbol(symbol).unwrap());
        assert_eq!(value(Edition::default(), "Mo"), 20.0);
        assert!((120.0..130.0).contains(&value(Edition::LATEST, "Mo")));
        assert_eq!(value(Edition::default(), "Ni"), value(Edition::LATEST, "Ni"));
    }
}
