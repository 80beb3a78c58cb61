//! The sheets of an xlsx, xls or ods workbook, as grids.

use std::io::Cursor;

use calamine::{
    Data, DataRef, Dimensions, Reader, SheetType, SheetVisible, Xls, XlsError, XlsOptions, Xlsx, XlsxError,
};

use crate::grid::{Grid, Merge};
use crate::ods::Ods;
use crate::{Error, MAX_BYTES, Place};

type Bytes<'a> = Cursor<&'a [u8]>;

pub(crate) type Archive<'a> = zip::ZipArchive<Bytes<'a>>;

pub(crate) enum Workbook<'a> {
    Xlsx(Box<Xlsx<Bytes<'a>>>, &'a [u8]),
    Xls(Box<Xls<Bytes<'a>>>),
    Ods(Ods),
}

/// An xls sheet is held with all its blanks, at 32 bytes a cell.
const MAX_XLS_CELLS: usize = 5_000_000;

pub(crate) fn damaged(at: &Place, cause: impl ToString) -> Error {
    Error::DamagedFile { at: at.clone(), cause: cause.to_string() }
}

impl<'a> Workbook<'a> {
    /// Goes by the content, since files are often misnamed. `None` for anything that is no workbook.
    pub fn open(bytes: &'a [u8], at: &Place) -> Result<Option<Self>, Error> {
        if bytes.starts_with(b"PK\x03\x04") {
            Self::open_zipped(bytes, at).map(Some)
        } else if bytes.starts_with(b"\xd0\xcf\x11\xe0") {
            Self::open_compound(bytes, at).map(Some)
        } else {
            Ok(None)
        }
    }

    fn open_zipped(bytes: &'a [u8], at: &Place) -> Result<Self, Error> {
        let archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| damaged(at, error))?;
        if archive.decompressed_size().is_some_and(|size| size > u128::from(MAX_BYTES)) {
            return Err(Error::FileTooLarge { at: at.clone(), limit_mb: MAX_BYTES / 1_000_000 });
        }
        if archive.index_for_name("content.xml").is_some() {
            return Ods::open(archive, at).map(Self::Ods);
        }
        if archive.index_for_name("encrypted-package").is_some() {
            return Err(Error::PasswordProtected { at: at.clone() });
        }
        Xlsx::new(Cursor::new(bytes)).map(|book| Self::Xlsx(book.into(), bytes)).map_err(|error| damaged(at, error))
    }

    fn open_compound(bytes: &'a [u8], at: &Place) -> Result<Self, Error> {
        let mut options = XlsOptions::default();
        options.max_cells = MAX_XLS_CELLS;
        match Xls::new_with_options(Cursor::new(bytes), options) {
            Ok(book) => Ok(Self::Xls(book.into())),
            Err(XlsError::Password) => Err(Error::PasswordProtected { at: at.clone() }),
            Err(XlsError::CellLimitExceeded { max, .. }) => Err(Error::TooManyCells { at: at.clone(), limit: max }),
            // An encrypted xlsx is wrapped in the container of an xls.
            Err(_) if matches!(Xlsx::new(Cursor::new(bytes)), Err(XlsxError::Password)) => {
                Err(Error::PasswordProtected { at: at.clone() })
            }
            Err(error) => Err(damaged(at, error)),
        }
    }

    /// The worksheets in order, and whether each is visible.
    pub fn sheets(&self) -> Vec<(String, bool)> {
        let sheets = match self {
            Self::Xlsx(book, _) => book.sheets_metadata(),
            Self::Xls(book) => book.sheets_metadata(),
            Self::Ods(book) => return book.sheets.iter().map(|(name, visible, _)| (name.clone(), *visible)).collect(),
        };
        let worksheets = sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        worksheets.map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible)).collect()
    }

    pub fn grid(&mut self, sheet: &str, at: &Place) -> Result<Grid, Error> {
        let (grid, merges) = match self {
            Self::Xlsx(book, bytes) => {
                // Merges are listed after the cells, so finding them takes a pass of its own.
                let merges = || Xlsx::new(Cursor::new(*bytes))?.merge_cells_by_sheet_name(sheet);
                let (grid, merges) = rayon::join(|| streamed(book, sheet, at), merges);
                (grid?, merges.map_err(|error| damaged(at, error))?)
            }
            Self::Xls(book) => {
                let range = book.worksheet_range(sheet).map_err(|error| damaged(at, error))?;
                (dense(&range, at)?, book.merge_cells_by_sheet_name(sheet).unwrap_or_default())
            }
            Self::Ods(book) => return book.grid(sheet, at),
        };
        let merge = |Dimensions { start, end }| Merge {
            rows: (start.0.saturating_add(1), end.0.saturating_add(1)),
            columns: (start.1, end.1),
        };
        Ok(Grid { merges: merges.into_iter().map(merge).collect(), ..grid })
    }
}

