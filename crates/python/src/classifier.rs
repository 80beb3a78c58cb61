//! What `jominy.Classifier` holds once it is fitted.

use jominy_model::classifier;
use jominy_model::estimator::Response;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::commands::Pipeline;
use crate::work::{exception, interruptible};
use crate::{arrays, estimator};

#[pyclass(frozen, module = "jominy._core")]
pub struct Classifier(classifier::Classifier);

#[pymethods]
impl Classifier {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        classifier::Classifier::from_bytes("pickle", bytes).map(Self).map_err(exception)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_bytes(),)
    }

    /// `target` is a header, each row's place among the words, and the words.
    #[staticmethod]
    fn fit(
        rows: &Bound<PyAny>,
        target: (String, Bound<PyAny>, Vec<String>),
        weights: Option<&Bound<PyAny>>,
        groups: Option<Vec<usize>>,
        spec: &str,
        threads: usize,
    ) -> PyResult<Self> {
        let (header, places, words) = target;
        let inputs = arrays::inputs(rows)?;
        let spec = estimator::spec(spec)?;
        let weights = weights.map(arrays::numbers).transpose()?;
        let response = Response { header, values: arrays::numbers(&places)?, weights, groups };
        let fit = |progress: &_| classifier::Classifier::fit(&inputs, &response, words, &spec, progress);
        interruptible(rows.py(), threads, fit)?.map(Self).map_err(exception)
    }

    /// One number a word, row after row.
    fn chances<'py>(&self, rows: &Bound<'py, PyAny>, threads: usize) -> PyResult<Bound<'py, PyByteArray>> {
        let inputs = arrays::inputs(rows)?;
        let chances = interruptible(rows.py(), threads, |_| self.0.chances(&inputs))?.map_err(exception)?;
        arrays::bytes(rows.py(), chances.values())
    }

    fn pipeline(&self, py: Python, threads: usize) -> PyResult<Pipeline> {
        let pipeline = interruptible(py, threads, |progress| self.0.pipeline(progress))?.map_err(exception)?;
        Ok(Pipeline(pipeline.into()))
    }
}
