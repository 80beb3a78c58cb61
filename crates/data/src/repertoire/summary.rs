//! A repertoire in the table's own names, as `inspect` prints it.

use indexmap::IndexMap;
use jominy_base::statistics::median;
use serde::Serialize;

use super::{Family, Repertoire, Tie};
use crate::Dataset;
use crate::schema::{Schema, to_digits};

/// A family's typical composition names so many parts.
const PARTS_NAMED: usize = 4;

/// Each list is empty where the table has nothing of the kind, or only one route or family.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Summary {
    pub steps: Vec<StepSummary>,
    pub routes: Vec<Share>,
    pub families: Vec<Share>,
    /// Those of the largest family by its commonest route.
    pub gaps: Vec<Gap>,
    pub labels: Vec<String>,
    pub ties: Vec<TieSummary>,
}

/// The input lies between `from` and `to` times the formula.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TieSummary {
    pub input: String,
    pub formula: String,
    pub from: f64,
    pub to: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct StepSummary {
    pub name: String,
    /// Each input's value where the step is left out.
    pub left_out: IndexMap<String, f64>,
}

/// A route or a family.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Share {
    /// A route's steps are joined by `+`, and the route with none has no name.
    pub name: String,
    pub rows: usize,
    /// Whether proposals may lie in it.
    pub open: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Gap {
    pub input: String,
    pub from: f64,
    pub to: f64,
}

impl Repertoire {
    pub fn summary(&self, dataset: &Dataset) -> Summary {
        let variables = &dataset.schema.variables;
        let all: Vec<usize> = (0..dataset.rows.rows()).collect();
        let steps = self.steps.iter().map(|step| StepSummary {
            name: step.name.clone(),
            left_out: step.settings.iter().map(|&(variable, off)| (variables[variable].name.clone(), off)).collect(),
        });
        let routes = (0..self.routes.len()).filter(|_| !self.steps.is_empty()).map(|route| {
            let taken = self.steps.iter().zip(&self.routes[route]).filter(|(_, is_taken)| **is_taken);
            Share {
                name: taken.map(|(step, _)| step.name.as_str()).collect::<Vec<_>>().join(" + "),
                rows: self.taking(dataset, &all, route).len(),
                open: self.branches.iter().any(|branch| branch.route == route),
            }
        });
        let families = self.families.iter().enumerate().filter(|_| self.families.len() > 1);
        let families = families.map(|(place, family)| Share {
            name: family.name(dataset),
            rows: family.rows.len(),
            open: self.branches.iter().any(|branch| branch.family == place),
        });
        let gaps = self.branches.iter().take(1).flat_map(|branch| &branch.gaps);
        let gaps = gaps.map(|&(at, [from, to])| Gap { input: variables[at].name.clone(), from, to });
        Summary {
            steps: steps.collect(),
            routes: routes.collect(),
            families: families.collect(),
            gaps: gaps.collect(),
            ties: self.ties.iter().map(|tie| tie.summary(&dataset.schema)).collect(),
            labels: self.labels.iter().map(|&label| variables[label].name.clone()).collect(),
        }
    }
}

impl Tie {
    pub fn summary(&self, schema: &Schema) -> TieSummary {
        let names = |some: &[usize]| some.iter().map(|&at| schema.variables[at].name.clone()).collect::<Vec<_>>();
        TieSummary {
            input: schema.variables[self.variable].name.clone(),
            formula: [vec![names(&self.over).join(" × ")], names(&self.under)].concat().join(" / "),
            from: self.factors[0],
            to: self.factors[1],
        }
    }
}

impl Family {
    /// Its declared name, or else its typical composition, as `Fe-18Cr-9Ni`, and its labels.
    fn name(&self, dataset: &Dataset) -> String {
        let variables = &dataset.schema.variables;
        let typical = |&part: &usize| {
            let amounts: Vec<f64> = self.rows.iter().map(|&row| dataset.rows[(row, part)].max(0.0)).collect();
            (part, if amounts.is_empty() { 0.0 } else { median(&amounts) })
        };
        let mut parts: Vec<(usize, f64)> = dataset.schema.parts().iter().map(typical).collect();
        parts.sort_by(|a, b| b.1.total_cmp(&a.1));
        let written = parts.iter().take(PARTS_NAMED).filter(|(_, amount)| *amount > 0.0).map(|&(part, amount)| {
            let name = variables[part].element.map_or(variables[part].name.as_str(), |element| element.symbol());
            if self.base == Some(part) { name.to_owned() } else { format!("{}{name}", to_digits(amount, 2)) }
        });
        let own = self.declared.as_ref().map(|(name, _)| name.clone());
        let name = own.unwrap_or_else(|| written.collect::<Vec<_>>().join("-"));
        let known = self.labels.iter().filter(|(_, level)| !level.is_nan());
        known.fold(name, |name, &(label, level)| format!("{name} ({})", variables[label].levels()[level as usize]))
    }
}
