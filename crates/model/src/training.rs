//! Fits a pipeline to every target of a dataset, of numbers and of words.

use jominy_base::Progress;
use jominy_data::{Dataset, Spec};
use jominy_learn::Kind;

use crate::error::FeatureError;
use crate::pipeline::WordModel;
use crate::{Error, Pipeline};

impl Pipeline {
    pub fn fit(dataset: &Dataset, spec: &Spec, progress: &Progress) -> Result<Self, Error> {
        dataset.check()?;
        if spec.model.kind() == Kind::Equation && !dataset.others.is_empty() {
            return Err(FeatureError::EquationCannotBorrow.into());
        }
        let mut pipeline = Self::of_numbers(dataset, spec, spec.model.procedure()?, progress)?;
        for target in &dataset.word_targets {
            pipeline.word_targets.push(WordModel::fit(dataset, target, spec, progress)?);
        }
        Ok(pipeline)
    }
}
