//! A fitted polynomial: its coefficients in coded and in real units, and its contours.

use indexmap::IndexMap;
use jominy_learn::least_squares::{Regression, f_test};
use serde::Serialize;

use super::terms::{Column, Model};
use super::variance::Variance;

/// Four factors make six maps.
const MOST_MAPPED: usize = 4;
const MAP_STEPS: usize = 30;

#[derive(Clone, Debug, Serialize)]
pub struct Surface {
    /// The constant first.
    pub coefficients: Vec<Coefficient>,
    #[serde(flatten)]
    pub variance: Variance,
    #[serde(skip)]
    pub contours: Vec<Contour>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Coefficient {
    /// Empty for the constant.
    pub term: String,
    pub coded: f64,
    pub standard_error: f64,
    pub t: f64,
    pub p: f64,
    /// In the units of the table.
    pub real: f64,
}

/// The fit over two factors, with other numbers at their centres and categories averaged.
#[derive(Clone, Debug)]
pub struct Contour {
    pub factors: [usize; 2],
    pub axes: [Vec<f64>; 2],
    /// A list for each value of the second.
    pub values: Vec<Vec<f64>>,
    /// Each factor's value in every row.
    pub runs: [Vec<f64>; 2],
}

impl Surface {
    pub fn new(model: &Model, regression: &Regression, variance: Variance) -> Self {
        let columns = model.all_columns();
        let real = in_real_units(model, &columns, &regression.coefficients);
        let coefficient = |(at, (column, &real)): (usize, (&Column, &f64))| {
            let own: Vec<f64> = (0..columns.len()).map(|other| f64::from(other == at)).collect();
            let coded = regression.coefficients.get(at).copied().unwrap_or(f64::NAN);
            let standard_error = (regression.error_variance() * regression.relative_variance(&own)).sqrt();
            let t = coded / standard_error;
            let p = f_test(t * t, 1, regression.error_freedom());
            Coefficient { term: name(model, column), coded, standard_error, t, p, real }
        };
        let coefficients = real.iter().enumerate().map(coefficient).collect();
        Self { coefficients, contours: contours(model, regression, &variance), variance }
    }
}

fn name(model: &Model, column: &Column) -> String {
    let part = |&(at, contrast): &(usize, usize)| {
        let factor = &model.layout.factors[at];
        if model.is_straight(at) {
            factor.name.clone()
        } else {
            format!("{}[{}]", factor.name, factor.labels[contrast])
        }
    };
    match &column[..] {
        [first, second] if first == second => format!("{}²", part(first)),
        parts => parts.iter().map(part).collect::<Vec<_>>().join(" × "),
    }
}

/// Multiplies out each (x − centre) / half_range. The model's own columns come first.
fn in_real_units(model: &Model, columns: &[Column], coded: &[f64]) -> IndexMap<Column, f64> {
    let mut real: IndexMap<Column, f64> = columns.iter().map(|column| (column.clone(), 0.0)).collect();
    for (column, &coefficient) in columns.iter().zip(coded) {
        let mut products = vec![(Column::new(), coefficient)];
        for &part in column {
            let coding = model.layout.factors[part.0].coding;
            let multiply = |(product, size): &(Column, f64)| {
                let size = size / coding.map_or(1.0, |coding| coding.half_range);
                let shifted = coding.map(|coding| (product.clone(), -size * coding.centre));
                [([&product[..], &[part]].concat(), size)].into_iter().chain(shifted)
            };
            products = products.iter().flat_map(multiply).collect();
        }
        products.into_iter().for_each(|(product, size)| *real.entry(product).or_default() += size);
    }
    real
}

fn contours(model: &Model, regression: &Regression, variance: &Variance) -> Vec<Contour> {
    let factors = &model.layout.factors;
    let weight = |factor: usize| -> f64 {
        let own = model.terms.iter().zip(&variance.anova).filter(|(term, _)| term.0.contains(&factor));
        own.map(|(_, line)| line.sum_of_squares).sum()
    };
    let mut mapped: Vec<usize> =
        model.layout.chosen().filter(|&at| model.is_straight(at) && weight(at) > 0.0).collect();
    mapped.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
    mapped.truncate(MOST_MAPPED);
    let predict = model.predictor(regression);
    let contour = |pair: [usize; 2]| {
        let axes = pair.map(|at| steps(&factors[at].levels, MAP_STEPS));
        let at = |x: f64, y: f64| {
            let mut settings = vec![f64::NAN; factors.len()];
            settings[pair[0]] = x;
            settings[pair[1]] = y;
            predict(&settings)
        };
        let values = axes[1].iter().map(|&y| axes[0].iter().map(|&x| at(x, y)).collect()).collect();
        Contour { factors: pair, axes, values, runs: pair.map(|at| model.layout.settings.column(at).collect()) }
    };
    model.layout.pairs().filter(|pair| pair.iter().all(|at| mapped.contains(at))).map(contour).collect()
}

/// From the lowest level to the highest, in so many steps.
pub fn steps(levels: &[f64], count: usize) -> Vec<f64> {
    let span = levels[levels.len() - 1] - levels[0];
    (0..=count).map(|step| levels[0] + span * step as f64 / count as f64).collect()
}
