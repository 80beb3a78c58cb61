use clap::Args;
use jominy_campaign::demands::parse_chance;
use jominy_campaign::optimize::{Options, Outcome};
use jominy_campaign::window;
use jominy_study::{Error, Need};

use crate::context::{Context, Output};
use crate::flags::{Data, Model};

#[derive(Args)]
pub struct Optimize {
    #[arg(short = 'n', long, value_name = "N", default_value_t = Options::default().count, hide_default_value = true)]
    count: usize,
    #[arg(long, value_name = "P")]
    chance: Option<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    model: Model,
}

impl Optimize {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let chance = self.chance.as_deref().map_or(Ok(Options::default().chance), parse_chance)?;
        let study = context.learning(&self.data, &self.model)?;
        context.typed.need(&["chance"], window::is_wanted(study.measured()?), Need::Limit)?;
        context.with_sheet(&self.output, || study.optimize(&Options { count: self.count, chance }, &context.progress))
    }
}
