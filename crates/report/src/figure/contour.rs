//! The outlines of where a grid reaches a level, by marching squares.
//!
//! The grid is ringed with nodes below every level, so each outline closes and can be filled.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    pub at: [f64; 2],
    /// Whether it lies where the grid or its known values end, and not where they cross the level.
    pub on_edge: bool,
}

type Node = [isize; 2];

/// `values[j][i]` is at `xs[i]`, `ys[j]`. Outlines run with the high ground on one side, so holes wind the other way.
pub fn outlines(xs: &[f64], ys: &[f64], values: &[Vec<f64>], level: f64) -> Vec<Vec<Vertex>> {
    let known = |[i, j]: Node| {
        let i = usize::try_from(i).ok()?;
        let j = usize::try_from(j).ok()?;
        Some(([*xs.get(i)?, *ys.get(j)?], *values.get(j)?.get(i).filter(|value| value.is_finite())?))
    };
    // A crossing is named by the node above the level and its neighbour below.
    let mut next: BTreeMap<(Node, Node), (Node, Node)> = BTreeMap::new();
    for (i, j) in (-1..ys.len() as isize).flat_map(|j| (-1..xs.len() as isize).map(move |i| (i, j))) {
        let corners = [[i, j], [i + 1, j], [i + 1, j + 1], [i, j + 1]];
        let high = corners.map(|node| known(node).is_some_and(|(_, value)| value >= level));
        for first in (0..4).filter(|&corner| high[corner] && !high[(corner + 3) % 4]) {
            let last = (first..first + 4).find(|corner| !high[(corner + 1) % 4]).unwrap_or(first);
            next.insert((corners[first], corners[(first + 3) % 4]), (corners[last % 4], corners[(last + 1) % 4]));
        }
    }
    let vertex = |(high, low): (Node, Node)| {
        let (from, above) = known(high)?;
        let Some((to, below)) = known(low) else { return Some(Vertex { at: from, on_edge: true }) };
        let share = (above - level) / (above - below);
        Some(Vertex { at: [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis])), on_edge: false })
    };
    let mut outlines = Vec::new();
    while let Some((start, mut crossing)) = next.pop_first() {
        let mut outline = vec![start, crossing];
        while let Some(further) = next.remove(&crossing) {
            crossing = further;
            outline.push(crossing);
        }
        outlines.push(outline.into_iter().filter_map(vertex).collect());
    }
    outlines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bowl_is_traced_as_its_rim_and_a_circle() {
        let axis: Vec<f64> = (-10..=10).map(|step| f64::from(step) / 10.0).collect();
        let values: Vec<Vec<f64>> = axis.iter().map(|y| axis.iter().map(|x| x.hypot(*y)).collect()).collect();
        let found = outlines(&axis, &axis, &values, 0.55);
        assert_eq!(found.len(), 2);
        assert!(found.iter().all(|outline| outline.first() == outline.last()));
        assert!(found[0].iter().all(|vertex| vertex.on_edge));
        assert!(found[1].iter().all(|vertex| (vertex.at[0].hypot(vertex.at[1]) - 0.55).abs() < 0.005));
    }
}
