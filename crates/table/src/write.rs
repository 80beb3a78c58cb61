//! A sheet as the bytes of a CSV or xlsx file. Numbers are exact, and text never becomes a formula.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;
use rust_xlsxwriter::{Color, FormatBorder, Workbook, Worksheet, XlsxError};
use unicode_width::UnicodeWidthStr;

use crate::cells::{Cells, Slot};
use crate::stored::DAY;
use crate::{Error, Sheet, Stored};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csv,
    Tsv,
    Xlsx,
}

impl Format {
    /// The format that a file's name asks for.
    pub fn of(path: &Path) -> Result<Self, Error> {
        match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
            Some("csv") => Ok(Self::Csv),
            Some("tsv" | "txt") => Ok(Self::Tsv),
            Some("xlsx") => Ok(Self::Xlsx),
            _ => Err(Error::UnknownSheetFormat { path: path.display().to_string() }),
        }
    }
}

/// Rows formatted by one thread at a time.
const BLOCK: usize = 256;
/// Blocks formatted while those before them are being written. Their buffers are used again and again.
const ROUND: usize = 8;
const EXCEL_ROWS: usize = 1_048_575;

pub(crate) fn check(sheet: &Sheet, format: Format) -> Result<(), Error> {
    if format == Format::Xlsx && sheet.rows() > EXCEL_ROWS {
        Err(Error::TooLargeForExcel { rows: sheet.rows() })
    } else {
        Ok(())
    }
}

pub(crate) fn sheet(sheet: &Sheet, format: Format, out: &mut (impl Write + Send)) -> io::Result<()> {
    match format {
        Format::Csv => delimited(sheet, b',', out),
        Format::Tsv => delimited(sheet, b'\t', out),
        Format::Xlsx => out.write_all(&xlsx(sheet).map_err(io::Error::other)?),
    }
}

fn delimited(sheet: &Sheet, delimiter: u8, out: &mut (impl Write + Send)) -> io::Result<()> {
    let quoted = |text: &str| quoted(text, delimiter);
    let header = sheet
        .headers()
        .iter()
        .map(|header| quoted(header))
        .collect::<Vec<_>>()
        .join(&char::from(delimiter).to_string());
    let texts: Vec<Vec<String>> =
        sheet.columns.iter().map(|cells| cells.texts().iter().map(|text| quoted(text)).collect()).collect();
    // Without the mark, Excel reads the file in the system's own encoding, and saves what is typed into it so.
    out.write_all(format!("\u{feff}{header}\n").as_bytes())?;
    let rows = sheet.rows();
    let mut ready = vec![Vec::new(); ROUND];
    let mut next = vec![Vec::new(); ROUND];
    let mut write = |blocks: &[Vec<u8>]| blocks.iter().try_for_each(|block| out.write_all(block));
    lines(sheet, &texts, 0..rows.min(BLOCK), delimiter, &mut ready[0]);
    for round in (BLOCK..rows).step_by(ROUND * BLOCK) {
        let format = |(index, bytes): (usize, &mut Vec<u8>)| {
            let start = round + index * BLOCK;
            lines(sheet, &texts, start..rows.min(start + BLOCK), delimiter, bytes);
        };
        rayon::join(|| write(&ready), || next.par_iter_mut().enumerate().for_each(format)).0?;
        std::mem::swap(&mut ready, &mut next);
    }
    write(&ready)
}

fn lines(sheet: &Sheet, texts: &[Vec<String>], rows: Range<usize>, delimiter: u8, bytes: &mut Vec<u8>) {
    bytes.clear();
    let mut digits = zmij::Buffer::new();
    for row in rows {
        for (cells, texts) in sheet.columns.iter().zip(texts) {
            let field = match cells.get(row) {
                Slot::Blank => "",
                Slot::Number(number) => {
                    let text = digits.format_finite(number);
                    text.strip_suffix(".0").unwrap_or(text)
                }
                Slot::Text(index) => &texts[index],
            };
            bytes.extend_from_slice(field.as_bytes());
            bytes.push(delimiter);
        }
        bytes.pop();
        bytes.push(b'\n');
    }
}

/// Whether a spreadsheet would run the text. Leading apostrophes are passed over, so that guarding can be undone.
pub(crate) fn looks_like_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'').trim_start();
    text.starts_with(['=', '+', '-', '@']) && text != "-"
}

