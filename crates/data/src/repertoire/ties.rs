//! Inputs that are computed from others and from a setting that the table leaves out, as an energy density is from
//! power, speed and an unlisted hatch spacing. No formula gives them exactly, yet they cannot be chosen apart.

use std::collections::HashSet;

use jominy_base::Expr;
use jominy_base::expr::{Comparison, Operator};
use jominy_base::statistics::{deviation, median, quantile, range};

use crate::schema::{Role, to_digits};
use crate::{Dataset, vocabulary};

/// With fewer different settings, a formula may fit by chance. So many are enough to judge by.
const FEWEST_SETTINGS: usize = 6;
const MOST_SETTINGS: usize = 200;
/// The search is quartic in the number of inputs.
const WIDEST: usize = 12;
/// In logarithms, the factor varies no more than this share of what the input itself does.
const MOST_LEFT: f64 = 0.5;
/// Unless the input's name says that it is computed, most settings must share the factor this closely.
const SAME_FACTOR: f64 = 0.002;
/// The factor may always stray by this share, or no round value would fit.
const LEAST_SLACK: f64 = 0.03;

/// variable = factor × Π over / Π under
#[derive(Clone, Debug, PartialEq)]
pub struct Tie {
    pub variable: usize,
    pub over: Vec<usize>,
    pub under: Vec<usize>,
    /// Between which the middle half of the settings lie.
    pub factors: [f64; 2],
}

impl Tie {
    pub fn sources(&self) -> impl Iterator<Item = usize> {
        self.over.iter().chain(&self.under).copied()
    }

    /// The formula without its factor.
    pub fn formula(&self) -> Expr {
        let join = |operator| move |all, &next: &usize| Expr::binary(operator, all, Expr::Variable(next));
        let top = self.over[1..].iter().fold(Expr::Variable(self.over[0]), join(Operator::Multiply));
        self.under.iter().fold(top, join(Operator::Divide))
    }

    /// That the factor is a usual one.
    pub fn tests(&self) -> [Expr; 2] {
        let factor = Expr::binary(Operator::Divide, Expr::Variable(self.variable), self.formula());
        let test = |comparison, end: f64| Expr::compare(comparison, factor.clone(), Expr::Number(end));
        [test(Comparison::AtLeast, self.factors[0]), test(Comparison::AtMost, self.factors[1])]
    }
}

pub(super) fn find(dataset: &Dataset) -> Vec<Tie> {
    let schema = &dataset.schema;
    let is_setting = |&at: &usize| {
        let (low, high) = range(dataset.rows.column(at));
        let own = &schema.variables[at];
        own.is_given() && own.levels().is_empty() && !schema.parts().contains(&at) && 0.0 < low && low < high
    };
    let mut settings: Vec<usize> = (0..schema.variables.len()).filter(is_setting).take(WIDEST).collect();
    let is_named = |at: usize| {
        let name = &schema.variables[at].name;
        name.contains(['/', '*', '^', '×']) || vocabulary::mentions(name, "computed")
    };
    // Where a = b / c, any of the three would do. A computed one has the most digits.
    let is_unround = |at: usize| {
        let known = || dataset.rows.column(at).filter(|value| !value.is_nan());
        2 * known().filter(|&value| value != value.round() && value != to_digits(value, 3)).count() > known().count()
    };
    let mut computed = settings.clone();
    computed.retain(|&at| schema.variables[at].role == Role::Free && (is_named(at) || is_unround(at)));
    computed.sort_by_key(|&at| (!is_named(at), std::cmp::Reverse(at)));
    let mut ties: Vec<Tie> = Vec::new();
    for variable in computed {
        if ties.iter().flat_map(Tie::sources).all(|source| source != variable) {
            let sources: Vec<usize> = settings.iter().copied().filter(|&at| at != variable).collect();
            if let Some(tie) = closest(dataset, variable, &sources, is_named(variable)) {
                ties.push(tie);
                settings = sources;
            }
        }
    }
    ties
}

/// Of a product of two inputs, and one over up to three others, the formula whose factor varies least.
fn closest(dataset: &Dataset, variable: usize, sources: &[usize], is_named: bool) -> Option<Tie> {
    let after = |first: usize| sources.iter().copied().filter(move |&next| next > first);
    let ones = sources.iter().map(|&a| vec![a]);
    let twos: Vec<Vec<usize>> = sources.iter().flat_map(|&a| after(a).map(move |b| vec![a, b])).collect();
    let threes = twos.iter().filter(|_| is_named).flat_map(|two| after(two[1]).map(|c| vec![two[0], two[1], c]));
    let unders: Vec<Vec<usize>> = ones.chain(twos.iter().cloned()).chain(threes).collect();
    let quotients = sources.iter().flat_map(|&top| {
        unders.iter().filter(move |under| !under.contains(&top)).map(move |under| (vec![top], under.clone()))
    });
    let mut seen = HashSet::new();
    let setting = |row: &[f64]| sources.iter().chain([&variable]).map(|&at| row[at].to_bits()).collect::<Vec<_>>();
    let rows = dataset.rows.iter_rows().filter(|row| !row[variable].is_nan() && seen.insert(setting(row)));
    let rows: Vec<&[f64]> = rows.collect();
    let rows = rows.iter().step_by(rows.len().div_ceil(MOST_SETTINGS).max(1));
    let logs: Vec<Vec<f64>> = rows.map(|row| row.iter().map(|value| value.ln()).collect()).collect();
    let judged = |(over, under): (Vec<usize>, Vec<usize>)| {
        let sum = |row: &[f64], variables: &[usize]| variables.iter().map(|&at| row[at]).sum::<f64>();
        let pairs = logs.iter().map(|row| (row[variable], row[variable] - sum(row, &over) + sum(row, &under)));
        let (mut values, factors): (Vec<f64>, Vec<f64>) = pairs.filter(|(_, factor)| factor.is_finite()).unzip();
        let left = deviation(&factors) / deviation(&values);
        (left < MOST_LEFT && 2 * factors.len() > logs.len()).then_some(())?;
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        let usual = median(&factors);
        let sharing = factors.iter().filter(|factor| (*factor - usual).abs() < SAME_FACTOR).count();
        (values.len() >= FEWEST_SETTINGS && (is_named || 2 * sharing > factors.len())).then_some(())?;
        let ends =
            [quantile(&factors, 0.25).min(usual - LEAST_SLACK), quantile(&factors, 0.75).max(usual + LEAST_SLACK)];
        Some((left, Tie { variable, over, under, factors: ends.map(|end| to_digits(end.exp(), 3)) }))
    };
    let products = twos.iter().map(|two| (two.clone(), Vec::new()));
    quotients.chain(products).filter_map(judged).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, tie)| tie)
}
