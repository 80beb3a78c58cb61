//! One cell that was typed into a box, with no column around it.

use crate::cell::{self, Cell};
use crate::{Decimal, Header, is_unit, plain, same_unit};

/// As a cell under this header is read. None for `1,050`, where only its neighbours could tell the decimal mark.
pub fn read_typed(header: &str, text: &str) -> Option<Cell> {
    let reading = cell::read(text, Decimal::Point);
    if reading.ambiguous && plain(text).contains(',') {
        return None;
    }
    let stated = Header::parse(header).unit.filter(|unit| is_unit(unit));
    let is_in_other_unit = stated.zip(reading.unit).is_some_and(|(stated, own)| !same_unit(&stated, &own));
    Some(if is_in_other_unit { Cell::Word } else { reading.cell })
}
