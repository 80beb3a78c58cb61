use clap::Args;
use jominy_campaign::backtest::{Options, Outcome};
use jominy_plan::Strategy;
use jominy_study::{Error, choice};

use crate::context::{Context, Output};
use crate::flags::{Data, Model};

#[derive(Args)]
pub struct Backtest {
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    strategy: Vec<Strategy>,
    #[arg(long, value_name = "N")]
    start: Option<usize>,
    #[arg(short = 'n', long, value_name = "N")]
    count: Option<usize>,
    #[arg(long, value_name = "N")]
    rounds: Option<usize>,
    #[arg(long, value_name = "N")]
    repeats: Option<usize>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    model: Model,
}

impl Backtest {
    pub fn run(self, context: &Context) -> Result<Outcome, Error> {
        let usual = Options::default();
        let options = Options {
            strategies: self.strategy,
            start: self.start.unwrap_or(usual.start),
            count: self.count.unwrap_or(usual.count),
            rounds: self.rounds.unwrap_or(usual.rounds),
            repeats: self.repeats.unwrap_or(usual.repeats),
        };
        let study = context.study(&self.data, &self.model)?;
        context
            .check_models(options.strategies().into_iter().map(|each| choice::for_replay(&study.spec().model, each)))?;
        context.with_sheet(&self.output, || study.backtest(&options, &context.progress))
    }
}
