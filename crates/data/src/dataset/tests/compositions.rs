use jominy_alloy::Unit;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::schema::Composition;

const BLANK: f64 = f64::NAN;

fn composition(data: &Dataset) -> &Composition {
    data.schema.composition.as_ref().unwrap()
}

fn symbols(header: &str) -> String {
    let row = vec!["1"; header.split(';').count()].join(";");
    let data = dataset(&format!("{header}\n{row}\n{row}\n"), "");
    data.schema
        .variables
        .iter()
        .filter_map(|variable| variable.element)
        .map(|element| element.symbol())
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn elements_go_by_symbol_or_name_and_a_lone_letter_is_none() {
    assert_eq!(symbols("C;Si;V;time"), "C Si V");
    assert_eq!(symbols("碳;chromium;w(Ni)/%;Mo含量;wt% Cu;Ti_wt;W content"), "C Cr Ni Mo Cu Ti W");
    assert_eq!(symbols("C;SI;MN;CR"), "C Si Mn Cr");
    assert_eq!(symbols("P;V;F;n"), "");
    assert_eq!(symbols("Cr;Ni;time;V;P (W);B (ppm)"), "Cr Ni");
}

#[test]
fn a_balance_is_filled_in_and_recomputed() {
    let data = dataset("C (wt%),Cr (wt%),Fe (wt%),y\n0.1,18,Bal.,1\n<0.02,12,余量,2\n", "targets.y = {}");
    assert_row(data.rows.values(), &[0.1, 18.0, 81.9, 0.01, 12.0, 87.99]);
    assert_eq!((data.schema.balance(), composition(&data).unit), (Some(2), Some(Unit::Weight)));
    assert_row(data.schema.read(&table("Cr,C\n20,0.5\n")).unwrap().values.row(0), &[0.5, 20.0, 79.5]);
}

#[test]
fn without_unit_or_base_there_are_no_descriptors_until_flags_give_them() {
    let text = "C,Cr,y\n0.1,18,1\n0.2,12,2\n";
    let data = dataset(text, "targets.y = {}");
    assert!(composition(&data).unit.is_none() && has(&data.notices, "composition_base_unknown"));
    let data = dataset(text, "targets.y = {}\ncomposition = { unit = 'wt%', balance = 'Fe' }");
    assert_eq!(
        (composition(&data).unit, composition(&data).base.map(String::from)),
        (Some(Unit::Weight), Some("Fe".into()))
    );
}

#[test]
fn a_blank_element_is_zero_only_where_the_total_supports_it() {
    let text = "Fe,Cr,Mo,T,y\n80,20,,1,1\n,20,,1,2\n,,,1,3\n".to_owned() + &"80,18,2,1,4\n".repeat(6);
    let rows = dataset(&text, "targets.y = {}").rows;
    assert_row(&rows.values()[..12], &[80.0, 20.0, 0.0, 1.0, BLANK, 20.0, BLANK, 1.0, BLANK, BLANK, BLANK, 1.0]);

    let text = "Si,Mg,Cu,y\n,0.3,,1\n".to_owned() + &"10,0.4,-,2\n9,0.3,1,3\n".repeat(4);
    assert_row(dataset(&text, "targets.y = {}").rows.row(0), &[BLANK, 0.3, BLANK]);
    assert_row(dataset(&text, "targets.y = {}\ncomposition.balance = 'Al'").rows.row(0), &[BLANK, 0.3, 0.0]);
}

#[test]
fn ratios_among_percentages_are_brought_to_one_scale() {
    let data = dataset("Al,Co,Cr,Ni,y\n1,1,1,1,1\n0,1,1,2,2\n25,25,25,25,3\n10,30,30,30,4\n", "targets.y = {}");
    assert_row(&data.rows.values()[..12], &[25.0, 25.0, 25.0, 25.0, 0.0, 25.0, 25.0, 50.0, 25.0, 25.0, 25.0, 25.0]);
    assert_eq!(composition(&data).unit, Some(Unit::Atomic));
    assert_row(
        dataset("Si,Mg,Cu,Zn,y\n1,1,0.5,2,1\n0.5,1,2,0.2,2\n", "targets.y = {}").rows.row(0),
        &[1.0, 1.0, 0.5, 2.0],
    );
}

#[test]
fn a_mixture_is_found_by_its_total() {
    let text =
        lines("T,resin,filler,glass,y", 9, |row| format!("{},{},{},{},1", row % 2, 50 + row, 2 * row, 50 - 3 * row));
    let data = dataset(&text, "targets.y = {}");
    assert_eq!((&composition(&data).parts[..], composition(&data).total), (&[1, 2, 3][..], Some(100.0)));
}

#[test]
fn formulas_become_elements_and_are_written_back_as_formulas() {
    let data = dataset("成分,y\nMg–3Al–1Zn,1\n6Al-1Zn,2\nMg-2Zn,3\nAZ31,4\n", "targets.y = {}");
    assert_eq!((names(&data), data.schema.balance()), (vec!["Mg", "Al", "Zn"], Some(0)));
    assert_row(data.rows.values(), &[96.0, 3.0, 1.0, 93.0, 6.0, 1.0, 98.0, 0.0, 2.0]);
    assert!(has(&data.notices, "base_assumed") && has(&data.notices, "not_a_formula"));
    assert_eq!(data.schema.sheet(&data.rows).row(1), ["Mg-6Al-1Zn".into()]);

    let rows = data.schema.read(&table("成分\nMg-1Y\nMg97Zn3\n")).unwrap();
    assert_row(rows.values.row(0), &[99.0, 0.0, 0.0, 1.0]);
    assert!((rows.values[(1, 2)] - 7.68).abs() < 0.01, "3 at% of zinc in magnesium is 7.68 wt%");
    assert!(has(&rows.notices, "unseen_elements"));
}

#[test]
fn a_few_coatings_are_a_category_and_formulas_beside_elements_are_passed_over() {
    assert_eq!(names(&dataset("coating,y\nTiN,1\nTiAlN,2\nCrN,3\n", "targets.y = {}")), ["coating"]);
    assert_eq!(names(&dataset("formula,Co,Ni,y\nCoNi,50,50,1\nCo3Ni,75,25,2\n", "targets.y = {}")), ["Co", "Ni"]);
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_composition_survives_being_written_as_a_formula(first in 0..40_000u32, second in 1..400u32, dashed: bool) {
        let text = if dashed { "formula,y\nTi-6Al-4V,1\nTi-3Al,2\n" } else { "formula,y\nTiAlV,1\nTi3Al,2\n" };
        let schema = dataset(text, "targets.y = {}").schema;
        let (first, second) = (f64::from(first) / 1000.0, f64::from(second) / 100_000.0);
        let row = [100.0 - first - second, first, second];
        let sheet = schema.sheet(&jominy_base::Matrix::from_rows(3, [row]));
        assert_row(schema.read(&sheet.to_table("sheet").unwrap()).unwrap().values.row(0), &row);
    }
}
