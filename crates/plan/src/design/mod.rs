//! First experiments, chosen before there is anything to learn from.

mod filling;
mod levels;
mod optimal;
pub mod orthogonal;
mod surface;

use std::str::FromStr;

use jominy_base::{Cancelled, Generator, Matrix, Progress, Seed};
use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Error, Seen, Space};

pub use optimal::Terms;

/// The most distinct runs in a design, and the most picks in a batch.
pub const MOST_RUNS: usize = 1_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// A Latin hypercube where one fits within the constraints, and otherwise maximin among random rows.
    #[default]
    Auto,
    Orthogonal,
    Factorial,
    Latin,
    Sobol,
    Maximin,
    DOptimal,
    CentralComposite,
    BoxBehnken,
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub method: Method,
    /// The most runs wanted. By default, as many as the method needs or four for each free input.
    pub runs: Option<usize>,
    /// How many levels a range gets in an orthogonal or factorial design. By default, as many as `runs` allows.
    pub levels: Option<usize>,
    /// Rows that are done or planned already. None is repeated, and maximin and D-optimal designs build on them.
    pub existing: Matrix,
}

/// Distinct, allowed rows in random order.
#[derive(Clone, Debug, PartialEq)]
pub struct Design {
    /// Never `Auto`.
    pub method: Method,
    pub rows: Matrix,
    /// The places among `rows` of the centres of a response surface, once for each further time that they are made.
    pub repeats: Vec<usize>,
    /// How many runs the method called for, before any was dropped.
    pub size: usize,
    /// Runs that broke a constraint or repeated another, and were moved to the nearest row that does neither.
    pub moved: usize,
    /// The model that a D-optimal design is best for.
    pub terms: Option<Terms>,
}

impl Method {
    pub const ALL: [Self; 9] = {
        use Method::*;
        [Auto, Orthogonal, Factorial, Latin, Sobol, Maximin, DOptimal, CentralComposite, BoxBehnken]
    };

    pub fn name(self) -> &'static str {
        [
            "auto",
            "orthogonal",
            "factorial",
            "latin",
            "sobol",
            "maximin",
            "d-optimal",
            "central-composite",
            "box-behnken",
        ][self as usize]
    }

    /// Whether its runs, and how many there are, follow from the inputs' levels.
    pub fn is_on_levels(self) -> bool {
        matches!(self, Self::Orthogonal | Self::Factorial | Self::CentralComposite | Self::BoxBehnken)
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let wanted = name.trim().to_lowercase().replace('_', "-");
        Self::ALL.into_iter().find(|method| method.name() == wanted).ok_or_else(|| Error::UnknownDesign {
            name: name.into(),
            known: Self::ALL.map(|method| method.name().into()).into(),
        })
    }
}

impl Design {
    /// A design is one batch, so a variable that a batch shares is held at a middling value.
    pub fn new<E>(space: &Space, request: &Request, seed: Seed, progress: &Progress) -> Result<Self, E>
    where
        E: From<Error> + From<Cancelled>,
    {
        if let Some(runs) = request.runs.filter(|&runs| runs > MOST_RUNS) {
            return Err(Error::TooManyRuns { runs: runs as f64, most: MOST_RUNS }.into());
        }
        let space = &with_shared_held(space, seed);
        if space.free().is_empty() {
            return Err(Error::NothingToVary.into());
        }
        let existing = &request.existing;
        let mut rng = seed.label("design").rng();
        let runs = request.runs.unwrap_or((4 * space.free().len()).clamp(8, MOST_RUNS));
        let mut method = request.method;
        let mut terms = None;
        let mut centres = Matrix::default();
        let mut wanted = match method {
            Method::Orthogonal => levels::orthogonal(space, request)?,
            Method::Factorial => levels::factorial(space, request)?,
            Method::CentralComposite | Method::BoxBehnken => {
                let runs = surface::runs(space, request)?;
                centres = runs.repeats;
                runs.rows
            }
            Method::Auto | Method::Latin => filling::latin(space, runs, &mut rng),
            Method::Sobol => filling::sobol(space, runs, seed),
            Method::Maximin => filling::maximin(space, runs, existing, seed, progress)?,
            Method::DOptimal => optimal::d_optimal(
                space,
                runs,
                existing,
                *terms.insert(Terms::afforded(space, runs + existing.rows())?),
                seed,
                progress,
            )?,
        };
        if method == Method::Auto {
            let mut seen = Seen::default();
            let sound = existing.rows() == 0 && wanted.iter_rows().all(|row| space.allows(row) && seen.insert(row));
            method = if sound { Method::Latin } else { Method::Maximin };
            if !sound {
                wanted = filling::spread(space, runs, existing, seed);
            }
        }
        let size = if method.is_on_levels() { wanted.rows() } else { runs };
        let (mut rows, moved) = settle(space, &wanted, existing, method, &mut rng, seed);
        rows.shuffle(&mut rng);
        let is_at =
            |row: &[f64], centre: &[f64]| space.free().iter().all(|&variable| row[variable] == centre[variable]);
        let repeats = centres.iter_rows().filter_map(|centre| rows.iter().position(|row| is_at(row, centre))).collect();
        Ok(Self { method, repeats, rows: Matrix::from_rows(wanted.cols(), rows), size, moved, terms })
    }
}

fn with_shared_held(space: &Space, seed: Seed) -> Space {
    let Some(&first) = space.shared().first() else { return space.clone() };
    let sample = space.sample(101, seed.label("shared"));
    let mut rows: Vec<&[f64]> = sample.iter_rows().collect();
    rows.sort_by(|a, b| a[first].total_cmp(&b[first]));
    space.beside(rows[rows.len() / 2])
}

/// Distinct rows to choose among: all of a small space, or a sample of a large one.
fn candidates(space: &Space, runs: usize, seed: Seed) -> Matrix {
    let count = (8 * runs).max(2_048);
    let all = (space.size() <= 4.0 * count as f64).then(|| space.list()).flatten();
    all.unwrap_or_else(|| space.starting_rows(&Matrix::default(), count, seed))
}

/// Keeps the wanted rows that are allowed and new. Each other row is moved to the nearest that is, or dropped where
/// there is none or the design has no use for it. Also gives how many were moved.
fn settle(
    space: &Space,
    wanted: &Matrix,
    existing: &Matrix,
    method: Method,
    rng: &mut Generator,
    seed: Seed,
) -> (Vec<Vec<f64>>, usize) {
    // An array on few levels may repeat a run by nature, and a moved copy would add levels that nobody asked for.
    let on_levels = method.is_on_levels();
    let mut seen = Seen::of(&[existing]);
    let mut rows = vec![];
    let mut misfits = vec![];
    for row in wanted.iter_rows() {
        match space.allows(row) {
            true if seen.insert(row) => rows.push(row.to_vec()),
            true if on_levels => {}
            _ => misfits.push(row),
        }
    }
    if misfits.is_empty() {
        return (rows, 0);
    }
    let kept = rows.len();
    let pool = candidates(space, wanted.rows(), seed);
    for misfit in misfits {
        let closeness =
            |row: &[f64]| if seen.contains(row) { f64::NEG_INFINITY } else { -space.distance().between(row, misfit) };
        let scored = pool.iter_rows().map(|row| (closeness(row), row)).filter(|(closeness, _)| closeness.is_finite());
        let Some((_, start)) = scored.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
        let nearest = space.climb(start, closeness, 150 * space.free().len(), rng);
        seen.insert(&nearest);
        rows.push(nearest);
    }
    let moved = rows.len() - kept;
    (rows, moved)
}
