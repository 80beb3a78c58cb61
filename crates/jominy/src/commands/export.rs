use std::path::PathBuf;

use clap::Args;
use jominy_model::error::ExportError;
use jominy_model::export::{self, Options, Precision, workbook};
use jominy_report::files;
use jominy_study::{Error, Need};

use crate::context::{Context, Outcome};

#[derive(Args)]
pub struct Export {
    #[arg(value_name = "MODEL")]
    model_file: PathBuf,
    #[arg(long, value_name = "c|xlsx", value_parser = ["c", "xlsx"], ignore_case = true)]
    to: Option<String>,
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[arg(long, value_name = "double|float", value_parser = ["double", "float"])]
    precision: Option<String>,
    #[arg(long)]
    intervals: bool,
}

impl Export {
    pub fn run(self, context: &Context) -> Result<Box<dyn Outcome>, Error> {
        let is_workbook = self.to.as_ref().map_or(self.names_a_workbook(), |to| to.eq_ignore_ascii_case("xlsx"));
        context.typed.need(&["precision", "intervals"], !is_workbook, Need::OtherCommand)?;
        Ok(if is_workbook { Box::new(self.workbook(context)?) } else { Box::new(self.c(context)?) })
    }

    fn names_a_workbook(&self) -> bool {
        self.output.as_ref().and_then(|path| path.extension()).is_some_and(|end| end.eq_ignore_ascii_case("xlsx"))
    }

    fn c(self, context: &Context) -> Result<export::Outcome, Error> {
        let precision = if self.precision.as_deref() == Some("float") { Precision::Float } else { Precision::Double };
        let options = Options { file: self.output, precision, intervals: self.intervals };
        let mut outcome = export::export(&*context.pipeline(&self.model_file)?, &options)?;
        if options.file.is_some() {
            // Both are checked first, so that a refusal leaves no half of a pair.
            [&outcome.source_file, &outcome.header_file].into_iter().try_for_each(|path| context.check_free(path))?;
            outcome.save(context.force)?;
        }
        Ok(outcome)
    }

    fn workbook(self, context: &Context) -> Result<workbook::Outcome, Error> {
        if let Some(path) = self.output.as_ref().filter(|_| !self.names_a_workbook()) {
            return Err(ExportError::WorkbookFileName { name: path.display().to_string() }.into());
        }
        let pipeline = context.pipeline(&self.model_file)?;
        self.output.iter().try_for_each(|path| context.check_free(path))?;
        let outcome = workbook::export(&pipeline, self.output.clone(), context.yes, &context.progress)?;
        if let Some(path) = &self.output {
            jominy_table::write_atomically(path, &files::exported(&outcome, &context.words)?, context.force)?;
        }
        Ok(outcome)
    }
}
