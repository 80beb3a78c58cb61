use clap::Args;
use jominy_data::Spec;
use jominy_data::spec::ModelSpec;
use jominy_learn::Kind;
use jominy_model::compare::{Options, Outcome, entrants};
use jominy_study::{Error, Need};

use crate::context::{Context, Output};
use crate::flags::{Data, Flags, Settings};

#[derive(Args)]
pub struct Compare {
    #[arg(long = "model", value_name = "NAME", value_delimiter = ',')]
    models: Vec<Kind>,
    #[arg(long = "variant", value_name = "NAME=MODEL …")]
    variants: Vec<String>,
    #[arg(long, value_name = "ROWS", value_delimiter = ',')]
    test: Vec<u32>,
    #[arg(long, value_name = "REPEATS", num_args = 0..=1, default_missing_value = "10", value_parser = repeats())]
    learning_curves: Option<u16>,
    #[arg(long, value_name = "SAMPLES", num_args = 0..=1, default_missing_value = "50", value_parser = repeats())]
    bootstrap_error: Option<u16>,
    #[arg(long)]
    diagnostics: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    settings: Settings,
}

fn repeats() -> clap::builder::RangedI64ValueParser<u16> {
    clap::value_parser!(u16).range(1..=10_000)
}

impl Compare {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let options = Options {
            models: self.models.clone(),
            variants: self.variants.clone(),
            test: self.test.clone(),
            learning_curves: self.learning_curves.unwrap_or(0).into(),
            bootstrap_error: self.bootstrap_error.unwrap_or(0).into(),
            diagnostics: self.diagnostics,
        };
        let study = context.study(&self.data, &self)?;
        let models: Vec<_> = entrants(study.spec(), &options)?.into_iter().map(|(_, spec)| spec.model).collect();
        context.check_models(models.clone())?;
        context.typed.need(&["cv"], self.test.is_empty(), Need::OneScheme)?;
        context.typed.need(&["set"], self.variants.is_empty() || !self.models.is_empty(), Need::OtherCommand)?;
        let has_trees = |model: &ModelSpec| matches!(model.kind(), Kind::Forest | Kind::ExtraTrees | Kind::Boost);
        context.typed.need(&["diagnostics"], models.iter().any(has_trees), Need::Trees)?;
        context.with_sheet(&self.output, || study.compare(&options, &context.progress))
    }
}

impl Flags for Compare {
    fn apply(&self, spec: &mut Spec) -> Result<(), Error> {
        spec.model.keep_settings_for(&self.models);
        self.settings.apply(spec)
    }
}
