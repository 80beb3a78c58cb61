//! A mixed space of reals, integers and choices, seen by the optimisers as a cube with sides from 0 to 1.

use jominy_base::{Generator, Matrix};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::{Domain, Parameter, Request, Requests, Settings, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Space {
    pub fixed: Settings,
    pub axes: Vec<(String, Axis)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Axis {
    Real { low: f64, high: f64, log: bool },
    Integer { low: i64, high: i64 },
    Among(Vec<Value>),
}

impl Space {
    pub fn new(requests: &Requests, parameters: &[Parameter]) -> Self {
        let mut space = Self { fixed: Settings::default(), axes: vec![] };
        for (name, request) in requests {
            let domain = parameters.iter().find(|parameter| parameter.name == name).map(|parameter| parameter.domain);
            let axis = match (request, domain) {
                (Request::Fixed(value), _) => {
                    space.fixed.0.insert(name.clone(), value.clone());
                    continue;
                }
                (Request::Among(values), _) => Axis::Among(values.clone()),
                (&Request::Range(low, high), Some(Domain::Integer { .. })) => {
                    Axis::Integer { low: low as i64, high: high as i64 }
                }
                (&Request::Range(low, high), domain) => {
                    Axis::Real { low, high, log: low > 0.0 && matches!(domain, Some(Domain::Real { log: true, .. })) }
                }
            };
            space.axes.push((name.clone(), axis));
        }
        space
    }

    pub fn settings(&self, point: &[f64]) -> Settings {
        let mut settings = self.fixed.clone();
        settings.0.extend(self.axes.iter().zip(point).map(|((name, axis), &at)| (name.clone(), axis.value(at))));
        settings
    }

    /// How many different settings there are; None with a real axis.
    pub fn size(&self) -> Option<usize> {
        self.axes.iter().try_fold(1_usize, |size, (_, axis)| Some(size.saturating_mul(axis.size()?)))
    }

    /// A Latin hypercube: along every axis, one point falls in each of `count` equal parts.
    pub(super) fn spread(&self, count: usize, rng: &mut Generator) -> Matrix {
        let along_axis = |_| {
            let mut places: Vec<f64> =
                (0..count).map(|part| (part as f64 + rng.random::<f64>()) / count as f64).collect();
            places.shuffle(rng);
            places
        };
        Matrix::from_rows(count, self.axes.iter().map(along_axis)).transposed()
    }

    pub(super) fn grid_size(&self, marks: usize) -> usize {
        self.axes.iter().fold(1, |size, (_, axis)| size.saturating_mul(axis.marks(marks)))
    }

    /// One cell of the grid with `marks` values along each range.
    pub(super) fn grid_point(&self, marks: usize, mut cell: usize) -> Vec<f64> {
        let along = |(_, axis): &(String, Axis)| {
            let marks = axis.marks(marks);
            let mark = cell % marks;
            cell /= marks;
            if axis.size() == Some(marks) {
                (mark as f64 + 0.5) / marks as f64
            } else {
                mark as f64 / (marks - 1) as f64
            }
        };
        self.axes.iter().map(along).collect()
    }
}

impl Axis {
    fn size(&self) -> Option<usize> {
        match self {
            Self::Real { low, high, .. } => (low == high).then_some(1),
            Self::Integer { low, high } => Some((high - low + 1) as usize),
            Self::Among(values) => Some(values.len()),
        }
    }

    fn marks(&self, wanted: usize) -> usize {
        match self {
            Self::Among(values) => values.len(),
            _ => self.size().map_or(wanted, |size| size.min(wanted)),
        }
    }

    fn value(&self, at: f64) -> Value {
        let pick = |size: usize| ((at * size as f64) as usize).min(size - 1);
        match *self {
            Self::Real { low, high, log } => {
                let exact = if log { low * (high / low).powf(at) } else { low + at * (high - low) };
                // What is printed is then what was scored, and can be typed back in.
                Value::Real(format!("{exact:.3e}").parse().unwrap_or(exact).clamp(low, high))
            }
            Self::Integer { low, high } => Value::Integer(low + pick((high - low + 1) as usize) as i64),
            Self::Among(ref values) => values[pick(values.len())].clone(),
        }
    }
}
