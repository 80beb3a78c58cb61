//! The one question about the columns whose roles are in doubt, and what its answers do to a [`Spec`].

use jominy_table::Header;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Spec;
use crate::dataset::{ColumnRole, Reason, Use};
use crate::error::Guesses;

/// What a command makes of a table, and so which doubts are worth a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stakes {
    /// A model and its error, which are the same whether a column is an input or a condition.
    Errors,
    Proposals,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Doubt {
    pub letter: String,
    pub column: String,
    /// The best guess, until it is answered.
    pub role: Use,
    pub rival: Use,
    pub reason: Reason,
}

pub fn doubts(columns: &[ColumnRole], stakes: Stakes) -> Vec<Doubt> {
    let doubt = |column: &ColumnRole| {
        let matters = |rival: &Use| stakes == Stakes::Proposals || rival.is_variable() != column.is_variable();
        let ColumnRole { letter, header, role, reason, rival, .. } = column.clone();
        Some(Doubt { letter, column: header, role, rival: rival.filter(matters)?, reason })
    };
    columns.iter().filter_map(doubt).collect()
}

/// Each role's flag, which is also its keyword in Python and, but for inputs, its key under `[table]`.
pub(crate) fn flag(role: Use) -> &'static str {
    match role {
        Use::Input => "input",
        Use::Condition => "condition",
        Use::Property => "result",
        Use::Group => "group",
        Use::Ignored => "ignore",
    }
}

/// The flags that state these roles, to paste into any shell.
pub fn flags(doubts: &[Doubt]) -> String {
    let phrase = |doubt: &Doubt| {
        // A header that a shell would expand, even in quotes, goes by its letter.
        let is_special = |c: char| c.is_control() || "\"“”$`\\!".contains(c);
        let is_safe = !doubt.column.contains(is_special)
            && !doubt.column.starts_with('-')
            && doubt.column.matches('%').count() < 2;
        format!("--{} \"{}\"", flag(doubt.role), if is_safe { &doubt.column } else { &doubt.letter })
    };
    doubts.iter().map(phrase).collect::<Vec<_>>().join(" ")
}

/// The same as Python's keyword arguments. JSON's strings are Python's.
pub fn keywords(doubts: &[Doubt]) -> String {
    let argument = |role: Use| match &columns(doubts, role)[..] {
        [] => None,
        [one] => Some(format!("{}={}", flag(role), serde_json::json!(one))),
        many => Some(format!("{}={}", flag(role), serde_json::json!(many))),
    };
    Use::ALL.into_iter().filter_map(argument).collect::<Vec<_>>().join(", ")
}

fn columns(doubts: &[Doubt], role: Use) -> Vec<String> {
    doubts.iter().filter(|doubt| doubt.role == role).map(|doubt| doubt.column.clone()).collect()
}

impl Guesses {
    pub fn new(doubts: &[Doubt]) -> Self {
        let [inputs, conditions, results, groups, ignored] = Use::ALL.map(|role| columns(doubts, role));
        Self { count: doubts.len(), inputs, conditions, results, groups, ignored, flags: flags(doubts) }
    }
}

impl Spec {
    /// Gives a column a role, in place of any that the spec's lists give it under this name.
    pub fn assign(&mut self, name: &str, role: Use) {
        let table = &mut self.table;
        for names in [&mut table.condition, &mut table.result, &mut table.ignore] {
            names.retain(|known| known != name && Header::parse(known).name != name);
        }
        match role {
            Use::Input => _ = self.inputs.entry(name.into()).or_default(),
            Use::Condition => table.condition.push(name.into()),
            Use::Property => table.result.push(name.into()),
            Use::Group => table.group = Some(name.into()),
            Use::Ignored => table.ignore.push(name.into()),
        }
    }
}
