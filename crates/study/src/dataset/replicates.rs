//! Measurement error, from repeated readings of one specimen and from specimens made again.
//!
//! A variance from a few readings is itself noisy, so each is drawn toward the pooled one:
//!
//!   s̃² = (ν s² + ν₀ s²_pooled) / (ν + ν₀)

use std::collections::HashMap;

use jominy_base::Matrix;
use jominy_table::{Kind, Table};
use serde::{Deserialize, Serialize};

use super::{Target, vocabulary};

/// The pooled scatter of a target's measurements, as standard deviations in its unit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scatter {
    /// Between readings of one specimen, such as indents.
    pub readings: Option<f64>,
    /// The usual standard error of one specimen's mean of those readings.
    pub of_mean: Option<f64>,
    /// Between specimens made again with the same inputs.
    pub specimens: Option<f64>,
    /// The degrees of freedom behind `specimens`.
    pub repeats: usize,
}

impl Scatter {
    /// The error that no model can beat. Remade specimens tell it best, since they scatter more than readings do.
    pub fn floor(&self) -> f64 {
        self.specimens.unwrap_or(0.0).max(self.of_mean.unwrap_or(0.0))
    }
}

/// ν₀: the pooled variance counts as this many degrees of freedom.
const PRIOR: f64 = 4.0;
/// A `±` does not say how many readings stand behind it. Five is usual.
const STATED: f64 = 4.0;
/// Fewer degrees of freedom than this tell nothing.
const FEWEST: f64 = 3.0;

/// What one row tells of the scatter behind its value. The ledger stores these fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Readings {
    squares: f64,
    freedom: f64,
    /// How many readings the value is the mean of.
    count: f64,
}

impl Readings {
    /// The mean, which is NaN for no values, and the scatter about it.
    pub fn of(values: impl Iterator<Item = f64> + Clone) -> (f64, Self) {
        let count = values.clone().count() as f64;
        let mean = values.clone().sum::<f64>() / count;
        let squares = values.map(|value| (value - mean).powi(2)).sum();
        (mean, Self { squares, freedom: (count - 1.0).max(0.0), count })
    }

    /// A stated error is taken as the value's own.
    pub fn stated(error: f64) -> Self {
        Self { squares: STATED * error * error, freedom: STATED, count: 1.0 }
    }

    pub fn has_scatter(self) -> bool {
        self.freedom > 0.0
    }

    pub fn is_mean(self) -> bool {
        self.count > 1.0
    }

    fn shrunk(self, pooled: f64) -> f64 {
        (self.squares + PRIOR * pooled) / (self.freedom + PRIOR)
    }
}

fn pooled<'a>(all: impl Iterator<Item = &'a Readings>) -> Option<f64> {
    let (squares, freedom) =
        all.fold((0.0, 0.0), |(squares, freedom), one| (squares + one.squares, freedom + one.freedom));
    (freedom >= FEWEST && squares > 0.0).then(|| squares / freedom)
}

/// Sets a target's scatter and errors. `recipes` lists the sets of rows that have equal inputs.
pub(crate) fn estimate(target: &mut Target, readings: &[Readings], recipes: &[Vec<usize>]) {
    let is_exact = |row: &usize| !target.values[*row].is_nan() && !target.censored[*row];
    let measured = (0..target.values.len()).filter(is_exact);
    let within = pooled(readings.iter());
    let variances: Vec<f64> =
        readings.iter().map(|own| within.map_or(0.0, |pooled| own.shrunk(pooled) / own.count.max(1.0))).collect();
    let of_mean = within.map(|_| {
        (measured.clone().map(|row| variances[row]).sum::<f64>() / measured.clone().count().max(1) as f64).sqrt()
    });

    let remade = |rows: &Vec<usize>| {
        let rows: Vec<usize> = rows.iter().copied().filter(is_exact).collect();
        let (_, scatter) = Readings::of(rows.iter().map(|&row| target.values[row]));
        // The very same value twice is more likely one result copied than a repeat.
        let is_copy = rows.windows(2).all(|pair| target.values[pair[0]] == target.values[pair[1]]);
        (!is_copy).then_some((rows, scatter))
    };
    let remade: Vec<(Vec<usize>, Readings)> = recipes.iter().filter_map(remade).collect();
    let between = pooled(remade.iter().map(|(_, scatter)| scatter));
    let repeats = remade.iter().map(|(rows, _)| rows.len() - 1).sum();
    // Rows with equal inputs set no errors here: the learners pool their scatter inside each fold.
    // A few stated errors are reported, but say too little of the other rows to weigh them.
    let has_readings =
        within.is_some() && 4 * readings.iter().filter(|own| own.freedom > 0.0).count() >= measured.count();
    let scatter = Scatter { readings: within.map(f64::sqrt), of_mean, specimens: between.map(f64::sqrt), repeats };
    target.errors = has_readings.then(|| variances.into_iter().map(f64::sqrt).collect());
    target.readings = readings.to_vec();
    target.scatter = within.or(between).map(|_| scatter);
}

