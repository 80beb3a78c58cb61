//! The questions about roles and about a sheet to record, as they are put at a terminal.

use std::io::{self, BufRead, Write};

use jominy_data::dataset::Use;
use jominy_data::question::Doubt;
use jominy_report::{Section, Table, Words, text};
use serde_json::json;

/// What may be typed for each role, besides its name in the user's language.
const WORDS: [(&str, Use); 6] = [
    ("input", Use::Input),
    ("condition", Use::Condition),
    ("result", Use::Property),
    ("property", Use::Property),
    ("group", Use::Group),
    ("ignored", Use::Ignored),
];

/// Shows the guesses until an empty line accepts them. None if the input ends first.
pub fn ask(
    mut doubts: Vec<Doubt>,
    words: &Words,
    mut input: impl BufRead,
    mut output: impl Write,
) -> io::Result<Option<Vec<Doubt>>> {
    loop {
        write!(output, "{}\n{} ", text::render(&[listing(&doubts, words)], words), words.get("roles.prompt"))?;
        output.flush()?;
        let mut line = Vec::new();
        if input.read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = jominy_table::plain(&String::from_utf8_lossy(&line)).to_lowercase();
        if ["", "y", "yes"].contains(&&*line) {
            return Ok(Some(doubts));
        }
        match corrected(&doubts, &line, words) {
            Some(corrected) => doubts = corrected,
            None => writeln!(output, "{}", words.fill("roles.not_understood", json!({ "count": doubts.len() })))?,
        }
    }
}

/// Only a yes is a yes.
pub fn confirm(question: &str, words: &Words, mut input: impl BufRead, mut output: impl Write) -> io::Result<bool> {
    write!(output, "{}\n{} ", text::harmless(question), words.get("record.prompt"))?;
    output.flush()?;
    let mut line = Vec::new();
    input.read_until(b'\n', &mut line)?;
    Ok(["y", "yes", "是"].contains(&&*jominy_table::key(&String::from_utf8_lossy(&line))))
}

fn listing(doubts: &[Doubt], words: &Words) -> Section {
    let role = |role: Use| words.fill("roles.role", json!({ "role": role }));
    let row = |(number, doubt): (usize, &Doubt)| {
        let why = words.fill("roles.reason", json!({ "reason": doubt.reason }));
        [number.to_string(), doubt.column.clone(), role(doubt.role), why, role(doubt.rival)]
    };
    let headers = ["number", "column", "guess", "why", "rival"].map(|key| words.get(&format!("roles.{key}")));
    let table = Table::new(headers).rows((1..).zip(doubts).map(row));
    Section::new(words.get("roles.title")).table(table).note(words.get("roles.meanings"))
}

/// Reads `2 result`, `1 3 input` or `1=c, 2=r`. A role may be cut short.
fn corrected(doubts: &[Doubt], line: &str, words: &Words) -> Option<Vec<Doubt>> {
    let mut doubts = doubts.to_vec();
    let mut chosen: Vec<usize> = Vec::new();
    for token in line.split([' ', ',', ';', '=', ':', '、']) {
        let (number, word) = token.split_at(token.find(|c: char| !c.is_ascii_digit()).unwrap_or(token.len()));
        if !number.is_empty() {
            chosen.push(number.parse::<usize>().ok()?.checked_sub(1)?);
        }
        if !word.is_empty() {
            let role = role_named(word, words).filter(|_| !chosen.is_empty())?;
            for index in chosen.drain(..) {
                let doubt = doubts.get_mut(index)?;
                doubt.rival = if doubt.role == role { doubt.rival } else { doubt.role };
                doubt.role = role;
                doubt.reason = jominy_data::dataset::Reason::Told;
            }
        }
    }
    let groups = doubts.iter().filter(|doubt| doubt.role == Use::Group).count();
    (chosen.is_empty() && groups <= 1).then_some(doubts)
}

fn role_named(word: &str, words: &Words) -> Option<Use> {
    let in_english = WORDS.iter().find(|(name, _)| name.starts_with(word)).map(|(_, role)| *role);
    in_english.or_else(|| Use::ALL.into_iter().find(|role| words.fill("roles.role", json!({ "role": role })) == word))
}

#[cfg(test)]
mod tests {
    use jominy_data::dataset::Reason;
    use jominy_report::Language;

    use super::*;

    fn answered(typed: &str, language: Language) -> (Option<Vec<Use>>, String) {
        let doubt = |column: &str| Doubt {
            letter: "A".into(),
            column: column.into(),
            role: Use::Input,
            rival: Use::Property,
            reason: Reason::Unmarked,
        };
        let mut shown = Vec::new();
        let answers =
            ask(["gap", "tilt", "sag"].map(doubt).into(), &Words::new(language), typed.as_bytes(), &mut shown);
        let roles = answers.unwrap().map(|answers| answers.iter().map(|answer| answer.role).collect());
        (roles, String::from_utf8(shown).unwrap())
    }

    #[test]
    fn only_a_yes_agrees_to_a_correction() {
        let agrees = |typed: &str| confirm("?", &Words::default(), typed.as_bytes(), io::sink()).unwrap();
        assert_eq!(["Ｙ\r\n", "是\n", "\n", "no\n", ""].map(agrees), [true, true, false, false, false]);
    }

    #[test]
    fn enter_accepts_and_corrections_are_shown_first() {
        use Use::*;
        assert_eq!(answered("\n", Language::En).0.unwrap(), [Input; 3]);
        assert_eq!(answered("1 3 result\n2=c\n\n", Language::En).0.unwrap(), [Property, Condition, Property]);
        assert_eq!(answered("１条件，２ ignore\r\n\r\n", Language::Zh).0.unwrap(), [Condition, Ignored, Input]);
        assert_eq!(answered("1 result\n", Language::En).0, None);
    }

    #[test]
    fn what_is_not_understood_changes_nothing() {
        for typed in ["4 result", "1 result 2", "result", "1 sideways", "0 input", "1 2 group"] {
            let (roles, shown) = answered(&format!("{typed}\n\n"), Language::En);
            assert!(roles.unwrap() == [Use::Input; 3] && shown.contains("from 1 to 3"), "{typed}");
        }
    }
}
