//! Results that are words: can their chances be trusted, and how are they shown in tables and sheets?

use jominy_learn::Skill;
use jominy_model::word_accuracy::WordAccuracy;
use jominy_model::words::WordPrediction;
use jominy_table::Sheet;
use serde_json::json;

use super::fit::scheme;
use crate::figure::{Axis, Layer, Xy};
use crate::numbers::{fixed, percent};
use crate::{Fact, Figure, Section, Table, Tone, Words, caps};

pub(super) fn section(accuracy: &WordAccuracy, words: &Words) -> Section {
    let section = Section::new(words.fill("fit.title", json!({ "target": accuracy.name })));
    let rows: usize = accuracy.counts.iter().sum();
    let Some(cv) = accuracy.cv else {
        let word = accuracy.words.iter().zip(&accuracy.counts).find(|(_, count)| **count > 0).map(|(word, _)| word);
        let fields = json!({ "target": accuracy.name, "rows": rows, "word": word });
        return section.verdict(Tone::Caution, words.fill("word_targets.all_alike", fields));
    };
    let (tone, key) = match accuracy.skill {
        Skill::Good | Skill::Fair if accuracy.score.right > accuracy.baseline.right => {
            (Tone::Good, "word_targets.verdict.good")
        }
        Skill::Good | Skill::Fair | Skill::Weak => (Tone::Caution, "word_targets.verdict.weak"),
        Skill::None => (Tone::Bad, "word_targets.verdict.none"),
    };
    let fields = json!({
        "target": accuracy.name,
        "right": accuracy.score.right,
        "baseline": accuracy.baseline.right,
        "group": accuracy.group,
    });
    let brier = words.fill("word_targets.brier_note", json!({ "baseline": fixed(accuracy.baseline.brier, 2) }));
    let facts = [
        Fact::new(words.get("word_targets.right"), percent(accuracy.score.right))
            .note(words.get("word_targets.right_note")),
        Fact::new(words.get("word_targets.brier"), fixed(accuracy.score.brier, 2)).note(brier),
    ];
    section
        .verdict(tone, words.fill(key, fields))
        .facts(facts)
        .table(confusion(accuracy, words))
        .figure(reliability(accuracy, words))
        .note(words.fill("word_targets.method", json!({ "rows": rows, "scheme": scheme(cv, words) })))
        .note(caps::said(&accuracy.caps, words))
}

fn confusion(accuracy: &WordAccuracy, words: &Words) -> Table {
    let predicted = accuracy.words.iter().map(|word| words.fill("word_targets.predicted", json!({ "word": word })));
    let row = |(word, counts): (&String, &Vec<usize>)| {
        [word.clone()].into_iter().chain(counts.iter().map(usize::to_string)).collect::<Vec<_>>()
    };
    Table::new([words.get("word_targets.seen")].into_iter().chain(predicted))
        .rows(accuracy.words.iter().zip(&accuracy.confusion).map(row))
}

fn reliability(accuracy: &WordAccuracy, words: &Words) -> Figure {
    let (stated, happened): (Vec<f64>, Vec<f64>) = accuracy.reliability.iter().copied().unzip();
    let axis = |key| Axis::new(words.get(key)).percent().including(0.0).including(1.0);
    let chart = Xy::new(axis("word_targets.figure.stated"), axis("word_targets.figure.happened"))
        .layer(Layer::diagonal())
        .layer(Layer::points(stated, happened));
    Figure::new(format!("chances-{}", accuracy.name), words.get("word_targets.figure.title"), chart)
        .caption(words.get("word_targets.figure.caption"))
}

/// `sound (93%)`
pub(super) fn cell(found: &WordPrediction) -> String {
    format!("{} ({})", found.word, percent(found.chances[&found.word]))
}

/// `Y_pred`, and `Y_chance_WORD` for each word.
pub(super) fn push_columns<'a>(
    sheet: &mut Sheet,
    header: &str,
    found: impl Iterator<Item = &'a WordPrediction> + Clone,
) {
    sheet.add_result(format!("{header}_pred"), found.clone().map(|found| found.word.clone()));
    for word in found.clone().take(1).flat_map(|first| first.chances.keys()) {
        let chances = found.clone().map(|found| (found.chances[word] * 1e4).round() / 1e4);
        sheet.add_result(format!("{header}_chance_{word}"), chances);
    }
}
