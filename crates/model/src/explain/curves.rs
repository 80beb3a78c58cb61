//! Partial dependence: the prediction as one input, a ratio or two inputs change, averaged over real rows.
//!
//! Averages are taken on the target's scale, so on a log scale they are geometric means.

use jominy_base::expr::Operator;
use jominy_base::statistics::{mean, quantile, range};
use jominy_base::{Cancelled, Expr, Matrix, Progress};
use jominy_data::schema::Role;
use jominy_learn::{Prediction, Predictor};
use rayon::prelude::*;
use serde::Serialize;

use super::players::{Input, Subject, evenly};
use super::{Budget, Driver, Options, Pair};
use crate::Error;
use crate::error::ExplainError;

const POINTS_ON_A_CURVE: usize = 25;
const POINTS_ON_A_MAP: usize = 15;
/// A curve turns when it comes back by this share of its whole swing, and by this share of the model's error.
const TURN: f64 = 0.12;
const TURN_IN_ERRORS: f64 = 0.3;
/// The ratio of amounts that span more than this factor says little but that one of them is nearly absent.
const STEADY: f64 = 10.0;

#[derive(Clone, Debug, Serialize)]
pub struct Curve {
    #[serde(flatten)]
    pub input: Input,
    pub is_ratio: bool,
    pub trend: Trend,
    pub at: Vec<f64>,
    pub mean: Vec<f64>,
    /// The 90% doubt about one row's true curve, averaged over the rows.
    pub low: Vec<f64>,
    pub high: Vec<f64>,
    /// One for each of the rows averaged over.
    #[serde(skip)]
    pub individual: Vec<Vec<f64>>,
}

/// The shape of a curve.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "shape", rename_all = "snake_case")]
pub enum Trend {
    Flat,
    Unclear,
    Rises,
    Falls,
    Peaks { at: f64 },
    Dips { at: f64 },
    Levels { highest: String, lowest: String },
}

#[derive(Clone, Debug, Serialize)]
pub struct Map {
    pub inputs: [Input; 2],
    pub at: [Vec<f64>; 2],
    /// A row for each value of the second input.
    pub mean: Vec<Vec<f64>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Along {
    Input(usize),
    Ratio(usize, usize),
}

/// The curves and the map that the user named.
pub(super) struct Asked {
    curves: Vec<Along>,
    map: Option<[usize; 2]>,
}

impl Asked {
    pub fn new(subject: &Subject, options: &Options) -> Result<Self, Error> {
        let curves = options.along.iter().map(|text| Along::parse(subject, text)).collect::<Result<_, _>>()?;
        let map: Vec<usize> = options.map.iter().map(|name| free_input(subject, name)).collect::<Result<_, _>>()?;
        match map[..] {
            [] => Ok(Self { curves, map: None }),
            [a, b] if a != b => Ok(Self { curves, map: Some([a, b]) }),
            _ => Err(ExplainError::MapNeedsTwoInputs.into()),
        }
    }

    /// Those asked for, then the leading drivers' and any ratio that the study or the strongest pair points to.
    pub fn draw(
        self,
        subject: &Subject,
        drivers: &[Driver],
        pairs: &[Pair],
        budget: Budget,
        progress: &Progress,
    ) -> Result<(Vec<Curve>, Option<Map>), Cancelled> {
        let variables = |[a, b]: [usize; 2]| Some([drivers.get(a)?.input.variable?, drivers.get(b)?.input.variable?]);
        let strongest = pairs.first().and_then(|pair| variables(pair.drivers));
        let leading = drivers.iter().take(budget.inputs).filter(|driver| driver.share > 1e-9);
        let mut curves = self.curves;
        for along in
            leading.filter_map(|driver| driver.input.variable).map(Along::Input).chain(ratios(subject, strongest))
        {
            curves.extend(Some(along).filter(|along| !curves.contains(along)));
        }
        let mut order: Vec<usize> = (0..subject.rows.rows()).collect();
        order.sort_by(|&a, &b| subject.predictions[a].total_cmp(&subject.predictions[b]));
        // The middles of equal strata, so that the extremes count for no more than their share.
        let middles: Vec<usize> = evenly(&order, 2 * budget.rows + 1).into_iter().skip(1).step_by(2).collect();
        let rows = subject.rows.select_rows(if order.len() > 2 * budget.rows { &middles } else { &order });
        let curves = curves.par_iter().filter_map(|along| along.curve(subject, &rows)).collect();
        progress.check()?;
        Ok((curves, self.map.or(strongest).or(variables([0, 1])).and_then(|inputs| map(subject, &rows, inputs))))
    }
}

fn free_input(subject: &Subject, name: &str) -> Result<usize, Error> {
    let variable = subject.schema().find(name)?;
    let free = subject.free();
    let known = || free.iter().map(|&known| subject.schema().variables[known].name.clone()).collect();
    let refusal = || ExplainError::NotAFreeInput { name: name.into(), known: known() }.into();
    free.contains(&variable).then_some(variable).ok_or_else(refusal)
}

/// The study's derived ratios, or else that of two elements which act together and are never nearly absent.
fn ratios(subject: &Subject, strongest: Option<[usize; 2]>) -> Vec<Along> {
    let variables = &subject.schema().variables;
    let derived = variables.iter().filter_map(|variable| match &variable.role {
        Role::Derived(expr) => Along::ratio(subject, expr),
        _ => None,
    });
    let derived: Vec<Along> = derived.collect();
    let is_present = |&at: &usize| {
        let (low, high) = range(subject.rows.column(at));
        variables[at].element.is_some() && high <= STEADY * low
    };
    let total = |at: usize| subject.rows.column(at).filter(|value| !value.is_nan()).sum::<f64>();
    let larger_first = |[a, b]: [usize; 2]| if total(a) >= total(b) { Along::Ratio(a, b) } else { Along::Ratio(b, a) };
    let found = strongest.filter(|pair| derived.is_empty() && pair.iter().all(is_present)).map(larger_first);
    derived.into_iter().chain(found).collect()
}

impl Along {
    fn parse(subject: &Subject, text: &str) -> Result<Self, Error> {
        let expr = match subject.schema().find(text).map(|at| &subject.schema().variables[at].role) {
            Ok(Role::Derived(expr)) if Self::ratio(subject, expr).is_some() => expr.clone(),
            Err(_) if text.contains('/') => subject.schema().expression(text)?,
            _ => return free_input(subject, text).map(Self::Input),
        };
        Ok(Self::ratio(subject, &expr).ok_or_else(|| ExplainError::BadRatio { text: text.into() })?)
    }

