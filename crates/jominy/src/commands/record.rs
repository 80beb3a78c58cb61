use std::path::PathBuf;

use clap::Args;
use jominy_campaign::record::{Options, Outcome};
use jominy_study::Error;

use crate::context::Context;
use crate::flags::Reading;

#[derive(Args)]
pub struct Record {
    #[arg(value_name = "STUDY")]
    study: PathBuf,
    #[arg(value_name = "SHEET", required_unless_present = "undo")]
    filled: Option<PathBuf>,
    #[arg(long, conflicts_with = "filled")]
    undo: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Record {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let study = context.open(&self.study)?;
        let Some(path) = &self.filled else {
            context.typed.check_reading(&[])?;
            return study.undo(&Options::default());
        };
        study.record(&*context.sole_table(path, &self.reading)?, &Options::default())
    }
}
