//! Support vector regression in its dual form, on a kernel matrix that many fits share.
//!
//!   minimise    ½ βᵀKβ − yᵀβ + ε Σ|βᵢ|
//!   subject to  Σβᵢ = 0,  |βᵢ| ≤ C·countᵢ
//!
//! A row's count enters only its bound, which is zero where it is held out, so bootstraps and folds all use one
//! `K`. Steps on pairs follow Fan, Chen and Lin (JMLR 2005). They are cheap but crawl where `K` is nearly singular,
//! so Newton's method takes over, or on few rows they take turns with the exact steps of [`Tableau`]. Only the
//! conditions checked here decide what is solved.

use jominy_base::Progress;
use multiversion::multiversion;

use super::tableau::Tableau;
use crate::Error;
use crate::kernel::Gram;
use crate::lanes::{Lanes, Largest, Leaders, Padded, add_scaled, block_by_block};
use crate::vector::dot;

/// How far two rows may disagree about the offset, on the scale of the target. libsvm's default is 1e-3.
pub(super) const TOLERANCE: f64 = 1e-4;
/// What is still accepted once the steps have run out.
const LAST_RESORT: f64 = 2e-2;
/// Up to this many rows, pivoting from the start beats pair steps.
pub(super) const FEW_ROWS: usize = 96;
/// Past this many, Newton's method beats pivoting once pair steps have stalled.
const ROWS_FOR_NEWTON: usize = 200;
/// They have stalled when a burst of them leaves more than this share of the gap.
const STALLED: f64 = 0.7;
/// The largest kernel matrix that is kept takes 100 MB. More rows are solved in parts.
pub(super) const MOST_ROWS_CACHED: usize = 3500;
const LARGEST_TABLEAU: usize = 1024;
const STEPS_BETWEEN_CHECKS: usize = 2000;

/// The coefficients, and for each the range of residuals at which it would stay as it is.
#[derive(Clone, Default)]
pub(super) struct Coefficients {
    pub epsilon: f64,
    pub bounds: Padded,
    pub beta: Padded,
    pub floor: Padded,
    pub ceiling: Padded,
}

pub(super) struct Dual<'a> {
    pub gram: &'a Gram<'a>,
    pub rows: usize,
    pub state: Coefficients,
    /// y − Kβ, for held-out rows too.
    pub residuals: Padded,
    pub y: Padded,
    /// Σβ: zero, but for a part of a larger problem.
    pub total: f64,
    diagonal: Padded,
    /// Whether pair steps have stalled on this kernel. They then only find Newton's method a start.
    has_stalled: bool,
}

impl Coefficients {
    pub fn new(rows: usize, epsilon: f64) -> Self {
        let filled = |value| Padded::filled(rows, value);
        let floor = filled(f64::NEG_INFINITY);
        let ceiling = filled(f64::INFINITY);
        Self { epsilon, bounds: filled(0.0), beta: filled(0.0), floor, ceiling }
    }

    #[inline(always)]
    pub fn set(&mut self, row: usize, beta: f64) {
        let beta = snap(beta, self.bounds[row]);
        self.beta[row] = beta;
        (self.floor[row], self.ceiling[row]) = limits(beta, self.bounds[row], self.epsilon);
    }

    /// Where a coefficient that moves up (`direction` 1) or down (−1) next meets zero or its bound.
    #[inline(always)]
    pub fn stop(&self, row: usize, direction: f64) -> f64 {
        if self.beta[row] * direction < 0.0 { 0.0 } else { direction * self.bounds[row] }
    }

    /// The rows that most want to rise, and to fall. At a solution the two wants sum to zero or less.
    #[inline(always)]
    pub fn wants(&self, residuals: &Padded) -> (Largest, Largest) {
        let mut rise = Leaders::new();
        let mut fall = Leaders::new();
        let blocks = residuals.0.iter().zip(&self.floor.0).zip(&self.ceiling.0);
        for (block, ((&residual, &floor), &ceiling)) in blocks.enumerate() {
            rise.see(block, residual - ceiling);
            fall.see(block, floor - residual);
        }
        (rise.largest(), fall.largest())
    }

    /// Restores Σβ by shrinking coefficients, those short of their bounds first.
    fn balance(&mut self, mut excess: f64) {
        for spare_bounded in [true, false] {
            for (beta, &bound) in self.beta.values_mut().iter_mut().zip(self.bounds.values()) {
                if *beta * excess > 0.0 && !(spare_bounded && beta.abs() >= bound) {
                    let cut = if beta.abs() < excess.abs() { *beta } else { excess };
                    *beta -= cut;
                    excess -= cut;
                }
            }
        }
    }
}

