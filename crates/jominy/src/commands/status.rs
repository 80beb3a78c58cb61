use std::path::{Path, PathBuf};

use clap::Args;
use jominy_campaign::status::Outcome;
use jominy_study::Error;

use crate::context::{Context, Output};
use crate::flags::{Data, Model};

#[derive(Args)]
pub struct Status {
    #[arg(long, value_name = "STUDY")]
    beside: Vec<PathBuf>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    model: Model,
}

impl Status {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        context.with_sheet(&self.output, || {
            let study = context.learning(&self.data, &self.model)?;
            self.output.output.iter().try_for_each(|path| study.check_replaceable(path))?;
            if self.beside.is_empty() {
                return study.status(&context.progress);
            }
            let name = |path: &Path| path.with_extension("").display().to_string();
            let others = self.beside.iter().map(|path| Ok((name(path), context.open(path)?)));
            study.status_beside(name(&self.data.path), &others.collect::<Result<Vec<_>, Error>>()?, &context.progress)
        })
    }
}
