use clap::Args;
use jominy_campaign::analyze::{Options, Outcome, Terms};
use jominy_study::{Error, Need};

use crate::context::Context;
use crate::flags::Data;

#[derive(Args)]
pub struct Analyze {
    #[arg(long, value_name = "main|quadratic", value_parser = ["main", "quadratic"])]
    terms: Option<String>,
    #[arg(long, value_name = "TERM")]
    pool: Vec<String>,
    #[command(flatten)]
    data: Data,
}

impl Analyze {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let terms = self.terms.map(|name| if name == "main" { Terms::Main } else { Terms::Quadratic });
        let outcome = context.study(&self.data, &())?.analyze(&Options { terms, pool: self.pool })?;
        let has_best = outcome.targets.iter().any(|analysis| analysis.best.is_some());
        context.typed.need(&["at", "range", "constraint"], has_best, Need::Design)?;
        Ok(outcome)
    }
}
