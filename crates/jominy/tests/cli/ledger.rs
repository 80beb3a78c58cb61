//! Whole rounds through the program, and what is left when it is killed or run twice at once.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::time::Instant;

use crate::bench::{Bench, treatments, uniform};

const BATCH: usize = 3;
const ROWS: usize = 16;

fn study() -> Bench {
    let bench = Bench::new();
    bench.write("heats.csv", treatments(ROWS)).run("init heats.csv --maximize hardness --ignore noise");
    bench.write("study.toml", bench.read("study.toml") + "\n[model]\nname = 'ridge'\n");
    bench
}

fn suggest(sheet: &str) -> String {
    format!("suggest study.toml -n {BATCH} -o {sheet}")
}

/// Measured since the table, and pending.
fn counts(bench: &Bench) -> [usize; 2] {
    let status = bench.json("status study.toml");
    [status["measured"].as_u64().unwrap() as usize - ROWS, status["pending"].as_u64().unwrap() as usize]
}

fn cells(bench: &Bench, sheet: &str, columns: std::ops::Range<usize>) -> Vec<String> {
    let cells = |line: &str| line.split(',').collect::<Vec<_>>()[columns.clone()].join(",");
    bench.read(sheet).lines().skip(1).map(cells).collect()
}

fn fill(bench: &Bench, sheet: &str) {
    let rows: String =
        cells(bench, sheet, 0..1).iter().zip(95..).map(|(id, value)| format!("{id},{value}\n")).collect();
    bench.write("filled.csv", format!("id,hardness\n{rows}"));
}

#[test]
fn a_round_is_suggested_recorded_scored_and_undone() {
    let bench = study();
    let table = bench.read("heats.csv");
    bench.run(&suggest("next.csv"));
    assert!(bench.run("record study.toml next.csv").contains("nothing new"));
    assert_eq!(counts(&bench), [0, BATCH]);
    fill(&bench, "next.csv");
    assert!(bench.run("record study.toml filled.csv").contains("3 experiments were updated"));
    assert!(bench.run("status study.toml --report status.html").contains("Best measured"));
    assert!(bench.read("status.html").contains("Error by round"));
    assert_eq!(bench.json("status study.toml")["targets"][0]["scores"][0]["count"], BATCH);
    bench.run("record study.toml --undo");
    assert_eq!((counts(&bench), bench.read("heats.csv")), ([0, BATCH], table));
    assert!(bench.refusal("record heats.csv filled.csv").contains("jominy init"));
}

