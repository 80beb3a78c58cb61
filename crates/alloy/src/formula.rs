//! Compositions written as text: `Al0.5CoCrFeNi`, `(FeCo)80B20`, `Ti-6Al-4V`.

use winnow::Parser;
use winnow::ascii::{digit0, digit1, space0};
use winnow::combinator::{alt, delimited, opt, preceded, repeat, separated, terminated};
use winnow::error::EmptyError;
use winnow::token::{one_of, take_while};

use crate::{Element, Unit};

const MAX_BYTES: usize = 4000;
const MAX_BRACKETS: usize = 8;

type Amounts = Vec<(Element, f64)>;

#[derive(Clone, Debug, PartialEq)]
pub struct Formula {
    /// As written, each element once, without the balance. An amount left out, as in `Mg-6Al-Zn`, is NaN.
    pub amounts: Vec<(Element, f64)>,
    /// The element that makes up the rest to 100, as Ti does in `Ti-6Al-4V`.
    pub balance: Option<Element>,
    pub notation: Notation,
    /// The unit, where the text spells it out.
    pub unit: Option<Unit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// `Al0.5CoCrFeNi`: ratios on any scale.
    Subscripts,
    /// `Ti-6Al-4V`: percentages.
    Dashes,
}

impl Notation {
    /// What the notation means unless something says otherwise.
    pub fn usual_unit(self) -> Unit {
        match self {
            Self::Subscripts => Unit::Atomic,
            Self::Dashes => Unit::Weight,
        }
    }
}

impl Formula {
    /// None for anything else, and that includes words and grades that happen to spell elements: `BCC`, `H18`.
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > MAX_BYTES || !text.trim_start().starts_with(|first| could_start(plain(first))) {
            return None;
        }
        let plain: String = text.chars().map(plain).collect();
        let (body, unit) = split_unit(plain.trim());
        if body.contains('-') { Self::from_dashes(body, unit) } else { Self::from_subscripts(body, unit) }
    }

    /// Every element's share of 100, the balance first. Dashes with no balance, as in `3Al-1Zn`, stay as written.
    pub fn percentages(&self) -> Vec<(Element, f64)> {
        let total = total(&self.amounts);
        let scale = if self.notation == Notation::Subscripts { 100.0 / total } else { 1.0 };
        let written = self.amounts.iter().map(|&(element, amount)| (element, amount * scale));
        self.balance.map(|element| (element, 100.0 - total)).into_iter().chain(written).collect()
    }

    fn from_subscripts(body: &str, unit: Option<Unit>) -> Option<Self> {
        let amounts = (|input: &mut &str| group(input, 0)).parse(body).ok()?;
        let total = total(&amounts);
        let is_formula = total > 0.0 && total.is_finite() && !is_word_or_grade(body, &amounts);
        is_formula.then(|| Self { amounts: merged(amounts), balance: None, notation: Notation::Subscripts, unit })
    }

    fn from_dashes(body: &str, unit: Option<Unit>) -> Option<Self> {
        let parts: Vec<_> = separated(2.., dashed_part, take_while(1.., ['-', ' '])).parse(body).ok()?;
        let unit = unit.or(parts.iter().find_map(|part| part.2));
        let mut amounts: Amounts = parts.into_iter().map(|(element, amount, _)| (element, amount)).collect();
        let distinct = merged(amounts.clone()).len() == amounts.len();
        let balance = amounts[0].1.is_nan().then(|| amounts.remove(0).0);
        let known: f64 = amounts.iter().map(|(_, amount)| amount.max(0.0)).sum();
        let most = if balance.is_some() { 100.0 } else { 101.0 };
        let has_amount = amounts.iter().any(|(_, amount)| !amount.is_nan());
        (distinct && has_amount && known <= most).then_some(Self { amounts, balance, notation: Notation::Dashes, unit })
    }
}

