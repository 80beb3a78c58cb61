//! The whole report. The answers come first, in the order in which a reader asks; the evidence follows.

use jominy_study::Notice;
use jominy_study::run::{Next, Outcome};
use jominy_table::{Sheet, Value};
use serde_json::json;

use super::fit;
use crate::{Block, Describe, Section, Tone, Words};

impl Describe for Outcome {
    fn sections(&self, words: &Words) -> Vec<Section> {
        let mut answers = answers(self, words);
        let mut sections = vec![summary(self, &answers, words)];
        // The summary has said each verdict.
        for section in answers.iter_mut().flat_map(|(_, sections)| sections) {
            section.blocks.retain(|block| !matches!(block, Block::Verdict(..)));
        }
        sections.extend(
            answers.into_iter().flat_map(|(_, sections)| sections).filter(|section| !section.blocks.is_empty()),
        );
        sections.extend(self.data.iter().flat_map(|data| data.sections(words)));
        sections.extend(self.comparison.sections(words));
        sections.push(methods(self, words));
        sections
    }

    fn brief(&self, words: &Words) -> Vec<Section> {
        vec![summary(self, &answers(self, words), words).note(fit::roles(&self.fit, words))]
    }

    fn sheet(&self, words: &Words) -> Option<Sheet> {
        match &self.next {
            Next::Suggested(batch) => batch.sheet(words),
            Next::Pending => self.status.as_ref().map(|status| {
                let is_pending = |&row: &usize| matches!(status.sheet.value(row, 0), Value::Text(id) if status.pending_ids.contains(&id));
                status.sheet.select_rows(&(0..status.sheet.rows()).filter(is_pending).collect::<Vec<_>>())
            }),
            Next::Exhausted => None,
        }
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.clone()
    }

    fn heading(&self, words: &Words) -> Option<(String, String)> {
        let targets: Vec<&str> = self.fit.targets.iter().map(|target| target.name.as_str()).collect();
        let fields = json!({ "name": self.name, "targets": targets, "rows": self.fit.pipeline.rows.rows() });
        Some((words.fill("run.title", fields.clone()), words.fill("run.subtitle", fields)))
    }
}

/// Each question's key in the words, and the sections that answer it.
fn answers(outcome: &Outcome, words: &Words) -> Vec<(&'static str, Vec<Section>)> {
    let plainly = |key: &str| vec![Section::new("").verdict(Tone::Neutral, words.get(key))];
    let next = match &outcome.next {
        Next::Suggested(batch) => batch.sections(words),
        Next::Pending => plainly("run.pending"),
        Next::Exhausted => plainly("run.exhausted"),
    };
    let analysis = outcome.analysis.as_ref().map_or_else(Vec::new, |analysis| analysis.sections(words));
    vec![
        ("run.question.trust", outcome.fit.sections(words)),
        ("run.question.drivers", [analysis, outcome.explanation.sections(words)].concat()),
        ("run.question.next", next),
        (
            "run.question.window",
            outcome.window.as_ref().map_or_else(|| plainly("run.no_limits"), |window| window.sections(words)),
        ),
        (
            "run.question.stop",
            outcome.status.as_ref().map_or_else(|| plainly("run.no_rounds"), |status| status.sections(words)),
        ),
    ]
}

fn summary(outcome: &Outcome, answers: &[(&str, Vec<Section>)], words: &Words) -> Section {
    let mut summary = Section::new(words.get("run.summary"));
    for (question, sections) in answers {
        let verdicts =
            sections.iter().flat_map(|section| &section.blocks).filter(|block| matches!(block, Block::Verdict(..)));
        summary = verdicts.cloned().fold(summary.heading(words.get(question)), Section::with);
    }
    let oddities = outcome.data.as_ref().map_or(0, |data| data.oddities.len());
    let to_check = oddities + outcome.fit.targets.iter().map(|target| target.suspects.len()).sum::<usize>();
    summary.note(if to_check > 0 { words.fill("run.to_check", json!({ "count": to_check })) } else { String::new() })
}

fn methods(outcome: &Outcome, words: &Words) -> Section {
    let pipeline = &outcome.fit.pipeline;
    let fields = json!({
        "model": outcome.fit.model,
        "bootstrap": (pipeline.procedure.bootstrap > 0).then_some(pipeline.procedure.bootstrap),
        "descriptors": Some(pipeline.features.descriptor_names().len()).filter(|&count| count > 0),
        "schemes": outcome.fit.targets.iter().map(|target| fit::scheme(target.cv, words)).take(1).collect::<Vec<_>>(),
        "seed": outcome.seed.to_string(),
        "version": outcome.version,
    });
    Section::new(words.get("run.methods_title")).paragraph(words.fill("run.methods", fields))
}
