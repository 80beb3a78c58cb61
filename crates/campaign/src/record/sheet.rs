//! What a filled sheet says of each experiment.

use std::collections::HashMap;

use indexmap::IndexMap;
use jominy_base::Matrix;
use jominy_data::Notice;
use jominy_data::dataset::{Dataset, Target};
use jominy_data::error::{DataError, DataNotice};
use jominy_data::schema::{Kind, Variable, is_close, lookup, values};
use jominy_data::spec::Level;
use jominy_table::{Cell, Column, Table, key};

use crate::Error;
use crate::error::LedgerError;
use crate::ledger::{self, Experiment, History, Inputs, Measurement, Report, Specimen, State};

const ID_HEADERS: [&str; 2] = ["id", "编号"];
const STATUS_HEADERS: [&str; 2] = ["status", "状态"];
const FAILED: [&str; 7] = ["failed", "fail", "scrapped", "失败", "报废", "失敗", "報廢"];
const SKIPPED: [&str; 8] = ["skipped", "skip", "cancelled", "canceled", "跳过", "取消", "未做", "跳過"];
/// With these the results tell the state.
const NEUTRAL: [&str; 10] = ["measured", "done", "ok", "pending", "planned", "已测", "完成", "已完成", "待测", "待做"];

struct Filled<'a> {
    table: &'a Table,
    dataset: &'a Dataset,
    status: Option<usize>,
    /// The targets that the sheet has, each with its column.
    targets: Vec<(Target, &'a Column)>,
    /// Each row's inputs as a round would spell them. Empty where the sheet lacks some of the inputs.
    respelt: Vec<Inputs>,
}

/// Each experiment on the sheet as the ledger has it, and as the sheet has it.
pub(super) type Entries = Vec<(Experiment, Report)>;

pub(super) fn read(
    table: &Table,
    dataset: &Dataset,
    history: &History,
) -> Result<(Entries, Vec<crate::Notice>), Error> {
    if dataset.targets.is_empty() {
        dataset.check()?;
    }
    let named = |header: &&str| table.columns.iter().position(|column| key(&column.header.text) == *header);
    let no_ids = || LedgerError::SheetHasNoIds { at: table.source.place.clone() };
    let id_column = ID_HEADERS.iter().find_map(named).ok_or_else(no_ids)?;
    let status = STATUS_HEADERS.iter().filter(|header| dataset.schema.find(header).is_err()).find_map(named);
    let table = &*values::with_words(table, &dataset.schema.words)?;
    let mut notices = Vec::new();
    // This may fail: a sheet of ids and results alone is enough for planned experiments.
    let inputs_read = dataset.schema.read(table);
    let respelt = inputs_read.as_ref().map_or(Vec::new(), |read| ledger::inputs_of(&read.schema.sheet(&read.values)));
    let sheet = Filled { table, dataset, status, targets: targets(table, dataset, &mut notices)?, respelt };
    if sheet.targets.is_empty() && status.is_none() {
        let targets = dataset.targets.iter().map(|target| target.header.clone()).collect();
        return Err(LedgerError::SheetHasNoResults { at: table.source.place.clone(), targets }.into());
    }

    let known: HashMap<String, &Experiment> = history.experiments.iter().map(|each| (key(&each.id), each)).collect();
    let mut entries = Vec::new();
    let mut columns = HashMap::new();
    for (id, rows) in sheet.rows_by_id(id_column, &known)? {
        let own = || Experiment::unplanned(table.columns[id_column].text(rows[0]).into());
        let before = known.get(&id).map_or_else(own, |&known| known.clone());
        if before.inputs().is_empty() {
            inputs_read.as_ref().map_err(Clone::clone)?;
        }
        let headers: Vec<String> = before.inputs().keys().cloned().collect();
        if !columns.contains_key(&headers) {
            columns.insert(headers.clone(), sheet.input_columns(&headers)?);
        }
        let report = sheet.report(&before, &rows, &columns[&headers])?;
        entries.push((before, report));
    }
    notices.extend(
        inputs_read.map_or_else(|_| table.notices.iter().cloned().map(Notice::from).collect(), |read| read.notices),
    );
    notices.retain(|notice| !is_beside_the_point(notice));
    Ok((entries, notices.into_iter().map(Into::into).collect()))
}

/// Here a blank result is pending, and a blank input is as aimed.
fn is_beside_the_point(notice: &Notice) -> bool {
    use DataNotice::{BlanksAsZero, BlanksImputed, ConditionAssumed, TargetBlanks};
    matches!(notice, Notice::Data(TargetBlanks(_) | BlanksImputed(_) | BlanksAsZero(_) | ConditionAssumed { .. }))
}

fn targets<'a>(
    table: &'a Table,
    dataset: &Dataset,
    notices: &mut Vec<Notice>,
) -> Result<Vec<(Target, &'a Column)>, Error> {
    let no_result = FAILED.iter().chain(&SKIPPED).chain(&NEUTRAL).map(|word| (word.to_string(), "NA".into())).collect();
    let mut found = Vec::new();
    for target in &dataset.targets {
        let Some((target, more)) = target.read(table, &no_result)? else { continue };
        let index = target.source.as_ref().map(|source| source.1);
        found.extend(table.columns.iter().find(|column| Some(column.index) == index).map(|column| (target, column)));
        notices.extend(more);
    }
    Ok(found)
}

