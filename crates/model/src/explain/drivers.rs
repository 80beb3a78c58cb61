//! Each player's share of each prediction, the players ranked by it, and those that act together.

use jominy_base::statistics::{mean, root_mean_square};
use jominy_base::{Cancelled, Progress};
use jominy_learn::pick;
use jominy_plan::Sense;
use serde::Serialize;

use super::players::{Input, Players, Subject};
use super::{Budget, Method};

/// A pair is named once its strength is this share of the predictions' deviation.
const NOTABLE: f64 = 0.03;
/// And this share of the held-out error: far below that, the rows cannot have shown it.
const DISCERNIBLE: f64 = 0.25;
const MOST_PAIRS: usize = 8;

/// Shapley values, in the target's unit.
#[derive(Clone, Debug, Serialize)]
pub struct Shares {
    pub method: Method,
    /// The mean prediction over the explained rows. A row's values add up to its own prediction less this.
    pub baseline: f64,
    /// The typical standard error of one value; 0 unless they were sampled.
    pub error: f64,
    /// The most important first.
    pub drivers: Vec<Driver>,
    pub sheet_rows: Vec<u32>,
    pub predictions: Vec<f64>,
    /// Which of the explained rows is taken apart in a figure.
    #[serde(skip)]
    pub shown: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Driver {
    #[serde(flatten)]
    pub input: Input,
    /// Its place among the table's inputs.
    #[serde(skip)]
    pub player: usize,
    /// The mean size of its values, and that as a share of all players'.
    pub importance: f64,
    pub share: f64,
    pub error: f64,
    /// For each explained row.
    pub shap: Vec<f64>,
}

/// Two players whose joint effect is not the sum of their own.
#[derive(Clone, Debug, Serialize)]
pub struct Pair {
    pub inputs: [String; 2],
    /// Their places among the drivers.
    #[serde(skip)]
    pub drivers: [usize; 2],
    /// The root mean square of the difference, in the target's unit.
    pub strength: f64,
}

impl Shares {
    pub(super) fn new(
        players: &Players,
        row: Option<u32>,
        budget: Budget,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let subject = players.subject;
        let x = subject.pipeline.encode(&subject.rows);
        let count = players.inputs.len();
        let fitted = &subject.target.predictor.fitted;
        let found = match fitted.exact_shapley(&x, &players.owners(x.cols()), count, budget.exact_work, progress)? {
            Some(exact) => exact,
            None => players.play(|game| game.shapley(budget.predictions, subject.seed("shapley"), progress))?,
        };
        let size = |values: &[f64]| values.iter().map(|value| value.abs()).sum::<f64>() / x.rows() as f64;
        let total = size(found.values.values()).max(f64::MIN_POSITIVE);
        let driver = |(player, input): (usize, &Input)| {
            let shap: Vec<f64> = found.values.column(player).collect();
            let importance = size(&shap);
            let error = found.errors[player];
            Driver { input: input.clone(), player, importance, share: importance / total, error, shap }
        };
        let mut drivers: Vec<Driver> = players.inputs.iter().enumerate().map(driver).collect();
        drivers.sort_by(|a, b| b.importance.total_cmp(&a.importance));
        let sheet_rows: Vec<u32> = subject.chosen.iter().map(|&row| subject.pipeline.sheet_rows[row]).collect();
        let asked = sheet_rows.iter().position(|&known| Some(known) == row);
        Ok(Self {
            method: found.method,
            baseline: mean(&subject.predictions),
            error: root_mean_square(found.errors.iter().copied()).max(0.0),
            drivers,
            shown: asked.unwrap_or_else(|| best(subject)),
            sheet_rows,
            predictions: subject.predictions.clone(),
        })
    }
}

/// The place of the row with the best prediction: one of the user's own, if there are any.
fn best(Subject { target, chosen, predictions, .. }: &Subject) -> usize {
    let own = pick(&target.measured.rows, &target.measured.own());
    let merit = |at: usize| target.spec.sense().unwrap_or(Sense::Maximize).merit(predictions[at]);
    let places = (0..predictions.len()).filter(|&at| own.is_empty() || own.binary_search(&chosen[at]).is_ok());
    places.max_by(|&a, &b| merit(a).total_cmp(&merit(b))).unwrap_or(0)
}

/// Among the leading drivers, the strongest first.
pub(super) fn pairs(players: &Players, shares: &Shares, budget: Budget) -> Vec<Pair> {
    let leading: Vec<usize> = shares.drivers.iter().take(budget.inputs).map(|driver| driver.player).collect();
    let strengths = players.play(|game| game.interactions(&leading, 8 * budget.rows, players.subject.seed("pairs")));
    let least = NOTABLE * root_mean_square(shares.predictions.iter().map(|value| value - shares.baseline));
    let least = least.max(DISCERNIBLE * players.subject.target.predictor.validation.metrics().rmse);
    let pair = |(pair, strength): ([usize; 2], f64)| Pair {
        inputs: pair.map(|player| players.inputs[player].name.clone()),
        drivers: pair.map(|player| leading.iter().position(|&known| known == player).unwrap_or(0)),
        strength,
    };
    let mut pairs: Vec<Pair> = strengths.into_iter().filter(|&(_, strength)| strength > least).map(pair).collect();
    pairs.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    pairs.truncate(MOST_PAIRS);
    pairs
}
