//! Changes to a [`Spec`] in the short notation of flags and keyword arguments.

use indexmap::IndexMap;
use jominy_table::{Header, key};

use crate::error::NotationError;
use crate::spec::{ConditionSpec, Goal, Level, ScaleName, Spec, TargetSpec};

/// Each method takes one phrase as a user types it, and adds to what the spec already says.
impl Spec {
    pub fn target(&mut self, name: &str) -> &mut TargetSpec {
        self.targets.entry(name.into()).or_default()
    }

    pub fn pursue(&mut self, name: &str, goal: Goal) {
        let target = self.target(name);
        target.goal = Some(goal);
        target.aim = None;
        target.within = None;
    }

    /// `hardness=95` or `hardness=95±3`
    pub fn aim(&mut self, text: &str) -> Result<(), NotationError> {
        let bad = || misread(text, "hardness=95±3");
        let (name, value) = assignment(text).ok_or_else(bad)?;
        let value = value.replace("+/-", "±").replace("+-", "±");
        let (aim, within) = match value.split_once('±') {
            Some((aim, within)) => (aim, Some(number(within).filter(|within| *within > 0.0).ok_or_else(bad)?)),
            None => (&*value, None),
        };
        let target = self.target(name);
        target.goal = None;
        target.aim = Some(number(aim).ok_or_else(bad)?);
        target.within = within;
        Ok(())
    }

    /// `elongation >= 10`, `10 <= elongation`, `90 <= hardness <= 100`, `crack == 'no'` or `phase != 'other'`
    pub fn require(&mut self, text: &str) -> Result<(), NotationError> {
        if let Some((name, is_equal, word)) = word_requirement(text) {
            let target = self.target(name);
            if is_equal {
                target.is = vec![word]
            } else {
                target.is_not.push(word)
            }
            return Ok(());
        }
        let (name, low, high) = requirement(text).ok_or_else(|| misread(text, "elongation >= 10"))?;
        let target = self.target(name);
        (target.at_least, target.at_most) = (low.or(target.at_least), high.or(target.at_most));
        Ok(())
    }

    /// `YS=Rp0.2`, or `YS=` for none: one of our columns, and what the other tables call it.
    pub fn match_column(&mut self, text: &str) -> Result<(), NotationError> {
        let (ours, theirs) = text.split_once(['=', '＝']).ok_or_else(|| misread(text, "YS=Rp0.2"))?;
        self.also.iter_mut().for_each(|other| _ = other.columns.insert(unquoted(ours).into(), unquoted(theirs).into()));
        Ok(())
    }

    /// `I2=current^2`
    pub fn derive(&mut self, text: &str) -> Result<(), NotationError> {
        insert(&mut self.derived, text, "I2=current^2", |formula| Some(formula.into()))
    }

    /// `time=log` or `time=linear`
    pub fn scale(&mut self, text: &str) -> Result<(), NotationError> {
        insert(&mut self.scales, text, "time=log", |name| match &*name.to_lowercase() {
            "log" | "logarithmic" | "对数" => Some(ScaleName::Log),
            "linear" | "线性" => Some(ScaleName::Linear),
            _ => None,
        })
    }

    /// `test temperature=25`, or `test temperature=20..80`
    pub fn hold(&mut self, text: &str) -> Result<(), NotationError> {
        insert(&mut self.conditions, text, "test temperature=25", |value| match value.contains("..") {
            true => span(value).map(ConditionSpec::Over),
            false => Some(ConditionSpec::At(number(value).map_or_else(|| Level::Text(value.into()), Level::Number))),
        })
    }

    /// `Si=0.4..0.8`
    pub fn limit(&mut self, text: &str) -> Result<(), NotationError> {
        let range = assignment(text).and_then(|(name, value)| Some((name, span(value)?)));
        let (name, range) = range.ok_or_else(|| misread(text, "Si=0.4..0.8"))?;
        let input = self.inputs.entry(name.into()).or_default();
        input.range = Some(range);
        input.values = None;
        Ok(())
    }

    /// `Si=0.03`, with or without a `±`
    pub fn tolerate(&mut self, text: &str) -> Result<(), NotationError> {
        let given = assignment(text).and_then(|(name, value)| Some((name, number(value.trim_start_matches('±'))?)));
        let (name, tolerance) = given.ok_or_else(|| misread(text, "Si=0.03"))?;
        self.inputs.entry(name.into()).or_default().tolerance = Some(tolerance);
        Ok(())
    }

    /// `C=10`, `C=0.1..1000` or `kernel=rbf,linear`
    pub fn set(&mut self, text: &str) -> Result<(), NotationError> {
        insert(&mut self.model.set, text, "C=10", |value| Some(Level::Text(value.into())))
    }
}

