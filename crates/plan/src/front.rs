//! Trade-offs between goals. Points are rows of goal values, and higher is better in every column.

use jominy_base::statistics::range;
use jominy_base::{Matrix, Seed};
use rand::RngExt;

use crate::Belief;
use crate::normal::{log_cdf, log_improvement};

/// The open region is cut into cells exactly while that takes no more than this many. Their number grows as a power of
/// the goals: three goals reach it at about 200 points, and six at about a dozen.
const MOST_CELLS: usize = 600;
/// Beyond that, it is stood in for by what lies above so many of its corners.
const CORNERS: usize = 128;

/// The rows that no other matches in every goal and beats in one, best first by the first goal. Of equal rows the
/// first is kept, and a row with a blank is left out.
pub fn non_dominated(points: &Matrix) -> Vec<usize> {
    let mut order: Vec<usize> = (0..points.rows()).filter(|&row| !points.row(row).iter().any(|v| v.is_nan())).collect();
    order.sort_by(|&a, &b| points.row(b).partial_cmp(points.row(a)).unwrap_or(std::cmp::Ordering::Equal));
    let mut front: Vec<usize> = vec![];
    for row in order {
        let covers = |&kept: &usize| points.row(kept).iter().zip(points.row(row)).all(|(kept, own)| kept >= own);
        if !front.iter().rev().any(covers) {
            front.push(row);
        }
    }
    front
}

/// The volume between `reference` and the points.
pub fn hypervolume(points: &Matrix, reference: &[f64]) -> f64 {
    let mut cells = Cells::above(reference);
    non_dominated(points).into_iter().map(|row| cells.cut(points.row(row))).sum()
}

/// The region above a reference point that no point has reached yet. With one goal it is the values above the best, so
/// one formula gives both expected improvement and expected hypervolume improvement.
#[derive(Clone, Debug)]
pub struct Front {
    /// For each goal in turn, the finite values at which cells begin or end, the lowest first.
    edges: Vec<Vec<f64>>,
    /// For each cell and goal, the places of its two ends among all the edges, after one that stands for infinity.
    ends: Vec<[u32; 2]>,
}

/// Each cell's lower and upper edge in each goal.
#[derive(Clone)]
struct Cells(Vec<Vec<(f64, f64)>>);

impl Cells {
    fn above(corner: &[f64]) -> Self {
        Self(vec![corner.iter().map(|&low| (low, f64::INFINITY)).collect()])
    }

    /// Disjoint ones. None where there would be too many.
    fn exact(front: &Matrix, reference: &[f64]) -> Option<Self> {
        let mut cells = Self::above(reference);
        for point in front.iter_rows() {
            cells.cut(point);
            (cells.0.len() <= MOST_CELLS).then_some(())?;
        }
        Some(cells)
    }

    /// Overlapping ones: each reaches up from where a ray from the reference leaves what the front dominates.
    fn sampled(front: &Matrix, reference: &[f64]) -> Self {
        let mut rng = Seed::default().label("rays").rng();
        let spans: Vec<f64> = (0..reference.len()).map(|goal| range(front.column(goal)).1 - reference[goal]).collect();
        let corner = |_| {
            let ray: Vec<f64> = spans.iter().map(|span| span * rng.random_range(0.02..1.0)).collect();
            let reached =
                |point: &[f64]| range((0..ray.len()).map(|goal| (point[goal] - reference[goal]) / ray[goal])).0;
            let length = front.iter_rows().map(reached).fold(0.0, f64::max) * (1.0 + 1e-9);
            let mut corner: Vec<f64> = reference.iter().zip(&ray).map(|(from, way)| from + length * way).collect();
            lower(&mut corner, front, reference, rng.random_range(0..ray.len()));
            Self::above(&corner).0
        };
        Self((0..CORNERS).flat_map(corner).collect())
    }

