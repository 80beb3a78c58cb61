//! The coordinates of a box. A *point* gives each side a share of its whole range, and a *spot* a share of the box.

use jominy_base::Matrix;

use super::limits::Limits;
use super::{Problem, Ratio, Side, caution, grain};
use crate::normal::quantile;
use crate::{Axis, Belief, Constraint, Dimension, Space};

/// What a whole range of cover or of a constraint counts for, beside deviations of a measurement.
pub(super) const RANGE: f64 = 60.0;

/// Each side's two ends, as shares of its whole range.
pub(super) type Extent = Vec<[f64; 2]>;

pub(super) struct Frame<'a> {
    pub problem: &'a Problem<'a>,
    /// The one that holds `start`.
    pub branch: &'a Space,
    /// With categories and absent additions held as in `start`.
    space: Space,
    start: Vec<f64>,
    ratio: Option<&'a Ratio>,
    /// The variable of each side that can be moved, and its values. The conditions are further sides after these.
    axes: Vec<(usize, Axis)>,
    limits: Limits,
}

pub(super) fn point(extent: &Extent, spot: &[f64]) -> Vec<f64> {
    extent.iter().zip(spot).map(|([low, high], share)| low + share * (high - low)).collect()
}

impl<'a> Frame<'a> {
    /// None where the ratio cannot stand in for its top.
    pub fn new(problem: &'a Problem<'a>, start: &[f64], ratio: Option<&'a Ratio>) -> Option<Self> {
        let branch = problem.space.branch_of(start)?;
        let space = around(branch, start)?;
        let mut axes: Vec<(usize, Axis)> = space.axes().map(|(variable, axis)| (variable, axis.clone())).collect();
        if let Some(Ratio { variable, top, bottom, axis }) = ratio {
            let is_positive = axes.iter().any(|(side, axis)| side == bottom && axis.bounds().0 > 0.0);
            *axes.iter_mut().find(|(side, _)| side == top && is_positive)? = (*variable, axis.clone());
        }
        let limits = Limits::new(&space, &axes.iter().map(|(variable, _)| *variable).collect::<Vec<_>>());
        Some(Self { problem, branch, space, start: start.to_vec(), ratio, axes, limits })
    }

    /// How many sides can be moved.
    pub fn movable(&self) -> usize {
        self.axes.len()
    }

    /// What a box of so many sides mostly turns out to need: the more corners, the worse the worst.
    pub fn usual_caution(&self) -> f64 {
        self.problem.least_caution() + 0.25 * (self.movable() as f64).sqrt()
    }

    /// The box around the start whose sides are all this wide, under all conditions.
    pub fn even_extent(&self, width: f64) -> Extent {
        let side = |side: usize| {
            let low = (self.share(side, self.start[self.axes[side].0]) - width / 2.0).clamp(0.0, 1.0 - width);
            [low, low + width]
        };
        (0..self.movable()).map(side).chain(self.problem.conditions.iter().map(|_| [0.0, 1.0])).collect()
    }

    pub fn value(&self, side: usize, share: f64) -> f64 {
        self.axes[side].1.along(share)
    }

    fn share(&self, side: usize, value: f64) -> f64 {
        self.axes[side].1.share(value)
    }

    /// Moves each end inward to an open value, a round one if it can. A side with none inside it closes on the nearest.
    pub fn snapped(&self, extent: &Extent) -> Extent {
        let mut snapped = extent.clone();
        for (side, (_, axis)) in self.axes.iter().enumerate() {
            let [low, high] = extent[side];
            let inside = axis.within(self.value(side, low - 1e-9), self.value(side, high + 1e-9));
            let nearest = axis.snap(self.value(side, low.midpoint(high)));
            let [low, high] = inside.map_or([nearest; 2], |ends| ends.map(|index| axis.value(index)));
            let bounds = axis.bounds();
            let round = |end: f64, inward: fn(f64) -> f64| {
                let grain = grain([low, high], axis.scale(), end);
                let round = inward(end / grain) * grain;
                if end == bounds.0 || end == bounds.1 || !axis.contains(round) { end } else { round }
            };
            let ends = [round(low, |steps| (steps - 1e-6).ceil()), round(high, |steps| (steps + 1e-6).floor())];
            snapped[side] = ends.map(|value| self.share(side, value));
        }
        snapped
    }

    /// For a snapped extent.
    pub fn sides_of(&self, extent: &Extent) -> Vec<Side> {
        let side = |(side, (variable, axis)): (usize, &(usize, Axis))| Side {
            variable: *variable,
            range: extent[side].map(|share| axis.snap(self.value(side, share))),
            bounds: axis.bounds().into(),
            scale: axis.scale(),
            leverage: self.leverage(extent, side),
            is_marker: self.is_by_a_cliff(extent, side),
        };
        self.axes.iter().enumerate().map(side).collect()
    }

    fn is_by_a_cliff(&self, extent: &Extent, side: usize) -> bool {
        let (variable, axis) = &self.axes[side];
        let centre = axis.along((extent[side][0] + extent[side][1]) / 2.0);
        self.problem
            .cliffs
            .iter()
            .any(|(own, at)| own == variable && (at - centre).abs() <= self.problem.slips[*variable])
    }

