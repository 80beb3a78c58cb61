//! The tables of a designed experiment, laid out as textbooks and journals print them.

mod figures;
mod tables;

use jominy_campaign::analyze::{Alias, Analysis, Design, Optimum, Outcome, Surface, Variance};
use jominy_study::Notice;
use jominy_table::Value;
use serde_json::json;

use crate::numbers::{self, exact, fixed, interval, percent, rounded, with_unit};
use crate::{Describe, Section, Table, Tone, Words};

/// A verdict names this many effects at most; the table has them all.
const MOST_NAMED: usize = 6;

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        self.targets.iter().map(|analysis| section(analysis, words)).collect()
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.clone()
    }
}

fn section(analysis: &Analysis, words: &Words) -> Section {
    let (tone, verdict) = verdict(analysis, words);
    let left_out = Some(analysis.left_out).filter(|&rows| rows > 0);
    let method = json!({ "rows": analysis.rows, "design": analysis.design, "left_out": left_out });
    let mut section = Section::new(words.fill("analyze.title", json!({ "target": analysis.name })))
        .verdict(tone, verdict)
        .paragraph(best_combination(analysis, words).unwrap_or_default())
        .note(words.fill("analyze.method", method));
    if let Some(ranges) = &analysis.ranges {
        let uneven = matches!(analysis.design, Design::Unbalanced | Design::Unplanned);
        let uneven = uneven.then(|| words.get("analyze.ranges.uneven"));
        section = section
            .heading(words.get("analyze.ranges.heading"))
            .table(tables::ranges(ranges, words))
            .note(words.sentences([words.get("analyze.ranges.note")].into_iter().chain(uneven)))
            .figure(figures::level_means(analysis, ranges, words));
    }
    section = variance(section.heading(words.get("analyze.anova.heading")), &analysis.variance, words);
    match &analysis.after_pooling {
        Some(pooled) if analysis.variance.error.df == 0 => {
            section = variance(section.heading(words.get("analyze.anova.pooled")), pooled, words);
        }
        Some(pooled) => {
            section = section.detail(variance(Section::new(words.get("analyze.anova.pooled")), pooled, words))
        }
        None => {}
    }
    section = aliasing(section.figure(figures::interactions(analysis, words)), analysis, words);
    if let Some(found) = &analysis.surface {
        let title = words.get("analyze.surface.heading");
        section = match analysis.ranges {
            Some(_) => {
                section.detail(variance(surface(Section::new(title), analysis, found, words), &found.variance, words))
            }
            None => surface(section.heading(title), analysis, found, words),
        };
    }
    if let Some(found) = &analysis.best {
        section = best(section, found, words);
    }
    if let Some(ratios) = &analysis.signal_to_noise {
        let formula = format!("analyze.ratio.{}", json!(ratios.kind).as_str().unwrap_or_default());
        let runs = Section::new(words.get("analyze.ratio.column")).table(tables::ratios(ratios, words));
        section = section
            .heading(words.get("analyze.ratio.heading"))
            .table(tables::ranges(&ratios.ranges, words))
            .note(words.get(&formula))
            .detail(runs.figure(figures::ratio_means(analysis, &ratios.ranges, words)));
    }
    section.detail(Section::new(words.get("analyze.residuals.figure")).figure(figures::residuals(analysis, words)))
}

fn verdict(analysis: &Analysis, words: &Words) -> (Tone, String) {
    let tested = analysis.tested();
    let mut significant: Vec<_> = tested.anova.iter().filter(|line| line.is_significant()).collect();
    significant.sort_by(|a, b| b.contribution.total_cmp(&a.contribution));
    let named = significant.iter().take(MOST_NAMED).map(|line| format!("{} {}", line.term, percent(line.contribution)));
    let finding = match (tested.error.df, significant.is_empty()) {
        (0, _) => words.get("analyze.untested"),
        (_, true) => words.get("analyze.nothing_significant"),
        (_, false) => words.fill("analyze.significant", json!({ "terms": named.collect::<Vec<_>>() })),
    };
    let order = analysis
        .ranges
        .as_ref()
        .map(|ranges| words.fill("analyze.order", json!({ "order": ranges.order.join(" > ") })));
    let doubts = [
        ("analyze.saturated", analysis.variance.error.df == 0 && tested.error.df > 0),
        ("analyze.poor_fit", tested.lack_of_fit.as_ref().is_some_and(|line| line.is_significant())),
        ("analyze.unplanned", analysis.design == Design::Unplanned),
    ];
    let doubts: Vec<String> = doubts.iter().filter(|(_, holds)| *holds).map(|(key, _)| words.get(key)).collect();
    let tone = if significant.is_empty() || !doubts.is_empty() { Tone::Caution } else { Tone::Neutral };
    (tone, words.sentences(order.into_iter().chain([finding]).chain(doubts)))
}

