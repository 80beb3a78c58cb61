//! The element table against physics, and against a second source.

use jominy_alloy::{Element, Property, pair_enthalpy};

/// Their values are the solid's, where the second source has the gas's.
const GASES: &str = "H He N O F Ne Cl Ar Kr Xe Rn";

fn of(name: &str, element: Element) -> f64 {
    Property::named(name).unwrap().of(element)
}

/// The elements for which a property is further than `factor` from what is expected, in order.
fn strays(name: &str, factor: f64, expected: impl Fn(Element) -> f64) -> String {
    let ratios = Element::all().map(|element| (element, of(name, element) / expected(element)));
    let ratios: Vec<_> = ratios.filter(|(_, ratio)| !ratio.is_nan()).collect();
    assert!(ratios.len() >= 55, "{name} is hardly compared");
    let strays = ratios.iter().filter(|(_, ratio)| !(1.0 / factor..=factor).contains(ratio));
    strays.map(|(element, _)| element.symbol()).collect::<Vec<_>>().join(" ")
}

#[test]
fn elastic_constants_are_those_of_an_isotropic_solid() {
    let [bulk, shear, young, poisson] =
        ["bulk_modulus", "shear_modulus", "youngs_modulus", "poissons_ratio"].map(|name| move |e| of(name, e));
    assert_eq!(strays("shear_modulus", 1.15, |e| young(e) / (2.0 + 2.0 * poisson(e))), "");
    assert_eq!(strays("youngs_modulus", 1.15, |e| 9.0 * bulk(e) * shear(e) / (3.0 * bulk(e) + shear(e))), "");
    assert!(Element::all().all(|e| poisson(e).is_nan() || (0.0..0.5).contains(&poisson(e))));
    // The sources give some speeds in a rod and others in the bulk, where they are higher.
    let in_rod = |e| 1000.0 * (young(e) / of("density", e)).sqrt();
    assert_eq!(strays("sound_velocity", 1.5, in_rod), "Se");
}

#[test]
fn properties_that_measure_one_thing_agree() {
    let volume = |e| of("molar_volume", e) / 0.602_214;
    assert_eq!(strays("atomic_volume", 1.3, volume), "");
    assert_eq!(strays("density", 1.3, |e| of("atomic_weight", e) / of("molar_volume", e)), "");
    // These have other forms, or only molecular solids.
    assert_eq!(strays("icsd_volume", 1.15, volume), "H He C O P Rn");
    assert_eq!(strays("polarizability", 1.3, |e| 0.148_185 * of("dipole_polarizability", e)), "");
    assert_eq!(strays("molar_heat_capacity", 1.03, |e| of("specific_heat", e) * of("atomic_weight", e)), "");
    assert_eq!(strays("cohesion", 1.12, |e| of("formation_heat", e) / 96.485), "");
    assert_eq!(strays("valence", 1.001, |e| "spdf".chars().map(|shell| of(&format!("{shell}_valence"), e)).sum()), "");
}

#[test]
fn an_element_melts_before_it_boils_and_with_less_heat() {
    let disorder = |low: &str, high: &str| {
        Element::all().filter(|&e| of(low, e) >= of(high, e)).map(Element::symbol).collect::<Vec<_>>()
    };
    // Arsenic sublimes, and melts only under pressure.
    assert_eq!(disorder("melting_point", "boiling_point"), ["As"]);
    assert_eq!(disorder("fusion_heat", "evaporation_heat"), [""; 0]);
}

#[test]
fn mixing_enthalpies_change_smoothly_along_the_rare_earths() {
    let trivalent = "La Ce Pr Nd Pm Sm Gd Tb Dy Ho Er Tm Lu".split(' ');
    let trivalent: Vec<Element> = trivalent.filter_map(Element::from_symbol).collect();
    for other in Element::all() {
        for row in trivalent.windows(3) {
            let [before, own, after] = [0, 1, 2].map(|at| pair_enthalpy(row[at], other));
            assert!(own.is_nan() || (own - (before + after) / 2.0).abs() <= 3.0, "{}-{other}", row[1]);
        }
    }
}

#[test]
fn a_second_source_agrees_except_where_it_means_something_else() {
    let allowed = |name: &str| match name {
        // Other allotropes.
        "melting_point" => (1.06, "Se Sn"),
        "density" => (1.06, GASES),
        // Graphite across its planes, and three poor conductors.
        "thermal_conductivity" => (1.3, "C S Br Te"),
        // Ours are the radii that these have in metallic glasses.
        "radius" => (1.12, "N Si P S Ge As Se Te"),
        // For Mn, Fe and Co theirs is the mean of high and low spin.
        "covalent_radius" => (1.1, ""),
        // Ours are of the divalent metals.
        "work_function" => (1.02, "Eu Yb"),
        // Older measurements. Ours for Si and Ge come from single crystals.
        "bulk_modulus" => (1.6, "P Mn Sn Eu"),
        "shear_modulus" => (1.4, "Si Ge Sm Yb"),
        // Magpie interpolates along the rare earths.
        "electronegativity" => (1.05, "Tb Yb"),
        _ => (1.05, ""),
    };
    for line in include_str!("../oracles/second_source.csv").lines().skip(1) {
        let cells: Vec<&str> = line.split(',').collect();
        let (factor, exceptions) = allowed(cells[0]);
        let theirs = |element: Element| cells[2 + element.index()].parse().unwrap_or(f64::NAN);
        assert_eq!(strays(cells[0], factor, theirs), exceptions, "{} against {}", cells[0], cells[1]);
    }
}
