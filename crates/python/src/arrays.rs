//! Arrays and columns across the boundary. Numbers come in through the buffer protocol and go out as bytes.

use jominy_base::Matrix;
use jominy_model::estimator::Inputs;
use jominy_table::{Entry, Sheet, Stored, Table, Value};
use pyo3::IntoPyObjectExt;
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyList, PyString, PyTuple};

use crate::work::exception;

/// Headers, each with an array of float64 or a list of texts, numbers and `None`. A date is `("date", days)`
/// as Excel counts them, and a duration `("duration", seconds)`.
pub type Columns<'py> = Vec<(String, Bound<'py, PyAny>)>;

pub fn numbers(array: &Bound<PyAny>) -> PyResult<Vec<f64>> {
    PyBuffer::get(array)?.to_vec(array.py())
}

/// A two-dimensional array of float64, or [`Columns`].
pub fn inputs(rows: &Bound<PyAny>) -> PyResult<Inputs> {
    if rows.is_instance_of::<PyList>() {
        return table("X", rows.extract()?).map(|table| Inputs::Table(table.into()));
    }
    let buffer = PyBuffer::<f64>::get(rows)?;
    let values = buffer.to_vec(rows.py())?;
    match *buffer.shape() {
        _ if values.iter().any(|value| value.is_infinite()) => Err(PyValueError::new_err("Input X contains infinity.")),
        [rows, cols] => Ok(Inputs::Matrix(Matrix::new(rows, cols, values))),
        _ => Err(PyValueError::new_err("Input X must have two dimensions.")),
    }
}

pub fn table(name: &str, columns: Columns) -> PyResult<Table> {
    let cells = |column: &Bound<PyAny>| match column.cast::<PyList>() {
        Ok(list) => list.iter().map(|cell| entry(&cell)).collect(),
        Err(_) => {
            numbers(column).map(|numbers| numbers.into_iter().map(|number| Entry::Value(number.into())).collect())
        }
    };
    let columns = columns.into_iter().map(|(header, column)| Ok((header, cells(&column)?)));
    Table::from_columns(name, columns.collect::<PyResult<_>>()?).map_err(exception)
}

fn entry(cell: &Bound<PyAny>) -> PyResult<Entry> {
    if let Ok(text) = cell.cast::<PyString>() {
        Ok(Value::Text(text.to_string_lossy().into()).into())
    } else if cell.is_instance_of::<PyTuple>() {
        let (kind, number): (String, f64) = cell.extract()?;
        Ok(Entry::Stored(if kind == "date" { Stored::Date(number) } else { Stored::duration(number) }))
    } else {
        Ok(Value::from(cell.extract::<Option<f64>>()?).into())
    }
}

/// For `numpy.frombuffer`.
pub fn bytes<'py>(py: Python<'py>, values: &[f64]) -> PyResult<Bound<'py, PyByteArray>> {
    PyByteArray::new_with(py, size_of_val(values), |bytes| {
        bytes.as_chunks_mut().0.iter_mut().zip(values).for_each(|(slot, value)| *slot = value.to_ne_bytes());
        Ok(())
    })
}

/// A column of nothing but numbers goes out as [`bytes`], and any other as a list.
pub fn columns<'py>(py: Python<'py>, sheet: &Sheet) -> PyResult<Columns<'py>> {
    let dated = |row: usize, at: usize| match sheet.entry(row, at) {
        Entry::Stored(Stored::Date(days)) if days >= 1.0 => Some(("date", days)),
        Entry::Stored(Stored::Duration { seconds, .. }) => Some(("duration", seconds)),
        _ => None,
    };
    let number = |row: usize, at: usize| match sheet.value(row, at) {
        Value::Blank => Some(f64::NAN),
        Value::Number(number) if dated(row, at).is_none() => Some(number),
        _ => None,
    };
    let object = |row: usize, at: usize| match (dated(row, at), sheet.value(row, at)) {
        (Some(dated), _) => dated.into_bound_py_any(py),
        (_, Value::Blank) => Ok(py.None().into_bound(py)),
        (_, Value::Number(number)) => number.into_bound_py_any(py),
        (_, Value::Text(text)) => text.into_bound_py_any(py),
    };
    let column = |(at, header): (usize, &String)| {
        let rows = 0..sheet.rows();
        let column = match rows.clone().map(|row| number(row, at)).collect::<Option<Vec<f64>>>() {
            Some(numbers) => bytes(py, &numbers)?.into_any(),
            None => PyList::new(py, rows.map(|row| object(row, at)).collect::<PyResult<Vec<_>>>()?)?.into_any(),
        };
        Ok((header.clone(), column))
    };
    sheet.headers().iter().enumerate().map(column).collect()
}
