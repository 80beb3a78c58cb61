mod cells;
mod headers;
mod layouts;
mod remarks;
mod sheets;
mod stacks;
mod stored;
mod text;
mod workbooks;

use jominy_table::{Error, ReadOptions, Table};
use proptest::test_runner::{Config, RngSeed};

fn try_read(bytes: impl AsRef<[u8]>) -> Result<Table, Error> {
    Table::from_bytes("test", bytes.as_ref(), &ReadOptions::default())
}

fn read(bytes: impl AsRef<[u8]>) -> Table {
    try_read(bytes).unwrap()
}

fn headers(table: &Table) -> Vec<&str> {
    table.columns.iter().map(|column| &*column.header.text).collect()
}

/// A column's numbers, without its blanks.
fn numbers(table: &Table, column: usize) -> Vec<f64> {
    table.columns[column].numbers().filter(|number| !number.is_nan()).collect()
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
