//! Recorded rows that are also in the table, without their ids.

use serde_json::json;

use crate::lab::Lab;

fn added(lab: &Lab) -> Vec<f64> {
    lab.values("HV")[10..].to_vec()
}

#[test]
fn a_copy_counts_once_when_it_is_rounded_or_either_side_is_corrected() {
    let lab = Lab::new();
    lab.record("id,Si,HV\nR1-01,1.62,351.26\nR1-02,,821\nR1-03,,90");
    lab.insist("id,HV\nR1-02,82.1");
    lab.set_table(",1.6,1,water,351.3,\n,2.5,2,air,821,\n,3.5,3,air,93,");
    assert_eq!(added(&lab), [351.26, 82.1, 93.0]);
    let status = lab.status();
    assert_eq!((status.measured, status.targets[0].measurement_error), (13, None));
    assert_eq!(json!(status.notices).to_string().matches("ledger_copy_differs").count(), 2);
}

#[test]
fn a_real_repeat_counts_twice() {
    let lab = Lab::new();
    lab.set_table(",7,7,air,134.3,");
    lab.record("id,Si,Mg,quench,HV\nR1-01,,,,70\nagain,7,7,air,134.26");
    assert_eq!(added(&lab), [134.3, 70.0, 134.26]);
    lab.set_table(",7,7,air,134.3,\n,1.5,1,water,72,\n,1.5,1,water,70,\n,7,7,air,135,");
    assert_eq!(added(&lab), [134.3, 72.0, 70.0, 135.0]);
}

#[test]
fn a_result_typed_only_into_the_table_is_no_longer_pending() {
    let lab = Lab::new();
    lab.set_table(",2.5,2,air,80,\n,3.5,3,air,,");
    assert_eq!((lab.counts(), lab.status().pending_ids), ([11, 2, 0, 0], vec!["R1-01".into(), "R1-03".into()]));
    assert_eq!(lab.record("id,HV\nR1-01,70").pending, 1);
}

#[test]
fn a_copy_counts_once_when_an_input_is_corrected_only_in_the_table() {
    let lab = Lab::new();
    lab.set_table("");
    lab.record("id,HV\nR1-01,71.3\nR1-02,83.46");
    lab.set_table(",1.7,1,water,71.3,\n,2.5,2,water,83.5,");
    lab.record("id,EL\nR1-01,9");
    assert_eq!((added(&lab), &lab.values("Si")[10..]), (vec![71.3, 83.46], &[1.7, 2.5][..]));
    assert_eq!(json!(lab.status().notices).to_string().matches("ledger_copy_differs").count(), 2);
}

#[test]
fn an_equal_result_next_door_is_no_copy_where_it_may_be_chance() {
    for (before, result, after) in [
        (",1.7,1,water,71.3,", "71.3", ""),
        ("", ">71.3", ",1.7,1,water,>71.3,"),
        (",8,8,air,71,", "71", ",1.7,1,water,71,"),
        ("", "71.3", ",1.7,2,water,71.3,"),
        ("", "71.3", "mine,1.7,1,water,71.3,"),
    ] {
        let lab = Lab::new();
        lab.set_table(before);
        lab.record(&format!("id,HV\nR1-01,{result}"));
        let rows: Vec<&str> = [before, after].into_iter().filter(|row| !row.is_empty()).collect();
        lab.set_table(&rows.join("\n"));
        assert_eq!(added(&lab).len(), rows.len() + 1, "{before} {after}");
    }
}
