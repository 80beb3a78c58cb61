//! The list of learners: by name, and with checked settings.

use std::str::FromStr;

use jominy_base::{Progress, Seed};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::blend::Blend;
use crate::boost::Boost;
use crate::equation::Equation;
use crate::forest::Forest;
use crate::gp::Gp;
use crate::mlp::Mlp;
use crate::pls::Pls;
use crate::ridge::Ridge;
use crate::svr::Svr;
use crate::{Error, Model, Parameter, Prepared, Request, Requests, Sample, Settings};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    #[default]
    Auto,

    Gp,

    Svr,

    Forest,
    ExtraTrees,
    Boost,

    Mlp,
    Pls,
    PlsMlp,

    Ridge,
    Equation,
}

/// A learner with checked settings. It cannot predict; the [`Model`] that it fits can.
#[derive(Clone, Debug, PartialEq)]
pub enum Learner {
    Blend,
    Gp(Gp),

    Equation(Equation),
    Forest(Forest),
    Boost(Boost),
    Mlp(Mlp),
    Pls(Pls),
    Ridge(Ridge),
    Svr(Svr),
}

impl Kind {
    pub const ALL: [Self; 11] = {
        use Kind::*;
        [Auto, Gp, Svr, Forest, ExtraTrees, Boost, Mlp, Pls, PlsMlp, Ridge, Equation]
    };

    pub fn name(self) -> &'static str {
        ["auto", "gp", "svr", "forest", "extra-trees", "boost", "mlp", "pls", "pls-mlp", "ridge", "equation"]
            [self as usize]
    }

    pub fn parameters(self) -> &'static [Parameter] {
        match self {
            Self::Gp => Gp::PARAMETERS,
            Self::Forest | Self::ExtraTrees => Forest::PARAMETERS,
            Self::Boost => Boost::PARAMETERS,
            Self::Mlp => Mlp::PARAMETERS,
            Self::Pls => Pls::PARAMETERS,
            Self::PlsMlp => Mlp::PARAMETERS_ON_PLS,
            Self::Ridge => Ridge::PARAMETERS,
            Self::Equation => Equation::PARAMETERS,
            Self::Svr => Svr::PARAMETERS,
            Self::Auto => &[],
        }
    }

    /// What is searched when the user sets nothing. Empty for a learner that needs no search.
    pub fn default_search(self, prepared: &Prepared) -> Requests {
        match self {
            Self::Boost => Boost::default_search(),
            Self::Mlp => Mlp::default_search(),
            Self::Pls => Pls::default_search(prepared),
            Self::PlsMlp => Mlp::default_search_on_pls(prepared),
            Self::Ridge => Ridge::default_search(),
            Self::Svr => Svr::default_search(prepared),
            _ => Requests::new(),
        }
    }

    /// What is searched when the user asks for a search but sets nothing.
    pub fn wide_search(self, prepared: &Prepared) -> Requests {
        let ranges: &[(&str, f64, f64)] = match self {
            Self::Svr => &[("C", 0.1, 1000.0), ("gamma", 1e-4, 10.0), ("epsilon", 1e-3, 0.5)],
            Self::Forest | Self::ExtraTrees => {
                &[("mtry", 1.0, prepared.x.cols().max(1) as f64), ("min_leaf", 1.0, 5.0)]
            }
            Self::Boost => &[
                ("learning_rate", 0.02, 0.5),
                ("colsample", 0.5, 1.0),
                ("subsample", 0.5, 1.0),
                ("max_depth", 2.0, 8.0),
                ("trees", 50.0, 400.0),
                ("min_split_gain", 0.0, 0.05 * prepared.unit.powi(2)),
            ],
            _ => return self.default_search(prepared),
        };
        ranges.iter().map(|&(name, low, high)| (name.into(), Request::Range(low, high))).collect()
    }

    pub fn learner(self, settings: &Settings) -> Learner {
        match self {
            Self::Auto => Learner::Blend,
            Self::Gp => Learner::Gp(Gp::new(settings)),
            Self::Forest => Learner::Forest(Forest::random(settings)),
            Self::ExtraTrees => Learner::Forest(Forest::extra(settings)),
            Self::Boost => Learner::Boost(Boost::new(settings)),
            Self::Svr => Learner::Svr(Svr::new(settings)),
            Self::Mlp => Learner::Mlp(Mlp::new(settings)),
            Self::Pls => Learner::Pls(Pls::new(settings)),
            Self::PlsMlp => Learner::Mlp(Mlp::on_pls(settings)),
            Self::Ridge => Learner::Ridge(Ridge::new(settings)),
            Self::Equation => Learner::Equation(Equation::new(settings)),
        }
    }

    /// Reads what a user wrote for one of this learner's settings.
    pub fn request(self, name: &str, text: &str) -> Result<(String, Request), Error> {
        let parameters = self.parameters();
        let parameter = parameters.iter().find(|parameter| parameter.name.eq_ignore_ascii_case(name.trim()));
        let parameter = parameter.ok_or_else(|| Error::UnknownSetting {
            name: name.into(),
            model: self.name().into(),
            known: parameters.iter().map(|parameter| parameter.name.into()).collect(),
        })?;
        Ok((parameter.name.into(), parameter.parse(text)?))
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let wanted = name.trim().to_lowercase().replace('_', "-");
        Self::ALL.into_iter().find(|kind| kind.name() == wanted).ok_or_else(|| Error::UnknownModel {
            name: name.into(),
            known: Self::ALL.map(|kind| kind.name().into()).into(),
        })
    }
}

impl Learner {
    pub fn fit(&self, prepared: &Prepared, sample: &Sample, seed: Seed, progress: &Progress) -> Result<Model, Error> {
        progress.check()?;
        Ok(match self {
            Self::Blend => Model::Blend(Blend::fit(prepared, sample, seed, progress)?),
            Self::Gp(gp) => Model::Process(Box::new(gp.fit(prepared, sample, seed, progress)?)),
            Self::Forest(forest) => Model::Trees(forest.fit(prepared, sample, seed, progress)?),
            Self::Boost(boost) => boost.fit(prepared, sample, seed, progress)?,
            Self::Mlp(mlp) => Model::Network(mlp.fit(prepared, sample, seed, progress)?),
            Self::Pls(pls) => Model::Linear(pls.fit(prepared, sample)),
            Self::Ridge(ridge) => Model::Linear(ridge.fit(prepared, sample)?),
            Self::Equation(equation) => Model::Formula(equation.fit(prepared, sample, progress)?),
            Self::Svr(svr) => Model::Kernel(svr.fit(prepared, sample, progress)?),
        })
    }
}
