//! Where a table came from, and how it was read.

use serde::Serialize;

use crate::Place;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Source {
    #[serde(flatten)]
    pub place: Place,
    pub sheets: Vec<String>,
    /// Empty for a table of one sheet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stacked: Vec<Stacked>,
    pub encoding: Option<String>,
    pub delimiter: Option<char>,
    /// The sheet's numbers of the header's rows.
    pub header_rows: Vec<u32>,
    /// The text above the header.
    pub title: String,
}

/// One of the sheets that a table was stacked from.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stacked {
    pub sheet: String,
    /// What was added to the numbers of its rows.
    pub offset: u32,
    /// Each of its columns' index in the table, and on the sheet.
    #[serde(skip)]
    pub(crate) columns: Vec<(u32, u32)>,
}

impl Source {
    /// The cell of the file that a column's index and a row's number stand for.
    pub fn at(&self, column: u32, row: u32) -> Place {
        let Some(part) = self.stacked.iter().rfind(|part| part.offset < row) else { return self.place.at(column, row) };
        let sheet = Place { sheet: Some(part.sheet.clone()), ..self.place.clone() };
        let own = part.columns.iter().find(|place| place.0 == column);
        sheet.at(own.map_or(column, |place| place.1), row - part.offset)
    }
}
