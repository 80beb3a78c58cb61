use serde_json::json;

use crate::bench::{Bench, uniform};

/// Simulated: strength follows `a` and `b`, `twin` nearly repeats `a`, and the rest is noise or constant.
fn bench() -> Bench {
    let row = |row| {
        let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|stream| uniform(stream, row));
        format!("{a:.3},{b:.3},{:.3},{c:.3},{d:.3},7,{:.2}\n", a + 0.2 * e, 10.0 * a + 8.0 * b)
    };
    let bench = Bench::new();
    bench.write("t.csv", "a,b,twin,c,d,flat,strength\n".to_owned() + &(0..50).map(row).collect::<String>());
    bench
}

#[test]
fn the_funnel_says_what_became_of_each_feature() {
    let bench = bench();
    let found = bench.json("select t.csv --target strength --steps backward,correlation --outer-cv 4 -o fates.csv");
    assert_eq!(found["selected"], json!(["a", "b"]));
    let fates = bench.read("fates.csv");
    for fate in ["b,1,,,1", "twin,0,correlation,a,0", "c,0,backward,,0", "flat,0,constant,,0"] {
        assert!(fates.lines().any(|line| line.starts_with(&format!("strength,{fate}"))), "{fate} in {fates}");
    }
    let target = &found["targets"][0];
    assert_eq!(target["counts"][1], json!({ "step": "correlation", "left": 4 }));
    assert_eq!(target["nested"]["skill"], "good");
}

#[test]
fn every_figure_is_drawn() {
    let bench = bench();
    assert!(bench.run("select t.csv --target strength --figures f").contains("Search's own score"));
    for figure in ["funnel", "correlation", "error-path", "features"] {
        assert!(bench.path(&format!("f/{figure}-strength.svg")).exists(), "{figure}");
    }
    assert!(bench.refusal("select t.csv --target strength --steps lasso").contains("no selection step"));
}

#[test]
fn a_model_fitted_with_steps_ignores_what_they_dropped() {
    let bench = bench();
    bench.write("new.csv", "a,b,twin,c,d,flat\n0.5,0.5,0.6,0,0,7\n0.5,0.5,0.6,1,1,7\n");
    let predictions = |steps: &str| {
        bench.run(&format!("fit t.csv --target strength --model svr {steps} -o m.jominy --force"));
        let found = bench.json("predict m.jominy new.csv");
        [0, 1].map(|row| found["targets"][0]["predictions"][row]["mean"].as_f64().unwrap())
    };
    let ([with_low, with_high], [low, high]) = (predictions("--steps importance"), predictions(""));
    assert!(with_low == with_high && low != high);
}
