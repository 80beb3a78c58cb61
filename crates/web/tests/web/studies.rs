//! Studies are ordinary folders, checked as they are edited.

use std::fs;

use jominy_base::Progress;
use jominy_campaign::suggest::Options;
use jominy_study::Study;
use serde_json::json;
use tempfile::tempdir;

use crate::client::{Client, table};

#[test]
fn a_study_survives_a_restart_and_opens_without_the_server() {
    let root = tempdir().unwrap();
    let client = Client::with_study(root.path());
    client.work("run");
    client.work("suggest");
    assert_eq!(client.ask("open", json!({}))["report"], "fresh");
    client.post("record-file", "study=heats&revision=1&name=filled.csv", "id,hardness (HV)\nR1-02,104\n");
    drop(client);

    let client = Client::start(root.path());
    assert_eq!(client.ask("studies", json!({}))["studies"][0]["name"], "heats");
    assert_eq!(client.ask("open", json!({}))["report"], "stale");
    assert_eq!(client.ask("profile", json!({}))["inputs"][1]["header"], "Mg (wt%)");
    assert!(
        ["round-1", "experiments"]
            .iter()
            .all(|name| client.get(&format!("study=heats&name={name}")).body.starts_with(b"PK"))
    );
    let study = Study::open(&root.path().join("heats/study.toml")).unwrap();
    assert_eq!(study.dataset().unwrap().targets[0].numbers()[20..], [104.0]);
}

#[test]
fn each_edit_is_checked_and_one_that_would_spoil_the_file_is_not_saved() {
    let root = tempdir().unwrap();
    let client = Client::with_study(root.path());
    let view = client.edit(|spec| spec["constraints"] = json!(["Mg / Si < 2", "Mgg < 1", ""]));
    assert_eq!(view["constraints"].as_object().unwrap().keys().collect::<Vec<_>>(), ["Mgg < 1"]);

    let before = client.read("study.toml");
    let view = client.edit(|spec| spec["inputs"] = json!({ "Si": { "range": [0.8, 0.4] } }));
    assert_eq!((&view["saved"], &view["problem"]["code"]), (&json!(false), &json!("study_range_reversed")));
    assert_eq!(view["aliases"]["Si"], "Si (wt%)");
    assert_eq!(client.read("study.toml"), before);
}

#[test]
fn a_study_file_written_by_hand_is_kept_when_it_is_first_edited() {
    let root = tempdir().unwrap();
    let client = Client::with_study(root.path());
    let by_hand = "# Ask the foundry about Mg.\ndata = 'heats.csv'\n";
    fs::write(root.path().join("heats/study.toml"), by_hand).unwrap();
    client.edit(|spec| spec["seed"] = json!(1));
    client.edit(|spec| spec["seed"] = json!(2));
    assert_eq!(client.read("study.toml.bak"), by_hand.as_bytes());
    assert_eq!(fs::read_dir(root.path().join("heats")).unwrap().count(), 3);
}

#[test]
fn numbered_readings_are_offered_as_one_property() {
    let root = tempdir().unwrap();
    let client = Client::start(root.path());
    let rows: String =
        (0..12).map(|row| format!("{},{},{},{}\n", 150 + 7 * row, 80 + row, 81 + row, 83 + row)).collect();
    client.post("create", "name=heats.csv", format!("ageing (°C),HV1,HV2,HV3\n{rows}"));
    let offered = |view: &serde_json::Value| json!([view["properties"][0]["header"], view["properties"][1]]);
    assert_eq!(offered(&client.ask("open", json!({}))), json!(["HV", null]));
    let view = client.edit(|spec| spec["targets"] = json!({ "HV": {} }));
    assert_eq!((offered(&view), &view["ready"]), (json!(["HV", null]), &json!(true)));
}

#[test]
fn doubtful_cells_are_marked() {
    let root = tempdir().unwrap();
    let client = Client::start(root.path());
    client.post("create", "name=heats.csv", table() + "<0.1,0.9,cracked\n");
    let page = client.ask("cells", json!({ "doubtful": true }));
    assert_eq!((&page["total"], &page["rows"][0]["number"]), (&json!(1), &json!(22)));
    assert_eq!([0, 1, 2].map(|column| page["rows"][0]["doubts"][column].is_string()), [true, false, true]);
}

#[test]
fn the_profiler_answers_during_a_run_and_cancelling_keeps_the_last_report() {
    let root = tempdir().unwrap();
    let client = Client::with_study(root.path());
    client.work("run");
    let before = client.read("latest-run/report-en.html");
    client.edit(|spec| spec["model"] = json!({ "name": "mlp", "cv": "10x1000" }));
    let job = client.begin("run");
    assert!(client.ask("profile", json!({}))["chance"].is_string());
    assert_eq!(client.ask("open", json!({}))["job"]["running"], true);
    client.ask("cancel", json!({ "id": job["id"] }));
    assert_eq!(client.finish(job)["problem"]["code"], "cancelled");
    assert_eq!(client.read("latest-run/report-en.html"), before);
}

