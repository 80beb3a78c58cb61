//! Which model the default strategy judges its objectives by, and how boldly.
//!
//! Finding the best recipe is another job than predicting every recipe well, and it changes as a campaign grows.

use jominy_base::{Progress, Seed};
use jominy_model::Pipeline;
use jominy_plan::{Candidates, Goal, Rule, Sense, Want};

use super::guide::Guide;
use super::surface::Surface;
use crate::Error;

/// Up to this many measurements, a campaign is still looking for the right hill.
const YOUNG: usize = 100;
/// Each quarter of its batch goes by the prediction plus so many deviations. Under 1.5 throughout it sticks on the first
/// hill, and at 3 throughout it never climbs one.
const BOLDNESS: [f64; 4] = [1.4, 1.8, 2.2, 2.6];

/// Each model comes with the place of its target.
pub(super) enum Steering<'a> {
    /// By the models whose predictions are printed.
    Validated,
    /// One objective, among listed candidates or with many rows.
    Ranks(usize, Box<Guide<'a>>),
    /// One objective of a young campaign in a space.
    Search(usize, Box<Surface<'a>>),
    /// Several objectives of a young campaign.
    TradeOff(Vec<(usize, Surface<'a>)>),
}

impl<'a> Steering<'a> {
    pub fn fit(pipeline: &'a Pipeline, candidates: Candidates, seed: Seed, progress: &Progress) -> Result<Self, Error> {
        let modelled = pipeline.targets.iter().enumerate().filter_map(|(at, target)| Some((at, target.spec.sense()?)));
        let objectives = modelled.clone().count() + pipeline.computed.iter().filter_map(|own| own.spec.sense()).count();
        let steered: Vec<(usize, Sense)> = modelled.filter(|(_, sense)| !matches!(sense, Sense::Aim(_))).collect();
        let is_young = steered.iter().all(|&(target, _)| pipeline.targets[target].measured.rows.len() <= YOUNG);
        let surface = |(target, sense), space| Surface::fit(pipeline, target, sense, space, seed, progress);
        Ok(match (objectives, &steered[..], candidates) {
            (1, &[only], Candidates::Space(space)) if is_young => {
                Self::Search(only.0, surface(only, Some(space))?.into())
            }
            (1, &[(target, sense)], _) => {
                Self::Ranks(target, Guide::fit(pipeline, target, sense, seed, progress)?.into())
            }
            (2.., [_, ..], _) if is_young => {
                let surfaces = steered.iter().map(|&each| Ok((each.0, surface(each, None)?)));
                Self::TradeOff(surfaces.collect::<Result<_, Error>>()?)
            }
            _ => Self::Validated,
        })
    }

    /// A target's goal, as it is steered. Limits are always judged by the validated model.
    pub fn steer(&'a self, target: usize, goal: Goal<'a>) -> Goal<'a> {
        match self {
            _ if !matches!(goal.want, Want::Best(_)) => goal,
            Self::Ranks(own, guide) if *own == target => Goal {
                model: &**guide,
                want: Want::Best(Sense::Maximize),
                measured: guide.measured.clone(),
                error: None,
            },
            Self::Search(own, surface) if *own == target => Goal { model: &**surface, ..goal },
            Self::TradeOff(surfaces) => match surfaces.iter().find(|(own, _)| *own == target) {
                Some((_, surface)) => Goal { model: surface, ..goal },
                None => goal,
            },
            _ => goal,
        }
    }

    /// A rule for each pick, where the strategy's own do not serve. They explore enough as they are.
    pub fn rules(&self, count: usize, candidates: Candidates) -> Option<Vec<Rule>> {
        // A batch of one takes a middling rung.
        let rung = |pick: usize| Rule::Bound { deviations: BOLDNESS[BOLDNESS.len() * (2 * pick + 1) / (2 * count)] };
        match (self, candidates) {
            (Self::Search(..), _) => Some((0..count).map(rung).collect()),
            // In a space, the chance of a gain alone would creep along in the smallest steps. A pool has none so small.
            (Self::TradeOff(_), Candidates::Pool { .. }) => Some(vec![Rule::Chance; count]),
            _ => None,
        }
    }
}
