//! `explain`, on simulated tables whose truth is known.

use std::fmt::Write;

use serde_json::Value;

use crate::bench::{Bench, treatments, uniform};

/// Simulated aluminium alloys, whose hardness peaks at Mg/Si = 1.53 and rises with Cu. Mn does nothing.
pub fn alloys(rows: usize) -> String {
    let mut text = "Mg (wt%),Si (wt%),Cu (wt%),Mn (wt%),Al (wt%),hardness (HV)\n".to_owned();
    for row in 0..rows {
        let draw = |stream, low: f64, high: f64| (100.0 * (low + (high - low) * uniform(stream, row))).round() / 100.0;
        let (mg, si, cu, mn) = (draw(0, 0.7, 1.3), draw(1, 0.4, 0.9), draw(2, 0.1, 0.4), draw(3, 0.0, 0.2));
        let peak = (-((mg / si / 1.53).ln() / 0.35).powi(2)).exp();
        let hardness = 70.0 + 25.0 * peak + 20.0 * cu + 2.0 * uniform(4, row);
        writeln!(text, "{mg},{si},{cu},{mn},{:.2},{hardness:.1}", 100.0 - mg - si - cu - mn).unwrap();
    }
    text
}

fn numbers(text: &str) -> Vec<Vec<f64>> {
    text.lines().skip(1).map(|line| line.split(',').map(|cell| cell.parse().unwrap_or(f64::NAN)).collect()).collect()
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    list.as_array().unwrap().iter().find(|item| item["name"] == name).unwrap()
}

#[test]
fn the_verdict_names_what_matters_and_its_direction() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(60)).run("fit t.csv --target hardness --ignore noise --model gp -o m");
    let text = bench.run("explain m").split_whitespace().collect::<Vec<_>>().join(" ");
    for phrase in ["temperature (highest near 18", "time (more raises it)", "highest with water, lowest with air"] {
        assert!(text.contains(phrase), "{text}");
    }
    assert!(bench.run("explain m --lang zh --only shap,dependence").contains("增大则升高"));
    bench.run("fit t.csv --target noise --ignore hardness --model ridge -o n");
    assert!(bench.run("explain n").split_whitespace().collect::<String>().contains("explanationofnoise"));
}

#[test]
fn values_add_up_to_what_predict_gives_with_a_balance_descriptors_and_derived_columns() {
    let bench = Bench::new();
    bench.write("t.csv", alloys(24));
    for model in ["auto", "ridge --derive r=Mg/Si", "forest --set trees=20 --descriptors"] {
        bench.run(&format!("fit t.csv --target hardness --model {model} -o m --force"));
        bench.run("predict m t.csv -o p.csv --force");
        bench.run("explain m --only shap -o s.csv --force");
        let sheet = bench.read("s.csv");
        assert!(sheet.starts_with("shap_row,Mg (wt%),Si (wt%),Cu (wt%),Mn (wt%),shap_baseline,"), "{sheet}");
        assert_eq!(numbers(&sheet).len(), 24);
        for (shares, predicted) in numbers(&sheet).iter().zip(numbers(&bench.read("p.csv"))) {
            assert!((shares[1..6].iter().sum::<f64>() - predicted[6]).abs() < 1e-6, "{model}");
        }
    }
    let found = bench.json("explain m --only shap --by-descriptor");
    assert_eq!(found["targets"][0]["shapley"]["method"], "exact");
    assert!(found["targets"][0]["shapley"]["drivers"].as_array().unwrap().len() > 100);
}

#[test]
fn the_balance_passes_its_effect_to_the_elements_that_displace_it() {
    let mut text = "Mg (wt%),Si (wt%),Cu (wt%),Mn (wt%),Al (wt%),y\n".to_owned();
    let rows = numbers(&alloys(30));
    rows.iter().for_each(|r| writeln!(text, "{},{},{},{},{},{}", r[0], r[1], r[2], r[3], r[4], 10.0 * r[4]).unwrap());
    let bench = Bench::new();
    bench.write("t.csv", text).run("fit t.csv --target y --model ridge --set alpha=1e-6 -o m");
    bench.run("explain m --only shap -o s.csv");
    let usual = rows.iter().map(|row| row[0]).sum::<f64>() / 30.0;
    for (shares, row) in numbers(&bench.read("s.csv")).iter().zip(&rows) {
        assert!((shares[1] + 10.0 * (row[0] - usual)).abs() < 1e-4, "{shares:?}");
    }
}

