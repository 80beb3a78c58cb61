//! Measurement error, from repeated readings of one specimen and from specimens made again.

use std::collections::HashMap;

use jominy_base::Matrix;
use jominy_learn::Readings;
use jominy_learn::statistics::root_mean_square;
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

/// The scatter that a target's measurements show. It is reported, and weighs no row: the learners pool their own
/// inside each fold. `recipes` lists the sets of rows that have equal inputs.
pub(crate) fn scatter(target: &Target, recipes: &[Vec<usize>]) -> Option<Scatter> {
    let is_exact = |row: &usize| !target.values[*row].is_nan() && !target.censored[*row];
    let within = Readings::pooled(&target.readings);
    let of_mean = within.map(|pooled| {
        let exact = (0..target.values.len()).filter(is_exact);
        root_mean_square(exact.map(|row| target.readings[row].error(pooled))).max(0.0)
    });
    let remade = |rows: &Vec<usize>| {
        let values: Vec<f64> = rows.iter().copied().filter(is_exact).map(|row| target.values[row]).collect();
        // The very same value twice is more likely one result copied than a repeat.
        let is_copy = values.windows(2).all(|pair| pair[0] == pair[1]);
        (!is_copy).then(|| (values.len() - 1, Readings::of(values.into_iter()).1))
    };
    let (repeats, remade): (Vec<usize>, Vec<Readings>) = recipes.iter().filter_map(remade).unzip();
    let between = Readings::pooled(&remade);
    within.or(between).map(|_| Scatter {
        readings: within.map(f64::sqrt),
        of_mean,
        specimens: between.map(f64::sqrt),
        repeats: repeats.iter().sum(),
    })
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
pub(crate) fn average(target: &mut Target, specimens: &[Vec<usize>]) {
    let of = |rows: &Vec<usize>| {
        let measured = rows.iter().filter(|&&row| !target.values[row].is_nan());
        let (mean, scatter) = Readings::of(measured.clone().map(|&row| target.values[row]));
        let alone = measured.clone().next().filter(|_| !scatter.is_mean()).map(|&row| target.readings[row]);
        (mean, (measured.clone().any(|&row| target.censored[row]), alone.unwrap_or(scatter)))
    };
    let (values, (censored, scatter)) = specimens.iter().map(of).unzip();
    (target.values, target.censored, target.readings) = (values, censored, scatter);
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
            let value = table.columns[column].cell(row).number().filter(|_| scatter.is_mean())?;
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
