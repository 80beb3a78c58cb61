//! The few things that every other crate speaks: matrices, seeds, progress and expressions.

pub mod expr;
mod matrix;
mod names;
mod progress;
mod seed;

pub use expr::{Expr, ExprError};
pub use matrix::Matrix;
pub use names::closest;
pub use progress::{Cancelled, Progress, Snapshot, Stage};
pub use seed::{Generator, Seed};
