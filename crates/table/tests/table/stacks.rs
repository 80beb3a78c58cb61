use jominy_table::{Error, Kind, Notice, ReadOptions, Table};
use rust_xlsxwriter::Workbook;

use crate::{headers, numbers};

/// Each sheet's name, and its rows with commas between the cells.
fn stacked(sheets: &[(&str, &str)]) -> Result<Table, Error> {
    let mut workbook = Workbook::new();
    for (name, text) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap().set_hidden(*name == "hidden");
        for (line, row) in text.lines().zip(0..) {
            for (cell, column) in line.split(',').zip(0..) {
                match cell.parse::<f64>() {
                    Ok(number) => sheet.write(row, column, number).unwrap(),
                    Err(_) => sheet.write(row, column, cell).unwrap(),
                };
            }
        }
    }
    let options = ReadOptions { stack_sheets: true, ..ReadOptions::default() };
    Table::from_bytes("test", &workbook.save_to_buffer().unwrap(), &options)
}

#[test]
fn sheets_of_one_layout_are_one_table_whose_cells_keep_their_addresses() {
    let table = stacked(&[
        ("cover", "Project\nby Li"),
        ("water", "T (°C),time (h),HV\n160,1,80\n180,2,90\n200,4,85\nmean,,85"),
        ("hidden", "T (°C),time (h),HV\n1,1,1"),
        ("oil", "Oil quench\nHV,t (°C),Time\n70,160,1\n>75,180,3\nmean,,2"),
        ("prices", "element,price,stock\nCu,9,1\nMg,2,5"),
    ])
    .unwrap();
    assert_eq!(headers(&table), ["T (°C)", "time (h)", "HV", "sheet"]);
    assert_eq!(numbers(&table, 1), [1.0, 2.0, 4.0, 1.0, 3.0]);
    assert_eq!(
        (table.columns[3].kind, table.columns[3].distinct().0),
        (Kind::Category, vec!["water".into(), "oil".into()])
    );
    assert_eq!(table.sheet_rows, [1002, 1003, 1004, 2003, 2004]);
    assert_eq!((table.columns[2].cell(4), &*table.address(4, 2)), (jominy_table::Cell::Above(75.0), "oil!A4"));
    let left_out = Notice::SheetsNotStacked { sheets: vec!["cover".into(), "prices".into()], model: "water".into() };
    let sheets = vec!["water".into(), "oil".into()];
    let told = Notice::SheetsStacked { sheets, last: "oil".into(), row: "2002".into() };
    for notice in [told, left_out, Notice::SummaryRowsSkipped { count: 2, rows: vec![1005, 2005] }] {
        assert!(table.notices.contains(&notice), "{:?}", table.notices);
    }
}

#[test]
fn two_names_over_numbers_stay_two_columns() {
    let table = stacked(&[
        ("5000", "Ra 5000,a,b,c,feed,\nfirst,1,2,3,0.1,7\nsecond,2,3,5,0.2,8"),
        ("7000", "Ra7000,a,b,c,depth,avg\nfirst,4,2,3,3,9\nsecond,5,3,1,4,6"),
    ])
    .unwrap();
    assert_eq!(headers(&table), ["Ra 5000", "a", "b", "c", "feed", "avg", "depth", "sheet"]);
    assert_eq!(numbers(&table, 5), [7.0, 8.0, 9.0, 6.0]);
    assert_eq!(numbers(&table, 7), [5000.0, 5000.0, 7000.0, 7000.0]);
    assert!(table.notices.contains(&Notice::SheetsLackColumn { column: "feed".into(), sheets: vec!["7000".into()] }));
}

#[test]
fn a_column_in_another_unit_is_refused() {
    let table = stacked(&[("one", "x,time (h)\n1,2\n2,3\n3,5"), ("two", "x,time (min)\n1,30\n2,60")]);
    assert!(matches!(table, Err(Error::SheetUnitDiffers { at, .. }) if at.sheet.as_deref() == Some("two")));
}

#[test]
fn two_columns_of_one_name_never_share_a_place() {
    let table = stacked(&[("a", "T (°C),x,HV\n160,1,80\n180,2,90"), ("b", "T (°C),x,HV,T\n200,3,70,5\n220,4,75,6")]);
    assert_eq!(numbers(&table.unwrap(), 0), [160.0, 180.0, 200.0, 220.0]);
}

#[test]
fn a_short_list_of_one_number_is_not_preferred_to_a_small_table() {
    let table = stacked(&[("staff", "name,room\nLi,12\nWu,14\nMa,15"), ("runs", "x,HV\n1,80\n2,90\n3,85")]);
    assert_eq!(headers(&table.unwrap())[..2], ["x", "HV"]);
}
