//! A table's alloy descriptors, and the dictionary of what they are.

use jominy_base::statistics::median;
use jominy_model::descriptors::{Definition, Outcome};
use jominy_study::Notice;
use jominy_table::{Sheet, Value};
use serde_json::json;

use crate::numbers::number;
use crate::{Describe, Section, Table, Words};

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let headers = ["column", "meaning", "unit", "lowest", "median", "highest", "blank"];
        let row = |(at, definition): (usize, &Definition)| {
            let values: Vec<f64> = self.values.column(at).filter(|value| !value.is_nan()).collect();
            let [lowest, highest] = [f64::min, f64::max].map(|pick| values.iter().copied().fold(f64::NAN, pick));
            let blank = Some(self.rows - values.len()).filter(|count| *count > 0).map(|count| count.to_string());
            let names = [definition.name.clone(), meaning(definition, words), definition.unit.clone()];
            names.into_iter().chain([lowest, median(&values), highest].map(number)).chain([blank.unwrap_or_default()])
        };
        let alloy = self.descriptors.iter().enumerate().filter(|(_, definition)| definition.property.is_none());
        let statistics = self.descriptors.len() - alloy.clone().count();
        let fields =
            json!({ "rows": self.rows, "unit": self.unit, "elements": self.elements, "statistics": statistics });
        let section = Section::new(words.fill("descriptors.title", fields.clone()))
            .paragraph(words.fill("descriptors.read_as", fields.clone()))
            .table(Table::new(headers.map(|key| words.get(&format!("descriptors.{key}")))).rows(alloy.map(row)));
        vec![section.note(words.fill("descriptors.more", fields))]
    }

    fn sheet(&self, _: &Words) -> Option<Sheet> {
        let mut sheet = self.given.clone();
        let columns = self.values.transposed();
        for (definition, values) in self.descriptors.iter().zip(columns.iter_rows()) {
            sheet.add_result(&definition.name, values.iter().copied());
        }
        Some(sheet)
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.iter().cloned().map(Notice::from).collect()
    }
}

/// Each descriptor's meaning, unit, formula and source.
pub fn dictionary(outcome: &Outcome, words: &Words) -> Sheet {
    let headers =
        ["column", "meaning", "unit", "formula", "source"].map(|key| words.get(&format!("descriptors.{key}")));
    let row = |definition: &Definition| {
        let Definition { name, unit, formula, source, .. } = definition.clone();
        let formula = words.find(&format!("descriptor_formula.{name}")).map_or(formula, String::from);
        [name, meaning(definition, words), unit, formula, source.unwrap_or_default().into()].map(Value::Text).to_vec()
    };
    Sheet::from_rows(headers.to_vec(), outcome.descriptors.iter().map(row))
}

fn meaning(definition: &Definition, words: &Words) -> String {
    match definition.property.zip(definition.name.split_once('_')) {
        Some((property, (statistic, _))) => {
            words.fill(&format!("descriptor_statistic.{statistic}"), json!({ "property": property }))
        }
        None => words.get(&format!("descriptor.{}", definition.name)),
    }
}
