//! Looks for the worst spots of a box: its corners, then its edges, faces and inside, then downhill from the worst.

use jominy_base::Generator;
use rand::RngExt;

use super::frame::{Extent, Frame};
use crate::Seen;

/// Spots closer than this on every side count as one place.
const SAME_PLACE: f64 = 0.3;

/// Spots with their slack, the worst first.
pub(super) struct Probe(pub Vec<(Vec<f64>, f64)>);

/// Every corner, or `most` at random where there are more.
pub(super) fn corners(sides: usize, most: usize, rng: &mut Generator) -> Vec<Vec<f64>> {
    if sides <= most.ilog2() as usize {
        return (0..1u32 << sides).map(|bits| (0..sides).map(|side| f64::from(bits >> side & 1)).collect()).collect();
    }
    (0..most).map(|_| (0..sides).map(|_| f64::from(rng.random::<bool>())).collect()).collect()
}

/// On edges and faces, and inside.
pub(super) fn scattered(sides: usize, count: usize, rng: &mut Generator) -> Vec<Vec<f64>> {
    let spot = |_| {
        let beyond: f64 = rng.random();
        (0..sides).map(|_| rng.random_range(-beyond..=1.0 + beyond).clamp(0.0, 1.0)).collect()
    };
    (0..count).map(spot).collect()
}

/// The first `count` that are each in a place of their own.
pub(super) fn spaced<T: AsRef<[f64]>>(spots: impl Iterator<Item = T>, count: usize) -> Vec<T> {
    let mut kept: Vec<T> = Vec::new();
    for spot in spots {
        let is_apart = |other: &T| spot.as_ref().iter().zip(other.as_ref()).any(|(a, b)| (a - b).abs() > SAME_PLACE);
        if kept.len() < count && kept.iter().all(is_apart) {
            kept.push(spot);
        }
    }
    kept
}

impl Probe {
    pub fn new(frame: &Frame, extent: &Extent, caution: f64, spots: Vec<Vec<f64>>) -> Self {
        let mut probe = Self(Vec::new());
        probe.add(frame, extent, caution, spots);
        probe
    }

    pub fn least(&self) -> f64 {
        self.0[0].1
    }

    pub fn worst(&self, count: usize) -> Vec<&Vec<f64>> {
        spaced(self.0.iter().map(|(spot, _)| spot), count)
    }

    /// Tries each side at its ends and a random step away, from each of the `count` worst places.
    pub fn descend(&mut self, frame: &Frame, extent: &Extent, caution: f64, count: usize, rng: &mut Generator) {
        let mut tries = Vec::new();
        for spot in self.worst(count) {
            for side in 0..spot.len() {
                let step = 0.6 * rng.random::<f64>().powi(2) + 0.02;
                for share in [0.0, 1.0, spot[side] - step, spot[side] + step] {
                    let mut moved = spot.clone();
                    moved[side] = share.clamp(0.0, 1.0);
                    tries.push(moved);
                }
            }
        }
        self.add(frame, extent, caution, tries);
    }

    fn add(&mut self, frame: &Frame, extent: &Extent, caution: f64, mut spots: Vec<Vec<f64>>) {
        let mut seen = Seen::default();
        self.0.iter().for_each(|(spot, _)| _ = seen.insert(spot));
        spots.retain(|spot| seen.insert(spot));
        let slacks = frame.slacks(&frame.rows_at(extent, &spots), caution);
        self.0.extend(spots.into_iter().zip(slacks));
        self.0.sort_by(|a, b| a.1.total_cmp(&b.1));
    }
}
