//! The elements that a base metal is never free of. A paper that omits them has not made an alloy without them.

use jominy_base::statistics::median;

use super::roles::{ColumnRole, Use};
use crate::schema::Schema;
use crate::schema::amounts::sum;

const RESIDUALS: [(&str, &[&str]); 4] =
    [("Fe", &["C", "Si", "Mn", "P", "S"]), ("Ni", &["C", "P", "S"]), ("Al", &["Fe", "Si"]), ("Ti", &["O", "N", "C"])];
/// An element that is usually above this share was added on purpose, and a blank may well mean that it was not.
const MOST_SHARE: f64 = 0.02;

/// The variables of each base metal and its residual elements. In one lab's own table that never writes a zero, a
/// blank is how it says that none was added, so there are none. `marked` is the part that is written as `Bal.`.
pub(super) fn pairs(
    schema: &Schema,
    parts: &[usize],
    rows: &[&[f64]],
    roles: &[ColumnRole],
    marked: Option<usize>,
) -> Vec<[usize; 2]> {
    let has_sources = roles.iter().any(|role| role.role == Use::Group);
    if !has_sources && !rows.iter().any(|row| parts.iter().any(|&part| row[part] == 0.0)) {
        return Vec::new();
    }
    let part = |symbol: &str| {
        let is_it = |&part: &usize| schema.variables[part].element.is_some_and(|element| element.symbol() == symbol);
        parts.iter().copied().find(is_it)
    };
    let is_residual = |&[base, element]: &[usize; 2]| {
        let share = |row: &&[f64]| match marked == Some(base) {
            true => Some(row[element] / 100.0),
            false => (row[base] > sum(row, parts) / 2.0).then(|| row[element] / sum(row, parts)),
        };
        let (blank, reported): (Vec<f64>, Vec<f64>) = rows.iter().filter_map(share).partition(|share| share.is_nan());
        !blank.is_empty() && !reported.is_empty() && (f64::MIN_POSITIVE..=MOST_SHARE).contains(&median(&reported))
    };
    let all = RESIDUALS.iter().flat_map(|(base, elements)| elements.iter().map(move |element| [base, element]));
    all.filter_map(|[base, element]| Some([part(base)?, part(element)?])).filter(is_residual).collect()
}
