//! The next batch: a table of experiments with their predictions and reasons, and the sheet to fill in.

use jominy_campaign::suggest::{Experiment, Outcome, Reason};
use jominy_study::Notice;
use jominy_table::Sheet;
use serde_json::json;

use super::recipes::Listed;
use super::{first_page, precedent};
use crate::{Describe, Figure, Section, Words, caps};

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let (tone, verdict) = first_page::verdict(self, words);
        let section = Section::new(words.get("suggest.title")).verdict(tone, verdict);
        let listed = listed(self);
        let mut section = listed.tables(section, &words.get("suggest.why"), &reasons(self, words), words);
        for demand in self.targets.iter().filter(|demand| !demand.spec.limits_words()) {
            let title = words.fill("suggest.figure", json!({ "target": demand.name }));
            let figure = Figure::new(format!("next-{}", demand.name), title, listed.intervals(demand, words));
            section = section.figure(figure.caption(words.get("suggest.caption")));
        }
        let method = words.fill("suggest.method", json!({ "strategy": self.strategy, "model": self.model }));
        let next = words.get(if self.round.is_some() { "experiments.record" } else { "experiments.append" });
        vec![
            section
                .note(words.sentences([method, next]))
                .note(caps::said(self.targets.iter().flat_map(|target| &target.caps), words)),
        ]
    }

    fn sheet(&self, words: &Words) -> Option<Sheet> {
        let mut sheet = listed(self).sheet();
        let in_full = |(each, reason): (&Experiment, String)| {
            reason + &precedent::in_full(&each.recipe, words).unwrap_or_default()
        };
        sheet.add_result("reason", self.experiments.iter().zip(reasons(self, words)).map(in_full));
        Some(sheet)
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.clone()
    }
}

fn listed(outcome: &Outcome) -> Listed<'_> {
    let (ids, recipes) = outcome.experiments.iter().map(|each| (each.id.clone(), &each.recipe)).unzip();
    Listed { ids, recipes, inputs: &outcome.inputs, is_ledgered: outcome.round.is_some() }
}

fn reasons(outcome: &Outcome, words: &Words) -> Vec<String> {
    let reason = |each: &Experiment| {
        let explores =
            matches!(each.reason, Reason::LeastKnown | Reason::FillsGap | Reason::SpreadOut | Reason::Random);
        let own = each.recipe.precedent.as_ref().and_then(|found| precedent::reason(found, explores, words));
        words.fill("suggest.because", json!({ "reason": each.reason, "own": own }))
    };
    outcome.experiments.iter().map(reason).collect()
}
