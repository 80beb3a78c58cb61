//! Results that are words, from the table to the next batch.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::bench::{Bench, uniform};

/// Simulated welds. Strength rises with power, and a weld cracks above about 3 kW.
pub fn welds(rows: usize, stream: usize) -> String {
    let mut text = "power (kW),speed (mm/s),strength (MPa),crack,phase,sound\n".to_owned();
    for row in 0..rows {
        let power = (100.0 + 400.0 * uniform(stream, row)).round() / 100.0;
        let speed = (10.0 + 40.0 * uniform(stream + 1, row)).round();
        let is_cracked = power + 0.8 * (uniform(stream + 2, row) - 0.5) > 3.0;
        let strength = 300.0 + 40.0 * power + 10.0 * uniform(stream + 3, row);
        let crack = if is_cracked { ["yes", "Yes "][row % 2] } else { "no" };
        let phase = ["FCC", "BCC", "混合"][(speed as usize - 10) / 14];
        writeln!(text, "{power},{speed},{strength:.0},{crack},{phase},{}", u8::from(!is_cracked)).unwrap();
    }
    text
}

pub const INPUTS: &str = "--only-input power --only-input speed";

fn bench() -> Bench {
    let bench = Bench::new();
    bench.write("t.csv", welds(60, 0));
    bench
}

fn powers(recipes: &Value) -> Vec<f64> {
    recipes.as_array().unwrap().iter().map(|recipe| recipe["inputs"]["power (kW)"].as_f64().unwrap()).collect()
}

#[test]
fn chances_add_up_and_come_true_on_new_rows() {
    let bench = bench();
    let new = welds(400, 10);
    bench.write("new.csv", &new);
    for model in ["auto", "ridge"] {
        let fit = bench
            .json(&format!("fit t.csv {INPUTS} --target crack --target phase --model {model} -o m.jominy --force"));
        let crack = &fit["word_targets"][0];
        assert_eq!(crack["words"].as_array().unwrap().len(), 2);
        assert!(crack["skill"] == "good" && crack["right"].as_f64() > Some(0.85), "{crack}");
        let found = &bench.json("predict m.jominy new.csv")["word_targets"];
        let mut sure = Vec::new();
        for (row, line) in new.lines().skip(1).enumerate() {
            let phases = found[1]["predictions"][row]["chances"].as_object().unwrap();
            assert!((phases.values().map(|chance| chance.as_f64().unwrap()).sum::<f64>() - 1.0).abs() < 1e-9);
            sure.extend(
                (found[0]["predictions"][row]["chances"]["no"].as_f64() > Some(0.9)).then(|| line.contains(",no,")),
            );
        }
        assert!(
            sure.len() > 100 && 10 * sure.iter().filter(|&&is_right| is_right).count() >= 9 * sure.len(),
            "{model}"
        );
    }
    bench.run("predict m.jominy t.csv -o out.csv");
    let header = bench.read("out.csv").lines().next().unwrap().to_owned();
    assert!(header.contains("crack_pred,") && header.contains("phase_chance_混合"), "{header}");
}

#[test]
fn a_word_that_is_pure_luck_is_told_so() {
    let bench = Bench::new();
    let row = |at: usize| {
        format!("{:.2},{:.2},{}\n", uniform(0, at), uniform(1, at), ["pass", "fail"][usize::from(uniform(2, at) < 0.5)])
    };
    bench.write("t.csv", "a,b,result\n".to_owned() + &(0..40).map(row).collect::<String>());
    assert_eq!(bench.json("fit t.csv --target result")["word_targets"][0]["skill"], "none");
}

#[test]
fn a_word_limits_batches_recipes_and_windows() {
    let bench = bench();
    for limit in ["--require \"crack == 'no'\"", "--require \"crack != yes\"", "--maximize sound"] {
        let ask = format!("t.csv {INPUTS} --maximize strength {limit}");
        let best = bench.json(&format!("optimize {ask} -n 1"));
        assert!((2.0..3.0).contains(&powers(&best["recipes"])[0]), "{limit}: {}", best["recipes"]);
        assert!(best["targets"][0]["best_measured"].as_f64() < Some(450.0), "{limit}");
    }
    let ask = format!("t.csv {INPUTS} --maximize strength --require \"crack == 'no'\"");
    let ran = bench.json(&format!("run {ask} -n 4 -o run"));
    let batch = powers(&ran["next"]["suggested"]["experiments"]);
    assert!(batch.iter().all(|power| (2.0..3.6).contains(power)), "{batch:?}");
    let chances =
        ran["next"]["suggested"]["experiments"].as_array().unwrap().iter().map(|each| each["chance"].as_f64());
    assert!(chances.clone().all(|chance| chance > Some(0.65)), "{:?}", chances.collect::<Vec<_>>());
    // Nine welds in ten are sound up to 2.68 kW.
    let [low, high]: [f64; 2] = serde_json::from_value(ran["window"]["ranges"]["power (kW)"].clone()).unwrap();
    assert!(high - low > 0.2 && high < 2.68 && ran["window"]["limiting"]["target"] == "crack", "{}", ran["window"]);
    assert_eq!(ran["explanation"]["targets"][1]["name"], "P(crack = no)");
    assert!(bench.read("run/report.html").contains("crack = no"));
}

