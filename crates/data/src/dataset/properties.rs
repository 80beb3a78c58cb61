//! The measured properties that are no target. A scarce target learns from them, and `predict` can be told them.

use jominy_table::{Kind, Table};

use super::targets::Wanted;
use super::{ColumnRole, Reason, Target, Use};
use crate::schema::values::Tally;

/// No liberty taken with their cells is reported, as none of them is ever quoted.
pub(super) fn read(table: &Table, columns: &[ColumnRole]) -> Vec<Target> {
    let is_property = |&at: &usize| {
        let ColumnRole { role, reason, .. } = columns[at];
        let is_of_target = matches!(reason, Reason::Target | Reason::Reading | Reason::Deviation);
        role == Use::Property && !is_of_target && table.columns[at].kind == Kind::Number
    };
    let read = |at: usize| Wanted::plain(table, at).read(table, &mut Tally::default()).ok();
    (0..columns.len()).filter(is_property).filter_map(read).collect()
}
