//! Numbers with no more digits than they deserve.

/// Stands for a number that is not known.
pub const MISSING: &str = "–";

/// Three significant digits and the whole integer part. A short number, such as one that was typed, is kept as it is.
pub fn number(value: f64) -> String {
    let short = format!("{value:.4e}").parse().unwrap_or(value);
    if !is_plain(value) {
        significant(value, 3)
    } else if (short - value).abs() <= 1e-12 * value.abs() {
        (short + 0.0).to_string()
    } else {
        significant(value, 3)
    }
}

/// So many significant digits, and the whole integer part.
pub fn significant(value: f64, digits: usize) -> String {
    if value.is_finite() && !is_plain(value) {
        let text = format!("{value:.*e}", digits.saturating_sub(1));
        let (mantissa, power) = text.split_once('e').unwrap_or((&text, "0"));
        return format!("{}e{power}", mantissa.parse::<f64>().unwrap_or(value));
    }
    fixed(value, decimals(value, digits))
}

/// So many decimals; never `-0.0`.
pub fn fixed(value: f64, decimals: usize) -> String {
    if value.is_nan() {
        return MISSING.to_owned();
    }
    let text = format!("{value:.decimals$}").replace("inf", "∞");
    if text.chars().all(|c| matches!(c, '-' | '0' | '.')) { text.replace('-', "") } else { text }
}

/// Down to the second significant digit of `error`: 1523.456 with an error of 87 is `1523`.
pub fn rounded(value: f64, error: f64) -> String {
    if !(error > 0.0 && error.is_finite() && value.is_finite()) {
        number(value)
    } else if is_plain(error) && (is_plain(value) || value.abs() < 1.0) {
        fixed(value, decimals(error, 2))
    } else {
        let digits = value.abs().log10().floor() - error.log10().floor() + 2.0;
        significant(value, digits.clamp(1.0, 15.0) as usize)
    }
}

/// Every digit, as a limit needs, with an exponent where zeros would crowd them out.
pub fn exact(value: f64) -> String {
    if is_plain(value) { value.to_string() } else { significant(value, 12) }
}

/// `95.3 ± 2.1`
pub fn plus_minus(value: f64, error: f64) -> String {
    format!("{} ± {}", rounded(value, error), rounded(error, error))
}

/// `91.2 – 99.4`, with digits set by the width.
pub fn interval(low: f64, high: f64) -> String {
    let error = (high - low).abs() / 2.0;
    format!("{} – {}", rounded(low, error), rounded(high, error))
}

/// 0.873 as `87%`. Only nothing is `0%`, and only everything is `100%`.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        percent if percent.is_nan() => MISSING.to_owned(),
        percent if percent > 0.0 && percent < 0.05 => "<0.1%".to_owned(),
        percent if (99.95..100.0).contains(&percent) => ">99.9%".to_owned(),
        percent if percent.abs() < 9.95 || (99.0..100.0).contains(&percent) => {
            format!("{}%", fixed(percent, 1).trim_end_matches(".0"))
        }
        percent => format!("{}%", fixed(percent, 0)),
    }
}

/// `95.3 HV`, or `12%`.
pub fn with_unit(value: impl std::fmt::Display, unit: Option<&str>) -> String {
    match unit {
        None | Some("") => value.to_string(),
        Some("%") => format!("{value}%"),
        Some(unit) => format!("{value} {unit}"),
    }
}

/// An error or a spread, to three digits with its unit.
pub fn amount(value: f64, unit: Option<&str>) -> String {
    with_unit(significant(value, 3), unit)
}

/// `hardness (HV)`, for an axis or a column.
pub fn label(name: &str, unit: Option<&str>) -> String {
    unit.filter(|unit| !unit.is_empty()).map_or_else(|| name.to_owned(), |unit| format!("{name} ({unit})"))
}

/// Whether the number reads better without an exponent.
fn is_plain(value: f64) -> bool {
    value == 0.0 || (1e-5..1e10).contains(&value.abs())
}

fn decimals(value: f64, digits: usize) -> usize {
    // Rounding comes first, so that 9.996 counts as 10.0.
    let text = format!("{value:.*e}", digits.saturating_sub(1));
    let power = text.split_once('e').and_then(|(_, power)| power.parse::<i32>().ok()).unwrap_or(0);
    if value == 0.0 { 0 } else { (digits as i32 - 1 - power).max(0) as usize }
}

/// A row's number in the sheet. One from the ledger or another table has 0, which is shown as a blank.
pub fn row_cell(sheet_row: u32) -> f64 {
    if sheet_row == 0 { f64::NAN } else { f64::from(sheet_row) }
}

pub fn row_label(sheet_row: u32) -> String {
    if sheet_row == 0 { "–".into() } else { sheet_row.to_string() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_numbers_survive_and_computed_ones_are_cut() {
        let values = [0.1 + 0.2, 1234.5, 0.00009, 4.491234, 15234.567, 9.99961234, -0.0, 1.23456e-9, 1e-7, f64::NAN];
        let texts = ["0.3", "1234.5", "0.00009", "4.49", "15235", "10.0", "0", "1.23e-9", "1e-7", "–"];
        assert_eq!(values.map(number), texts);
    }

    #[test]
    fn the_error_sets_the_digits() {
        assert_eq!(plus_minus(1523.456, 87.3), "1523 ± 87");
        assert_eq!(plus_minus(0.48512, 0.0123), "0.485 ± 0.012");
        assert_eq!(interval(1.00012e-9, 1.00048e-9), "1.00012e-9 – 1.00048e-9");
        assert_eq!(plus_minus(2.2240627e10, 2.3e8), "2.224e10 ± 230000000");
        assert_eq!(interval(-0.001, 4.44), "0.0 – 4.4");
    }

    #[test]
    fn a_percentage_never_rounds_to_certainty() {
        let texts = ["0%", "<0.1%", "3.2%", "5%", "87%", "99.6%", ">99.9%", "100%"];
        assert_eq!([0.0, 1e-5, 0.032, 0.05, 0.873, 0.996, 0.99999, 1.0].map(percent), texts);
    }
}
