//! `explain`: what drives a fitted model's predictions.

mod caveats;
mod curves;
mod drivers;
mod permutation;
mod players;

pub use caveats::Caveat;
pub use curves::{Curve, Map, Trend};
pub use drivers::{Driver, Pair, Shares};
use jominy_base::caps::{Cap, Capped};
use jominy_base::{Progress, Scale};
use jominy_data::schema::lookup;
use jominy_learn::Skill;
use serde::{Deserialize, Serialize};

use players::{Players, Subject};

use crate::error::ExplainError;
use crate::pipeline::{TargetModel, WordModel};
use crate::{Error, Notice, Pipeline};
pub use jominy_learn::shapley::Method;
pub use permutation::Loss;
pub use players::Input;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// By default, all of the model's.
    pub targets: Vec<String>,
    /// By default, every part.
    pub only: Vec<Part>,
    /// At most 100 rows, a small budget and nothing refitted.
    pub quick: bool,
    /// Every training row, however many there are.
    pub every_row: bool,
    /// The players are the model's own columns, descriptors among them.
    pub by_descriptor: bool,
    /// The sheet row whose prediction is taken apart. By default, the best predicted.
    pub row: Option<u32>,
    /// Inputs, or ratios such as `Mg/Si`, to draw curves along. By default, the leading inputs.
    pub along: Vec<String>,
    /// Two inputs to draw a map over. By default, the strongest pair.
    pub map: Vec<String>,
    /// Multiplies the work that may be spent on Shapley values, and the rows held out for shuffling.
    pub effort: Option<u16>,
    /// By default, the one that the model was fitted with.
    pub seed: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    Shap,
    Dependence,
    Permutation,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    pub targets: Vec<Explanation>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    pub target: String,
    pub name: String,
    pub unit: Option<String>,
    pub skill: Skill,
    #[serde(skip)]
    pub scale: Scale,
    /// How many rows have this target.
    pub rows: usize,
    /// The columns that are recomputed from the players, and so get no share of their own.
    pub recomputed: Vec<String>,
    pub shapley: Option<Shares>,
    pub pairs: Vec<Pair>,
    pub curves: Vec<Curve>,
    pub map: Option<Map>,
    /// The largest first.
    pub permutation: Vec<Loss>,
    pub caveats: Vec<Caveat>,
    pub caps: Vec<Capped>,
}

/// How much is done for one target. It is counted in predictions, never by the clock.
#[derive(Clone, Copy)]
struct Budget {
    /// For Shapley values by sampling or enumeration.
    predictions: usize,
    /// For those from the model's structure, in nominal nanoseconds.
    exact_work: f64,
    /// How many leading inputs get a curve and are tried in pairs.
    inputs: usize,
    /// How many rows a curve is averaged over.
    rows: usize,
}

impl Options {
    pub fn quick() -> Self {
        Self { quick: true, ..Self::default() }
    }

    fn wants(&self, part: Part) -> bool {
        self.only.contains(&part) || self.only.is_empty() && !(self.quick && part == Part::Permutation)
    }

    fn budget(&self, target: &TargetModel, targets: usize) -> Budget {
        let (predictions, work, exact_work, inputs, rows) =
            if self.quick { (30e3, 2e9, 3e8, 6, 16) } else { (500e3, 8e9, 6e10, 9, 48) };
        let effort = f64::from(self.effort.unwrap_or(1)) / if self.quick { targets as f64 } else { 1.0 };
        let predictions = effort * f64::min(predictions, work / target.predictor.fitted.cost());
        Budget { predictions: predictions as usize, exact_work: effort * exact_work, inputs, rows }
    }

    fn most_rows(&self) -> usize {
        match (self.quick, self.every_row) {
            (_, true) => usize::MAX,
            (true, _) => Cap::QuicklyExplainedRows.most(),
            _ => Cap::ExplainedRows.most(),
        }
    }
}

pub fn explain(pipeline: &Pipeline, options: &Options, progress: &Progress) -> Result<Outcome, Error> {
    if options.by_descriptor && pipeline.features.alloy.is_none() {
        return Err(ExplainError::NoDescriptorsInModel.into());
    }
    let targets = named_targets(pipeline, &options.targets)?;
    let explain =
        |(pipeline, target)| explain_one(pipeline, target, options, options.budget(target, targets.len()), progress);
    Ok(Outcome { targets: targets.iter().copied().map(explain).collect::<Result<_, _>>()?, notices: Vec::new() })
}

/// Each with the pipeline that holds it. A target of words is explained by the chance of each modelled word.
fn named_targets<'a>(pipeline: &'a Pipeline, names: &[String]) -> Result<Vec<(&'a Pipeline, &'a TargetModel)>, Error> {
    let mut entries = Vec::new();
    let mut models = Vec::new();
    for target in &pipeline.targets {
        entries.push(lookup::Entry::new(&target.header, &target.name, target.unit.as_deref()));
        models.push(vec![(pipeline, target)]);
    }
    for WordModel { header, name, chances, .. } in &pipeline.word_targets {
        entries.push(lookup::Entry::new(header, name, None));
        models.push(chances.targets.iter().map(|part| (chances, part)).collect());
    }
    let named: Vec<usize> = names.iter().map(|name| lookup::find(name, &entries)).collect::<Result<_, _>>()?;
    Ok(if named.is_empty() { models.concat() } else { named.into_iter().flat_map(|at| models[at].clone()).collect() })
}

fn explain_one(
    pipeline: &Pipeline,
    target: &TargetModel,
    options: &Options,
    budget: Budget,
    progress: &Progress,
) -> Result<Explanation, Error> {
    let subject = Subject::new(pipeline, target, options)?;
    let asked = curves::Asked::new(&subject, options)?;
    let players = if options.by_descriptor { Players::of_features(&subject) } else { Players::of_inputs(&subject) };
    let mut found = Explanation {
        target: target.header.clone(),
        name: target.name.clone(),
        unit: target.unit.clone(),
        skill: target.predictor.validation.skill(),
        scale: target.scale(),
        rows: target.measured.rows.len(),
        recomputed: players.recomputed(),
        shapley: None,
        pairs: Vec::new(),
        curves: Vec::new(),
        map: None,
        permutation: Vec::new(),
        caveats: caveats::find(&players),
        caps: Vec::new(),
    };
    let is_dependence_wanted = options.wants(Part::Dependence);
    if options.wants(Part::Shap) || is_dependence_wanted {
        let shares = Shares::new(&players, options.row, budget, progress)?;
        if is_dependence_wanted {
            found.pairs = drivers::pairs(&players, &shares, budget);
            let leading = if options.by_descriptor { &[] } else { &shares.drivers[..] };
            let pairs = if options.by_descriptor { &[] } else { &found.pairs[..] };
            (found.curves, found.map) = asked.draw(&subject, leading, pairs, budget, progress)?;
        }
        found.shapley = options.wants(Part::Shap).then_some(shares);
    }
    if options.wants(Part::Permutation) {
        let enough = Cap::ShuffledRows.most() * usize::from(options.effort.unwrap_or(1));
        (found.permutation, found.caps) = permutation::losses(&players, enough, progress)?;
    }
    Ok(found)
}
