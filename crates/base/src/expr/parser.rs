//! Text to [`Expr`]. From loosest to tightest: `or`, `and`, `not`, comparisons, `+ -`, `* /`, a sign, `^`.

use winnow::Parser;
use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, opt};
use winnow::error::EmptyError;
use winnow::token::one_of;

use super::name::{self, Name};
use super::{Comparison, Expr, ExprError, Function, Operator};

const MAX_CHARACTERS: usize = 2000;
const MAX_BRACKETS: usize = 24;
/// These bound the recursion and the work of everything that walks a tree.
const MAX_HEIGHT: usize = 200;
const MAX_NODES: usize = 4000;
const TOO_LARGE: ExprError = ExprError::ExprTooLarge { characters: MAX_CHARACTERS, depth: MAX_BRACKETS };

const OR: [(&str, Operator); 4] =
    [("or", Operator::Or), ("||", Operator::Or), ("|", Operator::Or), ("或", Operator::Or)];
const AND: [(&str, Operator); 4] =
    [("and", Operator::And), ("&&", Operator::And), ("&", Operator::And), ("且", Operator::And)];
const SUMS: [(&str, Operator); 2] = [("+", Operator::Add), ("-", Operator::Subtract)];
const PRODUCTS: [(&str, Operator); 2] = [("*", Operator::Multiply), ("/", Operator::Divide)];
const COMPARISONS: [(&str, Comparison); 15] = {
    use Comparison::*;
    [
        ("<=", AtMost),
        ("≤", AtMost),
        ("≦", AtMost),
        ("⩽", AtMost),
        (">=", AtLeast),
        ("≥", AtLeast),
        ("≧", AtLeast),
        ("⩾", AtLeast),
        ("!=", Unequal),
        ("<>", Unequal),
        ("≠", Unequal),
        ("==", Equal),
        ("=", Equal),
        ("<", Less),
        (">", Greater),
    ]
};
const FUNCTIONS: [(&str, Function); 9] = [
    ("nonzero", Function::Nonzero),
    ("min", Function::Min),
    ("max", Function::Max),
    ("abs", Function::Abs),
    ("sqrt", Function::Sqrt),
    ("log", Function::Log),
    ("ln", Function::Log),
    ("log10", Function::Log10),
    ("exp", Function::Exp),
];

type Parsed = Result<Expr, ExprError>;

pub(super) fn parse(text: &str, names: &[Name]) -> Parsed {
    if text.chars().count() > MAX_CHARACTERS {
        return Err(TOO_LARGE);
    }
    let plain: String = text.chars().map(name::plain).collect();
    let mut reader = Reader { text, rest: plain.trim_start(), names, depth: 0 };
    let expr = reader.any()?;
    if reader.rest.is_empty() {
        bounded(expr)
    } else {
        Err(ExprError::ExprOperatorExpected { text: text.into(), position: reader.position() })
    }
}

fn bounded(expr: Expr) -> Parsed {
    fn measure(expr: &Expr) -> (usize, usize) {
        let children = expr.children().into_iter().map(measure);
        children.fold((1, 1), |(height, nodes), child| (height.max(child.0 + 1), nodes + child.1))
    }
    let (height, nodes) = measure(&expr);
    if height > MAX_HEIGHT || nodes > MAX_NODES { Err(TOO_LARGE) } else { Ok(expr) }
}

/// A category's level as its place among the levels of another, and as -1 where that has none of its name.
fn translated(variable: usize, own: &[String], levels: &[String]) -> Expr {
    let term = |(level, name): (usize, &String)| {
        let place =
            levels.iter().position(|other| other.to_lowercase() == name.to_lowercase()).map_or(0, |place| place + 1);
        let is_at = Expr::compare(Comparison::Equal, Expr::Variable(variable), Expr::Number(level as f64));
        Expr::binary(Operator::Multiply, Expr::Number(place as f64), is_at)
    };
    let counted_from_one = Expr::Call(Function::Max, own.iter().enumerate().map(term).collect());
    Expr::binary(Operator::Subtract, counted_from_one, Expr::Number(1.0))
}

/// The digits of an unsigned number.
fn number<'a>(input: &mut &'a str) -> Result<&'a str, EmptyError> {
    let mantissa = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    (mantissa, opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1))).take().parse_next(input)
}

struct Reader<'a> {
    text: &'a str,
    /// What is still unread, in plain characters. It never starts with a space.
    rest: &'a str,
    names: &'a [Name],
    depth: usize,
}

impl<'a> Reader<'a> {
    fn any(&mut self) -> Parsed {
        self.joined(&OR, |reader| reader.joined(&AND, Self::negation))
    }

