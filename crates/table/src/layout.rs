//! Finds a grid's header rows and gives each column its header.
//!
//! The key is the columns that hold numbers: a header row has words in them, and a title has next to none.

use std::ops::Range;

use crate::cell::{Cell, Form};
use crate::cells::Slot;
use crate::grid::Grid;
use crate::header::{Header, Part, key, one_line};
use crate::unit::is_unit;

/// How many rows are looked at to tell the columns' nature.
const SAMPLED: usize = 200;
const MAX_HEADER_ROWS: usize = 4;

pub(crate) struct Layout<'a> {
    pub grid: &'a Grid,
    /// The sheet columns in use.
    pub used: Vec<usize>,
    /// For each sheet column, whether it mostly holds numbers.
    pub numeric: Vec<bool>,
}

/// What one row holds.
#[derive(Clone, Copy, Default)]
pub(crate) struct Profile {
    pub filled: usize,
    /// Quantities in columns of numbers.
    pub numbers: usize,
    /// Words in columns of numbers.
    pub labels: usize,
}

impl<'a> Layout<'a> {
    pub fn new(grid: &'a Grid) -> Self {
        let mut layout = Self { grid, used: grid.used(), numeric: vec![false; grid.columns.len()] };
        for &column in &layout.used {
            let cells = (0..grid.rows.len().min(SAMPLED)).map(|row| layout.cell(row, column));
            let cells: Vec<Cell> = cells.skip_while(|cell| !cell.is_quantity()).take(20).collect();
            let count = |test: fn(&Cell) -> bool| cells.iter().filter(|cell| test(cell)).count();
            layout.numeric[column] = count(|cell| cell.is_quantity()) > count(|cell| *cell == Cell::Word);
        }
        layout
    }

    pub fn cell(&self, row: usize, column: usize) -> Cell {
        let cells = &self.grid.columns[column];
        match cells.get(row) {
            Slot::Blank => Cell::Blank,
            Slot::Number(number) => Cell::Number(number, Form::Plain),
            Slot::Text(index) => Cell::parse(&cells.texts()[index]),
        }
    }

    pub fn filled(&self, row: usize) -> impl Iterator<Item = usize> + Clone {
        self.used.iter().copied().filter(move |&column| !self.grid.is_blank(row, column))
    }

    pub fn text(&self, row: usize, column: usize) -> String {
        one_line(&self.grid.columns[column].text(row))
    }

    pub fn profile(&self, row: usize) -> Profile {
        let mut profile = Profile::default();
        for column in self.filled(row) {
            let cell = if self.numeric[column] { self.cell(row, column) } else { Cell::Blank };
            profile.filled += 1;
            profile.numbers += usize::from(cell.is_quantity());
            profile.labels += usize::from(cell == Cell::Word);
        }
        profile
    }

    /// The stored rows that make the header. Empty where there is none, and then it marks the first row of data.
    pub fn header_rows(&self, told: Option<usize>) -> Range<usize> {
        let found = self.find_header();
        told.map_or(found.clone(), |rows| {
            // Fewer rows than were found means that the upper ones are titles, unless the lowest holds units.
            let drops_titles = rows > 0 && rows < found.len() && !self.is_units_row(found.end - 1);
            let start = if drops_titles { found.end - rows } else { found.start };
            start..start.saturating_add(rows).min(self.grid.rows.len())
        })
    }

    pub fn row_naming(&self, names: &[&str]) -> Option<Range<usize>> {
        let rows = if names.is_empty() { 0 } else { self.grid.rows.len().min(SAMPLED) };
        let has_name =
            |&row: &usize| self.filled(row).any(|column| names.contains(&&*crate::key(&self.text(row, column))));
        (0..rows).find(has_name).map(|row| row..row + 1)
    }

