//! What calamine does not tell of an xls sheet's cells: which are shown as percentages, and which have raised type.
//!
//! Records are named as in Microsoft's specification, [MS-XLS]. calamine has read the file already, so a record that
//! is too short here is passed over.

use std::collections::{HashMap, HashSet};
use std::io::{Cursor, Read};

use crate::raised::Runs;
use crate::stored::is_percent;

const BOF: u16 = 0x0809;
const EOF: u16 = 0x000a;
const CONTINUE: u16 = 0x003c;
const FONT: u16 = 0x0031;
const FORMAT: u16 = 0x041e;
const XF: u16 = 0x00e0;
const BOUND_SHEET: u16 = 0x0085;
const SST: u16 = 0x00fc;
const LABEL_SST: u16 = 0x00fd;
const NUMBER: u16 = 0x0203;
const RK: u16 = 0x027e;
const MUL_RK: u16 = 0x00bd;
const FORMULA: u16 = 0x0006;
const BIFF8: u16 = 0x0600;

/// From which UTF-16 unit on a text is raised, or level again.
type Changes = Vec<(usize, bool)>;

#[derive(Default)]
pub(crate) struct Styles {
    stream: Vec<u8>,
    /// Where each sheet's records start, charts' included.
    sheets: Vec<usize>,
    /// For each cell style.
    is_percent: Vec<bool>,
    /// The shared strings that have raised type, by index.
    raised: HashMap<u32, Changes>,
}

/// By row and column, both from 0.
#[derive(Default)]
pub(crate) struct Looks<'a> {
    pub percentages: HashSet<(usize, usize)>,
    raised: HashMap<(usize, usize), &'a Changes>,
}

fn word(data: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*data.get(at..)?.first_chunk()?))
}

fn long(data: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*data.get(at..)?.first_chunk()?))
}

/// The records of the workbook's head or of one sheet, without those of the charts on it.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut depth = 0;
    std::iter::from_fn(move || {
        loop {
            let kind = word(stream, 0)?;
            let (data, rest) = stream.get(4..)?.split_at_checked(word(stream, 2)?.into())?;
            stream = rest;
            depth += i32::from(kind == BOF) - i32::from(kind == EOF);
            if depth <= 1 {
                return (depth == 1).then_some((kind, data));
            }
        }
    })
}

impl Styles {
    pub fn read(bytes: &[u8]) -> std::io::Result<Self> {
        let mut file = cfb::CompoundFile::open(Cursor::new(bytes))?;
        let name = if file.exists("Workbook") { "Workbook" } else { "Book" };
        let mut stream = Vec::new();
        file.open_stream(name)?.read_to_end(&mut stream)?;
        let head: Vec<_> = records(&stream).collect();
        let all = |kind: u16| head.iter().filter(move |record| record.0 == kind).map(|record| record.1);
        // Only ASCII matters in a format, so its characters need no decoding.
        let start = if word(&stream, 4) == Some(BIFF8) { 5 } else { 3 };
        let code = |data: &[u8]| String::from_utf8_lossy(data.get(start..).unwrap_or_default()).replace('\0', "");
        let mut formats = HashMap::from([(Some(9), true), (Some(10), true)]);
        formats.extend(all(FORMAT).map(|data| (word(data, 0), is_percent(&code(data)))));
        let is_percent = all(XF).map(|data| formats.get(&word(data, 2)) == Some(&true)).collect();
        let mut fonts: Vec<bool> = all(FONT).map(|data| word(data, 8) == Some(1)).collect();
        // No font has the number 4.
        fonts.insert(fonts.len().min(4), false);
        let mut strings = head.iter().skip_while(|record| record.0 != SST);
        let pieces = strings.next().into_iter().chain(strings.take_while(|record| record.0 == CONTINUE));
        let raised = Strings { piece: &[], later: pieces.map(|record| record.1) }.raised(&fonts);
        let sheets = all(BOUND_SHEET).map(|data| long(data, 0).unwrap_or(0) as usize).collect();
        Ok(Self { stream, sheets, is_percent, raised })
    }

    pub fn looks(&self, sheet: usize) -> Looks<'_> {
        let mut looks = Looks::default();
        let stream = self.sheets.get(sheet).and_then(|&start| self.stream.get(start..)).unwrap_or_default();
        let is_percent = |style: Option<u16>| style.and_then(|style| self.is_percent.get(usize::from(style)));
        for (kind, data) in records(stream) {
            let Some((row, column)) = word(data, 0).map(usize::from).zip(word(data, 2).map(usize::from)) else {
                continue;
            };
            let cells = match kind {
                NUMBER | RK | FORMULA => 1,
                MUL_RK => data.len().saturating_sub(6) / 6,
                _ => 0,
            };
            let shares = (0..cells).filter(|cell| is_percent(word(data, 4 + 6 * cell)) == Some(&true));
            looks.percentages.extend(shares.map(|cell| (row, column + cell)));
            let changes = long(data, 6).filter(|_| kind == LABEL_SST).and_then(|index| self.raised.get(&index));
            looks.raised.extend(changes.map(|changes| ((row, column), changes)));
        }
        looks
    }
}

impl Looks<'_> {
    /// A cell's text, if any of it is raised.
    pub fn raised(&self, cell: (usize, usize), text: &str) -> Option<String> {
        let changes = self.raised.get(&cell)?;
        let mut runs = Runs::default();
        let mut at = 0;
        for c in text.chars() {
            let last = changes[..changes.partition_point(|change| change.0 <= at)].last();
            runs.push(c.encode_utf8(&mut [0; 4]), last.is_some_and(|change| change.1));
            at += c.len_utf16();
        }
        Some(runs.text())
    }
}

/// The table of shared strings, which runs on over several records.
struct Strings<'a, I> {
    piece: &'a [u8],
    later: I,
}

impl<'a, I: Iterator<Item = &'a [u8]>> Strings<'a, I> {
    fn raised(mut self, fonts: &[bool]) -> HashMap<u32, Changes> {
        self.skip(8);
        let strings = (0..).zip(std::iter::from_fn(|| self.string(fonts)));
        strings.filter(|(_, changes)| changes.iter().any(|change| change.1)).collect()
    }

    /// Passes over an `XLUnicodeRichExtendedString`.
    fn string(&mut self, fonts: &[bool]) -> Option<Changes> {
        let mut characters = self.number(2)?;
        let flags = self.number(1)?;
        let runs = self.number(if flags & 8 == 0 { 0 } else { 2 })?;
        let phonetic = self.number(if flags & 4 == 0 { 0 } else { 4 })?;
        let mut width = 1 + (flags & 1);
        loop {
            let here = characters.min(self.piece.len() / width);
            self.skip(here * width)?;
            characters -= here;
            if characters == 0 {
                break;
            }
            // Where characters run on into the next record, it states their width again.
            self.piece = self.later.next()?;
            width = 1 + (self.number(1)? & 1);
        }
        let changes = (0..runs).map(|_| Some((self.number(2)?, fonts.get(self.number(2)?) == Some(&true)))).collect();
        self.skip(phonetic)?;
        changes
    }

    fn byte(&mut self) -> Option<u8> {
        while self.piece.is_empty() {
            self.piece = self.later.next()?;
        }
        self.piece.split_off_first().copied()
    }

    fn number(&mut self, bytes: usize) -> Option<usize> {
        (0..bytes).try_fold(0, |number, at| Some(number | usize::from(self.byte()?) << (8 * at)))
    }

    fn skip(&mut self, bytes: usize) -> Option<()> {
        (0..bytes).try_for_each(|_| self.byte().map(drop))
    }
}