/// Refuses a name that two of these flags both take. Either may overrule a study file, but neither the other.
pub fn apart(flags: &[(&'static str, &[String])]) -> Result<(), NotationError> {
    let named = flags.iter().flat_map(|&(flag, phrases)| phrases.iter().map(move |phrase| (flag, &**phrase)));
    let named: Vec<(&str, &str)> = named.collect();
    // A phrase is a name, with or without its unit, and perhaps `=` and a value.
    let subject = |phrase: &str| assignment(phrase).map_or(phrase, |(name, _)| name).to_owned();
    let is_about = |phrase: &str, name: &str| {
        let own = subject(phrase);
        own == name || Header::parse(&own).name == name || Header::parse(name).name == own
    };
    for (count, &(flag, phrase)) in named.iter().enumerate() {
        let name = subject(phrase);
        if let Some(&(other, _)) = named[..count].iter().find(|(other, said)| *other != flag && is_about(said, &name)) {
            return Err(NotationError::FlagsClash { name, flags: [other, flag] });
        }
    }
    Ok(())
}

/// Refuses two requirements that each want a different word of one column, which no result could meet.
pub fn one_word_each(requirements: &[String]) -> Result<(), NotationError> {
    let wanted = requirements.iter().filter_map(|text| word_requirement(text)).filter(|(_, is_equal, _)| *is_equal);
    let mut words: IndexMap<String, String> = IndexMap::new();
    for (name, _, word) in wanted {
        let first = words.entry(key(&Header::parse(name).name)).or_insert_with(|| word.clone());
        if key(first) != key(&word) {
            return Err(NotationError::TwoWordsWanted { name: name.into(), first: first.clone(), second: word });
        }
    }
    Ok(())
}

fn misread(text: &str, example: &'static str) -> NotationError {
    NotationError::BadNotation { text: text.into(), example }
}

fn insert<T>(
    entries: &mut IndexMap<String, T>,
    text: &str,
    example: &'static str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<(), NotationError> {
    let entry = assignment(text).and_then(|(name, value)| Some((name.to_owned(), parse(value)?)));
    entries.extend([entry.ok_or_else(|| misread(text, example))?]);
    Ok(())
}

fn assignment(text: &str) -> Option<(&str, &str)> {
    let (name, value) = text.split_once(['=', '＝'])?;
    Some((unquoted(name), value.trim())).filter(|(name, value)| !name.is_empty() && !value.is_empty())
}

fn unquoted(name: &str) -> &str {
    name.trim().trim_matches('`')
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|value: &f64| value.is_finite())
}

fn span(text: &str) -> Option<[f64; 2]> {
    let (low, high) = text.split_once("..")?;
    Some([number(low)?, number(high)?]).filter(|[low, high]| low <= high)
}

/// A name, whether it is to be the word or not to be, and the word.
fn word_requirement(text: &str) -> Option<(&str, bool, String)> {
    let signs = [("==", true), ("＝＝", true), ("!=", false), ("！＝", false), ("≠", false)];
    let ((name, word), is_equal) =
        signs.into_iter().find_map(|(sign, is_equal)| Some((text.split_once(sign)?, is_equal)))?;
    let word = word.trim().trim_matches(|c| matches!(jominy_base::ordinary(c), '\'' | '"'));
    (!unquoted(name).is_empty() && !word.is_empty()).then(|| (unquoted(name), is_equal, word.into()))
}

/// A name with its lowest and highest allowed value. A measured property never meets a limit exactly, so `>` is `>=`.
fn requirement(text: &str) -> Option<(&str, Option<f64>, Option<f64>)> {
    const BELOW: [char; 3] = ['<', '≤', '＜'];
    const ABOVE: [char; 3] = ['>', '≥', '＞'];
    let rising = text.contains(BELOW);
    let parts = text.split(if rising { BELOW } else { ABOVE }).map(|part| part.trim_start_matches(['=', '＝']));
    let mut parts: Vec<&str> = parts.collect();
    if !rising {
        parts.reverse();
    }
    let (name, low, high) = match parts[..] {
        [low, name, high] => (name, Some(number(low)?), Some(number(high)?)),
        [name, high] if number(high).is_some() && (rising || number(name).is_none()) => (name, None, number(high)),
        [low, name] => (name, Some(number(low)?), None),
        _ => return None,
    };
    let possible = low.zip(high).is_none_or(|(low, high)| low < high);
    (possible && !name.contains(ABOVE) && !name.trim().is_empty()).then(|| (unquoted(name), low, high))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requirements_read_either_way_round() {
        let name = "Epit, mV (SCE)";
        for (text, low, high) in [
            ("Epit, mV (SCE) >= 10", Some(10.0), None),
            ("10≤Epit, mV (SCE)", Some(10.0), None),
            ("`Epit, mV (SCE)` < -1e2", None, Some(-100.0)),
            ("7 ＞ Epit, mV (SCE)", None, Some(7.0)),
            ("1 <= Epit, mV (SCE) <= 2", Some(1.0), Some(2.0)),
            ("2 > Epit, mV (SCE) > 1", Some(1.0), Some(2.0)),
        ] {
            assert_eq!(requirement(text), Some((name, low, high)), "{text}");
        }
    }

    #[test]
    fn what_is_no_requirement_is_refused() {
        for text in ["hardness", "hardness >= high", ">= 3", "3 < y < 1", "1 < y > 2", "y >= nan", "a < b"] {
            assert!(Spec::default().require(text).is_err(), "{text}");
        }
    }

    #[test]
    fn phrases_about_one_target_add_up() {
        let mut spec = Spec::default();
        spec.aim("hardness = 95 +- 3").unwrap();
        spec.require("hardness >= 93").unwrap();
        assert_eq!(spec.targets["hardness"].limits(), (93.0, 98.0));
    }
}
