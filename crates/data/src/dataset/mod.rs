//! A table as experiments: lab rows, the targets measured on them, and the groups that validation keeps whole.

mod assembly;
mod blanks;
mod composition;
mod conditions;
mod declared;
mod derived;
mod exclusion;
mod fingerprint;
mod inputs;
mod numbered;
mod order;
mod pool;
pub mod prices;
mod properties;
mod replicates;
mod residual;
mod roles;
mod run_outs;
mod scales;
mod selection;
mod targets;
#[cfg(test)]
mod tests;
mod word_targets;

use std::borrow::Cow;
use std::sync::Arc;

use jominy_base::Matrix;
use jominy_table::{Decimal, ReadOptions, Table};

use crate::also::Aligned;
use crate::error::{DataError, DataNotice};
use crate::schema::values::Tally;
use crate::schema::{Role, Schema};
use crate::spec::{DecimalMark, TableSpec};
use crate::{Error, Notice, Observation, Spec};

pub use assembly::ids;
pub use conditions::Held;
pub use declared::is_same_name;
pub use exclusion::{Identities, excluded_rows};
pub use order::RunOrder;
pub use replicates::Scatter;
pub(crate) use roles::holds_codes;
pub use roles::{ColumnRole, Reason, Use};
pub use targets::{Computed, FEWEST_ROWS, MOST_ROWS, Target};

pub use crate::schema::lookup::column;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dataset {
    pub schema: Schema,
    /// A lab row for each experiment, whether or not it has been measured.
    pub rows: Matrix,
    /// One for each row.
    pub origins: Vec<Origin>,
    /// Those of numbers.
    pub targets: Vec<Target>,
    pub word_targets: Vec<Target>,
    /// The other properties of numbers that the table has.
    pub properties: Vec<Target>,
    pub computed: Vec<Computed>,
    /// Other people's tables.
    pub others: Vec<Arc<Aligned>>,
    /// What is learnt from instead, while a target has too few rows here: these, and the other tables' beneath.
    pub pooled: Option<Box<Dataset>>,
    pub groups: Option<Groups>,
    pub order: Option<RunOrder>,
    /// Each condition's variable, and where it is held.
    pub conditions: Vec<(usize, Held)>,
    /// What was made of each of the table's columns.
    pub columns: Vec<ColumnRole>,
    pub notices: Vec<Notice>,
}

/// Where a row came from, and what it is called there.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Origin {
    pub source: Source,
    /// Its entry in the column called `id`, or its id in the ledger.
    pub id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    /// The study's table, at the sheet's row of this number.
    Table(u32),
    /// The ledger alone.
    Ledger,
    /// Another table. Its sources, and those of any further ones, are numbered from 1.
    Other(usize),
}

impl Origin {
    pub fn is_ours(&self) -> bool {
        !matches!(self.source, Source::Other(_))
    }

    pub fn sheet_row(&self) -> Option<u32> {
        if let Source::Table(row) = self.source { Some(row) } else { None }
    }
}

/// The heats or sources of the rows. A row that names none is a group of its own.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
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
            stack_sheets: self.stack_sheets,
            header_rows: self.header_rows,
            header_names: &[],
            encoding: self.encoding.clone(),
            decimal,
            ..ReadOptions::default()
        }
    }
}

impl Dataset {
    /// `candidates`, where given, decides which columns are inputs.
    pub fn new(table: &Table, spec: &Spec, candidates: Option<&Table>) -> Result<Self, Error> {
        let mut tally = Tally::default();
        let table = selection::prepare(table, spec, &mut tally)?;
        prices::with_cost(Self::build(&table, spec, candidates, true, tally)?, spec)
    }

