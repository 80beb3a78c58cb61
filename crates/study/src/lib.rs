//! The public API: a [`Spec`] and a table go in, and typed results come out. Nothing here is worded.

mod error;
pub mod spec;
pub mod study_file;

pub use error::{Error, Notice};
pub use spec::Spec;
