//! Random forests (Breiman, 2001) and extra trees, with what a forest's out-of-bag rows tell about it.

use jominy_base::statistics::{deviation, mean, root_mean_square};
use jominy_base::{Generator, Progress, Seed};
use rand::RngExt;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use serde::Serialize;

use crate::tree::{Cuts, Ensemble, Grower, Rules, Tree};
use crate::vector::add_scaled;
use crate::{Domain, Error, Parameter, Prepared, Sample, Settings};

/// Trees grown with one set of buffers. It is fixed, so that sums do not depend on the thread count.
const BATCH: usize = 25;

/// By default leaves grow so that a tree has no more than this many, which bounds a forest's memory.
const MOST_LEAVES: usize = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub struct Forest {
    /// Extra trees cut at random and see every row; a random forest's cut at the best place and see a bootstrap.
    pub extra: bool,
    pub trees: usize,
    /// Inputs tried a split. By default a third of them, and all for extra trees.
    pub mtry: Option<usize>,
    pub min_leaf: Option<usize>,
    pub min_split: usize,
    pub max_depth: Option<usize>,
}

/// Each row as predicted by the trees that did not draw it, on the scale of the prepared target.
#[derive(Clone, Debug, PartialEq)]
pub struct OutOfBag {
    /// Along all prepared rows; NaN for one that every tree drew, or that is not in the sample.
    pub predictions: Vec<f64>,
    /// The RMSE of the first tree, the first two, and so on.
    pub error_by_trees: Vec<f64>,
}

/// What shuffling one column among each tree's out-of-bag rows does to that tree's mean squared error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Permutation {
    /// The mean rise over the trees, on the scale of the prepared target.
    pub rise: f64,
    /// The rise over its standard error, which R's randomForest prints as `%IncMSE`.
    pub z_score: f64,
}

impl Forest {
    pub const PARAMETERS: &[Parameter] = &[
        Parameter { name: "trees", domain: Domain::Integer { low: 1, high: 20_000 } },
        Parameter { name: "mtry", domain: Domain::Integer { low: 1, high: 100_000 } },
        Parameter { name: "min_leaf", domain: Domain::Integer { low: 1, high: 100_000 } },
        Parameter { name: "min_split", domain: Domain::Integer { low: 2, high: 100_000 } },
        Parameter { name: "max_depth", domain: Domain::Integer { low: 1, high: 1000 } },
    ];

    pub fn random(settings: &Settings) -> Self {
        Self {
            extra: false,
            trees: settings.count("trees").unwrap_or(500),
            mtry: settings.count("mtry"),
            min_leaf: settings.count("min_leaf"),
            min_split: settings.count("min_split").unwrap_or(2),
            max_depth: settings.count("max_depth"),
        }
    }

    pub fn extra(settings: &Settings) -> Self {
        Self { extra: true, ..Self::random(settings) }
    }

    fn rules(&self, columns: usize, rows: usize) -> Rules {
        Rules {
            cuts: if self.extra { Cuts::Random } else { Cuts::Best },
            tried: Some(self.mtry.unwrap_or(if self.extra { columns } else { columns.div_ceil(3) }).max(1)),
            max_depth: self.max_depth.unwrap_or(usize::MAX),
            leaf_rows: self.min_leaf.unwrap_or(rows.div_ceil(MOST_LEAVES)).max(1),
            split_rows: self.min_split,
            leaf_weight_over: 0.0,
            min_gain: 0.0,
            l2: 0.0,
            shrinkage: 1.0,
        }
    }

