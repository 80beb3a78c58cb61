//! `optimize`: the best predicted recipes, or the trade-off between several goals.

use jominy_base::statistics::range;
use jominy_base::{Cancelled, Matrix, Progress, Seed};
use jominy_data::Dataset;
use jominy_model::Pipeline;
use jominy_plan::front::non_dominated;
use jominy_plan::{Effort, Ranking, Seen, Sense, Space, Specification, Surrogate, Want, normal};
use jominy_table::Value;
use serde::{Deserialize, Serialize};

use crate::campaign::{Campaign, check_count};
use crate::demands::{Demand, Demands, Recipes, USUAL_CHANCE, check_chance};
use crate::error::DemandError;
use crate::precedent;
use crate::restraint::restrain;
use crate::space::{Grain, Open};
use crate::surrogate::Worst;
use crate::{Error, Notice};

/// Recipes differ by at least this distance, in ranges, as long as enough can be found.
const APART: [f64; 3] = [0.25, 0.1, 0.03];
/// Any score of a recipe that misses the chance is below any other.
const RULED_OUT: f64 = -1e9;
/// Searches along the front, beyond one for each goal.
const BLENDS: usize = 9;
const MOST_ON_A_FRONT: usize = 200;
/// Of each search, so many of the best rows are kept.
const KEPT: usize = 600;

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    pub count: usize,
    /// With which a recipe should meet the limits, if there are any.
    pub chance: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub targets: Vec<Demand>,
    /// The best first. With several goals, the compromise, then each goal's own best, then others along the front.
    #[serde(flatten)]
    pub best: Recipes,
    /// With several goals, the predicted values of each recipe that no other beats in all of them.
    pub front: Vec<Vec<f64>>,
    pub chance_wanted: f64,
    /// What the recipes were held to: less than was wanted where nothing reaches that, and None where they are simply
    /// the likeliest to meet the limits, or there are no limits.
    pub chance_held: Option<f64>,
    /// The conditions that the predictions must hold over.
    pub over: Vec<(String, [f64; 2])>,
    pub at_each: Vec<(String, Vec<Value>)>,
    pub notices: Vec<Notice>,
}

struct Search<'a> {
    demands: &'a Demands<'a>,
    specification: Specification<'a>,
    goals: Vec<(&'a dyn Surrogate, Sense)>,
    space: &'a Space,
    /// The chance that recipes are held to.
    chance: Option<f64>,
    seed: Seed,
    progress: &'a Progress,
}

impl Default for Options {
    fn default() -> Self {
        Self { count: 5, chance: USUAL_CHANCE }
    }
}

/// The goals and limits are the campaign's, and may have changed since the pipeline was fitted.
pub fn optimize(
    campaign: Campaign,
    pipeline: &Pipeline,
    options: &Options,
    progress: &Progress,
) -> Result<Outcome, Error> {
    let Campaign { spec, dataset, .. } = campaign;
    options.check(dataset)?;
    let demands = &Demands::new(campaign, pipeline)?;
    let open = Open::new(dataset, spec, Grain::Round)?;
    let modelled = demands.targets.iter().map(|(model, spec)| (model as &dyn Surrogate, spec.on(model.scale())));
    let computed = dataset.computed.iter().map(|computed| (&computed.expr as &dyn Surrogate, computed.spec.clone()));
    let goals = modelled.chain(computed).filter_map(|(model, spec)| Some((model, spec.sense()?))).collect();
    let specification = demands.specification();
    let seed = Seed::new(spec.seed).label("optimize");
    let mut search = Search { demands, specification, goals, space: &open.space, chance: None, seed, progress };
    let (mut rows, mut front) = search.run(options)?;
    // The modelled goals come first.
    let scales = || demands.targets.iter().filter(|(_, spec)| spec.sense().is_some()).map(|(model, _)| model.scale());
    front
        .iter_mut()
        .flat_map(|point| point.iter_mut().zip(scales()))
        .for_each(|(value, scale)| *value = scale.undo(*value));
    if front.is_empty() {
        restrain(demands, spec, &open, &mut rows, &Seen::default())?;
        rows = search.ranked(&rows);
    }
    let mut best = demands.recipes(&rows);
    best.recipes
        .iter_mut()
        .zip(precedent::trace(demands, spec, &rows, progress)?)
        .for_each(|(recipe, found)| recipe.precedent = Some(found));
    Ok(Outcome {
        targets: demands.described(),
        best,
        front,
        chance_wanted: options.chance,
        chance_held: search.chance,
        over: dataset
            .ranges_held()
            .map(|(at, low, high)| (dataset.schema.variables[at].header.clone(), [low, high]))
            .collect(),
        at_each: demands.scenarios.levels(),
        notices: [dataset.notices_as(), demands.standings.notices(), open.notices(dataset, &rows)].concat(),
    })
}

