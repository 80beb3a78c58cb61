//! The one place where a model is chosen for a user who names none.

use jominy_data::spec::ModelSpec;
use jominy_learn::Kind;
use jominy_plan::Strategy;

/// The bags of Zhao et al.'s portfolio, and a smaller one for learners that cannot share their work.
const SVR_MEMBERS: usize = 1_000;
const OTHER_MEMBERS: usize = 100;

/// The default blend, unless the strategy is one of the two that are defined over a bootstrapped SVR.
pub fn for_batch(told: &ModelSpec, strategy: Strategy) -> ModelSpec {
    if !matches!(strategy, Strategy::Portfolio | Strategy::Spread) {
        return told.clone();
    }
    let kind = told.name.unwrap_or(Kind::Svr);
    let members = match kind {
        Kind::Auto => None,
        Kind::Svr => Some(SVR_MEMBERS),
        _ => Some(OTHER_MEMBERS),
    };
    ModelSpec { name: Some(kind), bootstrap: told.bootstrap.filter(|&members| members > 0).or(members), ..told.clone() }
}

/// A backtest fits hundreds of models, so a Gaussian process stands in for the blend unless that is named.
pub fn for_replay(told: &ModelSpec, strategy: Strategy) -> ModelSpec {
    let model = for_batch(told, strategy);
    ModelSpec { name: model.name.or(Some(Kind::Gp)), ..model }
}
