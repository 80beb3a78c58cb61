//! A C file under construction: its tables, its functions, and the evaluators that those call.
//!
//! No text of the user's enters it, but for identifiers that [`super::interface`] has made safe.

use std::collections::HashMap;

use jominy_base::expr::Comparison;

use super::Precision;

/// One function to a paragraph, each after those that it calls.
const EVALUATORS: &str = include_str!("evaluators.c");
const LINE_WIDTH: usize = 116;

pub(super) struct Source {
    pub precision: Precision,
    /// Whether training rows are kept to a byte a value, where they only serve the out-of-range flag.
    pub coarse_points: bool,
    /// The most values that a network's layer puts out.
    pub scratch: usize,
    tables: String,
    functions: String,
    /// The name of each table so far, by its type and values, so that none is written twice.
    known: HashMap<(&'static str, String), String>,
    names: usize,
    table_bytes: usize,
    node_indices: usize,
    largest_node_index: usize,
}

impl Source {
    pub fn new(precision: Precision, coarse_points: bool) -> Self {
        Self {
            precision,
            coarse_points,
            scratch: 1,
            tables: String::new(),
            functions: String::new(),
            known: HashMap::new(),
            names: 0,
            table_bytes: 0,
            node_indices: 0,
            largest_node_index: 0,
        }
    }

    /// The shortest literal that reads back as the same number.
    pub fn number(&self, value: f64) -> String {
        literal(value, self.precision)
    }

    /// As the arguments of a call.
    pub fn numbers(&self, values: &[f64]) -> String {
        values.iter().map(|&value| self.number(value)).collect::<Vec<_>>().join(", ")
    }

    /// Each of these adds a table and gives its name.
    pub fn reals(&mut self, stem: &str, values: &[f64]) -> String {
        let precision = self.precision;
        self.table(stem, ("real", precision.bytes()), values.iter().map(|&value| literal(value, precision)))
    }

    pub fn floats(&mut self, stem: &str, values: impl Iterator<Item = f32>) -> String {
        self.table(stem, ("float", 4), values.map(|value| literal(value.into(), Precision::Float)))
    }

    pub fn counts(&mut self, stem: &str, values: impl Iterator<Item = usize>) -> String {
        self.table(stem, ("unsigned long", 4), values.map(|value| value.to_string()))
    }

    /// Of the narrowest type that holds every such value in the file.
    pub fn node_indices(&mut self, stem: &str, values: Vec<usize>) -> String {
        self.largest_node_index = values.iter().copied().fold(self.largest_node_index, usize::max);
        let tables_before = self.known.len();
        let name = self.table(stem, ("node_index", 0), values.iter().map(usize::to_string));
        self.node_indices += values.len() * (self.known.len() - tables_before);
        name
    }

    /// `shares` run from 0 to 1.
    pub fn points(&mut self, stem: &str, shares: &[f64]) -> String {
        if !self.coarse_points {
            return self.reals(stem, shares);
        }
        self.table(stem, ("point_share", 1), shares.iter().map(|share| ((255.0 * share).round() as u8).to_string()))
    }

    /// Adds `static <returns> <stem>_<number>(<parameters>)`, and gives its name.
    pub fn function(&mut self, comment: &str, [returns, stem, parameters]: [&str; 3], body: &[String]) -> String {
        let name = self.name(stem);
        self.define(comment, &format!("static {returns} {name}({parameters})"), body);
        name
    }

    pub fn define(&mut self, comment: &str, signature: &str, body: &[String]) {
        self.functions += &format!("\n/* {comment} */\n{signature}\n{{\n    {}\n}}\n", body.join("\n    "));
    }

    /// What the tables take on a 32-bit processor.
    pub fn table_bytes(&self) -> usize {
        self.table_bytes + self.node_indices * self.node_index().1
    }

