//! Searching a learner's settings. Each generation is scored in parallel; all chance is drawn on one thread.

mod population;
mod space;

use std::str::FromStr;

use jominy_base::caps::Cap;
use jominy_base::statistics::median;
use jominy_base::{Matrix, Progress, Seed};
use rand::RngExt;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::population::Population;

use crate::{Error, Scheme, Settings};

pub use self::space::{Axis, Space};

const MOST_EVALUATIONS: usize = 1_000_000;
const MOST_ROWS_FITTED: f64 = 1500.0;
/// Where no optimiser is named, a space this small is tried whole.
const SMALL_SPACE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Optimizer {
    Grid,
    Random,
    Pso,
    De,
    Ga,
}

/// How to search. The default is a search quick enough to repeat in every fold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Search {
    pub optimizer: Option<Optimizer>,
    pub population: Option<usize>,
    /// The first population counts as one.
    pub iterations: Option<usize>,
    /// The folds that score a setting or a subset of the columns.
    pub scheme: Option<Scheme>,
    /// Asks for a wider and longer search than the quick one, where nothing else says how long.
    pub thorough: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trial {
    pub generation: usize,
    pub settings: Settings,
    /// None where the learner failed at these settings.
    pub score: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Generation {
    /// So far, as is `best`.
    pub evaluations: usize,
    pub best: f64,
    /// Of this generation's settings that did not fail.
    pub median: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tuning {
    pub optimizer: Optimizer,
    pub space: Space,
    pub best: Settings,
    /// The best of many tries on the same folds, and so too good to quote as accuracy.
    pub score: f64,
    pub history: Vec<Generation>,
    pub trials: Vec<Trial>,
}

/// A search with nothing left open.
struct Plan {
    optimizer: Optimizer,
    population: usize,
    evaluations: usize,
    /// Values along each range of a grid.
    marks: usize,
}

impl Optimizer {
    pub const ALL: [Self; 5] = [Self::Grid, Self::Random, Self::Pso, Self::De, Self::Ga];

    pub fn name(self) -> &'static str {
        ["grid", "random", "pso", "de", "ga"][self as usize]
    }
}

impl FromStr for Optimizer {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            Error::UnknownOptimizer { name: name.into(), known: Self::ALL.map(|known| known.name().into()).into() }
        })
    }
}

impl Search {
    pub fn is_quick(&self) -> bool {
        Self { scheme: None, ..*self } == Self::default()
    }

    /// None for a search that the user has described, which sees every row.
    pub fn row_cap(&self) -> Option<Cap> {
        let is_described = Self { thorough: false, ..*self } != Self::default();
        (!is_described).then_some(if self.thorough { Cap::ThoroughSearchRows } else { Cap::QuickSearchRows })
    }

    pub fn most_rows(&self) -> usize {
        self.row_cap().map_or(usize::MAX, Cap::most)
    }

    /// The folds for so many rows; None for the usual ones. Fitting is what costs, so where `tune` is left to choose,
    /// rows past a point only add to those that are held out.
    pub fn folds(&self, rows: usize) -> Option<Scheme> {
        let share = (100.0 * (1.0 - MOST_ROWS_FITTED / rows as f64)).round() / 100.0;
        let is_free = self.row_cap() == Some(Cap::ThoroughSearchRows);
        self.scheme.or((is_free && share > 0.25).then_some(Scheme::Holdout { share }))
    }

