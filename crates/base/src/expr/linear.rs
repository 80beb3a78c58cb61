//! An expression as a weighted sum of its variables, where it is one.

use super::{Expr, Operator};

/// `constant + Σ weight · variable`
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linear {
    /// Variable and weight, ascending by variable. No weight is zero.
    pub terms: Vec<(usize, f64)>,
    pub constant: f64,
}

impl Expr {
    pub fn linear(&self) -> Option<Linear> {
        match self {
            Self::Variable(index) => Some(Linear { terms: vec![(*index, 1.0)], constant: 0.0 }),
            Self::Negate(inner) => Some(inner.linear()?.scaled(-1.0)),
            Self::Binary(operator, left, right) => {
                let left = left.linear()?;
                let right = right.linear()?;
                match (operator, left.fixed(), right.fixed()) {
                    (_, Some(left), Some(right)) => Linear::number(operator.apply(left, right)),
                    (Operator::Add, ..) => Some(left.plus(1.0, &right)),
                    (Operator::Subtract, ..) => Some(left.plus(-1.0, &right)),
                    (Operator::Multiply, Some(factor), _) => Some(right.scaled(factor)),
                    (Operator::Multiply, _, Some(factor)) => Some(left.scaled(factor)),
                    (Operator::Divide, _, Some(divisor)) if divisor != 0.0 => Some(left.scaled(1.0 / divisor)),
                    _ => None,
                }
            }
            _ if self.variables().is_empty() => Linear::number(self.eval(&[])),
            _ => None,
        }
    }
}

impl Linear {
    /// `self + factor · other`
    pub fn plus(mut self, factor: f64, other: &Self) -> Self {
        for &(variable, weight) in &other.terms {
            match self.terms.binary_search_by_key(&variable, |term| term.0) {
                Ok(at) => self.terms[at].1 += factor * weight,
                Err(at) => self.terms.insert(at, (variable, factor * weight)),
            }
        }
        self.terms.retain(|term| term.1 != 0.0);
        self.constant += factor * other.constant;
        self
    }

    pub fn scaled(&self, factor: f64) -> Self {
        Self::default().plus(factor, self)
    }

    fn number(constant: f64) -> Option<Self> {
        constant.is_finite().then_some(Self { terms: Vec::new(), constant })
    }

    fn fixed(&self) -> Option<f64> {
        self.terms.is_empty().then_some(self.constant)
    }
}
