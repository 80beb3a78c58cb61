//! What a cell's text means: a value with its error, a bound, the balance, a mark for missing, or a word.

use crate::header::plain;
use crate::number::{Decimal, leading};
use crate::unit::is_unit;
use crate::{Stored, markup, raised};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell {
    Blank,
    /// `NA`, `-`, `#DIV/0!` and the like.
    Missing,
    Number(f64, Form),
    /// `<0.01`
    Below(f64),
    /// `>2550`
    Above(f64),
    /// `Bal.`
    Balance,
    Word,
}

/// How a number was written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Plain,
    /// `95.3 ± 2.1`
    WithError(f64),
    /// `608 (as-built)`, `~5`
    WithNote,
    /// `12%`, `500 °C`
    WithUnit,
    /// The middle of `500-520`.
    Range,
    /// `RT`, taken as 25.
    RoomTemperature,
}

/// A cell, with what its spelling says about the column.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reading {
    pub cell: Cell,
    pub unit: Option<String>,
    pub proves: Option<Decimal>,
    pub ambiguous: bool,
}

const MISSING: &str = "na|n/a|n.a.|n.a|nan|null|nil|nd|n.d.|n.d|n/d|nm|n.m.|nr|k.a.|tbd|missing|unknown|not measured|\
    not tested|not reported|not available|<na>|#n/a|#nv|#div/0!|#value!|#wert!|#ref!|#name?|#num!|#null!|\
    未测|未测试|未检测|未知|缺失|缺|空|暂无|待测|未測";
/// These say that there is none of a thing, which is a level of its own in a category.
const NOTHING: &str = "none|无|無|kein|keine";
const BALANCE: &str = "bal|balance|balanced|rem|remainder|rest|base|basis|余量|余|其余|基体|餘量|餘";
const ROOM: &str = "rt|r.t|room|room temp|room temperature|ambient|室温|常温|室溫|raumtemperatur";

/// What may follow a number to make it a limit, in lower case. A bare `min` is left to its column: it may be minutes.
const AT_MOST: &str = "max|max.|maximum|(max)|(max.)|or less|以下|以内";
const AT_LEAST: &str = "minimum|or more|以上|+|→|->|↑|runout|run-out|run out|(runout)|(run-out)|(run out)|\
    (no failure)|(not failed)|(unbroken)|(durchläufer)|未断|未断裂|(未断)|(未断裂)|越出|(越出)";

fn listed(list: &str, text: &str) -> bool {
    list.split('|').any(|word| word == text)
}

pub(crate) fn says_nothing(text: &str) -> bool {
    listed(NOTHING, &text.to_lowercase())
}

impl Cell {
    /// Reads a text on its own, with a decimal point where the mark is in doubt.
    pub fn parse(text: &str) -> Self {
        read(text, Decimal::Point).cell
    }

    /// The value, unless it is only a bound.
    #[inline]
    pub fn number(self) -> Option<f64> {
        if let Self::Number(value, _) = self { Some(value) } else { None }
    }

    #[inline]
    pub fn is_absent(self) -> bool {
        matches!(self, Self::Blank | Self::Missing)
    }

    /// Whether it belongs in a column of numbers.
    #[inline]
    pub fn is_quantity(self) -> bool {
        matches!(self, Self::Number(..) | Self::Below(_) | Self::Above(_) | Self::Balance)
    }
}

impl From<Cell> for Reading {
    fn from(cell: Cell) -> Self {
        Self { cell, unit: None, proves: None, ambiguous: false }
    }
}

impl From<Stored> for Reading {
    fn from(stored: Stored) -> Self {
        let cell = stored.number().map_or(Cell::Word, |number| Cell::Number(number, Form::WithUnit));
        Self { unit: matches!(stored, Stored::Share(_)).then(|| "%".into()), ..cell.into() }
    }
}

pub(crate) fn read(text: &str, decimal: Decimal) -> Reading {
    // No number is this long, and free text need not be normalised to learn that.
    if text.len() > 120 {
        return Cell::Word.into();
    }
    let has_digits = text.chars().any(char::is_numeric);
    let text = if has_digits { plain(&raised::spell_out(&markup::printed(text))) } else { plain(text) };
    let limit = || limit(&text, AT_MOST, Cell::Below, decimal).or_else(|| limit(&text, AT_LEAST, Cell::Above, decimal));
    if has_digits && let Some(reading) = limit().or_else(|| quantity(&text, decimal)) {
        return reading;
    }
    let lower = text.to_lowercase();
    let cell = if text.is_empty() {
        Cell::Blank
    } else if (listed(MISSING, &lower) && !matches!(&*text, "Na" | "Nd"))
        || text.chars().all(|c| "-/\\?._*#".contains(c))
    {
        Cell::Missing
    } else if listed(BALANCE, lower.trim_end_matches('.')) {
        Cell::Balance
    } else if listed(ROOM, lower.trim_end_matches('.')) {
        Cell::Number(25.0, Form::RoomTemperature)
    } else {
        Cell::Word
    };
    cell.into()
}

