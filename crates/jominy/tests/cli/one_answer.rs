//! One study gives one answer by every route, and says what was really done.

use serde_json::json;

use crate::bench::{Bench, treatments, uniform};

#[test]
fn run_and_suggest_give_the_same_batch_by_the_same_model() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(24));
    for (at, ask) in ["", "--require \"noise <= 60\"", "--strategy portfolio"].into_iter().enumerate() {
        let ask = format!("t.csv --maximize hardness -n 4 --seed 3 {ask}");
        let ran = bench.json(&format!("run {ask} -o run{at}"));
        let batch = bench.json(&format!("suggest {ask}"));
        assert_eq!(batch["experiments"].as_array().unwrap().len(), 4);
        assert_eq!(ran["next"]["suggested"]["experiments"], batch["experiments"], "{ask}");
        assert_eq!(ran["fit"]["model"], batch["model"], "{ask}");
    }
}

/// Simulated. Each of the last three rows is the highest, and breaks one of the study's rules.
fn contest(more: &str) -> Bench {
    let bench = Bench::new();
    let row = |at: usize| format!("{},25,{},{}\n", at + 1, 100 + 5 * at, 12 + at % 3);
    let rows: String = (0..12).map(row).collect();
    bench.write(
        "t.csv",
        format!("Cr,test temperature,strength,elongation\n{rows}{more}30,25,400,12\n5,-50,390,12\n6,25,380,2\n"),
    );
    bench
}

const RULES: &str = "t.csv --model ridge --maximize strength --require \"elongation >= 10\" --constraint \"Cr <= 20\" --at \"test temperature=25\"";

#[test]
fn every_command_names_the_same_best_measurement_within_the_rules() {
    for (more, best, bound) in
        [("", 155.0, None), ("7,25,>300,12\n", 300.0, Some("above")), ("7,25,<300,12\n8,25,290,<11\n", 155.0, None)]
    {
        let bench = contest(more);
        for command in ["suggest", "optimize", "window"] {
            let target = &bench.json(&format!("{command} {RULES}"))["targets"][0];
            assert_eq!(
                json!([target["best_measured"], target["best_measured_bound"]]),
                json!([best, bound]),
                "{command}"
            );
        }
        let found = &bench.json(&format!("status {RULES}"))["targets"][0]["best_measured"];
        assert_eq!(json!([found["measured"], found["bound"]]), json!([best, bound]));
    }
    let bench = contest("7,25,>300,12\n");
    for command in ["suggest", "optimize", "status"] {
        assert!(bench.run(&format!("{command} {RULES}")).contains(">300"), "{command}");
    }
}

#[test]
fn a_cap_that_bites_is_said_and_a_named_budget_is_spent() {
    let bench = Bench::new();
    let row =
        |at: usize| format!("{:.3},{:.3},{:.3}\n", uniform(0, at), uniform(1, at), uniform(0, at) + uniform(2, at));
    bench.write("t.csv", "a,b,y\n".to_owned() + &(0..2100).map(row).collect::<String>());
    let said = |line: &str| bench.run(line).split_whitespace().collect::<Vec<_>>().join(" ");
    bench.write("long.csv", "a,b,y\n".to_owned() + &(0..3800).map(row).collect::<String>());
    let tuned = said("tune long.csv --target y --model ridge");
    assert!(
        tuned.contains("on 3750 rows, by holding out 60%") && tuned.contains("drew 3750 of the 3800 rows"),
        "{tuned}"
    );
    let selected = said("select t.csv --target y --model ridge --steps forward");
    assert!(selected.contains("on 1000 rows") && selected.contains("drew 1000 of the 2100 rows"), "{selected}");
    assert!(
        said("fit t.csv --target y --model ridge --set alpha=1 --bootstrap 50")
            .contains("bagged 16 models, and not all 50")
    );

    let budget = "select t.csv --target y --model ridge --steps forward --optimizer pso --population 7 --iterations 3";
    let found = &bench.json(budget)["targets"][0];
    assert_eq!(json!([found["scoring"]["evaluations"], found["scored_rows"], found["caps"]]), json!([21, 2100, []]));
}
