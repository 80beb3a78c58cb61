//! Turns a covariance and observations into a process: exactly, or through inducing points when rows are many.

use std::sync::Arc;

use jominy_base::caps::Cap;
use jominy_base::{Progress, Seed};

use super::factor::Whitener;
use super::observations::Observations;
use super::offsets::Offsets;
use super::process::{Cache, Process, warp};
use super::projection::Projection;
use super::tuning::Tuned;
use super::unsolvable;
use super::warp::Warp;
use crate::Error;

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
    if kept.len() == seen.len() {
        let whitener = Whitener::new(&process.gram()).ok_or_else(unsolvable)?;
        process.weights = whitener.solve(&latent);
        process.cache.whitener = whitener.into();
    } else {
        let precisions: Vec<f64> = noises.iter().map(|noise| noise.recip()).collect();
        let mut drawn = vec![0.0; seen.len()];
        for at in seen.at_most(Cap::ProcessFittedRecipes.most(), seed.label("fitted")) {
            drawn[at] = precisions[at];
        }
        let projection = Projection::new(&process, &seen.x, &latent, drawn, progress)?;
        let weights = match projection.precisions == precisions {
            true => projection.weights(),
            false => projection.weights_for_all(&process, &seen.x, &latent, &precisions),
        };
        process.weights = weights.ok_or_else(unsolvable)?;
        process.cache.projection = Some(Arc::new(projection));
    }
    Ok(process)
}
