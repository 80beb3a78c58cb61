//! Puts a dataset together from a table: roles, inputs, targets, groups and conditions, in that order.

use jominy_learn::pick;
use jominy_table::{Table, key};

use super::inputs::Inputs;
use super::{
    ColumnRole, Computed, Dataset, Groups, Origin, Reason, RunOrder, Source, Target, Use, blanks, conditions, declared,
    pool, properties, replicates, roles, targets,
};
use crate::error::{DataError, DataNotice, Guesses};
use crate::question::{self, Stakes};
use crate::schema::values::{self, Tally};
use crate::spec::Level;
use crate::{Error, Notice, Spec};

impl Dataset {
    pub(super) fn build(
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
        let doubts = question::doubts(&columns, Stakes::Proposals);
        tally.others.extend((!doubts.is_empty()).then(|| DataNotice::RolesGuessed(Guesses::new(&doubts))));
        if !spec.table.fill_down {
            blanks::note_dittos(table, &columns, &mut tally);
        }
        let mut measured = wanted.iter().map(|wanted| wanted.read(table, &mut tally)).collect::<Result<Vec<_>, _>>()?;
        let computed = derived_targets(table, spec, &inputs, &mut measured)?;
        let groups =
            columns.iter().position(|column| column.role == Use::Group).map(|column| groups(table, column, &mut tally));
        let origin = |(id, &row)| Origin { source: Source::Table(row), id };
        let origins = ids(table).into_iter().zip(&table.sheet_rows).map(origin).collect();

        let Inputs { schema, rows, .. } = inputs;
        let properties = if measured.is_empty() { Vec::new() } else { properties::read(table, &columns) };
        let mut dataset = Self { schema, rows, origins, properties, computed, groups, columns, ..Self::default() };
        dataset.take_measurements(table, measured, &mut tally.others);
        dataset.order = RunOrder::read(table, &dataset.columns);
        dataset.set_word_targets_apart()?;
        tally.others.extend(dataset.choose_scales(spec)?);
        let is_measured = |&row: &usize| dataset.has_result(row) || dataset.all_targets().next().is_none();
        let measured: Vec<usize> = (0..dataset.rows.rows()).filter(is_measured).collect();
        dataset.conditions = conditions::hold(&mut dataset.schema, &dataset.rows, &measured, spec, &mut tally.others)?;
        dataset.schema.unsigned = dataset.unsigned(spec);
        dataset.notices = table.notices.iter().cloned().map(Notice::from).chain(tally.notices()).collect();
        Ok(dataset)
    }

    /// The numbers that neither the rows nor the study take below zero.
    fn unsigned(&self, spec: &Spec) -> Vec<usize> {
        let is_below_zero = |level: &Level| matches!(level, Level::Number(value) if *value < 0.0);
        let opened = spec.inputs.iter().filter(|(_, input)| {
            input.range.is_some_and(|[low, _]| low < 0.0) || input.values.iter().flatten().any(is_below_zero)
        });
        let held = self.conditions.iter().filter(|(_, held)| held.settings().iter().any(|&value| value < 0.0));
        let signed: Vec<usize> =
            opened.filter_map(|(name, _)| self.schema.find(name).ok()).chain(held.map(|(at, _)| *at)).collect();
        let is_unsigned = |at: &usize| {
            let is_number = self.schema.variables[*at].levels().is_empty();
            is_number && !signed.contains(at) && !self.rows.column(*at).any(|value| value < 0.0)
        };
        (0..self.rows.cols()).filter(is_unsigned).collect()
    }

    /// Makes one row of each specimen's readings, drops rows that say nothing of their inputs, and estimates errors.
    fn take_measurements(&mut self, table: &Table, measured: Vec<Target>, notices: &mut Vec<DataNotice>) {
        let labels =
            self.columns.iter().zip(&table.columns).filter(|(role, _)| role.is_label() && self.rows.cols() > 0);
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
            self.origins = first.iter().map(|&row| self.origins[row].clone()).collect();
            self.groups.iter_mut().for_each(|groups| groups.ids = pick(&groups.ids, &first));
            self.properties.iter_mut().for_each(|property| replicates::average(property, specimens));
        }
        for mut target in measured {
            if let Some(specimens) = &specimens {
                replicates::average(&mut target, specimens);
                let sheet_rows = || self.origins.iter().filter_map(Origin::sheet_row).collect();
                target.source.iter_mut().for_each(|(_, _, rows)| *rows = sheet_rows());
            }
            self.targets.push(target);
        }
        self.estimate_scatter();
    }
}

/// Each row's entry in the column called `id`.
pub fn ids(table: &Table) -> Vec<Option<String>> {
    let id = table.columns.iter().find(|column| key(&column.header.text) == "id");
    (0..table.rows()).map(|row| id.map(|id| id.text(row).into_owned()).filter(|id| !id.is_empty())).collect()
}

/// Says which columns that could have been inputs are not.
fn note_unused(columns: &[ColumnRole], notices: &mut Vec<DataNotice>) {
    let headers = |test: fn(&ColumnRole) -> bool| {
        Some(columns.iter().filter(|column| test(column)).map(|column| column.header.clone()).collect::<Vec<_>>())
            .filter(|headers| !headers.is_empty())
    };
    let properties = headers(ColumnRole::is_other_result);
    let has_target = columns.iter().any(|column| column.reason == Reason::Target);
    notices.extend(properties.filter(|_| has_target).map(|columns| DataNotice::PropertiesLeftOut { columns }));
    let others = headers(|column| {
        matches!(
            column.reason,
            Reason::FreeText
                | Reason::Sparse
                | Reason::NoHeader
                | Reason::NotInPool
                | Reason::NotListed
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
            let observations = inputs.observe(table, &expr, &others);
            measured.push(Target { observations, ..Target::new(name, wish) });
        }
    }
    Ok(computed)
}

fn groups(table: &Table, column: usize, tally: &mut Tally) -> Groups {
    let mut names = Vec::new();
    let levels = values::levels(table, column, &mut names, &mut Tally::default());
    let header = table.columns[column].header.text.clone();
    tally.others.push(match names.len() {
        ..=1 => DataNotice::OneGroup { column: header.clone() },
        groups => DataNotice::GroupFound { column: header.clone(), groups },
    });
    let id = |level: f64| {
        names.extend(level.is_nan().then(String::new));
        if level.is_nan() { names.len() - 1 } else { level as usize }
    };
    let ids = levels.into_iter().map(id).collect();
    Groups { header, ids, names }
}
