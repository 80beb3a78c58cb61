use clap::Args;
use jominy_model::select::{Outcome, with_steps};
use jominy_study::Error;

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
        let model = with_steps(study.spec()).model;
        context.typed.check_search(self.nesting.is_nested())?;
        context.typed.check_selection(&model.procedure()?, self.nesting.is_nested())?;
        context.check_models([model])?;
        context.with_sheet(&self.output, || study.select(&self.nesting.options(), &context.progress))
    }
}
