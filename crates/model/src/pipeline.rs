//! Everything between a row of the user's table and its predictions, fitted and calibrated.

use jominy_base::caps::{Cap, Capped};
use jominy_base::statistics::root_mean_square;
use jominy_base::{Matrix, Progress, Scale, Seed};
use jominy_data::Spec;
use jominy_data::dataset::{Computed, Dataset, Held, Reason, Scatter, Target};
use jominy_data::schema::{Kind, Schema};
use jominy_data::spec::TargetSpec;
use jominy_learn::reach::Reach;
use jominy_learn::{Data, Prediction, Predictor, Procedure, Scheme, pick};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::bounds::Bounds;
use crate::features::Features;
use crate::known_groups::KnownGroups;
use crate::loans::Lesson;
use crate::measured::{Measured, sequence_in};

/// Held-out errors say little of blanks in an input that was blank in less than this share of the rows.
const SELDOM_BLANK: f64 = 0.1;
/// How many training rows lend their values to such a blank.
const DONORS: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pipeline {
    pub schema: Schema,
    pub features: Features,
    #[serde(rename = "recipe")]
    pub procedure: Procedure,
    pub seed: Seed,
    /// The training rows, as lab rows: those that have at least one of the targets.
    pub rows: Matrix,
    /// The sheet's number of each of `rows`.
    pub sheet_rows: Vec<u32>,
    /// A number for the group of each of `rows`.
    pub groups: Option<Vec<usize>>,
    #[serde(default)]
    pub known_groups: Option<KnownGroups>,
    /// Each condition's variable, and where it is held.
    pub conditions: Vec<(usize, Held)>,
    pub targets: Vec<TargetModel>,
    pub computed: Vec<Computed>,
    #[serde(default)]
    pub word_targets: Vec<WordModel>,
    /// The chance that a recipe can be made at all, where a study's failed runs follow a pattern.
    #[serde(default)]
    pub making: Option<Box<WordModel>>,
    #[serde(default)]
    pub properties: Vec<Property>,
}

/// A measured property that is no target, kept so that `predict` can be told it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Property {
    pub header: String,
    /// Along the pipeline's rows; NaN where it is blank or only a bound.
    pub values: Vec<f64>,
}

/// The chances of a result that is a word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WordModel {
    pub header: String,
    pub name: String,
    pub spec: TargetSpec,
    pub words: Vec<String>,
    /// How many rows had each word.
    pub counts: Vec<usize>,
    /// The word whose chance each of `chances`' targets gives. Of two that were seen, one will do.
    pub modelled: Vec<usize>,
    /// Over the same features as the pipeline that holds this.
    pub chances: Pipeline,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TargetModel {
    pub header: String,
    pub name: String,
    pub unit: Option<String>,
    pub spec: TargetSpec,
    pub scatter: Option<Scatter>,
    pub measured: Measured,
    /// Its row numbers run along `measured`.
    pub predictor: Predictor,
    /// None in the first model format, where the measurements alone told them.
    #[serde(default)]
    bounds: Option<Bounds>,
    /// What each other table and property was worth.
    #[serde(default)]
    pub lessons: Vec<Lesson>,
    /// That of the user's few rows, where other tables stand in for them.
    #[serde(default)]
    own_reach: Option<Reach>,
}

impl TargetModel {
    fn new(target: &Target, measured: Measured, predictor: Predictor) -> Self {
        Self {
            header: target.header.clone(),
            name: target.name.clone(),
            unit: target.unit.clone(),
            spec: target.spec.clone(),
            scatter: target.scatter,
            bounds: Some(Bounds::possible(&measured.values, &target.header, target.unit.as_deref())),
            measured,
            predictor,
            lessons: Vec::new(),
            own_reach: None,
        }
    }

    /// What `outside` is judged by: the user's own rows, if there are any.
    pub fn reach(&self) -> &Reach {
        self.own_reach.as_ref().unwrap_or(&self.predictor.reach)
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds.unwrap_or_else(|| Bounds::shown_by(&self.measured.values, self.unit.as_deref()))
    }

    /// The scale on which the target was learnt, and on which beliefs about it are held.
    pub fn scale(&self) -> Scale {
        self.predictor.scale()
    }

    /// Each of `measured` as the model took it, on the scale: a slip replaced, a bound filled in, drift taken out.
    pub fn learnt(&self) -> &[f64] {
        if self.predictor.learnt.is_empty() { &self.measured.values } else { &self.predictor.learnt }
    }

    /// Predictions as they are shown. Searches and explanations read `predictor`, which still tells rows apart at a bound.
    pub fn shown(&self, predictions: Vec<Prediction>) -> Vec<Prediction> {
        let bounds = self.bounds();
        predictions.into_iter().map(|found| bounds.keep(found)).collect()
    }
}

