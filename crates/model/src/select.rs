//! `select`: the feature selection funnel, for each target.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use jominy_base::caps::Capped;
use jominy_base::statistics::{deviation, mean};
use jominy_base::{Matrix, Progress, Seed};
use jominy_data::dataset::Target;
use jominy_data::{Dataset, Spec};
use jominy_learn::select::{Funnel, Groups, Scoring, Walk};
use jominy_learn::{Data, Fitted, Prepared, Preprocessing, Procedure, Scheme, Step, Validation};
use serde::Serialize;

use crate::error::SelectNotice;
use crate::measured::training;
use crate::{Error, Features, Notice};

pub use crate::nested::{Nested, Options};

/// The funnel of Zhao et al., where no steps are named.
const USUAL_STEPS: [Step; 6] = {
    use Step::*;
    [Constant, Mic, Importance, Correlation, Forward, Backward]
};
/// With more rows than this, a cell of the heat map is the mean of some neighbours.
const MOST_CELLS: usize = 100;
/// The filters are said to have cost accuracy where all the features err by less than this share of the chosen ones.
const CLEARLY_LESS: f64 = 0.8;

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// For any of the targets.
    pub selected: Vec<String>,
    pub targets: Vec<Selected>,
    pub notices: Vec<Notice>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Selected {
    pub target: String,
    pub name: String,
    pub unit: Option<String>,
    pub rows: usize,
    /// With `kept`.
    pub selected: Vec<String>,
    /// The composition, where it skips the funnel.
    pub kept: Vec<String>,
    /// How many features entered the funnel.
    pub candidates: usize,
    pub counts: Vec<Count>,
    pub scoring: Option<Scoring>,
    /// Those that the walks scored subsets on.
    pub scored_rows: usize,
    pub caps: Vec<Capped>,
    pub paths: Vec<Path>,
    pub nested: Option<Nested>,
    pub features: Vec<Fate>,
    #[serde(skip)]
    pub correlations: Option<(Vec<String>, Matrix)>,
    /// A row for each of `selected`, in standard deviations from its mean, with the rows in rising order of the target.
    #[serde(skip)]
    pub profiles: Matrix,
    /// The target along `profiles`.
    #[serde(skip)]
    pub sorted: Vec<f64>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Count {
    pub step: Step,
    pub left: usize,
}

#[derive(Clone, Debug, Serialize)]
pub struct Path {
    pub step: Step,
    pub stops: Vec<Stop>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Stop {
    /// What was added or dropped to get here.
    pub moved: Option<String>,
    pub features: usize,
    /// On the search's own folds.
    pub search_rmse: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Fate {
    pub name: String,
    /// None for a selected feature.
    pub dropped_by: Option<Step>,
    /// The feature that stands for it, where it was dropped as too like that one.
    pub like: Option<String>,
    /// The share of the outer folds in which it was selected.
    pub survival: Option<f64>,
}

/// The spec with the usual steps, where it names none.
pub fn with_steps(spec: &Spec) -> Spec {
    let mut spec = spec.clone();
    if spec.model.select.is_empty() {
        spec.model.select = USUAL_STEPS.into();
    }
    spec
}

pub fn select(spec: &Spec, dataset: &Dataset, options: &Options, progress: &Progress) -> Result<Outcome, Error> {
    let spec = with_steps(spec);
    let procedure = spec.model.searching_procedure()?;
    let features = Features::of(dataset, &spec)?;
    let names = features.names(&dataset.schema);
    let mut targets = vec![];
    let mut notices = dataset.notices_as::<Notice>();
    for (at, target) in dataset.targets.iter().enumerate() {
        let data = training(dataset, at, &features)?;
        let outer = options.scheme(&data);
        let preprocessing = Preprocessing::learn(&data, procedure.scaling);
        let prepared = preprocessing.prepare(&data);
        let funnel = Funnel::run(&procedure, &prepared, spec.seed(), progress)?;
        notices.extend(cost_of_filters(target, &funnel, &procedure, &data, spec.seed(), progress)?.map(Notice::from));
        let mut selected = Selected::new(target, &procedure, &names, &preprocessing.columns, &prepared, funnel);
        if let Some(outer) = outer {
            selected.validate(&procedure, &data, outer, spec.seed(), progress)?;
        }
        targets.push(selected);
    }
    let selected = names.into_iter().filter(|name| targets.iter().any(|target| target.selected.contains(name)));
    Ok(Outcome { selected: selected.collect(), targets, notices })
}

/// The walks see only what the filters left, and a filter drops a weaker input however real its effect.
fn cost_of_filters(
    target: &Target,
    funnel: &Funnel,
    procedure: &Procedure,
    data: &Data,
    seed: Seed,
    progress: &Progress,
) -> Result<Option<SelectNotice>, Error> {
    let filtered = funnel.survivors.iter().filter(|(step, _)| *step < Step::Forward).map(|(_, left)| left.len());
    let has_dropped = filtered.clone().min() < filtered.max();
    let Some(scoring) = funnel.scoring.as_ref().filter(|_| has_dropped) else { return Ok(None) };
    let plain =
        Procedure { requests: procedure.requests.clone(), scaling: procedure.scaling, ..Procedure::new(scoring.model) };
    // As many rows as the walks saw, so that the two errors can be compared.
    let seen = data.rows().min(procedure.search.most_rows());
    let data = &data.subset(&(0..seen).map(|at| at * data.rows() / seen).collect::<Vec<_>>());
    let all = Validation::run(&plain, data, Scheme::folds(5), seed, progress).map(|found| found.metrics().rmse);
    progress.check()?;
    let chosen = scoring.search_rmse;
    let all = all.unwrap_or(f64::INFINITY);
    Ok((all < CLEARLY_LESS * chosen).then(|| SelectNotice::FiltersCostAccuracy {
        target: target.name.clone(),
        chosen,
        all,
    }))
}

impl Selected {
    /// `columns` gives the feature that each of the funnel's columns is.
    fn new(
        target: &Target,
        procedure: &Procedure,
        names: &[String],
        columns: &[usize],
        prepared: &Prepared,
        funnel: Funnel,
    ) -> Self {
        let name = |column: usize| names[columns[column]].clone();
        let named = |columns: &[usize]| columns.iter().copied().map(name).collect::<Vec<_>>();
        let path = |Walk { step, stops }: &Walk| {
            let stops = stops.iter().map(|stop| Stop {
                moved: stop.moved.map(name),
                features: stop.columns.len(),
                search_rmse: stop.score,
            });
            Path { step: *step, stops: stops.collect() }
        };
        let fate = |(feature, own): (usize, &String)| {
            let column = columns.binary_search(&feature).ok();
            let like = column.zip(funnel.groups.as_ref()).and_then(|(column, groups)| groups.stand_in(column));
            let dropped_by = column.map_or(Some(Step::Constant), |column| funnel.dropped_by(column));
            Fate { name: own.clone(), dropped_by, like: like.map(name), survival: None }
        };
        let (profiles, sorted) = profiles(prepared, &funnel.selected);
        Self {
            target: target.header.clone(),
            name: target.name.clone(),
            unit: target.unit.clone(),
            rows: prepared.rows(),
            scored_rows: prepared.rows().min(procedure.search.most_rows()),
            caps: procedure.selection_caps(prepared.rows()),
            selected: named(&funnel.selected),
            kept: named(&funnel.kept),
            candidates: names.len() - funnel.kept.len(),
            counts: funnel.survivors.iter().map(|(step, left)| Count { step: *step, left: left.len() }).collect(),
            paths: funnel.walks.iter().map(path).collect(),
            nested: None,
            features: names.iter().enumerate().map(fate).collect(),
            correlations: funnel.groups.as_ref().map(Groups::arranged).map(|(order, matrix)| (named(&order), matrix)),
            scoring: funnel.scoring,
            profiles,
            sorted,
        }
    }

    fn validate(
        &mut self,
        procedure: &Procedure,
        data: &Data,
        cv: Scheme,
        seed: Seed,
        progress: &Progress,
    ) -> Result<(), Error> {
        let folds = AtomicUsize::new(0);
        let times = Vec::from_iter(self.features.iter().map(|_| AtomicUsize::new(0)));
        let count = |fitted: &Fitted| {
            folds.fetch_add(1, Relaxed);
            fitted.preprocessing.columns.iter().for_each(|&feature| _ = times[feature].fetch_add(1, Relaxed));
        };
        self.caps = procedure.caps(data);
        self.nested = Some(Nested::run(procedure, data, cv, seed, progress, count)?);
        for (fate, times) in self.features.iter_mut().zip(times) {
            fate.survival = Some(times.into_inner() as f64 / folds.load(Relaxed) as f64);
        }
        Ok(())
    }
}

fn profiles(prepared: &Prepared, columns: &[usize]) -> (Matrix, Vec<f64>) {
    let mut order: Vec<usize> = (0..prepared.rows()).collect();
    order.sort_by(|&a, &b| prepared.y[a].total_cmp(&prepared.y[b]));
    let cells = |values: &[f64]| -> Vec<f64> {
        let cell = |rows: &[usize]| mean(&rows.iter().map(|&row| values[row]).collect::<Vec<_>>());
        order.chunks(order.len().div_ceil(MOST_CELLS)).map(cell).collect()
    };
    let profile = |&column: &usize| {
        let values: Vec<f64> = prepared.x.column(column).collect();
        let centre = mean(&values);
        let width = deviation(&values);
        cells(&values).iter().map(|value| (value - centre) / width).collect::<Vec<_>>()
    };
    let sorted: Vec<f64> = cells(&prepared.y).into_iter().map(|y| prepared.target.undo(y)).collect();
    (Matrix::from_rows(sorted.len(), columns.iter().map(profile)), sorted)
}
