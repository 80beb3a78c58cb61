//! `export`: a whole pipeline as one C99 file and its header.
//!
//! The code is generated from the pipeline's own expressions and arrays. The small functions in `evaluators.c` are
//! the only logic that exists twice, and tests compile and run them beside the originals.

mod expression;
mod interface;
mod intervals;
mod models;
mod rows;
mod source;
mod words;
pub mod workbook;

use std::path::{Path, PathBuf};

use jominy_learn::Fitted;
use jominy_table::write_atomically;
use serde::{Deserialize, Serialize};

use interface::Interface;
use source::Source;

use crate::error::{ExportError, ExportNotice};
use crate::{Error, Notice, Pipeline};

/// Single precision is remarked on where it may move a prediction by more than this share of the model's RMSE.
const HARMLESS_SHARE: f64 = 0.05;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    #[default]
    Double,
    Float,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The C file, which names the header beside it and the function. By default `model.c`.
    pub file: Option<PathBuf>,
    pub precision: Precision,
    /// Whether to add the function that gives intervals, whose tables can be far larger than the model's.
    pub intervals: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub source_file: PathBuf,
    pub header_file: PathBuf,
    /// Whether those files have been written.
    pub saved: bool,
    pub precision: Precision,
    pub signature: String,
    pub interval_signature: Option<String>,
    /// The places in `in` and `out`, in order.
    pub inputs: Vec<Slot>,
    pub outputs: Vec<Slot>,
    pub source_bytes: usize,
    /// What the constant tables take of a 32-bit processor's flash memory.
    pub table_bytes: usize,
    pub notices: Vec<Notice>,
    #[serde(skip)]
    pub source: String,
    #[serde(skip)]
    pub header: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Slot {
    pub name: String,
    pub column: String,
}

impl Precision {
    pub fn name(self) -> &'static str {
        ["double", "float"][self as usize]
    }

    fn bytes(self) -> usize {
        [8, 4][self as usize]
    }
}

pub fn export(pipeline: &Pipeline, options: &Options) -> Result<Outcome, Error> {
    let source_file = options.file.clone().unwrap_or_else(|| "model.c".into());
    let stem = stem(&source_file)?;
    let precision = options.precision;
    let interface = Interface::new(pipeline, stem, options.intervals);
    let parts = pipeline.word_targets.iter().flat_map(|model| &model.chances.targets);
    let coarse = pipeline.targets.iter().chain(parts).all(|target| rows::allows_coarse_points(target.reach()));
    let mut source = Source::new(precision, coarse && precision == Precision::Float);
    source.entry_point(pipeline, &interface);
    let table_bytes = source.table_bytes();
    let source = source.finish(&format!("{stem}.h"), &format!("{}_real", interface.prefix));
    let slot = |name: &String, column: &String| Slot { name: name.clone(), column: column.clone() };
    let outputs = pipeline.targets.iter().map(|target| &target.header).chain(pipeline.computed.iter().map(|c| &c.name));
    let chances = interface::chance_columns(pipeline);
    let outputs = outputs.chain(chances.iter().map(|(_, column)| column));
    Ok(Outcome {
        header_file: source_file.with_extension("h"),
        source_file,
        saved: false,
        precision,
        signature: interface.signature(),
        interval_signature: options.intervals.then(|| interface.interval_signature()),
        inputs: interface.inputs.iter().map(|(at, name)| slot(name, &pipeline.schema.variables[*at].header)).collect(),
        outputs: interface.outputs.iter().zip(outputs).map(|(name, column)| slot(name, column)).collect(),
        source_bytes: source.len(),
        table_bytes,
        notices: if precision == Precision::Float { lost_digits(pipeline) } else { vec![] },
        source,
        header: interface.header(precision),
    })
}

impl Outcome {
    pub fn save(&mut self, force: bool) -> Result<(), Error> {
        write_atomically(&self.source_file, self.source.as_bytes(), force)?;
        write_atomically(&self.header_file, self.header.as_bytes(), force)?;
        self.saved = true;
        Ok(())
    }
}

/// The stem stands in an `#include`, which has no escapes.
fn stem(file: &Path) -> Result<&str, ExportError> {
    let is_plain = |stem: &&str| !stem.is_empty() && stem.chars().all(|c| c.is_alphanumeric() || "-_+.() ".contains(c));
    let stem = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".c")).filter(is_plain);
    stem.ok_or_else(|| ExportError::ExportFileName { name: file.display().to_string() })
}

fn lost_digits(pipeline: &Pipeline) -> Vec<Notice> {
    let notices = pipeline.targets.iter().filter_map(|target| {
        let fitted = &target.predictor.fitted;
        let rmse = target.predictor.validation.metrics().rmse;
        let of_part = |(factor, part): (f64, &Fitted)| {
            factor.abs() * models::float_error(&part.model) * part.preprocessing.target.width
        };
        let error =
            fitted.parts().map(of_part).sum::<f64>() * fitted.preprocessing.unit() / fitted.preprocessing.target.width;
        (error > HARMLESS_SHARE * rmse).then(|| ExportNotice::FloatLosesDigits { target: target.header.clone(), error })
    });
    notices.map(Notice::from).collect()
}

impl Source {
    fn entry_point(&mut self, pipeline: &Pipeline, interface: &Interface) {
        let Pipeline { schema, features, .. } = pipeline;
        let columns = features.sources.len() + features.descriptor_names().len();
        let mut body = vec![format!("real row[{}] = {{0}}, x[{columns}] = {{0}};", schema.variables.len())];
        body.extend(self.lab_row(schema, interface));
        body.extend(self.columns(pipeline));
        let opening = body.clone();
        let (modelled, computed) = interface.outputs.split_at(pipeline.targets.len());
        let mut flags = vec![];
        for (target, output) in pipeline.targets.iter().zip(modelled) {
            body.push(format!("out[{output}] = {}(x);", self.fitted(&target.predictor.fitted, output)));
            let bounds = target.bounds();
            for (beyond, bound) in [('<', bounds.low), ('>', bounds.high)].into_iter().filter(|end| end.1.is_finite()) {
                let bound = self.number(bound);
                body.push(format!("if (out[{output}] {beyond} {bound}) {{ out[{output}] = {bound}; }}"));
            }
            flags.push(format!("{}(x)", self.reach(target.reach(), output)));
        }
        for (target, output) in pipeline.computed.iter().zip(computed) {
            body.push(format!("out[{output}] = {};", self.expression(&target.expr, "row")));
        }
        let mut chances = &computed[pipeline.computed.len()..];
        for model in &pipeline.word_targets {
            let (own, rest) = chances.split_at(model.words.len());
            body.extend(self.word_chances(model, own));
            flags.extend(
                model.chances.targets.first().map(|part| format!("{}(x)", self.reach(&part.predictor.reach, &own[0]))),
            );
            chances = rest;
        }
        let categories = schema.variables.iter().enumerate().filter(|(_, variable)| !variable.levels().is_empty());
        flags.extend(
            categories.map(|(at, variable)| format!("is_unknown_level(row[{at}], {})", variable.levels().len())),
        );
        flags.extend(flags.is_empty().then(|| "0 * (int)sizeof x".into()));
        body.push(format!("return {};", flags.join("\n        || ")));
        let comment = "`row` holds the inputs with the balance and derived ones, and `x` the columns that models read.";
        self.define(comment, &interface.signature(), &body);
        if interface.has_intervals {
            self.interval_entry_point(pipeline, interface, &opening);
        }
    }
}
