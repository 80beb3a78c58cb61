//! One target's rows as an experiment: its factors, their levels, and the kind of design that they make.

use std::collections::HashSet;

use jominy_base::Matrix;
use jominy_base::statistics::correlation;
use jominy_data::Dataset;
use jominy_data::dataset::Target;
use jominy_learn::Readings;
use serde::Serialize;

use crate::error::AnalysisError;

pub const MOST_ROWS: usize = 10_000;
pub const MOST_FACTORS: usize = 32;
/// A number with more distinct values than this was not set at levels.
const MOST_LEVELS: usize = 9;
const MOST_CATEGORIES: usize = 50;
/// An L9 that has lost a run still passes both: it has 8 of 9 pairs of levels, and a Cramér's V of 0.35.
const LEAST_COVERED: f64 = 0.75;
const MOST_ASSOCIATION: f64 = 0.4;
const MOST_CORRELATION: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Design {
    /// Every combination of levels, equally often.
    Factorial,
    /// Each pair of factors meets in proportion, as in an orthogonal array.
    Orthogonal,
    /// Nearly so, as when runs were lost or repeated.
    Unbalanced,
    /// A centre, with corners, edges or axial points about it.
    Surface,
    Unplanned,
}

#[derive(Clone, Debug, Serialize)]
pub struct Factor {
    pub header: String,
    pub name: String,
    /// None for the groups, which enter as blocks.
    #[serde(skip)]
    pub variable: Option<usize>,
    /// Its distinct values in a lab row, rising.
    #[serde(skip)]
    pub levels: Vec<f64>,
    /// The levels as the user writes them.
    #[serde(skip)]
    pub labels: Vec<String>,
    /// None for a category.
    pub coding: Option<Coding>,
}

/// `coded = (value - centre) / half_range`
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Coding {
    pub centre: f64,
    pub half_range: f64,
}

pub struct Layout {
    /// The blocks, if there are any, come last.
    pub factors: Vec<Factor>,
    /// A row for each measurement, and a column for each factor.
    pub settings: Matrix,
    pub results: Vec<f64>,
    pub readings: Vec<Readings>,
    /// The dataset's row of each.
    pub rows: Vec<usize>,
}

impl Coding {
    /// −1 and +1 are the commonest values below and above the middle one: the corners of a central composite design.
    fn of(levels: &[f64], values: &[f64]) -> Self {
        let count = |level: &&f64| values.iter().filter(|value| value == level).count();
        let outer = if levels.len() == 5 { 2 } else { 1 };
        let low = levels[..outer].iter().rev().max_by_key(count).unwrap_or(&levels[0]);
        let high = levels[levels.len() - outer..].iter().max_by_key(count).unwrap_or(low);
        Self { centre: low.midpoint(*high), half_range: (high - low) / 2.0 }
    }

    pub fn apply(self, value: f64) -> f64 {
        (value - self.centre) / self.half_range
    }
}

impl Factor {
    pub fn level_of(&self, value: f64) -> usize {
        self.levels.partition_point(|&level| level < value)
    }

    pub fn is_block(&self) -> bool {
        self.variable.is_none()
    }
}

fn distinct(values: &[f64]) -> Vec<f64> {
    let mut levels = values.to_vec();
    levels.sort_by(f64::total_cmp);
    levels.dedup();
    levels
}

