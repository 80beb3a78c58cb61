//! Turns a covariance and observations into a process: exactly, or through inducing points when rows are many.

use jominy_base::{Matrix, Progress, Seed};

use super::covariance::{Covariance, Packed};
use super::factor::Whitener;
use super::likelihood::gram;
use super::observations::Observations;
use super::process::{Cache, Process, warp};
use super::warp::Warp;
use crate::Error;
use crate::algebra::{product, view};
use crate::vector::add_scaled;

/// Up to this many recipes, every one is a point of the process.
const MOST_EXACT: usize = 2000;
const INDUCING: usize = 800;
/// Rows summed at a time into the inducing points' equations.
const BLOCK: usize = 512;

pub(super) fn condition(
    warps: Vec<Warp>,
    covariance: Covariance,
    noise: f64,
    seen: &Observations,
    seed: Seed,
    progress: &Progress,
) -> Result<Process, Error> {
    let kept = seen.at_most(if seen.len() <= MOST_EXACT { MOST_EXACT } else { INDUCING }, seed.label("inducing"));
    // An inducing point stands for several rows, so more is known there than its own measurement tells.
    let share = kept.len() as f64 / seen.len() as f64;
    let noises = kept.weights.iter().map(|weight| share * noise / weight).collect();
    let points = warp(&warps, &kept.x);
    let mut process = Process { warps, covariance, points, weights: vec![], noise, noises, cache: Cache::default() };
    let packed = Packed::new(&process.points);
    let whitener = factor(&gram(&process.covariance, &process.points, &packed, &process.noises))?;
    process.weights =
        if kept.len() == seen.len() { whitener.solve(&seen.y) } else { project(&process, &packed, seen, progress)? };
    process.cache = Cache { packed: packed.into(), whitener: whitener.into() };
    Ok(process)
}

fn factor(gram: &Matrix) -> Result<Whitener, Error> {
    Whitener::new(gram).ok_or_else(|| Error::Unsolvable { model: "gp".into() })
}

/// The subset of regressors (Rasmussen and Williams 2006, section 8.3.1): ridge regression of every row on its
/// whitened covariances with the inducing points.
fn project(process: &Process, packed: &Packed, seen: &Observations, progress: &Progress) -> Result<Vec<f64>, Error> {
    let size = process.points.rows();
    let jitter: Vec<f64> = process.points.iter_rows().map(|point| 1e-8 * process.covariance.variance(point)).collect();
    let basis = factor(&gram(&process.covariance, &process.points, packed, &jitter))?;
    let mut normal = Matrix::from_fn(size, size, |a, b| if a == b { process.noise } else { 0.0 });
    let mut right = vec![0.0; size];
    for rows in (0..seen.len()).collect::<Vec<_>>().chunks(BLOCK) {
        progress.check()?;
        let cross = process.covariance.between(&process.warp(&seen.x.select_rows(rows)), packed);
        let mut features = basis.whiten(view(&cross));
        for (at, &row) in rows.iter().enumerate() {
            add_scaled(&mut right, seen.weights[row] * seen.y[row], features.row(at));
            features.row_mut(at).iter_mut().for_each(|value| *value *= seen.weights[row].sqrt());
        }
        add_scaled(normal.values_mut(), 1.0, product(view(&features).transpose(), view(&features)).values());
    }
    let solution = Matrix::new(1, size, factor(&normal)?.solve(&right));
    Ok(product(view(&solution), view(basis.matrix())).into_values())
}
