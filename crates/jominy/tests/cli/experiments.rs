//! `design`, `suggest` and `backtest`.

use std::fmt::Write;

use serde_json::Value;

use crate::bench::{Bench, treatments, uniform};

const ALLOY: &str = r#"
constraints = ["1.37 < Mg / Si < 1.72", "nonzero(Cr, Zn) <= 1"]
composition = { unit = "wt%", balance = "Al" }
conditions = { "test temperature" = 25 }
derived = { cost = "2.1 * Mg + 9.5 * Cr" }
targets = { hardness = { goal = "maximize" }, cost = { at_most = 4 } }

[inputs]
Si = { range = [0.4, 0.8], step = 0.01 }
Mg = { range = [0.8, 1.2], step = 0.01 }
Cr = { range = [0.04, 0.35], step = 0.01, or_zero = true }
Zn = { range = [0.05, 0.25], step = 0.01, or_zero = true }
"ageing (h)" = { values = [2, 4, 8], same_in_batch = true }
quench = { values = ["water", "air"] }
"#;

fn experiments(outcome: &Value) -> &[Value] {
    outcome["experiments"].as_array().unwrap()
}

fn input(experiment: &Value, name: &str) -> f64 {
    experiment["inputs"][name].as_f64().unwrap_or_else(|| panic!("no {name} in {experiment}"))
}

fn has_notice(outcome: &Value, code: &str) -> bool {
    outcome["notices"].as_array().unwrap().iter().any(|notice| notice["code"] == code)
}

fn check_alloys(batch: &[Value]) {
    for alloy in batch {
        let [si, mg, cr, zn, al] = ["Si", "Mg", "Cr", "Zn", "Al"].map(|element| input(alloy, element));
        assert!(1.37 < mg / si && mg / si < 1.72 && cr * zn == 0.0 && 2.1 * mg + 9.5 * cr <= 4.0 + 1e-9, "{alloy}");
        assert!((si + mg + cr + zn + al - 100.0).abs() < 1e-9 && (cr == 0.0 || cr >= 0.04), "{alloy}");
        assert_eq!(input(alloy, "ageing (h)"), input(&batch[0], "ageing (h)"));
        assert_eq!(input(alloy, "test temperature"), 25.0);
    }
}

#[test]
fn a_campaign_runs_from_design_to_batches_that_repeat_nothing() {
    let bench = Bench::new();
    let design = bench.write("study.toml", ALLOY).json("design study.toml -n 14 -o first.csv");
    let mut results = "id,hardness\n".to_owned();
    for alloy in experiments(&design) {
        writeln!(
            results,
            "{},{}",
            alloy["id"].as_str().unwrap(),
            40.0 * input(alloy, "Mg") + 30.0 * input(alloy, "Cr")
        )
        .unwrap();
    }
    assert!(bench.read("first.csv").starts_with("id,Si,Mg,Cr,Zn,ageing (h),quench,Al,test temperature,hardness"));
    bench.write("filled.csv", results).run("record study.toml filled.csv");

    bench.run("suggest study.toml -n 3");
    assert_eq!(bench.json("status study.toml")["pending"], 0, "a batch that is only shown is not pending");
    let [second, third] =
        ["second", "third"].map(|name| bench.json(&format!("suggest study.toml -n 4 -o {name}.xlsx")));
    assert_eq!(bench.json("status study.toml")["pending"], 8);
    assert!(has_notice(&third, "planned_around") && third["experiments"][0]["id"] == "R3-01");
    assert!(input(&second["experiments"][0], "Mg") > 1.1, "{second}");

    let batches = [&design, &second, &third].map(experiments);
    batches.into_iter().for_each(check_alloys);
    let distinct: std::collections::HashSet<String> =
        batches.concat().iter().map(|alloy| alloy["inputs"].to_string()).collect();
    assert_eq!(distinct.len(), 14 + 4 + 4);
}

#[test]
fn replicates_repeat_each_run_of_a_design() {
    let bench = Bench::new();
    bench.write("study.toml", "[inputs]\na = { range = [1, 3] }\nb = { values = [5, 7] }\n[targets]\ny = {}");
    bench.run("design study.toml --method factorial --levels 3 --replicates 2 -o runs.csv");
    let sheet = bench.read("runs.csv");
    let mut runs: Vec<&str> =
        sheet.lines().skip(1).map(|line| line.split_once(',').unwrap().1.rsplit_once(',').unwrap().0).collect();
    runs.sort_unstable();
    assert_eq!(runs, ["1,5,", "1,7,", "2,5,", "2,7,", "3,5,", "3,7,"].map(|run| [run; 2]).concat());
}

