//! Proposals keep to what ties a table's inputs together, and to the conditions that it was tested at. Every table is
//! simulated.

use serde_json::json;

use crate::bench::{Bench, uniform};
use crate::proposals::{between, numbers, proposed, table};

#[test]
fn an_energy_density_is_not_chosen_apart_from_power_and_speed() {
    let bench = Bench::new();
    let line = |row: usize| {
        let power = 10.0 * between(0, row, 20.0, 40.0).round();
        let speed = 50.0 * between(1, row, 8.0, 24.0).round();
        let hatch_by_layer = [0.003, 0.003, 0.0033, 0.0027][row % 4];
        let density = power / speed / hatch_by_layer;
        format!("{power},{speed},{density:.2},{:.1}", 300.0 + density + 0.1 * speed + uniform(2, row))
    };
    bench.write("t.csv", table("power,speed,VED,strength", 24, line));
    let tie = &bench.json("inspect t.csv --target strength")["repertoire"]["ties"][0];
    assert_eq!(json!([tie["input"], tie["formula"]]), json!(["VED", "power / speed"]));
    let line = "optimize t.csv --maximize strength --model ridge";
    let factors = |line: &str| {
        let recipes = numbers(&bench.json(line), ["power", "speed", "VED"]);
        recipes.iter().map(|[power, speed, density]| density * speed / power).collect::<Vec<_>>()
    };
    assert!(factors(line).iter().all(|factor| (300.0..372.0).contains(factor)), "{:?}", factors(line));
    assert!(factors(&format!("{line} --range VED=50..400"))[0] > 400.0);
}

#[test]
fn parts_add_up_to_what_the_rows_of_their_family_do() {
    let bench = Bench::new();
    // The analyses are rough, and the rest has no column.
    let alloys = |listed: f64| {
        table("Mg (wt%),Zn (wt%),Al (wt%),strength", 30, |row| {
            let [zn, al] = [0, 1].map(|stream| between(stream, row, 1.0, 8.0));
            let mg = listed + between(2, row, -3.5, 3.5) - zn - al;
            format!("{mg:.1},{zn:.1},{al:.1},{:.0}", 3.0 * mg + 9.0 * zn + 5.0 * al)
        })
    };
    for listed in [92.0, 100.0] {
        let found = bench.write("t.csv", alloys(listed)).json("optimize t.csv --maximize strength --model ridge");
        let recipes = numbers(&found, ["Mg (wt%)", "Zn (wt%)", "Al (wt%)"]);
        let sums: Vec<f64> = recipes.iter().map(|parts| parts.iter().sum()).collect();
        assert!(sums.iter().all(|sum| (sum - sums[0]).abs() < 1e-6 && (sum - listed).abs() < 2.0), "{recipes:?}");
        assert_eq!(found["notices"].to_string().contains("parts_fall_short"), listed < 100.0, "{}", found["notices"]);
    }
}

#[test]
fn impurities_without_a_column_do_not_pin_the_balance() {
    let bench = Bench::new();
    let line = |row: usize| {
        let [al, sn] = [0, 1].map(|stream| (100.0 * between(stream, row, 5.0, 7.0)).round() / 100.0);
        format!("{:.2},{al},{sn},{:.1}", 99.85 - al - sn, 900.0 - 50.0 * (al + sn) + uniform(2, row))
    };
    bench.write("t.csv", table("Ti (wt%),Al (wt%),Sn (wt%),strength", 20, line));
    let found = bench.json("optimize t.csv --maximize strength --model ridge");
    let least = (0..20).map(|row| between(0, row, 5.0, 7.0) + between(1, row, 5.0, 7.0)).fold(f64::MAX, f64::min);
    let [ti, al, sn] = numbers(&found, ["Ti (wt%)", "Al (wt%)", "Sn (wt%)"])[0];
    assert!(al + sn <= least + 0.05 && (ti + al + sn - 100.0).abs() < 1e-10, "{ti} {al} {sn}");
}

