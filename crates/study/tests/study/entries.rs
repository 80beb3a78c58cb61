//! Every filled cell is recorded or named, and nothing recorded changes unasked.

use std::fs;

use jominy_base::Progress;
use jominy_campaign::ledger::SheetFile;
use jominy_campaign::record::Options;
use jominy_campaign::suggest;
use serde_json::{Value, json};

use crate::lab::{Lab, STUDY};

fn notice(notices: impl serde::Serialize, code: &str) -> Value {
    json!(notices).as_array().unwrap().iter().find(|notice| notice["code"] == code).cloned().unwrap_or_default()
}

/// The written ledger with the first results filled in, as the lab keeps it.
fn filled(sheet: &str, results: &[&str]) -> String {
    let column = sheet.lines().next().unwrap().split(',').position(|header| header == "HV").unwrap();
    let fill = |(row, line): (usize, &str)| {
        let mut cells: Vec<&str> = line.split(',').collect();
        cells[column] = row.checked_sub(1).and_then(|row| results.get(row)).unwrap_or(&cells[column]);
        cells.join(",") + "\n"
    };
    sheet.lines().enumerate().map(fill).collect()
}

#[test]
fn a_result_that_is_no_number_is_refused_under_its_experiments_name() {
    let lab = Lab::new();
    for text in ["118..9", "cracked", "65.7±"] {
        let refusal = lab.refusal(&format!("id,HV\nR1-01,70\nR1-02,{text}\nR1-03,75"));
        assert_eq!(refusal["entries"], json!([format!("R1-02 HV: {text}")]));
    }
    assert_eq!(lab.refusal("id,HV\nR1-01,soft\nR1-02,hard")["entries"].as_array().unwrap().len(), 2);
    assert_eq!(lab.refusal("id,HV1,HV2\nR1-01,70,71\nR1-02,72,chipped\nR1-03,1,2")["code"], "entries_unread");
    assert_eq!(json!(lab.enter("R1-01", &[("HV", "1,050")]).unwrap_err())["code"], "entries_ambiguous");
    let absent = notice(lab.record("id,HV,EL\nR1-01,70,n/a").notices, "entries_not_recorded");
    assert_eq!(absent["entries"], json!(["R1-01 EL: n/a"]));
}

#[test]
fn a_column_whose_header_was_retyped_is_named() {
    let lab = Lab::new();
    let ours = filled(&lab.written(), &["70"]).replace(",HV,", ",Vickers,");
    let refusal = lab.refusal(&ours);
    assert_eq!([&refusal["unread"], &refusal["lacking"]], [&json!(["Vickers"]), &json!(["HV"])]);
    let named = notice(lab.record("id,Vickers,EL\nR1-01,70,9").notices, "columns_not_recorded");
    assert_eq!(named["columns"], json!(["Vickers"]));
}

#[test]
fn what_is_noticed_in_the_entries_is_said() {
    let lab = Lab::new();
    let uploaded = lab.record("id;HV\nR1-02;80,5");
    assert!(notice(uploaded.notices, "decimal_commas").is_object());
    let own = lab.enter("mine", &[("HV", "70"), ("Si", "1"), ("Mg", "1"), ("quench", "brine")]);
    assert!(notice(own.unwrap().notices, "unseen_levels").is_object());
}

#[test]
fn a_decimal_comma_changes_no_other_number() {
    let lab = Lab::new();
    lab.enter("R1-01", &[("Si", "1.125"), ("HV", "2,55"), ("EL", "12，5 ± 0。5")]).unwrap();
    assert_eq!(["Si", "HV", "EL"].map(|name| lab.values(name)), [[1.125], [2.55], [12.5]]);

    let lab = Lab::empty();
    let schema = lab.study().dataset().unwrap().schema.clone();
    let rows = schema.read(&crate::lab::table("Si,Mg,quench\n1.125,1,air")).unwrap().values;
    let round = jominy_campaign::ledger::NewRound::new(&Default::default(), "test", &schema, &rows, None);
    lab.ledger().issue(&round, None).unwrap();
    lab.record("id\tSi\tHV\nR1-01\t1.125\t2,55");
    assert_eq!(["Si", "HV"].map(|name| lab.values(name)), [[1.125], [2.55]]);
}