impl Pipeline {
    /// A model of each target of numbers.
    pub(crate) fn of_numbers(
        dataset: &Dataset,
        spec: &Spec,
        procedure: Procedure,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let scheme = spec.model.cv;
        let measured = (0..dataset.targets.len()).map(|target| Measured::of(dataset, target));
        let measured: Vec<Measured> = measured.collect::<Result<_, _>>()?;

        let used: Vec<usize> = (0..dataset.rows.rows()).filter(|&row| dataset.has_result(row)).collect();
        let mut pipeline = Self {
            schema: dataset.schema.clone(),
            features: Features::of(dataset, spec)?,
            seed: Seed::new(spec.seed),
            rows: dataset.rows.select_rows(&used),
            sheet_rows: used.iter().map(|&row| dataset.sheet_row(row)).collect(),
            groups: dataset.groups.as_ref().map(|groups| pick(&groups.ids, &used)),
            known_groups: dataset.groups.as_ref().map(KnownGroups::new),
            conditions: dataset.conditions.clone(),
            targets: Vec::new(),
            computed: dataset.computed.clone(),
            word_targets: Vec::new(),
            making: None,
            properties: Vec::new(),
            procedure,
        };
        for (at, (target, mut measured)) in dataset.targets.iter().zip(measured).enumerate() {
            measured.rows.iter_mut().for_each(|row| *row = used.partition_point(|earlier| earlier < row));
            let Self { procedure, seed, .. } = &pipeline;
            let fit = |measured: &Measured| {
                let data = procedure.with_lenders(&pipeline.data(measured), *seed, progress)?.into_owned();
                Predictor::fit(procedure, &data, scheme, *seed, progress).map(|predictor| (data, predictor))
            };
            let (mut data, mut predictor) = fit(&measured)?;
            if !procedure.chances {
                measured.sequence = sequence_in(dataset, at, &data, &predictor.validation);
            }
            if measured.sequence.is_some() {
                (data, predictor) = fit(&measured)?;
            }
            let mut own_reach = None;
            if measured.sources.is_some() {
                // Every new row is of the user's own source.
                let offsets = std::mem::take(&mut predictor.fitted.offsets);
                predictor.fitted.preprocessing.target.centre += offsets.first().unwrap_or(&0.0);
                own_reach = Some(data.subset(&measured.own())).filter(|own| own.rows() > 0).map(|own| Reach::new(&own));
            }
            let lessons = pipeline.lessons(&measured, &data, &predictor, progress)?;
            measured.loans.retain(|lent| lessons.iter().any(|lesson| lesson.name == lent.name));
            pipeline.targets.push(TargetModel { lessons, own_reach, ..TargetModel::new(target, measured, predictor) });
        }
        pipeline.keep_properties(dataset, &used);
        Ok(pipeline)
    }

    /// Model files are passed around, so they keep only the properties that the user named or that were learnt from.
    fn keep_properties(&mut self, dataset: &Dataset, used: &[usize]) {
        let is_kept = |property: &&Target| {
            let mut lessons = self.targets.iter().flat_map(|target| &target.lessons);
            let is_named =
                dataset.columns.iter().any(|column| column.header == property.header && column.reason == Reason::Told);
            !self.procedure.chances && (is_named || lessons.any(|lesson| lesson.name == property.header))
        };
        let kept = |property: &Target| Property {
            header: property.header.clone(),
            values: used.iter().map(|&row| property.observations[row].value().unwrap_or(f64::NAN)).collect(),
        };
        self.properties = dataset.properties.iter().filter(is_kept).map(kept).collect();
    }

    /// Fits and calibrates one more target.
    pub(crate) fn learn(
        &mut self,
        target: &Target,
        measured: Measured,
        scheme: Option<Scheme>,
        progress: &Progress,
    ) -> Result<(), Error> {
        let predictor = Predictor::fit(&self.procedure, &self.data(&measured), scheme, self.seed, progress)?;
        self.targets.push(TargetModel::new(target, measured, predictor));
        Ok(())
    }

    /// What a target was learnt from.
    pub fn data(&self, measured: &Measured) -> Data {
        measured.data(&self.features, &self.schema, &self.rows, self.groups.as_deref())
    }

    /// The caps that bit when a target was learnt.
    pub fn caps(&self, target: usize) -> Vec<Capped> {
        let TargetModel { measured, lessons, .. } = &self.targets[target];
        let mut caps = self.procedure.caps(&self.data(measured));
        caps.extend(
            Cap::LentProperties
                .on(measured.properties_offered)
                .filter(|_| lessons.iter().any(|lesson| !lesson.is_table)),
        );
        caps
    }