    fn negation(&mut self) -> Parsed {
        if self.name_length() <= "not".len() && self.take("not") || self.take("!") {
            return Ok(Expr::Not(Box::new(self.deeper(Self::negation)?)));
        }
        let mut left = self.sum()?;
        let mut chain = None;
        while let Some(comparison) = self.take_one(&COMPARISONS) {
            let right = self.sum()?;
            let link = Expr::compare(comparison, std::mem::replace(&mut left, right.clone()), right);
            chain = Some(bounded(match chain {
                Some(earlier) => Expr::binary(Operator::And, earlier, link),
                None => link,
            })?);
        }
        Ok(chain.unwrap_or(left))
    }

    fn sum(&mut self) -> Parsed {
        self.joined(&SUMS, |reader| reader.joined(&PRODUCTS, Self::signed))
    }

    fn signed(&mut self) -> Parsed {
        match self.take_one(&SUMS) {
            Some(Operator::Subtract) => Ok(match self.deeper(Self::signed)? {
                Expr::Number(number) => Expr::Number(-number),
                inner => Expr::Negate(Box::new(inner)),
            }),
            Some(_) => self.deeper(Self::signed),
            None => self.power(),
        }
    }

    fn power(&mut self) -> Parsed {
        let base = self.value()?;
        if let Some(exponent) = self.take_one(&[("²", 2.0), ("³", 3.0)]) {
            Ok(Expr::binary(Operator::Power, base, Expr::Number(exponent)))
        } else if self.take("^") || self.take("**") {
            Ok(Expr::binary(Operator::Power, base, self.deeper(Self::signed)?))
        } else {
            Ok(base)
        }
    }

    /// A name wins over a number or a function only where it is longer, as `0.2% proof stress` is.
    fn value(&mut self) -> Parsed {
        let name_length = self.name_length();
        let word = self.word();
        let digits = number(&mut { self.rest }).unwrap_or_default();
        let function = FUNCTIONS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        if let Some(number) = digits.parse().ok().filter(|_| digits.len() >= name_length) {
            self.skip(digits.len());
            Ok(Expr::Number(number))
        } else if let Some(&(name, function)) = function
            && name.len() >= name_length
            && self.rest[name.len()..].trim_start().starts_with('(')
        {
            self.call(name, function)
        } else if name_length == 0 && self.rest.starts_with('(') {
            self.bracketed(Self::any)
        } else {
            self.variable()
        }
    }

    fn call(&mut self, name: &str, function: Function) -> Parsed {
        let position = self.position();
        self.skip(name.len());
        self.bracketed(|reader| {
            let takes_many = matches!(function, Function::Nonzero | Function::Min | Function::Max);
            let mut arguments = reader.arguments(takes_many)?;
            while reader.take(",") {
                arguments.extend(reader.arguments(takes_many)?);
            }
            if arguments.len() > 1 && !takes_many {
                return Err(ExprError::ExprOneArgument { text: reader.text.into(), position, name: name.into() });
            }
            Ok(Expr::Call(function, arguments))
        })
    }

    /// One argument or, for a function that takes many, each member of a set that stands alone.
    fn arguments(&mut self, takes_many: bool) -> Result<Vec<Expr>, ExprError> {
        if let Some((length, Name { members: Some(members), .. })) = self.name_ahead()
            && takes_many
            && !members.is_empty()
            && self.rest[length..].trim_start().starts_with([',', ')'])
        {
            self.skip(length);
            return Ok(members.iter().copied().map(Expr::Variable).collect());
        }
        Ok(vec![self.any()?])
    }

    /// The bare name that comes next, with its length.
    fn name_ahead(&self) -> Option<(usize, &'a Name)> {
        let (length, found) = name::longest(self.rest, self.names.iter().map(|name| name.spellings.as_slice()))?;
        Some((length, &self.names[found[0]]))
    }

    fn variable(&mut self) -> Parsed {
        let text = self.text.to_owned();
        let position = self.position();
        let names = self.names;
        let (name, found) = self.look_up(names.iter().map(|name| name.spellings.as_slice()))?;
        let header = |name: &Name| name.spellings.first().cloned();
        match found[..] {
            [index] if names[index].levels.is_empty() => Ok(match &names[index].members {
                Some(members) => Expr::sum(members.iter().copied().map(Expr::Variable)),
                None => Expr::Variable(index),
            }),
            [index] => self.category(index, name, position),
            [] if name.is_empty() => Err(ExprError::ExprValueExpected { text, position }),
            [] => {
                let spellings = names.iter().flat_map(|name| &name.spellings).map(String::as_str);
                Err(match crate::closest(&name, spellings.chain(FUNCTIONS.map(|(name, _)| name))) {
                    Some(closest) => ExprError::ExprMisspeltName { text, position, name, closest: closest.into() },
                    None => {
                        let known = names.iter().filter_map(header).collect();
                        ExprError::ExprUnknownName { text, position, name, known }
                    }
                })
            }
            _ => {
                let known = found.iter().filter_map(|&index| header(&names[index])).collect();
                Err(ExprError::ExprAmbiguousName { text, position, name, known })
            }
        }
    }

