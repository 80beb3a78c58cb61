//! What a column's cells say. Settings are round and recur, results are all different, and labels count or run in blocks.

use jominy_base::statistics::range;
use jominy_table::{Column, Kind, Table};

use super::evidence::{Evidence, weight};
use super::{Reason, Use};
use crate::vocabulary::Phrases;

/// No factor of a design has more levels.
const MOST_LEVELS: usize = 12;
/// Only so many columns are tried as factors, since each is tried against every other.
const MOST_FACTORS: usize = 24;
/// Nobody sets a value to this many digits.
const MANY_DIGITS: usize = 5;

pub(super) struct Profile {
    pub texts: Vec<String>,
    /// For each row, an index into `texts`.
    pub rows: Vec<Option<usize>>,
    /// Empty for a column of words.
    pub numbers: Vec<f64>,
    pub filled: usize,
    pub distinct: usize,
    /// Few numbers have a fraction, if any.
    pub is_whole: bool,
    /// Whole numbers that go 1, 2, 3 in any order, with few gaps.
    pub counts_rows: bool,
    /// The usual number of significant digits.
    digits: usize,
}

impl Profile {
    /// `column` may be a sample of a table that has `all_rows`.
    pub fn of(column: &Column, all_rows: usize) -> Self {
        let (texts, rows) = column.distinct();
        let numbers: Vec<f64> = if column.kind == Kind::Number { column.numbers().collect() } else { Vec::new() };
        let mut known: Vec<f64> = numbers.iter().copied().filter(|number| !number.is_nan()).collect();
        known.sort_by(f64::total_cmp);
        known.dedup();
        let is_whole =
            4 * numbers.iter().filter(|number| number.fract().abs() > 0.0).count() <= numbers.len().saturating_sub(8);
        let filled = rows.iter().flatten().count();
        let is_dense = |(low, high): (&f64, &f64)| high - low < 1.1 * all_rows as f64;
        let is_rising = numbers.is_sorted();
        let starts_low = known.first().is_some_and(|&low| (0.0..=1.0).contains(&low));
        let counts_rows = is_whole
            && known.len() >= 8
            && 20 * known.len() >= 19 * rows.len()
            && (known.first().zip(known.last()).is_some_and(is_dense)
                || is_rising && starts_low && has_steps_of_one(&known));
        let mut digits: Vec<usize> = numbers
            .iter()
            .filter(|number| number.is_normal())
            .step_by(filled / 60 + 1)
            .map(|&number| digits(number))
            .collect();
        digits.sort_unstable();
        let digits = digits.get(digits.len() / 2).copied().unwrap_or(0);
        Self { distinct: texts.len(), texts, rows, numbers, filled, is_whole, counts_rows, digits }
    }

    /// A few values, each used again and again.
    pub fn has_levels(&self) -> bool {
        let is_few = 3 * self.distinct <= self.filled || self.distinct <= 4 && 2 * self.distinct <= self.filled;
        self.distinct > 1 && is_few && self.distinct.pow(2) <= 4 * self.filled && !self.has_many_digits()
    }

    pub fn is_varied(&self) -> bool {
        !self.numbers.is_empty() && self.distinct >= 6 && 2 * self.distinct > self.filled
    }

    fn is_logged(&self) -> bool {
        self.digits >= MANY_DIGITS - 1 && self.distinct >= 30 && 4 * self.distinct > 3 * self.filled
    }

    pub fn has_many_digits(&self) -> bool {
        self.digits >= MANY_DIGITS && self.distinct >= 6
    }

    pub fn is_yes_or_no(&self) -> bool {
        let is_answer = |text: &String| Phrases::new(text, None).has("answer");
        self.distinct == 2 && self.texts.iter().all(is_answer)
    }

    /// Temperatures as tests have them: room temperature again and again, and others far from it.
    pub fn is_often_at_room(&self) -> bool {
        let is_room = |value: &&f64| (18.0..=30.0).contains(*value) || (291.0..=299.0).contains(*value);
        let (low, high) = range(self.numbers.iter().copied());
        20 * self.numbers.iter().filter(is_room).count() >= self.filled && self.has_levels() && high - low >= 100.0
    }

    /// Small round numbers over several decades, as strain rates are.
    pub fn is_a_ladder_of_rates(&self) -> bool {
        let (low, high) = range(self.numbers.iter().copied());
        self.has_levels() && self.digits <= 2 && low > 0.0 && low <= 0.01 && high >= 100.0 * low
    }

    /// Each value fills one stretch of rows, or nearly so.
    pub fn runs_in_blocks(&self) -> bool {
        let filled: Vec<usize> = self.rows.iter().flatten().copied().collect();
        let stretches = filled.chunk_by(|one, other| one == other).count();
        self.distinct >= 3 && 2 * self.distinct <= self.filled && 10 * stretches <= 11 * self.distinct
    }

