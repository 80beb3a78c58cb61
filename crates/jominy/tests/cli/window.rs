//! `window`, on simulated processes whose truth is known.

use std::fmt::Write;

use serde_json::Value;

use crate::bench::{Bench, example, treatments, uniform};
use crate::explain::alloys;

/// The upper tenth of a normal distribution starts here.
const Z_90: f64 = 1.2816;

fn normal(stream: usize, row: usize) -> f64 {
    (-2.0 * uniform(stream, row).ln()).sqrt() * (std::f64::consts::TAU * uniform(stream + 1, row)).cos()
}

/// 100 rows of inputs `a`, `b`, `c`, `d` from 0 to 1. `result` is also given a normal draw, and writes the last cells.
pub fn process(seed: usize, results: &str, result: impl Fn([f64; 4], f64) -> String) -> String {
    let mut text = format!("a,b,c,d,{results}\n");
    for row in 100 * seed..100 * (seed + 1) {
        let x = [0, 1, 2, 3].map(|input| (1000.0 * uniform(input, row)).round() / 1000.0);
        writeln!(text, "{:.3},{:.3},{:.3},{:.3},{}", x[0], x[1], x[2], x[3], result(x, normal(4, row))).unwrap();
    }
    text
}

fn ends(found: &Value, input: &str) -> [f64; 2] {
    [0, 1].map(|end| found["ranges"][input][end].as_f64().unwrap_or_else(|| panic!("no range of {input}: {found}")))
}

fn corners(found: &Value) -> impl Iterator<Item = [f64; 4]> {
    let sides = ["a", "b", "c", "d"].map(|input| ends(found, input));
    (0..16).map(move |corner| [0, 1, 2, 3].map(|side| sides[side][corner >> side & 1]))
}

fn volume(found: &Value) -> f64 {
    ["a", "b", "c", "d"].map(|input| ends(found, input)).iter().map(|[low, high]| high - low).product()
}

#[test]
fn the_true_worst_corner_meets_the_chance_and_the_window_is_not_timid() {
    // The bowl's deviation over the unit cube is 4.1, and the noise a tenth of that.
    const CURVATURES: [f64; 4] = [40.0, 30.0, 20.0, 10.0];
    let bowl = |x: [f64; 4]| 100.0 - (0..4).map(|at| CURVATURES[at] * (x[at] - 0.5).powi(2)).sum::<f64>();
    let depth: f64 = 5.0 - Z_90 * 0.41;
    let best: f64 = CURVATURES.iter().map(|curvature| (depth / curvature).sqrt()).product();
    let (bench, mut held, mut shares) = (Bench::new(), 0, 0.0);
    for seed in 0..8 {
        bench.write("t.csv", process(seed, "y", |x, noise| format!("{:.3}", bowl(x) + 0.41 * noise)));
        let found = bench.json("window t.csv --require y>=95 --model gp");
        held += usize::from(corners(&found).all(|corner| bowl(corner) >= 95.0 + Z_90 * 0.41));
        shares += volume(&found) / best;
    }
    assert!(held >= 7 && shares / 8.0 > 0.5, "{held} held, at {} of the best volume", shares / 8.0);
}

#[test]
fn errors_that_rise_and_fall_together_give_a_better_joint_chance_than_opposed_ones() {
    let bench = Bench::new();
    // At the best recipe, each limit alone is met half the time.
    let chance = |sign: f64| {
        let results = |x: [f64; 4], noise| format!("{:.3},{:.3}", 50.0 * x[0] + noise, 50.0 * x[0] + sign * noise);
        bench.write("t.csv", process(0, "y,z", results));
        let found = bench.json("window t.csv --require y>=45 --require z>=45 --range a=0..0.9 --ignore b --ignore c --ignore d --model ridge");
        found["recipes"][0]["chance"].as_f64().unwrap()
    };
    let (together, opposed) = (chance(1.0), chance(-1.0));
    assert!(together > 0.35 && opposed < 0.17, "{together} {opposed}");
}

#[test]
fn every_corner_keeps_the_constraints_and_the_whole_range_of_a_condition() {
    let bench = Bench::new();
    bench.write("t.csv", process(0, "y", |x, noise| format!("{:.3}", 10.0 * (x[0] - x[3]) + 0.2 * noise)));
    let found = bench.json("window t.csv --require y>=0 --model ridge --constraint b+c<=0.8");
    assert!(corners(&found).all(|x| x[1] + x[2] <= 0.8 + 1e-9 && x[0] > x[3]), "{}", found["ranges"]);
    // The best is 0.4 × 0.4 × 0.48 × 0.48.
    assert!(volume(&found) > 0.028, "{}", found["ranges"]);
    let found = bench.json("window t.csv --require y>=0 --model ridge --at d=0.2..0.6");
    assert!((0.62..0.68).contains(&ends(&found, "a")[0]) && found["ranges"].get("d").is_none(), "{}", found["ranges"]);
}

