//! Words any error or notice from its JSON: the `code` picks the phrase, and a field named `at` is the place.

use serde::Serialize;
use serde_json::{Value, json};

use crate::{Words, text};

/// What happened, where, and what to do.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Message {
    pub code: String,
    pub text: String,
    pub place: Option<String>,
    pub hint: Option<String>,
    #[serde(skip)]
    kind: &'static str,
}

impl Words {
    /// From `error.<code>` and `hint.<code>`.
    pub fn error(&self, error: &impl Serialize) -> Message {
        Message::new("error", error, self)
    }

    /// From `notice.<code>` and, if there is one, `hint.<code>`.
    pub fn notice(&self, notice: &impl Serialize) -> Message {
        Message::new("notice", notice, self)
    }
}

impl Message {
    fn new(kind: &'static str, source: &impl Serialize, words: &Words) -> Self {
        let fields = serde_json::to_value(source).unwrap_or_default();
        let code = fields["code"].as_str().unwrap_or_default().to_owned();
        let key = format!("{kind}.{code}");
        let hint = format!("hint.{code}");
        let place = Some(place(&fields["at"], kind == "error" && !words.in_app, words))
            .filter(|_| !words.placeholders(&key).contains(&"at"));
        let hint = words.find(&hint).map(|_| words.fill(&hint, fields.clone()));
        let said = |text: Option<String>| text.filter(|text| !text.is_empty());
        Self { text: words.fill(&key, fields), place: said(place), hint: said(hint), code, kind }
    }

    /// Up to three lines for a terminal, with no newline at the end.
    pub fn lines(&self, words: &Words) -> String {
        let line = |key: &str, text: &str| words.fill(key, json!({ "text": text::harmless(text) }));
        let mut lines = vec![line(&format!("message.{}", self.kind), &self.text)];
        lines.extend(self.place.iter().map(|place| line("message.place", place)));
        lines.extend(self.hint.iter().map(|hint| line("message.hint", hint)));
        lines.join("\n  ")
    }

    /// As running text, for a report.
    pub fn sentence(&self, words: &Words) -> String {
        let clause = |text: &str| capitalised(text.trim_end_matches(['.', '。']));
        let hint = self.hint.as_deref().map(clause);
        words.fill("message.sentence", json!({ "text": clause(&self.text), "place": self.place, "hint": hint }))
    }
}

/// Only a plain word gets a capital: `pH`, `wt%` and `x` are names.
pub(crate) fn capitalised(text: &str) -> String {
    let mut text = text.to_owned();
    let is_plain = |word: &str| word == "a" || word.len() > 1 && word.chars().all(|c| c.is_ascii_lowercase());
    if text.split([' ', ',']).next().is_some_and(is_plain)
        && let Some(first) = text.get_mut(..1)
    {
        first.make_ascii_uppercase();
    }
    text
}

/// Each field of a place is worded by `place.<field>`. A report is passed on, so only errors name the file's folder.
pub(crate) fn place(at: &Value, with_folder: bool, words: &Words) -> String {
    match at {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(places) if places.is_empty() => String::new(),
        Value::Array(places) => words.list(places.iter().map(|at| place(at, with_folder, words))),
        Value::Object(fields) => {
            let known = fields.iter().filter(|(_, value)| !value.is_null() && *value != "");
            let parts = known.map(|(name, value)| {
                let key = format!("place.{name}");
                let path = value.as_str().filter(|_| name == "file" && !with_folder);
                let value = path.map_or_else(|| value.clone(), |path| json!(path.rsplit(['/', '\\']).next()));
                words.fill(if words.find(&key).is_some() { &key } else { "place.file" }, json!({ "value": value }))
            });
            parts.collect::<Vec<_>>().join(&words.get("place.comma"))
        }
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_does_not_tell_where_the_file_is_kept() {
        let at = json!({ "file": "private/heats.csv", "sheet": null, "cell": "D17" });
        assert_eq!(Words::default().fill("{at}", json!({ "at": at })), "heats.csv, cell D17");
    }

    #[test]
    fn an_error_says_what_where_and_what_to_do() {
        let words = Words::default();
        let at = json!({ "file": "heats.xlsx", "sheet": "March", "cell": "D17" });
        let message = words.error(&json!({ "code": "unknown_model", "name": "x\u{1b}[2J", "known": ["gp"], "at": at }));
        let expected = "error: there is no model called `x\u{fffd}[2J`\n  at heats.xlsx, sheet \"March\", cell D17\n  \
                        hint: the models are gp";
        assert_eq!(message.lines(&words), expected);
        assert!(message.sentence(&words).ends_with("cell D17). The models are gp."));
    }
}
