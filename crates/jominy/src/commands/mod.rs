//! One module for each command: its own arguments, and one call into the study crate.

mod fit;
mod inspect;
mod predict;

use clap::Subcommand;
use jominy_study::Error;

use crate::context::{Context, Outcome};

/// In the order in which the help lists them.
#[derive(Subcommand)]
pub enum Command {
    Inspect(inspect::Inspect),

    Fit(fit::Fit),

    Predict(predict::Predict),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Box<dyn Outcome>, Error> {
        Ok(match self {
            Self::Inspect(command) => Box::new(command.run(context)?),

            Self::Fit(command) => Box::new(command.run(context)?),

            Self::Predict(command) => Box::new(command.run(context)?),
        })
    }
}
