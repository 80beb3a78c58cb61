use std::path::PathBuf;

use clap::Args;
use jominy_model::predict::{Outcome, predict};
use jominy_study::Error;

use crate::context::{Context, Output};
use crate::flags::Reading;

#[derive(Args)]
pub struct Predict {
    #[arg(value_name = "MODEL")]
    model_file: PathBuf,
    #[arg(value_name = "TABLE")]
    table: PathBuf,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    reading: Reading,
}

impl Predict {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        context.with_sheet(&self.output, || {
            let pipeline = context.pipeline(&self.model_file)?;
            let table = context.sole_table(&self.table, &self.reading)?;
            Ok(predict(&pipeline, &table)?)
        })
    }
}
