//! What a column's neighbours say. Settings stand together, and so do results, mostly to the right of them.

use super::evidence::{Evidence, weight};
use super::names::{Name, Noun};
use super::{Reason, Use};

/// A column whose own evidence leads by this much tells on its neighbours.
const SURE: f64 = 3.0;

/// Each column's role, where it is sure and is one of a setting or a result.
pub(super) fn landmarks(evidence: &[Evidence], is_idle: impl Fn(usize) -> bool) -> Vec<Option<Use>> {
    let landmark = |(column, evidence): (usize, &Evidence)| {
        let is_telling = |role: &Use| !matches!(role, Use::Group | Use::Ignored);
        Some(evidence.guess()).filter(|role| is_telling(role) && evidence.lead() >= SURE && !is_idle(column))
    };
    evidence.iter().enumerate().map(landmark).collect()
}

pub(super) struct Place<'a> {
    before: &'a [Option<Use>],
    after: &'a [Option<Use>],
}

impl<'a> Place<'a> {
    pub fn new(landmarks: &'a [Option<Use>], column: usize) -> Self {
        Self { before: &landmarks[..column], after: &landmarks[column + 1..] }
    }

    fn neighbours(&self) -> [Option<Use>; 2] {
        [self.before.iter().rev().find_map(|role| *role), self.after.iter().find_map(|role| *role)]
    }

    fn others(&self) -> impl Iterator<Item = Use> {
        self.before.iter().chain(self.after).flatten().copied()
    }

    pub fn weigh(&self, name: &Name, evidence: &mut Evidence) {
        let is_set = |role: Option<Use>| role.map(Use::is_variable);
        let results_before = self.before.iter().filter(|&&role| role == Some(Use::Property)).count();
        let results_lead = self.before.first() == Some(&Some(Use::Property));
        // After the results come notes and verdicts, whose words recur as those of a setting do.
        let is_in_the_tail = results_before > 0 && !results_lead && self.neighbours()[1].is_none();
        if is_in_the_tail && (name.is_vague() || name.noun == Some(Noun::Kind)) {
            evidence.leave_open(Use::Property);
        }
        match self.neighbours().map(is_set) {
            [Some(true) | None, Some(true)] => evidence.add_set(Reason::AmongSettings, weight::AMONG_SETTINGS),
            [Some(false), Some(false)] => evidence.add(Use::Property, Reason::AmongResults, weight::AMONG_RESULTS),
            // Where the results come first, the settings follow them.
            [Some(_), None] if results_lead && results_before < 3 => {
                evidence.add_set(Reason::AmongSettings, weight::AMONG_SETTINGS)
            }
            [Some(false), None] => {
                let weight = if results_before > 1 { weight::AMONG_RESULTS } else { weight::AFTER_ONE_RESULT };
                evidence.add(Use::Property, Reason::AmongResults, weight);
            }
            [Some(false), Some(true)] if name.is_vague() && !results_lead => {
                evidence.add(Use::Property, Reason::AmongResults, weight::BETWEEN_RESULT_AND_SETTING)
            }
            // Something must have been set, and it is written first. A row of letters is all of one kind.
            [None, Some(false)] if !self.others().any(Use::is_variable) && (name.is_symbol || self.is_early()) => {
                evidence.add_set(Reason::AmongSettings, weight::AMONG_SETTINGS)
            }
            _ => {}
        }
    }

    /// In the first half of the columns before the first result.
    fn is_early(&self) -> bool {
        self.before.len() <= self.after.iter().take_while(|role| role.is_none()).count() + 1
    }

    /// For a name that says nothing, in a table whose results depend on the test.
    pub fn weigh_as_condition(&self, evidence: &mut Evidence) {
        let neighbours = self.neighbours();
        let beside = neighbours.iter().filter(|&&role| role == Some(Use::Condition)).count();
        if beside == 2 {
            evidence.add(Use::Condition, Reason::AmongConditions, weight::LIKELY_HELD);
        } else if beside == 1 || !self.others().any(|role| role == Use::Condition) {
            evidence.add(Use::Condition, Reason::AmongConditions, weight::PERHAPS_HELD);
        }
    }
}
