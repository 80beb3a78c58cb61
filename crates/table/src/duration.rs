//! Columns of times such as `1:30`: numbers in the header's unit, or else in hours.

use std::sync::Arc;

use crate::stored::{DAY, HOUR, Stored};
use crate::unit::{is_unit, seconds_in};
use crate::{Column, Header};

const TIME: &[&str] = &["time", "duration", "dauer", "zeit", "时间", "时长", "時間", "hh:mm", "h:min"];
const TIME_OF_DAY: &[&str] =
    &["start", "begin", "end", "finish", "clock", "timestamp", "day", "uhrzeit", "时刻", "开始", "结束"];

fn says(header: &Header, words: &[&str]) -> bool {
    let text = header.text.to_lowercase();
    words.iter().any(|word| text.contains(word))
}

fn is_time_of_day(header: &Header) -> bool {
    let name = header.name.to_lowercase();
    let is_said =
        |word: &&str| name.split([' ', '_']).any(|own| own == *word) || !word.is_ascii() && name.contains(word);
    header.unit.as_deref().and_then(seconds_in).is_none() && TIME_OF_DAY.iter().any(is_said)
}

/// The seconds in `1:30:00`, or in `1:30` where the first number counts `lead` seconds.
fn seconds(text: &str, lead: f64) -> Option<f64> {
    let (first, rest) = text.split_once([':', '：'])?;
    let first = f64::from(first.parse::<u32>().ok()?);
    let sixtieths = |field: &str| {
        let has_two_digits = field.bytes().take_while(u8::is_ascii_digit).count() == 2;
        field.parse::<f64>().ok().filter(|&count| has_two_digits && count < 60.0)
    };
    match rest.split_once([':', '：']) {
        Some((minutes, seconds)) => Some(first * HOUR + sixtieths(minutes)? * 60.0 + sixtieths(seconds)?),
        None => Some(first * lead + sixtieths(rest)? * lead / 60.0),
    }
}

/// `unit` is the one that the column's cells may carry. Typed times need a sign that they are no ratios: a header
/// that speaks of time, or a field such as `00`.
pub(crate) fn settle(column: &mut Column, unit: Option<&str>) {
    let texts = column.cells.texts();
    if !texts.iter().any(|text| text.contains([':', '：'])) {
        return;
    }
    let unit = column.header.unit.as_deref().filter(|unit| is_unit(unit)).or(unit).map(str::to_owned);
    let length = unit.as_deref().map_or(Some(HOUR), seconds_in).filter(|_| !is_time_of_day(&column.header));
    let is_padded = |text: &Arc<str>| text.contains(":0") && seconds(text, HOUR).is_some();
    let are_times = unit.is_some() || says(&column.header, TIME) || texts.iter().any(is_padded);
    let mut found = false;
    for index in 0..texts.len() {
        let typed = |unit: f64| seconds(&column.cells.texts()[index], unit.clamp(60.0, HOUR)).filter(|_| are_times);
        let stored = match (column.cells.stored(index), length) {
            (Some(Stored::Duration { seconds, .. }), Some(unit)) => Some(Stored::Duration { seconds, unit }),
            (Some(Stored::Duration { seconds, .. }), None) => Some(Stored::Date(seconds / DAY)),
            (None, Some(unit)) => typed(unit).map(|seconds| Stored::Duration { seconds, unit }),
            _ => None,
        };
        if let Some(stored) = stored {
            found |= length.is_some();
            column.store(index, stored);
        }
    }
    if found && column.holds_numbers() {
        column.header.unit = Some(unit.unwrap_or_else(|| "h".into()));
    }
}

/// A log's bare `Time` after its `Date` is the time of day.
pub(crate) fn keep_clocks(columns: &mut [Column]) {
    for at in 1..columns.len() {
        let is_bare = TIME.contains(&&*columns[at].header.text.to_lowercase());
        if !is_bare || !columns[at - 1].holds_dates() || first(&columns[at]).is_none() {
            continue;
        }
        let column = &mut columns[at];
        for index in 0..column.cells.texts().len() {
            if let Some(Stored::Duration { seconds, .. }) = column.cells.stored(index) {
                column.store(index, Stored::Date(seconds / DAY));
            }
        }
        column.header.unit = None;
        column.classify();
    }
}

/// The first row that holds one.
pub(crate) fn first(column: &Column) -> Option<usize> {
    column.rows_stored(|stored| matches!(stored, Stored::Duration { .. })).first().copied()
}
