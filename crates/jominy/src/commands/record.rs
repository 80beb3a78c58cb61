use std::path::PathBuf;

use clap::Args;
use jominy_campaign::record::{Options, Outcome, read_sheet};
use jominy_study::Error;

use crate::context::Context;
use crate::flags::Reading;

#[derive(Args)]
pub struct Record {
    #[arg(value_name = "STUDY")]
    study: PathBuf,
    #[arg(value_name = "SHEET", required_unless_present = "other", conflicts_with = "other")]
    filled: Option<PathBuf>,
    #[arg(long, group = "other")]
    undo: bool,
    #[arg(long, group = "other")]
    redo: bool,
    #[arg(long, group = "other")]
    relabel: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Record {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let study = context.open(&self.study)?;
        let options = Options { yes: context.yes, revision: None };
        let Some(path) = &self.filled else {
            context.typed.check_reading(&[])?;
            return match (self.redo, self.relabel) {
                (true, _) => study.redo(&options),
                (_, true) => study.relabel(&options),
                _ => study.undo(&options),
            };
        };
        let sheet = read_sheet(&self.reading.options(), |options| context.table(path, options))?;
        context.typed.check_reading(Some(&*sheet).filter(|_| context.is_file(path)).as_slice())?;
        study.record(&sheet, &options)
    }
}
