//! Optional steps: inputs that switch off together, as a temperature of 30 does with a time of 0.

use std::collections::HashMap;

use jominy_base::Matrix;
use jominy_base::statistics::range;

use crate::schema::{Role, Schema};

/// A step was left out in at least this many rows, and taken in as many.
const FEWEST_ROWS: usize = 2;
/// Columns agree on a step in this share of its rows, which allows for a slip of the pen.
const AGREEMENT: f64 = 0.9;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub name: String,
    /// Each variable, with the value that it has where the step is left out. The first tells whether it was.
    pub settings: Vec<(usize, f64)>,
    pub is_declared: bool,
}

/// A column whose lowest value could mean "left out".
struct Switch {
    variable: usize,
    off: f64,
    is_off: Vec<bool>,
    /// How many rows it is off in.
    count: usize,
}

impl Step {
    /// A blank is taken for a step that was made and not reported.
    pub fn is_taken(&self, row: &[f64]) -> bool {
        self.settings.first().is_some_and(|&(variable, off)| row[variable] != off)
    }

    /// The value that a variable has where the step is left out. None for one that is no part of it.
    pub fn off(&self, variable: usize) -> Option<f64> {
        self.settings.iter().find(|(own, _)| *own == variable).map(|(_, off)| *off)
    }
}

/// The steps that `rows` show, among the variables that are not in `known` ones.
pub fn find(schema: &Schema, rows: &Matrix, known: &[Step]) -> Vec<Step> {
    let is_open = |&variable: &usize| {
        let own = &schema.variables[variable];
        let is_known = known.iter().any(|step| step.off(variable).is_some());
        own.is_given() && own.levels().is_empty() && !schema.parts().contains(&variable) && !is_known
    };
    let switches = (0..schema.variables.len()).filter(is_open).filter_map(|variable| Switch::new(rows, variable));
    let (zeros, others): (Vec<Switch>, Vec<Switch>) = switches.partition(|switch| switch.off == 0.0);
    let mut groups: Vec<Vec<Switch>> = Vec::new();
    for switch in zeros {
        // The counts rule out most pairs without a look at the rows.
        let is_as_often =
            |first: &Switch| first.count.min(switch.count) as f64 >= AGREEMENT * first.count.max(switch.count) as f64;
        let agrees =
            |first: &Switch| is_as_often(first) && first.implies(&switch).min(switch.implies(first)) >= AGREEMENT;
        match groups.iter_mut().find(|group| agrees(&group[0])) {
            Some(group) => group.push(switch),
            None => groups.push(vec![switch]),
        }
    }
    // Room temperature may also be a setting of its own, as in natural ageing, so it need only mostly mean "left out".
    for switch in others {
        let implied = groups.iter_mut().filter(|group| group[0].implies(&switch) >= AGREEMENT);
        let scored = implied.map(|group| (switch.implies(&group[0]), group)).filter(|(share, _)| *share > 0.6);
        if let Some((_, group)) = scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
            group.push(switch);
        }
    }
    let is_chosen = |switch: &Switch| schema.variables[switch.variable].role == Role::Free;
    groups.retain(|group| group.len() > 1 && group.iter().any(is_chosen));
    groups.iter().map(|group| step(schema, group)).collect()
}

/// The inputs that vary between routes and within none.
pub fn markers(schema: &Schema, rows: &Matrix) -> Vec<usize> {
    let steps = find(schema, rows, &[]);
    let routes: Vec<Vec<bool>> =
        rows.iter_rows().map(|row| steps.iter().map(|step| step.is_taken(row)).collect()).collect();
    let marks = |&variable: &usize| {
        let mut firsts: HashMap<&[bool], f64> = HashMap::new();
        let mut known = routes.iter().zip(rows.column(variable)).filter(|(_, value)| !value.is_nan());
        let (low, high) = range(rows.column(variable));
        low < high && known.all(|(route, value)| *firsts.entry(route).or_insert(value) == value)
    };
    (0..rows.cols()).filter(marks).collect()
}

fn step(schema: &Schema, switches: &[Switch]) -> Step {
    let mut variables: Vec<usize> = switches.iter().map(|switch| switch.variable).collect();
    variables.sort_unstable();
    let names: Vec<&str> = variables.iter().map(|&variable| schema.variables[variable].name.as_str()).collect();
    let settings = switches.iter().map(|switch| (switch.variable, switch.off)).collect();
    Step { name: names.join("/"), settings, is_declared: false }
}

impl Switch {
    fn new(rows: &Matrix, variable: usize) -> Option<Self> {
        let off = range(rows.column(variable)).0;
        let taken = rows.column(variable).filter(|&value| value > off).count();
        let is_off: Vec<bool> = rows.column(variable).map(|value| value == off).collect();
        let count = is_off.iter().filter(|&&is_off| is_off).count();
        (taken.min(count) >= FEWEST_ROWS).then_some(Self { variable, off, is_off, count })
    }

    /// The share of the rows with this one off that have `other` off too.
    fn implies(&self, other: &Self) -> f64 {
        let both = self.is_off.iter().zip(&other.is_off).filter(|&(&own, &other)| own && other).count();
        both as f64 / self.count as f64
    }
}
