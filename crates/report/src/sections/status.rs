//! Where a campaign stands: its rounds, each target's predictions against what was measured, and whether to go on.

use jominy_campaign::ledger::Change;
use jominy_campaign::status::{Best, Outcome, Point, RoundStatus, Score, TargetStatus};
use jominy_study::Notice;
use jominy_table::Sheet;
use serde_json::json;

use super::campaigns;
use super::recipes::measurement;
use super::record::{cell, describe_change};
use crate::figure::{Axis, Layer, Xy};
use crate::numbers::{MISSING, interval, rounded, significant, with_unit};
use crate::{Describe, Fact, Figure, Section, Table, Tone, Words};

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let targets = self.targets.iter().map(|target| target_section(target, words));
        let targets = targets.filter(|section| !section.blocks.is_empty());
        [overview(self, words)].into_iter().chain(targets).chain(campaigns::overlaid(self, words)).collect()
    }

    fn sheet(&self, _: &Words) -> Option<Sheet> {
        Some(self.sheet.clone())
    }

    fn heading(&self, words: &Words) -> Option<(String, String)> {
        Some((self.study.clone(), words.get("status.subtitle")))
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.clone()
    }
}

fn headers<const N: usize>(keys: [&str; N], words: &Words) -> Table {
    Table::new(keys.map(|key| words.get(&format!("status.{key}"))))
}

fn overview(outcome: &Outcome, words: &Words) -> Section {
    let (tone, key) = match (outcome.go_on, outcome.pending, outcome.measured) {
        (_, 1.., _) => (Tone::Neutral, "status.wait"),
        (Some(false), ..) => (Tone::Good, "status.stop"),
        (Some(true), ..) => (Tone::Neutral, "status.go_on"),
        (None, _, 0) => (Tone::Neutral, "status.start"),
        (None, ..) => (Tone::Caution, "status.no_goal"),
    };
    let counts = [
        ("measured", outcome.measured),
        ("pending", outcome.pending),
        ("failed", outcome.failed),
        ("skipped", outcome.skipped),
    ];
    let facts = counts.into_iter().enumerate().filter(|(at, (_, count))| *at < 2 || *count > 0);
    let round = |status: &RoundStatus| {
        let RoundStatus { round, measured, pending, failed, skipped } = status;
        let about = [round.round.to_string(), round.time.chars().take(10).collect(), round.strategy.clone()];
        about.into_iter().chain([measured, pending, failed, skipped].map(usize::to_string))
    };
    let rounds = headers(["round", "date", "strategy", "measured", "pending", "failed", "skipped"], words);
    let change = |change: &Change| {
        let undone = if change.undone { words.get("answer.yes") } else { String::new() };
        [
            change.revision.to_string(),
            change.time.replace(['T', 'Z'], " ").trim().into(),
            describe_change(change, words),
            undone,
        ]
    };
    let changes = headers(["revision", "time", "change", "undone"], words).rows(outcome.changes.iter().map(change));
    let ids = Some(&outcome.incomplete_ids).filter(|ids| !ids.is_empty());
    let incomplete = ids.map(|ids| words.fill("record.incomplete", json!({ "ids": ids })));
    Section::new(words.get("status.title"))
        .verdict(tone, words.fill(key, json!({ "pending": outcome.pending })))
        .facts(facts.map(|(_, (key, count))| Fact::new(words.get(&format!("status.{key}")), count.to_string())))
        .table(rounds.rows(outcome.rounds.iter().map(round)))
        .paragraph(words.fill("status.waiting", json!({ "ids": outcome.pending_ids })))
        .paragraph(incomplete.unwrap_or_default())
        .detail(Section::new(words.get("status.history")).table(changes))
}

fn target_section(target: &TargetStatus, words: &Words) -> Section {
    let quantity = |value: f64| with_unit(significant(value, 2), target.unit.as_deref());
    let fields = json!({
        "advice": target.advice,
        "noise": target.measurement_error.map(quantity),
        "rmse": target.scores.last().map(|score| quantity(score.rmse)),
    });
    let mut section = Section::new(&target.target);
    if let Some((advice, name)) = target.advice.zip(fields["advice"].as_str()) {
        let tone = if advice.goes_on() { Tone::Neutral } else { Tone::Good };
        section = section.verdict(tone, words.fill(&format!("advice.{name}"), fields.clone()));
    }
    section = section.table(best_table(target, words));
    if target.best_predicted.is_some() {
        section = section.note(words.get("status.best_note"));
    }
    if !target.scores.is_empty() {
        let score = |score: &Score| {
            let inside = format!("{} / {}", score.inside, score.count);
            [score.round.to_string(), significant(score.rmse, 3), rounded(score.bias, score.rmse), inside]
        };
        let noise = match target.scatter.filter(|_| target.measurement_error.is_some()) {
            Some(scatter) if scatter.specimens.is_some() => "status.noise_of_specimens",
            Some(_) => "status.noise_of_readings",
            None => "status.noise_unknown",
        };
        section = section
            .heading(words.get("status.scores"))
            .table(headers(["round", "rmse", "bias", "inside"], words).rows(target.scores.iter().map(score)))
            .note(words.sentences([words.get("status.scores_note"), words.fill(noise, fields)]))
            .figure(parity(target, words))
            .figure(errors(target, words))
            .detail(
                Section::new(words.get("campaigns.every_metric"))
                    .table(campaigns::every_metric(&[("", target)], words)),
            );
    }
    if target.progress.iter().filter(|step| step.best.is_some()).count() > 1 {
        section = section.figure(progress(target, words));
    }
    section
}

