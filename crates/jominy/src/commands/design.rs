use clap::Args;
use jominy_study::Error;
use jominy_study::design::{Options, Outcome, design};

use crate::context::{Context, Output};
use crate::flags::Data;

#[derive(Args)]
pub struct Design {
    #[arg(short = 'n', long, value_name = "N")]
    count: Option<usize>,
    #[arg(long, value_name = "NAME")]
    method: Option<String>,
    #[arg(long, value_name = "N")]
    levels: Option<usize>,
    #[arg(long, value_name = "N")]
    replicates: Option<usize>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    data: Data,
}

impl Design {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let study = context.study(&self.data, &())?;
        let method = self.method.as_deref().map(str::parse).transpose()?.unwrap_or_default();
        let options = Options { count: self.count, method, levels: self.levels, replicates: self.replicates };
        context.with_round(
            &study,
            &self.output,
            || design(&study, &options, &context.progress),
            |outcome| &outcome.round,
        )
    }
}
