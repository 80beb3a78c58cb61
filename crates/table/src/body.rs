//! Which rows under the header are data: not notes, totals, repeats of the header, or whatever follows the table.

use std::ops::Range;

use crate::cells::Slot;
use crate::error::LISTED;
use crate::header::{Header, key};
use crate::layout::Layout;
use crate::{Cell, Error, Notice, Place, summary};

#[derive(Clone, Copy, PartialEq)]
enum Line {
    Data,
    Note,
    Summary,
    Header,
    /// The start of something else under the table.
    End,
}

pub(crate) struct Body<'a> {
    layout: &'a Layout<'a>,
    header: Range<usize>,
    /// The sheet columns with a header, or all where there is none.
    named: Vec<usize>,
    /// Those of them that hold numbers.
    numeric: Vec<usize>,
    /// A repeat of such a header would pass for data at a glance.
    has_numbered_header: bool,
}

impl<'a> Body<'a> {
    pub fn new(layout: &'a Layout<'a>, header: Range<usize>, headers: &[Header]) -> Self {
        let is_named = |&column: &usize| header.is_empty() || !headers[column].full.is_empty();
        let named: Vec<usize> = layout.used.iter().copied().filter(is_named).collect();
        let numeric = named.iter().copied().filter(|&column| layout.numeric[column]).collect();
        let has_numbered_header = header.clone().any(|row| layout.profile(row).numbers > 0);
        Self { layout, header, named, numeric, has_numbered_header }
    }

    /// The stored rows that hold data.
    pub fn rows(&self, at: &Place, notices: &mut Vec<Notice>) -> Result<Vec<usize>, Error> {
        let grid = self.layout.grid;
        let mut rows = Vec::with_capacity(grid.rows.len());
        let mut skipped = Vec::new();
        let summaries = summary::rows(self.layout, self.header.end);
        for row in self.header.end..grid.rows.len() {
            match self.judge(row, &summaries, rows.is_empty()) {
                Line::Data => rows.push(row),
                Line::End => {
                    notices.push(Notice::RowsBelowSkipped { count: grid.rows.len() - row, row: grid.rows[row] });
                    break;
                }
                line => skipped.push((line, grid.rows[row])),
            }
        }
        while let Some((&last, above)) = rows.split_last().filter(|(last, above)| self.sums_up(**last, above)) {
            skipped.push((Line::Summary, grid.rows[last]));
            rows.truncate(above.len());
        }
        let mut tell = |rows: Vec<u32>, notice: fn(usize, Vec<u32>) -> Notice| {
            notices.extend((!rows.is_empty()).then(|| notice(rows.len(), rows.into_iter().take(LISTED).collect())));
        };
        let of = |kind: Line| skipped.iter().filter(|(line, _)| *line == kind).map(|&(_, row)| row).collect();
        tell(grid.rows[..self.header.start].to_vec(), |count, rows| Notice::TitleRowsSkipped { count, rows });
        tell(of(Line::Note), |count, rows| Notice::NoteRowsSkipped { count, rows });
        tell(of(Line::Summary), |count, rows| Notice::SummaryRowsSkipped { count, rows });
        tell(of(Line::Header), |count, rows| Notice::HeaderRepeated { count, rows });
        tell(self.short_rows(&rows, at)?, |count, rows| Notice::ShortRows { count, rows });
        Ok(rows)
    }

    fn judge(&self, row: usize, summaries: &[usize], is_first: bool) -> Line {
        let layout = self.layout;
        let grid = self.layout.grid;
        if summaries.binary_search(&row).is_ok() {
            return Line::Summary;
        }
        let is_number = |&column: &usize| matches!(grid.columns[column].get(row), Slot::Number(_));
        let after_gap = grid.follows_gap(row) && !is_first;
        if !after_gap
            && !self.has_numbered_header
            && self.numeric.iter().filter(|column| is_number(column)).nth(self.numeric.len().clamp(1, 2) - 1).is_some()
        {
            return Line::Data;
        }
        if self.header.clone().any(|header| self.repeats(row, header)) {
            return Line::Header;
        }
        let profile = layout.profile(row);
        let in_table = self.named.iter().filter(|&&column| !grid.is_blank(row, column)).count();
        let words = layout.filled(row).filter(|&column| layout.cell(row, column) == Cell::Word).count();
        let is_lone_text = profile.filled == 1 && words == 1;
        let is_prose = || layout.filled(row).any(|column| is_note(&layout.text(row, column)));
        let is_new_header = profile.numbers == 0
            && profile.labels > 1
            && (after_gap || 2 * profile.labels > self.numeric.len())
            && self.heads_other_table(row);
        let is_other_matter = after_gap && profile.labels > 0 && profile.labels >= profile.numbers;
        if in_table == 0 && (after_gap || profile.numbers == 0) {
            Line::Note
        } else if is_lone_text && (is_prose() || self.numeric.len() > 1 && (after_gap || self.starts_row(row))) {
            if after_gap && row + 1 < grid.rows.len() && !self.data_resumes(row + 1) { Line::End } else { Line::Note }
        } else if is_new_header && is_first {
            // Units or a second language, under a header whose height the user gave. No table has ended yet.
            Line::Note
        } else if is_new_header || is_other_matter && !self.data_resumes(row + 1) {
            Line::End
        } else if words == 2 && profile.filled == 2 && self.numeric.len() > 1 && is_prose() {
            Line::Note
        } else {
            Line::Data
        }
    }

