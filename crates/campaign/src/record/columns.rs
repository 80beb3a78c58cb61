//! Which of a filled sheet's columns is which.

use std::borrow::Borrow;

use indexmap::IndexMap;
use jominy_base::Matrix;
use jominy_data::Notice;
use jominy_data::dataset::{Dataset, Target};
use jominy_data::error::{DataError, DataNotice};
use jominy_data::schema::{Kind, Variable, lookup};
use jominy_table::{Cell, ReadOptions, Table, key};

use crate::Error;
use crate::error::LedgerError;
use crate::ledger::{History, STAMP_HEADER, State};

const ID_HEADERS: [&str; 2] = ["id", "编号"];
pub(super) const STATUS_HEADERS: [&str; 2] = ["status", "状态"];
/// What a round's sheet has besides inputs, results and predictions, whether or not its ledger noted them.
const OUR_HEADERS: [&str; 4] = ["reason", "chance", "outside", "candidate"];
const PREDICTION_ENDINGS: [&str; 4] = ["_pred", "_low", "_high", "_sd"];

const FAILED: [&str; 7] = ["failed", "fail", "scrapped", "失败", "报废", "失敗", "報廢"];
const SKIPPED: [&str; 8] = ["skipped", "skip", "cancelled", "canceled", "跳过", "取消", "未做", "跳過"];
pub(super) const WAITING: [&str; 2] = ["waiting", "等待"];
/// With these the results tell the state.
const NEUTRAL: [&str; 10] = ["measured", "done", "ok", "pending", "planned", "已测", "完成", "已完成", "待测", "待做"];

pub(super) struct Columns {
    pub id: usize,
    pub status: Option<usize>,
    pub stamp: Option<usize>,
    /// The targets that the sheet has.
    pub results: Vec<Results>,
    pub notices: Vec<Notice>,
}

pub(super) struct Results {
    /// With no observations where its column is mostly words.
    pub target: Target,
    /// Its own column or its first reading, and then its other readings and its deviation.
    pub columns: Vec<usize>,
}

/// The state that a word names, if it says that there is no result.
pub(super) fn state_named(text: &str) -> Option<State> {
    let word = key(text);
    let states = [(&FAILED[..], State::Failed), (&SKIPPED, State::Skipped), (&WAITING, State::Pending)];
    states.into_iter().find(|(words, _)| words.contains(&&*word)).map(|(_, state)| state)
}

/// The words that may stand in place of a result.
pub fn state_words() -> impl Iterator<Item = &'static str> {
    FAILED.into_iter().chain(SKIPPED).chain(WAITING).chain(NEUTRAL)
}

pub(super) fn is_neutral(text: &str) -> bool {
    NEUTRAL.contains(&&*key(text))
}

/// Reads a filled sheet. One with few numbers, or with words among them, misleads the guess at where a table's header
/// ends; but a sheet's header is the row that says `id`.
pub fn read_sheet<T: Borrow<Table>, E>(
    options: &ReadOptions,
    read: impl Fn(&ReadOptions) -> Result<T, E>,
) -> Result<T, E> {
    let has_ids = |table: &T| ID_HEADERS.iter().any(|header| named(table.borrow(), header).is_some());
    let guessed = read(options);
    if options.header_rows.is_some() || guessed.as_ref().is_ok_and(has_ids) {
        return guessed;
    }
    read(&ReadOptions { header_names: &ID_HEADERS, ..options.clone() }).ok().filter(has_ids).map_or(guessed, Ok)
}

fn named(table: &Table, header: &str) -> Option<usize> {
    table.columns.iter().position(|column| key(&column.header.text) == header)
}

