use super::*;
use crate::repertoire::Repertoire;

/// The second paper is named on each of its rows, and the row after them has no known source.
const PAPERS: &str =
    "reference,ageing (h),power,y\nA,1,100,1\n,,,2\n,3,,3\nB,,200,4\nB,5,,5\n,6,300,6\nC,,,7\n,8,400,8\nD,9,,9\n";

#[test]
fn a_source_named_once_covers_its_rows_even_if_the_first_is_left_out() {
    let text = PAPERS.replace(",,,", ",2,,");
    let ids = |study: &str| dataset(&text, &format!("targets.y = {{}}\n{study}")).groups.unwrap().ids;
    assert_eq!(ids(""), [0, 0, 0, 1, 1, 4, 2, 2, 3]);
    assert_eq!(ids("table.exclude = [2, 8]"), [0, 0, 1, 1, 4, 2, 3]);
}

#[test]
fn nothing_is_filled_down_from_one_source_into_the_next() {
    let data = dataset(&PAPERS.replace("C,,,", "C,7,,"), "targets.y = {}\ntable.fill_down = true");
    let blank = f64::NAN;
    assert_row(&data.rows.column(0).collect::<Vec<_>>(), &[1.0, 1.0, 3.0, blank, 5.0, 6.0, 7.0, 8.0, 9.0]);
    assert_row(
        &data.rows.column(1).collect::<Vec<_>>(),
        &[100.0, 100.0, 100.0, 200.0, 200.0, 300.0, blank, 400.0, blank],
    );
}

#[test]
fn the_blanks_that_are_announced_are_those_that_get_filled() {
    let text = "T,t,power,y\n500,1,7,10\n,2,,11\n,4,7,12\n520,1,7,13\n,2,7,14\n,4,7,15\n";
    let count = |study: &str, wanted: &str| {
        let notices = dataset(text, study).notices;
        serde_json::to_value(notices.iter().find(|notice| code(notice) == wanted)).unwrap()["count"].clone()
    };
    assert_eq!([count("", "blanks_look_as_above"), count("table.fill_down = true", "filled_down")], [5, 5]);
}

#[test]
fn a_code_for_no_value_is_missing_unless_the_column_can_be_negative() {
    let data = dataset(
        "current,potential (mV),y\n2900,-99,1\n-99,-120,2\n3100,40,-999\n",
        "targets.y = {}\ninputs.potential = {}",
    );
    assert_row(data.rows.values(), &[2900.0, -99.0, f64::NAN, -120.0, 3100.0, 40.0]);
    assert!(!data.has_result(2) && has(&data.notices, "codes_as_missing"));
}

#[test]
fn a_later_table_has_its_codes_read_as_the_first_one_would() {
    let text = "current,potential (mV),T,y\n2900,-50,20,1\n3000,-120,30,2\n3100,40,40,3\n";
    let data = dataset(text, "targets.y = {}\ninputs = { potential = {}, T = { range = [-150, 50] } }");
    let later = table("current,potential (mV),T,y\n-99,-99,-99,-999\n3000,0,20,2\n");
    let read = data.schema.read(&later).unwrap();
    assert_row(read.values.row(0), &[f64::NAN, -99.0, -99.0]);
    assert!(has(&read.notices, "codes_as_missing"));
    assert!(!data.targets[0].read(&later, &data.schema.words).unwrap().unwrap().0.has_value(0));
    let alone = data.schema.read(&table("current,potential (mV),T\n-999,0,20\n")).unwrap();
    assert!(alone.values[(0, 0)].is_nan());
}

#[test]
fn a_steel_whose_carbon_is_not_reported_is_not_free_of_it() {
    let text = "Fe,Cr,Ni,Cu,C,y\n71.9,18,10,,0.1,1\n82,18,0,,,2\n0,20,80,,,3\n79.8,18,0,2,0.2,4\n";
    let data = dataset(text, "targets.y = {}");
    assert_row(&data.rows.column(3).collect::<Vec<_>>(), &[0.0, 0.0, 0.0, 2.0]);
    assert_row(&data.rows.column(4).collect::<Vec<_>>(), &[0.1, f64::NAN, 0.0, 0.2]);
    let spelt_out = dataset(&text.replace("82,18,0,,,", "82,18,0,NA,NA,"), "targets.y = {}");
    assert_row(&spelt_out.rows.row(1)[3..], &[0.0, f64::NAN]);
    // A lab that never writes a zero leaves blank what it did not add.
    assert_eq!(dataset(&text.replace(",0,", ",,").replace("\n0,", "\n,"), "targets.y = {}").rows[(1, 4)], 0.0);
}

#[test]
fn no_recipe_for_a_steel_takes_its_carbon_from_a_row_that_wrote_zero_for_it() {
    let text = lines("Fe,Cr,Mo,C,y", 24, |row| {
        let carbon = ["0.02", "0.04", "0.06", "NA", "0.05", "0"][row % 6];
        format!("Bal.,{},{},{carbon},{row}", 16 + row % 4, row % 3)
    });
    let data = dataset(&text, "targets.y = {}");
    let values = Repertoire::new(&data, &Spec::default()).unwrap().branches.remove(0).values;
    assert!(values[2].contains(&0.0) && !values[3].contains(&0.0), "{values:?}");
}

#[test]
fn a_code_among_other_negative_numbers_of_a_later_table_is_a_number() {
    let data = dataset("T,y\n20,1\n30,2\n40,3\n", "targets.y = {}");
    assert_row(data.schema.read(&table("T\n-99\n-50\n")).unwrap().values.values(), &[-99.0, -50.0]);
}

#[test]
fn a_composition_is_filled_down_only_as_a_whole() {
    let text = "Al,Si,Mg,time,y\n98,1,1,1,5\n,,,2,6\n99,1,,3,7\n";
    let data = dataset(text, "targets.y = {}\ntable.fill_down = true");
    assert_row(&data.rows.column(2).collect::<Vec<_>>(), &[1.0, 1.0, 0.0]);
}

#[test]
fn the_last_source_covers_as_many_rows_as_the_others_do() {
    let ids = |text: &str| dataset(text, "targets.y = {}").groups.unwrap().ids;
    let row = |row: usize| format!("{},{},{row}", ["A", "", "", "B", "C"].get(row).unwrap_or(&""), spread(0, row));
    assert_eq!(ids(&lines("reference,power,y", 11, row))[4..], [2; 7]);
    assert_ne!(ids(&lines("reference,power,y", 14, row))[4..], [2; 10]);
}

#[test]
fn rows_above_the_first_source_belong_to_none() {
    let text = "reference,power,y\n,1,1\n,7,2\nA,3,3\nA,9,4\nB,5,5\nB,2,6\nC,8,7\nC,4,8\n";
    let ids = dataset(text, "targets.y = {}").groups.unwrap().ids;
    assert!(ids[0] != ids[1] && ids[1] != ids[2] && ids[2] == ids[3], "{ids:?}");
}
