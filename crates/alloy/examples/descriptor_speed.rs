//! Times every descriptor for a grid of 33,600 aluminium alloys.

use std::time::Instant;

use jominy_alloy::{DescriptorSet, Descriptors, Element, Property, Unit};
use jominy_base::Matrix;

/// Each addition's lowest wt%, and its number of levels 0.1 apart.
const GRID: [(&str, f64, usize); 8] = [
    ("Si", 0.4, 5),
    ("Fe", 0.1, 7),
    ("Cu", 0.1, 4),
    ("Mn", 0.05, 2),
    ("Mg", 0.8, 5),
    ("Cr", 0.05, 4),
    ("Zn", 0.05, 3),
    ("Ti", 0.05, 2),
];

fn main() {
    let elements: Vec<_> = GRID.iter().map(|part| part.0).chain(["Al"]).filter_map(Element::from_symbol).collect();
    let mut fractions = Matrix::zeros(0, elements.len());
    for mut point in 0..GRID.iter().map(|part| part.2).product() {
        let mut row = Vec::new();
        for (_, lowest, levels) in GRID {
            row.push(lowest + 0.1 * (point % levels) as f64);
            point /= levels;
        }
        row.push(100.0 - row.iter().sum::<f64>());
        Unit::Weight.convert(Unit::Atomic, &elements, &mut row);
        fractions.push_row(&row);
    }
    let start = Instant::now();
    println!("{} properties read in {:.2?}", Property::all().len(), start.elapsed());
    for set in [DescriptorSet::All, DescriptorSet::Compact] {
        let start = Instant::now();
        let descriptors = Descriptors::new(set, &elements);
        let prepared = start.elapsed();
        let values = descriptors.compute(&fractions);
        println!(
            "{} x {} in {:.2?}, of which {prepared:.2?} to prepare",
            values.rows(),
            values.cols(),
            start.elapsed()
        );
    }
}
