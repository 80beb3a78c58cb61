use jominy_table::{Decimal, Error, Notice, ReadOptions, Table};
use proptest::prelude::*;

use crate::{headers, numbers, read, seeded, try_read};

#[test]
fn every_delimiter_and_line_end_gives_the_same_table() {
    for delimiter in [",", ";", "\t", "|", "，", "   ", ", "] {
        for end in ["\n", "\r\n", "\r"] {
            let table = read("x,time (h),y\n1.5,2,3\n4,5.25,6\n7,8,9\n".replace(',', delimiter).replace('\n', end));
            assert_eq!(headers(&table), ["x", "time (h)", "y"], "{delimiter:?} {end:?}");
            assert_eq!((numbers(&table, 1), &table.sheet_rows[..]), (vec![2.0, 5.25, 8.0], &[2, 3, 4][..]));
        }
    }
}

#[test]
fn encodings_are_detected_or_named() {
    let text = "编号,时效温度,屈服强度,备注\n1,180,250,固溶处理后水淬\n2,200,270,室温拉伸试验\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.as_bytes(), format!("\u{feff}{text}").as_bytes(), &encoding_rs::GBK.encode(text).0, &utf16] {
        assert_eq!(headers(&read(bytes)), ["编号", "时效温度", "屈服强度", "备注"]);
    }
    let named = |name: &str| ReadOptions { encoding: Some(name.into()), ..ReadOptions::default() };
    let big5 = encoding_rs::BIG5.encode("硬度\n1\n").0;
    assert_eq!(headers(&Table::from_bytes("test", &big5, &named("big5")).unwrap()), ["硬度"]);
    assert!(matches!(Table::from_bytes("test", &big5, &named("utf-8")), Err(Error::WrongEncoding { .. })));
    assert!(matches!(try_read(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"), Err(Error::NotATable { .. })));
}

#[test]
fn the_users_language_settles_the_encoding_of_a_few_words() {
    let chinese = ReadOptions { language: "zh", ..ReadOptions::default() };
    for word in ["余量", "屈服强度", "硬度", "水淬"] {
        let text = format!("Cu,{word}\n1,2\n3,4\n");
        let table = Table::from_bytes("test", &encoding_rs::GBK.encode(&text).0, &chinese).unwrap();
        assert_eq!(headers(&table), ["Cu", word]);
    }
    let western = Table::from_bytes("test", b"T (\xb0C),H\xe4rte\n1,2\n3,4\n", &chinese).unwrap();
    assert_eq!(headers(&western), ["T (°C)", "Härte"]);
}

#[test]
fn markup_under_a_workbooks_name_is_refused_by_its_format() {
    let cases = [
        ("\n<html><body>\n<table>\n<tr><td>x</td></tr>\n<tr><td>1</td></tr></table>", "HTML"),
        ("<?xml version=\"1.0\"?>\n<Workbook><Worksheet><Table></Table></Worksheet></Workbook>", "XML"),
        ("<table><tr><td>x</td></tr></table>", "HTML"),
        ("MIME-Version: 1.0\nX-Document-Type: Workbook\n", "MHTML"),
    ];
    for (text, name) in cases {
        assert!(matches!(try_read(text), Err(Error::MarkupFile { format, .. }) if format == name), "{name}");
    }
    assert_eq!(headers(&read("<T>,y\n1,2\n")), ["<T>", "y"]);
}

#[test]
fn the_files_other_numbers_settle_a_doubtful_mark() {
    let cases = [
        ("x;y\n0,5;1,234\n0,7;2,345\n", [1.234, 2.345]),
        ("x;y\n0,5;1.234\n0,7;2.345\n", [1234.0, 2345.0]),
        ("x;y\n0.5;1.234\n0.7;2.345\n", [1.234, 2.345]),
        ("x\ty\n0.5\t1,234\n0.7\t2,345\n", [1234.0, 2345.0]),
        ("x,y\n1,\"1,050\"\n2,980\n", [1050.0, 980.0]),
        ("x;y\n1;1.050\n2;980\n", [1050.0, 980.0]),
        ("x,y\n1,1.050\n2,980\n", [1.05, 980.0]),
    ];
    for (text, values) in cases {
        let table = read(text);
        assert_eq!(numbers(&table, 1), values, "{text}");
        assert!(!table.notices.iter().any(|notice| matches!(notice, Notice::AmbiguousNumber { .. })), "{text}");
    }
    assert_eq!(numbers(&read("y\n1,12\n1,5\n2\n"), 0), [1.12, 1.5, 2.0]);
}

#[test]
fn a_mark_that_nothing_settles_is_reported_and_can_be_given() {
    let text = b"x\ty\n1\t1,234\n2\t2,345\n";
    let notices = read(text).notices;
    assert!(matches!(&notices[..], [Notice::AmbiguousNumber { at, .. }] if at.cell.as_deref() == Some("B2")));
    let options = ReadOptions { decimal: Some(Decimal::Comma), ..ReadOptions::default() };
    assert_eq!(numbers(&Table::from_bytes("test", text, &options).unwrap(), 1), [1.234, 2.345]);
}

#[test]
fn a_split_number_or_an_open_quote_is_refused_with_its_place() {
    let split = try_read("x,y\n1,950\n2,1,050\n3,990\n");
    assert!(matches!(split, Err(Error::RowTooLong { at, .. }) if at.cell.as_deref() == Some("C3")));
    let open = try_read("x,note,y\n1,ok,2\n3,\"5 in bar,4\n5,ok,6\n");
    assert!(matches!(open, Err(Error::UnclosedQuote { at }) if at.cell.as_deref() == Some("B3")));
    assert_eq!(read("x,note,y\n1,\"two\nlines\",2\n3,ok,4\n").sheet_rows, [2, 3]);
}

#[test]
fn a_file_read_in_pieces_keeps_its_rows_in_order() {
    let line = |row: u32| {
        format!("{row},\"level\n{}\",{}.5\n{}", row % 7, row % 100, if row % 1000 == 999 { "\n" } else { "" })
    };
    let table = read(format!("n,kind,y\n{}", (0..30_000).map(line).collect::<String>()));
    assert!(numbers(&table, 0).into_iter().eq((0..30_000).map(f64::from)));
    assert!(table.sheet_rows.iter().copied().eq((0..30_000).map(|row| row + 2 + row / 1000)));
    assert_eq!(table.columns[1].text(29_999), "level\n4");
}

#[test]
fn too_many_columns_are_refused() {
    assert!(matches!(try_read("1,".repeat(2001)), Err(Error::TooManyColumns { .. })));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn any_text_gives_a_square_table_or_an_error(text in "([0-9]|[0-9]|,|,|,|;|\n|\n|\"|\\.|x|Si|mean|MPa|-|注:| ){0,60}") {
        if let Ok(table) = try_read(&text) {
            prop_assert!(table.rows() > 0 && table.columns.iter().all(|column| column.rows() == table.rows()));
        }
    }
}

#[test]
fn a_long_file_is_never_cut_inside_a_cell_of_several_lines() {
    let remark = "polished, then etched\n".repeat(20);
    let lines: String = (0..5000).map(|row| format!("{row},\"{remark}\",{}\n", row % 7)).collect();
    assert_eq!(numbers(&read(format!("x,remark,y\n{lines}")), 0), Vec::from_iter((0..5000).map(f64::from)));
}
