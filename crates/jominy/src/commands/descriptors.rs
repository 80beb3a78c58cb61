use std::path::PathBuf;

use clap::Args;
use jominy_model::descriptors::{DescriptorSet, Options, Outcome};
use jominy_study::Error;

use crate::context::{Context, Output};
use crate::flags::Data;

#[derive(Args)]
pub struct Descriptors {
    #[command(flatten)]
    output: Output,
    #[arg(long)]
    compact: bool,
    #[arg(long, value_name = "FILE")]
    dictionary: Option<PathBuf>,
    #[command(flatten)]
    data: Data,
}

impl Descriptors {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let options = Options { set: if self.compact { DescriptorSet::Compact } else { DescriptorSet::All } };
        if let Some(path) = &self.dictionary {
            jominy_table::Format::of(path)?;
            context.check_free(path)?;
        }
        let outcome = context.with_sheet(&self.output, || context.study(&self.data, &())?.descriptors(&options))?;
        if let Some(path) = &self.dictionary {
            jominy_report::dictionary(&outcome, &context.words).save(path, context.force)?;
        }
        Ok(outcome)
    }
}
