//! Columns that only another table's rows fill: its further inputs, elements and levels.
//!
//! They are found by name, so a row to predict that brings such an element or level gets what that table knows of it.

use jominy_alloy::Element;
use jominy_base::Scale;
use jominy_data::Schema;
use jominy_data::also::Aligned;
use jominy_data::schema::Variable;
use jominy_table::key;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Foreign {
    pub header: String,
    pub element: Option<Element>,
    /// For a category, the level that the column marks.
    pub level: Option<String>,
    pub scale: Scale,
    /// In a row that says nothing of it. None is a blank.
    pub otherwise: Option<f64>,
}

impl Foreign {
    pub(crate) fn all(aligned: &Aligned, own: &Schema) -> Vec<Self> {
        let mut all = Vec::new();
        for (at, variable) in aligned.schema.variables.iter().enumerate() {
            let ours = own.variables.get(at);
            let otherwise = if ours.is_some() { 0.0 } else { aligned.in_ours[at - own.variables.len()] };
            let column = |level| Self {
                header: variable.header.clone(),
                element: variable.element,
                level,
                scale: variable.scale,
                otherwise: Some(otherwise).filter(|value| !value.is_nan()),
            };
            let known = ours.map_or(0, |ours| ours.levels().len());
            all.extend(variable.levels()[known..].iter().map(|level| column(Some(level.clone()))));
            all.extend((ours.is_none() && variable.levels().is_empty()).then(|| column(None)));
        }
        all
    }

    fn is_of(&self, header: &str, element: Option<Element>) -> bool {
        if self.element.is_some() { self.element == element } else { self.header == header }
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.is_of(&other.header, other.element) && self.level.as_deref().map(key) == other.level.as_deref().map(key)
    }

    pub(crate) fn name(&self) -> String {
        self.level.as_ref().map_or_else(|| self.header.clone(), |level| format!("{} = {level}", self.header))
    }

    /// Gives its value in a lab row of `schema`.
    pub(crate) fn reader(&self, schema: &Schema) -> impl Fn(&[f64]) -> f64 + use<'_> {
        let is_its = |variable: &Variable| {
            self.is_of(&variable.header, variable.element) && variable.levels().is_empty() == self.level.is_none()
        };
        let variable = schema.variables.iter().position(is_its);
        let place = variable.zip(self.level.as_ref()).map(|(variable, level)| {
            let place = schema.variables[variable].levels().iter().position(|known| key(known) == key(level));
            place.map_or(f64::NAN, |place| place as f64)
        });
        move |row| match (variable, place) {
            (None, _) => self.otherwise.unwrap_or(f64::NAN),
            (Some(variable), None) => self.scale.apply(row[variable]),
            (Some(variable), Some(place)) => f64::from(row[variable] == place),
        }
    }
}
