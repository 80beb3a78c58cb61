//! `predict` on a table that holds measurements, and the workbook of a result's tables.

use jominy_table::{ReadOptions, Table};
use serde_json::json;

use crate::bench::{Bench, treatments};

const NEW: &str = "temperature (°C),hours,quench,HV\n180,4,water,104\n150,2,air,50\n200,6,air,\n170,3,air,>90\n";
const PREDICT: &str = "predict m.jominy new.csv --column time=hours --column hardness=HV";

fn bench() -> Bench {
    let bench = Bench::new();
    bench
        .write("t.csv", treatments(30))
        .write("new.csv", NEW)
        .run("fit t.csv --target hardness --ignore noise -o m.jominy");
    bench
}

#[test]
fn measured_rows_are_scored_and_training_rows_are_called_no_test() {
    let bench = bench();
    let found = &bench.json(&format!("{PREDICT} -o out.csv"))["targets"][0];
    let errors =
        [(0, 104.0), (1, 50.0)].map(|(row, measured)| found["predictions"][row]["mean"].as_f64().unwrap() - measured);
    let score = &found["score"];
    assert_eq!(score["errors"], json!([errors[0], errors[1], null, null]));
    assert_eq!(json!([score["rows"], score["coverage"], score["trained_on"]]), json!([2, 0.5, 0]));
    assert!((score["rmse"].as_f64().unwrap() - errors[0].hypot(errors[1]) / 2f64.sqrt()).abs() < 1e-9);
    let sheet = bench.read("out.csv");
    assert!(sheet.starts_with("temperature (°C),hours,quench,HV,"), "{sheet}");
    let percent: f64 = sheet.lines().nth(2).unwrap().rsplit(',').next().unwrap().parse().unwrap();
    assert!((percent - 2.0 * errors[1]).abs() < 1e-9, "{sheet}");

    assert_eq!(bench.json("predict m.jominy t.csv")["targets"][0]["score"]["trained_on"], 30);
    let width = |line: &str| bench.json(line)["targets"][0]["predictions"][0]["sd"].as_f64().unwrap();
    assert!(width("predict m.jominy new.csv --unknown time") > 2.0 * width(PREDICT));
    bench.write("new.csv", NEW.replace("150,2,air", ",,"));
    let scored = |line: &str| bench.json(line)["targets"][0]["score"]["rows"].clone();
    assert_eq!([scored(PREDICT), scored(&format!("{PREDICT} --fill-down"))], [1, 2]);
    bench.write("kelvin.csv", NEW.replace("hours", "hours (min)"));
    assert!(bench.refusal("predict m.jominy kelvin.csv --column time=hours").contains("min"));
}

#[test]
fn an_input_that_had_no_header_is_blank_in_a_table_that_lacks_it() {
    let bench = Bench::new();
    bench
        .write("t.csv", treatments(30).replacen("quench", "", 1))
        .write("new.csv", "temperature (°C),time (h)\n180,4\n");
    bench.run("fit t.csv --target hardness --input C --ignore noise --model ridge -o m.jominy");
    let predicted = bench.json("predict m.jominy new.csv");
    assert_eq!(predicted["notices"], json!([{ "code": "unheaded_inputs_blank", "columns": ["column C"] }]));
}

#[test]
fn a_result_s_tables_go_into_one_workbook_as_numbers() {
    let bench = bench();
    bench.run(&format!("{PREDICT} --tables all.xlsx"));
    let read = |sheet: &str| {
        let options = ReadOptions { sheet: Some(sheet.into()), header_rows: Some(1), ..ReadOptions::default() };
        Table::read(&bench.path("all.xlsx"), &options).unwrap()
    };
    assert_eq!(read("Contents").columns[0].text(3), "scored-hardness.pdf");
    assert_eq!(read("4").columns[1].cell(1).number(), Some(50.0));
}
