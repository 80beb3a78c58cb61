use clap::Args;
use jominy_study::Error;
use jominy_study::status::{Outcome, status};

use crate::context::{Context, Output};
use crate::flags::{Data, Model};

#[derive(Args)]
pub struct Status {
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    model: Model,
}

impl Status {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        context.with_sheet(&self.output, || status(&context.study(&self.data, &self.model)?, &context.progress))
    }
}