    /// Whole numbers that go up by one from block to block, or many words that each fill one block.
    pub fn numbers_blocks(&self) -> bool {
        let steps = || self.numbers.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step != 0.0);
        self.runs_in_blocks() && self.distinct >= 6 && 5 * steps().filter(|&step| step != 1.0).count() <= self.distinct
    }

    /// The values are 1, 2, 3 and so on, as those of a repeat or a series are, and of a coded setting too.
    pub fn is_numbered(&self) -> bool {
        let (low, high) = range(self.numbers.iter().copied());
        self.is_whole && low == 1.0 && high == self.distinct as f64
    }

    /// Numbers that count the rows also tell their order.
    pub fn label_reason(&self) -> Reason {
        if self.counts_rows { Reason::RunOrder } else { Reason::Identifier }
    }

    /// The share of the different texts that pass a test.
    pub fn share(&self, test: impl Fn(&str) -> bool) -> f64 {
        let tried = || self.texts.iter().take(if self.numbers.is_empty() { 60 } else { 0 });
        tried().filter(|text| test(text)).count() as f64 / tried().count().max(1) as f64
    }

    /// Links, DOIs, or `Author, 2019`.
    pub fn cites(&self) -> bool {
        let is_year = |word: &str| word.parse::<u16>().is_ok_and(|year| (1950..2040).contains(&year));
        let is_citation = |text: &str| {
            let is_dated = text.starts_with(char::is_alphabetic) && text.split([' ', ',', '(', ')']).any(is_year);
            let is_doi = text.contains("doi") || text.starts_with("10.") && text.contains('/');
            is_doi || text.starts_with("http") || text.contains("et al") || is_dated && text.len() > 8
        };
        self.share(is_citation) > 1.0 / 3.0
    }

    /// A yes or no that was found may be uncorrelated with a factor by chance, but is seldom balanced as well.
    fn may_be_factor(&self) -> bool {
        let uses = |level: usize| self.rows.iter().filter(|&&row| row == Some(level)).count();
        let is_balanced = || (1..self.distinct).all(|level| uses(level) == uses(0));
        self.has_levels()
            && self.distinct <= MOST_LEVELS
            && (self.distinct > 2 && !self.numbers.is_empty() || is_balanced())
    }

    /// Each row's level, centred, with numbers in their own order.
    fn contrasts(&self) -> Vec<f64> {
        let level = |(row, level): (usize, &Option<usize>)| match self.numbers.get(row) {
            Some(&number) => number,
            None => level.map_or(f64::NAN, |level| level as f64),
        };
        let levels: Vec<f64> = self.rows.iter().enumerate().map(level).collect();
        let mean = levels.iter().sum::<f64>() / levels.len() as f64;
        levels.into_iter().map(|level| level - mean).collect()
    }
}

fn has_steps_of_one(sorted: &[f64]) -> bool {
    2 * sorted.windows(2).filter(|pair| pair[1] - pair[0] == 1.0).count() > sorted.len()
}

/// Significant digits, up to nine.
fn digits(number: f64) -> usize {
    let written = format!("{:.8e}", number.abs());
    written.split('e').next().map_or(0, |digits| digits.replace('.', "").trim_end_matches('0').len())
}

/// The factors of a designed experiment: columns of levels that are exactly uncorrelated with another.
pub(super) fn factors(profiles: &[Profile]) -> Vec<usize> {
    let is_tried = |&column: &usize| profiles[column].may_be_factor();
    let tried = (0..profiles.len()).filter(is_tried).take(MOST_FACTORS);
    let tried: Vec<(usize, Vec<f64>)> = tried.map(|column| (column, profiles[column].contrasts())).collect();
    let dot = |one: &[f64], other: &[f64]| one.iter().zip(other).map(|(a, b)| a * b).sum::<f64>();
    let is_crossed = |one: &[f64], other: &[f64]| dot(one, other).powi(2) < 1e-12 * dot(one, one) * dot(other, other);
    let crossed = tried.iter().filter(|(_, own)| tried.iter().any(|(_, other)| is_crossed(own, other)));
    crossed.map(|(column, _)| *column).collect()
}

/// Whether most rows have a twin with the same settings and another word. That is a factor of a design, even one that
/// lacks some runs: a result would mostly repeat itself.
pub(super) fn is_crossed_with(words: &Profile, settings: &[&Profile]) -> bool {
    let mut alike = std::collections::HashMap::<Vec<Option<usize>>, Vec<usize>>::new();
    for (row, word) in words.rows.iter().enumerate() {
        alike.entry(settings.iter().map(|setting| setting.rows[row]).collect()).or_default().extend(word);
    }
    let mixed = alike.values().filter(|words| words.iter().any(|word| *word != words[0]));
    alike.len() >= MOST_LEVELS && 2 * mixed.count() > alike.len()
}

