//! How much room a row has within the constraints, so that a box can be steered along them.

use jominy_base::Expr;
use jominy_base::expr::{Comparison, Operator};

use super::frame::RANGE;
use crate::Space;

/// Rounding may pass a limit by this much slack.
const TIE: f64 = 1e-7;

pub(super) struct Limits {
    /// Each test that has a more and a less, with how far its two sides can move apart.
    graded: Vec<(Expr, f64)>,
    /// Those that only hold or fail, such as a count of additions.
    plain: Vec<Expr>,
    /// The inputs that follow from the sides, with their bounds.
    followers: Vec<(usize, (f64, f64))>,
}

impl Limits {
    pub fn new(space: &Space, sides: &[usize]) -> Self {
        let mut graded = Vec::new();
        let mut plain = Vec::new();
        for constraint in space.constraints() {
            for test in constraint.expr().conjuncts() {
                match Some(swing(test, space)).filter(|&swing| swing > 0.0 && constraint.counted().is_empty()) {
                    Some(swing) => graded.push((test.clone(), swing)),
                    None => plain.push(test.clone()),
                }
            }
        }
        let others = (0..space.dimensions().len()).filter(|variable| !sides.contains(variable));
        let bounded = others.filter_map(|variable| Some((variable, space.axis(variable)?.bounds())));
        Self { graded, plain, followers: bounded.filter(|(_, (low, high))| low < high).collect() }
    }

    pub fn slack(&self, row: &[f64]) -> f64 {
        let graded = self.graded.iter().map(|(test, swing)| room(test, row, *swing));
        let plain = self.plain.iter().filter(|test| !test.holds(row)).map(|_| -1.0);
        let within = |&(at, (low, high)): &(usize, (f64, f64))| (row[at] - low).min(high - row[at]) / (high - low);
        RANGE * graded.chain(plain).chain(self.followers.iter().map(within)).fold(f64::INFINITY, f64::min) + TIE
    }
}

/// As a share of `swing`; below zero where the test fails.
fn room(test: &Expr, row: &[f64], swing: f64) -> f64 {
    match test {
        Expr::Binary(Operator::And, left, right) => room(left, row, swing).min(room(right, row, swing)),
        Expr::Binary(Operator::Or, left, right) => room(left, row, swing).max(room(right, row, swing)),
        Expr::Compare(comparison, left, right) => {
            // `min` also stands in for the NaN of a blank.
            let gap = ((left.eval(row) - right.eval(row)).abs() / swing).min(1e3);
            match (comparison, test.holds(row)) {
                // An equation is solved to a fine step, and not to the last bit.
                (Comparison::Equal, _) if gap < 1e-6 => f64::INFINITY,
                (Comparison::Unequal, true) => f64::INFINITY,
                (_, true) => gap,
                (_, false) => -gap - TIE,
            }
        }
        _ if test.holds(row) => f64::INFINITY,
        _ => -1.0,
    }
}

/// The most that one input, from end to end, moves the two sides of a test apart. Zero where none does.
fn swing(test: &Expr, space: &Space) -> f64 {
    let (left, right) = match test {
        Expr::Compare(_, left, right) => (left, right),
        Expr::Binary(_, left, right) => return swing(left, space).max(swing(right, space)),
        _ => return 0.0,
    };
    let mut middle = space.home().to_vec();
    space.axes().for_each(|(variable, axis)| middle[variable] = axis.bounds().0.midpoint(axis.bounds().1));
    let gap = |variable: usize, value: f64| {
        let mut row = middle.clone();
        row[variable] = value;
        // An equation would undo the change.
        if !matches!(test, Expr::Compare(Comparison::Equal, ..)) {
            space.complete(&mut row);
        }
        left.eval(&row) - right.eval(&row)
    };
    let moved = space.axes().map(|(at, axis)| 2.0 * (gap(at, axis.bounds().1) - gap(at, middle[at])).abs());
    moved.filter(|moved| moved.is_finite()).fold(0.0, f64::max)
}
