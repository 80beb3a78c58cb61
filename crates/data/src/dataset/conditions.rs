//! The value at which each condition is held: the user's, or the commonest.

use std::collections::HashMap;

use jominy_base::Matrix;
use jominy_table::{Cell, key};
use serde::{Deserialize, Serialize};

use crate::error::{DataError, DataNotice};
use crate::schema::{Kind, Role, Schema, Variable, is_close};
use crate::spec::{ConditionSpec, Level};
use crate::{Error, Spec};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Held {
    At(f64),
    /// The answer must hold over this whole range.
    Over(f64, f64),
    /// At each of these levels of a category: a bit for each.
    Among(u128),
}

impl Held {
    pub fn covers(self, value: f64) -> bool {
        match self {
            Self::At(wanted) => is_close(value, wanted),
            Self::Over(low, high) => (low..=high).contains(&value),
            Self::Among(_) => self.settings().contains(&value),
        }
    }

    pub fn middle(self) -> f64 {
        match self {
            Self::At(value) => value,
            Self::Over(low, high) => low.midpoint(high),
            Self::Among(levels) => levels.trailing_zeros().into(),
        }
    }

    /// Where an answer is checked, [`Self::middle`] first: each level, or the middle and the ends of a range.
    pub fn settings(self) -> Vec<f64> {
        match self {
            Self::Over(low, high) if low < high => vec![self.middle(), low, high],
            Self::Among(levels) => (0..u128::BITS).filter(|level| levels >> level & 1 == 1).map(f64::from).collect(),
            _ => vec![self.middle()],
        }
    }
}

/// Every condition's variable and value, and a notice of the values that were not given. Those are taken from the
/// `measured` rows where they can be, since only such rows tell a model anything about them.
pub(crate) fn hold(
    schema: &mut Schema,
    rows: &Matrix,
    measured: &[usize],
    spec: &Spec,
    notices: &mut Vec<DataNotice>,
) -> Result<Vec<(usize, Held)>, Error> {
    let mut held: Vec<(usize, Held)> = Vec::new();
    for (name, condition) in &spec.conditions {
        let index = schema.find(name)?;
        let variable = &mut schema.variables[index];
        if !variable.is_given() {
            return Err(DataError::TwoRoles {
                column: variable.header.clone(),
                roles: ["derived".into(), "condition".into()],
            }
            .into());
        }
        variable.role = Role::Condition;
        held.retain(|(known, _)| *known != index);
        held.push((index, as_told(variable, condition)?));
    }
    // Each value is the commonest among the rows that have the values before it, so that together they are a real test.
    let mut alike: Vec<&[f64]> = measured.iter().map(|&row| rows.row(row)).collect();
    held.iter().for_each(|&(index, held)| narrow(&mut alike, index, held.middle()));
    let is_open = |&index: &usize| {
        schema.variables[index].role == Role::Condition && held.iter().all(|(known, _)| *known != index)
    };
    let mut open: Vec<usize> = (0..schema.variables.len()).filter(is_open).collect();
    open.sort_by_cached_key(|&index| std::cmp::Reverse(commonest(rows.column(index)).map(|(_, count)| count)));
    let mut settings = Vec::new();
    for index in open {
        let variable = &schema.variables[index];
        let of_measured = || commonest(measured.iter().map(|&row| rows[(row, index)]));
        let found = commonest(alike.iter().map(|row| row[index]))
            .or_else(of_measured)
            .or_else(|| commonest(rows.column(index)));
        let (value, _) = found.ok_or_else(|| DataError::ConditionWithoutValue { column: variable.header.clone() })?;
        narrow(&mut alike, index, value);
        held.push((index, Held::At(value)));
        if rows.column(index).any(|other| other != value && !other.is_nan()) {
            let shown = variable
                .levels()
                .get(value as usize)
                .cloned()
                .unwrap_or_else(|| crate::schema::tidy(value).to_string());
            settings.push((index, format!("{} = {shown}", variable.header)));
        }
    }
    settings.sort();
    held.sort_by_key(|(index, _)| *index);
    schema.held = held.iter().map(|&(index, held)| (index, held.middle())).collect();
    notices.extend(
        (!settings.is_empty())
            .then(|| DataNotice::ConditionsHeld { settings: settings.into_iter().map(|(_, text)| text).collect() }),
    );
    Ok(held)
}

