//! The public API: a [`Spec`] and a table go in, and typed results come out. Nothing here is worded.

pub mod dataset;
mod error;
pub mod schema;
pub mod spec;
pub mod study_file;

pub use dataset::Dataset;
pub use error::{Error, Notice};
pub use schema::Schema;
pub use spec::Spec;