    fn find_header(&self) -> Range<usize> {
        let rows: Vec<Profile> = (0..self.grid.rows.len().min(SAMPLED)).map(|row| self.profile(row)).collect();
        let mut widths: Vec<usize> = rows.iter().map(|row| row.filled).collect();
        widths.sort_unstable();
        let width = widths.get(widths.len() * 3 / 4).copied().unwrap_or(0);
        let is_wide = |row: &Profile| 2 * row.filled > width;
        let is_data = |row: &Profile| is_wide(row) && row.numbers > row.labels;
        let Some(data) = (0..rows.len())
            .find(|&row| is_data(&rows[row]) && rows.get(row + 1).is_none_or(|next| next.numbers > next.labels))
        else {
            let first = rows.iter().position(is_wide).unwrap_or(0);
            return first..first + 1;
        };
        let main = (0..data).filter(|&row| is_wide(&rows[row]) || rows[row].labels > 1 || self.is_numbering(row + 1));
        let main = main.filter(|&row| rows[row].labels > 0);
        let main = main.max_by_key(|&row| (!self.shares_a_level(row), rows[row].labels, rows[row].filled));
        let Some(main) = main else {
            // `25 °C` and `300 °C` over bare numbers are names too.
            let bare = |row: usize| {
                self.filled(row)
                    .filter(|&column| matches!(self.cell(row, column), Cell::Number(_, Form::Plain)))
                    .count()
            };
            let names = rows[data].labels > 0
                || bare(data) == 0 && bare(data + 1) > 0
                || rows[data].filled > rows[data].numbers && self.is_numbering(data);
            return data..data + usize::from(names);
        };
        let mut header = main..main + 1;
        while header.len() < MAX_HEADER_ROWS
            && header.end + 1 < rows.len()
            && self.continues_header(&header, rows[header.end])
        {
            header.end += 1;
        }
        while header.len() < MAX_HEADER_ROWS
            && header.start > 0
            && self.tops_header(header.start - 1, rows[header.start - 1])
        {
            header.start -= 1;
        }
        header
    }

    /// Whether all of a row's numbers count 1, 2, 3 across neighbouring columns, as over repeated readings.
    fn is_numbering(&self, row: usize) -> bool {
        let numbers = self.filled(row).filter_map(|column| Some((column, self.cell(row, column).number()?)));
        let numbers: Vec<(usize, f64)> = numbers.collect();
        let follows =
            |pair: &[(usize, f64)]| pair[1].1 == 1.0 || (pair[1].0 == pair[0].0 + 1 && pair[1].1 == pair[0].1 + 1.0);
        numbers.first().is_some_and(|first| first.1 == 1.0)
            && numbers.windows(2).all(follows)
            && numbers.last().is_some_and(|last| last.1 >= 3.0)
    }

    fn is_units_row(&self, row: usize) -> bool {
        let texts = self.filled(row).filter(|&column| self.cell(row, column) != Cell::Missing);
        let texts: Vec<String> = texts.map(|column| self.text(row, column)).collect();
        let is_element = |text: &str| jominy_alloy::Element::from_symbol(text).is_some();
        let units = texts.iter().filter(|text| !is_element(text) && (is_unit(text) || text.starts_with(['(', '['])));
        let elements = texts.iter().filter(|text| is_element(text) && !is_unit(text)).count();
        elements == 0 && 2 * units.count() >= texts.len().max(1)
    }

    fn continues_header(&self, header: &Range<usize>, profile: Profile) -> bool {
        let row = header.end;
        let fills_gap = self.filled(row).any(|column| self.grid.is_blank(row - 1, column));
        if profile.numbers > 0 {
            let is_under_title = |column: usize| {
                self.cell(row, column)
                    .number()
                    .is_none_or(|number| number == 1.0 || self.grid.is_blank(row - 1, column))
            };
            self.is_numbering(row) && self.filled(row).all(is_under_title)
        } else {
            profile.labels > 0
                && !self.grid.follows_gap(row)
                && (self.is_units_row(row) || (fills_gap || self.translates(row)) && !self.shares_a_level(row))
        }
    }

