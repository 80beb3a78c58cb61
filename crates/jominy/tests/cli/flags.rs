//! Every flag of every command either changes the result or is refused.

use rayon::prelude::*;

use crate::bench::{Bench, uniform};

/// Simulated alloys, with something for each flag to act on.
fn alloys() -> String {
    let mut text = "Si (wt%),Mg (wt%),Al (wt%),time (h),quench,oven,硬度 (HV),strength (MPa)\n".to_owned();
    for row in 0..24 {
        let [si, mg, time] = [0, 1, 2].map(|stream| (10.0 + 80.0 * uniform(stream, row)).round() / 10.0);
        let quench = ["water", "air"][row % 2];
        let hardness = 50.0 + 4.0 * si + 2.0 * mg + time + 5.0 * (row % 2) as f64 + 6.0 * uniform(3, row);
        let error = 0.5 + si / 4.0;
        let strength = 300.0 - 9.0 * si + 20.0 * uniform(4, row);
        let time = if row == 7 { "\"1,125\"".into() } else { time.to_string() };
        let composition = if row == 5 { ",,".into() } else { format!("{si},{mg},{:.1}", 100.0 - si - mg) };
        text += &format!("{composition},{time},{quench},k{},{hardness:.1}±{error:.1},{strength:.3}\n", row / 4);
    }
    text
}

fn usual(command: &str) -> Option<String> {
    let learning = "t.csv --maximize 硬度 --model ridge";
    let rest = match command {
        "inspect" => "t.csv".into(),
        "descriptors" => "t.csv -o out.csv".into(),
        "init" | "design" | "analyze" => "t.csv --maximize 硬度".into(),
        "fit" => format!("{learning} -o out.jominy"),
        "compare" | "tune" => learning.into(),
        "status" => "s.toml --model ridge".into(),
        "select" => format!("{learning} --steps forward --no-descriptors"),
        "run" | "suggest" | "optimize" => format!("{learning} -n 2"),
        "window" => format!("{learning} --require 硬度>=75"),
        "backtest" => format!("{learning} --strategy ei --repeats 4 --rounds 2 -n 2"),
        "predict" => "m.jominy t.csv".into(),
        "explain" => "m.jominy --report out.html".into(),
        "export" => "m.jominy".into(),
        "record" => "s.toml filled.csv".into(),
        // It runs until it is stopped; the web app's own tests cover its flags.
        "serve" => return None,
        _ => panic!("give `{command}` a usual line"),
    };
    Some(format!("{command} {rest} --json"))
}

/// What to type after the flag. None for those that only allow something, or state what holds anyway.
fn value(flag: &str) -> Option<&'static str> {
    Some(match flag {
        "threads" | "effort" | "force" | "yes" | "json" | "lang" | "to" | "terms" | "no-descriptors" => return None,
        "stack-sheets" => "",
        "fill-down" | "keep-composition" | "descriptors" | "error-input" | "nested" | "diagnostics" | "compact"
        | "by-descriptor" | "undo" | "redo" | "relabel" => "",
        "target" | "maximize" | "minimize" => "strength",
        "input" => "strength",
        "aim" => "strength=260",
        "require" => "strength>=255",
        "ignore" => "Mg",
        "result" | "condition" => "quench",
        "only-input" => "Si",
        "map" | "along" => "time",
        "group" => "oven",
        "derive" => "Mg=2*Si",
        "scale" => "time=log",
        "balance" => "Mg",
        "unit" => "at%",
        "where" | "constraint" => "Si<6",
        "exclude" => "3,4,5,6,7,8,9",
        "at" => "quench=water",
        "range" => "Si=2..6",
        "tolerance" => "Si=0.1",
        "sheet" | "seed" | "header-rows" | "levels" | "replicates" | "learning-curves" => "2",
        "count" | "rounds" | "repeats" | "population" | "iterations" | "cv" | "inner-cv" | "outer-cv" => "3",
        "row" | "bootstrap" | "bootstrap-error" | "start" => "9",
        "encoding" => "utf-16le",
        "decimal" => "comma",
        "model" => "pls",
        "set" => "alpha=30",
        "scaling" => "min-max",
        "optimizer" => "random",
        "steps" => "importance",
        "strategy" => "explore",
        "method" => "sobol",
        "chance" => "0.6",
        "pool" => "time",
        "only" => "shap",
        "precision" => "float",
        "candidates" => "pool.csv",
        "also" => "t.csv",
        "also-sheet" => "2",
        "also-column" => "time=",
        "using" => "strength",
        "output" | "dictionary" => "other.csv",
        "variant" => "stiff=pls",
        "test" => "3,4,5",
        "beside" => "s.toml",
        "intervals" => "",
        "tables" => "tables.xlsx",
        "column" => "time=strength",
        "unknown" => "time",
        "report" => "page.html",
        "figures" => "drawn",
        _ => panic!("give `--{flag}` a value to try"),
    })
}

