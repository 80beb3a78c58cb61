//! Whether a row of the table is a copy of a recorded specimen.
//!
//! People append recorded rows to their table without the ids, round them, and then correct one side only. A copy
//! that counted as a repeat would make the measurements look far more precise than they are.

use jominy_data::dataset::{Dataset, Target, is_same_name};
use jominy_data::error::DataNotice;
use jominy_data::observation::{Bound, Observation};
use jominy_data::schema::{Kind, Variable, is_close};
use jominy_table::Value;

use super::{Experiment, Inputs, Specimen, lab_rows};
use crate::error::LedgerError;

/// The most that rounding is taken to have changed a single reading by, as a share of it.
const MOST_ROUNDED: f64 = 0.01;

/// How a row without an id resembles a specimen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Likeness {
    Same,
    /// It is what the ledger held before a correction.
    Outdated,
    Rounded,
    /// It has the very same inputs and other results, and it came into the table later.
    Corrected,
    /// It has the same results and inputs but for one input, and it came into the table later.
    InputCorrected,
}

/// A measured specimen in the dataset's terms.
pub(super) struct Recorded<'a> {
    experiment: &'a Experiment,
    specimen: &'a Specimen,
    now: Form,
    /// As it stood before each correction, and at its aimed inputs.
    earlier: Vec<Form>,
    /// Without one of its inputs, a different experiment may look the same.
    has_all_inputs: bool,
}

struct Form {
    row: Vec<f64>,
    /// One for each target.
    results: Vec<Option<Observation>>,
}

impl Likeness {
    /// Those that outweigh a row's having exactly the inputs of a waiting experiment.
    pub const FROM_SUREST: [Self; 4] = [Self::Same, Self::Outdated, Self::Rounded, Self::Corrected];
}

impl<'a> Recorded<'a> {
    /// `row` is the lab row of the experiment's specimen at `count`.
    pub fn new(dataset: &Dataset, experiment: &'a Experiment, count: usize, row: &[f64]) -> Self {
        let specimen = &experiment.report.specimens[count];
        let results =
            |of: &Specimen| dataset.all_targets().map(|target| of.result(&target.header)?.seen_by(target)).collect();
        let form = |(inputs, of): (&Inputs, &Specimen)| {
            let is_other = !inputs.is_empty() && (*inputs != specimen.made || of.results != specimen.results);
            let read = is_other.then(|| lab_rows(&dataset.schema, &[inputs]).ok())??;
            Some(Form { row: read.values.row(0).to_vec(), results: results(of) })
        };
        let versions = experiment.versions.iter().filter_map(|version| version.report.specimens.get(count));
        let earlier = versions.map(|old| (&old.made, old)).chain([(&experiment.aimed, specimen)]);
        Self {
            experiment,
            specimen,
            now: Form { row: row.to_vec(), results: results(specimen) },
            earlier: earlier.filter_map(form).collect(),
            has_all_inputs: uses_all(dataset, &specimen.made),
        }
    }

    pub fn id(&self) -> &str {
        &self.experiment.id
    }

    pub fn row(&self) -> &[f64] {
        &self.now.row
    }

    pub fn difference(&self, dataset: &Dataset, row: usize) -> Option<LedgerError> {
        let [column, table, ledger] = self.now.difference(dataset, row, true)?;
        Some(LedgerError::TableDisagrees { id: self.id().into(), column, row: dataset.sheet_row(row), table, ledger })
    }

    pub fn is_copied_in(&self, dataset: &Dataset, row: usize, likeness: Likeness) -> bool {
        match likeness {
            // An id of its own is how the user says that a row is another specimen.
            _ if likeness != Likeness::Same && dataset.origins[row].id.is_some() => false,
            Likeness::Same => self.now.is_in(dataset, row, false),
            Likeness::Outdated => {
                self.earlier.iter().any(|form| form.is_in(dataset, row, true)) && !self.repeats(dataset, row)
            }
            Likeness::Rounded => self.now.is_in(dataset, row, true) && !self.repeats(dataset, row),
            Likeness::Corrected => {
                self.has_all_inputs && has_inputs(dataset, row, self.row()) && !self.repeats(dataset, row)
            }
            Likeness::InputCorrected => self.has_all_inputs && self.is_one_input_from(dataset, row),
        }
    }

