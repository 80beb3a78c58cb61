//! What calamine does not tell of an xlsx sheet's cells: raised type, and formulas that have no saved value. Merges are
//! gathered in the same pass, since they are listed after the cells.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::grid::Merge;
use crate::raised::Runs;
use crate::workbook::Archive;
use crate::xml::{attribute, text_of};

type Failure = Box<dyn std::error::Error + Send + Sync>;

pub(crate) struct Parts<'a> {
    archive: Archive<'a>,
    /// Where in the archive each sheet is.
    sheets: HashMap<String, usize>,
    /// The shared strings that have raised type, by index.
    raised: HashMap<usize, String>,
    /// Programs that cannot calculate write 0 for every formula, and ask for a calculation on opening.
    awaits_calculation: bool,
}

/// Rows count from 1 and columns from 0.
#[derive(Default)]
pub(crate) struct Marks {
    pub merges: Vec<Merge>,
    pub raised: Vec<(u32, usize, String)>,
    pub unsaved: Vec<(u32, usize)>,
}

/// The cell that is being read.
#[derive(Default)]
struct Open {
    row: u32,
    column: usize,
    is_shared: bool,
    is_text: bool,
    has_formula: bool,
    value: Option<String>,
}

impl<'a> Parts<'a> {
    pub fn open(mut archive: Archive<'a>) -> Result<Self, Failure> {
        let package = tags(&part(&mut archive, "_rels/.rels")?, "Relationship")?;
        let is_main = |tag: &&BytesStart| attribute(tag, "Type").is_some_and(|kind| kind.ends_with("/officeDocument"));
        let main = package.iter().find(is_main).and_then(|tag| attribute(tag, "Target"));
        let main = main.unwrap_or_else(|| "xl/workbook.xml".into());
        let (folder, name) = main.rsplit_once('/').unwrap_or(("", &main));
        let workbook = part(&mut archive, &main)?;
        let links = tags(&part(&mut archive, &format!("{folder}/_rels/{name}.rels"))?, "Relationship")?;
        let sheet = |tag: &BytesStart| {
            let id = tag.attributes().flatten().find(|found| found.key.local_name().as_ref() == "id")?;
            let link = links.iter().find(|link| attribute(link, "Id").as_deref() == Some(&*id.value))?;
            let target = attribute(link, "Target")?;
            let index = find(&archive, &format!("{folder}/{target}")).or_else(|| find(&archive, &target))?;
            Some((attribute(tag, "name")?, index))
        };
        let sheets = tags(&workbook, "sheet")?.iter().filter_map(sheet).collect();
        let asks = |tag: &BytesStart| matches!(attribute(tag, "fullCalcOnLoad").as_deref(), Some("1" | "true"));
        let awaits_calculation = tags(&workbook, "calcPr")?.iter().any(asks);
        let raised = raised_strings(&part(&mut archive, &format!("{folder}/sharedStrings.xml"))?)?;
        Ok(Self { archive, sheets, raised, awaits_calculation })
    }

    pub fn marks(&mut self, sheet: &str) -> Result<Marks, Failure> {
        let index = *self.sheets.get(sheet).ok_or("the sheet is missing")?;
        let mut reader = reader(BufReader::with_capacity(1 << 16, self.archive.by_index(index)?));
        let mut buffer = Vec::new();
        let mut marks = Marks::default();
        let mut cell = Open::default();
        let mut zeros = Vec::new();
        let mut is_calculated = !self.awaits_calculation;
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer)? {
                Event::Start(tag) => match tag.local_name().as_ref() {
                    "row" => {
                        let row = attribute(&tag, "r").and_then(|row| row.parse().ok());
                        cell = Open { row: row.unwrap_or(cell.row.saturating_add(1)), ..Open::default() };
                    }
                    "c" => cell.start(&tag),
                    "f" => cell.has_formula = true,
                    "v" if cell.has_formula || cell.is_shared && !self.raised.is_empty() => {
                        cell.value = Some(content(&mut reader)?)
                    }
                    "is" => marks.raised.extend(raised(&mut reader)?.map(|text| (cell.row, cell.column, text))),
                    "mergeCell" => marks.merges.extend(attribute(&tag, "ref").as_deref().and_then(merge)),
                    _ => {}
                },
                Event::End(tag) if tag.local_name().as_ref() == "c" => {
                    match cell.value.as_deref().map(str::trim) {
                        Some(index) if cell.is_shared => {
                            let text = index.parse().ok().and_then(|index| self.raised.get(&index));
                            marks.raised.extend(text.map(|text| (cell.row, cell.column, text.clone())));
                        }
                        _ if !cell.has_formula => {}
                        None => marks.unsaved.push((cell.row, cell.column)),
                        Some("") if !cell.is_text => marks.unsaved.push((cell.row, cell.column)),
                        Some("0") => zeros.push((cell.row, cell.column)),
                        Some(_) => is_calculated = true,
                    }
                    cell = Open { row: cell.row, column: cell.column + 1, ..Open::default() };
                }
                Event::Eof => break,
                _ => {}
            }
        }
        marks.unsaved.extend(zeros.into_iter().filter(|_| !is_calculated));
        Ok(marks)
    }
}

