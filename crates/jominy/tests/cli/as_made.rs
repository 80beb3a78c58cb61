//! The default model on simulated tables as they are really made: on log scales, with bounds, batches, drift and typos.

use std::fmt::Write;

use jominy_base::statistics::{mean, root_mean_square};
use jominy_plan::normal;
use serde_json::Value;

use crate::bench::{Bench, uniform};

const INPUTS: &str = "temperature (°C),pressure (MPa),speed (mm/s)";

/// A recipe, and the low end, the middle and the high end of its prediction.
type Predicted = ([f64; 3], [f64; 3]);

/// Three settings from 0 to 1.
fn recipe(row: usize) -> [f64; 3] {
    [10, 11, 12].map(|stream| uniform(stream, row))
}

fn cells([a, b, c]: [f64; 3]) -> String {
    format!("{:.2},{:.2},{:.3}", 400.0 + 200.0 * a, 50.0 + 100.0 * b, 5.0 + 20.0 * c)
}

fn strength([a, b, c]: [f64; 3]) -> f64 {
    260.0 + 60.0 * a + 40.0 * b - 100.0 * (c - 0.5).powi(2)
}

fn noise(stream: usize, row: usize) -> f64 {
    normal::quantile(uniform(stream, row))
}

fn table(header: &str, rows: usize, line: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}

/// What `fit` says of the one target, and the prediction and interval at each of some fresh recipes.
fn fit_and_predict(training: &str, target: &str) -> (Value, Vec<Predicted>) {
    let bench = Bench::new();
    let fresh: Vec<[f64; 3]> = (1000..1200).map(recipe).collect();
    bench.write("t.csv", training).write("new.csv", table(INPUTS, fresh.len(), |row| cells(fresh[row])));
    let fitted = bench.json(&format!("fit t.csv --target {target} -o m.jominy"))["targets"][0].clone();
    let found = bench.json("predict m.jominy new.csv")["targets"][0]["predictions"].clone();
    let ends = |row: usize| ["low", "mean", "high"].map(|part| found[row][part].as_f64().unwrap());
    (fitted, fresh.iter().enumerate().map(|(row, &recipe)| (recipe, ends(row))).collect())
}

fn error(fresh: &[Predicted], truth: impl Fn([f64; 3]) -> f64) -> f64 {
    root_mean_square(fresh.iter().map(|&(recipe, [_, mean, _])| mean - truth(recipe)))
}

fn covered(fresh: &[Predicted], measure: impl Fn([f64; 3], usize) -> f64) -> f64 {
    let holds = |(row, &(recipe, [low, _, high])): (usize, &Predicted)| (low..=high).contains(&measure(recipe, row));
    mean(&fresh.iter().enumerate().map(|row| f64::from(holds(row))).collect::<Vec<_>>())
}

#[test]
fn an_ageing_peak_among_doubling_times_is_found_unless_the_scale_is_overruled() {
    let line = |row: usize| {
        let hours = 2f64.powi(row as i32 / 3 - 2);
        let hardness = 90.0 + 45.0 * (-(hours / 1.5).log10().powi(2)).exp() + 2.0 * noise(0, row);
        format!("{hours},{},{hardness:.1}", 160 + 15 * (row % 3))
    };
    let bench = Bench::new();
    bench.write("t.csv", table("ageing time (h),ageing temperature (°C),hardness (HV)", 30, line));
    let peak = |flags: &str| {
        bench.run(&format!("fit t.csv --target hardness --cv 2 -o m.jominy --force {flags}"));
        bench.json("explain m.jominy --only dependence")["targets"][0]["curves"][0]["trend"]["at"].as_f64()
    };
    assert!(peak("").is_some_and(|hours| (1.1..2.0).contains(&hours)));
    assert!(peak("--scale \"ageing time=linear\"").is_none_or(|hours| hours > 2.0));
    let batch = bench.json("suggest t.csv --maximize hardness -n 4 --cv 2");
    let hours = (0..4).map(|at| batch["experiments"][at]["inputs"]["ageing time (h)"].as_f64().unwrap());
    assert!(hours.filter(|hours| (0.5..=4.5).contains(hours)).count() >= 3, "{batch}");
    assert!(bench.refusal("fit t.csv --target hardness --scale hardness=steep").contains("time=log"));
    assert!(bench.refusal("fit t.csv --target hardness --scale hardnes=log").contains("hardnes"));
}

fn life(recipe: [f64; 3]) -> f64 {
    10f64.powf(6.0 + (strength(recipe) - 300.0) / 30.0)
}

/// Tests stop at three million cycles, which `write` puts down in its own way.
fn lives(header: &str, write: impl Fn(f64, bool) -> String) -> String {
    table(&format!("{INPUTS},{header}"), 50, |row| {
        let life = (life(recipe(row)) * 10f64.powf(0.2 * noise(0, row))).round();
        format!("{},{}", cells(recipe(row)), write(life.min(3e6), life > 3e6))
    })
}

