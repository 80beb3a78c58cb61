//! The sheets of an xlsx, xls or ods workbook, as grids.

use std::io::Cursor;

use calamine::{
    Data, DataRef, DataType, Dimensions, ExcelDateTime, ExcelDateTimeType, Reader, SheetType, SheetVisible, Xls,
    XlsError, XlsOptions, Xlsx, XlsxError,
};

use crate::grid::{Grid, Merge};
use crate::ods::Ods;
use crate::stored::{DAY, is_percent};
use crate::xls::{Looks, Styles};
use crate::xlsx::Parts;
use crate::{Error, MAX_BYTES, Place, Stored};

type Bytes<'a> = Cursor<&'a [u8]>;

pub(crate) type Archive<'a> = zip::ZipArchive<Bytes<'a>>;

pub(crate) enum Workbook<'a> {
    Xlsx(Box<Xlsx<Bytes<'a>>>, Parts<'a>),
    Xls(Box<Xls<Bytes<'a>>>, Styles),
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
        let (book, parts) = rayon::join(|| Xlsx::new(Cursor::new(bytes)), || Parts::open(archive));
        let book = book.map_err(|error| damaged(at, error))?;
        Ok(Self::Xlsx(book.into(), parts.map_err(|error| damaged(at, error))?))
    }

    fn open_compound(bytes: &'a [u8], at: &Place) -> Result<Self, Error> {
        let mut options = XlsOptions::default();
        options.max_cells = MAX_XLS_CELLS;
        match Xls::new_with_options(Cursor::new(bytes), options) {
            Ok(book) => Ok(Self::Xls(book.into(), Styles::read(bytes).map_err(|error| damaged(at, error))?)),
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
            Self::Xls(book, _) => book.sheets_metadata(),
            Self::Ods(book) => return book.sheets.iter().map(|(name, visible, _)| (name.clone(), *visible)).collect(),
        };
        let worksheets = sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        worksheets.map(|sheet| (sheet.name.clone(), sheet.visible == SheetVisible::Visible)).collect()
    }

    pub fn grid(&mut self, sheet: &str, at: &Place) -> Result<Grid, Error> {
        match self {
            Self::Xlsx(book, parts) => {
                let (grid, marks) = rayon::join(|| streamed(book, sheet, at), || parts.marks(sheet));
                let mut grid = grid?;
                let marks = marks.map_err(|error| damaged(at, error))?;
                marks.raised.iter().for_each(|(row, column, text)| grid.replace(*row, *column, text));
                Ok(Grid { merges: marks.merges, unsaved: marks.unsaved, ..grid })
            }
            Self::Xls(book, styles) => {
                let range = book.worksheet_range(sheet).map_err(|error| damaged(at, error))?;
                let position = book.sheets_metadata().iter().position(|known| known.name == sheet);
                let grid = dense(&range, &styles.looks(position.unwrap_or_default()), at)?;
                let merge = |Dimensions { start, end }| Merge {
                    rows: (start.0.saturating_add(1), end.0.saturating_add(1)),
                    columns: (start.1, end.1),
                };
                let merges = book.merge_cells_by_sheet_name(sheet).unwrap_or_default();
                Ok(Grid { merges: merges.into_iter().map(merge).collect(), ..grid })
            }
            Self::Ods(book) => book.grid(sheet, at),
        }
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
            DataRef::Float(share) if percent.get(style) == Some(&true) && share.is_finite() => {
                grid.put_stored(row, column, Stored::Share(*share), at)?
            }
            DataRef::SharedString(text) => grid.put_text(row, column, text, at)?,
            other => put(&mut grid, row, column, &other.clone().into(), at)?,
        }
    }
    Ok(grid)
}

fn dense(range: &calamine::Range<Data>, looks: &Looks, at: &Place) -> Result<Grid, Error> {
    let (top, left) = range.start().unwrap_or_default();
    let mut grid = Grid::default();
    for (row, column, data) in range.used_cells() {
        let cell = (top as usize + row, left as usize + column);
        let row = cell.0 as u32 + 1;
        let share = data.get_float().or(data.get_int().map(|whole| whole as f64));
        let share = share.filter(|share| share.is_finite() && looks.percentages.contains(&cell));
        match (share, data.get_string().and_then(|text| looks.raised(cell, text))) {
            (Some(share), _) => grid.put_stored(row, cell.1, Stored::Share(share), at)?,
            (_, Some(text)) => grid.put_text(row, cell.1, &text, at)?,
            _ => put(&mut grid, row, cell.1, data, at)?,
        }
    }
    Ok(grid)
}

fn put(grid: &mut Grid, row: u32, column: usize, data: &Data, at: &Place) -> Result<(), Error> {
    match data {
        Data::Empty => Ok(()),
        Data::Float(number) if number.is_finite() => grid.put_number(row, column, *number, at),
        Data::Int(number) => grid.put_number(row, column, *number as f64, at),
        Data::Bool(yes) => grid.put_stored(row, column, Stored::Truth(*yes), at),
        Data::DateTime(time) if time.as_f64().is_finite() => grid.put_stored(row, column, dated(time), at),
        other => grid.put_text(row, column, &other.to_string(), at),
    }
}

fn dated(time: &ExcelDateTime) -> Stored {
    /// Old workbooks from a Mac count their days from 1904.
    const DAYS_TO_1904: f64 = 1_462.0;
    let days = time.as_f64();
    if time.is_duration() || days < 1.0 {
        Stored::duration(days * DAY)
    } else if *time == ExcelDateTime::new(days, ExcelDateTimeType::DateTime, true) {
        Stored::Date(days + DAYS_TO_1904)
    } else {
        Stored::Date(days)
    }
}
