//! Every command on simulated tables of awkward shapes and magnitudes: a sensible answer, or a refusal with a hint.

use serde_json::Value;

use crate::bench::{Bench, uniform};

/// `line` makes a row from its number, two inputs from 1 to 10, and a result that rises with one and falls with the other.
fn table(header: &str, rows: usize, line: impl Fn(usize, f64, f64, f64) -> String) -> String {
    let row = |row: usize| {
        let [a, b] = [0, 1].map(|stream| (100.0 + 900.0 * uniform(stream, row)).round() / 100.0);
        line(row, a, b, (100.0 * (10.0 + 3.0 * a - b + uniform(2, row))).round() / 100.0) + "\n"
    };
    format!("{header}\n{}", (0..rows).map(row).collect::<String>())
}

fn plain(rows: usize) -> String {
    table("a,b,y", rows, |_, a, b, y| format!("{a},{b},{y}"))
}

fn bench_with(table: String) -> Bench {
    let bench = Bench::new();
    bench.write("t.csv", table);
    bench
}

fn number(json: &Value, pointer: &str) -> f64 {
    json.pointer(pointer).and_then(Value::as_f64).unwrap_or_else(|| panic!("no number at {pointer} in {json}"))
}

/// Each table's name, its text, and the command that must refuse it, if any.
fn tables() -> Vec<(&'static str, String, &'static str)> {
    let scaled = |inputs: i32, result: i32| table("a,b,y", 12, |_, a, b, y| format!("{a}e{inputs},{b},{y}e{result}"));
    let many = |cell: &dyn Fn(usize) -> String| (3..16).map(cell).collect::<Vec<_>>().join(",");
    let wide = |row, a, b, y| format!("{a},{b},{},{y}", many(&|column| format!("{:.2}", uniform(column, row))));
    let levels = |row: usize, _, _, y| {
        format!(
            "{},{},{y}",
            ["air", "oil", "water", "brine"][row % 4],
            ["cast", "forged", "rolled", "drawn"][(row + row / 4) % 4]
        )
    };
    let sparse = |row, a, b, y| format!("{a},{b},{},{y}", if row < 2 { "3.5" } else { "" });
    let censored = |row, a, b, y| format!("{a},{b},{}{y}", if row % 3 == 0 { ">" } else { "" });
    let repeated = |row: usize, _, _, y| format!("{},{},{y}", row % 4, row % 4 * 7 % 5);
    let formulas = |row: usize, _, _, y| format!("Al0.{}CoCrFeNi{},{y}", 1 + row % 9, 1 + row % 2);
    vec![
        ("eight rows", plain(8), "backtest"),
        ("one input", table("a,y", 12, |_, a, _, y| format!("{a},{y}")), ""),
        ("categories", table("a,b,y", 12, levels), ""),
        ("wide", table(&format!("a,b,{},y", many(&|column| format!("x{column}"))), 12, wide), ""),
        ("huge", scaled(300, 300), ""),
        ("tiny", scaled(-300, -300), ""),
        ("nearly empty", table("a,b,c,y", 12, sparse), ""),
        ("duplicates", table("a,b,y", 12, repeated), "backtest"),
        ("censored", table("a,b,y", 12, censored), ""),
        ("formulas", table("alloy,y", 12, formulas), ""),
        ("odd headers", table(r#""=cmd|a, ""b""",温度 */ <b>,y"#, 12, |_, a, b, y| format!("{a},{b},{y}")), ""),
    ]
}

const COMMANDS: [&str; 15] = [
    "inspect t.csv",
    "fit t.csv --target y --model gp --cv 3 -o m.jominy",
    "predict m.jominy t.csv -o p.csv",
    "explain m.jominy --only shap",
    "export m.jominy -o m.c",
    "compare t.csv --target y --model ridge,svr,extra-trees --cv 3",
    "tune t.csv --target y --model svr --population 4 --iterations 2",
    "select t.csv --target y --model ridge --no-descriptors",
    "init t.csv --maximize y",
    "suggest study.toml -n 2 --cv 3 -o next.csv",
    "status study.toml --cv 3",
    "design t.csv --target y -n 3",
    "optimize t.csv --maximize y --require y>0 --model ridge --cv 3 -n 2",
    "window t.csv --require y>0 --model ridge --cv 3",
    "backtest t.csv --maximize y --model ridge --start 8 -n 1 --rounds 1 --repeats 1 --strategy auto",
];

/// A value that is no number, a phrase's key or placeholder, or a number too long to read.
fn is_garbled(word: &str) -> bool {
    let word = word.trim_matches(['(', ')', ',', '.', ':', '-']);
    ["NaN", "inf", "null", "∞"].contains(&word)
        || ["error.", "hint.", "notice.", "{"].iter().any(|start| word.starts_with(start))
        || word.chars().filter(char::is_ascii_digit).count() > 20
}

#[test]
fn every_command_answers_every_awkward_table_or_refuses_it_with_a_hint() {
    for (count, (name, table, refusing)) in tables().into_iter().enumerate() {
        let (bench, language) = (bench_with(table), ["en", "zh"][count % 2]);
        for line in COMMANDS {
            if line.split(' ').next() == Some(refusing) {
                bench.refusal(line);
                continue;
            }
            let output = bench.command(&format!("{line} --lang {language}")).output().unwrap();
            let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert!(output.status.success() && !said.split_whitespace().any(is_garbled), "{name}: {line}\n{said}");
        }
    }
}

#[test]
fn magnitudes_change_neither_the_advice_nor_the_explanation() {
    for power in [-300, -20, -9, 9, 15, 22, 300] {
        let bench = bench_with(table("a,b,y", 12, |_, a, b, y| format!("{a}e{power},{b},{y}e{power}")));
        let unit: f64 = format!("1e{power}").parse().unwrap();
        for range in [String::new(), format!("--range a=1e{power}..10e{power}")] {
            let best = bench.json(&format!("optimize t.csv --maximize y --model ridge -n 1 {range}")).to_string();
            let a: f64 = best.split(r#""a":"#).nth(1).unwrap().split([',', '}']).next().unwrap().parse().unwrap();
            assert!((8.0..10.001).contains(&(a / unit)), "{a} {range}");
        }
        bench.run("fit t.csv --target y --model mlp --set layers=4 --cv 2 -o m");
        let share = number(&bench.json("explain m --only shap"), "/targets/0/shapley/drivers/0/share");
        assert!(share > 0.5, "1e{power}: {share}");
    }
}

#[test]
fn a_blank_input_widens_the_interval_to_what_it_could_have_been() {
    let bench = bench_with(plain(14));
    bench.write("new.csv", "a,b\n5,5\n,5\n2.5,5\n8.5,5\n").run("fit t.csv --target y --model ridge -o m");
    let found = bench.json("predict m new.csv");
    let of = |row: usize, part: &str| number(&found, &format!("/targets/0/predictions/{row}/{part}"));
    assert!(of(0, "high") - of(0, "low") < 2.0);
    assert!(of(1, "low") < of(2, "mean") && of(3, "mean") < of(1, "high"), "{found}");
}

#[test]
fn porosity_is_never_predicted_below_zero() {
    let bench = bench_with(table("a,b,y", 16, |_, a, b, y| format!("{a},{b},{:.2}", (y - 20.0).max(0.0))));
    bench.write("new.csv", "a,b\n1,10\n").run("fit t.csv --target y --model ridge -o m");
    let found = bench.json("predict m new.csv");
    let [mean, low, high] =
        ["mean", "low", "high"].map(|part| number(&found, &format!("/targets/0/predictions/0/{part}")));
    assert!(mean == 0.0 && low == 0.0 && high > 0.5, "{found}");
    for command in ["suggest", "optimize"] {
        bench.run(&format!("{command} t.csv --minimize y --model ridge -n 2 -o {command}.csv"));
        assert!(!bench.read(&format!("{command}.csv")).contains(",-"), "{command}");
    }
    bench.run("export m -o m.c");
    assert!(bench.read("m.c").contains("{ out[M_OUT_Y] = 0.0; }"));
}

#[test]
fn a_model_that_is_far_worse_on_few_rows_is_not_within_noise() {
    // The trees' squared errors are very uneven on these rows.
    let a = [4.823, 3.971, 9.607, 6.873, 7.474, 5.821, 3.622, 5.69, 6.174, 6.86, 4.174, 5.51, 9.23, 1.62];
    let b = [3.209, 4.048, 6.257, 5.038, 8.513, 9.071, 2.413, 1.876, 1.392, 3.823, 3.928, 5.735, 3.93, 9.815];
    let y = [21.82, 18.65, 32.67, 26.57, 24.61, 19.22, 18.82, 25.54, 27.95, 27.06, 19.34, 20.94, 34.09, 5.52];
    let bench = bench_with(table("a,b,y", y.len(), |row, _, _, _| format!("{},{},{}", a[row], b[row], y[row])));
    let shown = bench.run("compare t.csv --target y --model ridge,gp,svr,forest,boost,pls --cv 3");
    for model in ["forest", "boost"] {
        assert!(shown.lines().any(|line| line.starts_with(model) && line.ends_with("worse")), "{shown}");
    }
}

#[test]
fn what_would_mislead_in_silence_gets_a_note() {
    let bench = bench_with(table("a,b,heat,y", 14, |_, a, b, y| format!("{a},{b},H1,{y}")));
    bench.write("study.toml", "data = 't.csv'\ntargets.y = {}\nmodel = { name = 'ridge', optimizer = 'grid' }");
    for (line, code, is_noted) in [
        ("select t.csv --target y --model ridge", "filters_cost_accuracy", true),
        ("select t.csv --target y --model ridge --steps forward", "filters_cost_accuracy", false),
        ("fit study.toml --set alpha=1", "search_unused", true),
        ("fit study.toml", "search_unused", false),
        ("fit t.csv --target y --model ridge --group heat", "one_group", true),
    ] {
        assert_eq!(bench.json(line)["notices"].to_string().contains(code), is_noted, "{line}");
    }
}

#[test]
fn senseless_requests_are_refused() {
    let bench = bench_with(plain(14));
    bench.write("bounds.csv", table("a,b,y", 12, |_, a, b, y| format!("{a},{b},>{y}")));
    bench.write("alloys.csv", table("Si,Mg,Al,y", 12, |_, a, b, y| format!("{a},{b},{:.2},{y}", 100.0 - a - b)));
    for (line, cause) in [
        ("suggest t.csv --maximize y --minimize y", "both --maximize and --minimize"),
        (r#"suggest t.csv --maximize "y (HV)" --aim y=20"#, "both --maximize and --aim"),
        ("fit t.csv --target y --input a --ignore a", "both --input and --ignore"),
        ("suggest t.csv --maximize y --at a=3 --range a=5..6", "both --range and --at"),
        ("design alloys.csv --target y --range Si=-1..2", "cannot be -1"),
        ("fit t.csv --target y --model ridge --cv holdout:0.01", "1 held-out measurement,"),
        ("fit bounds.csv --target y --model ridge", "0 held-out measurements"),
        ("fit t.csv --target y --set C=3", "hint: --model"),
        ("status t.csv", "--target"),
        ("init t.csv -o study.txt", ".toml"),
    ] {
        let message = bench.refusal(line);
        assert!(message.contains(cause), "{line}\n{message}");
    }
}
