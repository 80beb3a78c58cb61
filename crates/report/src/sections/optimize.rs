//! What is the best recipe, or the best compromise?

use jominy_campaign::demands::{Demand, Recipe};
use jominy_campaign::optimize::Outcome;
use jominy_study::Notice;
use jominy_table::Sheet;
use serde_json::json;

use super::recipes::{self, Listed};
use crate::figure::{Colour, Layer, Xy};
use crate::numbers::{interval, label, rounded, with_unit};
use crate::{Describe, Figure, Section, Tone, Words, caps};

const MOST_PANELS: usize = 6;

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let (tone, text) = verdict(self, words);
        let section = Section::new(words.get("optimize.title")).verdict(tone, text);
        let mut section =
            Listed::from(&self.best).tables(section, "", &remarks(self, words), words).figure(front(self, words));
        for demand in self.targets.iter().filter(|demand| demand.skill.is_some() && !demand.spec.wants().is_empty()) {
            section = section.figure(intervals(self, demand, words));
        }
        vec![
            section
                .note(method(self, words))
                .note(caps::said(self.targets.iter().flat_map(|target| &target.caps), words)),
        ]
    }

    fn sheet(&self, _: &Words) -> Option<Sheet> {
        Some(Listed::from(&self.best).sheet())
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.clone()
    }
}

/// What the first recipe promises.
pub(super) fn verdict(outcome: &Outcome, words: &Words) -> (Tone, String) {
    let (goals, Some(best)) = (goals(outcome), outcome.best.recipes.first()) else { return (Tone::Bad, String::new()) };
    let predicted: Vec<String> = goals.iter().map(|goal| predicted(goal, best, words)).collect();
    let measured = goals.first().and_then(|goal| recipes::best_measured(goal));
    let fields = json!({
        "predicted": predicted,
        "measured": measured,
        "chance": best.chance,
        "wanted": outcome.chance_wanted,
        "requirements": recipes::requirements(&outcome.targets),
    });
    let is_short = best.chance.is_some_and(|chance| chance < outcome.chance_wanted - 1e-6);
    let key = match goals.len() {
        _ if best.chance.is_some() && outcome.chance_held.is_none() => "likeliest",
        1 => "best",
        _ => "compromise",
    };
    let sentence = |key: &str| words.fill(&format!("optimize.verdict.{key}"), fields.clone());
    let short = is_short.then(|| sentence("short"));
    let blind = recipes::without_skill(&outcome.targets, words);
    let tone = match (&blind, is_short) {
        (Some(_), _) => Tone::Bad,
        (None, true) => Tone::Caution,
        (None, false) => Tone::Neutral,
    };
    (tone, words.sentences(blind.into_iter().chain(short).chain([sentence(key)])))
}

fn goals(outcome: &Outcome) -> Vec<&Demand> {
    outcome.targets.iter().filter(|demand| demand.spec.sense().is_some()).collect()
}

fn value(goal: &Demand, recipe: &Recipe) -> f64 {
    let modelled = recipe.predictions.get(&goal.target).map(|found| found.mean);
    modelled.or(recipe.computed.get(&goal.target).copied()).unwrap_or(f64::NAN)
}

fn predicted(goal: &Demand, recipe: &Recipe, words: &Words) -> String {
    let found = recipe.predictions.get(&goal.target);
    let shown = with_unit(rounded(value(goal, recipe), found.map_or(0.0, |found| found.sd)), goal.unit.as_deref());
    let range = found.map(|found| interval(found.low, found.high));
    words.fill("optimize.value", json!({ "target": goal.name, "value": shown, "range": range }))
}

/// Each recipe's place on the front.
fn remarks(outcome: &Outcome, words: &Words) -> Vec<String> {
    let remark = |(at, recipe): (usize, &Recipe)| {
        let leads = |goal: &&Demand| {
            let merit = |recipe| goal.spec.sense().map(|sense| sense.merit(value(goal, recipe)));
            outcome.best.recipes.iter().all(|other| merit(other) <= merit(recipe))
        };
        let led: Vec<&String> = goals(outcome).into_iter().filter(leads).map(|goal| &goal.name).collect();
        match (at, led.len()) {
            (0, _) => words.get("optimize.compromise"),
            (_, 0) => String::new(),
            _ => words.fill("optimize.best_for", json!({ "targets": led })),
        }
    };
    outcome.best.recipes.iter().enumerate().filter(|_| !outcome.front.is_empty()).map(remark).collect()
}

fn front(outcome: &Outcome, words: &Words) -> Figure {
    let goals = goals(outcome);
    let panel = |(a, b): (usize, usize)| {
        let axis = |goal: usize| label(&goals[goal].name, goals[goal].unit.as_deref());
        let points = |rows: &[Vec<f64>], key: &str| {
            Layer::points(rows.iter().map(|row| row[a]), rows.iter().map(|row| row[b])).label(words.get(key))
        };
        let listed = &outcome.front[..outcome.best.recipes.len().min(outcome.front.len())];
        let chart = Xy::new(axis(a), axis(b))
            .layer(points(&outcome.front, "optimize.front.others").colour(Colour::Muted))
            .layer(points(&listed[1..], "optimize.front.listed").colour(Colour::Series(0)))
            .layer(points(&listed[..1], "optimize.compromise").colour(Colour::Series(1)));
        (String::new(), chart)
    };
    let pairs = (0..goals.len()).flat_map(|b| (0..b).map(move |a| (a, b))).filter(|_| !outcome.front.is_empty());
    Figure::panels("front", words.get("optimize.front.title"), pairs.take(MOST_PANELS).map(panel))
        .caption(words.get("optimize.front.caption"))
}

fn intervals(outcome: &Outcome, demand: &Demand, words: &Words) -> Figure {
    let chart = Listed::from(&outcome.best).intervals(demand, words);
    let title = words.fill("optimize.figure", json!({ "target": demand.name }));
    Figure::new(format!("best-{}", demand.name), title, chart).caption(words.get("suggest.caption"))
}

fn method(outcome: &Outcome, words: &Words) -> String {
    let held = outcome.chance_held.map(|chance| words.fill("optimize.method.held", json!({ "chance": chance })));
    let over = outcome.over.iter().map(|(name, [low, high])| {
        words.fill("optimize.method.over", json!({ "name": name, "low": low, "high": high }))
    });
    let each = outcome
        .at_each
        .iter()
        .map(|(name, levels)| words.fill("optimize.method.each", json!({ "name": name, "levels": levels })));
    let compromise = (!outcome.front.is_empty()).then(|| words.get("optimize.method.compromise"));
    words.sentences(
        compromise.into_iter().chain(held).chain(over).chain(each).chain([words.get("optimize.method.hopeful")]),
    )
}
