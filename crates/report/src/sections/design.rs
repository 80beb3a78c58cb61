//! A first design: its runs, how they cover the inputs, and the sheet to fill in.

use jominy_campaign::design::Outcome;
use jominy_study::Notice;
use jominy_table::Sheet;
use serde_json::json;

use super::experiments::{Inputs, with_blank_results, with_ids};
use crate::figure::{Layer, Xy};
use crate::{Describe, Figure, Section, Tone, Words};

/// Four inputs make six pairs.
const MOST_DRAWN: usize = 4;

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let inputs = Inputs::new(&self.inputs);
        let replicates = (self.replicates > 1).then_some(self.replicates);
        let centre = (self.centre_repeats > 0).then_some(self.centre_repeats);
        let fields = json!({ "count": self.distinct, "method": self.method, "replicates": replicates, "terms": self.terms, "centre": centre });
        let section = Section::new(words.get("design.title"))
            .verdict(Tone::Neutral, words.fill("design.verdict", fields))
            .table(inputs.table(self.experiments.iter().map(|experiment| &experiment.id)))
            .paragraph(inputs.common(words))
            .figure(pairs(&self.free[..self.free.len().min(MOST_DRAWN)], words))
            .note(words.get(if self.round.is_some() { "experiments.record" } else { "experiments.append" }));
        vec![section]
    }

    fn sheet(&self, _: &Words) -> Option<Sheet> {
        let sheet =
            with_ids(&self.inputs, self.experiments.iter().map(|experiment| &experiment.id), self.round.is_some());
        Some(with_blank_results(sheet, self.targets.iter()))
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.clone()
    }
}

fn pairs(inputs: &[(String, Vec<f64>)], words: &Words) -> Figure {
    let pairs = (0..inputs.len()).flat_map(|y| (0..y).map(move |x| (&inputs[x], &inputs[y])));
    let panels =
        pairs.map(|((x, xs), (y, ys))| (String::new(), Xy::new(x.as_str(), y.as_str()).layer(Layer::points(xs, ys))));
    Figure::panels("design", words.get("design.figure"), panels).caption(words.get("design.caption"))
}
