//! How much one list of numbers tells about another, whatever the shape of the relation.

use jominy_base::Seed;
use jominy_base::statistics::deviation;
use rand::RngExt;
use statrs::function::gamma::digamma;

/// Cuts are sought among at most this many places for each column of the grid.
const PLACES_PER_COLUMN: usize = 5;

/// The maximal information coefficient (Reshef et al., Science 2011), from 0 to 1.
///
/// It is the largest mutual information, over ln of the shorter side, among grids of at most max(n^0.6, 4) cells. As
/// in the paper, one axis is cut into equal counts and the other is cut at the best places, and then the other way.
pub fn mic(a: &[f64], b: &[f64]) -> f64 {
    // 32^0.6 is 8, and just under it in floating point.
    let cells = (((a.len() as f64).powf(0.6) + 1e-9) as usize).max(4);
    let entropy_terms: Vec<f64> = (0..=a.len()).map(|count| count as f64 * (count.max(1) as f64).ln()).collect();
    let a = ties(a);
    let b = ties(b);
    let mut best = 0.0_f64;
    for (across, down) in [(&a, &b), (&b, &a)] {
        for rows in 2..=cells / 2 {
            let mut row_of = vec![0; entropy_terms.len() - 1];
            let parts = equal_parts(&down.iter().map(Vec::len).collect::<Vec<_>>(), rows);
            for (tie, &part) in down.iter().zip(&parts) {
                tie.iter().for_each(|&point| row_of[point] = part);
            }
            let (rows, columns) = (parts.last().map_or(0, |last| last + 1), cells / rows);
            if rows > 1 {
                let totals = running_counts(across, &row_of, rows, PLACES_PER_COLUMN * columns);
                best = best.max(best_cuts(&totals, rows, columns, &entropy_terms));
            }
        }
    }
    best.min(1.0)
}

/// The points in rising order, those of equal value together.
fn ties(values: &[f64]) -> Vec<Vec<usize>> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    order.chunk_by(|&a, &b| values[a] == values[b]).map(<[usize]>::to_vec).collect()
}

/// Numbers consecutive lumps so that at most `parts` parts hold about as much each.
fn equal_parts(sizes: &[usize], parts: usize) -> Vec<usize> {
    let mut left = sizes.iter().sum::<usize>();
    let mut part = 0;
    let mut held = 0;
    let place = |&size: &usize| {
        let fair = left as f64 / (parts - part) as f64;
        if held > 0 && part + 1 < parts && (held + size) as f64 - fair >= fair - held as f64 {
            left -= held;
            part += 1;
            held = 0;
        }
        held += size;
        part
    };
    sizes.iter().map(place).collect()
}

/// For each place where a cut could be best, how many points of each row lie before it. It starts with zeros.
fn running_counts(ties: &[Vec<usize>], row_of: &[usize], rows: usize, most: usize) -> Vec<usize> {
    let only_row = |tie: &[usize]| Some(row_of[tie[0]]).filter(|&row| tie.iter().all(|&point| row_of[point] == row));
    let runs: Vec<_> = ties.chunk_by(|a, b| only_row(a).is_some() && only_row(a) == only_row(b)).collect();
    let sizes: Vec<usize> = runs.iter().map(|run| run.iter().map(Vec::len).sum()).collect();
    let parts = if runs.len() > most { equal_parts(&sizes, most) } else { (0..runs.len()).collect() };
    let mut totals = vec![0; rows];
    for (run, &part) in runs.iter().zip(&parts) {
        if totals.len() == (part + 1) * rows {
            totals.extend_from_within(part * rows..);
        }
        run.iter().flatten().for_each(|&point| totals[(part + 1) * rows + row_of[point]] += 1);
    }
    totals
}