    /// `rows` are complete lab rows.
    pub fn encode(&self, rows: &Matrix) -> Matrix {
        self.features.encode(&self.schema, rows)
    }

    /// For each target, a prediction for each complete lab row.
    pub fn predict(&self, rows: &Matrix) -> Vec<Vec<Prediction>> {
        self.predict_under(&self.schema, rows)
    }

    /// As [`Self::predict`], for rows whose `schema` may have levels and elements that training never saw.
    pub fn predict_under(&self, schema: &Schema, rows: &Matrix) -> Vec<Vec<Prediction>> {
        self.predict_in_groups(schema, rows, &[])
    }

    /// As [`Self::predict_under`]. A row for which `groups` names a known group gets that group's offset.
    pub fn predict_in_groups(&self, schema: &Schema, rows: &Matrix, groups: &[Option<usize>]) -> Vec<Vec<Prediction>> {
        let x = self.features.encode(schema, rows);
        let predict = |target: &TargetModel| {
            let mut predictions = target.predictor.predict_on_scale(&x);
            let remoteness = target.own_reach.iter().flat_map(|reach| reach.measure(&x));
            predictions.iter_mut().zip(remoteness).for_each(|(found, far)| found.outside = far.outside);
            let is_strange = self.strangeness(schema, &target.measured);
            predictions.iter_mut().zip(rows.iter_rows()).for_each(|(found, row)| found.outside |= is_strange(row));
            target.predictor.place_in_groups(&mut predictions, groups);
            self.allow_for_blanks(schema, rows, target, &mut predictions);
            target.shown(predictions.into_iter().map(|found| found.off(target.scale())).collect())
        };
        self.targets.iter().map(predict).collect()
    }

    /// A blank counts as a typical value. Its interval grows by how far training rows' values would move the prediction.
    fn allow_for_blanks(&self, schema: &Schema, rows: &Matrix, target: &TargetModel, predictions: &mut [Prediction]) {
        let known = &target.measured.rows;
        let is_seldom_blank = |&variable: &usize| {
            let blanks = known.iter().filter(|&&row| self.rows[(row, variable)].is_nan()).count();
            (blanks as f64) < SELDOM_BLANK * known.len() as f64
        };
        let expected: Vec<usize> = (0..self.rows.cols()).filter(is_seldom_blank).collect();
        let gappy: Vec<usize> =
            (0..rows.rows()).filter(|&row| expected.iter().any(|&variable| rows[(row, variable)].is_nan())).collect();
        if gappy.is_empty() {
            return;
        }
        let filled_from = |&donor: &usize| {
            let mut filled = rows.select_rows(&gappy);
            for row in 0..filled.rows() {
                let row = filled.row_mut(row);
                for &variable in &expected {
                    if row[variable].is_nan() {
                        row[variable] = self.rows[(donor, variable)];
                    }
                }
                schema.complete(row);
            }
            target.predictor.fitted.predict_on_scale(&self.features.encode(schema, &filled))
        };
        let others: Vec<Vec<f64>> = known.iter().step_by(known.len().div_ceil(DONORS)).map(filled_from).collect();
        for (at, &row) in gappy.iter().enumerate() {
            let found = &mut predictions[row];
            let doubt = root_mean_square(others.iter().map(|other| other[at] - found.mean));
            *found = Prediction {
                sd_of_mean: found.sd_of_mean.hypot(doubt),
                ..found.widened(found.sd.hypot(doubt) / found.sd)
            };
        }
    }

    /// Tells the rows with a level or an element that none of the measured rows had.
    fn strangeness(&self, schema: &Schema, measured: &Measured) -> impl Fn(&[f64]) -> bool + use<> {
        let known = self.schema.variables.len();
        let unseen_levels = |(variable, levels): (usize, usize)| {
            let mut unseen = vec![true; levels];
            let seen = measured.rows.iter().map(|&row| self.rows[(row, variable)]).filter(|level| !level.is_nan());
            seen.for_each(|level| unseen[level as usize] = false);
            (variable, unseen)
        };
        let categories =
            schema.variables[..known].iter().enumerate().filter_map(|(at, variable)| match &variable.kind {
                Kind::Category { levels } => Some((at, levels.len())),
                Kind::Number { .. } => None,
            });
        let categories: Vec<(usize, Vec<bool>)> = categories.map(unseen_levels).collect();
        move |row| {
            row[known..].iter().any(|&amount| amount > 0.0)
                || categories.iter().any(|(at, unseen)| !row[*at].is_nan() && unseen[row[*at] as usize])
        }
    }
}