    /// As [`Self::new`], but a table without inputs is no error: it can still be looked at. Gives the rows in use too.
    pub fn survey<'a>(table: &'a Table, spec: &Spec) -> Result<(Self, Cow<'a, Table>), Error> {
        let mut tally = Tally::default();
        let table = selection::prepare(table, spec, &mut tally)?;
        Ok((Self::build(&table, spec, None, false, tally)?, table))
    }

    /// A study file with no data yet.
    pub fn empty(spec: &Spec) -> Result<Self, Error> {
        let mut schema = declared::schema(spec)?;
        let rows = Matrix::zeros(0, schema.variables.len());
        let conditions = conditions::hold(&mut schema, &rows, &[], spec, &mut Vec::new())?;
        let mut dataset = Self { schema, rows, conditions, ..Self::default() };
        for (name, wish) in spec.targets.iter().filter(|(name, _)| !prices::is_cost(spec, name)) {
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
        dataset.targets.iter_mut().for_each(Target::declare_words);
        dataset.set_word_targets_apart()?;
        dataset.choose_scales(spec)?;
        prices::with_cost(dataset, spec)
    }

    fn set_word_targets_apart(&mut self) -> Result<(), DataError> {
        self.word_targets = self.targets.extract_if(.., |target| target.is_words()).collect();
        self.word_targets.iter().try_for_each(Target::check_word_wishes)
    }

    /// Those of numbers, then those of words.
    pub fn all_targets(&self) -> impl Iterator<Item = &Target> + Clone {
        self.targets.iter().chain(&self.word_targets)
    }

    pub fn all_targets_mut(&mut self) -> impl Iterator<Item = &mut Target> {
        self.targets.iter_mut().chain(&mut self.word_targets)
    }

    /// The rows to fit a model to, provided that one can be fitted to every target.
    pub fn to_learn_from(&self) -> Result<&Self, Error> {
        let dataset = self.pooled.as_deref().unwrap_or(self);
        dataset.check().map(|()| dataset)
    }

    /// Whether a model can be fitted to every target.
    pub fn check(&self) -> Result<(), Error> {
        if self.all_targets().next().is_none() {
            let properties = self.columns.iter().filter(|column| column.role == Use::Property);
            return Err(DataError::NoTargetNamed {
                properties: properties.map(|column| column.header.clone()).collect(),
            }
            .into());
        }
        if self.rows.rows() == 0 {
            return Err(DataError::NoData.into());
        }
        let mut checked = self.all_targets().try_for_each(Target::check);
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

    /// Whether anything is left to choose, once the conditions are held.
    pub fn check_choice(&self) -> Result<(), Error> {
        let variables = &self.schema.variables;
        if variables.iter().any(|variable| variable.role == Role::Free) {
            return Ok(());
        }
        let columns = self.conditions.iter().map(|&(variable, _)| variables[variable].header.clone()).collect();
        Err(DataError::OnlyConditions { columns }.into())
    }

    pub fn has_result(&self, row: usize) -> bool {
        self.all_targets().any(|target| target.has_value(row))
    }

    /// Takes over a schema that [`Schema::read`] has widened. The rows so far have none of its new elements.
    pub fn widen(&mut self, schema: Schema) {
        let padding = vec![0.0; schema.variables.len().saturating_sub(self.rows.cols())];
        self.rows = Matrix::from_rows(
            self.rows.cols() + padding.len(),
            self.rows.iter_rows().map(|row| [row, &padding].concat()),
        );
        if schema == self.schema {
            return;
        }
        self.schema = schema;
        self.others = self.others.iter().map(|aligned| aligned.other.aligned_to(self).into()).collect();
        self.pooled = self.pooled.take().map(|_| self.with_others_beneath().into());
    }

    /// Appends a lab row from the ledger, as yet without results. Such rows form one group.
    pub fn push_row(&mut self, row: &[f64]) {
        if let Some(groups) = &mut self.groups {
            let is_first = self.origins.last().is_none_or(|last| last.source != Source::Ledger);
            groups.names.extend(is_first.then(String::new));
            groups.ids.push(groups.names.len() - 1);
        }
        self.rows.push_row(row);
        self.origins.push(Origin { source: Source::Ledger, id: None });
        self.all_targets_mut().for_each(|target| target.observations.push(Observation::Missing));
        self.properties.iter_mut().for_each(|property| property.observations.push(Observation::Missing));
    }

    /// A row's number in the sheet, or 0 for one that is not in the table.
    pub fn sheet_row(&self, row: usize) -> u32 {
        self.origins[row].sheet_row().unwrap_or(0)
    }

    /// Each condition that is held over a range, with its ends.
    pub fn ranges_held(&self) -> impl Iterator<Item = (usize, f64, f64)> {
        self.conditions.iter().filter_map(|&(variable, held)| match held {
            Held::Over(low, high) => Some((variable, low, high)),
            Held::At(_) | Held::Among(_) => None,
        })
    }

    /// The notices, as those of a crate above.
    pub fn notices_as<T: From<Notice>>(&self) -> Vec<T> {
        self.notices.iter().cloned().map(T::from).collect()
    }

    /// Pools the measurement error afresh, after rows or values have changed.
    pub fn estimate_scatter(&mut self) {
        let is_idle = self.targets.is_empty() || self.rows.cols() == 0;
        let recipes = if is_idle { Vec::new() } else { replicates::recipes(&self.rows) };
        for target in &mut self.targets {
            target.scatter = replicates::scatter(target, &recipes);
        }
    }
}
