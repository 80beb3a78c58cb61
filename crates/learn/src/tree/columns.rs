//! The inputs as trees read them. Every fold, trial and tree on the same training rows shares one copy.

use std::sync::OnceLock;

use jominy_base::Matrix;

use super::LANES;
use super::sparse::Values;

pub(super) const BINS: usize = 256;
/// Columns whose histograms lie together; theirs fit the fastest cache.
pub(super) const BLOCK: usize = 8;
/// Rows that go through a small tree together.
pub(super) const TILE: usize = 64;
/// A threshold lies just past halfway, so that a value at halfway goes left however it was rounded.
const HALFWAY: f32 = 0.5005;

/// Single-precision rows. Zeros pad the rows and the columns to whole vectors.
pub(crate) struct Rows {
    values: Vec<f32>,
    stride: usize,
    columns: usize,
    tiles: OnceLock<Vec<[f32; TILE]>>,
}

pub(crate) struct Columns {
    pub rows: Rows,
    pub count: usize,
    row_count: usize,
    sorted: OnceLock<Vec<Vec<Entry>>>,
    bins: OnceLock<Bins>,
    values: OnceLock<Values>,
}

pub(super) struct Bins {
    /// For each block of columns, each row's bins.
    pub blocks: Vec<Vec<[u8; BLOCK]>>,
    /// For each column, the threshold above each bin but the last.
    pub thresholds: Vec<Vec<f32>>,
}

/// A row's number in the low half, and in the high half a key that orders and equates as its value does.
pub(super) type Entry = u64;

impl Rows {
    pub fn new(x: &Matrix) -> Self {
        let stride = x.cols().max(1).next_multiple_of(LANES);
        let mut values = vec![0.0; x.rows().next_multiple_of(LANES) * stride];
        for (padded, row) in values.chunks_mut(stride).zip(x.iter_rows()) {
            // Adding zero makes -0 and 0 one value.
            padded.iter_mut().zip(row).for_each(|(single, &value)| *single = value as f32 + 0.0);
        }
        Self { values, stride, columns: x.cols().max(1), tiles: OnceLock::new() }
    }

    /// The rows again, some at a time, column by column.
    pub(super) fn tiles(&self) -> impl Iterator<Item = &[[f32; TILE]]> {
        let of_rows = |rows: &[f32], column: usize| {
            std::array::from_fn(|row| rows.get(row * self.stride + column).copied().unwrap_or(0.0))
        };
        let of_tile = |rows| (0..self.columns).map(move |column| of_rows(rows, column));
        self.tiles
            .get_or_init(|| self.values.chunks(TILE * self.stride).flat_map(of_tile).collect())
            .chunks(self.columns)
    }

    #[inline(always)]
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub fn get(&self, row: usize, column: usize) -> f32 {
        self.values[row * self.stride + column]
    }
}

impl Columns {
    pub fn new(x: &Matrix) -> Self {
        Self {
            rows: Rows::new(x),
            count: x.cols(),
            row_count: x.rows(),
            sorted: OnceLock::new(),
            bins: OnceLock::new(),
            values: OnceLock::new(),
        }
    }

    pub(super) fn row_count(&self) -> usize {
        self.row_count
    }

    /// Each column's rows in rising order of value.
    pub(super) fn sorted(&self) -> &[Vec<Entry>] {
        self.sorted.get_or_init(|| (0..self.count).map(|column| self.sort(column)).collect())
    }

    fn sort(&self, column: usize) -> Vec<Entry> {
        let entry = |row| u64::from(order_key(self.rows.get(row, column))) << 32 | row as u64;
        let mut entries: Vec<Entry> = (0..self.row_count).map(entry).collect();
        entries.sort_unstable();
        entries
    }

    pub(super) fn values(&self) -> &Values {
        self.values.get_or_init(|| Values::new(self))
    }

    pub(super) fn bins(&self) -> &Bins {
        self.bins.get_or_init(|| {
            let mut blocks = vec![vec![[0; BLOCK]; self.row_count]; self.count.div_ceil(BLOCK)];
            let bin = |column| self.bin(column, &mut blocks[column / BLOCK]);
            Bins { thresholds: (0..self.count).map(bin).collect(), blocks }
        })
    }

    /// Fills in one column's bins and gives their thresholds. Each bin takes an even share of the rows still left,
    /// or one value once there are bins enough for that.
    fn bin(&self, column: usize, bins: &mut [[u8; BLOCK]]) -> Vec<f32> {
        let sorted = self.sort(column);
        let runs: Vec<&[Entry]> = sorted.chunk_by(|a, b| a >> 32 == b >> 32).collect();
        let value = |run: usize| self.rows.get(row_of(runs[run][0]), column);
        let mut thresholds = vec![];
        let mut held = 0;
        let mut rows_left = self.row_count;
        for (at, run) in runs.iter().enumerate() {
            run.iter().for_each(|&entry| bins[row_of(entry)][column % BLOCK] = thresholds.len() as u8);
            held += run.len();
            let bins_left = BINS - thresholds.len();
            // A value that would fill a bin by itself does not swallow the rarer ones before it.
            let is_full =
                |next: &&[Entry]| held.max(next.len()) * bins_left >= rows_left || runs.len() - at <= bins_left;
            if bins_left > 1 && runs.get(at + 1).is_some_and(is_full) {
                thresholds.push(between(value(at), value(at + 1)));
                (held, rows_left) = (0, rows_left - held);
            }
        }
        thresholds
    }
}

#[inline(always)]
pub(super) fn between(low: f32, high: f32) -> f32 {
    let threshold = low + HALFWAY * (high - low);
    if threshold < high { threshold } else { low }
}

#[inline(always)]
pub(super) fn row_of(entry: Entry) -> usize {
    entry as u32 as usize
}

fn order_key(value: f32) -> u32 {
    if value < 0.0 { !value.to_bits() } else { value.to_bits() | 1 << 31 }
}
