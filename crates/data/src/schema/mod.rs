//! What a lab row is: one number for each variable, in the user's own units.
//!
//! A category is its level's index, a blank is NaN, and a formula column is one variable for each element.

pub mod amounts;
pub(crate) mod codes;
mod element_sets;
pub(crate) mod formulas;
pub mod lookup;
pub(crate) mod read;
pub mod values;

use indexmap::IndexMap;
use jominy_alloy::{Element, Unit};
use jominy_base::expr::Name;
use jominy_base::{Expr, Matrix};
use jominy_table::{Header, Sheet, Value};
use serde::{Deserialize, Serialize};

pub use read::Rows;

use crate::{Error, Scale};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    /// A derived variable that the user defined comes after those that it is made from.
    pub variables: Vec<Variable>,
    pub composition: Option<Composition>,
    /// What a word among numbers stands for.
    pub words: IndexMap<String, String>,
    /// Conditions, and the value that each takes in a table that lacks its column.
    pub held: Vec<(usize, f64)>,
    /// The variables that are never negative, so that `-99` in a later table is a code for no value.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsigned: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// As written in the table.
    pub header: String,
    /// Without the unit.
    pub name: String,
    pub unit: Option<String>,
    pub kind: Kind,
    pub role: Role,
    pub element: Option<Element>,
    #[serde(default)]
    pub scale: Scale,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Number { decimals: u8 },
    Category { levels: Vec<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Ours to choose.
    Free,
    /// Affects the result, but is held fixed in suggestions.
    Condition,
    /// Makes the composition up to its total. Recomputed, never chosen.
    Balance,
    /// Recomputed, never chosen.
    Derived(Expr),
}

/// The variables that are shares of one whole: elements, or the ingredients of a mixture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Composition {
    /// The variables, the balance among them where it has one.
    pub parts: Vec<usize>,
    /// `None` where the unit or the base element cannot be told, and so there can be no descriptors.
    pub unit: Option<Unit>,
    /// What the parts add up to, with `base` if there is one. `None` where the rows add up to no one total.
    pub total: Option<f64>,
    /// A balance with no variable of its own.
    pub base: Option<Element>,
    /// The header, where all the parts came from one column.
    pub formula: Option<String>,
    /// That column is written as `Ti-6Al-4V`, and this is the element that `6Al-4V` leaves unsaid.
    pub dashed_base: Option<Element>,
    /// Rows may be ratios on any scale, and are brought to `total`.
    pub rescaled: bool,
    /// The parts that are left blank when none was added.
    pub optional: Vec<usize>,
    /// Pairs of a base metal and an element that it is never free of. A blank there was not reported, and is no zero.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub residual: Vec<[usize; 2]>,
    /// Element columns that the user left out, which are therefore no news in a later table.
    pub left_out: Vec<Element>,
}

impl Variable {
    /// A free variable, named by a header such as `ageing (h)`.
    pub fn new(header: &str, kind: Kind) -> Self {
        Self::of(&Header::parse(header), kind)
    }

    pub(crate) fn of(header: &Header, kind: Kind) -> Self {
        let name = if header.name.is_empty() || header.text.contains(": ") {
            Header::parse(&header.text).name
        } else {
            header.name.clone()
        };
        Self {
            header: header.text.clone(),
            name,
            unit: header.unit.clone(),
            kind,
            role: Role::Free,
            element: None,
            scale: Scale::Linear,
        }
    }

    /// Whether its value is given, and not recomputed from the others.
    pub fn is_given(&self) -> bool {
        matches!(self.role, Role::Free | Role::Condition)
    }

    /// Empty for a number.
    pub fn levels(&self) -> &[String] {
        match &self.kind {
            Kind::Number { .. } => &[],
            Kind::Category { levels } => levels,
        }
    }

    /// A lab row's number as the user would write it.
    pub fn value(&self, number: f64) -> Value {
        match &self.kind {
            Kind::Category { levels } if !number.is_nan() => levels.get(number as usize).cloned().into(),
            _ if !self.is_given() => tidy(number).into(),
            _ => number.into(),
        }
    }

    pub(crate) fn spellings(&self) -> Name {
        let mut spellings = vec![self.header.clone(), self.name.clone()];
        spellings.extend(self.element.map(|element| element.symbol().to_owned()));
        spellings.dedup();
        Name { spellings, levels: self.levels().to_vec(), members: None }
    }
}