    fn starts_row(&self, row: usize) -> bool {
        self.layout.filled(row).next() <= self.named.first().copied()
    }

    /// Names in every column of numbers, all different: not a row that says `broken` three times.
    fn heads_other_table(&self, row: usize) -> bool {
        let mut texts: Vec<String> = self.layout.filled(row).map(|column| self.layout.text(row, column)).collect();
        texts.sort_unstable();
        texts.windows(2).all(|pair| pair[0] != pair[1])
            && (self.layout.grid.follows_gap(row) || self.layout.profile(row).labels == self.numeric.len())
    }

    /// Whether the table goes on from this row, after at most a few lines of notes.
    fn data_resumes(&self, from: usize) -> bool {
        let mut rows = (from..self.layout.grid.rows.len()).take(10).map(|row| (row, self.layout.profile(row)));
        rows.find(|(_, profile)| profile.filled > 1).is_some_and(|(row, profile)| {
            (profile.numbers > profile.labels && 2 * profile.numbers >= self.numeric.len().min(6))
                || self.header.clone().any(|header| self.repeats(row, header))
        })
    }

    fn repeats(&self, row: usize, header: usize) -> bool {
        self.layout.used.iter().all(|&column| {
            let cells = &self.layout.grid.columns[column];
            cells.get(row) == cells.get(header)
                || matches!((cells.get(row), cells.get(header)), (Slot::Text(_), Slot::Text(_)))
                    && key(&cells.text(row)) == key(&cells.text(header))
        })
    }

    /// An unlabelled last row of sums or means. A design's centre point is a mean too, but it is a full row like the rest.
    fn sums_up(&self, row: usize, above: &[usize]) -> bool {
        let layout = self.layout;
        let grid = self.layout.grid;
        let fewest = if grid.follows_gap(row) && layout.profile(row).filled == 1 { 2 } else { 4 };
        let Some(&previous) = above.last().filter(|_| above.len() >= fewest) else { return false };
        let stands_apart = grid.follows_gap(row) || layout.filled(row).next() > layout.filled(previous).next();
        let number = |row: usize, column: usize| layout.cell(row, column).number();
        let mut numbers = self.numeric.iter().filter_map(|&column| Some((column, number(row, column)?))).peekable();
        (stands_apart || layout.profile(row).numbers > 1)
            && numbers.peek().is_some()
            && numbers.all(|(column, value)| {
                let values = above.iter().filter_map(|&row| number(row, column));
                let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
                let is = |summary: f64| (value - summary).abs() <= 1e-4 * summary.abs();
                count >= fewest as f64 && (is(sum) && sum != 0.0 || stands_apart && is(sum / count))
            })
    }

    /// A text file's rows with fewer fields than the header. One with more has had a number split at its comma.
    fn short_rows(&self, rows: &[usize], at: &Place) -> Result<Vec<u32>, Error> {
        let grid = self.layout.grid;
        let Some(expected) =
            self.header.clone().filter_map(|row| grid.fields.get(row)).max().map(|&fields| usize::from(fields))
        else {
            return Ok(Vec::new());
        };
        let spills = |&&row: &&usize| {
            let mut extra = expected..usize::from(grid.fields[row]).min(grid.columns.len());
            extra.any(|column| self.layout.cell(row, column).is_quantity())
                || usize::from(grid.fields[row]) > expected
                    && !grid.is_blank(row, expected)
                    && self.layout.profile(row).labels > 0
        };
        if let Some(&row) = rows.iter().find(spills) {
            let at = at.at(expected as u32, grid.rows[row]);
            let found = usize::from(grid.fields[row]);
            return Err(Error::RowTooLong { at, found, expected });
        }
        let needed = self.named.last().map_or(0, |last| last + 1);
        Ok(rows.iter().filter(|&&row| usize::from(grid.fields[row]) < needed).map(|&row| grid.rows[row]).collect())
    }
}

fn is_note(text: &str) -> bool {
    let lower = text.to_lowercase();
    (text.chars().count() > 40 && jominy_alloy::Formula::parse(text).is_none())
        || text.contains([':', '：'])
        || ["#", "*", "//", "note", "source", "注", "备注", "说明", "数据来源"]
            .iter()
            .any(|start| lower.starts_with(start))
}
