//! Any bytes are refused, or give a table of finite numbers. This reaches what only a whole column can tell of a cell.
#![no_main]

use jominy_table::{ReadOptions, Table};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(table) = Table::from_bytes("fuzz.csv", bytes, &ReadOptions::default()) else { return };
    for column in &table.columns {
        assert_eq!(column.rows(), table.rows());
        assert!(column.numbers().all(|number| !number.is_infinite()), "{:?}", String::from_utf8_lossy(bytes));
    }
});
