//! Can the predictions be trusted?

use jominy_data::dataset::{Reason, Use};
use jominy_learn::{Metrics, Scheme, Skill};
use jominy_model::cliffs::Cliff;
use jominy_model::findings::{Member, Pattern};
use jominy_model::fit::{Accuracy, Outcome, Suspect};
use jominy_study::Notice;
use serde_json::json;

use super::{borrowing, equation};
use crate::figure::{Axis, Layer, Xy};
use crate::numbers::{self, fixed, label, number, percent, rounded, significant, with_unit};
use crate::{Describe, Fact, Figure, Section, Table, Tone, Words, caps};

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let section = |accuracy: &Accuracy| {
            let (tone, text) = verdict(accuracy, words);
            evidence(Section::new(title(accuracy, words)).verdict(tone, text), accuracy, words)
        };
        let mut sections: Vec<Section> = self.targets.iter().map(section).collect();
        sections.extend(self.word_targets.iter().map(|accuracy| super::word_targets::section(accuracy, words)));
        let last = sections.pop().map(|last| last.note(roles(self, words)));
        sections.extend(last);
        sections
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.iter().cloned().map(Notice::from).collect()
    }
}

/// What the model was given, and what it was not.
pub(super) fn roles(outcome: &Outcome, words: &Words) -> String {
    let headers = |uses: &[Use]| {
        let columns =
            outcome.columns.iter().filter(|column| uses.contains(&column.role) && column.reason != Reason::Target);
        columns.map(|column| column.header.clone()).collect::<Vec<_>>()
    };
    let fields = json!({
        "inputs": headers(&[Use::Input]),
        "conditions": headers(&[Use::Condition]),
        "group": headers(&[Use::Group]),
        "unused": headers(&[Use::Property, Use::Ignored]),
    });
    words.fill("fit.roles", fields).trim().to_owned()
}

pub(super) fn title(accuracy: &Accuracy, words: &Words) -> String {
    words.fill("fit.title", json!({ "target": accuracy.name }))
}

pub(super) fn verdict(accuracy: &Accuracy, words: &Words) -> (Tone, String) {
    let (tone, key) = match accuracy.skill {
        Skill::Good => (Tone::Good, "fit.verdict.good"),
        Skill::Fair => (Tone::Good, "fit.verdict.fair"),
        Skill::Weak => (Tone::Caution, "fit.verdict.weak"),
        Skill::None => (Tone::Bad, "fit.verdict.none"),
    };
    let factors = accuracy.factors;
    let miss =
        |error: f64, times: Option<f64>| times.map_or_else(|| amount(error, accuracy), |times| factor(times, words));
    let fields = json!({
        "target": accuracy.name,
        "error": miss(accuracy.metrics.rmse, factors.map(|factors| factors.error)),
        "baseline": miss(accuracy.baseline.rmse, factors.map(|factors| factors.baseline)),
        "group": accuracy.group,
    });
    let within = accuracy.within_groups.map(|within| {
        let error = miss(within.rmse, factors.and_then(|factors| factors.within_groups));
        let r2 = factors.and_then(|factors| factors.r2_within_groups).unwrap_or(within.r2);
        let fields = json!({ "group": accuracy.group, "error": error, "r2": fixed(r2, 2) });
        words.fill("fit.within_groups", fields)
    });
    let findings = within.into_iter().chain(pattern(accuracy, words)).chain(borrowing::verdicts(accuracy, words));
    (tone, words.sentences([words.fill(key, fields)].into_iter().chain(findings)))
}

pub(super) fn factor(factor: f64, words: &Words) -> String {
    words.fill("fit.factor", json!({ "factor": times(factor) }))
}

fn times(factor: f64) -> String {
    significant(factor, 2 + usize::from(factor < 2.0) + usize::from(factor < 1.1))
}

fn pattern(accuracy: &Accuracy, words: &Words) -> Option<String> {
    Some(match accuracy.pattern.as_ref()? {
        Pattern::NearDuplicates { sets } => words.fill("fit.pattern.near_duplicates", json!({ "sets": sets })),
        Pattern::Batches { starts } => {
            let starts: Vec<String> = starts.iter().map(u32::to_string).collect();
            words.fill("fit.pattern.batches", json!({ "starts": starts }))
        }
        Pattern::Trend => words.get("fit.pattern.trend"),
        Pattern::Drift { column, change } => {
            let key = if *change > 0.0 { "fit.pattern.rise" } else { "fit.pattern.fall" };
            words.fill(key, json!({ "column": column, "change": amount(change.abs(), accuracy) }))
        }
    })
}

