//! One module for each command: its own arguments, and one call into the study crate.

mod analyze;
mod backtest;
mod compare;
mod descriptors;
mod design;
mod explain;
mod export;
mod fit;
mod init;
mod inspect;
mod optimize;
mod predict;
mod record;
mod run;
mod select;
mod serve;
mod status;
mod suggest;
mod tune;
mod window;

use clap::Subcommand;
use jominy_study::Error;

pub use run::Saved;

use crate::context::{Context, Outcome};

/// In the order in which the help lists them.
#[derive(Subcommand)]
pub enum Command {
    Run(run::Run),
    Inspect(inspect::Inspect),
    Analyze(analyze::Analyze),

    Fit(fit::Fit),

    Predict(predict::Predict),
    Explain(explain::Explain),
    Optimize(optimize::Optimize),
    Window(window::Window),

    Compare(compare::Compare),

    Export(export::Export),
    Tune(tune::Tune),
    Select(select::Select),
    Descriptors(descriptors::Descriptors),

    Init(init::Init),
    Design(design::Design),
    Suggest(suggest::Suggest),
    Record(record::Record),
    Status(status::Status),
    Backtest(backtest::Backtest),

    Serve(serve::Serve),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Box<dyn Outcome>, Error> {
        Ok(match self {
            Self::Run(command) => Box::new(command.run(context)?),
            Self::Inspect(command) => Box::new(command.run(context)?),
            Self::Analyze(command) => Box::new(command.run(context)?),

            Self::Fit(command) => Box::new(command.run(context)?),

            Self::Predict(command) => Box::new(command.run(context)?),
            Self::Explain(command) => Box::new(command.run(context)?),
            Self::Optimize(command) => Box::new(command.run(context)?),
            Self::Window(command) => Box::new(command.run(context)?),

            Self::Compare(command) => Box::new(command.run(context)?),

            Self::Export(command) => command.run(context)?,
            Self::Tune(command) => Box::new(command.run(context)?),
            Self::Select(command) => Box::new(command.run(context)?),
            Self::Descriptors(command) => Box::new(command.run(context)?),
            Self::Init(command) => Box::new(command.run(context)?),
            Self::Design(command) => Box::new(command.run(context)?),
            Self::Suggest(command) => Box::new(command.run(context)?),
            Self::Backtest(command) => Box::new(command.run(context)?),
            Self::Record(command) => Box::new(command.run(context)?),
            Self::Status(command) => Box::new(command.run(context)?),
            Self::Serve(command) => Box::new(command.run(context)?),
        })
    }
}
