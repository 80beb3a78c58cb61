//! Which of another table's headers stands for which of ours: by the user's word, by name, and last by meaning.

use std::cmp::Reverse;
use std::sync::LazyLock;

use indexmap::IndexMap;
use jominy_table::{Header, key, same_unit};

use crate::dataset::is_same_name;
use crate::elements::element_named;
use crate::vocabulary::{without, words};

/// Each phrase's words, and the phrase that stands for it. The longest come first.
static MEANINGS: LazyLock<Vec<(Vec<String>, &str)>> = LazyLock::new(|| {
    let lines = include_str!("meanings.txt").lines().filter(|line| !line.starts_with('#'));
    let of_line =
        |line: &'static str| line.split(", ").map(|phrase| (words(phrase), line.split(", ").next().unwrap_or(line)));
    let mut phrases: Vec<_> = lines.flat_map(of_line).collect();
    phrases.sort_by_key(|(words, _)| Reverse(words.len()));
    phrases
});

/// The same text for names that say the same in other words, or in another order.
fn meaning(name: &str) -> String {
    // Only its case tells T from t, which may be a time or a thickness.
    let parts = name.split(['_', ' ']).map(|part| if part == "T" { "temperature" } else { part });
    let name = &parts.collect::<Vec<_>>().join(" ");
    let words = without(name, "mean").filter(|rest| !rest.is_empty()).unwrap_or_else(|| words(name));
    let mut rest = &words[..];
    let mut meant = Vec::new();
    while let [first, ..] = rest {
        let known = MEANINGS.iter().find(|(phrase, _)| rest.starts_with(phrase));
        let (length, word) = known.map_or((1, &**first), |(phrase, word)| (phrase.len(), word));
        meant.push(word);
        rest = &rest[length..];
    }
    meant.retain(|&word| word != "of");
    // Numbers keep their order: 0.2 is not 2.0.
    meant.sort_by_key(|word| Some(*word).filter(|word| word.parse::<u32>().is_err()));
    meant.dedup_by(|word, last| word == last && word.parse::<u32>().is_err());
    meant.join(" ")
}

/// From the surest to the loosest. An empty one matches nothing.
fn spellings(header: &Header) -> [String; 5] {
    // `T (top)` is not `T (bottom)`, but `抗拉强度 (UTS)` says one thing twice.
    let whole = format!("{} {}", header.name, header.alias.as_deref().unwrap_or_default());
    let element = element_named(&header.name).map(|element| element.symbol().to_owned());
    // `Tt` is not `TT`, where a table has both.
    [
        header.text.clone(),
        if header.alias.is_none() { header.name.clone() } else { String::new() },
        key(&whole),
        element.unwrap_or_default(),
        meaning(&whole),
    ]
}

/// For each of `ours`, the place of the same quantity among `theirs`. No column serves twice. `told` pairs one of
/// ours with one of theirs, or with an empty name for none.
pub(super) fn pair(ours: &[Header], theirs: &[Header], told: &IndexMap<String, String>) -> Vec<Option<usize>> {
    let wish = |header: &Header| told.iter().find(|(name, _)| is_same_name(&header.text, name)).map(|(_, wish)| wish);
    let named = |name: &String| theirs.iter().position(|header| !name.is_empty() && is_same_name(&header.text, name));
    let mut found: Vec<Option<usize>> = ours.iter().map(|header| named(wish(header)?)).collect();
    let [our_spellings, their_spellings] = [ours, theirs].map(|headers| Vec::from_iter(headers.iter().map(spellings)));
    for tier in 0..5 {
        for (at, header) in ours.iter().enumerate() {
            let spelt = &our_spellings[at][tier];
            if found[at].is_some() || wish(header).is_some() || spelt.is_empty() {
                continue;
            }
            let is_alike = |&other: &usize| their_spellings[other][tier] == *spelt && !found.contains(&Some(other));
            let mut alike: Vec<usize> = (0..theirs.len()).filter(is_alike).collect();
            if alike.len() > 1 {
                let units = |other: usize| header.unit.as_deref().zip(theirs[other].unit.as_deref());
                alike.retain(|&other| units(other).is_some_and(|(ours, theirs)| same_unit(ours, theirs)));
            }
            found[at] = alike.first().copied().filter(|_| alike.len() == 1);
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paired<'a>(ours: &[&str], theirs: &[&'a str], told: &[(&str, &str)]) -> Vec<&'a str> {
        let [ours, parsed] = [ours, theirs].map(|texts| Vec::from_iter(texts.iter().map(|text| Header::parse(text))));
        let told = told.iter().map(|&(ours, theirs)| (ours.into(), theirs.into())).collect();
        pair(&ours, &parsed, &told).into_iter().map(|found| found.map_or("-", |at| theirs[at])).collect()
    }

    #[test]
    fn headers_pair_by_meaning_across_languages_and_never_by_a_shared_word() {
        let ours = ["YS (MPa)", "时效温度/℃", "Chromium", "T (top)", "tensile strength", "Tt", "TT"];
        let theirs = ["TT", "T (bottom)", "Cr (wt%)", "Temp. of aging (K)", "屈服强度 (GPa)", "strength", "Tt"];
        let expected = ["屈服强度 (GPa)", "Temp. of aging (K)", "Cr (wt%)", "-", "-", "Tt", "TT"];
        assert_eq!(paired(&ours, &theirs, &[]), expected);
    }

    #[test]
    fn a_capital_t_is_a_temperature() {
        assert_eq!(paired(&["test temperature (°C)"], &["test_t", "test_T"], &[]), ["test_T"]);
    }

    #[test]
    fn the_users_word_comes_first() {
        assert_eq!(paired(&["a", "b", "c"], &["a", "b", "c"], &[("a", "b"), ("c", "")]), ["b", "-", "-"]);
    }
}
