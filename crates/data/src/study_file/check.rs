//! What can be known to be wrong with a [`Spec`] before any table is read.

use super::bad_value;
use crate::error::{Line, StudyFileError};
use crate::spec::{ConditionSpec, InputSpec, Level, Spec, TargetSpec};

/// Finds the line of the key with this path.
type Lines<'a> = &'a dyn Fn(&[&str]) -> Line;

/// For a spec that came from flags or JSON. One from a file is checked as it is read.
pub fn check(spec: &Spec) -> Result<(), StudyFileError> {
    at_lines(spec, &|_| Line::default())
}

pub(super) fn at_lines(spec: &Spec, lines: Lines) -> Result<(), StudyFileError> {
    Subject { path: &["composition"], lines }.positive("total", spec.composition.total)?;
    for (name, input) in &spec.inputs {
        Subject { path: &["inputs", name], lines }.input(input)?;
    }
    for (name, condition) in &spec.conditions {
        let path = ["conditions", name];
        match *condition {
            ConditionSpec::Over(range) => ordered(range, name, &path, lines)?,
            ConditionSpec::At(Level::Number(value)) if !value.is_finite() => {
                return Err(bad_value(lines(&path), &path));
            }
            ConditionSpec::At(_) | ConditionSpec::Each(_) => {}
        }
    }
    if let Some((name, _)) = spec.prices.iter().find(|(_, price)| !price.is_finite()) {
        return Err(bad_value(lines(&["prices", name]), &["prices", name]));
    }
    for (name, target) in &spec.targets {
        Subject { path: &["targets", name], lines }.target(target)?;
    }
    let two_roles = |name: &str, sections: [&str; 2]| {
        Err(StudyFileError::StudyTwoRoles {
            at: lines(&[sections[1], name]),
            name: name.into(),
            sections: sections.map(String::from),
        })
    };
    match spec.targets.keys().find(|name| spec.inputs.contains_key(*name) || spec.conditions.contains_key(*name)) {
        Some(name) if spec.inputs.contains_key(name) => two_roles(name, ["inputs", "targets"]),
        Some(name) => two_roles(name, ["conditions", "targets"]),
        None => Ok(()),
    }
}

fn ordered([low, high]: [f64; 2], name: &str, path: &[&str], lines: Lines) -> Result<(), StudyFileError> {
    if !(high - low).is_finite() {
        Err(bad_value(lines(path), path))
    } else if low > high {
        Err(StudyFileError::StudyRangeReversed { at: lines(path), name: name.into(), low, high })
    } else {
        Ok(())
    }
}

/// One table of keys, such as an input's.
struct Subject<'a> {
    path: &'a [&'a str],
    lines: Lines<'a>,
}

impl<'a> Subject<'a> {
    fn input(&self, input: &InputSpec) -> Result<(), StudyFileError> {
        self.positive("step", input.step)?;
        self.positive("tolerance", input.tolerance.filter(|tolerance| *tolerance != 0.0))?;
        if let Some(values) = &input.values {
            self.apart("values", "range", input.range.is_some())?;
            self.apart("values", "step", input.step.is_some())?;
            let is_bad = |(count, value): (usize, &Level)| {
                values[..count].contains(value) || matches!(value, Level::Number(number) if !number.is_finite())
            };
            if values.is_empty() || values.iter().enumerate().any(is_bad) {
                return Err(bad_value(self.line("values"), &self.key("values")));
            }
        }
        for &gap in input.gaps.iter().flatten() {
            ordered(gap, &self.name(), &self.key("gaps"), self.lines)?;
        }
        let Some([low, high]) = input.range else { return Ok(()) };
        ordered([low, high], &self.name(), &self.key("range"), self.lines)?;
        match input.step {
            Some(step) if low < high && step > (high - low) * (1.0 + 1e-9) => Err(StudyFileError::StudyStepTooLarge {
                at: self.line("step"),
                name: self.name(),
                step,
                width: high - low,
            }),
            _ => Ok(()),
        }
    }

    fn target(&self, target: &TargetSpec) -> Result<(), StudyFileError> {
        for (key, value) in [("aim", target.aim), ("at_least", target.at_least), ("at_most", target.at_most)] {
            if value.is_some_and(|value| !value.is_finite()) {
                return Err(bad_value(self.line(key), &self.key(key)));
            }
        }
        self.positive("within", target.within)?;
        self.apart("aim", "goal", target.aim.is_some() && target.goal.is_some())?;
        let (low, high) = target.limits();
        if target.within.is_some() && target.aim.is_none() {
            Err(StudyFileError::StudyWithinNeedsAim { at: self.line("within"), name: self.name() })
        } else if low >= high {
            Err(StudyFileError::StudyLimitsClash { at: (self.lines)(self.path), name: self.name() })
        } else {
            Ok(())
        }
    }

    fn positive(&self, key: &'a str, value: Option<f64>) -> Result<(), StudyFileError> {
        if value.is_none_or(|value| value > 0.0 && value.is_finite()) {
            return Ok(());
        }
        Err(StudyFileError::StudyNotPositive { at: self.line(key), name: self.name(), key: key.into() })
    }

    fn apart(&self, key: &'a str, other: &str, together: bool) -> Result<(), StudyFileError> {
        if !together {
            return Ok(());
        }
        Err(StudyFileError::StudyKeysClash {
            at: self.line(key),
            name: self.name(),
            key: key.into(),
            other: other.into(),
        })
    }

    fn name(&self) -> String {
        self.path.last().copied().unwrap_or_default().into()
    }

    fn key(&self, key: &'a str) -> Vec<&'a str> {
        [self.path, &[key]].concat()
    }

    fn line(&self, key: &'a str) -> Line {
        (self.lines)(&self.key(key))
    }
}
