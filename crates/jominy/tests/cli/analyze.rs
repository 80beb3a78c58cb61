//! The classical analysis, against statsmodels and against cases worked by the published formulas.

use serde_json::{Value, json};

use crate::bench::{Bench, uniform};

/// The L9 of conversion against temperature, time and alkali that Chinese textbooks work through.
const L9: &str = "temperature,time,alkali,conversion\n80,90,5,31\n80,120,6,54\n80,150,7,38\n85,90,6,53\n85,120,7,49\n\
                  85,150,5,42\n90,90,7,57\n90,120,5,62\n90,150,6,64\n";

fn analysis(table: &str, flags: &str) -> Value {
    Bench::new().write("t.csv", table).json(&format!("analyze t.csv {flags}"))["targets"][0].take()
}

fn numbers(value: &Value) -> Vec<f64> {
    match value {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        other => vec![other.as_f64().unwrap()],
    }
}

#[track_caller]
fn assert_close(found: Value, right: &Value) {
    let pairs = numbers(&found).into_iter().zip(numbers(right));
    let agree = pairs.clone().all(|(found, right)| (found - right).abs() <= 1e-7 * right.abs() + 1e-12);
    assert!(agree && pairs.count() == numbers(right).len(), "{found}\n{right}");
}

fn each(list: &Value, fields: &[&str]) -> Value {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| fields.iter().map(|field| item[field].clone()).collect::<Value>())
        .collect()
}

#[test]
fn tables_coefficients_and_intervals_agree_with_statsmodels() {
    const LINE: [&str; 4] = ["df", "sum_of_squares", "f", "p"];
    let oracle: Value = serde_json::from_str(include_str!("../oracles/analyze.json")).unwrap();
    for (name, case) in oracle["cases"].as_object().unwrap() {
        let found =
            analysis(case["table"].as_str().unwrap(), &format!("--minimize Ra {}", case["flags"].as_str().unwrap()));
        assert!(name.starts_with(found["design"].as_str().unwrap()), "{name}: {}", found["design"]);
        let (terms, lines): (Vec<_>, Vec<_>) =
            case["anova"].as_object().unwrap().iter().map(|(term, line)| ([term], line)).unzip();
        assert_eq!(each(&found["anova"], &["term"]), json!(terms));
        assert_close(each(&found["anova"], &LINE), &json!(lines));
        assert_close(json!([found["r2"], found["adjusted_r2"], found["predicted_r2"]]), &case["r2"]);
        if let Some(right) = case.get("coefficients") {
            assert_close(each(&found["surface"]["coefficients"], &["coded", "standard_error", "p", "real"]), right);
            assert_close(each(&json!([found["lack_of_fit"]]), &LINE), &case["lack_of_fit"]);
        }
        if let Some(right) = case.get("best") {
            assert_close(each(&json!([found["best"]]), &["predicted", "confidence", "prediction"]), right);
        }
    }
}

#[test]
fn an_l9_gives_the_textbook_s_ranges_and_variances_and_names_its_aliases() {
    let found = analysis(L9, "--maximize conversion");
    let factors = &found["ranges"]["factors"];
    let sums: Value = (0..3).map(|at| each(&factors[at]["levels"], &["sum"])).collect();
    assert_close(sums, &json!([123, 144, 183, 141, 165, 144, 135, 171, 144]));
    assert_close(each(factors, &["range"]), &json!([20, 8, 12]));
    assert_eq!(found["ranges"]["order"], json!(["temperature", "alkali", "time"]));
    assert_close(each(&found["anova"], &["sum_of_squares", "contribution"])[0].take(), &json!([618.0, 618.0 / 984.0]));
    assert_close(each(&found["anova"], &["f"]), &json!([618.0 / 18.0, 114.0 / 18.0, 13]));
    assert_eq!(found["best"]["inputs"], json!({ "temperature": 90.0, "time": 120.0, "alkali": 6.0 }));
    assert_close(found["best"]["predicted"].clone(), &json!(61 + 55 + 57 - 2 * 50));
    assert_eq!(
        found["aliasing"]["mixed"][2],
        json!({ "term": "alkali", "with": ["temperature × time"], "is_complete": true })
    );

    let repeated = analysis(&format!("{L9}80,90,5,33\n80,90,5,30\n"), "--maximize conversion");
    assert_eq!(json!([repeated["design"], repeated["anova"][0]["df"]]), json!(["unbalanced", 2]));

    let cooler = analysis(L9, "--maximize conversion --constraint temperature<88");
    assert_eq!(cooler["best"]["inputs"]["temperature"], 85.0);
    let pooled = analysis(L9, "--maximize conversion --pool time");
    assert_close(json!([pooled["error"]["df"], pooled["anova"][0]["f"]]), &json!([4.0, 309.0 / 33.0]));
    let message = Bench::new().write("t.csv", L9).refusal("analyze t.csv --target conversion --pool heat");
    assert!(message.contains("temperature, time and alkali"), "{message}");
}

