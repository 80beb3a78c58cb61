//! A campaign through the library: rounds are issued, sheets recorded, and the dataset and status looked at.

use std::fs;

use jominy_base::Progress;
use jominy_campaign::error::{LedgerError, LedgerNotice};
use jominy_campaign::ledger::{History, SheetFile};
use jominy_campaign::record::Options;
use jominy_data::Observation;
use jominy_data::spec::Exclusion;
use serde_json::json;

use crate::lab::{Lab, STUDY, table};

#[test]
fn the_model_trains_on_what_was_made_and_recording_twice_changes_nothing() {
    let (lab, sheet) =
        (Lab::new(), "id,Si,Mg,quench,Al,HV\nR1-02,2.6,,air,95.5,80\nR1-01,1.5,1,water,97.5,\nR1-03,,,,,failed");
    assert_eq!(lab.record(sheet).updated.len(), 2);
    assert_eq!(["Si", "Mg", "Al", "HV"].map(|name| lab.values(name)), [[2.6], [2.0], [95.4], [80.0]]);
    let (history, dataset) = (lab.ledger().history().unwrap(), lab.study().dataset().unwrap().clone());
    assert_eq!([history.pending(&dataset), history.failed(&dataset)].map(|rows| rows.unwrap()[(0, 0)]), [1.5, 3.5]);
    assert_eq!((lab.record(sheet).unchanged, lab.ledger().history().unwrap()), (3, history));
    assert_eq!(lab.counts(), [1, 1, 1, 0]);
}

#[test]
fn a_correction_replaces_a_blank_does_not_and_undo_walks_back() {
    let lab = Lab::new();
    lab.record("id,HV,EL\nR1-01,70,12\nR1-02,80,9");
    lab.insist("id,HV,EL\nR1-01,71,\nR1-02,,");
    assert_eq!([lab.values("HV"), lab.values("EL")], [[71.0, 80.0], [12.0, 9.0]]);
    let undo = || lab.study().undo(&Options::default());
    undo().unwrap();
    assert_eq!(lab.values("HV"), [70.0, 80.0]);
    assert_eq!((undo().unwrap().pending, undo().unwrap().pending), (3, 0));
    assert_eq!(undo().unwrap_err(), LedgerError::NothingToUndo.into());
    assert_eq!((lab.ledger().history().unwrap().changes.len(), &*lab.round(None).ids()[0]), (6, "R2-01"));
}

#[test]
fn a_second_labs_copy_of_the_sheet_keeps_the_as_made_inputs() {
    let lab = Lab::new();
    lab.record("id,Si,HV\nR1-01,1.62,70");
    lab.record("id,Si,EL\nR1-01,1.5,12");
    assert_eq!([lab.values("Si"), lab.values("EL")], [[1.62], [12.0]]);
    lab.insist("id,Si,HV,EL\nR1-01,1.5,70,12");
    assert_eq!(lab.values("Si"), [1.5]);
}

#[test]
fn another_spelling_is_no_change_and_a_large_change_is_pointed_out() {
    let lab = Lab::new();
    let outcome = lab.record("id,Si,Mg,quench,Al,HV\nR1-01,1.5,1,Water,Bal.,70\nR1-02,2.6,2,air,Bal.,80");
    assert!(outcome.updated[0].inputs.is_empty() && !json!(outcome.notices).to_string().contains("far_from_aim"));
    let notice = LedgerNotice::FarFromAim { id: "R1-03".into(), column: "Si".into(), before: 3.5, now: 35.0 };
    assert_eq!(lab.record("id,Si,HV\nR1-03,35,90").notices, [notice.into()]);
}

#[test]
fn readings_and_remade_specimens_give_the_measurement_error() {
    let lab = Lab::new();
    lab.record("id,HV1,HV2,HV3\nR1-01,69,70,71\nR1-01,75,76,77\nR1-02,79,80,81\nR1-02,85,86,87\nR1-03,89,90,91\nR1-03,95,96,97");
    let status = lab.status();
    let scatter = status.targets[0].scatter.unwrap();
    assert_eq!((status.measured, scatter.readings, scatter.specimens), (3, Some(1.0), Some(18_f64.sqrt())));
}

