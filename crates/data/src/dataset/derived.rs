//! Finds inputs that are simple functions of others, such as power over speed. They cannot be chosen freely.

use std::collections::HashSet;
use std::f64::consts::PI;

use jominy_base::expr::Operator;
use jominy_base::statistics::median;
use jominy_base::{Expr, Matrix};

use crate::error::DataNotice;
use crate::schema::{Kind, Role, Schema, to_digits};
use crate::vocabulary;

/// A formula is tried on this many rows of different values before it is tried on all.
const TRIED: usize = 12;
/// With fewer different values, a formula may fit by chance.
const FEWEST: usize = 6;
/// The search is cubic in the number of inputs.
const WIDEST: usize = 40;

/// `factor · over[0] · over[1] / (under[0] · under[1] · under[2])`, or a sum or difference of two.
#[derive(Clone, Copy)]
enum Shape<'a> {
    Product { over: &'a [usize], under: &'a [usize] },
    Sum(usize, Operator, usize),
}

impl Shape<'_> {
    fn eval(self, row: &[f64]) -> f64 {
        let product = |factors: &[usize]| factors.iter().map(|&factor| row[factor]).product::<f64>();
        match self {
            Self::Product { over, under } => product(over) / product(under),
            Self::Sum(left, operator, right) => operator.apply(row[left], row[right]),
        }
    }

    fn sources(self) -> Vec<usize> {
        match self {
            Self::Product { over, under } => [over, under].concat(),
            Self::Sum(left, _, right) => vec![left, right],
        }
    }

    fn written(self, factor: f64, schema: &Schema) -> (Expr, String) {
        let name = |index: usize| (Expr::Variable(index), schema.variables[index].name.clone());
        let join = |left: (Expr, String), operator: Operator, right: (Expr, String)| {
            let sign = match operator {
                Operator::Add => '+',
                Operator::Subtract => '-',
                Operator::Multiply => '*',
                _ => '/',
            };
            (Expr::binary(operator, left.0, right.0), format!("{} {sign} {}", left.1, right.1))
        };
        match self {
            Self::Sum(left, operator, right) => join(name(left), operator, name(right)),
            Self::Product { over, under } => {
                let number = (Expr::Number(factor), to_digits(factor, 5).to_string());
                let start = if factor == 1.0 { name(over[0]) } else { join(number, Operator::Multiply, name(over[0])) };
                let top = over[1..].iter().fold(start, |all, &next| join(all, Operator::Multiply, name(next)));
                under.iter().fold(top, |all, &next| join(all, Operator::Divide, name(next)))
            }
        }
    }
}

/// One input, and the test of whether a formula gives it.
struct Candidate<'a> {
    index: usize,
    rows: &'a Matrix,
    /// Rows with different values, none of them zero.
    tried: Vec<usize>,
    /// How far the column's rounding may move a value.
    rounding: f64,
    /// Its name says that it is computed, so longer formulas and odd factors are tried too.
    is_named: bool,
}

