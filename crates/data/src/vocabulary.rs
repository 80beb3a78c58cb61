//! Matches headers against `vocabulary.txt`, whose first lines give the rules.

use std::collections::HashMap;
use std::sync::LazyLock;

use jominy_table::{Header, plain, same_unit};

struct Phrase {
    section: &'static str,
    words: Vec<String>,
    is_whole: bool,
    is_ending: bool,
    unit: Option<&'static str>,
}

/// Phrases by their last word. Endings of compounds are all under the empty word.
static PHRASES: LazyLock<HashMap<String, Vec<Phrase>>> = LazyLock::new(|| {
    let (mut phrases, mut section) = (HashMap::<String, Vec<Phrase>>::new(), "");
    for line in include_str!("vocabulary.txt").lines().filter(|line| !line.starts_with('#')) {
        if let Some(name) = line.strip_prefix('[').and_then(|line| line.strip_suffix(']')) {
            section = name;
            continue;
        }
        for entry in line.split(", ").filter(|entry| !entry.is_empty()) {
            let (text, unit) = entry.split_once('@').map_or((entry, None), |(text, unit)| (text, Some(unit)));
            let is_whole = text.starts_with('=');
            let is_ending = text.starts_with('*');
            let words = split(text);
            let last = words.last().filter(|_| !is_ending).cloned().unwrap_or_default();
            phrases.entry(last).or_default().push(Phrase { section, words, is_whole, is_ending, unit });
        }
    }
    phrases
});

fn is_han(c: char) -> bool {
    ('\u{3400}'..='\u{9fff}').contains(&c)
}

/// A name's words in lower case, split at `camelCase` and at digits too. Each Chinese character is a word.
pub(crate) fn words(name: &str) -> Vec<String> {
    split(&plain(name))
}

fn split(name: &str) -> Vec<String> {
    let mut words = Vec::<String>::new();
    let mut previous = ' ';
    for c in name.chars() {
        let stands_alone = |c: char| is_han(c) || c == '±' || c == '#';
        // `pH` and `mV` are one word.
        let is_hump =
            previous.is_ascii_lowercase() && c.is_ascii_uppercase() && words.last().is_some_and(|word| word.len() > 2);
        let goes_on = previous.is_alphanumeric()
            && !stands_alone(previous)
            && !stands_alone(c)
            && !is_hump
            && previous.is_numeric() == c.is_numeric();
        match words.last_mut() {
            _ if !c.is_alphanumeric() && !stands_alone(c) => {}
            Some(word) if goes_on => word.extend(c.to_lowercase()),
            _ => words.push(c.to_lowercase().collect()),
        }
        previous = c;
    }
    words
}

/// The phrases of these sections in a name: where each ends, how many words it has, and its section.
fn found(words: &[String], unit: Option<&str>, sections: &[&str]) -> Vec<(usize, usize, &'static str)> {
    let mut found = Vec::new();
    for end in 1..=words.len() {
        let last = &words[end - 1];
        for phrase in [&**last, ""].into_iter().filter_map(|word| PHRASES.get(word)).flatten() {
            let fits = match &phrase.words[..] {
                [ending] if phrase.is_ending => last.ends_with(ending),
                [word] if phrase.is_whole && phrase.section == "property" && word.len() > 1 => {
                    words.iter().all(|other| other == word || other.parse::<u32>().is_ok() || is_beside(other))
                }
                all if phrase.is_whole => words == all && end == words.len(),
                all => words[..end].ends_with(all),
            };
            if fits
                && sections.contains(&phrase.section)
                && phrase.unit.is_none_or(|wanted| unit.is_some_and(|unit| same_unit(wanted, unit)))
            {
                found.push((end, phrase.words.len(), phrase.section));
            }
        }
    }
    found
}

fn is_beside(word: &str) -> bool {
    PHRASES.get(word).is_some_and(|phrases| phrases.iter().any(|phrase| phrase.section == "beside"))
}

/// Which of these sections a header belongs to. Of two that fit equally, the earlier wins.
pub(crate) fn section(header: &Header, sections: &[&str]) -> Option<&'static str> {
    let words = words(&header.name);
    let found = found(&words, header.unit.as_deref(), sections);
    let head = words
        .iter()
        .skip(1)
        .position(|word| ["at", "after", "of", "in", "for", "before"].contains(&&**word))
        .map_or(words.len(), |at| at + 1);
    let rank = |section: &str| std::cmp::Reverse(sections.iter().position(|known| *known == section));
    let best =
        found.into_iter().max_by_key(|&(end, length, section)| (end - length < head, end, length, rank(section)));
    best.map(|(_, _, section)| section)
}

pub(crate) fn mentions(text: &str, section: &str) -> bool {
    !found(&words(text), None, &[section]).is_empty()
}

/// A name's words without a phrase of `section` at either end, if it has one there.
pub(crate) fn without(name: &str, section: &str) -> Option<Vec<String>> {
    let words = words(name);
    let at_an_end =
        found(&words, None, &[section]).into_iter().filter(|&(end, length, _)| end == length || end == words.len());
    let (end, length, _) = at_an_end.max_by_key(|&(_, length, _)| length)?;
    Some([&words[..end - length], &words[end..]].concat())
}

/// `hardness` for `Mean hardness`.
pub(crate) fn without_mean(name: &str) -> Option<String> {
    without(name, "mean").map(|words| words.concat()).filter(|rest| !rest.is_empty())
}
