use clap::Args;
use jominy_study::Error;
use jominy_study::tune::{Outcome, tune};

use crate::context::{Context, Output};
use crate::flags::{Data, Model, Nesting};

#[derive(Args)]
pub struct Tune {
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    nesting: Nesting,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    model: Model,
}

impl Tune {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let study = context.study(&self.data, &self.model)?;
        context.with_sheet(&self.output, || tune(&study, &self.nesting.options(), &context.progress))
    }
}