    /// Cuts out what `point` dominates, and gives the volume of that.
    fn cut(&mut self, point: &[f64]) -> f64 {
        let mut gain = 0.0;
        for mut cell in std::mem::take(&mut self.0) {
            if !cell.iter().zip(point).all(|(&(low, _), &value)| value > low) {
                self.0.push(cell);
                continue;
            }
            for (goal, &value) in point.iter().enumerate() {
                if value < cell[goal].1 {
                    let mut above = cell.clone();
                    above[goal].0 = value;
                    cell[goal].1 = value;
                    self.0.push(above);
                }
            }
            gain += cell.iter().map(|(low, high)| high - low).product::<f64>();
        }
        gain
    }
}

/// Moves a corner down in one goal after another, from `first` on, as far as no point then passes it in every goal.
fn lower(corner: &mut [f64], front: &Matrix, reference: &[f64], first: usize) {
    let short = |point: &[f64]| point.iter().zip(&*corner).filter(|(own, edge)| own <= edge).count();
    let mut shortfalls: Vec<usize> = front.iter_rows().map(short).collect();
    for goal in (0..corner.len()).cycle().skip(first).take(corner.len()) {
        let before = corner[goal];
        let held_back = front.column(goal).zip(&shortfalls).filter(|&(value, &count)| value <= before && count == 1);
        corner[goal] = held_back.map(|(value, _)| value).fold(reference[goal], f64::max);
        for (value, count) in front.column(goal).zip(&mut shortfalls) {
            *count -= usize::from(corner[goal] < value && value <= before);
        }
    }
}

impl Front {
    pub fn over(points: &Matrix, reference: &[f64]) -> Self {
        let mut best = non_dominated(points);
        best.retain(|&row| {
            !reference.is_empty() && points.row(row).iter().zip(reference).all(|(own, least)| own > least)
        });
        let front = points.select_rows(&best);
        let Cells(cells) = Cells::exact(&front, reference).unwrap_or_else(|| Cells::sampled(&front, reference));
        let of_goal = |goal: usize| {
            let mut edges: Vec<f64> = cells.iter().flat_map(|cell| <[f64; 2]>::from(cell[goal])).collect();
            edges.retain(|edge| edge.is_finite());
            edges.sort_unstable_by(f64::total_cmp);
            edges.dedup();
            edges
        };
        let edges: Vec<Vec<f64>> = (0..reference.len()).map(of_goal).collect();
        let mut ends = Vec::new();
        for cell in &cells {
            let mut before = 1;
            for (own, &(low, high)) in edges.iter().zip(cell) {
                let place =
                    |end: f64| if end.is_finite() { before + own.partition_point(|&edge| edge < end) } else { 0 };
                ends.push([low, high].map(|end| place(end) as u32));
                before += own.len();
            }
        }
        Self { edges, ends }
    }

    /// ln of the volume that a point is expected to add, its goals taken as independent.
    pub fn log_expected_gain(&self, point: &[Belief]) -> f64 {
        self.log_total(point, log_improvement) + point.iter().map(|belief| belief.sd.ln()).sum::<f64>()
    }

    /// ln of the chance that a point adds any volume.
    pub fn log_chance_of_gain(&self, point: &[Belief]) -> f64 {
        self.log_total(point, log_cdf)
    }

