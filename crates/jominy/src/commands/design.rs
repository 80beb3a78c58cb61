use clap::Args;
use jominy_campaign::design::{Method, Options, Outcome};
use jominy_study::{Error, Need};

use crate::context::{Context, Output};
use crate::flags::Data;

#[derive(Args)]
pub struct Design {
    #[arg(short = 'n', long, value_name = "N")]
    count: Option<usize>,
    #[arg(long, value_name = "NAME")]
    method: Option<Method>,
    #[arg(long, value_name = "N")]
    levels: Option<usize>,
    #[arg(long, value_name = "N")]
    replicates: Option<usize>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    data: Data,
}

impl Design {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let method = self.method.unwrap_or_default();
        context.typed.need(
            &["levels"],
            matches!(method, Method::Orthogonal | Method::Factorial | Method::CentralComposite),
            Need::Levels,
        )?;
        let options = Options { count: self.count, method, levels: self.levels, replicates: self.replicates };
        let study = context.study(&self.data, &())?;
        context.with_round(&study, &self.output, |study| study.design(&options, &context.progress))
    }
}
