//! `compare`: models side by side on the same folds, each tuned inside them, beside always predicting the mean.

use jominy_base::caps::{Cap, Capped};
use jominy_base::statistics::deviation;
use jominy_base::{Progress, Seed};
use jominy_data::spec::ModelSpec;
use jominy_data::{Dataset, Spec};
use jominy_learn::comparison::{BootstrapError, CurvePoint, Gap, bootstrap_error, learning_curve};
use jominy_learn::diagnostics::{Diagnosis, Importance, diagnose};
use jominy_learn::{Data, HeldOut, Kind, Metrics, Predictor, Procedure, Scheme, Sequence, Skill, Validation};
use jominy_table::Sheet;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::error::CompareError;
use crate::features::Features;
use crate::fit::Suspect;
use crate::measured::{sequence_in, training, training_in};
use crate::{Error, Notice, Pipeline, variant};

/// The name of the baseline among the results.
pub const MEAN: &str = "mean";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// With none and no variants, every model is compared.
    pub models: Vec<Kind>,
    /// Each as `NAME=MODEL SETTING=VALUE …`.
    pub variants: Vec<String>,
    /// The sheet's numbers of the rows to test on, in place of folds.
    pub test: Vec<u32>,
    /// How often each point of the learning curves is repeated; 0 for no curves.
    pub learning_curves: usize,
    /// How many bootstrap samples score each model; 0 for none.
    pub bootstrap_error: usize,
    /// Curves and importances of forests and boosting. They are always made when no model is named.
    pub diagnostics: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// Target by target, the lowest RMSE first.
    pub results: Vec<Score>,
    pub targets: Vec<Comparison>,
    pub notices: Vec<Notice>,
    /// The sheet's number of each of the dataset's rows, and their inputs.
    #[serde(skip)]
    pub sheet_rows: Vec<u32>,
    #[serde(skip)]
    pub inputs: Sheet,
}

/// What holds for all models of one target.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub target: String,
    pub name: String,
    pub unit: Option<String>,
    pub rows: usize,
    /// Those of other tables that stand in for them, where they are too few.
    pub stand_in_rows: Option<usize>,
    pub cv: Scheme,
    /// Where the user named them.
    pub test_rows: Vec<u32>,
    /// Where given, the leading figures are for a new one of these.
    pub group: Option<String>,
    /// The model with the lowest RMSE, and how it stands against the mean.
    pub best: String,
    pub skill: Skill,
    /// The measurements' own standard error, which no model's RMSE can be expected to beat.
    pub floor: Option<f64>,
    /// By the best model.
    pub suspects: Vec<Suspect>,
    pub failures: Vec<Failure>,
    /// Those that bit for any of the models.
    pub caps: Vec<Capped>,
    /// Along the dataset's rows.
    #[serde(skip)]
    pub measured: Vec<f64>,
    #[serde(skip)]
    pub surprising: Vec<bool>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub model: String,
    pub error: Error,
}

#[derive(Clone, Debug, Serialize)]
pub struct Score {
    pub target: String,
    /// A model's or a variant's name, or [`MEAN`].
    pub model: String,
    #[serde(flatten)]
    pub metrics: Metrics,
    /// For a target in logarithms, e to their RMSE. It then ranks the models, and `gap` is in logarithms too.
    pub factor: Option<f64>,
    /// On new rows of groups that training has seen.
    pub within_groups: Option<Metrics>,
    /// To the best model. The mean has none: it is judged by that model's skill.
    pub gap: Option<Gap>,
    pub within_noise: bool,
    #[serde(flatten)]
    pub extras: Extras,
    /// Along the dataset's rows, averaged over repeats; NaN for a row that was not scored.
    #[serde(skip)]
    pub predicted: Vec<f64>,
}

/// What is made only on request.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Extras {
    pub learning_curve: Vec<CurvePoint>,
    pub bootstrap_error: Option<BootstrapError>,
    pub diagnosis: Option<Diagnosis>,
    pub importance: Vec<InputImportance>,
}

