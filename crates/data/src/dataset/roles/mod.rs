//! Gives each column of a table its role: as the user says, or else as the weight of the evidence suggests.

mod evidence;
mod material;
mod names;
mod neighbours;
mod place;
mod relations;
mod told;
mod trial;
mod values;
mod weighing;

use jominy_alloy::Element;
use jominy_table::Table;
use schemars::JsonSchema;
use serde::Serialize;

use super::targets::Wanted;
use crate::Spec;
use crate::error::DataError;
pub(crate) use names::holds_codes;
use values::Profile;
use weighing::Columns;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Use {
    Input,
    Condition,
    Property,
    Group,
    Ignored,
}

impl Use {
    pub const ALL: [Self; 5] = [Self::Input, Self::Condition, Self::Property, Self::Group, Self::Ignored];

    /// Whether a model is given the column.
    pub fn is_variable(self) -> bool {
        matches!(self, Self::Input | Self::Condition)
    }
}

/// Why a column has its role: the user's word, or the heaviest clue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// Nothing marks it as anything but an input.
    Unmarked,
    Told,
    Target,
    Name,
    Unit,
    Title,
    /// The table's kind of test holds it fixed.
    Test,
    AmongSettings,
    AmongConditions,
    AmongResults,
    Levels,
    Factor,
    Varied,
    ManyDigits,
    Cells,
    Citations,
    Blocks,
    BlankWithTarget,
    TargetAgain,
    Element,
    Formula,
    Balance,
    Derived,
    Reading,
    Deviation,
    Identifier,
    /// Numbers that count the rows.
    RunOrder,
    Note,
    Output,
    FreeText,
    Empty,
    Sparse,
    Constant,
    NoHeader,
    RepeatsElements,
    NamesMaterial,
    FewGroups,
    SecondGroup,
    NotListed,
    InPool,
    NotInPool,
}

/// What was made of one column.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ColumnRole {
    pub letter: String,
    pub header: String,
    pub role: Use,
    pub reason: Reason,
    /// Another role with nearly as much evidence, which would change what is quoted or proposed.
    pub rival: Option<Use>,
    pub element: Option<Element>,
}

impl ColumnRole {
    pub fn is_variable(&self) -> bool {
        self.role.is_variable()
    }

    /// A number or name for the row.
    pub fn is_label(&self) -> bool {
        matches!(self.reason, Reason::Identifier | Reason::RunOrder)
    }

    /// A property that is no target, no reading of one, and not so by the user's word.
    pub fn is_other_result(&self) -> bool {
        self.role == Use::Property && !self.is_told() && self.reason != Reason::Reading
    }

    /// Settles the role, and with it any doubt.
    pub(crate) fn set(&mut self, role: Use, reason: Reason) {
        self.role = role;
        self.reason = reason;
        self.rival = None;
    }

    pub(super) fn is_told(&self) -> bool {
        matches!(self.reason, Reason::Told | Reason::Target)
    }
}

/// Validation by groups needs this many.
const FEWEST_GROUPS: usize = 3;

/// What the user says of one column never changes the evidence for another, so an answer raises no new question.
pub(crate) fn judge(table: &Table, spec: &Spec, wanted: &[Wanted]) -> Result<Vec<ColumnRole>, DataError> {
    let sample = values::sample(table);
    let columns = Columns::new(table, &sample, wanted);
    let mut roles = columns.weigh();
    told::apply(table, spec, &mut roles)?;
    material::settle(&columns, &mut roles, spec.model.descriptors == Some(true) || !spec.also.is_empty());
    told::keep_only_listed(table, spec, &mut roles)?;
    choose_group(table, &mut roles);
    Ok(roles)
}

/// Of several groupings, the first.
fn choose_group(table: &Table, roles: &mut [ColumnRole]) {
    let mut has_group = roles.iter().any(|role| role.role == Use::Group && role.is_told());
    // A name that says so counts for more than numbers that run in blocks.
    let mut guessed: Vec<usize> =
        (0..roles.len()).filter(|&column| roles[column].role == Use::Group && !roles[column].is_told()).collect();
    guessed.sort_by_key(|&column| roles[column].reason == Reason::Blocks);
    for column in guessed {
        let profile = Profile::of(&table.columns[column], table.rows());
        let reason = if profile.distinct == table.rows() {
            profile.label_reason()
        } else if profile.distinct < FEWEST_GROUPS {
            Reason::FewGroups
        } else if std::mem::replace(&mut has_group, true) {
            Reason::SecondGroup
        } else {
            continue;
        };
        roles[column].role = Use::Ignored;
        roles[column].reason = reason;
    }
}
