//! A doubt about a column's role is a question, and with nobody to answer it, a refusal.

use std::process::Command;

use crate::bench::{Bench, uniform};

/// Simulated. Nothing tells whether `sag` was set, or whether the temperature is that of the test.
fn alloys() -> String {
    let row = |row: usize| {
        let [si, mg, sag, noise] = [0, 1, 2, 3].map(|stream| (10.0 + 80.0 * uniform(stream, row)).round() / 10.0);
        format!("{si},{mg},{},{sag},{:.1}\n", [150, 200, 250][row % 3], 200.0 + 9.0 * si + 5.0 * sag + noise)
    };
    format!("Si,Mg,temperature,sag,UTS\n{}", (0..24).map(row).collect::<String>())
}

fn asking(bench: &Bench, line: &str) -> Command {
    let mut command = bench.command(line);
    command.env_remove("JOMINY_YES");
    command
}

fn run(bench: &Bench, line: &str) -> serde_json::Value {
    let output = asking(bench, &format!("{line} --json")).output().unwrap();
    assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

fn refusal(bench: &Bench, line: &str) -> String {
    let files = bench.files();
    let output = asking(bench, line).output().unwrap();
    assert!(output.status.code() == Some(1) && bench.files() == files, "{line}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn the_flags_in_a_refusal_can_be_pasted() {
    let bench = Bench::new();
    bench.write("t.csv", alloys());
    let line = "suggest t.csv --maximize UTS --model ridge -o next.csv";
    let flags = r#"--input "temperature" --input "sag""#;
    assert!(refusal(&bench, line).contains(flags));
    run(&bench, &format!("{line} {flags}"));
    // An error is the same whether the temperature is chosen or held.
    assert!(!refusal(&bench, "fit t.csv --target UTS").contains("temperature"));
    run(&bench, "fit t.csv --target UTS --model ridge --result sag");
    run(&bench, "suggest t.csv --maximize UTS --model ridge --only-input Si --only-input Mg");
}

#[test]
fn yes_takes_the_guesses_and_says_which() {
    let bench = Bench::new();
    bench.write("t.csv", alloys());
    let line = "fit t.csv --target UTS --model ridge";
    let by_flag = asking(&bench, &format!("{line} --yes")).output().unwrap();
    assert!(by_flag.status.success() && String::from_utf8_lossy(&by_flag.stderr).contains("are guesses"));
    assert_eq!(bench.command(line).env("JOMINY_YES", "1").output().unwrap(), by_flag);
    assert!(!bench.command(line).env("JOMINY_YES", "0").output().unwrap().status.success());
    for flag in ["", "--yes"] {
        let found = run(&bench, &format!("inspect t.csv --target UTS {flag}"));
        let doubtful: Vec<_> = found["columns"].as_array().unwrap().iter().map(|column| &column["doubtful"]).collect();
        assert_eq!(doubtful, [false, false, true, true, false]);
    }
}

#[test]
fn answers_go_into_the_study_file_and_are_not_asked_again() {
    use jominy_data::dataset::Use;

    let bench = Bench::new();
    bench.write("t.csv", alloys());
    assert!(refusal(&bench, "init t.csv --maximize UTS").contains("in doubt"));
    run(&bench, "init t.csv --maximize UTS --result sag --condition C -o told.toml");
    run(&bench, "suggest told.toml --model ridge");

    let mine =
        "# my notes\ndata = 't.csv'\ntable = { ignore = [] }\n\n[targets]\nUTS = { goal = 'maximize' } # the aim\n";
    bench.write("s.toml", mine);
    let study = jominy_study::Study::open(&bench.path("s.toml")).unwrap();
    let mut answers =
        jominy_data::question::doubts(&study.dataset().unwrap().columns, jominy_data::question::Stakes::Proposals);
    answers[1].role = Use::Property;
    study.answered(&answers).unwrap();
    assert!(bench.read("s.toml").contains("# my notes") && bench.read("s.toml").contains("# the aim"));
    let inputs = &run(&bench, "suggest s.toml --model ridge")["experiments"][0]["inputs"];
    assert!(inputs["temperature"].is_number() && inputs["sag"].is_null());
}

#[test]
fn a_table_of_conditions_alone_is_modelled_and_offers_nothing_to_choose() {
    let bench = Bench::new();
    let row = |row: usize| format!("{},{},{:.2}\n", 4 + row % 5, 20 + row * row % 7 * 10, 1.0 + uniform(0, row));
    bench.write("t.csv", format!("pH,temperature,corrosion rate\n{}", (0..24).map(row).collect::<String>()));
    for command in ["suggest", "optimize", "window --require C<1.5"] {
        let message = refusal(&bench, &format!("{command} t.csv --minimize C --model ridge"));
        assert!(message.contains("nothing to choose") && message.contains("--input"), "{message}");
    }
    assert_eq!(run(&bench, "run t.csv --minimize C --require C<1.5 --model ridge")["next"], "no_choice");
    run(&bench, "suggest t.csv --minimize C --model ridge --input pH -n 1");
}

#[test]
fn a_state_that_was_tried_both_ways_is_an_input_though_its_name_is_a_results_and_runs_are_missing() {
    let bench = Bench::new();
    let mut table = "Vc (m/min),f (mm/rev),diameter,tool wear,position,Ra\n".to_owned();
    for run in (0..108).filter(|&run| crate::bench::uniform(0, run) < 0.8) {
        let [speed, feed] = [220 + 60 * (run % 3), 8 + 2 * (run / 3 % 3)];
        let [diameter, wear] = [["D30", "D50"][run / 9 % 2], ["New", "Worn"][run / 18 % 2]];
        let position = ["Chuck", "Middle", "Live centre"][run / 36];
        table +=
            &format!("{speed},0.{feed:02},{diameter},{wear},{position},{:.4}\n", 1.0 + crate::bench::uniform(1, run));
    }
    assert_eq!(bench.write("t.csv", table).json("inspect t.csv --target Ra")["columns"][3]["role"], "input");
}