#[test]
fn lives_with_run_outs_are_learnt_in_logarithms_however_the_run_outs_are_written() {
    let signed = lives("life (cycles)", |life, stopped| format!("{}{life}", if stopped { ">" } else { "" }));
    let (fitted, fresh) = fit_and_predict(&signed, "life");
    assert!((1.4..2.3).contains(&fitted["factors"]["error"].as_f64().unwrap()), "{fitted}");
    let decades = root_mean_square(fresh.iter().map(|&(recipe, [_, mean, _])| (mean / life(recipe)).log10()));
    let share = covered(&fresh, |recipe, row| life(recipe) * 10f64.powf(0.2 * noise(1, row)));
    assert!(decades < 0.2 && share > 0.8 && fresh.iter().all(|(_, [low, ..])| *low > 0.0), "{decades} {share}");

    let bench = Bench::new();
    let marked =
        lives("life (cycles),runout", |life, stopped| format!("{life},{}", if stopped { "yes" } else { "no" }));
    bench.write("marked.csv", marked);
    for target in ["life", "damage --derive damage=1e6/life"] {
        let found = bench.json(&format!("fit marked.csv --model gp --cv 2 --target {target}"));
        assert_eq!(found["targets"][0]["bounds"]["rows"], fitted["bounds"]["rows"], "{target}");
        assert!(found["targets"][0]["bounds"]["predicted_beyond"].as_u64() > Some(3), "{found}");
    }
}

#[test]
fn limits_and_aims_on_a_life_are_met_in_its_own_unit() {
    let bench = Bench::new();
    bench.write("t.csv", lives("life (cycles)", |life, stopped| format!("{}{life}", if stopped { ">" } else { "" })));
    let best = &bench.json("optimize t.csv --model gp --cv 3 --aim life=2e5 -n 1")["recipes"][0];
    assert!((best["predictions"]["life (cycles)"]["mean"].as_f64().unwrap() / 2e5 - 1.0).abs() < 0.2, "{best}");
    let window = bench.json("window t.csv --model gp --cv 3 --require life>=2e5");
    assert_eq!(window["limiting"]["value"], 2e5);
    assert!(corners(&window).into_iter().all(|corner| life(corner) > 2e5), "{window}");
}

fn corners(window: &Value) -> Vec<[f64; 3]> {
    let names: Vec<&str> = INPUTS.split(',').collect();
    let share = |input: usize, end: usize| {
        (window["ranges"][names[input]][end].as_f64().unwrap() - [400.0, 50.0, 5.0][input])
            / [200.0, 100.0, 20.0][input]
    };
    let between =
        |input: usize, third: usize| share(input, 0) + (share(input, 1) - share(input, 0)) * third as f64 / 2.0;
    (0..27).map(|at| [between(0, at % 3), between(1, at / 3 % 3), between(2, at / 9)]).collect()
}

#[test]
fn a_window_keeps_out_of_what_the_gauge_could_not_measure() {
    let line = |row: usize| {
        let value = strength(recipe(row)) + 4.0 * noise(0, row);
        format!("{},{}", cells(recipe(row)), if value > 305.0 { ">305".into() } else { format!("{value:.1}") })
    };
    let bench = Bench::new();
    bench.write("t.csv", table(&format!("{INPUTS},strength (MPa)"), 50, line));
    let window = bench.json("window t.csv --require strength<=330 --cv 5");
    let highest = corners(&window).into_iter().map(strength).fold(0.0, f64::max);
    assert!((300.0..=330.0).contains(&highest), "{highest}");
}

#[test]
fn the_error_quoted_for_near_duplicates_is_that_of_a_new_melt() {
    let line = |row: usize| {
        let measured: [f64; 3] = std::array::from_fn(|at| recipe(row / 4)[at] + 0.005 * noise(2 + at, row));
        format!("{},{:.1}", cells(measured), strength(measured) + 15.0 * noise(0, row / 4) + 2.0 * noise(1, row))
    };
    let (fitted, fresh) = fit_and_predict(&table(&format!("{INPUTS},strength (MPa)"), 60, line), "strength");
    assert_eq!(fitted["pattern"], serde_json::json!({ "kind": "near_duplicates", "sets": 15 }));
    let ratio = fitted["rmse"].as_f64().unwrap() / error(&fresh, strength).hypot(15.0);
    assert!((0.7..1.45).contains(&ratio), "{ratio}");
}

fn in_batches(row: usize) -> String {
    format!("{},{:.1}", cells(recipe(row)), strength(recipe(row)) + 15.0 * noise(1, row / 6) + 3.0 * noise(0, row))
}

#[test]
fn batches_that_no_column_names_are_found_in_the_errors() {
    let (fitted, fresh) = fit_and_predict(&table(&format!("{INPUTS},strength (MPa)"), 60, in_batches), "strength");
    assert_eq!(fitted["pattern"]["kind"], "batches");
    let starts = fitted["pattern"]["starts"].as_array().unwrap();
    let right = starts.iter().filter(|start| start.as_u64().unwrap() % 6 == 2).count();
    assert!(right >= 3 && 2 * right > starts.len(), "{starts:?}");
    let ratio = fitted["rmse"].as_f64().unwrap() / error(&fresh, strength).hypot(15.3);
    assert!((0.7..1.45).contains(&ratio), "{ratio}");
}

