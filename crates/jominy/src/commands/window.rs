use clap::Args;
use jominy_study::demands::parse_chance;
use jominy_study::window::{Options, Outcome, window};
use jominy_study::{Error, Spec};

use crate::context::{Context, Output};
use crate::flags::{Data, Flags, Model};

#[derive(Args)]
pub struct Window {
    #[arg(long, value_name = "P")]
    chance: Option<String>,
    #[arg(long, value_name = "NAME=VALUE")]
    tolerance: Vec<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    model: Model,
}

impl Flags for Window {
    fn apply(&self, spec: &mut Spec) -> Result<(), Error> {
        self.tolerance.iter().try_for_each(|text| spec.tolerate(text))?;
        self.model.apply(spec)
    }
}

impl Window {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let chance = self.chance.as_deref().map_or(Ok(Options::default().chance), parse_chance)?;
        let study = context.study(&self.data, &self)?;
        context.with_sheet(&self.output, || window(&study, &Options { chance }, &context.progress))
    }
}
