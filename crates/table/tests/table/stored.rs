//! Cells whose meaning lies in their format: percentages, dates, times, raised type and formulas.

use calamine::{Data, Reader, Xlsx};
use jominy_table::{Cell, Error, Form, Kind, Notice, ReadOptions, Table, Value};
use rust_xlsxwriter::{Format, FormatScript, Formula, Workbook, Worksheet};

use crate::{headers, numbers, read, try_read};

const XLS: &[u8] = include_bytes!("../fixtures/small.xls");
const ODS: &[u8] = include_bytes!("../fixtures/small.ods");
const SCRIPTED: &[u8] = include_bytes!("../fixtures/scripted.xlsx");

fn workbook(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet());
    workbook.save_to_buffer().unwrap()
}

/// A column of numbers, each with its format, beside one that counts the rows.
fn formatted(header: &str, cells: &[(f64, &str)]) -> Table {
    read(workbook(|sheet| {
        sheet.write_row(0, 0, [header, "x"]).unwrap();
        for (&(number, format), row) in cells.iter().zip(1..) {
            sheet.write_with_format(row, 0, number, &Format::new().set_num_format(format)).unwrap();
            sheet.write(row, 1, format!("{row},5 ± 0,1")).unwrap();
        }
    }))
}

fn sheet(bytes: &[u8], name: &str) -> Result<Table, Error> {
    Table::from_bytes("test", bytes, &ReadOptions { sheet: Some(name.into()), ..ReadOptions::default() })
}

#[test]
fn a_stored_percentage_owes_nothing_to_the_decimal_marks_of_the_texts_beside_it() {
    let table = formatted("Cu", &[(0.01011, "0.000%"), (0.01113, "0.000%")]);
    assert_eq!(numbers(&table, 0), [1.011, 1.113]);
    assert_eq!(table.sheet().value(0, 0), Value::Number(1.011));
    assert_eq!(numbers(&table.sheet().to_table("again").unwrap(), 0), [1.011, 1.113]);
}

#[test]
fn a_column_that_is_partly_shown_as_percentages_has_one_scale() {
    let named = |table: &Table| {
        let cells =
            |notice: &Notice| if let Notice::PercentagesMixed { cells, .. } = notice { cells.clone() } else { vec![] };
        table.notices.iter().flat_map(cells).collect::<Vec<_>>().join(" ")
    };
    let cases = [
        ([(0.08, "0%"), (0.17, "0%"), (0.18, "0.00"), (15.0, "0")], [8.0, 17.0, 18.0, 15.0], "A4"),
        ([(0.08, "0.00"), (0.17, "0.00"), (0.18, "0.00"), (0.12, "0%")], [0.08, 0.17, 0.18, 0.12], "A5"),
        ([(8.0, "0"), (17.0, "0"), (18.0, "0%"), (9.0, "0")], [8.0, 17.0, 18.0, 9.0], "A4"),
        ([(8.0, "0"), (17.0, "0"), (0.18, "0%"), (9.0, "0")], [8.0, 17.0, 18.0, 9.0], ""),
        ([(0.005, "0.0%"), (0.9, "0%"), (0.2, "0%"), (0.7, "0.0")], [0.5, 90.0, 20.0, 0.7], "A5"),
    ];
    for (cells, expected, doubtful) in cases {
        let table = formatted("EL", &cells);
        assert_eq!((numbers(&table, 0), &*named(&table)), (expected.into(), doubtful), "{cells:?}");
    }
    assert_eq!(numbers(&read("EL,x\n8%,1\n17%,2\n0.18,3\n"), 0), [8.0, 17.0, 18.0]);
}

#[test]
fn times_are_numbers_in_their_columns_unit_or_else_in_hours() {
    let cells = [(1.5 / 24.0, "h:mm"), (1.5, "[h]:mm:ss")];
    let hours = formatted("holding time", &cells);
    assert_eq!((numbers(&hours, 0), hours.columns[0].header.unit.as_deref()), (vec![1.5, 36.0], Some("h")));
    assert!(hours.notices.iter().any(|notice| matches!(notice, Notice::TimesRead { read_as: 1.5, .. })));
    assert_eq!(numbers(&formatted("hold (min)", &cells), 0), [90.0, 2160.0]);
    assert_ne!(formatted("start time", &cells[..1]).columns[0].kind, Kind::Number);

    let typed = read("x,time,dwell (min),t2,Ni:Al\n1,1:30,1:30,0:45:00,1:30\n2,2:15,2:15,2:00:00,1:10\n");
    assert_eq!([1, 2, 3].map(|column| numbers(&typed, column)), [[1.5, 2.25], [1.5, 2.25], [0.75, 2.0]]);
    assert_eq!(typed.columns[4].kind, Kind::Category);
    let log = read("x,y,Date,Time\n1,2,2024-03-01,08:30\n2,5,2024-03-01,14:05\n");
    assert_eq!((log.columns[3].kind, &log.notices[..]), (Kind::Category, &[][..]));
}

