//! A table as experiments: lab rows, the targets measured on them, and the groups that validation keeps whole.

mod clues;
mod composition;
mod conditions;
mod declared;
mod derived;
mod elements;
mod error;
mod inputs;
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
use jominy_learn::{Readings, pick};
use jominy_table::{Decimal, ReadOptions, Table, key};

pub use conditions::Held;
pub(crate) use declared::is_same_name;
pub(crate) use elements::{element_columns, element_named};
pub use error::{Cases, DataError, DataNotice};
use inputs::Inputs;
pub(crate) use inputs::holds_codes;

pub use replicates::Scatter;
pub use roles::{ColumnRole, Reason, Use};
pub use targets::{Computed, FEWEST_ROWS, MOST_ROWS, Target};

use crate::schema::Schema;
pub use crate::schema::lookup::column;
use crate::schema::values::{self, Tally};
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
    /// With `candidates`, the inputs are that table's columns.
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

    fn build(
        table: &Table,
        spec: &Spec,
        candidates: Option<&Table>,
        needs_inputs: bool,
        mut tally: Tally,
    ) -> Result<Self, Error> {
        let wanted = targets::wanted(table, spec)?;
        let mut columns = roles::judge(table, spec, &wanted)?;
        if let Some(pool) = candidates {
            tally.others.extend(pool::restrict(table, pool, &mut columns)?);
        }
        if needs_inputs && !columns.iter().any(ColumnRole::is_variable) {
            let known = columns
                .iter()
                .filter(|column| column.reason != Reason::Target)
                .map(|column| column.header.clone())
                .collect();
            return Err(DataError::NoInputs { at: table.source.place.clone(), known }.into());
        }
        note_unused(&columns, &mut tally.others);
        let inputs = Inputs::read(table, spec, &mut columns, &mut tally)?;
        if !spec.table.fill_down {
            selection::note_ditto_blanks(table, &columns, &mut tally);
        }
        let mut measured = wanted.iter().map(|wanted| wanted.read(table, &mut tally)).collect::<Result<Vec<_>, _>>()?;
        let computed = derived_targets(table, spec, &inputs, &mut measured)?;
        let groups =
            columns.iter().position(|column| column.role == Use::Group).map(|column| groups(table, column, &mut tally));
        let ids = ids(table);

        let Inputs { schema, rows, .. } = inputs;
        let mut dataset = Self {
            schema,
            rows,
            sheet_rows: table.sheet_rows.clone(),
            ids,
            computed,
            groups,
            columns,
            ..Self::default()
        };
        dataset.take_measurements(table, measured, &mut tally.others);
        dataset.conditions = conditions::hold(&mut dataset.schema, &dataset.rows, spec, &mut tally.others)?;
        dataset.notices = table.notices.iter().cloned().map(Notice::from).chain(tally.notices()).collect();
        Ok(dataset)
    }

    /// Makes one row of each specimen's readings, drops rows that say nothing of their inputs, and estimates errors.
    fn take_measurements(&mut self, table: &Table, measured: Vec<Target>, notices: &mut Vec<DataNotice>) {
        let labels = self
            .columns
            .iter()
            .zip(&table.columns)
            .filter(|(role, _)| role.reason == Reason::Identifier && self.rows.cols() > 0);
        let found = labels
            .into_iter()
            .find_map(|(role, column)| Some((role, replicates::specimens(&column.distinct().1, &self.rows)?)));
        notices.extend(found.iter().map(|(role, specimens)| DataNotice::ReadingRowsAveraged {
            column: role.header.clone(),
            rows: table.rows(),
            specimens: specimens.len(),
        }));
        let is_bare = |row: usize| self.rows.cols() > 0 && self.rows.row(row).iter().all(|value| value.is_nan());
        let bare: Vec<u32> = (0..table.rows()).filter(|&row| is_bare(row)).map(|row| table.sheet_rows[row]).collect();
        let specimens = found
            .map(|(_, specimens)| specimens)
            .or_else(|| (!bare.is_empty()).then(|| (0..table.rows()).map(|row| vec![row]).collect()));
        let specimens =
            specimens.map(|specimens| specimens.into_iter().filter(|rows| !is_bare(rows[0])).collect::<Vec<_>>());
        notices.extend(
            (!bare.is_empty())
                .then(|| DataNotice::RowsWithoutInputs { count: bare.len(), rows: bare.into_iter().take(6).collect() }),
        );
        if let Some(specimens) = &specimens {
            let first: Vec<usize> = specimens.iter().map(|rows| rows[0]).collect();
            self.rows = self.rows.select_rows(&first);
            self.sheet_rows = pick(&self.sheet_rows, &first);
            self.ids = first.iter().map(|&row| self.ids[row].clone()).collect();
            self.groups.iter_mut().for_each(|groups| groups.ids = pick(&groups.ids, &first));
        }
        for mut target in measured {
            if let Some(specimens) = &specimens {
                replicates::average(&mut target, specimens);
                target.source.iter_mut().for_each(|(_, _, rows)| rows.clone_from(&self.sheet_rows));
            }
            self.targets.push(target);
        }
        self.estimate_scatter();
    }
}

