//! Reads tables as typed columns, each cell with its address, and writes sheets.
//!
//! Bytes become a `Grid` of raw cells (`delimited`, `workbook`, `ods`). `layout` finds the header and the body in it, and
//! each distinct text of a column is then interpreted once (`cell`).

mod atomic;
mod body;
mod cell;
mod cells;
mod choice;
mod column;
mod delimited;
mod duration;
mod error;
mod grid;
mod header;
mod layout;
mod markup;
mod number;
mod ods;
mod paths;
mod percent;
mod raised;
mod sheet;
mod source;
mod stack;
mod stored;
mod summary;
mod table;
mod typed;
mod unit;
mod workbook;
mod write;
mod xls;
mod xlsx;
mod xml;

pub use atomic::write_atomically;
pub use cell::{Cell, Form};
pub use cells::{Entry, Value};
pub use column::{Column, Kind};
pub use error::{Error, Notice, Place, letter};
pub use header::{Header, key, plain};
pub use number::Decimal;
pub use paths::{is_in_use, long_path, real_path};
pub use sheet::Sheet;
pub use source::{Source, Stacked};
pub use stored::Stored;
pub use table::{ReadOptions, Table};
pub use typed::read_typed;
pub use unit::{is_unit, same_unit};
pub use write::Format;

/// The most that a file may hold once unpacked.
pub const MAX_BYTES: u64 = 200_000_000;
pub const MAX_COLUMNS: usize = 2_000;
pub const MAX_ROWS: usize = 5_000_000;
/// Rows times columns, blanks included.
pub const MAX_CELLS: usize = 100_000_000;
