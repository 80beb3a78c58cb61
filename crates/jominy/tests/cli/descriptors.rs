use crate::bench::{Bench, treatments};

fn column(csv: &str, header: &str) -> Vec<String> {
    let rows: Vec<Vec<&str>> = csv.lines().map(|line| line.split(',').collect()).collect();
    let at = rows[0].iter().position(|known| *known == header).expect(header);
    rows[1..].iter().map(|row| row[at].to_owned()).collect()
}

#[test]
fn one_alloy_gets_the_same_descriptors_however_it_is_written() {
    let bench = Bench::new();
    let radius = |table: &str, flags: &str| {
        bench.write("in.csv", table).run(&format!("descriptors in.csv -o out.csv --force {flags}"));
        column(&bench.read("out.csv"), "mean_radius")[0].parse::<f64>().unwrap()
    };
    // Mole fractions 0.86204, 0.10196 and 0.03600 of radii 147, 143 and 134 pm.
    for (table, flags) in [
        ("alloy,HV\nTi-6Al-4V,340\nTi-5Al-2.5Sn,320\n", ""),
        ("alloy,HV\nTi86.204Al10.196V3.6,340\nTi50Al50,300\n", ""),
        ("Ti (wt%),Al (wt%),V (wt%)\nBal.,6,4\nBal.,3,2.5\n", ""),
        ("Al,V\n6,4\n3,2.5\n", "--unit wt% --balance Ti"),
    ] {
        assert!((radius(table, flags) - 146.124).abs() < 1e-3, "{table}");
    }
}

#[test]
fn every_row_stays_and_gaps_are_named() {
    let bench = Bench::new();
    bench.write("in.csv", "alloy,shear_modulus\nCoCrNi,87\n,1\nFe99N1,80\nCoCrNi,88\nAlCoNi,70\n");
    let outcome = bench.json("descriptors in.csv --compact -o out.csv --dictionary names.csv --lang zh");
    let notices = outcome["notices"].as_array().unwrap();
    assert!(notices.iter().any(|notice| notice["element"] == "N" && notice["rows"] == 1), "{notices:?}");
    let computed = column(&bench.read("out.csv"), "shear_modulus_computed");
    assert_eq!(computed.iter().map(String::is_empty).collect::<Vec<_>>(), [false, true, true, false, false]);
    assert_eq!(column(&bench.read("out.csv"), "shear_modulus")[0], "87");
    assert!(bench.read("names.csv").contains("mixing_enthalpy,混合焓 ΔH,kJ/mol"));
}

#[test]
fn every_descriptor_has_a_meaning() {
    let bench = Bench::new();
    bench.write("in.csv", "alloy,HV\nCoCrNi,1\nAlCoNi,2\n").run("descriptors in.csv --dictionary names.csv");
    let meanings = bench.read("names.csv");
    let meanings: Vec<_> = meanings.lines().skip(1).map(|line| line.split(',').nth(1).unwrap()).collect();
    assert!(meanings.len() == 345 && meanings.iter().all(|meaning| !meaning.contains('_')), "{meanings:?}");
}

#[test]
fn a_study_without_a_table_describes_its_ledger() {
    let bench = Bench::new();
    let study = "[composition]\nunit = 'wt%'\nbalance = 'Al'\n[inputs]\nMg.range = [1, 5]\n[targets]\nhardness = {}\n";
    assert!(bench.write("study.toml", study).refusal("descriptors study.toml").contains("no experiments"));
    bench.run("design study.toml -n 4 -o first.csv");
    bench.run("descriptors study.toml -o out.csv");
    assert_eq!(column(&bench.read("out.csv"), "Mg"), column(&bench.read("first.csv"), "Mg"));
    assert!(column(&bench.read("out.csv"), "mixing_entropy").iter().all(|cell| cell.parse::<f64>().unwrap() > 0.0));
}

#[test]
fn a_table_without_a_composition_is_refused() {
    let bench = Bench::new();
    assert!(bench.write("in.csv", treatments(12)).refusal("descriptors in.csv -o out.csv").contains("--unit"));
}