#[test]
fn a_run_that_is_cancelled_while_its_report_is_drawn_replaces_nothing() {
    let root = tempdir().unwrap();
    let client = Client::with_study(root.path());
    let mut job = client.begin("run");
    while job["running"] == true && job["stage"] != "Drawing the report" {
        job = client.ask("job", json!({ "id": job["id"] }));
    }
    client.ask("cancel", json!({ "id": job["id"] }));
    assert_eq!(client.finish(job)["problem"]["code"], "cancelled");
    assert!(!root.path().join("heats/latest-run").exists());
}

#[test]
fn a_renamed_column_can_be_mended_without_a_new_upload() {
    let root = tempdir().unwrap();
    let client = Client::with_study(root.path());
    fs::write(root.path().join("heats/heats.csv"), table().replace("hardness (HV)", "Vickers (HV)")).unwrap();
    let mend = |choices: serde_json::Value| {
        let revision = client.ask("open", json!({}))["revision"].as_str().unwrap().to_owned();
        client.post("replace", &format!("study=heats&revision={revision}"), choices).json()
    };
    assert_eq!(mend(json!({}))["stranded"][0]["header"], "hardness (HV)");
    assert_eq!(mend(json!({ "moves": { "hardness (HV)": "Vickers (HV)" } }))["done"], true);
    let view = client.ask("open", json!({}));
    assert_eq!((&view["ready"], &view["spec"]["targets"]["Vickers (HV)"]["at_least"]), (&json!(true), &json!(95.0)));
}

#[test]
fn a_renamed_sheet_is_asked_for_among_those_that_there_are() {
    let root = tempdir().unwrap();
    let folder = root.path().join("heats");
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("heats.xlsx"), include_bytes!("../../../table/tests/fixtures/batches.xlsx")).unwrap();
    fs::write(folder.join("study.toml"), "data = 'heats.xlsx'\ntable.sheet = 'March'").unwrap();
    let client = Client::start(root.path());
    let query = format!("study=heats&revision={}", client.ask("open", json!({}))["revision"].as_str().unwrap());
    let question = client.post("replace", &query, "{}").json();
    assert_eq!((&question["lost_sheet"], &question["done"]), (&json!("March"), &json!(null)));
    client.post("replace", &query, json!({ "sheet": "air", "moves": {} }));
    let view = client.ask("open", json!({}));
    assert_eq!((&view["sheet"], &view["reading_problem"]), (&json!("air"), &json!(null)));
}

#[test]
fn every_example_is_ready_to_run() {
    let root = tempdir().unwrap();
    let client = Client::start(root.path());
    for name in ["steels", "concrete", "alloys"] {
        client.post("example", &format!("name={name}"), "{}");
        let view = client.post("open", &format!("study={name}"), "{}").json();
        assert_eq!((&view["ready"], &view["problem"]), (&json!(true), &json!(null)), "{name}");
    }
}

#[test]
fn the_default_batch_is_the_library_s_whether_or_not_a_run_came_first() {
    let batch = |runs_first: bool| {
        let root = tempdir().unwrap();
        let client = Client::with_study(root.path());
        client.edit(|spec| spec["model"]["name"] = json!(null));
        let study = Study::open(&root.path().join("heats/study.toml")).unwrap();
        let expected = study.suggest(&Options { count: 3, ..Options::default() }, &Progress::new()).unwrap();
        if runs_first {
            client.work("run");
        }
        client.work("suggest");
        let issued = study.ledger().unwrap().history().unwrap().experiments;
        assert_eq!(issued.len(), 3);
        for (issued, expected) in issued.iter().zip(&expected.experiments) {
            assert_eq!(json!(issued.aimed), json!(expected.recipe.inputs));
            assert_eq!(issued.predicted["hardness (HV)"], expected.recipe.predictions["hardness (HV)"].into());
        }
        issued
    };
    assert_eq!(batch(false), batch(true));
}

#[test]
fn a_row_left_out_by_number_stays_out_when_a_sorted_table_is_uploaded() {
    let root = tempdir().unwrap();
    let client = Client::with_study(root.path());
    let file = String::from_utf8(client.read("study.toml")).unwrap() + "\n[table]\nexclude = [4]\n";
    fs::write(root.path().join("heats/study.toml"), file).unwrap();
    let left_out = || {
        let mut rows = client.ask("cells", json!({}))["rows"].as_array().unwrap().clone();
        rows.retain(|row| !row["exclusion"].is_null());
        rows.iter().map(|row| json!([row["number"], row["cells"]])).collect::<Vec<_>>()
    };
    assert_eq!(left_out(), [json!([4, ["0.54", "1.02", "102"]])]);

    let text = table();
    let mut lines: Vec<&str> = text.lines().collect();
    lines[1..].reverse();
    let revision = client.ask("open", json!({}))["revision"].as_str().unwrap().to_owned();
    client.post("replace", &format!("study=heats&name=newer.csv&revision={revision}"), lines.join("\n"));
    assert_eq!(left_out(), [json!([19, ["0.54", "1.02", "102"]])]);
}
