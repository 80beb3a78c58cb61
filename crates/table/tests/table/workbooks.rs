use jominy_table::{Error, Kind, Notice, ReadOptions, Table};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet};

use crate::{headers, numbers, read, try_read};

fn fill(sheet: &mut Worksheet) -> &mut Worksheet {
    sheet.write_row(0, 0, ["x", "y"]).unwrap().write_row_matrix(1, 0, [[1, 2], [3, 4], [5, 6]]).unwrap()
}

#[test]
fn merged_headers_and_cells_cover_their_columns_and_rows() {
    let (mut workbook, plain) = (Workbook::new(), Format::new());
    let sheet = workbook.add_worksheet();
    sheet.merge_range(1, 1, 1, 4, "表1 成分与硬度", &plain).unwrap();
    sheet.merge_range(2, 1, 3, 1, "合金", &plain).unwrap().merge_range(2, 2, 2, 3, "成分 (wt%)", &plain).unwrap();
    sheet.merge_range(2, 4, 3, 4, "硬度/HV", &plain).unwrap().write_row(3, 2, ["Si", "Mg"]).unwrap();
    sheet.merge_range(4, 1, 5, 1, "A", &plain).unwrap().write(6, 1, "B").unwrap();
    sheet.write_row_matrix(4, 2, [[1, 2, 80], [1, 2, 82], [2, 1, 90]]).unwrap();
    let table = read(workbook.save_to_buffer().unwrap());
    assert_eq!(headers(&table), ["合金", "Si", "Mg", "硬度/HV"]);
    assert_eq!((table.columns[2].header.unit.as_deref(), &table.source.header_rows[..]), (Some("wt%"), &[3, 4][..]));
    assert_eq!((&*table.columns[0].text(1), &*table.address(2, 3)), ("A", "E7"));
}

#[test]
fn the_first_visible_sheet_with_a_table_is_read_unless_one_is_named() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Cover").unwrap().write_column(0, 0, ["Project", "by Li", "2024"]).unwrap();
    fill(workbook.add_worksheet().set_name("Old").unwrap().set_hidden(true));
    fill(workbook.add_worksheet().set_name("March").unwrap());
    fill(workbook.add_worksheet().set_name("April").unwrap());
    let bytes = workbook.save_to_buffer().unwrap();
    let others = vec!["Cover".into(), "April".into()];
    assert_eq!(read(&bytes).notices, [Notice::OtherSheets { sheet: "March".into(), others }]);
    let named = |name: &str| {
        Table::from_bytes("test", &bytes, &ReadOptions { sheet: Some(name.into()), ..ReadOptions::default() })
    };
    assert_eq!(named("april").unwrap().place(0, 0).sheet.as_deref(), Some("April"));
    assert!(matches!(named("May"), Err(Error::UnknownSheet { known, .. }) if known.len() == 4));
}

#[test]
fn cells_are_read_as_the_sheet_shows_them() {
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().write_row(0, 0, ["EL", "label", "day", "typed"]).unwrap();
    for row in 1..4 {
        sheet.write_with_format(row, 0, 0.07, &Format::new().set_num_format_index(9)).unwrap();
        sheet.write_with_format(row, 1, 7, &Format::new().set_num_format("0\"%\"")).unwrap();
        let date = ExcelDateTime::from_ymd(2024, 3, 1).unwrap();
        sheet.write_with_format(row, 2, &date, &Format::new().set_num_format("yyyy-mm-dd")).unwrap();
        sheet.write(row, 3, " 7 ").unwrap();
    }
    let table = read(workbook.save_to_buffer().unwrap());
    assert_eq!([0, 1, 3].map(|column| numbers(&table, column)[0]), [7.0; 3]);
    assert_eq!((table.columns[2].kind, &*table.columns[2].text(0)), (Kind::Text, "2024-03-01"));
}

#[test]
fn a_stray_cell_in_the_far_corner_is_passed_over() {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet()).write(1_048_575, 16_383, 7).unwrap();
    let table = read(workbook.save_to_buffer().unwrap());
    assert_eq!((headers(&table), table.rows()), (vec!["x", "y"], 3));
}

#[test]
fn a_damaged_workbook_is_refused() {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet());
    let bytes = workbook.save_to_buffer().unwrap();
    assert!(matches!(try_read(&bytes[..bytes.len() / 2]), Err(Error::DamagedFile { .. })));
    assert!(matches!(try_read(b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1 and no more"), Err(Error::DamagedFile { .. })));
}

#[test]
fn older_and_open_formats_read_alike() {
    for bytes in [&include_bytes!("../fixtures/small.xls")[..], include_bytes!("../fixtures/small.ods")] {
        let table = read(bytes);
        assert_eq!(headers(&table), ["Si (wt%)", "硬度"]);
        assert_eq!((numbers(&table, 0), &*table.address(0, 1)), (vec![0.4, 0.5, 0.6], "C3"));
    }
}

#[test]
fn an_ods_sheet_keeps_its_merges_and_percentages_and_ignores_a_stray_cell() {
    let options = ReadOptions { sheet: Some("features".into()), ..ReadOptions::default() };
    let table = Table::from_bytes("test", include_bytes!("../fixtures/small.ods"), &options).unwrap();
    assert_eq!(headers(&table), ["alloy & temper", "EL", "RA"]);
    assert_eq!((numbers(&table, 0), numbers(&table, 2)), (vec![6061.0; 2], vec![7.0; 3]));
}

#[test]
fn a_password_is_named_as_the_cause() {
    assert!(matches!(try_read(include_bytes!("../fixtures/locked.xlsx")), Err(Error::PasswordProtected { .. })));
}
