//! Every place where a spec names a column, so that its settings can follow it to a new header or go with it.
//!
//! The spec is walked as JSON, so that a new section by column, or a new list of columns, needs no line here.

use indexmap::IndexMap;
use jominy_data::Spec;
use jominy_data::schema::lookup;
use jominy_table::{Column, Header, Table};
use serde_json::{Map, Value, json};

use crate::fault::{Fault, Refusal};

/// The sections whose keys are not columns.
const OTHER_SECTIONS: [&str; 4] = ["table", "composition", "derived", "model"];
/// The keys of `table` whose texts are not columns.
const OTHER_KEYS: [&str; 6] = ["sheet", "encoding", "decimal", "where", "exclude", "words"];
const QUOTES: [char; 3] = ['`', '\'', '"'];

pub struct Mentions<'a> {
    spec: &'a Spec,
    /// The table that the names were meant for.
    old: Option<&'a Table>,
}

/// The column of another table that holds the same quantity in the same unit. Never a matter of letters.
pub fn successor<'a>(column: &Column, table: &'a Table) -> Option<&'a Column> {
    Some(&table.columns[lookup::pair(&[column.into()], table).ok()?.pop()??])
}

impl<'a> Mentions<'a> {
    pub fn new(spec: &'a Spec, old: Option<&'a Table>) -> Self {
        Self { spec, old }
    }

    fn column(&self, name: &str) -> Option<&Column> {
        Some(&self.old?.columns[lookup::column(self.old?, name).ok()?])
    }

    fn header(&self, name: &str) -> String {
        self.column(name).map_or(name, |column| &column.header.text).to_owned()
    }

    pub fn has(&self, header: &str) -> bool {
        let spec = json!(self.spec);
        let without = renamed(spec.clone(), &|name| (self.header(name) != header).then(|| name.to_owned()));
        without != spec || !self.formulas(header).is_empty()
    }

    /// The constraints, filters and computed quantities that use a column.
    pub fn formulas(&self, header: &str) -> Vec<&String> {
        let all = self.spec.constraints.iter().chain(&self.spec.table.filters).chain(self.spec.derived.values());
        all.filter(|text| respelt(text, header, "") != **text).collect()
    }

    /// The spec for the table `new`, with the settings of each header in `moves` moved or dropped.
    pub fn moved(&self, moves: &IndexMap<String, Option<String>>, new: Option<&Table>) -> Result<Spec, Fault> {
        let rename = |name: &str| match moves.get(&self.header(name)) {
            Some(moved) => moved.clone(),
            None => Some(new.and_then(|new| self.corrected(name, new)).unwrap_or(name).to_owned()),
        };
        let mut spec: Spec = serde_json::from_value(renamed(json!(self.spec), &rename))
            .map_err(|error| Refusal::MalformedRequest { reason: error.to_string() })?;
        for (old, new) in moves {
            let mend = |text: &mut String| {
                let is_unused = respelt(text, old, "") == *text;
                new.as_ref().map(|new| *text = respelt(text, old, new)).is_some() || is_unused
            };
            spec.constraints.retain_mut(mend);
            spec.table.filters.retain_mut(mend);
            spec.derived.retain(|_, text| mend(text));
        }
        spec.targets.retain(|name, _| spec.derived.contains_key(name) || !self.spec.derived.contains_key(name));
        Ok(spec)
    }

    /// The header of a name's column, where the name would now find another: a letter, after a column was inserted.
    fn corrected<'b>(&self, name: &str, new: &'b Table) -> Option<&'b str> {
        let successor = successor(self.column(name)?, new)?;
        let found = lookup::column(new, name).ok().map(|at| new.columns[at].index);
        (found != Some(successor.index)).then_some(&*successor.header.text)
    }
}

/// `rename` gives None for a name that is to go.
fn renamed(mut spec: Value, rename: &dyn Fn(&str) -> Option<String>) -> Value {
    let keys = |value: &mut Value| {
        if let Value::Object(entries) = value {
            let kept = std::mem::take(entries).into_iter().filter_map(|(name, entry)| Some((rename(&name)?, entry)));
            *entries = kept.collect::<Map<_, _>>();
        }
    };
    let texts = |value: &mut Value| match value {
        Value::String(name) => *value = json!(rename(name)),
        Value::Array(names) if names.iter().all(Value::is_string) => {
            *value = names.iter().filter_map(|name| rename(name.as_str()?)).collect();
        }
        _ => {}
    };
    others(&mut spec, &OTHER_SECTIONS).for_each(keys);
    others(&mut spec["table"], &OTHER_KEYS).for_each(texts);
    texts(&mut spec["composition"]["balance"]);
    let excluded = spec["table"]["exclude"].as_array_mut().into_iter().flatten();
    excluded.filter_map(|row| row.get_mut("cells")).for_each(keys);
    spec
}

fn others<'a>(object: &'a mut Value, except: &'a [&str]) -> impl Iterator<Item = &'a mut Value> {
    let entries = object.as_object_mut().into_iter().flatten();
    entries.filter(|(key, _)| !except.contains(&key.as_str())).map(|(_, value)| value)
}

/// A formula with a column, named with or without its unit, under another header.
fn respelt(text: &str, old: &str, new: &str) -> String {
    let name = Header::parse(old).name;
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    let mut done = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        let mut is_named = false;
        if let Some((quoted, _)) = rest.strip_prefix(QUOTES).and_then(|inner| inner.split_once(first)) {
            length = quoted.len() + 2;
            is_named = [old, &name].contains(&quoted.trim());
        } else if !done.ends_with(is_part) {
            let is_here =
                |spelling: &&str| rest.strip_prefix(spelling).is_some_and(|after| !after.starts_with(is_part));
            let spelling = [old, &name].into_iter().filter(|spelling| !spelling.is_empty()).find(is_here);
            length = spelling.map_or(length, str::len);
            is_named = spelling.is_some();
        }
        done += &if is_named { format!("`{new}`") } else { rest[..length].to_owned() };
        rest = &rest[length..];
    }
    done
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_formula_is_respelt_by_whole_names() {
        let text = "B + Bi < 2 * B (wt%) and 'B' > `B x`";
        assert_eq!(respelt(text, "B (wt%)", "B sol."), "`B sol.` + Bi < 2 * `B sol.` and `B sol.` > `B x`");
    }
}
