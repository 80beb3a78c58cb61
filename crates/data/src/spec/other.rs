//! Another table to learn from, and how to read it.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use super::{CompositionSpec, TableSpec};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OtherSpec {
    /// Its file, relative to the study file.
    pub data: PathBuf,
    /// Corrections to how columns were matched: each of ours with theirs, or with "" for none.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub columns: IndexMap<String, String>,
    #[serde(default, skip_serializing_if = "is_default", serialize_with = "without_defaults")]
    pub table: TableSpec,
    #[serde(default, skip_serializing_if = "is_default")]
    pub composition: CompositionSpec,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A study file gives each other table one line, which only what was said should fill.
fn without_defaults<S: Serializer>(table: &TableSpec, serializer: S) -> Result<S::Ok, S::Error> {
    let defaults = serde_json::json!(TableSpec::default());
    let mut said = serde_json::json!(table);
    said.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, value| defaults[key] != *value));
    said.serialize(serializer)
}
