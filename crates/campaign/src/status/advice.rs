//! Whether another round is worth its lab days. These are rules of thumb, and the manual states them.

use jominy_data::Observation;
use jominy_data::spec::TargetSpec;
use serde::Serialize;

use super::contest::Step;
use super::scores::Score;
use crate::best::merit;

/// Predictions whose error is within this multiple of the measurement error are as good as they will get.
const AT_FLOOR: f64 = 1.3;
/// Fewer results than this say too little of a round's error.
const FEWEST_SCORED: usize = 4;
/// A search has stalled after this many rounds and this many experiments without a gain.
const STALLED: (usize, usize) = (2, 12);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Advice {
    /// No experiment meets every limit yet.
    NotMet,
    /// No prediction has met its measurement yet.
    TooEarly,
    /// There was nothing before the latest round for it to beat.
    FirstResults,
    /// The latest round beat the earlier best by more than the measurement error.
    Improving,
    /// No such gain, but the model has more to learn.
    Learning,
    /// The target has only limits, and one experiment meets them all.
    Met,
    /// No gain, and predictions are about as good as the measurements.
    AtMeasurementError,
    Stalled,
}

impl Advice {
    pub(super) fn new(spec: &TargetSpec, progress: &[Step], scores: &[Score], noise: Option<f64>) -> Option<Self> {
        let (latest, _) = (progress.last()?, merit(spec, 0.0)?);
        if !latest.best.is_some_and(|best| spec.is_met_by(Observation::new(best, latest.bound, Default::default()))) {
            return Some(Self::NotMet);
        }
        if spec.goal.is_none() && (spec.aim.is_none() || spec.within.is_some()) {
            return Some(Self::Met);
        }
        let Some(score) = scores.last() else { return Some(Self::TooEarly) };
        let worth = |step: &Step| step.best.and_then(|best| merit(spec, best)).unwrap_or(f64::NEG_INFINITY);
        let since =
            progress.iter().rev().take_while(|step| worth(latest) - worth(step) <= noise.unwrap_or(0.0)).count();
        let idle = &progress[progress.len() + 1 - since..];
        Some(if progress.len() == 1 {
            Self::FirstResults
        } else if idle.is_empty() {
            Self::Improving
        } else if score.count >= FEWEST_SCORED && noise.is_some_and(|noise| score.rmse <= AT_FLOOR * noise) {
            Self::AtMeasurementError
        } else if idle.len() >= STALLED.0 && idle.iter().map(|step| step.experiments).sum::<usize>() >= STALLED.1 {
            Self::Stalled
        } else {
            Self::Learning
        })
    }

    pub fn goes_on(self) -> bool {
        matches!(self, Self::NotMet | Self::TooEarly | Self::FirstResults | Self::Improving | Self::Learning)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use jominy_data::spec::Goal;

    fn advise(spec: &TargetSpec, bests: &[f64], rmse: f64) -> Option<Advice> {
        let steps: Vec<_> = bests
            .iter()
            .zip(0..)
            .map(|(&best, round)| Step { round, experiments: 8, best: Some(best), bound: None })
            .collect();
        let scores: Vec<_> = steps[1..]
            .iter()
            .map(|step| Score {
                round: step.round,
                count: 8,
                rmse,
                bias: 0.0,
                inside: 7,
                metrics: jominy_learn::Metrics::new(&[0.0], &[rmse]),
            })
            .collect();
        Advice::new(spec, &steps, &scores, Some(4.0))
    }

    #[test]
    fn a_goal_is_pursued_until_gains_drown_in_the_noise() {
        let most = TargetSpec { goal: Some(Goal::Maximize), ..TargetSpec::default() };
        assert_eq!(advise(&most, &[90.0], 17.0), Some(Advice::TooEarly));
        assert_eq!(advise(&most, &[90.0, 99.0], 4.5), Some(Advice::Improving));
        assert_eq!(advise(&most, &[90.0, 99.0, 101.0], 17.0), Some(Advice::Learning));
        assert_eq!(advise(&most, &[90.0, 99.0, 101.0], 4.5), Some(Advice::AtMeasurementError));
        assert_eq!(advise(&most, &[90.0, 99.0, 101.0, 101.0], 17.0), Some(Advice::Stalled));
        let first = [Step { round: 1, experiments: 8, best: Some(90.0), bound: None }];
        let metrics = jominy_learn::Metrics::new(&[0.0], &[9.0]);
        let score = Score { round: 1, count: 8, rmse: 9.0, bias: 0.0, inside: 7, metrics };
        assert_eq!(Advice::new(&most, &first, &[score], None), Some(Advice::FirstResults));
        let least = TargetSpec { goal: Some(Goal::Minimize), ..TargetSpec::default() };
        assert_eq!(advise(&least, &[90.0, 80.0], 17.0), Some(Advice::Improving));
    }

    #[test]
    fn limits_are_pursued_until_they_are_met() {
        let limit = TargetSpec { at_least: Some(100.0), ..TargetSpec::default() };
        assert_eq!(advise(&limit, &[90.0, 99.0, 99.0, 99.0], 4.0), Some(Advice::NotMet));
        assert_eq!(advise(&limit, &[90.0, 101.0], 17.0), Some(Advice::Met));
        assert_eq!(advise(&TargetSpec::default(), &[90.0, 101.0], 17.0), None);
    }
}
