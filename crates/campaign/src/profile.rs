//! The profiler: the predictions for one recipe, and how each input alone would move them.
//!
//! Every row that is predicted keeps its total: the balance gives way or, without one, the unlocked parts do.
//! It takes a step whole or not at all, and its labels follow its composition.

use jominy_base::caps::{Cap, Capped};
use jominy_base::statistics::range;
use jominy_base::{Matrix, Scale};
use jominy_data::repertoire::Repertoire;
use jominy_data::schema::{Kind, Schema, tidy, to_digits};
use jominy_data::spec::TargetSpec;
use jominy_data::{Observation, Spec};
use jominy_learn::Prediction;
use jominy_model::Pipeline;
use serde::{Deserialize, Serialize};

use crate::demands::Demands;
use crate::shares::Shares;
use crate::space::declared_constraints;
use crate::surrogate::{Calibrated, belief};
use crate::{Campaign, Error};

const POINTS: usize = 17;
/// How far past the data an input with no declared range may go, as a share of the data's own.
const MARGIN: f64 = 0.1;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// The lab row to start from. By default, the best one measured or, without a goal, a middling one.
    pub row: Vec<Option<f64>>,
    /// Variables to set, in turn, and their values.
    pub moves: Vec<(usize, f64)>,
    /// The parts that do not give way to the others.
    pub locked: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub row: Vec<f64>,
    pub inputs: Vec<Input>,
    pub targets: Vec<Response>,
    pub word_chances: Vec<WordChance>,
    /// Of meeting every limit at once, where there are any.
    pub chance: Option<f64>,
    /// The spec's constraints that the row breaks.
    pub broken: Vec<String>,
    /// Whether the row's steps are a combination that exists.
    pub has_route: bool,
    /// The categories that follow the composition, and so have no slider.
    pub labels: Vec<usize>,
    pub capped: Option<Capped>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Input {
    pub variable: usize,
    /// What it can be set to.
    pub range: [f64; 2],
    pub step: f64,
    pub observed: [f64; 2],
    /// Stretches within that which no row has.
    pub gaps: Vec<[f64; 2]>,
    /// Where the slider and the grid are logarithmic, they are even in asinh(value / knee).
    pub knee: Option<f64>,
    pub grid: Vec<f64>,
    /// It is a part that gives way to the others unless it is locked.
    pub lockable: bool,
}

#[derive(Clone, Debug)]
pub struct Response {
    /// Its place among the pipeline's.
    pub target: usize,
    pub limits: [f64; 2],
    pub prediction: Prediction,
    belief: jominy_plan::Belief,
    pub chance: Option<f64>,
    /// For each input, along its grid. None where the other parts would leave no room.
    pub curves: Vec<Vec<Option<Prediction>>>,
}

/// The chance of one word of a target of words.
#[derive(Clone, Debug)]
pub struct WordChance {
    /// `P(crack = no)`
    pub name: String,
    pub chance: f64,
    /// As a [`Response`]'s.
    pub curves: Vec<Vec<Option<f64>>>,
}