impl<'a> Candidate<'a> {
    fn new(schema: &Schema, rows: &'a Matrix, index: usize) -> Option<Self> {
        let variable = &schema.variables[index];
        let Kind::Number { decimals } = variable.kind else { return None };
        let mut seen = HashSet::new();
        let is_new = |&row: &usize| rows[(row, index)].is_normal() && seen.insert(rows[(row, index)].to_bits());
        let tried: Vec<usize> = (0..rows.rows().min(2000)).filter(is_new).collect();
        let values = || tried.iter().map(|&row| rows[(row, index)]);
        let spread = values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min);
        // Where the values span decades, most of them would lie within a share of the spread, whatever the formula.
        let usual = median(&values().map(f64::abs).collect::<Vec<_>>());
        let rounding = (0.5001 * 10f64.powi(-i32::from(decimals))).min(0.01 * spread).min(0.05 * usual);
        let is_named = variable.name.contains(['/', '*', '^', '×']) || vocabulary::mentions(&variable.name, "computed");
        let is_enough = tried.len() >= if is_named { FEWEST / 2 } else { FEWEST };
        (is_enough && variable.role == Role::Free && variable.element.is_none()).then_some(Self {
            index,
            rows,
            tried,
            rounding,
            is_named,
        })
    }

    fn agrees(&self, row: usize, computed: f64) -> bool {
        (computed - self.rows[(row, self.index)]).abs() <= self.rounding + 1e-7 * computed.abs()
    }

    /// The factor with which the shape gives this input. A hand-kept table may be wrong in one row of ten.
    fn factor(&self, shape: Shape) -> Option<f64> {
        let computed = |row: usize| Some((row, shape.eval(self.rows.row(row)))).filter(|(_, value)| value.is_finite());
        let tried = || self.tried.iter().filter_map(|&row| computed(row)).take(TRIED);
        let mut ratios = tried().map(|(row, value)| self.rows[(row, self.index)] / value);
        let first = ratios.next()?;
        let second = ratios.next()?;
        let third = ratios.next()?;
        // Nearly every shape ends here: of three rows, two must agree on the factor.
        let is_near = |one: f64, other: f64| (one - other).abs() < 0.04 * one.abs();
        let ratios = [
            (is_near(first, second) || is_near(first, third)).then_some(first),
            is_near(second, third).then_some(second),
        ];
        let mut factors = ratios
            .into_iter()
            .flatten()
            .filter_map(|ratio| if matches!(shape, Shape::Sum(..)) { Some(1.0) } else { self.round_factor(ratio) });
        factors.find(|factor| {
            let misses = |&(row, value): &(usize, f64)| !self.agrees(row, factor * value);
            tried().filter(misses).nth(2).is_none() && {
                let all: Vec<_> = (0..self.rows.rows())
                    .filter(|&row| !self.rows[(row, self.index)].is_nan())
                    .filter_map(computed)
                    .collect();
                let varies = |source: &usize| {
                    tried().any(|(row, _)| {
                        tried().any(|(other, _)| self.rows[(row, *source)] != self.rows[(other, *source)])
                    })
                };
                let is_telling = |source: &usize| {
                    2 * tried().filter(|&(row, _)| self.rows[(row, *source)] != 0.0).count() > tried().count()
                };
                tried().count() >= self.tried.len().min(FEWEST)
                    && 10 * all.iter().filter(|case| misses(case)).count() <= all.len() - all.len().min(10)
                    && shape.sources().iter().all(is_telling)
                    && (self.is_named || shape.sources().iter().all(varies))
            }
        })
    }

    /// The nearest factor that units bring about: a power of ten, with 60 or π or neither.
    fn round_factor(&self, ratio: f64) -> Option<f64> {
        let power = |of: f64| 10f64.powi(of.log10().round() as i32);
        let mut usual = [1.0, 60.0, 1.0 / 60.0, PI].into_iter().map(|base| base * power(ratio / base));
        let two_digits = || Some(to_digits(ratio, 2)).filter(|factor: &f64| (factor / ratio - 1.0).abs() < 0.005);
        usual
            .find(|factor| (factor / ratio - 1.0).abs() < 0.02)
            .or_else(|| self.is_named.then(two_digits).flatten())
            .filter(|_| ratio > 0.0)
    }

    fn explain(&self, sources: &[usize], schema: &Schema) -> Option<(Expr, String)> {
        let test = |shape: Shape| self.factor(shape).map(|factor| shape.written(factor, schema));
        let product = |over: &[usize], under: &[usize]| test(Shape::Product { over, under });
        let pairs = || sources.iter().flat_map(|&a| sources.iter().map(move |&b| (a, b)));
        let of_two = pairs().find_map(|(a, b)| {
            let either_way = || product(&[a], &[b]).or_else(|| test(Shape::Sum(a, Operator::Subtract, b)));
            let one_way =
                || product(&[a, b], &[]).or_else(|| (a < b).then(|| test(Shape::Sum(a, Operator::Add, b))).flatten());
            (a != b).then(either_way).flatten().or_else(|| (a <= b).then(one_way).flatten())
        });
        let settings: Vec<usize> = sources
            .iter()
            .copied()
            .filter(|&source| self.is_named && schema.variables[source].element.is_none())
            .take(16)
            .collect();
        let others = |not: [usize; 2]| settings.iter().copied().filter(move |source| !not.contains(source));
        let rising = || settings.iter().flat_map(|&b| settings.iter().map(move |&c| (b, c))).filter(|(b, c)| b < c);
        let of_three = || {
            rising().find_map(|(b, c)| {
                others([b, c]).find_map(|a| product(&[a], &[b, c]).or_else(|| product(&[b, c], &[a])))
            })
        };
        let of_four = || {
            rising().find_map(|(b, c)| {
                others([b, c])
                    .filter(|&d| d > c)
                    .find_map(|d| others([b, c]).filter(|&a| a != d).find_map(|a| product(&[a], &[b, c, d])))
            })
        };
        // The longest first: with one layer thickness so far, it must not pass for a constant factor.
        of_four().or_else(of_three).filter(|_| of_two.as_ref().is_none_or(|(expr, _)| has_factor(expr))).or(of_two)
    }
}

fn has_factor(expr: &Expr) -> bool {
    match expr {
        Expr::Binary(_, left, _) => has_factor(left),
        other => matches!(other, Expr::Number(_)),
    }
}

/// Marks such inputs as derived. Where `a = b / c`, any of the three would do: the one with the most values is taken.
pub(crate) fn find(schema: &mut Schema, rows: &Matrix, is_open: impl Fn(usize) -> bool) -> Vec<DataNotice> {
    let mut sources: Vec<usize> =
        (0..schema.variables.len()).filter(|&index| schema.variables[index].levels().is_empty()).collect();
    sources.sort_by_key(|&index| schema.variables[index].element.is_some());
    sources.truncate(WIDEST);
    let parts = schema.composition.as_ref().map_or(&[][..], |composition| &composition.parts);
    let open = sources.iter().filter(|index| is_open(**index) && !parts.contains(index));
    let mut candidates: Vec<Candidate> = open.filter_map(|&index| Candidate::new(schema, rows, index)).collect();
    candidates.sort_by_key(|candidate| std::cmp::Reverse((candidate.is_named, candidate.tried.len(), candidate.index)));
    let mut notices = Vec::new();
    let mut needed = Vec::new();
    // A named column is no source for another, so that one pass recomputes them all.
    sources.retain(|&source| !candidates.iter().any(|candidate| candidate.index == source && candidate.is_named));
    for candidate in &candidates {
        let others: Vec<usize> = sources.iter().copied().filter(|&source| source != candidate.index).collect();
        if let Some((expr, formula)) =
            (!needed.contains(&candidate.index)).then(|| candidate.explain(&others, schema)).flatten()
        {
            needed.extend(expr.variables());
            sources = others;
            let variable = &mut schema.variables[candidate.index];
            notices.push(DataNotice::DerivedFound { column: variable.header.clone(), formula });
            variable.role = Role::Derived(expr);
        }
    }
    notices
}
