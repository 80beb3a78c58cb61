//! Turns `words/*.toml` into one sorted static table, so that looking up a phrase needs no parsing at start-up.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::Path;
use std::{env, fs};

type Phrases = BTreeMap<String, [String; 2]>;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=words");
    let mut phrases = Phrases::new();
    for entry in fs::read_dir("words")? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "toml") {
            read(&path, &mut phrases).map_err(|problem| format!("{}: {problem}", path.display()))?;
        }
    }
    let rows: String = phrases.iter().map(|(key, texts)| format!("({key:?}, {texts:?}),\n")).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("phrases.rs"), format!("&[\n{rows}]"))?)
}

fn read(path: &Path, phrases: &mut Phrases) -> Result<(), Box<dyn Error>> {
    gather("", &fs::read_to_string(path)?.parse()?, phrases)
}

/// A table with `en` and `zh` is a phrase; it may hold further phrases too.
fn gather(key: &str, table: &toml::Table, phrases: &mut Phrases) -> Result<(), Box<dyn Error>> {
    let text = |language| table.get(language).and_then(toml::Value::as_str).map(str::to_owned);
    match (text("en"), text("zh")) {
        (Some(_), Some(_)) if phrases.contains_key(key) => Err(format!("`{key}` is also in another file"))?,
        (Some(en), Some(zh)) => drop(phrases.insert(key.to_owned(), [en, zh])),
        (None, None) => {}
        _ => Err(format!("`{key}` needs both `en` and `zh`"))?,
    }
    for (name, value) in table {
        let inner = if key.is_empty() { name.clone() } else { format!("{key}.{name}") };
        match value.as_table() {
            Some(table) => gather(&inner, table, phrases)?,
            None if name == "en" || name == "zh" => {}
            None => Err(format!("`{inner}` is neither `en`, `zh` nor a table"))?,
        }
    }
    Ok(())
}