#[test]
fn a_result_ends_a_failure_and_any_state_can_be_set_back_to_waiting() {
    let lab = Lab::new();
    lab.record("id,HV\nR1-01,failed\nR1-02,skipped\nR1-03,80");
    assert_eq!(lab.refusal(&filled(&lab.written(), &["70"]))["entries"], json!(["R1-01 HV: 70"]));
    lab.enter("R1-01", &[("HV", "70")]).unwrap();
    lab.record("id,status\nR1-02,waiting");
    assert_eq!(lab.counts(), [2, 1, 0, 0]);
    assert_eq!(lab.refusal("id,status\nR1-03,waiting")["replaced"], json!(["R1-03 HV: 80 → —"]));
    lab.enter("R1-03", &[("HV", "")]).unwrap();
    assert_eq!(lab.counts(), [1, 2, 0, 0]);
    lab.record("id,status\nR1-02,skipped");
    lab.enter("R1-02", &[("HV", "75")]).unwrap();
    assert_eq!(lab.counts(), [2, 1, 0, 0]);
}

#[test]
fn an_old_sheet_keeps_a_later_correction_and_asks_before_its_own() {
    let lab = Lab::new();
    let sheet = lab.written();
    lab.record(&filled(&sheet, &["821", "75"]));
    lab.enter("R1-01", &[("HV", "82.1"), ("Si", "1.6")]).unwrap();
    let late = lab.insist(&filled(&sheet, &["821", "75", "78"]));
    assert_eq!([lab.values("HV"), lab.values("Si")], [[82.1, 75.0, 78.0], [1.6, 2.5, 3.5]]);
    assert_eq!(notice(late.notices, "corrections_kept")["entries"], json!(["R1-01 HV: 82.1"]));

    assert_eq!(lab.refusal(&filled(&sheet, &["821", "76"]))["replaced"], json!(["R1-02 HV: 75 → 76"]));
    for value in ["76", "75"] {
        lab.insist(&filled(&sheet, &["821", value]));
        assert_eq!(lab.values("HV")[1].to_string(), value);
    }
    assert_eq!(lab.refusal("id,Si\nR1-02,2.7")["code"], "sheet_has_no_results");
    assert_eq!(lab.refusal("id,Si,HV\nR1-02,2.7,")["replaced"], json!(["R1-02 Si: 2.5 → 2.7"]));
}

#[test]
fn another_studys_sheet_is_refused() {
    let other = Lab::empty();
    other.set_table("");
    let batch = other.study().suggest(&suggest::Options { count: 3, ..Default::default() }, &Progress::new()).unwrap();
    other.ledger().issue(&batch.round.unwrap(), None).unwrap();
    assert_eq!(Lab::new().refusal(&filled(&other.written(), &["70"]))["code"], "stamp_of_another");
}

#[test]
fn a_skipped_run_is_not_offered_again() {
    let lab = Lab::empty();
    lab.set_table("");
    let next = || lab.study().suggest(&suggest::Options { count: 1, ..Default::default() }, &Progress::new()).unwrap();
    let first = next();
    lab.ledger().issue(first.round.as_ref().unwrap(), None).unwrap();
    lab.record("id,status\nR1-01,skipped");
    assert_ne!(next().experiments[0].recipe.inputs, first.experiments[0].recipe.inputs);
}

#[test]
fn redo_brings_back_what_undo_took_and_a_filled_sheet_its_round() {
    let lab = Lab::new();
    let sheet = lab.written();
    let undo = || lab.study().undo(&Options::default()).unwrap();
    let redo = || lab.study().redo(&Options::default());
    lab.record("id,HV\nR1-01,70");
    for _ in 0..2 {
        undo();
        undo();
        assert_eq!(lab.counts(), [0; 4]);
        assert_eq!([redo().unwrap().pending, redo().unwrap().pending], [3, 2]);
    }
    undo();
    undo();
    assert_eq!(notice(lab.record(&filled(&sheet, &["", "80"])).notices, "rounds_restored")["rounds"], json!([1]));
    assert_eq!((lab.counts(), lab.values("HV")), ([1, 2, 0, 0], vec![80.0]));
    assert_eq!(json!(redo().unwrap_err())["code"], "nothing_to_redo");
}