/// How the columns that may have been set are written, which is what a result's values stand out from.
pub(super) struct Habit {
    pub is_designed: bool,
    pub has_levels: bool,
    pub is_rounded: bool,
    /// The rows differ in their composition, and in no setting that is new each time. A table whose only named result
    /// is its last column does not count, since it was likely cut down to a model's inputs.
    pub is_of_alloys: bool,
}

pub(super) fn weigh_levels(profile: &Profile, is_unknown: bool, evidence: &mut Evidence) {
    let weight = match profile.distinct {
        _ if profile.numbers.is_empty() || profile.is_yes_or_no() => weight::RECURRING_WORDS,
        ..=6 => weight::FEW_LEVELS,
        _ => weight::LEVELS,
    };
    evidence.add_set(Reason::Levels, weight);
    if is_unknown && profile.is_yes_or_no() {
        evidence.leave_open(Use::Property);
    }
}

pub(super) fn weigh_numbers(
    profile: &Profile,
    habit: &Habit,
    is_vague: bool,
    is_of_a_treatment: bool,
    evidence: &mut Evidence,
) {
    if habit.is_designed && profile.distinct >= 6 && !profile.has_levels() {
        return evidence.add(Use::Property, Reason::Varied, weight::VARIED_IN_DESIGN);
    }
    if profile.has_many_digits() && habit.is_rounded {
        evidence.add(Use::Property, Reason::ManyDigits, weight::MANY_DIGITS);
    }
    // A plant's heats are each held for a time of their own, which is a setting all the same.
    if habit.has_levels && profile.is_logged() && !is_of_a_treatment {
        evidence.add(Use::Property, Reason::Varied, weight::LOGGED);
    } else if profile.is_varied() && habit.has_levels {
        evidence.add(Use::Property, Reason::Varied, weight::VARIED);
    } else if profile.is_varied() && habit.is_of_alloys && is_vague {
        evidence.add(Use::Property, Reason::Varied, weight::VARIED_BESIDE_ALLOYS);
    }
}

pub(super) fn weigh_words(profile: &Profile, is_setting: bool, evidence: &mut Evidence) {
    let are_mostly = |section: &str| profile.share(|text| Phrases::new(text, None).has(section)) >= 0.5;
    if profile.cites() {
        evidence.add(Use::Group, Reason::Citations, weight::LABEL_NAME);
    } else if profile.share(|text| Phrases::new(text, None).has("label cell")) == 1.0 {
        evidence.add(Use::Ignored, Reason::Note, weight::LABEL_NAME);
    } else if is_setting {
        // `bending` may be a process, and `keyhole` the mode that was chosen.
    } else if are_mostly("outcome cell") {
        evidence.add(Use::Property, Reason::Cells, weight::CELL_WORDS);
    } else if are_mostly("condition cell") {
        evidence.add(Use::Condition, Reason::Cells, weight::HELD_IN_TEST);
    } else if are_mostly("setting cell") {
        evidence.add_set(Reason::Cells, weight::CELL_WORDS);
    }
}

/// Too long or too varied to be the levels of a category.
pub(super) fn is_free_text(column: &Column, profile: &Profile, is_named: bool) -> bool {
    if matches!(column.kind, Kind::Number | Kind::Formula) {
        return false;
    }
    let length = profile.texts.iter().map(String::len).sum::<usize>() / profile.distinct.max(1);
    // Among a first few experiments, every alloy or treatment may well be different.
    let is_short_list = profile.distinct <= 20 && length <= 40 && is_named;
    column.kind == Kind::Text && !is_short_list
        || length > 40 && profile.distinct > 6
        || length > 12 && profile.distinct > 50
        || profile.distinct > 200
}

/// At most so many rows are looked at, spread over the table and in its order.
pub(super) fn sample(table: &Table) -> std::borrow::Cow<'_, Table> {
    const MOST_ROWS: usize = 2_000;
    let stride = table.rows().div_ceil(MOST_ROWS);
    if stride <= 1 {
        return std::borrow::Cow::Borrowed(table);
    }
    // An even stride could fall on one level of a factor every time.
    let offset = |step: usize| (jominy_base::Seed::new(0).index(step).value() % stride as u64) as usize;
    let rows: Vec<usize> = (0..table.rows() / stride).map(|step| step * stride + offset(step)).collect();
    std::borrow::Cow::Owned(table.select_rows(&rows))
}
