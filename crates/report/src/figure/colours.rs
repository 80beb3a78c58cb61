//! Colours that stay distinct for colour-blind readers.

use super::{Colour, Palette};

pub const INK: &str = "#1c2530";
pub const SOFT: &str = "#566373";
pub const GREY: &str = "#8a96a3";
pub const GRID: &str = "#e8ecf1";
pub const WHITE: &str = "#fff";
pub const ALERT: &str = "#d55e00";

/// Okabe and Ito's set, with grey for its yellow, which is lost on white.
const SERIES: [&str; 8] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", ALERT, INK, GREY];

impl Colour {
    pub(super) fn hex(self) -> &'static str {
        match self {
            Self::Series(index) => SERIES[index % SERIES.len()],
            Self::Muted => GREY,
            Self::Alert => ALERT,
        }
    }

    pub(super) fn shape(self) -> usize {
        if let Self::Series(index) = self { index } else { 0 }
    }
}

/// Evenly spaced colours to blend between.
#[derive(Clone, Copy)]
pub struct Ramp(&'static [u32]);

/// For points: it lightens steadily, and neither end is lost on white.
pub const SHADES: Ramp = Ramp(&[0x1f3b99, 0x8a3fa5, 0xd9536f, 0xf6a019]);

impl Palette {
    /// Each is light enough throughout for dark points and lines to show on it.
    pub(super) fn ramp(self) -> Ramp {
        Ramp(match self {
            Self::Sequential => &[0xfcfbdc, 0xc9e8b8, 0x7fcbbc, 0x3fa3c4, 0x2a6cb0],
            Self::Diverging => &[0x2368a8, 0x8dbbdc, 0xf7f7f5, 0xf0ad7e, 0xc04a10],
            Self::Probability => &[0xfdf8ee, 0xe4eef2, 0xb8d8ea, 0x7db6dc, 0x3f8ec6],
        })
    }
}

impl Ramp {
    /// `share` runs from 0 to 1.
    pub fn at(self, share: f64) -> String {
        let position = share.clamp(0.0, 1.0) * (self.0.len() - 1) as f64;
        let below = (position as usize).min(self.0.len() - 2);
        let channel = |shift: u32| {
            let [from, to] = [self.0[below], self.0[below + 1]].map(|colour| f64::from(colour >> shift & 0xff));
            (from + (to - from) * (position - below as f64)).round() as u8
        };
        format!("#{:02x}{:02x}{:02x}", channel(16), channel(8), channel(0))
    }

    /// The colour of one of `steps` equal steps.
    pub fn step(self, step: usize, steps: usize) -> String {
        self.at(step as f64 / (steps.max(2) - 1) as f64)
    }
}

/// Which of `steps` equal steps holds `share`.
pub fn step_of(share: f64, steps: usize) -> usize {
    ((share * steps as f64) as usize).min(steps - 1)
}

#[cfg(test)]
mod tests {
    #[test]
    fn steps_run_evenly_from_one_end_of_a_ramp_to_the_other() {
        let greys = [0, 1, 2].map(|step| super::Ramp(&[0x000000, 0x202020]).step(step, 3));
        assert_eq!(greys, ["#000000", "#101010", "#202020"]);
    }
}
