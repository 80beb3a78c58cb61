//! `--also`, other properties and `predict --using`, on simulated Al-Mg-Zn alloys and with the default model.

use std::ops::Range;

use serde_json::Value;

use crate::bench::{Bench, uniform};

struct Alloy {
    mg: f64,
    zn: f64,
    ageing: f64,
    strength: f64,
}

/// Ageing peaks at 150 °C. `luck` is what the inputs do not tell of a specimen.
fn alloy(row: usize, luck: f64) -> Alloy {
    let [mg, zn] = [0, 1].map(|stream| (5.0 + 55.0 * uniform(stream, row)).round() / 10.0);
    let ageing = (110.0 + 80.0 * uniform(2, row)).round();
    let strength =
        250.0 + 60.0 * (1.5 * mg).sin() + 25.0 * zn - ((ageing - 150.0) / 4.0).powi(2) + luck * uniform(3, row);
    Alloy { mg, zn, ageing, strength: strength.round() }
}

fn sheet(header: &str, rows: Range<usize>, line: impl Fn(usize) -> String) -> String {
    rows.fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}

pub fn ours(rows: Range<usize>) -> String {
    sheet("Mg (wt%),Zn (wt%),Al (wt%),ageing temperature (°C),yield strength (MPa)", rows, |row| {
        let Alloy { mg, zn, ageing, strength } = alloy(row, 8.0);
        format!("{mg},{zn},{:.1},{ageing},{strength}", 100.0 - mg - zn)
    })
}

/// In Chinese, as formulas in at%, in K and GPa, with an input that we lack, and 40 MPa stronger from row 100 on.
pub fn theirs(rows: Range<usize>, shuffle: usize) -> String {
    sheet("成分,时效温度 (K),时效时间 (h),屈服强度 (GPa)", rows, |row| {
        let Alloy { mg, zn, ageing, .. } = alloy(row, 8.0);
        let moles = [(100.0 - mg - zn) / 26.9815, mg / 24.305, zn / 65.38];
        let [al, mg, zn] = moles.map(|part| 100.0 * part / moles.iter().sum::<f64>());
        let hours = 4 + row % 3;
        let strength = alloy(row + shuffle, 8.0).strength + if row < 100 { 0.0 } else { 35.0 + hours as f64 };
        format!("Al{al:.4}Mg{mg:.4}Zn{zn:.4},{},{hours},{}", ageing + 273.15, strength / 1000.0)
    })
}

fn notice<'a>(outcome: &'a Value, code: &str) -> &'a Value {
    let mut notices = outcome["notices"].as_array().unwrap().iter();
    notices.find(|notice| notice["code"] == code).unwrap_or_else(|| panic!("no {code} in {}", outcome["notices"]))
}

fn score(bench: &Bench, flags: &str) -> f64 {
    bench.json(&format!("predict m.jominy new.csv {flags}"))["targets"][0]["score"]["rmse"].as_f64().unwrap()
}

#[test]
fn a_table_in_other_words_and_units_halves_the_error_which_is_still_that_of_our_rows() {
    let bench = Bench::new();
    let copies = theirs(0..3, 0).split_once('\n').unwrap().1.to_owned();
    bench.write("ours.csv", ours(0..12)).write("lit.csv", theirs(100..190, 0) + &copies).write("new.csv", ours(20..80));
    let alone = bench.json("fit ours.csv --target \"yield strength\" -o m.jominy");
    let missed_alone = score(&bench, "");
    let fit = bench.json("fit ours.csv --target \"yield strength\" --also lit.csv -o m.jominy --force");
    assert!(score(&bench, "") < 0.5 * missed_alone);

    let target = &fit["targets"][0];
    assert_eq!(target["rows"], 12);
    assert_eq!(target["lessons"][0]["rmse_without"], alone["targets"][0]["rmse"]);
    let matching = notice(&fit, "other_table");
    assert_eq!([&matching["rows"], &matching["copies"], &matching["inputs"]], [90, 3, 4]);
    assert_eq!(matching["composition"], "at% → wt%");
    assert_eq!(matching["only_theirs"][0], "时效时间 (h)");

    let batch = bench.json("suggest ours.csv --maximize \"yield strength\" --also lit.csv -n 2");
    let best = (0..12).map(|row| alloy(row, 8.0).strength).fold(0.0, f64::max);
    assert_eq!(batch["targets"][0]["best_measured"], best);
}

