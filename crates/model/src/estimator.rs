//! A pipeline for callers that bring inputs and a target apart, as scikit-learn does.
//!
//! Such callers fit thousands of times and mostly want the mean, so the validation behind the intervals runs only
//! when one is first asked for.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use jominy_alloy::{DescriptorSet, Descriptors};
use jominy_base::{Matrix, Progress, Seed};
use jominy_data::dataset::Target;
use jominy_data::schema::{Kind, Schema, Variable};
use jominy_data::{Dataset, Observation, Spec};
use jominy_learn::Procedure;
use jominy_learn::{Fitted, Prediction, Scheme};
use jominy_table::Table;
use serde::{Deserialize, Serialize};

use crate::error::FeatureError;
use crate::features::Alloy;
use crate::measured::Measured;
use crate::model_file::{pack, unpack};
use crate::{Error, Features, Pipeline};

/// Rows of inputs, and nothing else.
pub enum Inputs {
    /// Numbers taken as they are, by position. NaN is a blank.
    Matrix(Matrix),
    /// Read as any table is, with categories and compositions, and matched by name.
    Table(Box<Table>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Estimator {
    /// It has no target yet.
    pub(crate) draft: Pipeline,
    header: String,
    measured: Measured,
    scheme: Option<Scheme>,
    fitted: Fitted,
    #[serde(skip)]
    calibrated: OnceLock<Arc<Pipeline>>,
}

/// One measured value for each row of the inputs.
pub struct Response {
    pub header: String,
    pub values: Vec<f64>,
    pub weights: Option<Vec<f64>>,
    pub groups: Option<Vec<usize>>,
}

impl Inputs {
    fn schema(&self, spec: &Spec) -> Result<Schema, Error> {
        match self {
            Self::Matrix(matrix) => {
                let variable = |at| Variable::new(&format!("x{at}"), Kind::Number { decimals: 6 });
                Ok(Schema { variables: (1..=matrix.cols()).map(variable).collect(), ..Schema::default() })
            }
            Self::Table(table) => {
                let inputs =
                    table.columns.iter().map(|column| (column.header.text.clone(), Default::default())).collect();
                Ok(Dataset::new(table, &Spec { inputs, ..spec.clone() }, None)?.schema)
            }
        }
    }

    /// Lab rows, under the schema as unseen levels and elements have widened it.
    fn rows<'a>(&'a self, schema: &'a Schema) -> Result<(Cow<'a, Schema>, Cow<'a, Matrix>), Error> {
        Ok(match self {
            Self::Matrix(matrix) => (Cow::Borrowed(schema), Cow::Borrowed(matrix)),
            Self::Table(table) => {
                let rows = schema.read(table)?;
                (Cow::Owned(rows.schema), Cow::Owned(rows.values))
            }
        })
    }
}

impl Estimator {
    pub fn fit(inputs: &Inputs, response: Response, spec: &Spec, progress: &Progress) -> Result<Self, Error> {
        Self::fit_by(spec.model.procedure()?, inputs, response, spec, progress)
    }

    pub(crate) fn fit_by(
        procedure: Procedure,
        inputs: &Inputs,
        response: Response,
        spec: &Spec,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let schema = inputs.schema(spec)?;
        let (schema, rows) = inputs.rows(&schema)?;
        let (kept, weights) = distinct_rows(&rows, &response);
        let draft = Pipeline {
            features: Features::new(&schema, spec)?,
            schema: schema.into_owned(),
            procedure,
            seed: Seed::new(spec.seed),
            rows: rows.select_rows(&kept),
            sheet_rows: kept.iter().map(|&row| row as u32 + 2).collect(),
            groups: response.groups.map(|groups| kept.iter().map(|&row| groups[row]).collect()),
            known_groups: None,
            conditions: Vec::new(),
            targets: Vec::new(),
            computed: Vec::new(),
            word_targets: Vec::new(),
            making: None,
            properties: Vec::new(),
        };
        let values = kept.iter().map(|&row| response.values[row]).collect();
        let mut target = Target::new(&response.header, Default::default());
        target.observations = response.values.iter().copied().map(Observation::exact).collect();
        let measured = Measured::exact(values, weights, target.scale_under(spec)?);
        let fitted = draft.procedure.fit(&draft.data(&measured), draft.seed, progress)?;
        Ok(Self {
            draft,
            header: response.header,
            measured,
            scheme: spec.model.cv,
            fitted,
            calibrated: OnceLock::new(),
        })
    }