/// The limits and conditions are the campaign's, and may have changed since the pipeline was fitted.
pub fn profile(campaign: Campaign, pipeline: &Pipeline, options: &Options) -> Result<Outcome, Error> {
    let Campaign { spec, dataset, .. } = campaign;
    let schema = &pipeline.schema;
    let demands = Demands::new(campaign, pipeline)?;
    let repertoire = Repertoire::new(dataset, spec)?;
    let is_set = |&variable: &usize| schema.variables[variable].is_given() && !repertoire.labels.contains(&variable);
    let inputs = (0..schema.variables.len()).filter(is_set).filter_map(|variable| Input::new(pipeline, spec, variable));
    let mut inputs: Vec<Input> = inputs.collect();
    let capped = Cap::ProfiledInputs.on(inputs.len());
    inputs.truncate(Cap::ProfiledInputs.most());
    for input in inputs.iter_mut().filter(|input| schema.variables[input.variable].levels().is_empty()) {
        input.gaps = repertoire.gaps(dataset, input.variable);
    }

    let shares = Shares { schema, locked: &options.locked };
    inputs.iter_mut().for_each(|input| input.lockable = shares.is_shared(input.variable));

    let mut row = start(&demands);
    let given = (0..).zip(&options.row).filter_map(|(variable, value)| Some((variable, (*value)?)));
    for (variable, value) in given.filter(|&(variable, value)| allows(&inputs, schema, variable, value)) {
        row[variable] = value;
    }
    for &(variable, value) in options.moves.iter().filter(|step| allows(&inputs, schema, step.0, step.1)) {
        let [least, most] = shares.reach(&row, variable);
        shares.set(&mut row, variable, value.max(least).min(most));
        repertoire.follow(dataset, &mut row, variable);
    }
    schema.parts().iter().take(1).for_each(|&part| repertoire.follow(dataset, &mut row, part));
    schema.complete(&mut row);

    let mut rows = Matrix::from_rows(row.len(), [&row]);
    let mut place = |variable: usize, value: f64| {
        let [least, most] = shares.reach(&row, variable);
        (least..=most).contains(&value).then_some(())?;
        let mut moved = row.clone();
        shares.set(&mut moved, variable, value);
        repertoire.follow(dataset, &mut moved, variable);
        schema.complete(&mut moved);
        rows.push_row(&moved);
        Some(rows.rows() - 1)
    };
    let places: Vec<Vec<Option<usize>>> =
        inputs.iter().map(|input| input.grid.iter().map(|&value| place(input.variable, value)).collect()).collect();
    let x = pipeline.encode(&rows);
    let response = |(model, wish): &(Calibrated, &TargetSpec)| {
        let target = &pipeline.targets[model.target];
        let (low, high) = wish.limits();
        let found = target.predictor.predict_on_scale(&x);
        let (least, most) = wish.on(target.scale()).limits();
        let belief = belief(&found[0]);
        let found = target.shown(found.into_iter().map(|found| found.off(target.scale())).collect());
        Response {
            target: model.target,
            limits: [low, high],
            prediction: found[0],
            belief,
            chance: wish.has_limits().then(|| belief.log_chance_within(least, most).exp()),
            curves: places.iter().map(|curve| curve.iter().map(|place| Some(found[(*place)?])).collect()).collect(),
        }
    };
    let targets: Vec<Response> = demands.targets.iter().map(response).collect();
    let limited = targets.iter().filter(|target| target.chance.is_some());
    let here = rows.select_rows(&[0]);
    let of_words = demands.word_limits.iter().flat_map(|limit| jominy_plan::Surrogate::believe(limit, &here));
    let beliefs: Vec<_> = limited.map(|target| target.belief).chain(of_words).collect();
    let mut word_chances = Vec::new();
    for model in &pipeline.word_targets {
        let chances = model.chances_at(&x);
        word_chances.extend(model.modelled.iter().zip(&model.chances.targets).map(|(&word, part)| WordChance {
            name: part.name.clone(),
            chance: chances[0][word],
            curves:
                places.iter().map(|curve| curve.iter().map(|place| Some(chances[(*place)?][word])).collect()).collect(),
        }));
    }
    let measured = (!beliefs.is_empty()).then(|| demands.specification().chance(&beliefs));
    let limited = dataset.computed.iter().filter(|computed| computed.spec.has_limits());
    let are_met = limited.map(|computed| computed.spec.is_met_by(Observation::exact(computed.expr.eval(&row))));
    let computed = are_met.min().map(f64::from);
    let constraints = declared_constraints(dataset, spec)?;
    let broken = constraints.iter().filter(|constraint| !constraint.holds(&row));
    Ok(Outcome {
        chance: [measured, computed].into_iter().flatten().reduce(|one, other| one * other),
        broken: broken.map(|constraint| constraint.text().to_owned()).collect(),
        has_route: repertoire.has_route(&row),
        labels: repertoire.labels,
        capped,
        row,
        inputs,
        targets,
        word_chances,
    })
}

