//! The translation table is whole: in both languages, for every code, and for every key that the source names.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use jominy_report::{Language, Words};
use serde_json::Value;

#[test]
fn both_languages_have_the_same_placeholders() {
    let differs = |key: &&str| {
        let [en, zh] = Language::ALL.map(|language| BTreeSet::from_iter(Words::new(language).placeholders(key)));
        // A count may serve only to pick an English plural.
        let only_plural = |name| !Words::default().get(key).contains(&format!("{{{name}}}"));
        !zh.is_subset(&en) || !en.difference(&zh).all(only_plural)
    };
    let faulty: Vec<_> = Words::default().phrases().map(|(key, _)| key).filter(differs).collect();
    assert!(faulty.is_empty(), "{faulty:#?}");
}

#[test]
fn a_phrase_for_the_web_app_stands_in_for_one_that_has_its_fields() {
    let (plain, app) = (Words::default(), Words::in_app(Language::En));
    for (key, phrase) in plain.phrases().filter_map(|(key, phrase)| Some((key.strip_prefix("app.")?, phrase))) {
        assert!(plain.find(key).is_some() && app.find(key) == Some(phrase), "{key}");
        assert!(app.placeholders(key).iter().all(|name| plain.placeholders(key).contains(name)), "{key}");
    }
}

/// The starts of the keys that the web app never shows, or shows only for a study file that was written by hand.
const NOT_IN_THE_APP: &str = "help. need. tune. study_form. study_comment. descriptors. export.no_intervals \
    roles.next_time notice.search_unused hint.search_ hint.backtest_ hint.replayed_with hint.filters_cost_accuracy \
    hint.composite_levels hint.design_replicates hint.design_levels hint.targets_not_listed hint.model_needs_no_search \
    hint.every_setting_fixed hint.model_has_no_formulas hint.results_in_the_way hint.needs_study_file hint.file_exists \
    hint.no_measurement_errors hint.unknown_argument hint.missing_argument hint.bad_argument hint.port_unavailable \
    hint.word_limit_on_input hint.map_needs_two_inputs";

#[test]
fn the_web_app_names_its_own_controls_and_no_flag_key_or_command() {
    let is_foreign = |text: &str| {
        let has_flag = text.split("--").skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_lowercase()));
        let marks = ["[table", "[inputs", "[targets", " at_least", " at_most", "`jominy "];
        has_flag || marks.iter().any(|mark| text.contains(mark))
    };
    let is_shown = |key: &&str| !NOT_IN_THE_APP.split(' ').any(|start| key.starts_with(start));
    let keys = Words::default().phrases().map(|(key, _)| key).filter(is_shown);
    let faulty = keys.filter(|key| Language::ALL.iter().any(|it| is_foreign(&Words::in_app(*it).get(key))));
    assert_eq!(faulty.collect::<Vec<_>>(), [""; 0], "each needs a phrase `app.<key>`");
}

/// Each code in a schema, with the names of its fields.
fn codes(schema: &Value) -> Vec<(String, Vec<String>)> {
    if let (Some(code), Some(fields)) =
        (schema["properties"]["code"]["const"].as_str(), schema["properties"].as_object())
    {
        return vec![(code.to_owned(), fields.keys().cloned().collect())];
    }
    match schema {
        Value::Object(fields) => fields.values().flat_map(codes).collect(),
        Value::Array(items) => items.iter().flat_map(codes).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn every_code_is_unique_and_worded_from_its_own_fields() {
    let errors = codes(schemars::schema_for!(jominy_study::Error).as_value());
    let notices = codes(schemars::schema_for!(jominy_study::Notice).as_value());
    assert!(errors.iter().any(|(code, _)| code == "cancelled"));
    let (mut faults, mut seen) = (Vec::new(), BTreeSet::new());
    for (kind, codes) in [("error", errors), ("notice", notices)] {
        for (code, fields) in codes {
            if !seen.insert(code.clone()) {
                faults.push(format!("{code} is used twice"));
            }
            for (key, needed) in [(format!("{kind}.{code}"), true), (format!("hint.{code}"), kind == "error")] {
                if needed && Words::default().find(&key).is_none() {
                    faults.push(format!("{key} is missing"));
                }
                let unknown = |name: &&str| !fields.iter().any(|field| name.split('.').next() == Some(field));
                let named = Words::default().placeholders(&key);
                faults.extend(named.into_iter().filter(unknown).map(|name| format!("{key} has no field {name}")));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

fn sources(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| if path.is_dir() { sources(&path) } else { vec![path] };
    paths.flat_map(within).filter(|path| path.extension().is_some_and(|end| end == "rs" || end == "js")).collect()
}

#[test]
fn every_key_in_the_source_is_in_the_table() {
    let (mut missing, mut found) = (BTreeSet::new(), 0);
    for path in sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..")) {
        let source = fs::read_to_string(&path).unwrap();
        for (call, topic) in [("words.get(", ""), ("words.fill(", ""), (" say(", "web."), ("(say(", "web.")] {
            let calls = source.split(call).skip(1).filter(|_| topic.is_empty() || path.extension().unwrap() == "js");
            for (key, _) in calls.filter_map(|rest| rest.trim_start().strip_prefix('"')?.split_once('"')) {
                match Words::default().find(&format!("{topic}{key}")) {
                    Some(_) => found += 1,
                    None if path.ends_with("tests/report/words.rs") => {}
                    None => drop(missing.insert(format!("{key} in {}", path.display()))),
                }
            }
        }
    }
    assert!(found > 0 && missing.is_empty(), "{missing:#?}");
}
