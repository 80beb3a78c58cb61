//! The SQLite file: opening, locking, migrating and writing.
//!
//! A round and its sheet are two files, which no one transaction covers. So the round is committed first, marked as
//! being handed over, and the mark is cleared once the sheet is written. The lock is held throughout. Whoever finds a
//! mark knows that its writer died, and keeps the round only if the sheet arrived.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, params};
use rusqlite_migration::{M, Migrations};
use serde_json::json;
use tempfile::TempDir;

use super::{Action, Change, Experiment, History, NewRound, Report, SheetFile};
use crate::error::LedgerError;

const MIGRATIONS: &[M] = &[M::up(include_str!("1.sql")), M::up(include_str!("2.sql"))];
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) struct Store {
    connection: Connection,
    path: String,
    /// Holds the file, where that stands in for one that cannot be written.
    _stand_in: Option<TempDir>,
}

type Sql<T> = rusqlite::Result<T>;

impl Store {
    /// For reading. None where there is no ledger yet.
    pub fn open(path: &Path) -> Result<Option<Self>, LedgerError> {
        if !path.exists() {
            return Ok(None);
        }
        let store = Self::connect(path)?;
        // One transaction, so that all that is read is of one moment.
        store.run(|db| db.execute_batch("BEGIN"))?;
        if store.version()? == MIGRATIONS.len() && store.run(handover)?.is_none() {
            return Ok(Some(store));
        }
        drop(store);
        match Self::lock(path) {
            // A ledger of an earlier format in a read-only archive can be read all the same.
            Err(error @ LedgerError::LedgerUnavailable { .. }) => Self::migrated_copy(path).map(Some).ok_or(error),
            locked => locked.map(Some),
        }
    }

    fn migrated_copy(path: &Path) -> Option<Self> {
        let folder = tempfile::tempdir().ok()?;
        let copy = folder.path().join("ledger");
        std::fs::write(&copy, std::fs::read(path).ok()?).ok()?;
        Some(Self { _stand_in: Some(folder), ..Self::lock(&copy).ok()? })
    }

    /// A ledger appears with its tables in it, so that an empty file is always one that has lost its contents.
    fn create(path: &Path) -> Result<(), Box<dyn std::error::Error>> {
        let folder = tempfile::tempdir()?;
        let draft = folder.path().join("ledger");
        Migrations::from_slice(MIGRATIONS).to_latest(&mut Connection::open(&draft)?)?;
        match jominy_table::write_atomically(path, &std::fs::read(draft)?, false) {
            Err(jominy_table::Error::CannotWrite { cause, .. }) => Err(cause.into()),
            // Another program may have got there first.
            _ => Ok(()),
        }
    }

    /// For writing. Nobody else reads or writes until this is dropped.
    pub fn lock(path: &Path) -> Result<Self, LedgerError> {
        if !path.exists() {
            Self::create(path).map_err(|error| unavailable(path, &error))?;
        }
        let mut store = Self::connect(path)?;
        // The mode is set only once the lock is won: two waiters that each kept a shared lock would block each other.
        store.run(|db| db.execute_batch("BEGIN EXCLUSIVE; PRAGMA locking_mode = EXCLUSIVE; COMMIT"))?;
        if store.version()? > MIGRATIONS.len() {
            return Err(LedgerError::LedgerTooNew { path: store.path });
        }
        if let Err(error) = Migrations::from_slice(MIGRATIONS).to_latest(&mut store.connection) {
            return Err(match error {
                rusqlite_migration::Error::RusqliteError { err, .. } => store.failure(&err),
                other => LedgerError::LedgerDamaged { path: store.path, cause: other.to_string() },
            });
        }
        if let Some((revision, sheet, before)) = store.run(handover)? {
            store.close_handover(revision, checksum(Path::new(&sheet)).is_some_and(|now| Some(now) != before))?;
        }
        Ok(store)
    }

    pub fn history(&self) -> Result<History, LedgerError> {
        self.run(super::load::history)
    }

    pub fn model(&self, round: u32) -> Result<Option<Vec<u8>>, LedgerError> {
        self.run(|db| db.query_row("SELECT model FROM rounds WHERE round = ?", [round], |row| row.get(0)))
    }

    pub fn add_round(&self, round: &NewRound, sheet: Option<&SheetFile>) -> Result<(), crate::Error> {
        let revision = self.begin_round(round, sheet)?;
        let Some(SheetFile { path, bytes, force, .. }) = sheet else { return Ok(()) };
        let written = jominy_table::write_atomically(path, bytes, *force);
        self.close_handover(revision, written.is_ok())?;
        Ok(written?)
    }

    fn begin_round(&self, round: &NewRound, sheet: Option<&SheetFile>) -> Result<i64, LedgerError> {
        let source = sheet.and_then(|sheet| sheet.path.file_name()).map(|name| name.to_string_lossy().into());
        let change = Change { action: Action::Issue, source, unit: round.unit.clone(), ..Change::default() };
        self.transaction(|db| {
            let revision = insert(db, &change)?;
            let prefilled = sheet.map(|sheet| json!(sheet.prefilled).to_string());
            db.execute(
                "INSERT INTO rounds VALUES (?, ?, ?, ?, ?)",
                params![round.round, revision, round.strategy, round.model, prefilled],
            )?;
            let mut insert = db.prepare("INSERT INTO experiments VALUES (?, ?, ?, ?)")?;
            for Experiment { id, aimed, predicted, .. } in &round.experiments {
                insert.execute(params![id, round.round, json!(aimed).to_string(), json!(predicted).to_string()])?;
            }
            if let Some(SheetFile { path, .. }) = sheet {
                let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
                db.execute(
                    "INSERT INTO handovers VALUES (?, ?, ?)",
                    params![revision, whole.to_string_lossy(), checksum(path)],
                )?;
            }
            Ok(revision)
        })
    }

