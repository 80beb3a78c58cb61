//! Orthogonal arrays: in any two columns, every pair of levels comes equally often.
//!
//! With pᵏ runs for a prime p, a run is a vector over GF(p), and a column of pᵐ levels is m independent linear forms.
//! Two columns are orthogonal where their forms span spaces that meet only at zero (Rao and Hamming), which also gives
//! mixed levels. The sizes between come from Paley's Hadamard matrices and from a difference scheme.

use jominy_base::Seed;
use rand::seq::SliceRandom;

/// Every size on offer, rising.
pub const SIZES: [usize; 15] = [4, 8, 9, 12, 16, 18, 20, 24, 25, 27, 28, 32, 49, 64, 81];
const PACKING_TRIES: usize = 300;

/// A level for each run.
type Column = Vec<usize>;

/// One column for each count of levels. None where they do not all fit in so many runs.
///
/// Unless `exact`, a factor may take a column of more levels and use some of its own twice. Its levels then come
/// unequally often, but in the same proportions beside each level of any other factor, so effects stay separate.
pub fn array(runs: usize, levels: &[usize], exact: bool) -> Option<Vec<Column>> {
    let fits = |wanted: usize, offered: usize| offered.is_multiple_of(wanted) || (!exact && offered > wanted);
    let columns = match runs {
        12 | 20 | 24 | 28 => hand_out(hadamard(runs), levels, fits),
        18 => hand_out(eighteen(false), levels, fits).or_else(|| hand_out(eighteen(true), levels, fits)),
        _ => {
            let prime = (2..=runs).find(|&prime| runs.is_multiple_of(prime))?;
            let rank = runs.ilog(prime);
            let size = |&wanted: &usize| (1..=rank).find(|&size| fits(wanted, prime.pow(size)));
            pack(prime, rank, &levels.iter().map(size).collect::<Option<Vec<_>>>()?)
        }
    }?;
    let fold = |(column, &count): (Column, &usize)| column.into_iter().map(|level| level % count).collect();
    Some(columns.into_iter().zip(levels).map(fold).collect())
}

/// Gives each factor, from the most levels down, the first column that fits it.
fn hand_out(mut offered: Vec<Column>, levels: &[usize], fits: impl Fn(usize, usize) -> bool) -> Option<Vec<Column>> {
    let mut columns = vec![vec![]; levels.len()];
    for factor in largest_first(levels) {
        let suits = |column: &Column| column.iter().max().is_some_and(|top| fits(levels[factor], top + 1));
        columns[factor] = offered.remove(offered.iter().position(suits)?);
    }
    Some(columns)
}

fn largest_first<T: Ord + Copy>(sizes: &[T]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&factor| std::cmp::Reverse(sizes[factor]));
    order
}

/// Finds each factor a space of its size within GF(prime)^rank, greedily and then from shuffled starts.
fn pack(prime: usize, rank: u32, sizes: &[u32]) -> Option<Vec<Column>> {
    let runs = prime.pow(rank);
    (sizes.iter().map(|&size| prime.pow(size) - 1).sum::<usize>() < runs).then_some(())?;
    let digits = |vector: usize| (0..rank).map(move |place| vector / prime.pow(place) % prime);
    let add = |a, times, b| digits(a).zip(digits(b)).rev().fold(0, |sum, (a, b)| sum * prime + (a + times * b) % prime);
    // Single digits first, so that the runs differ; then odd counts of them, which keeps two-level main effects clear
    // of interactions between two others.
    let mut forms: Vec<usize> = (1..runs).collect();
    forms.sort_by_key(|&form| {
        let weight = digits(form).filter(|&digit| digit > 0).count();
        (weight != 1, weight % 2 == 0, std::cmp::Reverse(weight))
    });
    let attempt = |forms: &[usize]| {
        let mut used = vec![false; runs];
        let mut bases = vec![vec![]; sizes.len()];
        for factor in largest_first(sizes) {
            let mut span = vec![0];
            for _ in 0..sizes[factor] {
                let added =
                    |form| span.iter().flat_map(|&own| (1..prime).map(move |times| add(own, times, form))).collect();
                let (form, more): (usize, Vec<usize>) = forms
                    .iter()
                    .map(|&form| (form, added(form)))
                    .find(|(_, more): &(usize, Vec<usize>)| more.iter().all(|&new| new != 0 && !used[new]))?;
                more.iter().for_each(|&new| used[new] = true);
                span.extend(more);
                bases[factor].push(form);
            }
        }
        Some(bases)
    };
    let mut rng = Seed::default().rng();
    let bases = (0..PACKING_TRIES).find_map(|_| {
        let bases = attempt(&forms);
        forms.shuffle(&mut rng);
        bases
    })?;
    let dot = |run, form| digits(run).zip(digits(form)).map(|(a, b)| a * b).sum::<usize>() % prime;
    let level = |run, basis: &[usize]| basis.iter().fold(0, |level, &form| level * prime + dot(run, form));
    Some(bases.iter().map(|basis| (0..runs).map(|run| level(run, basis)).collect()).collect())
}

