//! The `inspect` job: how a table was read, and what is odd in it.

mod oddities;

use jominy_alloy::{Element, Unit};
use jominy_table::{Kind, Source, Table};
use serde::Serialize;

use crate::dataset::{ColumnRole, Reason, Use, holds_codes};
use crate::error::Oddity;
use crate::repertoire::{Repertoire, Summary};
use crate::schema::values::{self, Tally};
use crate::{Dataset, Error, Notice, Spec};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Outcome {
    pub source: Source,
    /// The table's body, with rows whose target is blank.
    pub rows: usize,
    /// Those left by `--where` and `--exclude`, which everything below describes.
    pub used_rows: usize,
    /// The sheet's numbers of the first and last row of the body.
    pub span: [u32; 2],
    pub columns: Vec<ColumnSummary>,
    pub composition: Option<CompositionSummary>,
    pub repertoire: Summary,
    pub oddities: Vec<Oddity>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnSummary {
    pub letter: String,
    /// The text of all its header cells.
    pub header: String,
    /// What flags and results call it.
    pub label: String,
    pub name: String,
    pub unit: Option<String>,
    pub kind: Kind,
    pub role: Use,
    pub reason: Reason,
    /// Whether jominy would ask. `role` is then its best guess, and `rival` the next best.
    pub doubtful: bool,
    pub rival: Option<Use>,
    pub element: Option<Element>,
    /// Cells that are neither blank nor marked as missing.
    pub filled: usize,
    #[serde(flatten)]
    pub values: Values,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Values {
    /// Of the values: those with an error or a note count, and bounds do not.
    Numbers { count: usize, mean: Option<f64>, min: Option<f64>, max: Option<f64> },
    /// How many different texts there are, and the first few.
    Texts { distinct: usize, levels: Vec<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CompositionSummary {
    pub parts: Vec<String>,
    pub unit: Option<Unit>,
    pub total: Option<f64>,
    pub balance: Option<String>,
}

const LEVELS_SHOWN: usize = 12;

impl Outcome {
    pub fn new(whole: &Table, spec: &Spec) -> Result<Self, Error> {
        let (dataset, table) = Dataset::survey(whole, spec)?;
        let schema = &dataset.schema;
        let name = |index: usize| schema.variables[index].name.clone();
        let composition = schema.composition.as_ref().map(|composition| CompositionSummary {
            parts: composition.parts.iter().copied().map(name).collect(),
            unit: composition.unit,
            total: composition.total,
            balance: schema.balance().map(name).or(composition.base.map(String::from)),
        });
        Ok(Self {
            source: table.source.clone(),
            rows: whole.rows(),
            used_rows: table.rows(),
            span: [whole.sheet_rows.first(), whole.sheet_rows.last()].map(|row| row.copied().unwrap_or(0)),
            columns: dataset
                .columns
                .iter()
                .enumerate()
                .map(|(column, role)| ColumnSummary::new(&table, column, role))
                .collect(),
            composition,
            repertoire: Repertoire::new(&dataset, spec)?.summary(&dataset),
            oddities: oddities::find(&table, &dataset),
            notices: dataset.notices,
        })
    }
}

impl ColumnSummary {
    fn new(table: &Table, index: usize, role: &ColumnRole) -> Self {
        let column = &table.columns[index];
        let is_coded = column.kind == Kind::Number && role.is_variable() && holds_codes(column);
        let kind = if is_coded { Kind::Category } else { column.kind };
        let values = if kind == Kind::Number {
            let numbers = column.numbers().filter(|number| !number.is_nan());
            let start = (0, 0.0, f64::INFINITY, f64::NEG_INFINITY);
            let (count, sum, min, max) = numbers.fold(start, |(count, sum, min, max), number| {
                (count + 1, sum + number, number.min(min), number.max(max))
            });
            let known = |value: f64| (count > 0).then_some(value);
            Values::Numbers { count, mean: known(sum / count as f64), min: known(min), max: known(max) }
        } else {
            let mut texts = Vec::new();
            values::levels(table, index, &mut texts, &mut Tally::default());
            Values::Texts { distinct: texts.len(), levels: texts.into_iter().take(LEVELS_SHOWN).collect() }
        };
        let header = column.header.clone();
        Self {
            letter: role.letter.clone(),
            header: header.full,
            label: header.text,
            name: header.name,
            unit: header.unit,
            kind,
            role: role.role,
            reason: role.reason,
            doubtful: role.rival.is_some(),
            rival: role.rival,
            element: role.element,
            filled: column.cells().filter(|cell| !cell.is_absent()).count(),
            values,
        }
    }
}
