//! One experiment in the ledger, and its inputs as sheet rows and lab rows.

use indexmap::IndexMap;
use jominy_base::Matrix;
use jominy_data::dataset::Target;
use jominy_data::error::{DataError, DataNotice};
use jominy_data::observation::{Bound, Observation};
use jominy_data::schema::{Rows, Schema, is_close, tidy};
use jominy_data::spec::Level;
use jominy_learn::{Prediction, Readings};
use jominy_table::{Sheet, Value, key};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::error::LedgerError;

/// A sheet's cells, by header.
pub type Inputs = IndexMap<String, Option<Level>>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Experiment {
    pub id: String,
    /// None for one that the user added to a sheet.
    pub round: Option<u32>,
    pub aimed: Inputs,
    /// What the round's model said of each target at the aimed inputs.
    pub predicted: IndexMap<String, Forecast>,
    pub report: Report,
    /// Each report that stands, from the first. The last is `report`.
    pub(crate) versions: Vec<Version>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Version {
    pub revision: u64,
    /// The revision in the stamp of the sheet that it came from.
    pub based_on: Option<u64>,
    pub report: Report,
}

/// The ends are those of a 90% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forecast {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

/// All that has been recorded under one id.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Report {
    pub state: State,
    /// More than one where it was made again.
    pub specimens: Vec<Specimen>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    #[default]
    Pending,
    Measured,
    /// It could not be made or tested. Suggestions keep away from it.
    Failed,
    /// It was never tried.
    Skipped,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Specimen {
    pub made: Inputs,
    /// By the target's header.
    pub results: IndexMap<String, Measurement>,
    /// The results that the table already had at these inputs. Noted where the inputs are not a round's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) twins: Option<Vec<f64>>,
    /// Likewise, those that it had at inputs that differ in just one. Noted with the first result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) neighbours: Option<Vec<f64>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measurement {
    /// 0 for a word.
    pub value: f64,
    pub bound: Option<Bound>,
    pub(crate) readings: Readings,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub word: Option<String>,
}

impl Experiment {
    pub(crate) fn unplanned(id: String) -> Self {
        Self { id, ..Self::default() }
    }

    /// As made, or as aimed until that is known.
    pub fn inputs(&self) -> &Inputs {
        self.report.specimens.first().map_or(&self.aimed, |specimen| &specimen.made)
    }
}

impl Specimen {
    /// The place in `results` of a target, whose header may have gained or lost its unit since.
    pub(crate) fn place_of(&self, header: &str) -> Option<usize> {
        let alike = || self.results.keys().position(|known| jominy_data::dataset::is_same_name(known, header));
        self.results.get_index_of(header).or_else(alike)
    }

    pub fn result(&self, header: &str) -> Option<&Measurement> {
        self.place_of(header).map(|at| &self.results[at])
    }
}

impl Measurement {
    /// As it would be typed.
    pub fn cell(&self) -> Level {
        if let Some(word) = &self.word {
            return Level::Text(word.clone());
        }
        match (self.bound, self.readings.stated_error()) {
            (Some(bound), _) => Level::Text(format!("{}{}", bound.sign(), self.value)),
            (None, Some(error)) => Level::Text(format!("{} ± {}", self.value, tidy(error))),
            (None, None) => Level::Number(self.value),
        }
    }

    /// None where the row has no result.
    pub(crate) fn of(target: &Target, row: usize) -> Option<Self> {
        let seen = target.observations.get(row).filter(|_| target.has_value(row))?;
        let word = target.word(row).map(String::from);
        let value = if word.is_some() { 0.0 } else { seen.number() };
        Some(Self { value, bound: seen.bound(), readings: seen.readings(), word })
    }

    /// Whether it has the same number or word.
    pub(crate) fn says_the_same(&self, other: &Self) -> bool {
        match (&self.word, &other.word) {
            (None, None) => is_close(self.value, other.value),
            // A 0 or a 1 may have been recorded as a number.
            _ => key(&self.cell().to_string()) == key(&other.cell().to_string()),
        }
    }

    /// As one of a target's observations. None for a word that the target lacks, or a number where it has words.
    pub(crate) fn seen_by(&self, target: &Target) -> Option<Observation> {
        match (&self.word, target.is_words()) {
            (None, false) => Some(Observation::new(self.value, self.bound, self.readings)),
            (Some(word), false) => word.parse().ok().map(Observation::exact),
            (_, true) => target.place_of_word(&self.cell().to_string()).map(Observation::Word),
        }
    }
}

impl From<Prediction> for Forecast {
    fn from(Prediction { mean, low, high, .. }: Prediction) -> Self {
        Self { mean, low, high }
    }
}

pub(crate) fn inputs_of(sheet: &Sheet) -> Vec<Inputs> {
    let level = |value| match value {
        Value::Blank => None,
        Value::Number(number) => Some(Level::Number(number)),
        Value::Text(text) => Some(Level::Text(text)),
    };
    let inputs = |row| sheet.headers().iter().cloned().zip(sheet.row(row).into_iter().map(level)).collect();
    (0..sheet.rows()).map(inputs).collect()
}

pub(crate) fn value_of(cell: Option<&Level>) -> Value {
    match cell {
        Some(Level::Number(number)) => Value::Number(*number),
        Some(Level::Text(text)) => Value::Text(text.clone()),
        None => Value::Blank,
    }
}

/// A column for every header that any row has.
pub(crate) fn sheet_of(rows: &[&Inputs]) -> Sheet {
    let headers: indexmap::IndexSet<&String> = rows.iter().flat_map(|row| row.keys()).collect();
    let value = |row: &Inputs, header: &String| value_of(row.get(header).and_then(Option::as_ref));
    let cells = rows.iter().map(|row| headers.iter().map(|header| value(row, header)).collect());
    Sheet::from_rows(headers.iter().map(|&header| header.clone()).collect(), cells)
}

/// Recomputes the balance and the derived inputs among these, unless they cannot be read.
pub(crate) fn complete(schema: &Schema, inputs: &mut Inputs) {
    let follows = |header: &String| schema.find(header).is_ok_and(|at| !schema.variables[at].is_given());
    let Ok(read) = lab_rows(schema, &[inputs]) else { return };
    for (header, cell) in inputs.iter_mut().filter(|(header, _)| follows(header)) {
        let value = schema.find(header).map_or(f64::NAN, |at| read.values[(0, at)]);
        let is_same = matches!(cell, Some(Level::Number(known)) if is_close(*known, value));
        if value.is_finite() && !is_same {
            *cell = Some(Level::Number(tidy(value)));
        }
    }
}

/// Complete lab rows. An input that the study has gained since is blank, with a notice.
pub(crate) fn lab_rows(schema: &Schema, inputs: &[&Inputs]) -> Result<Rows, Error> {
    let mut schema = schema.clone();
    let mut rows = Vec::<Vec<f64>>::new();
    let mut lacking = Vec::new();
    for alike in inputs.chunk_by(|one, other| one.keys().eq(other.keys())) {
        let mut sheet = sheet_of(alike);
        let read = match schema.read(&sheet.to_table("ledger")?) {
            Err(jominy_data::Error::Data(DataError::MissingColumns { missing, .. })) => {
                missing.iter().for_each(|header| sheet.push_column(header, vec![Value::Blank; alike.len()]));
                lacking.extend(missing);
                schema.read(&sheet.to_table("ledger")?)
            }
            Err(jominy_data::Error::Data(DataError::UnitChanged { column, expected, found, .. })) => {
                return Err(LedgerError::LedgerUnitDiffers { column, ledger: found, study: expected }.into());
            }
            read => read,
        }?;
        rows.extend(read.values.iter_rows().map(<[f64]>::to_vec));
        schema = read.schema;
    }
    for row in &mut rows {
        row.resize(schema.variables.len(), 0.0);
        schema.complete(row);
    }
    lacking.sort();
    lacking.dedup();
    let notices =
        Vec::from_iter((!lacking.is_empty()).then(|| DataNotice::LedgerLacksInputs { columns: lacking }.into()));
    Ok(Rows { values: Matrix::from_rows(schema.variables.len(), rows), schema, notices })
}
