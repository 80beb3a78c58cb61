//! Newton's method for the SVR, for the nearly singular kernels on which pair steps crawl.
//!
//! Adding Σ w (βᵢ − zᵢ)² / 2Cᵢ to the dual rounds each corner of the loss over a width w. A coefficient is then a ramp
//! in its row's residual, and the primal is piecewise quadratic: a step solves one linear system among the rows on
//! the ramp, and moves any number of rows on or off it. Each solution is the next one's centre z, at a smaller width.
//! This is the proximal point method (Rockafellar, 1976), whose limit is the solution with sharp corners.

use jominy_base::Progress;
use jominy_base::statistics::root_mean_square;
use multiversion::multiversion;

use super::dual::{Dual, refresh};
use super::factor::Factor;
use crate::Error;
use crate::kernel::Gram;
use crate::lanes::{self, Lanes, Padded, block_by_block};
use crate::vector::{add_scaled, dot};

/// The first width puts about this many rows on the ramp by chance. More make steps dear, and fewer make them short.
const FIRST_ROWS: f64 = 50.0;
const NARROWING: f64 = 0.2;
const MOST_WIDTHS: usize = 10;
const MOST_STEPS: usize = 400;

/// A point of the primal. Its coefficients keep their bounds only at a solution.
#[derive(Clone)]
struct Point {
    beta: Padded,
    /// y − Kβ
    residuals: Padded,
    offset: f64,
}

/// The coefficient that each row asks for, given its residual.
struct Ramps {
    epsilon: f64,
    width: f64,
    bounds: Padded,
    /// w z / C
    shifts: Padded,
}

/// The rows that are on the ramp, and the factor of K + w / C among them.
#[derive(Default)]
struct Sloping {
    rows: Vec<usize>,
    factor: Factor,
}

impl Dual<'_> {
    /// Gives the gap and the offset. Where the arithmetic fails, the coefficients are those of the last width solved.
    pub(super) fn newton(&mut self, tolerance: f64, offset: f64, progress: &Progress) -> Result<(f64, f64), Error> {
        let active: Vec<usize> = (0..self.rows).filter(|&row| self.state.bounds[row] > 0.0).collect();
        let scatter = root_mean_square(active.iter().map(|&row| self.residuals[row] - offset));
        let mut width = FIRST_ROWS * scatter / active.len() as f64;
        let mut point = Point { beta: self.state.beta.clone(), residuals: self.residuals.clone(), offset };
        let mut held = point.clone();
        for _ in 0..MOST_WIDTHS {
            let mut ramps = Ramps::new(self, width);
            active.iter().for_each(|&row| ramps.shifts[row] = width * point.beta[row] / ramps.bounds[row]);
            if !self.descend(&ramps, &mut point, &mut held, progress)? {
                break;
            }
            // The centre's pull is all that keeps a row from its true condition.
            let pull = |&row: &usize| width * (point.beta[row] - self.state.beta[row]).abs() / ramps.bounds[row];
            let is_settled = active.iter().map(pull).all(|pull| 2.0 * pull <= tolerance);
            self.state.beta.clone_from(&point.beta);
            if is_settled {
                break;
            }
            width *= NARROWING;
        }
        Ok(refresh(self))
    }

    /// Whether `point` has reached the solution for these ramps.
    fn descend(&self, ramps: &Ramps, point: &mut Point, held: &mut Point, progress: &Progress) -> Result<bool, Error> {
        let mut sloping = Sloping::default();
        for _ in 0..MOST_STEPS {
            progress.check()?;
            let heights = heights(ramps, point);
            if !sloping.follow(self.gram, ramps, &heights) {
                break;
            }
            self.hold(held, ramps, &heights);
            let aim = self.aim(ramps, &heights, &sloping, held);
            if is_on_same_pieces(&heights, &self::heights(ramps, &aim), &ramps.bounds) {
                *point = aim;
                return Ok(true);
            }
            advance(point, &aim, ramps, self.total);
        }
        Ok(false)
    }

    /// Makes `held` the point that has the coefficients of the rows off the ramp, and no others.
    fn hold(&self, held: &mut Point, ramps: &Ramps, heights: &Padded) {
        let mut changes = vec![];
        for row in 0..self.rows {
            let beta = if heights[row].abs() < 1.0 { 0.0 } else { heights[row] * ramps.bounds[row] };
            if beta != held.beta[row] {
                changes.push((beta - held.beta[row], self.gram.row(row)));
                held.beta[row] = beta;
            }
        }
        subtract(&mut held.residuals, &changes);
    }

    /// The solution if every row stayed on its present piece.
    fn aim(&self, ramps: &Ramps, heights: &Padded, Sloping { rows, factor }: &Sloping, held: &Point) -> Point {
        let excess = |&row: &usize| held.residuals[row] + ramps.shifts[row] - ramps.epsilon.copysign(heights[row]);
        let [mut half_solved, ones] =
            factor.forward([Padded::new(rows.iter().map(excess)), Padded::filled(rows.len(), 1.0)]);
        let surplus = dot(&ones, &half_solved) + held.beta.values().iter().sum::<f64>() - self.total;
        let mut aim = Point { offset: surplus / dot(&ones, &ones), ..held.clone() };
        add_scaled(&mut half_solved, -aim.offset, &ones);
        let mut terms = Vec::with_capacity(rows.len());
        for (&row, &beta) in rows.iter().zip(factor.backward(&half_solved).values()) {
            aim.beta[row] = beta;
            terms.push((beta, self.gram.row(row)));
        }
        subtract(&mut aim.residuals, &terms);
        aim
    }
}

