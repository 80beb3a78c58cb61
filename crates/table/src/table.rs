//! A table read from a file: typed columns that remember their cells.

use std::collections::HashMap;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use crate::body::Body;
use crate::cells::{Cells, Entry, Slot};
use crate::error::LISTED;
use crate::grid::Grid;
use crate::layout::Layout;
use crate::number::{Decimal, Evidence};
use crate::workbook::Workbook;
use crate::{
    Column, Error, Header, Kind, MAX_BYTES, MAX_COLUMNS, Notice, Place, Sheet, Source, choice, delimited, duration,
    letter, percent,
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ReadOptions {
    /// A sheet's name, or its position from 1. By default, the first that holds a table.
    pub sheet: Option<String>,
    /// Whether all sheets with that sheet's layout are read, one under the other.
    pub stack_sheets: bool,
    pub header_rows: Option<usize>,
    /// The first row with one of these names, as [`key`] spells them, is the whole header.
    pub header_names: &'static [&'static str],
    /// A label such as `gbk`. By default it is detected.
    pub encoding: Option<String>,
    /// The code of the user's language, which helps to tell the encoding of a few words.
    pub language: &'static str,
    /// Settles `1,234`. By default the file's other numbers do.
    pub decimal: Option<Decimal>,
}

#[derive(Clone, Debug)]
pub struct Table {
    pub source: Source,
    pub columns: Vec<Column>,
    /// The sheet's number of each row of the body, rising. That of a stacked sheet includes its offset.
    pub sheet_rows: Vec<u32>,
    pub notices: Vec<Notice>,
}

impl Table {
    pub fn read(path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        let name = path.display().to_string();
        let failure = |error| Error::unreadable(path, &error);
        let file = std::fs::File::open(path).map_err(failure)?;
        let size = file.metadata().map_err(failure)?.len();
        check_size(size, &name)?;
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(failure)?;
        Self::from_bytes(&name, &bytes, options)
    }

    /// The format is told from the content. `name` is what messages call the file.
    pub fn from_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Self, Error> {
        check_size(bytes.len() as u64, name)?;
        let mut source = Source { place: Place::file(name), ..Source::default() };
        match Workbook::open(bytes, &source.place)? {
            Some(workbook) => choice::table(workbook, source, options),
            None => Self::from_grid(delimited::read(bytes, options, &mut source)?, source, options),
        }
    }

    /// Columns that are already apart, as a data frame's are. Rows are numbered as if the header were row 1.
    pub fn from_columns<V: Into<Entry>>(name: &str, columns: Vec<(String, Vec<V>)>) -> Result<Self, Error> {
        let source = Source { place: Place::file(name), header_rows: vec![1], ..Source::default() };
        let Some(expected) = columns.first().map(|(_, values)| values.len()) else {
            return Err(Error::EmptyFile { at: source.place });
        };
        if columns.len() > MAX_COLUMNS {
            return Err(Error::TooManyColumns { at: source.place, limit: MAX_COLUMNS });
        }
        if let Some((column, values)) = columns.iter().find(|(_, values)| values.len() != expected) {
            return Err(Error::UnequalColumns { column: column.clone(), found: values.len(), expected });
        }
        let column = |((header, values), index): ((String, Vec<V>), u32)| {
            Column::new(index, Header::parse(&header), Cells::of_entries(values.into_iter().map(Into::into)))
        };
        let columns = columns.into_iter().zip(0..).map(column).collect();
        let mut table = Self { source, columns, sheet_rows: (2..expected as u32 + 2).collect(), notices: Vec::new() };
        table.settle_numbers(Evidence::default(), None, None);
        table.name_columns_apart();
        Ok(table)
    }

    pub fn rows(&self) -> usize {
        self.sheet_rows.len()
    }

    /// The cell in a row of the body and one of [`Self::columns`].
    pub fn place(&self, row: usize, column: usize) -> Place {
        self.source.at(self.columns[column].index, self.sheet_rows[row])
    }

    /// That cell's address, such as `D17`, or among stacked sheets `March!D17`.
    pub fn address(&self, row: usize, column: usize) -> String {
        let Place { sheet, cell, .. } = self.place(row, column);
        let sheet = sheet.filter(|_| !self.source.stacked.is_empty());
        sheet.into_iter().chain(cell).collect::<Vec<_>>().join("!")
    }

