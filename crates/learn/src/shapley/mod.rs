//! Interventional Shapley values of some rows, with those same rows as background.
//!
//! A player is a set of columns. A coalition is worth the mean prediction over rows that take its players from the
//! explained row and the rest from a background row. So a row's values are the mean, over the background, of those of
//! the game between two rows; and as swapping the two only changes signs, each pair is played once.

mod game;
mod pairs;
mod product;
mod structure;
mod trees;

pub use game::Game;
use jominy_base::Matrix;
use serde::Serialize;

#[derive(Clone, Debug, PartialEq)]
pub struct Shapley {
    /// A row for each explained row and a column for each player. A row adds up to its prediction less the mean one.
    pub values: Matrix,
    pub method: Method,
    /// For each player, the standard error that sampling leaves in one of its values. It errs on the high side.
    pub errors: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// Read from the model's own trees, slopes or kernel.
    Exact,
    /// Every coalition was predicted, which is exact too.
    Enumerated,
    Sampled,
}

impl Shapley {
    fn without_error(values: Matrix, method: Method) -> Self {
        Self { errors: vec![0.0; values.cols()], values, method }
    }
}
