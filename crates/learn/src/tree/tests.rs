use jominy_base::{Matrix, Seed};
use rand::RngExt;

use super::*;
use crate::{Data, Prepared, Preprocessing, Scaling};

const FREE: Rules = Rules {
    cuts: Cuts::Best,
    tried: None,
    max_depth: usize::MAX,
    leaf_rows: 1,
    split_rows: 2,
    leaf_weight_over: 0.0,
    min_gain: 0.0,
    l2: 0.0,
    shrinkage: 1.0,
};

/// Weighted rows whose columns have from 2 to 1,000 levels, with a count for each.
fn rows_with_ties(seed: usize) -> (Prepared, Vec<u32>) {
    let mut rng = Seed::new(5).index(seed).rng();
    let (rows, cols) = (rng.random_range(4..150), rng.random_range(1..20));
    let x = Matrix::from_fn(rows, cols, |_, col| f64::from(rng.random_range(0..[1000, 2, 7][col % 3])));
    let y = x.iter_rows().map(|row| row[0] / 500.0 + rng.random::<f64>()).collect();
    let mut data = Data::new(x, y);
    data.weights.iter_mut().for_each(|weight| *weight = rng.random_range(0.5..2.0));
    let counts = (0..rows).map(|row| rng.random_range(u32::from(row == 0)..3)).collect();
    (Preprocessing::learn(&data, Scaling::Standard).prepare(&data), counts)
}

struct Audit<'a> {
    prepared: &'a Prepared,
    counts: &'a [u32],
    rules: Rules,
    tree: Tree,
}

impl Audit<'_> {
    fn sums(&self, rows: &[usize]) -> (f64, f64) {
        let mass = |row: usize| f64::from(self.counts[row]) * self.prepared.weights[row];
        (rows.iter().map(|&row| mass(row) * self.prepared.y[row]).sum(), rows.iter().map(|&row| mass(row)).sum())
    }

    fn gain(&self, rows: &[usize], goes_right: impl Fn(usize) -> bool) -> Option<f64> {
        let (right, left): (Vec<usize>, Vec<usize>) = rows.iter().partition(|&&row| goes_right(row));
        let worth = |rows: &[usize]| self.sums(rows).0.powi(2) / (self.sums(rows).1 + self.rules.l2);
        let fits =
            |rows: &[usize]| rows.len() >= self.rules.leaf_rows && self.sums(rows).1 > self.rules.leaf_weight_over;
        (fits(&left) && fits(&right)).then(|| worth(&left) + worth(&right) - worth(rows))
    }

    /// Checks each node below `at` against a search of every cut.
    fn check(&self, at: usize, rows: &[usize], depth: usize) {
        let (node, x) = (self.tree.nodes()[at], &self.prepared.x);
        let cuts = rows.iter().flat_map(|&cut| (0..x.cols()).map(move |col| (cut, col)));
        let gains = cuts.filter_map(|(cut, col)| self.gain(rows, |row| x[(row, col)] > x[(cut, col)]));
        let best = if self.rules.cuts == Cuts::Random { 0.0 } else { gains.fold(0.0, f64::max) };
        if node.is_leaf() {
            let (g, h) = self.sums(rows);
            assert!((f64::from(node.value) - g / (h + self.rules.l2)).abs() < 1e-5);
            assert!(depth == self.rules.max_depth || best < self.rules.min_gain + 1e-5, "a gain of {best} is left");
            return;
        }
        let goes_right = |row: usize| node.goes_right(x[(row, node.feature as usize)]);
        let gain = self.gain(rows, goes_right).expect("both sides are large enough");
        assert!(gain > best.max(self.rules.min_gain) - 1e-4 && depth < self.tree.depth(), "{gain} against {best}");
        let (right, left): (Vec<usize>, Vec<usize>) = rows.iter().partition(|&&row| goes_right(row));
        self.check(node.left as usize, &left, depth + 1);
        self.check(node.left as usize + 1, &right, depth + 1);
    }
}

fn grow(prepared: &Prepared, counts: &[u32], rules: Rules) -> Tree {
    let (mut grower, features) = (Grower::new(prepared, rules), Vec::from_iter(0..prepared.x.cols()));
    // The first tree leaves its traces in the buffers.
    grower.grow(&vec![1; counts.len()], &prepared.y, &features, &mut Seed::new(1).rng());
    grower.grow(counts, &prepared.y, &features, &mut Seed::new(2).rng())
}

