//! What opens the report of `run`.

use crate::bench::{Bench, treatments};

/// The text of each of a report's sections.
fn sections(bench: &Bench) -> Vec<String> {
    bench.read("out/report.html").split("<section").map(String::from).collect()
}

#[test]
fn it_names_one_recipe_with_its_prediction_the_goal_the_conditions_and_the_date() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(30) + "185,4,air,150,50\n");
    let run = bench.json("run t.csv --maximize hardness --at quench=water --ignore noise -n 4 -o out");
    let batch = run["next"]["suggested"]["experiments"].as_array().unwrap();
    let predicted = |each: &&serde_json::Value| each["predictions"]["hardness (HV)"]["mean"].as_f64().unwrap();
    let best = batch.iter().max_by(|a, b| predicted(a).total_cmp(&predicted(b))).unwrap();
    let sections = sections(&bench);
    assert!(sections[0].contains(run["date"].as_str().unwrap()));
    let expected = [
        format!("make number {} first", best["id"].as_str().unwrap()),
        format!(">{}</td>", best["inputs"]["temperature (°C)"].as_f64().unwrap()),
        "Goal: the highest hardness. Held at: quench = water.".into(),
    ];
    assert!(expected.iter().all(|part| sections[1].contains(part)), "{expected:?}\n{}", sections[1]);
    assert!(!sections[1].contains("Can I stop") && !sections[1].contains("No limits"));

    let listed = sections.iter().find(|section| section.contains("<h2>Worth a look")).unwrap().matches("<li>").count();
    assert!(listed > 0 && sections[1].contains(&format!(">{listed} thing")), "{listed}\n{}", sections[1]);
}

#[test]
fn a_model_without_skill_names_no_best_experiment() {
    let bench = Bench::new();
    let said = bench.write("t.csv", treatments(20)).run("run t.csv --maximize noise -o out");
    assert!(
        said.contains("No experiment can be named") && !bench.read("out/report.html").contains("make number"),
        "{said}"
    );
}