#[test]
fn results_read_as_they_were_typed_and_the_balance_follows() {
    let lab = Lab::new();
    let outcome = lab.enter("R1-01", &[("HV", "95.3 ± 2.1"), ("Si", "1.7")]).unwrap();
    assert_eq!((outcome.pending, outcome.incomplete_ids), (2, vec!["R1-01".to_owned()]));
    assert!(lab.written().contains("R1-01,1.7,1,water,97.3,95.3 ± 2.1,"), "{}", lab.written());
    lab.enter("R1-01", &[("HV", "95.3 ± 1.2")]).unwrap();
    assert!(lab.written().contains(",95.3 ± 1.2,"));
    assert_eq!(lab.refusal("id,HV\nR1-01,96")["replaced"], json!(["R1-01 HV: 95.3 ± 1.2 → 96"]));
}

#[test]
fn a_bound_is_no_best() {
    let lab = Lab::new();
    lab.record("id,HV\nR1-01,<130");
    assert_eq!(lab.status().targets[0].progress[0].best, None);
    lab.record("id,HV\nR1-02,90");
    assert_eq!(lab.status().targets[0].progress[0].best, Some(90.0));
}

#[test]
fn a_bound_meets_no_limit_that_it_may_miss() {
    let lab = Lab::new();
    lab.record("id,HV,EL\nR1-01,90,<11");
    fs::write(lab.path("study.toml"), STUDY.replace("EL = {}", "EL = { at_least = 10.5 }")).unwrap();
    assert_eq!(json!(lab.status().targets[1].advice), "not_met");
}

#[test]
fn a_result_far_from_its_prediction_or_its_fellows_gets_a_question() {
    let lab = Lab::empty();
    lab.set_table("");
    lab.ledger().issue(&lab.round(Some(lab.study().pipeline(&Progress::new()).unwrap())), None).unwrap();
    lab.ledger().issue(&lab.round(None), None).unwrap();
    for row in ["R1-01,1024", "R1-01,6.7", "R2-01,1024", "R2-01,6.7"] {
        assert_eq!(lab.refusal(&format!("id,HV\n{row}"))["surprising"].as_array().unwrap().len(), 1, "{row}");
    }
    lab.record("id,HV\nR1-01,110\nR2-01,30");
    assert!(notice(lab.insist("id,HV\nR1-02,1024").notices, "results_surprising").is_object());
}

#[test]
fn a_changed_unit_stops_the_study_until_it_is_changed_back_or_relabelled() {
    let lab = Lab::empty();
    let study = STUDY.replace("inputs = {", "inputs = { 'T (°C)' = { range = [100, 200] },");
    fs::write(lab.path("study.toml"), &study).unwrap();
    lab.record("id,T (°C),Si,Mg,quench,HV\nmine,150,1,1,air,70");
    for (changed, ledger, now) in [(study.replace("wt%", "at%"), "wt%", "at%"), (study.replace("°C", "K"), "°C", "K")]
    {
        fs::write(lab.path("study.toml"), changed).unwrap();
        let error = json!(lab.study().dataset().unwrap_err());
        assert_eq!([&error["ledger"], &error["study"]], [ledger, now]);
        lab.study().relabel(&Options::default()).unwrap();
        assert_eq!([lab.values("T"), lab.values("Si")], [[150.0], [1.0]]);
        lab.study().undo(&Options::default()).unwrap();
    }
}

#[test]
fn a_filled_sheet_is_not_replaced_until_it_is_recorded() {
    let lab = Lab::new();
    let path = lab.path("next.csv");
    let replace = || {
        let sheet = SheetFile { path: path.clone(), bytes: vec![], force: true, prefilled: vec![] };
        let design = |study: &jominy_study::Study| study.design(&Default::default(), &Progress::new());
        lab.study().issue(|study| Ok((design(study)?, Some(sheet.clone()))), &Progress::new()).map(drop)
    };
    for results in [&["70"][..], &["70", "failed"]] {
        let sheet = filled(&lab.written(), results);
        fs::write(&path, &sheet).unwrap();
        assert_eq!(json!(replace().unwrap_err())["code"], "results_in_the_way");
        lab.record(&sheet);
    }
    replace().unwrap();
}

#[test]
fn a_ledger_cut_to_nothing_is_no_new_campaign() {
    let lab = Lab::new();
    fs::write(lab.path("study.ledger"), "").unwrap();
    assert_eq!(json!(lab.study().dataset().unwrap_err())["code"], "ledger_emptied");
    assert_eq!(lab.refusal("id,HV\nR1-01,70")["code"], "ledger_emptied");
}
