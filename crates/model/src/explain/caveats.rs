//! Where the table cannot bear an explanation out: inputs that move together, and thin data.

use jominy_base::caps::Cap;
use jominy_base::statistics::{correlation, known_pairs, median};
use jominy_data::repertoire::steps;
use jominy_data::schema::tidy;
use serde::Serialize;

use super::players::{Input, Players, evenly};

const CORRELATED: f64 = 0.8;
const MOST_CORRELATED: usize = 5;
const ROWS_AN_INPUT: usize = 4;
/// An effect seen in no more rows than this is thinly known.
const FEW: usize = 3;
/// A gap is named once it is this share of a range.
const WIDE: f64 = 0.5;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Caveat {
    FewRows {
        rows: usize,
        inputs: usize,
    },
    Correlated {
        first: String,
        second: String,
        r: f64,
    },
    /// Each has one value in all but a few rows.
    SeldomVaried {
        inputs: Vec<String>,
    },
    RareLevels {
        input: String,
        levels: Vec<String>,
    },
    /// Each has one value in each route, so its effect is the whole route's.
    MarksRoute {
        inputs: Vec<String>,
    },
    /// No row lies between the two values.
    Gap {
        input: String,
        from: f64,
        to: f64,
    },
}

pub(super) fn find(players: &Players) -> Vec<Caveat> {
    let measured = &players.subject.target.measured.rows;
    let whole_column = |input: &Input| match input.variable {
        Some(variable) => {
            let values = measured.iter().map(|&row| players.subject.pipeline.rows[(row, variable)]).collect();
            Input { values, ..input.clone() }
        }
        None => input.clone(),
    };
    let inputs: Vec<Input> = players.inputs.iter().map(whole_column).filter(|input| unusual_rows(input) > 0).collect();
    let (categories, numbers): (Vec<&Input>, Vec<&Input>) = inputs.iter().partition(|input| !input.levels.is_empty());
    let (seldom, varied): (Vec<&Input>, Vec<&Input>) =
        numbers.into_iter().partition(|input| unusual_rows(input) <= FEW);
    let rows = measured.len();
    let seldom = seldom.iter().map(|input| input.name.clone()).collect::<Vec<_>>();
    let mut caveats = Vec::new();
    caveats.extend((rows < ROWS_AN_INPUT * inputs.len()).then_some(Caveat::FewRows { rows, inputs: inputs.len() }));
    caveats.extend(route_markers(players));
    caveats.extend(correlated(&varied, rows));
    caveats.extend((!seldom.is_empty()).then_some(Caveat::SeldomVaried { inputs: seldom }));
    caveats.extend(categories.into_iter().filter_map(rare_levels));
    caveats.extend(varied.into_iter().filter(|input| input.variable.is_some()).filter_map(gap));
    caveats
}

fn route_markers(players: &Players) -> Option<Caveat> {
    let pipeline = players.subject.pipeline;
    let markers = steps::markers(&pipeline.schema, &pipeline.rows);
    let marking =
        players.inputs.iter().filter(|input| input.variable.is_some_and(|variable| markers.contains(&variable)));
    let inputs: Vec<String> = marking.map(|input| input.name.clone()).collect();
    (!inputs.is_empty()).then_some(Caveat::MarksRoute { inputs })
}

/// How many rows differ from the middle value.
fn unusual_rows(input: &Input) -> usize {
    let known = input.known();
    let usual = median(&known);
    known.iter().filter(|&&value| value != usual).count()
}

fn correlated(inputs: &[&Input], rows: usize) -> Vec<Caveat> {
    let inputs: Vec<&Input> = inputs.iter().copied().filter(|input| input.values.len() == rows).collect();
    let columns: Vec<Vec<f64>> = inputs.iter().map(|input| evenly(&input.values, Cap::ExplainedRows.most())).collect();
    let between = |a: usize, b: usize| {
        let is_telling = known_pairs(&columns[a], &columns[b]).count() > FEW;
        (a, b, if is_telling { correlation(&columns[a], &columns[b]) } else { 0.0 })
    };
    let pairs = (0..inputs.len()).flat_map(|b| (0..b).map(move |a| between(a, b)));
    let mut found: Vec<_> = pairs.filter(|(.., r)| r.abs() >= CORRELATED).collect();
    found.sort_by(|a, b| b.2.abs().total_cmp(&a.2.abs()));
    let name = |at: usize| inputs[at].name.clone();
    let caveat = |(a, b, r): (usize, usize, f64)| Caveat::Correlated { first: name(a), second: name(b), r };
    found.into_iter().take(MOST_CORRELATED).map(caveat).collect()
}

fn rare_levels(input: &Input) -> Option<Caveat> {
    let is_rare = |&(level, _): &(usize, &String)| input.values.iter().filter(|&&at| at == level as f64).count() < FEW;
    let levels: Vec<String> = input.levels.iter().enumerate().filter(is_rare).map(|(_, name)| name.clone()).collect();
    (!levels.is_empty()).then(|| Caveat::RareLevels { input: input.name.clone(), levels })
}

fn gap(input: &Input) -> Option<Caveat> {
    let mut known = input.known();
    known.sort_unstable_by(f64::total_cmp);
    let span = known.last()? - known.first()?;
    let ends = known.windows(2).find(|ends| ends[1] - ends[0] > WIDE * span * (1.0 + 1e-9))?;
    let [from, to] = [ends[0], ends[1]].map(|end| tidy(input.scale.undo(end)));
    Some(Caveat::Gap { input: input.name.clone(), from, to })
}
