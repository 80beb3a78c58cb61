//! Grows a box by linear programs. Each step straightens the slack at the box's worst spots, and moves every face,
//! within a reach that shrinks from step to step, to the largest volume that leaves those slacks above zero.

use std::iter::successors;

use jominy_base::Generator;
use microlp::{ComparisonOp, OptimizationDirection, Problem, Variable};

use super::frame::{Extent, Frame, point};
use super::probe::{Probe, corners, scattered};
use super::{NARROWEST, caution};

/// Added to each width, so that a closed side does not make every box alike.
const PADDING: f64 = 0.003;
/// A face moves by at most the reach times its side's width plus this.
const STRIDE: f64 = 0.15;
/// What a program pays, in ln volume, for each whole range by which it leaves a spot on the wrong side.
const PENALTY: f64 = 1e4;
/// What a sketch pays for the same, in breadth. Finishing takes about so much off it.
const SKETCH_PENALTY: f64 = 20.0;
/// A side narrower than this is hard to hold, and closing it from there costs so much ln volume. Volume alone would
/// close one side to gain a little on a dozen others.
const HOLDABLE: f64 = 0.04;
const CLOSING_PENALTY: f64 = 5.0;

pub(super) struct Draft<'a> {
    pub frame: Frame<'a>,
    pub extent: Extent,
    /// The spots worth watching; once finished, all that were checked.
    pub spots: Vec<Vec<f64>>,
    pub caution: f64,
    /// How far the last step found the box on the wrong side, in ranges.
    shortfall: f64,
    pub rng: Generator,
}

/// A spot's slack and its slope along each side, both in units of the slopes' total size.
struct Tangent {
    spot: Vec<f64>,
    slack: f64,
    slopes: Vec<f64>,
}

impl<'a> Draft<'a> {
    fn new(frame: Frame<'a>, room: f64) -> Self {
        Self {
            extent: frame.even_extent(room.max(NARROWEST)),
            spots: Vec::new(),
            caution: frame.usual_caution(),
            shortfall: 0.0,
            rng: frame.problem.seed.rng(),
            frame,
        }
    }

    /// A box near the largest around the frame's start, where an even one of width `room` fits. It is not yet checked.
    pub fn sketch(frame: Frame<'a>, room: f64) -> Self {
        let mut draft = Self::new(frame, room);
        draft.grow(0.5, 0.05, 11, 0.0);
        draft
    }

    /// The widest even box around the start that passes the check. Slopes mislead on a rough model, and this needs none.
    pub fn even(frame: Frame<'a>, room: f64) -> Option<Self> {
        let mut draft = Self::new(frame, room);
        let widths = successors(Some(room), |width| Some(0.7 * width)).take_while(|&width| width > NARROWEST);
        for width in widths.chain([NARROWEST]) {
            draft.extent = draft.frame.even_extent(width);
            draft.set_caution();
            if draft.settle() {
                return Some(draft);
            }
        }
        None
    }

    pub fn merit(&self) -> f64 {
        self.frame.breadth(&self.extent, PADDING) - SKETCH_PENALTY * (self.shortfall - 0.01).max(0.0)
    }

    /// Sets the caution for the box, and narrows it until a thorough check passes. None where most of it would go.
    pub fn finish(mut self) -> Option<Self> {
        for reach in [0.2, 0.08] {
            self.set_caution();
            self.grow(reach, 0.015, 5, 0.0);
        }
        for attempt in 1..=11 {
            if self.settle() {
                return Some(self);
            }
            if attempt <= 4 {
                self.grow(0.02 * f64::from(attempt), 0.01, 3, 0.001 * f64::from(attempt * attempt));
            } else {
                self.shrink(0.5f64.powi(11 - attempt));
            }
        }
        None
    }

    pub fn set_caution(&mut self) {
        let probe = self.check();
        self.caution = caution::needed(&self.frame, &self.extent, &probe);
    }

    /// Rounds the box's ends, if it then passes a thorough check.
    pub fn settle(&mut self) -> bool {
        let loose = self.extent.clone();
        self.extent = self.frame.snapped(&loose);
        let probe = self.check();
        if probe.least() < 0.0 {
            self.extent = loose;
            return false;
        }
        self.spots = probe.0.into_iter().map(|(spot, _)| spot).collect();
        self.shortfall = 0.0;
        true
    }

    /// `spare` is how far, in ranges, each spot is kept from failing.
    fn grow(&mut self, first_reach: f64, last_reach: f64, steps: i32, spare: f64) {
        let sides = self.extent.len();
        for step in 0..if self.frame.movable() > 0 { steps } else { 0 } {
            let reach = first_reach * (last_reach / first_reach).powf(f64::from(step) / f64::from(steps - 1));
            let mut spots = std::mem::take(&mut self.spots);
            spots.extend(corners(sides, 32, &mut self.rng).into_iter().chain(scattered(sides, 8, &mut self.rng)));
            let mut probe = Probe::new(&self.frame, &self.extent, self.caution, spots);
            probe.descend(&self.frame, &self.extent, self.caution, 2, &mut self.rng);
            let tangents = self.tangents(&probe, reach);
            self.shortfall = tangents.iter().map(|tangent| -tangent.slack).fold(0.0, f64::max);
            if let Some(moved) = self.best_move(&tangents, reach, spare) {
                self.extent = moved;
            }
            self.spots = tangents.iter().flat_map(|tangent| [tangent.spot.clone(), tangent.downhill()]).collect();
        }
    }

