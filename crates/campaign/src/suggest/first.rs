//! The one experiment of a batch to make first, for a reader who wants one answer.

use jominy_base::statistics::range;
use jominy_learn::Skill;
use serde::Serialize;

use super::Outcome;

/// An experiment counts as likely to meet the limits from the first of these chances that any reaches.
const LIKELY: [f64; 2] = [0.7, 0.5];

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct First {
    /// Its place in the batch.
    pub place: usize,
    pub why: Why,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Why {
    BestPredicted,
    /// Among those that are likely to meet the limits.
    BestWithinLimits,
    /// Its worst standing among several goals is the least bad.
    Compromise,
    Likeliest,
}

impl Outcome {
    /// Goals whose model shows no skill have no say. None where that leaves nothing to choose by.
    pub fn first(&self) -> Option<First> {
        let skilled = || self.targets.iter().filter(|demand| demand.skill != Some(Skill::None));
        let recipe = |place: usize| &self.experiments[place].recipe;
        let all = 0..self.experiments.len();
        let knows_limits = self.targets.iter().all(|demand| {
            demand.skill != Some(Skill::None) || !(demand.spec.has_limits() || demand.spec.limits_words())
        });
        let chance = |place: usize| recipe(place).chance.filter(|_| knows_limits);
        let reaching =
            |least: f64| all.clone().filter(|&place| chance(place).is_none_or(|chance| chance >= least)).collect();
        let likely: Vec<usize> =
            LIKELY.into_iter().map(reaching).find(|places: &Vec<usize>| !places.is_empty()).unwrap_or_default();
        let standings = skilled().filter_map(|demand| {
            let sense = demand.spec.sense()?;
            let merits =
                likely.iter().map(|&place| Some(sense.merit(recipe(place).predictions.get(&demand.target)?.mean)));
            let merits: Vec<f64> = merits.collect::<Option<_>>()?;
            let (worst, best) = range(merits.iter().copied());
            Some(merits.iter().map(|merit| (merit - worst) / (best - worst).max(f64::MIN_POSITIVE)).collect())
        });
        let standings: Vec<Vec<f64>> = standings.collect();
        if likely.is_empty() || standings.is_empty() {
            let chances = all.filter_map(|place| Some((place, chance(place)?)));
            return chances
                .rev()
                .max_by(|a, b| a.1.total_cmp(&b.1))
                .map(|(place, _)| First { place, why: Why::Likeliest });
        }
        // The small sum settles ties, as between two experiments that are each the worst in one goal.
        let worth = |at: usize| {
            let own = standings.iter().map(|standing| standing[at]);
            own.clone().fold(f64::INFINITY, f64::min) + 1e-3 * own.sum::<f64>()
        };
        let place = likely[(0..likely.len()).rev().max_by(|&a, &b| worth(a).total_cmp(&worth(b)))?];
        let why = match (standings.len(), chance(place)) {
            (1, None) => Why::BestPredicted,
            (1, Some(_)) => Why::BestWithinLimits,
            _ => Why::Compromise,
        };
        Some(First { place, why })
    }
}