/// In full and never with an exponent, so that it reads back the same.
impl std::fmt::Display for Formula {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let parts = self.amounts.iter().map(|(element, amount)| match self.notation {
            Notation::Subscripts => format!("{element}{amount}"),
            Notation::Dashes if amount.is_nan() => element.to_string(),
            Notation::Dashes => format!("{amount}{element}"),
        });
        let parts: Vec<String> = self.balance.map(String::from).into_iter().chain(parts).collect();
        f.write_str(&parts.join(if self.notation == Notation::Dashes { "-" } else { "" }))?;
        self.unit.map_or(Ok(()), |unit| write!(f, " ({unit})"))
    }
}

fn plain(character: char) -> char {
    match character {
        '₀'..='₉' => char::from_u32(u32::from(character) - 0x2050).unwrap_or(character),
        '·' => '.',
        _ => jominy_base::ordinary(character),
    }
}

fn could_start(first: char) -> bool {
    first.is_ascii_uppercase() || first.is_ascii_digit() || matches!(first, '(' | '[' | '{')
}

/// Takes a closing `(at.%)` or ` wt%` off.
fn split_unit(text: &str) -> (&str, Option<Unit>) {
    let tails = text.rmatch_indices(['(', ' ']).take(3).map(|(at, _)| text.split_at(at));
    let mut units = tails.filter(|(_, tail)| tail.contains('%') && !tail.contains(|c: char| c.is_ascii_digit()));
    let found = units.find_map(|(body, tail)| Some((body.trim_end_matches([' ', '(']), Some(Unit::parse(tail)?))));
    found.unwrap_or((text, None))
}

fn is_word_or_grade(body: &str, amounts: &[(Element, f64)]) -> bool {
    let capitals = !body.contains(|c: char| c.is_ascii_lowercase());
    let abbreviation = capitals && body.bytes().take(2).filter(u8::is_ascii_uppercase).count() == 2;
    let temper = capitals && matches!(amounts, [(_, amount)] if *amount != 1.0 && *amount != 100.0);
    let repeats = !body.contains(['(', '[', '{']) && merged(amounts.to_vec()).len() < amounts.len();
    // `AlSi10Mg` and `CuZn37` are grades: a base, then weight percentages.
    let grade = matches!(amounts, [(first, _), (second, amount), ..]
        if *amount >= 6.0 && body.starts_with(&format!("{first}{second}")));
    abbreviation || temper || repeats || grade
}

fn total(amounts: &[(Element, f64)]) -> f64 {
    amounts.iter().map(|(_, amount)| amount).sum()
}

fn merged(amounts: Amounts) -> Amounts {
    let mut merged = Amounts::with_capacity(amounts.len());
    for (element, amount) in amounts {
        match merged.iter_mut().find(|(known, _)| *known == element) {
            Some((_, sum)) => *sum += amount,
            None => merged.push((element, amount)),
        }
    }
    merged
}

fn amount(input: &mut &str) -> Result<f64, EmptyError> {
    let digits = alt(((digit1, opt((one_of(['.', ',']), digit1))).void(), (digit0, '.', digit1).void())).take();
    digits.verify_map(|digits: &str| digits.replace(',', ".").parse().ok()).parse_next(input)
}

/// Elements and brackets, each with an optional amount.
///
/// Where those amounts are percentages or fractions, a bracket shares its amount out: `W10(TaVZr)90` holds 30 of
/// Ta. Otherwise it multiplies, as in chemistry: `Al(CoCr)2` holds 2 of Co.
fn group(input: &mut &str, depth: usize) -> Result<Amounts, EmptyError> {
    if depth > MAX_BRACKETS {
        return Err(EmptyError);
    }
    let symbol = (one_of('A'..='Z'), opt(one_of('a'..='z'))).take().verify_map(Element::from_symbol);
    let inner = |input: &mut &str| group(input, depth + 1);
    let bracket = delimited(one_of(['(', '[', '{']), inner, one_of([')', ']', '}']));
    let part = (alt((symbol.map(|element| vec![(element, 1.0)]), bracket)), opt(preceded(space0, amount)));
    let parts: Vec<(Amounts, Option<f64>)> = repeat(1.., terminated(part, space0)).parse_next(input)?;
    let sum: f64 = parts.iter().map(|(_, amount)| amount.unwrap_or(1.0)).sum();
    let shares = parts.iter().all(|(_, amount)| amount.is_some()) && (sum >= 50.0 || (sum - 1.0).abs() < 0.02);
    let scaled = parts.into_iter().flat_map(|(inside, amount)| {
        let factor = amount.unwrap_or(1.0) / if shares { total(&inside) } else { 1.0 };
        inside.into_iter().map(move |(element, amount)| (element, amount * factor))
    });
    Ok(scaled.collect())
}

