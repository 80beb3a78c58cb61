//! A column's header: its name, its unit and the title above it.

use unicode_normalization::UnicodeNormalization;

use crate::unit::{is_unit, same_unit};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Header {
    /// What the column is called in results: as written, and unique within its table.
    pub text: String,
    /// The text without its unit. Empty for a column with no header.
    pub name: String,
    pub unit: Option<String>,
    /// What stands in brackets but is no unit: `UTS` in `抗拉强度 (UTS)`.
    pub alias: Option<String>,
    /// The title that spans this column and its neighbours.
    pub group: Option<String>,
    /// The text of all its header cells, from the top.
    pub full: String,
}

/// Text with ordinary characters for full-width ones, one kind of dash and single spaces.
pub fn plain(text: &str) -> String {
    if text.is_ascii() {
        return one_line(text);
    }
    let is_visible = |c: &char| !matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{ad}');
    one_line(&text.nfkc().filter(is_visible).map(jominy_base::ordinary).collect::<String>())
}

/// What names are matched by: no regard to case, spacing or the width of characters.
pub fn key(text: &str) -> String {
    plain(text).to_lowercase().replace([' ', '_'], "").replace('[', "(").replace(']', ")")
}

pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Sub-headers that mean nothing without the title above them.
const STATISTICS: &str = "avg|ave|average|mean|value|max|min|sd|std|stdev|se|error|err|dev|±|平均|平均值|均值|最大|最小|\
    最大值|最小值|标准差|误差|mittelwert";

/// One cell of a header of several rows.
pub(crate) struct Part {
    pub text: String,
    /// Whether it also covers other columns.
    pub spans: bool,
    pub in_units_row: bool,
}

impl Header {
    /// Splits `Hardness (HV)`, `屈服强度/MPa`, `Epit, mV (SCE)` or `Scan rate mV/s` into name and unit.
    pub fn parse(text: &str) -> Self {
        let text = one_line(text);
        let ordinary = plain(&text);
        let (name, tail) = split_unit(&ordinary).unwrap_or((&ordinary, ""));
        let (alias, unit) = split_alias(tail);
        let [alias, unit] = [alias, unit].map(|text| (!text.is_empty()).then(|| text.to_owned()));
        Self { name: name.to_owned(), unit, alias, group: None, full: text.clone(), text }
    }

    pub(crate) fn from_parts(parts: &[Part]) -> Self {
        let full = parts.iter().map(|part| &*part.text).collect::<Vec<_>>().join(" ");
        let (parts, unit) = match parts {
            [.., above, last] if last.in_units_row || !above.spans && is_unit(&last.text) => {
                let unit = plain(&last.text);
                let unit =
                    unit.strip_prefix(['(', '[']).and_then(|unit| unit.strip_suffix([')', ']'])).unwrap_or(&unit);
                (&parts[..parts.len() - 1], Some(unit.to_owned()).filter(|unit| !matches!(&**unit, "-" | "/" | "")))
            }
            _ => (parts, None),
        };
        let Some((own, above)) = parts.split_last() else { return Self::default() };
        let mut header = Self { full, group: above.last().map(|part| part.text.clone()), ..Self::parse(&own.text) };
        if let Some(title) = header.group.as_deref().map(Self::parse) {
            let word = key(&header.name);
            let word = word.trim_matches(['.', '#', '(', ')', '±']);
            if word.parse::<u32>().is_ok() || word.is_empty() || STATISTICS.split('|').any(|known| known == word) {
                header.name = format!("{} {}", title.name, header.name);
                header.text = format!("{} {}", title.text, header.text);
            }
            header.unit = header.unit.or(title.unit.filter(|unit| is_unit(unit) || unit.contains(' ')));
        }
        // `%` under `Si (wt%)` adds nothing.
        if let Some(unit) = unit.filter(|unit| !Self::parse(&own.text).unit.is_some_and(|own| same_unit(&own, unit))) {
            header.text = format!("{} ({unit})", header.text);
            header.unit = Some(unit);
        }
        header
    }
}

