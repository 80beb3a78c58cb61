//! The web app, as a dropped file starts it. Only on Unix does `HOME` say where Documents is.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::bench::{Bench, treatments};

/// What follows the token in the address that it prints.
fn page_opened(bench: &Bench, line: &str) -> String {
    let mut server =
        bench.command(line).env("HOME", bench.path("")).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let address = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    server.kill().and_then(|()| server.wait()).unwrap();
    address.split_once('#').map_or("", |(_, page)| page).to_owned()
}

#[test]
fn a_spreadsheet_opens_as_one_study_under_documents_until_it_changes() {
    let bench = Bench::new();
    let open = || page_opened(&bench, "serve 炉.csv --no-open");
    bench.write("炉.csv", treatments(12));
    assert_eq!([open(), open()], ["%E7%82%89"; 2]);
    assert_eq!(bench.read("Documents/jominy/炉/炉.csv"), treatments(12));
    bench.write("炉.csv", treatments(13));
    assert_eq!(open(), "%E7%82%89%2D%32");
    assert_eq!(page_opened(&bench, "serve Documents/jominy/炉/study.toml --no-open"), "");
}

#[test]
fn a_file_in_place_of_a_command_is_opened_and_one_that_is_no_table_makes_no_study() {
    let bench = Bench::new();
    let refused = bench.write("empty.csv", "").command("empty.csv").env("HOME", bench.path("")).output().unwrap();
    assert!(String::from_utf8_lossy(&refused.stderr).contains("nothing to read"));
    assert!(!bench.path("Documents/jominy/empty").exists());
    assert!(bench.write("run", "").refusal("run").contains("DATA"));
}