/// The best normalised information with up to `columns` columns. Entropy within columns adds up, column by column, so
/// dynamic programming finds the best cuts.
fn best_cuts(totals: &[usize], rows: usize, columns: usize, entropy_terms: &[f64]) -> f64 {
    let places: Vec<&[usize]> = totals.chunks(rows).collect();
    let entropy = |from: &[usize], to: &[usize]| {
        let counts = to.iter().zip(from).map(|(to, from)| to - from);
        entropy_terms[counts.clone().sum::<usize>()] - counts.map(|count| entropy_terms[count]).sum::<f64>()
    };
    let ending_at = |end: usize| places[..=end].iter().map(|from| entropy(from, places[end])).collect();
    let within: Vec<Vec<f64>> = (0..places.len()).map(ending_at).collect();
    let mut least: Vec<f64> = within.iter().map(|ending| ending[0]).collect();
    let last = places.len() - 1;
    let points = (entropy_terms.len() - 1) as f64;
    let with_one_more = |columns: usize| {
        let extend = |ending: &Vec<f64>| ending.iter().zip(&least).map(|(a, b)| a + b).fold(f64::INFINITY, f64::min);
        least = within.iter().map(extend).collect();
        (within[last][0] - least[last]) / points / (columns.min(rows) as f64).ln()
    };
    (2..=columns).map(with_one_more).fold(0.0, f64::max)
}

/// Mutual information in nats, from three nearest neighbours (Kraskov, Stögbauer and Grassberger 2004). It is zero or
/// less about half of the time where the lists are unrelated.
pub fn mutual_information(a: &[f64], b: &[f64], seed: Seed) -> f64 {
    let neighbours = a.len().saturating_sub(1).min(3);
    if neighbours == 0 {
        return 0.0;
    }
    // The estimate needs distinct distances, so ties are parted by a little noise.
    let mut rng = seed.rng();
    let [a, b] = [a, b].map(|values| {
        let width = deviation(values).max(f64::MIN_POSITIVE);
        values.iter().map(|value| value / width + 1e-9 * rng.random::<f64>()).collect::<Vec<_>>()
    });
    let crowding = |point: usize| {
        let mut distances: Vec<f64> =
            a.iter().zip(&b).map(|(x, y)| (x - a[point]).abs().max((y - b[point]).abs())).collect();
        let radius = *distances.select_nth_unstable_by(neighbours, f64::total_cmp).1;
        let within = |values: &[f64]| values.iter().filter(|value| (*value - values[point]).abs() < radius).count();
        digamma(within(&a).max(1) as f64) + digamma(within(&b).max(1) as f64)
    };
    digamma(a.len() as f64) + digamma(neighbours as f64) - (0..a.len()).map(crowding).sum::<f64>() / a.len() as f64
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use rand_distr::StandardNormal;

    use super::*;

    #[test]
    fn a_noiseless_wave_has_mic_one_and_noise_has_little() {
        let x: Vec<f64> = (0..1000).map(|at| f64::from(at) / 999.0).collect();
        let wave: Vec<f64> = x.iter().map(|x| (10.0 * PI * x).sin() + x).collect();
        let noise: Vec<f64> = Seed::new(1).rng().random_iter().take(1000).collect();
        assert!((mic(&x, &wave) - 1.0).abs() < 1e-9);
        assert!((0.08..0.17).contains(&mic(&x, &noise)));
        assert_eq!(mic(&x, &[2.0; 1000]), 0.0);
    }

    #[test]
    fn thirty_two_points_get_eight_cells() {
        // Four stripes are told apart only by a grid of four by two.
        let x: Vec<f64> = (0..32).map(f64::from).collect();
        let stripes: Vec<f64> = (0..32).map(|at| f64::from(at / 8 % 2)).collect();
        assert!((mic(&x, &stripes) - 1.0).abs() < 1e-9);
    }

    #[test]
    fn mutual_information_of_correlated_normals_is_as_theory_says() {
        let draws: Vec<f64> = Seed::new(1).rng().sample_iter(StandardNormal).take(2000).collect();
        let (a, other) = draws.split_at(1000);
        let b: Vec<f64> = a.iter().zip(other).map(|(a, other)| 0.8 * a + 0.6 * other).collect();
        assert!((mutual_information(a, &b, Seed::new(2)) + 0.6_f64.ln()).abs() < 0.06);
        assert!(mutual_information(a, other, Seed::new(2)).abs() < 0.05);
    }
}
