use clap::Args;
use jominy_study::Error;
use jominy_study::backtest::{Options, Outcome, backtest};

use crate::context::{Context, Output};
use crate::flags::{Data, Model};

#[derive(Args)]
pub struct Backtest {
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    strategy: Vec<String>,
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
            strategies: self.strategy.iter().map(|name| name.parse()).collect::<Result<_, _>>()?,
            start: self.start.unwrap_or(usual.start),
            count: self.count.unwrap_or(usual.count),
            rounds: self.rounds.unwrap_or(usual.rounds),
            repeats: self.repeats.unwrap_or(usual.repeats),
        };
        context.with_sheet(&self.output, || {
            backtest(&context.study(&self.data, &self.model)?, &options, &context.progress)
        })
    }
}
