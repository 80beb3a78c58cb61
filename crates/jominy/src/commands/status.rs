use clap::Args;
use jominy_campaign::status::Outcome;
use jominy_study::Error;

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
        context.with_sheet(&self.output, || {
            let study = context.learning(&self.data, &self.model)?;
            self.output.output.iter().try_for_each(|path| study.check_replaceable(path))?;
            study.status(&context.progress)
        })
    }
}
