//! The steps that judge columns without the final model. Each gives a merit for every column that it is shown.

use jominy_base::caps::Cap;
use jominy_base::statistics::{deviation, mean};
use jominy_base::{Matrix, Progress, Seed};
use rand::seq::{SliceRandom, index};
use rayon::prelude::*;

use super::dependence::{mic, mutual_information};
use crate::algebra::{product, view};
use crate::boost::Boost;
use crate::data::pick;
use crate::forest::Forest;
use crate::{Error, Prepared, Sample, Settings};

/// Among thousands of columns hundreds are above the mean, and the walks after that would take hours.
const MOST_IMPORTANT: usize = 80;
const SHUFFLES: usize = 5;
/// Columns more closely correlated than this are one group.
pub const ALIKE: f64 = 0.9;

/// Each column's MIC less its mean MIC with shuffled targets. Unrelated columns never have a MIC of zero.
pub(super) fn mic_over_chance(prepared: &Prepared, seed: Seed, progress: &Progress) -> Result<Vec<f64>, Error> {
    by_column(prepared, seed, progress, |column, y| {
        let mut shuffled = y.to_vec();
        let mut rng = seed.label("shuffles").rng();
        let chance = [(); SHUFFLES].map(|()| {
            shuffled.shuffle(&mut rng);
            mic(column, &shuffled)
        });
        mic(column, y) - mean(&chance)
    })
}

pub(super) fn information(prepared: &Prepared, seed: Seed, progress: &Progress) -> Result<Vec<f64>, Error> {
    by_column(prepared, seed, progress, |column, y| mutual_information(column, y, seed.label("ties")))
}

fn by_column(
    prepared: &Prepared,
    seed: Seed,
    progress: &Progress,
    merit: impl Fn(&[f64], &[f64]) -> f64 + Sync,
) -> Result<Vec<f64>, Error> {
    let rows = index::sample(&mut seed.rng(), prepared.rows(), prepared.rows().min(Cap::FilterRows.most())).into_vec();
    let columns = prepared.x.select_rows(&rows).transposed();
    let y = pick(&prepared.y, &rows);
    let judge = |column| {
        progress.check()?;
        Ok(merit(columns.row(column), &y))
    };
    (0..columns.rows()).into_par_iter().map(judge).collect()
}

/// Each column's impurity importance in a random forest, less the mean importance or that of the first too many.
pub(super) fn importance_over_mean(prepared: &Prepared, seed: Seed, progress: &Progress) -> Result<Vec<f64>, Error> {
    let forest = Forest::random(&Settings::default());
    let importance = forest.fit(prepared, &Sample::all(prepared.rows()), seed, progress)?.importance();
    let mut falling = importance.clone();
    falling.sort_by(|a, b| b.total_cmp(a));
    let usual = mean(&importance).max(falling.get(MOST_IMPORTANT).copied().unwrap_or(0.0));
    Ok(importance.iter().map(|importance| importance - usual).collect())
}

pub(super) fn correlations(prepared: &Prepared) -> Matrix {
    let mut columns = prepared.x.transposed();
    for column in 0..columns.rows() {
        let values = columns.row_mut(column);
        let centre = mean(values);
        let length = deviation(values) * (values.len() as f64).sqrt();
        values.iter_mut().for_each(|value| *value = (*value - centre) / length);
    }
    product(view(&columns), view(&columns).transpose())
}

/// For each column, the one that stands for its group. In falling order of boosted trees' gain, a column joins the
/// first leader that it is like, or else leads: so no two leaders are alike, and no chain joins unlike columns.
pub(super) fn leaders(
    prepared: &Prepared,
    correlations: &Matrix,
    seed: Seed,
    progress: &Progress,
) -> Result<Vec<usize>, Error> {
    // Drawing columns gives each of two near twins its turn, where the first would take all the gain.
    let boost = Boost { learning_rate: 0.1, max_depth: 3, colsample: 0.5, ..Boost::new(&Settings::default()) };
    let gains = boost.fit_trees(prepared, &Sample::all(prepared.rows()), seed, progress)?.importance();
    let mut order: Vec<usize> = (0..gains.len()).collect();
    order.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
    let mut leader_of = vec![0; gains.len()];
    let mut leaders = vec![];
    for column in order {
        let alike = leaders.iter().copied().find(|&leader| correlations[(column, leader)].abs() > ALIKE);
        leader_of[column] = alike.unwrap_or(column);
        if alike.is_none() {
            leaders.push(column);
        }
    }
    Ok(leader_of)
}