/// It is no verdict, since a report's first page names one recipe only.
fn best_combination(analysis: &Analysis, words: &Words) -> Option<String> {
    let is_grounded = analysis.tested().anova.iter().any(|line| line.is_significant());
    analysis.best.as_ref().filter(|_| is_grounded).map(|best| {
        let [low, high] = best.prediction;
        let settings = best.inputs.iter().map(|(header, value)| format!("{header} = {}", setting(value)));
        let fields = json!({
            "settings": settings.collect::<Vec<_>>(),
            "predicted": with_unit(predicted(best), analysis.unit.as_deref()),
            "range": low.is_finite().then(|| interval(low, high)),
        });
        words.fill("analyze.best.verdict", fields)
    })
}

fn setting(value: &Value) -> String {
    match value {
        Value::Number(number) => exact(*number),
        Value::Text(text) => text.clone(),
        Value::Blank => numbers::MISSING.into(),
    }
}

fn predicted(best: &Optimum) -> String {
    rounded(best.predicted, best.prediction[1] - best.predicted)
}

fn variance(section: Section, variance: &Variance, words: &Words) -> Section {
    let fit = json!({
        "r2": fixed(variance.r2, 4),
        "adjusted": fixed(variance.adjusted_r2, 4),
        "predicted": fixed(variance.predicted_r2, 4),
    });
    section
        .table(tables::variance(variance, words))
        .paragraph(words.fill("analyze.anova.fit", fit))
        .note(words.fill("analyze.anova.note", json!({ "pooled": variance.pooled })))
}

fn aliasing(section: Section, analysis: &Analysis, words: &Words) -> Section {
    let aliasing = &analysis.aliasing;
    let said = |key: &str, alias: &Alias| words.fill(key, json!({ "term": alias.term, "with": alias.with }));
    let repeated = aliasing.repeated.iter().map(|alias| said("analyze.aliasing.repeated", alias));
    let mixed = aliasing.mixed.iter().map(|alias| {
        said(if alias.is_complete { "analyze.aliasing.complete" } else { "analyze.aliasing.partial" }, alias)
    });
    let inseparable = Some(&aliasing.inseparable).filter(|terms| !terms.is_empty());
    let inseparable = inseparable.map(|terms| words.fill("analyze.aliasing.inseparable", json!({ "terms": terms })));
    let items: Vec<String> = repeated.chain(mixed).chain(inseparable).collect();
    if items.is_empty() { section } else { section.heading(words.get("analyze.aliasing.heading")).list(items) }
}

fn surface(section: Section, analysis: &Analysis, surface: &Surface, words: &Words) -> Section {
    let short = |value: f64| exact(jominy_data::schema::to_digits(value, 10));
    let codings = analysis.factors.iter().filter_map(|factor| {
        let coding = factor.coding?;
        let sign = if coding.centre < 0.0 { '+' } else { '−' };
        Some(format!("({} {sign} {}) / {}", factor.name, short(coding.centre.abs()), short(coding.half_range)))
    });
    let coding = words.fill("analyze.surface.coding", json!({ "codings": codings.collect::<Vec<_>>() }));
    let has_categories = analysis.factors.iter().any(|factor| factor.coding.is_none());
    section
        .table(tables::coefficients(surface, words))
        .note(words.sentences([coding].into_iter().chain(has_categories.then(|| words.get("analyze.surface.levels")))))
        .figure(figures::contours(analysis, surface, words))
}

fn best(section: Section, best: &Optimum, words: &Words) -> Section {
    let word = |key: &str| words.get(&format!("analyze.best.{key}"));
    let range = |[low, high]: [f64; 2]| if low.is_finite() { interval(low, high) } else { numbers::MISSING.into() };
    let headers = best.inputs.keys().cloned().chain(["predicted", "confidence", "prediction", "measured"].map(word));
    let measured = best.measured.map_or_else(|| word("untried"), numbers::number);
    let cells = best.inputs.values().map(setting);
    let cells = cells.chain([predicted(best), range(best.confidence), range(best.prediction), measured]);
    section
        .heading(word("heading"))
        .table(Table::new(headers).row(cells))
        .note(words.fill("analyze.best.note", json!({ "terms": best.terms, "held": best.held })))
}
