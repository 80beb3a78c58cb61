use clap::Args;
use jominy_campaign::demands::parse_chance;
use jominy_campaign::window::{Options, Outcome};
use jominy_data::schema::Role;
use jominy_data::{Schema, Spec};
use jominy_study::{Error, Need};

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
        let study = context.learning(&self.data, &self)?;
        context.typed.need(&["tolerance"], self.tolerates_only_settings(&study.measured()?.schema)?, Need::Number)?;
        context.with_sheet(&self.output, || study.window(&Options { chance }, &context.progress))
    }

    fn tolerates_only_settings(&self, schema: &Schema) -> Result<bool, Error> {
        let mut typed = Spec::default();
        self.tolerance.iter().try_for_each(|text| typed.tolerate(text))?;
        let can_be_set = |at: usize| {
            schema.variables[at].levels().is_empty()
                && schema.variables[at].role != Role::Condition
                && schema.balance() != Some(at)
        };
        Ok(typed.inputs.keys().all(|name| schema.find(name).is_ok_and(can_be_set)))
    }
}
