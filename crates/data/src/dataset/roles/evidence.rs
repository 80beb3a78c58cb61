//! The evidence for one column's role, and the verdict on it.
//!
//! Every clue adds a weight to the roles that it favours, in any order. The heaviest role is the guess, and the guess
//! is in doubt if a role with other consequences comes within [`MARGIN`] of it.

use super::{Reason, Use};

/// The weights, roughly the logarithm of the odds that each clue gives. They were set by hand and checked on the
/// tables that docs/figures.md names.
pub(super) mod weight {
    /// Every column starts as a likely input and an unlikely condition.
    pub const INPUT: f64 = 1.0;
    pub const CONDITION: f64 = -2.0;
    /// Nothing outweighs it.
    pub const CERTAIN: f64 = 30.0;

    pub const LABEL_NAME: f64 = 10.0;
    pub const CONDITION_NAME: f64 = 10.0;
    pub const PROPERTY_NAME: f64 = 7.0;
    pub const SETTING_NAME: f64 = 4.0;
    /// A temperature, time or speed, with no word to say of what.
    pub const QUANTITY_NAME: f64 = 3.0;
    /// A load or force, which is measured nearly as often as it is set.
    pub const LOAD_NAME: f64 = 2.0;
    /// A name that leans one way, such as `efficiency`.
    pub const LEANING_NAME: f64 = 3.0;
    /// A `type`, `mode` or `position` of nothing in particular, or a process with no noun, such as `HT`.
    pub const KIND_NAME: f64 = 1.5;
    pub const UNIT: f64 = 2.0;
    pub const TITLE: f64 = 5.0;

    /// What the table's kind of test holds fixed.
    pub const HELD_IN_TEST: f64 = 6.0;
    /// Enough to raise the question, with a condition or an input as the guess.
    pub const LIKELY_HELD: f64 = 4.0;
    pub const PERHAPS_HELD: f64 = 2.5;

    /// The most that standing among settings counts for, since a microstructure is often written among them.
    pub const AMONG_SETTINGS: f64 = 2.5;
    /// The most that standing among results counts for against a name, and against that of a setting.
    pub const AMONG_RESULTS: f64 = 4.5;
    pub const SETTING_AMONG_RESULTS: f64 = 3.0;
    /// Enough to raise the question for an unknown name that stands where a condition might.
    pub const ROOM_FOR_CONDITION: f64 = 1.25;
    /// What a named setting holds against the conditions around it.
    pub const NOT_OF_THE_TEST: f64 = 3.0;

    /// Words recur in results too, and so do two numbers that stand for yes and no.
    pub const RECURRING_WORDS: f64 = 0.75;
    pub const LEVELS: f64 = 1.5;
    pub const FEW_LEVELS: f64 = 2.5;
    pub const FACTOR: f64 = 4.5;
    /// No result is exactly balanced against a factor.
    pub const CROSSED_WORDS: f64 = 2.0;
    pub const FACTOR_AS_RESULT: f64 = -3.0;
    pub const VARIED: f64 = 3.0;
    /// Where only the composition is known to have been set, it may also be a mill's log.
    pub const VARIED_BESIDE_ALLOYS: f64 = 2.5;
    pub const VARIED_IN_DESIGN: f64 = 5.5;
    /// A reading of four digits that is new in nearly every one of many rows, whose settings recur.
    pub const LOGGED: f64 = 6.0;
    pub const MANY_DIGITS: f64 = 3.5;
    pub const CELL_WORDS: f64 = 4.0;
    pub const COUNTS_ROWS: f64 = 7.0;
    pub const BLOCKS: f64 = 4.0;

    pub const BLANK_WITH_TARGET: f64 = 2.0;
    pub const RANKED_AS_TARGET: f64 = 3.0;
    pub const TARGET_RESCALED: f64 = 6.0;
    pub const FOLLOWS_COMPOSITION: f64 = 6.0;
}

/// A lead of less than this leaves a doubt.
const MARGIN: f64 = 2.0;

#[derive(Clone, Debug)]
pub(super) struct Evidence {
    clues: Vec<(Use, Reason, f64)>,
    /// Guesses that no weight of other clues can make sure, each with the role that stays possible.
    open: Vec<(Use, Use)>,
}

impl Default for Evidence {
    fn default() -> Self {
        let start = [(Use::Input, weight::INPUT), (Use::Condition, weight::CONDITION)];
        Self { clues: start.map(|(role, weight)| (role, Reason::Unmarked, weight)).into(), open: Vec::new() }
    }
}

impl Evidence {
    pub fn add(&mut self, role: Use, reason: Reason, weight: f64) {
        self.clues.push((role, reason, weight));
    }

    /// A clue that the column was set, which does not say whether for the making or for the test.
    pub fn add_set(&mut self, reason: Reason, weight: f64) {
        self.add(Use::Input, reason, weight);
        self.add(Use::Condition, reason, weight);
    }

    /// For a column that looks set in every way, as some labels and results do too.
    pub fn leave_open(&mut self, role: Use) {
        self.doubt(Use::Input, role);
    }

    /// Where strong clues disagree, their sum settles nothing.
    pub fn doubt(&mut self, guess: Use, rival: Use) {
        self.open.push((guess, rival));
    }

    fn clues_for(&self, role: Use) -> impl Iterator<Item = &(Use, Reason, f64)> {
        self.clues.iter().filter(move |clue| clue.0 == role)
    }

    pub fn total(&self, role: Use) -> f64 {
        self.total_without(role, &[])
    }

    pub fn total_without(&self, role: Use, reasons: &[Reason]) -> f64 {
        self.clues_for(role).filter(|clue| !reasons.contains(&clue.1)).map(|clue| clue.2).sum()
    }

    /// The earlier role wins a tie.
    fn heaviest(&self, is_allowed: impl Fn(Use) -> bool) -> Use {
        let allowed = Use::ALL.into_iter().rev().filter(|&role| is_allowed(role));
        allowed.max_by(|&one, &other| self.total(one).total_cmp(&self.total(other))).unwrap_or(Use::Input)
    }

    pub fn guess(&self) -> Use {
        self.heaviest(|_| true)
    }

    /// The heaviest clue for the guess.
    pub fn reason(&self) -> Reason {
        let heaviest = self.clues_for(self.guess()).max_by(|one, other| one.2.total_cmp(&other.2));
        heaviest.map_or(Reason::Unmarked, |clue| clue.1)
    }

    /// The best role across the line between what a model is given and what it is not.
    fn opposite(&self) -> Use {
        let is_variable = self.guess().is_variable();
        self.heaviest(|role| role.is_variable() != is_variable)
    }

    pub fn may_be(&self, role: Use) -> bool {
        self.guess() == role || self.rival() == Some(role)
    }

    /// A group, label or note, beyond doubt.
    pub fn is_surely_unused(&self) -> bool {
        matches!(self.guess(), Use::Group | Use::Ignored) && self.rival().is_none()
    }

    /// The role that the column may have instead. Properties, groups and labels are all kept from the model, so a
    /// doubt among them is none.
    pub fn rival(&self) -> Option<Use> {
        let guess = self.guess();
        let other_variable = guess.is_variable().then(|| self.heaviest(|role| role.is_variable() && role != guess));
        let is_near = |role: &Use| self.total(guess) - self.total(*role) < MARGIN;
        let open = self.open.iter().rfind(|open| open.0 == guess).map(|open| open.1);
        Some(self.opposite()).filter(is_near).or(open).or(other_variable.filter(is_near))
    }
}
