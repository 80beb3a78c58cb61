//! Process windows: the largest box at every point of which a new part meets a specification with a given chance.
//!
//! The largest box under a model's best guess reaches to wherever that guess is too hopeful, so its true worst point
//! falls short about half the time. Each mean is therefore moved toward its limit by `caution` times its doubt, and
//! the caution is set so that, with the chance [`CONFIDENCE`], no point of the box is truly worse than that.

mod caution;
mod frame;
mod growth;
mod inflation;
mod limits;
mod map;
mod probe;
mod starts;

use frame::Frame;
use growth::Draft;
use jominy_base::{Cancelled, Matrix, Progress, Scale, Seed};
pub use map::Map;
use rayon::prelude::*;
use starts::Start;

use crate::normal::quantile;
use crate::{Axis, Space, Specification};

pub const CONFIDENCE: f64 = 0.95;
/// A side with more of its range than this is no restriction.
pub const WHOLE: f64 = 0.97;
/// Nor is one whose slip is lost in the scatter, or beside another side's. Only the data narrow it.
const LEAST_LEVERAGE: f64 = 0.15;
/// No side is narrower than this share of its range, unless it is set in steps that are coarser.
const NARROWEST: f64 = 0.004;
const MOST_RATIOS: usize = 3;
/// So many sketches are checked and finished, each only if it is broader than the best so far by this much.
const MOST_FINISHED: usize = 3;
const WORTH_FINISHING: f64 = 0.15;

pub struct Problem<'a> {
    pub space: &'a Space,
    pub specification: &'a Specification<'a>,
    /// Wanted at every point.
    pub chance: f64,
    /// The degrees of freedom with which the scatter of a measurement is known.
    pub freedom: f64,
    /// Fixed variables of the space that the window must hold over, each with its levels or the ends of its range.
    pub conditions: Vec<(usize, Axis)>,
    pub ratios: Vec<Ratio>,
    /// How far each variable usually strays.
    pub slips: Vec<f64>,
    /// Each variable in which the model has a cliff, and where.
    pub cliffs: Vec<(usize, f64)>,
    /// How well each row lies within the data: 1 on a measured row, and below 0 outside.
    pub cover: &'a (dyn Fn(&Matrix) -> Vec<f64> + Sync),
    pub seed: Seed,
}

/// A derived variable that may be a side of the box in place of its `top`.
#[derive(Clone, Debug)]
pub struct Ratio {
    pub variable: usize,
    pub top: usize,
    pub bottom: usize,
    pub axis: Axis,
}

#[derive(Clone, Debug)]
pub struct Window {
    /// The branch of the problem's space that it lies in.
    pub space: Space,
    pub sides: Vec<Side>,
    /// The places among `sides` of those that matter and are narrowed, the most pressing first.
    pub critical: Vec<usize>,
    /// The product of the sides' widths, each as a share of its input's range.
    pub volume: f64,
    pub centre: Vec<f64>,
    /// Every lab row that was checked, corners included; the nearest to failing the specification first.
    pub checked: Matrix,
    /// Whether a wider box would fail the specification. If not, the data or the constraints end it.
    pub is_tight: bool,
    pub map: Option<Map>,
}

#[derive(Clone, Copy, Debug)]
pub struct Side {
    pub variable: usize,
    pub range: [f64; 2],
    /// What was open to it.
    pub bounds: [f64; 2],
    pub scale: Scale,
    /// How far a usual slip from the centre moves a limited property, in deviations of a measurement.
    pub leverage: f64,
    /// Whether that slip crosses a cliff. Such a side bounds the window, but is not called critical.
    pub is_marker: bool,
}

impl Side {
    pub fn share(&self) -> f64 {
        let width = |[low, high]: [f64; 2]| self.scale.apply(high) - self.scale.apply(low);
        width(self.range) / width(self.bounds)
    }
}

