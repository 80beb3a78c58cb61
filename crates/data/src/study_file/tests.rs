use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::spec::{Goal, InputSpec, Level};

/// Every key of format 1. Later releases must go on reading it.
const FORMAT_1: &str = include_str!("../../../study/tests/formats/study-1.toml");

#[test]
fn format_1_is_read_and_written_back() {
    let spec = parse(FORMAT_1, "study.toml").unwrap();
    assert_eq!((spec.inputs["Si"].range, spec.targets["hardness"].goal), (Some([0.4, 0.8]), Some(Goal::Maximize)));
    assert_eq!(to_toml(&spec), FORMAT_1);
    assert_eq!(parse(&format!("\u{feff}{}", FORMAT_1.replace('\n', "\r\n")), "notepad.toml"), Ok(spec));
}

#[test]
fn each_fault_is_named_at_its_line() {
    for (text, code, line) in [
        ("seed = 1\n硬度 = 2", "study_syntax", 2),
        ("format = 2", "study_too_new", 1),
        ("[inputs]\n\nSi = { rnage = [1, 2] }", "study_unknown_key", 3),
        ("seed = 1\n[input]\nSi = {}", "study_unknown_key", 2),
        ("[inputs]\nconstraints = ['Si < 1']", "study_misplaced_key", 2),
        ("[inputs]\nMg = {}\nSi = { range = [0,4, 0,8] }", "study_bad_value", 3),
        ("[inputs]\nSi = { range = [1, inf] }", "study_bad_value", 2),
        ("[inputs]\nSi = { values = [] }", "study_bad_value", 2),
        ("[targets]\nHV = { goal = 'max' }", "study_bad_value", 2),
        ("[composition]\nunit = '%'", "study_bad_value", 2),
        ("[inputs.Si]\nstep = 1\nrange = [2, 1]", "study_range_reversed", 3),
        ("[conditions]\nT = [80, 20]", "study_range_reversed", 2),
        ("[inputs]\nSi = { step = 0 }", "study_not_positive", 2),
        ("[inputs]\nSi = { range = [0, 1], step = 5 }", "study_step_too_large", 2),
        ("[inputs]\nSi = { range = [0, 1], values = [1] }", "study_keys_clash", 2),
        ("[targets]\nHV = { aim = 9, goal = 'maximise' }", "study_keys_clash", 2),
        ("[targets]\nHV = { within = 3 }", "study_within_needs_aim", 2),
        ("[targets]\nHV = { at_least = 3, at_most = 2 }", "study_limits_clash", 2),
        ("[inputs]\nHV = {}\n[targets]\nHV = {}", "study_two_roles", 4),
    ] {
        let error = json!(parse(text, "study.toml").unwrap_err());
        assert_eq!((&error["code"], &error["at"]["line"]), (&json!(code), &json!(line)), "{text}");
    }
}

#[test]
fn a_misspelt_key_gets_a_suggestion_and_a_bad_value_its_form() {
    let error = |text| json!(parse(text, "study.toml").unwrap_err());
    assert_eq!(error("[inputs]\nSi = { step = 1, tolerence = 1 }")["closest"], "tolerance");
    assert_eq!(error("[inputs]\nSi = { range = ['a', 1], step = 1 }")["form"], "range");
    assert_eq!(error("[targets]\nHV = 'maximize'")["form"], "targets");
}

/// `JOMINY_UPDATE=1 cargo test` rewrites the file.
#[test]
fn the_published_json_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/study.schema.json");
    if std::env::var_os("JOMINY_UPDATE").is_some() {
        std::fs::write(path, format!("{:#}\n", json_schema())).unwrap();
    }
    let published: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(published == json_schema(), "run the tests with JOMINY_UPDATE=1 to rewrite {path}");
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), ..Config::default() })]

    #[test]
    fn any_name_and_number_survive_writing(name in "(?s).{0,12}", number in proptest::num::f64::NORMAL, seed: u64) {
        let input = InputSpec { values: Some(vec![Level::Text(name.clone()), Level::Number(number)]), ..InputSpec::default() };
        let spec = Spec { seed, inputs: [(name, input)].into(), ..Spec::default() };
        let text = to_commented_toml(&spec, &spec.inputs, |key| Some(format!("about\n{key} = 1")));
        prop_assert_eq!(parse(&text, "study.toml"), Ok(spec));
    }
}
