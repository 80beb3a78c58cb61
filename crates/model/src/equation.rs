//! A fitted model written out in the user's own names and units, where it is a short formula or a plain sum.

use jominy_base::statistics::root_mean_square;
use jominy_base::{Matrix, Scale};
use jominy_data::schema::to_digits;
use jominy_learn::equation::{Factor, Form, Formula};
use jominy_learn::ridge::Linear;
use jominy_learn::{Model, Preprocessing};
use serde::Serialize;

use crate::Pipeline;
use crate::features::Source;
use crate::pipeline::TargetModel;

/// The text has digits enough that rounding moves its result by less than this share of the target's deviation.
const ROUNDING: f64 = 0.002;

#[derive(Clone, Debug, Serialize)]
pub struct Equation {
    /// On one line, with rounded numbers. `[quench = water]` is 1 where that holds, and otherwise 0.
    pub text: String,
    /// What the terms add up to: the target, or such as `ln(Ra)`.
    pub response: String,
    /// The constant first, as an empty term.
    pub terms: Vec<Term>,
    /// Of the inputs that it uses, for their units.
    pub headers: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Term {
    pub term: String,
    pub coefficient: f64,
}

/// A term before it is rounded.
struct Part {
    coefficient: f64,
    term: String,
    /// Where the term is the logarithm of one input, that input.
    logged: Option<String>,
    /// How large the term typically is.
    size: f64,
}

impl Equation {
    /// None for any other model, and for one that is only a part of what predicts.
    pub fn of(pipeline: &Pipeline, target: &TargetModel) -> Option<Self> {
        let fitted = Some(&target.predictor.fitted).filter(|fitted| fitted.borrowed.is_none())?;
        let preprocessing = &fitted.preprocessing;
        let z = preprocessing.apply(&pipeline.encode(&pipeline.rows));
        let names: Vec<(String, Scale)> = preprocessing.columns.iter().map(|&column| named(pipeline, column)).collect();
        let (parts, used, is_log) = match &fitted.model {
            Model::Formula(formula) => {
                let used = formula.terms.iter().flat_map(|(_, term)| term).map(|factor| factor.input).collect();
                (of_formula(formula, &names, &z), used, formula.log_ceiling.is_some())
            }
            Model::Linear(linear) => {
                (of_linear(linear, preprocessing, &names, &z), Vec::from_iter(0..names.len()), false)
            }
            _ => return None,
        };
        let scale = if is_log { Scale::Log } else { preprocessing.target_scale };
        let values: Vec<f64> = target.measured.values.iter().map(|&value| scale.apply(value)).collect();
        let tolerance = ROUNDING * jominy_base::statistics::deviation(&values) / (parts.len() as f64).sqrt();
        let variables =
            used.iter().filter_map(|&at| pipeline.features.sources.get(preprocessing.columns[at])?.variable());
        let variables: std::collections::BTreeSet<usize> = variables.collect();
        Some(Self {
            text: text(&target.name, scale, &parts, tolerance),
            response: on_scale(&target.name, scale),
            terms: parts.into_iter().map(|part| Term { term: part.term, coefficient: part.coefficient }).collect(),
            headers: variables.into_iter().map(|at| pipeline.schema.variables[at].header.clone()).collect(),
        })
    }
}

/// A column's name, and the scale on which the models read it.
fn named(pipeline: &Pipeline, column: usize) -> (String, Scale) {
    let features = &pipeline.features;
    let variables = &pipeline.schema.variables;
    let name = |at: usize| {
        let is_shared = variables.iter().filter(|other| other.name == variables[at].name).count() > 1;
        if is_shared { &variables[at].header } else { &variables[at].name }
    };
    match features.sources.get(column) {
        Some(&Source::Number { variable }) => {
            let name = name(variable);
            let is_word = name.chars().all(|c| c.is_alphanumeric() || c == '_')
                && !name.starts_with(|c: char| c.is_ascii_digit());
            (if is_word { name.clone() } else { format!("({name})") }, variables[variable].scale)
        }
        Some(&Source::Level { variable, level }) => {
            (format!("[{} = {}]", name(variable), variables[variable].levels()[level]), Scale::Linear)
        }
        _ => (features.names(&pipeline.schema).swap_remove(column), Scale::Linear),
    }
}

fn on_scale(name: &str, scale: Scale) -> String {
    let bare = name.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(name);
    match scale {
        Scale::Linear => name.into(),
        Scale::Log => format!("ln({bare})"),
        Scale::LogWithZero { knee } => format!("asinh({name} / {knee})"),
    }
}

fn constant(coefficient: f64) -> Part {
    Part { coefficient, term: String::new(), logged: None, size: 1.0 }
}

fn of_formula(formula: &Formula, names: &[(String, Scale)], z: &Matrix) -> Vec<Part> {
    let factor = |&Factor { form, input }: &Factor| {
        on_scale(&names[input].0, if form == Form::Log { Scale::Log } else { Scale::Linear })
    };
    let part = |(coefficient, factors): &(f64, Vec<Factor>)| Part {
        coefficient: *coefficient,
        term: match &factors[..] {
            [only] if only.form == Form::Inverse => format!("1 / {}", factor(only)),
            [above, below] if below.form == Form::Inverse => format!("{} / {}", factor(above), factor(below)),
            [first, second] if first == second => format!("{}²", factor(first)),
            _ => factors.iter().map(factor).collect::<Vec<_>>().join(" × "),
        },
        logged: matches!(factors[..], [Factor { form: Form::Log, .. }]).then(|| names[factors[0].input].0.clone()),
        size: root_mean_square(z.iter_rows().map(|row| formula.product(factors, row))),
    };
    [constant(formula.constant)].into_iter().chain(formula.terms.iter().map(part)).collect()
}

fn of_linear(linear: &Linear, preprocessing: &Preprocessing, names: &[(String, Scale)], z: &Matrix) -> Vec<Part> {
    let target = preprocessing.target;
    let mut parts = vec![constant(target.undo(linear.offset))];
    for (at, ((name, scale), affine)) in names.iter().zip(&preprocessing.scales).enumerate() {
        let coefficient = linear.slopes[at] * target.width / affine.width;
        parts[0].coefficient -= coefficient * affine.centre;
        parts.push(Part {
            coefficient,
            term: on_scale(name, *scale),
            logged: (*scale == Scale::Log).then(|| name.clone()),
            size: root_mean_square(z.column(at).map(|scaled| affine.undo(scaled))),
        });
    }
    parts
}

/// A logarithm's terms are written as a power law, times an exponential of any others.
fn text(target: &str, scale: Scale, parts: &[Part], tolerance: f64) -> String {
    let shown = |value: f64, share_needed: f64| {
        let digits = (1.0 - share_needed.log10()).ceil().clamp(4.0, 12.0) as usize;
        let size = to_digits(value.abs(), digits);
        if size == 0.0 || (1e-4..1e7).contains(&size) { size.to_string() } else { format!("{size:e}") }
    };
    let size = |part: &Part| shown(part.coefficient, tolerance / (part.coefficient * part.size).abs());
    let sum = |parts: &mut dyn Iterator<Item = &Part>| {
        let mut text = String::new();
        for part in parts {
            text += [["", "−"], [" + ", " − "]][usize::from(!text.is_empty())][usize::from(part.coefficient < 0.0)];
            text += &size(part);
            match part.term.strip_prefix("1 / ") {
                Some(divisor) => text += &format!(" / {divisor}"),
                None if part.term.is_empty() => {}
                None => text += &format!(" × {}", part.term),
            }
        }
        text
    };
    let factor = parts[0].coefficient.exp();
    if scale != Scale::Log || !factor.is_normal() {
        return format!("{} = {}", on_scale(target, scale), sum(&mut parts.iter()));
    }
    let powers = parts.iter().filter_map(|part| {
        Some(format!(" × {}^{}{}", part.logged.as_ref()?, if part.coefficient < 0.0 { "−" } else { "" }, size(part)))
    });
    let rest = sum(&mut parts[1..].iter().filter(|part| part.logged.is_none()));
    let rest = if rest.is_empty() { rest } else { format!(" × exp({rest})") };
    format!("{target} = {}{}{rest}", shown(factor, tolerance), powers.collect::<String>())
}
