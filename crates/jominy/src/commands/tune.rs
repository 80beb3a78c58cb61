use clap::Args;
use jominy_model::tune::Outcome;
use jominy_study::{Error, Need};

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
        context.typed.check_search(self.nesting.is_nested())?;
        context.typed.need(&["keep-composition"], !study.spec().model.select.is_empty(), Need::Steps)?;
        context.with_sheet(&self.output, || study.tune(&self.nesting.options(), &context.progress))
    }
}
