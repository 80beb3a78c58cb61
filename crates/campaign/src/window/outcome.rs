//! A window as the user gets it: ranges in the table's own terms, what limits them, and runs to confirm them.

use indexmap::IndexMap;
use jominy_base::statistics::range;
use jominy_base::{Matrix, Scale};
use jominy_data::Spec;
use jominy_data::schema::{Role, Variable, tidy};
use jominy_plan::window::{CONFIDENCE, Problem, Side, WHOLE, Window, grain};
use jominy_plan::{Dimension, Ranking};
use jominy_table::Value;
use serde::Serialize;

use crate::Notice;
use crate::demands::{Demand, Demands, Recipes};
use crate::space::declarations;

/// Beside the centre.
const CORNERS_TO_CONFIRM: usize = 3;

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// Under each input's header. Empty where there is no window.
    pub ranges: IndexMap<String, [f64; 2]>,
    /// Wanted at every point.
    pub chance: f64,
    /// How sure it is that the window's true worst point reaches that.
    pub confidence: f64,
    pub targets: Vec<Demand>,
    /// The requirement nearest to failing at the window's worst point, or at the best recipe where there is none.
    pub limiting: Limit,
    pub window: Option<Found>,
    /// The centre and the weakest corners, to confirm the window. Without one, the recipe with the best chance.
    #[serde(flatten)]
    pub runs: Recipes,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Limit {
    pub target: String,
    /// 0 for a limit on words.
    pub value: f64,
    pub is_lower: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Found {
    /// Every numeric input, in the table's order.
    pub inputs: Vec<Range>,
    /// The level that each category is held at.
    pub levels: IndexMap<String, Value>,
    /// The categories at each of whose levels it holds.
    pub at_each: Vec<(String, Vec<Value>)>,
    /// The inputs that matter and have least room, the most pressing first.
    pub critical: Vec<String>,
    /// The narrowed inputs that lie beside a cliff of the model. They are never among the critical ones.
    pub markers: Vec<String>,
    /// The product of the widths, each as a share of its input's range.
    pub volume: f64,
    /// By the model's best guess. It is above the chance wanted, by the allowance for the model's own error.
    pub worst_chance: f64,
    /// Whether the specification ends the window. If not, the data or the constraints do.
    pub is_tight: bool,
    #[serde(skip)]
    pub map: Option<Map>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Range {
    pub input: String,
    pub name: String,
    pub standing: Standing,
    pub range: [f64; 2],
    pub centre: f64,
    /// What was open to a side.
    pub bounds: [f64; 2],
    /// How much of that the range takes, on the input's scale. 1 for what is no side.
    pub share: f64,
    /// How far a usual slip in a side moves a limited target, in deviations of a measurement.
    pub leverage: f64,
    pub tolerance: Option<f64>,
    /// Whether the tolerance, either way, fits inside.
    pub tolerance_fits: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// Any value in its range will do.
    Side,
    /// It is computed from the sides, and the range is what they give.
    Follows,
    Held,
    Condition,
}

/// The assured chance over one or two sides.
#[derive(Clone, Debug)]
pub struct Map {
    /// Their places among the inputs.
    pub inputs: Vec<usize>,
    pub at: Vec<Vec<f64>>,
    /// The first input runs fastest.
    pub chances: Vec<f64>,
}

impl Outcome {
    /// `best` is the one row with the best chance.
    pub(super) fn refused(demands: &Demands, problem: &Problem, best: &Matrix) -> Self {
        let specification = problem.specification;
        let (cases, _) = demands.hardest(specification, best, |beliefs| specification.margin(beliefs));
        Self::bare(demands, problem, weakest(demands, problem, &cases).0, demands.recipes(best))
    }

    pub(super) fn found(demands: &Demands, spec: &Spec, problem: &Problem, window: &Window) -> Self {
        let variables = &demands.dataset.schema.variables;
        let declared = declarations(demands.dataset, spec);
        let (numbers, categories): (Vec<usize>, Vec<usize>) =
            (0..variables.len()).partition(|&at| variables[at].levels().is_empty());
        let numbers: Vec<usize> = numbers.into_iter().filter(|&at| !window.centre[at].is_nan()).collect();
        let runs = runs(problem, window);
        let describe = |&at: &usize| describe(at, &variables[at], declared[at].tolerance, window, runs[(0, at)]);
        let inputs: Vec<Range> = numbers.iter().map(describe).collect();
        let is_listed = |(at, input): &(&usize, &Range)| {
            variables[**at].role != Role::Balance && input.standing != Standing::Condition
        };
        let ranges = numbers
            .iter()
            .zip(&inputs)
            .filter(is_listed)
            .map(|(_, input)| (input.input.clone(), input.range))
            .collect();
        let map = window.map.as_ref().map(|map| {
            let place = |&side: &usize| numbers.partition_point(|&at| at < window.sides[side].variable);
            Map { inputs: map.sides.iter().map(place).collect(), at: map.at.clone(), chances: map.chances.clone() }
        });
        let at_each = demands.scenarios.levels();
        let held = categories.iter().map(|&at| (variables[at].header.clone(), variables[at].value(window.centre[at])));
        let levels = held.filter(|(header, _)| at_each.iter().all(|(varied, _)| varied != header)).collect();
        let (limiting, worst_chance) = weakest(demands, problem, &window.checked);
        let markers = window.sides.iter().filter(|side| side.share() < WHOLE && side.is_marker);
        let found = Found {
            inputs,
            levels,
            at_each,
            critical: window
                .critical
                .iter()
                .map(|&side| variables[window.sides[side].variable].header.clone())
                .collect(),
            markers: markers.map(|side| variables[side.variable].header.clone()).collect(),
            volume: window.volume,
            worst_chance,
            is_tight: window.is_tight,
            map,
        };
        Self {
            ranges,
            window: Some(found),
            ..Self::bare(demands, problem, limiting, demands.as_given().recipes(&runs))
        }
    }

    fn bare(demands: &Demands, problem: &Problem, limiting: Limit, runs: Recipes) -> Self {
        let ranges = IndexMap::new();
        let chance = problem.chance;
        let targets = demands.described();
        Self {
            ranges,
            chance,
            confidence: CONFIDENCE,
            targets,
            limiting,
            window: None,
            runs,
            notices: demands.dataset.notices_as(),
        }
    }
}

/// The requirement nearest to failing at the worst of these rows, and the chance there.
fn weakest(demands: &Demands, problem: &Problem, rows: &Matrix) -> (Limit, f64) {
    let specification = problem.specification;
    let beliefs = specification.believe(rows);
    let margins: Vec<f64> = beliefs.iter().map(|beliefs| specification.margin(beliefs)).collect();
    let worst = &beliefs[(0..margins.len()).min_by(|&a, &b| margins[a].total_cmp(&margins[b])).unwrap_or(0)];
    let at = specification.weakest(worst);
    let wanted = &specification.requirements[at];
    let is_lower = wanted.safer_way(worst[at].mean) > 0.0;
    let headers = demands.limited().map(|model| &model.header);
    let target =
        headers.chain(demands.word_limits.iter().map(|limit| &limit.model.header)).nth(at).cloned().unwrap_or_default();
    let limits = demands.targets.iter().filter(|(_, spec)| spec.has_limits()).nth(at).map(|(_, spec)| spec.limits());
    let (low, high) = limits.unwrap_or_default();
    (Limit { target, value: if is_lower { low } else { high }, is_lower }, specification.chance(worst))
}

fn describe(at: usize, variable: &Variable, tolerance: Option<f64>, window: &Window, centre: f64) -> Range {
    let (low, high) = range(window.checked.column(at));
    let side = window.sides.iter().find(|side| side.variable == at);
    let (standing, ends, bounds) = match side {
        Some(&Side { range, bounds, .. }) => (Standing::Side, range, bounds),
        None => {
            let standing = match window.space.dimensions()[at] {
                Dimension::Fixed(_) => Standing::Condition,
                _ if low < high || variable.role != Role::Free => Standing::Follows,
                _ => Standing::Held,
            };
            let ends = if standing == Standing::Follows { outward(low, high) } else { [tidy(low), tidy(high)] };
            (standing, ends, ends)
        }
    };
    let input = variable.header.clone();
    let name = variable.name.clone();
    let tolerance = tolerance.filter(|_| standing == Standing::Side);
    let tolerance_fits = tolerance.map(|tolerance| 2.0 * tolerance <= (ends[1] - ends[0]) * (1.0 + 1e-9));
    let share = side.map_or(1.0, Side::share);
    let leverage = side.map_or(0.0, |side| side.leverage);
    Range {
        input,
        name,
        standing,
        range: ends,
        centre: tidy(centre),
        bounds,
        share,
        leverage,
        tolerance,
        tolerance_fits,
    }
}

/// To about a hundredth of the width.
fn outward(low: f64, high: f64) -> [f64; 2] {
    let step = 10f64.powi((2.0 * (high - low)).log10().floor() as i32 - 2);
    let is_wide = high - low > 1e-9 * high.abs();
    (if is_wide { [(low / step + 1e-6).floor() * step, (high / step - 1e-6).ceil() * step] } else { [low, high] })
        .map(tidy)
}

/// The centre, then the weakest points that are well apart, each on values that can be set.
fn runs(problem: &Problem, window: &Window) -> Matrix {
    let settable = |row: &[f64]| {
        let mut snapped = row.to_vec();
        for side in window.sides.iter().filter(|side| side.range[0] < side.range[1]) {
            let grain = grain(side.range, side.scale, row[side.variable]);
            let [low, high] = side.range;
            let inside = ((row[side.variable] / grain).round() * grain).clamp(low, high);
            snapped[side.variable] =
                side.range.into_iter().find(|end| (end - row[side.variable]).abs() < 1e-6 * grain).unwrap_or(inside);
        }
        // A ratio's top is no side, and gets the digits that its own span calls for.
        for top in problem
            .ratios
            .iter()
            .map(|ratio| ratio.top)
            .filter(|&top| window.sides.iter().all(|side| side.variable != top))
        {
            let grain = grain(range(window.checked.column(top)).into(), Scale::Linear, row[top]) / 10.0;
            snapped[top] = (row[top] / grain).round() * grain;
        }
        window.space.snap(&mut snapped);
        problem.conditions.iter().for_each(|(variable, settings)| snapped[*variable] = settings.snap(row[*variable]));
        window.space.complete(&mut snapped);
        snapped
    };
    let is_allowed = |row: &Vec<f64>| {
        let is_inside = |side: &Side| (side.range[0] - 1e-9..=side.range[1] + 1e-9).contains(&row[side.variable]);
        window.space.constraints().iter().all(|constraint| constraint.holds(row)) && window.sides.iter().all(is_inside)
    };
    let centre = Some(settable(&window.centre)).filter(is_allowed).unwrap_or_else(|| window.centre.clone());
    let rows = [centre].into_iter().chain(window.checked.iter_rows().map(settable).filter(is_allowed));
    let rows = Matrix::from_rows(window.centre.len(), rows);
    let widest = window.sides.iter().map(Side::share).fold(0.0, f64::max);
    let in_order = Ranking { scores: vec![0.0; rows.rows()], rows };
    in_order.distinct(&window.space, 1 + CORNERS_TO_CONFIRM, (0.4 * widest).max(1e-9)).rows
}
