//! Which rows a study leaves out. It remembers each by its id or its contents, so that they follow their samples.

use jominy_table::{Table, Value, key};

use super::roles::{self, Reason, Use};
use super::targets;
use crate::Spec;
use crate::error::{DataError, DataNotice};
use crate::schema::is_close;
use crate::spec::{Exclusion, Identity, Level};

/// Tells the rows of one table apart.
pub struct Identities<'a> {
    table: &'a Table,
    /// The id column, or else the settings and results. Running numbers and notes change while a sample does not.
    columns: Vec<usize>,
}

impl<'a> Identities<'a> {
    pub fn new(table: &'a Table, spec: &Spec) -> Self {
        let all = 0..table.columns.len();
        let is_id = |&column: &usize| {
            let cells = &table.columns[column];
            key(&cells.header.text) == "id"
                && cells.cells().all(|cell| cell.number().is_none())
                && cells.distinct().0.len() == table.rows()
        };
        if let Some(id) = all.clone().find(is_id) {
            return Self { table, columns: vec![id] };
        }
        let judge = |spec: &Spec| roles::judge(table, spec, &targets::wanted(table, spec)?);
        let roles = judge(spec).or_else(|_| judge(&Spec::default())).unwrap_or_default();
        let tells = |&column: &usize| {
            roles.get(column).is_none_or(|role| role.role != Use::Ignored || role.reason == Reason::Told)
        };
        Self { table, columns: all.filter(tells).collect() }
    }

    /// Of a row of the table's body.
    pub fn of(&self, row: usize) -> Identity {
        let cell =
            |&column: &usize| Some((self.table.columns[column].header.text.clone(), level(self.table, row, column)?));
        Identity { row: self.table.sheet_rows[row], cells: self.columns.iter().filter_map(cell).collect() }
    }

    /// Puts the sample that stands there now in place of each bare number.
    pub fn remember(&self, exclusions: &mut [Exclusion]) {
        for exclusion in exclusions {
            if let Exclusion::Row(number) = exclusion
                && let Ok(row) = self.table.sheet_rows.binary_search(number)
            {
                *exclusion = Exclusion::Sample(self.of(row));
            }
        }
    }
}

fn level(table: &Table, row: usize, column: usize) -> Option<Level> {
    match table.columns[column].value(row) {
        Value::Blank => None,
        Value::Number(number) => Some(Level::Number(number)),
        Value::Text(text) => Some(Level::Text(text)),
    }
}

/// The row of the body that each exclusion means, where it is still there. No row is taken for two samples.
pub fn excluded_rows(table: &Table, exclusions: &[Exclusion]) -> Vec<Option<usize>> {
    let mut found: Vec<Option<usize>> = Vec::new();
    for (count, exclusion) in exclusions.iter().enumerate() {
        let earlier = exclusions[..count].iter().position(|other| other == exclusion);
        found.push(match (exclusion, earlier) {
            (_, Some(earlier)) => found[earlier],
            (Exclusion::Row(number), None) => table.sheet_rows.binary_search(number).ok(),
            (Exclusion::Sample(identity), None) => find(table, identity, |row| !found.contains(&Some(row))),
        });
    }
    found
}

/// Columns may have been added, moved or renamed since, as long as most of those remembered are still there.
fn find(table: &Table, identity: &Identity, is_free: impl Fn(usize) -> bool) -> Option<usize> {
    let headers: Vec<String> = table.columns.iter().map(|column| key(&column.header.text)).collect();
    let column = |header: &str| {
        let wanted = key(header);
        let exact = table.columns.iter().position(|column| column.header.text == header);
        exact.or_else(|| headers.iter().position(|known| *known == wanted))
    };
    let cells: Vec<(usize, &Level)> =
        identity.cells.iter().filter_map(|(header, cell)| Some((column(header)?, cell))).collect();
    let holds = |row: usize, column: usize, remembered: &Level| match (level(table, row, column), remembered) {
        (Some(Level::Number(number)), Level::Number(remembered)) => is_close(number, *remembered),
        (now, _) => now.is_some_and(|now| key(&now.to_string()) == key(&remembered.to_string())),
    };
    let is_it = |&row: &usize| is_free(row) && cells.iter().all(|&(column, cell)| holds(row, column, cell));
    let where_it_stood = table.sheet_rows.binary_search(&identity.row).ok();
    let others = if 2 * cells.len() > identity.cells.len() { 0..table.rows() } else { 0..0 };
    where_it_stood.filter(|_| !others.is_empty() || identity.cells.is_empty()).into_iter().chain(others).find(is_it)
}

/// Whether each row of the body is kept, and a notice for each sample that is no longer there.
pub(super) fn kept(
    table: &Table,
    exclusions: &[Exclusion],
    notices: &mut Vec<DataNotice>,
) -> Result<Vec<bool>, DataError> {
    let first = table.sheet_rows.first().copied().unwrap_or(0);
    let last = table.sheet_rows.last().copied().unwrap_or(0);
    let mut is_kept = vec![true; table.rows()];
    for (exclusion, row) in exclusions.iter().zip(excluded_rows(table, exclusions)) {
        match (row, exclusion) {
            (Some(row), _) => is_kept[row] = false,
            (None, &Exclusion::Row(row)) if !(first..=last).contains(&row) => {
                return Err(DataError::NoSuchRow { row, first, last });
            }
            (None, Exclusion::Row(_)) => {}
            (None, Exclusion::Sample(Identity { row, cells })) => {
                let cells = cells.iter().map(|(header, cell)| format!("{header} = {cell}")).collect();
                notices.push(DataNotice::ExcludedRowGone { row: *row, cells });
            }
        }
    }
    Ok(is_kept)
}
