//! A workbook under construction: one row of steps, and a sheet of constants.
//!
//! Every step lies in the recipe's own row, so that the row can be filled down. No text of the user's enters a formula.

use jominy_base::expr::{Comparison, Function, Operator};
use jominy_base::{Expr, Matrix, Scale};
use rust_xlsxwriter::column_number_to_name;

pub(super) const CONSTANTS: &str = "constants";

/// Stands for a blank, and spreads through every formula as NaN does.
pub(super) const BLANK: &str = "NA()";

pub(super) struct Cells {
    /// The column of the first step.
    pub first: usize,
    pub steps: Vec<String>,
    /// Each block of constants, one beneath the other from the first column.
    pub constants: Vec<Block>,
    constant_rows: usize,
}

pub(super) enum Block {
    Numbers(Matrix),
    Texts(Vec<String>),
}

/// Neighbouring steps.
#[derive(Clone, Copy)]
pub(super) struct Span {
    first: usize,
    pub len: usize,
}

/// The cell of the recipe's row in this column.
pub(super) fn cell(column: usize) -> String {
    format!("{}2", letters(column))
}

/// Past the last column the name is wrong, and writing the workbook then fails.
fn letters(column: usize) -> String {
    column_number_to_name(column.min(u16::MAX.into()) as u16)
}

impl Span {
    pub fn at(self, place: usize) -> String {
        cell(self.first + place)
    }
}

impl std::fmt::Display for Span {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.at(0), self.at(self.len.max(1) - 1))
    }
}

pub(super) fn number(value: f64) -> String {
    let text = format!("{:?}", value.clamp(-1e300, 1e300)).to_uppercase();
    match value {
        _ if value.is_nan() => BLANK.into(),
        _ if value.abs() < 1e-300 => "0".into(),
        ..0.0 => format!("({text})"),
        _ => text,
    }
}

impl Cells {
    pub fn new(first: usize) -> Self {
        Self { first, steps: Vec::new(), constants: Vec::new(), constant_rows: 0 }
    }

    /// Adds a step, and gives its cell.
    pub fn step(&mut self, formula: String) -> String {
        self.span(vec![formula]).at(0)
    }

    pub fn span(&mut self, formulas: Vec<String>) -> Span {
        let span = Span { first: self.first + self.steps.len(), len: formulas.len() };
        self.steps.extend(formulas);
        span
    }

    /// Each of these adds constants, and gives their range.
    pub fn matrix(&mut self, matrix: Matrix) -> String {
        self.block([matrix.rows(), matrix.cols()], Block::Numbers(matrix))
    }

    pub fn row(&mut self, values: &[f64]) -> String {
        self.matrix(Matrix::new(1, values.len(), values.to_vec()))
    }

    pub fn column(&mut self, values: &[f64]) -> String {
        self.matrix(Matrix::new(values.len(), 1, values.to_vec()))
    }

    pub fn texts(&mut self, texts: &[String]) -> String {
        self.block([texts.len(), 1], Block::Texts(texts.to_vec()))
    }

    fn block(&mut self, [rows, columns]: [usize; 2], block: Block) -> String {
        let top = self.constant_rows + 1;
        self.constant_rows += rows;
        self.constants.push(block);
        format!("{CONSTANTS}!$A${top}:${}${}", letters(columns.max(1) - 1), self.constant_rows.max(top))
    }
}

/// As [`Scale::apply`]. The logarithm of zero lies below every value.
pub(super) fn on_scale(scale: Scale, value: &str) -> String {
    match scale {
        Scale::Linear => value.into(),
        Scale::Log => format!("LN({value})"),
        Scale::LogWithZero { knee } => format!("ASINH({value}/{})", number(knee)),
    }
}

/// As [`Scale::undo`].
pub(super) fn off_scale(scale: Scale, value: &str) -> String {
    match scale {
        Scale::Linear => format!("({value})"),
        Scale::Log => format!("EXP({value})"),
        Scale::LogWithZero { knee } => format!("({}*SINH({value}))", number(knee)),
    }
}

/// Every part is bracketed, since a spreadsheet binds a minus sign before a power.
pub(super) fn expression(expr: &Expr, variables: &[String]) -> String {
    let inner = |expr: &Expr| expression(expr, variables);
    match expr {
        Expr::Number(value) => number(*value),
        Expr::Variable(index) => variables[*index].clone(),
        Expr::Negate(value) => format!("(-{})", inner(value)),
        Expr::Not(value) => format!("(1*({}=0))", inner(value)),
        Expr::Binary(operator, left, right) => {
            let [left, right] = [left, right].map(|side| inner(side));
            match operator {
                Operator::Add => format!("({left}+{right})"),
                Operator::Subtract => format!("({left}-{right})"),
                Operator::Multiply => format!("({left}*{right})"),
                Operator::Divide => format!("({left}/{right})"),
                Operator::Power => format!("({left}^{right})"),
                Operator::And => format!("(1*AND({left}<>0,{right}<>0))"),
                Operator::Or => format!("(1*OR({left}<>0,{right}<>0))"),
            }
        }
        Expr::Compare(comparison, left, right) => {
            let sign = match comparison {
                Comparison::Less => "<",
                Comparison::AtMost => "<=",
                Comparison::Equal => "=",
                Comparison::Unequal => "<>",
                Comparison::AtLeast => ">=",
                Comparison::Greater => ">",
            };
            format!("(1*({}{sign}{}))", inner(left), inner(right))
        }
        Expr::Call(function, arguments) => {
            let arguments: Vec<String> = arguments.iter().map(inner).collect();
            let name = match function {
                Function::Nonzero => return format!("(0+({}<>0))", arguments.join("<>0)+(")),
                Function::Min => "MIN",
                Function::Max => "MAX",
                Function::Abs => "ABS",
                Function::Sqrt => "SQRT",
                Function::Log => "LN",
                Function::Log10 => "LOG10",
                Function::Exp => "EXP",
            };
            format!("{name}({})", arguments.join(","))
        }
    }
}
