//! What matters most, and in which direction?

mod figures;

use jominy_learn::Skill;
use jominy_model::explain::{Caveat, Curve, Driver, Explanation, Method, Outcome, Shares, Trend};
use jominy_study::Notice;
use jominy_table::{Sheet, Value};
use serde_json::json;

use crate::numbers::{fixed, label, percent, rounded, significant, with_unit};
use crate::{Describe, Section, Table, Tone, Words, caps};

const MOST_LISTED: usize = 12;
/// The verdict names no input with less than this share of the leader's effect.
const WORTH_NAMING: f64 = 0.25;

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        self.targets.iter().map(|found| section(found, words)).collect()
    }

    /// The Shapley values. Several targets' come one below the other.
    fn sheet(&self, _: &Words) -> Option<Sheet> {
        let explained = self.targets.iter().filter_map(|found| Some((&found.target, found.shapley.as_ref()?)));
        let rows: Vec<(&String, &Shares, usize)> = explained
            .flat_map(|(target, shares)| (0..shares.predictions.len()).map(move |row| (target, shares, row)))
            .collect();
        let mut inputs: Vec<&Driver> =
            self.targets.iter().flat_map(|found| &found.shapley).flat_map(|shares| &shares.drivers).collect();
        inputs.sort_by_key(|driver| driver.player);
        let mut sheet = Sheet::new();
        if self.targets.len() > 1 {
            sheet.push_column("shap_target", rows.iter().map(|(target, ..)| Value::from(Some((*target).clone()))));
        }
        sheet.push_column(
            "shap_row",
            rows.iter().map(|(_, shares, row)| crate::numbers::row_cell(shares.sheet_rows[*row])),
        );
        for Driver { input, .. } in inputs {
            let value = |(_, shares, row): &(_, &Shares, usize)| {
                shares.drivers.iter().find(|own| own.input.header == input.header).map_or(0.0, |own| own.shap[*row])
            };
            if !sheet.headers().contains(&input.header) {
                sheet.push_column(&input.header, rows.iter().map(value));
            }
        }
        sheet.push_column("shap_baseline", rows.iter().map(|(_, shares, _)| shares.baseline));
        sheet.push_column("shap_prediction", rows.iter().map(|(_, shares, row)| shares.predictions[*row]));
        Some(sheet)
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.iter().cloned().map(Notice::from).collect()
    }
}

pub(super) fn title(found: &Explanation, words: &Words) -> String {
    words.fill("explain.title", json!({ "target": found.name }))
}

/// What matters most and in which direction, in a sentence or two.
pub(super) fn verdict(found: &Explanation, words: &Words) -> (Tone, String) {
    let drivers = found.shapley.as_ref().map_or(&[][..], |shares| &shares.drivers);
    let is_named = |driver: &&Driver| driver.importance > WORTH_NAMING * drivers[0].importance;
    let name = |driver: &Driver| {
        let trend = curve_of(found, driver).map(|curve| trend(curve, words));
        words.fill("explain.driver", json!({ "input": driver.input.name, "trend": trend }))
    };
    let named: Vec<String> = drivers.iter().take(3).take_while(is_named).map(name).collect();
    let fields = json!({ "target": found.name, "first": named.first(), "others": named.get(1..) });
    let leading = if named.is_empty() { String::new() } else { words.fill("explain.verdict.leading", fields.clone()) };
    match found.skill {
        Skill::None => (Tone::Bad, words.fill("explain.verdict.noise", fields)),
        Skill::Weak => (Tone::Caution, words.sentences([leading, words.get("explain.verdict.weak")])),
        Skill::Fair | Skill::Good => (Tone::Neutral, leading),
    }
}

pub(super) fn section(found: &Explanation, words: &Words) -> Section {
    let (tone, text) = verdict(found, words);
    let mut section = Section::new(title(found, words)).verdict(tone, text);
    let mut detail = Section::new(words.get("explain.detail"));
    if let Some(shares) = &found.shapley {
        section = section.table(ranking(found, shares, words)).figure(figures::beeswarm(found, shares, words));
        detail = detail
            .figure(figures::ranking(found, shares, words))
            .figure(figures::dependence(found, shares, words))
            .figure(figures::waterfall(found, shares, words))
            .figure(figures::pairs(found, words));
    }
    section = section.paragraph(findings(found, words)).figure(figures::curves(found, words));
    if let Some(map) = &found.map {
        detail = detail.figure(figures::map(found, map, words));
    }
    if found.shapley.is_none() {
        section = section.table(shapes(found, words));
    }
    if !found.permutation.is_empty() {
        section = section.table(losses(found, words)).figure(figures::permutation(found, words));
    }
    section.list(found.caveats.iter().map(|found| caveat(found, words))).note(method(found, words)).detail(detail)
}

