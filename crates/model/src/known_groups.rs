//! Tells which rows of a later table come from a heat or source that the model has seen.

use std::collections::HashMap;

use jominy_base::Seed;
use jominy_data::dataset::{Groups, is_same_name};
use jominy_table::{Table, key};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownGroups {
    pub header: String,
    /// By group number. A model may be passed on, so it keeps a hash of each name and not the name.
    hashes: Vec<Option<u64>>,
}

fn hash(name: &str) -> Option<u64> {
    Some(key(name)).filter(|key| !key.is_empty()).map(|key| Seed::new(0).label(&key).value())
}

impl KnownGroups {
    pub(crate) fn new(groups: &Groups) -> Self {
        Self { header: groups.header.clone(), hashes: groups.names.iter().map(|name| hash(name)).collect() }
    }

    /// Each row's group number, if it names a known one. Empty where the table has no such column.
    pub fn find(&self, table: &Table) -> Vec<Option<usize>> {
        let Some(column) = table.columns.iter().find(|column| is_same_name(&column.header.text, &self.header)) else {
            return Vec::new();
        };
        let numbers: HashMap<u64, usize> =
            self.hashes.iter().enumerate().filter_map(|(number, hash)| Some(((*hash)?, number))).collect();
        (0..table.rows()).map(|row| numbers.get(&hash(&column.text(row))?).copied()).collect()
    }
}
