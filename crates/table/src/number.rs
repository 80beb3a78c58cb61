//! Numbers as people write them: either decimal mark, grouped thousands, and powers of ten.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decimal {
    Point,
    Comma,
}

/// Which decimal marks have been seen in numbers that can be read in only one way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Evidence {
    pub points: usize,
    pub commas: usize,
}

impl Evidence {
    #[inline]
    pub fn see(&mut self, mark: Option<Decimal>) {
        self.points += usize::from(mark == Some(Decimal::Point));
        self.commas += usize::from(mark == Some(Decimal::Comma));
    }

    pub fn add(&mut self, other: Self) {
        self.points += other.points;
        self.commas += other.commas;
    }

    /// The mark that all but a few slips agree on.
    pub fn verdict(self) -> Option<Decimal> {
        match (self.points, self.commas) {
            (points, commas) if points > 4 * commas => Some(Decimal::Point),
            (points, commas) if commas > 4 * points => Some(Decimal::Comma),
            _ => None,
        }
    }
}

/// The fast path: a bare number and the mark that it proves, or `None` for a field that needs a closer look.
///
/// `1,234` and `1.234` need one unless their mark is `trusted`. Codes such as `007` stay text.
#[inline]
pub(crate) fn bare(field: &[u8], trusted: Option<Decimal>) -> Option<(f64, Option<Decimal>)> {
    const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let (sign, digits) = match field {
        [b'-', digits @ ..] => (-1.0, digits),
        digits => (1.0, digits),
    };
    if !digits.first()?.is_ascii_digit() || matches!(digits, [b'0', b'0'..=b'9', ..]) {
        return None;
    }
    // A computed value with all its digits. A long whole number is a code, and would lose digits.
    if digits.len() > 16 {
        return Some((exact(field).filter(|_| digits.contains(&b'.'))?, Some(Decimal::Point)));
    }
    let mut mantissa = 0u64;
    let mut mark_at = None;
    for (at, &byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => mantissa = 10 * mantissa + u64::from(byte - b'0'),
            b'.' | b',' if mark_at.is_none() => mark_at = Some(at),
            // `2E5` may be a specimen's name, so an exponent needs a sign or a point here.
            b'e' | b'E' if mark_at.is_some() || matches!(digits.get(at + 1), Some(b'-' | b'+')) => {
                return Some((exact(field)?, None));
            }
            _ => return None,
        }
    }
    let Some(at) = mark_at else {
        return (digits.len() <= 15).then_some((sign * mantissa as f64, None));
    };
    let mark = if digits[at] == b',' { Decimal::Comma } else { Decimal::Point };
    let decimals = digits.len() - at - 1;
    if decimals == 3 && at <= 3 && digits[0] != b'0' {
        return (trusted == Some(mark)).then_some((sign * mantissa as f64 / 1e3, None));
    }
    // Both terms are exact up to 15 digits, so their quotient is correctly rounded.
    Some((sign * mantissa as f64 / POWERS[decimals], Some(mark)))
}

fn exact(field: &[u8]) -> Option<f64> {
    fast_float2::parse(field).ok().filter(|number: &f64| number.is_finite())
}

/// A number at the start of a text.
#[derive(Debug, PartialEq)]
pub(crate) struct Leading<'a> {
    pub value: f64,
    pub rest: &'a str,
    /// The decimal mark that its spelling proves.
    pub proves: Option<Decimal>,
    /// Whether it would have another value under the other mark.
    pub ambiguous: bool,
}

/// Reads the number that starts `text`, with `decimal` settling `1,234` and `1.234`.
pub(crate) fn leading(text: &str, decimal: Decimal) -> Option<Leading<'_>> {
    let unsigned = text.strip_prefix(['-', '+']).map_or(text, str::trim_start);
    let sign = if text.starts_with('-') { "-" } else { "" };
    let (digits, rest) = unsigned.split_at(digits_end(unsigned.as_bytes()));
    let (mantissa, proves, ambiguous) = ungroup(digits, decimal)?;
    let (mantissa, (exponent, rest)) = match rest.strip_prefix('^').filter(|_| mantissa == "10").and_then(integer) {
        Some(power) => ("1".to_owned(), power),
        None => (mantissa, exponent(rest).unwrap_or((0, rest))),
    };
    let value = exact(format!("{sign}{mantissa}e{exponent}").as_bytes())?;
    Some(Leading { value, rest, proves, ambiguous })
}

/// Where the digits end, with the marks between them. A space or apostrophe must lead exactly three digits.
fn digits_end(bytes: &[u8]) -> usize {
    let run = |from: usize| bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = run(0);
    let mut whole = (1..=3).contains(&end);
    loop {
        match bytes.get(end) {
            Some(b'.' | b',') if run(end + 1) > 0 => whole = false,
            Some(b' ' | b'\'') if whole && run(end + 1) == 3 => {}
            _ => return end,
        }
        end += 1 + run(end + 1);
    }
}

/// The digits with a decimal point and no grouping, the mark that they prove, and whether they are ambiguous.
fn ungroup(digits: &str, decimal: Decimal) -> Option<(String, Option<Decimal>, bool)> {
    let Some(last) = digits.rfind(['.', ',']) else {
        return (!digits.is_empty()).then(|| (digits.replace([' ', '\''], ""), None, false));
    };
    let whole = &digits[..last];
    let fraction = &digits[last + 1..];
    let (symbol, mark, other) = match digits.as_bytes()[last] {
        b',' => (',', Decimal::Comma, Decimal::Point),
        _ => ('.', Decimal::Point, Decimal::Comma),
    };
    let bare = |text: &str| text.replace(['.', ',', ' ', '\''], "");
    let grouped = |text: &str| {
        let mut groups = text.split(['.', ',', ' ', '\'']);
        groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
            && groups.all(|group| group.len() == 3)
    };
    let is_plain = whole.bytes().all(|byte| byte.is_ascii_digit());
    if whole.contains(symbol) {
        grouped(digits).then(|| (bare(digits), Some(other), false))
    } else if is_plain && grouped(digits) {
        Some((if mark == decimal { format!("{whole}.{fraction}") } else { bare(digits) }, None, true))
    } else {
        (is_plain || grouped(whole)).then(|| (format!("0{}.{fraction}", bare(whole)), Some(mark), false))
    }
}

/// `e-4`, `.E+05` as Excel's `0.E+00` writes it, `×10^-4`, `*10^(-4)` or `x10-4`.
fn exponent(text: &str) -> Option<(i32, &str)> {
    if let Some(rest) = text.strip_prefix('.').unwrap_or(text).strip_prefix(['e', 'E']) {
        return integer(rest);
    }
    let rest = text.trim_start().strip_prefix(['×', 'x', 'X', '*', '·'])?.trim_start().strip_prefix("10")?;
    let raised = rest.strip_prefix('^').or_else(|| rest.strip_prefix("**"));
    integer(raised.or(rest.starts_with('-').then_some(rest))?)
}

fn integer(text: &str) -> Option<(i32, &str)> {
    if let Some((inner, rest)) = text.strip_prefix('(').and_then(|text| text.split_once(')')) {
        return Some((inner.trim().parse().ok()?, rest));
    }
    let sign = usize::from(text.starts_with(['-', '+']));
    let (digits, rest) = text.split_at(sign + text[sign..].bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}
