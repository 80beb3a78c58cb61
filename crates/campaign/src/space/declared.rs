//! The values that a study's spec gives to each input.

use jominy_data::schema::{Kind, Variable};
use jominy_data::spec::{InputSpec, Level};
use jominy_data::{Dataset, Spec};
use jominy_plan::Axis;
use jominy_table::key;

use super::observed;
use crate::error::SpaceError;

/// What the spec says of each variable. An input that goes by two names, as in a file and a flag, gets the later word.
pub fn declarations(dataset: &Dataset, spec: &Spec) -> Vec<InputSpec> {
    let mut declared = vec![InputSpec::default(); dataset.schema.variables.len()];
    for (name, input) in &spec.inputs {
        // A name that is no variable, such as a formula column's, only marks that column as an input.
        let Ok(variable) = dataset.schema.find(name) else { continue };
        let earlier = declared[variable].clone();
        declared[variable] = InputSpec {
            range: input.range.or(earlier.range),
            step: input.step.or(earlier.step),
            values: input.values.clone().or(earlier.values.filter(|_| input.range.is_none())),
            gaps: input.gaps.clone().or(earlier.gaps),
            or_zero: input.or_zero || earlier.or_zero,
            tolerance: input.tolerance.or(earlier.tolerance),
            same_in_batch: input.same_in_batch || earlier.same_in_batch,
        };
    }
    declared
}

/// The variables on which all experiments of a batch agree.
pub fn shared(dataset: &Dataset, spec: &Spec) -> Vec<usize> {
    let declared = declarations(dataset, spec);
    (0..declared.len()).filter(|&variable| declared[variable].same_in_batch).collect()
}

/// None where the spec gives neither a range nor values. A range with no step gets round values, where it
/// `may_round`, and otherwise even steps as fine as the table prints.
pub(super) fn declared_axis(
    dataset: &Dataset,
    at: usize,
    input: &InputSpec,
    may_round: bool,
) -> Result<Option<Axis>, SpaceError> {
    let variable = &dataset.schema.variables[at];
    let name = variable.header.clone();
    match (&variable.kind, &input.values, input.range) {
        (kind, Some(values), _) => {
            let values: Vec<f64> = values.iter().map(|level| lab_value(variable, level)).collect::<Result<_, _>>()?;
            Ok(if matches!(kind, Kind::Number { .. }) { Axis::levels(&values) } else { Axis::categories(&values) })
        }
        (Kind::Category { .. }, None, Some(_)) => Err(SpaceError::RangeOfCategory { name }),
        (Kind::Number { .. }, None, Some([low, high])) => {
            let printed = if dataset.rows.rows() > 0 { observed::decimals(variable) } else { 0 };
            let even = Axis::range(low, high, printed.min(observed::finest(high - low)));
            let axis = match (input.step, even) {
                (Some(step), _) => Axis::steps(low, high, step),
                (None, Some(even)) if may_round => Axis::round([low, high], &[low, high], even.step(), variable.scale),
                (None, even) => even,
            };
            Ok(Some(axis.ok_or(SpaceError::StepTooFine { name })?.on(variable.scale)))
        }
        (_, None, None) => Ok(None),
    }
}

fn lab_value(variable: &Variable, level: &Level) -> Result<f64, SpaceError> {
    let word = level.to_string();
    let value = match &variable.kind {
        Kind::Category { levels } => levels.iter().position(|known| key(known) == key(&word)).map(|index| index as f64),
        Kind::Number { .. } => jominy_table::Cell::parse(&word).number(),
    };
    value.ok_or_else(|| SpaceError::WordAmongNumbers { name: variable.header.clone(), word })
}