    /// Takes this share off every width.
    fn shrink(&mut self, share: f64) {
        for [low, high] in &mut self.extent[..self.frame.movable()] {
            let cut = (share * (*high - *low)).min(*high - *low - NARROWEST).max(0.0) / 2.0;
            *low += cut;
            *high -= cut;
        }
    }

    /// Every corner up to nine sides, many other spots, and descents from the worst.
    fn check(&mut self) -> Probe {
        let sides = self.extent.len();
        let mut spots = self.spots.clone();
        spots.extend(corners(sides, 512, &mut self.rng).into_iter().chain(scattered(sides, 256, &mut self.rng)));
        let mut probe = Probe::new(&self.frame, &self.extent, self.caution, spots);
        (0..3 + sides.min(24) / 2)
            .for_each(|_| probe.descend(&self.frame, &self.extent, self.caution, 5, &mut self.rng));
        self.spots.extend(probe.worst(16).into_iter().cloned());
        probe
    }

    fn tangents(&self, probe: &Probe, reach: f64) -> Vec<Tangent> {
        let movable = self.frame.movable();
        let spots = probe.worst((4 * self.extent.len() + 4).min(32));
        // Inward, where the model is surest; and never off the end of the range.
        let step = |spot: &[f64], side: usize| {
            let [low, high] = self.extent[side];
            let size = (0.5 * reach * (high - low + STRIDE)).clamp(0.015, 0.1);
            let share = low + spot[side] * (high - low);
            let inward = if spot[side] < 0.5 { size } else { -size };
            if (0.0..=1.0).contains(&(share + inward)) { inward } else { -inward }
        };
        let around = |spot: &&Vec<f64>| {
            let mut points = vec![point(&self.extent, spot); movable + 1];
            (0..movable).for_each(|side| points[side][side] += step(spot, side));
            points
        };
        let slacks = self.frame.slacks(&self.frame.rows(spots.iter().flat_map(around)), self.caution);
        let tangent = |(spot, slacks): (&&Vec<f64>, &[f64])| {
            let slopes: Vec<f64> =
                (0..movable).map(|side| (slacks[side] - slacks[movable]) / step(spot, side)).collect();
            let size = slopes.iter().map(|slope| slope.abs()).sum::<f64>().max(1e-3);
            let slopes = slopes.iter().map(|slope| slope / size).collect();
            Tangent { spot: spot.to_vec(), slack: (slacks[movable] / size).clamp(-1.0, 1.0), slopes }
        };
        spots.iter().zip(slacks.chunks(movable + 1)).map(tangent).collect()
    }

    fn best_move(&self, tangents: &[Tangent], reach: f64, spare: f64) -> Option<Extent> {
        let mut program = Problem::new(OptimizationDirection::Maximize);
        let sides = &self.extent[..self.frame.movable()];
        let moves: Vec<[Variable; 2]> = sides.iter().map(|&ends| add_side(&mut program, ends, reach)).collect();
        for Tangent { spot, slack, slopes } in tangents {
            let ends =
                |side: usize| [0, 1].map(|end| (moves[side][end], slopes[side] * [1.0 - spot[side], spot[side]][end]));
            let mut terms: Vec<_> = (0..moves.len()).flat_map(ends).filter(|(_, weight)| weight.abs() > 1e-7).collect();
            terms.push((program.add_var(-PENALTY, (0.0, f64::INFINITY)), 1.0));
            program.add_constraint(&terms[..], ComparisonOp::Ge, spare - slack);
        }
        let solution = program.solve().ok()?.into_solution().ok()?;
        let mut extent = self.extent.clone();
        for (ends, moves) in extent.iter_mut().zip(moves) {
            let [low, high] = [0, 1].map(|end| (ends[end] + solution.var_value(moves[end])).clamp(0.0, 1.0));
            *ends = [low.min(high), high];
        }
        Some(extent)
    }
}

impl Tangent {
    /// The corner that the slopes point to.
    fn downhill(&self) -> Vec<f64> {
        let mut spot = self.spot.clone();
        spot.iter_mut().zip(&self.slopes).for_each(|(share, &slope)| *share = f64::from(slope < 0.0));
        spot
    }
}

/// The moves of a side's two ends. The logarithm of its width enters the objective through some of its tangents.
fn add_side(program: &mut Problem, [low, high]: [f64; 2], reach: f64) -> [Variable; 2] {
    let width = high - low;
    let most = reach * (high - low + STRIDE);
    let [down, up] = [low, high].map(|end| program.add_var(0.0, ((-most).max(-end), most.min(1.0 - end))));
    program.add_constraint([(down, -1.0), (up, 1.0)], ComparisonOp::Ge, NARROWEST.min(width) - width);
    let lacking = program.add_var(-CLOSING_PENALTY / HOLDABLE, (0.0, HOLDABLE));
    program.add_constraint([(down, -1.0), (up, 1.0), (lacking, 1.0)], ComparisonOp::Ge, HOLDABLE - width);
    let log_width = program.add_var(1.0, (f64::NEG_INFINITY, 1.0));
    for change in [-1.6, -0.8, -0.25, 0.25, 0.8, 1.6] {
        let at = (width + change * most).max(0.0) + PADDING;
        let terms = [(down, 1.0 / at), (up, -1.0 / at), (log_width, 1.0)];
        program.add_constraint(terms, ComparisonOp::Le, at.ln() + (width + PADDING - at) / at);
    }
    [down, up]
}
