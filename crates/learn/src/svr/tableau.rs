//! Exact steps on the SVR dual by principal pivoting (van de Panne and Whinston, 1964).
//!
//! A *free* row has its residual held on the edge of the tube, and its coefficient follows. Every other row has its
//! coefficient held, and its residual follows. The table is the kernel matrix swept on the free rows: its row `k` says
//! how everything that follows changes as βₖ moves. A step then costs O(n) and freeing or holding a row O(n²), however
//! ill-conditioned the kernel. Taking a row out of a solved problem takes a few such steps, which is what makes
//! leave-one-out cheap.

use multiversion::multiversion;

use super::dual::{Coefficients, Dual, TOLERANCE};
use crate::lanes::{Lanes, Largest, Leaders, Padded, add_scaled, block_by_block};
use crate::vector::LANES;

/// A row is not freed where the curvature along it is under this share of the kernel's size.
const SINGULAR: f64 = 1e-11;

#[derive(Clone)]
pub(super) struct Tableau {
    /// The rows of the whole problem that may move, in rising order.
    rows: Vec<usize>,
    /// A free row's floor and ceiling are infinite, and its coefficient is in `following`.
    state: Coefficients,
    /// A free row's coefficient; any other's residual, less the offset.
    following: Padded,
    /// The range of a free row's coefficient; infinite for any other row.
    low: Padded,
    high: Padded,
    free: usize,
    /// In strips one block wide; see [`cell`].
    table: Padded,
    flattest: f64,
    scratch: Padded,
}

impl Tableau {
    pub fn new(dual: &Dual, rows: Vec<usize>) -> Self {
        let filled = |value| Padded::filled(rows.len(), value);
        let mut state = Coefficients::new(rows.len(), dual.state.epsilon);
        let scratch = filled(0.0);
        let stride = scratch.values().len();
        let mut largest = 0.0_f64;
        let mut table = Padded::filled(rows.len() * stride, 0.0);
        for (at, &row) in rows.iter().enumerate() {
            state.bounds[at] = dual.state.bounds[row];
            state.set(at, dual.state.beta[row]);
            let kernels = dual.gram.row(row);
            largest = largest.max(kernels[row]);
            for (strip, others) in rows.chunks(LANES).enumerate() {
                let cells = &mut table.0[strip * rows.len() + at].0;
                cells.iter_mut().zip(others).for_each(|(cell, &other)| *cell = kernels[other]);
            }
        }
        Self {
            following: Padded::new(rows.iter().map(|&row| dual.residuals[row])),
            low: filled(f64::NEG_INFINITY),
            high: filled(f64::INFINITY),
            free: 0,
            flattest: SINGULAR * largest,
            rows,
            state,
            table,
            scratch,
        }
    }

    pub fn solve(&mut self) {
        solve_without(self, &[]);
    }

    /// Becomes `solved`, which covers every row and of which this is a clone, with some rows taken out.
    pub fn solve_from(&mut self, solved: &Self, without: &[usize]) {
        self.state.bounds.clone_from(&solved.state.bounds);
        self.state.beta.clone_from(&solved.state.beta);
        self.state.floor.clone_from(&solved.state.floor);
        self.state.ceiling.clone_from(&solved.state.ceiling);
        self.following.clone_from(&solved.following);
        self.low.clone_from(&solved.low);
        self.high.clone_from(&solved.high);
        self.table.clone_from(&solved.table);
        self.free = solved.free;
        solve_without(self, without);
    }

    /// Writes the coefficients into those of the whole problem.
    pub fn write(&self, beta: &mut Padded) {
        for (at, &row) in self.rows.iter().enumerate() {
            beta[row] = if self.is_free(at) { self.following[at] } else { self.state.beta[at] };
        }
    }

    #[inline(always)]
    fn is_free(&self, row: usize) -> bool {
        self.high[row] < f64::INFINITY
    }

    /// Copies a row of the table, which is also its column, into `scratch`.
    #[inline(always)]
    fn read(&mut self, row: usize) {
        for (block, cells) in self.scratch.0.iter_mut().enumerate() {
            block_by_block();
            *cells = self.table.0[block * self.rows.len() + row];
        }
    }

