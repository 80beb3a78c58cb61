//! The one expression language behind constraints, row filters, derived columns and requirements.
//!
//! A blank (NaN) spreads: a comparison with a blank is blank, and so does not hold.

mod linear;
mod name;
mod parser;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use linear::Linear;
pub use name::Name;

/// A parsed expression. `a < x < b` is stored as `a < x and x < b`, and a category's level as its index.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Expr {
    Number(f64),
    Variable(usize),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Compare(Comparison, Box<Expr>, Box<Expr>),
    Call(Function, Vec<Expr>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    And,
    Or,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Comparison {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Function {
    /// How many of its arguments are not zero.
    Nonzero,
    Min,
    Max,
    Abs,
    Sqrt,
    /// The natural logarithm.
    Log,
    Log10,
    Exp,
}

/// Why a text is no expression. `position` counts characters from 1.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "code", rename_all = "snake_case")]
pub enum ExprError {
    ExprUnknownName { text: String, position: usize, name: String, known: Vec<String> },
    ExprMisspeltName { text: String, position: usize, name: String, closest: String },
    ExprAmbiguousName { text: String, position: usize, name: String, known: Vec<String> },
    ExprUnknownLevel { text: String, position: usize, name: String, known: Vec<String> },
    ExprCategoryAsNumber { text: String, position: usize, name: String, example: String },
    ExprValueExpected { text: String, position: usize },
    ExprOperatorExpected { text: String, position: usize },
    ExprUnclosed { text: String, position: usize },
    ExprOneArgument { text: String, position: usize, name: String },
    ExprTooLarge { characters: usize, depth: usize },
}

impl Expr {
    /// Parses `text`. A variable's index is its place in `names`.
    pub fn parse(text: &str, names: &[Name]) -> Result<Self, ExprError> {
        parser::parse(text, names)
    }

    /// The value for one row. Comparisons give 1 or 0.
    pub fn eval(&self, row: &[f64]) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Variable(index) => row.get(*index).copied().unwrap_or(f64::NAN),
            Self::Negate(inner) => -inner.eval(row),
            Self::Not(inner) => 1.0 - truth(inner.eval(row)),
            Self::Binary(operator, left, right) => operator.apply(left.eval(row), right.eval(row)),
            Self::Compare(comparison, left, right) => comparison.apply(left.eval(row), right.eval(row)),
            Self::Call(function, arguments) => function.apply(arguments.iter().map(|argument| argument.eval(row))),
        }
    }

    /// Whether the row satisfies this. One that is blank where it matters does not.
    pub fn holds(&self, row: &[f64]) -> bool {
        truth(self.eval(row)) == 1.0
    }

    /// Whether this is true or false, as a constraint or a filter must be, rather than a quantity.
    pub fn is_condition(&self) -> bool {
        matches!(self, Self::Compare(..) | Self::Not(_) | Self::Binary(Operator::And | Operator::Or, ..))
    }

    /// The parts that must all hold: the two halves of `a < x < b`, or just itself.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::Binary(Operator::And, left, right) => [left.conjuncts(), right.conjuncts()].concat(),
            _ => vec![self],
        }
    }

    /// The variables used, ascending, each once.
    pub fn variables(&self) -> Vec<usize> {
        let mut variables = match self {
            Self::Variable(index) => vec![*index],
            _ => self.children().into_iter().flat_map(Self::variables).collect(),
        };
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// The same with each variable replaced: by another index, a fixed value or its own definition.
    pub fn substitute(&self, replace: &impl Fn(usize) -> Self) -> Self {
        let inside = |inner: &Self| Box::new(inner.substitute(replace));
        match self {
            Self::Number(number) => Self::Number(*number),
            Self::Variable(index) => replace(*index),
            Self::Negate(inner) => Self::Negate(inside(inner)),
            Self::Not(inner) => Self::Not(inside(inner)),
            Self::Binary(operator, left, right) => Self::Binary(*operator, inside(left), inside(right)),
            Self::Compare(comparison, left, right) => Self::Compare(*comparison, inside(left), inside(right)),
            Self::Call(function, arguments) => {
                Self::Call(*function, arguments.iter().map(|argument| argument.substitute(replace)).collect())
            }
        }
    }

    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    /// Zero where there are no terms.
    pub fn sum(terms: impl IntoIterator<Item = Self>) -> Self {
        terms.into_iter().reduce(|sum, term| Self::binary(Operator::Add, sum, term)).unwrap_or(Self::Number(0.0))
    }

    pub fn compare(comparison: Comparison, left: Self, right: Self) -> Self {
        Self::Compare(comparison, Box::new(left), Box::new(right))
    }

    fn children(&self) -> Vec<&Self> {
        match self {
            Self::Number(_) | Self::Variable(_) => Vec::new(),
            Self::Negate(inner) | Self::Not(inner) => vec![inner],
            Self::Binary(_, left, right) | Self::Compare(_, left, right) => vec![left, right],
            Self::Call(_, arguments) => arguments.iter().collect(),
        }
    }
}

/// 1, 0 or blank.
fn truth(value: f64) -> f64 {
    if value.is_nan() { value } else { f64::from(value != 0.0) }
}

impl Operator {
    pub fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Power => left.powf(right),
            Self::And if left == 0.0 || right == 0.0 => 0.0,
            Self::And => truth(left) * truth(right),
            Self::Or => 1.0 - Self::And.apply(1.0 - truth(left), 1.0 - truth(right)),
        }
    }
}

impl Comparison {
    /// Numbers this close, relative to their size, are equal: 0.1 + 0.2 <= 0.3 holds as printed.
    pub const TIE: f64 = 1e-11;

    pub fn apply(self, left: f64, right: f64) -> f64 {
        if left.is_nan() || right.is_nan() {
            return f64::NAN;
        }
        let tied = left == right || (left - right).abs() < Self::TIE * left.abs().min(right.abs());
        f64::from(match self {
            Self::Less => !tied && left < right,
            Self::AtMost => tied || left < right,
            Self::Equal => tied,
            Self::Unequal => !tied,
            Self::AtLeast => tied || left > right,
            Self::Greater => !tied && left > right,
        })
    }
}

impl Function {
    fn apply(self, mut arguments: impl Iterator<Item = f64>) -> f64 {
        let first = arguments.next().unwrap_or(f64::NAN);
        match self {
            Self::Nonzero => truth(first) + arguments.map(truth).sum::<f64>(),
            Self::Min => arguments.fold(first, |low, next| if next < low || next.is_nan() { next } else { low }),
            Self::Max => arguments.fold(first, |high, next| if next > high || next.is_nan() { next } else { high }),
            Self::Abs => first.abs(),
            Self::Sqrt => first.sqrt(),
            Self::Log => first.ln(),
            Self::Log10 => first.log10(),
            Self::Exp => first.exp(),
        }
    }
}