#[derive(Clone, Debug, Serialize)]
pub struct InputImportance {
    pub input: String,
    #[serde(flatten)]
    pub importance: Importance,
}

/// One model, ready to be tried on any target.
struct Entrant {
    name: String,
    procedure: Procedure,
    features: Features,
}

/// One model on one target.
struct Trial {
    name: String,
    validation: Validation,
    within_groups: Option<Validation>,
    extras: Extras,
    caps: Vec<Capped>,
}

struct Contest<'a> {
    dataset: &'a Dataset,
    options: &'a Options,
    scheme: Option<Scheme>,
    seed: Seed,
    /// It takes part with the validation that it already has.
    champion: Option<&'a Pipeline>,
}

pub fn compare(spec: &Spec, dataset: &Dataset, options: &Options, progress: &Progress) -> Result<Outcome, Error> {
    let contest = Contest { dataset, options, scheme: spec.model.cv, seed: spec.seed(), champion: None };
    Ok(Outcome { notices: dataset.notices_as(), ..contest.hold(&entrants(spec, options)?, progress)? })
}

/// Of the forest that a pipeline of many rows is set beside. Five times as many would err about half a percent less.
const RIVAL_TREES: f64 = 100.0;

/// A pipeline that is already validated, beside other models at their defaults on the same folds.
pub fn beside(spec: &Spec, dataset: &Dataset, pipeline: &Pipeline, progress: &Progress) -> Result<Outcome, Error> {
    let rows = pipeline.rows.rows();
    let capped = Cap::TunedRivalRows.on(rows).filter(|_| pipeline.procedure.kind != Kind::Svr);
    let tuned = capped.is_none().then_some(Kind::Svr);
    let mut models: Vec<Kind> = tuned.into_iter().chain([Kind::Forest, Kind::Ridge]).collect();
    models.retain(|&kind| kind != pipeline.procedure.kind);
    let mut outcome = against(models, spec, dataset, pipeline, progress)?;
    outcome.targets.iter_mut().for_each(|target| target.caps.extend(capped));
    Ok(outcome)
}

/// For each target, the default model's RMSE on a validated pipeline's folds.
pub fn default_beside(
    spec: &Spec,
    dataset: &Dataset,
    pipeline: &Pipeline,
    progress: &Progress,
) -> Result<Vec<Option<f64>>, Error> {
    let scores = against(vec![Kind::Auto], spec, dataset, pipeline, progress)?.results;
    let of = |header: &String| scores.iter().find(|score| score.target == *header && score.model == Kind::Auto.name());
    Ok(pipeline.targets.iter().map(|target| Some(of(&target.header)?.metrics.rmse)).collect())
}

fn against(
    models: Vec<Kind>,
    spec: &Spec,
    dataset: &Dataset,
    champion: &Pipeline,
    progress: &Progress,
) -> Result<Outcome, Error> {
    let rival = |&kind: &Kind| {
        let mut model = ModelSpec { name: Some(kind), ..ModelSpec::default() };
        if kind == Kind::Forest && champion.rows.rows() > Cap::TunedRivalRows.most() {
            model.set.insert("trees".into(), jominy_data::spec::Level::Number(RIVAL_TREES));
        }
        (kind.name().into(), Spec { model, ..spec.clone() })
    };
    let rivals: Vec<(String, Spec)> = models.iter().map(rival).collect();
    let options = &Options { models, ..Options::default() };
    Contest { dataset, options, scheme: spec.model.cv, seed: spec.seed(), champion: Some(champion) }
        .hold(&rivals, progress)
}

impl Options {
    pub fn is_of_every_model(&self) -> bool {
        self.models.is_empty() && self.variants.is_empty()
    }
}

impl Score {
    /// Predicted less measured, along the dataset's rows.
    pub fn errors(&self, target: &Comparison) -> Vec<f64> {
        self.predicted.iter().zip(&target.measured).map(|(predicted, measured)| predicted - measured).collect()
    }

