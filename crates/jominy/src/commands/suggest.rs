use std::path::PathBuf;

use clap::Args;
use jominy_study::Error;
use jominy_study::suggest::{Options, Outcome, suggest};

use crate::context::{Context, Output};
use crate::flags::{Data, Model};

#[derive(Args)]
pub struct Suggest {
    #[arg(short = 'n', long, value_name = "N", default_value_t = Options::default().count, hide_default_value = true)]
    count: usize,
    #[arg(long, value_name = "POOL")]
    candidates: Option<PathBuf>,
    #[arg(long, value_name = "NAME")]
    strategy: Option<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    model: Model,
}

impl Suggest {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let study = context.study(&self.data, &self.model)?;
        let options = Options {
            count: self.count,
            strategy: self.strategy.as_deref().map(str::parse).transpose()?.unwrap_or_default(),
            candidates: self.candidates.as_deref().map(|path| context.table(path, &())).transpose()?,
        };
        context.with_round(
            &study,
            &self.output,
            || suggest(&study, &options, &context.progress),
            |outcome| &outcome.round,
        )
    }
}