    /// A category can only be compared with one of its levels, which may go unquoted, or with another category.
    fn category(&mut self, index: usize, name: String, position: usize) -> Parsed {
        let text = self.text.to_owned();
        let levels = &self.names[index].levels;
        let Some(comparison @ (Comparison::Equal | Comparison::Unequal)) = self.take_one(&COMPARISONS) else {
            return Err(ExprError::ExprCategoryAsNumber { text, position, name, example: levels[0].clone() });
        };
        let position = self.position();
        let start = self.rest;
        let (other_name, others) = self.look_up(self.names.iter().map(|name| name.spellings.as_slice()))?;
        let after_other = std::mem::replace(&mut self.rest, start);
        let (name, found) = self.look_up(levels.iter().map(std::slice::from_ref))?;
        if let [other] = others[..]
            && !self.names[other].levels.is_empty()
            && (found.is_empty() || other_name.len() > name.len())
        {
            self.rest = after_other;
            return Ok(Expr::compare(
                comparison,
                Expr::Variable(index),
                translated(other, &self.names[other].levels, levels),
            ));
        }
        match found.first() {
            Some(&level) => Ok(Expr::compare(comparison, Expr::Variable(index), Expr::Number(level as f64))),
            None => Err(ExprError::ExprUnknownLevel { text, position, name, known: levels.clone() }),
        }
    }

    /// Reads a quoted or bare name, and gives it with the entries that it could mean.
    fn look_up(&mut self, entries: impl Iterator<Item = &'a [String]>) -> Result<(String, Vec<usize>), ExprError> {
        let rest = self.rest;
        if let Some(quote) = rest.chars().next().filter(|first| matches!(first, '`' | '\'' | '"')) {
            let (inside, _) = rest[1..].split_once(quote).ok_or_else(|| self.unclosed(self.position()))?;
            self.skip(inside.len() + 2);
            let found = name::longest(inside.trim(), entries).filter(|(length, _)| *length == inside.trim().len());
            return Ok((inside.into(), found.unwrap_or_default().1));
        }
        let (length, found) = name::longest(rest, entries).unwrap_or((self.word().len(), Vec::new()));
        self.skip(length);
        Ok((rest[..length].into(), found))
    }

    fn joined(&mut self, operators: &[(&str, Operator)], part: impl Fn(&mut Self) -> Parsed) -> Parsed {
        let mut expr = part(self)?;
        for _ in 0..MAX_HEIGHT {
            let Some(operator) = self.take_one(operators) else { return Ok(expr) };
            expr = Expr::binary(operator, expr, part(self)?);
        }
        Err(TOO_LARGE)
    }

    fn bracketed(&mut self, inside: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let opening = self.position();
        self.skip(1);
        let expr = self.deeper(inside)?;
        if self.take(")") {
            Ok(expr)
        } else if self.rest.is_empty() {
            Err(self.unclosed(opening))
        } else {
            Err(ExprError::ExprOperatorExpected { text: self.text.into(), position: self.position() })
        }
    }

    fn deeper(&mut self, inside: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        if self.depth == MAX_BRACKETS {
            return Err(TOO_LARGE);
        }
        self.depth += 1;
        let expr = inside(self)?;
        self.depth -= 1;
        bounded(expr)
    }

    fn take_one<T: Copy>(&mut self, tokens: &[(&str, T)]) -> Option<T> {
        tokens.iter().find(|(token, _)| self.take(token)).map(|(_, meaning)| *meaning)
    }

    fn take(&mut self, token: &str) -> bool {
        let found = self.rest.split_at_checked(token.len()).is_some_and(|(start, after)| {
            let runs_on = token.chars().last().is_some_and(|last| last.is_ascii() && name::runs_on(last, after));
            start.eq_ignore_ascii_case(token) && !runs_on
        });
        if found {
            self.skip(token.len());
        }
        found
    }

    fn skip(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start();
    }

    fn word(&self) -> &'a str {
        self.rest.split(|character| !name::is_word(character)).next().unwrap_or_default()
    }

    fn name_length(&self) -> usize {
        self.name_ahead().map_or(0, |(length, _)| length)
    }

    fn position(&self) -> usize {
        self.text.chars().count() - self.rest.chars().count() + 1
    }

    fn unclosed(&self, position: usize) -> ExprError {
        ExprError::ExprUnclosed { text: self.text.into(), position }
    }
}
