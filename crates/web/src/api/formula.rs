//! A composition typed into the profiler as one formula.

use jominy_base::Matrix;
use jominy_model::Pipeline;

use crate::fault::{Fault, Refusal};

const HEADER: &str = "formula";

pub fn is_offered(pipeline: &Pipeline) -> bool {
    let parts = pipeline.schema.parts();
    !parts.is_empty() && parts.iter().all(|&part| pipeline.schema.variables[part].element.is_some())
}

/// A lab row with that composition, read as a table's formulas are.
pub fn row_with(pipeline: &Pipeline, row: &[Option<f64>], text: &str) -> Result<Vec<Option<f64>>, Fault> {
    let mut schema = pipeline.schema.clone();
    let header = schema.composition.get_or_insert_default().formula.get_or_insert(HEADER.into()).clone();
    let mut sheet = schema.sheet(&Matrix::from_rows(schema.variables.len(), [pipeline.rows.row(0)]));
    sheet.push_column(&header, [text.to_owned()]);
    let read = schema.read(&sheet.to_table(HEADER)?)?;
    let amounts = read.values.row(0);
    let parts = read.schema.parts();
    if parts.is_empty() || parts.iter().any(|&part| amounts[part].is_nan()) {
        return Err(Refusal::NoFormula { text: text.into() }.into());
    }
    let is_in_data = |part: usize| part < schema.variables.len() && pipeline.rows.column(part).any(|it| it > 0.0);
    let unknown = parts.iter().filter(|&&part| amounts[part] > 0.0 && !is_in_data(part));
    let elements: Vec<String> = unknown.map(|&part| read.schema.variables[part].name.clone()).collect();
    if !elements.is_empty() {
        return Err(Refusal::ElementsNotInData { elements }.into());
    }
    let value = |at: usize| if parts.contains(&at) { Some(amounts[at]) } else { row.get(at).copied().flatten() };
    Ok((0..schema.variables.len()).map(value).collect())
}
