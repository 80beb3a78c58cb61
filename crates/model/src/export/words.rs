//! The chances of a target of words, as `WordModel::complete` gives them.

use super::source::Source;
use crate::pipeline::WordModel;
use crate::words::LEAST_CHANCE;

impl Source {
    /// The lines that fill in `outputs`, one for each word.
    pub(super) fn word_chances(&mut self, model: &WordModel, outputs: &[String]) -> Vec<String> {
        let (seen, unseen): (Vec<usize>, Vec<usize>) = (0..outputs.len()).partition(|&word| model.counts[word] > 0);
        let out = |word: &usize| format!("out[{}]", outputs[*word]);
        let mut lines = Vec::new();
        for (word, part) in model.modelled.iter().zip(&model.chances.targets) {
            lines.push(format!("{} = {}(x);", out(word), self.fitted(&part.predictor.fitted, &outputs[*word])));
        }
        let rest: String = model.modelled.iter().map(|word| format!(" - {}", out(word))).collect();
        lines.extend(
            seen.iter().filter(|word| !model.modelled.contains(word)).map(|word| format!("{} = 1{rest};", out(word))),
        );
        lines.extend(
            seen.iter().map(|word| format!("{0} = greatest_of({0}, {1});", out(word), self.number(LEAST_CHANCE))),
        );

        let total = seen.iter().map(out).collect::<Vec<_>>().join(" + ");
        let scaled: String = seen.iter().map(|word| format!(" {} *= scale;", out(word))).collect();
        lines.push(format!(
            "{{ const real scale = {} / ({total});{scaled} }}",
            self.number(1.0 - model.chance_of_unseen())
        ));
        let each = model.chance_of_unseen() / unseen.len() as f64;
        lines.extend(unseen.iter().map(|word| format!("{} = {};", out(word), self.number(each))));
        lines
    }
}