impl Columns {
    pub fn new<'a>(
        table: &Table,
        dataset: &Dataset,
        mut targets: impl Iterator<Item = &'a Target>,
    ) -> Result<Self, Error> {
        let named = |header: &&str| named(table, header);
        let no_ids = || LedgerError::SheetHasNoIds { at: table.source.place.clone() };
        let mut columns = Self {
            id: ID_HEADERS.iter().find_map(named).ok_or_else(no_ids)?,
            status: STATUS_HEADERS.iter().filter(|header| dataset.schema.find(header).is_err()).find_map(named),
            stamp: named(&STAMP_HEADER),
            results: Vec::new(),
            notices: Vec::new(),
        };
        targets.try_for_each(|target| columns.find_results(table, target))?;
        Ok(columns)
    }

    fn find_results(&mut self, table: &Table, target: &Target) -> Result<(), Error> {
        // `fail` and `ok` are results where they are the target's own words.
        let is_state = |word: &&str| !target.is_words() || target.place_of_word(word).is_none();
        let no_result = state_words().filter(is_state).map(|word| (word.into(), "NA".into())).collect();
        let (target, notices) = match target.read(table, &no_result) {
            Ok(Some(found)) => found,
            Ok(None) => return Ok(()),
            // The caller names each word with its experiment.
            Err(jominy_data::Error::Data(DataError::NeedsNumber { at, .. })) => {
                let holds = |&column: &usize| (0..table.rows()).any(|row| table.place(row, column) == at);
                let columns = (0..table.columns.len()).filter(holds).collect();
                self.results.push(Results { target: Target::new(&target.header, target.spec.clone()), columns });
                return Ok(());
            }
            Err(error) => return Err(error.into()),
        };
        let index = target.source.as_ref().map(|source| source.1);
        let mut columns = Vec::from_iter(table.columns.iter().position(|column| Some(column.index) == index));
        let further = notices.iter().flat_map(|notice| match notice {
            Notice::Data(DataNotice::ReadingColumns { columns, .. }) => &columns[..],
            Notice::Data(DataNotice::DeviationColumn { column, .. }) => std::slice::from_ref(column),
            _ => &[],
        });
        columns.extend(further.filter_map(|text| table.columns.iter().position(|column| column.header.text == *text)));
        columns.dedup();
        self.results.push(Results { target, columns });
        self.notices.extend(notices);
        Ok(())
    }

    /// The filled columns that nothing reads, and that were not filled by us.
    pub fn unread(&self, table: &Table, inputs: &[usize], dataset: &Dataset, history: &History) -> Vec<usize> {
        let results = self.results.iter().flat_map(|results| &results.columns);
        let read: Vec<&usize> =
            results.chain(inputs).chain(&self.status).chain(&self.stamp).chain([&self.id]).collect();
        let is_ours = |header: &String| {
            history.prefilled.contains(header)
                || OUR_HEADERS.contains(&&**header)
                || PREDICTION_ENDINGS
                    .iter()
                    .any(|ending| header.ends_with(ending) && is_predicted(table, header, ending))
                || dataset.word_targets.iter().any(|target| header.starts_with(&format!("{}_chance_", target.header)))
                || dataset.computed.iter().any(|computed| computed.name == *header)
        };
        let is_unread = |at: &usize| {
            let column = &table.columns[*at];
            !read.contains(&at) && !is_ours(&column.header.text) && column.cells().any(|cell| cell != Cell::Blank)
        };
        (0..table.columns.len()).filter(is_unread).collect()
    }
}

fn is_predicted(table: &Table, header: &str, ending: &str) -> bool {
    let predicted = format!("{}_pred", header.trim_end_matches(ending));
    table.columns.iter().any(|column| column.header.text == predicted)
}

/// The columns of the inputs that the ledger knows, then of any that the study has gained since.
pub(super) fn inputs(table: &Table, dataset: &Dataset, known: &[String]) -> Result<IndexMap<String, usize>, Error> {
    let schema = &dataset.schema;
    let todays = schema.sheet(&Matrix::zeros(0, schema.variables.len()));
    let mut found = IndexMap::new();
    for headers in [known, todays.headers()] {
        let variable = |header: &String| Variable::new(header, Kind::Number { decimals: 0 });
        let variables: Vec<Variable> = headers.iter().map(variable).collect();
        let columns = lookup::pair(&variables.iter().map(lookup::Entry::from).collect::<Vec<_>>(), table)?;
        for (header, column) in headers.iter().zip(columns) {
            let column = column.filter(|column| !found.values().any(|taken| taken == column));
            found.extend(column.map(|column| (header.clone(), column)));
        }
    }
    Ok(found)
}
