//! An OpenDocument spreadsheet, streamed. calamine fills in every blank, so one stray cell would cost it gigabytes.

use std::io::Read;

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::grid::{Grid, Merge};
use crate::raised::Runs;
use crate::stored::HOUR;
use crate::workbook::{Archive, damaged};
use crate::xml::{attribute, text_of};
use crate::{Error, Place, Stored};

pub(crate) struct Ods {
    content: String,
    /// The names of the styles of raised type.
    raised: Vec<Option<String>>,
    /// Each sheet's name, whether it is visible, and where in `content` it starts.
    pub sheets: Vec<(String, bool, usize)>,
}

fn count(tag: &BytesStart, name: &str) -> u32 {
    attribute(tag, name).and_then(|count| count.parse().ok()).unwrap_or(1).max(1)
}

/// A position is `super`, `sub` or a height such as `33%`, and then a size.
fn raises(tag: &BytesStart) -> bool {
    let height = |position: &str| position.split('%').next().and_then(|height| height.parse::<f64>().ok());
    attribute(tag, "style:text-position")
        .is_some_and(|position| position.starts_with("super") || height(&position).is_some_and(|height| height > 0.0))
}

impl Ods {
    pub fn open(mut archive: Archive, at: &Place) -> Result<Self, Error> {
        let mut part = |name: &str| -> std::io::Result<String> {
            let mut text = String::new();
            archive.by_name(name)?.read_to_string(&mut text).map(|_| text)
        };
        if part("META-INF/manifest.xml").is_ok_and(|manifest| manifest.contains("manifest:encryption-data")) {
            return Err(Error::PasswordProtected { at: at.clone() });
        }
        let content = part("content.xml").map_err(|error| damaged(at, error))?;
        let mut reader = Reader::from_str(&content);
        let mut sheets = Vec::new();
        let mut style = None;
        let mut hidden = Vec::new();
        let mut raised = Vec::new();
        loop {
            match reader.read_event().map_err(|error| damaged(at, error))? {
                Event::Start(tag) if tag.name().as_ref() == "table:table" => {
                    let is_visible = !hidden.contains(&attribute(&tag, "table:style-name"));
                    sheets.push((
                        attribute(&tag, "table:name").unwrap_or_default(),
                        is_visible,
                        reader.buffer_position() as usize,
                    ));
                    reader.read_to_end(tag.name()).map_err(|error| damaged(at, error))?;
                }
                Event::Start(tag) if tag.name().as_ref() == "style:style" => style = attribute(&tag, "style:name"),
                Event::Start(tag) | Event::Empty(tag)
                    if attribute(&tag, "table:display").as_deref() == Some("false") && style.is_some() =>
                {
                    hidden.push(style.clone())
                }
                Event::Start(tag) | Event::Empty(tag) if raises(&tag) && style.is_some() => raised.push(style.clone()),
                Event::Eof => break,
                _ => {}
            }
        }
        Ok(Self { content, raised, sheets })
    }

    pub fn grid(&self, sheet: &str, at: &Place) -> Result<Grid, Error> {
        let start = self.sheets.iter().find(|(name, ..)| name == sheet).map_or(0, |(.., start)| *start);
        let mut reader = Reader::from_str(self.content.get(start..).unwrap_or_default());
        reader.config_mut().allow_unmatched_ends = true;
        reader.config_mut().expand_empty_elements = true;
        let mut grid = Grid::default();
        let mut cells = Vec::new();
        let mut row = 1u32;
        let mut repeats = 1;
        let mut column = 0u32;
        loop {
            match reader.read_event().map_err(|error| damaged(at, error))? {
                Event::Start(tag) if tag.name().as_ref() == "table:table-row" => {
                    (repeats, column) = (count(&tag, "table:number-rows-repeated"), 0)
                }
                Event::Start(tag) if matches!(tag.name().as_ref(), "table:table-cell" | "table:covered-table-cell") => {
                    let last = |first: u32, name: &str| first.saturating_add(count(&tag, name) - 1);
                    let merge = Merge {
                        rows: (row, last(row, "table:number-rows-spanned")),
                        columns: (column, last(column, "table:number-columns-spanned")),
                    };
                    grid.merges.extend((merge.rows.1 > row || merge.columns.1 > column).then_some(merge));
                    let end = column.saturating_add(count(&tag, "table:number-columns-repeated"));
                    let content = Content::read(&tag, &mut reader, &self.raised).map_err(|error| damaged(at, error))?;
                    let is_unsaved = content.is_none() && attribute(&tag, "table:formula").is_some();
                    grid.unsaved.extend(is_unsaved.then_some((row, column as usize)));
                    let content =
                        content.filter(|content| !matches!(content, Content::Text(text) if text.trim().is_empty()));
                    cells.extend(content.map(|content| (column..end, content)));
                    column = end;
                }
                Event::End(tag) if tag.name().as_ref() == "table:table-row" => {
                    let end = row.saturating_add(repeats);
                    for row in (row..end).take_while(|_| !cells.is_empty()) {
                        for (columns, content) in &cells {
                            columns.clone().try_for_each(|column| match content {
                                Content::Number(number) => grid.put_number(row, column as usize, *number, at),
                                Content::Stored(stored) => grid.put_stored(row, column as usize, *stored, at),
                                Content::Text(text) => grid.put_text(row, column as usize, text, at),
                            })?;
                        }
                    }
                    cells.clear();
                    row = end;
                }
                Event::End(tag) if tag.name().as_ref() == "table:table" => return Ok(grid),
                Event::Eof => return Ok(grid),
                _ => {}
            }
        }
    }
}

