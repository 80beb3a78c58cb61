use jominy_table::{Cell, Form, Kind, read_typed};
use proptest::prelude::*;

use crate::{numbers, read, seeded};

#[test]
fn each_way_of_writing_a_value_is_understood() {
    let plain = |value| Cell::Number(value, Form::Plain);
    let cases = [
        ("95.3", plain(95.3)),
        ("95,3", plain(95.3)),
        ("９５．３", plain(95.3)),
        ("−4", plain(-4.0)),
        ("+.5", plain(0.5)),
        ("2,411.5", plain(2411.5)),
        ("2.411,5", plain(2411.5)),
        ("1\u{a0}234 567,5", plain(1_234_567.5)),
        ("1'234.5", plain(1234.5)),
        ("1E-3", plain(0.001)),
        ("1.E+05", plain(1e5)),
        ("<2.e-3", Cell::Below(0.002)),
        ("20 ± 2%", Cell::Number(20.0, Form::WithError(2.0))),
        ("200 MPa ± 2%", Cell::Number(200.0, Form::WithError(4.0))),
        ("2.10²", Cell::Number(2.1, Form::WithNote)),
        ("2,10²", Cell::Number(2.1, Form::WithNote)),
        ("520-500", Cell::Word),
        ("5 × 10-4", plain(0.0005)),
        ("2×10⁻³", plain(0.002)),
        ("10³", plain(1000.0)),
        ("5*10^(-4) S^(-1)", Cell::Number(0.0005, Form::WithUnit)),
        ("12%", Cell::Number(12.0, Form::WithUnit)),
        ("500℃", Cell::Number(500.0, Form::WithUnit)),
        ("95.3 ± 2.1", Cell::Number(95.3, Form::WithError(2.1))),
        ("95.3+/-2.1", Cell::Number(95.3, Form::WithError(2.1))),
        ("95,3 +- 2,1 HV", Cell::Number(95.3, Form::WithError(2.1))),
        ("95.3 (±2.1)", Cell::Number(95.3, Form::WithError(2.1))),
        ("95.3士2.1", Cell::Number(95.3, Form::WithError(2.1))),
        ("608 (as-built)", Cell::Number(608.0, Form::WithNote)),
        ("608*", Cell::Number(608.0, Form::WithNote)),
        ("~5", Cell::Number(5.0, Form::WithNote)),
        ("20 to 60", Cell::Number(40.0, Form::Range)),
        ("500–520", Cell::Number(510.0, Form::Range)),
        ("室温", Cell::Number(25.0, Form::RoomTemperature)),
        ("<0.01", Cell::Below(0.01)),
        ("≤ 0,5", Cell::Below(0.5)),
        ("＞50", Cell::Above(50.0)),
        ("3 max", Cell::Below(3.0)),
        ("0.03% Max.", Cell::Below(0.03)),
        ("0.5以下", Cell::Below(0.5)),
        ("1e7+", Cell::Above(1e7)),
        ("10⁷ (Runout)", Cell::Above(1e7)),
        (">2×10⁶ 未断", Cell::Above(2e6)),
        ("345 $\\pm$ 14", Cell::Number(345.0, Form::WithError(14.0))),
        ("$345\\,\\pm\\,14$", Cell::Number(345.0, Form::WithError(14.0))),
        ("$1.2 \\times 10^{-4}$", plain(0.00012)),
        ("&lt;0.01", Cell::Below(0.01)),
        ("110²", Cell::Number(110.0, Form::WithNote)),
        ("5 mm²", Cell::Number(5.0, Form::WithUnit)),
    ];
    for (text, cell) in cases {
        assert_eq!(Cell::parse(text), cell, "{text}");
    }
}

#[test]
fn marks_and_words_are_no_numbers() {
    let cases = [
        (Cell::Missing, &["NA", "NULL", "n.d.", "-", "——", "/", "#DIV/0!", "未测"][..]),
        (Cell::Balance, &["Bal.", "bal", "Rest", "余量"]),
        (
            Cell::Word,
            &["304L", "6061-T6", "1#", "45钢", "3*6", "1.2.3", "12,34,5", "2024-03-01", "1e999", "inf", "Nd", "3/4"],
        ),
    ];
    for (cell, texts) in cases {
        texts.iter().for_each(|text| assert_eq!(Cell::parse(text), cell, "{text}"));
    }
}