#[test]
fn a_level_that_goes_with_its_recipe_is_taken_only_beside_rows_that_have_it() {
    let bench = Bench::new();
    // A treatment is named twice over. Each row has a mould of its own kind, so that rows lie a category apart.
    let line = |row: usize| {
        let kind = row % 3;
        let treatment = ["aged", "annealed", "solutionised"][kind];
        let cooling = ["air", "furnace", "water"][kind];
        let mould = row / 3 % 8;
        let time = between(0, row, 1.0, 9.0);
        let strength = [300.0, 100.0, 250.0][kind] + time + 2.0 * mould as f64 + uniform(1, row);
        format!("{treatment},{cooling},m{mould},{time:.1},{strength:.1}")
    };
    bench.write("t.csv", table("treatment,cooling,mould,time,strength", 24, line));
    let found =
        bench.json("suggest t.csv --maximize strength --model gp --strategy explore --input mould --input time -n 12");
    for inputs in proposed(&found).iter().map(|each| &each["inputs"]) {
        let pair = json!([inputs["treatment"], inputs["cooling"]]);
        assert!(
            [json!(["aged", "air"]), json!(["annealed", "furnace"]), json!(["solutionised", "water"])].contains(&pair),
            "{pair}"
        );
    }
}

#[test]
fn at_conditions_that_few_alloys_were_tested_at_proposals_stay_inside_the_data() {
    let bench = Bench::new();
    // Only the leanest alloys were tested hot, and the rows at 900 °C have no result.
    let line = |row: usize| {
        let [a, b] = [0, 1].map(|stream| uniform(stream, row) * if row < 6 { 0.15 } else { 1.0 });
        let temperature = [600, 20 + 5 * (row % 12), 900][usize::from(row >= 6) + usize::from(row >= 60)];
        let strength = 500.0 + 100.0 * (a + b) - 0.3 * temperature as f64 + uniform(2, row);
        format!("{a:.3},{b:.3},{temperature},{}", if row < 60 { format!("{strength:.1}") } else { String::new() })
    };
    bench.write("t.csv", table("a,b,test temperature,strength", 70, line));
    let found = bench.json("suggest t.csv --maximize strength --model gp");
    assert!(numbers(&found, ["test temperature"]).iter().all(|&[held]| held == 600.0), "{found}");
    assert!(proposed(&found).iter().all(|each| each["outside"] == false), "{:?}", numbers(&found, ["a", "b"]));
}

#[test]
fn what_a_family_never_reports_is_held_at_a_usual_value() {
    let bench = Bench::new();
    let line = |row: usize| {
        let cr = between(0, row, 15.0, 22.0).round();
        let minor = between(1, row, 5.0, 12.0).round();
        let speed = between(2, row, 100.0, 900.0).round();
        match row % 2 {
            0 => format!("{},{minor},{cr},{speed},{:.1}", 100.0 - cr - minor, 10.0 * cr + 0.1 * speed),
            _ => format!("{minor},{},{cr},,{:.1}", 100.0 - cr - minor, 300.0 + 10.0 * cr),
        }
    };
    bench.write("t.csv", table("Fe,Ni,Cr,speed,strength", 40, line));
    let recipes = numbers(&bench.json("optimize t.csv --maximize strength --model ridge -n 3"), ["Ni", "speed"]);
    assert!(recipes.iter().all(|&[ni, speed]| ni > 50.0 && speed == recipes[0][1] && speed < 700.0), "{recipes:?}");
}

#[test]
fn many_conditions_are_judged_at_their_worst_corner() {
    let bench = Bench::new();
    let line = |row: usize| {
        let x = [0, 1, 2, 3, 4, 5, 6].map(|stream| (100.0 * uniform(stream, row)).round() / 10.0);
        let y = 100.0 + x[0] + x[1] - x[2] + x[3] - x[4] + x[5] - x[6] + 0.01 * uniform(7, row);
        x.iter().chain([&y]).map(f64::to_string).collect::<Vec<_>>().join(",")
    };
    bench.write("t.csv", table("a,p,q,r,s,t,u,y", 60, line));
    let held: String = ["p", "q", "r", "s", "t", "u"].map(|name| format!(" --at {name}=3..7")).concat();
    let best =
        &bench.json(&format!("optimize t.csv --maximize y --range a=0..9 --model ridge -n 1{held}"))["recipes"][0];
    assert!((best["predictions"]["y"]["mean"].as_f64().unwrap() - 97.0).abs() < 0.2, "{best}");
}

