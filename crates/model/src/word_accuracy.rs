//! How well a target of words is predicted, on rows that its model has not seen.

use std::collections::BTreeMap;

use jominy_base::caps::Capped;
use jominy_base::statistics::mean;
use jominy_data::Dataset;
use jominy_learn::{HeldOut, Scheme, Skill};
use serde::Serialize;

use crate::pipeline::WordModel;
use crate::words::likeliest;

/// Stated chances are checked in so many bands, each with about as many cases.
const BANDS: usize = 6;
/// Of the baseline's Brier score. A smaller gain is as likely luck.
const LEAST_GAIN: f64 = 0.05;

#[derive(Clone, Debug, Serialize)]
pub struct WordAccuracy {
    pub target: String,
    pub name: String,
    pub words: Vec<String>,
    pub counts: Vec<usize>,
    /// None where only one word was ever seen, so that there was nothing to learn.
    pub cv: Option<Scheme>,
    /// Where given, the figures are for a new one of these.
    pub group: Option<String>,
    pub skill: Skill,
    #[serde(flatten)]
    pub score: Score,
    /// Of always giving each word its share of the training rows.
    pub baseline: Score,
    /// For each true word, how often each word was the likeliest.
    pub confusion: Vec<Vec<usize>>,
    /// The mean of some stated chances, and the share of those that came true.
    pub reliability: Vec<(f64, f64)>,
    pub caps: Vec<Capped>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Score {
    /// The share of rows whose likeliest word was the true one.
    pub right: f64,
    /// The mean squared distance from certainty of the true word.
    pub brier: f64,
}

/// One held-out row: its true word, and each word's chance.
struct Case {
    word: usize,
    chances: Vec<f64>,
}

impl WordAccuracy {
    pub(crate) fn new(model: &WordModel, dataset: &Dataset) -> Self {
        let first = model.chances.targets.first().map(|part| &part.predictor);
        let cases = held_out(model, |row| row.predicted);
        let score = Score::of(&cases);
        // A fold's commonest word is the one that its held-out rows have least of, which would flatter the model.
        let commonest =
            model.counts.iter().copied().max().unwrap_or(0) as f64 / model.counts.iter().sum::<usize>() as f64;
        let baseline = Score { right: commonest, ..Score::of(&held_out(model, |row| row.baseline)) };
        let mut confusion = vec![vec![0; model.words.len()]; model.words.len()];
        cases.iter().for_each(|case| confusion[case.word][likeliest(&case.chances)] += 1);
        Self {
            target: model.header.clone(),
            name: model.name.clone(),
            words: model.words.clone(),
            counts: model.counts.clone(),
            cv: first.map(|predictor| predictor.validation.scheme),
            group: first
                .and_then(|predictor| predictor.within_groups.as_ref())
                .and(dataset.groups.as_ref())
                .map(|groups| groups.header.clone()),
            skill: model.skill(),
            reliability: reliability(model, &cases),
            caps: first.map(|_| model.chances.caps(0)).unwrap_or_default(),
            score,
            baseline,
            confusion,
        }
    }
}

impl WordModel {
    /// By the share of the baseline's Brier score that the model removes, provided that some word is told beyond chance.
    pub fn skill(&self) -> Skill {
        let is_proven = self.chances.targets.iter().any(|part| part.predictor.validation.skill() != Skill::None);
        match self.gain() {
            _ if !is_proven || !self.beats_the_average() => Skill::None,
            ..0.3 => Skill::Weak,
            ..0.6 => Skill::Fair,
            _ => Skill::Good,
        }
    }

    pub fn beats_the_average(&self) -> bool {
        self.gain() >= LEAST_GAIN
    }

    fn gain(&self) -> f64 {
        let brier = |chance| Score::of(&held_out(self, chance)).brier;
        1.0 - brier(|row| row.predicted) / brier(|row| row.baseline)
    }
}

impl Score {
    fn of(cases: &[Case]) -> Self {
        let distance = |case: &Case| {
            (0..case.chances.len()).map(|word| (case.chances[word] - f64::from(word == case.word)).powi(2)).sum()
        };
        let over = |part: &dyn Fn(&Case) -> f64| mean(&cases.iter().map(part).collect::<Vec<_>>());
        Self { right: over(&|case| f64::from(likeliest(&case.chances) == case.word)), brier: over(&distance) }
    }
}

/// The rows that every word's model held out, each by its first repeat.
fn held_out(model: &WordModel, chance: fn(&HeldOut) -> f64) -> Vec<Case> {
    let mut rows = BTreeMap::<usize, Vec<&HeldOut>>::new();
    for (at, part) in model.chances.targets.iter().enumerate() {
        for held in &part.predictor.validation.held_out {
            let parts = rows.entry(held.row).or_default();
            parts.extend((parts.len() == at).then_some(held));
        }
    }
    let other = (0..model.words.len()).find(|word| model.counts[*word] > 0 && !model.modelled.contains(word));
    let case = |parts: Vec<&HeldOut>| {
        let word = parts.iter().position(|held| held.measured > 0.5).map(|at| model.modelled[at]).or(other)?;
        Some(Case { word, chances: model.complete(&parts.into_iter().map(chance).collect::<Vec<_>>()) })
    };
    rows.into_values().filter(|parts| parts.len() == model.modelled.len()).filter_map(case).collect()
}

fn reliability(model: &WordModel, cases: &[Case]) -> Vec<(f64, f64)> {
    let stated = |case: &Case| {
        model.modelled.iter().map(|&word| (case.chances[word], f64::from(word == case.word))).collect::<Vec<_>>()
    };
    let mut claims: Vec<(f64, f64)> = cases.iter().flat_map(stated).collect();
    claims.sort_by(|a, b| a.0.total_cmp(&b.0));
    let band = |claims: &[(f64, f64)]| {
        let (stated, happened): (Vec<f64>, Vec<f64>) = claims.iter().copied().unzip();
        (mean(&stated), mean(&happened))
    };
    claims.chunks(claims.len().div_ceil(BANDS).max(5)).map(band).collect()
}