#[test]
fn two_at_once_lose_and_double_nothing() {
    let bench = study();
    let together = |lines: [String; 2]| {
        let children =
            lines.map(|line| bench.command(&line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        children.into_iter().for_each(|mut child| assert!(child.wait().unwrap().success()));
    };
    together([suggest("a.csv"), suggest("b.csv")]);
    for columns in [0..1, 1..4] {
        let distinct =
            BTreeSet::from_iter(["a.csv", "b.csv"].map(|sheet| cells(&bench, sheet, columns.clone())).concat());
        assert_eq!(distinct.len(), 2 * BATCH, "{distinct:?}");
    }
    fill(&bench, "a.csv");
    together([(); 2].map(|()| "record study.toml filled.csv".into()));
    assert_eq!((counts(&bench), &bench.json("status study.toml")["revision"]), ([BATCH, BATCH], &3.into()));
}

/// Each round kills `suggest` and then `record` at a random moment of their usual running time, and runs them again.
fn survive_kills(rounds: usize) {
    let (bench, mut late) = (study(), [0, 0]);
    let timed = |line: &str| {
        let start = Instant::now();
        bench.run(line);
        start.elapsed()
    };
    let first = timed(&suggest("0.csv"));
    fill(&bench, "0.csv");
    let mut usual = [first, timed("record study.toml filled.csv")];
    for round in 1..=rounds {
        let kill = |line: &str, which: usize, usual: std::time::Duration| {
            let mut child = bench.command(line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
            // The writing comes last, so most kills are aimed there.
            std::thread::sleep(usual.mul_f64(1.15 * uniform(which, round).sqrt()));
            child.kill().and_then(|()| child.wait()).unwrap();
        };
        let (sheet, done) = (format!("{round}.csv"), round * BATCH);
        kill(&suggest(&sheet), 0, usual[0]);
        let arrived = bench.path(&sheet).exists();
        assert_eq!(counts(&bench), [done, if arrived { BATCH } else { 0 }], "round {round}");
        if !arrived {
            usual[0] = timed(&suggest(&sheet));
        }
        assert_eq!(cells(&bench, &sheet, 0..1)[0], format!("R{}-01", round + 1));
        fill(&bench, &sheet);
        kill("record study.toml filled.csv", 1, usual[1]);
        let after = counts(&bench);
        assert!(after == [done, BATCH] || after == [done + BATCH, 0], "round {round}: {after:?}");
        usual[1] = timed("record study.toml filled.csv");
        late = [late[0] + usize::from(arrived), late[1] + usize::from(after[1] == 0)];
    }
    assert_eq!(counts(&bench), [(rounds + 1) * BATCH, 0]);
    println!("of {rounds} kills each, {} of suggest and {} of record came after the write", late[0], late[1]);
}

#[test]
fn a_few_kills_lose_and_double_nothing() {
    survive_kills(5);
}

#[test]
#[ignore = "takes a minute or two"]
fn two_hundred_kills_lose_and_double_nothing() {
    survive_kills(100);
}

#[test]
fn status_keeps_to_a_constraint_on_a_computed_target() {
    let bench = Bench::new();
    let rows: String = (2..=13).map(|a| format!("{a},{},{}\n", a % 5, 10 * a)).collect();
    let study = "data = 't.csv'\nconstraints = ['cost <= 20']\nmodel.name = 'ridge'\nderived.cost = '2 * a'\n\
        inputs.a = {}\n\
        targets = { y = { goal = 'maximize' }, cost = { goal = 'minimize' } }";
    bench.write("t.csv", format!("a,b,y\n{rows}")).write("study.toml", study);
    assert_eq!(bench.json("status study.toml")["targets"][0]["best_measured"]["measured"], 100.0);
}

#[test]
fn a_correction_needs_a_yes_and_force_spares_an_unrecorded_sheet() {
    let bench = study();
    bench.run(&suggest("next.csv"));
    fill(&bench, "next.csv");
    for line in [suggest("filled.csv"), "status study.toml -o filled.csv".into()] {
        assert!(bench.refusal(&format!("{line} --force")).contains("have not been recorded"));
    }
    bench.run("record study.toml filled.csv");
    bench.write("filled.csv", "id,hardness\nR1-01,94\n");
    let said = |line: &str| bench.command(line).env_remove("JOMINY_YES").output().unwrap();
    assert!(String::from_utf8_lossy(&said("record study.toml filled.csv").stderr).contains("95 → 94"));
    assert!(String::from_utf8_lossy(&said("record study.toml filled.csv --yes").stdout).contains("95 → 94"));
    bench.run("record study.toml --undo");
    assert!(bench.run("record study.toml --redo").contains("counts again"));
}

#[test]
fn a_forced_run_spares_a_filled_sheet_that_was_never_recorded() {
    let bench = study();
    std::fs::create_dir(bench.path("out")).unwrap();
    let filled = jominy_table::Sheet::from_rows(
        vec!["id".into(), "hardness (HV)".into()],
        [vec!["R1-01".to_owned().into(), 95.5.into()]],
    );
    let bytes = filled.to_bytes(jominy_table::Format::Xlsx).unwrap();
    bench.write("out/next.xlsx", &bytes);
    assert!(
        bench.refusal("run heats.csv --maximize hardness --model ridge -o out --force").contains("not been recorded")
    );
    assert_eq!(std::fs::read(bench.path("out/next.xlsx")).unwrap(), bytes);
}

#[test]
fn a_changed_unit_is_named_the_right_way_round() {
    let bench = Bench::new();
    let study = "targets.HV = {}\ninputs.'T (°C)'.range = [100, 200]";
    bench.write("study.toml", study).run("design study.toml -n 3 -o first.csv");
    bench.write("filled.csv", "id,HV\nR1-01,70\n").run("record study.toml filled.csv");
    let message = bench.write("study.toml", study.replace("°C", "K")).refusal("status study.toml");
    assert!(message.contains("in °C, but the study now has it in K") && message.contains("back to °C"), "{message}");
}