    pub fn fit(
        &self,
        prepared: &Prepared,
        sample: &Sample,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Ensemble, Error> {
        let rules = self.rules(prepared.x.cols(), sample.len());
        let bags = Bags::new(self, sample, seed);
        let features: Vec<usize> = (0..prepared.x.cols()).collect();
        let grow_batch = |first: usize| {
            let mut grower = Grower::new(prepared, rules);
            let mut counts = vec![0; prepared.rows()];
            let grow = |tree| {
                progress.check()?;
                let mut rng = bags.draw(tree, &mut counts);
                Ok(grower.grow(&counts, &prepared.y, &features, &mut rng))
            };
            let trees: Vec<Tree> = (first..self.trees.min(first + BATCH)).map(grow).collect::<Result<_, Error>>()?;
            Ok((trees, grower.into_gains()))
        };
        let batches: Vec<_> =
            (0..self.trees).into_par_iter().step_by(BATCH).map(grow_batch).collect::<Result<_, Error>>()?;
        let mut forest = Ensemble { offset: 0.0, averaged: true, trees: vec![], gains: vec![0.0; features.len()] };
        for (trees, gains) in batches {
            forest.trees.extend(trees);
            add_scaled(&mut forest.gains, 1.0 / self.trees as f64, &gains);
        }
        Ok(forest)
    }

    /// `forest` is what [`Self::fit`] gave for the same rows and seed. Extra trees leave no row out.
    pub fn out_of_bag(&self, forest: &Ensemble, prepared: &Prepared, sample: &Sample, seed: Seed) -> OutOfBag {
        let bags = Bags::new(self, sample, seed);
        let rows = prepared.rows();
        let mut counts = vec![0; rows];
        let mut sums = vec![0.0; rows];
        let mut votes = vec![0.0; rows];
        let mut error_by_trees = vec![];
        forest.each_tree(&prepared.x, |values| {
            bags.draw(error_by_trees.len(), &mut counts);
            for &row in sample.rows.iter().filter(|&&row| counts[row] == 0) {
                sums[row] += f64::from(values[row]);
                votes[row] += 1.0;
            }
            let scored = sample.rows.iter().filter(|&&row| votes[row] > 0.0 && prepared.bounds[row].is_none());
            error_by_trees.push(root_mean_square(scored.map(|&row| sums[row] / votes[row] - prepared.y[row])));
        });
        OutOfBag { predictions: sums.iter().zip(&votes).map(|(sum, votes)| sum / votes).collect(), error_by_trees }
    }

    /// For each column. `forest` is what [`Self::fit`] gave for the same rows and seed.
    pub fn permutation(&self, forest: &Ensemble, prepared: &Prepared, sample: &Sample, seed: Seed) -> Vec<Permutation> {
        let bags = Bags::new(self, sample, seed);
        let of_tree = |(index, tree)| {
            let mut counts = vec![0; prepared.rows()];
            let mut rng = bags.draw(index, &mut counts);
            let unseen = |&row: &usize| counts[row] == 0 && prepared.bounds[row].is_none();
            let rows: Vec<usize> = sample.rows.iter().copied().filter(unseen).collect();
            (rows.len() > 1).then(|| rises(tree, prepared, &rows, &mut rng))
        };
        let by_tree: Vec<Vec<f64>> = forest.trees.par_iter().enumerate().filter_map(of_tree).collect();
        let summarise = |column: usize| {
            let rises: Vec<f64> = by_tree.iter().map(|rises| rises[column]).collect();
            let rise = mean(&rises);
            let error = deviation(&rises) / (rises.len() as f64).sqrt();
            Permutation {
                rise: if rises.is_empty() { 0.0 } else { rise },
                z_score: if error > 0.0 { rise / error } else { 0.0 },
            }
        };
        (0..prepared.x.cols()).map(summarise).collect()
    }
}

/// The rise in one tree's mean squared error on `rows` when each column in turn is shuffled among them.
fn rises(tree: &Tree, prepared: &Prepared, rows: &[usize], rng: &mut Generator) -> Vec<f64> {
    let x = &prepared.tree_columns().rows;
    let error = |column: usize, donors: &[usize]| {
        let squared = |(&row, &donor): (&usize, &usize)| {
            let value = tree.walk(|feature| x.get(if feature == column { donor } else { row }, feature));
            (f64::from(value) - prepared.y[row]).powi(2)
        };
        rows.iter().zip(donors).map(squared).sum::<f64>() / rows.len() as f64
    };
    let mut used = vec![false; prepared.x.cols()];
    tree.nodes().iter().filter(|node| !node.is_leaf()).for_each(|node| used[node.feature as usize] = true);
    let unshuffled = error(0, rows);
    let mut donors = rows.to_vec();
    let rise = |(column, used): (usize, bool)| {
        if !used {
            return 0.0;
        }
        donors.shuffle(rng);
        error(column, &donors) - unshuffled
    };
    used.into_iter().enumerate().map(rise).collect()
}

/// The rows of each tree. They follow from the seed, so a forest need not keep them.
struct Bags {
    /// Each row of the sample, as often as it counts.
    pool: Vec<u32>,
    bootstrap: bool,
    seed: Seed,
}

impl Bags {
    fn new(forest: &Forest, sample: &Sample, seed: Seed) -> Self {
        let repeat = |(&row, &count): (&usize, &u32)| std::iter::repeat_n(row as u32, count as usize);
        Self { pool: sample.rows.iter().zip(&sample.counts).flat_map(repeat).collect(), bootstrap: !forest.extra, seed }
    }

    /// Sets how often one tree draws each row, and gives the generator for the rest of that tree's choices.
    fn draw(&self, tree: usize, counts: &mut [u32]) -> Generator {
        let mut rng = self.seed.index(tree).rng();
        counts.fill(0);
        for &row in &self.pool {
            let drawn = if self.bootstrap { self.pool[rng.random_range(0..self.pool.len())] } else { row };
            counts[drawn as usize] += 1;
        }
        rng
    }
}