#[test]
fn every_node_is_what_an_exhaustive_search_gives() {
    let variants = [
        FREE,
        Rules { leaf_rows: 3, tried: Some(100), ..FREE },
        Rules { l2: 2.0, max_depth: 4, min_gain: 0.2, leaf_weight_over: 2.5, ..FREE },
        Rules { cuts: Cuts::Binned, l2: 1.0, max_depth: 5, leaf_weight_over: 1.0, ..FREE },
        Rules { cuts: Cuts::Sparse, l2: 1.0, max_depth: 5, leaf_weight_over: 1.0, ..FREE },
        Rules { cuts: Cuts::Random, leaf_rows: 2, tried: Some(2), ..FREE },
    ];
    for seed in 0..50 {
        let ((prepared, counts), rules) = (rows_with_ties(seed), variants[seed % variants.len()]);
        let rows: Vec<usize> = (0..counts.len()).filter(|&row| counts[row] > 0).collect();
        Audit { prepared: &prepared, counts: &counts, rules, tree: grow(&prepared, &counts, rules) }.check(0, &rows, 0);
    }
}

#[test]
fn a_full_tree_recalls_its_rows_whichever_columns_are_drawn() {
    let x = Matrix::from_fn(99, 18, |row, col| if col == 17 { row as f64 } else { f64::from(row == col) });
    let data = Data::new(x, (0..99).map(|row| f64::from(row).sin()).collect());
    let prepared = Preprocessing::learn(&data, Scaling::Standard).prepare(&data);
    for cuts in [Cuts::Best, Cuts::Random] {
        let (tree, mut values) = (grow(&prepared, &[1; 99], Rules { cuts, tried: Some(1), ..FREE }), [0.0; 99]);
        tree.predict(&Rows::new(&prepared.x), &mut values);
        assert!(values.iter().zip(&prepared.y).all(|(&value, y)| (f64::from(value) - y).abs() < 1e-5), "{cuts:?}");
    }
}

#[test]
fn bins_agree_with_their_thresholds_and_a_common_value_does_not_starve_the_rest() {
    let x = Matrix::from_fn(5000, 2, |row, col| if col == 1 && row % 5 > 0 { 0.0 } else { (row as f64).sin() });
    let columns = Columns::new(&x);
    for (col, thresholds) in columns.bins().thresholds.iter().enumerate() {
        assert!((128..256).contains(&thresholds.len()), "{}", thresholds.len());
        let mut sizes = [0; 256];
        for (row, bins) in columns.bins().blocks[0].iter().enumerate() {
            assert_eq!(usize::from(bins[col]), thresholds.partition_point(|&at| columns.rows.get(row, col) > at));
            sizes[usize::from(bins[col])] += usize::from(x[(row, col)] != 0.0);
        }
        assert!(sizes.iter().all(|&size| size < 40), "{sizes:?}");
    }
}

#[test]
fn many_rows_at_once_reach_the_leaves_that_each_reaches_alone() {
    let x = Matrix::from_fn(403, 3, |row, col| ((row * (col + 2)) as f64).sin());
    let data = Data::new(x, (0..403).map(|row| f64::from(row).cos()).collect());
    let prepared = Preprocessing::learn(&data, Scaling::Standard).prepare(&data);
    let rows = Rows::new(&prepared.x);
    for (max_depth, count) in [(6, 403), (6, 17), (99, 403)] {
        let (tree, mut values) = (grow(&prepared, &[1; 403], Rules { max_depth, ..FREE }), vec![0.0; count]);
        tree.predict(&rows, &mut values);
        assert_eq!(values, Vec::from_iter((0..count).map(|row| tree.walk(|feature| rows.get(row, feature)))));
    }
}

#[test]
fn a_tree_survives_saving_and_a_stray_link_is_refused() {
    let (prepared, counts) = rows_with_ties(0);
    let tree = grow(&prepared, &counts, FREE);
    let bytes = rmp_serde::to_vec(&tree).unwrap();
    assert!(bytes.len() < 7 * tree.nodes().len() + 16);
    assert_eq!(rmp_serde::from_slice::<Tree>(&bytes).unwrap(), tree);
    let stray = r#"{"steps": [2, 0, 0], "numbers": [0.5, 1, 2], "features": [0]}"#;
    assert!(serde_json::from_str::<Tree>(stray).is_err());
    assert!(serde_json::from_str::<Tree>(&stray.replace("[2,", "[1,")).is_ok());
}
