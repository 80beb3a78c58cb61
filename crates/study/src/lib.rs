//! The public API: a [`Spec`] and a table go in, and typed results come out. Nothing here is worded.

pub mod compare;
pub mod dataset;
pub mod descriptors;
mod error;
pub mod estimator;
pub mod export;
pub mod features;
pub mod fit;
pub mod init;
pub mod inspect;
pub mod ledger;
mod model_file;
pub mod nested;
mod overrides;
pub mod pipeline;
pub mod predict;
mod recipe;
pub mod record;
pub mod schema;
pub mod select;
pub mod spec;
pub mod status;
mod study;
pub mod study_file;
pub mod tune;

pub use dataset::Dataset;
pub use error::{Error, Notice};
pub use features::Features;
pub use jominy_alloy as alloy;
pub use jominy_learn as learn;
pub use pipeline::Pipeline;
pub use schema::Schema;
pub use spec::Spec;
pub use study::Study;