fn narrow(rows: &mut Vec<&[f64]>, index: usize, value: f64) {
    if rows.iter().any(|row| row[index] == value) {
        rows.retain(|row| row[index] == value);
    }
}

/// The commonest value and its count. Of several as common, the middle one.
fn commonest(values: impl Iterator<Item = f64>) -> Option<(f64, usize)> {
    let mut counts: HashMap<u64, usize> = HashMap::new();
    values.filter(|value| !value.is_nan()).for_each(|value| *counts.entry(value.to_bits()).or_default() += 1);
    let most = counts.values().copied().max()?;
    let mut tied: Vec<f64> =
        counts.into_iter().filter(|&(_, count)| count == most).map(|(bits, _)| f64::from_bits(bits)).collect();
    tied.sort_by(f64::total_cmp);
    Some((tied[(tied.len() - 1) / 2], most))
}

fn as_told(variable: &Variable, condition: &ConditionSpec) -> Result<Held, DataError> {
    let column = variable.header.clone();
    match (&variable.kind, condition) {
        (Kind::Category { levels }, ConditionSpec::At(level)) => {
            // A level may have a comma in its own name.
            let text = level.to_string();
            let listed = || text.split([',', '，', '、']).map(|name| name.trim().to_owned()).collect();
            at_levels(&column, levels, vec![text.clone()]).or_else(|_| at_levels(&column, levels, listed()))
        }
        (Kind::Category { levels }, ConditionSpec::Over(codes)) => {
            at_levels(&column, levels, codes.map(|code| code.to_string()).into())
        }
        (Kind::Category { levels }, ConditionSpec::Each(each)) => {
            at_levels(&column, levels, each.iter().map(Level::to_string).collect())
        }
        (_, ConditionSpec::Each(each)) => {
            let values: Vec<String> = each.iter().map(Level::to_string).collect();
            Err(DataError::BadConditionValue { column, value: values.join(", ") })
        }
        (_, ConditionSpec::At(Level::Number(value))) if value.is_finite() => Ok(Held::At(*value)),
        (_, ConditionSpec::At(level)) => {
            let value = level.to_string();
            Cell::parse(&value).number().map(Held::At).ok_or(DataError::BadConditionValue { column, value })
        }
        (Kind::Number { .. }, &ConditionSpec::Over([low, high]))
            if low.is_finite() && high.is_finite() && low <= high =>
        {
            Ok(Held::Over(low, high))
        }
        (_, ConditionSpec::Over([low, high])) => {
            Err(DataError::BadConditionValue { column, value: format!("{low}..{high}") })
        }
    }
}

fn at_levels(column: &str, levels: &[String], names: Vec<String>) -> Result<Held, DataError> {
    let unknown = |value| DataError::UnknownConditionLevel { column: column.into(), value, known: levels.to_vec() };
    let find = |name: &String| {
        let exact = levels.iter().position(|known| known == name);
        exact.or_else(|| levels.iter().position(|known| key(known) == key(name))).ok_or_else(|| unknown(name.clone()))
    };
    match names.iter().map(find).collect::<Result<Vec<usize>, _>>()?[..] {
        [] => Err(unknown(String::new())),
        [only] => Ok(Held::At(only as f64)),
        ref several if several.iter().any(|&level| level >= u128::BITS as usize) => {
            Err(DataError::TooManyLevelsToHold { column: column.into(), most: u128::BITS as usize })
        }
        ref several => Ok(Held::Among(several.iter().fold(0, |bits, level| bits | 1 << level))),
    }
}
