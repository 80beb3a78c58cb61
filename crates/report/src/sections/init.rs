//! A new study file: its commented text, and what to do with it.

use jominy_data::init::Outcome;
use jominy_data::study_file;
use jominy_study::Notice;
use serde_json::json;

use crate::{Describe, Section, Tone, Words};

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let spec = &self.spec;
        let names = |keys: Vec<&String>| json!(keys);
        let fields = json!({
            "path": self.path.display().to_string(),
            "inputs": names(spec.inputs.keys().collect()),
            "conditions": names(spec.conditions.keys().collect()),
            "targets": names(spec.targets.keys().collect()),
        });
        let mut section = Section::new(words.fill("init.title", fields.clone()));
        if self.is_template {
            return vec![section.paragraph(words.fill("init.template", fields))];
        }
        let roles = ["init.inputs", "init.conditions", "init.targets"].map(|key| words.fill(key, fields.clone()));
        section = section.list(roles.into_iter().filter(|line| !line.is_empty()));
        if spec.targets.values().all(|target| *target == Default::default()) {
            section = section.verdict(Tone::Caution, words.get("init.no_goal"));
        }
        vec![section.paragraph(words.fill("init.next", fields))]
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.iter().cloned().map(Notice::from).collect()
    }
}

pub fn study_text(outcome: &Outcome, words: &Words) -> String {
    let comment = |key: &str| {
        let more = match key {
            "data" if outcome.spec.data.is_none() => words.get("study_form.data"),
            "constraints" if outcome.spec.constraints.is_empty() => words.get("study_form.constraints"),
            "inputs" if !outcome.observed.is_empty() => words.get("study_comment.observed"),
            _ => String::new(),
        };
        words.find(&format!("study_comment.{key}")).map(|text| format!("{text}\n{more}"))
    };
    study_file::to_commented_toml(&outcome.spec, &outcome.observed, comment)
}
