//! With a pool of candidates, the inputs are its columns.

use jominy_table::Table;

use super::roles::{ColumnRole, Reason, Use, judge};
use crate::Spec;
use crate::error::{DataError, DataNotice};
use crate::schema::lookup;

/// Conditions and elements stay in use even where the pool lacks them.
pub(crate) fn restrict(table: &Table, pool: &Table, roles: &mut [ColumnRole]) -> Result<Option<DataNotice>, DataError> {
    let paired = lookup::pair(&lookup::entries(table), pool)?;
    let is_filled = |column: usize| pool.columns[column].cells().any(|cell| !cell.is_absent());
    let pooled = judge(pool, &Spec::default(), &[])?;
    let is_composition = |role: &ColumnRole| role.element.is_some() || role.reason == Reason::Formula;
    let has_composition = pooled.iter().any(is_composition);
    for (role, column) in
        roles.iter_mut().zip(&paired).filter(|(role, _)| !role.is_told() && role.reason != Reason::NotListed)
    {
        let can_be_input = role.is_other_result()
            || role.rival.is_some() && !role.is_variable()
            || matches!(role.reason, Reason::Sparse | Reason::FreeText | Reason::Constant);
        match column.filter(|&column| is_filled(column)) {
            Some(column) if can_be_input && pooled[column].reason != Reason::FreeText => {
                role.set(Use::Input, Reason::InPool)
            }
            // Eight rows that happen to go 1, 2, 3 are no row numbers if the pool's do not.
            Some(column) if role.is_label() && pooled[column].role == Use::Input => {
                role.set(Use::Input, Reason::InPool)
            }
            None if role.role == Use::Input && !(has_composition && is_composition(role)) => {
                role.set(Use::Ignored, Reason::NotInPool)
            }
            // The pool has settled which columns are inputs.
            _ => role.rival = None,
        }
    }
    let unused = pooled
        .iter()
        .enumerate()
        .filter(|(column, role)| role.is_variable() && !is_composition(role) && !paired.contains(&Some(*column)));
    let columns: Vec<String> = unused.map(|(_, role)| role.header.clone()).collect();
    Ok((!columns.is_empty()).then_some(DataNotice::PoolColumnsUnused { columns }))
}