    /// NaN where the measurement is zero.
    pub fn relative_errors(&self, target: &Comparison) -> Vec<f64> {
        let relative =
            |(error, measured): (f64, &f64)| if *measured == 0.0 { f64::NAN } else { error / measured.abs() };
        self.errors(target).into_iter().zip(&target.measured).map(relative).collect()
    }
}

/// A name and a spec for each model and variant. A setting goes to the study's own model if that has it, and otherwise to all that do.
pub fn entrants(spec: &Spec, options: &Options) -> Result<Vec<(String, Spec)>, Error> {
    let kinds: Vec<Kind> =
        Kind::ALL.into_iter().filter(|kind| options.is_of_every_model() || options.models.contains(kind)).collect();
    let has =
        |kind: Kind, name: &str| kind.parameters().iter().any(|known| known.name.eq_ignore_ascii_case(name.trim()));
    if let Some(name) =
        spec.model.set.keys().find(|name| !kinds.is_empty() && !kinds.iter().any(|&kind| has(kind, name)))
    {
        let mut known: Vec<String> = kinds.iter().flat_map(|kind| kind.parameters()).map(|p| p.name.into()).collect();
        known.sort();
        known.dedup();
        let model = kinds.iter().map(|kind| kind.name()).collect::<Vec<_>>().join(", ");
        return Err(jominy_learn::Error::UnknownSetting { name: name.clone(), model, known }.into());
    }
    let own = spec.model.name.filter(|kind| kinds.contains(kind));
    let of_kind = |&kind: &Kind| {
        let mut spec = spec.clone();
        spec.model.name = Some(kind);
        spec.model.set.retain(|name, _| has(kind, name) && own.is_none_or(|own| own == kind || !has(own, name)));
        (kind.name().to_owned(), spec)
    };
    let mut entrants: Vec<(String, Spec)> = kinds.iter().map(of_kind).collect();
    for text in &options.variants {
        let (name, model) = variant::parse(text, &spec.model)?;
        if name == MEAN || entrants.iter().any(|(taken, _)| *taken == name) {
            return Err(CompareError::VariantNameTaken { name }.into());
        }
        entrants.push((name, Spec { model, ..spec.clone() }));
    }
    Ok(entrants)
}

