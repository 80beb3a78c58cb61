//! Shapley values and interactions of any model, from its predictions alone.

use jominy_base::statistics::root_mean_square;
use jominy_base::{Cancelled, Generator, Matrix, Progress, Seed};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::{Method, Shapley, pairs};
use crate::pick;

/// About how many rows are predicted at a time.
const BLOCK: usize = 256;
/// More players than this are never enumerated.
const MOST_ENUMERATED: usize = 16;
/// In a round each row meets two others. However small the budget, there are this many for the players that matter.
const FEWEST_ROUNDS: usize = 4;
/// The fewest that tell their own error.
const SHORT_ROUNDS: usize = 2;
const SCOUTED_ROWS: usize = 64;
const LEADING_SHARE: f64 = 0.95;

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
        if let Some(cost) = self.cost_of_enumerating(budget) {
            let pairs = pairs::every(rows);
            let play = |matches: &[Match], _: &mut Generator| self.enumerate(matches);
            let shares = self.play(&pairs, cost / pairs.len().max(1), play, seed, progress)?;
            return Ok(Shapley::without_error(pairs::balance(rows, &pairs, &shares), Method::Enumerated));
        }
        let rounds = budget / self.cost_of_walking() / rows;
        if rounds >= FEWEST_ROUNDS {
            return self.sample(rounds, seed, progress);
        }
        self.sample_leaders(seed, progress)
    }

    fn cost_of_walking(&self) -> usize {
        let rows = self.rows.rows();
        let differing: usize = (0..rows).map(|row| self.between(row, (row + rows / 2) % rows).players.len()).sum();
        (2 * differing / rows).max(self.players.len() / 4).max(1)
    }

    fn sample(&self, rounds: usize, seed: Seed, progress: &Progress) -> Result<Shapley, Cancelled> {
        let pairs = pairs::some(self.rows.rows(), rounds, seed.label("pairs"));
        let shares =
            self.play(&pairs, self.cost_of_walking(), |matches, rng| self.walk(matches, rng), seed, progress)?;
        let values = pairs::balance(self.rows.rows(), &pairs, &shares);
        Ok(Shapley { errors: pairs::errors(&values, &pairs, &shares), values, method: Method::Sampled })
    }

    /// Where a few players hold nearly all the error of a short sample, they get a long one, in which the rest move as
    /// one player. Else the long sample is of all.
    fn sample_leaders(&self, seed: Seed, progress: &Progress) -> Result<Shapley, Cancelled> {
        let rows = self.rows.rows();
        // Some of the rows tell who leads.
        let scouted = Vec::from_iter((0..rows).step_by(rows.div_ceil(SCOUTED_ROWS)));
        let scouts =
            Game { rows: &self.rows.select_rows(&scouted), predictions: &pick(self.predictions, &scouted), ..*self };
        let is_worth_it = rows >= 4 * SCOUTED_ROWS;
        let scouting = is_worth_it.then(|| scouts.sample(SHORT_ROUNDS, seed.label("scouts"), progress)).transpose()?;
        let leaders = scouting.map(|found| leaders(&found.errors)).filter(|few| 4 * few.len() <= self.players.len());
        let Some(leaders) = leaders else { return self.sample(FEWEST_ROUNDS, seed, progress) };
        let rest: Vec<usize> = (0..self.players.len()).filter(|player| !leaders.contains(player)).collect();
        let mut merged: Vec<Vec<usize>> = leaders.iter().map(|&player| self.players[player].clone()).collect();
        merged.push(rest.iter().flat_map(|&player| self.players[player].iter().copied()).collect());
        let long = Game { players: &merged, ..*self }.sample(2 * FEWEST_ROUNDS, seed.label("leaders"), progress)?;
        let mut found = self.sample(SHORT_ROUNDS, seed, progress)?;

        // What the rest get together is now better known too. Each takes of the correction as its variance bids.
        let variances: Vec<f64> = rest.iter().map(|&player| found.errors[player].powi(2).max(1e-300)).collect();
        let total: f64 = variances.iter().sum();
        for (row, better) in long.values.iter_rows().enumerate() {
            let values = found.values.row_mut(row);
            let correction = better[leaders.len()] - rest.iter().map(|&player| values[player]).sum::<f64>();
            rest.iter().zip(&variances).for_each(|(&player, variance)| values[player] += variance / total * correction);
            leaders.iter().zip(better).for_each(|(&player, &value)| values[player] = value);
        }
        leaders.iter().zip(long.errors).for_each(|(&player, error)| found.errors[player] = error);
        Ok(found)
    }

    /// For each two of `players`, how far their joint effect departs from the sum of their own, in the target's
    /// unit: the root of the total interaction index (Liu and Owen 2006), from `draws` random pairs of rows.
    pub fn interactions(&self, players: &[usize], draws: usize, seed: Seed) -> Vec<([usize; 2], f64)> {
        let couples = pairs::every(players.len());
        let mut rng = seed.rng();
        let drawn: Vec<[usize; 2]> =
            (0..draws).map(|_| [(); 2].map(|()| rng.random_range(0..self.rows.rows()))).collect();
        // Each draw's rows stand together: unchanged, then with each player changed, then with each couple.
        let mut mixed = Matrix::zeros(0, self.rows.cols());
        for &[from, into] in &drawn {
            self.mix(from, into, std::iter::empty(), &mut mixed);
            players.iter().for_each(|&player| self.mix(from, into, std::iter::once(player), &mut mixed));
            couples.iter().for_each(|couple| self.mix(from, into, couple.iter().map(|&at| players[at]), &mut mixed));
        }
        let predicted = Matrix::new(draws, 1 + players.len() + couples.len(), (self.predict)(mixed));
        let strength = |(couple, &[a, b]): (usize, &[usize; 2])| {
            let twist = |row: &[f64]| row[1 + players.len() + couple] - row[1 + a] - row[1 + b] + row[0];
            ([players[a], players[b]], root_mean_square(predicted.iter_rows().map(twist)) / 2.0)
        };
        couples.iter().enumerate().map(strength).collect()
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

    /// From the background to the row, a player at a time, in a random order, and back in the same order. That is
    /// exact wherever no three players interact.
    fn walk(&self, matches: &[Match], rng: &mut Generator) -> Matrix {
        let mut mixed = Matrix::zeros(0, self.rows.cols());
        let mut orders = Vec::new();
        for Match { row, background, players } in matches {
            let mut order = players.clone();
            order.shuffle(rng);
            for [from, into] in [[*row, *background], [*background, *row]] {
                (1..order.len()).for_each(|end| self.mix(from, into, order[..end].iter().copied(), &mut mixed));
            }
            orders.push(order);
        }
        let mut predicted = (self.predict)(mixed).into_iter();
        let mut shares = self.no_shares(matches);
        for (at, (Match { row, background, .. }, order)) in matches.iter().zip(orders).enumerate() {
            for (start, end, half) in [(*background, *row, 0.5), (*row, *background, -0.5)] {
                let mut before = self.predictions[start];
                let steps = predicted.by_ref().take(order.len().saturating_sub(1));
                for (after, &player) in steps.chain([self.predictions[end]]).zip(&order) {
                    shares[(at, player)] += half * (after - before);
                    before = after;
                }
            }
        }
        shares
    }

    fn no_shares(&self, matches: &[Match]) -> Matrix {
        Matrix::zeros(matches.len(), self.players.len())
    }
}

/// The fewest players that hold nearly all of the variance.
fn leaders(errors: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..errors.len()).collect();
    order.sort_by(|&a, &b| errors[b].total_cmp(&errors[a]));
    let mut wanted = LEADING_SHARE * errors.iter().map(|error| error * error).sum::<f64>();
    order.retain(|&player| {
        let is_needed = wanted > 0.0;
        wanted -= errors[player].powi(2);
        is_needed
    });
    order
}

/// The chance that a random order puts a player after `before` given others and ahead of `after` given others:
/// before! after! / (before + after + 1)!
pub(super) fn chance_of_order(before: usize, after: usize) -> f64 {
    (1..=before).fold(1.0 / (before + after + 1) as f64, |chance, step| chance * step as f64 / (after + step) as f64)
}