#[test]
fn a_saturated_array_is_tested_against_its_smallest_effect() {
    let stirring = ["speed", "1", "2", "3", "3", "1", "2", "2", "3", "1"];
    let table: String = L9.lines().zip(stirring).map(|(line, level)| format!("{level},{line}\n")).collect();
    let found = analysis(&table, "--maximize conversion");
    assert!(found["anova"][1]["f"].is_null() && found["after_pooling"]["pooled"] == json!(["speed"]));
    assert_close(found["after_pooling"]["anova"][0]["f"].clone(), &json!(618.0 / 18.0));
}

#[test]
fn signal_to_noise_ratios_follow_taguchi_s_formulas() {
    let table = "speed,feed,strength\n1,1,10\n1,1,20\n1,2,30\n1,2,32\n2,1,40\n2,1,44\n2,2,51\n2,2,50\n";
    let losses =
        [("--maximize strength", 0.00625), ("--minimize strength", 250.0), ("--aim strength=30", 50.0 / 225.0)];
    for (goal, loss) in losses {
        let ratios = &analysis(table, goal)["signal_to_noise"];
        assert_close(ratios["runs"][0]["ratio"].clone(), &json!(-10.0 * f64::log10(loss)));
        let [first, second] = [0, 1].map(|run| ratios["runs"][run]["ratio"].as_f64().unwrap());
        assert_close(ratios["factors"][0]["levels"][0]["mean"].clone(), &json!(first.midpoint(second)));
    }
}

#[test]
fn run_analyses_a_designed_experiment_and_claims_no_aliased_interaction() {
    let bench = Bench::new();
    let run = bench.write("t.csv", L9).json("run t.csv --maximize conversion -o out");
    assert_eq!(run["analysis"]["targets"][0], analysis(L9, "--maximize conversion"));
    assert_eq!(run["explanation"]["targets"][0]["pairs"], json!([]));
    assert!(bench.read("out/report.html").contains("cannot be told from the interaction temperature × time"));
    bench.write("u.csv", crate::bench::treatments(20));
    assert!(bench.json("run u.csv --maximize hardness --model ridge -o other")["analysis"].is_null());
}

#[test]
fn a_surface_design_once_measured_is_recognised_and_finds_the_peak() {
    let study = "[inputs]\nspeed = { range = [100, 300] }\nfeed = { range = [10, 30] }\ndepth = { range = [1, 3] }\n";
    for (method, runs, levels) in
        [("central-composite", 20, 5), ("central-composite --levels 3", 20, 3), ("box-behnken", 15, 3)]
    {
        let design = Bench::new().write("s.toml", study).json(&format!("design s.toml --method {method}"));
        let mut table = "speed,feed,depth,strength\n".to_owned();
        for (row, experiment) in design["experiments"].as_array().unwrap().iter().enumerate() {
            let [speed, feed, depth] =
                ["speed", "feed", "depth"].map(|name| experiment["inputs"][name].as_f64().unwrap());
            let drop = ((speed - 220.0) / 50.0).powi(2) + ((feed - 18.0) / 5.0).powi(2) + 4.0 * (depth - 2.2).powi(2);
            table += &format!("{speed},{feed},{depth},{}\n", 100.0 - drop + 0.01 * uniform(0, row));
        }
        let found = analysis(&table, "--maximize strength");
        assert_eq!(
            json!([found["design"], found["rows"], found["model"]["df"]]),
            json!(["surface", runs, 9]),
            "{method}"
        );
        assert_eq!(found["best"]["inputs"], json!({ "speed": 220.0, "feed": 18.0, "depth": 2.2 }), "{method}");
        let speeds: std::collections::HashSet<_> = table.lines().skip(1).map(|line| line.split(',').next()).collect();
        assert_eq!(speeds.len(), levels, "{method}");
    }
}