    /// Sums over cells a product over goals. `log_tail` gives what lies beyond an edge that the mean passes by so many
    /// deviations, and a factor is the difference of two tails. Cells share their edges, so each tail is worked out once.
    fn log_total(&self, point: &[Belief], log_tail: impl Fn(f64) -> f64) -> f64 {
        let mut log_whole = 0.0;
        let mut logs = vec![f64::NEG_INFINITY];
        for (edges, belief) in self.edges.iter().zip(point) {
            let first = logs.len();
            logs.extend(edges.iter().map(|edge| log_tail((belief.mean - edge) / belief.sd)));
            let largest = logs[first];
            logs[first..].iter_mut().for_each(|log| *log -= largest);
            log_whole += largest;
        }
        if self.ends.len() == point.len() {
            return log_whole;
        }
        let tails: Vec<f64> = logs.iter().map(|log| log.exp()).collect();
        let cells = || self.ends.chunks(point.len());
        let factor = |&[low, high]: &[u32; 2]| tails[low as usize] - tails[high as usize];
        let total: f64 = cells().map(|cell| cell.iter().map(factor).product::<f64>()).sum();
        // Far from the front that underflows, and the nearest cell is all that counts.
        let nearest = || range(cells().map(|cell| cell.iter().map(|[low, _]| logs[*low as usize]).sum())).1;
        log_whole + if total > 1e-280 { total.ln() } else { nearest() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::normal::quantile;

    fn cloud(rows: usize, goals: usize, seed: u64) -> Matrix {
        let mut rng = Seed::new(seed).rng();
        Matrix::from_fn(rows, goals, |_, _| rng.random())
    }

    #[test]
    fn hypervolume_is_the_share_of_the_cube_that_is_dominated() {
        for goals in 1..=4 {
            let points = cloud(12, goals, 1);
            let probes = cloud(100_000, goals, 2);
            let dominated = |probe: &&[f64]| points.iter_rows().any(|row| row.iter().zip(*probe).all(|(a, b)| a > b));
            let share = probes.iter_rows().filter(dominated).count() as f64 / 100_000.0;
            assert!((hypervolume(&points, &vec![0.0; goals]) - share).abs() < 0.006, "{goals}");
        }
    }

    #[test]
    fn expected_gain_and_its_chance_match_simulation() {
        let front = Front::over(&cloud(10, 3, 3), &[0.0; 3]);
        let cells = Cells::exact(&cloud(10, 3, 3), &[0.0; 3]).unwrap();
        let point = [0.6, 0.7, 0.5].map(|mean| Belief { mean, sd: 0.2, noise: 0.0 });
        let gain = |shares: &[f64]| {
            let drawn: Vec<f64> =
                point.iter().zip(shares).map(|(at, &share)| at.mean + at.sd * quantile(share)).collect();
            cells.clone().cut(&drawn)
        };
        let gains: Vec<f64> = cloud(40_000, 3, 4).iter_rows().map(gain).collect();
        let mean = gains.iter().sum::<f64>() / 4e4;
        let chance = gains.iter().filter(|&&gain| gain > 0.0).count() as f64 / 4e4;
        assert!((front.log_expected_gain(&point).exp() / mean - 1.0).abs() < 0.04);
        assert!((front.log_chance_of_gain(&point).exp() - chance).abs() < 0.01);
    }

    #[test]
    fn with_many_goals_the_corners_are_open_and_a_point_that_is_reached_gains_nothing() {
        let points = cloud(60, 8, 5);
        let Cells(corners) = Cells::sampled(&points, &[0.0; 8]);
        let is_passed = |corner: &[(f64, f64)], less: f64| {
            points.iter_rows().any(|row| row.iter().zip(corner).all(|(own, (low, _))| *own > low - less))
        };
        assert!(corners.iter().all(|corner| !is_passed(corner, 0.0) && is_passed(corner, 1e-9)));
        let front = Front::over(&points, &[0.0; 8]);
        let gain = |row: &[f64], more: f64| {
            front.log_expected_gain(
                &row.iter().map(|own| Belief { mean: own + more, sd: 0.01, noise: 0.0 }).collect::<Vec<_>>(),
            )
        };
        assert!(points.iter_rows().all(|row| gain(row, -0.1) < -40.0 && gain(row, -0.5) < gain(row, -0.4)));
        assert!(gain(&[0.8; 8], 0.0) > -5.0);
    }

    #[test]
    fn the_front_drops_dominated_equal_and_blank_rows() {
        let points = Matrix::new(5, 2, vec![1.0, 3.0, 2.0, 2.0, 2.0, 1.0, 1.0, 3.0, 9.0, f64::NAN]);
        assert_eq!(non_dominated(&points), [1, 0]);
    }
}