#[test]
fn an_unrelated_table_changes_nothing_and_is_said_not_to_have_helped() {
    let bench = Bench::new();
    bench.write("ours.csv", ours(0..12)).write("lit.csv", theirs(100..190, 500));
    let said = bench.run("fit ours.csv --target \"yield strength\" --also lit.csv");
    assert!(prose(&said).contains("lit.csv did not help."), "{said}");
}

#[test]
fn a_match_can_be_corrected_and_a_study_file_keeps_it() {
    let bench = Bench::new();
    bench.write("ours.csv", ours(0..12)).write("lit.csv", theirs(100..130, 0).replace("屈服强度", "结果"));
    let asked = "ours.csv --target \"yield strength\" --also lit.csv";
    assert!(bench.refusal(&format!("fit {asked}")).contains("lit.csv has no column for `yield strength (MPa)`"));
    std::fs::create_dir(bench.path("deep")).unwrap();
    let corrections = "--also-column \"yield strength=结果\" --also-column \"ageing temperature=\"";
    bench.run(&format!("init {asked} {corrections} -o deep/s.toml"));
    let inspection = bench.json("inspect deep/s.toml");
    assert_eq!(notice(&inspection, "other_table")["only_ours"][0], "ageing temperature (°C)");
    assert!(bench.refusal("fit deep/s.toml --model ridge --tables lit.csv --force").contains("lit.csv"));
    assert!(bench.refusal("fit deep/s.toml --model equation").contains("own rows alone"));
}

#[test]
fn a_setting_that_we_never_varied_is_told_to_the_other_tables_model() {
    let bench = Bench::new();
    // Which of two inputs matters depends on the rig, and we use only the rarer one.
    let line = |row: usize, is_ours: bool| {
        let [a, b] = [0, 1].map(|stream| (100.0 * uniform(stream, row)).round());
        format!(
            "{a},{b},{},{:.0}",
            if is_ours { "north" } else { "south" },
            300.0 + 50.0 * (if is_ours { a } else { b } / 9.0).sin()
        )
    };
    let header = "power (W),speed (mm/s),rig,strength (MPa)";
    bench.write("ours.csv", sheet(header, 0..10, |row| line(row, true)));
    bench.write("new.csv", sheet(header, 20..60, |row| line(row, true)));
    bench.write("lit.csv", sheet(header, 100..220, |row| line(row, row % 3 == 0)));
    bench.run("fit ours.csv --target strength --also lit.csv -o m.jominy");
    assert!(score(&bench, "") < 16.0);
}

#[test]
fn a_campaign_starts_with_no_rows_of_its_own_and_says_whose_error_it_quotes() {
    let bench = Bench::new();
    let study = r#"
        format = 1
        also = [{ data = "lit.csv" }]
        composition = { unit = "wt%", balance = "Al" }
        targets = { "yield strength (MPa)" = { goal = "maximize" } }
        inputs = { Mg = { range = [0.5, 3] }, Zn = { range = [1, 4] }, "ageing temperature (°C)" = { range = [110, 190] } }
    "#;
    bench.write("s.toml", study).write("lit.csv", theirs(100..160, 0));
    let batch = bench.json("suggest s.toml -n 3 -o round.csv");
    assert_eq!(notice(&batch, "few_own_rows")["found"], 0);
    assert!(batch["targets"][0]["best_measured"].is_null());
    let first = &batch["experiments"][0]["inputs"];
    let [mg, zn, ageing] = ["Mg", "Zn", "ageing temperature (°C)"].map(|input| first[input].as_f64().unwrap());
    assert!((0.5..1.7).contains(&mg) && (3.0..=4.0).contains(&zn) && (135.0..165.0).contains(&ageing), "{first}");

    // Our lab turns out far weaker than theirs, and the next predictions follow it.
    bench
        .write("filled.csv", "id,yield strength (MPa)\nR1-01,205\nR1-02,190\nR1-03,200\n")
        .run("record s.toml filled.csv");
    let run = bench.json("run s.toml -n 2");
    let next = &run["next"]["suggested"];
    assert_eq!(next["targets"][0]["best_measured"], 205.0);
    assert!(next["experiments"][0]["predictions"]["yield strength (MPa)"]["mean"].as_f64().unwrap() < 300.0, "{next}");
}