fn split_unit(text: &str) -> Option<(&str, &str)> {
    let bracket = last_bracket(text).map(|at| (text[..at].trim_end(), text[at + 1..text.len() - 1].trim()));
    let after = |marks: &[char]| {
        text.match_indices(marks)
            .take(8)
            .map(|(at, mark)| (text[..at].trim_end(), text[at + mark.len()..].trim_start()))
            .find(|&(name, unit)| {
                // A reference electrode or the like may follow the unit.
                let bare = last_bracket(unit).map_or(unit, |at| unit[..at].trim_end());
                !name.is_empty() && balanced(name) && (is_unit(unit) || is_unit(bare)) && !is_ratio(name, unit)
            })
    };
    // After a mere space, one letter is more likely a label (`Point A`) and two an element (`wt% Mg`).
    let spaced = || {
        after(&[' ', '_'])
            .filter(|(name, unit)| !name.ends_with(':') && (unit.contains(['/', '%', '°']) || is_spelt_out(unit)))
    };
    let glued =
        || ["wt.%", "wt%", "at.%", "at%", "%", "°C"].iter().find_map(|unit| Some((text.strip_suffix(unit)?, *unit)));
    let split = after(&[',']).or(bracket).or_else(spaced).or_else(|| after(&['/'])).or_else(glued);
    split
        .map(|(name, unit)| (name.trim_end_matches([' ', '/', ',']), unit))
        .filter(|(name, unit)| !name.is_empty() && !unit.is_empty())
}

/// What follows a name, as a second name and a unit: `YS/MPa`, `UTS`, `as cast`. An unknown symbol is a unit.
fn split_alias(text: &str) -> (&str, &str) {
    let is_word = |text: &str| {
        let is_letters = text.chars().all(|c| c.is_alphabetic() || matches!(c, ' ' | ',' | '-'));
        let is_long = text.len() > 2 || text.len() == 2 && text.bytes().all(|byte| byte.is_ascii_uppercase());
        is_letters
            && is_long
            && !is_unit(text)
            && !text.split(' ').any(is_unit)
            && jominy_alloy::Unit::parse(text).is_none()
    };
    match text.split_once(['/', ',']) {
        Some((alias, unit))
            if !is_unit(text) && is_word(alias) && is_unit(unit) && !alias.contains(char::is_lowercase) =>
        {
            (alias, unit.trim())
        }
        _ if is_word(text) => (text, ""),
        _ => ("", text),
    }
}

fn is_spelt_out(unit: &str) -> bool {
    ["mpa", "gpa", "ksi", "mm", "um", "μm", "nm", "rpm", "ppm", "mv", "kw", "kn", "hv", "hrc", "hrs", "pct", "degc"]
        .contains(&&*unit.to_lowercase())
}

/// `Ti/C` and `p/v` are ratios, where `T/K` and `P/W` are a quantity over its unit.
fn is_ratio(name: &str, unit: &str) -> bool {
    let is_element = |text: &str| jominy_alloy::Element::from_symbol(text).is_some();
    (is_element(name) && is_element(unit) && (name, unit) != ("P", "W") && (name, unit) != ("U", "V"))
        || (name.len() == 1 && matches!(unit, "v" | "d" | "w" | "a" | "c" | "n" | "k"))
}

fn balanced(text: &str) -> bool {
    text.matches(['(', '[']).count() == text.matches([')', ']']).count()
}

/// Where the bracket that closes the text opens.
fn last_bracket(text: &str) -> Option<usize> {
    text.ends_with([')', ']']).then_some(())?;
    let mut depth = 0;
    text.bytes().rposition(|byte| {
        depth += i32::from(matches!(byte, b')' | b']')) - i32::from(matches!(byte, b'(' | b'['));
        depth == 0
    })
}
