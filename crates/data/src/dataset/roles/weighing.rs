//! Gathers every clue about every column: first its own, then its neighbours'.

use jominy_alloy::Element;
use jominy_table::{Column, Kind, Table, is_unit};

use super::evidence::{Evidence, weight};
use super::names::{Name, Noun, Quantity};
use super::neighbours;
use super::relations::{self, Alloys};
use super::trial::Testing;
use super::values::{self, Habit, Profile};
use super::{ColumnRole, Reason, Use};
use crate::dataset::numbered;
use crate::dataset::targets::Wanted;
use crate::elements::element_columns;
use crate::vocabulary;

/// A table, with what is known of each column before any is weighed.
pub(super) struct Columns<'a> {
    pub table: &'a Table,
    pub profiles: Vec<Profile>,
    pub names: Vec<Name>,
    /// Roles that need no weighing.
    pub settled: Vec<Option<(Use, Reason)>>,
    elements: Vec<Option<Element>>,
    /// The columns of the targets and of their readings.
    pub targets: Vec<usize>,
}

impl<'a> Columns<'a> {
    pub fn new(table: &'a Table, sample: &Table, wanted: &[Wanted]) -> Self {
        let profiles: Vec<Profile> = sample.columns.iter().map(|column| Profile::of(column, table.rows())).collect();
        let names = Name::all(&table.columns, &profiles);
        let mut settled: Vec<_> =
            (0..names.len()).map(|column| unusable(table, column, &names[column], &profiles[column])).collect();
        settle_results(table, &profiles, wanted, &mut settled);
        let is_open =
            |column: usize| !names[column].is_of_a_result() && !matches!(settled[column], Some((Use::Property, _)));
        let mut elements = vec![None; names.len()];
        for (column, element) in element_columns(table, is_open) {
            elements[column] = Some(element);
            settled[column] =
                settled[column].filter(|(_, reason)| *reason == Reason::Empty).or(Some((Use::Input, Reason::Element)));
        }
        let targets = wanted.iter().filter_map(|wanted| wanted.column.or(wanted.readings.first().copied())).collect();
        Self { table, profiles, names, settled, elements, targets }
    }

    pub fn weigh(&self) -> Vec<ColumnRole> {
        let all = 0..self.names.len();
        let has_formulas = self.table.columns.iter().any(|column| column.kind == Kind::Formula);
        let parts: Vec<&Profile> = all
            .clone()
            .filter(|&column| self.elements[column].is_some())
            .map(|column| &self.profiles[column])
            .collect();
        let has_composition = has_formulas || !parts.is_empty();
        let factors = values::factors(&self.profiles);
        let context = Context {
            habit: self.habit(&factors, has_composition),
            alloys: (parts.len() > 1).then(|| Alloys::new(&parts)),
            varying: all.clone().filter(|&column| self.may_be_set(column)).count(),
            factors,
            testing: Testing::new(&self.names, &self.targets, has_composition),
        };
        let mut evidence: Vec<Evidence> = all.clone().map(|column| self.own_evidence(column, &context)).collect();
        neighbours::weigh(self, &context, &mut evidence);
        let mut roles: Vec<ColumnRole> = all.map(|column| self.verdict(column, &evidence[column])).collect();
        if context.habit.is_designed {
            self.keep_a_choice(&mut roles);
        }
        roles
    }

    /// A column that never changes can mislead nobody.
    pub fn is_idle(&self, column: usize) -> bool {
        self.profiles[column].distinct <= 1
    }

    fn may_be_set(&self, column: usize) -> bool {
        let is_out = matches!(
            self.names[column].noun,
            Some(Noun::Property | Noun::Identifier | Noun::Note | Noun::Group | Noun::Label)
        );
        !self.is_idle(column) && self.settled[column].map_or(!is_out, |(role, _)| role.is_variable())
    }

    fn habit(&self, factors: &[usize], has_composition: bool) -> Habit {
        let open = || (0..self.names.len()).filter(|&column| self.may_be_set(column));
        let settings = || open().filter(|&column| self.elements[column].is_none());
        let with_levels = settings().filter(|&column| self.profiles[column].has_levels()).count();
        let is_known = |&column: &usize| {
            self.names[column].is_setting() || self.names[column].is_usually_set() || self.profiles[column].has_levels()
        };
        let known = || settings().filter(is_known).filter(|&column| !self.profiles[column].numbers.is_empty());
        let rounded = known().filter(|&column| !self.profiles[column].has_many_digits()).count();
        let varied = known().filter(|&column| self.profiles[column].is_varied()).count();
        let last = self.names.len().saturating_sub(1);
        let is_made_for_a_model = self.targets == [last] && !self.names[..last].iter().any(Name::is_of_a_result);
        Habit {
            is_designed: factors.iter().filter(|&&column| self.may_be_set(column)).count() >= 2 && with_levels > varied,
            has_levels: with_levels >= 2 && with_levels > 2 * varied,
            is_rounded: (rounded >= 2 || has_composition) && 3 * rounded >= 2 * known().count(),
            is_of_alloys: has_composition && varied == 0 && !is_made_for_a_model,
        }
    }