/// How the numbers were taken, and what the model is made of.
fn treatment(accuracy: &Accuracy, words: &Words) -> Vec<String> {
    let member = |member: &Member| {
        let key = if member.descriptors { "fit.member.described" } else { "fit.member.plain" };
        words.fill(key, json!({ "view": member.view, "weight": member.weight }))
    };
    let members: Vec<String> = accuracy.members.iter().map(member).collect();
    let scale = accuracy.factors.map(|_| words.fill("fit.log_scale", json!({ "target": accuracy.name })));
    let bounds = accuracy.bounds.map(|bounds| words.fill("fit.bounds", json!(bounds)));
    let blend = (!members.is_empty()).then(|| words.fill("fit.blend", json!({ "members": members })));
    [scale, bounds, blend].into_iter().flatten().collect()
}

/// The figures behind the verdict.
pub(super) fn evidence(section: Section, accuracy: &Accuracy, words: &Words) -> Section {
    let settings = accuracy
        .settings
        .0
        .iter()
        .map(|(name, value)| format!("{name} = {}", value.number().map_or_else(|| value.to_string(), number)));
    let settings: Vec<String> = settings.collect();
    let method = json!({
        "rows": accuracy.rows,
        "stand_in_rows": accuracy.stand_in_rows,
        "scheme": scheme(accuracy.cv, words),
        "settings": settings,
    });
    let method = words.fill(if accuracy.stand_in_rows.is_some() { "borrowing.stand_in" } else { "fit.method" }, method);
    let detail = Section::new(words.get("fit.detail"))
        .table(every_metric(accuracy, words))
        .figure(calibration(accuracy, words))
        .figure(equation::training_parity(accuracy, words));
    let section = borrowing::add(section.facts(facts(accuracy, words)), accuracy, words);
    equation::add(section, accuracy, words)
        .figure(measured_against_predicted(accuracy, words))
        .list(oddities(accuracy, words))
        .note(words.sentences([method].into_iter().chain(treatment(accuracy, words))))
        .note(caps::said(&accuracy.caps, words))
        .detail(detail)
}

/// Measurements that the other rows speak against, and cliffs in the model.
pub(super) fn oddities(accuracy: &Accuracy, words: &Words) -> Vec<String> {
    let cliff = |cliff: &Cliff| {
        let fields = json!({
            "target": accuracy.name,
            "input": cliff.input,
            "rows": cliff.rows,
            "usual": number(cliff.usual),
            "trace": number(cliff.trace),
            "change": with_unit(significant(cliff.change.abs(), 2), accuracy.unit.as_deref()),
        });
        let key = if cliff.change > 0.0 { "fit.cliff.rise" } else { "fit.cliff.fall" };
        words.fill(key, fields)
    };
    let cliffs = accuracy.cliffs.iter().map(cliff).chain([words.get("fit.cliff.meaning")]);
    let cliffs = (!accuracy.cliffs.is_empty()).then(|| words.sentences(cliffs));
    let suspects = accuracy.suspects.iter();
    suspects.map(|found| suspect(found, accuracy.metrics.rmse, accuracy.unit.as_deref(), words)).chain(cliffs).collect()
}

pub(super) fn suspect(found: &Suspect, error: f64, unit: Option<&str>, words: &Words) -> String {
    // On a log scale, the error of the largest values is no guide to the digits of a small one.
    let predicted = with_unit(rounded(found.predicted, error.min(found.predicted.abs())), unit);
    let fields = json!({ "at": found.at, "measured": number(found.measured), "predicted": predicted });
    let extreme = found.extreme.then(|| words.get("fit.suspect_extreme"));
    words.sentences(
        [words.fill(if found.slipped { "fit.slip" } else { "fit.suspect" }, fields)].into_iter().chain(extreme),
    )
}

pub(super) fn scheme(scheme: Scheme, words: &Words) -> String {
    match scheme {
        Scheme::Folds { folds, repeats } => {
            words.fill("fit.scheme.folds", json!({ "folds": folds, "repeats": (repeats > 1).then_some(repeats) }))
        }
        Scheme::LeaveOneOut => words.get("fit.scheme.loo"),
        Scheme::Holdout { share } => words.fill("fit.scheme.holdout", json!({ "share": share })),
    }
}

fn amount(value: f64, accuracy: &Accuracy) -> String {
    numbers::amount(value, accuracy.unit.as_deref())
}

