use std::path::PathBuf;

use clap::Args;
use jominy_study::init::{Outcome, init};
use jominy_study::{Error, Study};

use crate::context::Context;
use crate::flags::{Flags, Roles};

#[derive(Args)]
pub struct Init {
    #[arg(value_name = "TABLE")]
    table: Option<PathBuf>,
    #[arg(short, long, value_name = "FILE.toml", default_value = "study.toml", hide_default_value = true)]
    output: PathBuf,
    #[command(flatten)]
    roles: Roles,
}

impl Init {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        context.check_free(&self.output)?;
        let mut study = self.table.map_or_else(|| Ok(Study::default()), |table| context.open(&table))?;
        self.roles.apply(&mut study.spec)?;
        let outcome = init(&study, &self.output)?;
        let text = jominy_report::study_text(&outcome, &context.words);
        jominy_table::write_atomically(&self.output, text.as_bytes(), context.force)?;
        Ok(outcome)
    }
}
