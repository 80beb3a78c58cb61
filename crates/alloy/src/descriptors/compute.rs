//! Descriptors for many rows. Rows are shared among threads, and a row's properties are summed side by side in
//! vector registers.

use jominy_base::{Expr, Matrix};
use multiversion::multiversion;
use rayon::prelude::*;

use super::{Statistic, Term};

const LANES: usize = 8;
const ROWS_A_TASK: usize = 256;
/// The statistics that every property gets, in the order that `moments` gives them.
const MOMENTS: [Statistic; 4] = [Statistic::Mean, Statistic::Variance, Statistic::Min, Statistic::Max];

/// The terms laid out for speed. A row's slots hold the moments of each block of properties, then the other terms.
struct Layout<'a> {
    /// For each block, each element's values of eight properties.
    blocks: Vec<Vec<[f64; LANES]>>,
    others: Vec<&'a Term>,
    /// Over slots, not terms.
    formulas: Vec<Expr>,
}

pub(super) fn all_rows(terms: &[Term], formulas: &[Expr], fractions: &Matrix) -> Matrix {
    let mut descriptors = Matrix::zeros(fractions.rows(), formulas.len());
    if !formulas.is_empty() {
        let layout = Layout::new(terms, formulas, fractions.cols());
        let tasks = descriptors.values_mut().par_chunks_mut(ROWS_A_TASK * formulas.len()).enumerate();
        tasks.for_each(|(task, out)| some_rows(&layout, fractions, task * ROWS_A_TASK, out));
    }
    descriptors
}

impl<'a> Layout<'a> {
    fn new(terms: &'a [Term], formulas: &[Expr], elements: usize) -> Self {
        let mut properties = Vec::<&Term>::new();
        let mut others = Vec::new();
        let mut slots = vec![0; terms.len()];
        for (slot, term) in slots.iter_mut().zip(terms) {
            if let Some(moment) = MOMENTS.iter().position(|moment| *moment == term.statistic) {
                let at = properties.iter().position(|known| known.name() == term.name()).unwrap_or(properties.len());
                if at == properties.len() {
                    properties.push(term);
                }
                *slot = (at / LANES * MOMENTS.len() + moment) * LANES + at % LANES;
            }
        }
        let lanes = |block: &[&Term], element| std::array::from_fn(|lane| block[lane % block.len()].values[element]);
        let blocks: Vec<Vec<_>> = properties
            .chunks(LANES)
            .map(|block| (0..elements).map(|element| lanes(block, element)).collect())
            .collect();
        for (slot, term) in slots.iter_mut().zip(terms).filter(|(_, term)| !MOMENTS.contains(&term.statistic)) {
            *slot = blocks.len() * MOMENTS.len() * LANES + others.len();
            others.push(term);
        }
        let formulas = formulas.iter().map(|formula| formula.substitute(&|term| Expr::Variable(slots[term]))).collect();
        Self { blocks, others, formulas }
    }
}

#[multiversion(targets = "simd")]
fn some_rows(layout: &Layout, fractions: &Matrix, first: usize, out: &mut [f64]) {
    let mut present = Vec::new();
    let mut slots = Vec::new();
    for (row, out) in out.chunks_exact_mut(layout.formulas.len()).enumerate() {
        present.clear();
        present.extend(fractions.row(first + row).iter().copied().enumerate().filter(|(_, c)| *c != 0.0));
        if present.is_empty() || !present.iter().all(|(_, c)| *c > 0.0) {
            out.fill(f64::NAN);
            continue;
        }
        slots.clear();
        for block in &layout.blocks {
            slots.extend_from_slice(moments(block, &present).as_flattened());
        }
        slots.extend(layout.others.iter().map(|term| other(term, &present, fractions.cols())));
        for (out, formula) in out.iter_mut().zip(&layout.formulas) {
            *out = match formula {
                Expr::Variable(slot) => slots[*slot],
                _ => Some(formula.eval(&slots)).filter(|value| value.is_finite()).unwrap_or(f64::NAN),
            };
        }
    }
}

#[inline(always)]
fn moments(block: &[[f64; LANES]], present: &[(usize, f64)]) -> [[f64; LANES]; MOMENTS.len()] {
    let mut mean = [0.0; LANES];
    let mut variance = [0.0; LANES];
    let mut min = [f64::INFINITY; LANES];
    let mut max = [f64::NEG_INFINITY; LANES];
    for &(element, c) in present {
        let x = block[element];
        for lane in 0..LANES {
            mean[lane] += c * x[lane];
            min[lane] = if x[lane] < min[lane] { x[lane] } else { min[lane] };
            max[lane] = if x[lane] > max[lane] { x[lane] } else { max[lane] };
        }
    }
    // Where all elements agree, rounding must not make a constant column look as if it varied.
    for lane in 0..LANES {
        let blank = mean[lane].is_nan();
        min[lane] = if blank { f64::NAN } else { min[lane] };
        max[lane] = if blank { f64::NAN } else { max[lane] };
        mean[lane] = if min[lane] == max[lane] { min[lane] } else { mean[lane] };
    }
    for &(element, c) in present {
        let x = block[element];
        for lane in 0..LANES {
            variance[lane] += c * (x[lane] - mean[lane]) * (x[lane] - mean[lane]);
        }
    }
    [mean, variance, min, max]
}

fn other(term: &Term, present: &[(usize, f64)], elements: usize) -> f64 {
    let weighted =
        |values: &[f64], parts: &[(usize, f64)]| parts.iter().fold(0.0, |sum, &(at, c)| sum + c * values[at]);
    match term.statistic {
        Statistic::Pairs => present.iter().enumerate().fold(0.0, |sum, (count, &(element, c))| {
            sum + c * weighted(&term.values[element * elements..], &present[..count])
        }),
        Statistic::Misfit => {
            let mean = weighted(&term.values, present);
            let misfits = present.iter().map(|&(at, c)| 2.0 * c * (term.values[at] - mean) / (term.values[at] + mean));
            misfits.map(|t| t / (1.0 + t.abs() / 2.0)).sum()
        }
        _ => present.iter().fold(0.0, |sum, (_, c)| sum - c * c.ln()),
    }
}
