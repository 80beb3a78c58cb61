//! The best rows of a space by any score: all are scored in a small space, and a large one is searched.

use jominy_base::{Cancelled, Matrix, Progress, Seed};
use rand::RngExt;

use crate::{Seen, Space};

/// Parents are at least this far apart, so that several peaks are climbed at once.
const PARENTS_APART: f64 = 0.2;

/// How hard to look. Memory and time grow with `samples + rounds * children`, whatever the size of the space.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub samples: usize,
    pub rounds: usize,
    pub parents: usize,
    /// In each round.
    pub children: usize,
}

impl Default for Effort {
    fn default() -> Self {
        Self { samples: 2_048, rounds: 16, parents: 16, children: 256 }
    }
}

/// Distinct rows with their scores, best first.
#[derive(Clone, Debug, PartialEq)]
pub struct Ranking {
    pub rows: Matrix,
    pub scores: Vec<f64>,
}

impl Ranking {
    /// A score of NaN ranks last.
    pub fn new(rows: &Matrix, scores: &[f64]) -> Self {
        let order = best_first(scores);
        Self { rows: rows.select_rows(&order), scores: order.iter().map(|&row| scores[row]).collect() }
    }

    /// The best `count` rows at most, each at least `apart` from every better one that was kept.
    pub fn distinct(&self, space: &Space, count: usize, apart: f64) -> Self {
        let kept = spaced(&self.rows, 0..self.rows.rows(), space, count, apart);
        Self { rows: self.rows.select_rows(&kept), scores: kept.iter().map(|&row| self.scores[row]).collect() }
    }
}

impl Space {
    /// Every allowed row that was scored on the way to the highest. `score` takes a block of rows at a time. `starts`
    /// are rows worth looking near, such as the best measured; they need not be allowed.
    pub fn search(
        &self,
        score: &dyn Fn(&Matrix) -> Vec<f64>,
        starts: &Matrix,
        effort: Effort,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Ranking, Cancelled> {
        if let Some(rows) = self.list() {
            return Ok(Ranking::new(&rows, &score(&rows)));
        }
        self.refine(score, self.starting_rows(starts, effort.samples, seed), effort, seed, progress)
    }

    /// Distinct, allowed rows: one beside each of `starts` where that can be found, and random ones.
    pub fn starting_rows(&self, starts: &Matrix, samples: usize, seed: Seed) -> Matrix {
        let mut rng = seed.label("starts").rng();
        let mut seen = Seen::default();
        let mended: Vec<Vec<f64>> = starts.iter_rows().filter_map(|row| self.mend(row, &mut rng)).collect();
        let sample = self.sample(samples.max(1), seed.label("sample"));
        let rows = mended.iter().map(Vec::as_slice).chain(sample.iter_rows());
        Matrix::from_rows(sample.cols(), rows.filter(|row| seen.insert(row)))
    }

    /// The second half of [`Self::search`]: breeds from the best of some distinct, allowed rows.
    pub fn refine(
        &self,
        score: &dyn Fn(&Matrix) -> Vec<f64>,
        mut rows: Matrix,
        effort: Effort,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Ranking, Cancelled> {
        let mut rng = seed.label("refine").rng();
        let mut seen = Seen::of(&[&rows]);
        let mut scores = score(&rows);
        for round in 0..effort.rounds {
            progress.check()?;
            // The last rounds go to the highest peaks.
            let count = (effort.parents * (effort.rounds - round)).div_ceil(effort.rounds);
            let parents = spaced(&rows, best_first(&scores), self, count, PARENTS_APART);
            let mut children = Matrix::zeros(0, rows.cols());
            for &parent in parents.iter().cycle().take(10 * effort.children) {
                let mut child = self.neighbour(rows.row(parent), &mut rng);
                while let Some(row) = child.as_ref().filter(|_| rng.random()) {
                    child = self.neighbour(row, &mut rng).or(child);
                }
                if let Some(row) = child.filter(|row| seen.insert(row)) {
                    children.push_row(&row);
                }
                if children.rows() == effort.children {
                    break;
                }
            }
            if children.rows() > 0 {
                scores.extend(score(&children));
                children.iter_rows().for_each(|row| rows.push_row(row));
            }
        }
        Ok(Ranking::new(&rows, &scores))
    }
}

pub(crate) fn best_first(scores: &[f64]) -> Vec<usize> {
    let mut keyed: Vec<(f64, usize)> = scores.iter().map(|score| score.max(f64::NEG_INFINITY)).zip(0..).collect();
    keyed.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    keyed.into_iter().map(|(_, row)| row).collect()
}

fn spaced(
    rows: &Matrix,
    order: impl IntoIterator<Item = usize>,
    space: &Space,
    count: usize,
    apart: f64,
) -> Vec<usize> {
    let mut kept: Vec<usize> = vec![];
    for row in order {
        if kept.len() == count {
            break;
        }
        if kept.iter().all(|&other| space.distance().between(rows.row(row), rows.row(other)) >= apart) {
            kept.push(row);
        }
    }
    kept
}
