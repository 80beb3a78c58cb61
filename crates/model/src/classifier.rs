//! An [`Estimator`] for a result that is a word. It too is validated only once it is wanted as a whole model.

use jominy_base::{Matrix, Progress};
use jominy_data::Spec;
use jominy_data::error::DataError;
use jominy_data::spec::TargetSpec;
use jominy_learn::Procedure;
use serde::{Deserialize, Serialize};

use crate::estimator::{Estimator, Inputs, Response};
use crate::model_file::{pack, unpack};
use crate::pipeline::WordModel;
use crate::words::{chance_name, modelled};
use crate::{Error, Pipeline};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Classifier {
    /// Its pipeline has no target yet.
    draft: WordModel,
    /// One for each modelled word.
    parts: Vec<Estimator>,
}

impl Classifier {
    /// The response's values are places among `words`.
    pub fn fit(
        inputs: &Inputs,
        response: &Response,
        words: Vec<String>,
        spec: &Spec,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let Response { header, values, weights, groups } = response;
        let is_counted = |row: usize| weights.as_ref().is_none_or(|weights| weights[row] > 0.0);
        let count =
            |word: usize| (0..values.len()).filter(|&row| values[row] == word as f64 && is_counted(row)).count();
        let counts: Vec<usize> = (0..words.len()).map(count).collect();
        let modelled = modelled(&counts, None);
        let procedure = Procedure { chances: true, ..spec.model.procedure()? };
        let part = |&word: &usize| {
            let values = values.iter().map(|&value| f64::from(value == word as f64)).collect();
            let response = Response {
                header: chance_name(header, &words[word]),
                values,
                weights: weights.clone(),
                groups: groups.clone(),
            };
            Estimator::fit_by(procedure.clone(), inputs, response, spec, progress)
        };
        let parts: Vec<Estimator> = modelled.iter().map(part).collect::<Result<_, _>>()?;
        let only =
            || DataError::OnlyOneWord { target: header.clone(), word: words.first().cloned().unwrap_or_default() };
        let chances = parts.first().ok_or_else(only)?.draft.clone();
        let spec = TargetSpec { words: words.clone(), ..TargetSpec::default() };
        Ok(Self {
            draft: WordModel { header: header.clone(), name: header.clone(), spec, words, counts, modelled, chances },
            parts,
        })
    }

    /// A row for each of the inputs', and a column for each word.
    pub fn chances(&self, inputs: &Inputs) -> Result<Matrix, Error> {
        let columns: Vec<Vec<f64>> = self.parts.iter().map(|part| part.predict(inputs)).collect::<Result<_, _>>()?;
        let modelled = Matrix::from_rows(columns[0].len(), columns).transposed();
        Ok(Matrix::from_rows(self.draft.words.len(), modelled.iter_rows().map(|row| self.draft.complete(row))))
    }

    /// The same model, validated.
    pub fn pipeline(&self, progress: &Progress) -> Result<Pipeline, Error> {
        let mut model = self.draft.clone();
        let rows = &mut model.chances.rows;
        // Each part has sorted and merged the rows by its own results.
        *rows = Matrix::zeros(0, rows.cols());
        model.chances.sheet_rows.clear();
        model.chances.groups.iter_mut().for_each(Vec::clear);
        for part in &self.parts {
            model.chances.append(&*part.pipeline(progress)?);
        }
        Ok(Pipeline { word_targets: vec![model], ..self.draft.chances.clone() })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        pack(self)
    }

    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        Ok(unpack(name, bytes)?)
    }
}

impl Pipeline {
    /// Takes over the rows and targets of a pipeline over the same features.
    fn append(&mut self, other: &Self) {
        for mut target in other.targets.iter().cloned() {
            target.measured.rows.iter_mut().for_each(|row| *row += self.rows.rows());
            self.targets.push(target);
        }
        other.rows.iter_rows().for_each(|row| self.rows.push_row(row));
        self.sheet_rows.extend(&other.sheet_rows);
        self.groups.iter_mut().for_each(|groups| groups.extend(other.groups.iter().flatten()));
    }
}
