//! The assured chance around a window, over its two most pressing sides or its only one, with the others at their worst.

use super::frame::{Extent, Frame, point};
use super::probe;
use crate::normal::cdf;

/// Along each side: the points that are predicted, and how many times finer the map is drawn.
const POINTS: usize = 19;
const FINER: usize = 3;
/// Settings of the other sides that are tried at each point.
const SETTINGS: usize = 6;

#[derive(Clone, Debug)]
pub struct Map {
    pub sides: Vec<usize>,
    pub at: Vec<Vec<f64>>,
    /// The first side runs fastest.
    pub chances: Vec<f64>,
}

impl Map {
    /// `pressing` are the sides and `weakest` some spots of the window, each with the worst first.
    pub(super) fn new(
        frame: &Frame,
        extent: &Extent,
        pressing: &[usize],
        weakest: &[Vec<f64>],
        caution: f64,
    ) -> Option<Self> {
        let tightest: Vec<usize> = pressing.iter().copied().take(2).collect();
        let steps: Vec<Vec<f64>> = tightest.iter().map(|&side| steps_around(extent[side])).collect();
        let others = |spot: &Vec<f64>| -> Vec<f64> {
            (0..spot.len()).map(|side| if tightest.contains(&side) { 0.0 } else { spot[side] }).collect()
        };
        let settings = probe::spaced(weakest.iter().map(others), SETTINGS);
        let cell = &|cell: usize, spot: &Vec<f64>| {
            let mut point = point(extent, spot);
            for (place, &side) in tightest.iter().enumerate() {
                point[side] = steps[place][cell / POINTS.pow(place as u32) % POINTS];
            }
            point
        };
        let cells = 0..POINTS.pow(tightest.len() as u32);
        let rows = frame.rows(cells.flat_map(|at| settings.iter().map(move |spot| cell(at, spot))));
        let worst = |margins: &[f64]| margins.iter().copied().fold(f64::INFINITY, f64::min);
        let margins: Vec<f64> = frame.assured_margins(&rows, caution).chunks(settings.len()).map(worst).collect();
        // A margin changes evenly between points, where a chance leaps from 0 to 1.
        let lines: Vec<Vec<f64>> = margins.chunks(POINTS).map(|line| finer(line.len(), |at| line[at])).collect();
        let across: Vec<Vec<f64>> = (0..lines[0].len()).map(|x| finer(lines.len(), |y| lines[y][x])).collect();
        let chances = (0..across[0].len()).flat_map(|y| across.iter().map(move |column| cdf(column[y]))).collect();
        let at = tightest
            .iter()
            .zip(&steps)
            .map(|(&side, steps)| finer(POINTS, |at| frame.value(side, steps[at])))
            .collect();
        (!tightest.is_empty()).then_some(Self { sides: tightest, at, chances })
    }
}

/// Over a side and as far again either way, within its range.
fn steps_around([low, high]: [f64; 2]) -> Vec<f64> {
    let reach = (high - low).max(0.1);
    let low = (low - reach).max(0.0);
    let high = (high + reach).min(1.0);
    (0..POINTS).map(|step| low + (high - low) * step as f64 / (POINTS - 1) as f64).collect()
}

fn finer(count: usize, value: impl Fn(usize) -> f64) -> Vec<f64> {
    let between = |at: usize| {
        let before = value(at / FINER);
        let after = value(at.div_ceil(FINER));
        before + (after - before) * (at % FINER) as f64 / FINER as f64
    };
    (0..=(count - 1) * FINER).map(between).collect()
}
