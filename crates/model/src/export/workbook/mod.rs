//! `export --to xlsx`: a whole pipeline as a workbook of live formulas, without macros.

mod cells;
mod models;
mod rows;
mod stand_in;

use std::path::PathBuf;

use jominy_base::Progress;
use jominy_base::statistics::range;
use jominy_data::schema::Role;
use jominy_learn::Kind;
use jominy_table::Value;
use rust_xlsxwriter::{
    Color, ConditionalFormatCell, ConditionalFormatCellRule, DataValidation, Format, FormatBorder, Formula, Workbook,
    Worksheet, XlsxError,
};
use serde::Serialize;

use crate::error::ExportError;
use crate::{Error, Pipeline};
use cells::{BLANK, Block, CONSTANTS, Cells, cell, expression, number};

pub use stand_in::StandIn;

/// Drop-down lists and the marks on inputs beyond their ranges reach this far down.
const PREPARED_ROWS: u32 = 1_000;
const EXCEL_COLUMNS: usize = 16_384;
const LONGEST_FORMULA: usize = 8_192;

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub file: Option<PathBuf>,
    /// The model in the workbook.
    pub model: Kind,
    /// Where the saved model has no formulas.
    pub stand_in: Option<StandIn>,
    /// The headers of the first sheet, from the left.
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    #[serde(skip)]
    pipeline: Pipeline,
}

#[derive(Clone, Debug, Serialize)]
pub struct Input {
    pub header: String,
    /// Over the training rows. None for a category.
    pub range: Option<[f64; 2]>,
    pub levels: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Output {
    pub header: String,
    /// On held-out rows. None for what is computed from the inputs.
    pub rmse: Option<f64>,
}

/// A model without formulas is refused with the best one that has them, unless `accepts_stand_in`.
pub fn export(
    pipeline: &Pipeline,
    file: Option<PathBuf>,
    accepts_stand_in: bool,
    progress: &Progress,
) -> Result<Outcome, Error> {
    if pipeline.targets.is_empty() {
        let headers = pipeline.word_targets.iter().map(|model| &model.header);
        return Err(jominy_data::error::DataError::needs_number_target(headers).into());
    }
    let has_formulas = pipeline.targets.iter().all(|target| models::has_formulas(&target.predictor.fitted.model));
    let (pipeline, stand_in) = if has_formulas {
        (pipeline.clone(), None)
    } else {
        let (other, stand_in) = stand_in::best(pipeline, progress)?;
        if !accepts_stand_in {
            return Err(stand_in.offer().into());
        }
        (other, Some(stand_in))
    };
    let input = |at: usize| {
        let variable = &pipeline.schema.variables[at];
        let range = variable.levels().is_empty().then(|| range(pipeline.rows.column(at)).into());
        Input { header: variable.header.clone(), range, levels: variable.levels().to_vec() }
    };
    let modelled = pipeline.targets.iter().map(|target| Output {
        header: format!("{}_pred", target.header),
        rmse: Some(target.predictor.validation.metrics().rmse),
    });
    let computed = pipeline.computed.iter().map(|computed| Output { header: computed.name.clone(), rmse: None });
    Ok(Outcome {
        file,
        model: pipeline.procedure.kind,
        stand_in,
        inputs: rows::shown(&pipeline.schema).into_iter().map(input).collect(),
        outputs: modelled.chain(computed).collect(),
        pipeline,
    })
}

impl Outcome {
    /// `about` becomes the second sheet.
    pub fn to_bytes(&self, about: Worksheet) -> Result<Vec<u8>, ExportError> {
        let pipeline = &self.pipeline;
        let mut cells = Cells::new(self.inputs.len() + self.outputs.len());
        let row = cells.lab_row(&pipeline.schema);
        let x = cells.columns(pipeline, &row.values);
        let mut outputs = Vec::new();
        let mut flags = Vec::new();
        for target in &pipeline.targets {
            let value = cells.fitted(&target.predictor.fitted, &x);
            let bounds = target.bounds();
            outputs.push(cells.step(format!("MIN(MAX({value},{}),{})", number(bounds.low), number(bounds.high))));
            flags.push(cells.reach(target.reach(), &x));
        }
        outputs.extend(pipeline.computed.iter().map(|computed| cells.step(expression(&computed.expr, &row.values))));
        let categories = pipeline.schema.variables.iter().zip(&row.values).filter(|(own, _)| !own.levels().is_empty());
        flags.extend(categories.map(|(_, level)| format!("IFERROR({level}<0,FALSE)")));
        outputs.push(cells.step(format!("1*OR({})", flags.join(","))));
        // A result that was filled down without its steps must not pass for zero.
        let outputs: Vec<String> = outputs.iter().map(|step| format!("IF(ISBLANK({step}),{BLANK},{step})")).collect();

        let fits = cells.first + cells.steps.len() < EXCEL_COLUMNS
            && cells.steps.iter().all(|formula| formula.len() < LONGEST_FORMULA);
        let written = fits.then(|| self.write(&cells, &outputs, &row.lists, about).ok()).flatten();
        written.ok_or(ExportError::TooLargeForWorkbook)
    }