/// Keeps a coefficient within its bound. One that only rounding parts from zero or the bound would pin the offset.
#[inline(always)]
fn snap(beta: f64, bound: f64) -> f64 {
    let size = beta.abs();
    let rounding = 1e-12 * bound;
    let bounded = if size > bound - rounding { bound.copysign(beta) } else { beta };
    if size > rounding { bounded } else { 0.0 }
}

#[inline(always)]
fn limits(beta: f64, bound: f64, epsilon: f64) -> (f64, f64) {
    let floor = if beta > 0.0 { epsilon } else { -epsilon };
    let ceiling = if beta < 0.0 { -epsilon } else { epsilon };
    (if beta <= -bound { f64::NEG_INFINITY } else { floor }, if beta >= bound { f64::INFINITY } else { ceiling })
}

impl<'a> Dual<'a> {
    pub fn new(gram: &'a Gram<'a>, y: &[f64], epsilon: f64) -> Self {
        let rows = y.len();
        let y = Padded::new(y.iter().copied());
        let state = Coefficients::new(rows, epsilon);
        Self { gram, rows, state, residuals: y.clone(), y, total: 0.0, diagonal: gram.diagonal(), has_stalled: false }
    }

    /// Makes the next solution owe nothing to earlier ones.
    pub fn forget(&mut self) {
        self.state.beta.values_mut().fill(0.0);
        self.has_stalled = false;
    }

    /// Solves for the present bounds, starting from the present coefficients, whatever they are. Gives the offset.
    pub fn solve(&mut self, progress: &Progress) -> Result<f64, Error> {
        let (gap, offset) = if self.rows > MOST_ROWS_CACHED {
            self.solve_in_parts(progress)?
        } else {
            self.approach(TOLERANCE, progress)?
        };
        self.accept(gap, offset)
    }

    pub fn accept(&self, gap: f64, offset: f64) -> Result<f64, Error> {
        // A huge kernel leaves more rounding in the residuals than the gap that they show.
        let rounding = f64::EPSILON
            * self
                .state
                .beta
                .0
                .iter()
                .zip(&self.diagonal.0)
                .map(|(beta, own)| dot(&beta.0.map(f64::abs), &own.0))
                .sum::<f64>();
        if gap + rounding <= LAST_RESORT && offset.is_finite() {
            Ok(offset)
        } else {
            Err(Error::Unsolvable { model: "svr".into() })
        }
    }

    /// Steps until the gap is within `tolerance` or the steps run out. Gives the gap and the offset.
    pub fn approach(&mut self, tolerance: f64, progress: &Progress) -> Result<(f64, f64), Error> {
        let (mut gap, mut offset) = refresh(self);
        let active = self.state.bounds.values().iter().filter(|&&bound| bound > 0.0).count();
        if active > ROWS_FOR_NEWTON {
            let mut before = f64::INFINITY;
            while gap > tolerance && gap < STALLED * before {
                progress.check()?;
                before = if self.has_stalled { 0.0 } else { gap };
                (gap, offset) = step_pairs(self, active + active / 2, tolerance);
            }
            if gap > tolerance {
                self.has_stalled = true;
                (gap, offset) = self.newton(tolerance, offset, progress)?;
            }
        }
        let mut steps = 0;
        let mut steps_at_pivot = 0;
        let mut turns = 0;
        while gap > tolerance && steps < 100_000 + 200 * self.rows {
            progress.check()?;
            let inside = self.inside();
            // Room for every coefficient inside its range, and for those likely to join them.
            let size = (inside + inside / 4 + 32).max(FEW_ROWS).min(active);
            // Pivot once pair steps have cost what pivoting would. Turns that fall short lengthen the wait.
            let price = if turns == 0 && active <= FEW_ROWS { 0 } else { 32 + size.pow(3) / (4 * self.rows) };
            let due = steps_at_pivot + (price << (turns / 2).min(20));
            if size <= LARGEST_TABLEAU && steps >= due {
                let mut tableau = Tableau::new(self, self.least_settled(size, offset));
                tableau.solve();
                tableau.write(&mut self.state.beta);
                (gap, offset) = refresh(self);
                steps_at_pivot = steps;
                turns += 1;
            } else {
                let burst = due.saturating_sub(steps).clamp(self.rows / 2 + 32, STEPS_BETWEEN_CHECKS.max(self.rows));
                (gap, offset) = step_pairs(self, burst, tolerance);
                steps += burst;
            }
        }
        Ok((gap, offset))
    }

    /// How many coefficients are neither zero nor at a bound.
    pub fn inside(&self) -> usize {
        (0..self.rows).filter(|&row| self.is_inside(row)).count()
    }

    fn is_inside(&self, row: usize) -> bool {
        self.state.beta[row] != 0.0 && self.state.beta[row].abs() < self.state.bounds[row]
    }

