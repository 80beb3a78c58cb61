//! The few things that every other crate speaks: matrices, statistics, seeds, progress, caps and expressions.

pub mod caps;
mod characters;
pub mod expr;
mod matrix;
pub mod messages;
mod names;
mod progress;
mod scale;
mod seed;
pub mod statistics;

pub use characters::ordinary;
pub use expr::{Expr, ExprError};
pub use matrix::Matrix;
pub use names::closest;
pub use progress::{Cancelled, Progress, Snapshot, Stage};
pub use scale::Scale;
pub use seed::{Generator, Seed};

errors!(ExprError);