impl Open {
    fn start(&mut self, tag: &BytesStart) {
        for found in tag.attributes().with_checks(false).flatten() {
            match found.key.as_ref() {
                "r" => self.column = address(&found.value).map_or(self.column, |(_, column)| column as usize),
                "t" => {
                    self.is_shared = found.value == "s";
                    self.is_text = found.value == "str";
                }
                _ => {}
            }
        }
    }
}

/// Writers differ in the case of names, and in their slashes.
fn find(archive: &Archive, path: &str) -> Option<usize> {
    let path = path.trim_start_matches('/');
    archive.index_for_name(path).or_else(|| {
        let is_it = |name: &str| name.replace('\\', "/").trim_start_matches('/').eq_ignore_ascii_case(path);
        (0..archive.len())
            .find(|&index| archive.name_for_index(index).is_some_and(|name| name.is_ok_and(|name| is_it(&name))))
    })
}

/// Empty where there is no such part.
fn part(archive: &mut Archive, path: &str) -> Result<Vec<u8>, Failure> {
    let mut bytes = Vec::new();
    if let Some(index) = find(archive, path) {
        archive.by_index(index)?.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn reader<R: BufRead>(xml: R) -> Reader<R> {
    let mut reader = Reader::from_reader(xml);
    reader.config_mut().expand_empty_elements = true;
    reader.config_mut().check_end_names = false;
    reader
}

fn tags(xml: &[u8], name: &str) -> Result<Vec<BytesStart<'static>>, Failure> {
    let mut reader = reader(xml);
    let mut tags = Vec::new();
    loop {
        match reader.read_event()? {
            Event::Start(tag) if tag.local_name().as_ref() == name => tags.push(tag.into_owned()),
            Event::Eof => return Ok(tags),
            _ => {}
        }
    }
}

fn raised_strings(xml: &[u8]) -> Result<HashMap<usize, String>, Failure> {
    let mut reader = reader(xml);
    let mut strings = HashMap::new();
    let mut index = 0;
    loop {
        match reader.read_event()? {
            Event::Start(tag) if tag.local_name().as_ref() == "si" => {
                strings.extend(raised(&mut reader)?.map(|text| (index, text)));
                index += 1;
            }
            Event::Eof => return Ok(strings),
            _ => {}
        }
    }
}

/// Reads on to the end of a string, and gives its text if any of it is raised.
fn raised(reader: &mut Reader<impl BufRead>) -> Result<Option<String>, Failure> {
    let mut buffer = Vec::new();
    let mut runs = Runs::default();
    let mut is_raised = false;
    loop {
        match reader.read_event_into(&mut buffer)? {
            Event::Start(tag) => match tag.local_name().as_ref() {
                "r" => is_raised = false,
                "vertAlign" => is_raised = attribute(&tag, "val").as_deref() == Some("superscript"),
                "t" => runs.push(&content(reader)?, is_raised),
                // A reading aid for Japanese.
                "rPh" => _ = reader.read_to_end_into(tag.name(), &mut Vec::new())?,
                _ => {}
            },
            Event::End(tag) if matches!(tag.local_name().as_ref(), "si" | "is") => break,
            Event::Eof => break,
            _ => {}
        }
    }
    Ok(runs.has_raised().then(|| runs.text()))
}

/// The text up to the next tag.
fn content(reader: &mut Reader<impl BufRead>) -> Result<String, Failure> {
    let mut buffer = Vec::new();
    let mut text = String::new();
    while let Some(piece) = text_of(&reader.read_event_into(&mut buffer)?) {
        text.push_str(&piece);
    }
    Ok(text)
}

/// The row and column of `D17`.
fn address(text: &str) -> Option<(u32, u32)> {
    let (letters, digits) = text.split_at(text.bytes().take(3).take_while(u8::is_ascii_alphabetic).count());
    let column = letters.bytes().fold(0, |column, letter| 26 * column + u32::from(letter.to_ascii_uppercase() - b'@'));
    Some((digits.parse().ok()?, column.checked_sub(1)?))
}

fn merge(range: &str) -> Option<Merge> {
    let (start, end) = range.split_once(':')?;
    let (start, end) = address(start).zip(address(end))?;
    Some(Merge { rows: (start.0, end.0), columns: (start.1, end.1) })
}