#[test]
fn a_treatment_in_words_keeps_to_its_settings_however_far_apart_the_rows_lie() {
    let bench = Bench::new();
    let names: Vec<String> = (0..30).map(|input| format!("x{input}")).collect();
    // The first six inputs are high for one treatment and low for the other.
    let line = |row: usize| {
        let value = |input: usize| match input {
            0..6 => 90.0 * (row % 2) as f64 + between(input, row, 0.0, 10.0).round(),
            _ => between(input, row, 0.0, 100.0).round(),
        };
        let settings: Vec<String> = (0..30).map(|input| value(input).to_string()).collect();
        format!("{},{},{:.1}", ["aged", "annealed"][row % 2], settings.join(","), value(6) + uniform(30, row))
    };
    bench.write("t.csv", table(&format!("treatment,{},strength", names.join(",")), 30, line));
    let found = bench.json("suggest t.csv --maximize strength --model ridge --strategy random -n 40");
    for inputs in proposed(&found).iter().map(|each| &each["inputs"]) {
        let high = names[..6].iter().filter(|name| inputs[name].as_f64() > Some(50.0)).count();
        assert_ne!(high, if inputs["treatment"] == "aged" { 6 } else { 0 }, "{inputs}");
    }
}

#[test]
fn the_levels_of_a_design_are_combined_freely() {
    let bench = Bench::new();
    // A Latin square, which lacks the best of each together.
    let line = |row: usize| {
        let levels = [row % 4, row / 4, (row + row / 4) % 4];
        let time = between(0, row, 1.0, 9.0).round();
        let strength = 300.0 + 20.0 * levels.iter().sum::<usize>() as f64 + time + uniform(1, row);
        format!("t{},c{},g{},{time},{strength:.1}", levels[0], levels[1], levels[2])
    };
    bench.write("t.csv", table("tool,coolant,gas,time,strength", 16, line));
    let inputs = "--only-input tool --only-input coolant --only-input gas --only-input time";
    let found = bench.json(&format!("optimize t.csv --maximize strength --model ridge {inputs}"));
    let best = &proposed(&found)[0]["inputs"];
    assert_eq!(json!([best["tool"], best["coolant"], best["gas"]]), json!(["t3", "c3", "g3"]));
}

#[test]
fn a_design_keeps_out_of_gaps_and_combines_no_more_additions_than_any_row() {
    let bench = Bench::new();
    let line = |row: usize| {
        let amount = |part: usize| if (row + part) % 4 < 2 { between(part, row, 1.0, 4.0) } else { 0.0 };
        let temperature = [150.0, 500.0][row / 4 % 2] + between(4, row, 0.0, 50.0).round();
        format!(
            "Bal.,{:.1},{:.1},{:.1},{:.1},{temperature},{}",
            amount(0),
            amount(1),
            amount(2),
            amount(3),
            300 + row * 7 % 40
        )
    };
    bench.write("t.csv", table("Mg (wt%),Zn (wt%),Al (wt%),Ca (wt%),Sn (wt%),ageing temperature,strength", 32, line));
    let found = bench.json("design t.csv --target strength -n 16");
    for [temperature, amounts @ ..] in
        numbers(&found, ["ageing temperature", "Zn (wt%)", "Al (wt%)", "Ca (wt%)", "Sn (wt%)"])
    {
        assert!(!(220.0..480.0).contains(&temperature), "{temperature}");
        assert!(amounts.iter().filter(|&&amount| amount > 0.0).count() <= 2, "{amounts:?}");
    }
}
