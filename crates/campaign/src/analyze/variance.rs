//! The analysis of variance of one model, and the pooling of small effects into its error.

use jominy_base::statistics::mean;
use jominy_learn::least_squares::{Regression, f_test};
use jominy_learn::pick;
use serde::Serialize;

use super::terms::{Model, Term};

/// An effect is called significant below this p.
pub const SIGNIFICANT: f64 = 0.05;

/// Numbers that do not exist, such as an F without an error to test against, are NaN.
#[derive(Clone, Debug, Serialize)]
pub struct Variance {
    pub anova: Vec<Line>,
    /// All the terms together.
    pub model: Line,
    pub error: Line,
    /// The two parts of the error, where runs were repeated and the model leaves both some freedom.
    pub lack_of_fit: Option<Line>,
    pub pure_error: Option<Line>,
    pub total: Line,
    /// The terms that were put into the error.
    pub pooled: Vec<String>,
    pub r2: f64,
    pub adjusted_r2: f64,
    pub predicted_r2: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub term: String,
    pub df: usize,
    /// Adjusted for every other term.
    pub sum_of_squares: f64,
    pub mean_square: f64,
    pub f: f64,
    pub p: f64,
    /// The sum of squares as a share of the total.
    pub contribution: f64,
}

impl Line {
    fn new(term: impl Into<String>, df: usize, sum_of_squares: f64, total: f64) -> Self {
        // What is left of an exact fit is rounding.
        let sum_of_squares = if sum_of_squares < 1e-20 * total { 0.0 } else { sum_of_squares };
        Self {
            term: term.into(),
            df,
            sum_of_squares,
            mean_square: sum_of_squares / df as f64,
            f: f64::NAN,
            p: f64::NAN,
            contribution: sum_of_squares / total,
        }
    }

    fn against(self, error: &Self) -> Self {
        let f = self.mean_square / error.mean_square;
        let p = if f == f64::INFINITY { 0.0 } else { f_test(f, self.df, error.df) };
        Self { f, p, ..self }
    }

    pub fn is_significant(&self) -> bool {
        self.p < SIGNIFICANT
    }
}

fn squares_about_mean(values: &[f64]) -> f64 {
    let centre = mean(values);
    values.iter().map(|value| (value - centre).powi(2)).sum()
}

impl Variance {
    pub fn new(model: &Model, regression: &Regression, pooled: Vec<String>) -> Self {
        let layout = model.layout;
        let rows = layout.results.len();
        let whole = squares_about_mean(&layout.results);
        let line = |term: &str, df, squares| Line::new(term, df, squares, whole);
        let error = line("error", regression.error_freedom(), regression.error_squares());
        let total = line("total", rows - 1, whole);
        let mut first = 1;
        let of_term = |term: &Term| {
            let columns = first..first + model.columns(term).len();
            first = columns.end;
            line(&model.name(term), columns.len(), regression.adjusted_squares(columns)).against(&error)
        };
        let anova = model.terms.iter().map(of_term).collect();

        let runs = layout.runs(layout.factors.len());
        let within = runs.iter().map(|run| squares_about_mean(&pick(&layout.results, run))).sum();
        let pure_error = Some(line("pure_error", rows - runs.len(), within));
        let pure_error = pure_error.filter(|pure| (1..error.df).contains(&pure.df) && pure.sum_of_squares > 0.0);
        let lack_of_fit = pure_error.as_ref().map(|pure| {
            line("lack_of_fit", error.df - pure.df, error.sum_of_squares - pure.sum_of_squares).against(pure)
        });
        Self {
            anova,
            model: line("model", total.df - error.df, whole - error.sum_of_squares).against(&error),
            lack_of_fit,
            pure_error,
            pooled,
            r2: 1.0 - error.contribution,
            adjusted_r2: 1.0 - error.mean_square / total.mean_square,
            predicted_r2: 1.0 - regression.press() / whole,
            error,
            total,
        }
    }

    /// The textbook's rule: effects smaller than the error join it. With no error, the smallest effect stands in.
    /// A factor stays while an interaction of its stays.
    pub fn negligible(&self, model: &Model) -> Vec<Term> {
        let smallest = self.anova.iter().map(|line| line.mean_square).fold(f64::INFINITY, f64::min);
        let bar = if self.error.df == 0 { smallest * (1.0 + 1e-9) } else { self.error.mean_square };
        let lines = || model.terms.iter().zip(&self.anova);
        let is_needed = |term: &Term| {
            let holds = |other: &Term| term.0.len() == 1 && other.0.contains(&term.0[0]);
            lines().any(|(other, line)| line.mean_square > bar && holds(other))
        };
        let small = lines().filter(|(term, line)| line.mean_square <= bar && !is_needed(term));
        let small: Vec<Term> = small.map(|(term, _)| term.clone()).collect();
        if small.len() < model.terms.len() { small } else { Vec::new() }
    }
}