impl Layout {
    /// Of the rows with a plain value and no blank input.
    pub fn new(dataset: &Dataset, target: &Target) -> Result<Self, AnalysisError> {
        let variables = &dataset.schema.variables;
        let given: Vec<usize> = (0..variables.len()).filter(|&at| variables[at].is_given()).collect();
        let is_whole = |&row: &usize| {
            target.observations[row].value().is_some() && given.iter().all(|&at| !dataset.rows[(row, at)].is_nan())
        };
        let rows: Vec<usize> = (0..dataset.rows.rows()).filter(is_whole).collect();
        let mut factors = Vec::new();
        let mut columns = Vec::new();
        for at in given {
            let variable = &variables[at];
            let values: Vec<f64> = rows.iter().map(|&row| dataset.rows[(row, at)]).collect();
            let levels = distinct(&values);
            let names = variable.levels();
            if names.len() > MOST_CATEGORIES {
                return Err(AnalysisError::TooManyLevels { input: variable.header.clone(), most: MOST_CATEGORIES });
            }
            if levels.len() > 1 {
                let label = |level: &f64| names.get(*level as usize).cloned().unwrap_or_else(|| level.to_string());
                factors.push(Factor {
                    header: variable.header.clone(),
                    name: variable.name.clone(),
                    variable: Some(at),
                    labels: levels.iter().map(label).collect(),
                    coding: names.is_empty().then(|| Coding::of(&levels, &values)),
                    levels,
                });
                columns.push(values);
            }
        }
        if rows.len() > MOST_ROWS || factors.len() > MOST_FACTORS {
            return Err(AnalysisError::TooLargeToAnalyze { rows: MOST_ROWS, factors: MOST_FACTORS });
        }
        let results: Vec<f64> = rows.iter().map(|&row| target.observations[row].number()).collect();
        if factors.is_empty() || rows.len() < 4 || distinct(&results).len() < 2 {
            return Err(AnalysisError::NothingToAnalyze { target: target.header.clone(), rows: rows.len() });
        }
        if let Some((factor, values)) = blocks(dataset, &rows, &columns) {
            factors.push(factor);
            columns.push(values);
        }
        Ok(Self {
            factors,
            settings: Matrix::from_rows(rows.len(), columns).transposed(),
            results,
            readings: rows.iter().map(|&row| target.observations[row].readings()).collect(),
            rows,
        })
    }

    /// The factors that were set, without the blocks.
    pub fn chosen(&self) -> std::ops::Range<usize> {
        0..self.factors.iter().filter(|factor| !factor.is_block()).count()
    }

    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> + use<> {
        let count = self.chosen().len();
        (0..count).flat_map(move |first| (first + 1..count).map(move |second| [first, second]))
    }

    pub fn level(&self, row: usize, factor: usize) -> usize {
        self.factors[factor].level_of(self.settings[(row, factor)])
    }

    /// The sets of rows that agree in the first so many factors.
    pub fn runs(&self, factors: usize) -> Vec<Vec<usize>> {
        let mut runs = indexmap::IndexMap::<Vec<usize>, Vec<usize>>::new();
        for row in 0..self.results.len() {
            runs.entry((0..factors).map(|factor| self.level(row, factor)).collect()).or_default().push(row);
        }
        runs.into_values().collect()
    }

    /// The rows at each pair of levels: a list for each level of the first factor.
    pub fn cells(&self, [first, second]: [usize; 2]) -> Vec<Vec<Vec<usize>>> {
        let mut cells = vec![vec![Vec::new(); self.factors[second].levels.len()]; self.factors[first].levels.len()];
        (0..self.results.len()).for_each(|row| cells[self.level(row, first)][self.level(row, second)].push(row));
        cells
    }

    /// Whether every factor has a few levels, each tried more than once on average.
    pub fn has_levels(&self) -> bool {
        let is_few = |factor: &Factor| factor.levels.len() <= MOST_LEVELS.min(self.results.len() / 2);
        self.factors[self.chosen()].iter().all(|factor| factor.coding.is_none() || is_few(factor))
    }

    pub fn design(&self) -> Design {
        if !self.has_levels() {
            return Design::Unplanned;
        }
        let runs = self.runs(self.chosen().len());
        let balances: Vec<(f64, f64)> = self.pairs().map(|pair| self.balance(pair, &runs)).collect();
        let is_array = balances.iter().all(|&(_, association)| association < 1e-9);
        let is_near =
            |&(covered, association): &(f64, f64)| covered >= LEAST_COVERED && association <= MOST_ASSOCIATION;
        if is_array && runs.iter().all(|run| run.len() == runs[0].len()) {
            let combinations: f64 = self.chosen().map(|factor| self.factors[factor].levels.len() as f64).product();
            if runs.len() as f64 == combinations { Design::Factorial } else { Design::Orthogonal }
        } else if self.is_surface(&runs, is_array) {
            Design::Surface
        } else if balances.iter().all(is_near) {
            Design::Unbalanced
        } else {
            Design::Unplanned
        }
    }

