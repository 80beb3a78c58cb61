//! Results that are words: cracked or sound, FCC or BCC, or a column of 0 and 1.

use jominy_base::closest;
use jominy_table::{Kind, Table, key};

use super::Target;
use super::targets::FEWEST_ROWS;
use crate::Observation;
use crate::error::DataError;
use crate::schema::values::{self, Tally};
use crate::spec::{Goal, TargetSpec};

/// With more, a column is remarks and no set of outcomes.
pub const MOST_WORDS: usize = 12;

impl TargetSpec {
    /// Whether the spec alone makes it a target of words.
    pub fn names_words(&self) -> bool {
        !self.words.is_empty() || self.limits_words()
    }

    pub fn limits_words(&self) -> bool {
        !(self.is.is_empty() && self.is_not.is_empty())
    }

    /// `phase = FCC / BCC` or `crack ≠ yes`. None where nothing is asked.
    pub fn limit_on_words(&self, name: &str) -> Option<String> {
        let parts = [('=', &self.is), ('≠', &self.is_not)].into_iter().filter(|(_, words)| !words.is_empty());
        let parts: Vec<String> = parts.map(|(sign, words)| format!("{name} {sign} {}", words.join(" / "))).collect();
        self.limits_words().then(|| parts.join(", "))
    }

    /// Whether it has a goal or a limit of any kind.
    pub fn asks_anything(&self) -> bool {
        self.limits_words() || !self.wants().is_empty()
    }

    /// For each of these words, whether it is within specification. None where nothing is asked.
    pub fn allowed_words(&self, words: &[String]) -> Option<Vec<bool>> {
        let is_among = |word: &String, listed: &[String]| listed.iter().any(|known| key(known) == key(word));
        let is_allowed = |word| (self.is.is_empty() || is_among(word, &self.is)) && !is_among(word, &self.is_not);
        self.limits_words().then(|| words.iter().map(is_allowed).collect())
    }
}

impl Target {
    pub fn is_words(&self) -> bool {
        self.spec.names_words()
    }

    /// Each row's place among the words, where it has one.
    pub fn word_places(&self) -> impl Iterator<Item = Option<usize>> + Clone {
        self.observations.iter().map(|seen| if let Observation::Word(place) = *seen { Some(place) } else { None })
    }

    pub fn word(&self, row: usize) -> Option<&str> {
        match *self.observations.get(row)? {
            Observation::Word(place) if self.is_words() => Some(&self.words[place]),
            _ => None,
        }
    }

    /// However it is cased or spaced.
    pub fn place_of_word(&self, word: &str) -> Option<usize> {
        self.words.iter().position(|known| key(known) == key(word))
    }

    /// Whether a row is known to have a word that is within specification, or nothing is asked.
    pub fn allows_row(&self, row: usize) -> bool {
        let is_allowed = |allowed: Vec<bool>| matches!(self.observations[row], Observation::Word(at) if allowed[at]);
        self.spec.allowed_words(&self.words).is_none_or(is_allowed)
    }

    /// The place of a word. One that is new is appended.
    pub fn include_word(&mut self, word: &str) -> usize {
        self.place_of_word(word).unwrap_or_else(|| {
            self.words.push(word.into());
            self.words.len() - 1
        })
    }

    /// Takes up the words of a study that has no table yet.
    pub(super) fn declare_words(&mut self) {
        let TargetSpec { words, is, is_not, .. } = self.spec.clone();
        [words, is, is_not].concat().iter().for_each(|word| _ = self.include_word(word));
    }

    /// Reads the column as words if the spec names some, or if it holds a few words or only 0 and 1. Tells whether it did.
    pub(super) fn read_words(&mut self, table: &Table, column: usize, tally: &mut Tally) -> bool {
        let cells = &table.columns[column];
        let is_number = cells.kind == Kind::Number;
        let has = |number: f64| cells.numbers().any(|own| own == number);
        let is_bit = |cell: jominy_table::Cell| cell.is_absent() || matches!(cell.number(), Some(0.0 | 1.0));
        let is_bits = is_number && self.unit.is_none() && cells.cells().all(is_bit) && has(0.0) && has(1.0);
        // Words among numbers, or words that seldom repeat, are remarks where numbers belong.
        let most = MOST_WORDS.min(cells.cells().filter(|cell| !cell.is_absent()).count() / 2);
        let are_outcomes =
            !is_number && cells.cells().all(|cell| cell.number().is_none()) && cells.distinct().0.len() <= most;
        if !(self.is_words() || is_bits || are_outcomes) {
            return false;
        }
        self.words =
            if is_bits && self.spec.words.is_empty() { vec!["0".into(), "1".into()] } else { self.spec.words.clone() };
        let places = values::levels(table, column, &mut self.words, tally);
        let seen = |place: f64| if place.is_nan() { Observation::Missing } else { Observation::Word(place as usize) };
        self.observations = places.into_iter().map(seen).collect();
        if is_bits {
            self.spec = wish_of_bits(&self.spec);
        }
        self.spec.words.clone_from(&self.words);
        true
    }

    /// Whether what is asked of it can be asked of words.
    pub(super) fn check_word_wishes(&self) -> Result<(), DataError> {
        let target = self.header.clone();
        let known = self.words.clone();
        let mut named = self.spec.is.iter().chain(&self.spec.is_not);
        if known.len() > MOST_WORDS {
            Err(DataError::TooManyWords { target, found: known.len(), limit: MOST_WORDS })
        } else if !self.spec.wants().is_empty() {
            Err(DataError::NumberWishOfWords {
                target: self.name.clone(),
                word: known.first().cloned().unwrap_or_default(),
            })
        } else if let Some(word) = named.find(|word| !known.iter().any(|own| key(own) == key(word))) {
            let closest = closest(word, known.iter().map(String::as_str)).map(String::from);
            Err(DataError::UnknownWord { target, word: word.clone(), closest, known })
        } else if self.spec.allowed_words(&known).is_some_and(|allowed| !allowed.contains(&true)) && known.len() > 1 {
            Err(DataError::NoWordAllowed { target, known })
        } else {
            Ok(())
        }
    }

    /// Whether chances can be learnt of it.
    pub(super) fn check_words(&self) -> Result<(), DataError> {
        let found = self.word_places().flatten().count();
        let target = self.header.clone();
        match &self.words[..] {
            _ if found < FEWEST_ROWS => {
                Err(DataError::TooFewMeasured { target, found, needed: FEWEST_ROWS, bare: None })
            }
            [word] => Err(DataError::OnlyOneWord { target: self.name.clone(), word: word.clone() }),
            _ => Ok(()),
        }
    }
}

/// To maximise a column of 0 and 1, or to set it a lower limit, is to ask for 1.
fn wish_of_bits(spec: &TargetSpec) -> TargetSpec {
    let (low, high) = spec.limits();
    let wants_one = spec.goal == Some(Goal::Maximize) || low > 0.0 || spec.aim.is_some_and(|aim| aim > 0.5);
    let wants_zero = spec.goal == Some(Goal::Minimize) || high < 1.0 || spec.aim.is_some_and(|aim| aim <= 0.5);
    let wanted = [("0", wants_zero), ("1", wants_one)].into_iter().filter(|(_, is_wanted)| *is_wanted);
    let is = spec.is.iter().cloned().chain(wanted.map(|(word, _)| word.into())).collect();
    TargetSpec { is, is_not: spec.is_not.clone(), ..TargetSpec::default() }
}
