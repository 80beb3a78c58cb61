//! Recipes with their predictions, as `suggest`, `optimize` and `window` all list them.

use jominy_campaign::demands::{Demand, Recipe, Recipes};
use jominy_data::observation::Bound;
use jominy_data::spec::TargetSpec;
use jominy_learn::{Prediction, Skill};
use jominy_table::{Sheet, Value};
use serde_json::json;

use super::experiments::{Inputs, with_blank_results, with_ids};
use super::predict::{self, PARTS};
use super::{precedent, word_targets};
use crate::figure::Bars;
use crate::numbers::{label, number, percent, rounded, with_unit};
use crate::{Section, Words};

/// The sheet has them all.
const MOST_DRAWN: usize = 40;

pub(super) struct Listed<'a> {
    pub ids: Vec<String>,
    pub recipes: Vec<&'a Recipe>,
    pub inputs: &'a Sheet,
    /// Whether the ids are a ledger's.
    pub is_ledgered: bool,
}

impl<'a> From<&'a Recipes> for Listed<'a> {
    fn from(Recipes { recipes, inputs }: &'a Recipes) -> Self {
        let ids = (1..=recipes.len()).map(|id| id.to_string()).collect();
        Self { ids, recipes: recipes.iter().collect(), inputs, is_ledgered: false }
    }
}

impl Listed<'_> {
    /// The inputs and the predictions, in one table. Any `remarks` make a last column, under `header`.
    pub fn tables(&self, section: Section, header: &str, remarks: &[String], words: &Words) -> Section {
        let Some(first) = self.recipes.first() else { return section };
        let targets = first.predictions.keys().flat_map(|target| [target.clone(), words.get("predict.interval")]);
        let headers = targets.chain(first.words.keys().chain(first.computed.keys()).cloned());
        let headers = headers
            .chain(first.chance.map(|_| words.get("suggest.chance")))
            .chain(remarks.first().map(|_| header.into()));
        let row = |(at, recipe): (usize, &&Recipe)| {
            let mut cells = Vec::from_iter(recipe.predictions.values().flat_map(predict::cells));
            cells.extend(recipe.words.values().map(word_targets::cell));
            cells.extend(recipe.computed.values().map(|&value| number(value)).chain(recipe.chance.map(percent)));
            cells.into_iter().chain(remarks.get(at).cloned())
        };
        let inputs = Inputs::new(self.inputs);
        let outside = self.recipes.iter().filter(|recipe| recipe.outside).count();
        let marked = |(id, recipe): (&String, &&Recipe)| id.clone() + if recipe.outside { " *" } else { "" };
        let mut table = inputs.table(self.ids.iter().zip(&self.recipes).map(marked).collect::<Vec<_>>().iter());
        table.headers.extend(headers);
        table.rows.iter_mut().zip(self.recipes.iter().enumerate()).for_each(|(cells, each)| cells.extend(row(each)));
        let section = section.table(table).paragraph(inputs.common(words)).note(if outside > 0 {
            words.fill("suggest.outside_note", json!({ "rows": outside }))
        } else {
            String::new()
        });
        precedent::table(section, &self.ids, &self.recipes, words)
    }

    /// With blank columns for the results, so that it can be filled in.
    pub fn sheet(&self) -> Sheet {
        let (Some(first), recipes) = (self.recipes.first(), || self.recipes.iter()) else { return Sheet::new() };
        let sheet = with_ids(self.inputs, self.ids.iter(), self.is_ledgered);
        let mut sheet = with_blank_results(sheet, first.predictions.keys().chain(first.words.keys()));
        let as_shown = |text: String| Value::from(text.parse::<f64>().ok());
        for target in first.predictions.keys() {
            for (suffix, part) in PARTS {
                let predicted = recipes().map(|recipe| &recipe.predictions[target]);
                let shown = predicted.map(|found| as_shown(rounded(part(found), found.sd)));
                sheet.add_result(format!("{target}_{suffix}"), shown);
            }
        }
        for target in first.words.keys() {
            word_targets::push_columns(&mut sheet, target, recipes().map(|recipe| &recipe.words[target]));
        }
        for name in first.computed.keys() {
            sheet.add_result(name, recipes().map(|recipe| as_shown(format!("{:.9e}", recipe.computed[name]))));
        }
        if first.chance.is_some() {
            sheet
                .add_result("chance", recipes().map(|recipe| recipe.chance.map(|chance| (chance * 1e3).round() / 1e3)));
        }
        sheet.add_result("outside", recipes().map(|recipe| f64::from(recipe.outside)));
        sheet
    }

    /// Each recipe's interval for one modelled target, against what is asked of it.
    pub fn intervals(&self, demand: &Demand, words: &Words) -> Bars {
        let drawn = self.recipes.iter().take(MOST_DRAWN);
        let part =
            |part: fn(&Prediction) -> f64| drawn.clone().map(move |recipe| part(&recipe.predictions[&demand.target]));
        let chart = Bars::new(label(&demand.name, demand.unit.as_deref()), self.ids.iter().take(MOST_DRAWN))
            .series("", part(|found| found.mean))
            .error_bars(part(|found| found.low), part(|found| found.high))
            .dots();
        let (low, high) = demand.spec.limits();
        let lines = [
            ("best_measured", demand.best_measured),
            ("aim", demand.spec.aim),
            ("at_least", Some(low)),
            ("at_most", Some(high)),
        ];
        let lines =
            lines.into_iter().filter_map(|(name, value)| Some((name, value.filter(|value| value.is_finite())?)));
        lines.fold(chart, |chart, (name, value)| chart.reference(words.get(&format!("suggest.line.{name}")), value))
    }
}

/// `95`, or `>95` for a result that is only a bound.
pub(super) fn measurement(value: f64, bound: Option<Bound>) -> String {
    bound.map(Bound::sign).into_iter().chain(number(value).chars()).collect()
}

/// With its unit.
pub(super) fn best_measured(demand: &Demand) -> Option<String> {
    Some(with_unit(measurement(demand.best_measured?, demand.best_measured_bound), demand.unit.as_deref()))
}

/// `hardness ≥ 95 HV`, for each modelled target that has limits.
pub(super) fn requirements(targets: &[Demand]) -> Vec<String> {
    let modelled = targets.iter().filter(|demand| demand.skill.is_some());
    modelled.filter_map(|demand| limits(&demand.name, demand.unit.as_deref(), &demand.spec)).collect()
}

pub(super) fn limits(name: &str, unit: Option<&str>, spec: &TargetSpec) -> Option<String> {
    let (low, high) = spec.limits();
    let shown = |value: f64| with_unit(number(value), unit);
    match (low.is_finite(), high.is_finite()) {
        (true, true) => Some(format!("{} ≤ {name} ≤ {}", number(low), shown(high))),
        (true, false) => Some(format!("{name} ≥ {}", shown(low))),
        (false, true) => Some(format!("{name} ≤ {}", shown(high))),
        (false, false) => spec.limit_on_words(name),
    }
}

/// A warning, where something is asked of a target whose model shows no skill.
pub(super) fn without_skill(targets: &[Demand], words: &Words) -> Option<String> {
    let blind = targets.iter().filter(|demand| demand.skill == Some(Skill::None) && demand.spec.asks_anything());
    let names: Vec<&String> = blind.map(|demand| &demand.name).collect();
    (!names.is_empty()).then(|| words.fill("optimize.no_skill", json!({ "targets": names })))
}
