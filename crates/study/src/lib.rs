//! The public API: a [`Spec`] and a table go in, and typed results come out. Nothing here is worded.

pub mod compare;
pub mod dataset;
mod error;
pub mod export;
pub mod features;
pub mod fit;
pub mod inspect;
mod model_file;
pub mod nested;
mod overrides;
pub mod pipeline;
pub mod predict;
mod recipe;
pub mod schema;
pub mod select;
pub mod spec;
mod study;
pub mod study_file;
pub mod tune;

pub use dataset::Dataset;
pub use error::{Error, Notice};
pub use features::Features;
pub use jominy_learn as learn;
pub use pipeline::Pipeline;
pub use schema::Schema;
pub use spec::Spec;
pub use study::Study;
