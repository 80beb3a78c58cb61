//! What a header says: its head noun, the words that qualify it, its unit and the title above it.

use jominy_alloy::{Element, Formula};
use jominy_table::{Column, Header, Kind, is_unit, same_unit};

use super::evidence::{Evidence, weight};
use super::values::Profile;
use super::{Reason, Use};
use crate::elements::element_named;
use crate::vocabulary::Phrases;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Noun {
    Output,
    Identifier,
    Group,
    Condition,
    Property,
    Note,
    Label,
    Outcome,
    Setting,
    Category,
    Kind,
    Descriptor,
    Quantity(Quantity),
}

/// What may be set, held during a test or measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Quantity {
    Temperature,
    Time,
    Stress,
    Strain,
    Load,
    Motion,
    Medium,
    Size,
}

/// The vocabulary's sections. Of two that fit a name equally, the earlier wins.
const NOUNS: [(&str, Noun); 20] = [
    ("output", Noun::Output),
    ("identifier", Noun::Identifier),
    ("group", Noun::Group),
    ("condition", Noun::Condition),
    ("property", Noun::Property),
    ("note", Noun::Note),
    ("label", Noun::Label),
    ("outcome", Noun::Outcome),
    ("kind", Noun::Kind),
    ("category", Noun::Category),
    ("setting", Noun::Setting),
    ("of composition", Noun::Descriptor),
    ("temperature", Noun::Quantity(Quantity::Temperature)),
    ("time", Noun::Quantity(Quantity::Time)),
    ("stress", Noun::Quantity(Quantity::Stress)),
    ("strain", Noun::Quantity(Quantity::Strain)),
    ("load", Noun::Quantity(Quantity::Load)),
    ("motion", Noun::Quantity(Quantity::Motion)),
    ("medium", Noun::Quantity(Quantity::Medium)),
    ("size", Noun::Quantity(Quantity::Size)),
];

/// What a unit says of a column whose name says nothing.
const UNITS: [(&str, Noun); 9] = [
    ("hv|hb|hbw|hrc|hrb|hra|%iacs|iacs|mm/y|mm/a|mm/year|mpy|mg/cm2|mm3/min|mm3/nm|w/mk|j/cm2", Noun::Property),
    ("gpa|j|mv|μa/cm2|a/cm2|g/cm3|cycles", Noun::Outcome),
    ("w|kw|v|kv|a|ka|rpm|mm/rev|mm/min|mm/s|m/min|l/min|g/min|j/mm|j/mm3|kj/mm|μs|wt%|at%|ppm|kg/m3", Noun::Setting),
    ("°c|k|°f", Noun::Quantity(Quantity::Temperature)),
    ("h|min|s|ms|d|year", Noun::Quantity(Quantity::Time)),
    ("mpa|ksi", Noun::Quantity(Quantity::Stress)),
    ("n|kn|kgf", Noun::Quantity(Quantity::Load)),
    ("m/s|hz|khz", Noun::Quantity(Quantity::Motion)),
    ("bar|kpa|psi|atm|mg/l|g/l", Noun::Quantity(Quantity::Medium)),
];

pub(super) struct Name {
    pub phrases: Phrases,
    pub noun: Option<Noun>,
    /// The noun is only what the unit suggests.
    is_by_unit: bool,
    pub has_unit: bool,
    /// One letter, perhaps with a number.
    pub is_symbol: bool,
    pub is_ingredient: bool,
    /// The temperature or time of one step of a treatment, whatever the step is called.
    is_of_a_step: bool,
    title: Option<&'static str>,
}

impl Name {
    pub fn all(columns: &[Column], profiles: &[Profile]) -> Vec<Self> {
        let mut names: Vec<Self> = columns.iter().zip(profiles).map(|(column, own)| Self::of(column, own)).collect();
        for (at, pair) in columns.windows(2).enumerate() {
            let Some(quantities) = step(&pair[0].header.name, &pair[1].header.name) else { continue };
            for (name, quantity) in names[at..].iter_mut().zip(quantities).filter(|(name, _)| !name.has("tested")) {
                name.noun = Some(Noun::Quantity(quantity));
                name.is_by_unit = false;
                name.is_of_a_step = true;
            }
        }
        names
    }