fn quoted(text: &str, delimiter: u8) -> String {
    let guard = if looks_like_formula(text) { "'" } else { "" };
    // Semicolons and tabs are quoted too, since Excel may split at them whatever the delimiter.
    if text.contains(['"', '\n', '\r', ',', ';', '\t', '|', '，', char::from(delimiter)]) {
        format!("\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        format!("{guard}{text}")
    }
}

fn xlsx(sheet: &Sheet) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    let worksheet = workbook.add_worksheet().set_freeze_panes(1, 0)?;
    for ((header, cells), column) in sheet.headers().iter().zip(&sheet.columns).zip(0..=u16::MAX) {
        write_column(worksheet, column, header, cells)?;
    }
    workbook.save_to_buffer()
}

fn write_column(worksheet: &mut Worksheet, column: u16, header: &str, cells: &Cells) -> Result<(), XlsxError> {
    let style = rust_xlsxwriter::Format::new;
    let heading = style().set_bold().set_background_color(Color::RGB(0xEEF1F5)).set_border_bottom(FormatBorder::Thin);
    worksheet.write_string_with_format(0, column, header, &heading)?;
    let widest = cells.texts().iter().map(|text| text.width()).chain([header.width() + 1, 8]).max().unwrap_or(0);
    worksheet.set_column_width(column, widest.min(60) as f64 + 2.0)?;
    let numbers = shown_digits(cells).map_or_else(style, |format| style().set_num_format(format));
    // Without the prefix, editing the cell would turn it into a formula.
    let guarded = style().set_quote_prefix();
    // A date from a text file becomes one too.
    let date = |text: &str| Stored::date(text).filter(|date| date.text() == text);
    let texts = cells.texts().iter().enumerate();
    let stored: Vec<_> = texts.map(|(index, text)| cells.stored(index).or_else(|| date(text))).collect();
    let percent = style().set_num_format(percent_format(&stored));
    let [day, moment, clock, elapsed] =
        ["yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "h:mm:ss", "[h]:mm:ss"].map(|format| style().set_num_format(format));
    for (slot, row) in cells.iter().zip(1..) {
        let mut number =
            |number: f64, format| worksheet.write_number_with_format(row, column, number, format).map(drop);
        match slot {
            Slot::Blank => {}
            Slot::Number(value) => number(value, &numbers)?,
            Slot::Text(index) => match (stored[index], &*cells.texts()[index]) {
                (Some(Stored::Share(share)), _) => number(share, &percent)?,
                (Some(Stored::Date(days)), _) if days < 1.0 => number(days, &clock)?,
                (Some(Stored::Date(days)), _) => number(days, if days.fract() == 0.0 { &day } else { &moment })?,
                (Some(Stored::Duration { seconds, .. }), _) => number(seconds / DAY, &elapsed)?,
                (Some(Stored::Truth(yes)), _) => _ = worksheet.write_boolean(row, column, yes)?,
                (_, text) if looks_like_formula(text) => {
                    _ = worksheet.write_string_with_format(row, column, text, &guarded)?
                }
                (_, text) => _ = worksheet.write_string(row, column, text)?,
            },
        }
    }
    Ok(())
}

/// With as many decimals as the column's percentages need, up to four.
fn percent_format(stored: &[Option<Stored>]) -> String {
    let shares = stored.iter().flatten().filter(|stored| matches!(stored, Stored::Share(_)));
    let decimals = shares.filter_map(|share| Some(share.number()?.to_string().split_once('.')?.1.len())).max();
    decimals.map_or_else(|| "0%".into(), |decimals| format!("0.{}%", "0".repeat(decimals.min(4))))
}

/// A number format of about four digits for computed values. Typed values are shown as they are.
fn shown_digits(cells: &Cells) -> Option<String> {
    let numbers =
        cells.iter().filter_map(|slot| if let Slot::Number(number) = slot { Some(number.abs()) } else { None });
    let mut sizes: Vec<f64> = numbers.filter(|&size| size > 0.0).take(1000).collect();
    sizes
        .iter()
        .any(|size| size.fract() != 0.0 && size.to_string().trim_start_matches(['0', '.']).len() > 8)
        .then_some(())?;
    sizes.sort_by(f64::total_cmp);
    Some(match 3 - sizes[sizes.len() / 2].log10().floor() as i32 {
        ..=0 => "0".into(),
        decimals @ 1..=7 => format!("0.{}", "0".repeat(decimals as usize)),
        _ => "0.000E+00".into(),
    })
}
