//! Finds each target's columns and reads its values.

use jominy_base::{Expr, Scale};
use jominy_learn::Readings;
use jominy_table::{Cell, Form, Header, Kind, Place, Table, key};
use serde::{Deserialize, Serialize};

use super::{Scatter, declared, numbered, run_outs};
use crate::error::{DataError, DataNotice};
use crate::schema::read::check_numbers;
use crate::schema::values::{Liberty, Tally};
use crate::schema::{self, Variable, lookup};
use crate::spec::TargetSpec;
use crate::{Error, Observation, Spec, vocabulary};

/// A measured property, with one entry for each of the dataset's rows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target {
    pub header: String,
    pub name: String,
    pub unit: Option<String>,
    pub spec: TargetSpec,
    pub observations: Vec<Observation>,
    /// Its words, or those that stand in its column in place of numbers.
    pub words: Vec<String>,
    pub scatter: Option<Scatter>,
    /// The scale that the user named. Without one, the model chooses.
    pub scale: Option<Scale>,
    /// The sheet and column that it came from, and the sheet rows of the values that did.
    pub source: Option<(jominy_table::Source, u32, Vec<u32>)>,
}

/// A target that is computed from the inputs, such as cost.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Computed {
    pub name: String,
    pub expr: Expr,
    pub spec: TargetSpec,
}

/// Fewer rows than this cannot both fit a model and tell its error.
pub const FEWEST_ROWS: usize = 8;
pub const MOST_ROWS: usize = 100_000;

impl Target {
    /// One with no values yet.
    pub fn new(header: &str, spec: TargetSpec) -> Self {
        let Header { text: header, name, unit, .. } = Header::parse(header);
        Self { header, name, unit, spec, ..Self::default() }
    }

    /// The rows that have a value. A model's row numbers run along them.
    pub fn measured_rows(&self) -> Vec<usize> {
        (0..self.observations.len()).filter(|&row| self.has_value(row)).collect()
    }

    pub fn has_value(&self, row: usize) -> bool {
        self.observations[row].has_number() || self.word(row).is_some()
    }

    /// Each row's value or limit; NaN where it has neither.
    pub fn numbers(&self) -> Vec<f64> {
        self.observations.iter().map(|seen| seen.number()).collect()
    }

    /// The error that no model can beat, where replicates tell it.
    pub fn measurement_error(&self) -> Option<f64> {
        self.scatter.map(|scatter| scatter.floor()).filter(|&floor| floor > 0.0)
    }

    /// The cell of a row's value, if it came from a table.
    pub fn place(&self, row: usize) -> Option<Place> {
        let (source, column, rows) = self.source.as_ref()?;
        Some(source.at(*column, *rows.get(row)?))
    }

    /// Whether a model can be fitted to it.
    pub fn check(&self) -> Result<(), Error> {
        if self.is_words() {
            return Ok(self.check_words()?);
        }
        let measured = self.observations.iter().map(|seen| seen.number()).filter(|value| !value.is_nan());
        let target = self.header.clone();
        let found = measured.clone().count();
        let value = measured.clone().next().unwrap_or_default();
        if found < FEWEST_ROWS {
            Err(DataError::TooFewMeasured { target, found, needed: FEWEST_ROWS, bare: None }.into())
        } else if found > MOST_ROWS {
            Err(DataError::TooManyMeasured { found, limit: MOST_ROWS }.into())
        } else if measured.clone().all(|other| other == value) {
            Err(DataError::ConstantTarget { target, value }.into())
        } else if self.scale == Some(Scale::Log) && measured.clone().any(|other| other <= 0.0) {
            // The ledger has added such a value since the scale was settled.
            Err(DataError::NoLogScale { column: target }.into())
        } else {
            Ok(())
        }
    }

    /// This target's values in another table, such as a filled sheet. `None` if that has no column for it.
    pub fn read(
        &self,
        table: &Table,
        words: &indexmap::IndexMap<String, String>,
    ) -> Result<Option<(Self, Vec<crate::Notice>)>, Error> {
        let mut table = schema::values::with_words(table, words)?;
        let variable = Variable {
            name: self.name.clone(),
            unit: self.unit.clone(),
            ..Variable::new(&self.header, schema::Kind::Number { decimals: 0 })
        };
        let column = lookup::pair(&[lookup::Entry::from(&variable)], &table)?.pop().flatten();
        let mut tally = Tally::default();
        let is_signed = self.observations.iter().any(|seen| seen.value().is_some_and(|value| value < 0.0));
        if let Some(column) = column.filter(|&column| !is_signed && schema::codes::is_unsigned(&table.columns[column]))
        {
            schema::codes::clear(&mut table, column, &mut tally);
        }
        let table = &*table;
        let Some(wanted) = Wanted::new(table, &self.header, column, self.spec.clone()) else { return Ok(None) };
        let target = Wanted { is_numbers: !self.is_words(), ..wanted }.read(table, &mut tally)?;
        Ok(Some((
            Self { header: self.header.clone(), name: self.name.clone(), unit: self.unit.clone(), ..target },
            tally.notices().collect(),
        )))
    }
}