    /// Makes these changes together. The reports are those of the last.
    pub fn add(&self, changes: &[Change], reported: &[Experiment]) -> Result<(), LedgerError> {
        self.transaction(|db| {
            let revision = changes.iter().try_fold(0, |_, change| insert(db, change))?;
            let mut insert = db.prepare("INSERT INTO reports VALUES (?, ?, ?, ?)")?;
            reported.iter().try_for_each(|Experiment { id, report: Report { state, specimens }, .. }| {
                insert.execute(params![revision, id, json!(state).as_str(), json!(specimens).to_string()]).map(drop)
            })
        })
    }

    fn transaction<T>(&self, work: impl FnOnce(&Connection) -> Sql<T>) -> Result<T, LedgerError> {
        self.run(|db| {
            let transaction = db.unchecked_transaction()?;
            let outcome = work(db)?;
            transaction.commit().map(|()| outcome)
        })
    }

    /// A round whose sheet never arrived was seen by nobody, so it leaves no trace.
    fn close_handover(&self, revision: i64, arrived: bool) -> Result<(), LedgerError> {
        let table = if arrived { "handovers" } else { "changes" };
        self.run(|db| db.execute(&format!("DELETE FROM {table} WHERE revision = ?"), [revision]).map(drop))
    }

    fn connect(path: &Path) -> Result<Self, LedgerError> {
        let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE - OpenFlags::SQLITE_OPEN_URI;
        let file = jominy_table::long_path(path).unwrap_or_else(|_| path.into());
        let connection = Connection::open_with_flags(file, flags).map_err(|error| unavailable(path, &error))?;
        let store = Self { connection, path: path.display().to_string(), _stand_in: None };
        store.run(|db| db.busy_timeout(PATIENCE).and_then(|()| db.pragma_update(None, "foreign_keys", true)))?;
        if store.version()? == 0 {
            return Err(LedgerError::LedgerEmptied { path: store.path });
        }
        Ok(store)
    }

    fn version(&self) -> Result<usize, LedgerError> {
        self.run(|db| db.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0)))
            .map(|version| version as usize)
    }

    fn run<T>(&self, work: impl FnOnce(&Connection) -> Sql<T>) -> Result<T, LedgerError> {
        work(&self.connection).map_err(|error| self.failure(&error))
    }

    fn failure(&self, error: &rusqlite::Error) -> LedgerError {
        use ErrorCode::*;
        let path = self.path.clone();
        let cause = error.to_string();
        match error.sqlite_error_code() {
            Some(DatabaseBusy | DatabaseLocked) => LedgerError::LedgerBusy { path },
            Some(ReadOnly | CannotOpen | DiskFull | PermissionDenied | SystemIoFailure) => {
                LedgerError::LedgerUnavailable { path, cause }
            }
            _ => LedgerError::LedgerDamaged { path, cause },
        }
    }
}

/// Gives the new revision.
fn insert(db: &Connection, change: &Change) -> Sql<i64> {
    let [concerns, based_on] = [change.undoes.or(change.redoes), change.based_on].map(|it| it.map(|it| it as i64));
    let renames = (!change.renames.is_empty()).then(|| json!(change.renames).to_string());
    db.execute(
        "INSERT INTO changes (action, source, concerns, based_on, unit, renames) VALUES (?, ?, ?, ?, ?, ?)",
        params![json!(change.action).as_str(), change.source, concerns, based_on, change.unit, renames],
    )?;
    Ok(db.last_insert_rowid())
}

fn unavailable(path: &Path, error: &impl ToString) -> LedgerError {
    LedgerError::LedgerUnavailable { path: path.display().to_string(), cause: error.to_string() }
}

fn handover(db: &Connection) -> Sql<Option<(i64, String, Option<u32>)>> {
    db.query_row("SELECT revision, path, checksum FROM handovers", [], |row| row.try_into()).optional()
}

fn checksum(path: &Path) -> Option<u32> {
    path.is_file().then(|| std::fs::read(path).ok().map(|bytes| crc32fast::hash(&bytes))).flatten()
}

/// The date on this computer, as `2025-01-31`. SQLite, which dates the ledger's changes, knows the time zone.
pub fn today() -> Option<String> {
    let db = rusqlite::Connection::open_in_memory().ok()?;
    db.query_row("SELECT date('now', 'localtime')", [], |row| row.get(0)).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_stands_exactly_if_its_sheet_arrived() {
        let experiments = vec![Experiment::unplanned("R1-01".into())];
        let round = NewRound { round: 1, revision: 0, strategy: "test".into(), unit: None, model: None, experiments };
        for (before, after, rounds) in
            [(None, None, 0), (None, Some("new"), 1), (Some("old"), None, 0), (Some("old"), Some("new"), 1)]
        {
            let folder = tempfile::tempdir().unwrap();
            let [ledger, sheet] = ["study.ledger", "next.csv"].map(|name| folder.path().join(name));
            let write = |text: Option<&str>| text.map(|text| std::fs::write(&sheet, text));
            write(before);
            let file = SheetFile { path: sheet.clone(), bytes: vec![], force: true, prefilled: vec![] };
            // The process dies here, with the handover still open.
            Store::lock(&ledger).unwrap().begin_round(&round, Some(&file)).unwrap();
            write(after);
            let history = Store::open(&ledger).unwrap().unwrap().history().unwrap();
            assert_eq!((history.experiments.len(), history.next_round()), (rounds, 1 + rounds as u32));
        }
    }
}
