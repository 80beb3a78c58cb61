//! Where each row goes for a tree's next level, and moving a list's entries there.

use super::columns::{Entry, row_of};

pub(super) const OUT: u8 = 0;
pub(super) const LEFT: u8 = 1;
pub(super) const RIGHT: u8 = 2;

/// Rows whose bits fill two of the widest vector registers.
const PAGE: usize = 1024;
/// Every entry is looked up in every page, so with more of them single entries are as quick.
const MOST_PAGES: usize = 4;

#[derive(Default)]
pub(super) struct Sides {
    pub of_row: Vec<u8>,
    /// The left-going and the right-going rows as bits. Empty where vector instructions do not serve.
    pages: Vec<[[u64; PAGE / 64]; 2]>,
}

impl Sides {
    /// Takes in what has been written to `of_row`.
    #[inline(always)]
    pub fn settle(&mut self) {
        self.pages.clear();
        #[cfg(target_arch = "x86_64")]
        if self.of_row.len() <= MOST_PAGES * PAGE && is_x86_feature_detected!("avx512bw") {
            // SAFETY: the processor has the instructions.
            unsafe { wide::pack(self) };
        }
    }

    /// Writes the left-going entries and then the right-going ones to `to`, in order. What follows them is spoilt.
    ///
    /// # Safety
    /// `of_row` covers every entry's row and is settled, exactly `lefts` entries go left, and `to` has room for 8 more
    /// than go either way.
    #[inline(always)]
    pub unsafe fn partition(&self, from: &[Entry], lefts: usize, to: &mut [Entry]) {
        #[cfg(target_arch = "x86_64")]
        if !self.pages.is_empty() {
            // SAFETY: as the caller promises; and there are pages only where the processor has the instructions.
            return unsafe { wide::partition(self, from, lefts, to) };
        }
        let mut left = 0;
        let mut right = lefts;
        for &entry in from {
            // SAFETY: as the caller promises. An entry that goes out is written where the next right-going one will be.
            unsafe {
                let side = usize::from(*self.of_row.get_unchecked(row_of(entry)));
                *to.get_unchecked_mut(std::hint::select_unpredictable(side == usize::from(LEFT), left, right)) = entry;
                left += side & 1;
                right += side >> 1;
            }
        }
    }
}

/// The compiler uses neither a register as a table nor the instruction that packs chosen lanes together.
#[cfg(target_arch = "x86_64")]
mod wide {
    use std::arch::x86_64::*;

    use super::{Entry, LEFT, PAGE, RIGHT, Sides};

    #[target_feature(enable = "avx512bw")]
    pub fn pack(Sides { of_row, pages }: &mut Sides) {
        pages.resize(of_row.len().div_ceil(PAGE), [[0; PAGE / 64]; 2]);
        for (word, sides) in of_row.chunks(64).enumerate() {
            // SAFETY: the mask admits only the chunk's own bytes.
            let sides = unsafe { _mm512_maskz_loadu_epi8(u64::MAX >> (64 - sides.len()), sides.as_ptr().cast()) };
            for (bits, side) in pages[word / (PAGE / 64)].iter_mut().zip([LEFT, RIGHT]) {
                bits[word % (PAGE / 64)] = _mm512_cmpeq_epi8_mask(sides, _mm512_set1_epi8(side as i8));
            }
        }
    }

    /// # Safety
    /// As for [`Sides::partition`].
    #[target_feature(enable = "avx512bw,popcnt")]
    pub unsafe fn partition(sides: &Sides, from: &[Entry], lefts: usize, to: &mut [Entry]) {
        let mut ends = [0, lefts];
        let mut place = |entries: &[Entry; 16], present: u16| {
            let halves = registers(entries);
            let [left, right] = look_up(sides, halves).map(|chosen| (chosen & present).to_le_bytes());
            for half in 0..2 {
                let count = left[half].count_ones();
                let going = [left[half], right[half]].map(|chosen| _mm512_maskz_compress_epi64(chosen, halves[half]));
                // SAFETY: the left-going are written exactly, and the caller leaves room for a register after the rest.
                unsafe {
                    _mm512_mask_storeu_epi64(
                        to.as_mut_ptr().add(ends[0]).cast(),
                        ((1u32 << count) - 1) as u8,
                        going[0],
                    );
                    _mm512_storeu_si512(to.as_mut_ptr().add(ends[1]).cast(), going[1]);
                }
                ends[0] += count as usize;
                ends[1] += right[half].count_ones() as usize;
            }
        };
        let (sixteens, rest) = from.as_chunks::<16>();
        sixteens.iter().for_each(|entries| place(entries, u16::MAX));
        let mut last = [0; 16];
        last[..rest.len()].copy_from_slice(rest);
        place(&last, (1 << rest.len()) - 1);
    }

    /// Which of 16 entries go left, and which right.
    #[inline]
    #[target_feature(enable = "avx512bw")]
    fn look_up(sides: &Sides, [first, second]: [__m512i; 2]) -> [u16; 2] {
        let low_halves = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
        let rows = _mm512_permutex2var_epi32(first, low_halves, second);
        let places = _mm512_srli_epi32::<5>(rows);
        let read = |bits| {
            let [low, high] = registers(bits);
            _mm512_permutex2var_epi32(low, places, high)
        };
        let mut words = [read(&sides.pages[0][0]), read(&sides.pages[0][1])];
        for (at, page) in sides.pages.iter().enumerate().skip(1) {
            let is_reached = _mm512_cmpge_epu32_mask(rows, _mm512_set1_epi32((at * PAGE) as i32));
            words = [0, 1].map(|side| _mm512_mask_mov_epi32(words[side], is_reached, read(&page[side])));
        }
        let bits = _mm512_rolv_epi32(_mm512_set1_epi32(1), rows);
        [_mm512_test_epi32_mask(words[0], bits), _mm512_test_epi32_mask(words[1], bits)]
    }

    #[inline(always)]
    fn registers(words: &[u64; 16]) -> [__m512i; 2] {
        // SAFETY: the sizes are equal, and any bits are a valid register.
        unsafe { std::mem::transmute(*words) }
    }
}

#[cfg(test)]
mod tests {
    use jominy_base::Seed;
    use rand::RngExt;
    use rand::seq::SliceRandom;

    use super::*;

    #[test]
    fn entries_keep_their_order_on_their_own_side() {
        let mut rng = Seed::new(1).rng();
        for rows in [1, 16, 77, PAGE, PAGE + 1, 3 * PAGE + 5, MOST_PAGES * PAGE + 1] {
            let mut sides = Sides { of_row: (0..rows).map(|_| rng.random_range(0..3)).collect(), ..Sides::default() };
            sides.settle();
            let mut from: Vec<Entry> = (0..rows as u64).map(|row| rng.random::<u64>() << 32 | row).collect();
            from.shuffle(&mut rng);
            let going = |side| Vec::from_iter(from.iter().copied().filter(|&at| sides.of_row[row_of(at)] == side));
            let expected = [going(LEFT), going(RIGHT)].concat();
            let mut to = vec![0; expected.len() + 8];
            // SAFETY: as the lines above make sure.
            unsafe { sides.partition(&from, going(LEFT).len(), &mut to) };
            assert_eq!(to[..expected.len()], expected, "{rows} rows");
        }
    }
}