/// Where in a table a target is.
pub(crate) struct Wanted {
    header: Header,
    spec: TargetSpec,
    /// Its own column. Without one it is the mean of its readings.
    pub column: Option<usize>,
    pub readings: Vec<usize>,
    pub deviation: Option<usize>,
    /// The column that marks the tests that were stopped.
    pub run_out: Option<usize>,
    /// It is known to be no target of words.
    pub is_numbers: bool,
}

/// Lets the later wishes for one target join the earlier.
pub(crate) fn merge(into: &mut TargetSpec, more: &TargetSpec) {
    let TargetSpec { goal, aim, within, at_least, at_most, .. } = *more;
    let latest =
        |more: &Vec<String>, earlier: &Vec<String>| if more.is_empty() { earlier.clone() } else { more.clone() };
    *into = TargetSpec {
        goal: goal.or(into.goal),
        aim: aim.or(into.aim),
        within: within.or(into.within),
        at_least: at_least.or(into.at_least),
        at_most: at_most.or(into.at_most),
        words: latest(&more.words, &into.words),
        is: latest(&more.is, &into.is),
        is_not: [&into.is_not[..], &more.is_not].concat(),
    };
}

/// The targets that are columns of the table, each once however many names it goes by.
pub(crate) fn wanted(table: &Table, spec: &Spec) -> Result<Vec<Wanted>, DataError> {
    let mut all: Vec<Wanted> = Vec::new();
    for (name, wish) in spec
        .targets
        .iter()
        .filter(|(name, _)| !spec.derived.keys().any(|derived| declared::is_same_name(name, derived)))
        .filter(|(name, _)| !super::prices::is_cost(spec, name))
    {
        let found = lookup::column(table, name);
        let is_named = |&column: &usize| {
            let header = &table.columns[column].header;
            header.text == *name || key(&header.name) == key(&Header::parse(name).name)
        };
        // `HV` means HV1 to HV10 before it means anything more loosely.
        let by_readings = || Wanted::new(table, name, found.as_ref().ok().copied().filter(is_named), wish.clone());
        let wanted = match by_readings() {
            Some(wanted) => wanted,
            None => {
                Wanted::of_column(table, found.map_err(|error| sideways(table, name).unwrap_or(error))?, wish.clone())
            }
        };
        // A scale says that a column of 0 and 1 holds amounts.
        let wanted =
            Wanted { is_numbers: spec.scales.keys().any(|scaled| declared::is_same_name(name, scaled)), ..wanted };
        match all.iter_mut().find(|known| (known.column, &known.readings) == (wanted.column, &wanted.readings)) {
            Some(known) => merge(&mut known.spec, wish),
            None => all.push(wanted),
        }
    }
    Ok(all)
}

/// Explains a name that is no column but starts a row.
fn sideways(table: &Table, name: &str) -> Option<DataError> {
    let first = table.columns.first().filter(|column| column.kind != Kind::Number)?;
    let row = (0..table.rows().min(200)).find(|&row| declared::is_same_name(&first.text(row), name))?;
    Some(DataError::TableSideways { at: table.place(row, 0), name: name.into() })
}

/// A name without its unit or a word for the mean, as words run together.
fn stem(name: &str) -> String {
    vocabulary::without_mean(name).unwrap_or_else(|| vocabulary::words(name).concat())
}

impl Wanted {
    fn new(table: &Table, name: &str, column: Option<usize>, spec: TargetSpec) -> Option<Self> {
        if let Some(column) = column {
            return Some(Self::of_column(table, column, spec));
        }
        let wanted = stem(&Header::parse(name).name);
        let set = numbered::sets(table).into_iter().find(|set| !wanted.is_empty() && set.stem == wanted)?;
        let unit = table.columns[set.columns[0]].header.unit.clone();
        let header = Header::parse(name);
        Some(Self {
            is_numbers: false,
            header: Header { unit: unit.or(header.unit), ..header },
            spec,
            column: None,
            readings: set.columns,
            deviation: None,
            run_out: None,
        })
    }

    /// A column of numbers, as it stands.
    pub fn plain(table: &Table, column: usize) -> Self {
        Self {
            header: table.columns[column].header.clone(),
            spec: TargetSpec::default(),
            column: Some(column),
            readings: Vec::new(),
            deviation: None,
            run_out: None,
            is_numbers: true,
        }
    }

