use crate::bench::{Bench, treatments};

const TUNE: &str = "tune t.csv --target hardness --ignore noise";

fn bench() -> Bench {
    let bench = Bench::new();
    bench.write("t.csv", treatments(30));
    bench
}

#[test]
fn a_budget_is_spent_and_the_best_settings_score_the_same_when_typed_back() {
    let bench = bench();
    let search = "--model svr --set C=0.1..1000 --set gamma=0.001..10 --set kernel=rbf,poly --cv loo";
    let found = bench.json(&format!("{TUNE} {search} --optimizer ga --population 8 --iterations 5 -o tried.csv"));
    assert_eq!(found["evaluations"], 40);
    assert_eq!(bench.read("tried.csv").lines().count(), 41);
    let (best, tuned) = (&found["best"], &found["targets"][0]);
    assert!(tuned["cv"] == "loo" && tuned["nested"].is_null() && tuned["history"].as_array().unwrap().len() == 5);
    let typed = format!(
        "--set C={0},{0} --set gamma={1} --set kernel={2}",
        best["C"],
        best["gamma"],
        best["kernel"].as_str().unwrap()
    );
    let again = bench.json(&format!("{TUNE} --model svr {typed} --cv loo"));
    assert_eq!(again["targets"][0]["search_rmse"], tuned["search_rmse"]);
}

#[test]
fn the_nested_score_shows_what_the_search_hides() {
    let bench = bench();
    let found = bench.json("tune t.csv --target noise --ignore hardness --model svr --outer-cv 5");
    let tuned = &found["targets"][0];
    assert!(tuned["nested"]["skill"] == "none" && tuned["search_rmse"].as_f64() < tuned["nested"]["rmse"].as_f64());
    let text = bench.run(&format!("{TUNE} --model ridge --nested --figures f"));
    assert!(text.contains("Nested error") && text.contains("Search's own score"), "{text}");
    assert!(bench.path("f/convergence-hardness.svg").exists());
}

#[test]
fn a_search_that_cannot_run_says_why() {
    let bench = bench();
    for (flags, cause) in [
        ("", "learns its own settings"),
        ("--model svr --set C=3", "nothing to search"),
        ("--model svr --optimizer annealing", "grid, random, pso, de and ga"),
        ("--model svr --optimizer de --population 2", "at least 4"),
        ("--model svr --population 100000 --iterations 100000", "more than"),
        ("--model svr --outer-cv 1", "not a way to validate"),
    ] {
        let message = bench.refusal(&format!("{TUNE} {flags}"));
        assert!(message.contains(cause), "{message}");
    }
}
