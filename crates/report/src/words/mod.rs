//! The translation table: every phrase that a user reads, from `words/*.toml`.

mod template;

use serde::{Deserialize, Serialize};
use serde_json::Value;

static PHRASES: &[(&str, [&str; 2])] = include!(concat!(env!("OUT_DIR"), "/phrases.rs"));

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}

impl Language {
    pub const ALL: [Self; 2] = [Self::En, Self::Zh];

    /// From a code or a locale's name, such as `zh` or `en_GB.UTF-8`.
    pub fn parse(name: &str) -> Option<Self> {
        let code = name.split(['-', '_', '.']).next()?;
        Self::ALL.into_iter().find(|language| language.code().eq_ignore_ascii_case(code))
    }

    /// The system's language, or English where the table lacks it.
    pub fn from_locale() -> Self {
        sys_locale::get_locale().and_then(|name| Self::parse(&name)).unwrap_or_default()
    }

    pub fn code(self) -> &'static str {
        match self {
            Self::En => "en",
            Self::Zh => "zh",
        }
    }

    /// For a `lang` attribute, by which a browser picks the right forms of Chinese characters.
    pub fn tag(self) -> &'static str {
        match self {
            Self::En => "en",
            Self::Zh => "zh-CN",
        }
    }
}

/// The table, in one language.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Words {
    pub language: Language,
    pub(crate) in_app: bool,
}

impl Words {
    pub fn new(language: Language) -> Self {
        Self { language, in_app: false }
    }

    /// For the web app, where a phrase `app.<key>` stands in for `<key>`.
    pub fn in_app(language: Language) -> Self {
        Self { language, in_app: true }
    }

    pub fn find(&self, key: &str) -> Option<&'static str> {
        let place = |key: &str| PHRASES.binary_search_by_key(&key, |(key, _)| key).ok();
        let index = self.in_app.then(|| place(&format!("app.{key}"))).flatten().or_else(|| place(key))?;
        Some(PHRASES[index].1[self.language as usize])
    }

    /// The phrase, or the key itself where there is none.
    pub fn get(&self, key: &str) -> String {
        self.find(key).unwrap_or(key).to_owned()
    }

    /// The phrase with `fields` put in its placeholders. What is put in is never read as a placeholder itself.
    ///
    /// | In the phrase | Becomes |
    /// |---|---|
    /// | `{name}`, `{best.rmse}` | Text as it is; a number with sensible digits; a list joined; a place in words |
    /// | `{share:%}` | 0.873 as `87%` |
    /// | `{names:q}` | Each item in the language's quotes |
    /// | `{role@role}` | The phrase `role.<value>`, for each item of a list |
    /// | `{rows\|row\|rows}` | The first form for 1 or a list of one, otherwise the second |
    /// | `[[; try {closest}]]` | Left out if a field inside is missing, null or empty |
    /// | `{{`, `}}` | A brace |
    pub fn fill(&self, key: &str, fields: Value) -> String {
        template::fill(self.find(key).unwrap_or(key), &fields, self)
    }

    /// What is being done, and for about how much longer.
    pub fn stage(&self, now: jominy_base::Snapshot) -> String {
        let seconds = now.seconds_left.filter(|&left| left < 90);
        let minutes = now.seconds_left.filter(|_| seconds.is_none()).map(|left| (left + 30) / 60);
        self.fill("progress.stage", serde_json::json!({ "stage": now.stage, "seconds": seconds, "minutes": minutes }))
    }

    /// `a, b and c`. A very long list is cut short, and says how many more there are.
    pub fn list<T: AsRef<str>>(&self, items: impl IntoIterator<Item = T>) -> String {
        const MOST: usize = 24;
        let items: Vec<T> = items.into_iter().collect();
        let items: Vec<&str> = items.iter().map(T::as_ref).collect();
        let comma = self.get("list.comma");
        match items.as_slice() {
            [] => self.get("list.none"),
            [only] => (*only).to_owned(),
            [first @ .., last] if items.len() <= MOST => {
                self.fill("list.and", serde_json::json!({ "first": first.join(&comma), "last": last }))
            }
            _ => {
                let (first, more) = items.split_at(MOST - 4);
                self.fill("list.more", serde_json::json!({ "first": first.join(&comma), "more": more.len() }))
            }
        }
    }

    /// Whole sentences run together: with spaces in English, and without in Chinese. Empty ones are skipped.
    pub fn sentences(&self, sentences: impl IntoIterator<Item = String>) -> String {
        let sentences: Vec<String> = sentences.into_iter().filter(|sentence| !sentence.is_empty()).collect();
        sentences.join(if self.language == Language::Zh { "" } else { " " })
    }

    /// Every key and its phrase, in the keys' order.
    pub fn phrases(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        let language = self.language as usize;
        PHRASES.iter().map(move |(key, texts)| (*key, texts[language]))
    }

    /// The fields that a phrase names.
    pub fn placeholders(&self, key: &str) -> Vec<&'static str> {
        template::fields(self.find(key).unwrap_or_default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn locales_are_read_by_their_language() {
        assert_eq!(Language::parse("zh_CN.UTF-8"), Some(Language::Zh));
        assert_eq!(Language::parse("zh-Hant-TW"), Some(Language::Zh));
        assert_eq!(Language::parse("EN"), Some(Language::En));
        assert_eq!(Language::parse("de_DE"), None);
    }

    #[test]
    fn a_long_list_is_cut_short_and_counts_the_rest() {
        let text = Words::default().list((1..=100).map(|number| number.to_string()));
        assert!(text.ends_with("19, 20 and 80 more"), "{text}");
    }
}
