//! Kinds of element that an expression can name at once, such as `rare_earths`.

use jominy_base::expr::Name;
use jominy_table::key;

use super::Schema;

/// The spellings of each, and its members. The rare earths are IUPAC's seventeen.
const SETS: [(&[&str], &str); 4] = [
    (&["rare earths", "稀土"], "Sc Y La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu"),
    (&["refractory metals", "难熔金属"], "Ti V Cr Zr Nb Mo Hf Ta W Re"),
    (&["precious metals", "贵金属"], "Ru Rh Pd Ag Os Ir Pt Au"),
    (&["interstitials", "间隙元素"], "H B C N O"),
];

/// None where the table has no elements. A column keeps its name: a set that is spelt like one of `taken` is left out.
pub(super) fn names(schema: &Schema, taken: &[Name]) -> Vec<Name> {
    let elements = || (0..schema.variables.len()).filter_map(|at| Some((at, schema.variables[at].element?.symbol())));
    let is_taken = |spelling: &&str| {
        taken.iter().flat_map(|name| &name.spellings).any(|own| key(&own.replace('_', " ")) == key(spelling))
    };
    let name = |(spellings, symbols): (&[&str], &str)| {
        let members = elements().filter(|(_, symbol)| symbols.split(' ').any(|own| own == *symbol));
        let spellings = spellings.iter().map(|&spelling| spelling.into()).collect();
        Name { spellings, levels: Vec::new(), members: Some(members.map(|(at, _)| at).collect()) }
    };
    SETS.into_iter()
        .filter(|(spellings, _)| elements().count() > 0 && !spellings.iter().any(is_taken))
        .map(name)
        .collect()
}
