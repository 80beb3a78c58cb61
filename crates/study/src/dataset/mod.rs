//! A table as experiments: lab rows, the targets measured on them, and the groups that validation keeps whole.

mod assembly;
mod clues;
mod composition;
mod conditions;
mod declared;
mod derived;
mod elements;
mod error;
mod inputs;
mod numbered;
mod pool;
mod replicates;
mod roles;
mod selection;
mod targets;
#[cfg(test)]
mod tests;
pub(crate) mod vocabulary;

use std::borrow::Cow;

use jominy_base::Matrix;
use jominy_learn::Readings;
use jominy_table::{Decimal, ReadOptions, Table};

pub(crate) use assembly::ids;
pub use conditions::Held;
pub(crate) use declared::is_same_name;
pub(crate) use elements::{element_columns, element_named};
pub use error::{Cases, DataError, DataNotice};
pub(crate) use inputs::holds_codes;
pub use replicates::Scatter;
pub use roles::{ColumnRole, Reason, Use};
pub use targets::{Computed, FEWEST_ROWS, MOST_ROWS, Target};

use crate::schema::Schema;
pub use crate::schema::lookup::column;
use crate::schema::values::Tally;
use crate::spec::{DecimalMark, TableSpec};
use crate::{Error, Notice, Spec};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dataset {
    pub schema: Schema,
    /// A lab row for each experiment, whether or not it has been measured.
    pub rows: Matrix,
    /// Each row's number in the sheet, or 0 for one that came from elsewhere.
    pub sheet_rows: Vec<u32>,
    /// Each row's entry in the column called `id`.
    pub ids: Vec<Option<String>>,
    pub targets: Vec<Target>,
    pub computed: Vec<Computed>,
    pub groups: Option<Groups>,
    /// Each condition's variable, and where it is held.
    pub conditions: Vec<(usize, Held)>,
    /// What was made of each of the table's columns.
    pub columns: Vec<ColumnRole>,
    pub notices: Vec<Notice>,
}

/// The heats or sources of the rows. A row that names none is a group of its own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Groups {
    pub header: String,
    /// For each row, an index into `names`.
    pub ids: Vec<usize>,
    pub names: Vec<String>,
}

impl TableSpec {
    pub fn read_options(&self) -> ReadOptions {
        let decimal = self.decimal.map(|mark| if mark == DecimalMark::Comma { Decimal::Comma } else { Decimal::Point });
        ReadOptions {
            sheet: self.sheet.clone(),
            header_rows: self.header_rows,
            encoding: self.encoding.clone(),
            decimal,
        }
    }
}

impl Dataset {
    /// `candidates`, where given, decides which columns are inputs.
    pub fn new(table: &Table, spec: &Spec, candidates: Option<&Table>) -> Result<Self, Error> {
        let mut tally = Tally::default();
        let table = selection::prepare(table, spec, &mut tally)?;
        Self::build(&table, spec, candidates, true, tally)
    }

    /// As [`Self::new`], but a table without inputs is no error: it can still be looked at. Gives the rows in use too.
    pub(crate) fn survey<'a>(table: &'a Table, spec: &Spec) -> Result<(Self, Cow<'a, Table>), Error> {
        let mut tally = Tally::default();
        let table = selection::prepare(table, spec, &mut tally)?;
        Ok((Self::build(&table, spec, None, false, tally)?, table))
    }

    /// A study file with no data yet.
    pub fn empty(spec: &Spec) -> Result<Self, Error> {
        let mut schema = declared::schema(spec)?;
        let rows = Matrix::zeros(0, schema.variables.len());
        let conditions = conditions::hold(&mut schema, &rows, spec, &mut Vec::new())?;
        let mut dataset = Self { schema, rows, conditions, ..Self::default() };
        for (name, wish) in &spec.targets {
            let known = dataset.targets.iter_mut().find(|target| declared::is_same_name(&target.header, name));
            match (spec.derived.iter().find(|(derived, _)| declared::is_same_name(name, derived)), known) {
                (Some((name, text)), _) => dataset.computed.push(Computed {
                    name: name.clone(),
                    expr: dataset.schema.expression(text)?,
                    spec: wish.clone(),
                }),
                (None, Some(target)) => targets::merge(&mut target.spec, wish),
                (None, None) => dataset.targets.push(Target::new(name, wish.clone())),
            }
        }
        Ok(dataset)
    }

    /// Whether a model can be fitted to every target.
    pub fn check(&self) -> Result<(), Error> {
        if self.targets.is_empty() {
            let properties = self.columns.iter().filter(|column| column.role == Use::Property);
            return Err(DataError::NoTargetNamed {
                properties: properties.map(|column| column.header.clone()).collect(),
            }
            .into());
        }
        if self.rows.rows() == 0 {
            return Err(DataError::NoData.into());
        }
        let mut checked = self.targets.iter().try_for_each(Target::check);
        for notice in &self.notices {
            if let (
                Err(Error::Data(DataError::TooFewMeasured { bare, .. })),
                Notice::Data(DataNotice::RowsWithoutInputs { count, .. }),
            ) = (&mut checked, notice)
            {
                *bare = Some(*count);
            }
        }
        checked
    }

    pub(crate) fn has_result(&self, row: usize) -> bool {
        self.targets.iter().any(|target| !target.values[row].is_nan())
    }

    /// Takes over a schema that [`Schema::read`] has widened. The rows so far have none of its new elements.
    pub fn widen(&mut self, schema: Schema) {
        let padding = vec![0.0; schema.variables.len().saturating_sub(self.rows.cols())];
        self.rows = Matrix::from_rows(
            self.rows.cols() + padding.len(),
            self.rows.iter_rows().map(|row| [row, &padding].concat()),
        );
        self.schema = schema;
    }

    /// Appends a lab row from outside the table, with a value (or NaN) for each target. Such rows form one group.
    pub fn push_row(&mut self, row: &[f64], values: &[f64], id: Option<String>) {
        if let Some(groups) = &mut self.groups {
            let is_first = self.sheet_rows.last() != Some(&0);
            groups.names.extend(is_first.then(String::new));
            groups.ids.push(groups.names.len() - 1);
        }
        self.rows.push_row(row);
        self.sheet_rows.push(0);
        self.ids.push(id);
        for (index, target) in self.targets.iter_mut().enumerate() {
            target.values.push(values.get(index).copied().unwrap_or(f64::NAN));
            target.censored.push(false);
            target.readings.push(Readings::default());
        }
    }

    /// Pools the measurement error afresh, after rows or values have changed.
    pub(crate) fn estimate_scatter(&mut self) {
        let is_idle = self.targets.is_empty() || self.rows.cols() == 0;
        let recipes = if is_idle { Vec::new() } else { replicates::recipes(&self.rows) };
        for target in &mut self.targets {
            target.scatter = replicates::scatter(target, &recipes);
        }
    }
}