#[test]
fn a_planted_ratio_is_found_unasked_and_an_idle_element_is_no_help() {
    let bench = Bench::new();
    bench.write("t.csv", alloys(100)).run("fit t.csv --target hardness --model gp -o m");
    let found = &bench.json("explain m")["targets"][0];
    let peak = named(&found["curves"], "Mg/Si")["trend"]["at"].as_f64().unwrap();
    assert!((peak - 1.53).abs() < 0.08, "{peak}");
    let rise = |name| named(&found["permutation"], name)["rise"].as_f64().unwrap();
    assert!(rise("Mn") < 0.2 && rise("Cu") > 0.8 && rise("Si") > 5.0, "{}", found["permutation"]);
}

#[test]
fn a_long_table_is_shuffled_in_one_fold_and_says_so_unless_effort_is_asked() {
    let bench = Bench::new();
    bench.write("t.csv", alloys(1010)).run("fit t.csv --target hardness --model boost --set trees=40 -o m");
    let one = &bench.json("explain m --only permutation")["targets"][0];
    let all = &bench.json("explain m --only permutation --effort 5")["targets"][0];
    assert_eq!((&one["caps"][0]["used"], &all["caps"][0]), (&Value::from(202), &Value::Null));
    for name in ["Mg", "Si", "Cu", "Mn"] {
        let [one, all] = [one, all].map(|found| named(&found["permutation"], name));
        let gap = one["rise"].as_f64().unwrap() - all["rise"].as_f64().unwrap();
        assert!(gap.abs() < 3.0 * one["error"].as_f64().unwrap() + 0.02, "{one} {all}");
    }
    assert!(bench.run("explain m --only permutation").contains("202 held-out"));
}

#[test]
fn rows_crowded_at_the_upper_limits_make_no_peak_in_a_ratio() {
    let mut text = "Mg (wt%),Si (wt%),hardness\n".to_owned();
    for row in 0..60 {
        let below = |stream| 0.4 * uniform(stream, row).powi(4);
        let (mg, si) = (1.2 - below(0), 0.8 - below(1));
        writeln!(text, "{mg:.3},{si:.3},{:.2}", 50.0 * (mg + si) + 0.2 * uniform(2, row)).unwrap();
    }
    let bench = Bench::new();
    bench.write("t.csv", text).run("fit t.csv --target hardness --model ridge -o m");
    let found = &bench.json("explain m --only dependence --along Mg/Si")["targets"][0];
    let trend = &named(&found["curves"], "Mg/Si")["trend"];
    assert!(trend["at"].is_null(), "{trend}");
}

#[test]
fn twins_and_thin_data_are_pointed_out() {
    let mut text = "a,b,c,y\n".to_owned();
    for row in 0..11 {
        let a = uniform(0, row);
        writeln!(
            text,
            "{a:.3},{:.3},{},{:.3}",
            a + 0.1 * uniform(1, row),
            u8::from(row == 4),
            5.0 * a + uniform(2, row)
        )
        .unwrap();
    }
    let bench = Bench::new();
    bench.write("t.csv", text).run("fit t.csv --target y --model ridge -o m");
    let found = bench.json("explain m");
    let kinds: Vec<&Value> =
        found["targets"][0]["caveats"].as_array().unwrap().iter().map(|found| &found["kind"]).collect();
    assert_eq!(kinds, ["few_rows", "correlated", "seldom_varied"]);
}

#[test]
fn what_cannot_be_explained_is_refused() {
    let bench = Bench::new();
    bench.write("t.csv", alloys(12)).run("fit t.csv --target hardness --model ridge -o m");
    for (flags, cause) in [
        ("--row 99", "row 99"),
        ("--along Al", "cannot be varied alone"),
        ("--along Mg/Al", "not a ratio"),
        ("--along Zn", "Zn"),
        ("--map Mg", "two different inputs"),
        ("--by-descriptor", "without descriptors"),
        ("--target strength", "strength"),
    ] {
        assert!(bench.refusal(&format!("explain m {flags}")).contains(cause), "{flags}");
    }
}
