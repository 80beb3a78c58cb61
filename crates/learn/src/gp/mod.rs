//! Gaussian process regression with a length scale for each input, set by the marginal likelihood under priors.

mod censoring;
mod conditioning;
mod correction;
mod covariance;
mod descent;
mod factor;
mod gradient;
mod likelihood;
mod link;
mod observations;
mod offsets;
mod pairs;
mod posterior;
mod prior;
mod probit;
mod process;
mod projection;
mod tuning;
mod variations;
mod warp;

use conditioning::condition;
pub(crate) use correction::Further;
pub use covariance::{Covariance, Shape};
use jominy_base::caps::Cap;
use jominy_base::statistics::root_mean_square;
use jominy_base::{Progress, Seed};
pub use link::Link;
pub(crate) use observations::Observations;
pub use offsets::Offsets;
use pairs::Packed;
pub use posterior::Posterior;
pub(crate) use prior::Hyperprior;
use prior::{NOISE, OFFSETS, Prior, RATE, SIGNAL, SLOPE, of_input};
pub(crate) use probit::Probit;
pub use process::Process;
use tuning::{Tuned, Tuning};
pub use warp::Warp;
use warp::{SPAN, Spacing};

use crate::{Domain, Error, Feature, Parameter, Prepared, Sample, Settings};

/// What is not set is learnt. Setting `length` gives the textbook process: one length scale, on the inputs as scaled.
#[derive(Clone, Debug, PartialEq)]
pub struct Gp {
    hyperprior: Hyperprior,
    /// Whether it reads the elements' columns.
    elements: bool,
    length: Option<f64>,
    signal: Option<f64>,
    noise: Option<f64>,
    /// The most recipes that its settings are learnt from.
    tuning_recipes: usize,
}

impl Gp {
    pub const PARAMETERS: &[Parameter] = &[
        Parameter { name: "kernel", domain: Domain::Choice(&["matern", "rbf"]) },
        Parameter { name: "length", domain: Domain::Real { low: 1e-3, high: 1e4, log: true } },
        Parameter { name: "signal", domain: Domain::Real { low: 1e-6, high: 1e4, log: true } },
        Parameter { name: "noise", domain: Domain::Real { low: 1e-9, high: 1e3, log: true } },
    ];

    pub fn new(settings: &Settings) -> Self {
        let shape = if settings.word("kernel") == Some("rbf") { Shape::Rbf } else { Shape::Matern };
        let length = settings.real("length");
        let signal = settings.real("signal");
        let noise = settings.real("noise");
        Self { length, signal, noise, ..Self::with(Hyperprior { shape, ..Hyperprior::PLAIN }, true) }
    }

    /// For steering a search. It expects little noise, so that a lone good result is followed up, not explained away.
    pub const SEARCHING: Self =
        Self::with(Hyperprior { signal: 0.3, noise: -3.5, relevance: 0.5, ..Hyperprior::PLAIN }, true);

    pub(crate) const fn with(hyperprior: Hyperprior, elements: bool) -> Self {
        Self {
            hyperprior,
            elements,
            length: None,
            signal: None,
            noise: None,
            tuning_recipes: Cap::ProcessTuningRecipes.most(),
        }
    }

    pub(crate) const fn tuned_on(self, recipes: usize) -> Self {
        Self { tuning_recipes: recipes, ..self }
    }

    pub fn fit(&self, prepared: &Prepared, sample: &Sample, seed: Seed, progress: &Progress) -> Result<Process, Error> {
        let seen = Observations::new(prepared, sample);
        let warps = self.warps(&prepared.features, &seen);
        let tuned =
            self.tune(&prepared.features, &warps, &seen, &seen.at_most(self.tuning_recipes, seed.label("tune")));
        condition(warps, tuned, &seen, seed, progress)
    }

    /// The root mean square error of predicting each of some recipes from the others, at settings learnt from them all.
    pub(crate) fn left_out_error(&self, prepared: &Prepared, seed: Seed, progress: &Progress) -> Result<f64, Error> {
        let all = Observations::new(prepared, &Sample::all(prepared.rows()));
        let seen = all.subset(&all.at_most(self.tuning_recipes, seed));
        let warps = self.warps(&prepared.features, &seen);
        let tuned = self.tune(&prepared.features, &warps, &seen, &Vec::from_iter(0..seen.len()));
        let left_out = condition(warps, tuned, &seen, seed, progress)?.left_out(&seen.y);
        Ok(root_mean_square(left_out.iter().zip(&seen.y).map(|(predicted, y)| predicted - y)))
    }

    fn warps(&self, features: &[Feature], seen: &Observations) -> Vec<Warp> {
        let Hyperprior { spacing, margin, .. } = self.hyperprior;
        let warp = |column: usize| match features[column] {
            _ if self.length.is_some() => Warp::identity(column),
            // A change of level moves two columns.
            Feature::Level { .. } => {
                Warp::learn(column, seen.x.column(column).collect(), Spacing::Even, SPAN / 2.0, margin)
            }
            _ => Warp::learn(column, seen.x.column(column).collect(), spacing, SPAN, margin),
        };
        (0..features.len()).filter(|&at| self.elements || features[at] != Feature::Element).map(warp).collect()
    }

    /// Learns the settings from the observations at `places`.
    fn tune(&self, features: &[Feature], warps: &[Warp], all: &Observations, places: &[usize]) -> Tuned {
        let inputs: Vec<usize> = (0..warps.len()).collect();
        let mut prior = Prior::new(&self.hyperprior, &factors(features, warps), places.len());
        if all.groups.is_empty() || self.length.is_some() {
            prior.fix(OFFSETS, 0.0);
        }
        self.signal.inspect(|&signal| prior.fix(SIGNAL, signal));
        self.noise.inspect(|&noise| prior.fix(NOISE, noise));
        for (input, length) in inputs.iter().filter_map(|&input| Some((input, self.length?))) {
            prior.fix(of_input(input, RATE), 1.0 / length);
            prior.fix(of_input(input, SLOPE), 0.0);
        }
        let seen = &all.subset(places);
        let points = process::warp(warps, &seen.x);
        let shape = self.hyperprior.shape;
        let textbook = self.length.is_some();
        Tuning { prior, shape, textbook, seen, packed: Packed::new(&points), points }.most_probable(all, places)
    }
}

fn unsolvable() -> Error {
    Error::Unsolvable { model: "gp".into() }
}

/// The inputs that share one relevance: a number alone, or the levels of a category.
fn factors(features: &[Feature], warps: &[Warp]) -> Vec<Vec<usize>> {
    let feature = |input: usize| features[warps[input].column];
    let one_category = |&a: &usize, &b: &usize| matches!(feature(a), Feature::Level { .. }) && feature(a) == feature(b);
    Vec::from_iter(0..warps.len()).chunk_by(one_category).map(Vec::from).collect()
}