fn curve_of<'a>(found: &'a Explanation, driver: &Driver) -> Option<&'a Curve> {
    found.curves.iter().find(|curve| curve.input.header == driver.input.header)
}

fn trend(curve: &Curve, words: &Words) -> String {
    let span = curve.at.last().zip(curve.at.first()).map_or(0.0, |(last, first)| last - first);
    let mut fields = json!(curve.trend);
    if let Trend::Peaks { at } | Trend::Dips { at } = curve.trend {
        fields["at"] = json!(with_unit(rounded(at, span / 2.0), curve.input.unit.as_deref()));
    }
    words.fill(&format!("explain.trend.{}", fields["shape"].as_str().unwrap_or_default()), fields)
}

fn in_unit(key: &str, found: &Explanation, words: &Words) -> String {
    label(&words.get(key), found.unit.as_deref())
}

fn ranking(found: &Explanation, shares: &Shares, words: &Words) -> Table {
    let row = |driver: &Driver| {
        let cells = [driver.input.name.clone(), rounded(driver.importance, shares.drivers[0].importance / 10.0)];
        let trend = curve_of(found, driver).map(|curve| trend(curve, words)).unwrap_or_default();
        cells.into_iter().chain([percent(driver.share)]).chain((!found.curves.is_empty()).then_some(trend))
    };
    let headers = [words.get("explain.input"), in_unit("explain.effect", found, words), words.get("explain.share")];
    let headers = headers.into_iter().chain((!found.curves.is_empty()).then(|| words.get("explain.direction")));
    Table::new(headers).rows(shares.drivers.iter().take(MOST_LISTED).map(row))
}

fn shapes(found: &Explanation, words: &Words) -> Table {
    let row = |curve: &Curve| [curve.input.name.clone(), trend(curve, words)];
    Table::new([words.get("explain.input"), words.get("explain.direction")]).rows(found.curves.iter().map(row))
}

fn losses(found: &Explanation, words: &Words) -> Table {
    let shown = |value| rounded(value, found.permutation[0].rise.abs() / 10.0);
    let rows = found.permutation.iter().take(MOST_LISTED);
    Table::new([words.get("explain.input"), in_unit("explain.permutation.axis", found, words)])
        .rows(rows.map(|loss| [loss.input.name.clone(), format!("{} ± {}", shown(loss.rise), shown(loss.error))]))
}

/// What the ranking cannot show: the strongest pair, and the course along each ratio.
fn findings(found: &Explanation, words: &Words) -> String {
    let pair = found.pairs.first().filter(|_| found.skill != Skill::None).map(|pair| {
        let strength = with_unit(significant(pair.strength, 2), found.unit.as_deref());
        words.fill("explain.pair", json!({ "first": pair.inputs[0], "second": pair.inputs[1], "strength": strength }))
    });
    let ratios = found.curves.iter().filter(|curve| curve.is_ratio).map(|curve| {
        words.fill(
            "explain.ratio",
            json!({ "target": found.name, "ratio": curve.input.name, "trend": trend(curve, words) }),
        )
    });
    words.sentences(pair.into_iter().chain(ratios))
}

fn caveat(caveat: &Caveat, words: &Words) -> String {
    let mut fields = json!(caveat);
    if let Caveat::Correlated { r, .. } = caveat {
        fields["r"] = json!(fixed(*r, 2));
    }
    words.fill(&format!("explain.caveat.{}", fields["kind"].as_str().unwrap_or_default()), fields)
}

fn method(found: &Explanation, words: &Words) -> String {
    let shapley = found.shapley.iter().flat_map(|shares| {
        let explained = shares.predictions.len();
        let key = if shares.method == Method::Sampled { "sampled" } else { "exact" };
        let error = with_unit(significant(shares.error, 2), found.unit.as_deref());
        let fields = json!({ "rows": explained, "of": (explained < found.rows).then_some(found.rows), "error": error });
        [words.fill("explain.method.rows", fields.clone()), words.fill(&format!("explain.method.{key}"), fields)]
    });
    let recomputed = words.fill("explain.method.recomputed", json!({ "names": found.recomputed }));
    let recomputed = (!found.recomputed.is_empty()).then_some(recomputed);
    let capped = (!found.caps.is_empty()).then(|| caps::said(&found.caps, words));
    words.sentences(shapley.chain(capped).chain(recomputed).chain([words.get("explain.method.not_causes")]))
}
