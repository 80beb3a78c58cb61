//! The whole report. The answers come first, in the order in which a reader asks; the evidence follows.

use jominy_study::Notice;
use jominy_study::run::{Next, Outcome};
use jominy_table::{Sheet, Value};
use serde_json::json;

use super::{first_page, fit};
use crate::{Block, Describe, Section, Tone, Words};

const NEXT: &str = "run.question.next";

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
        let odd = words.get("inspect.odd");
        sections.extend(self.data.iter().flat_map(|data| data.sections(words)).filter(|section| section.title != odd));
        sections.extend(Some(Section::new(odd).list(worth_a_look(self, words))).filter(|odd| !odd.blocks.is_empty()));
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
            Next::Exhausted | Next::NoChoice | Next::NoRanges => None,
        }
    }

    fn notices(&self) -> Vec<Notice> {
        self.notices.clone()
    }

    fn heading(&self, words: &Words) -> Option<(String, String)> {
        let targets: Vec<&str> = self
            .fit
            .targets
            .iter()
            .map(|target| target.name.as_str())
            .chain(self.fit.word_targets.iter().map(|target| target.name.as_str()))
            .collect();
        let fields = json!({ "name": self.name, "date": self.date, "targets": targets, "rows": self.fit.own_rows });
        Some((words.fill("run.title", fields.clone()), words.fill("run.subtitle", fields)))
    }
}

/// Each question's key in the words, and the sections that answer it. A question with no answer is left out.
fn answers(outcome: &Outcome, words: &Words) -> Vec<(&'static str, Vec<Section>)> {
    let plainly = |key: &str| vec![Section::new("").verdict(Tone::Neutral, words.get(key))];
    let next = match &outcome.next {
        Next::Suggested(batch) => batch.sections(words),
        Next::Pending => plainly("run.pending"),
        Next::Exhausted => plainly("run.exhausted"),
        Next::NoChoice => plainly("run.no_choice"),
        Next::NoRanges => plainly("run.no_ranges"),
    };
    let analysis = outcome.analysis.iter().flat_map(|analysis| analysis.sections(words));
    let mut answers = vec![
        (NEXT, next),
        ("run.question.trust", outcome.fit.sections(words)),
        ("run.question.drivers", analysis.chain(outcome.explanation.sections(words)).collect()),
        ("run.question.window", outcome.window.iter().flat_map(|window| window.sections(words)).collect()),
        ("run.question.stop", outcome.status.iter().flat_map(|status| status.sections(words)).collect()),
    ];
    answers.retain(|(_, sections)| !sections.is_empty());
    answers
}

fn summary(outcome: &Outcome, answers: &[(&str, Vec<Section>)], words: &Words) -> Section {
    let pipeline = &outcome.fit.pipeline;
    let mut summary = Section::new(words.get("run.summary")).paragraph(first_page::brief(pipeline, words));
    for (question, sections) in answers {
        summary = summary.heading(words.get(question));
        let verdicts =
            sections.iter().flat_map(|section| &section.blocks).filter(|block| matches!(block, Block::Verdict(..)));
        summary = match &outcome.next {
            Next::Suggested(batch) if *question == NEXT => first_page::recipe(summary, batch, pipeline, words),
            _ => verdicts.cloned().fold(summary, Section::with),
        };
    }
    let count = worth_a_look(outcome, words).len();
    summary.note(if count > 0 { words.fill("run.to_check", json!({ "count": count })) } else { String::new() })
}

/// What is odd in the table, and in what the models made of it.
fn worth_a_look(outcome: &Outcome, words: &Words) -> Vec<String> {
    let oddities = outcome.data.iter().flat_map(|data| &data.oddities).map(|odd| words.notice(odd).sentence(words));
    oddities.chain(outcome.fit.targets.iter().flat_map(|target| fit::oddities(target, words))).collect()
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
    let unasked = [("run.no_limits", outcome.window.is_none()), ("run.no_rounds", outcome.status.is_none())];
    let unasked = unasked.into_iter().filter(|(_, is_lacking)| *is_lacking).map(|(key, _)| words.get(key));
    Section::new(words.get("run.methods_title"))
        .paragraph(words.fill("run.methods", fields))
        .note(words.sentences(unasked))
}