    fn of(column: &Column, profile: &Profile) -> Self {
        let header = &column.header;
        let (name, unit) = match &header.unit {
            Some(unit) => (&*header.name, Some(unit.clone())),
            None => without_unit(&header.name),
        };
        let phrases = Phrases::new(&with_subscript_apart(name), unit.as_deref());
        // `ID (mm)`, `NO2` and a `flow index` of 0.37 are measured, and no labels.
        let is_measure = column.kind == Kind::Number && (unit.as_deref().is_some_and(is_unit) || !profile.is_whole);
        let is_possible = |noun: Noun| match noun {
            // Two values label nothing: `0 = no, 1 = yes`.
            Noun::Label if profile.distinct == 2 && profile.filled > 2 => false,
            Noun::Identifier | Noun::Label => {
                !is_measure || unit.is_none() && phrases.is_plain() && profile.distinct == profile.filled
            }
            Noun::Group => !is_measure,
            _ => true,
        };
        let by_alias = || head(&Phrases::new(header.alias.as_deref()?, None), is_possible);
        let may_be_amount = unit.is_some() || !profile.numbers.iter().any(|number| number.abs() > 100.5);
        let own = head(&phrases, is_possible)
            .or_else(by_alias)
            .or_else(|| symbol(&with_subscript_apart(name), unit.is_some(), &phrases));
        let is_ingredient = own.is_none() && (may_be_amount && names_elements(name) || is_compound(name));
        let own = own.or(is_ingredient.then_some(Noun::Setting));
        let by_unit = unit.as_deref().and_then(noun_of_unit);
        let title = header.group.as_deref().map(Header::parse).and_then(|title| {
            Phrases::new(&title.name, None).head(&["property title", "condition title", "setting title"])
        });
        // Only a property has a unit such as HV, whatever the name.
        let noun = by_unit.filter(|&noun| noun == Noun::Property).or(own).or(by_unit);
        let is_symbol = name.chars().filter(|c| c.is_alphabetic()).count() == 1;
        Self {
            noun,
            is_symbol,
            is_by_unit: noun != own,
            has_unit: unit.is_some(),
            is_ingredient,
            is_of_a_step: false,
            title,
            phrases,
        }
    }

    pub fn has(&self, section: &str) -> bool {
        self.phrases.has(section)
    }

    pub fn quantity(&self) -> Option<Quantity> {
        if let Some(Noun::Quantity(quantity)) = self.noun { Some(quantity) } else { None }
    }

    /// The quantity, if no word or title says whether it belongs to the making, the test or the outcome.
    pub fn open_quantity(&self) -> Option<Quantity> {
        self.quantity().filter(|&quantity| self.qualified(quantity).is_none() && self.title.is_none())
    }

    /// The quantity, if the name says that it belongs to the test.
    pub fn tested_quantity(&self) -> Option<Quantity> {
        self.quantity().filter(|&quantity| self.qualified(quantity) == Some(Use::Condition))
    }

    pub fn is_setting(&self) -> bool {
        match self.noun {
            Some(Noun::Quantity(quantity)) => self.qualified(quantity).is_some_and(Use::is_variable),
            Some(Noun::Kind) => self.qualified_kind().is_some_and(Use::is_variable),
            noun => matches!(noun, Some(Noun::Setting | Noun::Condition)),
        }
    }

    pub fn is_of_the_test(&self) -> bool {
        self.noun == Some(Noun::Condition) || self.tested_quantity().is_some()
    }

    /// A setting that need not be round or recur: one that is computed from others, or a share of a mixture.
    pub fn may_have_any_value(&self) -> bool {
        self.is_setting() && self.has("computed")
            || self.is_ingredient
            || self.has("weighed in") && !self.has("property")
    }

    /// The wear or hardness of a tool, which may be what an experiment began with.
    pub fn is_of_equipment(&self) -> bool {
        matches!(self.noun, Some(Noun::Property | Noun::Outcome)) && self.has("equipment")
    }