    /// Up to `count` rows in rising order: those inside their ranges, if there is room, and those keenest to move.
    pub fn least_settled(&self, count: usize, offset: f64) -> Vec<usize> {
        let mut rows = Vec::with_capacity(self.rows);
        rows.extend((0..self.rows).filter(|&row| self.state.bounds[row] > 0.0));
        if count < rows.len() {
            let room = self.inside() + 32 <= count;
            let unrest = |&row: &usize| {
                let residual = self.residuals[row] - offset;
                let want = (residual - self.state.ceiling[row]).max(self.state.floor[row] - residual);
                if room && self.is_inside(row) { f64::INFINITY } else { want }
            };
            rows.select_nth_unstable_by(count, |a, b| unrest(b).total_cmp(&unrest(a)).then(a.cmp(b)));
            rows.truncate(count);
            rows.sort_unstable();
        }
        rows
    }
}

/// How far the rows disagree about the offset, and the offset halfway between them.
#[inline(always)]
pub(super) fn standing(dual: &Dual) -> (f64, f64) {
    let (rise, fall) = dual.state.wants(&dual.residuals);
    (rise.value + fall.value, (rise.value - fall.value) / 2.0)
}

#[inline(always)]
pub(super) fn make_feasible(dual: &mut Dual) {
    let state = &mut dual.state;
    let mut sums = Lanes::splat(0.0);
    for (beta, bound) in state.beta.0.iter_mut().zip(&state.bounds.0) {
        block_by_block();
        *beta = Lanes::from_fn(|lane| snap(beta.0[lane], bound.0[lane]));
        sums = sums + *beta;
    }
    let excess = sums.0.iter().sum::<f64>() - dual.total;
    if excess.abs() > 1e-9 {
        state.balance(excess);
    }
    for block in 0..state.beta.0.len() {
        block_by_block();
        let bound = state.bounds.0[block];
        let beta = Lanes::from_fn(|lane| snap(state.beta.0[block].0[lane], bound.0[lane]));
        state.beta.0[block] = beta;
        state.floor.0[block] = Lanes::from_fn(|lane| limits(beta.0[lane], bound.0[lane], state.epsilon).0);
        state.ceiling.0[block] = Lanes::from_fn(|lane| limits(beta.0[lane], bound.0[lane], state.epsilon).1);
    }
}

/// Makes the coefficients feasible and computes all else afresh from them, so that no rounding carries over.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
pub(super) fn refresh(dual: &mut Dual) -> (f64, f64) {
    make_feasible(dual);
    dual.residuals.clone_from(&dual.y);
    for (row, &beta) in dual.state.beta.values().iter().enumerate() {
        if beta != 0.0 {
            add_scaled(&mut dual.residuals.0, -beta, &dual.gram.row(row).0);
        }
    }
    standing(dual)
}

/// Moves weight from one row to another, up to `steps` times.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn step_pairs(dual: &mut Dual, steps: usize, tolerance: f64) -> (f64, f64) {
    const FLATTEST: f64 = 1e-12;
    let Dual { gram, state, residuals, diagonal, .. } = dual;
    let (mut rise, _) = state.wants(residuals);
    for _ in 0..steps {
        let up = rise.place();
        let top = Lanes::splat(rise.value);
        let up_row = gram.row(up);
        let own = Lanes::splat(diagonal[up]);
        let mut gain = Leaders::new();
        let mut gap = Leaders::new();
        let blocks = residuals.0.iter().zip(&state.floor.0).zip(diagonal.0.iter().zip(&up_row.0));
        for (block, ((&residual, &floor), (&theirs, &shared))) in blocks.enumerate() {
            let slope = (top + (floor - residual)).max(Lanes::splat(0.0));
            gap.see(block, slope);
            gain.see(block, slope * slope / (own + theirs - shared - shared).max(Lanes::splat(FLATTEST)));
        }
        if gap.largest().value <= tolerance {
            break;
        }
        let down = gain.largest().place();
        let slope = rise.value + (state.floor[down] - residuals[down]);
        let curvature = (diagonal[up] + diagonal[down] - 2.0 * up_row[down]).max(FLATTEST);
        let high = state.stop(up, 1.0);
        let low = state.stop(down, -1.0);
        let room_up = high - state.beta[up];
        let room_down = state.beta[down] - low;
        let step = (slope / curvature).min(room_up).min(room_down);
        state.set(up, if step == room_up { high } else { state.beta[up] + step });
        state.set(down, if step == room_down { low } else { state.beta[down] - step });

        let down_row = gram.row(down);
        let step = Lanes::splat(step);
        let mut rising = Leaders::new();
        let blocks = residuals.0.iter_mut().zip(&state.ceiling.0).zip(up_row.0.iter().zip(&down_row.0));
        for (block, ((residual, &ceiling), (&gained, &lost))) in blocks.enumerate() {
            *residual = *residual - step * (gained - lost);
            rising.see(block, *residual - ceiling);
        }
        rise = rising.largest();
    }
    standing(dual)
}
