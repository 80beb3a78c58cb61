//! What is said of a table that is odd, and what is refused.

use std::io::{Cursor, read_to_string};

use jominy_table::{Entry, Error, Format, MAX_COLUMNS, Notice, ReadOptions, Sheet, Stored, Table, Value};

use crate::{headers, numbers, read, try_read};

#[test]
fn a_number_is_remarked_on_only_where_its_mark_was_a_guess() {
    let is_doubted =
        |text: &str| read(text).notices.iter().any(|notice| matches!(notice, Notice::AmbiguousNumber { .. }));
    assert!(is_doubted("x\ty\n1,234\t1\n2,500\t2\n"));
    assert!(!is_doubted("x;y\n1,5;1\n2,5;2\n"));
    assert!(!is_doubted("x,y\n1.234,1\n2.500,2\n"));
}

#[test]
fn a_header_that_stands_twice_is_remarked_on() {
    let table = read("x,x,y\n1,2,3\n4,5,6\n");
    assert!(table.notices.iter().any(|notice| matches!(notice, Notice::SameHeader { .. })));
}

#[test]
fn fewer_header_rows_than_were_found_drop_the_titles_and_not_the_names() {
    let options = ReadOptions { header_rows: Some(1), ..ReadOptions::default() };
    let names = |text: &str| {
        let table = Table::from_bytes("test", text.as_bytes(), &options).unwrap();
        headers(&table).join(",")
    };
    assert_eq!(names("Settings,,Results,\npower,feed,UTS,YS\n1,2,3,4\n5,6,7,8\n"), "power,feed,UTS,YS");
    assert_eq!(names("power,time,UTS\nW,h,MPa\n1,2,3\n5,6,7\n"), "power,time,UTS");
}

#[test]
fn a_lone_word_is_a_label_at_the_start_of_a_row_and_a_value_elsewhere() {
    let table = read("x,y,z\n1,2,3\nAged\n4,5,6\n,,broke\n7,8,9\n");
    assert_eq!((table.rows(), numbers(&table, 0)), (4, vec![1.0, 4.0, 7.0]));
}

#[test]
fn a_page_that_is_cut_off_before_its_table_is_still_named_as_one() {
    assert!(matches!(try_read("<!DOCTYPE page\n1,2\n"), Err(Error::MarkupFile { .. })));
}

#[test]
fn too_many_columns_are_refused_from_memory_too() {
    let columns = (0..=MAX_COLUMNS).map(|column| (format!("x{column}"), vec![Value::from(1.0)])).collect();
    assert!(matches!(Table::from_columns("test", columns), Err(Error::TooManyColumns { .. })));
}

#[test]
fn truths_and_times_of_day_come_back_from_a_workbook_as_they_went_in() {
    let cells = [Stored::Truth(true), Stored::Truth(false), Stored::Date(0.5)].map(Entry::Stored);
    let columns =
        vec![("id".into(), [1.0, 2.0, 3.0].map(|id| Value::from(id).into()).into()), ("mark".into(), cells.into())];
    let table = read(Table::from_columns::<Entry>("test", columns).unwrap().sheet().to_bytes(Format::Xlsx).unwrap());
    assert_eq!([0, 1, 2].map(|row| table.columns[1].text(row)), ["TRUE", "FALSE", "12:00:00"]);
}

#[test]
fn only_the_rows_that_are_named_are_filled_down() {
    let mut table = read("x,y\n1,1\n,2\n3,3\n,4\n5,5\n");
    assert_eq!(table.columns[0].fill_down(|row| row == 3), [3]);
    assert_eq!(numbers(&table, 0), [1.0, 3.0, 3.0, 5.0]);
}

#[test]
fn a_time_of_day_is_no_duration_under_a_chinese_header_either() {
    assert!(numbers(&read("开始时间,y\n8:30,1\n9:15,2\n10:45,3\n"), 0).is_empty());
}

#[test]
fn a_workbook_marks_text_that_looks_like_a_formula_so_that_editing_it_runs_nothing() {
    let mut sheet = Sheet::new();
    sheet.push_column("note", ["=1+1"]);
    let mut workbook = zip::ZipArchive::new(Cursor::new(sheet.to_bytes(Format::Xlsx).unwrap())).unwrap();
    assert!(read_to_string(workbook.by_name("xl/styles.xml").unwrap()).unwrap().contains("quotePrefix"));
}

#[test]
fn a_word_that_is_given_a_number_makes_numbers_only_of_a_column_with_no_other_words() {
    let mut table = read("x,T,quench\n1,RT,RT\n2,RT,oil\n3,RT,air\n4,200,oil\n5,RT,water\n");
    let room = jominy_table::Cell::Number(25.0, jominy_table::Form::Plain);
    table.columns.iter_mut().for_each(|column| column.define("rt", room));
    assert_eq!([1, 2].map(|at| table.columns[at].kind), [jominy_table::Kind::Number, jominy_table::Kind::Category]);
    assert_eq!(numbers(&table, 1), [25.0, 25.0, 25.0, 200.0, 25.0]);
}

#[test]
fn words_that_recur_are_a_category_and_words_that_never_do_are_text() {
    let words = ["oil", "air", "water", "brine", "salt", "mist", "sand", "lead"];
    let lines: String = (0..8).map(|row| format!("{row},{},{}\n", words[row % 3], words[row])).collect();
    let table = read(format!("x,quench,remark\n{lines}"));
    assert_eq!([1, 2].map(|at| table.columns[at].kind), [jominy_table::Kind::Category, jominy_table::Kind::Text]);
}