    /// Minimises `score`. A setting that fails is recorded; only if all do is the first failure returned.
    pub fn run(
        &self,
        space: &Space,
        seed: Seed,
        progress: &Progress,
        score: impl Fn(&Settings, &Progress) -> Result<f64, Error> + Sync,
    ) -> Result<Tuning, Error> {
        let Plan { optimizer, population, evaluations, marks } = self.plan(space)?;
        let generations = evaluations.div_ceil(population);
        let stage = progress.stage("tuning", evaluations);
        let mut rng = seed.rng();
        let mut trials = vec![];
        let mut history = vec![];
        let mut failure = None;
        let mut points = space.spread(population, &mut rng);
        let mut members = Population::new(&points);
        let mut best = f64::INFINITY;
        for generation in 0..generations {
            let age = generation.saturating_sub(1) as f64 / generations.saturating_sub(2).max(1) as f64;
            points = match optimizer {
                Optimizer::Grid => {
                    let cells = trials.len()..evaluations.min(trials.len() + population);
                    Matrix::from_rows(points.cols(), cells.map(|cell| space.grid_point(marks, cell)))
                }
                Optimizer::Random => Matrix::from_fn(population, points.cols(), |_, _| rng.random()),
                _ if generation == 0 || space.axes.is_empty() => points,
                Optimizer::Pso => members.fly(&points, age, &mut rng),
                Optimizer::De => members.mutate(age, &mut rng),
                Optimizer::Ga => members.breed(space, &mut rng),
            };
            let try_point = |member| {
                let settings = space.settings(points.row(member));
                let outcome = score(&settings, stage.inner());
                stage.step()?;
                Ok((settings, outcome))
            };
            let tried: Vec<_> =
                (0..points.rows()).into_par_iter().with_max_len(1).map(try_point).collect::<Result<_, Error>>()?;
            let mut scores = vec![];
            for (settings, outcome) in tried {
                let score = outcome.map_err(|error| failure.get_or_insert(error)).ok().filter(|s| s.is_finite());
                scores.push(score.unwrap_or(f64::INFINITY));
                trials.push(Trial { generation, settings, score });
            }
            match optimizer {
                Optimizer::Ga => members.replace(&points, &scores),
                _ => members.keep_better(&points, &scores),
            }
            scores.retain(|score| score.is_finite());
            best = scores.iter().copied().fold(best, f64::min);
            history.push(Generation { evaluations: trials.len(), best, median: median(&scores) });
        }
        let winner = trials.iter().find(|trial| trial.score == Some(best));
        let settings = winner.ok_or(failure.unwrap_or(Error::NoSettingWorked))?.settings.clone();
        Ok(Tuning { optimizer, space: space.clone(), best: settings, score: best, history, trials })
    }

    /// Without a budget, a named optimiser runs for as long as is usual in published work on alloys.
    fn plan(&self, space: &Space) -> Result<Plan, Error> {
        let budgeted = self.population.is_some() || self.iterations.is_some();
        let small = space.size().is_some_and(|size| size <= SMALL_SPACE);
        let grid_will_do = !budgeted && (small || space.axes.len() == 1);
        let optimizer = self.optimizer.unwrap_or(if grid_will_do { Optimizer::Grid } else { Optimizer::Pso });
        let (population, iterations) = match self.optimizer {
            None if self.is_quick() => (10, 4),
            None => (20, 15),
            Some(Optimizer::Grid | Optimizer::Random) => (20, 5),
            Some(Optimizer::Pso) => (30, 100),
            Some(Optimizer::De) => (50, 100),
            Some(Optimizer::Ga) => (20, 100),
        };
        let population = self.population.unwrap_or(population);
        let iterations = self.iterations.unwrap_or(iterations);
        let mut evaluations = population.saturating_mul(iterations);
        let mut marks = 2;
        // Differential evolution mixes three members other than the one that it challenges.
        let fewest = if optimizer == Optimizer::De { 4 } else { 1 };
        if population < fewest || iterations == 0 {
            return Err(Error::SearchTooSmall { population: fewest });
        }
        if optimizer == Optimizer::Grid && evaluations <= MOST_EVALUATIONS {
            // The coarsest grid that spends the budget, or the whole space if that is smaller.
            let wanted = match space.size() {
                Some(size) if small && !budgeted => size,
                size if self.is_quick() => size.unwrap_or(usize::MAX).min(13),
                size => size.unwrap_or(usize::MAX).min(evaluations),
            };
            marks = (2..).find(|&marks| space.grid_size(marks) >= wanted).unwrap_or(marks);
            evaluations = space.grid_size(marks);
        }
        if evaluations > MOST_EVALUATIONS {
            return Err(Error::SearchTooLarge { most: MOST_EVALUATIONS });
        }
        Ok(Plan { optimizer, population, evaluations, marks })
    }
}