#[test]
fn percentages_dates_and_times_are_handed_back_as_what_they_were() {
    let first_cell = |table: Table| {
        let bytes = table.sheet().to_bytes(jominy_table::Format::Xlsx).unwrap();
        assert_eq!(read(&bytes).columns[0].text(0), table.columns[0].text(0));
        let mut book = Xlsx::new(std::io::Cursor::new(bytes)).unwrap();
        book.worksheet_range("Sheet1").unwrap()[(1, 0)].clone()
    };
    assert_eq!(first_cell(formatted("EL", &[(0.125, "0.0%")])), Data::Float(0.125));
    assert_eq!(first_cell(read("EL,x\n12.5%,1\n")), Data::Float(0.125));
    assert_eq!(formatted("start time", &[(5025.0 / 86_400.0, "h:mm:ss")]).columns[0].text(0), "1:23:45");
    let dated = [
        (formatted("day", &[(45_352.0, "d/m/yy")]), 45_352.0),
        (formatted("day", &[(45_352.354_3, "d/m/yy h:mm")]), 45_352.354_3),
        (formatted("time", &[(0.0625, "h:mm")]), 0.0625),
        (read("day,x\n2024-03-01,1\n"), 45_352.0),
    ];
    for (table, days) in dated {
        assert!(matches!(first_cell(table), Data::DateTime(date) if date.as_f64() == days), "{days}");
    }
}

#[test]
fn raised_type_is_a_power_after_ten_and_a_footnote_after_other_numbers() {
    let cases = [
        (["10", "7", ""], Cell::Number(1e7, Form::Plain)),
        ([">10", "7", ""], Cell::Above(1e7)),
        (["1.25×10", "−4", ""], Cell::Number(1.25e-4, Form::Plain)),
        (["345", "1", ""], Cell::Number(345.0, Form::WithNote)),
        (["345", "a", ""], Cell::Number(345.0, Form::WithNote)),
        (["345", "[12]", ""], Cell::Number(345.0, Form::WithNote)),
        (["500", "0", "C"], Cell::Number(500.0, Form::WithUnit)),
    ];
    let level = Format::new();
    let raised = Format::new().set_font_script(FormatScript::Superscript);
    let table = read(workbook(|sheet| {
        sheet
            .write(0, 1, "x")
            .unwrap()
            .write_rich_string(0, 0, &[(&level, "life (h"), (&raised, "2"), (&level, ")")])
            .unwrap();
        for ((runs, _), row) in cases.iter().zip(1..) {
            let runs = [&level, &raised, &level].into_iter().zip(*runs).filter(|run| !run.1.is_empty());
            sheet.write_rich_string(row, 0, &runs.collect::<Vec<_>>()).unwrap().write(row, 1, row * row).unwrap();
        }
    }));
    assert_eq!(headers(&table), ["life (h2)", "x"]);
    assert_eq!(table.columns[0].cells().collect::<Vec<_>>(), cases.map(|case| case.1));
}

#[test]
fn formats_and_raised_type_count_in_every_kind_of_workbook() {
    for bytes in [XLS, ODS] {
        let table = sheet(bytes, "styles").unwrap();
        assert_eq!(headers(&table), ["EL", "RA", "life", "hold"]);
        let expected = [[12.0; 3], [1.011; 3], [1e7, 345.0, 107.0], [1.5; 3]];
        assert_eq!([0, 1, 2, 3].map(|column| numbers(&table, column)), expected);
    }
    let table = sheet(SCRIPTED, "1").unwrap();
    assert_eq!((table.columns[1].cell(1), &*table.columns[2].text(0)), (Cell::Above(1e7), "2024-03-01"));
}

#[test]
fn a_formula_with_no_saved_value_is_refused_with_its_cell() {
    let with_results = |results: [&str; 2]| {
        try_read(workbook(|sheet| {
            sheet.write_row(0, 0, ["x", "y", "z"]).unwrap().write_row_matrix(1, 0, [[1, 2], [2, 3]]).unwrap();
            sheet.write(2, 1, Formula::new("=A3").set_result(results[0])).unwrap();
            sheet.write(2, 2, Formula::new("=A3-2").set_result(results[1])).unwrap();
        }))
    };
    for table in [sheet(SCRIPTED, "unsaved"), sheet(ODS, "unsaved"), with_results(["0", "0"])] {
        assert!(matches!(table, Err(Error::FormulaNotSaved { at, .. }) if at.cell.as_deref() == Some("B3")));
    }
    assert_eq!(numbers(&with_results(["2", "0"]).unwrap(), 2), [0.0]);
}
