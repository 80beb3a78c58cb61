//! Finds a column's name in the middle of an expression, although it may hold spaces, brackets or Chinese.

/// What an expression may call one variable.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name {
    /// The full header first, then shorter forms such as the header without its unit.
    pub spellings: Vec<String>,
    /// A category's levels; empty for a number.
    pub levels: Vec<String>,
    /// For a name that stands for several variables, such as `rare_earths`. It means their sum.
    pub members: Option<Vec<usize>>,
}

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self { spellings: vec![name.into()], ..Self::default() }
    }
}

/// The ASCII twin of a character, signs of arithmetic included.
pub(super) fn plain(character: char) -> char {
    match character {
        '×' | '·' => '*',
        '÷' => '/',
        '、' => ',',
        _ => crate::ordinary(character),
    }
}

pub(super) fn is_word(character: char) -> bool {
    character.is_alphanumeric() && !matches!(character, '²' | '³') || character == '_'
}

/// Whether a word that ends in `last` runs on into `rest`. Chinese needs no space before its `and` and `or`.
pub(super) fn runs_on(last: char, rest: &str) -> bool {
    is_word(last) && rest.starts_with(|next| is_word(next) && !matches!(next, '且' | '或'))
}

/// The bytes that the longest spelling takes at the start of `text`, and every entry that is spelt so.
/// The right case beats the wrong one, and an entry's first spelling beats another's later ones.
pub(super) fn longest<'a>(text: &str, entries: impl Iterator<Item = &'a [String]>) -> Option<(usize, Vec<usize>)> {
    let mut found = Vec::new();
    for (entry, spellings) in entries.enumerate() {
        let ranks = spellings.iter().enumerate().filter_map(|(nth, spelling)| {
            prefix(text, spelling).map(|(length, same_case)| (length, same_case, nth == 0))
        });
        found.extend(ranks.max().map(|rank| (rank, entry)));
    }
    let best = found.iter().map(|(rank, _)| *rank).max()?;
    Some((best.0, found.into_iter().filter(|(rank, _)| *rank == best).map(|(_, entry)| entry).collect()))
}

/// Spaces are free where the spelling has one and before its unit's bracket, but nowhere else: `Mg / Si` stays a
/// division beside a column called `Mg/Si`.
fn prefix(text: &str, spelling: &str) -> Option<(usize, bool)> {
    let mut rest = text;
    let mut same_case = true;
    let mut last = None;
    for wanted in spelling.trim().chars().map(plain) {
        if matches!(wanted, ' ' | '(' | '[') {
            rest = rest.trim_start_matches([' ', '_']);
        }
        if wanted != ' ' {
            let given = rest.chars().next().filter(|given| given.to_lowercase().eq(wanted.to_lowercase()))?;
            rest = &rest[given.len_utf8()..];
            same_case = same_case && given == wanted;
            last = Some(given);
        }
    }
    (!runs_on(last?, rest)).then_some((text.len() - rest.len(), same_case))
}