/// The two-level columns of Plackett and Burman: Paley's first construction, and his second for 28 runs.
fn hadamard(runs: usize) -> Vec<Column> {
    let prime = if runs == 28 { 13 } else { runs - 1 };
    let is_square = |value: usize| (1..prime).any(|root| root * root % prime == value);
    let conference = |row: usize, col: usize, first_column: i32| match (row, col) {
        _ if row == col => 0,
        (0, _) => 1,
        (_, 0) => first_column,
        _ if is_square((prime + row - col) % prime) => 1,
        _ => -1,
    };
    let sign = |row: usize, col: usize| match (runs, row % 2, col % 2) {
        (28, a, b) if row / 2 == col / 2 => [[1, -1], [-1, -1]][a][b],
        (28, a, b) => conference(row / 2, col / 2, 1) * [[1, 1], [1, -1]][a][b],
        _ => conference(row, col, -1) + i32::from(row == col),
    };
    (1..runs).map(|col| (0..runs).map(|row| usize::from(sign(row, col) != sign(row, 0))).collect()).collect()
}

/// Six three-level columns, with either one of six levels or one of three and one of two.
fn eighteen(with_six: bool) -> Vec<Column> {
    const DIFFERENCES: [[usize; 6]; 6] = [
        [0, 0, 0, 0, 0, 0],
        [0, 1, 2, 1, 2, 0],
        [0, 2, 1, 1, 0, 2],
        [0, 2, 2, 0, 1, 1],
        [0, 0, 1, 2, 2, 1],
        [0, 1, 0, 2, 1, 2],
    ];
    let column = |level: &dyn Fn(usize) -> usize| (0..18).map(level).collect::<Column>();
    let mut columns =
        if with_six { vec![column(&|run| run / 3)] } else { vec![column(&|run| run / 9), column(&|run| run / 3 % 3)] };
    columns.extend(DIFFERENCES.iter().map(|row| column(&|run| (row[run / 3] + run) % 3)));
    columns
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each pair of levels comes as often as their own frequencies imply.
    fn is_orthogonal(columns: &[Column], levels: &[usize]) -> bool {
        let times = |column: &Column, level| column.iter().filter(|&&own| own == level).count();
        let pair = |a: usize, b: usize| {
            (0..levels[a] * levels[b]).all(|both| {
                let x = both / levels[b];
                let y = both % levels[b];
                let together = columns[a].iter().zip(&columns[b]).filter(|&(&a, &b)| (a, b) == (x, y)).count();
                together > 0 && together * columns[a].len() == times(&columns[a], x) * times(&columns[b], y)
            })
        };
        (0..columns.len()).all(|a| (0..a).all(|b| pair(a, b)))
    }

    #[test]
    fn the_standard_arrays_are_orthogonal_and_balanced() {
        let standard: [(usize, &[(usize, usize)]); 21] = [
            (4, &[(2, 3)]),
            (8, &[(2, 7)]),
            (8, &[(4, 1), (2, 4)]),
            (9, &[(3, 4)]),
            (12, &[(2, 11)]),
            (16, &[(2, 15)]),
            (16, &[(4, 5)]),
            (16, &[(2, 6), (4, 3)]),
            (16, &[(8, 1), (2, 8)]),
            (18, &[(2, 1), (3, 7)]),
            (18, &[(3, 6), (6, 1)]),
            (20, &[(2, 19)]),
            (24, &[(2, 23)]),
            (25, &[(5, 6)]),
            (27, &[(3, 13)]),
            (27, &[(9, 1), (3, 9)]),
            (28, &[(2, 27)]),
            (32, &[(2, 31)]),
            (32, &[(2, 1), (4, 9)]),
            (32, &[(8, 1), (4, 8)]),
            (49, &[(7, 8)]),
        ];
        for (runs, kinds) in standard {
            let levels: Vec<usize> = kinds.iter().flat_map(|&(levels, count)| vec![levels; count]).collect();
            let columns = array(runs, &levels, true).unwrap_or_else(|| panic!("L{runs} {kinds:?}"));
            assert!(is_orthogonal(&columns, &levels), "L{runs} {kinds:?}");
            let balanced =
                |(column, count): (&Column, &usize)| column.iter().filter(|&&level| level == 0).count() == runs / count;
            assert!(columns.iter().zip(&levels).all(balanced), "L{runs} {kinds:?}");
        }
    }

    #[test]
    fn odd_mixes_reuse_levels_and_stay_orthogonal() {
        let levels = [5, 4, 3, 2, 3];
        assert_eq!(array(25, &levels, true), None);
        assert!(is_orthogonal(&array(25, &levels, false).unwrap(), &levels));
        assert_eq!(array(8, &[2; 8], false), None);
    }
}