    /// One target of a pipeline that is already calibrated.
    pub fn of(pipeline: &Pipeline, target: usize) -> Self {
        let model = pipeline.targets[target].clone();
        Self {
            draft: Pipeline { targets: Vec::new(), ..pipeline.clone() },
            header: model.header.clone(),
            measured: model.measured.clone(),
            scheme: Some(model.predictor.validation.scheme),
            fitted: model.predictor.fitted.clone(),
            calibrated: Arc::new(Pipeline { targets: vec![model], ..pipeline.clone() }).into(),
        }
    }

    pub fn fitted(&self) -> &Fitted {
        &self.fitted
    }

    pub fn predict(&self, inputs: &Inputs) -> Result<Vec<f64>, Error> {
        let (schema, rows) = inputs.rows(&self.draft.schema)?;
        Ok(self.fitted.predict(&self.draft.features.encode(&schema, &rows)))
    }

    pub fn predict_intervals(&self, inputs: &Inputs, progress: &Progress) -> Result<Vec<Prediction>, Error> {
        let (schema, rows) = inputs.rows(&self.draft.schema)?;
        Ok(self.pipeline(progress)?.predict_under(&schema, &rows).swap_remove(0))
    }

    /// The same model, validated and calibrated.
    pub fn pipeline(&self, progress: &Progress) -> Result<Arc<Pipeline>, Error> {
        if let Some(pipeline) = self.calibrated.get() {
            return Ok(pipeline.clone());
        }
        let observations = self.measured.values.iter().copied().map(Observation::exact).collect();
        let target = Target { observations, ..Target::new(&self.header, Default::default()) };
        target.check()?;
        let mut pipeline = self.draft.clone();
        pipeline.learn(&target, self.measured.clone(), self.scheme, progress)?;
        Ok(self.calibrated.get_or_init(|| Arc::new(pipeline)).clone())
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        pack(&(self, self.calibrated.get()))
    }

    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let (estimator, calibrated): (Self, Option<Arc<Pipeline>>) = unpack(name, bytes)?;
        Ok(Self { calibrated: calibrated.map_or_else(OnceLock::new, OnceLock::from), ..estimator })
    }
}

/// The rows that count, sorted, with exact repeats merged into one weight. Learners that draw rows at random then
/// give the same model whatever the rows' order, and whether a row is written twice or weighted 2.
fn distinct_rows(rows: &Matrix, response: &Response) -> (Vec<usize>, Vec<f64>) {
    let weight = |row: usize| response.weights.as_ref().map_or(1.0, |weights| weights[row]);
    let group = |row: usize| response.groups.as_ref().map(|groups| groups[row]);
    let order = |&a: &usize, &b: &usize| {
        let mut orders = rows.row(a).iter().zip(rows.row(b)).map(|(a, b)| a.total_cmp(b));
        let by_inputs = orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal);
        by_inputs.then_with(|| response.values[a].total_cmp(&response.values[b])).then_with(|| group(a).cmp(&group(b)))
    };
    let mut counted: Vec<usize> = (0..rows.rows()).filter(|&row| weight(row) > 0.0).collect();
    counted.sort_by(order);
    let repeats = counted.chunk_by(|a, b| order(a, b).is_eq());
    repeats.map(|repeats| (repeats[0], repeats.iter().map(|&row| weight(row)).sum::<f64>())).unzip()
}

/// Compositions to descriptors, for callers that bring their own model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Describer {
    schema: Schema,
    alloy: Alloy,
}

impl Describer {
    /// Descriptors that the element table cannot give for these rows' elements are left out.
    pub fn new(inputs: &Inputs, spec: &Spec, set: DescriptorSet) -> Result<Self, Error> {
        let mut spec = spec.clone();
        // Even a handful of formulas are then a composition, and no category.
        spec.model.descriptors = Some(true);
        let schema = inputs.schema(&spec)?;
        let alloy = Alloy::new(&schema, |elements| Descriptors::new(set, elements).without_gaps());
        Ok(Self { alloy: alloy.ok_or(FeatureError::DescriptorsNeedComposition)?, schema })
    }

    pub fn names(&self) -> &[String] {
        self.alloy.descriptors.names()
    }

    pub fn describe(&self, inputs: &Inputs) -> Result<Matrix, Error> {
        let (schema, rows) = inputs.rows(&self.schema)?;
        Ok(self.alloy.describe(&schema, &rows))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        Ok(unpack(name, bytes)?)
    }
}