    /// It names something, and no amount or result.
    pub fn is_of_a_thing(&self) -> bool {
        matches!(self.noun, None | Some(Noun::Setting | Noun::Kind | Noun::Label | Noun::Category))
    }

    /// What the name holds against being a condition, beyond its own weights. None for a name that has no view.
    pub fn reluctance(&self) -> Option<f64> {
        match self.noun {
            _ if self.is_vague() => None,
            Some(Noun::Category | Noun::Descriptor | Noun::Label) => Some(2.0 * weight::NOT_OF_THE_TEST),
            _ if self.is_setting() && !self.is_of_the_test() && !self.has("surroundings") => {
                Some(weight::NOT_OF_THE_TEST)
            }
            _ => Some(0.0),
        }
    }

    /// Under "Properties", `n` is no nitrogen.
    pub fn is_of_a_result(&self) -> bool {
        self.noun == Some(Noun::Property) || self.title == Some("property title") && self.is_symbol
    }

    /// A temperature, time, speed or pressure.
    pub fn is_usually_set(&self) -> bool {
        use Quantity::*;
        matches!(self.open_quantity(), Some(Temperature | Time | Motion | Medium))
    }

    /// The name leaves open what kind of thing the column is.
    pub fn is_vague(&self) -> bool {
        self.title.is_none()
            && (self.noun.is_none()
                || self.noun == Some(Noun::Kind) && self.qualified_kind().is_none()
                || self.open_quantity() == Some(Quantity::Size))
    }

    /// The last qualifier decides, as the nearest to the noun: `weld pool width`, `test solution temperature`.
    fn qualified(&self, quantity: Quantity) -> Option<Use> {
        let sections: &[&str] = match quantity {
            Quantity::Size => &["formed", "tested", "processed"],
            Quantity::Stress | Quantity::Strain => &["observed", "tested"],
            _ => &["observed", "tested", "processed"],
        };
        let step = self.is_of_a_step.then_some("processed");
        step.or(self.phrases.head(sections)).map(|section| match section {
            "tested" => Use::Condition,
            "processed" if self.has("tested") && quantity != Quantity::Size => Use::Condition,
            "processed" => Use::Input,
            _ => Use::Property,
        })
    }

    /// A `fracture type` is found, a `loading mode` belongs to the test, and a `cooling method` is chosen.
    fn qualified_kind(&self) -> Option<Use> {
        self.phrases.head(&["processed", "setting", "material", "tested", "property", "outcome", "formed"]).map(
            |section| match section {
                "processed" | "setting" | "material" => Use::Input,
                "tested" => Use::Condition,
                _ if self.has("means") => Use::Input,
                _ => Use::Property,
            },
        )
    }

    pub fn weigh(&self, profile: &Profile, evidence: &mut Evidence) {
        match self.noun {
            Some(noun) if self.is_by_unit => weigh_unit(noun, evidence),
            Some(noun) => self.weigh_noun(noun, profile, evidence),
            None if self.has("processed") => evidence.add_set(Reason::Name, weight::KIND_NAME),
            None => {}
        }
        match self.title {
            Some("property title") if !self.is_setting() => evidence.add(Use::Property, Reason::Title, weight::TITLE),
            Some("condition title") if self.noun != Some(Noun::Property) => {
                evidence.add(Use::Condition, Reason::Title, weight::CONDITION_NAME)
            }
            Some("setting title") if !self.has("tested") && self.noun != Some(Noun::Condition) => {
                evidence.add(Use::Input, Reason::Title, weight::TITLE)
            }
            _ => {}
        }
    }