/// The power of ten that, at `value`, cuts a range into 50 to 500 steps on its scale.
pub fn grain([low, high]: [f64; 2], scale: Scale, value: f64) -> f64 {
    let step = scale.undo(scale.apply(value) + (scale.apply(high) - scale.apply(low)) / 50.0) - value;
    10f64.powi((step * (1.0 + 1e-9)).max(1e-100).log10().floor() as i32)
}

impl Problem<'_> {
    /// `promising` are allowed rows that meet the chance by the model's best guess, the likeliest first.
    pub fn solve(&self, promising: &Matrix, progress: &Progress) -> Result<Option<Window>, Cancelled> {
        let ratios = || [None].into_iter().chain(self.ratios.iter().take(MOST_RATIOS).map(Some));
        let starts = starts::find(self, promising);
        let tries: Vec<_> = starts.iter().flat_map(|start| ratios().map(move |ratio| (start, ratio))).collect();
        let stage = progress.stage("widening", tries.len() + 1);
        let sketch = |(start, ratio): (&Start, _)| {
            let sketch = Frame::new(self, &start.row, ratio).map(|frame| Draft::sketch(frame, start.room));
            stage.step().map(|()| sketch)
        };
        let sketches: Vec<_> = tries.into_par_iter().map(sketch).collect::<Result<_, _>>()?;
        let mut sketches: Vec<Draft> = sketches.into_iter().flatten().collect();
        sketches.sort_by(|a, b| b.merit().total_cmp(&a.merit()));
        let mut best: Option<Draft> = None;
        for sketch in sketches.into_iter().take(MOST_FINISHED) {
            // Finishing seldom widens a box, so one that is behind already is left.
            if best.as_ref().is_none_or(|best| best.merit() < sketch.merit() - WORTH_FINISHING) {
                best = best.into_iter().chain(sketch.finish()).max_by(|a, b| a.merit().total_cmp(&b.merit()));
            }
        }
        let even = |start: &Start| Draft::even(Frame::new(self, &start.row, None)?, start.room);
        let best = best.or_else(|| starts.iter().find_map(even)).map(Draft::inflated);
        stage.step()?;
        Ok(best.map(|draft| describe(&draft)))
    }

    /// That of a single point. It is never so low that the assured chance could pass the best guess.
    fn least_caution(&self) -> f64 {
        quantile(CONFIDENCE.max(self.chance))
    }
}

fn describe(draft: &Draft) -> Window {
    let Draft { frame, extent, spots, caution, .. } = draft;
    let rows = frame.rows_at(extent, spots);
    let margins = frame.assured_margins(&rows, *caution);
    let order = crate::search::best_first(&margins.iter().map(|margin| -margin).collect::<Vec<_>>());
    let sides = frame.sides_of(extent);
    let weakest: Vec<Vec<f64>> = order.iter().map(|&spot| spots[spot].clone()).collect();
    let mut pressing: Vec<usize> = (0..sides.len()).collect();
    let leverage = |side: usize| if sides[side].is_marker { 0.0 } else { sides[side].leverage };
    let pressure = |side: usize| leverage(side) * (1.001 - sides[side].share());
    pressing.sort_by(|&a, &b| pressure(b).total_cmp(&pressure(a)));
    let least = LEAST_LEVERAGE * (0..sides.len()).map(leverage).fold(1.0, f64::max);
    let is_critical = |&side: &usize| sides[side].share() < WHOLE && leverage(side) >= least;
    Window {
        critical: pressing.iter().copied().filter(is_critical).collect(),
        space: frame.branch.clone(),
        volume: frame.volume(extent, 0.0),
        centre: frame.rows_at(extent, &[vec![0.5; extent.len()]]).into_values(),
        checked: rows.select_rows(&order),
        is_tight: margins[order[0]] < quantile(frame.problem.chance) + 1.0,
        map: Map::new(frame, extent, &pressing, &weakest, *caution),
        sides,
    }
}