#[test]
fn a_bare_table_gets_a_batch_near_its_peak_within_its_own_ranges_and_digits() {
    let bench = Bench::new();
    let outcome = bench
        .write("t.csv", treatments(40))
        .json(r#"suggest t.csv --maximize hardness --require "hardness >= 100" -n 4"#);
    for experiment in experiments(&outcome) {
        let (temperature, time) = (input(experiment, "temperature (°C)"), input(experiment, "time (h)"));
        assert!((165.0..=195.0).contains(&temperature) && temperature.fract() == 0.0, "{experiment}");
        assert!((5.0..=8.0).contains(&time) && time.to_string().len() <= 3, "{experiment}");
    }
    let first = &outcome["experiments"][0];
    assert!(first["inputs"]["quench"] == "water" && first["chance"].as_f64().unwrap() > 0.9, "{first}");
}

#[test]
fn a_model_without_skill_explores_and_says_so() {
    let bench = Bench::new();
    let outcome = bench.write("t.csv", treatments(60)).json("suggest t.csv --maximize noise");
    assert!(has_notice(&outcome, "no_skill_exploring"), "{}", outcome["notices"]);
    assert!(experiments(&outcome).iter().all(|experiment| experiment["reason"] == "fills_gap"));
}

#[test]
fn candidates_come_back_unchanged_and_within_the_constraints() {
    let (bench, mut pool) = (Bench::new(), "id,temperature (°C),time (h),quench\n".to_owned());
    for row in 0..50 {
        writeln!(
            pool,
            "P{row},{},{},{}",
            140.0 + 80.0 * uniform(7, row),
            8.0 * uniform(8, row),
            ["water", "oil"][row % 2]
        )
        .unwrap();
    }
    bench.write("t.csv", treatments(30)).write("pool.csv", &pool);
    for strategy in ["auto", "ei", "pi", "ucb", "explore", "portfolio --bootstrap 20", "spread --model ridge", "random"]
    {
        let ask =
            format!(r#"--candidates pool.csv --constraint "time < 6" --strategy {strategy} -n 5 -o next.csv --force"#);
        bench.run(&format!("suggest t.csv --maximize hardness {ask}"));
        let sheet = bench.read("next.csv");
        let picks: std::collections::HashSet<Vec<&str>> =
            sheet.lines().skip(1).map(|line| line.split(',').take(4).collect()).collect();
        assert_eq!(picks.len(), 5, "{strategy}");
        assert!(
            picks.iter().all(|pick| pool.lines().any(|line| line == pick.join(",")) && pick[2] < "6"),
            "{strategy}: {picks:?}"
        );
    }
}

#[test]
fn a_total_and_levels_that_every_row_keeps_are_kept() {
    let (bench, mut table) = (Bench::new(), "sand,clay,ash,mesh,strength\n".to_owned());
    for row in 0..30 {
        let (sand, clay, mesh) =
            ((10.0 + 20.0 * uniform(0, row)).round(), (15.0 * uniform(1, row)).round(), [16, 30, 50][row % 3]);
        writeln!(table, "{sand},{clay},{},{mesh},{}", 50.0 - sand - clay, sand + 2.0 * clay + uniform(2, row)).unwrap();
    }
    for mix in experiments(&bench.write("t.csv", table).json("suggest t.csv --maximize strength")) {
        assert_eq!(input(mix, "sand") + input(mix, "clay") + input(mix, "ash"), 50.0);
        assert!([16.0, 30.0, 50.0].contains(&input(mix, "mesh")), "{mix}");
    }
}

#[test]
fn an_answer_over_a_range_of_conditions_is_judged_at_its_hardest() {
    let (bench, mut table) = (Bench::new(), "x,load,life\n".to_owned());
    for row in 0..40 {
        let (x, load) = (uniform(0, row), uniform(1, row));
        // Raising x helps on average, and hurts under the highest load.
        writeln!(table, "{x:.2},{load:.2},{:.2}", 10.0 - 4.0 * load + x * (4.0 - 6.0 * load)).unwrap();
    }
    bench.write("t.csv", table);
    let first =
        |at: &str| bench.json(&format!("suggest t.csv --maximize life --at load={at} -n 1"))["experiments"][0].clone();
    let (middle, whole) = (first("0.5"), first("0..1"));
    assert!(input(&middle, "x") > 0.7 && input(&whole, "x") < 0.3 && input(&whole, "load") == 1.0, "{middle} {whole}");
}

#[test]
fn suggested_formulas_read_back_to_the_same_predictions() {
    let bench = Bench::new();
    let mut table = "alloy,hardness\n".to_owned();
    for row in 0..24 {
        let (al, fifth) = (0.1 + (uniform(0, row) * 10.0).round() / 10.0, ["Cu", "Mn", "Ti0.5"][row % 3]);
        writeln!(table, "Al{al:.1}CoCrFe{fifth},{:.0}", 200.0 + 300.0 * al + 20.0 * uniform(1, row)).unwrap();
    }
    let outcome = bench.write("t.csv", table).json("suggest t.csv --maximize hardness -n 3 -o next.csv");
    bench.run("fit t.csv --target hardness -o m.jominy");
    bench.run("predict m.jominy next.csv -o again.csv");
    let again = bench.read("again.csv");
    let column = again.lines().next().unwrap().split(',').position(|header| header == "hardness_pred").unwrap();
    for (experiment, line) in experiments(&outcome).iter().zip(again.lines().skip(1)) {
        let (formula, predicted) =
            (experiment["inputs"]["alloy"].as_str().unwrap(), &experiment["predictions"]["hardness"]["mean"]);
        assert!(formula.matches(char::is_uppercase).count() <= 5, "{formula}");
        assert!(
            (line.split(',').nth(column).unwrap().parse::<f64>().unwrap() - predicted.as_f64().unwrap()).abs() < 1e-6
        );
    }
}

#[test]
fn the_default_strategy_beats_chance() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(200));
    let outcome = bench.json("backtest t.csv --maximize hardness --strategy auto,random --repeats 6 --report r.html");
    let [best, other] = [0, 1].map(|place| &outcome["results"][place]);
    assert!(
        best["strategy"] == "auto"
            && best["score"]["mean"].as_f64() > other["score"]["mean"].as_f64().map(|score| 2.0 * score)
    );
    assert!(bench.read("r.html").contains("<svg"));
}