enum Content {
    Number(f64),
    Stored(Stored),
    Text(String),
}

impl Content {
    /// Reads on to the end of the cell that `tag` opens. None where it has neither a value nor a paragraph.
    fn read(
        tag: &BytesStart,
        reader: &mut Reader<&[u8]>,
        raised: &[Option<String>],
    ) -> Result<Option<Self>, quick_xml::Error> {
        let text = paragraphs(tag, reader, raised)?;
        let value = |name: &str| attribute(tag, name);
        let number = value("office:value").and_then(|value| value.parse::<f64>().ok());
        let number = number.filter(|number| number.is_finite());
        let stored = match value("office:value-type").as_deref() {
            _ if value("calcext:value-type").as_deref() == Some("error") => return Ok(Some(Self::Text("#N/A".into()))),
            Some("float" | "currency") if number.is_some() => return Ok(number.map(Self::Number)),
            Some("percentage") => number.map(Stored::Share),
            Some("date") => value("office:date-value").as_deref().and_then(Stored::date),
            Some("time") => value("office:time-value").as_deref().and_then(seconds).map(Stored::duration),
            Some("boolean") => value("office:boolean-value").map(|value| Stored::Truth(value == "true")),
            Some("string") => return Ok(Some(Self::Text(text))),
            _ => None,
        };
        Ok(stored.map(Self::Stored).or((!text.is_empty()).then_some(Self::Text(text))))
    }
}

/// A cell's own text. Comments, and shapes that are anchored in it, have paragraphs too.
fn paragraphs(
    cell: &BytesStart,
    reader: &mut Reader<&[u8]>,
    raised: &[Option<String>],
) -> Result<String, quick_xml::Error> {
    let mut runs = Runs::default();
    let mut spans = Vec::new();
    loop {
        match reader.read_event()? {
            Event::Start(tag) => match tag.name().as_ref() {
                "text:p" | "text:s" | "text:tab" | "text:line-break" => runs.push(" ", false),
                "text:span" => spans.push(raised.contains(&attribute(&tag, "text:style-name"))),
                name if name.starts_with("text:") => {}
                _ => _ = reader.read_to_end(tag.name())?,
            },
            Event::End(tag) if tag.name().as_ref() == "text:span" => _ = spans.pop(),
            Event::End(tag) if tag.name() == cell.name() => return Ok(runs.text()),
            Event::Eof => return Ok(runs.text()),
            other => runs.push(&text_of(&other).unwrap_or_default(), spans.contains(&true)),
        }
    }
}

/// From `PT01H30M00S`.
fn seconds(duration: &str) -> Option<f64> {
    let (hours, rest) = duration.strip_prefix("PT")?.split_once('H')?;
    let (minutes, seconds) = rest.strip_suffix('S')?.split_once('M')?;
    let seconds =
        hours.parse::<f64>().ok()? * HOUR + minutes.parse::<f64>().ok()? * 60.0 + seconds.parse::<f64>().ok()?;
    seconds.is_finite().then_some(seconds)
}
