//! The chances of a result that is a word. Each word is learnt against the rest, and the chances are scaled to add up to 1.

use indexmap::IndexMap;
use jominy_base::{Matrix, Progress};
use jominy_data::dataset::Target;
use jominy_data::{Dataset, Observation, Spec};
use jominy_learn::Procedure;
use serde::Serialize;

use crate::pipeline::WordModel;
use crate::{Error, Pipeline};

/// No word is ever called impossible.
pub(crate) const LEAST_CHANCE: f64 = 1e-4;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct WordPrediction {
    /// The likeliest.
    pub word: String,
    pub chances: IndexMap<String, f64>,
}

impl WordModel {
    /// `target` has an observation for each of the dataset's rows.
    pub fn fit(dataset: &Dataset, target: &Target, spec: &Spec, progress: &Progress) -> Result<Self, Error> {
        let mut counts = vec![0; target.words.len()];
        target.word_places().flatten().for_each(|place| counts[place] += 1);
        let modelled = modelled(&counts, target.spec.allowed_words(&target.words).as_deref());
        let indicator = |&word: &usize| {
            let seen = |place: Option<usize>| {
                place.map_or(Observation::Missing, |place| Observation::exact(f64::from(place == word)))
            };
            let name = chance_name(&target.name, &target.words[word]);
            let mut indicator = Target::default();
            indicator.header.clone_from(&name);
            indicator.name = name;
            indicator.observations = target.word_places().map(seen).collect();
            indicator
        };
        let indicators = Dataset {
            targets: modelled.iter().map(indicator).collect(),
            word_targets: Vec::new(),
            computed: Vec::new(),
            ..dataset.clone()
        };
        let procedure = Procedure { chances: true, error_input: false, ..spec.model.procedure()? };
        Ok(Self {
            header: target.header.clone(),
            name: target.name.clone(),
            spec: target.spec.clone(),
            words: target.words.clone(),
            chances: Pipeline::of_numbers(&indicators, spec, procedure, progress)?,
            counts,
            modelled,
        })
    }

    /// Each word's chance, from those of the modelled words. Words never seen share what Laplace's rule leaves them.
    pub fn complete(&self, modelled: &[f64]) -> Vec<f64> {
        let rest = 1.0 - modelled.iter().sum::<f64>();
        let of_seen = |word: usize| self.modelled.iter().position(|&own| own == word).map_or(rest, |at| modelled[at]);
        let mut chances: Vec<f64> = (0..self.words.len())
            .map(|word| if self.counts[word] > 0 { of_seen(word).max(LEAST_CHANCE) } else { 0.0 })
            .collect();
        let scale = (1.0 - self.chance_of_unseen()) / chances.iter().sum::<f64>();
        let unseen = self.counts.iter().filter(|&&count| count == 0).count() as f64;
        for (chance, &count) in chances.iter_mut().zip(&self.counts) {
            *chance = if count > 0 { *chance * scale } else { self.chance_of_unseen() / unseen };
        }
        chances
    }

    pub fn chance_of_unseen(&self) -> f64 {
        if self.counts.contains(&0) { 1.0 / (self.counts.iter().sum::<usize>() + 2) as f64 } else { 0.0 }
    }

    /// `x` holds encoded rows. Gives each row's chance of each word.
    pub fn chances_at(&self, x: &Matrix) -> Vec<Vec<f64>> {
        let columns: Vec<Vec<f64>> = self.chances.targets.iter().map(|part| part.predictor.fitted.predict(x)).collect();
        (0..x.rows()).map(|row| self.complete(&columns.iter().map(|column| column[row]).collect::<Vec<_>>())).collect()
    }

    pub fn predict(&self, x: &Matrix) -> Vec<WordPrediction> {
        let prediction = |chances: Vec<f64>| WordPrediction {
            word: self.words[likeliest(&chances)].clone(),
            chances: self.words.iter().cloned().zip(chances).collect(),
        };
        self.chances_at(x).into_iter().map(prediction).collect()
    }
}

/// The words that need a model. Of two that were seen one will do: the allowed one, since it is what gets explained.
pub(crate) fn modelled(counts: &[usize], allowed: Option<&[bool]>) -> Vec<usize> {
    let seen: Vec<usize> = (0..counts.len()).filter(|&word| counts[word] > 0).collect();
    match seen[..] {
        [] | [_] => Vec::new(),
        [first, _] if allowed.is_some_and(|allowed| allowed[first]) => vec![first],
        [_, second] => vec![second],
        _ => seen,
    }
}

pub(crate) fn chance_name(target: &str, word: &str) -> String {
    format!("P({target} = {word})")
}

pub(crate) fn likeliest(chances: &[f64]) -> usize {
    (0..chances.len()).rev().max_by(|&a, &b| chances[a].total_cmp(&chances[b])).unwrap_or(0)
}
