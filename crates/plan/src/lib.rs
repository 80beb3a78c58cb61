//! Choosing experiments. This crate knows no files and no learners.
//!
//! A [`Space`] holds the experiments that can be made. [`design`] spreads the first ones over it, and [`choose`]
//! picks later batches with the help of a [`Surrogate`] for each property.

mod batch;
pub mod design;
mod distance;
mod error;
pub mod front;
pub mod normal;
mod search;
mod space;
mod specification;
mod surrogate;
pub mod window;

pub use batch::{Brief, Candidates, Goal, Pick, Rule, Strategy, Want, choose};
pub use distance::{Distance, Seen};
pub use error::Error;
pub use search::{Effort, Ranking};
pub use space::{Axis, Constraint, Dimension, IsNear, Space};
pub use specification::{Requirement, Specification};
pub use surrogate::{Belief, Sense, Surrogate};
