//! Matches headers against `vocabulary.txt`, whose first lines give the rules.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::LazyLock;

use jominy_table::{plain, same_unit};

/// The rest of a longer text is not read.
const MOST_WORDS: usize = 40;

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
            let (is_whole, is_ending, words) = (text.starts_with('='), text.starts_with('*'), split(text));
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
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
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

/// Every word that some phrase has.
static KNOWN: LazyLock<BTreeSet<&str>> =
    LazyLock::new(|| PHRASES.values().flatten().flat_map(|phrase| &phrase.words).map(String::as_str).collect());

/// The known words that a word stands for: `defects`, `weightgain` and `lenght` are not listed.
fn respelt(word: String) -> Vec<String> {
    if word.len() < 4
        || word.len() > 30
        || !word.bytes().all(|byte| byte.is_ascii_lowercase())
        || KNOWN.contains(&*word)
    {
        return vec![word];
    }
    let singular = ["s", "es"]
        .iter()
        .find_map(|ending| word.strip_suffix(ending).filter(|stem| stem.len() > 2 && KNOWN.contains(stem)));
    let halves = || {
        let mut halves = (3..=word.len() - 3).map(|at| [&word[..at], &word[at..]]);
        halves.find(|halves| halves.iter().all(|half| KNOWN.contains(half))).map(Vec::from)
    };
    let mended = || {
        let alike = KNOWN.range(&word[..1]..).take_while(|known| known.starts_with(&word[..1]));
        let mut long =
            alike.filter(|known| known.len() >= 6 && word.len() >= 6 && known.len().abs_diff(word.len()) <= 1);
        long.find(|known| strsim::osa_distance(known, &word) == 1).map(|known| vec![*known])
    };
    let known = singular.map(|stem| vec![stem]).or_else(halves).or_else(mended);
    known.unwrap_or(vec![&word]).into_iter().map(String::from).collect()
}

/// A phrase of the vocabulary, and which of a name's words it covers.
struct Found {
    words: Range<usize>,
    section: &'static str,
}

fn find(words: &[String], unit: Option<&str>) -> Vec<Found> {
    let mut found = Vec::new();
    for end in 1..=words.len() {
        let last = &words[end - 1];
        for phrase in [&**last, ""].into_iter().filter_map(|word| PHRASES.get(word)).flatten() {
            let fits = match &phrase.words[..] {
                [ending] if phrase.is_ending => last.ends_with(ending),
                [word] if phrase.is_whole && may_have_company(phrase) => {
                    words.iter().all(|other| other == word || other.parse::<u32>().is_ok() || is_beside(other))
                }
                all if phrase.is_whole => words == all && end == words.len(),
                all => words[..end].ends_with(all),
            };
            if fits && phrase.unit.is_none_or(|wanted| unit.is_some_and(|unit| same_unit(wanted, unit))) {
                found.push(Found { words: end - phrase.words.len()..end, section: phrase.section });
            }
        }
    }
    found
}

/// `Avg Ra` is `Ra`, and `x2` is `x`. `A 2` is no elongation.
fn may_have_company(phrase: &Phrase) -> bool {
    matches!(phrase.section, "setting" | "outcome" | "endurance")
        || phrase.section == "property" && phrase.words[0].len() > 1
}

fn is_beside(word: &str) -> bool {
    PHRASES.get(word).is_some_and(|phrases| phrases.iter().any(|phrase| phrase.section == "beside"))
}

/// The vocabulary's phrases in one name.
pub(crate) struct Phrases {
    words: Vec<String>,
    found: Vec<Found>,
}

impl Phrases {
    pub fn new(name: &str, unit: Option<&str>) -> Self {
        let words: Vec<String> = words(name).into_iter().take(MOST_WORDS).flat_map(respelt).collect();
        Self { found: find(&words, unit), words }
    }

    pub fn has(&self, section: &str) -> bool {
        self.found.iter().any(|found| found.section == section)
    }

    /// Which of these sections has the name's head. Of two that fit equally, the earlier wins.
    pub fn head(&self, sections: &[&str]) -> Option<&'static str> {
        // A `number of passes` is told by what it counts.
        let is_count =
            self.words.len() > 2 && ["number", "no", "count"].contains(&&*self.words[0]) && self.words[1] == "of";
        let start = if is_count { 2 } else { 0 };
        let is_joint =
            |word: &String| ["at", "after", "of", "in", "on", "for", "from", "before", "per"].contains(&&**word);
        let joint = self.words.iter().skip(start + 1).position(is_joint).map_or(self.words.len(), |at| start + at + 1);
        let ranked = self.found.iter().filter(|found| found.words.end > start).filter_map(|found| {
            let rank = sections.iter().position(|section| *section == found.section)?;
            Some(((found.words.start < joint, found.words.end, found.words.len(), Reverse(rank)), found.section))
        });
        ranked.max().map(|(_, section)| section)
    }

    pub fn is_known(&self) -> bool {
        !self.found.is_empty()
    }

    /// Every word is known, so that none can be a qualifier that was missed.
    pub fn is_plain(&self) -> bool {
        let is_covered = |at: usize| self.found.iter().any(|found| found.words.contains(&at));
        self.words.len() == 1 || (0..self.words.len()).all(is_covered)
    }
}

pub(crate) fn mentions(text: &str, section: &str) -> bool {
    Phrases::new(text, None).has(section)
}

/// A name's words without a phrase of `section` at either end, if it has one there.
pub(crate) fn without(name: &str, section: &str) -> Option<Vec<String>> {
    let words = words(name);
    let is_at_an_end =
        |found: &Found| found.section == section && (found.words.start == 0 || found.words.end == words.len());
    let found = find(&words, None).into_iter().filter(is_at_an_end).max_by_key(|found| found.words.len())?;
    Some([&words[..found.words.start], &words[found.words.end..]].concat())
}

/// `hardness` for `Mean hardness`.
pub(crate) fn without_mean(name: &str) -> Option<String> {
    without(name, "mean").map(|words| words.concat()).filter(|rest| !rest.is_empty())
}
