//! `optimize`, on simulated processes whose truth is known.

use serde_json::Value;

use crate::bench::{Bench, treatments};
use crate::explain::alloys;
use crate::window::process;

fn inputs<const N: usize>(found: &Value, names: [&str; N]) -> Vec<[f64; N]> {
    let recipes = found["recipes"].as_array().unwrap().iter();
    recipes.map(|recipe| names.map(|name| recipe["inputs"][name].as_f64().unwrap())).collect()
}

#[test]
fn a_planted_ratio_is_found_by_distinct_recipes_that_keep_the_constraints() {
    let bench = Bench::new();
    bench.write("t.csv", alloys(100));
    let found = bench.json("optimize t.csv --maximize hardness --constraint Cu+Mn<=0.35 --model gp");
    let recipes = inputs(&found, ["Mg (wt%)", "Si (wt%)", "Cu (wt%)", "Mn (wt%)", "Al (wt%)"]);
    assert_eq!(recipes.len(), 5);
    for (at, recipe @ [mg, si, cu, mn, _]) in recipes.iter().enumerate() {
        assert!((mg / si - 1.53).abs() < 0.1 && *cu > 0.25 && cu + mn <= 0.35 + 1e-9, "{recipe:?}");
        assert!((recipe.iter().sum::<f64>() - 100.0).abs() < 1e-9);
        assert!(recipes[..at].iter().all(|other| other.iter().zip(recipe).any(|(a, b)| (a - b).abs() > 0.025)));
    }
}

#[test]
fn two_goals_give_the_front_and_its_middle() {
    let bench = Bench::new();
    let results = |[a, b, ..]: [f64; 4], noise: f64| format!("{:.3},{:.3}", a + b + 0.01 * noise, 1.0 - a * a + b);
    bench.write("t.csv", process(0, "y,z", results));
    let found = bench.json("optimize t.csv --maximize y --maximize z --model gp");
    let recipes = inputs(&found, ["a", "b"]);
    // Equal shares of each goal's span are where a = 1 − a².
    assert!((recipes[0][0] - 0.618).abs() < 0.06 && recipes[1][0] > 0.9 && recipes[2][0] < 0.15, "{recipes:?}");
    assert!(recipes.iter().all(|[_, b]| *b > 0.9), "{recipes:?}");
    let front: Vec<[f64; 2]> = serde_json::from_value(found["front"].clone()).unwrap();
    assert!(front.len() > 30 && !front.iter().any(|a| front.iter().any(|b| b[0] > a[0] && b[1] > a[1])));
}

#[test]
fn limits_hold_with_their_chance_over_the_whole_range_of_a_condition() {
    let bench = Bench::new();
    bench.write("t.csv", process(0, "y", |x, noise| format!("{:.3}", 10.0 * (x[0] - x[3]) + 0.2 * noise)));
    let line = "optimize t.csv --derive cost=5*a --minimize cost --at d=0.2..0.6 --model ridge";
    let found = bench.json(&format!("{line} --require y>=0"));
    assert!((0.615..0.65).contains(&inputs(&found, ["a"])[0][0]), "{}", found["recipes"][0]);
    assert!(found["recipes"].as_array().unwrap().iter().all(|recipe| recipe["chance"].as_f64() >= Some(0.8999)));
    assert!(bench.run(&format!("{line} --require y>=5")).contains("No recipe was found"));
}

#[test]
fn an_aim_is_met_and_a_target_without_a_goal_is_refused() {
    let bench = Bench::new();
    bench.write("t.csv", treatments(40));
    let found = bench.json("optimize t.csv --aim hardness=95 --ignore noise --model gp -n 1");
    assert!((found["recipes"][0]["predictions"]["hardness (HV)"]["mean"].as_f64().unwrap() - 95.0).abs() < 0.5);
    assert!(bench.refusal("optimize t.csv --target hardness").contains("--maximize"));
}

#[test]
fn the_best_measured_was_tested_under_the_conditions() {
    let bench = Bench::new();
    let rows: String = (1..=12).map(|a| format!("{a},25,{}\n{a},600,{}\n", 100 + 3 * a, 40 + 3 * a)).collect();
    bench.write("t.csv", format!("a,T,y\n{rows}"));
    for command in ["optimize", "suggest"] {
        let line = format!("{command} t.csv --maximize y --range a=1..20 --model ridge -n 2 --at T=");
        let best = |at: &str| bench.json(&format!("{line}{at}"))["targets"][0]["best_measured"].as_f64();
        assert_eq!(["600", "25", "300"].map(best), [Some(76.0), Some(136.0), None], "{command}");
        assert!(!bench.run(&format!("{line}300")).contains("best measured"), "{command}");
    }
}