#[test]
fn a_word_alone_is_enough_for_the_main_job() {
    let ran = bench().json(&format!("run t.csv {INPUTS} --require \"phase == FCC\" -n 3"));
    let batch = ran["next"]["suggested"]["experiments"].as_array().unwrap();
    assert!(batch.iter().all(|each| each["words"]["phase"]["word"] == "FCC"), "{batch:?}");
}

#[test]
fn a_campaign_records_words_and_learns_from_them() {
    let bench = bench();
    bench.run(&format!("init t.csv {INPUTS} --maximize strength --require \"crack == 'no'\""));
    bench.run("suggest study.toml --model ridge -n 3 -o next.csv");
    assert!(bench.read("next.csv").contains(",strength (MPa),crack,"));
    bench.write("filled.csv", "id,strength (MPa),crack\nR1-01,480,NO\nR1-02,490,yes\nR1-03,,no\n");
    bench.run("record study.toml filled.csv");
    let status = bench.json("status study.toml --model ridge -o all.csv");
    assert_eq!(json!([status["measured"], status["targets"][0]["best_measured"]["id"]]), json!([63, "R1-01"]));
    assert!(bench.read("all.csv").contains(",yes"));
    bench.write("filled.csv", "id,crack\nR1-03,maybe\n");
    let asked = bench.command("record study.toml filled.csv").env_remove("JOMINY_YES").output().unwrap();
    assert!(!asked.status.success() && String::from_utf8_lossy(&asked.stderr).contains("maybe (yes, no)"));
}

#[test]
fn failed_runs_teach_what_cannot_be_made() {
    let bench = Bench::new();
    bench.write(
        "study.toml",
        "inputs = { Cu = { range = [0, 10] }, time = { range = [1, 9] } }\ntargets.strength.goal = 'maximize'",
    );
    let design = bench.json("design study.toml -n 30 -o first.csv");
    let result = |each: &Value| match each["inputs"]["Cu"].as_f64().unwrap() {
        ..6.0 => {
            format!("{},{}\n", each["id"].as_str().unwrap(), 200.0 + 20.0 * each["inputs"]["Cu"].as_f64().unwrap())
        }
        _ => format!("{},failed\n", each["id"].as_str().unwrap()),
    };
    bench.write(
        "filled.csv",
        "id,strength\n".to_owned() + &design["experiments"].as_array().unwrap().iter().map(result).collect::<String>(),
    );
    bench.run("record study.toml filled.csv");
    let best = &bench.json("optimize study.toml -n 1")["recipes"][0];
    assert!(
        (4.0..6.2).contains(&best["inputs"]["Cu"].as_f64().unwrap()) && best["chance"].as_f64() >= Some(0.9),
        "{best}"
    );
}

#[test]
fn what_cannot_be_asked_of_words_is_refused() {
    let bench = bench();
    for (ask, said) in [
        ("fit t.csv --maximize crack", "--require \"crack == "),
        ("fit t.csv --require crack==non", "did you mean"),
        ("fit t.csv --require phase==FCC --require Phase==BCC", "both `FCC` and `BCC`"),
        ("fit t.csv --require strength==400", "different results"),
        ("compare t.csv --target crack", "needs a target of numbers"),
        ("analyze t.csv --target crack", "needs a target of numbers"),
    ] {
        let message = bench.refusal(&format!("{ask} {INPUTS}"));
        assert!(message.contains(said), "{message}");
    }
}

#[test]
fn a_limit_does_not_turn_an_input_into_a_result() {
    let bench = Bench::new();
    let row = |at: usize| format!("{},{at},{}\n", ["pla", "abs"][at % 2], 30 + at);
    bench.write("t.csv", "material,speed (mm/s),strength (MPa)\n".to_owned() + &(0..20).map(row).collect::<String>());
    let ask = "fit t.csv --maximize strength --model ridge --require material==pla";
    assert!(bench.refusal(ask).contains("--constraint"));
    assert_eq!(bench.json(&format!("{ask} --result material"))["word_targets"][0]["name"], "material");
}
