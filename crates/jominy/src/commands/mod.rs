//! One module for each command: its own arguments, and one call into the study crate.

mod fit;
mod predict;

use clap::Subcommand;
use jominy_study::Error;

use crate::context::{Context, Outcome};

/// In the order in which the help lists them.
#[derive(Subcommand)]
pub enum Command {
    Fit(fit::Fit),

    Predict(predict::Predict),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Box<dyn Outcome>, Error> {
        Ok(match self {
            Self::Fit(command) => Box::new(command.run(context)?),

            Self::Predict(command) => Box::new(command.run(context)?),
        })
    }
}
