//! A table as experiments: what the user asks, what each column is, and the rows to learn from.

pub mod also;
pub mod dataset;
mod elements;
pub mod error;
pub mod init;
pub mod inspect;
pub mod observation;
pub mod overrides;
pub mod question;
pub mod repertoire;
pub mod schema;
pub mod spec;
pub mod study_file;
mod vocabulary;

pub use dataset::Dataset;
pub use error::{Error, Notice};
pub use jominy_base::Scale;
pub use observation::Observation;
pub use schema::Schema;
pub use spec::Spec;
