//! The kind of test that a table reports, and what such a test holds fixed.
//!
//! Beside a creep life a bare `temperature` is the test's. Beside a hardness it is the furnace's.

use super::evidence::{Evidence, weight};
use super::names::{Name, Noun, Quantity};
use super::values::Profile;
use super::{Reason, Use};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Trial {
    Fatigue,
    Creep,
    Wear,
    Corrosion,
}

impl Trial {
    const ALL: [(Self, &str); 4] = [
        (Self::Fatigue, "fatigue test"),
        (Self::Creep, "creep test"),
        (Self::Wear, "wear test"),
        (Self::Corrosion, "corrosion test"),
    ];

    fn holds(self, quantity: Quantity, name: &Name) -> bool {
        use Quantity::*;
        match self {
            Self::Fatigue => matches!(quantity, Temperature | Stress | Strain | Load) || name.has("frequency"),
            Self::Creep => matches!(quantity, Temperature | Stress | Load),
            Self::Wear => matches!(quantity, Temperature | Time | Load | Motion | Medium),
            Self::Corrosion => matches!(quantity, Temperature | Time | Medium | Motion | Stress),
        }
    }
}

pub(super) struct Testing<'a> {
    names: &'a [Name],
    trials: Vec<Trial>,
    /// The table has a property that is often measured hot or cold.
    is_tensile: bool,
    /// The target is a stress that is read at a strain.
    is_flow_curve: bool,
    /// The results are of a kind that is nearly always measured at room temperature.
    is_as_made: bool,
    has_composition: bool,
    has_process: bool,
    has_named_result: bool,
}

impl<'a> Testing<'a> {
    pub fn new(names: &'a [Name], targets: &[usize], has_composition: bool) -> Self {
        let is_mentioned = |section: &str| names.iter().any(|name| name.has(section));
        let is_machining = is_mentioned("machining") && !names.iter().any(|name| name.tested_quantity().is_some());
        // Whatever a life is called, it was spent under the stress beside it.
        let is_endurance = targets.iter().any(|&target| names[target].has("endurance"))
            && names.iter().any(|name| name.open_quantity() == Some(Quantity::Stress));
        let is_reported = |&(trial, section): &(Trial, &str)| match trial {
            Trial::Wear if is_machining => false,
            // There an `environment` is the coolant.
            Trial::Corrosion if is_machining => names.iter().any(|name| name.has(section) && name.is_of_a_result()),
            Trial::Creep if is_endurance => true,
            _ => is_mentioned(section),
        };
        let trials = Trial::ALL.into_iter().filter(is_reported).map(|(trial, _)| trial).collect();
        let is_flow_curve = targets.iter().any(|&target| names[target].has("flow curve"));
        let has_process = names.iter().any(|name| name.is_setting() && name.has("drive"));
        let has_named_result = names.iter().any(|name| name.noun == Some(Noun::Property))
            || targets.iter().any(|&target| names[target].noun == Some(Noun::Outcome));
        let is_as_made = is_mentioned("as made");
        let is_tensile = is_mentioned("tensile test");
        Self { names, trials, is_tensile, is_flow_curve, is_as_made, has_composition, has_process, has_named_result }
    }

    /// Whether the results depend as much on the test as on the material.
    pub fn is_in_service(&self) -> bool {
        !self.trials.is_empty()
    }

    /// A stress or strain that the test applies, which may well be new with each specimen.
    pub fn applies(&self, name: &Name) -> bool {
        (self.is_in_service() || self.is_flow_curve)
            && matches!(name.quantity(), Some(Quantity::Stress | Quantity::Strain))
    }

    /// A bare abbreviation whose values are those of a test's temperature or strain rate.
    pub fn has_values_of_a_test(&self, name: &Name, profile: &Profile) -> bool {
        let is_bare = name.noun.is_none() && !name.has("processed");
        is_bare
            && self.has_material()
            && !self.has_process
            && (profile.is_often_at_room() || profile.is_a_ladder_of_rates())
    }

    fn has_material(&self) -> bool {
        self.has_composition || self.names.iter().any(|name| name.noun == Some(Noun::Category) || name.is_ingredient)
    }

    fn has_open(&self, quantity: Quantity) -> bool {
        self.names.iter().any(|name| name.open_quantity() == Some(quantity))
    }

    pub fn weigh(&self, name: &Name, profile: &Profile, evidence: &mut Evidence) {
        let is_loaded = self.trials.iter().any(|trial| matches!(trial, Trial::Fatigue | Trial::Creep));
        if name.has("ramp") && self.names.iter().any(|other| other.has("thermal test")) {
            evidence.add(Use::Condition, Reason::Test, weight::HELD_IN_TEST);
        } else if is_loaded && name.has("loading symbol") {
            evidence.add(Use::Condition, Reason::Test, weight::HELD_IN_TEST + weight::QUANTITY_NAME);
        } else if let Some(quantity) = name.open_quantity()
            && let Some(weight) = self.weight_as_held(quantity, name, profile)
        {
            evidence.add(Use::Condition, Reason::Test, weight);
        } else if matches!(name.open_quantity(), Some(Quantity::Stress | Quantity::Strain)) {
            // Where no test applies it, it is what the material bore.
            evidence.add(Use::Property, Reason::Name, weight::UNIT);
        } else if let Some(quantity @ (Quantity::Motion | Quantity::Load | Quantity::Medium)) = name.quantity()
            && self.trials.iter().any(|trial| trial.holds(quantity, name))
            && !self.has_process
        {
            // A `wheel speed` or a `gas pressure` may be the rig's.
            evidence.add(Use::Condition, Reason::Test, weight::PERHAPS_HELD);
        } else if self.trials.iter().any(|trial| matches!(trial, Trial::Wear | Trial::Corrosion))
            && name.noun == Some(Noun::Setting)
            && name.has("surroundings")
        {
            evidence.add(Use::Condition, Reason::Test, weight::PERHAPS_HELD);
        }
    }