/// The sets of two or more rows with equal inputs. Rows with a blank are not known to be equal.
pub(crate) fn recipes(rows: &Matrix) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> =
        (0..rows.rows()).filter(|&row| rows.row(row).iter().all(|value| !value.is_nan())).collect();
    order.sort_by(|&one, &other| rows.row(one).partial_cmp(rows.row(other)).unwrap_or(std::cmp::Ordering::Equal));
    order
        .chunk_by(|&one, &other| rows.row(one) == rows.row(other))
        .filter(|set| set.len() > 1)
        .map(<[usize]>::to_vec)
        .collect()
}

/// The rows of each specimen, if a column labels most rows as repeated readings: one label, and the same inputs.
pub(crate) fn specimens(labels: &[Option<usize>], rows: &Matrix) -> Option<Vec<Vec<usize>>> {
    let (mut specimens, mut known) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (row, label) in labels.iter().enumerate() {
        let new = specimens.len();
        let specimen = label.map_or(new, |label| *known.entry(label).or_insert(new));
        specimens.resize_with(new.max(specimen + 1), Vec::new);
        specimens[specimen].push(row);
    }
    let is_same = |one: usize, other: usize| {
        rows.row(one).iter().zip(rows.row(other)).all(|(a, b)| a == b || a.is_nan() && b.is_nan())
    };
    let is_one_recipe = |specimen: &Vec<usize>| specimen.iter().all(|&row| is_same(row, specimen[0]));
    (3 * specimens.len() <= 2 * labels.len() && specimens.len() > 1 && specimens.iter().all(is_one_recipe))
        .then_some(specimens)
}

/// Makes each specimen's rows into one, whose value is their mean.
pub(crate) fn average(target: &mut Target, readings: &mut Vec<Readings>, specimens: &[Vec<usize>]) {
    let of = |rows: &Vec<usize>| {
        let measured = rows.iter().filter(|&&row| !target.values[row].is_nan());
        let (mean, scatter) = Readings::of(measured.clone().map(|&row| target.values[row]));
        let alone = measured.clone().next().filter(|_| scatter.count == 1.0).map(|&row| readings[row]);
        (mean, (measured.clone().any(|&row| target.censored[row]), alone.unwrap_or(scatter)))
    };
    let (values, (censored, scatter)) = specimens.iter().map(of).unzip();
    (target.values, target.censored, *readings) = (values, censored, scatter);
}

/// Columns such as `HV1` to `HV10`.
pub(crate) struct Numbered {
    /// The name without its number, as words run together.
    pub stem: String,
    pub columns: Vec<usize>,
}

impl Numbered {
    /// Whether a column is the mean of these, as far as rounding lets one tell.
    pub fn averages_to(&self, table: &Table, column: usize) -> bool {
        let differs = |row: usize| {
            let (mean, scatter) =
                Readings::of(self.columns.iter().filter_map(|&reading| table.columns[reading].cell(row).number()));
            let value = table.columns[column].cell(row).number().filter(|_| scatter.count > 1.0)?;
            Some((value - mean).abs() > 0.005 * mean.abs())
        };
        let rows: Vec<bool> = (0..table.rows().min(200)).filter_map(differs).collect();
        // Readings of one thing are also alike, which inputs that happen to average to the target are not.
        let is_alike = self.stem.is_empty() || self.stem.len() > 1;
        is_alike && rows.len() >= 3 && 10 * rows.iter().filter(|&&differs| differs).count() <= rows.len()
    }
}

/// The sets of number columns that share a name and are numbered from 1. `HV5` and `HV10` are loads, and no such set.
pub(crate) fn numbered_sets(table: &Table) -> Vec<Numbered> {
    let mut sets: Vec<Numbered> = Vec::new();
    for (index, column) in table.columns.iter().enumerate().filter(|(_, column)| column.kind == Kind::Number) {
        let header = &column.header;
        // One header merged over several columns, or written again in each.
        if let Some(left) = index
            .checked_sub(1)
            .filter(|&left| !header.name.is_empty() && table.columns[left].header.full == header.full)
        {
            match sets.last_mut().filter(|set| set.columns.last() == Some(&left)) {
                Some(set) => set.columns.push(index),
                None => {
                    sets.push(Numbered { stem: vocabulary::words(&header.name).concat(), columns: vec![left, index] })
                }
            }
            continue;
        }
        let is_bracketed = header.unit.as_deref().is_some_and(|unit| unit.parse::<usize>().is_ok());
        let mut words = vocabulary::words(if is_bracketed { &header.text } else { &header.name });
        words.retain(|word| word != "#");
        let Some(at) = words.iter().rposition(|word| word.parse::<usize>().is_ok()) else { continue };
        let (number, stem) = (words.remove(at).parse::<usize>().unwrap_or(0), words.concat());
        match sets.iter_mut().rfind(|set| set.stem == stem) {
            _ if number == 1 => sets.push(Numbered { stem, columns: vec![index] }),
            Some(set) if number == set.columns.len() + 1 => set.columns.push(index),
            _ => {}
        }
    }
    sets.retain(|set| set.columns.len() > 1);
    sets
}
