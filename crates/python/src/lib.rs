//! `jominy._core`: what the Python package needs from Rust. `python/jominy/_core.pyi` gives its types.

mod arrays;
mod classifier;
mod commands;
mod estimator;
mod work;

use pyo3::prelude::*;

#[pymodule]
mod _core {
    #[pymodule_export]
    use crate::classifier::Classifier;
    #[pymodule_export]
    use crate::commands::{Outcome, Pipeline, execute, flags, main};
    #[pymodule_export]
    use crate::estimator::{Describer, Estimator};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