#[test]
fn the_written_out_ledger_records_as_nothing_new() {
    let lab = Lab::new();
    lab.record(
        "id,Si,Mg,quench,HV,status\nR1-01,1.4,1,oil,70 ± 2,\nR1-01,1.6,1,air,>75,\nR1-02,,,,,跳过\nmine,5,5,air,99,",
    );
    let again = lab.record(&lab.written());
    assert!(again.updated.is_empty() && !json!(again.notices).to_string().contains("not_recorded"));
    assert_eq!(lab.counts(), [2, 1, 0, 1]);
}

#[test]
fn a_row_copied_into_the_table_counts_once() {
    let lab = Lab::new();
    lab.record("id,HV\nR1-01,70\nR1-02,80");
    lab.set_table("R1-01,1.5,1,water,70,5\n,2.5,2,air,80,\nR1-03,3.5,3,air,90,");
    assert_eq!((lab.counts(), lab.values("HV").len()), ([13, 0, 0, 0], 13));
    lab.set_table("again,2.5,2,air,83,");
    assert_eq!(lab.values("HV")[10..], [83.0, 70.0, 80.0]);
    lab.set_table("R1-01,1.5,1,water,70,5");
    let mut spec = lab.study().spec().clone();
    spec.table.exclude.push(Exclusion::Row(12));
    let study = lab.study().under(spec);
    assert_eq!(study.dataset().unwrap().targets[0].numbers()[10..], [80.0]);
}

#[test]
fn a_disagreement_under_one_id_stops_until_it_is_settled() {
    let lab = Lab::new();
    lab.record("id,HV\nR1-01,70");
    lab.set_table("R1-01,1.5,1,water,77,");
    let error = json!(lab.study().dataset().unwrap_err());
    assert_eq!(json!([error["id"], error["row"], error["table"], error["ledger"]]), json!(["R1-01", 12, "77", "70"]));
    assert_eq!(lab.refusal("id,HV\nR1-01,75")["code"], "table_disagrees");
    assert_eq!(lab.refusal("id,HV\nR1-01,failed")["code"], "failed_in_ledger");
    lab.insist("id,HV\nR1-01,77");
    assert_eq!(lab.counts(), [11, 2, 0, 0]);
}

#[test]
fn a_faulty_sheet_records_nothing() {
    let lab = Lab::new();
    for (sheet, code) in [
        ("Si,HV\n1.5,70", "sheet_has_no_ids"),
        ("id,hardness\nR1-01,70", "sheet_has_no_results"),
        ("id,HV\nR1-01,70\nR1-04,80", "unknown_id"),
        ("id,Si,HV\nR1-01,1.5,70\n,2,80", "row_has_no_id"),
        ("id,Si,HV\nR1-01,1.5,70\nR1-02,high,80", "entries_unread"),
        ("id,HV,status\nR1-01,70,\nR1-02,,cracked", "unknown_status"),
        ("id,HV\nR1-01,70\nmine,80", "missing_columns"),
    ] {
        assert_eq!(lab.refusal(sheet)["code"], code, "{sheet}");
    }
}

#[test]
fn an_element_added_to_the_study_later_was_absent_before() {
    let lab = Lab::new();
    lab.record("id,HV\nR1-01,70");
    fs::write(lab.path("study.toml"), STUDY.replace("inputs = {", "inputs = { Cu = { range = [0, 1] },")).unwrap();
    assert_eq!([lab.values("Cu"), lab.values("Al")], [[0.0], [97.5]]);
}

#[test]
fn a_round_is_scored_by_its_own_model_at_the_as_made_inputs() {
    let lab = Lab::empty();
    lab.set_table("");
    let model = lab.study().pipeline(&Progress::new()).unwrap().clone();
    lab.ledger().issue(&lab.round(Some(&model)), None).unwrap();
    // Each is 30 above the plane, which a model fitted since would partly have learnt.
    lab.record("id,Si,HV\nR1-01,2.5,107\nR1-02,2.5,109");
    let target = lab.status().targets.remove(0);
    assert!((target.points[0].predicted.mean - 77.0).abs() < 1.0, "{:?}", target.points);
    assert!((target.scores[0].rmse - 30.0).abs() < 1.0 && target.scores[0].inside == 0, "{:?}", target.scores);
    assert_eq!(target.best_measured.unwrap().id.as_deref(), Some("R1-02"));
    assert_ne!(target.best_predicted.unwrap().id.as_deref(), Some("R1-02"));
}

#[test]
fn rows_outside_todays_ranges_are_never_the_best() {
    let lab = Lab::empty();
    lab.set_table(",12,0,air,170,3");
    let target = lab.status().targets.remove(0);
    assert_eq!([target.best_measured, target.best_predicted].map(|best| best.unwrap().measured), [Some(98.0); 2]);
}

