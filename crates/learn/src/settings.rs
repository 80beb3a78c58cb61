//! A learner's settings by name: what it accepts, what a user asks for, and one chosen value of each.

use std::fmt;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Integer(i64),
    Real(f64),
    Word(String),
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    pub name: &'static str,
    pub domain: Domain,
}

/// The values that a setting may take, ends included.
#[derive(Clone, Copy, Debug)]
pub enum Domain {
    /// With `log`, a range of positive values is searched on a log scale.
    Real {
        low: f64,
        high: f64,
        log: bool,
    },
    Integer {
        low: i64,
        high: i64,
    },
    Choice(&'static [&'static str]),
    /// Whole numbers joined by hyphens, such as `64-16`.
    Layers,
}

/// What is asked of one setting: `NAME=VALUE`, `NAME=LOW..HIGH` or `NAME=a,b`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Fixed(Value),
    Range(f64, f64),
    Among(Vec<Value>),
}

pub type Requests = IndexMap<String, Request>;

/// One checked value for some of a learner's settings. The rest stay at their defaults.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings(pub IndexMap<String, Value>);

impl Settings {
    pub fn real(&self, name: &str) -> Option<f64> {
        self.0.get(name)?.number()
    }

    pub fn count(&self, name: &str) -> Option<usize> {
        self.real(name).map(|value| value as usize)
    }

    pub fn word(&self, name: &str) -> Option<&str> {
        match self.0.get(name)? {
            Value::Word(word) => Some(word),
            _ => None,
        }
    }
}

impl Value {
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(value) => Some(value as f64),
            Self::Real(value) => Some(value),
            Self::Word(_) => None,
        }
    }
}

impl Parameter {
    pub fn parse(&self, text: &str) -> Result<Request, Error> {
        let request = if let Some((low, high)) = text.split_once("..") {
            let ends =
                self.value(low).and_then(|low| low.number()).zip(self.value(high).and_then(|high| high.number()));
            ends.filter(|(low, high)| low <= high).map(|(low, high)| Request::Range(low, high))
        } else if text.contains(',') {
            text.split(',').map(|text| self.value(text)).collect::<Option<_>>().map(Request::Among)
        } else {
            self.value(text).map(Request::Fixed)
        };
        request.ok_or_else(|| Error::BadSetting {
            name: self.name.into(),
            value: text.into(),
            allowed: self.domain.to_string(),
        })
    }

    fn value(&self, text: &str) -> Option<Value> {
        let text = text.trim();
        let within = |low: f64, high: f64| text.parse::<f64>().ok().filter(|value| (low..=high).contains(value));
        match self.domain {
            Domain::Real { low, high, .. } => within(low, high).map(Value::Real),
            Domain::Integer { low, high } => {
                within(low as f64, high as f64).filter(|value| value.fract() == 0.0).map(|v| Value::Integer(v as i64))
            }
            Domain::Choice(words) => {
                words.iter().find(|word| word.eq_ignore_ascii_case(text)).map(|&word| Value::Word(word.into()))
            }
            Domain::Layers => {
                let is_width = |part: &str| part.parse().is_ok_and(|width: usize| (1..=4096).contains(&width));
                text.split('-').all(is_width).then(|| Value::Word(text.into()))
            }
        }
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Real { low, high, .. } => write!(f, "{low:?}..{high:?}"),
            Self::Integer { low, high } => write!(f, "{low}, {}, … {high}", low + 1),
            Self::Choice(words) => write!(f, "{}", words.join(", ")),
            Self::Layers => write!(f, "8, 64-16, 32-16-8, …"),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(f),
            Self::Real(value) => value.fmt(f),
            Self::Word(word) => word.fmt(f),
        }
    }
}
