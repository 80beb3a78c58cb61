//! Where to grow a box from. The likeliest recipe is a poor place: a search drives it to the edge of the data, or onto
//! a ridge of the model, where no input has room. Starts are therefore ranked by boxes around them.

use jominy_base::Matrix;
use jominy_base::statistics::mean;
use rayon::prelude::*;

use super::frame::Frame;
use super::probe::{Probe, corners};
use super::{NARROWEST, Problem, caution};
use crate::normal::quantile;
use crate::{Ranking, Seen};

/// So many of the likeliest rows are tried, and as many of the rest.
const TRIED: usize = 20;
/// In ranges: between the rows that are tried, and between those that are kept.
const TRIED_APART: f64 = 0.15;
const KEPT_APART: f64 = 0.3;
/// For their room, and as many for their reserve.
const KEPT: usize = 2;
/// The widths at which a box is tried, as shares of each range.
const WIDTHS: [f64; 9] = [NARROWEST, 0.015, 0.04, 0.07, 0.11, 0.16, 0.24, 0.36, 0.54];
const WIDE: f64 = 0.12;
const CORNERS: usize = 16;

pub(super) struct Start {
    pub row: Vec<f64>,
    /// The width of the even box that seems to fit around it. Zero where only the row itself is assured.
    pub room: f64,
    /// Of that box, and of a part of the next one as far as it nearly fits.
    breadth: f64,
    /// The mean assured margin at the corners of a wide box. It tells where an uneven box could grow far.
    reserve: f64,
}

/// Well apart, so that other peaks, families and levels are tried. The roomiest is first.
pub(super) fn find(problem: &Problem, promising: &Matrix) -> Vec<Start> {
    let tried = candidates(problem, promising);
    let mut left: Vec<Start> = tried.into_par_iter().filter_map(|row| measure(problem, row)).collect();
    let merits: [fn(&Start) -> f64; 2] = [|start| start.breadth, |start| start.reserve];
    let mut kept = Vec::new();
    for merit in merits.iter().cycle().take(2 * KEPT) {
        let Some(best) = (0..left.len()).max_by(|&a, &b| merit(&left[a]).total_cmp(&merit(&left[b]))) else { break };
        let best = left.remove(best);
        left.retain(|other| problem.space.distance().between(&best.row, &other.row) > KEPT_APART);
        kept.push(best);
    }
    kept
}

/// Of the rows that can be vouched for: the surest, the likeliest, and some of all the rest.
fn candidates(problem: &Problem, promising: &Matrix) -> Vec<Vec<f64>> {
    let beliefs = problem.specification.believe(promising);
    let margins: Vec<f64> = beliefs.iter().map(|own| caution::margin(problem, own, problem.least_caution())).collect();
    let assured: Vec<usize> = (0..margins.len()).filter(|&row| margins[row] >= quantile(problem.chance)).collect();
    let surest = assured.iter().copied().max_by(|&a, &b| margins[a].total_cmp(&margins[b]));
    let in_order = Ranking { rows: promising.select_rows(&assured), scores: vec![0.0; assured.len()] };
    let likeliest = in_order.distinct(problem.space, TRIED, TRIED_APART).rows;
    let others = in_order.rows.iter_rows().step_by(assured.len().div_ceil(TRIED).max(1));
    let rows = surest.map(|row| promising.row(row)).into_iter().chain(likeliest.iter_rows()).chain(others);
    let mut seen = Seen::default();
    rows.filter(|row| seen.insert(row)).map(<[f64]>::to_vec).collect()
}

/// None where the row itself is not assured under all conditions.
fn measure(problem: &Problem, row: Vec<f64>) -> Option<Start> {
    let frame = Frame::new(problem, &row, None)?;
    let spots = corners(frame.even_extent(0.0).len(), CORNERS, &mut problem.seed.rng());
    let slack =
        |width: f64, caution: f64| Probe::new(&frame, &frame.even_extent(width), caution, spots.clone()).least();
    let mut room = 0.0;
    let mut slack_within = Some(slack(0.0, problem.least_caution())).filter(|&slack| slack >= 0.0)?;
    let mut reached = 0.0;
    for width in WIDTHS {
        let slack_beyond = slack(width, frame.usual_caution());
        if slack_beyond < 0.0 {
            reached = room + (width - room) * slack_within / (slack_within - slack_beyond);
            break;
        }
        room = width;
        reached = width;
        slack_within = slack_beyond;
    }
    let breadth = frame.breadth(&frame.even_extent(reached.max(1e-6)), 0.0);
    let reserve = mean(&frame.assured_margins(&frame.rows_at(&frame.even_extent(WIDE), &spots), frame.usual_caution()));
    Some(Start { row, room, breadth, reserve })
}