    fn own_evidence(&self, column: usize, context: &Context) -> Evidence {
        let mut evidence = Evidence::default();
        if let Some((role, reason)) = self.settled[column] {
            evidence.add(role, reason, weight::CERTAIN);
            return evidence;
        }
        let name = &self.names[column];
        let profile = &self.profiles[column];
        name.weigh(profile, &mut evidence);
        context.testing.weigh(name, profile, &mut evidence);
        self.weigh_order(column, context, &mut evidence);
        if self.table.columns[column].kind == Kind::Formula {
            evidence.add(Use::Input, Reason::Cells, weight::CELL_WORDS);
        } else if profile.numbers.is_empty() {
            values::weigh_words(profile, name.is_setting(), &mut evidence);
        } else if !(name.may_have_any_value() || profile.counts_rows || context.testing.applies(name)) {
            let is_of_a_treatment = name.is_setting() && name.quantity().is_some();
            values::weigh_numbers(profile, &context.habit, name.is_vague(), is_of_a_treatment, &mut evidence);
        }
        if context.factors.contains(&column) && context.habit.is_designed {
            evidence.add_set(Reason::Factor, weight::FACTOR);
            evidence.add(Use::Property, Reason::Factor, weight::FACTOR_AS_RESULT);
        } else if profile.has_levels() {
            values::weigh_levels(profile, name.noun.is_none(), &mut evidence);
            let settings = || {
                (0..self.names.len())
                    .filter(|&other| other != column && self.may_be_set(other))
                    .map(|other| &self.profiles[other])
            };
            if profile.numbers.is_empty() && values::is_crossed_with(profile, &Vec::from_iter(settings())) {
                evidence.add_set(Reason::Factor, weight::CROSSED_WORDS);
            }
        }
        let has_others = context.varying > usize::from(self.may_be_set(column));
        let targets = self.targets.iter().map(|&target| &self.profiles[target]);
        relations::weigh_against_targets(
            profile,
            name.is_setting() || name.is_usually_set(),
            targets.filter(|_| has_others),
            &mut evidence,
        );
        context.alloys.iter().filter(|_| name.is_vague()).for_each(|alloys| alloys.weigh(profile, &mut evidence));
        evidence
    }

    /// Numbers without a unit that count the rows, or that number their blocks.
    fn weigh_order(&self, column: usize, context: &Context, evidence: &mut Evidence) {
        let name = &self.names[column];
        let profile = &self.profiles[column];
        let is_named = name.is_setting() || name.is_usually_set() || name.noun == Some(Noun::Property);
        if name.is_vague() && !name.is_symbol && !name.has_unit && profile.is_numbered() {
            evidence.leave_open(Use::Ignored);
        }
        if name.has_unit || is_named || !profile.is_whole || context.factors.contains(&column) {
            return;
        }
        if profile.counts_rows && context.varying > 1 {
            evidence.add(Use::Ignored, Reason::RunOrder, weight::COUNTS_ROWS);
        } else if name.noun.is_none() && profile.numbers_blocks() {
            evidence.add(Use::Group, Reason::Blocks, weight::BLOCKS);
        }
    }

    fn verdict(&self, column: usize, evidence: &Evidence) -> ColumnRole {
        let cells = &self.table.columns[column];
        let name = &self.names[column];
        let profile = &self.profiles[column];
        let mut role = ColumnRole {
            letter: cells.letter(),
            header: cells.header.text.clone(),
            role: evidence.guess(),
            reason: evidence.reason(),
            rival: evidence.rival().filter(|_| !self.is_idle(column)),
            element: self.elements[column],
        };
        let is_named = name.is_setting() || name.noun == Some(Noun::Category);
        if !role.is_variable() || self.settled[column].is_some() {
            return role;
        }
        if values::is_free_text(cells, profile, is_named) {
            // A treatment in words matters, though only its owner can say whether they are its levels.
            let rival = (name.is_setting() && 2 * profile.distinct <= profile.filled).then_some(role.role);
            role.set(Use::Ignored, Reason::FreeText);
            role.rival = rival;
        } else if self.is_idle(column) && cells.kind == Kind::Category && name.noun.is_none() && profile.filled >= 8 {
            role.set(Use::Ignored, Reason::Constant);
        }
        role
    }

