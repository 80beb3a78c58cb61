use jominy_alloy::{DescriptorSet, Descriptors, Element, Formula};
use jominy_base::Matrix;

fn elements(symbols: &str) -> Vec<Element> {
    symbols.split(' ').map(|symbol| Element::from_symbol(symbol).unwrap()).collect()
}

fn describe(formula: &str) -> impl Fn(&str) -> f64 + use<> {
    let (elements, percent): (Vec<_>, Vec<_>) = Formula::parse(formula).unwrap().percentages().into_iter().unzip();
    let descriptors = Descriptors::new(DescriptorSet::All, &elements);
    let values = descriptors.compute(&Matrix::from_fn(1, elements.len(), |_, at| percent[at] / 100.0));
    move |name| values[(0, descriptors.names().iter().position(|known| known == name).expect(name))]
}

/// Ni and Al: r 124 and 143 pm, chi 1.91 and 1.61, Tm 1728 and 933.47 K, G 76 and 26 GPa, E 200 and 70 GPa,
/// nu 0.31 and 0.35, Ec 4.44 and 3.39 eV, w 5.2 and 4.2 eV, and -22 kJ/mol as a pair.
#[test]
fn ni3al_matches_the_textbook_formulas_worked_out_separately() {
    let value = describe("Ni3Al");
    for (name, expected) in [
        ("size_difference", 0.063_900_9),
        ("electronegativity_difference", 0.129_904),
        ("valence_electron_concentration", 8.25),
        ("mixing_enthalpy", -16.5),
        ("mixing_entropy", 4.675_515),
        ("omega", 0.433_369),
        ("lambda", 1145.03),
        ("gamma", 1.168_49),
        ("local_electronegativity_mismatch", 0.056_25),
        ("local_size_mismatch", 3.5625),
        ("local_modulus_mismatch", 9.375),
        ("cohesive_energy", 4.1775),
        ("shear_modulus", 63.5),
        ("modulus_mismatch", -0.063_688),
        ("shear_modulus_difference", 0.340_955),
        ("strengthening_energy", 7.876_73),
        ("peierls_nabarro_factor", 186.765),
        ("lattice_distortion_energy", 5.351_70),
        ("work_function_term", 14_710.6),
        ("electrons_per_atom", 2.25),
        ("sum_radius", 128.75),
    ] {
        assert!((value(name) / expected - 1.0).abs() < 2e-5, "{name}: {} against {expected}", value(name));
    }
}

#[test]
fn the_cantor_alloy_has_its_known_entropy_and_enthalpy() {
    let value = describe("CoCrFeMnNi");
    assert!((value("mixing_entropy") - 13.38).abs() < 0.005);
    assert!((value("mixing_enthalpy") + 4.16).abs() < 1e-9);
}

#[test]
fn statistics_match_matminer() {
    for line in include_str!("../oracles/element_property.csv").lines().skip(1) {
        let cells: Vec<&str> = line.split(',').collect();
        let value = describe(cells[0]);
        for (statistic, expected) in ["mean", "var", "min", "max"].iter().zip(&cells[2..]) {
            let (ours, theirs) = (value(&format!("{statistic}_{}", cells[1])), expected.parse::<f64>().unwrap());
            assert!((ours - theirs).abs() <= 1e-5 * theirs.abs(), "{statistic} in {line}: {ours}");
        }
    }
}

#[test]
fn a_gap_blanks_exactly_what_it_names_and_only_where_the_element_is_present() {
    let descriptors = Descriptors::new(DescriptorSet::All, &elements("Fe Ni S"));
    let values =
        descriptors.compute(&Matrix::from_rows(3, [[0.7, 0.3, 0.0], [0.7, 0.299, 0.001], [0.5, f64::NAN, 0.0]]));
    let blank = |row| -> Vec<String> {
        let named = descriptors.names().iter().zip(values.row(row));
        named.filter(|(_, value)| value.is_nan()).map(|(name, _)| name.clone()).collect()
    };
    let gaps = descriptors.gaps();
    assert_eq!((gaps.len(), gaps[0].element.symbol()), (1, "S"));
    assert!(gaps[0].properties.contains(&"shear_modulus") && gaps[0].properties.contains(&"pair_enthalpy"));
    assert_eq!((blank(0), blank(1), blank(2)), (vec![], gaps[0].descriptors.clone(), descriptors.names().to_vec()));
    assert_eq!(descriptors.without_gaps().names().len(), descriptors.names().len() - blank(1).len());
}

#[test]
fn a_pure_element_has_no_spread_and_no_omega() {
    let value = describe("Fe");
    assert_eq!([value("size_difference"), value("mixing_entropy"), value("gamma")], [0.0, 0.0, 1.0]);
    assert!(value("omega").is_nan() && value("lambda").is_nan());
    assert_eq!(describe("Fe0.1Co0.7Ni0.3")("var_period"), 0.0);
}

#[test]
fn a_row_gets_the_same_values_in_any_set_and_any_batch() {
    let elements = elements("Al Co Cr");
    let [all, compact] = [DescriptorSet::All, DescriptorSet::Compact].map(|set| Descriptors::new(set, &elements));
    assert_eq!((all.names().len(), compact.names().len()), (DescriptorSet::All.definitions().len(), 25));
    let fractions = Matrix::from_rows(3, (1..600).map(|row| f64::from(row) / 1000.0).map(|c| [c, 0.25, 0.75 - c]));
    let places: Vec<_> =
        compact.names().iter().map(|name| all.names().iter().position(|n| n == name).unwrap()).collect();
    let rows = [0, 255, 256, 598];
    let from_all = all.compute(&fractions).select_rows(&rows).select_columns(&places);
    assert_eq!(from_all, compact.compute(&fractions.select_rows(&rows)));
}

#[test]
fn new_descriptors_use_the_mended_table() {
    assert!((describe("Mo")("shear_modulus") - 125.6).abs() < 0.1);
    assert_eq!(describe("NdGe")("mixing_enthalpy"), -73.0);
}

#[test]
fn a_pure_metal_has_exactly_no_spread_whatever_its_amount() {
    let descriptors = Descriptors::new(DescriptorSet::All, &elements("Ni Al"));
    let values =
        descriptors.compute(&Matrix::from_fn(40, 2, |row, at| if at == 0 { (1 + row) as f64 / 41.0 } else { 0.0 }));
    let spread = descriptors.names().iter().position(|name| name == "size_difference").unwrap();
    assert!(values.column(spread).all(|value| value == 0.0));
}
