//! A space made of several, such as one for each family of alloys. Every row lies wholly in one of them.
//!
//! Each branch has ranges, steps and a balance of its own. The space around them only measures distances.

use jominy_base::{Generator, Matrix, Seed};

use super::Space;

/// A row is mended in at most this many branches, the nearest first.
const MOST_TRIED: usize = 2;

impl Space {
    /// The rows of `branches`, which lie within this space's ranges. None where there is no branch.
    pub fn divided(&self, mut branches: Vec<Self>) -> Option<Self> {
        let home = branches.first()?.home.clone();
        if branches.len() == 1 {
            return branches.pop().map(|only| only.sharing(self.shared.clone()));
        }
        Some(Self { branches, home, near: None, ..self.clone() })
    }

    /// An undivided space is its own only branch.
    pub fn branches(&self) -> &[Self] {
        if self.branches.is_empty() { std::slice::from_ref(self) } else { &self.branches }
    }

    /// The first branch whose values and constraints a row keeps to. An undivided space answers for any row.
    pub fn branch_of(&self, row: &[f64]) -> Option<&Self> {
        if self.branches.is_empty() {
            return Some(self);
        }
        self.branches.iter().find(|branch| branch.is_on_axes(row) && branch.meets_constraints(row))
    }

    /// By how far a row must move to lie on each.
    pub(super) fn nearest_branches(&self, row: &[f64]) -> impl Iterator<Item = &Self> {
        let gap = |branch: &Self| {
            let mut snapped = row.to_vec();
            branch.snap(&mut snapped);
            self.distance.between(row, &snapped)
        };
        let mut gaps: Vec<(f64, &Self)> = self.branches.iter().map(|branch| (gap(branch), branch)).collect();
        gaps.sort_by(|a, b| a.0.total_cmp(&b.0));
        gaps.into_iter().map(|(_, branch)| branch)
    }

    pub(super) fn mend_in_a_branch(&self, row: &[f64], rng: &mut Generator) -> Option<Vec<f64>> {
        self.nearest_branches(row).take(MOST_TRIED).find_map(|branch| branch.mend(row, rng))
    }

    /// From each branch in turn.
    pub(super) fn sample_branches(&self, count: usize, seed: Seed) -> Matrix {
        let branches = self.branches.len();
        let sample = |(place, branch): (usize, &Self)| branch.sample(count.div_ceil(branches), seed.index(place));
        let samples: Vec<Matrix> = self.branches.iter().enumerate().map(sample).collect();
        Matrix::from_rows(self.home.len(), (0..count).map(|row| samples[row % branches].row(row / branches)))
    }
}