#[test]
fn the_portfolio_and_its_baseline_replay_with_the_funnel_in_every_round() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(80));
    let model = "--model svr --set C=10 --bootstrap 50 --steps constant,correlation";
    let outcome = bench.json(&format!(
        "backtest t.csv --maximize hardness --strategy portfolio,spread {model} --start 16 -n 8 --rounds 2 --repeats 3"
    ));
    assert_eq!(outcome["results"][0]["strategy"], "portfolio");
    assert!(outcome["results"][1]["rounds"][1]["rmse"].as_f64().unwrap() > 0.0);
}

#[test]
fn what_cannot_be_planned_is_refused_by_name() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(20)).write("study.toml", ALLOY);
    let clash = bench.refusal(r#"design study.toml --constraint "Si >= 0.78" --constraint "Mg <= 1" -o x.csv"#);
    assert!(
        ["Mg / Si", "Si >= 0.78", "Mg <= 1"].iter().all(|text| clash.contains(text)) && !clash.contains("nonzero"),
        "{clash}"
    );
    for (line, named) in [
        ("suggest study.toml -o x.csv", "design"),
        ("suggest t.csv --maximize hardness -n 0", "1 to 1000"),
        ("suggest t.csv --maximize hardness --strategy best", "portfolio"),
        ("suggest t.csv --maximize hardness --constraint time+1", "time+1"),
        ("suggest t.csv --maximize hardness --range quench=0..1", "category"),
        ("suggest t.csv --maximize hardness --candidates t.csv", "done or pending"),
        ("design study.toml --method orthogonal -n 4", "-n 8"),
        ("backtest t.csv --target hardness", "goal"),
        ("backtest t.csv --maximize hardness -n 16", "20 distinct"),
    ] {
        let message = bench.refusal(line);
        assert!(message.contains(named), "{line}: {message}");
    }
}
