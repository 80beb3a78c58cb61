//! Small random changes to a row: the steps of every walk, repair and search.
//!
//! Shifts and swaps are their own reverse, and a redraw reports its odds, so a Metropolis walk on them is unbiased.

use jominy_base::Generator;
use rand::RngExt;

use super::{Axis, Space};

impl Space {
    /// Changes a completed row and completes it again. Gives the odds of proposing the way back, against the way
    /// there, or None where the change left an axis.
    pub(super) fn change(&self, row: &mut [f64], rng: &mut Generator) -> Option<f64> {
        let mut odds = 1.0;
        match rng.random_range(0..10) {
            0..3 => self.shift(row, rng)?,
            3 => (0..2).try_for_each(|_| self.shift(row, rng))?,
            4..7 => self.trade(row, rng)?,
            7 => self.swap(row, rng)?,
            _ => {
                for _ in 0..rng.random_range(1..=2) {
                    let (variable, axis) = self.any(&self.free, rng)?;
                    let value = axis.draw(rng);
                    odds *= axis.weight(row[variable]) / axis.weight(value);
                    row[variable] = value;
                }
            }
        }
        self.complete(row);
        Some(odds)
    }

    /// An allowed row close to `row`, or None where this try found none. It favours the ends of ranges, where the
    /// best rows often lie.
    pub fn neighbour(&self, row: &[f64], rng: &mut Generator) -> Option<Vec<f64>> {
        if !self.branches.is_empty() {
            return self.branch_of(row)?.neighbour(row, rng);
        }
        let mut next = row.to_vec();
        if rng.random_ratio(1, 8) {
            let (variable, axis) = self.any(&self.free, rng)?;
            next[variable] = if rng.random() { axis.bounds().0 } else { axis.bounds().1 };
            self.complete(&mut next);
        } else {
            self.change(&mut next, rng)?;
        }
        (self.free.iter().any(|&variable| next[variable] != row[variable]) && self.admits(&next)).then_some(next)
    }

    /// Takes every one of `tries` neighbours that raises `score`.
    pub fn climb(&self, start: &[f64], score: impl Fn(&[f64]) -> f64, tries: usize, rng: &mut Generator) -> Vec<f64> {
        let mut best = (start.to_vec(), score(start));
        for _ in 0..tries {
            let Some(next) = self.neighbour(&best.0, rng) else { continue };
            let height = score(&next);
            if height > best.1 {
                best = (next, height);
            }
        }
        best.0
    }

    fn shift(&self, row: &mut [f64], rng: &mut Generator) -> Option<()> {
        let (variable, axis) = self.any(&self.free, rng)?;
        row[variable] = axis.shift(row[variable], stride(axis.count(), rng))?;
        Some(())
    }

    /// Gives one variable what another loses, which keeps a total, or moves both together, which keeps a ratio.
    fn trade(&self, row: &mut [f64], rng: &mut Generator) -> Option<()> {
        let (a, first) = self.any(&self.free, rng)?;
        let (b, second) = self.any(&self.free, rng)?;
        let match_one_of = |own: &Axis, other: &Axis| ((other.step() / own.step()).round() as isize).clamp(1, 1 << 20);
        let per_a = match_one_of(first, second);
        let per_b = match_one_of(second, first);
        let steps = stride((first.count() / per_a as usize).min(second.count() / per_b as usize), rng);
        let direction = if rng.random_ratio(3, 4) { -1 } else { 1 };
        (a != b).then_some(())?;
        row[a] = first.shift(row[a], steps * per_a)?;
        row[b] = second.shift(row[b], direction * steps * per_b)?;
        Some(())
    }

    /// Puts one addition in the place of another.
    fn swap(&self, row: &mut [f64], rng: &mut Generator) -> Option<()> {
        let (a, first) = self.any(&self.varying, rng)?;
        let (b, second) = self.any(&self.varying, rng)?;
        (first.contains(row[b]) && second.contains(row[a])).then(|| row.swap(a, b))
    }

    fn any(&self, variables: &[usize], rng: &mut Generator) -> Option<(usize, &Axis)> {
        let variable = *variables.get(rng.random_range(0..variables.len().max(1)))?;
        Some((variable, self.axis(variable)?))
    }
}

/// A number of steps either way, with every scale up to half of `count` as likely as any other.
fn stride(count: usize, rng: &mut Generator) -> isize {
    let length = (count as f64 / 2.0 + 1.0).powf(rng.random()) as isize;
    if rng.random() { length } else { -length }
}
