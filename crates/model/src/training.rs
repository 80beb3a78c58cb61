//! Fits a pipeline to every target of a dataset, of numbers and of words.

use jominy_base::Progress;
use jominy_data::{Dataset, Spec};

use crate::pipeline::WordModel;
use crate::{Error, Pipeline};

impl Pipeline {
    pub fn fit(dataset: &Dataset, spec: &Spec, progress: &Progress) -> Result<Self, Error> {
        dataset.check()?;
        let mut pipeline = Self::of_numbers(dataset, spec, spec.model.procedure()?, progress)?;
        for target in &dataset.word_targets {
            pipeline.word_targets.push(WordModel::fit(dataset, target, spec, progress)?);
        }
        Ok(pipeline)
    }
}