#[test]
fn work_planned_on_an_old_revision_is_refused() {
    let lab = Lab::new();
    let (round, seen) = (lab.round(None), Options { revision: Some(1), yes: true });
    lab.record("id,HV\nR1-01,70");
    assert_eq!(lab.ledger().issue(&round, None), Err(LedgerError::LedgerChanged.into()));
    assert_eq!(lab.study().record(&table("id,HV\nR1-01,75"), &seen).unwrap_err(), LedgerError::LedgerChanged.into());
}

#[test]
fn a_round_whose_sheet_cannot_be_written_leaves_no_trace() {
    let lab = Lab::empty();
    let taken = SheetFile { path: lab.path("study.toml"), bytes: vec![], force: false, prefilled: vec![] };
    assert!(lab.ledger().issue(&lab.round(None), Some(&taken)).is_err());
    assert_eq!(lab.ledger().history(), Ok(History::default()));
}

#[test]
fn a_damaged_or_newer_ledger_is_refused_and_left_alone() {
    let (lab, path) = (Lab::new(), "study.ledger");
    rusqlite::Connection::open(lab.path(path)).unwrap().pragma_update(None, "user_version", 99).unwrap();
    assert_eq!(json!(lab.ledger().history().unwrap_err())["code"], "ledger_too_new");
    fs::write(lab.path(path), "my notes").unwrap();
    assert_eq!(lab.refusal("id,HV\nR1-01,70")["code"], "ledger_damaged");
    assert_eq!(fs::read(lab.path(path)).unwrap(), b"my notes");
}

/// `status -o` wrote out the ledger of format 1, and LibreOffice 7.4 saved it with a result and a formula filled in.
#[test]
fn a_sheet_saved_again_by_libreoffice_records_only_what_was_filled_in() {
    for extension in ["xlsx", "xls", "ods"] {
        let lab = Lab::empty();
        let dump = include_str!("../formats/ledger-1.sql");
        rusqlite::Connection::open(lab.path("study.ledger")).unwrap().execute_batch(dump).unwrap();
        let path = format!("{}/tests/formats/sheet-2/filled.{extension}", env!("CARGO_MANIFEST_DIR"));
        let sheet = jominy_table::Table::read(path.as_ref(), &Default::default()).unwrap();
        let outcome = lab.study().record(&sheet, &Options::default()).unwrap();
        let results: Vec<_> = outcome.updated.iter().flat_map(|update| &update.results).map(|edit| &edit.now).collect();
        assert_eq!((json!(results), outcome.unchanged), (json!(["95.3 ± 2.1", 12.5]), 3), "{extension}");
        assert!(!json!(outcome.notices).to_string().contains("not_recorded"));
    }
}

/// Later releases must go on reading it.
#[test]
fn format_1_opens_whole() {
    let lab = Lab::empty();
    let dump = include_str!("../formats/ledger-1.sql");
    rusqlite::Connection::open(lab.path("study.ledger")).unwrap().execute_batch(dump).unwrap();
    assert_eq!(lab.counts(), [2, 1, 1, 0]);
    assert_eq!([lab.values("Si"), lab.values("HV")], [[1.62, 5.0], [70.0, 99.0]]);
    assert_eq!(lab.study().dataset().unwrap().clone().targets[0].observations[1], Observation::Above(99.0));
    assert_eq!(lab.status().changes[3].undoes, Some(3));
    lab.study().redo(&Options::default()).unwrap();
    assert_eq!(lab.counts(), [2, 0, 1, 1]);
}

#[test]
#[cfg(unix)]
fn a_read_only_ledger_of_format_1_is_read_and_left_as_it_is() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let lab = Lab::empty();
    let path = lab.path("study.ledger");
    rusqlite::Connection::open(&path).unwrap().execute_batch(include_str!("../formats/ledger-1.sql")).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o444)).unwrap();
    // Permissions do not bind root, but nobody can change a ledger whose journal cannot be made.
    symlink("nowhere/journal", lab.path("study.ledger-journal")).unwrap();
    let before = fs::read(&path).unwrap();
    assert_eq!((lab.counts(), lab.values("HV")), ([2, 1, 1, 0], vec![70.0, 99.0]));
    assert_eq!(lab.refusal("id,HV\nR1-03,80")["code"], "ledger_unavailable");
    assert_eq!(fs::read(&path).unwrap(), before);
}
