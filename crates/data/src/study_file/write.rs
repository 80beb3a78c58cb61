//! A [`Spec`] as a person would write it: a line for each input and target, and no defaults.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::FORMAT;
use crate::spec::{InputSpec, Spec};

pub fn to_toml(spec: &Spec) -> String {
    to_commented_toml(spec, &IndexMap::new(), |_| None)
}

/// `comment` is asked for the text above `format` and each other top-level key, and below each section's heading.
/// An input that is in `offered` gets that as a remark at the end of its line.
pub fn to_commented_toml(
    spec: &Spec,
    offered: &IndexMap<String, InputSpec>,
    comment: impl Fn(&str) -> Option<String>,
) -> String {
    let comment = |key: &str| -> String {
        comment(key).unwrap_or_default().lines().map(|line| format!("# {line}").trim_end().to_owned() + "\n").collect()
    };
    let spec = fields(spec);
    let defaults = fields(&Spec::default());
    let mut blocks = vec![format!("{}format = {FORMAT}\n", comment("format"))];
    for (name, value) in spec.iter().filter(|(_, value)| !value.is_object()) {
        blocks.push(comment(name) + &line(name, value, defaults.get(name)));
    }
    for (name, section) in spec.iter().filter_map(|(name, value)| Some((name, value.as_object()?))) {
        let default = |key: &String| defaults.get(name).and_then(|section| section.get(key));
        let line = |(key, value): (&String, &Value)| match offered.get(key).filter(|_| name == "inputs") {
            Some(offer) => format!("{}  # {}\n", pair(key, value), inline(&json!(offer))),
            None => line(key, value, default(key)),
        };
        let lines: String = section.iter().map(line).collect();
        let body = comment(name) + &lines;
        blocks.extend((!body.is_empty()).then(|| format!("[{name}]\n{body}")));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

fn fields(spec: &Spec) -> Map<String, Value> {
    match serde_json::to_value(spec) {
        Ok(Value::Object(fields)) => fields,
        _ => Map::new(),
    }
}

fn line(name: &str, value: &Value, default: Option<&Value>) -> String {
    match value.as_array() {
        _ if Some(value) == default => String::new(),
        Some(items) if items.iter().any(Value::is_object) => {
            let lines: String = items.iter().map(|item| format!("  {},\n", inline(item))).collect();
            format!("{name} = [\n{lines}]\n")
        }
        _ => pair(name, value) + "\n",
    }
}

fn pair(key: &str, value: &Value) -> String {
    let is_bare = !key.is_empty() && key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    format!("{} = {}", if is_bare { key.into() } else { inline(&key.into()) }, inline(value))
}

fn inline(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let set = fields.iter().filter(|(_, value)| !matches!(value, Value::Null | Value::Bool(false)));
            let pairs: Vec<String> = set.map(|(key, value)| pair(key, value)).collect();
            if pairs.is_empty() { "{}".into() } else { format!("{{ {} }}", pairs.join(", ")) }
        }
        Value::Number(number) => number.to_string().trim_end_matches(".0").into(),
        // JSON's strings are TOML's, but for this one control character.
        _ => value.to_string().replace('\u{7f}', "\\u007F"),
    }
}
