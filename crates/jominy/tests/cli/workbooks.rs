//! Workbooks and encodings, from the flag or the study file to the result.

use crate::bench::Bench;

const BATCHES: &[u8] = include_bytes!("../../../table/tests/fixtures/batches.xlsx");

#[test]
fn stacked_sheets_are_fitted_predicted_and_remembered() {
    let bench = Bench::new();
    bench.write("t.xlsx", BATCHES).run("init t.xlsx --stack-sheets --maximize hardness --exclude 2003 -o s.toml");
    assert!(bench.read("s.toml").contains("\nstack_sheets = true"));
    assert_eq!(bench.json("inspect s.toml")["used_rows"], 15);
    bench.run("fit s.toml -o m.jominy");
    let found = &bench.json("predict m.jominy t.xlsx --stack-sheets")["targets"][0]["predictions"];
    let gain = found[0]["mean"].as_f64().unwrap() - found[8]["mean"].as_f64().unwrap();
    assert!((gain - 20.0).abs() < 3.0, "water gains {gain} over air");
}

#[test]
fn the_language_helps_to_tell_an_encoding() {
    let bench = Bench::new();
    bench.write("t.csv", b"Al,Cu,hardness\n\xd3\xe0\xc1\xbf,1,80\n\xd3\xe0\xc1\xbf,2,90\n");
    assert_eq!(bench.json("inspect t.csv --lang zh")["columns"][0]["kind"], "number");
}