fn facts(accuracy: &Accuracy, words: &Words) -> Vec<Fact> {
    let fact = |key: &str, value| {
        Fact::new(words.get(&format!("fit.fact.{key}")), value).note(words.get(&format!("fit.fact.{key}_note")))
    };
    let mut facts = match accuracy.factors {
        Some(factors) => vec![
            fact("factor", format!("×/÷ {}", times(factors.error))),
            fact("log_r2", fixed(factors.r2, 2)),
            fact("interval", format!("×/÷ {}", times(factors.interval))),
        ],
        None => vec![
            fact("error", amount(accuracy.metrics.rmse, accuracy)),
            fact("r2", fixed(accuracy.metrics.r2, 2)),
            fact("interval", format!("± {}", amount(accuracy.half_width, accuracy))),
        ],
    };
    if let Some(scatter) = &accuracy.scatter {
        facts.extend(scatter.specimens.map(|sd| fact("specimens", amount(sd, accuracy))));
        facts.extend(scatter.readings.map(|sd| fact("readings", amount(sd, accuracy))));
    }
    facts
}

fn measured_against_predicted(accuracy: &Accuracy, words: &Words) -> Figure {
    /// With more rows than this, their bars would hide the points.
    const MOST_WITH_BARS: usize = 70;
    let rows = &accuracy.held_out;
    let is_log = accuracy.factors.is_some() && rows.iter().all(|row| row.measured.min(row.prediction.low) > 0.0);
    let axis = |key| {
        let axis = Axis::new(words.fill(key, json!({ "target": label(&accuracy.name, accuracy.unit.as_deref()) })));
        if is_log { axis.log() } else { axis }
    };
    let mut points = Layer::points(rows.iter().map(|row| row.measured), rows.iter().map(|row| row.prediction.mean));
    if rows.len() <= MOST_WITH_BARS {
        points =
            points.error_bars(rows.iter().map(|row| row.prediction.low), rows.iter().map(|row| row.prediction.high));
    }
    if !accuracy.suspects.is_empty() {
        points = points.flags(words.get("fit.figure.suspect"), rows.iter().map(|row| row.suspect));
    }
    let chart =
        Xy::new(axis("fit.figure.measured"), axis("fit.figure.predicted")).layer(Layer::diagonal()).layer(points);
    let bars = (rows.len() <= MOST_WITH_BARS).then(|| words.get("fit.figure.bars"));
    Figure::new(format!("predicted-{}", accuracy.name), words.get("fit.figure.title"), chart)
        .caption(words.sentences([words.get("fit.figure.caption")].into_iter().chain(bars)))
}

fn calibration(accuracy: &Accuracy, words: &Words) -> Figure {
    let (stated, covered): (Vec<f64>, Vec<f64>) = accuracy.coverage.iter().copied().unzip();
    let axis = |key| Axis::new(words.get(key)).percent().including(0.0).including(1.0);
    let chart = Xy::new(axis("fit.calibration.stated"), axis("fit.calibration.covered"))
        .layer(Layer::diagonal())
        .layer(Layer::line(stated, covered));
    Figure::new(format!("calibration-{}", accuracy.name), words.get("fit.calibration.title"), chart)
        .caption(words.get("fit.calibration.caption"))
}

fn every_metric(accuracy: &Accuracy, words: &Words) -> Table {
    let mut columns = vec![("fit.column.model", accuracy.metrics), ("fit.column.baseline", accuracy.baseline)];
    columns.extend(accuracy.within_groups.map(|within| ("fit.column.within", within)));
    columns.push(("training.column", accuracy.training.metrics));
    let cells: Vec<_> = columns.iter().map(|(_, metrics)| metric_cells(metrics)).collect();
    let row = |at: usize| {
        [words.get(&format!("metric.{}", cells[0][at].0))]
            .into_iter()
            .chain(cells.iter().map(move |column| column[at].1.clone()))
    };
    let headers = [String::new()].into_iter().chain(columns.iter().map(|(key, _)| words.get(key)));
    Table::new(headers).rows((0..cells[0].len()).map(row))
}

/// Each metric's name under `metric` in the words, and its value as shown.
pub(super) fn metric_cells(metrics: &Metrics) -> [(&'static str, String); 10] {
    [
        ("rmse", significant(metrics.rmse, 3)),
        ("mae", significant(metrics.mae, 3)),
        ("median_error", significant(metrics.median_error, 3)),
        ("max_error", significant(metrics.max_error, 3)),
        ("error_sd", significant(metrics.error_sd, 3)),
        ("mse", significant(if metrics.mse.is_finite() { metrics.mse } else { f64::NAN }, 3)),
        ("r2", fixed(metrics.r2, 3)),
        ("explained_variance", fixed(metrics.explained_variance, 3)),
        ("mean_relative_error", percent(metrics.mean_relative_error.unwrap_or(f64::NAN))),
        ("within_3_percent", percent(metrics.within_3_percent)),
    ]
}
