use clap::Args;
use jominy_data::inspect::Outcome;
use jominy_study::Error;

use crate::context::Context;
use crate::flags::Data;

#[derive(Args)]
pub struct Inspect {
    #[command(flatten)]
    data: Data,
}

impl Inspect {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        context.study(&self.data, &())?.inspect()
    }
}
