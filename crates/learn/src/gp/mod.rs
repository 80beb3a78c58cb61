//! Gaussian process regression with a length scale for each input, set by the marginal likelihood under priors.

mod conditioning;
mod covariance;
mod factor;
mod likelihood;
mod observations;
mod posterior;
mod prior;
mod process;
mod warp;

use jominy_base::{Progress, Seed};

pub use covariance::{Covariance, Shape};
use observations::Observations;
pub use posterior::Posterior;
use prior::{Belief, Prior};
pub use process::Process;
pub use warp::Warp;

use crate::statistics::range;
use crate::{Domain, Error, Parameter, Prepared, Sample, Settings};

/// The settings are learnt from at most this many recipes.
const MOST_TO_TUNE: usize = 320;
/// How far beyond its training range an input is followed, as a share of that range.
const MARGIN: f64 = 0.15;

/// What is not set is learnt. Setting `length` gives the textbook process: one length scale, on the inputs as scaled.
#[derive(Clone, Debug, PartialEq)]
pub struct Gp {
    shape: Shape,
    length: Option<f64>,
    signal: Option<f64>,
    noise: Option<f64>,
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
        Self { shape, length: settings.real("length"), signal: settings.real("signal"), noise: settings.real("noise") }
    }

    pub fn fit(&self, prepared: &Prepared, sample: &Sample, seed: Seed, progress: &Progress) -> Result<Process, Error> {
        let seen = Observations::new(prepared, sample);
        let warps: Vec<Warp> = (0..seen.x.cols()).map(|column| self.warp(&seen, column)).collect();
        let few = seen.at_most(MOST_TO_TUNE, seed.label("tune"));
        let (covariance, noise) = self.prior(warps.len()).most_probable(&process::warp(&warps, &few.x), &few);
        conditioning::condition(warps, covariance, noise, &seen, seed, progress)
    }

    fn warp(&self, seen: &Observations, column: usize) -> Warp {
        if self.length.is_some() {
            return Warp::identity(column);
        }
        let (low, high) = range(seen.x.column(column));
        let width = if high > low { high - low } else { 1.0 };
        let centre = seen.x.column(column).map(|x| (x - low) / width).sum::<f64>() / seen.len() as f64;
        Warp { column, low, width, bend: 0.0, margin: MARGIN, centre, scale: warp::SPAN }
    }

    fn prior(&self, inputs: usize) -> Prior {
        let or = |given: Option<f64>, centre, sd| given.map_or(Belief { centre, sd }, Belief::fixed);
        let textbook = self.length.is_some();
        Prior {
            shape: self.shape,
            constant: if textbook { 0.0 } else { 1.0 },
            signal: or(self.signal, 0.0, 1.0),
            noise: or(self.noise, -2.5, 1.5),
            linear: or(textbook.then_some(0.0), -2.0, 2.0),
            length: or(self.length, 0.5 + 0.5 * (inputs.max(1) as f64).ln(), 1.0),
            length_scatter: if textbook { 0.0 } else { 1.0 },
        }
    }
}
