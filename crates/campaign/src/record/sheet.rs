//! What a filled sheet says of each experiment.

use std::collections::HashMap;

use indexmap::IndexMap;
use jominy_data::Notice;
use jominy_data::dataset::Dataset;
use jominy_data::error::DataNotice;
use jominy_data::schema::{is_close, values};
use jominy_data::spec::Level;
use jominy_table::{Cell, Kind, Place, Table, key};

use super::columns::{self, Columns, Results, is_neutral, state_named};
use crate::Error;
use crate::error::{LedgerError, LedgerNotice, Mention};
use crate::ledger::{self, Experiment, History, Inputs, Measurement, Stamp, State};

pub(super) struct Contents {
    /// The file's name.
    pub source: String,
    /// It was typed beside the ledger's own values.
    pub is_on_screen: bool,
    pub entries: Vec<Entry>,
    /// Columns of numbers that nothing reads, and the targets whose columns a sheet of ours has lost.
    pub lost: Option<(Vec<String>, Vec<String>)>,
    pub notices: Vec<crate::Notice>,
}

/// One experiment as the ledger has it, and its rows on the sheet.
pub(super) struct Entry {
    pub before: Experiment,
    pub rows: Vec<Row>,
    /// The revision in its stamp.
    pub based_on: Option<u64>,
    /// Its writer had seen all that is recorded of it.
    pub is_current: bool,
}

/// The filled cells of one row.
#[derive(Default)]
pub(super) struct Row {
    pub made: Inputs,
    pub results: IndexMap<String, Measurement>,
    /// The status column's word that there are no results.
    pub status: Option<State>,
    /// The targets whose own cell has such a word.
    pub unmeasured: IndexMap<String, State>,
}

struct Reader<'a> {
    table: &'a Table,
    dataset: &'a Dataset,
    columns: &'a Columns,
    /// Each row's inputs as a round would spell them. Empty where the sheet lacks some of the inputs.
    respelt: Vec<Inputs>,
    /// Words where a number belongs.
    unread: Vec<(Place, Mention)>,
    /// Marks such as `n/a`.
    absent: Vec<Mention>,
}

pub(super) fn read(table: &Table, dataset: &Dataset, history: &History) -> Result<Contents, Error> {
    if dataset.all_targets().next().is_none() {
        dataset.check()?;
    }
    let table = &*values::with_words(table, &dataset.schema.words)?;
    let columns = &Columns::new(table, dataset, dataset.all_targets())?;
    let lacks = |header: &String| columns.results.iter().all(|results| results.target.header != *header);
    let lacking: Vec<String> = dataset.all_targets().map(|target| target.header.clone()).filter(lacks).collect();
    if columns.results.is_empty() && columns.status.is_none() {
        return Err(LedgerError::SheetHasNoResults { at: table.source.place.clone(), targets: lacking }.into());
    }
    // This may fail: a sheet of ids and results alone is enough for planned experiments.
    let inputs_read = dataset.schema.read(table);
    let respelt = inputs_read.as_ref().map_or(Vec::new(), |read| ledger::inputs_of(&read.schema.sheet(&read.values)));
    let mut reader = Reader { table, dataset, columns, respelt, unread: Vec::new(), absent: Vec::new() };

    let known = history.experiments.iter().chain(&history.withdrawn);
    let known: HashMap<String, &Experiment> = known.map(|each| (key(&each.id), each)).collect();
    let mut entries = Vec::new();
    let mut inputs = HashMap::new();
    for (id, rows) in reader.rows_by_id(&known)? {
        let own = || Experiment::unplanned(table.columns[columns.id].text(rows[0]).into());
        let before = known.get(&id).map_or_else(own, |&known| known.clone());
        let headers: Vec<String> = before.inputs().keys().cloned().collect();
        if !inputs.contains_key(&headers) {
            inputs.insert(headers.clone(), columns::inputs(table, dataset, &headers)?);
        }
        entries.push(reader.entry(before, &rows, &inputs[&headers])?);
    }
    if let Some((at, _)) = reader.unread.first().cloned() {
        let entries = reader.unread.into_iter().map(|(_, mention)| mention).collect();
        return Err(LedgerError::EntriesUnread { at: Some(at), entries }.into());
    }
    if entries.iter().any(|entry| entry.before.inputs().is_empty()) {
        inputs_read.as_ref().map_err(Clone::clone)?;
    }

    let inputs: Vec<usize> = inputs.values().flat_map(IndexMap::values).copied().collect();
    let unread = columns.unread(table, &inputs, dataset, history).into_iter().map(|at| &table.columns[at]);
    let numbers = unread.clone().filter(|column| column.kind == Kind::Number);
    let numbers: Vec<String> = numbers.map(|column| column.header.text.clone()).collect();
    let unread: Vec<String> = unread.map(|column| column.header.text.clone()).collect();
    let of_inputs =
        inputs_read.map_or_else(|_| table.notices.iter().cloned().map(Notice::from).collect(), |it| it.notices);
    let notices = columns.notices.iter().cloned().chain(of_inputs).filter(|notice| !is_beside_the_point(notice));
    let own = [
        (!unread.is_empty()).then_some(LedgerNotice::ColumnsNotRecorded { columns: unread }),
        (!reader.absent.is_empty()).then_some(LedgerNotice::EntriesNotRecorded { entries: reader.absent }),
    ];
    let file = std::path::Path::new(&table.source.place.file).file_name().unwrap_or_default();
    Ok(Contents {
        source: file.to_string_lossy().into(),
        is_on_screen: false,
        entries,
        lost: (columns.stamp.is_some() && !numbers.is_empty() && !lacking.is_empty()).then_some((numbers, lacking)),
        notices: notices.map(Into::into).chain(own.into_iter().flatten().map(Into::into)).collect(),
    })
}

