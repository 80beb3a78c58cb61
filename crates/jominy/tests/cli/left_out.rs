//! A row that a study leaves out follows its sample.

use crate::bench::{Bench, treatments};

/// Simulated, with a running number, and a typo in the sheet's row 7.
fn lines() -> Vec<String> {
    let mut lines: Vec<String> = treatments(16).lines().map(String::from).collect();
    lines[6] = "180,4,water,950,50".into();
    lines
}

fn save(bench: &Bench, lines: &[String]) {
    let number =
        |(at, line): (usize, &String)| if at == 0 { format!("No.,{line}\n") } else { format!("{at},{line}\n") };
    bench.write("t.csv", lines.iter().enumerate().map(number).collect::<String>());
}

/// The highest hardness in use, and the notices' codes.
fn read(bench: &Bench) -> (f64, String) {
    let found = bench.json("inspect study.toml");
    let hardness = found["columns"].as_array().unwrap().iter().find(|column| column["name"] == "hardness").unwrap();
    (hardness["max"].as_f64().unwrap(), found["notices"].to_string())
}

#[test]
fn it_survives_sorting_insertion_renumbering_and_a_new_column() {
    let bench = Bench::new();
    let mut lines = lines();
    save(&bench, &lines);
    bench.run("init t.csv --maximize E --exclude 7");
    lines[1..].reverse();
    lines.insert(2, "180,4,water,120,50".into());
    for (at, line) in lines.iter_mut().enumerate() {
        line.insert_str(0, if at == 0 { "operator," } else { "Li," });
    }
    save(&bench, &lines);
    assert_eq!(read(&bench).0, 120.0);
    assert_eq!(bench.json("optimize study.toml --model ridge")["targets"][0]["best_measured"], 120.0);
}

#[test]
fn one_that_is_gone_is_named_and_no_other_takes_its_place() {
    let bench = Bench::new();
    let mut lines = lines();
    save(&bench, &lines);
    bench.run("init t.csv --maximize hardness --exclude 7");
    lines[6] = "180,4,water,130,50".into();
    save(&bench, &lines);
    let (highest, notices) = read(&bench);
    assert!(
        highest == 130.0 && notices.contains("excluded_row_gone") && notices.contains("950"),
        "{highest} {notices}"
    );
}

#[test]
fn of_two_copies_only_one_is_left_out() {
    let bench = Bench::new();
    let mut lines = lines();
    lines.push(lines[6].clone());
    save(&bench, &lines);
    bench.run("init t.csv --maximize hardness --exclude 7");
    lines[1..].sort();
    save(&bench, &lines);
    assert_eq!(bench.json("inspect study.toml")["used_rows"], 16);
}

#[test]
fn a_bare_number_goes_on_working_and_is_warned_of() {
    let bench = Bench::new();
    save(&bench, &lines());
    bench.write("study.toml", "data = 't.csv'\ntable.exclude = [7]\ntargets.hardness = {}\nmodel.name = 'Ridge'");
    assert!(read(&bench).0 < 120.0);
    assert!(bench.json("fit study.toml")["notices"].to_string().contains("excluded_by_number"));
}