/// The two side by side, with a row for each input.
fn best_table(target: &TargetStatus, words: &Words) -> Table {
    let both = [("status.best_measured", &target.best_measured), ("status.best_predicted", &target.best_predicted)];
    let (titles, bests): (Vec<_>, Vec<&Best>) =
        both.iter().filter_map(|(key, best)| Some((words.get(key), best.as_ref()?))).unzip();
    let Some(first) = bests.first() else { return Table::default() };
    let row = |label: String, text: &dyn Fn(&Best) -> Option<String>| -> Vec<String> {
        [label].into_iter().chain(bests.iter().map(|best| text(best).unwrap_or_else(|| MISSING.into()))).collect()
    };
    let name =
        |best: &Best| best.id.clone().or_else(|| Some(words.fill("status.table_row", json!({ "row": best.row? }))));
    let predicted = |best: &Best| {
        best.predicted
            .map(|it| format!("{} ({})", rounded(it.mean, (it.high - it.low) / 2.0), interval(it.low, it.high)))
    };
    let inputs =
        first.inputs.keys().map(|header| row(header.clone(), &|best| Some(cell(best.inputs.get(header)?.as_ref()))));
    Table::new([String::new()].into_iter().chain(titles))
        .row(row(words.get("status.experiment"), &name))
        .row(row(words.get("status.measured_value"), &|best| Some(measurement(best.measured?, best.bound))))
        .rows(first.predicted.map(|_| row(words.get("status.predicted_value"), &predicted)))
        .rows(inputs)
}

fn parity(target: &TargetStatus, words: &Words) -> Figure {
    let round = |points: &[Point]| {
        let each = |part: fn(&Point) -> f64| points.iter().map(part);
        Layer::points(each(|point| point.measured), each(|point| point.predicted.mean))
            .error_bars(each(|point| point.predicted.low), each(|point| point.predicted.high))
            .label(words.fill("status.round_number", json!({ "round": points[0].round })))
    };
    let fields = json!({ "target": target.target });
    let chart =
        Xy::new(words.fill("status.measured_axis", fields.clone()), words.fill("status.predicted_axis", fields))
            .layer(Layer::diagonal())
            .layers(target.points.chunk_by(|one, other| one.round == other.round).map(round));
    Figure::new(format!("rounds-{}", target.name), words.get("status.parity"), chart)
        .caption(words.get("status.parity_caption"))
}

fn errors(target: &TargetStatus, words: &Words) -> Figure {
    let rounds =
        Axis::new(words.get("status.round")).categories(target.scores.iter().map(|score| score.round.to_string()));
    let error = Axis::new(crate::numbers::label(&words.get("status.rmse"), target.unit.as_deref())).including(0.0);
    let columns =
        Layer::columns((0..target.scores.len()).map(|at| at as f64), target.scores.iter().map(|score| score.rmse));
    let floor =
        target.measurement_error.map(|floor| Layer::horizontal(floor).label(words.get("status.measurement_error")));
    let chart = Xy::new(rounds, error).layer(columns).layers(floor);
    Figure::new(format!("error-by-round-{}", target.name), words.get("status.errors"), chart)
        .caption(words.get("status.errors_caption"))
}

fn progress(target: &TargetStatus, words: &Words) -> Figure {
    let name = |round: u32| if round == 0 { words.get("status.before") } else { round.to_string() };
    let rounds = Axis::new(words.get("status.round")).categories(target.progress.iter().map(|step| name(step.round)));
    let places = (0..target.progress.len()).map(|at| at as f64);
    let bests = target.progress.iter().map(|step| step.best.unwrap_or(f64::NAN));
    let chart = Xy::new(rounds, &target.target)
        .layer(Layer::line(places.clone(), bests.clone()))
        .layer(Layer::points(places, bests));
    Figure::new(format!("best-by-round-{}", target.name), words.get("status.progress"), chart)
}
