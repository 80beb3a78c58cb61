//! Pushes the faces of a finished box outward one at a time, for as long as it still passes.
//!
//! On a model of trees, slopes mislead, and the linear programs leave room unused. This looks at values alone, and
//! never gives up a box that has passed for one that has not.

use super::NARROWEST;
use super::frame::Extent;
use super::growth::Draft;
use super::probe::{Probe, corners};

const ROUNDS: usize = 6;
/// In each round, every face is pushed so many times before the box is checked.
const PUSHES: usize = 2;
/// A push is this share of the side's width at first. It grows with each success, and halves with each failure.
const FIRST_STRIDE: f64 = 0.2;
const LEAST_STRIDE: f64 = 0.04;
const MOST_STRIDE: f64 = 0.6;
/// A push is tried at so many of the weakest spots, and as many corners.
const WATCHED: usize = 16;

impl Draft<'_> {
    pub fn inflated(mut self) -> Self {
        let mut strides = vec![[FIRST_STRIDE; 2]; self.frame.movable()];
        let mut checked = self.spots.clone();
        for _ in 0..ROUNDS {
            let before = self.extent.clone();
            let caution = self.caution;
            (0..PUSHES).for_each(|_| self.push_faces(&mut strides));
            if self.extent == before {
                break;
            }
            if self.recheck() || self.retreat(&before) {
                checked.clone_from(&self.spots);
            } else {
                self.extent = before;
                self.caution = caution;
                strides.iter_mut().flatten().for_each(|stride| *stride /= 2.0);
            }
        }
        self.spots = checked;
        self
    }

    /// The narrowest side first, since it gains most from what room there is.
    fn push_faces(&mut self, strides: &mut [[f64; 2]]) {
        let mut sides: Vec<usize> = (0..strides.len()).collect();
        let width = |extent: &Extent, side: usize| extent[side][1] - extent[side][0];
        sides.sort_by(|&a, &b| width(&self.extent, a).total_cmp(&width(&self.extent, b)));
        let spots = std::mem::take(&mut self.spots);
        let weakest = Probe::new(&self.frame, &self.extent, self.caution, spots);
        let mut watched: Vec<Vec<f64>> = weakest.worst(WATCHED).into_iter().cloned().collect();
        self.spots = weakest.worst(4 * WATCHED).into_iter().cloned().collect();
        for (side, end) in sides.into_iter().flat_map(|side| [(side, 0), (side, 1)]) {
            let stride = &mut strides[side][end];
            let mut pushed = self.extent.clone();
            let step = *stride * width(&pushed, side).max(NARROWEST);
            pushed[side][end] = (pushed[side][end] + [-step, step][end]).clamp(0.0, 1.0);
            if *stride < LEAST_STRIDE || pushed == self.extent {
                continue;
            }
            let mut spots = [watched.clone(), corners(pushed.len(), WATCHED, &mut self.rng)].concat();
            spots.iter_mut().for_each(|spot| spot[side] = end as f64);
            let probe = Probe::new(&self.frame, &pushed, self.caution, spots);
            if probe.least() >= 0.0 {
                self.extent = pushed;
                *stride = (1.5 * *stride).min(MOST_STRIDE);
            } else {
                *stride /= 2.0;
            }
            watched.push(probe.0[0].0.clone());
        }
        self.spots.extend(watched);
    }

    /// A larger box may need more caution.
    fn recheck(&mut self) -> bool {
        self.set_caution();
        self.settle()
    }

    /// Takes back most of the last pushes, and tells whether the box then passes.
    fn retreat(&mut self, before: &Extent) -> bool {
        for (end, was) in self.extent.iter_mut().flatten().zip(before.iter().flatten()) {
            *end = was + 0.4 * (*end - was);
        }
        self.settle()
    }
}
