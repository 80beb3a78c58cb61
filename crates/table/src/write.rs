//! A sheet as the bytes of a CSV or xlsx file. Numbers are exact, and text never becomes a formula.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;
use rust_xlsxwriter::{Color, FormatBorder, Workbook, Worksheet, XlsxError};
use unicode_width::UnicodeWidthStr;

use crate::cells::{Cells, Slot};
use crate::{Error, Sheet};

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
    for (slot, row) in cells.iter().zip(1..) {
        match slot {
            Slot::Blank => continue,
            Slot::Number(number) => worksheet.write_number_with_format(row, column, number, &numbers)?,
            Slot::Text(index) => match &*cells.texts()[index] {
                text if looks_like_formula(text) => worksheet.write_string_with_format(row, column, text, &guarded)?,
                text => worksheet.write_string(row, column, text)?,
            },
        };
    }
    Ok(())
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
