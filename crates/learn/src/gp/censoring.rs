//! Results that are only bounds, by expectation propagation (Minka 2001; Ertin 2007 for this likelihood).
//!
//! Each bound is stood in for by a value with a variance of its own, such that the process then believes of that row
//! what the other rows and the bound together imply. Learning the settings and moving the stand-ins take turns.

use jominy_base::caps::Cap;
use jominy_base::{Progress, Seed};

use super::conditioning::condition;
use super::tuning::Tuned;
use super::{Gp, Link, Observations, Process, Warp};
use crate::{Bound, Error, Prepared, Sample};

/// How often the settings are learnt, and how often the stand-ins then move.
const ROUNDS: usize = 5;
const SWEEPS: usize = 5;
/// All stand-ins move at once, so each goes only this share of its way.
const DAMPING: f64 = 0.6;
/// The variance of a stand-in at first, when it sits on its limit, for a target of variance 1.
const FIRST_DOUBT: f64 = 0.1;

/// A bound among the observations.
struct Site {
    place: usize,
    row: usize,
    bound: Bound,
}

impl Gp {
    /// Each row that is a bound, and the value to be expected of it. The link must not bend.
    pub(crate) fn beyond_bounds(
        &self,
        prepared: &Prepared,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Vec<(usize, f64)>, Error> {
        let all = Observations::with_bounds_apart(prepared, &Sample::all(prepared.rows()));
        let mut seen = all.subset(&all.at_most(Cap::ProcessPoints.most(), seed.label("rows")));
        let places = seen.at_most(Cap::ProcessTuningRecipes.most(), seed.label("tune"));
        let warps = self.warps(&prepared.features, &all);
        let drawn = sites(prepared, &seen);
        drawn.iter().for_each(|site| seen.doubts[site.place] = FIRST_DOUBT);
        let mut expected = vec![None; prepared.rows()];
        let mut learn = |seen: &mut Observations| {
            let tuned = self.tune(&prepared.features, &warps, seen, &places);
            for _ in 0..SWEEPS {
                let others = believe(&warps, &tuned, seen, progress)?.without_each(&seen.y);
                for site in &drawn {
                    expected[site.row] = Some(site.update(prepared.y[site.row], others[site.place], seen));
                }
            }
            Ok::<_, Error>(tuned)
        };
        (1..ROUNDS).try_for_each(|_| learn(&mut seen).map(drop))?;
        let tuned = learn(&mut seen)?;
        Ok(with_the_rest(prepared, &believe(&warps, &tuned, &seen, progress)?, expected))
    }
}

fn sites(prepared: &Prepared, seen: &Observations) -> Vec<Site> {
    let site =
        |(place, rows): (usize, &Vec<usize>)| Some(Site { place, row: rows[0], bound: prepared.bounds[rows[0]]? });
    seen.rows.iter().enumerate().filter_map(site).collect()
}

/// The process at these settings, given the stand-ins as they now are.
fn believe(warps: &[Warp], tuned: &Tuned, seen: &Observations, progress: &Progress) -> Result<Process, Error> {
    progress.check()?;
    let Link { width, scale, .. } = tuned.link;
    let noise = |(weight, doubt): (&f64, &f64)| tuned.noise / weight + doubt / (width * scale).powi(2);
    let noises = seen.weights.iter().zip(&seen.doubts).map(noise).collect();
    condition(warps.to_vec(), Tuned { noises, ..tuned.clone() }, seen, Seed::default(), progress)
}

impl Site {
    /// Moves the stand-in, given the mean and variance that the others give it. Gives the expected result.
    fn update(&self, limit: f64, (mean, variance): (f64, f64), seen: &mut Observations) -> f64 {
        let doubt = seen.doubts[self.place];
        let variance = (variance - doubt).max(1e-8);
        let tail = self.bound.tail(limit, mean, variance.sqrt());
        let narrowing = tail.narrowing().clamp(1e-4, 1.0 - 1e-4);
        // Far past its limit a bound tells nothing, and its stand-in rests on the mean.
        let value = mean + (tail.mean() - mean) / narrowing;
        let new = DAMPING * narrowing / (variance * (1.0 - narrowing));
        let old = (1.0 - DAMPING) / doubt;
        seen.y[self.place] = (new * value + old * seen.y[self.place]) / (new + old);
        seen.doubts[self.place] = 1.0 / (new + old);
        tail.mean()
    }
}

/// Bounds that were not drawn are judged by the process that the drawn rows gave.
fn with_the_rest(prepared: &Prepared, process: &Process, expected: Vec<Option<f64>>) -> Vec<(usize, f64)> {
    let judge = |row: usize, bound: Bound| {
        let found = process.estimate(&prepared.x.select_rows(&[row]));
        bound.tail(prepared.y[row], found.mean[0], found.spread[0].hypot(process.noise_sd())).mean()
    };
    let bounds = prepared.bounds.iter().enumerate().filter_map(|(row, bound)| Some((row, (*bound)?)));
    bounds.map(|(row, bound)| (row, expected[row].unwrap_or_else(|| judge(row, bound)))).collect()
}
