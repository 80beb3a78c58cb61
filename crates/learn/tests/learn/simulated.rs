//! Simulated tables, and short ways to fit them.

use std::f64::consts::PI;

use jominy_base::{Matrix, Progress, Seed};
use jominy_learn::{Data, Fitted, Kind, Prepared, Preprocessing, Procedure, Scaling};
use rand::RngExt;
use rand_distr::StandardNormal;

/// Inputs spread evenly from 0 to 1, and `truth` of them plus normal noise.
pub fn table(rows: usize, cols: usize, noise: f64, seed: u64, truth: impl Fn(&[f64]) -> f64) -> Data {
    let mut rng = Seed::new(seed).rng();
    let x = Matrix::from_fn(rows, cols, |_, _| rng.random());
    let y = x.iter_rows().map(|row| truth(row) + noise * rng.sample::<f64, _>(StandardNormal)).collect();
    Data::new(x, y)
}

/// Friedman's first function without its fifth term: four inputs matter, and the noise has deviation 1.
pub fn friedman(rows: usize, cols: usize, seed: u64) -> Data {
    table(rows, cols, 1.0, seed, |x| 10.0 * (PI * x[0] * x[1]).sin() + 20.0 * (x[2] - 0.5).powi(2) + 10.0 * x[3])
}

pub fn prepare(data: &Data) -> Prepared {
    Preprocessing::learn(data, Scaling::Standard).prepare(data)
}

/// Settings are written as on the command line: `"C=10 gamma=0.01..1"`.
pub fn procedure(kind: Kind, settings: &str) -> Procedure {
    let pairs = settings.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    pairs.fold(Procedure::new(kind), |procedure, (name, value)| procedure.set(name, value).unwrap())
}

pub fn fit(procedure: &Procedure, data: &Data) -> Fitted {
    procedure.fit(data, Seed::new(1), &Progress::new()).unwrap()
}

/// Infinite where either list holds a NaN.
pub fn largest_gap(a: &[f64], b: &[f64]) -> f64 {
    assert_eq!(a.len(), b.len());
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b).abs())
        .map(|gap| if gap.is_nan() { f64::INFINITY } else { gap })
        .fold(0.0, f64::max)
}
