//! Arrays and columns across the boundary. Numbers come in through the buffer protocol and go out as bytes.

use jominy_base::Matrix;
use jominy_model::estimator::Inputs;
use jominy_table::{Sheet, Table, Value};
use pyo3::buffer::PyBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyList, PyString};

use crate::work::exception;

/// Headers, each with an array of float64 or a list of texts, numbers and `None`.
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
    let cell = |cell: Bound<PyAny>| match cell.cast::<PyString>() {
        Ok(text) => Ok(Value::Text(text.to_string_lossy().into())),
        Err(_) => Ok(cell.extract::<Option<f64>>()?.map_or(Value::Blank, Value::from)),
    };
    let cells = |column: &Bound<PyAny>| match column.cast::<PyList>() {
        Ok(list) => list.iter().map(cell).collect(),
        Err(_) => numbers(column).map(|numbers| numbers.into_iter().map(Value::from).collect()),
    };
    let columns = columns.into_iter().map(|(header, column)| Ok((header, cells(&column)?)));
    Table::from_columns(name, columns.collect::<PyResult<_>>()?).map_err(exception)
}

/// For `numpy.frombuffer`.
pub fn bytes<'py>(py: Python<'py>, values: &[f64]) -> PyResult<Bound<'py, PyByteArray>> {
    PyByteArray::new_with(py, size_of_val(values), |bytes| {
        bytes.as_chunks_mut().0.iter_mut().zip(values).for_each(|(slot, value)| *slot = value.to_ne_bytes());
        Ok(())
    })
}

/// A column with no text goes out as [`bytes`], and any other as a list.
pub fn columns<'py>(py: Python<'py>, sheet: &Sheet) -> PyResult<Columns<'py>> {
    let number = |value: &Value| match value {
        Value::Blank => Some(f64::NAN),
        Value::Number(number) => Some(*number),
        Value::Text(_) => None,
    };
    let object = |value: Value| match value {
        Value::Blank => py.None().into_bound(py),
        Value::Number(number) => pyo3::types::PyFloat::new(py, number).into_any(),
        Value::Text(text) => PyString::new(py, &text).into_any(),
    };
    let column = |(at, header): (usize, &String)| {
        let values = (0..sheet.rows()).map(|row| sheet.value(row, at));
        let column = match values.clone().map(|value| number(&value)).collect::<Option<Vec<f64>>>() {
            Some(numbers) => bytes(py, &numbers)?.into_any(),
            None => PyList::new(py, values.map(object))?.into_any(),
        };
        Ok((header.clone(), column))
    };
    sheet.headers().iter().enumerate().map(column).collect()
}