impl Options {
    /// Refuses what can be refused before a model is fitted.
    pub fn check(&self, dataset: &Dataset) -> Result<(), Error> {
        check_count(self.count)?;
        check_chance(self.chance)?;
        let is_asked = dataset.all_targets().any(|target| target.spec.asks_anything())
            || dataset.computed.iter().any(|computed| computed.spec.sense().is_some());
        if is_asked { Ok(()) } else { Err(DemandError::NothingToOptimize.into()) }
    }
}

impl Search<'_> {
    /// The recipes, and the front.
    fn run(&mut self, options: &Options) -> Result<(Matrix, Vec<Vec<f64>>), Cancelled> {
        let mut starts = Matrix::zeros(0, self.space.home().len());
        if !self.specification.requirements.is_empty() {
            let likeliest = self.search(&|rows| self.margins(rows))?;
            let is_reached = |chance: &f64| likeliest.scores[0] >= normal::quantile(*chance);
            self.chance = [options.chance, 0.5].into_iter().find(is_reached).filter(|_| !self.goals.is_empty());
            if self.chance.is_none() {
                return Ok((self.distinct(likeliest, options.count), Vec::new()));
            }
            starts = first(&likeliest.rows, KEPT);
        }
        for goal in 0..self.goals.len() {
            let score = |rows: &Matrix| self.score(rows, |merits| merits[goal]);
            let found = self.search(&score)?;
            starts = joined(&[&first(&found.rows, 3 * KEPT), &starts]);
        }
        if self.goals.len() > 1 {
            return self.trade_off(starts, options.count);
        }
        let score = |rows: &Matrix| self.score(rows, |merits| merits[0]);
        let ranking =
            self.space.refine(&score, starts, Effort { rounds: 8, ..Effort::default() }, self.seed, self.progress)?;
        Ok((self.distinct(ranking, options.count), Vec::new()))
    }

    /// The best first, by the one goal or else by the chance of meeting the limits.
    fn ranked(&self, rows: &Matrix) -> Matrix {
        let is_for_goal = self.chance.is_some() || self.specification.requirements.is_empty();
        let scores = if is_for_goal { self.merits(rows).column(0).collect() } else { self.margins(rows) };
        Ranking::new(rows, &scores).rows
    }

    fn search(&self, score: &dyn Fn(&Matrix) -> Vec<f64>) -> Result<Ranking, Cancelled> {
        match self.space.list() {
            Some(rows) => Ok(Ranking::new(&rows, &score(&rows))),
            None => self.demands.search(self.space, score, Effort::default(), self.seed, self.progress),
        }
    }

    fn margins(&self, rows: &Matrix) -> Vec<f64> {
        self.demands.least(&self.specification, rows, |beliefs| self.specification.margin(beliefs))
    }

    /// A column for each goal, at the conditions that suit it least.
    fn per_goal(&self, rows: &Matrix, part: impl Fn(Sense, jominy_plan::Belief) -> f64) -> Matrix {
        let column = |&(model, sense): &(&dyn Surrogate, Sense)| {
            let beliefs = Worst { model, want: Want::Best(sense), scenarios: &self.demands.scenarios }.believe(rows);
            beliefs.into_iter().map(|belief| part(sense, belief)).collect::<Vec<_>>()
        };
        Matrix::from_rows(rows.rows(), self.goals.iter().map(column)).transposed()
    }

    /// Higher is better in each.
    fn merits(&self, rows: &Matrix) -> Matrix {
        self.per_goal(rows, |sense, belief| sense.merit_of(belief).mean)
    }

    /// Below zero, by how far a row misses the chance.
    fn shortfalls(&self, rows: &Matrix) -> Vec<f64> {
        let Some(chance) = self.chance else { return vec![0.0; rows.rows()] };
        self.margins(rows).into_iter().map(|margin| margin - normal::quantile(chance)).collect()
    }

    fn score(&self, rows: &Matrix, worth: impl Fn(&[f64]) -> f64) -> Vec<f64> {
        // `asinh` keeps the order, and keeps any unit's values above those that are ruled out.
        let score =
            |(merits, short): (&[f64], f64)| if short < 0.0 { RULED_OUT + short } else { worth(merits).asinh() };
        self.merits(rows).iter_rows().zip(self.shortfalls(rows)).map(score).collect()
    }

    fn distinct(&self, ranking: Ranking, count: usize) -> Matrix {
        let allowed = ranking.scores.iter().take_while(|&&score| score > RULED_OUT).count().max(1);
        let ranking = Ranking { rows: first(&ranking.rows, allowed), ..ranking };
        let found = APART.map(|apart| ranking.distinct(self.space, count, apart).rows);
        let most = found.iter().map(Matrix::rows).max();
        found.into_iter().find(|rows| Some(rows.rows()) == most).unwrap_or_default()
    }

    /// The rows that meet the chance and that no other beats, and their merits from 0, the worst among them, to 1.
    fn front(&self, rows: &Matrix) -> (Matrix, Matrix, Vec<(f64, f64)>) {
        let shortfalls = self.shortfalls(rows);
        let rows = Matrix::from_rows(
            rows.cols(),
            rows.iter_rows().zip(shortfalls).filter(|(_, short)| *short >= 0.0).map(|(row, _)| row),
        );
        let merits = self.merits(&rows);
        let kept = non_dominated(&merits);
        let merits = merits.select_rows(&kept);
        let spans: Vec<(f64, f64)> = (0..merits.cols()).map(|goal| range(merits.column(goal))).collect();
        let shares = Matrix::from_fn(kept.len(), spans.len(), |row, goal| share(merits[(row, goal)], spans[goal]));
        (rows.select_rows(&kept), shares, spans)
    }

    fn trade_off(&self, found: Matrix, count: usize) -> Result<(Matrix, Vec<Vec<f64>>), Cancelled> {
        let (mut rows, mut shares, mut spans) = self.front(&found);
        if rows.rows() == 0 {
            return Ok((first(&found, count), Vec::new()));
        }
        let effort = Effort { samples: 0, rounds: 6, parents: 4, children: 128 };
        for blend in (0..BLENDS).rev() {
            // The last search, with equal weights, is for the compromise.
            let weights = if blend > 0 { toward_widest_gap(&shares, blend) } else { vec![1.0; spans.len()] };
            let worth =
                |merits: &[f64]| -regret(merits.iter().zip(&spans).map(|(&merit, &span)| share(merit, span)), &weights);
            let starts = rows.select_rows(&spread(&shares, MOST_ON_A_FRONT));
            let seed = self.seed.index(blend);
            let better = self.space.refine(&|rows| self.score(rows, worth), starts, effort, seed, self.progress)?;
            (rows, shares, spans) = self.front(&joined(&[&rows, &first(&better.rows, KEPT / 2)]));
        }
        let rows = rows.select_rows(&spread(&shares, MOST_ON_A_FRONT.max(count)));
        let front = self.per_goal(&rows, |_, belief| belief.mean).iter_rows().map(<[f64]>::to_vec).collect();
        Ok((first(&rows, count), front))
    }
}

