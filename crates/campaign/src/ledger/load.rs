//! The ledger's tables as a [`History`]: without what is undone, and under today's headers.

use indexmap::IndexMap;
use rusqlite::types::Type;
use rusqlite::{Connection, Result, Row};
use serde::de::DeserializeOwned;

use super::{Action, Change, Experiment, History, Report, Round, Specimen, Version, change};

const CHANGES: &str = "
    SELECT revision, time, action, source, concerns, based_on, unit, coalesce(renames, '{}'),
        (SELECT round FROM rounds WHERE rounds.revision = changes.revision),
        (SELECT count(*) FROM reports WHERE reports.revision = changes.revision)
            + (SELECT count(*) FROM experiments JOIN rounds USING (round) WHERE rounds.revision = changes.revision)
    FROM changes ORDER BY revision";
const ROUNDS: &str = "SELECT revision, round, strategy, coalesce(prefilled, '[]') FROM rounds ORDER BY round";
const EXPERIMENTS: &str = "SELECT revision, id, round, aimed, predicted FROM experiments JOIN rounds USING (round) ORDER BY experiments.rowid";
const REPORTS: &str = "SELECT revision, id, state, specimens FROM reports ORDER BY rowid";

pub(super) fn history(db: &Connection) -> Result<History> {
    let mut changes = db.prepare(CHANGES)?.query_map([], change)?.collect::<Result<Vec<_>>>()?;
    change::mark_undone(&mut changes);
    let mut history = History { revision: changes.last().map_or(0, |change| change.revision), ..History::default() };
    each(db, ROUNDS, &changes, |row, change| {
        let round = Round { round: row.get(1)?, strategy: row.get(2)?, time: change.time.clone() };
        history.rounds_ever = round.round;
        history.prefilled.extend(document::<Vec<String>>(row, 3)?);
        history.rounds.extend((!change.undone).then_some(round));
        Ok(())
    })?;

    let mut by_id = IndexMap::new();
    each(db, EXPERIMENTS, &changes, |row, change| {
        let aimed = renamed(document(row, 3)?, &changes, change);
        let predicted = renamed(document(row, 4)?, &changes, change);
        let planned = Experiment { round: row.get(2)?, aimed, predicted, ..Experiment::unplanned(row.get(1)?) };
        if change.undone {
            history.withdrawn.push(planned);
        } else {
            by_id.insert(planned.id.clone(), planned);
        }
        Ok(())
    })?;
    each(db, REPORTS, &changes, |row, change| {
        if change.undone {
            return Ok(());
        }
        let today = |Specimen { made, results, twins, neighbours }| Specimen {
            made: renamed(made, &changes, change),
            results: renamed(results, &changes, change),
            twins,
            neighbours,
        };
        let specimens = document::<Vec<Specimen>>(row, 3)?.into_iter().map(today).collect();
        let report = Report { state: word(row, 2)?, specimens };
        let experiment = by_id.entry(row.get(1)?).or_insert_with_key(|id: &String| Experiment::unplanned(id.clone()));
        experiment.report = report.clone();
        experiment.versions.push(Version { revision: change.revision, based_on: change.based_on, report });
        Ok(())
    })?;
    Ok(History { experiments: by_id.into_values().collect(), changes, ..history })
}

fn change(row: &Row) -> Result<Change> {
    let revision = |column| Ok::<_, rusqlite::Error>(row.get::<_, Option<u32>>(column)?.map(u64::from));
    let action = word(row, 2)?;
    Ok(Change {
        revision: row.get::<_, u32>(0)?.into(),
        time: row.get(1)?,
        action,
        source: row.get(3)?,
        undoes: revision(4)?.filter(|_| action == Action::Undo),
        redoes: revision(4)?.filter(|_| action == Action::Redo),
        based_on: revision(5)?,
        unit: row.get(6)?,
        renames: document(row, 7)?,
        round: row.get(8)?,
        experiments: row.get(9)?,
        undone: false,
    })
}

/// Visits the rows of a query whose first column is a revision, each with that change.
fn each(
    db: &Connection,
    query: &str,
    changes: &[Change],
    mut visit: impl FnMut(&Row, &Change) -> Result<()>,
) -> Result<()> {
    let visit = |row: &Row| {
        let place = change::place(changes, row.get::<_, u32>(0)?.into());
        visit(row, &changes[place.ok_or(rusqlite::Error::QueryReturnedNoRows)?])
    };
    db.prepare(query)?.query_map([], visit)?.collect()
}

fn renamed<T>(cells: IndexMap<String, T>, changes: &[Change], written: &Change) -> IndexMap<String, T> {
    cells.into_iter().map(|(header, cell)| (change::renamed(changes, written.revision, &header), cell)).collect()
}

fn document<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    serde_json::from_str(&row.get::<_, String>(column)?).map_err(|error| unreadable(column, error))
}

fn word<T: DeserializeOwned>(row: &Row, column: usize) -> Result<T> {
    serde_json::from_value(row.get::<_, String>(column)?.into()).map_err(|error| unreadable(column, error))
}

fn unreadable(column: usize, error: serde_json::Error) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(column, Type::Text, error.into())
}