impl Sloping {
    /// False where no row is left to fix the offset, or the arithmetic fails.
    fn follow(&mut self, gram: &Gram, ramps: &Ramps, heights: &Padded) -> bool {
        let is_sloping = |(height, &bound): (&f64, &f64)| (*height != 0.0) & (height.abs() < 1.0) & (bound > 0.0);
        let mut wanted: Vec<bool> = heights.values().iter().zip(ramps.bounds.values()).map(is_sloping).collect();
        for at in (0..self.rows.len()).rev() {
            if !std::mem::take(&mut wanted[self.rows[at]]) {
                self.rows.remove(at);
                self.factor.remove(at);
            }
        }
        // Late rows are the cheapest to remove, and those near an end of the ramp the likeliest to be.
        let mut joining: Vec<usize> = (0..wanted.len()).filter(|&row| wanted[row]).collect();
        joining.sort_by(|&a, &b| (heights[a].abs() - 0.5).abs().total_cmp(&(heights[b].abs() - 0.5).abs()));
        let kept = self.rows.len();
        self.rows.extend(&joining);
        let kernels: Vec<&[f64]> = joining.iter().map(|&row| gram.row(row).values()).collect();
        let cell = |new: usize, at: usize| {
            let row = self.rows[at];
            kernels[new - kept][row] + if new == at { ramps.width / ramps.bounds[row] } else { 0.0 }
        };
        !self.rows.is_empty() && self.factor.extend(joining.len(), cell)
    }
}

impl Ramps {
    fn new(dual: &Dual, width: f64) -> Self {
        let shifts = Padded::filled(dual.rows, 0.0);
        Self { epsilon: dual.state.epsilon, width, bounds: dual.state.bounds.clone(), shifts }
    }

    /// As a share of the bound, from −1 to 1.
    #[inline(always)]
    fn height(&self, block: usize, residuals: Lanes) -> Lanes {
        let shifted = residuals + self.shifts.0[block];
        let steepness = 1.0 / self.width;
        Lanes::from_fn(|lane| {
            let height = (shifted.0[lane].abs() - self.epsilon) * steepness;
            let height = if height > 0.0 { height } else { 0.0 };
            (if height < 1.0 { height } else { 1.0 }).copysign(shifted.0[lane])
        })
    }
}

#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn heights(ramps: &Ramps, point: &Point) -> Padded {
    let mut heights = point.residuals.clone();
    for (block, height) in heights.0.iter_mut().enumerate() {
        block_by_block();
        *height = ramps.height(block, *height - Lanes::splat(point.offset));
    }
    heights
}

