use jominy_table::{Format, Sheet, Value};
use proptest::prelude::*;

use crate::{read, seeded};

const FORMATS: [Format; 3] = [Format::Csv, Format::Tsv, Format::Xlsx];

#[test]
fn text_that_looks_like_a_formula_stays_text() {
    let texts = ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "'=quoted", "a,\"b\"", "水淬"];
    let mut sheet = Sheet::new();
    sheet.push_column("=name", texts);
    sheet.push_column("硬度 (HV)", (0..texts.len()).map(|row| -0.1 * row as f64));
    let csv = String::from_utf8(sheet.to_bytes(Format::Csv).unwrap()).unwrap();
    assert!(csv.starts_with("\u{feff}'=name,硬度 (HV)\n'=1+1,-0\n'+cmd,-0.1\n"), "{csv}");
    for format in FORMATS {
        assert_eq!(read(sheet.to_bytes(format).unwrap()).sheet(), sheet, "{format:?}");
    }
}

#[test]
fn a_table_hands_back_its_cells_with_numbers_in_one_style() {
    let sheet = read("id;x;y\n007;1.234,5;<0,1\n008;0,5;3\n").sheet();
    assert_eq!(sheet.row(0), [Value::from("007"), 1234.5.into(), "<0,1".into()]);
}

#[test]
fn a_new_column_replaces_an_old_one_of_its_name() {
    let mut sheet = read("y_pred,x\n1,2\n3,4\n").sheet().select_rows(&[1]);
    sheet.push_column("y_pred", [9.0]);
    assert_eq!(sheet.to_bytes(Format::Csv).unwrap(), "\u{feff}x,y_pred\n4,9\n".as_bytes());
}

#[test]
fn results_replace_earlier_results_and_never_the_users_own_columns() {
    let with_results = |mut sheet: Sheet, value: f64| {
        ["y_pred", "y_sd", "y_low", "outside"].into_iter().for_each(|header| sheet.add_result(header, [value]));
        String::from_utf8(sheet.to_bytes(Format::Csv).unwrap()).unwrap()
    };
    let first = with_results(read("x,y_sd,outside\n1,2,yes\n").sheet(), 7.0);
    assert_eq!(first, "\u{feff}x,y_sd,outside,y_pred,y_sd_computed,y_low,outside_computed\n1,2,yes,7,7,7,7\n");
    assert_eq!(with_results(read(&first).sheet(), 8.0), first.replace('7', "8"));
    let plain = with_results(read("x,z\n1,2\n").sheet(), 7.0);
    assert_eq!(with_results(read(plain).sheet(), 8.0), "\u{feff}x,z,y_pred,y_sd,y_low,outside\n1,2,8,8,8,8\n");
}

#[test]
fn a_long_sheet_is_written_in_order() {
    let mut sheet = Sheet::new();
    sheet.push_column("n", 0..5000usize);
    assert_eq!(read(sheet.to_bytes(Format::Csv).unwrap()).sheet(), sheet);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn numbers_read_back_bit_for_bit(values in prop::collection::vec(prop::num::f64::NORMAL | prop::num::f64::ZERO, 1..4), thousandths in 1..999_999u32) {
        let mut sheet = Sheet::new();
        sheet.push_column("x", values.iter().copied());
        sheet.push_column("y, corrected", values.iter().map(|_| f64::from(thousandths) / 1000.0));
        for format in FORMATS {
            prop_assert_eq!(&read(sheet.to_bytes(format).unwrap()).sheet(), &sheet);
        }
    }
}
