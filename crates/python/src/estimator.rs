//! What the scikit-learn classes hold once they are fitted.

use jominy_alloy::DescriptorSet;
use jominy_data::{Spec, study_file};
use jominy_model::estimator::{self, Inputs, Response};
use jominy_study::Error;
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use serde_json::Value;

use crate::arrays;
use crate::commands::Pipeline;
use crate::work::{exception, interruptible};

/// So few rows are predicted sooner than another thread could be woken for them.
const FEW_ROWS: usize = 64;

#[pyclass(frozen, module = "jominy._core")]
pub struct Estimator(estimator::Estimator);

#[pyclass(frozen, module = "jominy._core")]
pub struct Describer(estimator::Describer);

pub fn spec(json: &str) -> PyResult<Spec> {
    let plain = |error: serde_json::Error| PyValueError::new_err(error.to_string());
    let fields: Value = serde_json::from_str(json).map_err(plain)?;
    // A word that its own type refuses displays as that error's JSON, which has words of its own.
    let refused = |error: serde_json::Error| {
        serde_json::from_str::<Value>(&error.to_string()).map_or_else(|_| plain(error), exception)
    };
    let spec = serde_json::from_value(fields).map_err(refused)?;
    study_file::check(&spec).map_err(|error| exception(Error::from(error)))?;
    Ok(spec)
}

#[pymethods]
impl Estimator {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        estimator::Estimator::from_bytes("pickle", bytes).map(Self).map_err(exception)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_bytes(),)
    }

    /// The caller has checked that the target, weights and groups have one entry for each row.
    #[staticmethod]
    fn fit(
        rows: &Bound<PyAny>,
        target: (String, Bound<PyAny>),
        weights: Option<&Bound<PyAny>>,
        groups: Option<Vec<usize>>,
        spec: &str,
        threads: usize,
    ) -> PyResult<Self> {
        let inputs = arrays::inputs(rows)?;
        let spec = self::spec(spec)?;
        let values = arrays::numbers(&target.1)?;
        let weights = weights.map(arrays::numbers).transpose()?;
        let response = Response { header: target.0, values, weights, groups };
        let fitted = interruptible(rows.py(), threads, |progress| {
            estimator::Estimator::fit(&inputs, response, &spec, progress)
        })?;
        fitted.map(Self).map_err(exception)
    }

    #[staticmethod]
    fn of(pipeline: &Pipeline, target: usize) -> PyResult<Self> {
        pipeline.0.targets.get(target).ok_or_else(|| PyIndexError::new_err(target))?;
        Ok(Self(estimator::Estimator::of(&pipeline.0, target)))
    }

    /// What was fixed or chosen by search, as JSON.
    fn settings(&self) -> String {
        serde_json::json!(self.0.fitted().settings).to_string()
    }

    fn predict<'py>(&self, rows: &Bound<'py, PyAny>, threads: usize) -> PyResult<Bound<'py, PyByteArray>> {
        let py = rows.py();
        let inputs = arrays::inputs(rows)?;
        let means = match &inputs {
            Inputs::Matrix(matrix) if matrix.rows() <= FEW_ROWS => py.detach(|| self.0.predict(&inputs)),
            _ => interruptible(py, threads, |_| self.0.predict(&inputs))?,
        };
        arrays::bytes(py, &means.map_err(exception)?)
    }

    /// Five numbers a row: mean, deviation, low, high, and 1 for a row outside the data.
    fn predict_intervals<'py>(&self, rows: &Bound<'py, PyAny>, threads: usize) -> PyResult<Bound<'py, PyByteArray>> {
        let py = rows.py();
        let inputs = arrays::inputs(rows)?;
        let found =
            interruptible(py, threads, |progress| self.0.predict_intervals(&inputs, progress))?.map_err(exception)?;
        let rows: Vec<_> = found.iter().map(|row| [row.mean, row.sd, row.low, row.high, row.outside.into()]).collect();
        arrays::bytes(py, rows.as_flattened())
    }

    fn pipeline(&self, py: Python, threads: usize) -> PyResult<Pipeline> {
        interruptible(py, threads, |progress| self.0.pipeline(progress))?.map(Pipeline).map_err(exception)
    }
}

#[pymethods]
impl Describer {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        estimator::Describer::from_bytes("pickle", bytes).map(Self).map_err(exception)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_bytes(),)
    }

    #[staticmethod]
    fn fit(rows: &Bound<PyAny>, spec: &str, compact: bool) -> PyResult<Self> {
        let inputs = arrays::inputs(rows)?;
        let spec = self::spec(spec)?;
        let set = if compact { DescriptorSet::Compact } else { DescriptorSet::All };
        interruptible(rows.py(), 0, |_| estimator::Describer::new(&inputs, &spec, set))?.map(Self).map_err(exception)
    }

    fn names(&self) -> Vec<String> {
        self.0.names().to_vec()
    }

    fn describe<'py>(&self, rows: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyByteArray>> {
        let py = rows.py();
        let inputs = arrays::inputs(rows)?;
        arrays::bytes(py, interruptible(py, 0, |_| self.0.describe(&inputs))?.map_err(exception)?.values())
    }
}
