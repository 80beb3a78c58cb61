//! Small tables, each in a form that labs keep, and what they must mean.

mod blanks;
mod compositions;
mod evidence;
mod limits;
mod oddities;
mod roles;
mod rows;
mod targets;

use jominy_table::{ReadOptions, Table};
use serde::Serialize;

use crate::{Dataset, Error, Spec};

fn table(text: &str) -> Table {
    Table::from_bytes("test.csv", text.as_bytes(), &ReadOptions::default()).unwrap()
}

/// A table of so many rows, each written by `row`.
fn lines(header: &str, rows: usize, row: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, index| text + &row(index) + "\n")
}

/// Whole numbers below 100 with no simple relation between streams.
fn spread(stream: usize, row: usize) -> u64 {
    jominy_base::Seed::new(3).index(stream).index(row).value() % 100
}

fn spec(text: &str) -> Spec {
    toml::from_str(text).unwrap()
}

fn try_dataset(text: &str, study: &str) -> Result<Dataset, Error> {
    Dataset::new(&table(text), &spec(study), None)
}

fn dataset(text: &str, study: &str) -> Dataset {
    try_dataset(text, study).unwrap()
}

fn code(message: &impl Serialize) -> String {
    serde_json::to_value(message).unwrap()["code"].as_str().unwrap().to_owned()
}

fn has(messages: &[impl Serialize], wanted: &str) -> bool {
    messages.iter().any(|message| code(message) == wanted)
}

fn names(dataset: &Dataset) -> Vec<&str> {
    dataset.schema.variables.iter().map(|variable| &*variable.name).collect()
}

/// Compares with NaN equal to NaN, and to nine decimals.
#[track_caller]
fn assert_row(row: &[f64], expected: &[f64]) {
    let is_same = |(one, other): (&f64, &f64)| (one - other).abs() < 1e-9 || one.is_nan() && other.is_nan();
    assert!(row.len() == expected.len() && row.iter().zip(expected).all(is_same), "{row:?} is not {expected:?}");
}
