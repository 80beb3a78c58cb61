//! Every error figure of a campaign round by round, and several campaigns laid over one another.

use jominy_campaign::status::{Outcome, Score, TargetStatus};
use serde_json::json;

use super::fit::metric_cells;
use crate::figure::{Axis, Colour, Layer, Xy};
use crate::numbers::{label, number};
use crate::{Figure, Section, Table, Words};

/// A row for each round of each campaign. The names are left out for a campaign alone.
pub(super) fn every_metric(campaigns: &[(&str, &TargetStatus)], words: &Words) -> Table {
    let is_named = campaigns.len() > 1;
    let row = |name: &str, target: &TargetStatus, score: &Score| {
        let best = target.progress.iter().find(|step| step.round == score.round).and_then(|step| step.best);
        let about =
            is_named.then(|| name.to_owned()).into_iter().chain([score.round.to_string(), score.count.to_string()]);
        about
            .chain(metric_cells(&score.metrics).map(|(_, cell)| cell))
            .chain([number(best.unwrap_or(f64::NAN))])
            .collect::<Vec<_>>()
    };
    let rows =
        campaigns.iter().flat_map(|&(name, target)| target.scores.iter().map(move |score| row(name, target, score)));
    let first = campaigns.iter().find_map(|(_, target)| target.scores.first());
    let metrics =
        first.into_iter().flat_map(|score| metric_cells(&score.metrics)).map(|(name, _)| format!("metric.{name}"));
    let about =
        is_named.then_some("campaigns.name").into_iter().chain(["status.round", "status.measured"]).map(String::from);
    Table::new(about.chain(metrics).chain(["status.best_measured".into()]).map(|key| words.get(&key))).rows(rows)
}

/// A section for each target that some other campaign has too.
pub(super) fn overlaid(outcome: &Outcome, words: &Words) -> Vec<Section> {
    let section = |own: &TargetStatus| {
        let all = [outcome].into_iter().chain(&outcome.beside);
        let same = all
            .filter_map(|each| Some((&*each.study, each.targets.iter().find(|target| target.target == own.target)?)));
        let campaigns: Vec<(&str, &TargetStatus)> = same.collect();
        (campaigns.len() > 1).then(|| {
            Section::new(words.fill("campaigns.title", json!({ "target": own.name })))
                .table(every_metric(&campaigns, words))
                .figure(figure(own, &campaigns, words))
                .note(words.get("campaigns.note"))
        })
    };
    outcome.targets.iter().filter_map(section).collect()
}

fn figure(own: &TargetStatus, campaigns: &[(&str, &TargetStatus)], words: &Words) -> Figure {
    let mut rounds: Vec<u32> =
        campaigns.iter().flat_map(|(_, target)| &target.progress).map(|step| step.round).collect();
    rounds.sort_unstable();
    rounds.dedup();
    let panel = |axis: Axis, value: &dyn Fn(&TargetStatus, u32) -> Option<f64>| {
        let lines = campaigns.iter().enumerate().flat_map(|(at, (name, target))| {
            let places = || (0..rounds.len()).map(|place| place as f64);
            let values: Vec<f64> = rounds.iter().map(|&round| value(target, round).unwrap_or(f64::NAN)).collect();
            let colour = Colour::Series(at);
            [
                Layer::line(places(), &values).colour(colour),
                Layer::points(places(), &values).colour(colour).label(*name),
            ]
        });
        let across = Axis::new(words.get("status.round")).categories(rounds.iter().map(u32::to_string));
        (String::new(), Xy::new(across, axis).layers(lines))
    };
    let axis = |key: &str| Axis::new(label(&words.get(key), own.unit.as_deref()));
    let panels = [
        panel(axis("status.best_measured"), &|target, round| {
            target.progress.iter().find(|step| step.round == round)?.best
        }),
        panel(axis("metric.rmse").including(0.0), &|target, round| {
            Some(target.scores.iter().find(|score| score.round == round)?.rmse)
        }),
    ];
    Figure::panels(format!("campaigns-{}", own.name), words.get("campaigns.figure"), panels)
}
