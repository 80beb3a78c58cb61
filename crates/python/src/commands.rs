//! The command line's own commands, called with tables and models that are in memory.

use std::any::Any;
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;

use jominy::{Given, Invocation, Refusal};
use jominy_report::{Section, Words, files, html, text};
use jominy_study::{Error, RequestError};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::{self, Columns};
use crate::work::{exception, exception_in, interruptible};

#[pyclass(frozen, module = "jominy._core")]
pub struct Outcome {
    outcome: Box<dyn jominy::Outcome>,
    words: Words,
}

#[pyclass(frozen, module = "jominy._core")]
pub struct Pipeline(pub Arc<jominy_model::Pipeline>);

/// The `jominy` command.
#[pyfunction]
pub fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| jominy::run(arguments))
}

/// Every command, with its flags.
#[pyfunction]
pub fn flags() -> Vec<(String, Vec<String>)> {
    jominy::flags()
}

#[pyfunction]
pub fn execute(
    py: Python,
    arguments: Vec<OsString>,
    tables: HashMap<String, Columns>,
    models: HashMap<String, PyRef<Pipeline>>,
) -> PyResult<Outcome> {
    let invocation = Invocation::parse(arguments).map_err(|refusal| match refusal {
        Refusal::Usage(error, words) => exception_in(&words, &error),
        Refusal::Answer(help) => PyValueError::new_err(help),
    })?;
    let mut given = Given::default();
    for (name, columns) in tables {
        given.tables.insert(PathBuf::from(&name), Arc::new(arrays::table(&name, columns)?));
    }
    given.models.extend(models.into_iter().map(|(name, model)| (name.into(), model.0.clone())));
    let words = invocation.words;
    let outcome = interruptible(py, 0, |progress| invocation.execute(given, progress))?;
    Ok(Outcome { outcome: outcome.map_err(|error| exception_in(&words, &in_keywords(error)))?, words })
}

/// A question about roles is answered in keyword arguments here, and not in flags.
fn in_keywords(mut error: Error) -> Error {
    if let Error::Request(RequestError::RolesInDoubt { guesses, doubts, yes, .. }) = &mut error {
        guesses.flags = jominy_data::question::keywords(doubts);
        *yes = "yes=True";
    }
    error
}

#[pymethods]
impl Outcome {
    fn json(&self) -> String {
        self.outcome.json()
    }

    fn text(&self) -> String {
        text::render(&files::with_notices(&*self.outcome, &self.words), &self.words)
    }

    fn html(&self, py: Python) -> PyResult<String> {
        interruptible(py, 0, |_| html::styled(&files::with_notices(&*self.outcome, &self.words), &self.words))
    }

    fn page(&self, py: Python) -> PyResult<String> {
        interruptible(py, 0, |_| files::page(&*self.outcome, &self.words))
    }

    fn notices(&self) -> Vec<String> {
        self.outcome.notices().iter().map(|notice| self.words.notice(notice).sentence(&self.words)).collect()
    }

    /// Each figure's name and SVG.
    fn figures(&self) -> Vec<(String, String)> {
        let sections = self.outcome.sections(&self.words);
        sections
            .iter()
            .flat_map(Section::figures)
            .map(|figure| (figure.name.clone(), figure.svg(&self.words)))
            .collect()
    }

    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Option<Columns<'py>>> {
        self.outcome.sheet(&self.words).map(|sheet| arrays::columns(py, &sheet)).transpose()
    }

    fn pipeline(&self) -> Option<Pipeline> {
        let outcome: &dyn Any = &*self.outcome;
        let of_run = || outcome.downcast_ref::<jominy::Saved>().map(|saved| &saved.outcome.fit);
        outcome.downcast_ref::<jominy_model::fit::Outcome>().or_else(of_run).map(|fit| Pipeline(fit.pipeline.clone()))
    }
}

#[pymethods]
impl Pipeline {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        jominy_model::Pipeline::from_bytes("pickle", bytes).map(|pipeline| Self(pipeline.into())).map_err(exception)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_bytes(),)
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        py.detach(|| jominy_model::Pipeline::load(&path)).map(|pipeline| Self(pipeline.into())).map_err(exception)
    }

    fn save(&self, py: Python, path: PathBuf, force: bool) -> PyResult<()> {
        py.detach(|| self.0.save(&path, force)).map_err(exception)
    }

    /// The headers that a table to predict needs.
    fn inputs(&self) -> Vec<String> {
        self.0.schema.sheet(&self.0.rows.select_rows(&[])).headers().to_vec()
    }

    fn targets(&self) -> Vec<String> {
        let words = self.0.word_targets.iter().map(|target| target.header.clone());
        self.0.targets.iter().map(|target| target.header.clone()).chain(words).collect()
    }
}
