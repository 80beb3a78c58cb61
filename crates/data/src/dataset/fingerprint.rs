//! A hash of everything in a dataset that a fit reads.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use jominy_base::Matrix;

use super::{Dataset, Target};
use crate::{Observation, Schema};

impl Dataset {
    /// `pooled` follows from the rest.
    pub fn hash_into(&self, hasher: &mut impl Hasher) {
        hash_rows(&self.schema, &self.rows, self.all_targets().chain(&self.properties), hasher);
        (&self.origins, &self.groups).hash(hasher);
        for other in &self.others {
            hash_rows(&other.schema, &other.rows, other.targets.iter().map(|lent| &lent.target), hasher);
            other.targets.iter().for_each(|lent| lent.is_in_our_unit.hash(hasher));
            other.groups.hash(hasher);
        }
    }
}

fn hash_rows<'a>(schema: &Schema, rows: &Matrix, targets: impl Iterator<Item = &'a Target>, hasher: &mut impl Hasher) {
    serde_json::to_string(schema).ok().hash(hasher);
    rows.values().iter().for_each(|value| value.to_bits().hash(hasher));
    for target in targets {
        (&target.header, &target.words).hash(hasher);
        for &seen in &target.observations {
            let word = if let Observation::Word(word) = seen { word } else { 0 };
            (discriminant(&seen), seen.number().to_bits(), word, seen.readings().to_bits()).hash(hasher);
        }
    }
}