/// Each row's entry in the column called `id`.
pub(crate) fn ids(table: &Table) -> Vec<Option<String>> {
    let id = table.columns.iter().find(|column| key(&column.header.text) == "id");
    (0..table.rows()).map(|row| id.map(|id| id.text(row).into_owned()).filter(|id| !id.is_empty())).collect()
}

/// Says which columns that could have been inputs are not.
fn note_unused(columns: &[ColumnRole], notices: &mut Vec<DataNotice>) {
    let headers = |test: fn(&ColumnRole) -> bool| {
        Some(columns.iter().filter(|column| test(column)).map(|column| column.header.clone()).collect::<Vec<_>>())
            .filter(|headers| !headers.is_empty())
    };
    let properties = headers(|column| column.role == Use::Property && column.reason == Reason::Name);
    let has_target = columns.iter().any(|column| column.reason == Reason::Target);
    notices.extend(properties.filter(|_| has_target).map(|columns| DataNotice::PropertiesLeftOut { columns }));
    let others = headers(|column| {
        matches!(
            column.reason,
            Reason::FreeText
                | Reason::Sparse
                | Reason::NoHeader
                | Reason::NotInPool
                | Reason::FewGroups
                | Reason::RepeatsElements
        )
    });
    notices.extend(others.map(|columns| DataNotice::ColumnsLeftOut { columns }));
}

/// A derived target over inputs alone is computed. One over measured columns, such as strength times elongation, is measured.
fn derived_targets(
    table: &Table,
    spec: &Spec,
    inputs: &Inputs,
    measured: &mut Vec<Target>,
) -> Result<Vec<Computed>, Error> {
    let mut computed = Vec::new();
    for (name, text) in spec.derived.iter().filter(|(name, _)| declared::is_target(spec, name)) {
        let mut wish = Default::default();
        spec.targets
            .iter()
            .filter(|(target, _)| declared::is_same_name(target, name))
            .for_each(|(_, more)| targets::merge(&mut wish, more));
        let (expr, others) = inputs.expression(table, text)?;
        if expr.variables().iter().all(|&index| index < inputs.rows.cols()) {
            computed.push(Computed { name: name.clone(), expr, spec: wish });
        } else {
            let values = inputs
                .evaluate(table, &expr, &others)
                .into_iter()
                .map(|value| if value.is_finite() { value } else { f64::NAN });
            measured.push(Target {
                values: values.collect(),
                censored: vec![false; table.rows()],
                readings: vec![Readings::default(); table.rows()],
                ..Target::new(name, wish)
            });
        }
    }
    Ok(computed)
}

fn groups(table: &Table, column: usize, tally: &mut Tally) -> Groups {
    let mut names = Vec::new();
    let levels = values::levels(table, column, &mut names, &mut Tally::default());
    let header = table.columns[column].header.text.clone();
    tally.others.push(DataNotice::GroupFound { column: header.clone(), groups: names.len() });
    // A source that is named once above its rows covers them all.
    let is_written_once = selection::is_written_once(table, column);
    let mut ids: Vec<usize> = Vec::with_capacity(levels.len());
    for (row, level) in levels.into_iter().enumerate() {
        ids.push(match ids.last() {
            _ if !level.is_nan() => level as usize,
            Some(&above) if is_written_once => {
                tally.count(DataNotice::FilledDown, table, row, column);
                above
            }
            _ => {
                names.push(String::new());
                names.len() - 1
            }
        });
    }
    Groups { header, ids, names }
}