impl Input {
    /// None for an input that the data never varied, since the model knows nothing of it.
    fn new(pipeline: &Pipeline, spec: &Spec, variable: usize) -> Option<Self> {
        let (low, high) = range(pipeline.rows.column(variable).filter(|value| !value.is_nan()));
        let observed = (low < high).then_some([low, high])?;
        let decimals = match &pipeline.schema.variables[variable].kind {
            Kind::Number { decimals } => *decimals,
            Kind::Category { levels } => {
                let grid: Vec<f64> = (0..levels.len()).map(|level| level as f64).collect();
                return Some(Self {
                    variable,
                    range: [0.0, *grid.last()?],
                    step: 1.0,
                    observed,
                    gaps: Vec::new(),
                    knee: None,
                    lockable: false,
                    grid,
                });
            }
        };
        let declared = spec.inputs.iter().filter(|(name, _)| pipeline.schema.find(name).is_ok_and(|at| at == variable));
        let scale = pipeline.schema.variables[variable].scale;
        let margin = MARGIN * (scale.apply(high) - scale.apply(low));
        let [from, to] = match declared.filter_map(|(_, input)| input.range).next_back() {
            Some([from, to]) => [from.min(low), to.max(high)],
            None => {
                let below = scale.undo(scale.apply(low) - margin);
                [if low < 0.0 { below } else { below.max(0.0) }, scale.undo(scale.apply(high) + margin)]
            }
        };
        let step = tidy(10f64.powi((((to - from).log10() - 2.0).floor() as i32).max(-i32::from(decimals))));
        let knee = match scale {
            Scale::Linear => None,
            Scale::Log => Some(low / 10.0),
            Scale::LogWithZero { knee } => Some(knee),
        };
        let [from, to] = match knee {
            Some(_) => [to_digits(from, 2).min(low), to_digits(to, 2).max(high)],
            None => [(from / step + 1e-9).floor(), (to / step - 1e-9).ceil()].map(|steps| tidy(steps * step)),
        };
        let drawn = knee.map_or(Scale::Linear, |knee| Scale::LogWithZero { knee });
        let along = |point: usize| {
            drawn.apply(from) + (drawn.apply(to) - drawn.apply(from)) * point as f64 / (POINTS - 1) as f64
        };
        let grid = (0..POINTS).map(|point| drawn.undo(along(point))).collect();
        Some(Self { variable, range: [from, to], step, observed, gaps: Vec::new(), knee, grid, lockable: false })
    }
}

/// A number may lie off its slider, but a level must exist and a part cannot be negative.
fn allows(inputs: &[Input], schema: &Schema, variable: usize, value: f64) -> bool {
    let is_part = schema.composition.as_ref().is_some_and(|composition| composition.parts.contains(&variable));
    inputs.iter().find(|input| input.variable == variable).is_some_and(|input| match schema.variables[variable].kind {
        Kind::Category { .. } => input.grid.contains(&value),
        Kind::Number { .. } => value.abs() < 1e100 && (value >= 0.0 || !is_part),
    })
}

/// A row that was really made: the best measured or else a middling one, with its blanks filled.
fn start(Demands { pipeline, dataset, standings, .. }: &Demands) -> Vec<f64> {
    let Some((at, target)) = dataset.all_targets().enumerate().min_by_key(|(_, target)| target.spec.goal.is_none())
    else {
        return vec![f64::NAN; pipeline.schema.variables.len()];
    };
    let best = target.spec.sense().and_then(|_| standings.best_measured(at, &dataset.conditions, u32::MAX));
    let middling = || {
        let mut rows = target.measured_rows();
        rows.sort_by(|&a, &b| target.observations[a].number().total_cmp(&target.observations[b].number()));
        let held: Vec<usize> =
            rows.iter().copied().filter(|&row| standings.is_held(row, &dataset.conditions)).collect();
        held.get(held.len() / 2).or(rows.get(rows.len() / 2)).copied()
    };
    let mut row = best.or_else(middling).map_or(pipeline.rows.row(0), |row| dataset.rows.row(row)).to_vec();
    dataset.conditions.iter().for_each(|(at, held)| row[*at] = held.middle());
    for (variable, value) in row.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
        let mut known: Vec<f64> = pipeline.rows.column(variable).filter(|value| !value.is_nan()).collect();
        known.sort_by(f64::total_cmp);
        *value = known.get(known.len() / 2).copied().unwrap_or(f64::NAN);
    }
    row
}

#[cfg(test)]
mod tests {
    use jominy_base::Progress;
    use jominy_data::Dataset;
    use jominy_table::{ReadOptions, Table};

    use super::*;
    use jominy_data::study_file;

    /// Simulated: hardness is 50 + Cr - Ni, and Fe is the balance unless the composition is given as formulas.
    fn fitted(as_formulas: bool) -> (Spec, Dataset, Pipeline) {
        let line = |index: u32| {
            let cr = f64::from(5 + index * 7 % 55);
            let ni = f64::from(5 + index * 13 % 35);
            let hardness = 50.0 + cr - ni + f64::from(index % 3);
            match as_formulas {
                true => format!("Fe{}Cr{cr}Ni{ni},{hardness}\n", 100.0 - cr - ni),
                false => format!("Bal.,{cr},{ni},{hardness}\n"),
            }
        };
        let header = if as_formulas { "formula,hardness\n" } else { "Fe (wt%),Cr (wt%),Ni (wt%),hardness\n" };
        let text = header.to_owned() + &(0..30).map(line).collect::<String>();
        let table = Table::from_bytes("simulated.csv", text.as_bytes(), &ReadOptions::default()).unwrap();
        let toml = "constraints = ['Cr < 50']\nmodel.name = 'ridge'\ntargets.hardness.at_least = 61";
        let spec = study_file::parse(toml, "").unwrap();
        let dataset = Dataset::new(&table, &spec, None).unwrap();
        let pipeline = Pipeline::fit(&dataset, &spec, &Progress::new()).unwrap();
        (spec, dataset, pipeline)
    }