#[test]
fn a_known_heat_gets_its_own_offset_and_a_new_one_the_wider_interval() {
    let bench = Bench::new();
    let header = format!("heat,{INPUTS},strength (MPa)");
    let mut new = format!("heat,{INPUTS}\n");
    (0..11).for_each(|heat| writeln!(new, "H{heat},{}", cells([0.5; 3])).unwrap());
    bench.write("t.csv", table(&header, 60, |row| format!("H{},{}", row / 6, in_batches(row)))).write("new.csv", new);
    bench.run("fit t.csv --target strength --group heat --cv 5 -o m.jominy");
    let found = bench.json("predict m.jominy new.csv")["targets"][0]["predictions"].clone();
    let part = |heat: usize, part: &str| found[heat][part].as_f64().unwrap();
    let misses = (0..10).map(|heat| part(heat, "mean") - strength([0.5; 3]) - 15.0 * noise(1, heat));
    assert!(root_mean_square(misses.clone()) < 4.0, "{:?}", misses.collect::<Vec<_>>());
    assert!(part(0, "sd") < 0.6 * part(10, "sd"));
}

#[test]
fn drift_is_named_and_predictions_are_for_the_last_run() {
    let line = |row: usize| {
        let run = row * 7 % 50;
        format!(
            "{},{},{:.1}",
            run + 1,
            cells(recipe(row)),
            strength(recipe(row)) + 0.7 * run as f64 + 4.0 * noise(0, row)
        )
    };
    let (fitted, fresh) = fit_and_predict(&table(&format!("run order,{INPUTS},strength (MPa)"), 50, line), "strength");
    assert!((26.0..42.0).contains(&fitted["pattern"]["change"].as_f64().unwrap()), "{fitted}");
    let share = covered(&fresh, |recipe, row| strength(recipe) + 35.0 + 4.0 * noise(1, row));
    assert!(share > 0.8 && fitted["half_width"].as_f64() < Some(14.0), "{share} {fitted}");
}

#[test]
fn a_few_slipped_decimal_points_are_named_and_do_no_harm() {
    let line = |row: usize| {
        let slip = [(7, 10.0), (19, 0.1), (31, 10.0)].into_iter().find(|slip| slip.0 == row).map_or(1.0, |slip| slip.1);
        let mut written = recipe(row);
        // One temperature has a digit too many as well.
        written[0] += if row == 12 { 9.0 * (2.0 + written[0]) } else { 0.0 };
        format!("{},{:.1}", cells(written), slip * (strength(recipe(row)) + 4.0 * noise(0, row)))
    };
    let (fitted, fresh) = fit_and_predict(&table(&format!("{INPUTS},strength (MPa)"), 40, line), "strength");
    let slipped = fitted["suspects"].as_array().unwrap().iter().filter(|suspect| suspect["slipped"] == true);
    assert_eq!(slipped.count(), 3, "{fitted}");
    assert!(error(&fresh, strength) < 5.0, "{}", error(&fresh, strength));

    let bench = Bench::new();
    bench.write("t.csv", table(&format!("{INPUTS},strength (MPa)"), 40, line));
    let best = bench.json("optimize t.csv --maximize strength --model ridge -n 1");
    let highest = (0..40).map(|row| strength(recipe(row))).fold(0.0, f64::max);
    assert!((best["targets"][0]["best_measured"].as_f64().unwrap() / highest - 1.0).abs() < 0.1, "{best}");
}

#[test]
fn a_trace_that_marks_one_makers_heats_is_named_and_not_called_critical() {
    let heats = |unrecorded: f64| {
        let line = |row: usize| {
            let silicon = [0.05, 0.01, 0.01, 0.01, 0.05, 0.01, 0.01, 1.0 + 3.0 * uniform(3, row)][row % 8];
            let offset = if silicon == 0.05 { unrecorded } else { 0.0 };
            format!("{},{silicon:.2},{:.1}", cells(recipe(row)), strength(recipe(row)) + offset + 3.0 * noise(0, row))
        };
        table(&format!("{INPUTS},additive (g),strength (MPa)"), 80, line)
    };
    let bench = Bench::new();
    bench.write("marked.csv", heats(90.0)).write("plain.csv", heats(0.0));
    let cliffs =
        |file: &str| bench.json(&format!("fit {file} --target strength --cv 3"))["targets"][0]["cliffs"].clone();
    assert_eq!(cliffs("plain.csv"), serde_json::json!([]));
    let found = &cliffs("marked.csv")[0];
    assert_eq!(
        (&found["input"], &found["usual"], &found["trace"]),
        (&"additive (g)".into(), &0.01.into(), &0.05.into())
    );
    assert!((60.0..100.0).contains(&found["change"].as_f64().unwrap()), "{found}");
    let window = &bench.json("window marked.csv --require strength>=350 --cv 3")["window"];
    assert_eq!(window["markers"], serde_json::json!(["additive (g)"]));
    assert!(window["critical"].as_array().unwrap().iter().all(|input| input != "additive (g)"), "{window}");
}
