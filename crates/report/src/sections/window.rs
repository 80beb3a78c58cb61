//! Within which ranges does a part meet the specification?

use jominy_campaign::window::{Found, Map, Outcome, Range, Standing};
use jominy_plan::window::WHOLE;
use jominy_study::Notice;
use jominy_table::{Sheet, Value};
use serde_json::json;

use super::recipes::{self, Listed};
use crate::figure::{Axis, Chart, Colour, HeatMap, Layer, Palette, Xy};
use crate::numbers::{MISSING, exact, number, percent, significant, with_unit};
use crate::{Describe, Figure, Section, Table, Tone, Words, caps};

const MOST_NAMED: usize = 3;
/// A side with less of its range than this is hard to hold, unless the user's own tolerance says otherwise.
const NARROW: f64 = 0.015;

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let (tone, text) = verdict(self, words);
        let section = Section::new(words.get("window.title")).verdict(tone, text);
        let Some(found) = &self.window else {
            let section = section
                .paragraph(words.sentences([limiting(self, "window.hardest", words), words.get("window.advice")]));
            return vec![Listed::from(&self.runs).tables(section, "", &[], words)];
        };
        let limit = limiting(self, if found.is_tight { "window.limiting" } else { "window.not_limiting" }, words);
        let section = section
            .table(ranges(found, words))
            .paragraph(left_out(found, words))
            .paragraph(markers(found, words))
            .paragraph(words.sentences([limit, words.fill("window.worst", json!({ "chance": found.worst_chance }))]))
            .figure(map(self, found, words))
            .heading(words.get("window.confirm"));
        let remark = |run: usize| words.get(if run == 0 { "window.centre" } else { "window.weak_point" });
        let remarks: Vec<String> = (0..self.runs.recipes.len()).map(remark).collect();
        let method = words.fill("window.method", json!({ "chance": self.chance, "confidence": self.confidence }));
        vec![
            Listed::from(&self.runs)
                .tables(section, "", &remarks, words)
                .note(method)
                .note(caps::said(self.targets.iter().flat_map(|target| &target.caps), words)),
        ]
    }

    /// The confirmation runs.
    fn sheet(&self, _: &Words) -> Option<Sheet> {
        Some(Listed::from(&self.runs).sheet())
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.clone()
    }
}

/// The window's most pressing ranges, or that there is none.
pub(super) fn verdict(outcome: &Outcome, words: &Words) -> (Tone, String) {
    let best = outcome.runs.recipes.first();
    let mut fields = json!({
        "chance": outcome.chance,
        "requirements": recipes::requirements(&outcome.targets),
        "best": best.and_then(|best| best.chance),
    });
    let blind = recipes::without_skill(&outcome.targets, words);
    let Some(found) = &outcome.window else {
        let key = match best {
            Some(best) if best.outside => "beyond",
            Some(best) if best.chance >= Some(outcome.chance) => "unsure",
            _ => "none",
        };
        return (
            Tone::Bad,
            words.sentences([words.fill(&format!("window.verdict.{key}"), fields)].into_iter().chain(blind)),
        );
    };
    let narrowed = sides(found).filter(|side| side.share < WHOLE).count();
    let critical = found.critical.iter().filter_map(|header| sides(found).find(|side| side.input == *header));
    let at = |name: &str, value: String| words.fill("window.at", json!({ "input": name, "value": value }));
    let mut named: Vec<String> = critical.take(MOST_NAMED).map(|side| at(&side.input, span(side.range))).collect();
    let has_more = narrowed > named.len() || found.inputs.iter().any(is_left_out);
    named.extend(found.levels.iter().map(|(name, level)| at(name, text(level))));
    let key = match (named.is_empty(), has_more) {
        (true, _) if narrowed == 0 => "anywhere",
        (true, _) => "within_table",
        (false, true) => "found_and_more",
        (false, false) => "found",
    };
    fields["ranges"] = json!(named);
    let tolerances = tolerances(found, words);
    let narrow = narrow(found, words);
    let is_sound = blind.is_none() && narrow.is_none() && sides(found).all(|side| side.tolerance_fits != Some(false));
    let sentences = [words.fill(&format!("window.verdict.{key}"), fields), tolerances];
    let sentences = sentences.into_iter().chain(narrow).chain(blind);
    (if is_sound { Tone::Good } else { Tone::Caution }, words.sentences(sentences))
}

fn sides(found: &Found) -> impl Iterator<Item = &Range> + Clone {
    found.inputs.iter().filter(|input| input.standing == Standing::Side)
}

fn is_left_out(input: &Range) -> bool {
    input.standing == Standing::Held && input.range == [0.0; 2]
}

fn left_out(found: &Found, words: &Words) -> String {
    let names: Vec<&String> = found.inputs.iter().filter(|input| is_left_out(input)).map(|input| &input.name).collect();
    if names.is_empty() { String::new() } else { words.fill("window.left_out", json!({ "inputs": names })) }
}

fn markers(found: &Found, words: &Words) -> String {
    if found.markers.is_empty() {
        String::new()
    } else {
        words.fill("window.markers", json!({ "inputs": found.markers }))
    }
}