    pub fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            source: self.source.clone(),
            columns: self.columns.iter().map(|column| column.select(rows)).collect(),
            sheet_rows: rows.iter().map(|&row| self.sheet_rows[row]).collect(),
            notices: self.notices.clone(),
        }
    }

    /// Every row and column again, with exact numbers and texts, under a header of one row.
    pub fn sheet(&self) -> Sheet {
        Sheet::from_cells(self.columns.iter().map(|column| (column.header.text.clone(), column.cells.clone())))
    }

    pub(crate) fn from_grid(mut grid: Grid, mut source: Source, options: &ReadOptions) -> Result<Self, Error> {
        if grid.rows.is_empty() {
            return Err(Error::EmptyFile { at: source.place });
        }
        let layout = Layout::new(&grid);
        let header = layout.row_naming(options.header_names).unwrap_or_else(|| layout.header_rows(options.header_rows));
        let headers = layout.headers(&header);
        let mut notices = Vec::from_iter(header.is_empty().then_some(Notice::NoHeader));
        let rows = Body::new(&layout, header.clone(), &headers).rows(&source.place, &mut notices)?;
        check_formulas(&grid, &header, &headers, &rows, &source.place)?;
        if rows.is_empty() {
            return Err(Error::NoRows { at: source.place });
        }
        if rows.len() > crate::MAX_ROWS {
            return Err(Error::TooManyRows { at: source.place, limit: crate::MAX_ROWS });
        }
        let titles = (0..header.start).flat_map(|row| layout.filled(row).map(move |column| (row, column)));
        source.title = titles.take(20).map(|(row, column)| layout.text(row, column)).collect::<Vec<_>>().join(" ");
        source.header_rows = grid.rows[header].to_vec();
        notices.extend(fill_merged(&mut grid, &rows));

        let column = |(index, (cells, header)): (usize, (Cells, Header))| {
            let cells = (cells.len() > 0).then(|| cells.keep(&rows))?;
            let is_kept = !header.full.is_empty() || cells.iter().any(|slot| slot != Slot::Blank);
            is_kept.then(|| Column::new(index as u32, header, cells))
        };
        let cells: Vec<_> = std::mem::take(&mut grid.columns).into_iter().zip(headers).enumerate().collect();
        let columns = if rows.len() > 5_000 {
            cells.into_par_iter().filter_map(column).collect()
        } else {
            cells.into_iter().filter_map(column).collect()
        };
        let mut table = Self { source, columns, sheet_rows: rows.iter().map(|&row| grid.rows[row]).collect(), notices };
        table.settle_numbers(grid.evidence, options.decimal, grid.likely);
        table.name_columns_apart();
        Ok(table)
    }

    /// `1,234` is read by what the user said, else by its column, else by the whole file. A mere guess gets a notice.
    fn settle_numbers(&mut self, mut evidence: Evidence, told: Option<Decimal>, likely: Option<Decimal>) {
        self.columns.iter().for_each(|column| evidence.add(column.evidence()));
        if evidence.verdict() == Some(Decimal::Comma) {
            self.notices.push(Notice::DecimalCommas);
        }
        for index in 0..self.columns.len() {
            let column = &mut self.columns[index];
            let known = told.or(column.evidence().verdict()).or(evidence.verdict()).or_else(|| column.mark_by_size());
            let mark = known.or(likely).unwrap_or(Decimal::Point);
            // Nobody doubts `1.234` unless the file gives a reason to. Among points, `30,6` may be two numbers.
            let guessed = column
                .first_ambiguous()
                .filter(|&row| known.is_none() && (column.text(row).contains(',') || mark == Decimal::Comma));
            let stray = column.first_decimal_comma().filter(|_| told.is_none() && evidence.points > evidence.commas);
            let doubtful = guessed.or(stray).map(|row| (row, column.text(row).into_owned()));
            column.settle(mark);
            if let Some((row, text)) = doubtful.filter(|_| column.kind == Kind::Number) {
                let (column, read_as) = (column.header.text.clone(), column.text(row).into_owned());
                self.notices.push(Notice::AmbiguousNumber { at: self.place(row, index), column, text, read_as });
            }
        }
        self.settle_scales();
    }

    /// Says how times and half-formatted percentages were read.
    pub(crate) fn settle_scales(&mut self) {
        duration::keep_clocks(&mut self.columns);
        for index in 0..self.columns.len() {
            if self.columns[index].kind != Kind::Number {
                continue;
            }
            let mixed = percent::one_scale(&mut self.columns[index]);
            let cells = &self.columns[index];
            let column = || cells.header.text.clone();
            let number = |row: usize| cells.cell(row).number().unwrap_or_default();
            let percentages = mixed.first().map(|&row| Notice::PercentagesMixed {
                column: column(),
                count: mixed.len(),
                cells: mixed.iter().take(LISTED).map(|&row| self.address(row, index)).collect(),
                read_as: number(row),
            });
            let times = duration::first(cells).map(|row| Notice::TimesRead {
                column: column(),
                text: cells.text(row).into(),
                read_as: number(row),
                unit: cells.header.unit.clone().unwrap_or_default(),
            });
            self.notices.extend(percentages.into_iter().chain(times));
        }
    }

    /// Repeated headers are told apart by the title above them, or failing that by their letter.
    pub(crate) fn name_columns_apart(&mut self) {
        for column in self.columns.iter_mut().filter(|column| column.header.text.is_empty()) {
            column.header.text = format!("column {}", column.letter());
        }
        for by_letter in [false, true] {
            let mut alike: HashMap<String, Vec<usize>> = HashMap::new();
            self.columns
                .iter()
                .enumerate()
                .for_each(|(index, column)| alike.entry(column.header.text.clone()).or_default().push(index));
            let mut repeats: Vec<_> = alike.into_iter().filter(|(_, columns)| columns.len() > 1).collect();
            repeats.sort_by_key(|(_, columns)| columns[0]);
            for (text, columns) in repeats {
                let group = |index: usize| self.columns[index].header.group.clone();
                let groups: Vec<_> = columns.iter().map(|&index| group(index)).collect();
                for (&index, group) in columns.iter().zip(&groups) {
                    let column = &mut self.columns[index];
                    match group {
                        _ if by_letter => column.header.text = format!("{}: {text}", column.letter()),
                        Some(title) if groups.iter().any(|other| other != group) => {
                            column.header.text = format!("{title}: {text}")
                        }
                        _ => {}
                    }
                }
                if by_letter {
                    let letters = columns.iter().map(|&index| self.columns[index].letter()).collect();
                    self.notices.push(Notice::SameHeader { header: text, letters });
                }
            }
        }
    }
}

