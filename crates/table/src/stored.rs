//! Numbers that a spreadsheet shows as something else. They keep their value, and are handed back as what they were.

use calamine::ExcelDateTimeType;

pub(crate) const HOUR: f64 = 3_600.0;
pub(crate) const DAY: f64 = 86_400.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stored {
    /// 0.12, shown as 12%.
    Share(f64),
    /// Days as Excel counts them, with 1970 starting at 25,569. Under 1 it is a time of day.
    Date(f64),
    /// `unit` is the seconds in its column's unit.
    Duration {
        seconds: f64,
        unit: f64,
    },
    Truth(bool),
}

impl Stored {
    /// In hours, unless its column turns out to have another unit.
    pub fn duration(seconds: f64) -> Self {
        Self::Duration { seconds: (seconds * 1e6).round() / 1e6, unit: HOUR }
    }

    /// From `2024-03-01`, with or without a time.
    pub(crate) fn date(text: &str) -> Option<Self> {
        (text.as_bytes().get(4) == Some(&b'-')).then_some(())?;
        rust_xlsxwriter::ExcelDateTime::parse_from_str(text).ok().map(|date| Self::Date(date.to_excel()))
    }

    /// What it counts as in a column of numbers.
    pub(crate) fn number(self) -> Option<f64> {
        match self {
            Self::Share(share) => Some(as_typed(share * 100.0)),
            Self::Duration { seconds, unit } => Some(seconds / unit),
            Self::Date(_) | Self::Truth(_) => None,
        }
    }

    pub(crate) fn text(self) -> String {
        match self {
            Self::Share(share) => format!("{}%", as_typed(share * 100.0)),
            Self::Date(days) if days < 1.0 => clock(days * DAY),
            Self::Date(days) => calendar(days),
            Self::Duration { seconds, .. } => clock(seconds),
            Self::Truth(yes) => if yes { "TRUE" } else { "FALSE" }.into(),
        }
    }
}

/// Rounded to the 15 digits that spreadsheets keep, so that 0.07 times 100 is 7.
pub(crate) fn as_typed(number: f64) -> f64 {
    format!("{number:.14e}").parse().unwrap_or(number)
}

fn clock(seconds: f64) -> String {
    let sign = if seconds < 0.0 { "-" } else { "" };
    let millis = (seconds.abs() * 1e3).round() as u64;
    let whole = millis / 1000;
    let fraction = format!(".{:03}", millis % 1000);
    let fraction = fraction.trim_end_matches(['0', '.']);
    format!("{sign}{}:{:02}:{:02}{fraction}", whole / 3600, whole / 60 % 60, whole % 60)
}

fn calendar(days: f64) -> String {
    let date = calamine::ExcelDateTime::new(days, ExcelDateTimeType::DateTime, false);
    let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
    let time = match (hour, minute, second) {
        (0, 0, 0) => String::new(),
        (_, _, 0) => format!(" {hour:02}:{minute:02}"),
        _ => format!(" {hour:02}:{minute:02}:{second:02}"),
    };
    format!("{year}-{month:02}-{day:02}{time}")
}

/// Whether a number format shows hundredths. A `%` that is quoted or escaped is only a label.
pub(crate) fn is_percent(format: &str) -> bool {
    format.split('"').step_by(2).any(|code| code.replace("\\%", "").replace("_%", "").contains('%'))
}