fn text(level: &Value) -> String {
    if let Value::Text(text) = level { text.clone() } else { MISSING.into() }
}

/// A range's ends are shown in full: rounding could widen it.
fn span([low, high]: [f64; 2]) -> String {
    if low == high { exact(low) } else { format!("{} – {}", exact(low), exact(high)) }
}

/// A side of one value is a level or a count, which is set and does not drift.
fn narrow(found: &Found, words: &Words) -> Option<String> {
    let is_narrow = |side: &&Range| side.tolerance.is_none() && side.share > 0.0 && side.share < NARROW;
    let names: Vec<&String> = sides(found).filter(is_narrow).map(|side| &side.name).collect();
    (!names.is_empty()).then(|| words.fill("window.narrow", json!({ "inputs": names })))
}

fn tolerances(found: &Found, words: &Words) -> String {
    let misfits: Vec<&String> =
        sides(found).filter(|side| side.tolerance_fits == Some(false)).map(|side| &side.name).collect();
    match (sides(found).any(|side| side.tolerance.is_some()), misfits.len()) {
        (false, _) => String::new(),
        (true, 0) => words.get("window.tolerances.fit"),
        (true, _) => words.fill("window.tolerances.too_wide", json!({ "inputs": misfits })),
    }
}

fn limiting(outcome: &Outcome, key: &str, words: &Words) -> String {
    let limit = &outcome.limiting;
    let requirement = outcome.targets.iter().find(|demand| demand.target == limit.target).map(|demand| {
        let sign = if limit.is_lower { '≥' } else { '≤' };
        let of_numbers =
            || format!("{} {sign} {}", demand.name, with_unit(number(limit.value), demand.unit.as_deref()));
        demand.spec.limit_on_words(&demand.name).unwrap_or_else(of_numbers)
    });
    words.fill(key, json!({ "requirement": requirement }))
}

fn ranges(found: &Found, words: &Words) -> Table {
    let has_tolerances = sides(found).any(|side| side.tolerance.is_some());
    let row = |input: &Range| {
        let standing = match input.standing {
            Standing::Side => {
                words.fill("window.standing.side", json!({ "share": input.share, "bounds": span(input.bounds) }))
            }
            Standing::Follows => words.get("window.standing.follows"),
            Standing::Held => words.get("window.standing.held"),
            Standing::Condition => words.get("window.standing.condition"),
        };
        let key =
            if input.tolerance_fits == Some(true) { "window.tolerances.fits" } else { "window.tolerances.misfit" };
        let tolerance = input.tolerance.map(|tolerance| words.fill(key, json!({ "tolerance": tolerance })));
        let centre = Some(input.centre.to_string())
            .filter(|text| text.len() <= 7)
            .unwrap_or_else(|| significant(input.centre, 4));
        let cells = [input.input.clone(), span(input.range), centre, standing];
        cells.into_iter().chain(has_tolerances.then(|| tolerance.unwrap_or_default())).collect::<Vec<_>>()
    };
    let levels = found
        .levels
        .iter()
        .map(|(name, level)| vec![name.clone(), text(level), String::new(), words.get("window.standing.held")]);
    let each = found.at_each.iter().map(|(name, levels)| {
        vec![name.clone(), words.list(levels.iter().map(text)), String::new(), words.get("window.standing.condition")]
    });
    let headers = ["explain.input", "window.range", "window.centre", "window.share"].into_iter();
    let headers = headers.chain(has_tolerances.then_some("window.tolerances.header")).map(|key| words.get(key));
    Table::new(headers).rows(found.inputs.iter().filter(|input| !is_left_out(input)).map(row).chain(levels).chain(each))
}

fn map(outcome: &Outcome, found: &Found, words: &Words) -> Figure {
    let chart = |Map { inputs, at, chances }: &Map| -> Chart {
        let x = &found.inputs[inputs[0]];
        let name = words.get("window.map.window");
        let scale = words.get("window.map.chance");
        let Some(y) = inputs.get(1).map(|&input| &found.inputs[input]) else {
            let chart = Xy::new(&x.input, Axis::new(scale).percent().including(0.0))
                .layer(Layer::x_range(x.range[0], x.range[1]).label(name));
            return chart
                .layer(Layer::horizontal(outcome.chance).label(percent(outcome.chance)))
                .layer(Layer::line(&at[0], chances))
                .into();
        };
        HeatMap::new((&x.input, &at[0]), (&y.input, &at[1]), scale, chances.chunks(at[0].len()))
            .palette(Palette::Probability)
            .contour(percent(outcome.chance), outcome.chance)
            .layer(Layer::region(x.range, y.range).label(name).colour(Colour::Alert))
            .layer(Layer::points([x.centre], [y.centre]).label(words.get("window.centre")).colour(Colour::Alert))
            .into()
    };
    Figure::panels("window-map", words.get("window.map.title"), found.map.iter().map(|map| (String::new(), chart(map))))
        .caption(words.get("window.map.caption"))
}