#[test]
fn hardness_on_every_specimen_helps_strength_on_a_few_and_a_new_reading_helps_more() {
    let bench = Bench::new();
    let line = |row: usize, has_strength: bool| {
        let Alloy { mg, zn, ageing, strength } = alloy(row, 60.0);
        let hardness = strength / 3.0 + uniform(4, row);
        format!("{mg},{zn},{ageing},{hardness:.1},{}", if has_strength { strength.to_string() } else { String::new() })
    };
    let header = "Mg (wt%),Zn (wt%),ageing temperature (°C),hardness (HV),yield strength (MPa)";
    bench.write("t.csv", sheet(header, 0..100, |row| line(row, row < 12)));
    bench.write("new.csv", sheet(header, 200..260, |row| line(row, true)));
    bench.run("fit t.csv --target \"yield strength\" --ignore hardness -o m.jominy");
    let missed_alone = score(&bench, "");
    let fit = bench.json("fit t.csv --target \"yield strength\" -o m.jominy --force");
    assert_eq!(fit["targets"][0]["lessons"][0]["name"], "hardness (HV)");
    let missed = score(&bench, "");
    assert!(missed < 0.7 * missed_alone && missed > 12.0, "{missed} after {missed_alone}");

    let told = &bench.json("predict m.jominy new.csv --using hardness")["targets"][0];
    assert!(told["score"]["rmse"].as_f64().unwrap() < 4.0 && told["using"]["rmse"].as_f64().unwrap() < 4.0, "{told}");
    assert!(told["score"]["coverage"].as_f64().unwrap() > 0.7);
    bench.run("fit new.csv --target \"yield strength\" --model ridge -o whole.jominy");
    assert!(bench.refusal("predict whole.jominy new.csv --using hardness").contains("--result"));
    bench.write("bare.csv", "Mg,Zn,ageing temperature\n1,2,150\n").run("predict m.jominy bare.csv");
    assert!(bench.refusal("predict m.jominy bare.csv --using hardness").contains("hardness (HV)"));
}

#[test]
fn a_batch_goes_for_a_peak_that_only_the_other_table_has_seen() {
    let bench = Bench::new();
    // All our rows lie on the side of the lower peak in Mg, where more Mg looks better.
    let rows = ours(0..60);
    let is_rich = |line: &&str| line.split(',').next().unwrap().parse::<f64>().map_or(true, |mg| mg > 3.0);
    bench.write("ours.csv", rows.lines().filter(is_rich).take(11).collect::<Vec<_>>().join("\n"));
    bench.write("lit.csv", theirs(100..220, 0));
    bench.write("pool.csv", "Mg,Zn,ageing temperature\n1,5,150\n2.2,5,150\n3,5,150\n6,5,150\n");
    let batch = bench.json("suggest ours.csv --maximize \"yield strength\" --also lit.csv --candidates pool.csv -n 1");
    assert_eq!(batch["experiments"][0]["inputs"]["Mg"], 1.0);
}

#[test]
fn our_rows_count_once_though_the_other_table_prints_them_with_fewer_digits() {
    let bench = Bench::new();
    let header = "Mg (at%),Zn (at%),Al (at%),ageing temperature (K),yield strength (GPa)";
    let reprinted = sheet(header, 0..60, |row| {
        let Alloy { mg, zn, ageing, strength } = alloy(row, 8.0);
        let moles = [mg / 24.305, zn / 65.38, (100.0 - mg - zn) / 26.9815];
        let [mg, zn, al] = moles.map(|part| 100.0 * part / moles.iter().sum::<f64>());
        format!("{mg:.1},{zn:.1},{al:.1},{},{:.2}", ageing + 273.0, strength / 1000.0)
    });
    bench.write("ours.csv", ours(0..12)).write("lit.csv", reprinted);
    let inspection = bench.json("inspect ours.csv --target \"yield strength\" --also lit.csv");
    // A near twin may go with them.
    assert!(matches!(notice(&inspection, "other_table")["copies"].as_u64(), Some(12 | 13)));
}