    /// Moves a held coefficient toward `stop`, until it gets there or its residual reaches `edge`. A free row that
    /// meets the end of its range on the way is held there. False where nothing can move the other way.
    #[inline(always)]
    fn drive(&mut self, row: usize, direction: f64, stop: f64, edge: Option<f64>) -> bool {
        for _ in 0..2 * self.rows.len() {
            if self.free == 0 && !self.anchor(-direction, row) {
                return false;
            }
            self.read(row);
            let curvature = self.scratch[row];
            let want = edge.map_or(f64::INFINITY, |edge| direction * (self.following[row] - edge));
            if want <= 0.0 {
                return true;
            }
            let to_edge = want / curvature.max(self.flattest);
            let to_stop = direction * (stop - self.state.beta[row]);
            let blockers = self.blockers(direction);
            let to_block = 1.0 / blockers.value;
            let step = to_edge.min(to_stop).min(to_block);
            add_scaled(&mut self.following.0, -direction * step, &self.scratch.0);
            self.state.set(row, if step == to_stop { stop } else { self.state.beta[row] + direction * step });
            if step == to_stop {
                return true;
            } else if step == to_edge {
                if curvature > self.flattest {
                    self.sweep(row, 1.0);
                    self.mark_free(row, direction, stop);
                }
                return true;
            }
            let blocker = blockers.place();
            let rising = direction * self.scratch[blocker] < 0.0;
            self.hold(blocker, if rising { self.high[blocker] } else { self.low[blocker] });
        }
        false
    }

    /// One over the step at which each free row would meet the end of its range.
    #[inline(always)]
    fn blockers(&self, direction: f64) -> Largest {
        let mut soonest = Leaders::new();
        let least = Lanes::splat(1e-150);
        let blocks = self.scratch.0.iter().zip(&self.following.0).zip(self.low.0.iter().zip(&self.high.0));
        for (block, ((&effect, &now), (&low, &high))) in blocks.enumerate() {
            let speed = Lanes::splat(-direction) * effect;
            let above = high - now;
            let below = now - low;
            let room = Lanes::from_fn(|lane| if speed.0[lane] > 0.0 { above.0[lane] } else { below.0[lane] });
            soonest.see(block, Lanes::from_fn(|lane| speed.0[lane].abs()) / room.max(least));
        }
        soonest.largest()
    }

    /// Frees a first row, the one keenest to move in `direction`. It fixes the offset and keeps Σβ = 0.
    #[inline(always)]
    fn anchor(&mut self, direction: f64, except: usize) -> bool {
        self.state.floor[except] = f64::NEG_INFINITY;
        self.state.ceiling[except] = f64::INFINITY;
        let (rise, fall) = self.state.wants(&self.following);
        self.state.set(except, self.state.beta[except]);
        let keenest = if direction > 0.0 { rise } else { fall };
        let row = keenest.place();
        let want = keenest.value;
        if !want.is_finite() {
            return false;
        }
        self.following.values_mut().iter_mut().for_each(|residual| *residual -= direction * want);
        self.read(row);
        for (strip, &across) in self.table.0.chunks_exact_mut(self.rows.len()).zip(&self.scratch.0) {
            let shift = Lanes::splat(self.scratch[row]) - across;
            update(strip, self.scratch.values(), |cells, down| cells - down + shift);
        }
        self.cross(row, 1.0, 0.0);
        self.mark_free(row, direction, self.state.stop(row, direction));
        true
    }

    #[inline(always)]
    fn mark_free(&mut self, row: usize, direction: f64, stop: f64) {
        let start = stop - direction * self.state.bounds[row];
        self.low[row] = start.min(stop);
        self.high[row] = start.max(stop);
        self.state.floor[row] = f64::NEG_INFINITY;
        self.state.ceiling[row] = f64::INFINITY;
        self.following[row] = self.state.beta[row];
        self.free += 1;
    }

    #[inline(always)]
    fn hold(&mut self, row: usize, beta: f64) {
        if self.free > 1 {
            self.sweep(row, -1.0);
        } else {
            // What remains is the kernel centred on this row, from which a new anchor can start.
            self.cross(row, 0.0, 0.0);
        }
        self.following[row] = if self.high[row] > 0.0 { self.state.epsilon } else { -self.state.epsilon };
        self.low[row] = f64::NEG_INFINITY;
        self.high[row] = f64::INFINITY;
        self.state.set(row, beta);
        self.free -= 1;
    }

    /// Fills a row and its column.
    #[inline(always)]
    fn cross(&mut self, row: usize, value: f64, corner: f64) {
        for other in 0..self.rows.len() {
            let across = cell(self.rows.len(), row, other);
            let down = cell(self.rows.len(), other, row);
            let value = if other == row { corner } else { value };
            self.table[across] = value;
            self.table[down] = value;
        }
    }