#[test]
fn a_value_in_another_unit_is_not_taken_at_face_value() {
    let table = read("time (h),y\n2 h,1\n4,2\n30 min,3\n8 hrs,4\n");
    assert_eq!(numbers(&table, 0), [2.0, 4.0, 8.0]);
    assert_eq!(table.columns[0].cell(2), Cell::Word);
}

#[test]
fn min_is_a_limit_only_where_it_cannot_be_minutes() {
    let table =
        read("Cr,UTS (MPa),x,hold,time (h)\n0.5 min,500 min,1 min,5 min,30 min\n1,520,3 max,10 min,1\n2,540,2,20,2\n");
    let first: Vec<Cell> = table.columns.iter().map(|column| column.cell(0)).collect();
    let minutes = Cell::Number(5.0, Form::WithUnit);
    assert_eq!(first, [Cell::Above(0.5), Cell::Above(500.0), Cell::Above(1.0), minutes, Cell::Word]);
}

#[test]
fn a_raised_digit_on_ten_is_a_footnote_only_among_numbers_like_ten() {
    let table = read("EL,N\n8,1\n12,10\n15,5000\n10²,10²\n");
    assert_eq!([numbers(&table, 0)[3], numbers(&table, 1)[3]], [10.0, 100.0]);
}

#[test]
fn columns_get_their_kind() {
    let table = read(
        "grade,alloy,date,cycles,quench\n20,Ti-6Al-4V,2024-01-02,1,None\nQ235,Mg–3Al–1Zn,2024-01-03,2,oil\n\
         Q235,Al0.5CoCrFeNi,2024-01-03,broken,oil\n",
    );
    let kinds: Vec<Kind> = table.columns.iter().map(|column| column.kind).collect();
    assert_eq!(kinds, [Kind::Category, Kind::Formula, Kind::Text, Kind::Number, Kind::Category]);
    assert_eq!(table.columns[4].distinct().0, ["None", "oil"]);
}

fn grouped(whole: u64, mark: char) -> String {
    if whole < 1000 { whole.to_string() } else { format!("{}{mark}{:03}", grouped(whole / 1000, mark), whole % 1000) }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_number_means_the_same_in_every_locale(whole in 0..10_000_000_000u64, cents in 0..100u8, minus: bool) {
        let sign = if minus { "-" } else { "" };
        let value: f64 = format!("{sign}{whole}.{cents:02}").parse().unwrap();
        for (group, point) in [(',', '.'), ('.', ','), (' ', ','), ('\'', '.')] {
            let text = format!("{sign}{}{point}{cents:02}", grouped(whole, group));
            prop_assert_eq!(Cell::parse(&text).number(), Some(value), "{}", text);
        }
    }

    #[test]
    fn the_fast_path_agrees_with_the_standard_parser(text in "-?[0-9]{1,18}(\\.[0-9]{1,20})?(e[-+]?[0-9]{1,2})?") {
        prop_assert_eq!(numbers(&read(format!("x,y\n1,1\n{text},1\n")), 0)[1], text.parse::<f64>().unwrap());
    }

    #[test]
    fn any_text_gives_a_finite_number_or_none(text in "[-+±<>~0-9.,eE×^() %/'h⁻³余a-c]{0,14}|\\PC{0,12}") {
        if let Cell::Number(value, _) | Cell::Below(value) | Cell::Above(value) = Cell::parse(&text) {
            prop_assert!(value.is_finite());
        }
    }
}

#[test]
fn one_odd_cell_decides_nothing_for_its_column() {
    assert_eq!(read("x,y\n5 mm,1\n6,2\n7,3\n").columns[0].header.unit, None);
    assert_eq!(numbers(&read("x,y\n8,1\n10²,2\n12*,3\n15,4\n"), 0), [8.0, 10.0, 12.0, 15.0]);
    assert_eq!(numbers(&read("hold,y\n1:30,1\n2:15,2\n0:45,3\n1:75,4\n3:00,5\n"), 0), [1.5, 2.25, 0.75, 3.0]);
}

#[test]
fn a_minimum_is_a_limit_under_any_share_of_a_composition() {
    assert_eq!(read("RE (mass fraction),y\n0.5 min,1\n1,2\n2,3\n").columns[0].cell(0), Cell::Above(0.5));
}

#[test]
fn a_typed_unit_must_be_the_headers_if_that_states_one() {
    assert_eq!(read_typed("stress (MPa)", "5 GPa"), Some(Cell::Word));
    assert_eq!(read_typed("stress (σ1)", "5 GPa"), Some(Cell::Number(5.0, Form::WithUnit)));
}