#[test]
fn a_few_rows_are_never_overruled_by_a_table_on_another_scale() {
    let bench = Bench::new();
    bench.write("ours.csv", ours(0..3)).write("lit.csv", theirs(100..140, 0).replace(" (GPa)", ""));
    assert!(bench.refusal("fit ours.csv --target \"yield strength\" --also lit.csv").contains("another scale"));
}

#[test]
fn recipes_with_no_result_yet_get_a_batch() {
    let bench = Bench::new();
    let steels = String::from_utf8(crate::bench::example("steels.csv")).unwrap();
    let lines: Vec<&str> = steels.lines().collect();
    let planned = lines[1..13].iter().map(|line| format!("{},\n", line.rsplit_once(',').unwrap().0));
    bench.write("ours.csv", format!("{}\n{}", lines[0], planned.collect::<String>()));
    bench.write("lit.csv", [&lines[..1], &lines[20..60]].concat().join("\n"));
    let batch = bench.json("suggest ours.csv --maximize \"yield strength\" --also lit.csv -n 2");
    assert_eq!(batch["experiments"].as_array().unwrap().len(), 2);
}

/// With a hardness on the first `hard` rows.
fn with_hardness(rows: Range<usize>, hard: usize) -> String {
    let first = rows.start;
    sheet("Mg (wt%),Zn (wt%),ageing temperature (°C),yield strength (MPa),hardness (HV)", rows, |row| {
        let Alloy { mg, zn, ageing, strength } = alloy(row, 8.0);
        let hardness = if row < first + hard { format!("{:.0}", strength / 3.0) } else { String::new() };
        format!("{mg},{zn},{ageing},{strength},{hardness}")
    })
}