    fn weight_as_held(&self, quantity: Quantity, name: &Name, profile: &Profile) -> Option<f64> {
        // Beside a `test temperature`, a plain one is the process's.
        // So is an `Ag1 temperature` beside a plain one.
        let is_plainer = |other: &Name| {
            other.open_quantity() == Some(quantity) && other.phrases.is_plain() && !name.phrases.is_plain()
        };
        let is_taken = self.names.iter().any(|other| other.tested_quantity() == Some(quantity) || is_plainer(other));
        if is_taken && matches!(quantity, Quantity::Temperature | Quantity::Time) {
            return None;
        }
        let is_held = |quantity: Quantity| self.trials.iter().any(|trial| trial.holds(quantity, name));
        // A temperature with a time or a speed that the test does not account for belongs to a process.
        let is_of_process = |other: &Name| {
            let partner = other.open_quantity().filter(|partner| matches!(partner, Quantity::Time | Quantity::Motion));
            partner.is_some_and(|partner| !self.trials.iter().any(|trial| trial.holds(partner, other)))
        };
        let is_treatment = quantity == Quantity::Temperature && self.names.iter().any(is_of_process);
        if is_held(quantity) {
            let plain = if name.phrases.is_plain() { weight::HELD_IN_TEST } else { weight::LIKELY_HELD };
            return Some(match quantity {
                // These have no weight by their name alone, since they are as often measured.
                Quantity::Stress | Quantity::Strain => plain + weight::QUANTITY_NAME,
                // Beside a power or a current, a speed or a time may well be the process's.
                _ if is_treatment || self.has_process && quantity != Quantity::Temperature => weight::PERHAPS_HELD,
                _ if self.has_process => weight::LIKELY_HELD,
                Quantity::Medium if name.has("amount") && self.names.iter().any(|other| other.has("additive")) => {
                    weight::PERHAPS_HELD
                }
                _ => plain,
            });
        }
        match quantity {
            Quantity::Temperature if self.is_flow_curve && self.has_open(Quantity::Strain) => {
                Some(weight::HELD_IN_TEST)
            }
            Quantity::Temperature if (self.is_tensile || profile.is_often_at_room()) && !is_treatment => {
                let weight = self.weight_of_temperature(profile)?;
                Some(if name.phrases.is_plain() { weight } else { weight::PERHAPS_HELD })
            }
            Quantity::Temperature if self.has_composition && !self.has_process && !is_treatment && !self.is_as_made => {
                Some(weight::PERHAPS_HELD)
            }
            // With no result that is known by name, the kind of test is unknown too.
            Quantity::Temperature | Quantity::Time | Quantity::Medium
                if self.has_material() && !self.has_named_result =>
            {
                Some(weight::PERHAPS_HELD)
            }
            Quantity::Size if name.has("spot") && profile.has_levels() && !self.has_process => {
                Some(weight::PERHAPS_HELD)
            }
            // The strain along a flow curve.
            Quantity::Strain if self.is_flow_curve || self.has_open(Quantity::Temperature) && profile.has_levels() => {
                Some(weight::HELD_IN_TEST + weight::QUANTITY_NAME)
            }
            // The pH of a plating bath is a setting, but not that of a test solution.
            Quantity::Medium if name.has("surroundings") => {
                self.names.iter().any(Name::is_of_the_test).then_some(weight::HELD_IN_TEST)
            }
            // With no process to belong to: the indenter's load, the distance along a bar, a gas's pressure.
            Quantity::Load | Quantity::Motion | Quantity::Medium
                if self.has_composition && !self.has_process && !self.has_open(Quantity::Time) =>
            {
                Some(weight::PERHAPS_HELD)
            }
            // The table describes a test, and no process.
            Quantity::Temperature | Quantity::Motion | Quantity::Medium | Quantity::Load
                if !self.has_process && !is_treatment =>
            {
                self.names.iter().any(|other| other.noun == Some(Noun::Condition)).then_some(weight::PERHAPS_HELD)
            }
            _ => None,
        }
    }

    /// Tests are run at room temperature and away from it, and a table that names its treatments would name this one.
    fn weight_of_temperature(&self, profile: &Profile) -> Option<f64> {
        let names_others = self.names.iter().any(|other| other.is_setting() && other.has("temperature"));
        let has_strain_rate = self.names.iter().any(|other| other.noun == Some(Noun::Condition) && other.has("strain"));
        match (profile.is_often_at_room(), names_others) {
            _ if has_strain_rate => Some(weight::HELD_IN_TEST),
            (true, true) => Some(weight::HELD_IN_TEST),
            (true, false) if self.is_tensile && self.has_material() && !self.has_process => Some(weight::HELD_IN_TEST),
            (true, false) | (false, true) => Some(weight::LIKELY_HELD),
            (false, false) => self.has_material().then_some(weight::PERHAPS_HELD),
        }
    }
}