    /// An equal result is the only sign of a copy here, so it must be one that could hardly recur by chance: no bound
    /// or word, in no other row, and not next door before the specimen was measured.
    fn is_one_input_from(&self, dataset: &Dataset, row: usize) -> bool {
        let Some(neighbours) = &self.specimen.neighbours else { return false };
        let is_rare = |target: &Target| {
            let seen = target.observations[row];
            let equals = target.observations.iter().filter(|other| is_close(other.number(), seen.number()));
            seen.bound().is_none() && equals.count() == 1 && !neighbours.iter().any(|old| is_close(*old, seen.number()))
        };
        let recorded = dataset.targets.iter().zip(&self.now.results).filter(|(_, result)| result.is_some());
        let given = dataset.schema.variables.iter().zip(dataset.rows.row(row));
        self.now.other_result(dataset, row, true).is_none()
            && self.now.other_inputs(dataset, row, true).count() == 1
            && given.filter(|(variable, value)| variable.is_given() && !value.is_nan()).count() > 1
            && recorded.map(|(target, _)| target).any(is_rare)
    }

    /// Whether the row was measured before this specimen was. A round never plans what the table has, so only an
    /// experiment of the user's own, in a ledger from before twins were noted, leaves a doubt.
    fn repeats(&self, dataset: &Dataset, row: usize) -> bool {
        match &self.specimen.twins {
            Some(twins) => results_in(dataset, row).any(|result| twins.iter().any(|twin| is_close(*twin, result))),
            None => self.experiment.round.is_none(),
        }
    }

    /// Makes a copy this specimen's row. Where the two differ, the one that was changed last holds.
    pub fn take_over(&self, dataset: &mut Dataset, row: usize, likeness: Likeness) {
        let is_outdated = likeness == Likeness::Outdated;
        if let Some([column, table, ledger]) = self.now.difference(dataset, row, true) {
            let used = if is_outdated { ledger.clone() } else { table.clone() };
            let id = self.id().into();
            let notice = DataNotice::LedgerCopyDiffers { id, column, row: dataset.sheet_row(row), table, ledger, used };
            dataset.notices.push(notice.into());
        }
        if is_outdated {
            dataset.rows.row_mut(row).fill(f64::NAN);
            let recorded = dataset.all_targets_mut().zip(&self.now.results).filter(|(_, result)| result.is_some());
            recorded.for_each(|(target, _)| target.observations[row] = Default::default());
        }
        self.fill(dataset, row);
    }

    /// Gives a row what it lacks, and the digits and errors that its results have lost.
    pub fn fill(&self, dataset: &mut Dataset, row: usize) {
        dataset.origins[row].id = Some(self.id().into());
        for (slot, value) in dataset.rows.row_mut(row).iter_mut().zip(self.row()).filter(|(slot, _)| slot.is_nan()) {
            *slot = *value;
        }
        for (target, result) in dataset.all_targets_mut().zip(&self.now.results) {
            let has_value = target.has_value(row);
            let seen = &mut target.observations[row];
            let knows_more = |result: &Observation| result.readings().has_scatter() || !seen.readings().has_scatter();
            let is_better = |result: &Observation| agrees(*seen, *result, true) && knows_more(result);
            if let Some(result) = result.filter(|result| !has_value || is_better(result)) {
                *seen = result;
            }
        }
    }
}

impl Form {
    fn is_in(&self, dataset: &Dataset, row: usize, rounded: bool) -> bool {
        let mut shared = dataset
            .all_targets()
            .zip(&self.results)
            .filter_map(|(target, result)| target.observations.get(row).zip(*result));
        shared.any(|(seen, result)| agrees(*seen, result, rounded)) && self.difference(dataset, row, rounded).is_none()
    }

    /// The first result or chosen input that a row gives otherwise: its header, the table's value and the ledger's. A
    /// blank on either side is no difference.
    fn difference(&self, dataset: &Dataset, row: usize, rounded: bool) -> Option<[String; 3]> {
        self.other_result(dataset, row, rounded).or_else(|| {
            let at = self.other_inputs(dataset, row, rounded).next()?;
            let variable = &dataset.schema.variables[at];
            let text =
                |number: f64| if let Value::Text(level) = variable.value(number) { level } else { number.to_string() };
            Some([variable.header.clone(), text(dataset.rows[(row, at)]), text(self.row[at])])
        })
    }

