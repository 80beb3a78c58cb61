//! Range analysis, analysis of variance and coefficients, with the digits that a paper would quote.

use jominy_campaign::analyze::{Coefficient, FactorRange, Line, Ranges, SignalToNoise, Surface, Variance};
use serde_json::json;

use crate::numbers::{fixed, rounded, significant};
use crate::{Table, Words};

/// A column for each factor.
pub(super) fn ranges(ranges: &Ranges, words: &Words) -> Table {
    let factors = &ranges.factors;
    let widest = factors.iter().map(|factor| factor.range).fold(0.0, f64::max);
    let shown = |value: f64| rounded(value, widest / 100.0);
    let row = |label: String, cell: &dyn Fn(&FactorRange) -> Option<String>| -> Vec<String> {
        [label].into_iter().chain(factors.iter().map(|factor| cell(factor).unwrap_or_default())).collect()
    };
    let levels = 0..factors.iter().map(|factor| factor.levels.len()).max().unwrap_or(0);
    let names = levels.clone().map(|at| {
        row(words.fill("analyze.level", json!({ "number": at + 1 })), &|factor| {
            Some(factor.levels.get(at)?.level.clone())
        })
    });
    let sums = levels.clone().map(|at| row(format!("K{}", at + 1), &|factor| Some(shown(factor.levels.get(at)?.sum))));
    let means = levels.map(|at| row(format!("k{}", at + 1), &|factor| Some(shown(factor.levels.get(at)?.mean))));
    let best = row(words.get("analyze.ranges.best"), &|factor| Some(factor.levels[factor.best?].level.clone()));
    let headers = [words.get("analyze.factor")].into_iter().chain(factors.iter().map(|factor| factor.factor.clone()));
    let table = Table::new(headers).rows(names.chain(sums).chain(means));
    let range = table.rows.len();
    table
        .row(row(words.get("analyze.ranges.range"), &|factor| Some(shown(factor.range))))
        .row(row(words.get("analyze.ranges.rank"), &|factor| Some(factor.rank.to_string())))
        .rows(factors.iter().any(|factor| factor.best.is_some()).then_some(best))
        .mark(range)
}

pub(super) fn ratios(ratios: &SignalToNoise, words: &Words) -> Table {
    let factors = ratios.ranges.factors.iter().map(|factor| factor.factor.clone());
    let rows =
        ratios.runs.iter().map(|run| run.levels.iter().cloned().chain([significant(run.mean, 4), fixed(run.ratio, 3)]));
    Table::new(factors.chain([words.get("analyze.ratio.mean"), words.get("analyze.ratio.column")])).rows(rows)
}

pub(super) fn variance(variance: &Variance, words: &Words) -> Table {
    let word = |key: &str| words.get(&format!("analyze.anova.{key}"));
    let row = |name: String, line: &Line| {
        let stars = ["", "*", "**"][usize::from(line.p < 0.05) + usize::from(line.p < 0.01)];
        [
            name,
            significant(line.sum_of_squares, 5),
            line.df.to_string(),
            or_blank(line.mean_square, |value| significant(value, 5)),
            or_blank(line.f, |value| fixed(value, 2)),
            or_blank(line.p, p_value),
            format!("{}%", fixed(100.0 * line.contribution, 2)),
            stars.into(),
        ]
    };
    let total = Line { mean_square: f64::NAN, ..variance.total.clone() };
    let rest = [Some(&variance.error), variance.lack_of_fit.as_ref(), variance.pure_error.as_ref(), Some(&total)];
    let headers = ["source", "squares", "df", "mean_square"].map(word).into_iter().chain(["F".into(), "p".into()]);
    Table::new(headers.chain(["contribution", "stars"].map(word)))
        .row(row(word("model"), &variance.model))
        .rows(variance.anova.iter().map(|line| row(line.term.clone(), line)))
        .rows(rest.into_iter().flatten().map(|line| row(word(&line.term), line)))
}

pub(super) fn coefficients(surface: &Surface, words: &Words) -> Table {
    let word = |key: &str| words.get(&format!("analyze.surface.{key}"));
    let row = |found: &Coefficient| {
        [
            if found.term.is_empty() { word("constant") } else { found.term.clone() },
            or_blank(found.coded, |value| rounded(value, found.standard_error / 100.0)),
            or_blank(found.standard_error, |value| significant(value, 4)),
            or_blank(found.t, |value| fixed(value, 2)),
            or_blank(found.p, p_value),
            // Terms in real units cancel each other, so they need more digits.
            significant(found.real, 7),
        ]
    };
    Table::new([word("term"), word("coded"), word("error"), "t".into(), "p".into(), word("real")])
        .rows(surface.coefficients.iter().map(row))
}

fn or_blank(value: f64, shown: impl Fn(f64) -> String) -> String {
    if value.is_nan() { String::new() } else { shown(value) }
}

fn p_value(p: f64) -> String {
    if p < 1e-4 { "<0.0001".into() } else { fixed(p, 4) }
}
