//! The strategies by name, and the rule by which each makes each pick of a batch.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Brief, Want};
use crate::Error;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    #[default]
    Auto,
    /// Expected improvement; of the hypervolume, for several goals.
    Ei,
    /// Probability of improvement.
    Pi,
    /// The mean plus two deviations.
    Ucb,
    Explore,
    /// A quarter each by improvement on the best measurement, improvement on the best prediction, mean and deviation.
    Portfolio,
    /// Evenly over the predicted values and far apart, as one might pick by hand.
    Spread,
    Random,
}

/// How one experiment is picked, and so the reason given for it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "rule", rename_all = "snake_case")]
pub enum Rule {
    /// Among listed candidates, the largest chance of being one of the best few that are left. That bar falls as the
    /// good ones are used up, and stays high while much is unknown. In a searched space, which never runs out, it is a
    /// bound of `beta` deviations. A `beta` of 1 is usual, and more explores more.
    Promise {
        beta: f64,
    },
    /// The best mean plus so many deviations.
    Bound {
        deviations: f64,
    },
    /// The largest expected gain on the best experiment so far, judged by the model so that luck does not set the bar.
    Gain,
    /// The largest chance of such a gain.
    Chance,
    /// The largest expected gain on the best measurement, by the deviation less the measurement error.
    GainOnMeasured,
    /// The same on the best prediction of any candidate. This is not the knowledge gradient, though called so at times.
    GainOnPredicted,
    Mean,
    /// Where the models know least.
    Doubt,
    /// The furthest from every other experiment, within one of `bands` equal parts of the predicted range.
    Band {
        band: usize,
        bands: usize,
    },
    /// The furthest from every other experiment.
    Gap,
    Random,
}

impl Strategy {
    pub const ALL: [Self; 8] =
        [Self::Auto, Self::Ei, Self::Pi, Self::Ucb, Self::Explore, Self::Portfolio, Self::Spread, Self::Random];

    pub fn name(self) -> &'static str {
        ["auto", "ei", "pi", "ucb", "explore", "portfolio", "spread", "random"][self as usize]
    }

    /// One rule for each pick of a batch.
    pub fn rules(self, count: usize, brief: &Brief) -> Vec<Rule> {
        let objectives = brief.goals.iter().filter(|goal| matches!(goal.want, Want::Best(_))).count();
        let aimless = brief.goals.iter().all(|goal| goal.want == Want::Known);
        let rule = |pick: usize| match self {
            Self::Random => Rule::Random,
            _ if brief.goals.is_empty() => Rule::Gap,
            Self::Spread => Rule::Band { band: count - 1 - pick, bands: count },
            _ if aimless => Rule::Doubt,
            Self::Explore => Rule::Doubt,
            // Expected volume alone keeps chasing the front's far ends, where the models know least.
            Self::Auto if objectives > 1 && 4 * pick < 3 * count => Rule::Chance,
            Self::Auto if objectives > 1 => Rule::Gain,
            Self::Auto => Rule::Promise { beta: 1.0 },
            Self::Ei => Rule::Gain,
            Self::Pi => Rule::Chance,
            Self::Ucb => Rule::Bound { deviations: 2.0 },
            Self::Portfolio => [Rule::GainOnMeasured, Rule::GainOnPredicted, Rule::Mean, Rule::Doubt][4 * pick / count],
        };
        (0..count).map(rule).collect()
    }
}

impl Rule {
    /// Whether the rule's best row is worth climbing to. The others pick among random rows.
    pub(super) fn climbs(self) -> bool {
        !matches!(self, Self::Band { .. } | Self::Gap | Self::Random)
    }
}

impl FromStr for Strategy {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|strategy| strategy.name().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            Error::UnknownStrategy { name: name.into(), known: Self::ALL.map(|strategy| strategy.name().into()).into() }
        })
    }
}