#[test]
fn every_flag_of_every_command_acts_or_is_refused() {
    let source = Bench::new();
    source.write("t.csv", alloys()).write("pool.csv", "Si,Mg,time,quench\n1,2,3,air\n4,5,6,water\n7,8,2,air");
    source.run("fit t.csv --maximize 硬度 --model gp -o m.jominy");
    source.run("init t.csv --maximize 硬度 -o s.toml");
    source.run("design s.toml -n 2 -o round.csv");
    source.write("filled.csv", "id,硬度\nR1-02,70\n").run("record s.toml filled.csv");
    source.write("filled.csv", "id,硬度\nR1-01,\"88,125\"\n");
    let result = |line: &str| {
        let bench = Bench::new();
        source.files().iter().for_each(|name| _ = std::fs::copy(source.path(name), bench.path(name)));
        let output = bench.command(line).output().unwrap();
        let written =
            ["out.jominy", "out.csv", "out.html", "study.toml"].map(|name| std::fs::read(bench.path(name)).ok());
        (output.status.code(), output.stdout, bench.files(), written)
    };
    // These bear on how a composition is read, which this table leaves in no doubt.
    let is_settled = |command: &str, flag: &str| {
        flag == "scale" && ["design", "status", "backtest"].contains(&command)
            || flag == "balance"
                && ["compare", "tune", "select", "descriptors", "status", "backtest"].contains(&command)
            || command == "descriptors" && ["input", "result"].contains(&flag)
    };
    let mut ignored = Vec::new();
    for (command, flags) in jominy::flags() {
        let Some(line) = usual(&command) else { continue };
        let before = result(&line);
        assert_eq!(before.0, Some(0), "{line}");
        // `run` shares its other flags, and the code that takes them, with `suggest`, which is much quicker.
        let is_tried =
            |flag: &&String| command != "run" || ["count", "strategy", "output", "optimizer"].contains(&flag.as_str());
        let lines = flags
            .par_iter()
            .filter(is_tried)
            .filter(|flag| !is_settled(&command, flag))
            .filter_map(|flag| Some(format!("{line} --{flag} {}", value(flag)?)));
        ignored.par_extend(lines.filter(|line| result(line) == before));
    }
    assert!(ignored.is_empty(), "{ignored:#?}");
}

#[test]
fn a_flag_with_nothing_to_act_on_is_refused_with_what_it_needs() {
    let bench = Bench::new();
    bench.write("t.csv", alloys());
    bench.run("descriptors t.csv --compact -o book.xlsx");
    for (line, hint) in [
        ("fit t.csv --target 硬度 --constraint Si<1", "no use for it"),
        ("inspect t.csv --figures drawn", "no use for it"),
        ("serve --seed 1", "no use for it"),
        ("suggest t.csv --maximize 硬度 --optimizer pso", "no setting to search"),
        ("backtest t.csv --maximize 硬度 --population 9", "no setting to search"),
        ("fit t.csv --target 硬度 --inner-cv 3", "no setting to search"),
        ("fit t.csv --target 硬度 --keep-composition", "add --steps"),
        ("design t.csv --levels 3", "--method orthogonal"),
        ("optimize t.csv --maximize 硬度 --chance 0.8", "--require"),
        ("window t.csv --require 硬度>=75 --tolerance quench=1", "not for a category"),
        ("inspect t.csv --sheet 2", "only a workbook"),
        ("inspect book.xlsx --encoding gbk", "only a text file"),
        ("init --ignore notes", "name a table"),
    ] {
        let message = bench.refusal(line);
        assert!(message.contains("would change nothing") && message.contains(hint), "{line}\n{message}");
    }
}

#[test]
fn a_pool_is_read_with_the_decimal_mark_that_was_given() {
    let bench = Bench::new();
    let rows: String = (1..12).map(|at| format!("{at};{}\n", 3 * at + at % 2)).collect();
    bench.write("t.csv", format!("feed;hardness\n{rows}")).write("pool.csv", "feed;note\n1,125;a\n");
    let feed = |mark: &str| {
        let batch = bench.json(&format!(
            "suggest t.csv --maximize hardness --model ridge --candidates pool.csv -n 1 --decimal {mark}"
        ));
        batch["experiments"][0]["inputs"]["feed"].as_f64()
    };
    assert_eq!([feed("comma"), feed("point")], [Some(1.125), Some(1125.0)]);
}
