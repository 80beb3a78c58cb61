use std::path::PathBuf;

use clap::Args;
use jominy_study::Error;
use jominy_study::record::{Options, Outcome, record, undo};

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
        match &self.filled {
            Some(path) => record(&study, &*context.table(path, &self.reading)?, &Options::default()),
            None => undo(&study, &Options::default()),
        }
    }
}