fn is_on_same_pieces(before: &Padded, after: &Padded, bounds: &Padded) -> bool {
    let piece = |height: f64| (height == 0.0, height > 0.0, height.abs() == 1.0);
    let pairs = before.values().iter().zip(after.values()).zip(bounds.values());
    pairs.into_iter().all(|((&before, &after), &bound)| bound == 0.0 || piece(before) == piece(after))
}

/// Moves `point` toward `aim` for as long as the primal falls, by halving on its slope.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn advance(point: &mut Point, aim: &Point, ramps: &Ramps, total: f64) {
    let rise = aim.offset - point.offset;
    let mut short = 0.0;
    let mut long = 1.0;
    for _ in 0..40 {
        let share = Lanes::splat((short + long) / 2.0);
        let offset = Lanes::splat(point.offset) + share * Lanes::splat(rise);
        let mut slopes = Lanes::splat(0.0);
        for block in 0..point.beta.0.len() {
            block_by_block();
            let fall = point.residuals.0[block] - aim.residuals.0[block];
            let beta = point.beta.0[block] + share * (aim.beta.0[block] - point.beta.0[block]);
            let asked = ramps.bounds.0[block] * ramps.height(block, point.residuals.0[block] - share * fall - offset);
            slopes = slopes + beta * fall - asked * (fall + Lanes::splat(rise));
        }
        if std::hint::black_box(slopes).0.iter().sum::<f64>() + total * rise > 0.0 {
            long = share.0[0];
        } else {
            short = share.0[0];
        }
        if long - short < 0.02 * short {
            break;
        }
    }
    point.offset += long * rise;
    for (ours, theirs) in [(&mut point.beta, &aim.beta), (&mut point.residuals, &aim.residuals)] {
        ours.values_mut().iter_mut().zip(theirs.values()).for_each(|(ours, theirs)| *ours += long * (theirs - *ours));
    }
}

/// Takes each row of the kernel, times its coefficient, from the residuals.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl", "x86_64+avx2+fma"))]
fn subtract(residuals: &mut Padded, terms: &[(f64, &Padded)]) {
    // Four at a time, so that reads from memory overlap.
    let (fours, rest) = terms.as_chunks::<4>();
    for four in fours {
        let rows = four.map(|(_, kernels)| &kernels.0[..residuals.0.len()]);
        for (block, residual) in residuals.0.iter_mut().enumerate() {
            block_by_block();
            *residual = (0..4).fold(*residual, |rest, at| rest - Lanes::splat(four[at].0) * rows[at][block]);
        }
    }
    for (coefficient, kernels) in rest {
        lanes::add_scaled(&mut residuals.0, -coefficient, &kernels.0);
    }
}

#[cfg(test)]
mod tests {
    use jominy_base::{Matrix, Seed};
    use rand::RngExt;

    use super::*;
    use crate::kernel::Kernel;
    use crate::svr::dual::TOLERANCE;

    /// The solver would mend a wrong answer from here, and only its speed would show the fault.
    #[test]
    fn newton_alone_meets_the_conditions_with_unequal_bounds_and_any_total() {
        let mut rng = Seed::new(1).rng();
        let x = Matrix::from_fn(203, 3, |_, _| rng.random());
        let y: Vec<f64> = x.iter_rows().map(|row| 3.0 * row[0] * row[1] + rng.random::<f64>()).collect();
        for (gamma, cost, epsilon, total) in [(0.02, 1000.0, 0.05, 0.0), (1.0, 30.0, 0.0, 7.0), (9.0, 0.5, 0.2, 0.0)] {
            let gram = Gram::of_rows(Kernel::Rbf { gamma }, &x);
            let mut dual = Dual::new(&gram, &y, epsilon);
            (0..203).for_each(|row| dual.state.bounds[row] = cost * (row % 3) as f64);
            dual.total = total;
            dual.state.beta[1] = total;
            let (_, offset) = refresh(&mut dual);
            let (gap, _) = dual.newton(TOLERANCE, offset, &Progress::new()).unwrap();
            assert!(gap <= TOLERANCE, "gamma {gamma}: {gap}");
            assert!((dual.state.beta.values().iter().sum::<f64>() - total).abs() < 1e-8);
        }
    }
}