    /// `real` is the header's name for the number type.
    pub fn finish(self, header_file: &str, real: &str) -> String {
        let mut evaluators = String::new();
        for evaluator in EVALUATORS.replace("\r\n", "\n").trim_end().rsplit("\n\n") {
            if [&self.functions, &evaluators].iter().any(|code| code.contains(name_of(evaluator))) {
                evaluators = format!("\n{evaluator}\n{evaluators}");
            }
        }
        // Ties and sameness cannot be finer than the rounding of the type.
        let (suffix, tie, same) = match self.precision {
            Precision::Double => ("", Comparison::TIE, 1e-9),
            Precision::Float => ("##f", 1e-6, 1e-6),
        };
        let (point, point_unit) = if self.coarse_points { ("unsigned char", 1.0 / 255.0) } else { ("real", 1.0) };
        let definitions = [
            ("node_index", format!("typedef {} node_index;", self.node_index().0)),
            ("point_share", format!("typedef {point} point_share;")),
            ("MATH(", format!("#define MATH(name) name{suffix}")),
            ("TIE", format!("#define TIE {}", self.number(tie))),
            ("SAME", format!("#define SAME {}", self.number(same))),
            ("POINT_UNIT", format!("#define POINT_UNIT {}", self.number(point_unit))),
            ("SCRATCH", format!("#define SCRATCH {}", self.scratch)),
        ];
        let used = definitions.iter().filter(|(name, _)| evaluators.contains(name) || self.functions.contains(name));
        let definitions: String = used.map(|(_, line)| format!("{line}\n")).collect();
        let Self { tables, functions, .. } = self;
        format!(
            "/* Written by jominy. The header says how to call it; read from the last function upward. */\n\n\
             #include <math.h>\n\n#include \"{header_file}\"\n\ntypedef {real} real;\n\
             {definitions}{tables}{evaluators}{functions}"
        )
    }

    fn node_index(&self) -> (&'static str, usize) {
        match self.largest_node_index {
            ..=0xff => ("unsigned char", 1),
            0x100..=0xffff => ("unsigned short", 2),
            _ => ("unsigned long", 4),
        }
    }

    fn name(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}_{}", self.names)
    }

    fn table(
        &mut self,
        stem: &str,
        (kind, bytes): (&'static str, usize),
        values: impl Iterator<Item = String>,
    ) -> String {
        let mut text = String::new();
        let mut count = 0;
        let mut line_start = 0;
        for value in values {
            if count == 0 || text.len() - line_start + value.len() > LINE_WIDTH {
                line_start = text.len();
                text += "\n   ";
            }
            text.extend([" ", &value, ","]);
            count += 1;
        }
        // C has no empty arrays.
        let key = (kind, if count == 0 { "\n    0,".into() } else { text });
        if let Some(name) = self.known.get(&key) {
            return name.clone();
        }
        let name = self.name(stem);
        self.tables += &format!("\nstatic const {kind} {name}[{}] = {{{}\n}};\n", count.max(1), key.1);
        self.table_bytes += count * bytes;
        self.known.insert(key, name.clone());
        name
    }
}

fn literal(value: f64, precision: Precision) -> String {
    let text = match precision {
        Precision::Double => format!("{value:?}"),
        Precision::Float => format!("{:?}f", value as f32),
    };
    match text.trim_start_matches('-').get(..3) {
        Some("NaN") => "NAN".into(),
        Some("inf") => if value < 0.0 { "-INFINITY" } else { "INFINITY" }.into(),
        _ => text,
    }
}

fn name_of(evaluator: &str) -> &str {
    let signature = evaluator.lines().find(|line| line.starts_with("static ")).unwrap_or_default();
    signature.split(['(', ' ']).nth(2).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_evaluators_name_is_part_of_another() {
        let names: Vec<&str> = EVALUATORS.trim_end().split("\n\n").map(name_of).collect();
        for name in &names {
            assert_eq!(names.iter().filter(|other| other.contains(name)).count(), 1, "{name}");
        }
    }

    #[test]
    fn numbers_beyond_the_type_stay_valid_c() {
        let values = [1.0, 1e-7, 1e100, -1e100, 1e-100, f64::NAN];
        let floats = ["1.0f", "1e-7f", "INFINITY", "-INFINITY", "0.0f", "NAN"];
        assert_eq!(values.map(|value| literal(value, Precision::Float)), floats);
    }
}
