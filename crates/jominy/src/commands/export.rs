use std::path::PathBuf;

use clap::Args;
use jominy_model::export::{Options, Outcome, Precision, export};
use jominy_study::Error;

use crate::context::Context;

#[derive(Args)]
pub struct Export {
    #[arg(value_name = "MODEL")]
    model_file: PathBuf,
    #[arg(long, value_name = "c", value_parser = ["c"], ignore_case = true)]
    to: Option<String>,
    #[arg(short, long, value_name = "FILE.c")]
    output: Option<PathBuf>,
    #[arg(long, value_name = "double|float", value_parser = ["double", "float"])]
    precision: Option<String>,
}

impl Export {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let precision = if self.precision.as_deref() == Some("float") { Precision::Float } else { Precision::Double };
        let options = Options { file: self.output, precision };
        let mut outcome = export(&*context.pipeline(&self.model_file)?, &options)?;
        if options.file.is_some() {
            // Both are checked first, so that a refusal leaves no half of a pair.
            [&outcome.source_file, &outcome.header_file].into_iter().try_for_each(|path| context.check_free(path))?;
            outcome.save(context.force)?;
        }
        Ok(outcome)
    }
}
