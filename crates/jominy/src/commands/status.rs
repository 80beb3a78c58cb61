use clap::Args;
use jominy_study::Error;
use jominy_study::status::{Outcome, status};

use crate::context::{Context, Output};
use crate::flags::Data;

#[derive(Args)]
pub struct Status {
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    data: Data,
}

impl Status {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        context.with_sheet(&self.output, || status(&context.study(&self.data, &())?, &context.progress))
    }
}