fn streamed(book: &mut Xlsx<Bytes>, sheet: &str, at: &Place) -> Result<Grid, Error> {
    let mut cells = book.worksheet_cells_reader(sheet).map_err(|error| damaged(at, error))?;
    let formats = cells.styles().iter().map(|style| style.number_format.as_ref());
    let percent: Vec<bool> =
        formats.map(|format| format.is_some_and(|format| is_percent(&format.format_code))).collect();
    let mut grid = Grid::default();
    while let Some((cell, style)) = cells.next_cell_with_style_id().map_err(|error| damaged(at, error))? {
        let row = cell.get_position().0.saturating_add(1);
        let column = cell.get_position().1 as usize;
        match cell.get_value() {
            DataRef::Float(share) if percent.get(style) == Some(&true) => {
                grid.put_text(row, column, &percentage(*share), at)?
            }
            DataRef::SharedString(text) => grid.put_text(row, column, text, at)?,
            other => put(&mut grid, row, column, &other.clone().into(), at)?,
        }
    }
    Ok(grid)
}

/// The sheet shows 12% for 0.12, and the same sheet saved as CSV says so. Spreadsheets keep 15 digits.
pub(crate) fn percentage(share: f64) -> String {
    format!("{}%", format!("{:.14e}", share * 100.0).parse().unwrap_or(share * 100.0))
}

/// A `%` that is quoted or escaped is only a label.
fn is_percent(format: &str) -> bool {
    format.split('"').step_by(2).any(|code| code.replace("\\%", "").contains('%'))
}

fn dense(range: &calamine::Range<Data>, at: &Place) -> Result<Grid, Error> {
    let (top, left) = range.start().unwrap_or_default();
    let mut grid = Grid::default();
    for (row, column, data) in range.used_cells() {
        put(&mut grid, top + row as u32 + 1, left as usize + column, data, at)?;
    }
    Ok(grid)
}

fn put(grid: &mut Grid, row: u32, column: usize, data: &Data, at: &Place) -> Result<(), Error> {
    match data {
        Data::Empty => Ok(()),
        Data::Float(number) if number.is_finite() => grid.put_number(row, column, *number, at),
        Data::Int(number) => grid.put_number(row, column, *number as f64, at),
        Data::Bool(yes) => grid.put_text(row, column, if *yes { "TRUE" } else { "FALSE" }, at),
        Data::DateTime(time) if time.is_duration() || time.as_f64() < 1.0 => {
            let seconds = (time.as_f64() * 86_400.0).round() as u64;
            grid.put_text(row, column, &format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60), at)
        }
        Data::DateTime(date) => {
            let (year, month, day, hour, minute, ..) = date.to_ymd_hms_milli();
            let time = if (hour, minute) == (0, 0) { String::new() } else { format!(" {hour:02}:{minute:02}") };
            grid.put_text(row, column, &format!("{year}-{month:02}-{day:02}{time}"), at)
        }
        other => grid.put_text(row, column, &other.to_string(), at),
    }
}
