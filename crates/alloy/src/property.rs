//! The element table: properties of the pure elements, and mixing enthalpies of their pairs.
//!
//! `scripts/element_table.py` makes both files. They are read on first use.

use std::sync::LazyLock;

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
}
