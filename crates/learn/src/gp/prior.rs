//! What is believed of a process's settings before any data.
//!
//! Every setting but the bend is positive, with a normal logarithm. Settings are written as their centres plus
//! multiples of independent standard scores; one score that moves several settings is what draws them together.

use super::covariance::Shape;
use super::warp::Spacing;

/// Places in the list of settings. `PER_INPUT` settings follow for each input, and then a noise factor for each row.
pub(super) const SIGNAL: usize = 0;
pub(super) const ROUGHNESS: usize = 1;
pub(super) const NOISE: usize = 2;
pub(super) const BEND: usize = 3;
pub(super) const OFFSETS: usize = 4;
const SHARED: usize = 5;
/// Places among one input's settings.
pub(super) const RATE: usize = 0;
pub(super) const ROUGH_RATE: usize = 1;
pub(super) const ADDITIVE: usize = 2;
pub(super) const SLOPE: usize = 3;
const PER_INPUT: usize = 4;

/// The logarithm of a term that is left out.
const OFF: f64 = f64::NEG_INFINITY;

/// One view of what surfaces are likely. Sizes are logarithms of variances, for a target of variance 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hyperprior {
    pub spacing: Spacing,
    pub shape: Shape,
    pub signal: f64,
    pub roughness: f64,
    pub additive: f64,
    pub noise: f64,
    /// How far one input's length scale may stray from the others', in logs.
    pub relevance: f64,
    /// How far one row's noise variance may stray from the others', in logs.
    pub outliers: f64,
    /// The deviation of the link's bend.
    pub bend: f64,
    /// How far beyond its training range an input is followed, as a share of that range.
    pub margin: f64,
}

impl Hyperprior {
    pub const PLAIN: Self = Self {
        spacing: Spacing::Even,
        shape: Shape::Matern,
        signal: 0.0,
        roughness: OFF,
        additive: OFF,
        noise: -2.5,
        relevance: 0.8,
        outliers: 0.0,
        bend: 0.0,
        margin: 0.6,
    };
    /// Slow to call an input irrelevant, since it must follow trends past what was measured.
    pub const PILOT: Self = Self { noise: -3.0, relevance: 0.4, ..Self::PLAIN };
    /// Each input acts mostly alone, by a trend and a random walk, as the run order does.
    pub const DRIFTING: Self = Self { signal: -1.0, additive: -2.5, ..Self::PLAIN };
    /// Every member of a blend may bend the target. On 12 to 24 rows, following trends less far erred less.
    const BLENDED: Self = Self { bend: 1.0, margin: 0.3, ..Self::PLAIN };
    const JAGGED: Self = Self { signal: -1.0, roughness: 0.0, ..Self::BLENDED };

    pub const SMOOTH: Self = Self { noise: -1.7, relevance: 0.2, outliers: 0.8, ..Self::BLENDED };
    pub const ADDITIVE: Self = Self { signal: -2.0, additive: -1.5, outliers: 0.7, ..Self::BLENDED };
    pub const ROUGH: Self = Self { spacing: Spacing::Unskewed, relevance: 0.3, outliers: 0.7, ..Self::JAGGED };
    pub const RANKED: Self = Self { spacing: Spacing::Ranked, noise: -3.2, relevance: 1.2, ..Self::JAGGED };
}

impl Hyperprior {
    /// Results of 0 and 1 can show no bend, and no row's own noise.
    pub const fn for_chances(self) -> Self {
        Self { bend: 0.0, outliers: 0.0, ..self }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Prior {
    pub inputs: usize,
    centres: Vec<f64>,
    /// For each score, the settings that it moves and how far.
    moves: Vec<Vec<(usize, f64)>>,
}

pub(super) fn of_input(input: usize, setting: usize) -> usize {
    SHARED + PER_INPUT * input + setting
}

impl Prior {
    /// `factors` lists the inputs that share one relevance: a number alone, or the levels of a category.
    pub fn new(hyperprior: &Hyperprior, factors: &[Vec<usize>], rows: usize) -> Self {
        let inputs = factors.iter().map(Vec::len).sum();
        let crowd = (factors.len().max(1) as f64).ln();
        // With more inputs, each is expected to explain less.
        let of_each = [-0.5 - 0.5 * crowd, 0.3 - crowd, hyperprior.additive - crowd, -2.0 - crowd];
        let shared = [hyperprior.signal, hyperprior.roughness, hyperprior.noise, 0.0, -2.5];
        let mut prior =
            Self { inputs, centres: [&shared[..], &of_each.repeat(inputs), &vec![0.0; rows]].concat(), moves: vec![] };
        for (setting, sd) in [(SIGNAL, 2.5), (ROUGHNESS, 2.0), (NOISE, 1.5), (OFFSETS, 1.5), (BEND, hyperprior.bend)] {
            prior.add_score([(setting, sd)]);
        }
        for (setting, sd) in [(RATE, 1.0), (ROUGH_RATE, 1.0), (ADDITIVE, 1.7), (SLOPE, 2.0)] {
            prior.add_score((0..inputs).map(|input| (of_input(input, setting), sd)));
        }
        let relevance =
            [(RATE, hyperprior.relevance), (ROUGH_RATE, hyperprior.relevance), (ADDITIVE, 1.5), (SLOPE, 1.0)];
        for factor in factors {
            prior.add_score(
                factor.iter().flat_map(|&input| relevance.map(|(setting, sd)| (of_input(input, setting), sd))),
            );
        }
        (0..rows).for_each(|row| prior.add_score([(of_input(inputs, row), hyperprior.outliers)]));
        prior
    }

    fn add_score(&mut self, moves: impl IntoIterator<Item = (usize, f64)>) {
        let moves: Vec<_> = moves.into_iter().filter(|&(at, sd)| sd > 0.0 && self.centres[at] != OFF).collect();
        self.moves.extend((!moves.is_empty()).then_some(moves));
    }

    pub fn fix(&mut self, setting: usize, value: f64) {
        self.centres[setting] = value.ln();
        self.moves.iter_mut().for_each(|moves| moves.retain(|&(at, _)| at != setting));
        self.moves.retain(|moves| !moves.is_empty());
    }

    /// The cost's curvature along each score, from the likelihood's along each setting.
    pub fn curvatures(&self, of_settings: &[f64]) -> Vec<f64> {
        self.moves
            .iter()
            .map(|moves| 1.0 + moves.iter().map(|&(at, sd)| sd * sd * of_settings[at]).sum::<f64>())
            .collect()
    }

    pub fn settings(&self, scores: &[f64]) -> Vec<f64> {
        let mut settings = self.centres.clone();
        for (moves, score) in self.moves.iter().zip(scores) {
            moves.iter().for_each(|&(at, sd)| settings[at] += sd * score);
        }
        settings
    }

    /// Turns a gradient by the settings into one by the scores.
    pub fn by_scores(&self, by_settings: &[f64]) -> impl Iterator<Item = f64> {
        self.moves.iter().map(|moves| moves.iter().map(|&(at, sd)| sd * by_settings[at]).sum())
    }
}
