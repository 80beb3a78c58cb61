//! An [`Expr`] as a C expression.

use jominy_base::expr::{Comparison, Function, Operator};
use jominy_base::{Expr, Scale};

use super::source::Source;

impl Source {
    /// As [`Scale::apply`].
    pub fn on_scale(&self, scale: Scale, value: &str) -> String {
        match scale {
            Scale::Linear => value.into(),
            Scale::Log => format!("MATH(log)({value})"),
            Scale::LogWithZero { knee } => format!("MATH(asinh)({value} / {})", self.number(knee)),
        }
    }

    /// As [`Scale::undo`].
    pub fn off_scale(&self, scale: Scale, value: &str) -> String {
        match scale {
            Scale::Linear => value.into(),
            Scale::Log => format!("MATH(exp)({value})"),
            Scale::LogWithZero { knee } => format!("{} * MATH(sinh)({value})", self.number(knee)),
        }
    }

    /// Variables are places in the C array `array`.
    pub fn expression(&self, expr: &Expr, array: &str) -> String {
        let inner = |expr: &Expr| self.expression(expr, array);
        match expr {
            Expr::Number(number) => self.number(*number),
            Expr::Variable(index) => format!("{array}[{index}]"),
            Expr::Negate(value) => format!("-({})", inner(value)),
            Expr::Not(value) => format!("(1 - truth_of({}))", inner(value)),
            Expr::Binary(operator, left, right) => binary(*operator, &inner(left), &inner(right)),
            Expr::Compare(comparison, left, right) => {
                let by_order = [(0.0, 1.0), (0.0, 0.0), (1.0, 0.0)].map(|(a, b)| Comparison::apply(*comparison, a, b));
                format!("compared({}, {}, {})", inner(left), inner(right), self.numbers(&by_order))
            }
            Expr::Call(function, arguments) => call(*function, arguments.iter().map(inner).collect()),
        }
    }
}

fn binary(operator: Operator, left: &str, right: &str) -> String {
    match operator {
        Operator::Add => format!("({left} + {right})"),
        Operator::Subtract => format!("({left} - {right})"),
        Operator::Multiply => format!("({left} * {right})"),
        Operator::Divide => format!("({left} / {right})"),
        Operator::Power => format!("MATH(pow)({left}, {right})"),
        Operator::And => format!("both_hold({left}, {right})"),
        Operator::Or => format!("either_holds({left}, {right})"),
    }
}

fn call(function: Function, arguments: Vec<String>) -> String {
    let math = |name: &str| format!("MATH({name})({})", arguments.join(", "));
    let fold = |name: &str| arguments.iter().cloned().reduce(|a, b| format!("{name}({a}, {b})")).unwrap_or_default();
    match function {
        Function::Nonzero => format!("(truth_of({}))", arguments.join(") + truth_of(")),
        Function::Min => fold("least_of"),
        Function::Max => fold("greatest_of"),
        Function::Abs => math("fabs"),
        Function::Sqrt => math("sqrt"),
        Function::Log => math("log"),
        Function::Log10 => math("log10"),
        Function::Exp => math("exp"),
    }
}
