//! The SQLite file: opening, locking, migrating, and every statement.
//!
//! A round and its sheet are two files, which no one transaction covers. So the round is committed first, marked as
//! being handed over, and the mark is cleared once the sheet is written. The lock is held throughout. Whoever finds a
//! mark knows that its writer died, and keeps the round only if the sheet arrived.

use std::path::Path;
use std::time::Duration;

use indexmap::IndexMap;
use rusqlite::types::Type;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row, params};
use rusqlite_migration::{M, Migrations};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{Action, Change, Experiment, History, NewRound, Report, Round, SheetFile};
use crate::error::LedgerError;

const MIGRATIONS: &[M] = &[M::up(include_str!("1.sql"))];
const PATIENCE: Duration = Duration::from_secs(30);
/// The changes that have not been undone.
const STANDING: &str = "revision NOT IN (SELECT undoes FROM changes WHERE undoes IS NOT NULL)";

pub(crate) struct Store {
    connection: Connection,
    path: String,
}

type Sql<T> = rusqlite::Result<T>;

impl Store {
    /// For reading. None where there is no ledger yet.
    pub fn open(path: &Path) -> Result<Option<Self>, LedgerError> {
        if !path.exists() {
            return Ok(None);
        }
        let store = Self::connect(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE)?;
        // One transaction, so that all that is read is of one moment.
        store.run(|db| db.execute_batch("BEGIN"))?;
        if store.version()? == MIGRATIONS.len() && store.run(handover)?.is_none() {
            return Ok(Some(store));
        }
        drop(store);
        Self::lock(path).map(Some)
    }

    /// For writing. Nobody else reads or writes until this is dropped.
    pub fn lock(path: &Path) -> Result<Self, LedgerError> {
        let mut store = Self::connect(path, OpenFlags::default())?;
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
        self.run(|db| {
            let changes = all(db, CHANGES, change)?;
            let rounds =
                format!("SELECT round, strategy, time FROM rounds JOIN changes USING (revision) WHERE {STANDING}");
            Ok(History {
                revision: changes.last().map_or(0, |change| change.revision),
                rounds: all(db, &rounds, |row| {
                    Ok(Round { round: row.get(0)?, strategy: row.get(1)?, time: row.get(2)? })
                })?,
                rounds_ever: db.query_row("SELECT coalesce(max(round), 0) FROM rounds", [], |row| row.get(0))?,
                experiments: experiments(db)?,
                changes,
            })
        })
    }

    pub fn model(&self, round: u32) -> Result<Option<Vec<u8>>, LedgerError> {
        self.run(|db| db.query_row("SELECT model FROM rounds WHERE round = ?", [round], |row| row.get(0)))
    }

    pub fn add_round(&self, round: &NewRound, sheet: Option<&SheetFile>) -> Result<(), crate::Error> {
        let revision = self.begin_round(round, sheet.map(|sheet| &*sheet.path))?;
        let Some(SheetFile { path, bytes, force }) = sheet else { return Ok(()) };
        let written = jominy_table::write_atomically(path, bytes, *force);
        self.close_handover(revision, written.is_ok())?;
        Ok(written?)
    }

    fn begin_round(&self, round: &NewRound, sheet: Option<&Path>) -> Result<i64, LedgerError> {
        let name = sheet.and_then(Path::file_name).map(|name| name.to_string_lossy());
        self.change(Action::Issue, name.as_deref(), None, |db, revision| {
            db.execute(
                "INSERT INTO rounds VALUES (?, ?, ?, ?)",
                params![round.round, revision, round.strategy, round.model],
            )?;
            let mut insert = db.prepare("INSERT INTO experiments VALUES (?, ?, ?, ?)")?;
            for Experiment { id, aimed, predicted, .. } in &round.experiments {
                insert.execute(params![id, round.round, json!(aimed).to_string(), json!(predicted).to_string()])?;
            }
            if let Some(path) = sheet {
                let whole = std::path::absolute(path).unwrap_or_else(|_| path.into());
                db.execute(
                    "INSERT INTO handovers VALUES (?, ?, ?)",
                    params![revision, whole.to_string_lossy(), checksum(path)],
                )?;
            }
            Ok(())
        })
    }

    pub fn add_reports(&self, source: &str, reported: &[Experiment]) -> Result<(), LedgerError> {
        let revision = self.change(Action::Record, Some(source), None, |db, revision| {
            let mut insert = db.prepare("INSERT INTO reports VALUES (?, ?, ?, ?)")?;
            reported.iter().try_for_each(|Experiment { id, report: Report { state, specimens }, .. }| {
                insert.execute(params![revision, id, json!(state).as_str(), json!(specimens).to_string()]).map(drop)
            })
        });
        revision.map(drop)
    }

    pub fn undo(&self, revision: u64) -> Result<(), LedgerError> {
        self.change(Action::Undo, None, Some(revision as i64), |_, _| Ok(())).map(drop)
    }

    /// One transaction, which gives the new revision.
    fn change(
        &self,
        action: Action,
        source: Option<&str>,
        undoes: Option<i64>,
        details: impl FnOnce(&Connection, i64) -> Sql<()>,
    ) -> Result<i64, LedgerError> {
        self.run(|db| {
            let transaction = db.unchecked_transaction()?;
            let insert = "INSERT INTO changes (action, source, undoes) VALUES (?, ?, ?)";
            db.execute(insert, params![json!(action).as_str(), source, undoes])?;
            let revision = db.last_insert_rowid();
            details(db, revision)?;
            transaction.commit().map(|()| revision)
        })
    }