fn check_size(size: u64, name: &str) -> Result<(), Error> {
    if size > MAX_BYTES {
        Err(Error::FileTooLarge { at: Place::file(name), limit_mb: MAX_BYTES / 1_000_000 })
    } else {
        Ok(())
    }
}

/// A formula with no saved value would pass for a blank, and a blank element for none. Skipped rows do not matter.
fn check_formulas(
    grid: &Grid,
    header: &Range<usize>,
    headers: &[Header],
    body: &[usize],
    at: &Place,
) -> Result<(), Error> {
    let matters = |&&(row, column): &&(u32, usize)| {
        let is_named = header.is_empty() || headers.get(column).is_some_and(|header| !header.full.is_empty());
        match grid.rows.binary_search(&row) {
            Ok(row) => header.contains(&row) || is_named && body.binary_search(&row).is_ok(),
            Err(next) => is_named && (next == header.end || body.binary_search(&next.wrapping_sub(1)).is_ok()),
        }
    };
    let mut unsaved = grid.unsaved.iter().filter(matters);
    match unsaved.next() {
        Some(&(row, column)) => {
            Err(Error::FormulaNotSaved { at: at.at(column as u32, row), count: 1 + unsaved.count() })
        }
        None => Ok(()),
    }
}

/// A cell merged down a column holds for every row that it covers.
fn fill_merged(grid: &mut Grid, body: &[usize]) -> Option<Notice> {
    let mut cells = Vec::new();
    for merge in grid.merges.iter().filter(|merge| merge.rows.1 > merge.rows.0) {
        let Some(top) = grid.rows.binary_search(&merge.rows.0).ok().filter(|top| body.binary_search(top).is_ok())
        else {
            continue;
        };
        let Some(column) =
            grid.columns.get_mut(merge.columns.0 as usize).filter(|column| column.get(top) != Slot::Blank)
        else {
            continue;
        };
        let covered = (top + 1..grid.rows.len()).take_while(|&row| grid.rows[row] <= merge.rows.1);
        covered.for_each(|row| column.set(row, column.get(top)));
        cells.push(format!("{0}{1}:{0}{2}", letter(merge.columns.0), merge.rows.0, merge.rows.1));
    }
    (!cells.is_empty())
        .then(|| Notice::MergedCellsFilled { count: cells.len(), cells: cells.into_iter().take(LISTED).collect() })
}