fn share(merit: f64, (low, high): (f64, f64)) -> f64 {
    if high > low { (merit - low) / (high - low) } else { 1.0 + merit - high }
}

/// The largest weighted gap from the best of each goal, with a little of the others to break ties.
fn regret(shares: impl Iterator<Item = f64>, weights: &[f64]) -> f64 {
    let gaps = shares.zip(weights).map(|(share, weight)| weight * (1.0 - share));
    let (largest, sum) = gaps.fold((f64::NEG_INFINITY, 0.0), |(largest, sum), gap| (largest.max(gap), sum + gap));
    largest + 0.02 * sum
}

/// Weights whose least regret lies in the middle of the front's widest gap along one goal, a different one each turn.
fn toward_widest_gap(shares: &Matrix, turn: usize) -> Vec<f64> {
    let goal = turn % shares.cols();
    let mut points = shares.iter_rows().collect::<Vec<_>>();
    points.sort_by(|a, b| a[goal].total_cmp(&b[goal]));
    let gap = |ends: &&[&[f64]]| ends[1][goal] - ends[0][goal];
    let widest = points.windows(2).max_by(|a, b| gap(a).total_cmp(&gap(b)));
    let weight = |goal: usize| widest.map_or(1.0, |ends| 1.0 / (1.01 - ends[0][goal].midpoint(ends[1][goal])));
    (0..shares.cols()).map(weight).collect()
}

/// Some of a front: the compromise, each goal's own best, and then each time the furthest from those before it.
fn spread(shares: &Matrix, count: usize) -> Vec<usize> {
    let highest = |of: &dyn Fn(usize) -> f64| (0..shares.rows()).max_by(|&a, &b| of(a).total_cmp(&of(b)));
    let equal = vec![1.0; shares.cols()];
    let compromise = highest(&|row| -regret(shares.row(row).iter().copied(), &equal));
    let mut firsts =
        compromise.into_iter().chain((0..shares.cols()).filter_map(|goal| highest(&|row| shares[(row, goal)])));
    let mut kept = Vec::new();
    let mut gaps = vec![f64::INFINITY; shares.rows()];
    while kept.len() < count.min(shares.rows()) {
        let Some(next) = firsts.find(|&row| gaps[row] > 0.0).or_else(|| highest(&|row| gaps[row])) else { break };
        for (gap, other) in gaps.iter_mut().zip(shares.iter_rows()) {
            *gap = gap.min(other.iter().zip(shares.row(next)).map(|(a, b)| (a - b).powi(2)).sum());
        }
        gaps[next] = -1.0;
        kept.push(next);
    }
    kept
}

fn first(rows: &Matrix, count: usize) -> Matrix {
    Matrix::from_rows(rows.cols(), rows.iter_rows().take(count))
}

/// Each distinct row of some tables.
fn joined(tables: &[&Matrix; 2]) -> Matrix {
    let mut seen = Seen::default();
    Matrix::from_rows(
        tables[0].cols(),
        tables.iter().flat_map(|table| table.iter_rows()).filter(|row| seen.insert(row)),
    )
}
