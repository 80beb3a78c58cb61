use clap::Args;
use jominy_study::Error;
use jominy_study::select::{Outcome, select};

use crate::context::{Context, Output};
use crate::flags::{Data, Model, Nesting};

#[derive(Args)]
pub struct Select {
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    nesting: Nesting,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    model: Model,
}

impl Select {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let study = context.study(&self.data, &self.model)?;
        context.with_sheet(&self.output, || select(&study, &self.nesting.options(), &context.progress))
    }
}
