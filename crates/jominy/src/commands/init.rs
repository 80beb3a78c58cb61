use std::path::PathBuf;

use clap::Args;
use jominy_data::init::Outcome;
use jominy_study::{Error, Need, Study};

use crate::context::Context;
use crate::flags::Roles;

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
        let study = self.table.map_or_else(|| Ok(Study::default()), |table| context.open(&table))?;
        let study = context.overruled(study, &self.roles)?;
        context.check_flags(&study, None)?;
        let outcome = context.with_roles_settled(study)?.init(&self.output)?;
        let beyond_a_template = [
            "only-input",
            "condition",
            "result",
            "ignore",
            "group",
            "derive",
            "balance",
            "unit",
            "where",
            "at",
            "constraint",
        ];
        context.typed.need(&beyond_a_template, !outcome.is_template, Need::Table)?;
        let text = jominy_report::study_text(&outcome, &context.words);
        jominy_table::write_atomically(&self.output, text.as_bytes(), context.force)?;
        Ok(outcome)
    }
}