    fn of_column(table: &Table, column: usize, spec: TargetSpec) -> Self {
        let header = table.columns[column].header.clone();
        let own = stem(&header.name);
        let is_its = |set: &numbered::Numbered| {
            !set.columns.contains(&column) && (set.stem == own || set.averages_to(table, column))
        };
        let readings = numbered::sets(table).into_iter().find(is_its).map(|set| set.columns).unwrap_or_default();
        let is_predicted =
            table.columns.iter().any(|other| other.header.text.strip_suffix("_pred") == Some(&header.text));
        let is_deviation = |&other: &usize| {
            let cells = &table.columns[other];
            let of = vocabulary::without(&cells.header.name, "deviation")
                .or_else(|| vocabulary::without(&cells.header.text, "deviation"));
            let is_named = of
                .map(|words| words.concat())
                .is_some_and(|of| of == own || of == stem(&header.text) || of.is_empty() && other == column + 1);
            let is_ours = is_predicted && cells.header.text.strip_suffix("_sd") == Some(&header.text);
            other != column && is_named && !is_ours && cells.kind == Kind::Number && cells.header.name != "Se"
        };
        let run_out = run_outs::column_for(table, column);
        Self {
            spec,
            column: Some(column),
            run_out,
            readings,
            deviation: (0..table.columns.len()).find(is_deviation),
            is_numbers: false,
            header,
        }
    }

    /// The target, as yet without its scatter.
    pub fn read(&self, table: &Table, tally: &mut Tally) -> Result<Target, DataError> {
        let Variable { header, name, unit, .. } = Variable::of(&self.header, schema::Kind::Number { decimals: 0 });
        let columns: Vec<usize> = self.column.iter().chain(&self.readings).copied().collect();
        let source = Some((table.source.clone(), table.columns[columns[0]].index, table.sheet_rows.clone()));
        let mut target =
            Target { header: header.clone(), name, unit, spec: self.spec.clone(), source, ..Target::default() };
        if !self.is_numbers && self.column.is_some_and(|column| target.read_words(table, column, tally)) {
            return Ok(target);
        }
        for &column in &columns {
            check_numbers(&Variable::new(&header, schema::Kind::Number { decimals: 0 }), table, column)?;
        }
        let headers = |columns: &[usize]| {
            columns.iter().map(|&column| table.columns[column].header.text.clone()).collect::<Vec<_>>()
        };
        tally.others.extend(
            (!self.readings.is_empty())
                .then(|| DataNotice::ReadingColumns { target: header.clone(), columns: headers(&self.readings) }),
        );
        tally.others.extend(
            headers(self.deviation.as_slice())
                .pop()
                .map(|column| DataNotice::DeviationColumn { target: header.clone(), column }),
        );

        let marker = headers(self.run_out.as_slice()).pop();
        tally.others.extend(marker.map(|column| DataNotice::RunOutColumn { target: header.clone(), column }));

        for row in 0..table.rows() {
            let seen = self.observe(table, row, &mut target.words, tally);
            if seen == Observation::Missing && columns.iter().all(|&column| table.columns[column].cell(row).is_absent())
            {
                tally.count(DataNotice::TargetBlanks, table, row, columns[0]);
            }
            target.observations.push(run_outs::stopped(table, self.run_out, row, seen));
        }
        Ok(target)
    }

    /// A row's own cell, or else the mean of its readings. Their scatter tells its error better than a stated one.
    fn observe(&self, table: &Table, row: usize, words: &mut Vec<String>, tally: &mut Tally) -> Observation {
        let mut read = |column: usize| observation(table, row, column, words, tally);
        let own = self.column.map_or(Observation::Missing, &mut read);
        let repeated: Vec<Observation> = self.readings.iter().copied().map(read).collect();
        let mean = Observation::mean(repeated.into_iter());
        let seen = if own.has_number() || !mean.has_number() { own } else { mean };
        let Observation::Value(value, written) = seen else { return seen };
        let deviation = self.deviation.and_then(|column| table.columns[column].cell(row).number());
        let known = [Some(mean.readings()).filter(|all| all.is_mean()), Some(written).filter(|own| own.has_scatter())];
        let readings = known.into_iter().flatten().next().or(deviation.map(Readings::stated));
        Observation::Value(value, readings.unwrap_or_default())
    }
}

fn observation(table: &Table, row: usize, column: usize, words: &mut Vec<String>, tally: &mut Tally) -> Observation {
    let (seen, liberty): (_, Liberty) = match table.columns[column].cell(row) {
        Cell::Blank | Cell::Missing => return Observation::Missing,
        Cell::Number(value, Form::WithError(error)) => {
            (Observation::Value(value, Readings::stated(error)), DataNotice::ErrorsRead)
        }
        Cell::Number(value, form) => {
            tally.count_form(form, table, row, column);
            return Observation::exact(value);
        }
        Cell::Below(limit) => (Observation::Below(limit), DataNotice::TargetBounds),
        Cell::Above(limit) => (Observation::Above(limit), DataNotice::TargetBounds),
        Cell::Word | Cell::Balance => {
            let text = table.columns[column].text(row);
            let place = words.iter().position(|known| *known == text).unwrap_or(words.len());
            words.extend((place == words.len()).then(|| text.into_owned()));
            (Observation::Word(place), DataNotice::WordsInTarget)
        }
    };
    tally.count(liberty, table, row, column);
    seen
}