/// Here a blank result is pending, and a blank input is as aimed.
fn is_beside_the_point(notice: &Notice) -> bool {
    use DataNotice::{BlanksAsZero, BlanksImputed, ConditionAssumed, TargetBlanks};
    matches!(notice, Notice::Data(TargetBlanks(_) | BlanksImputed(_) | BlanksAsZero(_) | ConditionAssumed { .. }))
}

impl Reader<'_> {
    fn rows_by_id(&self, known: &HashMap<String, &Experiment>) -> Result<IndexMap<String, Vec<usize>>, Error> {
        let mut rows: IndexMap<String, Vec<usize>> = IndexMap::new();
        for row in 0..self.table.rows() {
            let id = jominy_table::plain(&self.table.columns[self.columns.id].text(row));
            let at = self.table.place(row, self.columns.id);
            let mut results = self.columns.results.iter().flat_map(|results| &results.columns);
            if id.is_empty() && results.any(|&column| !self.table.columns[column].cell(row).is_absent()) {
                return Err(LedgerError::RowHasNoId { at }.into());
            } else if ledger::is_round_id(&id) && !known.contains_key(&key(&id)) {
                return Err(LedgerError::UnknownId { at, id }.into());
            } else if !id.is_empty() {
                rows.entry(key(&id)).or_default().push(row);
            }
        }
        Ok(rows)
    }

    fn entry(&mut self, before: Experiment, rows: &[usize], inputs: &IndexMap<String, usize>) -> Result<Entry, Error> {
        let mut based_on = None;
        let mut filled = Vec::new();
        for &row in rows {
            based_on = based_on.or(self.stamp(row, &before)?);
            let mut found = Row { made: self.made(row, &before, inputs), status: self.status(row)?, ..Row::default() };
            self.columns.results.iter().for_each(|results| self.result(row, &before.id, results, &mut found));
            filled.push(found);
        }
        let is_current = based_on >= before.versions.last().map(|version| version.revision);
        Ok(Entry { before, rows: filled, based_on, is_current })
    }

    /// The revision in a row's stamp. An experiment of one's own often starts as a copy of another's row.
    fn stamp(&self, row: usize, experiment: &Experiment) -> Result<Option<u64>, LedgerError> {
        let Some(column) = self.columns.stamp else { return Ok(None) };
        match Stamp::parse(&self.table.columns[column].text(row)) {
            Some(stamp) if experiment.round.is_some() && !stamp.is_of(experiment) => {
                Err(LedgerError::StampOfAnother { at: self.table.place(row, column), id: experiment.id.clone() })
            }
            stamp => Ok(stamp.map(|stamp| stamp.revision)),
        }
    }

    fn status(&self, row: usize) -> Result<Option<State>, LedgerError> {
        let Some(status) = self.columns.status else { return Ok(None) };
        let column = &self.table.columns[status];
        let text = column.text(row);
        match state_named(&text) {
            None if !column.cell(row).is_absent() && !is_neutral(&text) => {
                Err(LedgerError::UnknownStatus { at: self.table.place(row, status), text: text.into() })
            }
            state => Ok(state),
        }
    }

    fn result(&mut self, row: usize, id: &str, Results { target, columns }: &Results, found: &mut Row) {
        let result = Measurement::of(target, row);
        found.results.extend(result.clone().map(|result| (target.header.clone(), result)));
        if target.word(row).is_some() {
            return;
        }
        for &at in columns {
            let column = &self.table.columns[at];
            let text = column.text(row);
            let mention = Mention::new(id, &column.header.text, &text);
            match (column.cell(row), state_named(&text)) {
                (_, Some(state)) if result.is_none() => _ = found.unmeasured.insert(target.header.clone(), state),
                (Cell::Word | Cell::Balance, None) if !is_neutral(&text) => {
                    self.unread.push((self.table.place(row, at), mention));
                }
                (Cell::Word | Cell::Missing, _) => self.absent.push(mention),
                _ => {}
            }
        }
    }

    fn made(&mut self, row: usize, before: &Experiment, columns: &IndexMap<String, usize>) -> Inputs {
        let mut made = Inputs::new();
        for (header, &index) in columns {
            let column = &self.table.columns[index];
            let aimed = before.aimed.get(header).unwrap_or(&None);
            let is_number = match aimed {
                Some(level) => matches!(level, Level::Number(_)),
                None => is_numeric_input(self.dataset, header),
            };
            let cell = Some(match column.cell(row) {
                Cell::Blank | Cell::Missing => continue,
                Cell::Number(number, _) if is_number => Level::Number(self.unscaled(number, aimed)),
                Cell::Word if is_number => {
                    let mention = Mention::new(&before.id, header, column.text(row));
                    self.unread.push((self.table.place(row, index), mention));
                    continue;
                }
                _ => Level::Text(column.text(row).into_owned()),
            });
            let respelt = self.respelt.get(row).and_then(|inputs| inputs.get(header)).filter(|cell| cell.is_some());
            let is_as_aimed = is_same(aimed, &cell) || respelt.is_some_and(|respelt| is_same(aimed, respelt));
            made.insert(header.clone(), if is_as_aimed { aimed.clone() } else { cell });
        }
        made
    }

    /// Results typed with decimal commas into a text file make our own `1.125` read as 1125.
    fn unscaled(&self, number: f64, aimed: &Option<Level>) -> f64 {
        let has_commas = self.table.notices.contains(&jominy_table::Notice::DecimalCommas);
        match *aimed {
            Some(Level::Number(aimed)) if has_commas && is_close(number, 1000.0 * aimed) => aimed,
            _ => number,
        }
    }
}

pub(super) fn is_numeric_input(dataset: &Dataset, header: &str) -> bool {
    dataset.schema.find(header).is_ok_and(|at| dataset.schema.variables[at].levels().is_empty())
}

pub(super) fn is_same(one: &Option<Level>, other: &Option<Level>) -> bool {
    match (one, other) {
        (Some(Level::Number(one)), Some(Level::Number(other))) => is_close(*one, *other),
        _ => one == other,
    }
}
