//! `compare`

use std::fmt::Write;

use serde_json::Value;

use crate::bench::{Bench, treatments, uniform};

fn bench() -> Bench {
    let bench = Bench::new();
    bench.write("t.csv", treatments(40));
    bench
}

fn result<'a>(outcome: &'a Value, target: &str, model: &str) -> &'a Value {
    let is_it = |result: &&Value| result["model"] == model && result["target"].as_str().unwrap().starts_with(target);
    outcome["results"].as_array().unwrap().iter().find(is_it).unwrap()
}

#[test]
fn all_models_are_ranked_and_none_finds_skill_in_noise() {
    let bench = bench();
    let outcome = bench.json("compare t.csv --target hardness --target noise --cv 4 --report r.html");
    assert_eq!(outcome["results"].as_array().unwrap().len(), 2 * 12);
    let rmse = |model| result(&outcome, "hardness", model)["rmse"].as_f64().unwrap();
    assert!(rmse("gp") < 0.3 * rmse("ridge") && rmse("ridge") < rmse("mean"));
    assert_eq!(result(&outcome, "hardness", "ridge")["within_noise"], false);
    assert_eq!(result(&outcome, "noise", "mean")["within_noise"], true);
    let page = bench.read("r.html");
    for title in ["Row by row", "Out-of-bag error by number", "inputs tried at a split", "by boosting round", "z-score"]
    {
        assert!(page.contains(title), "{title}");
    }
    assert!(!page.contains("compare."));
}

#[test]
fn a_named_model_scores_as_it_does_in_fit_and_does_no_other_work() {
    let bench = bench();
    let outcome = bench.json("compare t.csv --target hardness --model forest --model ridge --set trees=30");
    let fitted = bench.json("fit t.csv --target hardness --model forest --set trees=30");
    let forest = result(&outcome, "hardness", "forest");
    assert_eq!(forest["rmse"], fitted["targets"][0]["rmse"]);
    assert!(forest["diagnosis"].is_null() && outcome["results"].as_array().unwrap().len() == 3);
}

#[test]
fn curves_and_bootstrap_error_come_on_request_in_both_languages() {
    let line = "compare t.csv --target hardness --model pls --learning-curves 2 --bootstrap-error 5";
    let (bench, shown) =
        (bench(), |text: String, parts: [&str; 2]| assert!(parts.iter().all(|p| text.contains(p)), "{text}"));
    shown(bench.run(line), ["90%", "Bootstrap error"]);
    shown(bench.run(&format!("{line} --lang zh")), ["不同训练比例", "自助法误差"]);
}

#[test]
fn the_sheet_holds_each_rows_held_out_error_and_flags_a_slip_of_the_pen() {
    let bench = Bench::new();
    let mut text = "load,depth\n".to_owned();
    for row in 0..30 {
        let depth = if row == 7 { 400.0 } else { 20.0 + 3.0 * row as f64 + uniform(0, row) };
        writeln!(text, "{row}.5,{}", if row == 3 { String::new() } else { format!("{depth:.2}") }).unwrap();
    }
    let shown = bench.write("t.csv", text).run("compare t.csv --target depth --model svr --cv 5x2 -o rows.csv");
    assert!(shown.contains("B9"), "{shown}");
    let sheet = bench.read("rows.csv");
    let rows: Vec<Vec<&str>> = sheet.lines().map(|line| line.split(',').collect()).collect();
    assert_eq!(rows[0][..5], ["sheet_row", "load", "depth", "depth_svr_pred", "depth_svr_error"]);
    assert_eq!((rows.len(), rows[4][3], rows[8][0], rows[8][6]), (31, "", "9", "1"));
    let [measured, predicted, error] = [2, 3, 4].map(|column| rows[8][column].parse::<f64>().unwrap());
    assert!(predicted < 60.0 && (predicted - measured - error).abs() < 1e-6);
}

#[test]
fn with_groups_the_error_on_a_new_one_leads() {
    let (bench, mut text) = (Bench::new(), "heat,Cr,time,hardness\n".to_owned());
    for row in 0..60 {
        let (heat, time) = (row / 6, uniform(0, row));
        writeln!(text, "H{heat},{:.2},{time:.2},{:.2}", uniform(1, heat), 50.0 * uniform(2, heat) + time).unwrap();
    }
    let outcome = bench.write("t.csv", text).json("compare t.csv --target hardness --group heat --model extra-trees");
    let trees = result(&outcome, "hardness", "extra-trees");
    assert!(trees["rmse"].as_f64().unwrap() > 3.0 * trees["within_groups"]["rmse"].as_f64().unwrap(), "{trees}");
    assert_eq!(outcome["targets"][0]["group"], "heat");
}

#[test]
fn a_model_that_fails_is_left_out_and_a_setting_that_none_has_is_refused() {
    let bench = bench();
    let diverging = "--model mlp --set solver=sgd --set learning_rate=1 --set momentum=0.99 --set l2=1000";
    assert!(
        bench.run(&format!("compare t.csv --target hardness --model ridge {diverging}")).contains("mlp is left out")
    );
    bench.refusal(&format!("compare t.csv --target hardness {diverging}"));
    assert!(bench.refusal("compare t.csv --target hardness --model pls --model ridge --set trees=5").contains("alpha"));
}

#[test]
fn variants_of_one_learner_are_tested_on_rows_that_the_user_names() {
    let bench = Bench::new();
    let variants = r#"--variant "loose=ridge alpha=0.01" --variant "stiff=ridge alpha=1000 scaling=min-max""#;
    let compare = format!("compare t.csv --target hardness {variants} --test 3,5,8");
    let results = bench.write("t.csv", treatments(24)).json(&compare)["results"].take();
    let error = |name: &str| {
        results.as_array().unwrap().iter().find(|own| own["model"] == name).unwrap()["rmse"].as_f64().unwrap()
    };
    assert!(results.as_array().unwrap().len() == 3 && error("loose") != error("stiff"));

    bench.run("fit t.csv --target hardness --model ridge --set alpha=0.01 --exclude 3,5,8 -o m.jominy");
    let errors = bench.json("predict m.jominy t.csv")["targets"][0]["score"]["errors"].take();
    let squares: f64 = [1, 3, 6].iter().map(|&row| errors[row].as_f64().unwrap().powi(2)).sum();
    assert!((error("loose") - (squares / 3.0).sqrt()).abs() < 1e-9);
    assert!(bench.refusal(&format!("{compare},99")).contains("row 99"));
    assert!(bench.refusal(&format!("{compare} --variant loose=pls")).contains("both called"));
}