    fn other_result(&self, dataset: &Dataset, row: usize, rounded: bool) -> Option<[String; 3]> {
        dataset.all_targets().zip(&self.results).find_map(|(target, result)| {
            let seen = target.observations[row];
            let result = result.filter(|result| target.has_value(row) && !agrees(seen, *result, rounded))?;
            Some([target.header.clone(), shown(target, seen), shown(target, result)])
        })
    }

    fn other_inputs(&self, dataset: &Dataset, row: usize, rounded: bool) -> impl Iterator<Item = usize> {
        let inputs = dataset.schema.variables.iter().zip(dataset.rows.row(row).iter().zip(&self.row));
        inputs.enumerate().filter_map(move |(at, (variable, (table, ledger)))| {
            let is_alike = is_close(*table, *ledger) || rounded && is_rounded_input(variable, *table, *ledger);
            (variable.is_given() && !table.is_nan() && !ledger.is_nan() && !is_alike).then_some(at)
        })
    }
}

/// The results of the table's rows that have these inputs but for `differing` of them. They were there before a new
/// specimen with those inputs, and so are no copies of it.
pub(crate) fn results_near(dataset: &Dataset, made: &Inputs, differing: usize) -> Result<Vec<f64>, crate::Error> {
    let form = Form { row: lab_rows(&dataset.schema, &[made])?.values.row(0).to_vec(), results: Vec::new() };
    let near = (0..dataset.rows.rows()).filter(|&row| form.other_inputs(dataset, row, true).count() == differing);
    Ok(near.flat_map(|row| results_in(dataset, row)).collect())
}

fn results_in(dataset: &Dataset, row: usize) -> impl Iterator<Item = f64> {
    dataset.targets.iter().map(move |target| target.observations[row].number()).filter(|value| !value.is_nan())
}

/// Whether a row has exactly these inputs, blanks included. `inputs` may have elements that the dataset lacks.
pub(super) fn has_inputs(dataset: &Dataset, row: usize, inputs: &[f64]) -> bool {
    let mut pairs = dataset.schema.variables.iter().zip(dataset.rows.row(row).iter().zip(inputs));
    pairs.all(|(variable, (a, b))| !variable.is_given() || is_close(*a, *b) || a.is_nan() && b.is_nan())
        && inputs[dataset.rows.cols()..].iter().all(|amount| *amount == 0.0)
}

/// Whether the study still has each of these inputs.
pub(super) fn uses_all(dataset: &Dataset, inputs: &Inputs) -> bool {
    let composition = dataset.schema.composition.iter();
    let others = composition.flat_map(|whole| [whole.formula.as_deref(), whole.base.map(|base| base.symbol())]);
    let headers = dataset.schema.variables.iter().map(|variable| &*variable.header).chain(others.flatten());
    let headers: Vec<&str> = headers.collect();
    inputs.keys().all(|header| headers.contains(&&**header) || headers.iter().any(|known| is_same_name(known, header)))
}

fn is_within_digits(typed: f64, exact: f64, decimals: i32) -> bool {
    (typed - exact).abs() <= 0.500_001 * 0.1_f64.powi(decimals)
}

fn is_rounded_input(variable: &Variable, typed: f64, exact: f64) -> bool {
    matches!(variable.kind, Kind::Number { decimals } if is_within_digits(typed, exact, decimals.into()))
}

fn shown(target: &Target, seen: Observation) -> String {
    match seen {
        Observation::Word(place) => target.words[place].clone(),
        _ => seen.bound().map(Bound::sign).into_iter().chain(seen.number().to_string().chars()).collect(),
    }
}

/// A mean of readings has more digits than anyone types, so it may always have been rounded.
fn agrees(seen: Observation, result: Observation, rounded: bool) -> bool {
    if let Observation::Word(_) = result {
        return seen == result;
    }
    let [typed, exact] = [seen, result].map(Observation::number);
    let is_near = rounded && (typed - exact).abs() <= MOST_ROUNDED * exact.abs();
    let decimals = || typed.to_string().split_once('.').map_or(0, |(_, digits)| digits.len() as i32);
    is_close(typed, exact) || (is_near || result.readings().is_mean()) && is_within_digits(typed, exact, decimals())
}
