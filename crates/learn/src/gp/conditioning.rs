//! Turns a covariance and observations into a process: exactly, or through inducing points when rows are many.

use jominy_base::caps::Cap;
use jominy_base::{Matrix, Progress, Seed};

use super::factor::Whitener;
use super::likelihood::gram;
use super::observations::Observations;
use super::offsets::Offsets;
use super::pairs::{Packed, Pairs};
use super::process::{Cache, Process, warp};
use super::tuning::Tuned;
use super::warp::Warp;
use crate::Error;
use crate::algebra::{product, view};
use crate::vector::add_scaled;

/// Rows summed at a time into the inducing points' equations.
const BLOCK: usize = 512;

pub(super) fn condition(
    warps: Vec<Warp>,
    Tuned { covariance, link, noise, offsets, mut noises }: Tuned,
    seen: &Observations,
    seed: Seed,
    progress: &Progress,
) -> Result<Process, Error> {
    let most = if seen.len() <= Cap::ProcessExactRecipes.most() { seen.len() } else { Cap::ProcessPoints.most() };
    let kept = seen.at_most(most, seed.label("inducing"));
    // An inducing point stands for several rows, so more is known there than its own measurement tells.
    let share = kept.len() as f64 / seen.len() as f64;
    let points = warp(&warps, &seen.x.select_rows(&kept));
    let latent = link.latent(&seen.y);
    let noise = noise + offsets;
    let offsets = if kept.len() == seen.len() {
        Offsets { variance: offsets, groups: seen.groups.clone() }
    } else {
        // Inducing points belong to no group, so offsets count as noise.
        noises.iter_mut().for_each(|noise| *noise += offsets);
        Offsets::default()
    };
    let known = kept.iter().map(|&at| share * noises[at]).collect();
    let mut process = Process {
        warps,
        covariance,
        points,
        weights: vec![],
        link,
        noise,
        noises: known,
        offsets,
        cache: Cache::default(),
    };
    let packed = Packed::new(&process.points);
    let whitener = factor(&process.gram(&packed))?;
    process.weights = if kept.len() == seen.len() {
        whitener.solve(&latent)
    } else {
        project(&process, &packed, &seen.x, &latent, &noises, progress)?
    };
    process.cache = Cache { packed: packed.into(), whitener: whitener.into() };
    Ok(process)
}

fn factor(gram: &Matrix) -> Result<Whitener, Error> {
    Whitener::new(gram).ok_or_else(|| Error::Unsolvable { model: "gp".into() })
}

/// The subset of regressors (Rasmussen and Williams 2006, section 8.3.1): ridge regression of every row on its
/// whitened covariances with the inducing points.
fn project(
    process: &Process,
    packed: &Packed,
    x: &Matrix,
    y: &[f64],
    noises: &[f64],
    progress: &Progress,
) -> Result<Vec<f64>, Error> {
    let size = process.points.rows();
    let jitter: Vec<f64> = process.points.iter_rows().map(|point| 1e-8 * process.covariance.variance(point)).collect();
    let basis = factor(&gram(&process.covariance, &process.points, packed, &jitter))?;
    let mut normal = Matrix::from_fn(size, size, |a, b| f64::from(a == b));
    let mut right = vec![0.0; size];
    for rows in (0..y.len()).collect::<Vec<_>>().chunks(BLOCK) {
        progress.check()?;
        let cross = Pairs::new(&process.covariance, packed).between(&process.warp(&x.select_rows(rows)));
        let mut features = basis.whiten(view(&cross));
        for (at, &row) in rows.iter().enumerate() {
            add_scaled(&mut right, y[row] / noises[row], features.row(at));
            features.row_mut(at).iter_mut().for_each(|value| *value /= noises[row].sqrt());
        }
        add_scaled(normal.values_mut(), 1.0, product(view(&features).transpose(), view(&features)).values());
    }
    let solution = Matrix::new(1, size, factor(&normal)?.solve(&right));
    Ok(product(view(&solution), view(basis.matrix())).into_values())
}