    /// Where the kind of test would hold every factor of a design, its owner may have meant to choose among them.
    fn keep_a_choice(&self, roles: &mut [ColumnRole]) {
        let is_choice = |(column, role): (usize, &ColumnRole)| role.role == Use::Input && !self.is_idle(column);
        let is_held = |role: &ColumnRole| role.role == Use::Condition && role.reason == Reason::Test;
        let names_a_condition = self.names.iter().any(Name::is_of_the_test);
        if names_a_condition
            || roles.iter().enumerate().any(is_choice)
            || roles.iter().filter(|role| is_held(role)).count() < 2
        {
            return;
        }
        let is_load = |name: &Name| matches!(name.open_quantity(), None | Some(Quantity::Stress | Quantity::Strain));
        for (role, _) in roles.iter_mut().zip(&self.names).filter(|(role, name)| is_held(role) && !is_load(name)) {
            role.set(Use::Input, Reason::Name);
            role.rival = Some(Use::Condition);
        }
    }
}

/// What the table as a whole says, against which each column is weighed.
pub(super) struct Context<'a> {
    pub testing: Testing<'a>,
    factors: Vec<usize>,
    habit: Habit,
    pub alloys: Option<Alloys>,
    /// How many columns vary and may have been set.
    varying: usize,
}

/// A column that no model could use, whatever it was meant for. A result keeps its role, since it may yet be measured.
fn unusable(table: &Table, index: usize, name: &Name, profile: &Profile) -> Option<(Use, Reason)> {
    let column = &table.columns[index];
    let filled = column.cells().filter(|cell| !cell.is_absent()).take(100.max(column.rows() / 2 + 1)).count();
    let is_sparse = 10 * filled < column.rows() && filled < 100;
    let has_headers = !table.source.header_rows.is_empty();
    let reason = match name.noun {
        Some(Noun::Property) if is_sparse && !name.has("given") => return Some((Use::Property, Reason::Name)),
        _ if filled == 0 => Reason::Empty,
        Some(Noun::Output | Noun::Identifier | Noun::Note | Noun::Group) => return None,
        _ if profile.cites() => return None,
        _ if is_unnamed(column) && has_headers && profile.counts_rows => Reason::RunOrder,
        _ if is_unnamed(column) && has_headers && (column.kind == Kind::Number || 2 * filled < column.rows()) => {
            Reason::NoHeader
        }
        _ if is_sparse => Reason::Sparse,
        _ => return None,
    };
    Some((Use::Ignored, reason))
}

fn is_unnamed(column: &Column) -> bool {
    let name = &column.header.name;
    name.is_empty() || name.starts_with('(') && is_unit(name)
}

/// The targets, what belongs to them, and what jominy itself wrote beside them.
fn settle_results(table: &Table, profiles: &[Profile], wanted: &[Wanted], settled: &mut [Option<(Use, Reason)>]) {
    let predicted: Vec<&str> =
        table.columns.iter().filter_map(|column| column.header.text.strip_suffix("_pred")).collect();
    // `SD` may be a sliding or spraying distance.
    let is_set = |profile: &Profile| profile.has_levels() && profile.distinct <= 6;
    for ((column, profile), role) in table.columns.iter().zip(profiles).zip(settled.iter_mut()) {
        let header = &column.header;
        let is_written = |target: &&str| header.text.strip_prefix(target).is_some_and(|suffix| suffix.starts_with('_'));
        let is_only = |section: &str| vocabulary::without(&header.name, section).is_some_and(|rest| rest.is_empty());
        if predicted.iter().any(is_written) {
            *role = Some((Use::Ignored, Reason::Output));
        } else if predicted.contains(&&*header.text) || is_only("mean") {
            *role = Some((Use::Property, Reason::Name));
        } else if is_only("deviation") && header.name != "Se" && !is_set(profile) {
            *role = Some((Use::Ignored, Reason::Deviation));
        }
    }
    let mut settle = |columns: &[usize], role: Use, reason: Reason| {
        columns.iter().for_each(|&column| settled[column] = Some((role, reason)));
    };
    for set in numbered::sets(table).iter().filter(|set| set.stem.is_empty() && set.columns.len() >= 3) {
        settle(&set.columns, Use::Property, Reason::Reading);
    }
    for wanted in wanted {
        let elsewhere = wanted.column.map(|column| relations::measured_elsewhere(table, column));
        settle(&elsewhere.unwrap_or_default(), Use::Property, Reason::Name);
        settle(wanted.run_out.as_slice(), Use::Property, Reason::Name);
        settle(&wanted.readings, Use::Property, Reason::Reading);
        settle(wanted.deviation.as_slice(), Use::Ignored, Reason::Deviation);
    }
    wanted.iter().for_each(|wanted| settle(wanted.column.as_slice(), Use::Property, Reason::Target));
}