    fn write(
        &self,
        cells: &Cells,
        outputs: &[String],
        lists: &[(usize, String)],
        about: Worksheet,
    ) -> Result<Vec<u8>, XlsxError> {
        let mut workbook = Workbook::new();
        // With no result stored, a spreadsheet works each step out when the file is opened.
        let sheet =
            workbook.add_worksheet().set_name("predict")?.set_freeze_panes(1, 0)?.set_formula_result_default("");
        let example = self.example();
        self.write_inputs(sheet, &example)?;
        for (column, list) in lists {
            let levels = DataValidation::new().allow_list_formula(Formula::new(list));
            sheet.add_data_validation(1, *column as u16, PREPARED_ROWS, *column as u16, &levels)?;
        }
        let first = cells.first as u16;
        let flag = first + cells.steps.len() as u16;
        for (column, formula) in (first..).zip(&cells.steps) {
            sheet.write_formula(1, column, formula.as_str())?.set_column_hidden(column)?;
        }
        let pipeline = &self.pipeline;
        let predictions = pipeline.predict(&jominy_base::Matrix::from_rows(example.len(), [&example]));
        let computed = pipeline.computed.iter().map(|computed| computed.expr.eval(&example));
        let outside = f64::from(predictions.iter().any(|target| target[0].outside));
        let results = predictions.iter().map(|target| target[0].mean).chain(computed).chain([outside]);
        let headers = self.outputs.iter().map(|output| output.header.as_str()).chain(["outside"]);
        let columns = (self.inputs.len() as u16..first).chain([flag]);
        for (((column, header), formula), result) in columns.zip(headers).zip(outputs).zip(results) {
            write_header(sheet, column, header, RESULT)?;
            sheet.write_formula(1, column, Formula::new(formula).set_result(result.to_string()))?;
        }
        let is_outside = ConditionalFormatCell::new().set_rule(ConditionalFormatCellRule::EqualTo(1));
        sheet.add_conditional_format(1, flag, PREPARED_ROWS, flag, &is_outside.set_format(alarm()))?;

        workbook.push_worksheet(about);
        write_constants(workbook.add_worksheet().set_name(CONSTANTS)?, &cells.constants)?;
        workbook.save_to_buffer()
    }

    /// The training row with the fewest blanks.
    fn example(&self) -> Vec<f64> {
        let blanks = |row: &&[f64]| row.iter().filter(|value| value.is_nan()).count();
        let mut row = self.pipeline.rows.iter_rows().min_by_key(blanks).unwrap_or_default().to_vec();
        self.pipeline.schema.complete(&mut row);
        row
    }

    fn write_inputs(&self, sheet: &mut Worksheet, example: &[f64]) -> Result<(), XlsxError> {
        let schema = &self.pipeline.schema;
        for ((column, at), input) in (0..).zip(rows::shown(schema)).zip(&self.inputs) {
            let rest = rows::rest(schema, at).filter(|_| schema.variables[at].role == Role::Balance);
            write_header(sheet, column, &input.header, if rest.is_some() { RESULT } else { GIVEN })?;
            match (rest, schema.variables[at].value(example[at])) {
                (Some(rest), _) => {
                    sheet.write_formula(1, column, Formula::new(rest).set_result(example[at].to_string()))?
                }
                (_, Value::Number(value)) => sheet.write_number(1, column, value)?,
                (_, Value::Text(level)) => sheet.write_string_with_format(1, column, level, &as_text())?,
                (_, Value::Blank) => sheet,
            };
            if let Some([low, high]) = input.range.filter(|[low, _]| !low.is_nan()) {
                let given = cell(column.into());
                let rule = format!("AND({given}<>\"\",OR({given}<{},{given}>{}))", number(low), number(high));
                let beyond =
                    rust_xlsxwriter::ConditionalFormatFormula::new().set_rule(rule.as_str()).set_format(alarm());
                sheet.add_conditional_format(1, column, PREPARED_ROWS, column, &beyond)?;
            }
        }
        Ok(())
    }
}

const GIVEN: Color = Color::RGB(0xFFF4D6);
const RESULT: Color = Color::RGB(0xDDEBF7);

/// Stays text even if it starts with `=` and the cell is edited.
fn as_text() -> Format {
    Format::new().set_quote_prefix()
}

fn alarm() -> Format {
    Format::new().set_font_color(Color::RGB(0x9C0006)).set_background_color(Color::RGB(0xFFC7CE))
}

fn write_header(sheet: &mut Worksheet, column: u16, header: &str, colour: Color) -> Result<(), XlsxError> {
    let format = as_text().set_bold().set_background_color(colour).set_border_bottom(FormatBorder::Thin);
    sheet.write_string_with_format(0, column, header, &format)?;
    sheet.set_column_width(column, header.len().clamp(9, 40) as f64 + 2.0).map(drop)
}

fn write_constants(sheet: &mut Worksheet, blocks: &[Block]) -> Result<(), XlsxError> {
    let mut top = 0;
    for block in blocks {
        match block {
            Block::Numbers(matrix) => {
                sheet.write_row_matrix(top, 0, matrix.iter_rows().map(|row| row.iter().copied()))?;
                top += matrix.rows() as u32;
            }
            Block::Texts(texts) => {
                sheet.write_column_with_format(top, 0, texts, &as_text())?;
                top += texts.len() as u32;
            }
        }
    }
    Ok(())
}