/// `3 max` or `1e7 (runout)`.
fn limit(text: &str, endings: &str, bound: fn(f64) -> Cell, decimal: Decimal) -> Option<Reading> {
    if text.ends_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let lower = text.to_ascii_lowercase();
    let before = endings.split('|').find_map(|ending| lower.strip_suffix(ending))?;
    let reading = quantity(text[..before.len()].trim_end(), decimal)?;
    match reading.cell {
        Cell::Number(value, Form::Plain | Form::WithUnit) => Some(Reading { cell: bound(value), ..reading }),
        Cell::Below(value) | Cell::Above(value) if reading.cell == bound(value) => Some(reading),
        _ => None,
    }
}

/// `0.5 min` as a lower limit, for a column that holds no times.
pub(crate) fn minimum(text: &str, decimal: Decimal) -> Option<Reading> {
    text.contains(['m', 'M']).then_some(())?;
    limit(&plain(text), "min|min.|(min)|(min.)", Cell::Above, decimal)
}

fn strip_any<'a>(text: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| text.strip_prefix(prefix)).map(str::trim_start)
}

fn quantity(text: &str, decimal: Decimal) -> Option<Reading> {
    let below = strip_any(text, &["<=", "=<", "<", "≤", "≦", "⩽", "小于", "max.", "max "]);
    let above = strip_any(text, &[">=", "=>", ">", "≥", "≧", "⩾", "大于", "min.", "min "]);
    let about = strip_any(text, &["~", "∼", "≈", "约", "約", "ca.", "approx.", "about ", "'"]);
    let number = leading(below.or(above).or(about).unwrap_or(text), decimal)?;
    let mut value = number.value;
    let mut rest = number.rest.strip_prefix('.').unwrap_or(number.rest).trim_start();
    let mut form = if about.is_some() && !text.starts_with('\'') { Form::WithNote } else { Form::Plain };

    // Text copied from a scanned Chinese paper has 士 or 土 for the sign.
    let (before, after) = rest.split_at(rest.find(['±', '+', '士', '土', '∓']).unwrap_or(0));
    let error = strip_any(after, &["±", "+/-", "+-", "+ / -", "+\\-", "+_", "士", "土", "∓"]);
    let before = before.trim_end_matches(['(', ' ']);
    if let Some(error) = error.filter(|_| before.is_empty() || is_unit(before)) {
        let error = leading(error, decimal)?;
        rest = error.rest.trim_start_matches([')', ' ']);
        let is_relative = rest == "%" && !before.is_empty() && before != "%";
        form = Form::WithError(if is_relative { error.value * value / 100.0 } else { error.value }.abs());
        rest = if is_relative || rest.is_empty() { before } else { rest };
    } else if let Some(end) = strip_any(rest, &["-", "~", "∼", "to ", "..", "至"]) {
        let end = leading(end, decimal).filter(|end| end.value > value)?;
        value = value / 2.0 + end.value / 2.0;
        form = Form::Range;
        rest = end.rest.trim_start();
    }

    // A bracket that opens after a power, as in `s^(-1)`, belongs to the unit.
    let note = rest.find(['(', '[', '*', '†']).filter(|&at| !rest[..at].ends_with('^')).unwrap_or(rest.len());
    let unit = rest[..note].trim_end();
    let note = &rest[note..];
    if !note.is_empty() && !note.ends_with([')', ']', '*', '†']) || !unit.is_empty() && !is_unit(unit) {
        return None;
    }
    if form == Form::Plain && !rest.is_empty() {
        form = if note.is_empty() { Form::WithUnit } else { Form::WithNote };
    }
    let cell = match (below, above) {
        (Some(_), _) => Cell::Below(value),
        (_, Some(_)) => Cell::Above(value),
        _ => Cell::Number(value, form),
    };
    let unit = (!unit.is_empty()).then(|| unit.to_owned());
    Some(Reading { cell, unit, proves: number.proves, ambiguous: number.ambiguous })
}