    fn weigh_noun(&self, noun: Noun, profile: &Profile, evidence: &mut Evidence) {
        let (role, reason, weight) = match noun {
            Noun::Output => (Use::Ignored, Reason::Output, weight::CERTAIN),
            Noun::Identifier => (Use::Ignored, profile.label_reason(), weight::CERTAIN),
            Noun::Note => (Use::Ignored, Reason::Note, weight::LABEL_NAME),
            Noun::Group => (Use::Group, Reason::Name, weight::LABEL_NAME),
            // A grain size number, or a phase's name.
            Noun::Label if self.has("property") && !profile.counts_rows => {
                (Use::Property, Reason::Name, weight::PROPERTY_NAME)
            }
            // An alloy's name, a tool's number or a treatment's code says what was used.
            Noun::Label if self.has("category") || self.has("setting") || self.has("of composition") => {
                match profile.distinct < 8 || 2 * profile.distinct <= profile.filled {
                    true => (Use::Input, Reason::Name, weight::SETTING_NAME),
                    false => (Use::Ignored, Reason::Identifier, weight::LABEL_NAME),
                }
            }
            Noun::Label => (Use::Ignored, profile.label_reason(), weight::LABEL_NAME),
            Noun::Condition => (Use::Condition, Reason::Name, weight::CONDITION_NAME),
            Noun::Property | Noun::Category if self.has("ambient") => {
                (Use::Condition, Reason::Name, weight::LIKELY_HELD)
            }
            Noun::Property if self.has("given") => (Use::Input, Reason::Name, weight::LEANING_NAME),
            Noun::Property => (Use::Property, Reason::Name, weight::PROPERTY_NAME),
            Noun::Outcome => (Use::Property, Reason::Name, weight::LEANING_NAME),
            Noun::Setting | Noun::Category | Noun::Descriptor => (Use::Input, Reason::Name, weight::SETTING_NAME),
            Noun::Kind => match self.qualified_kind() {
                Some(Use::Condition) => (Use::Condition, Reason::Name, weight::HELD_IN_TEST),
                Some(role) => (role, Reason::Name, weight::SETTING_NAME),
                None => (Use::Input, Reason::Name, weight::KIND_NAME),
            },
            Noun::Quantity(quantity) => match (self.qualified(quantity), quantity) {
                (Some(Use::Condition), _) => (Use::Condition, Reason::Name, weight::CONDITION_NAME),
                (Some(Use::Property), _) => (Use::Property, Reason::Name, weight::TITLE),
                (Some(role), _) => (role, Reason::Name, weight::SETTING_NAME),
                (None, Quantity::Stress | Quantity::Strain | Quantity::Size) => return,
                (None, Quantity::Load) => return evidence.add_set(Reason::Name, weight::LOAD_NAME),
                (None, _) => return evidence.add_set(Reason::Name, weight::QUANTITY_NAME),
            },
        };
        evidence.add(role, reason, weight);
        // Whatever is a setting by its name may yet turn out to be one of the test.
        if role == Use::Input {
            evidence.add(Use::Condition, reason, weight);
        }
        if noun == Noun::Kind && self.has("spot") {
            evidence.add(Use::Condition, reason, weight::PERHAPS_HELD);
        }
        // Numbers tell which tool or alloy was used, but not that it could be used again.
        if noun == Noun::Label && !profile.numbers.is_empty() {
            evidence.leave_open(Use::Group);
        }
        // A `ferrite content` is no amount that was weighed in.
        if noun == Noun::Setting && self.has("property") && !self.has("given") {
            evidence.add(Use::Property, reason, weight::TITLE);
        }
    }
}

fn weigh_unit(noun: Noun, evidence: &mut Evidence) {
    match noun {
        Noun::Property => evidence.add(Use::Property, Reason::Unit, weight::PROPERTY_NAME),
        Noun::Outcome => evidence.add(Use::Property, Reason::Unit, weight::UNIT),
        Noun::Quantity(Quantity::Stress | Quantity::Load) => {}
        _ => evidence.add_set(Reason::Unit, weight::UNIT),
    }
}

fn head(phrases: &Phrases, is_possible: impl Fn(Noun) -> bool) -> Option<Noun> {
    let possible = NOUNS.iter().filter(|(_, noun)| is_possible(*noun));
    let section = phrases.head(&possible.map(|(section, _)| *section).collect::<Vec<_>>())?;
    NOUNS.iter().find(|(known, _)| *known == section).map(|(_, noun)| *noun)
}

