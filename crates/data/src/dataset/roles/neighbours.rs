//! Weighs each column's place, once every column's own evidence is in.

use super::evidence::{Evidence, weight};
use super::names::{Name, Noun};
use super::place::{self, Link, Place};
use super::values::Profile;
use super::weighing::{Columns, Context};
use super::{Reason, Use};

pub(super) fn weigh(columns: &Columns, context: &Context, evidence: &mut [Evidence]) {
    let link = |(column, evidence): (usize, &Evidence)| {
        let name = &columns.names[column];
        let is_mute = columns.is_idle(column) || name.noun == Some(Noun::Descriptor);
        let is_telling = !is_mute && !matches!(evidence.guess(), Use::Group | Use::Ignored);
        (is_telling || columns.targets.contains(&column)).then(|| Link::new(evidence, name.reluctance()))
    };
    let places = place::places(&evidence.iter().enumerate().map(link).collect::<Vec<_>>());
    let layout = Layout::new(columns, evidence);
    for (column, evidence) in evidence.iter_mut().enumerate() {
        if columns.settled[column].is_some() || evidence.is_surely_unused() {
            continue;
        }
        let name = &columns.names[column];
        let profile = &columns.profiles[column];
        let neighbour = Neighbour { column, name, profile, place: places[column], layout: &layout };
        let is_unknown = name.is_vague() && evidence.reason() != Reason::Cells;
        neighbour.weigh_as_result(context, evidence);
        neighbour.weigh_as_condition(is_unknown, context, evidence);
    }
}

/// The table as its columns' own evidence has it.
struct Layout {
    guesses: Vec<Use>,
    may_be_held: Vec<bool>,
    names_a_setting: bool,
    first_result: usize,
    /// The first target, if something was set before it.
    results_start: Option<usize>,
}

impl Layout {
    fn new(columns: &Columns, evidence: &[Evidence]) -> Self {
        let guesses: Vec<Use> = evidence.iter().map(Evidence::guess).collect();
        let is_named_setting = |column: usize| {
            let name = &columns.names[column];
            guesses[column].is_variable() && !name.is_vague() && !name.is_symbol
        };
        let follows_settings = |&target: &usize| guesses[..target].iter().filter(|role| role.is_variable()).count() > 1;
        Self {
            may_be_held: evidence.iter().map(|own| own.may_be(Use::Condition)).collect(),
            names_a_setting: (0..guesses.len()).any(is_named_setting),
            first_result: guesses.iter().position(|&role| role == Use::Property).unwrap_or(guesses.len()),
            results_start: columns.targets.iter().copied().min().filter(follows_settings),
            guesses,
        }
    }
}

struct Neighbour<'a> {
    column: usize,
    name: &'a Name,
    profile: &'a Profile,
    place: Place,
    layout: &'a Layout,
}

impl Neighbour<'_> {
    fn weigh_as_result(&self, context: &Context, evidence: &mut Evidence) {
        let Self { column, name, profile, place, layout } = *self;
        if place.result > 0.0 {
            let is_bare = name.is_vague() && name.noun != Some(Noun::Kind);
            let most = match name.is_setting() {
                true => weight::SETTING_AMONG_RESULTS,
                false if is_bare => place.result,
                false => weight::AMONG_RESULTS,
            };
            evidence.add(Use::Property, Reason::AmongResults, place.result.min(most));
            // After the results come notes and verdicts, whose words recur as those of a setting do.
            if is_bare || name.noun == Some(Noun::Kind) {
                evidence.leave_open(Use::Property);
            }
        } else {
            evidence.add_set(Reason::AmongSettings, weight::AMONG_SETTINGS.min(-place.result));
            // Something must have been set, and it is written first. A row of letters is all of one kind.
            if !layout.names_a_setting
                && !name.is_of_a_result()
                && (name.is_symbol || 2 * column <= layout.first_result)
            {
                evidence.add_set(Reason::AmongSettings, weight::AMONG_SETTINGS);
            }
            // A few figures that recur deep among the settings may be a constituent's, out of a handbook.
            let is_looked_up =
                -place.result > weight::AMONG_SETTINGS && profile.has_levels() && !profile.numbers.is_empty();
            if is_looked_up || name.is_of_equipment() && (place.result < 0.0 || name.noun == Some(Noun::Outcome)) {
                evidence.doubt(Use::Property, Use::Input);
            }
        }
        let is_late = layout.results_start.is_some_and(|start| column > start);
        if is_late && profile.is_varied() && !name.has("computed") && !context.testing.applies(name) {
            evidence.leave_open(Use::Property);
        }
    }

    fn weigh_as_condition(&self, is_unknown: bool, context: &Context, evidence: &mut Evidence) {
        let Self { column, name, profile, place, layout } = *self;
        let pull = place.condition - name.reluctance().unwrap_or(0.0);
        evidence.add(Use::Condition, Reason::AmongConditions, pull.max(0.0));
        if !is_unknown {
            return;
        }
        let has_room = match layout.guesses.contains(&Use::Condition) {
            true => place.condition >= 0.0 && (context.testing.is_in_service() || !profile.is_varied()),
            false => context.testing.is_in_service(),
        };
        // The test comes last, after the alloy and its treatment.
        let is_last_setting =
            name.noun.is_none() && context.alloys.is_some() && layout.guesses.get(column + 1) == Some(&Use::Property);
        let is_before_a_condition = name.quantity().is_none() && layout.may_be_held.get(column + 1) == Some(&true);
        if place.ends_the_inputs() && context.testing.has_values_of_a_test(name, profile) {
            evidence.add(Use::Condition, Reason::Test, weight::LIKELY_HELD);
        } else if has_room {
            evidence.add(Use::Condition, Reason::AmongConditions, weight::ROOM_FOR_CONDITION);
        } else if profile.has_levels() && (is_last_setting || is_before_a_condition) {
            evidence.leave_open(Use::Condition);
        }
    }
}
