//! The experiments open to a study: what its spec declares and, for the rest, what its table has done so far.

mod allowed;
mod constraints;
mod observed;

use jominy_data::schema::{Kind, Role, Variable};
use jominy_data::spec::{InputSpec, Level};
use jominy_data::{Dataset, Spec};
use jominy_plan::{Axis, Dimension, Seen, Space};
use jominy_table::key;

use crate::error::{SpaceError, SpaceNotice};
use crate::{Error, Notice};

pub(crate) use allowed::Allowed;
pub use constraints::declared as declared_constraints;

/// Which values an undeclared input may take, where the table has only a few levels of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grain {
    /// Those levels, as long as they leave so many rows that the table does not have.
    Levels { untried: usize },
    /// Anything between them, at the printed precision.
    Between,
}

#[derive(Clone, Debug)]
pub struct Open {
    /// Over the dataset's lab rows, with each condition at the middle of what it is held at.
    pub space: Space,
    /// The same ranges and constraints, however far from the table's rows.
    pub whole: Space,
    pub notices: Vec<Notice>,
}

impl Open {
    pub fn new(dataset: &Dataset, spec: &Spec, grain: Grain) -> Result<Self, Error> {
        let Grain::Levels { untried } = grain else { return Self::on(dataset, spec, &[]) };
        let declared = declarations(dataset, spec);
        let stepped: Vec<usize> =
            undeclared(dataset, &declared).filter(|&at| observed::has_levels(dataset, at)).collect();
        if stepped.is_empty() {
            return Self::on(dataset, spec, &[]);
        }
        let done = Seen::of(&[&dataset.rows]);
        let has_room = |open: &Self| {
            open.space.list().is_none_or(|rows| rows.iter_rows().filter(|row| !done.contains(row)).count() >= untried)
        };
        if let Some(open) = Self::on(dataset, spec, &stepped).ok().filter(has_room) {
            return Ok(open);
        }
        let mut open = Self::on(dataset, spec, &[])?;
        open.notices.push(SpaceNotice::BetweenLevels { inputs: names(dataset, &stepped) }.into());
        Ok(open)
    }

    /// `stepped` are the undeclared inputs that keep to the table's levels.
    fn on(dataset: &Dataset, spec: &Spec, stepped: &[usize]) -> Result<Self, Error> {
        let declared = declarations(dataset, spec);
        let loose: Vec<usize> = undeclared(dataset, &declared).collect();
        let dimension = |(at, input): (usize, &InputSpec)| dimension(dataset, at, input, &loose, stepped.contains(&at));
        let dimensions: Vec<Dimension> = declared.iter().enumerate().map(dimension).collect::<Result<_, _>>()?;
        check_amounts(dataset, &declared, &dimensions)?;
        let mut constraints = constraints::declared(dataset, spec)?;
        constraints.extend(constraints::composition(dataset));
        constraints.extend(constraints::observed(dataset, &loose));
        let whole = Space::new(dimensions, constraints)?.sharing(shared(dataset, spec));

        let varying: Vec<usize> =
            loose.into_iter().filter(|&at| whole.axis(at).is_some_and(|axis| axis.count() > 1)).collect();
        if varying.is_empty() {
            return Ok(Self { space: whole.clone(), whole, notices: vec![] });
        }
        let (space, notice) = match observed::near(&whole, dataset, &varying) {
            Some(space) => (space, SpaceNotice::KeptNearData { inputs: names(dataset, &varying) }),
            None => (whole.clone(), SpaceNotice::FarFromData),
        };
        Ok(Self { space, whole, notices: vec![notice.into()] })
    }
}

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

/// The free numbers with neither a range nor values.
fn undeclared<'a>(dataset: &'a Dataset, declared: &'a [InputSpec]) -> impl Iterator<Item = usize> + 'a {
    (0..declared.len()).filter(|&at| {
        let variable = &dataset.schema.variables[at];
        let input = &declared[at];
        variable.role == Role::Free
            && matches!(variable.kind, Kind::Number { .. })
            && input.range.is_none()
            && input.values.is_none()
    })
}

/// No part of a composition may be given a range or a value below zero.
fn check_amounts(dataset: &Dataset, declared: &[InputSpec], dimensions: &[Dimension]) -> Result<(), SpaceError> {
    for &part in dataset.schema.composition.iter().flat_map(|composition| &composition.parts) {
        let value = match &dimensions[part] {
            Dimension::Chosen(axis) if declared[part].range.is_some() || declared[part].values.is_some() => {
                axis.bounds().0
            }
            Dimension::Fixed(value) => *value,
            _ => continue,
        };
        if value < 0.0 {
            return Err(SpaceError::NegativeAmount { name: dataset.schema.variables[part].header.clone(), value });
        }
    }
    Ok(())
}

fn names(dataset: &Dataset, variables: &[usize]) -> Vec<String> {
    variables.iter().map(|&variable| dataset.schema.variables[variable].name.clone()).collect()
}

fn dimension(
    dataset: &Dataset,
    at: usize,
    input: &InputSpec,
    loose: &[usize],
    stepped: bool,
) -> Result<Dimension, Error> {
    let variable = &dataset.schema.variables[at];
    let axis = match &variable.role {
        Role::Derived(expr) => return Ok(Dimension::Derived(expr.clone())),
        Role::Condition => {
            let held = dataset.conditions.iter().find(|(condition, _)| *condition == at);
            return Ok(Dimension::Fixed(held.map_or(f64::NAN, |(_, held)| held.middle())));
        }
        Role::Balance if input.values.is_none() && input.step.is_none() => {
            let [low, high] = input.range.unwrap_or_else(|| observed::balance(dataset, at, loose));
            Axis::balance(low, high)
        }
        _ => match declared_axis(dataset, at, input)? {
            Some(axis) => Some(axis),
            None => observed::axis(dataset, at, input.step, stepped),
        },
    };
    let axis = axis.ok_or_else(|| SpaceError::InputWithoutValues { name: variable.header.clone() })?;
    Ok(Dimension::Chosen(if input.or_zero { axis.or_zero() } else { axis }))
}

/// None where the spec gives neither a range nor values.
fn declared_axis(dataset: &Dataset, at: usize, input: &InputSpec) -> Result<Option<Axis>, SpaceError> {
    let variable = &dataset.schema.variables[at];
    let name = variable.header.clone();
    match (&variable.kind, &input.values, input.range) {
        (kind, Some(values), _) => {
            let values: Vec<f64> = values.iter().map(|level| lab_value(variable, level)).collect::<Result<_, _>>()?;
            Ok(if matches!(kind, Kind::Number { .. }) { Axis::levels(&values) } else { Axis::categories(&values) })
        }
        (Kind::Category { .. }, None, Some(_)) => Err(SpaceError::RangeOfCategory { name }),
        (Kind::Number { .. }, None, Some([low, high])) => {
            let unstepped =
                || Axis::range(low, high, observed::decimals(dataset, at).min(observed::finest(high - low)));
            let axis = input.step.map_or_else(unstepped, |step| Axis::steps(low, high, step));
            axis.map(Some).ok_or(SpaceError::StepTooFine { name })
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