/// `6Al`, `4.5 wt% Cu`, `Cr18` or a bare `Ti`.
fn dashed_part(input: &mut &str) -> Result<(Element, f64, Option<Unit>), EmptyError> {
    let symbol = || take_while(1..=2, |c: char| c.is_ascii_alphabetic()).verify_map(Element::from_any_case);
    let percent = terminated(take_while(0..=7, ('a'..='z', '.', ' ')), '%').map(Unit::parse);
    let leading = (amount, opt(percent), take_while(0.., ['-', ' ']), symbol());
    alt((
        leading.map(|(amount, unit, _, element)| (element, amount, unit.flatten())),
        (symbol(), opt(amount)).map(|(element, amount)| (element, amount.unwrap_or(f64::NAN), None)),
    ))
    .parse_next(input)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn formulas_are_read_as_people_write_them() {
        for (text, read) in [
            ("Al0.5CoCrFeNi", "Al0.5Co1Cr1Fe1Ni1"),
            ("Al0.25 Co1 Fe1 Ni1 ", "Al0.25Co1Fe1Ni1"),
            ("Al₀.₅CoNi₂", "Al0.5Co1Ni2"),
            ("Fe0.00009Ni0.99991", "Fe0.00009Ni0.99991"),
            ("W10(TaVZr)90", "W10Ta30V30Zr30"),
            ("Al0.5(CoCr)2Co", "Al0.5Co3Cr2"),
            ("[(Fe0.5Co0.5)0.75B0.25]96Nb4", "Fe36Co36B24Nb4"),
            ("Ni80Cr20 (wt. %)", "Ni80Cr20 (wt%)"),
            ("Mg–3Al– 0,3 Mn", "Mg-3Al-0.3Mn"),
            ("MG-6.1Gd--1.6zn-0.93-Li", "Mg-6.1Gd-1.6Zn-0.93Li"),
            ("Ti－48Al－2Cr（at.%）", "Ti-48Al-2Cr (at%)"),
            ("Al-4.5 wt.% Cu", "Al-4.5Cu (wt%)"),
            ("Fe-Cr18-Ni10", "Fe-18Cr-10Ni"),
            ("2.5Al-0.8Zn", "2.5Al-0.8Zn"),
            ("Mg-6Al-Zn", "Mg-6Al-Zn"),
            ("W", "W1"),
        ] {
            assert_eq!(Formula::parse(text).map(|formula| formula.to_string()).as_deref(), Some(read), "{text}");
        }
    }

    #[test]
    fn a_word_or_a_grade_is_no_formula() {
        let words =
            "Cast,BCC,HIP,NO,No,Yes,H18,B2,IN718,SS304,CoCo,AlSi10Mg,Al-Mg-Si,17-4PH,As-cast,Fe0,Ti-60Al-60V,12,";
        for word in words.split(',').chain([&*"(".repeat(3000)]) {
            assert_eq!(Formula::parse(word), None, "{word}");
        }
    }

    #[test]
    fn percentages_include_the_balance() {
        let shares = |text| Formula::parse(text).unwrap().percentages().iter().map(|part| part.1).collect::<Vec<_>>();
        assert_eq!(shares("Ti-6Al-4V"), [90.0, 6.0, 4.0]);
        assert_eq!(shares("Ni3Al"), [75.0, 25.0]);
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 3000, ..Config::default() })]

        #[test]
        fn what_is_read_reads_back_the_same(text in "(Fe|Al|Ni|Co|Cr|0\\.00007|[-–()₂ 125.%]){1,8}") {
            if let Some(formula) = Formula::parse(&text) {
                let written = formula.to_string();
                prop_assert_eq!(Formula::parse(&written).map(|again| again.to_string()), Some(written));
            }
        }
    }
}
