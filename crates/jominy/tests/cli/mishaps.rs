//! Outputs aimed at the wrong place, a closed pipe, a full disk and Ctrl-C: nothing is lost, and nothing half written.

use std::process::Stdio;

use crate::bench::{Bench, treatments};

const FIT: &str = "fit t.csv --target hardness --model ridge";

fn bench() -> Bench {
    let bench = Bench::new();
    bench.write("t.csv", treatments(20));
    bench
}

#[test]
fn not_even_force_writes_over_what_a_command_reads() {
    let bench = bench();
    bench.write("pool.csv", treatments(30)).run("init t.csv --maximize hardness");
    bench.run(&format!("{FIT} -o m.csv"));
    let contents = || bench.files().iter().map(|name| std::fs::read(bench.path(name)).unwrap()).collect::<Vec<_>>();
    let before = contents();
    for line in [
        &format!("{FIT} -o ./t.csv"),
        "inspect t.csv --report t.csv",
        "suggest study.toml -o t.csv",
        "suggest study.toml --candidates pool.csv -o pool.csv",
        "fit study.toml -o study.toml",
        "fit study.toml -o study.ledger",
        "predict m.csv t.csv -o t.csv",
        "predict m.csv t.csv -o m.csv",
    ] {
        assert!(bench.refusal(&format!("{line} --force")).contains("never written over"), "{line}");
    }
    assert_eq!(contents(), before);
}

#[test]
fn an_output_with_no_room_is_refused_before_anything_is_written() {
    let bench = bench();
    std::fs::create_dir(bench.path("folder")).unwrap();
    for (line, cause) in [
        (format!("{FIT} -o same --report same --force"), "two different outputs"),
        (format!("{FIT} -o folder"), "is a folder"),
        (format!("{FIT} -o m --figures t.csv"), "is a file"),
        ("run t.csv --maximize hardness -o t.csv".into(), "is a file"),
    ] {
        assert!(bench.refusal(&line).contains(cause), "{line}");
    }
}

#[test]
fn a_reader_that_leaves_early_is_no_failure() {
    let (bench, (reader, writer)) = (bench(), std::io::pipe().unwrap());
    drop(reader);
    let mut command = bench.command(&format!("{FIT} -o m"));
    assert!(command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap().success());
    assert!(bench.path("m").exists());
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_standard_output_is_an_error_with_a_hint() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = bench().command("inspect t.csv").stdout(full).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && message.contains("hint: ") && message.contains("disk"), "{message}");
}

#[test]
#[cfg(unix)]
fn ctrl_c_stops_long_work_and_leaves_no_file() {
    let bench = bench();
    let run = |program: &str, arguments: &[&str]| {
        assert!(std::process::Command::new(program).args(arguments).status().unwrap().success());
    };
    // The study file is a named pipe. Writing to it waits until the program reads it, by when it listens for Ctrl-C.
    run("mkfifo", &[bench.path("study.toml").to_str().unwrap()]);
    let mut command = bench.command("fit study.toml --target hardness --cv 10x10000 -o m");
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    bench.write("study.toml", "data = \"t.csv\"\n");
    run("sh", &["-c", &format!("kill -INT {}", child.id())]);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(output.stdout.is_empty());
    assert_eq!(bench.files(), ["study.toml", "t.csv"]);
}