/// Drops the last bits, which arithmetic leaves behind: 97.19999999999999 is 97.2.
pub fn tidy(number: f64) -> f64 {
    to_digits(number, 12)
}

/// Equal but for the digits that a spreadsheet drops when it saves a number as text.
pub fn is_close(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-9 * one.abs().max(other.abs())
}

/// Rounds to so many significant digits.
pub fn to_digits(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}

impl Schema {
    /// The variable of this name, with or without its unit, in any case or spacing.
    pub fn find(&self, name: &str) -> Result<usize, Error> {
        let entries: Vec<_> = self.variables.iter().map(lookup::Entry::from).collect();
        Ok(lookup::find(name, &entries)?)
    }

    /// An expression over lab rows.
    pub fn expression(&self, text: &str) -> Result<Expr, Error> {
        self.expression_with(text, Vec::new())
    }

    /// The same with more names, which are numbered on from the variables.
    pub fn expression_with(&self, text: &str, more: Vec<Name>) -> Result<Expr, Error> {
        let mut names = [self.names(), more].concat();
        names.extend(element_sets::names(self, &names));
        Ok(Expr::parse(text, &names)?)
    }

    pub fn names(&self) -> Vec<Name> {
        self.variables.iter().map(Variable::spellings).collect()
    }

    /// The variables of the composition, if there is one.
    pub fn parts(&self) -> &[usize] {
        self.composition.as_ref().map_or(&[], |composition| &composition.parts)
    }

    /// The variables that an expression reads, with each derived one traced back to its own.
    pub fn sources_of(&self, expr: &Expr) -> Vec<usize> {
        let traced = |at: usize| match self.variables.get(at).map(|variable| &variable.role) {
            Some(Role::Derived(own)) if !own.variables().contains(&at) => self.sources_of(own),
            _ => vec![at],
        };
        expr.variables().into_iter().flat_map(traced).collect()
    }

    pub fn balance(&self) -> Option<usize> {
        self.variables.iter().position(|variable| variable.role == Role::Balance)
    }

    /// Whether a balance makes up the composition, with a variable of its own or without.
    pub fn has_rest(&self) -> bool {
        self.balance().is_some() || self.composition.as_ref().is_some_and(|composition| composition.base.is_some())
    }

    /// Recomputes the balance and the derived variables.
    pub fn complete(&self, row: &mut [f64]) {
        if let (Some(composition), Some(balance)) = (&self.composition, self.balance()) {
            row[balance] = composition.rest(row, balance);
        }
        for (index, variable) in self.variables.iter().enumerate() {
            if let Role::Derived(expr) = &variable.role {
                row[index] = Some(expr.eval(row)).filter(|value| value.is_finite()).unwrap_or(f64::NAN);
            }
        }
    }

    /// Recomputes the derived variables of rows from a table. Where that cannot be done, the table's own value stands.
    pub fn derive(&self, rows: &mut Matrix) {
        for (index, variable) in self.variables.iter().enumerate() {
            let Role::Derived(expr) = &variable.role else { continue };
            for row in 0..rows.rows() {
                let value = expr.eval(rows.row(row));
                if value.is_finite() {
                    rows[(row, index)] = value;
                }
            }
        }
    }

    /// Lab rows as the user's columns, which [`Self::read`] takes back unchanged.
    pub fn sheet(&self, rows: &Matrix) -> Sheet {
        let formula =
            self.composition.as_ref().and_then(|composition| Some((composition, composition.formula.as_ref()?)));
        let mut sheet = Sheet::new();
        for (index, variable) in self.variables.iter().enumerate() {
            match formula.filter(|(composition, _)| composition.parts.contains(&index)) {
                Some((composition, header)) if composition.parts[0] == index => {
                    sheet.push_column(header, rows.iter_rows().map(|row| formulas::write(self, composition, row)));
                }
                Some(_) => {}
                None => sheet.push_column(&variable.header, rows.column(index).map(|number| variable.value(number))),
            }
        }
        sheet
    }
}

impl Composition {
    /// What the other parts leave of the total. A blank part counts as nothing, unless all are blank.
    pub(crate) fn rest(&self, row: &[f64], balance: usize) -> f64 {
        let others = self.parts.iter().filter(|&&part| part != balance).map(|&part| row[part]);
        let sum = others.filter(|amount| !amount.is_nan()).reduce(|sum, amount| sum + amount);
        let rest = sum.map_or(f64::NAN, |sum| self.total.unwrap_or(100.0) - sum);
        (rest * 1e10).round() / 1e10 + 0.0
    }
}