    /// Of two free amounts, the lower of which is above zero in some row.
    fn ratio(subject: &Subject, expr: &Expr) -> Option<Self> {
        let Expr::Binary(Operator::Divide, top, bottom) = expr else { return None };
        let (&Expr::Variable(top), &Expr::Variable(bottom)) = (&**top, &**bottom) else { return None };
        let is_amount = |at| subject.free().contains(&at) && !subject.rows.column(at).any(|value| value < 0.0);
        let is_defined = subject.rows.column(bottom).any(|value| value > 0.0);
        (top != bottom && is_amount(top) && is_amount(bottom) && is_defined).then_some(Self::Ratio(top, bottom))
    }

    fn curve(self, subject: &Subject, rows: &Matrix) -> Option<Curve> {
        let (input, kept, bounds) = match self {
            Self::Input(variable) => (subject.input(variable), vec![variable], [(0.0, 0.0); 2]),
            Self::Ratio(top, bottom) => {
                let name = [top, bottom].map(|at| subject.schema().variables[at].name.clone()).join("/");
                let values = subject.rows.iter_rows().map(|row| row[top] / row[bottom]).collect();
                (
                    Input::computed(&name, values),
                    vec![top, bottom],
                    [top, bottom].map(|at| range(subject.rows.column(at))),
                )
            }
        };
        let at = grid(&input, POINTS_ON_A_CURVE)?;
        let (least, most) = steady_sums([at[0], at[at.len() - 1]], bounds);
        let changed = each_changed(rows, &at, |row, &value| match self {
            Self::Input(variable) => row[variable] = value,
            Self::Ratio(top, bottom) => {
                [row[top], row[bottom]] = at_ratio((row[top] + row[bottom]).max(least).min(most), value, bounds)
            }
        });
        let predictions = subject.target.predictor.predict_on_scale(&subject.encode(changed, &kept));
        let averaged = |part: fn(&Prediction) -> f64| -> Vec<f64> {
            let parts = Matrix::new(rows.rows(), at.len(), predictions.iter().map(part).collect());
            parts.transposed().iter_rows().map(mean).collect()
        };
        let mean = averaged(|found| found.mean);
        let doubt = averaged(|found| found.sd_of_mean);
        let deviations = subject.target.predictor.calibration.deviations;
        let scale = subject.target.scale();
        let edge = |side: f64| {
            mean.iter().zip(&doubt).map(|(mean, doubt)| scale.undo(mean + side * deviations * doubt)).collect()
        };
        let one = |row: &[Prediction]| row.iter().map(|found| scale.undo(found.mean)).collect();
        Some(Curve {
            is_ratio: matches!(self, Self::Ratio(..)),
            trend: trend(&input, &at, &mean, &subject.target.predictor),
            low: edge(-1.0),
            high: edge(1.0),
            individual: predictions.chunks(at.len()).map(one).collect(),
            mean: edge(0.0),
            input,
            at,
        })
    }
}

/// Two amounts in this ratio. Their sum is kept, as far as that leaves both within their bounds.
fn at_ratio(sum: f64, ratio: f64, [top, bottom]: [(f64, f64); 2]) -> [f64; 2] {
    let lower = (sum / (1.0 + ratio)).max(top.0 / ratio).min(top.1 / ratio).max(bottom.0).min(bottom.1);
    [ratio * lower, lower]
}

/// The sums that can be kept from one end of a ratio's curve to the other, or else those that must change least.
///
/// A larger sum is possible only near the ratio of the two upper bounds, and its effect would pass for a peak there.
fn steady_sums(ends: [f64; 2], bounds: [(f64, f64); 2]) -> (f64, f64) {
    let nearest = |sum: f64| range(ends.into_iter().map(|ratio| at_ratio(sum, ratio, bounds).iter().sum::<f64>()));
    range([nearest(0.0).1, nearest(f64::INFINITY).0].into_iter())
}

fn map(subject: &Subject, rows: &Matrix, variables: [usize; 2]) -> Option<Map> {
    let inputs = variables.map(|variable| subject.input(variable));
    let at = [grid(&inputs[0], POINTS_ON_A_MAP)?, grid(&inputs[1], POINTS_ON_A_MAP)?];
    let cells: Vec<[f64; 2]> = at[1].iter().flat_map(|&y| at[0].iter().map(move |&x| [x, y])).collect();
    let changed = each_changed(rows, &cells, |row, &cell| [row[variables[0]], row[variables[1]]] = cell);
    let predictions = subject.target.predictor.fitted.predict_variations(&subject.encode(changed, &variables));
    let by_cell = Matrix::new(rows.rows(), cells.len(), predictions).transposed();
    let means: Vec<f64> = by_cell.iter_rows().map(|cell| subject.target.scale().undo(mean(cell))).collect();
    Some(Map { mean: means.chunks(at[0].len()).map(<[f64]>::to_vec).collect(), inputs, at })
}

/// Each row in turn, once for each setting.
fn each_changed<T>(rows: &Matrix, settings: &[T], change: impl Fn(&mut [f64], &T)) -> Matrix {
    let copies = rows.iter_rows().flat_map(|row| std::iter::repeat_n(row, settings.len()));
    let mut changed = Matrix::from_rows(rows.cols(), copies);
    (0..changed.rows()).for_each(|row| change(changed.row_mut(row), &settings[row % settings.len()]));
    changed
}

/// Every level of a category, or steps, even on its scale, over all but a number's stray values. None for a constant.
fn grid(input: &Input, points: usize) -> Option<Vec<f64>> {
    let known = input.known();
    let (low, high) = Some(range(known.iter().copied())).filter(|(low, high)| low < high)?;
    if !input.levels.is_empty() {
        return Some((0..input.levels.len()).map(|level| level as f64).collect());
    }
    let first = quantile(&known, 0.02);
    let last = quantile(&known, 0.98);
    let reach = if last > first { 0.15 * (last - first) } else { f64::INFINITY };
    let low = low.max(first - reach);
    let high = high.min(last + reach);
    Some((0..points).map(|step| input.scale.undo(low + (high - low) * step as f64 / (points - 1) as f64)).collect())
}

fn trend(input: &Input, at: &[f64], curve: &[f64], predictor: &Predictor) -> Trend {
    let by_height = |a: &usize, b: &usize| curve[*a].total_cmp(&curve[*b]);
    let top = (0..at.len()).max_by(by_height).unwrap_or(0);
    let bottom = (0..at.len()).min_by(by_height).unwrap_or(0);
    let swing = curve[top] - curve[bottom];
    let first = curve[0];
    let last = curve[at.len() - 1];
    let fall = curve[top] - first.max(last);
    let rise = first.min(last) - curve[bottom];
    if swing < 0.05 * predictor.target_sd {
        Trend::Flat
    } else if !input.levels.is_empty() {
        Trend::Levels { highest: input.levels[top].clone(), lowest: input.levels[bottom].clone() }
    } else if fall.max(rise) < (TURN * swing).max(TURN_IN_ERRORS * predictor.calibration.unit) {
        match (last - first) / swing {
            0.5.. => Trend::Rises,
            ..-0.5 => Trend::Falls,
            _ => Trend::Unclear,
        }
    } else if fall >= rise {
        Trend::Peaks { at: vertex(input, at, curve, top) }
    } else {
        Trend::Dips { at: vertex(input, at, curve, bottom) }
    }
}

/// Of the parabola through an inner turning point and its two neighbours.
fn vertex(input: &Input, at: &[f64], curve: &[f64], turn: usize) -> f64 {
    let before = curve[turn - 1] - curve[turn];
    let after = curve[turn + 1] - curve[turn];
    let [here, next] = [turn, turn + 1].map(|point| input.scale.apply(at[point]));
    input.scale.undo(here + (next - here) * (before - after) / (2.0 * (before + after)))
}
