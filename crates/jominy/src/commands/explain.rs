use std::path::PathBuf;

use clap::Args;
use jominy_model::explain::{Options, Outcome, Part, explain};
use jominy_study::{Error, Need};

use crate::context::{Context, Output};

#[derive(Args)]
pub struct Explain {
    #[arg(value_name = "MODEL")]
    model_file: PathBuf,
    #[command(flatten)]
    output: Output,
    #[arg(long, value_name = "Y")]
    target: Vec<String>,
    #[arg(long, value_name = "PARTS", value_delimiter = ',', value_parser = ["shap", "dependence", "permutation"])]
    only: Vec<String>,
    #[arg(long, value_name = "N")]
    row: Option<u32>,
    #[arg(long, value_name = "INPUT|A/B")]
    along: Vec<String>,
    #[arg(long, value_name = "INPUT")]
    map: Vec<String>,
    #[arg(long)]
    by_descriptor: bool,
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=100))]
    effort: Option<u16>,
}

impl Explain {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let Self { model_file, output, target: targets, only, row, along, map, by_descriptor, effort } = self;
        let part = |name: &String| match name.as_str() {
            "shap" => Part::Shap,
            "dependence" => Part::Dependence,
            _ => Part::Permutation,
        };
        let mut only = only.iter().map(part).collect::<Vec<_>>();
        let every_row = output.output.is_some();
        // The sheet holds Shapley values, whatever else is asked for.
        only.extend((every_row && !only.is_empty()).then_some(Part::Shap));
        let wants = |part: Part| only.is_empty() || only.contains(&part);
        context.typed.need(&["row"], wants(Part::Shap), Need::Shap)?;
        context.typed.need(&["along", "map"], wants(Part::Dependence), Need::Dependence)?;
        let seed = context.seed();
        let options = Options { targets, only, quick: false, every_row, by_descriptor, row, along, map, effort, seed };
        context.with_sheet(&output, || Ok(explain(&*context.pipeline(&model_file)?, &options, &context.progress)?))
    }
}