    /// The sweep operator (`sign` 1) or its inverse (−1), as one update of rank one. With the pivot's row and column
    /// masked out and −`sign` put in their crossing, the same update writes them too.
    #[inline(always)]
    fn sweep(&mut self, row: usize, sign: f64) {
        self.read(row);
        let rows = self.rows.len();
        let inverse = 1.0 / self.scratch[row];
        self.scratch[row] = -sign;
        for (block, (strip, &across)) in self.table.0.chunks_exact_mut(rows).zip(&self.scratch.0).enumerate() {
            let across = across * Lanes::splat(inverse);
            strip[row] = Lanes::splat(0.0);
            if block == row / LANES {
                let mask = Lanes::from_fn(|lane| if lane == row % LANES { 0.0 } else { 1.0 });
                update(strip, self.scratch.values(), |cells, down| cells * mask - down * across);
            } else {
                update(strip, self.scratch.values(), |cells, down| cells - down * across);
            }
        }
    }
}

#[inline(always)]
fn cell(size: usize, row: usize, col: usize) -> usize {
    (col / LANES * size + row) * LANES + col % LANES
}

#[inline(always)]
fn update(strip: &mut [Lanes], column: &[f64], change: impl Fn(Lanes, Lanes) -> Lanes) {
    let (strip_fours, strip_rest) = strip.as_chunks_mut::<4>();
    let done = 4 * strip_fours.len();
    for (cells, column) in strip_fours.iter_mut().zip(column.as_chunks::<4>().0) {
        for at in 0..4 {
            block_by_block();
            cells[at] = change(cells[at], Lanes::splat(column[at]));
        }
    }
    for (cells, &down) in strip_rest.iter_mut().zip(&column[done..]) {
        block_by_block();
        *cells = change(*cells, Lanes::splat(down));
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn solve_without(tableau: &mut Tableau, without: &[usize]) {
    let mut leaving = without.iter().copied();
    for _ in 0..20 * tableau.rows.len() {
        let left = leaving.next();
        let (row, direction, stop, edge) = if let Some(row) = left {
            if tableau.is_free(row) {
                tableau.hold(row, tableau.following[row]);
            }
            (row, -tableau.state.beta[row].signum(), 0.0, None)
        } else {
            let (rise, fall) = tableau.state.wants(&tableau.following);
            if rise.value.max(fall.value) < TOLERANCE / 4.0 {
                return;
            }
            let (row, direction) = if rise.value > fall.value { (rise.place(), 1.0) } else { (fall.place(), -1.0) };
            let edge = if direction > 0.0 { tableau.state.ceiling[row] } else { tableau.state.floor[row] };
            (row, direction, tableau.state.stop(row, direction), Some(edge))
        };
        if tableau.state.beta[row] != stop && !tableau.drive(row, direction, stop, edge) {
            return;
        }
        if left.is_some() {
            tableau.state.bounds[row] = 0.0;
            tableau.state.set(row, 0.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use jominy_base::{Matrix, Seed};
    use rand::RngExt;

    use super::*;
    use crate::kernel::{Gram, Kernel};
    use crate::svr::dual::refresh;
    use crate::{Data, Preprocessing, Scaling};

    /// The solver would mend a wrong answer from here, and only its speed would show the fault.
    #[test]
    fn pivots_alone_solve_a_problem_and_its_folds() {
        let mut rng = Seed::new(1).rng();
        let x = Matrix::from_fn(30, 3, |_, _| rng.random());
        let data = Data::new(x.clone(), x.iter_rows().map(|row| row[0] * row[1] + 0.2 * rng.random::<f64>()).collect());
        let prepared = Preprocessing::learn(&data, Scaling::Standard).prepare(&data);
        for (gamma, cost) in [(0.002, 1000.0), (0.1, 10.0), (0.1, 0.05), (5.0, 1.0)] {
            let gram = Gram::new(Kernel::Rbf { gamma }, &prepared);
            let mut dual = Dual::new(&gram, &prepared.y, 0.05);
            dual.state.bounds.values_mut()[..30].fill(cost);
            let mut solved = Tableau::new(&dual, (0..30).collect());
            solved.solve();
            let mut fold = solved.clone();
            for first in 0..10 {
                let without = [first, first + 10, first + 20];
                fold.solve_from(&solved, &without);
                fold.write(&mut dual.state.beta);
                (0..30).for_each(|row| dual.state.bounds[row] = if without.contains(&row) { 0.0 } else { cost });
                assert!(refresh(&mut dual).0 <= TOLERANCE, "gamma {gamma}, C {cost}, without {without:?}");
            }
        }
    }
}
