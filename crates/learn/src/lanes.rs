//! Lists of numbers in aligned blocks of one vector register each, for loops too short to afford a scalar remainder.

use std::ops::{Add, Div, Index, IndexMut, Mul, Sub};

use crate::vector::LANES;

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub(crate) struct Lanes(pub [f64; LANES]);

/// A list padded to whole blocks.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Padded(pub Vec<Lanes>);

impl Lanes {
    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> f64) -> Self {
        let mut lanes = [0.0; LANES];
        for lane in 0..LANES {
            lanes[lane] = value(lane);
        }
        Self(lanes)
    }

    /// Unlike `f64::max`, one instruction.
    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self::from_fn(|lane| if self.0[lane] > other.0[lane] { self.0[lane] } else { other.0[lane] })
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self::from_fn(|lane| if self.0[lane] < other.0[lane] { self.0[lane] } else { other.0[lane] })
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        // Seen lane by lane, the additions would make the compiler split the registers of the loop before them.
        std::hint::black_box(self).0.iter().sum()
    }
}

macro_rules! lane_by_lane {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(|lane| self.0[lane].$method(other.0[lane]))
            }
        }
    )*};
}

lane_by_lane!(Add add, Sub sub, Mul mul, Div div);

impl Padded {
    pub fn filled(len: usize, value: f64) -> Self {
        Self(vec![Lanes::splat(value); len.div_ceil(LANES)])
    }

    /// Pads with zeros.
    pub fn new(values: impl ExactSizeIterator<Item = f64>) -> Self {
        let mut padded = Self::filled(values.len(), 0.0);
        padded.values_mut().iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
        padded
    }

    /// Padding included.
    #[inline(always)]
    pub fn values(&self) -> &[f64] {
        // SAFETY: a `Lanes` is `LANES` numbers and nothing else, as `WITHOUT_GAPS` checks.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.0.len() * Self::WITHOUT_GAPS) }
    }

    #[inline(always)]
    pub fn values_mut(&mut self) -> &mut [f64] {
        // SAFETY: as in `values`.
        unsafe { std::slice::from_raw_parts_mut(self.0.as_mut_ptr().cast(), self.0.len() * Self::WITHOUT_GAPS) }
    }

    const WITHOUT_GAPS: usize = {
        assert!(size_of::<Lanes>() == LANES * size_of::<f64>());
        LANES
    };
}

impl Clone for Padded {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    /// Keeps the allocation, which a derived `Clone` does not.
    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl Index<usize> for Padded {
    type Output = f64;

    #[inline(always)]
    fn index(&self, at: usize) -> &f64 {
        &self.values()[at]
    }
}

impl IndexMut<usize> for Padded {
    #[inline(always)]
    fn index_mut(&mut self, at: usize) -> &mut f64 {
        &mut self.values_mut()[at]
    }
}

/// Goes in every loop over blocks. It costs nothing, and stops the compiler from vectorising across blocks, by
/// gathers, which is ten times slower than within them.
#[inline(always)]
pub(crate) fn block_by_block() {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("", options(nomem, nostack, preserves_flags));
    }
}

/// `sum += factor * values`
#[inline(always)]
pub(crate) fn add_scaled(sum: &mut [Lanes], factor: f64, values: &[Lanes]) {
    for (sum, &values) in sum.iter_mut().zip(values) {
        block_by_block();
        *sum = *sum + Lanes::splat(factor) * values;
    }
}

/// Looks for the largest of many numbers, passing over NaN. Each lane keeps its own leader.
#[derive(Clone, Copy)]
pub(crate) struct Leaders {
    values: Lanes,
    blocks: Lanes,
}

pub(crate) struct Largest {
    pub value: f64,
    leaders: Leaders,
}

impl Leaders {
    #[inline(always)]
    pub fn new() -> Self {
        Self { values: Lanes::splat(f64::NEG_INFINITY), blocks: Lanes::splat(0.0) }
    }

    #[inline(always)]
    pub fn see(&mut self, block: usize, next: Lanes) {
        block_by_block();
        let block = f64::from_bits(block as u64);
        let leads = |lane: usize| next.0[lane] > self.values.0[lane];
        self.blocks = Lanes::from_fn(|lane| if leads(lane) { block } else { self.blocks.0[lane] });
        self.values = next.max(self.values);
    }

    #[inline(always)]
    pub fn largest(self) -> Largest {
        // Seen lane by lane, the comparisons below would make the compiler split the loop's registers too.
        let leaders = std::hint::black_box(self);
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        let [a, b, c, d, e, f, g, h] = leaders.values.0;
        Largest { value: larger(larger(larger(a, e), larger(c, g)), larger(larger(b, f), larger(d, h))), leaders }
    }
}

impl Largest {
    #[inline(always)]
    pub fn place(&self) -> usize {
        let Leaders { values, blocks } = &self.leaders;
        let tied = (0..LANES).fold(0u32, |mask, lane| mask | u32::from(values.0[lane] == self.value) << lane);
        let lane = tied.trailing_zeros() as usize % LANES;
        blocks.0[lane].to_bits() as usize * LANES + lane
    }
}
