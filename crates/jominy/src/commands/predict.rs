use std::path::PathBuf;

use clap::Args;
use jominy_model::predict::{Options, Outcome, predict};
use jominy_study::Error;

use crate::context::{Context, Output};
use crate::flags::Reading;

#[derive(Args)]
pub struct Predict {
    #[arg(value_name = "MODEL")]
    model_file: PathBuf,
    #[arg(value_name = "TABLE")]
    table: PathBuf,
    #[arg(long, value_name = "NAME=COLUMN", value_parser = pair)]
    column: Vec<(String, String)>,
    #[arg(long, value_name = "INPUT")]
    unknown: Vec<String>,
    #[arg(long, value_name = "PROPERTY")]
    using: Vec<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    reading: Reading,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, column)| (name.into(), column.into())).ok_or("NAME=COLUMN")
}

impl Predict {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        context.with_sheet(&self.output, || {
            let options = Options {
                columns: self.column,
                unknown: self.unknown,
                fill_down: self.reading.fill_down,
                using: self.using,
            };
            let pipeline = context.pipeline(&self.model_file)?;
            let table = context.sole_table(&self.table, &self.reading)?;
            Ok(predict(&pipeline, &table, &options, &context.progress)?)
        })
    }
}
