//! A learner under a name and settings of the user's own, so that one `compare` can hold it several times.

use jominy_data::spec::{Level, ModelSpec};
use jominy_learn::Kind;
use serde::Deserialize;
use serde_json::json;

use crate::Error;
use crate::error::CompareError;

/// What a variant may set besides its learner's own settings.
const WAYS_TO_LEARN: [&str; 6] = ["optimizer", "population", "iterations", "inner_cv", "bootstrap", "scaling"];

/// From `NAME=MODEL SETTING=VALUE …`. It learns as `shared` says, but takes none of that one's settings.
pub(crate) fn parse(text: &str, shared: &ModelSpec) -> Result<(String, ModelSpec), Error> {
    let bad = || CompareError::BadVariant { text: text.into() };
    let (name, rest) = text.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or_else(bad)?;
    let mut words = rest.split_whitespace();
    let kind: Kind = words.next().ok_or_else(bad)?.parse()?;
    let mut model = ModelSpec { name: Some(kind), set: Default::default(), ..shared.clone() };
    for word in words {
        let (setting, value) = word.split_once('=').ok_or_else(bad)?;
        let key = setting.replace('-', "_");
        if WAYS_TO_LEARN.contains(&key.as_str()) {
            let as_count = value.parse::<usize>().ok().filter(|_| key != "inner_cv");
            let given = json!({ key: as_count.map_or_else(|| json!(value), |count| json!(count)) });
            model.overrule(&ModelSpec::deserialize(given).map_err(|_| bad())?);
        } else {
            model.set.insert(setting.into(), Level::deserialize(json!(value)).map_err(|_| bad())?);
        }
    }
    Ok((name.trim().into(), model))
}