fn prose(said: &str) -> String {
    said.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_scarce_target_rests_on_the_other_table_and_leaves_the_rest_to_our_rows() {
    let bench = Bench::new();
    bench.write("ours.csv", with_hardness(0..12, 3)).write("lit.csv", with_hardness(100..140, 40));
    let asked = "fit ours.csv --also lit.csv --model gp --target \"yield strength\"";
    let alone = bench.json(&format!("{asked} --ignore hardness"));
    let both = bench.json(&format!("{asked} --target hardness"));
    assert_eq!(both["targets"][0], alone["targets"][0]);
    assert_eq!([&both["targets"][1]["rows"], &both["targets"][1]["stand_in_rows"]], [3, 40]);
    assert_eq!(notice(&both, "few_own_rows")["targets"], serde_json::json!(["hardness (HV)"]));
}

#[test]
fn rows_that_stand_in_are_never_taken_for_ours() {
    let bench = Bench::new();
    bench.write("ours.csv", with_hardness(0..3, 0)).write("lit.csv", with_hardness(100..140, 0));
    let asked = "ours.csv --also lit.csv --target \"yield strength\" --ignore hardness";
    let said = prose(&bench.run(&format!("fit {asked} --model gp -o m.jominy")));
    assert!(said.contains("From 40 rows of other tables and 3 of your own"), "{said}");
    let outside = |file: &str| {
        let flags = bench.json(&format!("predict m.jominy {file}"))["outside"].clone();
        flags.as_array().unwrap().iter().filter(|&flag| flag == true).count()
    };
    assert!(outside("ours.csv") == 0 && outside("lit.csv") > 20);
    bench.run("explain m.jominy --report e.html");
    assert!((2..5).any(|row| bench.read("e.html").contains(&format!("The prediction for row {row},"))));
    assert!(bench.json(&format!("compare {asked} --model ridge -o c.csv"))["targets"][0]["group"].is_null());
    assert!(!bench.read("c.csv").contains("\n0,"));
}

#[test]
fn one_recipe_of_our_own_needs_ranges() {
    let bench = Bench::new();
    bench.write("ours.csv", ours(0..1)).write("lit.csv", ours(100..130));
    let asked = "suggest ours.csv --also lit.csv --maximize \"yield strength\" --model gp -n 2";
    assert!(bench.refusal(asked).contains("--range"));
    let batch = bench.json(&format!("{asked} --range \"ageing temperature=120..180\""));
    assert_eq!(batch["experiments"].as_array().unwrap().len(), 2);
    bench.write("ours.csv", ours(0..0));
    assert!(bench.refusal(asked).contains("study file"));
}

#[test]
fn two_tables_that_teach_the_same_are_each_said_to_help() {
    let bench = Bench::new();
    bench.write("ours.csv", ours(0..10)).write("a.csv", ours(100..160)).write("b.csv", ours(110..170));
    let asked = "fit ours.csv --target \"yield strength\" --model gp";
    let said = prose(&bench.run(&format!("{asked} --also a.csv --also b.csv")));
    assert!(["a.csv", "b.csv", "together"].iter().all(|name| said.contains(&format!("{name} helped"))), "{said}");
    let both = bench.json(&format!("{asked} --also a.csv --also b.csv"));
    assert_eq!(both["targets"][0]["lessons"][1]["rmse_without"], bench.json(asked)["targets"][0]["rmse"]);
}

#[test]
fn a_replay_with_another_table_can_start_from_no_rows() {
    let bench = Bench::new();
    bench.write("ours.csv", ours(0..40)).write("lit.csv", ours(100..160));
    let asked = "backtest ours.csv --maximize \"yield strength\" --strategy auto --start 0 -n 4 --rounds 3 --repeats 1";
    assert!(bench.refusal(asked).contains("8 or more"));
    let rounds = &bench.json(&format!("{asked} --also lit.csv"))["results"][0]["rounds"];
    assert!(rounds[0]["found"]["mean"].as_f64().unwrap() >= 0.5, "{rounds}");
}

#[test]
fn a_reading_that_is_blank_or_tells_nothing_leaves_the_usual_predictions() {
    let bench = Bench::new();
    let header = "Mg (wt%),Zn (wt%),hardness (HV),density (g/cm3),yield strength (MPa)";
    let line = |row: usize| {
        let Alloy { mg, zn, .. } = alloy(row, 0.0);
        let strength = 200.0 + 30.0 * mg + 20.0 * zn + 30.0 * uniform(3, row);
        format!("{mg},{zn},{:.1},{:.3},{strength:.0}", strength / 3.0, 2.7 + 0.1 * uniform(5, row))
    };
    bench.write("t.csv", sheet(header, 0..14, line));
    bench.write("new.csv", "Mg,Zn,hardness (HV),density (g/cm3)\n2,3,,2.79\n");
    bench.run("fit t.csv --target \"yield strength\" --result hardness --result density --model gp -o m.jominy");
    let predicted =
        |flags: &str| bench.json(&format!("predict m.jominy new.csv {flags}"))["targets"][0]["predictions"].clone();
    assert_eq!(predicted("--using density"), predicted(""));
    assert!(prose(&bench.run("predict m.jominy new.csv --using density")).contains("does not sharpen"));
    assert!(prose(&bench.run("predict m.jominy new.csv --using hardness")).contains("No row has a measured"));
}

#[test]
fn one_own_row_gets_a_report_and_is_counted_as_one() {
    let bench = Bench::new();
    bench.write("ours.csv", ours(0..1)).write("theirs.csv", ours(1..40));
    let asked = "ours.csv --maximize E --also theirs.csv --model gp";
    assert_eq!(bench.json(&format!("run {asked} --require E>=300"))["next"], "no_ranges");
    let compared = &bench.json("compare ours.csv --target E --also theirs.csv --model ridge")["targets"][0];
    assert_eq!((&compared["rows"], &compared["stand_in_rows"]), (&1.into(), &39.into()));
}
