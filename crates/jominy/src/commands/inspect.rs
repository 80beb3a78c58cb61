use clap::Args;
use jominy_study::Error;
use jominy_study::inspect::{Outcome, inspect};

use crate::context::Context;
use crate::flags::Data;

#[derive(Args)]
pub struct Inspect {
    #[command(flatten)]
    data: Data,
}

impl Inspect {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        inspect(&context.study(&self.data, &())?)
    }
}