impl Contest<'_> {
    fn hold(&self, specs: &[(String, Spec)], progress: &Progress) -> Result<Outcome, Error> {
        let dataset = self.dataset;
        let entrant = |(name, spec): &(String, Spec)| {
            Ok(Entrant {
                name: name.clone(),
                procedure: spec.model.procedure()?,
                features: Features::of(dataset, spec)?,
            })
        };
        let entrants: Vec<Entrant> = specs.iter().map(entrant).collect::<Result<_, Error>>()?;
        let mut results = vec![];
        let mut targets = vec![];
        for target in 0..dataset.targets.len() {
            // Rivals meet the champion's folds, which may keep together what the order of the runs showed.
            let sequence = self.champion.and_then(|champion| champion.targets[target].measured.sequence.as_ref());
            let (mut trials, mut failures) = self.run(&entrants, target, sequence, progress)?;
            if self.champion.is_none() && self.options.test.is_empty() {
                let data = training(dataset, target, &entrants[0].features)?;
                // The first model named, so that its figures are those of `fit`.
                let first = trials.iter().find(|trial| trial.name == entrants[0].name).unwrap_or(&trials[0]);
                if let Some(found) = sequence_in(dataset, target, &data, &first.validation) {
                    (trials, failures) = self.run(&entrants, target, Some(&found), progress)?;
                }
            }
            targets.push(self.summary(target, &trials, failures));
            results.extend(self.scores(target, &trials));
        }
        let inputs = dataset.schema.sheet(&dataset.rows);
        Ok(Outcome {
            results,
            targets,
            inputs,
            notices: Vec::new(),
            sheet_rows: (0..dataset.rows.rows()).map(|row| dataset.sheet_row(row)).collect(),
        })
    }

    /// The trials, best first. A model that fails is set aside, unless all do.
    fn run(
        &self,
        entrants: &[Entrant],
        target: usize,
        sequence: Option<&Sequence>,
        progress: &Progress,
    ) -> Result<(Vec<Trial>, Vec<Failure>), Error> {
        let stage = progress.stage("comparing", entrants.len());
        let attempt = |entrant: &Entrant| {
            let trial =
                self.trial(entrant, target, sequence, if entrants.len() == 1 { progress } else { stage.inner() });
            stage.step().map(|()| trial.map_err(|error| Failure { model: entrant.name.clone(), error }))
        };
        let validated = |pipeline: &Pipeline| {
            let Predictor { validation, within_groups, .. } = pipeline.targets[target].predictor.clone();
            Trial {
                name: pipeline.procedure.kind.name().into(),
                validation,
                within_groups,
                extras: Extras::default(),
                caps: Vec::new(),
            }
        };
        let mut trials = Vec::from_iter(self.champion.map(validated));
        let mut failures = vec![];
        for attempt in entrants.par_iter().with_max_len(1).map(attempt).collect::<Result<Vec<_>, _>>()? {
            match attempt {
                Ok(trial) => trials.push(trial),
                Err(failure) => failures.push(failure),
            }
        }
        if trials.is_empty() {
            return Err(failures.swap_remove(0).error);
        }
        let error = |trial: &Trial| trial.validation.on_scale().metrics().rmse;
        trials.sort_by(|a, b| error(a).total_cmp(&error(b)));
        Ok((trials, failures))
    }

    fn trial(
        &self,
        entrant: &Entrant,
        target: usize,
        sequence: Option<&Sequence>,
        progress: &Progress,
    ) -> Result<Trial, Error> {
        let data = training_in(self.dataset, target, &entrant.features, sequence)?;
        let (validation, within_groups) = if self.options.test.is_empty() {
            jominy_learn::validate(&entrant.procedure, &data, self.scheme, self.seed, progress)?
        } else {
            (Validation::on_rows(&entrant.procedure, &data, self.test_rows(target)?, self.seed, progress)?, None)
        };
        // A single group cannot be held out, so the leading validation did without groups.
        let data = if data.blocks().contains(&1) { data } else { Data { groups: None, ..data } };
        Ok(Trial {
            name: entrant.name.clone(),
            validation,
            within_groups,
            extras: self.extras(entrant, &data, progress)?,
            caps: entrant.procedure.caps(&data),
        })
    }

    /// Their places among the target's measurements.
    fn test_rows(&self, target: usize) -> Result<Vec<usize>, CompareError> {
        let dataset = self.dataset;
        let named = &self.options.test;
        let is_there = |row: u32| dataset.origins.iter().any(|origin| origin.sheet_row() == Some(row));
        if let Some(&row) = named.iter().find(|&&row| !is_there(row)) {
            return Err(CompareError::NoSuchTestRow { row });
        }
        let rows = dataset.targets[target].measured_rows();
        Ok((0..rows.len()).filter(|&at| named.contains(&dataset.sheet_row(rows[at]))).collect())
    }

    fn extras(
        &self,
        Entrant { procedure, features, .. }: &Entrant,
        data: &Data,
        progress: &Progress,
    ) -> Result<Extras, Error> {
        let options = self.options;
        let mut extras = Extras::default();
        if options.learning_curves > 0 {
            extras.learning_curve = learning_curve(procedure, data, options.learning_curves, self.seed, progress)?;
        }
        if options.bootstrap_error > 0 {
            extras.bootstrap_error = bootstrap_error(procedure, data, options.bootstrap_error, self.seed, progress)?;
        }
        if (options.diagnostics || options.is_of_every_model())
            && let Some((diagnosis, importances)) = diagnose(procedure, data, self.seed, progress)?
        {
            let names = features.names(&self.dataset.schema);
            let named =
                |importance: Importance| InputImportance { input: names[importance.column].clone(), importance };
            extras.diagnosis = Some(diagnosis);
            extras.importance = importances.into_iter().map(named).collect();
        }
        Ok(extras)
    }

    fn summary(&self, index: usize, trials: &[Trial], failures: Vec<Failure>) -> Comparison {
        let best = &trials[0];
        let mut caps: Vec<Capped> = trials.iter().flat_map(|trial| trial.caps.clone()).collect();
        caps.sort();
        caps.dedup();
        let target = &self.dataset.targets[index];
        let rows = self.dataset.targets[index].measured_rows();
        let spread =
            deviation(&best.validation.on_scale().held_out.iter().map(|held| held.measured).collect::<Vec<_>>());
        let mut suspects = best.within_groups.as_ref().unwrap_or(&best.validation).suspects(spread);
        suspects.retain(|suspect| self.dataset.origins[rows[suspect.row]].is_ours());
        let groups = self.dataset.groups.as_ref().filter(|_| self.dataset.sources(target).is_none());
        let own_rows = rows.iter().filter(|&&row| self.dataset.origins[row].is_ours()).count();
        let mut surprising = vec![false; target.observations.len()];
        suspects.iter().for_each(|suspect| surprising[rows[suspect.row]] = true);
        Comparison {
            target: target.header.clone(),
            name: target.name.clone(),
            unit: target.unit.clone(),
            rows: own_rows,
            stand_in_rows: (own_rows < rows.len()).then(|| rows.len() - own_rows),
            cv: best.validation.scheme,
            group: best.within_groups.as_ref().and(groups).map(|groups| groups.header.clone()),
            test_rows: self.options.test.clone(),
            best: best.name.clone(),
            skill: best.validation.skill(),
            floor: target.measurement_error().filter(|_| !best.validation.scale.is_log()),
            suspects: suspects.iter().map(|suspect| Suspect::new(suspect, target.place(rows[suspect.row]))).collect(),
            failures,
            caps,
            measured: target.numbers(),
            surprising,
        }
    }

    fn scores(&self, target: usize, trials: &[Trial]) -> Vec<Score> {
        let header = &self.dataset.targets[target].header;
        let rows = self.dataset.targets[target].measured_rows();
        let best = &trials[0];
        let factor = |on_scale: Metrics| best.validation.scale.is_log().then(|| on_scale.rmse.exp());
        let of_model = |trial: &Trial| {
            let gap = Gap::new(&trial.validation.on_scale(), &best.validation.on_scale(), trials.len() - 1);
            Score {
                target: header.clone(),
                model: trial.name.clone(),
                metrics: trial.validation.metrics(),
                factor: factor(trial.validation.on_scale().metrics()),
                within_groups: trial.within_groups.as_ref().map(Validation::metrics),
                gap: Some(gap),
                within_noise: gap.is_within_noise(),
                extras: trial.extras.clone(),
                predicted: self.by_row(&rows, &trial.validation, |held| held.predicted),
            }
        };
        let mean = Score {
            target: header.clone(),
            model: MEAN.into(),
            metrics: best.validation.baseline(),
            factor: factor(best.validation.on_scale().baseline()),
            within_groups: best.within_groups.as_ref().map(Validation::baseline),
            gap: None,
            within_noise: best.validation.skill() == Skill::None,
            extras: Extras::default(),
            predicted: self.by_row(&rows, &best.validation, |held| held.baseline),
        };
        let mut scores: Vec<Score> = trials.iter().map(of_model).chain([mean]).collect();
        let error = |score: &Score| score.factor.unwrap_or(score.metrics.rmse);
        scores.sort_by(|a, b| error(a).total_cmp(&error(b)));
        scores
    }

    fn by_row(&self, rows: &[usize], validation: &Validation, value: fn(&HeldOut) -> f64) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0); self.dataset.rows.rows()];
        for held in &validation.held_out {
            let (sum, count) = &mut sums[rows[held.row]];
            *sum += value(held);
            *count += 1.0;
        }
        sums.into_iter().map(|(sum, count)| sum / count).collect()
    }
}
