use std::path::PathBuf;

use clap::Args;
use jominy_campaign::suggest::{Options, Outcome};
use jominy_plan::Strategy;
use jominy_study::{Error, choice};
use jominy_table::ReadOptions;

use crate::context::{Context, Output};
use crate::flags::{Data, Model};

#[derive(Args)]
pub struct Suggest {
    #[arg(short = 'n', long, value_name = "N", default_value_t = Options::default().count, hide_default_value = true)]
    count: usize,
    #[arg(long, value_name = "POOL")]
    candidates: Option<PathBuf>,
    #[arg(long, value_name = "NAME")]
    strategy: Option<Strategy>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    model: Model,
}

impl Suggest {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let study = context.overruled(context.open(&self.data.path)?, &(&self.data.roles, &self.model))?;
        let strategy = self.strategy.unwrap_or_default();
        // A pool is a file of the same lab, with a layout of its own.
        let reading =
            ReadOptions { sheet: None, stack_sheets: false, header_rows: None, ..self.data.roles.reading.options() };
        let candidates = self.candidates.as_deref().map(|path| context.table(path, &reading)).transpose()?;
        let is_file = self.candidates.as_deref().is_some_and(|path| context.is_file(path));
        context.check_flags(&study, candidates.as_deref().filter(|_| is_file))?;
        context.check_models([choice::for_batch(&study.spec().model, strategy)])?;
        // A pool says which columns are inputs.
        let study = if candidates.is_some() { study } else { context.with_roles_settled(study)? };
        let options = Options { count: self.count, strategy, candidates };
        context.with_round(&study, &self.output, |study| study.suggest(&options, &context.progress))
    }
}
