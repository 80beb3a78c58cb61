//! Learning from matrices. This crate knows no files and no column names.
//!
//! A [`Procedure`] says how to learn: preprocessing, selection, a learner and its search, bagging. Fitting one to
//! [`Data`] gives a [`Fitted`] pipeline, and [`Predictor`] adds intervals calibrated on held-out rows.

pub mod algebra;
mod amend;
pub mod bag;
pub mod blend;
pub mod boost;
mod borrow;
mod bound;
pub mod calibration;
pub mod chain;
pub mod chance;
pub mod comparison;
mod cost;
mod data;
pub mod diagnostics;
pub mod equation;
mod error;
mod folds;
pub mod forest;
pub mod gp;
mod group_offsets;
pub mod kernel;
mod lanes;
mod learner;
pub mod least_squares;
mod metrics;
pub mod mlp;
mod model;
pub mod pls;
mod predictor;
mod prepared;
mod preprocessing;
mod procedure;
pub mod reach;
mod readings;
mod resampling;
pub mod ridge;
mod sample;
pub mod search;
pub mod select;
mod sequence;
mod settings;
pub mod shapley;

mod suspects;
pub mod svr;
pub mod tree;
mod twins;
mod validation;
pub mod vector;

pub use borrow::{Borrowed, Loan, Ties};
pub use bound::Bound;
pub use data::{Data, Feature, pick};
pub use error::Error;
pub use folds::{Scheme, Split};
pub use learner::{Kind, Learner};
pub use metrics::Metrics;
pub use model::{Estimate, Model};
pub use predictor::{Prediction, Predictor, UNMEASURED, validate};
pub use prepared::Prepared;
pub use preprocessing::{Affine, Preprocessing, Scaling};
pub use procedure::{Choices, Fitted, Procedure};
pub use readings::Readings;
pub use resampling::Resampling;
pub use sample::Sample;
pub use search::{Optimizer, Search};
pub use select::{Selection, Step};
pub use sequence::Sequence;
pub use settings::{Domain, Parameter, Request, Requests, Settings, Value};
pub use suspects::Suspect;
pub use validation::{HeldOut, Skill, Validation};