#[test]
fn a_derived_ratio_becomes_a_side_around_its_planted_optimum() {
    let bench = Bench::new();
    bench.write("t.csv", alloys(100));
    let found = bench.json("window t.csv --require hardness>=94 --derive Mg/Si=Mg/Si --model gp");
    let [low, high] = ends(&found, "Mg/Si");
    assert!((1.3..1.5).contains(&low) && (1.56..1.85).contains(&high), "{}", found["ranges"]);
    let inputs = found["window"]["inputs"].as_array().unwrap();
    assert!(inputs.iter().any(|input| input["input"] == "Mg/Si" && input["standing"] == "side"), "{inputs:?}");
}

#[test]
fn it_names_the_level_the_limit_and_the_tolerances_and_gives_runs_inside() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(60));
    let line =
        "window t.csv --ignore noise --model gp --require hardness>=102 --tolerance temperature=2 --tolerance time=3";
    let found = bench.json(&format!("{line} -o runs.csv"));
    assert_eq!(found["window"]["levels"]["quench"], "water");
    assert_eq!(found["limiting"]["target"], "hardness (HV)");
    let fits = [0, 1].map(|input| found["window"]["inputs"][input]["tolerance_fits"].as_bool());
    assert_eq!(fits, [Some(true), Some(false)]);
    let ([low, high], runs) = (ends(&found, "temperature (°C)"), bench.read("runs.csv"));
    let temperatures: Vec<f64> =
        runs.lines().skip(1).map(|run| run.split(',').nth(1).unwrap().parse().unwrap()).collect();
    assert!(temperatures.len() == 4 && temperatures.iter().all(|value| (low..=high).contains(value)), "{runs}");
    assert!(bench.run(&format!("{line} --lang zh")).contains("无法控制在窗口之内"));
}

#[test]
fn without_a_window_it_says_so_and_gives_the_best_chance() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(60));
    let line = "window t.csv --ignore noise --model gp --require hardness>=113";
    let found = bench.json(line);
    assert_eq!(found["ranges"], serde_json::json!({}));
    assert!(
        found["recipes"][0]["chance"].as_f64().unwrap() < 0.5 && found["recipes"][0]["inputs"]["quench"] == "water"
    );
    assert!(bench.run(line).contains("No window meets"));
    assert!(bench.refusal("window t.csv --maximize hardness").contains("--require"));
    assert!(bench.refusal(&format!("{line} --chance 100%")).contains("100%"));
}

#[test]
fn a_side_narrower_than_the_printed_step_keeps_a_width() {
    let mut text = "a,b,y\n".to_owned();
    for row in 0..60 {
        let a = (10.0 * uniform(0, row)).round() / 10.0;
        writeln!(text, "{a},{:.2},{:.3}", uniform(1, row), 10.0 * a + 0.02 * normal(2, row)).unwrap();
    }
    let bench = Bench::new();
    let found = bench.write("t.csv", text).json("window t.csv --require 4.6<=y<=5.4 --model ridge");
    let [low, high] = ends(&found, "a");
    assert!((0.46..0.48).contains(&low) && (0.52..0.54).contains(&high), "{}", found["ranges"]);
}

#[test]
fn easing_a_limit_loses_no_window_and_every_side_can_be_held() {
    let bench = Bench::new();
    bench.write("steels.csv", example("steels.csv"));
    // The usual side, as a share of its range.
    let breadth = |limit: u32| {
        let found = bench.json(&format!("window steels.csv --require \"yield strength >= {limit}\""));
        let inputs = found["window"]["inputs"].as_array().unwrap_or_else(|| panic!("no window at {limit}"));
        let sides = inputs.iter().filter(|input| input["standing"] == "side");
        let shares: Vec<f64> = sides.map(|side| side["share"].as_f64().unwrap()).collect();
        assert!(shares.iter().all(|&share| share > 0.015), "{limit}: {}", found["ranges"]);
        (shares.iter().map(|share| share.ln()).sum::<f64>() / shares.len() as f64).exp()
    };
    let [strict, easy] = [1800, 1500].map(breadth);
    assert!(easy > strict && easy > 0.06, "{strict} {easy}");
}
