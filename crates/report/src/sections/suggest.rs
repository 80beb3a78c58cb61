//! The next batch: a table of experiments with their predictions and reasons, and the sheet to fill in.

use jominy_study::Notice;
use jominy_study::learn::Prediction;
use jominy_study::suggest::{Experiment, Outcome, Reason, Wanted};
use jominy_table::{Sheet, Value};
use serde_json::json;

use super::experiments::{Inputs, with_blank_results, with_ids};
use crate::figure::Bars;
use crate::numbers::{interval, label, number, percent, rounded, with_unit};
use crate::{Describe, Figure, Section, Table, Tone, Words};

/// The sheet has them all.
const MOST_DRAWN: usize = 40;

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let inputs = Inputs::new(&self.inputs);
        let outside = self.experiments.iter().filter(|experiment| experiment.outside).count();
        let mut section = Section::new(words.get("suggest.title"))
            .verdict(Tone::Neutral, verdict(self, words))
            .table(inputs.table(self.experiments.iter().map(|experiment| &experiment.id)))
            .paragraph(inputs.common(words))
            .table(predictions(self, words));
        if outside > 0 {
            section = section.note(words.fill("suggest.outside_note", json!({ "rows": outside })));
        }
        section = self.targets.iter().fold(section, |section, wanted| section.figure(figure(self, wanted, words)));
        let method = words.fill("suggest.method", json!({ "strategy": self.strategy, "model": self.model }));
        let next = words.get(if self.round.is_some() { "experiments.record" } else { "experiments.append" });
        vec![section.note(words.sentences([method, next]))]
    }

    fn sheet(&self, words: &Words) -> Option<Sheet> {
        let experiments = &self.experiments;
        let sheet = with_ids(&self.inputs, experiments.iter().map(|experiment| &experiment.id), self.round.is_some());
        let mut sheet = with_blank_results(sheet, self.targets.iter().map(|wanted| &wanted.target));
        for Wanted { target, .. } in &self.targets {
            let mut push = |suffix: &str, part: fn(&Prediction) -> f64| {
                let found = experiments.iter().map(|experiment| &experiment.predictions[target]);
                sheet.push_column(
                    format!("{target}_{suffix}"),
                    found.map(|found| as_shown(rounded(part(found), found.sd))),
                );
            };
            push("pred", |found| found.mean);
            push("sd", |found| found.sd);
            push("low", |found| found.low);
            push("high", |found| found.high);
        }
        for name in experiments.first().iter().flat_map(|first| first.computed.keys()) {
            sheet.push_column(
                name,
                experiments.iter().map(|experiment| as_shown(format!("{:.9e}", experiment.computed[name]))),
            );
        }
        if experiments.iter().any(|experiment| experiment.chance.is_some()) {
            let chances =
                experiments.iter().map(|experiment| experiment.chance.map(|chance| (chance * 1e3).round() / 1e3));
            sheet.push_column("chance", chances);
        }
        sheet.push_column("outside", experiments.iter().map(|experiment| f64::from(experiment.outside)));
        sheet.push_column("reason", experiments.iter().map(|experiment| reason(experiment.reason, words)));
        Some(sheet)
    }

    fn notices(&self) -> &[Notice] {
        &self.notices
    }
}

fn as_shown(text: String) -> Value {
    text.parse::<f64>().ok().into()
}

fn reason(reason: Reason, words: &Words) -> String {
    words.fill("suggest.because", json!({ "reason": reason }))
}

fn verdict(outcome: &Outcome, words: &Words) -> String {
    let mut sentences = vec![words.fill("suggest.verdict", json!({ "count": outcome.experiments.len() }))];
    for wanted in &outcome.targets {
        let (Some(sense), Some(best)) = (wanted.spec.sense(), wanted.best_measured) else { continue };
        let merit = |experiment: &&Experiment| sense.merit(experiment.predictions[&wanted.target].mean);
        let Some(top) = outcome.experiments.iter().max_by(|a, b| merit(a).total_cmp(&merit(b))) else { continue };
        let (found, unit) = (top.predictions[&wanted.target], wanted.unit.as_deref());
        let (predicted, best) = (with_unit(rounded(found.mean, found.sd), unit), with_unit(number(best), unit));
        let range = interval(found.low, found.high);
        let fields =
            json!({ "target": wanted.name, "id": top.id, "predicted": predicted, "range": range, "best": best });
        sentences.push(words.fill("suggest.best", fields));
    }
    let chances = outcome.experiments.iter().filter_map(|experiment| Some((experiment.chance?, &experiment.id)));
    let likeliest = chances.max_by(|a, b| a.0.total_cmp(&b.0));
    sentences
        .extend(likeliest.map(|(chance, id)| words.fill("suggest.likeliest", json!({ "id": id, "chance": chance }))));
    words.sentences(sentences)
}

fn predictions(outcome: &Outcome, words: &Words) -> Table {
    let Some(first) = outcome.experiments.first() else { return Table::default() };
    let of_target = |wanted: &Wanted| [wanted.target.clone(), words.get("predict.interval")];
    let headers = ["id".to_owned()].into_iter().chain(outcome.targets.iter().flat_map(of_target));
    let headers =
        headers.chain(first.computed.keys().cloned()).chain(first.chance.map(|_| words.get("suggest.chance")));
    let row = |experiment: &Experiment| {
        let found = experiment.predictions.values();
        let mut cells = vec![experiment.id.clone()];
        cells.extend(found.flat_map(|found| [rounded(found.mean, found.sd), interval(found.low, found.high)]));
        cells.extend(experiment.computed.values().map(|&value| number(value)).chain(experiment.chance.map(percent)));
        cells.push(reason(experiment.reason, words) + if experiment.outside { " *" } else { "" });
        cells
    };
    Table::new(headers.chain([words.get("suggest.why")])).rows(outcome.experiments.iter().map(row))
}

fn figure(outcome: &Outcome, wanted: &Wanted, words: &Words) -> Figure {
    let drawn = &outcome.experiments[..outcome.experiments.len().min(MOST_DRAWN)];
    let part = |part: fn(&Prediction) -> f64| {
        drawn.iter().map(move |experiment| part(&experiment.predictions[&wanted.target]))
    };
    let mut chart =
        Bars::new(label(&wanted.name, wanted.unit.as_deref()), drawn.iter().map(|experiment| &experiment.id))
            .series("", part(|found| found.mean))
            .error_bars(part(|found| found.low), part(|found| found.high))
            .dots();
    let (low, high) = wanted.spec.limits();
    let lines = [
        ("best_measured", wanted.best_measured),
        ("aim", wanted.spec.aim),
        ("at_least", Some(low)),
        ("at_most", Some(high)),
    ];
    for (name, value) in lines {
        if let Some(value) = value.filter(|value| value.is_finite()) {
            chart = chart.reference(words.get(&format!("suggest.line.{name}")), value);
        }
    }
    let title = words.fill("suggest.figure", json!({ "target": wanted.name }));
    Figure::new(format!("next-{}", wanted.name), title, chart).caption(words.get("suggest.caption"))
}
