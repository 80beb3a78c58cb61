//! An OpenDocument spreadsheet, streamed. calamine fills in every blank, so one stray cell would cost it gigabytes.

use std::io::Read;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::grid::{Grid, Merge};
use crate::workbook::{Archive, damaged, percentage};
use crate::{Error, Place};

pub(crate) struct Ods {
    content: String,
    /// Each sheet's name, whether it is visible, and where in `content` it starts.
    pub sheets: Vec<(String, bool, usize)>,
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(tag.try_get_attribute(name).ok()??.normalized_value(XmlVersion::Implicit1_0).ok()?.into_owned())
}

fn count(tag: &BytesStart, name: &str) -> u32 {
    attribute(tag, name).and_then(|count| count.parse().ok()).unwrap_or(1).max(1)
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
                Event::Eof => break,
                _ => {}
            }
        }
        Ok(Self { content, sheets })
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
                    let content = Content::read(&tag, &mut reader).map_err(|error| damaged(at, error))?;
                    cells.extend(content.map(|content| (column..end, content)));
                    column = end;
                }
                Event::End(tag) if tag.name().as_ref() == "table:table-row" => {
                    let end = row.saturating_add(repeats);
                    for row in (row..end).take_while(|_| !cells.is_empty()) {
                        for (columns, content) in &cells {
                            columns.clone().try_for_each(|column| match content {
                                Content::Number(number) => grid.put_number(row, column as usize, *number, at),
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
    Text(String),
}

impl Content {
    /// Reads on to the end of the cell that `tag` opens.
    fn read(tag: &BytesStart, reader: &mut Reader<&[u8]>) -> Result<Option<Self>, quick_xml::Error> {
        let mut text = String::new();
        loop {
            match reader.read_event()? {
                Event::Start(inner) if matches!(inner.name().as_ref(), "office:annotation" | "draw:frame") => {
                    _ = reader.read_to_end(inner.name())?
                }
                Event::Start(inner)
                    if matches!(inner.name().as_ref(), "text:p" | "text:s" | "text:tab" | "text:line-break") =>
                {
                    text.push(' ')
                }
                Event::Text(part) => text.push_str(&part.xml10_content()),
                Event::GeneralRef(entity) => match entity.resolve_char_ref()? {
                    Some(character) => text.push(character),
                    None => text.extend(quick_xml::escape::resolve_xml_entity(entity.as_ref())),
                },
                Event::End(end) if end.name() == tag.name() => break,
                Event::Eof => break,
                _ => {}
            }
        }
        let is_error = attribute(tag, "calcext:value-type").as_deref() == Some("error");
        let number = attribute(tag, "office:value")
            .and_then(|value| value.parse::<f64>().ok())
            .filter(|number| number.is_finite());
        let text = attribute(tag, "office:date-value").unwrap_or(text);
        Ok(match (number, attribute(tag, "office:value-type").as_deref()) {
            _ if is_error => Some(Self::Text("#N/A".into())),
            (Some(share), Some("percentage")) => Some(Self::Text(percentage(share))),
            (Some(number), Some("float" | "currency")) => Some(Self::Number(number)),
            _ => text.contains(crate::grid::is_ink).then_some(Self::Text(text)),
        })
    }
}