    #[test]
    fn a_step_is_switched_whole_and_a_time_slides_in_ratios() {
        let line = |index: i32| {
            let [temperature, hours] =
                if index % 4 == 0 { [25, 0] } else { [150 + 10 * (index % 5), 1 << (index % 9)] };
            format!("{temperature},{hours},{}\n", 60 + temperature / 10 + index % 3)
        };
        let text = "ageing temperature,ageing time (h),hardness\n".to_owned() + &(0..30).map(line).collect::<String>();
        let table = Table::from_bytes("simulated.csv", text.as_bytes(), &ReadOptions::default()).unwrap();
        let spec = study_file::parse("model.name = 'ridge'\ntargets.hardness.goal = 'maximize'", "").unwrap();
        let dataset = Dataset::new(&table, &spec, None).unwrap();
        let pipeline = Pipeline::fit(&dataset, &spec, &Progress::new()).unwrap();
        let moved = |moves: &[(usize, f64)]| {
            let mut options = Options::default();
            options.moves.extend(moves);
            profile(
                Campaign { spec: &spec, dataset: &dataset, history: &Default::default(), ledger: None },
                &pipeline,
                &options,
            )
            .unwrap()
        };
        let left_out = moved(&[(0, 40.0)]);
        assert_eq!((&left_out.row[..], &left_out.inputs[0].gaps[..]), (&[25.0, 0.0][..], &[[25.0, 150.0]][..]));
        assert!(moved(&[(0, 40.0), (1, 8.0)]).row[0] >= 150.0);
        assert!(left_out.inputs[1].grid[POINTS / 2] < 32.0);
    }

    #[test]
    fn the_balance_gives_way_until_none_is_left() {
        let (spec, dataset, pipeline) = fitted(false);
        let at = |moves: &[(usize, f64)]| {
            profile(
                Campaign { spec: &spec, dataset: &dataset, history: &Default::default(), ledger: None },
                &pipeline,
                &Options { moves: moves.into(), ..Options::default() },
            )
            .unwrap()
        };
        let even = at(&[(1, 30.0), (2, 20.0), (0, 1.0), (9, 1.0)]);
        assert_eq!(even.row, [50.0, 30.0, 20.0]);
        assert!((even.chance.unwrap() - 0.5).abs() < 0.15 && even.broken.is_empty());

        let full = at(&[(1, 10.0), (2, 45.0), (1, 90.0)]);
        assert_eq!((full.row, full.broken), (vec![0.0, 55.0, 45.0], vec!["Cr < 50".to_owned()]));
        assert!(full.targets[0].prediction.outside);
        for (value, found) in full.inputs[0].grid.iter().zip(&full.targets[0].curves[0]) {
            assert_eq!(found.is_some(), *value <= 55.0);
            assert!(found.is_none_or(|found| (found.mean - (6.0 + value)).abs() < 8.0), "{value} {found:?}");
        }
    }

    #[test]
    fn without_a_balance_the_other_parts_keep_their_ratio() {
        let (spec, dataset, pipeline) = fitted(true);
        let [fe, cr, ni] = ["Fe", "Cr", "Ni"].map(|name| pipeline.schema.find(name).unwrap());
        let before = profile(
            Campaign { spec: &spec, dataset: &dataset, history: &Default::default(), ledger: None },
            &pipeline,
            &Options::default(),
        )
        .unwrap()
        .row;
        let after = profile(
            Campaign { spec: &spec, dataset: &dataset, history: &Default::default(), ledger: None },
            &pipeline,
            &Options { moves: vec![(cr, before[cr] / 2.0)], ..Options::default() },
        )
        .unwrap()
        .row;
        assert_eq!(after[cr], before[cr] / 2.0);
        assert!((after.iter().sum::<f64>() - before.iter().sum::<f64>()).abs() < 1e-9);
        assert!((after[fe] / after[ni] - before[fe] / before[ni]).abs() < 1e-9);
    }
}