    /// The share of the pairs of levels that were tried, and Cramér's V. A repeated run counts once.
    fn balance(&self, [first, second]: [usize; 2], runs: &[Vec<usize>]) -> (f64, f64) {
        let mut counts = vec![vec![0.0; self.factors[second].levels.len()]; self.factors[first].levels.len()];
        runs.iter().for_each(|run| counts[self.level(run[0], first)][self.level(run[0], second)] += 1.0);
        let total = runs.len() as f64;
        let width = counts[0].len();
        let mut covered = 0.0;
        let mut chi_squared = 0.0;
        for (row, col) in (0..counts.len()).flat_map(|row| (0..width).map(move |col| (row, col))) {
            let expected = counts[row].iter().sum::<f64>() * counts.iter().map(|row| row[col]).sum::<f64>() / total;
            chi_squared += (counts[row][col] - expected).powi(2) / expected;
            covered += f64::from(counts[row][col] > 0.0);
        }
        let association = (chi_squared / total / (counts.len().min(width) - 1) as f64).sqrt();
        (covered / (counts.len() * width) as f64, association)
    }

    /// Central composite and Box-Behnken runs move a set number of factors off their middle level: none at the
    /// centre, and at most two other counts. A three-level factorial has every count, but an array on few factors
    /// may not: that is a surface design only if its centre is what was repeated most.
    fn is_surface(&self, runs: &[Vec<usize>], is_array: bool) -> bool {
        let has_middle = |&factor: &usize| {
            self.factors[factor].coding.is_some() && matches!(self.factors[factor].levels.len(), 3 | 5)
        };
        let curved: Vec<usize> = self.chosen().filter(has_middle).collect();
        let moved = |row: usize| {
            curved.iter().filter(|&&factor| self.level(row, factor) != self.factors[factor].levels.len() / 2).count()
        };
        let counts: HashSet<usize> = (0..self.results.len()).map(moved).collect();
        let column = |factor: usize| self.settings.column(factor).collect::<Vec<_>>();
        let is_uncorrelated = |[a, b]: [usize; 2]| correlation(&column(a), &column(b)).abs() <= MOST_CORRELATION;
        let repeats = |is_centre: bool| runs.iter().filter(|run| (moved(run[0]) == 0) == is_centre).map(Vec::len).max();
        let is_centred = !is_array || repeats(true) > repeats(false);
        curved.len() > 1 && is_centred && counts.contains(&0) && counts.len() <= 3 && self.pairs().all(is_uncorrelated)
    }
}

/// The groups are blocks where most of them hold several recipes. Otherwise they only name the runs.
fn blocks(dataset: &Dataset, rows: &[usize], columns: &[Vec<f64>]) -> Option<(Factor, Vec<f64>)> {
    let groups = dataset.groups.as_ref()?;
    let values: Vec<f64> = rows.iter().map(|&row| groups.ids[row] as f64).collect();
    let levels = distinct(&values);
    let run = |row: usize| columns.iter().chain([&values]).map(|column| column[row].to_bits()).collect::<Vec<_>>();
    let runs: HashSet<Vec<u64>> = (0..rows.len()).map(run).collect();
    let factor = Factor {
        header: groups.header.clone(),
        name: groups.header.clone(),
        variable: None,
        labels: levels.iter().map(|&level| groups.names[level as usize].clone()).collect(),
        levels,
        coding: None,
    };
    let count = factor.levels.len();
    ((2..=MOST_CATEGORIES).contains(&count) && runs.len() >= 3 * count).then_some((factor, values))
}
