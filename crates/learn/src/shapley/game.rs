//! Shapley values and interactions of any model, from its predictions alone.

use jominy_base::statistics::root_mean_square;
use jominy_base::{Cancelled, Generator, Matrix, Progress, Seed};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{Method, Shapley, pairs};

/// About how many rows are predicted at a time.
const BLOCK: usize = 256;
/// More players than this are never enumerated.
const MOST_ENUMERATED: usize = 16;

pub struct Game<'a> {
    pub rows: &'a Matrix,
    /// One for each of `rows`.
    pub predictions: &'a [f64],
    /// Each player's columns.
    pub players: &'a [Vec<usize>],
    /// Predicts rows mixed from two others, after recomputing whatever follows from the players.
    pub predict: &'a (dyn Fn(Matrix) -> Vec<f64> + Sync),
}

/// The game between two rows. Only the players in which they differ take part.
struct Match {
    row: usize,
    background: usize,
    players: Vec<usize>,
}

impl Game<'_> {
    /// Enumerated where that takes no more than `budget` predictions, and otherwise sampled with about that many.
    pub fn shapley(&self, budget: usize, seed: Seed, progress: &Progress) -> Result<Shapley, Cancelled> {
        let rows = self.rows.rows();
        let players = self.players.len();
        if let Some(cost) = self.cost_of_enumerating(budget) {
            let pairs = pairs::every(rows);
            let play = |matches: &[Match], _: &mut Generator| self.enumerate(matches);
            let shares = self.play(&pairs, cost / pairs.len().max(1), play, seed, progress)?;
            return Ok(Shapley::without_error(pairs::balance(rows, &pairs, &shares), Method::Enumerated));
        }
        let differing: usize = (0..rows).map(|row| self.between(row, (row + rows / 2) % rows).players.len()).sum();
        let cost = (2 * differing / rows).max(players / 4).max(1);
        let pairs = pairs::some(rows, budget / cost, seed.label("pairs"));
        let shares = self.play(&pairs, cost, |matches, rng| self.walk(matches, rng), seed, progress)?;
        let values = pairs::balance(rows, &pairs, &shares);
        Ok(Shapley { errors: pairs::errors(&values, &pairs, &shares), values, method: Method::Sampled })
    }

    /// For each two of `players`, how far their joint effect departs from the sum of their own, in the target's
    /// unit: the root of the total interaction index (Liu and Owen 2006), from `draws` random pairs of rows.
    pub fn interactions(&self, players: &[usize], draws: usize, seed: Seed) -> Vec<([usize; 2], f64)> {
        let couples = pairs::every(players.len());
        let mut rng = seed.rng();
        let drawn: Vec<[usize; 2]> =
            (0..draws).map(|_| [(); 2].map(|()| rng.random_range(0..self.rows.rows()))).collect();
        let changed = |changed: &[usize]| {
            let mut mixed = Matrix::zeros(0, self.rows.cols());
            drawn.iter().for_each(|&[from, into]| self.mix(from, into, changed.iter().copied(), &mut mixed));
            (self.predict)(mixed)
        };
        let neither = changed(&[]);
        let alone: Vec<Vec<f64>> = players.par_iter().map(|&player| changed(&[player])).collect();
        let strength = |&[a, b]: &[usize; 2]| {
            let both = changed(&[players[a], players[b]]);
            let twists = (0..draws).map(|draw| both[draw] - alone[a][draw] - alone[b][draw] + neither[draw]);
            ([players[a], players[b]], root_mean_square(twists) / 2.0)
        };
        couples.par_iter().map(strength).collect()
    }

    fn cost_of_enumerating(&self, budget: usize) -> Option<usize> {
        let mut pairs = (0..self.rows.rows()).flat_map(|row| (0..row).map(move |other| self.between(row, other)));
        pairs.try_fold(0, |cost, Match { players, .. }| {
            let coalitions = (players.len() <= MOST_ENUMERATED).then(|| 1usize << players.len())?;
            Some(cost + coalitions.saturating_sub(2).max(1)).filter(|&cost| cost <= budget)
        })
    }

    fn between(&self, row: usize, background: usize) -> Match {
        let ours = self.rows.row(row);
        let theirs = self.rows.row(background);
        let differs = |&column: &usize| ours[column].to_bits() != theirs[column].to_bits();
        let players = (0..self.players.len()).filter(|&player| self.players[player].iter().any(differs)).collect();
        Match { row, background, players }
    }

    /// Adds the row `into`, with some players taken `from` another.
    fn mix(&self, from: usize, into: usize, players: impl Iterator<Item = usize>, mixed: &mut Matrix) {
        mixed.push_row(self.rows.row(into));
        let last = mixed.row_mut(mixed.rows() - 1);
        for &column in players.flat_map(|player| &self.players[player]) {
            last[column] = self.rows[(from, column)];
        }
    }

    /// For each pair, each player's share of the gap between its two predictions.
    fn play(
        &self,
        pairs: &[[usize; 2]],
        cost: usize,
        shares: impl Fn(&[Match], &mut Generator) -> Matrix + Sync,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Matrix, Cancelled> {
        let blocks = pairs.par_chunks((BLOCK / cost.max(1)).max(1));
        let stage = progress.stage("explaining", blocks.len());
        let block = |(index, pairs): (usize, &[[usize; 2]])| {
            let matches: Vec<Match> = pairs.iter().map(|&[row, background]| self.between(row, background)).collect();
            let mut shares = shares(&matches, &mut seed.index(index).rng());
            // Rows alike in every player can still differ in a typed column that follows from them.
            for (at, alike) in matches.iter().enumerate().filter(|(_, found)| found.players.is_empty()) {
                let gap = self.predictions[alike.row] - self.predictions[alike.background];
                shares.row_mut(at).fill(gap / self.players.len() as f64);
            }
            stage.step().map(|()| shares.into_values())
        };
        let parts: Vec<Vec<f64>> = blocks.enumerate().map(block).collect::<Result<_, _>>()?;
        Ok(Matrix::new(pairs.len(), self.players.len(), parts.concat()))
    }

    /// By the definition. A coalition is a bit mask over the match's players.
    fn enumerate(&self, matches: &[Match]) -> Matrix {
        let mut mixed = Matrix::zeros(0, self.rows.cols());
        for Match { row, background, players } in matches {
            for coalition in 1..(1usize << players.len()) - 1 {
                let members = players.iter().enumerate().filter(|(bit, _)| coalition >> bit & 1 == 1);
                self.mix(*row, *background, members.map(|(_, &player)| player), &mut mixed);
            }
        }
        let mut predicted = (self.predict)(mixed).into_iter();
        let mut shares = self.no_shares(matches);
        for (at, Match { row, background, players }) in matches.iter().enumerate() {
            let count = players.len();
            let mut worth = vec![self.predictions[*background]];
            worth.extend(predicted.by_ref().take((1usize << count).saturating_sub(2)));
            worth.push(self.predictions[*row]);
            let weights: Vec<f64> = (0..count).map(|before| chance_of_order(before, count - 1 - before)).collect();
            for (bit, &player) in players.iter().enumerate() {
                let without = (0..1usize << count).filter(|coalition| coalition >> bit & 1 == 0);
                let gain = |rest: usize| weights[rest.count_ones() as usize] * (worth[rest | 1 << bit] - worth[rest]);
                shares[(at, player)] = without.map(gain).sum();
            }
        }
        shares
    }

    /// From the background to the row, a player at a time, in one random order and in its reverse. That is exact
    /// wherever no three players interact.
    fn walk(&self, matches: &[Match], rng: &mut Generator) -> Matrix {
        let mut mixed = Matrix::zeros(0, self.rows.cols());
        let mut orders = Vec::new();
        for (at, Match { row, background, players }) in matches.iter().enumerate() {
            let mut order = players.clone();
            order.shuffle(rng);
            for _ in 0..2 {
                (1..order.len()).for_each(|end| self.mix(*row, *background, order[..end].iter().copied(), &mut mixed));
                orders.push((at, order.clone()));
                order.reverse();
            }
        }
        let mut predicted = (self.predict)(mixed).into_iter();
        let mut shares = self.no_shares(matches);
        for (at, order) in orders {
            let mut before = self.predictions[matches[at].background];
            let steps = predicted.by_ref().take(order.len().saturating_sub(1));
            for (after, &player) in steps.chain([self.predictions[matches[at].row]]).zip(&order) {
                shares[(at, player)] += (after - before) / 2.0;
                before = after;
            }
        }
        shares
    }

    fn no_shares(&self, matches: &[Match]) -> Matrix {
        Matrix::zeros(matches.len(), self.players.len())
    }
}

/// The chance that a random order puts a player after `before` given others and ahead of `after` given others:
/// before! after! / (before + after + 1)!
pub(super) fn chance_of_order(before: usize, after: usize) -> f64 {
    (1..=before).fold(1.0 / (before + after + 1) as f64, |chance, step| chance * step as f64 / (after + step) as f64)
}
