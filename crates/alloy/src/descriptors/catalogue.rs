//! Every descriptor's name, unit and formula.
//!
//! A formula is an [`Expr`](jominy_base::Expr) over terms and other descriptors. Saved models refer to these names, so
//! a name keeps its meaning.

use serde::{Deserialize, Serialize};

use super::Statistic;
use crate::Property;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DescriptorSet {
    /// The 20 alloy descriptors, and five statistics that they leave out.
    Compact,
    /// The 20 alloy descriptors, and five statistics of every element property.
    #[default]
    All,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Definition {
    pub name: String,
    pub unit: String,
    pub formula: String,
    /// For a statistic of one property: the property, and where its values come from.
    pub property: Option<&'static str>,
    pub source: Option<&'static str>,
}

/// Name, unit and formula.
pub(super) const ALLOY: [(&str, &str, &str); 20] = [
    ("size_difference", "", "sqrt(var_radius) / mean_radius"),
    ("electronegativity_difference", "", "sqrt(var_electronegativity)"),
    ("valence_electron_concentration", "", "mean_vec"),
    ("mixing_enthalpy", "kJ/mol", "4 * pair_enthalpy"),
    ("mixing_entropy", "J/(mol·K)", "8.314462618 * entropy"),
    ("omega", "", "mean_melting_point * mixing_entropy / abs(1000 * mixing_enthalpy)"),
    ("lambda", "J/(mol·K)", "mixing_entropy * mean_radius * mean_radius / var_radius"),
    (
        "gamma",
        "",
        "(1 - sqrt(1 - (mean_radius / (min_radius + mean_radius))^2)) \
         / (1 - sqrt(1 - (mean_radius / (max_radius + mean_radius))^2))",
    ),
    ("local_electronegativity_mismatch", "", "contrast_electronegativity"),
    ("local_size_mismatch", "pm", "contrast_radius"),
    ("local_modulus_mismatch", "GPa", "contrast_shear_modulus"),
    ("cohesive_energy", "eV", "mean_cohesion"),
    ("shear_modulus", "GPa", "mean_shear_modulus"),
    ("modulus_mismatch", "", "misfit_shear_modulus"),
    ("shear_modulus_difference", "", "sqrt(var_shear_modulus) / mean_shear_modulus"),
    (
        "strengthening_energy",
        "GPa",
        "mean_shear_modulus * size_difference * (1 + mean_poissons_ratio) / (1 - mean_poissons_ratio)",
    ),
    ("peierls_nabarro_factor", "GPa", "2 * mean_shear_modulus / (1 - mean_poissons_ratio)"),
    ("lattice_distortion_energy", "GPa", "mean_youngs_modulus * size_difference / 2"),
    ("work_function_term", "eV⁶", "mean_work_function^6"),
    ("electrons_per_atom", "", "mean_outer_electrons"),
];

const COMPACT_STATISTICS: [&str; 5] =
    ["mean_radius", "mean_melting_point", "var_melting_point", "mean_electronegativity", "var_vec"];

/// Each statistic's prefix, and its formula over mole fractions `c` and the property `x`.
const STATISTICS: [(&str, &str); 5] =
    [("mean", "Σ c·x / Σ c"), ("sum", "Σ c·x"), ("var", "Σ c·(x − mean)²"), ("min", "min x"), ("max", "max x")];

impl DescriptorSet {
    pub fn definitions(self) -> Vec<Definition> {
        let alloy = ALLOY.iter().map(|&(name, unit, formula)| Definition {
            name: name.into(),
            unit: unit.into(),
            formula: formula.into(),
            property: None,
            source: None,
        });
        let statistics = Property::all().iter().flat_map(|property| {
            STATISTICS.map(|(prefix, formula)| Definition {
                name: format!("{prefix}_{}", property.name),
                unit: match property.unit {
                    unit if prefix != "var" || unit.is_empty() => unit.into(),
                    unit if unit.chars().all(char::is_alphabetic) => format!("{unit}²"),
                    unit => format!("({unit})²"),
                },
                formula: formula.into(),
                property: Some(property.name),
                source: Some(property.source),
            })
        });
        let chosen = statistics.filter(|statistic| self == Self::All || COMPACT_STATISTICS.contains(&&*statistic.name));
        alloy.chain(chosen).collect()
    }
}

/// What a word in a formula such as `var_radius` stands for. The pair enthalpy and the entropy have no property.
pub(super) fn term(word: &str) -> Option<(Statistic, Option<&'static Property>)> {
    let (prefix, property) = match word {
        "entropy" => return Some((Statistic::Entropy, None)),
        "pair_enthalpy" => return Some((Statistic::Pairs, None)),
        _ => word.split_once('_')?,
    };
    let statistic = match prefix {
        // Mole fractions add up to one.
        "mean" | "sum" => Statistic::Mean,
        "var" => Statistic::Variance,
        "min" => Statistic::Min,
        "max" => Statistic::Max,
        "contrast" => Statistic::Pairs,
        "misfit" => Statistic::Misfit,
        _ => return None,
    };
    Some((statistic, Some(Property::named(property)?)))
}
