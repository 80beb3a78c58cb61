//! Raised type after a number. Workbooks keep it as a style, and without the style 10⁷ would be 107.

const LEVEL: &str = "0123456789+-−–";
pub(crate) const RAISED: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻";

/// A cell's text, gathered run by run.
#[derive(Default)]
pub(crate) struct Runs(Vec<(String, bool)>);

impl Runs {
    pub fn push(&mut self, text: &str, is_raised: bool) {
        match self.0.last_mut() {
            Some((last, was_raised)) if *was_raised == is_raised => last.push_str(text),
            _ => self.0.push((text.into(), is_raised)),
        }
    }

    pub fn has_raised(&self) -> bool {
        self.0.iter().any(|(_, is_raised)| *is_raised)
    }

    /// After a number, raised digits become superscripts, a ring before `C` a degree, and other marks a note.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for (at, (run, is_raised)) in self.0.iter().enumerate() {
            let mark = run.trim();
            if !is_raised || mark.is_empty() || !text.trim_end().ends_with(|c: char| c.is_ascii_digit()) {
                text.push_str(run);
                continue;
            }
            text.truncate(text.trim_end().len());
            let is_degree = self.0.get(at + 1).is_some_and(|(next, _)| next.trim_start().starts_with(['C', 'F']));
            let raise = |c: char| LEVEL.chars().zip(RAISED.chars()).find(|pair| pair.0 == c).map(|pair| pair.1);
            match mark.chars().map(raise).collect::<Option<String>>() {
                _ if is_degree && matches!(mark, "o" | "O" | "0" | "°" | "º") => text.push('°'),
                Some(power) if mark != "+" => text.push_str(&power),
                _ if mark.starts_with(['[', '(', '*', '†', '+', '°']) => text.push_str(mark),
                _ => text.push_str(&format!(" ({})", mark.trim_end_matches(')'))),
            }
            text.push_str(&run[run.trim_end().len()..]);
        }
        text
    }
}

/// Writes superscripts after a ten as its power, and after any other number as a note. Normalising would join them.
pub(crate) fn spell_out(text: &str) -> String {
    let is_raised = |c: char| RAISED.contains(c);
    let mut spelt = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find(is_raised) {
        let end = rest[start..].find(|c| !is_raised(c)).map_or(rest.len(), |length| start + length);
        spelt.push_str(&rest[..start]);
        let before_number = spelt.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',').len();
        let marks = &rest[start..end];
        match &spelt[before_number..] {
            "10" => spelt.push_str(&format!("^{marks}")),
            "" => spelt.push_str(marks),
            _ => spelt.push_str(&format!(" ({marks})")),
        }
        rest = &rest[end..];
    }
    spelt + rest
}
