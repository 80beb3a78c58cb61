//! The inputs as trees read them. Every fold, trial and tree on the same training rows shares one copy.

use std::sync::OnceLock;

use jominy_base::Matrix;

use super::LANES;

/// Single-precision rows. Zeros pad the rows and the columns to whole vectors.
pub(crate) struct Rows {
    values: Vec<f32>,
    stride: usize,
}

pub(crate) struct Columns {
    pub rows: Rows,
    pub count: usize,
    row_count: usize,
    sorted: OnceLock<Vec<Vec<Entry>>>,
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
        Self { values, stride }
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
        Self { rows: Rows::new(x), count: x.cols(), row_count: x.rows(), sorted: OnceLock::new() }
    }

    pub(super) fn row_count(&self) -> usize {
        self.row_count
    }

    /// Each column's rows in rising order of value.
    pub(super) fn sorted(&self) -> &[Vec<Entry>] {
        let sort = |column| {
            let entry = |row| u64::from(order_key(self.rows.get(row, column))) << 32 | row as u64;
            let mut entries: Vec<Entry> = (0..self.row_count).map(entry).collect();
            entries.sort_unstable();
            entries
        };
        self.sorted.get_or_init(|| (0..self.count).map(sort).collect())
    }
}

#[inline(always)]
pub(super) fn row_of(entry: Entry) -> usize {
    entry as u32 as usize
}

fn order_key(value: f32) -> u32 {
    if value < 0.0 { !value.to_bits() } else { value.to_bits() | 1 << 31 }
}