/// `T`, `test_T`, `aging_t` and `Test.S`. A unit tells better than the case of a letter.
fn symbol(name: &str, has_unit: bool, phrases: &Phrases) -> Option<Noun> {
    let is_qualified = phrases.has("tested") || phrases.has("processed");
    let mut letters = name.split(|c: char| !c.is_ascii_alphabetic()).filter(|word| word.len() == 1);
    let quantity = match letters.next_back().filter(|_| !has_unit && (is_qualified || name.len() == 1))? {
        "T" => Quantity::Temperature,
        "t" => Quantity::Time,
        "S" if is_qualified => Quantity::Stress,
        _ => return None,
    };
    Some(Noun::Quantity(quantity))
}

/// `Tage` and `ttest` as `T age` and `t test`.
fn with_subscript_apart(name: &str) -> String {
    let is_qualifier = |rest: &&str| {
        let phrases = Phrases::new(rest, None);
        let is_a_word = Phrases::new(name, None).is_known();
        rest.len() > 2
            && rest.chars().all(char::is_alphabetic)
            && !is_a_word
            && (phrases.has("processed") || phrases.has("tested"))
    };
    name.strip_prefix(['T', 't']).filter(is_qualifier).map_or(name.into(), |rest| format!("{} {rest}", &name[..1]))
}

/// Two names that differ only in the case of one T, such as `TA` and `tA`, are the temperature and time of a step.
fn step(one: &str, other: &str) -> Option<[Quantity; 2]> {
    let mut unlike = one.chars().zip(other.chars()).filter(|(one, other)| one != other);
    let quantities = match unlike.next().filter(|_| one.len() == other.len() && one.len() > 1)? {
        ('T', 't') => [Quantity::Temperature, Quantity::Time],
        ('t', 'T') => [Quantity::Time, Quantity::Temperature],
        _ => return None,
    };
    unlike.next().is_none().then_some(quantities)
}

/// An element, or a sum such as `Nb+Ta`. One letter may be any symbol.
fn names_elements(name: &str) -> bool {
    name.len() > 1 && name.split('+').all(|part| element_named(part.trim()).is_some())
}

/// `SiC` or `Al2O3`. Capitals alone spell too much else.
fn is_compound(name: &str) -> bool {
    let is_anion = |element: &Element| ["O", "C", "N", "B", "S"].contains(&element.symbol());
    let is_of_two = |formula: Formula| matches!(&formula.amounts[..], [_, .., (last, _)] if is_anion(last));
    name.contains(|c: char| c.is_ascii_lowercase()) && Formula::parse(name).is_some_and(is_of_two)
}

fn noun_of_unit(unit: &str) -> Option<Noun> {
    let is_listed = |units: &str| units.split('|').any(|known| same_unit(known, unit));
    // A bare per cent or degree would match wt% and °C.
    let is_telling = !["%", "°"].iter().any(|loose| same_unit(loose, unit) && !unit.contains(['w', 'a', 'C', 'F']));
    UNITS.iter().find(|(units, _)| is_telling && is_listed(units)).map(|(_, noun)| *noun)
}

/// Splits `speed_mm_min` and `time_h`, whose units are written as words.
fn without_unit(name: &str) -> (&str, Option<String>) {
    let unit_after = |(at, _): (usize, &str)| {
        let unit = name[at + 1..].replace("_per_", "/").replace('_', "/");
        // `R_a` and `d_c` are subscripts.
        let is_subscript = unit.len() == 1 && (at == 1 || unit == "a");
        (at > 0 && is_unit(&unit) && !is_subscript).then(|| (&name[..at], Some(unit)))
    };
    name.match_indices('_').find_map(unit_after).unwrap_or((name, None))
}

/// Grades such as 2024, 6061 and 7075 are names, however they are spelt.
pub(crate) fn holds_codes(column: &Column) -> bool {
    let phrases = Phrases::new(&column.header.name, None);
    let is_named = || match head(&phrases, |noun| !matches!(noun, Noun::Outcome | Noun::Identifier)) {
        Some(Noun::Category) => true,
        Some(Noun::Kind) => phrases.has("category"),
        Some(Noun::Label) => {
            phrases.has("category") || column.numbers().all(|number| number.is_nan() || number.fract() == 0.0)
        }
        _ => false,
    };
    column.header.unit.is_none()
        && is_named()
        && column.cells().any(|cell| !cell.is_absent())
        && column.distinct().0.len() <= 60
}
