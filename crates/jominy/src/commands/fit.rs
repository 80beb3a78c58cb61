use std::path::PathBuf;

use clap::Args;
use jominy_model::fit::Outcome;
use jominy_study::Error;

use crate::context::Context;
use crate::flags::{Data, Model};

#[derive(Args)]
pub struct Fit {
    #[arg(short, long, value_name = "MODEL")]
    output: Option<PathBuf>,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    model: Model,
}

impl Fit {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        self.output.iter().try_for_each(|path| context.check_free(path))?;
        let outcome = context.learning(&self.data, &self.model)?.fit(&context.progress)?;
        self.output.iter().try_for_each(|path| outcome.pipeline.save(path, context.force))?;
        Ok(outcome)
    }
}