    /// A round whose sheet never arrived was seen by nobody, so it leaves no trace.
    fn close_handover(&self, revision: i64, arrived: bool) -> Result<(), LedgerError> {
        let table = if arrived { "handovers" } else { "changes" };
        self.run(|db| db.execute(&format!("DELETE FROM {table} WHERE revision = ?"), [revision]).map(drop))
    }

    fn connect(path: &Path, flags: OpenFlags) -> Result<Self, LedgerError> {
        let name = path.display().to_string();
        let connection = Connection::open_with_flags(path, flags - OpenFlags::SQLITE_OPEN_URI)
            .map_err(|error| LedgerError::LedgerUnavailable { path: name.clone(), cause: error.to_string() })?;
        let store = Self { connection, path: name };
        store.run(|db| db.busy_timeout(PATIENCE).and_then(|()| db.pragma_update(None, "foreign_keys", true)))?;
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

const CHANGES: &str = "
    SELECT revision, time, action, source, undoes,
        (SELECT round FROM rounds WHERE rounds.revision = changes.revision),
        (SELECT count(*) FROM reports WHERE reports.revision = changes.revision)
            + (SELECT count(*) FROM experiments JOIN rounds USING (round) WHERE rounds.revision = changes.revision),
        EXISTS (SELECT 1 FROM changes AS later WHERE later.undoes = changes.revision)
    FROM changes ORDER BY revision";

fn change(row: &Row) -> Sql<Change> {
    Ok(Change {
        revision: row.get::<_, u32>(0)?.into(),
        time: row.get(1)?,
        action: word(row, 2)?,
        source: row.get(3)?,
        undoes: row.get::<_, Option<u32>>(4)?.map(u64::from),
        round: row.get(5)?,
        experiments: row.get(6)?,
        undone: row.get(7)?,
    })
}

fn experiments(db: &Connection) -> Sql<Vec<Experiment>> {
    let planned = "SELECT id, round, aimed, predicted FROM experiments JOIN rounds USING (round)";
    let planned = all(db, &format!("{planned} WHERE {STANDING} ORDER BY experiments.rowid"), |row| {
        let aimed = document(row, 2)?;
        let predicted = document(row, 3)?;
        Ok(Experiment { round: row.get(1)?, aimed, predicted, ..Experiment::unplanned(row.get(0)?) })
    })?;
    let mut by_id: IndexMap<String, Experiment> = planned.into_iter().map(|each| (each.id.clone(), each)).collect();
    let reports = format!("SELECT id, state, specimens FROM reports WHERE {STANDING} ORDER BY rowid");
    let report =
        |row: &Row| Ok((row.get::<_, String>(0)?, Report { state: word(row, 1)?, specimens: document(row, 2)? }));
    for (id, report) in all(db, &reports, report)? {
        by_id.entry(id.clone()).or_insert_with(|| Experiment::unplanned(id)).report = report;
    }
    Ok(by_id.into_values().collect())
}

fn handover(db: &Connection) -> Sql<Option<(i64, String, Option<u32>)>> {
    db.query_row("SELECT revision, path, checksum FROM handovers", [], |row| row.try_into()).optional()
}

fn checksum(path: &Path) -> Option<u32> {
    path.is_file().then(|| std::fs::read(path).ok().map(|bytes| crc32fast::hash(&bytes))).flatten()
}

fn all<T>(db: &Connection, query: &str, read: impl FnMut(&Row) -> Sql<T>) -> Sql<Vec<T>> {
    db.prepare(query)?.query_map([], read)?.collect()
}

fn document<T: DeserializeOwned>(row: &Row, column: usize) -> Sql<T> {
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(|error| unreadable(column, error))
}

fn word<T: DeserializeOwned>(row: &Row, column: usize) -> Sql<T> {
    serde_json::from_value(row.get::<_, String>(column)?.into()).map_err(|error| unreadable(column, error))
}

fn unreadable(column: usize, error: serde_json::Error) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_round_stands_exactly_if_its_sheet_arrived() {
        let experiments = vec![Experiment::unplanned("R1-01".into())];
        let round = NewRound { round: 1, revision: 0, strategy: "test".into(), model: None, experiments };
        for (before, after, rounds) in
            [(None, None, 0), (None, Some("new"), 1), (Some("old"), None, 0), (Some("old"), Some("new"), 1)]
        {
            let folder = tempfile::tempdir().unwrap();
            let [ledger, sheet] = ["study.ledger", "next.csv"].map(|name| folder.path().join(name));
            let write = |text: Option<&str>| text.map(|text| std::fs::write(&sheet, text));
            write(before);
            // The process dies here, with the handover still open.
            Store::lock(&ledger).unwrap().begin_round(&round, Some(&sheet)).unwrap();
            write(after);
            let history = Store::open(&ledger).unwrap().unwrap().history().unwrap();
            assert_eq!((history.experiments.len(), history.next_round()), (rounds, 1 + rounds as u32));
        }
    }
}