    fn leverage(&self, extent: &Extent, side: usize) -> f64 {
        let (variable, axis) = &self.axes[side];
        let centre = point(extent, &vec![0.5; extent.len()]);
        let (low, high) = axis.bounds();
        let slipped = |way: f64| {
            let mut point = centre.clone();
            point[side] = axis.share((axis.along(centre[side]) + way * self.problem.slips[*variable]).clamp(low, high));
            point
        };
        let beliefs = self.problem.specification.believe(&self.rows([0.0, -1.0, 1.0].into_iter().map(slipped)));
        let moved = |(from, to): (&Belief, &Belief)| (to.mean - from.mean).abs() / from.total_sd();
        beliefs[1..].iter().flat_map(|slipped| beliefs[0].iter().zip(slipped).map(moved)).fold(0.0, f64::max)
    }

    /// As a share of the inputs' own ranges, whether or not a ratio stands in for one. Each width gains `padding`.
    pub fn volume(&self, extent: &Extent, padding: f64) -> f64 {
        let stretch = self.ratio.map_or(1.0, |Ratio { top, bottom, axis, .. }| {
            let width = |axis: &Axis| axis.bounds().1 - axis.bounds().0;
            let centre = self.rows_at(extent, &[vec![0.5; extent.len()]]);
            width(axis) * centre[(0, *bottom)] / self.space.axis(*top).map_or(1.0, width)
        });
        extent[..self.movable()].iter().map(|[low, high]| high - low + padding).product::<f64>() * stretch
    }

    /// ln of the sides' usual width, as a share of what the whole space has of each. It compares boxes of different
    /// branches, where volume would favour the branch with the fewest sides and the shortest ranges.
    pub fn breadth(&self, extent: &Extent, padding: f64) -> f64 {
        let part_of_whole = |(variable, own): &(usize, Axis)| {
            let (low, high) = own.bounds();
            let whole = self.problem.space.axis(*variable);
            whole.map_or(1.0, |whole| (whole.share(high) - whole.share(low)).min(1.0))
        };
        match self.movable() {
            0 => f64::MIN,
            sides => {
                (self.volume(extent, padding) * self.axes.iter().map(part_of_whole).product::<f64>()).ln()
                    / sides as f64
            }
        }
    }

    pub fn rows(&self, points: impl Iterator<Item = Vec<f64>>) -> Matrix {
        let row = |point: Vec<f64>| {
            let mut row = self.start.clone();
            (0..self.movable()).for_each(|side| row[self.axes[side].0] = self.value(side, point[side]));
            for ((variable, axis), &share) in self.problem.conditions.iter().zip(&point[self.movable()..]) {
                row[*variable] = if axis.is_category() { axis.at(share) } else { axis.along(share) };
            }
            if let Some(ratio) = self.ratio {
                row[ratio.top] = row[ratio.variable] * row[ratio.bottom];
            }
            self.space.complete(&mut row);
            row
        };
        Matrix::from_rows(self.start.len(), points.map(row))
    }

    pub fn rows_at(&self, extent: &Extent, spots: &[Vec<f64>]) -> Matrix {
        self.rows(spots.iter().map(|spot| point(extent, spot)))
    }

    /// The chance that is assured at each row, as a normal deviate.
    pub fn assured_margins(&self, rows: &Matrix, caution: f64) -> Vec<f64> {
        let beliefs = self.problem.specification.believe(rows);
        beliefs.iter().map(|beliefs| caution::margin(self.problem, beliefs, caution)).collect()
    }

    /// Below zero at a row that may not be in the window: for its chance, a constraint or its distance from the data.
    pub fn slacks(&self, rows: &Matrix, caution: f64) -> Vec<f64> {
        let margins = self.assured_margins(rows, caution);
        let cover = (self.problem.cover)(rows);
        let needed = quantile(self.problem.chance);
        let slack = |row: usize| (margins[row] - needed).min(RANGE * cover[row]).min(self.limits.slack(rows.row(row)));
        (0..rows.rows()).map(|row| slack(row).clamp(-1e9, 1e9)).collect()
    }
}

/// Holds the categories, and the counted additions that `start` lacks. What an equation settles may take any value.
fn around(space: &Space, start: &[f64]) -> Option<Space> {
    let mut dimensions = space.dimensions().to_vec();
    let constraints = space.constraints();
    let counted: Vec<usize> = constraints.iter().flat_map(Constraint::counted).collect();
    for (variable, dimension) in dimensions.iter_mut().enumerate() {
        let is_absent = start[variable] == 0.0 && counted.contains(&variable);
        if space.axis(variable).is_some_and(|axis| axis.is_category() || is_absent) {
            *dimension = Dimension::Fixed(start[variable]);
        }
    }
    let held = Space::unchecked(dimensions.clone(), constraints.to_vec());
    for variable in (0..start.len()).filter(|variable| !held.free().contains(variable)) {
        if let Some((low, high)) = held.axis(variable).map(Axis::bounds) {
            dimensions[variable] = Dimension::Chosen(Axis::balance(low, high).or(held.axis(variable).cloned())?);
        }
    }
    Some(Space::unchecked(dimensions, constraints.to_vec()))
}