impl Filled<'_> {
    fn rows_by_id(
        &self,
        column: usize,
        known: &HashMap<String, &Experiment>,
    ) -> Result<IndexMap<String, Vec<usize>>, Error> {
        let mut rows: IndexMap<String, Vec<usize>> = IndexMap::new();
        for row in 0..self.table.rows() {
            let id = jominy_table::plain(&self.table.columns[column].text(row));
            let at = self.table.place(row, column);
            if id.is_empty() && !self.results(row).is_empty() {
                return Err(LedgerError::RowHasNoId { at }.into());
            } else if ledger::is_round_id(&id) && !known.contains_key(&key(&id)) {
                return Err(LedgerError::UnknownId { at, id }.into());
            } else if !id.is_empty() {
                rows.entry(key(&id)).or_default().push(row);
            }
        }
        Ok(rows)
    }

    /// The columns of the inputs that the ledger knows, then of any that the study has gained since.
    fn input_columns(&self, known: &[String]) -> Result<IndexMap<String, usize>, Error> {
        let schema = &self.dataset.schema;
        let todays = schema.sheet(&Matrix::zeros(0, schema.variables.len()));
        let mut found = IndexMap::new();
        for headers in [known, todays.headers()] {
            let variable = |header: &String| Variable::new(header, Kind::Number { decimals: 0 });
            let variables: Vec<Variable> = headers.iter().map(variable).collect();
            let columns = lookup::pair(&variables.iter().map(lookup::Entry::from).collect::<Vec<_>>(), self.table)?;
            for (header, column) in headers.iter().zip(columns) {
                let column = column.filter(|column| !found.values().any(|taken| taken == column));
                found.extend(column.map(|column| (header.clone(), column)));
            }
        }
        Ok(found)
    }

    fn report(&self, before: &Experiment, rows: &[usize], columns: &IndexMap<String, usize>) -> Result<Report, Error> {
        let mut specimens = Vec::new();
        let mut states = Vec::new();
        for &row in rows {
            let state = self.state(row)?;
            let results = if state == State::Measured { self.results(row) } else { IndexMap::new() };
            let base = before.report.specimens.get(specimens.len()).map_or(before.inputs(), |known| &known.made);
            specimens.push(Specimen { made: self.made(row, base, &before.aimed, columns)?, results });
            states.push(state);
        }
        // One specimen that worked is a result, whatever became of the others.
        let state = [State::Measured, State::Failed, State::Skipped].into_iter().find(|state| states.contains(state));
        Ok(Report { state: state.unwrap_or_default(), specimens })
    }

    fn state(&self, row: usize) -> Result<State, Error> {
        let said = |column: &Column| {
            let word = key(&column.text(row));
            let is_in = |words: &[&str]| words.contains(&&*word);
            is_in(&FAILED).then_some(State::Failed).or(is_in(&SKIPPED).then_some(State::Skipped))
        };
        if let Some(status) = self.status {
            let column = &self.table.columns[status];
            if let Some(state) = said(column) {
                return Ok(state);
            } else if !column.cell(row).is_absent() && !NEUTRAL.contains(&&*key(&column.text(row))) {
                let at = self.table.place(row, status);
                let text = column.text(row).into();
                return Err(LedgerError::UnknownStatus { at, text }.into());
            }
        }
        let unmeasured = self.targets.iter().find_map(|(_, column)| said(column)).unwrap_or_default();
        Ok(if self.results(row).is_empty() { unmeasured } else { State::Measured })
    }

    fn results(&self, row: usize) -> IndexMap<String, Measurement> {
        let result =
            |(target, _): &(Target, _)| Some((target.header.clone(), Measurement::of(target.observations[row])?));
        self.targets.iter().filter_map(result).collect()
    }

    /// `base`, with the row's filled cells in place of its own.
    fn made(
        &self,
        row: usize,
        base: &Inputs,
        aimed: &Inputs,
        columns: &IndexMap<String, usize>,
    ) -> Result<Inputs, Error> {
        let mut made = base.clone();
        for (header, &index) in columns {
            let column = &self.table.columns[index];
            let aimed = aimed.get(header).unwrap_or(&None);
            let text = || column.text(row).into_owned();
            let is_category = || column.kind != jominy_table::Kind::Number && aimed.is_none();
            let cell = Some(match (column.cell(row), aimed) {
                (Cell::Blank | Cell::Missing, _) => continue,
                (_, Some(Level::Text(_))) => Level::Text(text()),
                (Cell::Number(number, _), _) if !is_category() => Level::Number(number),
                (Cell::Word, Some(Level::Number(_))) => {
                    let at = self.table.place(row, index);
                    return Err(DataError::NeedsNumber { at, column: header.clone(), text: text() }.into());
                }
                _ => Level::Text(text()),
            });
            let respelt = self.respelt.get(row).and_then(|inputs| inputs.get(header)).filter(|cell| cell.is_some());
            let is_as_aimed = is_same(aimed, &cell) || respelt.is_some_and(|respelt| is_same(aimed, respelt));
            made.insert(header.clone(), if is_as_aimed { aimed.clone() } else { cell });
        }
        Ok(made)
    }
}

pub(super) fn is_same(one: &Option<Level>, other: &Option<Level>) -> bool {
    match (one, other) {
        (Some(Level::Number(one)), Some(Level::Number(other))) => is_close(*one, *other),
        _ => one == other,
    }
}
