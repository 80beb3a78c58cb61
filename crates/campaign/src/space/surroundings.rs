//! Whether one row is near the data, quickly enough to be asked at every step of a search.
//!
//! It answers as [`Nearness::cover`] does, but looks only among the rows whose categories could be near, and stops at the
//! first that is. It can also keep a category to the company that the table has it in.

use indexmap::IndexMap;
use jominy_base::{Matrix, Scale};
use jominy_learn::reach::{Extent, Reach, TOLERANCE};
use jominy_model::features::Source;
use jominy_plan::Seen;

use super::{Nearness, squared_gap};

/// A category goes with its recipe where the recipe that is nearest in all else tells its level this much better than
/// chance does (Cohen's kappa). In a design, that recipe is as likely to have any other level, or likelier.
const LEAST_KAPPA: f64 = 0.6;
const FEWEST_JUDGED: usize = 12;
const MOST_JUDGED: usize = 200;

/// One for each target that counts. Targets that were measured on the same rows share one.
pub(super) struct Surroundings(Vec<Around>);

struct Around {
    /// Each with its variable and scale.
    numbers: Vec<(usize, Scale, Extent)>,
    /// The columns that had one value, with where they come from.
    constants: Vec<(Source, Scale, f64)>,
    categories: Vec<Category>,
    kinds: Vec<Kind>,
    limit: f64,
}

struct Category {
    variable: usize,
    /// Those that some rows have and others do not.
    levels: Vec<usize>,
    /// Whether a row is near only to rows of its own level.
    is_bound: bool,
}

/// The rows that agree in every category.
struct Kind {
    /// None for a blank.
    levels: Vec<Option<usize>>,
    places: Matrix,
}

impl Surroundings {
    pub fn new(nearness: &Nearness) -> Self {
        let reaches = &nearness.reaches;
        let distinct = (0..reaches.len()).filter(|&at| !reaches[..at].contains(&reaches[at]));
        Self(distinct.map(|at| Around::new(nearness, &reaches[at])).collect())
    }

    /// Binds the categories that the table never varies by themselves, such as a maker or a treatment in words. A
    /// level of one is then taken only beside a row that has it.
    pub fn keeping_company(mut self) -> Self {
        self.0.iter_mut().for_each(Around::bind);
        self
    }

    /// Up to so many times as far as is near.
    pub fn admit(&self, row: &[f64], times: f64) -> bool {
        self.0.iter().all(|around| around.admits(row, times))
    }
}

impl Around {
    fn new(nearness: &Nearness, reach: &Reach) -> Self {
        let source = |extent: &Extent| nearness.features.sources[extent.column];
        let scales = nearness.features.scales(&nearness.schema);
        let mut numbers = Vec::new();
        let mut number_rows = Vec::new();
        let mut level_rows: IndexMap<usize, Vec<(usize, usize)>> = IndexMap::new();
        for (at, extent) in reach.extents.iter().enumerate() {
            match source(extent) {
                Source::Number { variable } => {
                    numbers.push((variable, scales[extent.column], Extent { column: 0, ..*extent }));
                    number_rows.push(at);
                }
                Source::Level { variable, level } => level_rows.entry(variable).or_default().push((level, at)),
                Source::Foreign(_) => {}
            }
        }
        let mut kinds: IndexMap<Vec<Option<usize>>, (Seen, Matrix)> = IndexMap::new();
        for point in 0..reach.points.cols() {
            let level = |own: &Vec<(usize, usize)>| {
                own.iter().find(|(_, at)| reach.points[(*at, point)] > 0.5).map(|own| own.0)
            };
            let place: Vec<f64> = number_rows.iter().map(|&at| reach.points[(at, point)]).collect();
            let empty = || (Seen::default(), Matrix::zeros(0, place.len()));
            let (seen, places) = kinds.entry(level_rows.values().map(level).collect()).or_insert_with(empty);
            if seen.insert(&place) {
                places.push_row(&place);
            }
        }
        let category = |(variable, own): (usize, Vec<(usize, usize)>)| Category {
            variable,
            levels: own.into_iter().map(|(level, _)| level).collect(),
            is_bound: false,
        };
        Self {
            numbers,
            constants: reach.constants.iter().map(|own| (source(own), scales[own.column], own.fill)).collect(),
            categories: level_rows.into_iter().map(category).collect(),
            kinds: kinds.into_iter().map(|(levels, (_, places))| Kind { levels, places }).collect(),
            limit: reach.limit,
        }
    }

