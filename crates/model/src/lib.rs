//! Models of a dataset: fitting, comparing, explaining, saving and exporting them.

pub mod bounds;
pub mod classifier;
pub mod cliffs;
pub mod compare;
pub mod descriptors;
pub mod equation;
pub mod error;
pub mod estimator;
pub mod explain;
pub mod export;
pub mod features;
pub mod findings;
pub mod fit;
mod foreign;
mod known_groups;
pub mod loans;
pub mod measured;
mod model_file;
pub mod nested;
pub mod pipeline;
pub mod predict;
pub mod scoring;
pub mod select;
mod training;
pub mod tune;
pub mod using;
mod variant;
pub mod word_accuracy;
pub mod words;

pub use error::{Error, Notice};
pub use features::Features;
pub use pipeline::Pipeline;
