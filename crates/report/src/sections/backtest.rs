//! Replayed campaigns, strategy against strategy.

use jominy_campaign::backtest::{Average, Outcome, Replayed, Round};
use jominy_campaign::suggest::Strategy;
use jominy_study::Notice;
use jominy_table::{Sheet, Value};
use serde_json::json;

use crate::figure::{Axis, Colour, Layer, Xy};
use crate::numbers::{MISSING, number, percent, rounded};
use crate::{Describe, Figure, Section, Table, Tone, Words};

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let target = json!({ "target": self.target });
        let x = || Axis::new(words.get("backtest.experiments"));
        let found =
            curves(self, Xy::new(x(), Axis::new(words.get("backtest.found")).percent().including(0.0)), |round| {
                round.found
            });
        let best = curves(self, Xy::new(x(), self.target.as_str()), |round| round.best_so_far);
        let errors = Xy::new(x(), Axis::new(words.fill("backtest.error_of", target.clone())).including(0.0));
        let errors = curves(self, errors, |round| Average { mean: round.rmse, standard_error: f64::NAN });
        let floor =
            self.measurement_error.map(|error| Layer::horizontal(error).label(words.get("backtest.measurement_error")));
        let mut section = Section::new(words.get("backtest.title"))
            .verdict(Tone::Neutral, verdict(self, words))
            .table(table(self, words))
            .figure(
                Figure::new("backtest-found", words.get("backtest.found_title"), found)
                    .caption(words.get("backtest.caption")),
            );
        if self.results.iter().flat_map(|result| &result.rounds).any(|round| round.best_so_far.mean.is_finite()) {
            section = section.figure(Figure::new("backtest-best", words.fill("backtest.best_title", target), best));
        }
        let errors = Figure::new("backtest-error", words.get("backtest.error_title"), errors.layers(floor));
        let fields = json!({
            "repeats": self.repeats, "start": self.start, "count": self.count,
            "recipes": self.recipes, "best": self.best, "sought": self.sought,
        });
        vec![
            section
                .figure(errors.caption(words.get("backtest.error_caption")))
                .note(words.fill("backtest.method", fields)),
        ]
    }

    fn sheet(&self, _: &Words) -> Option<Sheet> {
        let headers = ["strategy", "experiments", "found", "found_se", "best_so_far", "best_so_far_se", "rmse"];
        let row = |strategy: Strategy, Round { experiments, found, best_so_far: best, rmse }: &Round| {
            let numbers =
                [*experiments as f64, found.mean, found.standard_error, best.mean, best.standard_error, *rmse];
            [strategy.name().into()].into_iter().chain(numbers.map(Value::from)).collect()
        };
        let rows = self.results.iter().flat_map(|result| result.rounds.iter().map(|round| row(result.strategy, round)));
        Some(Sheet::from_rows(headers.map(String::from).into(), rows))
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.clone()
    }
}

fn verdict(outcome: &Outcome, words: &Words) -> String {
    let Some((first, last)) = outcome.results.first().and_then(|first| Some((first, first.rounds.last()?))) else {
        return String::new();
    };
    let random = outcome.results[1..].iter().find(|result| result.strategy == Strategy::Random);
    let random = random.and_then(|random| random.rounds.last()).map(|round| round.found.mean);
    let fields = json!({ "strategy": first.strategy, "found": last.found.mean, "experiments": last.experiments, "random": random });
    let close = json!({ "strategies": outcome.too_close_to_call });
    let close = (!outcome.too_close_to_call.is_empty()).then(|| words.fill("backtest.close", close));
    words.sentences([words.fill("backtest.verdict", fields)].into_iter().chain(close))
}

fn table(outcome: &Outcome, words: &Words) -> Table {
    let header = |key: &str| words.fill(&format!("backtest.{key}"), json!({ "target": outcome.target }));
    let row = |result: &Replayed| {
        let score = result.score;
        let last = result.rounds.last()?;
        let doubt = if score.standard_error.is_finite() { percent(score.standard_error) } else { MISSING.into() };
        let best = rounded(last.best_so_far.mean, last.best_so_far.standard_error);
        Some([
            result.strategy.name().into(),
            format!("{} ± {doubt}", percent(score.mean)),
            percent(last.found.mean),
            best,
            number(last.rmse),
        ])
    };
    let headers = ["strategy", "score", "found_at_end", "best_at_end", "error_at_end"].map(header);
    Table::new(headers).rows(outcome.results.iter().filter_map(row)).mark(0)
}

/// A line for each strategy, in a band of one standard error.
fn curves(outcome: &Outcome, chart: Xy, value: impl Fn(&Round) -> Average) -> Xy {
    let layers = |result: &Replayed| {
        let colour =
            if result.strategy == Strategy::Random { Colour::Muted } else { Colour::Series(result.strategy as usize) };
        let x: Vec<f64> = result.rounds.iter().map(|round| round.experiments as f64).collect();
        let averages: Vec<Average> = result.rounds.iter().map(&value).collect();
        let edge = |side: f64| averages.iter().map(move |average| average.mean + side * average.standard_error);
        let means = averages.iter().map(|average| average.mean);
        let curve = if x.len() > 1 { Layer::line(&x, means) } else { Layer::points(&x, means) };
        [Layer::band(&x, edge(-1.0), edge(1.0)).colour(colour), curve.label(result.strategy.name()).colour(colour)]
    };
    chart.layers(outcome.results.iter().flat_map(layers))
}
