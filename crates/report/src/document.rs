//! One description of a result, which the terminal, the report, the web app and notebooks all show.
//!
//! Every string here is plain text; each renderer escapes it.

use jominy_study::Notice;
use jominy_table::Sheet;
use serde::Serialize;

use crate::{Figure, Words};

pub trait Describe {
    fn sections(&self, words: &Words) -> Vec<Section>;

    /// What a terminal shows. By default, everything that is text.
    fn brief(&self, words: &Words) -> Vec<Section> {
        self.sections(words)
    }

    /// The table that the command writes, if it writes one.
    fn sheet(&self, _words: &Words) -> Option<Sheet> {
        None
    }

    /// What to know about the result. Front ends show these themselves, so `sections` leaves them out.
    fn notices(&self) -> Vec<Notice> {
        Vec::new()
    }

    /// The title and subtitle of a page that holds this result alone. By default, the first section's title.
    fn heading(&self, _words: &Words) -> Option<(String, String)> {
        None
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Block {
    /// The answer, in a sentence or two.
    Verdict(Tone, String),
    Heading(String),
    Paragraph(String),
    /// Small print: how a figure was reached.
    Note(String),
    List(Vec<String>),
    Facts(Vec<Fact>),
    Table(Table),
    /// The terminal leaves it out.
    Figure(Figure),
    /// Folded away on a page; the terminal leaves it out.
    Detail(Section),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    Neutral,
    Good,
    Caution,
    Bad,
}

/// A key figure, shown large.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fact {
    pub label: String,
    pub value: String,
    pub note: String,
}

/// Columns of numbers are aligned to the right by themselves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    pub headers: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Rows to stress, such as the best model's.
    pub marked: Vec<usize>,
}

impl Section {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    /// Adds a block, unless it is empty.
    pub fn with(mut self, block: Block) -> Self {
        let empty = match &block {
            Block::Verdict(_, text) | Block::Heading(text) | Block::Paragraph(text) | Block::Note(text) => {
                text.is_empty()
            }
            Block::List(items) => items.is_empty(),
            Block::Facts(facts) => facts.is_empty(),
            Block::Table(table) => table.rows.is_empty(),
            Block::Figure(figure) => figure.panels.is_empty(),
            Block::Detail(section) => section.blocks.is_empty(),
        };
        self.blocks.extend((!empty).then_some(block));
        self
    }

    pub fn verdict(self, tone: Tone, text: impl Into<String>) -> Self {
        self.with(Block::Verdict(tone, text.into()))
    }

    pub fn heading(self, text: impl Into<String>) -> Self {
        self.with(Block::Heading(text.into()))
    }

    pub fn paragraph(self, text: impl Into<String>) -> Self {
        self.with(Block::Paragraph(text.into()))
    }

    pub fn note(self, text: impl Into<String>) -> Self {
        self.with(Block::Note(text.into()))
    }

    pub fn list(self, items: impl IntoIterator<Item = String>) -> Self {
        self.with(Block::List(items.into_iter().collect()))
    }

    /// Notices as a list of sentences.
    pub fn notices(self, notices: &[impl Serialize], words: &Words) -> Self {
        self.list(notices.iter().map(|notice| words.notice(notice).sentence(words)))
    }

    pub fn facts(self, facts: impl IntoIterator<Item = Fact>) -> Self {
        self.with(Block::Facts(facts.into_iter().collect()))
    }

    pub fn table(self, table: Table) -> Self {
        self.with(Block::Table(table))
    }

    pub fn figure(self, figure: Figure) -> Self {
        self.with(Block::Figure(figure))
    }

    pub fn detail(self, detail: Section) -> Self {
        self.with(Block::Detail(detail))
    }

    /// Every figure, those in details too.
    pub fn figures(&self) -> Vec<&Figure> {
        let mut figures = Vec::new();
        for block in &self.blocks {
            match block {
                Block::Figure(figure) => figures.push(figure),
                Block::Detail(detail) => figures.extend(detail.figures()),
                _ => {}
            }
        }
        figures
    }
}

impl Fact {
    pub fn new(label: impl Into<String>, value: impl Into<String>) -> Self {
        Self { label: label.into(), value: value.into(), note: String::new() }
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }
}

impl Table {
    pub fn new(headers: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { headers: headers.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub fn row(mut self, cells: impl IntoIterator<Item = String>) -> Self {
        self.rows.push(cells.into_iter().collect());
        self
    }

    pub fn rows(self, rows: impl IntoIterator<Item = impl IntoIterator<Item = String>>) -> Self {
        rows.into_iter().fold(self, Self::row)
    }

    pub fn mark(mut self, row: usize) -> Self {
        self.marked.push(row);
        self
    }

    pub(crate) fn width(&self) -> usize {
        self.rows.iter().map(Vec::len).fold(self.headers.len(), usize::max)
    }

    /// For each column, whether most of its filled cells are short and begin as a number does.
    pub(crate) fn numeric(&self) -> Vec<bool> {
        let is_number = |cell: &str| {
            let digits = cell.trim_start_matches(['-', '−', '+', '±', '<', '>', '≤', '≥', '≈', ' ']);
            digits.starts_with(|c: char| c.is_ascii_digit()) && cell.chars().filter(|c| c.is_alphabetic()).count() < 6
        };
        let numeric = |column: usize| {
            let cells = self.rows.iter().filter_map(|row| row.get(column));
            let filled = cells.filter(|cell| !cell.is_empty() && *cell != crate::numbers::MISSING);
            filled.map(|cell| if is_number(cell) { 1 } else { -2 }).sum::<i64>() > 0
        };
        (0..self.width()).map(numeric).collect()
    }
}