    /// Whether one of its words is an entry of the same column further down, as in a first run that gave no number.
    /// A row that names every column of numbers, and two or more, is a header still: `Crack` may stand over `Crack`.
    fn shares_a_level(&self, row: usize) -> bool {
        if self.profile(row).labels >= self.numeric.iter().filter(|&&is_numeric| is_numeric).count().max(2) {
            return false;
        }
        let mut measured =
            (row + 1..self.grid.rows.len().min(SAMPLED)).filter(|&later| self.profile(later).numbers > 0);
        let levels = self.filled(row).filter(|&column| !self.numeric[column] && self.cell(row, column) == Cell::Word);
        measured.any(|later| levels.clone().any(|column| self.text(later, column) == self.text(row, column)))
    }

    /// A second full row of names, as in a header in two languages.
    fn translates(&self, row: usize) -> bool {
        self.filled(row).count() > 1 && self.filled(row - 1).all(|column| self.cell(row, column) == Cell::Word)
    }

    fn tops_header(&self, row: usize, profile: Profile) -> bool {
        let Some(first) = self.filled(row).next() else { return false };
        let is_note = self
            .filled(row)
            .any(|column| self.text(row, column).contains([':', '：']) || self.text(row, column).starts_with('#'));
        if self.grid.follows_gap(row + 1) || profile.numbers > 0 || is_note {
            return false;
        }
        let below: Vec<usize> = self.filled(row + 1).collect();
        let covers_part = self.merged_to(row, first).is_some_and(|last| last > first && Some(&last) < below.last());
        profile.filled > 1
            || self.is_units_row(row + 1)
            || covers_part
            || below.first().is_some_and(|&left| left < first)
    }

    /// The last column of the merge that starts in a cell.
    fn merged_to(&self, row: usize, column: usize) -> Option<usize> {
        let mut merges = self.grid.merges.iter();
        merges
            .find(|merge| (merge.rows.0, merge.columns.0 as usize) == (self.grid.rows[row], column))
            .map(|merge| merge.columns.1 as usize)
    }

    /// The last column that a header cell covers. Text files lose merges, so there it reaches over the blanks beside it.
    fn reach(&self, header: &Range<usize>, row: usize, column: usize) -> usize {
        let has_below = |column: usize| (row + 1..header.end).any(|below| !self.grid.is_blank(below, column));
        let is_free = |column: usize| (header.start..=row).all(|above| self.grid.is_blank(above, column));
        let is_lowest_name = row + 2 == header.end && self.is_units_row(row + 1);
        self.merged_to(row, column).unwrap_or_else(|| {
            let free = (column + 1..self.grid.columns.len()).take_while(|&next| is_free(next));
            let last = free.filter(|&next| has_below(next)).last();
            last.filter(|_| has_below(column) && !is_lowest_name).unwrap_or(column)
        })
    }

    /// The header of every sheet column.
    pub fn headers(&self, header: &Range<usize>) -> Vec<Header> {
        let mut parts: Vec<Vec<Part>> = self.grid.columns.iter().map(|_| Vec::new()).collect();
        for row in header.clone() {
            let in_units_row = row > header.start && row + 1 == header.end && self.is_units_row(row);
            for column in self.filled(row) {
                let text = self.text(row, column);
                let last = self.reach(header, row, column);
                for covered in parts.iter_mut().take(last.max(column) + 1).skip(column) {
                    if covered.last().is_none_or(|above| key(&above.text) != key(&text)) {
                        covered.push(Part { text: text.clone(), spans: last > column, in_units_row });
                    }
                }
            }
        }
        // Under a title whose other columns have names, a column with only that title has none.
        let titles: Vec<String> = parts
            .iter()
            .flat_map(|parts| parts.iter().rev().skip(1))
            .filter(|part| part.spans)
            .map(|part| part.text.clone())
            .collect();
        let header = |parts: &Vec<Part>| match parts.last() {
            Some(title) if title.spans && titles.contains(&title.text) => {
                Header { full: title.text.clone(), ..Header::default() }
            }
            _ => Header::from_parts(parts),
        };
        parts.iter().map(header).collect()
    }
}