    fn admits(&self, row: &[f64], times: f64) -> bool {
        let is_changed = |&(source, scale, constant): &(Source, Scale, f64)| {
            let value = match source {
                Source::Number { variable } => scale.apply(row[variable]),
                Source::Level { variable, level } => f64::from(row[variable] == level as f64),
                Source::Foreign(_) => constant,
            };
            (value - constant).abs() > 1e-9 * constant.abs()
        };
        let share = |(variable, scale, extent): &(usize, Scale, Extent)| extent.share(&[scale.apply(row[*variable])]);
        let place: Vec<f64> = self.numbers.iter().map(share).collect();
        if self.constants.iter().any(is_changed) || place.iter().any(|share| (share - 0.5).abs() > 0.5 + TOLERANCE) {
            return false;
        }
        let level = |own: &Category| own.levels.iter().copied().find(|&level| row[own.variable] == level as f64);
        let levels: Vec<Option<usize>> = self.categories.iter().map(level).collect();
        let squared = (times * self.limit).powi(2);
        self.kinds.iter().any(|kind| {
            let mut left = squared;
            for ((own, &a), &b) in self.categories.iter().zip(&levels).zip(&kind.levels) {
                left -= level_gap(a, b);
                if left < 0.0 || own.is_bound && a != b && b.is_some() {
                    return false;
                }
            }
            kind.places.iter_rows().any(|other| is_within(&place, other, left))
        })
    }

    fn bind(&mut self) {
        let kinds = self.kinds.iter().enumerate();
        let rows: Vec<(usize, &[f64])> =
            kinds.flat_map(|(at, kind)| kind.places.iter_rows().map(move |place| (at, place))).collect();
        let level = |row: usize, category: usize| self.kinds[rows[row].0].levels[category];
        let mut verdicts = vec![Vec::new(); self.categories.len()];
        let judged = (0..rows.len()).step_by(rows.len().div_ceil(MOST_JUDGED).max(1));
        for row in judged.filter(|_| !self.categories.is_empty()) {
            let of_levels = |kind: &Kind| {
                kind.levels.iter().zip(&self.kinds[rows[row].0].levels).map(|(&a, &b)| level_gap(a, b)).sum::<f64>()
            };
            let of_kinds: Vec<f64> = self.kinds.iter().map(of_levels).collect();
            let gaps: Vec<f64> =
                rows.iter().map(|&(kind, place)| of_kinds[kind] + squared_gap(place, rows[row].1)).collect();
            for (category, verdicts) in verdicts.iter_mut().enumerate() {
                let Some(own) = level(row, category) else { continue };
                let others = || {
                    (0..rows.len())
                        .filter(|&other| other != row)
                        .filter_map(|other| Some((other, level(other, category)?)))
                };
                let in_all_else =
                    others().map(|(other, level)| (gaps[other] - level_gap(Some(own), Some(level)), level == own));
                // Of two as near, the one with another level counts: the table has then varied it.
                let nearest = in_all_else.min_by_key(|&(gap, is_alike)| ((1e9 * gap).round() as i64, is_alike));
                let by_chance = others().filter(|&(_, level)| level == own).count() as f64 / others().count() as f64;
                verdicts.extend(nearest.map(|(_, is_alike)| (f64::from(is_alike), by_chance)));
            }
        }
        let all = 0..self.categories.len();
        let is_told = |own: usize| all.clone().any(|other| other != own && self.tells(other, own));
        let are_told: Vec<bool> = all.clone().map(is_told).collect();
        for ((category, verdicts), is_told) in self.categories.iter_mut().zip(verdicts).zip(are_told) {
            let told: f64 = verdicts.iter().map(|(is_told, by_chance)| is_told - by_chance).sum();
            let untold: f64 = verdicts.iter().map(|(_, by_chance)| 1.0 - by_chance).sum();
            category.is_bound = verdicts.len() >= FEWEST_JUDGED && (is_told || told > LEAST_KAPPA * untold);
        }
    }

    /// Whether each level of one category comes with a single level of another, and often enough for that to be no chance.
    fn tells(&self, teller: usize, told: usize) -> bool {
        let known = || {
            self.kinds.iter().filter_map(|kind| Some((kind.levels[teller]?, kind.levels[told]?, kind.places.rows())))
        };
        let mut firsts: IndexMap<usize, usize> = IndexMap::new();
        let is_single = known().all(|(from, to, _)| *firsts.entry(from).or_insert(to) == to);
        is_single && known().map(|(.., rows)| rows).sum::<usize>() >= firsts.len() + FEWEST_JUDGED
    }
}

/// Squared, with a column of 0 and 1 for each level.
fn level_gap(a: Option<usize>, b: Option<usize>) -> f64 {
    if a == b { 0.0 } else { f64::from(a.is_some()) + f64::from(b.is_some()) }
}

/// Most rows are ruled out by their first few variables.
fn is_within(a: &[f64], b: &[f64], squared: f64) -> bool {
    let mut left = squared;
    a.chunks(4).zip(b.chunks(4)).all(|(a, b)| {
        left -= squared_gap(a, b);
        left >= 0.0
    })
}
